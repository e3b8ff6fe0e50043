//! The commands and links in the README and the docs work.

use std::fs;
use std::path::PathBuf;

use crate::support::root;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        docs.filter(|path| path.extension().is_some_and(|e| e == "md")).collect();
    pages.push(root().join("README.md"));
    pages
}

/// The `$ …` lines of `console` blocks, with the lines that a backslash continues them on.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines = blocks
        .flat_map(|block| block.replace("\\\n", "").lines().map(str::to_owned).collect::<Vec<_>>());
    lines.filter_map(|line| line.strip_prefix("$ ").map(str::to_owned)).collect()
}

#[cfg(unix)]
#[test]
fn every_command_runs() {
    use std::path::Path;

    use crate::support::{Scratch, program, require_tool};

    let binary_folder = Path::new(env!("CARGO_BIN_EXE_pconv")).parent().unwrap();
    let search_path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let scratch = Scratch::new();
        std::os::unix::fs::symlink(root().join("fixtures"), scratch.path("fixtures")).unwrap();
        for command in commands(&fs::read_to_string(&page).unwrap()) {
            if command.contains("pconv monitor") && !cfg!(target_os = "linux") {
                continue;
            }
            let mut tools =
                command.split_whitespace().filter(|word| matches!(*word, "dot" | "python3"));
            // The page's later commands may need what this one writes.
            if !tools.all(require_tool) {
                break;
            }
            let status =
                command.rsplit_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
            let shell = program("bash").args(["-o", "pipefail", "-c", &command]);
            shell.env("PATH", &search_path).within(scratch.root()).exits(status);
            count += 1;
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

/// Only `console` blocks are run, so a guide must not show its commands in any other kind.
#[test]
fn the_guides_show_only_commands_that_are_run() {
    for guide in ["guide-slow.md", "ci.md", "guide-convert.md"] {
        let text = fs::read_to_string(root().join("docs").join(guide)).unwrap();
        assert!(!commands(&text).is_empty() && !text.contains("```sh"), "{guide}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2);
        let links = prose
            .flat_map(|prose| prose.split("](").skip(1))
            .map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !section.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|heading| anchor(heading) == section),
                    "{}: {link}",
                    page.display()
                );
            }
        }
    }
}

//! The commands and links in the README and the docs work.

use std::fs;
use std::path::PathBuf;

use crate::support::root;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        docs.filter(|path| path.extension().is_some_and(|e| e == "md")).collect();
    pages.extend(["README.md", "CHANGELOG.md"].map(|page| root().join(page)));
    pages
}

/// A `$ …` line of a `console` block, and the lines of its output that the page shows.
#[cfg_attr(not(unix), expect(dead_code, reason = "the commands need a Unix shell"))]
struct Example {
    command: String,
    shown: Vec<String>,
}

/// A backslash continues a command on the next line, and `…` stands for output that is left out.
fn examples(page: &str) -> Vec<Example> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut examples: Vec<Example> = Vec::new();
    for block in blocks {
        for line in block.replace("\\\n", "").lines().filter(|&line| line != "…") {
            match line.strip_prefix("$ ") {
                Some(command) => {
                    examples.push(Example { command: command.to_owned(), shown: Vec::new() })
                }
                None => examples.last_mut().unwrap().shown.push(line.to_owned()),
            }
        }
    }
    examples
}

/// The words of a line. Its figures are left out, since estimates may change a little.
#[cfg(unix)]
fn wording(line: &str) -> String {
    line.chars().filter(|it| it.is_alphabetic()).collect()
}

#[cfg(unix)]
#[test]
fn every_command_runs_and_prints_what_is_shown() {
    use std::path::Path;

    use crate::support::{Scratch, program, require_tool};

    let binary_folder = Path::new(env!("CARGO_BIN_EXE_pconv")).parent().unwrap();
    let search_path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let scratch = Scratch::new();
        std::os::unix::fs::symlink(root().join("fixtures"), scratch.path("fixtures")).unwrap();
        for Example { command, shown } in examples(&fs::read_to_string(&page).unwrap()) {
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
            let run = shell.env("PATH", &search_path).within(scratch.root()).exits(status);
            // What a recording holds differs from run to run.
            for line in shown.iter().filter(|_| !command.starts_with("pconv run")) {
                let is_printed = run.text().lines().any(|it| wording(it) == wording(line));
                assert!(is_printed, "{command} does not print '{line}':\n{}", run.text());
            }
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
        assert!(!examples(&text).is_empty() && !text.contains("```sh"), "{guide}");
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

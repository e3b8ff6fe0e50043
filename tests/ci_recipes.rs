//! Runs the shell steps of the recipes in `docs/ci.md` on a small repository.
#![cfg(unix)]

use std::path::Path;

use crate::support::{Run, Scratch, pconv, program, require_python, require_tool, root};

const QUICK: &str = "def work():\n    return sum(range(1000))\nwork()\n";
const AUDIT: &str = "def audit():\n    return -1 in iter(range(2_000_000))\naudit()\n";

/// The block scalars of the YAML block under a heading, which are its shell steps.
fn steps(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(root().join("docs/ci.md")).unwrap();
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    let yaml = section.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = yaml.lines().collect();
    let body = |start: usize| {
        let inside = lines[start..].iter().take_while(|line| indent(line) >= indent(lines[start]));
        inside.copied().collect::<Vec<_>>().join("\n")
    };
    (1..lines.len()).filter(|&at| lines[at - 1].ends_with(" |")).map(body).collect()
}

/// Commits two versions of `bench.py`, and runs the steps on the second until one fails.
fn run_job(heading: &str, versions: [&str; 2]) -> (Scratch, Run) {
    let scratch = Scratch::new();
    let git = |words: &str| {
        let settings =
            "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
        program("git").within(&scratch.path("project")).words(settings).words(words).succeeds()
    };
    for version in versions {
        scratch.write("project/bench.py", version);
        ["init -q", "add bench.py", "commit -qm version"]
            .into_iter()
            .for_each(|words| drop(git(words)));
    }
    let base = git("rev-parse HEAD~").text().trim().to_owned();
    let ours = Path::new(env!("CARGO_BIN_EXE_pconv")).parent().unwrap();
    let path = format!("{}:{}", ours.display(), std::env::var("PATH").unwrap());
    let run_step = |step: &String| {
        (program("bash").args(["-e", "-c", step]).within(&scratch.path("project")))
            .env("PATH", &path)
            .env("TMPDIR", scratch.root())
            .env("BASE_SHA", &base)
            .env("GITHUB_SHA", "new")
            .env("GITHUB_STEP_SUMMARY", scratch.path("summary.md"))
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base)
            .env("CI_COMMIT_SHA", "new")
            .run()
    };
    let steps = steps(heading);
    assert_eq!(steps.len(), 4, "install, profile, archive and compare");
    let failure = steps[..3].iter().map(run_step).find(|run| run.code != Some(0));
    let last = failure.unwrap_or_else(|| run_step(&steps[3]));
    (scratch, last)
}

fn check_recipe(heading: &str, summary: &str) {
    if !(require_tool("git") && require_tool("bash") && require_python("cProfile")) {
        return;
    }
    let slow = format!("{AUDIT}{QUICK}");
    let (scratch, run) = run_job(heading, [QUICK, &slow]);
    assert_eq!(run.code, Some(3), "{}", run.stderr);
    let text = scratch.read(summary);
    assert!(text.starts_with("## Gate failed") && text.contains("audit"), "{text}");
    let archive = pconv().arg(scratch.path("project/profiles/new.json.gz")).graph();
    assert_eq!(archive.function("bench.py:audit").calls, Some(1));

    let (scratch, run) = run_job(heading, [&slow, "pass\n"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(scratch.read(summary).starts_with("## Gate passed"));

    let (_, run) = run_job(heading, [QUICK, "raise SystemExit(7)\n"]);
    assert_eq!(run.code, Some(7), "a failing script must fail the job: {}", run.stderr);
}

#[test]
fn github_actions() {
    check_recipe("GitHub Actions", "summary.md");
}

#[test]
fn gitlab_ci() {
    check_recipe("GitLab CI", "project/profiles/diff.md");
}

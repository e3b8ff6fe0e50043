//! Runs the shell steps of `action.yml` and of the recipes in `docs/ci.md` on a small repository.
#![cfg(unix)]

use std::collections::HashMap;
use std::path::Path;

use crate::support::{Run, Runner, Scratch, program, require_python, require_tool, root};

const QUICK: &str = "import time\ndef work():\n    time.sleep(0.05)\nwork()\n";
const SLOW: &str = "import time\ndef work():\n    time.sleep(0.05)\nwork()\n\
                    def audit():\n    time.sleep(0.5)\naudit()\n";
/// A command as the action has always taken it.
const WRITES_PROFILE: &str = "python3 -m cProfile -o \"$PROFILE\" bench.py";

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The YAML block under a heading of the guide.
fn recipe(heading: &str) -> String {
    let page = read("docs/ci.md");
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    section.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0.to_owned()
}

/// The blocks that follow the lines with this ending, each without its indentation.
fn blocks(yaml: &str, ending: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = yaml.lines().collect();
    let block = |start: usize| {
        let depth = indent(lines[start]);
        let inside = lines[start..].iter().take_while(|it| it.is_empty() || indent(it) >= depth);
        inside.map(|line| line.get(depth..).unwrap_or("")).collect::<Vec<_>>().join("\n")
    };
    (1..lines.len()).filter(|&at| lines[at - 1].ends_with(ending)).map(block).collect()
}

fn pairs(block: &str) -> impl Iterator<Item = (&str, &str)> {
    block.lines().filter_map(|line| line.split_once(": "))
}

/// A repository at the merge of a pull request.
struct Project {
    scratch: Scratch,
    /// Where the branch left its target.
    fork: String,
}

impl Project {
    /// `bench.py` is `at_fork` where the branch starts. Each of the two sides may then change it.
    fn new(at_fork: &str, on_target: Option<&str>, on_branch: Option<&str>) -> Self {
        let mut project = Self { scratch: Scratch::new(), fork: String::new() };
        project.scratch.write("project/bench.py", at_fork);
        project.git("init -q -b target");
        project.commit(None);
        project.fork = project.git("rev-parse HEAD").text().trim().to_owned();
        project.git("checkout -q -b change");
        project.commit(on_branch);
        project.git("checkout -q target");
        project.git("commit -q --allow-empty -m other");
        project.commit(on_target);
        project.git("merge -q --no-ff -m merge change");
        project
    }

    fn git(&self, words: &str) -> Run {
        let settings =
            "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
        program("git").within(&self.scratch.path("project")).words(settings).words(words).succeeds()
    }

    fn commit(&self, script: Option<&str>) {
        if let Some(script) = script {
            self.scratch.write("project/bench.py", script);
        }
        self.git("add bench.py");
        self.git("commit -q --allow-empty -m version");
    }

    fn shell(&self, step: &str) -> Runner {
        let ours = Path::new(env!("CARGO_BIN_EXE_pconv")).parent().unwrap();
        (program("bash").args(["-eo", "pipefail", "-c", step]))
            .within(&self.scratch.path("project"))
            .env("PATH", format!("{}:{}", ours.display(), std::env::var("PATH").unwrap()))
            .env("TMPDIR", self.scratch.root())
    }

    /// Runs the action with the inputs of the guide's workflow and `more`, until a step fails.
    fn run_action(&self, more: &[(&str, &str)]) -> Run {
        let action = read("action.yml");
        let declared = &blocks(&action, "inputs:")[0];
        let mut values: HashMap<String, String> = HashMap::new();
        for name in declared.lines().filter_map(|line| line.strip_suffix(':')) {
            let fields = &blocks(declared, &format!("{name}:"))[0];
            let default = pairs(fields).find(|&(key, _)| key == "default").unwrap_or_default().1;
            values.insert(format!("inputs.{name}"), default.trim_matches('"').to_owned());
        }
        let given = &blocks(&recipe("GitHub Actions"), "with:")[1];
        for (name, value) in pairs(given).chain(more.iter().copied()) {
            *values.get_mut(&format!("inputs.{name}")).unwrap() = value.to_owned();
        }

        self.scratch.write("outputs", "");
        let mut last = None;
        // The steps with a condition install pconv, which is on the `PATH` already.
        for step in action.split("    - name: ").skip(1).filter(|step| !step.contains("  if: ")) {
            let mut shell = (self.shell(&blocks(step, "run: |")[0]))
                .env("RUNNER_TEMP", self.scratch.root())
                .env("GITHUB_OUTPUT", self.scratch.path("outputs"))
                .env("GITHUB_STEP_SUMMARY", self.scratch.path("summary.md"));
            for (name, expression) in pairs(&blocks(step, "env:").concat()) {
                shell = shell.env(name, &values[expression.trim_matches(['$', '{', '}', ' '])]);
            }
            if last.insert(shell.run()).code != Some(0) {
                break;
            }
        }
        last.unwrap()
    }

    fn run_gitlab(&self, event_type: &str) -> Run {
        let steps = blocks(&recipe("GitLab CI"), "- |");
        assert_eq!(steps.len(), 2, "install and compare");
        (self.shell(&steps.join("\n")))
            .env("CI_MERGE_REQUEST_EVENT_TYPE", event_type)
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", &self.fork)
            .env("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &self.fork)
            .run()
    }
}

fn has_tools() -> bool {
    require_tool("git") && require_tool("bash") && require_python("cProfile")
}

#[track_caller]
fn assert_exit(run: &Run, code: i32) {
    assert_eq!(run.code, Some(code), "{}{}", run.text(), run.stderr);
}

#[test]
fn the_action_fails_a_slower_change_and_writes_the_summary() {
    if !has_tools() {
        return;
    }
    let project = Project::new(QUICK, None, Some(SLOW));
    assert_exit(&project.run_action(&[]), 3);
    let summary = project.scratch.read("summary.md");
    assert!(summary.starts_with("## Gate failed") && summary.contains("audit"), "{summary}");
    assert!(project.scratch.read("outputs").ends_with("verdict=failed\n"));
    assert_eq!(project.git("worktree list").text().lines().count(), 1);

    let project = Project::new(SLOW, None, Some(QUICK));
    let inputs = [("runs", "2"), ("fail-inconclusive", "true"), ("command", WRITES_PROFILE)];
    assert_exit(&project.run_action(&inputs), 0);
    assert!(project.scratch.read("outputs").ends_with("verdict=passed\n"));
}

#[test]
fn the_author_is_not_blamed_for_what_the_target_gained_meanwhile() {
    if !has_tools() {
        return;
    }
    // Counts of calls leave noise no say in this.
    let calls = [("runs", "1"), ("flags", "--event calls"), ("command", WRITES_PROFILE)];
    let project = Project::new(QUICK, Some(SLOW), None);
    assert_exit(&project.run_action(&calls), 0);
    assert_exit(&project.run_action(&[calls[0], calls[1], calls[2], ("base", &project.fork)]), 3);
}

#[test]
fn the_action_takes_the_profile_that_a_script_writes_after_the_setup() {
    if !has_tools() {
        return;
    }
    let script = |cost| format!("echo \"main;$(cat name) {cost}\" > \"$PROFILE\"\n");
    let project = Project::new(&script(100), None, Some(&script(200)));
    let inputs = [("runs", "2"), ("command", "sh bench.py"), ("setup", "echo 'parse' > name")];
    assert_exit(&project.run_action(&inputs), 3);
    assert!(project.scratch.read("summary.md").contains("parse"));
}

#[test]
fn the_action_stops_on_a_failing_script_or_a_missing_base() {
    if !has_tools() {
        return;
    }
    let project = Project::new(QUICK, None, Some("raise SystemExit(7)\n"));
    assert_exit(&project.run_action(&[]).says("status 7"), 1);
    let run = project.run_action(&[("base", "HEAD~9")]);
    assert_exit(&run, 1);
    run.says("fetch-depth");
}

#[test]
fn gitlab_ci() {
    if !has_tools() {
        return;
    }
    let project = Project::new(QUICK, None, Some(SLOW));
    project.git("checkout -q change");
    let run = project.run_gitlab("detached");
    assert_exit(&run, 3);
    assert!(run.text().contains("Gate failed") && run.text().contains("audit"));
    assert!(project.scratch.path("project/profiles/diff.html").is_file());

    // Against the commit where the branch began, this would fail.
    let project = Project::new(QUICK, Some(SLOW), None);
    project.scratch.write("project/bench.py", SLOW.replace("0.5", "0.2"));
    assert_exit(&project.run_gitlab("merged_result"), 0);

    let project = Project::new(QUICK, None, Some("raise SystemExit(7)\n"));
    assert_exit(&project.run_gitlab("merge_train").says("status 7"), 1);
}

#[test]
fn actionlint_accepts_the_workflow_and_the_action() {
    if !(require_tool("actionlint") && require_tool("git")) {
        return;
    }
    let scratch = Scratch::new();
    let action = read("action.yml");
    scratch.write("action.yml", &action);
    // With a local action, its metadata and the inputs and outputs that are used are checked too.
    let workflow = recipe("GitHub Actions").replace("OWNER/pconv@main", "./");
    scratch.write(".github/workflows/guide.yml", workflow);

    // actionlint does not read the steps of an action, so they are put into a workflow.
    let mut steps = "on:\n  workflow_call:\n    inputs:\n".to_owned();
    for name in blocks(&action, "inputs:")[0].lines().filter(|line| line.ends_with(':')) {
        steps += &format!("      {name} {{ type: string }}\n");
    }
    steps += "jobs:\n  gate:\n    runs-on: ubuntu-latest\n    steps:\n";
    steps += action.split_once("  steps:\n").unwrap().1;
    scratch.write(".github/workflows/steps.yml", steps);

    program("git").within(scratch.root()).words("init -q").succeeds();
    assert_exit(&program("actionlint").within(scratch.root()).run(), 0);
}

//! Comparing with a base. Most programs here state their own costs, so that no noise comes in.

use std::fs;

use serde_json::json;

use super::{Project, send};
use crate::support::{Runner, pconv, require_python, require_tool};

const GIT: &str = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
                   -c protocol.file.allow=always";
/// A program whose cost is in the file `cost`.
const BENCH: &str = "echo \"main;work $(cat cost)\" > \"$PROFILE\"\n";

impl Project {
    fn git(&self, words: &str) -> String {
        self.tool(GIT).words(words).succeeds().text().to_owned()
    }

    /// A repository with these files in its only commit.
    fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::with(&[]);
        files.iter().for_each(|(name, text)| project.write(name, text));
        project.git("init -q");
        project.git("add .");
        project.git("commit -q -m first");
        project
    }

    fn gate(&self, flags: &str) -> Runner {
        self.run("--with self --fail-over 10").words(flags)
    }

    fn count_runs(&self, folder: &str) -> usize {
        fs::read_dir(self.path(folder)).unwrap().count()
    }
}

#[test]
fn a_gate_on_pytest_names_the_slower_test_and_lets_an_added_one_pass() {
    if !require_python("pytest") {
        return;
    }
    let project = Project::with(&[]);
    let record = |archive: &str, seconds: &str, more: &str| {
        let suite = format!(
            "import time\n\
             def test_steady(): time.sleep(0.3)\n\
             def test_export(): time.sleep({seconds})\n{more}"
        );
        project.write("test_shop.py", &suite);
        let run = project.run(&format!("-q --save {archive} -- python3 -m pytest -q"));
        run.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").succeeds();
    };
    let added = "def test_added(): time.sleep(1)\n";
    record("base.json", "0.3", "");
    record("longer.json", "0.3", added);
    record("slower.json", "1.3", added);
    let gate =
        |new: &str| project.inside(pconv()).words("diff --fail-over 50 -t json base.json").arg(new);

    let tests = &gate("longer.json").succeeds().json()["tests"];
    assert_eq!(tests["shared"], 2);
    assert_eq!(tests["added"], json!(["test_shop.py::test_added"]));

    let report = gate("slower.json").exits(3).json();
    assert_eq!(report["tests"]["slower"][0]["name"], "test_shop.py::test_export", "{report:#}");
    assert_eq!(report["causes"][0]["source"]["name"], "test_export", "{:#}", report["causes"]);
}

#[test]
fn the_working_tree_is_compared_as_it_is_and_stays_so() {
    if !require_tool("git") {
        return;
    }
    let project = Project::committed(&[("sub/bench.sh", BENCH), ("sub/cost", "1000")]);
    project.write("sub/cost", "1050");
    project.git("add .");
    project.write("sub/cost", "1500");
    project.write("untracked", "");
    let state = || {
        [
            "status --porcelain --ignored",
            "diff",
            "diff --cached",
            "stash list",
            "worktree list",
            "reflog",
        ]
        .map(|words| project.git(words))
    };
    let before = state();

    let run = project.gate("--base HEAD -t json -- sh bench.sh").within(&project.path("sub"));
    let report = run.exits(3).says("run 5 of 5").json();
    assert_eq!(
        ["base", "new"].map(|side| report["total"][side].as_f64()),
        [Some(1000.0), Some(1500.0)]
    );
    assert_eq!(state(), before);
    project.assert_nothing_is_left();
}

#[test]
fn submodules_are_as_the_base_has_them() {
    if !require_tool("git") {
        return;
    }
    let library = Project::committed(&[("cost", "1000")]);
    let project = Project::committed(&[("bench.sh", &BENCH.replace("cat ", "cat library/"))]);
    project.git(&format!("submodule add -q {} library", library.path("").display()));
    project.git("commit -q -m second");
    drop(library);
    project.write("library/cost", "2000");
    project.git("-C library commit -q -a -m slower");

    let report = project.gate("--base HEAD --runs 2 -t json -- sh bench.sh").exits(3).json();
    assert_eq!(report["total"]["base"].as_f64(), Some(1000.0));
    assert_eq!(project.git("-C library worktree list").lines().count(), 1);
    assert_eq!(fs::read_to_string(project.path("library/cost")).unwrap(), "2000");
}

#[test]
fn the_sides_warm_up_and_take_turns_with_one_hash_seed() {
    let project = Project::with(&[]);
    project.write("cost", "1000");
    project
        .write("bench.sh", &format!("printf \"$1$PYTHONHASHSEED \" >> order; echo noise\n{BENCH}"));
    let mut gate = project.gate("--runs 3 --setup").arg("echo 'set ' | tr -d '\\n' >> order");
    gate.command.env_remove("PYTHONHASHSEED");
    let run = gate.args(["--base-command", "sh bench.sh b"]).words("-- sh bench.sh n").succeeds();
    assert!(!run.text().contains("noise\n") && !run.stderr.contains("noise\n"));
    assert_eq!(fs::read_to_string(project.path("order")).unwrap(), "set n0 b0 b0 n0 n0 b0 b0 n0 ");
}

#[test]
fn an_inconclusive_verdict_gets_more_runs_which_replace_the_saved_ones() {
    let project = Project::with(&[]);
    // Each side's cost is by turns low and high. The new one's is a fifth more, in a much wider range.
    let noisy =
        "echo >> $1; echo \"main;work $(( ($(wc -l < $1) % 3 * 2 + 1) * $1 ))\" > \"$PROFILE\"";
    project.write("bench.sh", noisy);
    let gate = |flags: &str, cost: &str| {
        let gate =
            project.gate(flags).args(["--save", "runs", "--base-command", "sh bench.sh 1000"]);
        gate.args(["--", "sh", "bench.sh", cost])
    };
    gate("--runs 6 --max-runs 9 --fail-inconclusive", "1200").exits(3).says("inconclusive after 6");
    assert_eq!((project.count_runs("runs/base"), project.count_runs("runs/new")), (9, 9));

    gate("--runs 3", "100").succeeds();
    assert_eq!((project.count_runs("runs/base"), project.count_runs("runs/new")), (3, 3));

    project.write("runs/base/mine.folded", "main 1\n");
    gate("", "100").exits(1).says("mine.folded");
    assert_eq!(project.count_runs("runs/base"), 4);
}

#[test]
fn a_failed_run_is_an_error_with_its_last_words() {
    let project = Project::with(&[]);
    project.write("cost", "1000");
    project.write("bench.sh", BENCH);
    let run = project.gate("--base-command").arg("sh bench.sh; echo broken; exit 4");
    run.words("-- sh bench.sh").exits(1).says("broken").says("base side, with status 4");
}

#[test]
fn a_base_that_runs_the_working_trees_code_is_an_error() {
    if !(require_tool("git") && require_tool("python3")) {
        return;
    }
    let library = "import time\ndef work():\n    time.sleep(0.1)\n";
    let files = [("bench.py", "import stock\nstock.work()\n"), ("src/stock.py", library)];
    let project = Project::committed(&files);
    let run =
        |path| project.run("--base HEAD --runs 1 -- python3 bench.py").env("PYTHONPATH", path);
    // An editable install puts the whole path of the sources on Python's own.
    run(project.path("src").canonicalize().unwrap()).exits(1).says("editable install");
    run("src".into()).succeeds();
    project.assert_nothing_is_left();
}

#[test]
fn a_setup_that_installs_both_sides_in_one_place_is_refused() {
    if !require_tool("git") {
        return;
    }
    let bench = "echo \"work ($TARGET/shop.py:1) $(cat \"$TARGET/shop.py\")\" > \"$PROFILE\"\n";
    let project = Project::committed(&[("bench.sh", bench), ("shop.py", "1000")]);
    project.write("shop.py", "2000");
    let gate = |target: &str| {
        // The times of files are coarser than the clock.
        let setup = format!("sleep 0.05; mkdir -p {target}; cp shop.py {target}");
        let command = format!("TARGET={target} sh bench.sh");
        project
            .gate("--base HEAD --runs 1 -f collapsed --setup")
            .arg(setup)
            .words("-- sh -c")
            .arg(command)
    };
    gate("\"$TMPDIR/shared\"").exits(1).says("which --setup wrote for the new side");
    gate("\"$PWD/env\"").exits(3);
}

#[test]
fn an_interruption_removes_the_checkout() {
    if !require_tool("git") {
        return;
    }
    let project = Project::committed(&[("bench.sh", "touch started; exec sleep 60\n")]);
    let mut gate = project.gate("-q --base HEAD -- sh bench.sh").command.spawn().unwrap();
    while !project.path("started").exists() {
        assert!(gate.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    send("TERM", &gate.id().to_string());
    assert_eq!(gate.wait().unwrap().code(), Some(128 + 15));
    assert_eq!(project.git("worktree list").lines().count(), 1);
    project.assert_nothing_is_left();
}

#[test]
fn go_benchmarks_repeat_equally_often_on_both_sides() {
    if !require_tool("go") {
        return;
    }
    let project = Project::with(&[]);
    project.write("go.mod", "module example.com/shop\n\ngo 1.19\n");
    project.write(
        "shop_test.go",
        "package shop\nimport (\"os\"; \"strconv\"; \"testing\")\nvar sum int\n\
         func BenchmarkSum(b *testing.B) {\nsize, _ := strconv.Atoi(os.Getenv(\"SIZE\"))\n\
         for i := 0; i < b.N; i++ { for j := 0; j < size; j++ { sum += j } } }\n",
    );
    let bench = "go test -vet=off -bench . -benchtime 500ms";
    let run = project.run("--runs 1 -t json --base-command").arg(format!("SIZE=100000 {bench}"));
    let report = run.words("--").words(bench).env("SIZE", "300000").succeeds().json();
    let [base, new] = ["base", "new"].map(|side| report["total"][side].as_f64().unwrap());
    assert!(new > 1.6 * base, "{base} against {new}");
}

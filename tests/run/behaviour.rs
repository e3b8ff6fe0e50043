//! The program behaves as it does without pconv, and pconv keeps only what it should.

use std::fs;

use super::{ARCHIVE, Project, send};
use crate::support::{column, named, pconv, require_tool, unpacked};

const WRITES_PROFILE: &str = "echo 'main;work 3' > \"$PROFILE\"";
const NAPS: &str = "import time\ndef nap():\n    time.sleep(0.2)\nnap()\n";

#[test]
fn streams_and_exit_status_are_the_programs() {
    let project = Project::with(&[]);
    let script = format!("{WRITES_PROFILE}; tr a-z A-Z; echo note >&2; exit 7");
    let run = project.run("-q --with self -o top.txt -- sh -c").arg(script).stdin("in").exits(7);
    assert_eq!((run.text(), &*run.stderr), ("IN", "note\n"));
    assert!(fs::read_to_string(project.path("top.txt")).unwrap().contains("work"));

    project.run("--with self -- sh -c").arg("kill -KILL $$").exits(128 + 9).says("$PROFILE");
    project.run("--with self -o other.txt -- true").exits(1).says("nothing was recorded");
    project.run("-- ./missing").exits(127).says("cannot run ./missing");
    project.assert_nothing_is_left();
}

#[test]
fn the_program_has_the_terminal_and_gets_ctrl_c_once() {
    if !require_tool("python3") {
        return;
    }
    let project = Project::with(&[]);
    project.write(
        "server.py",
        "import os, signal, time\ngot = []\n\
         signal.signal(signal.SIGINT, lambda *_: got.append(1))\n\
         print('terminal' if os.tcgetpgrp(0) == os.getpgrp() else 'none', flush=True)\n\
         def serve():\n    while not got: time.sleep(0.01)\n    time.sleep(0.5)\n\
         serve()\nraise SystemExit(40 + len(got))\n",
    );
    let terminal = "import os, pty, signal, sys\npid, screen = pty.fork()\n\
        if not pid: signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])\n\
        print(os.read(screen, 100).decode()); os.write(screen, b'\\x03')\n\
        try:\n    while os.read(screen, 1000): pass\nexcept OSError: pass\n\
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))";
    let run = project.tool("python3 -c").args([terminal, env!("CARGO_BIN_EXE_pconv")]);
    assert!(run.words("run -- python3 server.py").exits(41).text().starts_with("t"));
    assert_eq!(project.summary()["own"][0]["name"], "serve");
}

#[test]
fn a_signal_reaches_the_program_once_however_it_is_sent() {
    // The script counts the signals that come within a while of the first.
    let script = "count=0; trap 'count=$((count + 1))' USR1; echo ready
                  while [ $count = 0 ]; do sleep 0.05; done; sleep 0.2; sleep 0.2; exit $((40 + count))";
    for group in ["", "-"] {
        let project = Project::with(&[]);
        let (run, _) = project.start(&["--with", "self", "--", "sh", "-c", script]);
        send("USR1", &format!("{group}{}", run.id()));
        assert_eq!(run.wait_with_output().unwrap().status.code(), Some(41), "'{group}'");
    }
}

#[test]
fn the_users_sitecustomize_and_exit_status_are_kept_by_both_python_recorders() {
    if !require_tool("python3") {
        return;
    }
    let project = Project::with(&[]);
    project.write("hooks/sitecustomize.py", "GREETING = 'hello'\n");
    let ending = "import sitecustomize\nprint(sitecustomize.GREETING)\nraise SystemExit(5)\n";
    project.write("app.py", &format!("{NAPS}{ending}"));
    for (flags, calls) in [("", None), ("--with cprofile", Some(1))] {
        let run = project.run(flags).words("-- python3 app.py").env("PYTHONPATH", "hooks");
        assert_eq!(run.exits(5).text(), "hello\n");
        assert_eq!(named(&project.summary()["own"], "nap")["calls"].as_u64(), calls);
    }
}

#[test]
fn no_variable_is_stored() {
    if require_tool("python3") {
        let project = Project::with(&[]);
        project.write("app.py", NAPS);
        let run = project.run("-- env TOKEN=first-secret python3 app.py");
        run.env("PASSWORD", "second-secret").succeeds();
        let archive = String::from_utf8(unpacked(&project.path(ARCHIVE))).unwrap();
        assert!(archive.contains("python3 app.py") && !archive.contains("-secret"));
    }
}

#[test]
fn own_code_is_what_lies_in_the_project_outside_its_environments() {
    // By its path alone, all of a project that lies under `vendor` would be a library.
    let project = Project::with(&[]);
    project.write("vendor/app/pyproject.toml", "");
    project.write("vendor/app/tests/README", "");
    project.write("vendor/app/env/pyvenv.cfg", "");
    let top = project.path("vendor/app").canonicalize().unwrap();
    let top = top.display();
    project.write(
        "stacks",
        &format!(
            "view ({top}/views.py:1);helper (/opt/tools/helper.py:1) 5\n\
             view ({top}/views.py:1);cloned ({top}/env/src/lib/lib.py:1) 5\n\
             view ({top}/views.py:1);installed ({top}/node_modules/a/index.js:1) 5\n"
        ),
    );
    let run = project.run("--with self --save ../../../pconv-run.json.gz -- sh -c");
    run.arg("cp ../../../stacks \"$PROFILE\"").within(&project.path("vendor/app/tests")).succeeds();
    assert_eq!(column(&project.summary()["own"], "name"), ["view"]);
}

#[test]
fn only_a_recording_of_pconv_is_replaced() {
    let project = Project::with(&[]);
    let run = |flags: &str| {
        let script = format!("echo ran; {WRITES_PROFILE}");
        project.run(flags).words("--with self -- sh -c").arg(script)
    };
    run("").succeeds();
    run("").succeeds();

    project.write("notes.json", "{}");
    project.inside(pconv()).words("-o archive.json").stdin("main 1\n").succeeds();
    for file in ["notes.json", "archive.json"] {
        let before = fs::read(project.path(file)).unwrap();
        assert_eq!(run(&format!("--save {file}")).exits(1).says("--save").text(), "");
        assert_eq!(fs::read(project.path(file)).unwrap(), before);
    }
}

#[test]
fn wrong_flags_show_before_the_program_runs() {
    let project = Project::with(&[]);
    for (flags, status, advice) in [
        ("--fail-over 10", 2, "--base"),
        ("--save graph.svg", 2, "-o graph.svg"),
        ("--memory --with callgrind", 2, "no memory"),
        ("-t svg", 2, "-o FILE"),
        ("-o missing/graph.svg", 1, "missing/graph.svg"),
        ("--save missing/run.json", 1, "missing/run.json"),
    ] {
        assert_eq!(project.run(flags).words("-- echo ran").exits(status).says(advice).text(), "");
    }
}

#[test]
fn without_a_profiler_of_native_code_the_error_says_how_to_get_one() {
    let project = Project::with(&[]);
    let run = project.run("--").arg(env!("CARGO_BIN_EXE_pconv")).env("PATH", project.path(""));
    run.exits(1).says("linux-perf").says("install samply");
}

#[test]
fn a_daemon_that_outlives_the_run_can_still_start_node() {
    if !require_tool("node") {
        return;
    }
    let project = Project::with(&[]);
    let options = "{ detached: true, stdio: 'ignore' }";
    let spawn = format!("spawn(process.execPath, ['daemon.cjs'], {options}).unref()");
    project.write("start.cjs", &format!("require('child_process').{spawn};"));
    project.write(
        "daemon.cjs",
        "const fs = require('fs');
         setTimeout(process.exit, 60000);
         setInterval(() => {
           if (!fs.existsSync('go')) return;
           const { status } = require('child_process').spawnSync(process.execPath, ['-e', '0']);
           fs.writeFileSync('status', `exited with ${status}`);
           process.exit();
         }, 20);",
    );
    project.run("-- node start.cjs").succeeds();
    project.write("go", "");
    let status = || fs::read_to_string(project.path("status")).unwrap_or_default();
    let start = std::time::Instant::now();
    while status().is_empty() && start.elapsed().as_secs() < 60 {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(status(), "exited with 0");

    let left = project.tool("find ../tmp -type f -size +0 -path */pconv-run-*").succeeds();
    assert_eq!(left.text(), "");
}

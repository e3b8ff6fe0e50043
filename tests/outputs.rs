//! Exit codes, and files that are written whole or not at all.

use std::fs;

use crate::support::{Scratch, fixture, pconv};

const INPUT: &str = "fixtures/cases/f01-recursion.folded";

fn names_in(scratch: &Scratch) -> Vec<String> {
    let entries = fs::read_dir(scratch.root()).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn endings_choose_formats() {
    let scratch = Scratch::new();
    let starts = [
        ("a.dot", "digraph"),
        ("a.unknown", "digraph"),
        ("A.JSON", "{\"schema\""),
        ("callgrind.out.7", "# callgrind"),
    ];
    let outputs = starts.iter().flat_map(|(name, _)| ["-o".into(), scratch.path(name)]);
    assert_eq!(pconv().arg(INPUT).args(outputs).succeeds().text(), "");
    for (name, start) in starts {
        assert!(scratch.read(name).starts_with(start), "{name}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for flags in
        ["--no-such-flag", "-n many", "-n -1", "-t gif", "--skew 0", "--time-format x", "- -"]
    {
        assert!(pconv().arg(INPUT).words(flags).exits(2).stdout.is_empty(), "{flags}");
    }
}

#[test]
fn quiet_silences_all_but_errors() {
    let warned = "fixtures/cases/p10-py313-threads.pstats";
    assert_eq!(pconv().args([warned, "--quiet"]).succeeds().stderr, "");
    assert_eq!(pconv().args(["-q", "top", warned]).succeeds().stderr, "");
    pconv().words("-q nowhere").exits(1).says("error");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let run = pconv().stdin("\x1b[2Jtitle\na;b 1\n").succeeds().says("title");
    assert!(!run.stderr.contains('\x1b'));
}

#[test]
fn a_failure_leaves_every_output_as_it_was() {
    let scratch = Scratch::new();
    let old = scratch.write("old.json", "precious");
    pconv().arg("fixtures/cases/c12-cut-after-calls.callgrind").arg("-o").arg(&old).exits(1);
    let both = ["-o".into(), old, "-o".into(), scratch.path("no/folder.dot")];
    pconv().arg(INPUT).args(both).exits(1).says("create its folder");
    assert_eq!(scratch.read("old.json"), "precious");
    assert_eq!(names_in(&scratch), ["old.json"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = Scratch::new();
    let input = scratch.write("in.folded", "a 1\n");
    fs::hard_link(&input, scratch.path("link")).unwrap();
    for output in [scratch.path("./in.folded"), scratch.path("link")] {
        pconv().arg(&input).arg("-o").arg(output).exits(2).says("also an input");
    }
    assert_eq!(scratch.read("in.folded"), "a 1\n");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;
    use crate::support::{Runner, program, require_tool};

    /// A shell script in which `$0` is pconv.
    fn shell(script: &str) -> Runner {
        program("sh").args(["-c", script, env!("CARGO_BIN_EXE_pconv")])
    }

    #[test]
    fn a_full_disk_is_an_error() {
        pconv().args([INPUT, "-o", "/dev/full"]).exits(1).says("free some space");
        shell(&format!("$0 {INPUT} >/dev/full")).exits(1).says("standard output");

        let scratch = Scratch::new();
        let old = scratch.write("old.json", "precious");
        let limited = shell("ulimit -f 1; $0 fixtures/callgrind/plain.callgrind -o $1");
        limited.arg(old).exits(1).says("cannot write");
        assert_eq!(scratch.read("old.json"), "precious");
        assert_eq!(names_in(&scratch), ["old.json"]);
    }

    #[test]
    fn a_closed_pipe_is_quiet() {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = pconv().arg(INPUT).command.stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }

    #[test]
    fn an_unwritable_folder_is_an_error() {
        let scratch = Scratch::new();
        // Root may write anywhere, so it runs a copy of pconv as nobody.
        let is_root = program("id").arg("-u").succeeds().text().trim() == "0";
        program("cp").arg(env!("CARGO_BIN_EXE_pconv")).arg(scratch.path("pconv")).succeeds();
        let set_mode = |mode| fs::set_permissions(scratch.root(), PermissionsExt::from_mode(mode));
        set_mode(0o555).unwrap();
        let mut run = program("./pconv").words("-o out.dot").within(scratch.root());
        if is_root {
            run.command.uid(65534);
        }
        run.stdin("a 1\n").exits(1).says("permissions");
        set_mode(0o755).unwrap();
    }

    #[test]
    fn an_interrupt_leaves_nothing_behind() {
        let scratch = Scratch::new();
        let old = scratch.write("old.json", "precious");
        program("mkfifo").arg(scratch.path("pipe")).succeeds();
        // The first output is staged, and the second then waits for a reader that never comes.
        let mut run = pconv().arg(INPUT).arg("-o").arg(old).arg("-o").arg(scratch.path("pipe"));
        let mut child = run.command.stdin(Stdio::null()).spawn().unwrap();
        while names_in(&scratch).len() < 3 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        shell(&format!("kill -INT {}", child.id())).succeeds();
        assert_eq!(child.wait().unwrap().signal(), Some(2));
        assert_eq!(scratch.read("old.json"), "precious");
        assert_eq!(names_in(&scratch), ["old.json", "pipe"]);
    }

    #[test]
    fn links_modes_and_descriptors_are_respected() {
        let scratch = Scratch::new();
        let real = scratch.write("real.dot", "");
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&real, scratch.path("link.dot")).unwrap();
        pconv().arg(INPUT).arg("-o").arg(scratch.path("link.dot")).succeeds();
        assert!(scratch.read("real.dot").starts_with("digraph"));
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(
            pconv().args([INPUT, "-o", "/dev/stdout"]).succeeds().text().starts_with("digraph")
        );

        let input = scratch.write("in.folded", "a 1\n");
        shell("$0 -o $1 <$1").arg(input).exits(2).says("also an input");
    }

    #[test]
    fn binary_output_to_a_terminal_is_refused() {
        if require_tool("script") {
            let (binary, input) =
                (env!("CARGO_BIN_EXE_pconv"), fixture("cases/f01-recursion.folded"));
            let command = format!("'{binary}' '{}' -t png", input.display());
            let run = program("script").args(["-qec", &command, "/dev/null"]).exits(2);
            assert!(run.text().contains("not for a terminal"));
        }
    }
}

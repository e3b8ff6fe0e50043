//! Exit codes, and files that are written whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;

use crate::support::{Scratch, fixtures_in, pconv};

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

#[test]
fn files_read_on_the_way_are_never_overwritten() {
    let scratch = Scratch::new();
    for file in [fixtures_in("radical/entk-current"), fixtures_in("o2/sim-log")].concat() {
        let folder = if file.extension().is_some_and(|it| it == "prof") { "logs" } else { "use" };
        fs::create_dir_all(scratch.path(folder)).unwrap();
        let copy = scratch.path(folder).join(file.file_name().unwrap());
        fs::write(copy, fs::read(&file).unwrap()).unwrap();
    }
    scratch.write("app.c", "int main() {}\n");
    scratch.write("calls", "events: Ir\nfl=app.c\nfn=main\n1 5\n");
    let log = "logs/radical.entk.wfprocessor.0000.prof";
    for (command, output) in [
        ("logs", log),
        ("top logs", log),
        ("use/mem_evolution_19173.txt", "use/cpu_evolution_19173.txt"),
        ("annotate calls --source-root .", "app.c"),
        ("calls -t html --source-root .", "app.c"),
    ] {
        let before = scratch.read(output);
        let run = pconv().words(command).args(["-o", output]).within(scratch.root());
        run.exits(2).says("also an input");
        assert_eq!(scratch.read(output), before, "{command}");
    }
}

#[test]
fn a_compressed_flame_png_is_a_png() {
    let scratch = Scratch::new();
    let path = scratch.path("x.flame.png.gz");
    pconv().arg(INPUT).args(["--width", "100", "-o"]).arg(&path).succeeds();
    let mut start = [0; 4];
    flate2::read::GzDecoder::new(fs::File::open(path).unwrap()).read_exact(&mut start).unwrap();
    assert_eq!(&start, b"\x89PNG");
}

#[test]
fn endings_and_flags_without_effect_are_pointed_out() {
    let scratch = Scratch::new();
    let run = |flags| pconv().words(flags).within(scratch.root()).stdin("a 1\n").succeeds();
    run("-o graph.pdf").says("graph.pdf is written as dot; -t");
    run("--inverted -o graph.dot").says("--inverted is for flame graphs").says(".flame.svg");
    for flags in ["-o graph", "-o graph.gz", "-t dot -o graph.pdf", "--inverted -o a.flame.svg"] {
        assert_eq!(run(flags).stderr, "", "{flags}");
    }
}

#[test]
fn a_flag_draws_a_warning_unless_some_output_uses_it() {
    let scratch = Scratch::new();
    let run =
        |flags: String| pconv().words(&flags).within(scratch.root()).stdin("a 1\n").succeeds();
    for (flag, other_output, its_output) in [
        ("--skew 2", "a.csv", "a.dot"),
        ("--wrap", "a.json", "a.svg"),
        ("--absolute", "a.flame.svg", "a.html"),
        ("--scale 3", "a.dot", "a.flame.png"),
        ("--total callratios", "a.folded", "a.csv"),
        ("--overview", "a.html", "a.dot"),
        ("--collapse-recursion", "a.svg", "a.flame.svg"),
        ("--title x", "a.txt", "a.flame.svg"),
    ] {
        let warning = format!("warning: {} ", flag.split(' ').next().unwrap());
        run(format!("{flag} -o {other_output}")).says(&warning);
        let both = run(format!("{flag} -o {other_output} -o {its_output}"));
        assert!(!both.stderr.contains(&warning), "{flag}: {}", both.stderr);
    }
    run("--source-root . -t dot".to_owned()).says("--source-root has no effect");
    run("--depth 2 -t csv".to_owned()).says("--depth has no effect");
}

#[test]
fn a_file_that_a_reader_opened_beside_its_input_is_not_replaced() {
    let scratch = Scratch::new();
    let [_, symbols] = ["spin.json.gz", "spin.json.syms.json"].map(|name| {
        let bytes = fs::read(crate::support::fixture("firefox/samply").join(name)).unwrap();
        scratch.write(name, &bytes);
        bytes
    });
    let run = pconv().within(scratch.root()).words("spin.json.gz -o spin.json.syms.json").exits(2);
    run.says("is also an input");
    assert!(fs::read(scratch.path("spin.json.syms.json")).unwrap() == symbols);
}

#[test]
fn advice_on_a_format_that_a_report_lacks_works() {
    for command in ["", "usage"] {
        let run = |flags| pconv().words(command).arg("fixtures/released/monitor").words(flags);
        let refused = run("-t dot").exits(2).says("one of: text, markdown, csv, json, html, svg");
        assert!(!refused.stderr.contains("plain"), "{}", refused.stderr);
        run("-t svg").succeeds();
    }
    pconv().args(["top", INPUT, "-t", "dot"]).exits(2).says("run plain `pconv FILE -o NAME.dot`");
}

#[test]
fn a_misplaced_or_misspelt_subcommand_is_recognised() {
    pconv().words("-t md top").arg(INPUT).exits(2).says("must come first");
    pconv().args(["tpo", INPUT]).exits(1).says("did you mean `pconv top`");
    pconv().arg("stats.prof").exits(1).says("no such file; check the path");
}

#[test]
fn help_offers_the_formats_that_a_command_writes() {
    let sorted =
        |list: &str| list.split(',').map(|it| it.trim().to_owned()).collect::<BTreeSet<_>>();
    for command in [
        format!("top {INPUT}"),
        format!("annotate {INPUT}"),
        format!("diff {INPUT} {INPUT}"),
        format!("trend {INPUT} {INPUT}"),
        "usage fixtures/o2/serial".to_owned(),
        "formats".to_owned(),
    ] {
        let help = pconv().words(&command).arg("-h").succeeds();
        assert_eq!(help.text().matches("\nOptions:").count(), 1, "{command}");
        let after_flag = help.text().split_once("--to <FORMAT>").unwrap().1;
        let offered = after_flag.split_once("values:").unwrap().1.split_once(']').unwrap().0;
        let refusal = pconv().words(&command).words("-t pprof").exits(2).stderr;
        assert_eq!(sorted(offered), sorted(refusal.split_once("one of:").unwrap().1), "{command}");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;
    use crate::support::{Runner, fixture, program, require_tool};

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

    /// Sends `signals` in mid-write to a pconv that `env` starts, and gives the one that ended it.
    fn interrupted(env_flags: &str, signals: &str) -> Option<i32> {
        let scratch = Scratch::new();
        let old = scratch.write("old.json", "precious");
        program("mkfifo").arg(scratch.path("pipe")).succeeds();
        // The first output is staged, and the second then waits for a reader that never comes.
        let run = program("env").words(env_flags).args([env!("CARGO_BIN_EXE_pconv"), INPUT]);
        let mut run = run.arg("-o").arg(old).arg("-o").arg(scratch.path("pipe"));
        let mut child = run.command.stdin(Stdio::null()).spawn().unwrap();
        while names_in(&scratch).len() < 3 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        shell(&format!("for name in {signals}; do kill -$name {}; done", child.id())).succeeds();
        let signal = child.wait().unwrap().signal();
        assert_eq!(scratch.read("old.json"), "precious");
        assert_eq!(names_in(&scratch), ["old.json", "pipe"]);
        signal
    }

    #[test]
    fn an_interrupt_leaves_nothing_behind() {
        assert_eq!(interrupted("--default-signal", "INT"), Some(2));
        assert_eq!(interrupted("--default-signal", "HUP"), Some(1));
    }

    #[test]
    fn an_ignored_signal_stays_ignored() {
        assert_eq!(interrupted("--ignore-signal=HUP", "HUP TERM"), Some(15));
    }

    #[test]
    fn serve_does_not_wait_for_a_file_because_of_its_name() {
        let scratch = Scratch::new();
        let input = scratch.write("truncated.txt", "not a profile\n");
        shell("timeout 20 $0 serve $1").arg(input).exits(1);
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

#[cfg(unix)]
#[test]
fn the_shells_own_file_is_appended_to() {
    let scratch = Scratch::new();
    let script = r#"{ echo start; "$0" "$1" -t collapsed -o /dev/stdout; echo end; } > "$2""#;
    let shell =
        crate::support::program("sh").args(["-c", script, env!("CARGO_BIN_EXE_pconv"), INPUT]);
    shell.arg(scratch.path("log")).succeeds();
    let stacks = pconv().args([INPUT, "-t", "collapsed"]).succeeds();
    assert_eq!(scratch.read("log"), format!("start\n{}end\n", stacks.text()));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_written_through() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("new.dot", scratch.path("latest.dot")).unwrap();
    pconv().args([INPUT, "-o"]).arg(scratch.path("latest.dot")).succeeds();
    assert!(
        scratch.path("latest.dot").is_symlink() && scratch.read("new.dot").starts_with("digraph")
    );
}

//! The release's subcommands, flags, exit codes and routes. Each released flag is tried on the
//! parser itself, in the tests of the binary's `definition.rs`.

use crate::serve::Server;
use crate::support::{fixture, pconv};

#[test]
fn help_completions_and_repeated_flags_work() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(pconv().args(["completions", shell]).succeeds().text().contains("node-thres"));
    }
    for flag in ["-h", "--help", "help", "-V", "--version"] {
        assert!(pconv().arg(flag).succeeds().text().contains("pconv"), "{flag}");
    }
    // The last of a repeated flag counts, and `-q` may stand before the subcommand.
    let table = pconv().words("-q top -t json -t csv").stdin("main 1\n").succeeds();
    assert!(table.text().starts_with("name,"));
}

#[test]
fn exit_codes_keep_their_meaning() {
    let shop = "pstats/shop-py3.11.pstats";
    let slower = "pstats/shop-py3.11-slower.pstats";
    for (words, code) in [
        (format!("diff {shop} {slower}"), 0),
        (format!("diff {shop} {shop} --event calls --fail-over 5"), 0),
        (format!("check {shop} --budget budget/v1.toml"), 0),
        ("missing.pstats".to_owned(), 1),
        ("cases/c12-cut-after-calls.callgrind".to_owned(), 1),
        (format!("{shop} -o missing/graph.dot"), 1),
        (format!("{shop} --no-such-flag"), 2),
        (format!("{shop} -n much"), 2),
        (format!("diff {shop}"), 2),
        (
            "diff callgrind/plain.callgrind callgrind/twice-the-work.callgrind --fail-over 5"
                .to_owned(),
            3,
        ),
        (format!("check {slower} --budget budget/v1.toml"), 3),
        ("usage monitor/v1 --max-mem 10".to_owned(), 3),
    ] {
        pconv().within(&fixture("")).words(&words).exits(code);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_monitor_exits_as_its_command_does() {
    let scratch = crate::support::Scratch::new();
    pconv().within(scratch.root()).args(["monitor", "--", "sh", "-c", "exit 7"]).exits(7);
}

#[test]
fn the_server_has_its_routes() {
    let server = Server::start(&[&fixture("cases/f01-recursion.folded")]);
    for page in ["/", "/?format=html"] {
        assert!(server.get(page).starts_with("<!DOCTYPE html>"));
    }
    let json = |path| serde_json::from_str::<serde_json::Value>(&server.get(path)).unwrap();
    assert_eq!(json("/?format=json")["total"], 100.0);
    let status = json("/status");
    assert!(status["version"].is_string());
    assert_eq!(status.get("problem"), Some(&serde_json::Value::Null));
    assert_eq!(server.ask("HEAD /", "localhost"), (200, String::new()));
}

//! With no flags, the first own function is the culprit, with its line.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::{Project, send};
use crate::support::{
    installed_python, require_node_package, require_perf, require_python, require_tool, root,
};

#[test]
fn python_in_the_oldest_and_the_newest_version() {
    let project = Project::with(&["shop.py"]);
    for python in ["3.9", "3.15"].into_iter().filter_map(installed_python) {
        for way in ["plain", "threads", "processes"] {
            project.run("--").arg(&python).args(["shop.py", way]).succeeds().says("unique");
            project.assert_culprit("shop.py", "unique");
        }
        project.run("--").arg(&python).words("shop.py tasks").succeeds();
        project.assert_culprit("shop.py", "fetch_price");
    }
}

#[test]
fn python_behind_make_and_a_shell() {
    if require_tool("make") && require_tool("python3") {
        let project = Project::with(&["shop.py"]);
        project.write("Makefile", "all:\n\tsh -c 'python3 shop.py plain'\n");
        project.run("-- make").succeeds();
        project.assert_culprit("shop.py", "unique");

        project.run("-- sh -c").arg("PYTHONPATH=src python3 shop.py plain").succeeds();
        project.assert_culprit("shop.py", "unique");
    }
}

#[test]
fn a_wrapper_that_hides_python_draws_a_warning() {
    if require_tool("make") && require_tool("python3") && require_perf() {
        let project = Project::with(&["shop.py"]);
        project.write("Makefile", "all:\n\tPYTHONPATH=src python3 shop.py plain\n");
        project.run("-- make").succeeds().says("without pconv's PYTHONPATH");
    }
}

#[test]
fn pytest() {
    if require_python("pytest") {
        let project = Project::with(&["shop.py", "test_shop.py"]);
        project.run("-- pytest -q").env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").succeeds();
        project.assert_culprit("shop.py", "unique");
    }
}

#[test]
fn a_fastapi_service_that_is_stopped_by_a_signal() {
    if !(require_python("fastapi") && require_python("uvicorn")) {
        return;
    }
    let project = Project::with(&["service.py"]);
    // Importing FastAPI is own code's cost too, and takes seconds on a busy machine.
    let start = std::time::Instant::now();
    let (server, port) = project.start(&["--", "python3", "service.py"]);
    for _ in 0..2 * start.elapsed().as_secs() + 2 {
        let mut client = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        client.write_all(b"GET /cart HTTP/1.0\r\n\r\n").unwrap();
        let mut answer = String::new();
        client.read_to_string(&mut answer).unwrap();
        assert!(answer.ends_with(r#"{"total":45}"#), "{answer}");
    }
    send("TERM", &format!("-{}", server.id()));
    assert!(
        String::from_utf8(server.wait_with_output().unwrap().stderr)
            .unwrap()
            .contains("fetch_price")
    );
    project.assert_culprit("service.py", "fetch_price");
}

#[test]
fn node_behind_npm_and_in_a_worker_that_is_terminated() {
    if require_tool("node") && require_tool("npm") {
        let project = Project::with(&["shop.cjs"]);
        project.write("package.json", r#"{"scripts": {"test": "node shop.cjs plain"}}"#);
        project.run("-- npm test").env("npm_config_update_notifier", "false").succeeds();
        let packages = project.summary()["packages"].to_string();
        assert!(!packages.contains("npm"), "{packages}");
        project.assert_culprit("shop.cjs", "unique");

        // Where npm starts nothing, its own work is the question.
        project.run("-- npm ls").env("npm_config_update_notifier", "false").succeeds();
        let packages = project.summary()["packages"].to_string();
        assert!(packages.contains("npm"), "{packages}");

        project.run("-- node shop.cjs worker").succeeds();
        project.assert_culprit("shop.cjs", "unique");
    }
}

#[test]
fn a_signal_stops_node_in_a_loop_that_never_yields() {
    if require_tool("node") {
        let project = Project::with(&["shop.cjs"]);
        let (node, _) = project.start(&["--", "node", "shop.cjs", "forever"]);
        // The pieces that have been saved are all that a signal leaves.
        std::thread::sleep(std::time::Duration::from_secs(1));
        send("TERM", &format!("-{}", node.id()));
        assert_eq!(node.wait_with_output().unwrap().status.code(), Some(128 + 15));
        project.assert_culprit("shop.cjs", "unique");
    }
}

#[test]
fn typescript_under_tsx() {
    if require_tool("node") && require_node_package("tsx") {
        let project = Project::with(&["shop.ts"]);
        project.run("--").arg(root().join("node_modules/.bin/tsx")).arg("shop.ts").succeeds();
        project.assert_culprit("shop.ts", "unique");
    }
}

#[test]
fn java() {
    if require_tool("javac") && require_tool("java") {
        let project = Project::with(&["Shop.java"]);
        project.tool("javac Shop.java").succeeds();
        assert_eq!(project.run("-- java Shop").succeeds().text(), "15000\n");
        project.assert_culprit("Shop.java", "unique");
    }
}

#[test]
fn go_tests_of_several_packages() {
    if require_tool("go") {
        let files = ["go/go.mod", "go/slow/shop_test.go", "go/quick/quick_test.go"];
        let project = Project::with(&files);
        let run = project.run("--save ../pconv-run.json.gz -- go test -vet=off ./...");
        run.within(&project.path("go")).succeeds();
        project.assert_culprit(files[1], "unique");
        assert_eq!(std::fs::read_dir(project.path("go")).unwrap().count(), 3);
    }
}

#[test]
fn go_run_has_names_and_lines() {
    if require_tool("go") && require_perf() {
        let project = Project::with(&["shop.go"]);
        assert_eq!(project.run("-- go run shop.go").succeeds().text(), "15000\n");
        project.assert_culprit("shop.go", "unique");
    }
}

#[test]
fn the_script_that_records_node_is_not_in_the_recording() {
    if require_tool("node") {
        let project = Project::with(&["shop.cjs"]);
        project.run("-- node shop.cjs plain").succeeds();
        let listing = project.inside(crate::support::pconv()).args([super::ARCHIVE, "-t", "csv"]);
        let listing = listing.succeeds();
        let of_script = |row: &&str| row.contains("preload.cjs") && !row.starts_with("(anonymous)");
        assert_eq!(listing.text().lines().find(of_script), None);
    }
}

#[test]
fn c_by_itself_and_behind_a_shell() {
    if require_tool("cc") && require_perf() {
        let project = Project::with(&["shop.c"]);
        project.tool("cc -O1 -g shop.c -o app").succeeds();
        for command in ["-- ./app", "-- sh -c ./app"] {
            let run = project.run(&format!("-q {command}")).succeeds();
            assert_eq!((run.text(), &*run.stderr), ("16000\n", ""));
            project.assert_culprit("shop.c", "unique");
        }
    }
}

#[test]
fn rust() {
    if require_tool("rustc") && require_perf() {
        let project = Project::with(&["shop.rs"]);
        project.tool("rustc -g shop.rs -o app").succeeds();
        project.run("-- ./app").succeeds();
        project.assert_culprit("shop.rs", "unique");
    }
}

#[test]
fn valgrind_counts_instructions_and_allocations() {
    if require_tool("cc") && require_tool("valgrind") {
        let project = Project::with(&[]);
        let source = crate::support::read_fixture("run/shop.c");
        project.write("shop.c", &source.replace("16000", "500"));
        project.tool("cc -g shop.c -o app").succeeds();
        project.run("--with callgrind -- ./app").succeeds();
        project.assert_culprit("shop.c", "unique");

        project.run("--memory -- ./app").succeeds();
        let first = &project.summary()["own"][0];
        assert_eq!((&first["name"], &first["charged"]), (&"load".into(), &(500 * 16).into()));
    }
}

#[test]
fn memory_is_recorded_with_each_runtimes_own_means() {
    let python = "def hoard():\n    return bytearray(30_000_000)\nkept = hoard()\n";
    let node = "function hoard() { for (let i = 0; i < 40; i++) globalThis.kept = Array(1e5).fill(i); }\nhoard();";
    let java = "public class Hoard { static Object kept;\n\
                static void hoard() { for (int i = 0; i < 30; i++) kept = new byte[1000000]; }\n\
                public static void main(String[] arguments) { hoard(); } }";
    let cases = [
        ("python3", "hoard.py", python, "hoard.py"),
        ("node", "hoard.js", node, "hoard.js"),
        ("java", "Hoard.java", java, "Hoard"),
    ];
    for (runtime, file, source, argument) in cases {
        if !require_tool(if runtime == "java" { "javac" } else { runtime }) {
            continue;
        }
        let project = Project::with(&[]);
        project.write(file, source);
        if runtime == "java" {
            project.tool("javac Hoard.java").succeeds();
        }
        project.run(&format!("--memory -- {runtime} {argument}")).succeeds();
        let first = &project.summary()["own"][0];
        assert!(first["name"].as_str().unwrap().ends_with("hoard"), "{first}");
        assert!((20e6..45e6).contains(&first["charged"].as_f64().unwrap()), "{first}");
    }
}

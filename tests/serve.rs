//! `pconv serve`, asked over a plain socket. `browser/` tests its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Scratch, fixture, pconv, program, require_python};

pub(crate) struct Server {
    child: Child,
    host: String,
}

impl Server {
    pub(crate) fn start(inputs: &[&Path]) -> Self {
        let mut command = pconv().words("serve -q").args(inputs).command;
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address}");
        Self { child, host: address.split('/').nth(2).unwrap().to_owned() }
    }

    /// The status and body of the answer.
    pub(crate) fn ask(&self, request: &str, host: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub(crate) fn get(&self, path: &str) -> String {
        self.ask(&format!("GET {path}"), &self.host).1
    }

    fn wait_for(&self, path: &str, words: &str) {
        let start = Instant::now();
        while !self.get(path).contains(words) {
            assert!(start.elapsed().as_secs() < 60, "no '{words}' in {}", self.get(path));
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_data_is_that_of_to_json() {
    for (command, input) in [
        ("", "cases/p01-recursion.pstats"),
        ("timings", "csp/sim.node_data.csv"),
        ("usage", "o2/serial"),
        ("durations", "radical/entk-current"),
    ] {
        let input = fixture(input);
        let written = pconv().words(command).arg(&input).words("-t json").succeeds();
        assert_eq!(Server::start(&[&input]).get("/?format=json"), written.text());
    }
}

#[test]
fn a_filter_makes_a_profile_of_state_logs() {
    let logs = fixture("radical/entk-current");
    let written = pconv().arg(&logs).words("--focus * -t json").succeeds();
    assert_eq!(
        Server::start(&[&logs, Path::new("--focus=*")]).get("/?format=json"),
        written.text()
    );
}

#[test]
fn a_comparison_follows_its_base() {
    let scratch = Scratch::new();
    let [base, new] = ["base", "new"].map(|name| scratch.write(name, "main;work 5\n"));
    let server = Server::start(&[&new, Path::new("--base"), &base]);
    let written = pconv().arg("diff").args([&base, &new]).words("-t json").succeeds();
    assert_eq!(server.get("/?format=json"), written.text());
    scratch.write("base", "main;legacy 5\n");
    server.wait_for("/", "legacy");
}

#[test]
fn a_half_written_file_leaves_the_last_good_view() {
    let scratch = Scratch::new();
    let whole = std::fs::read(fixture("cases/p01-recursion.pstats")).unwrap();
    let files = ["a", "b"].map(|name| scratch.write(name, &whole));
    let server = Server::start(&[&files[0], &files[1]]);
    let before = server.get("/?format=json");
    for (length, problem) in [(0, "empty"), (whole.len() / 2, "truncated")] {
        scratch.write("b", &whole[..length]);
        server.wait_for("/status", problem);
        assert_eq!(server.get("/?format=json"), before);
    }
    scratch.write("b", std::fs::read(fixture("pstats/shop-py3.11.pstats")).unwrap());
    server.wait_for("/?format=json", "checkout");
    assert!(server.get("/status").contains(r#""problem":null"#));
}

#[test]
fn an_empty_folder_is_waited_for_and_its_newest_record_is_followed() {
    let scratch = Scratch::new();
    let server = Server::start(&[scratch.root()]);
    server.wait_for("/status", "has no record yet");
    // The later run has the lower process id.
    for (pid, start, command) in
        [(90, 1_800_000_000_000_u64, "first"), (8, 1_800_000_005_000, "second")]
    {
        let header =
            format!("#command line: {command}\n#about; columns indicate active children\n");
        for (kind, row) in [("pid", pid), ("mem", 10), ("cpu", 1)] {
            scratch.write(&format!("{kind}_evolution_{pid}.txt"), format!("{header}{row} \n"));
        }
        scratch.write(&format!("time_evolution_{pid}.txt"), format!("{start}\n"));
        server.wait_for("/?format=json", command);
        server.wait_for("/status", r#""problem":null"#);
    }
}

#[test]
fn the_newest_of_several_workflow_sessions_is_served() {
    let scratch = Scratch::new();
    let write_session = |folder: &str, task: &str| {
        std::fs::create_dir(scratch.path(folder)).unwrap();
        let log = format!("#time,event,comp,thread,uid,state,msg\n2.5,advance,c,t,{task},DONE,\n");
        scratch.write(&format!("{folder}/radical.entk.appmanager.0000.prof"), log);
    };
    write_session("b", "task.early");
    let server = Server::start(&[scratch.root()]);
    server.wait_for("/?format=json", "task.early");
    // Some file systems keep times only to the second.
    let early = scratch.path("b/radical.entk.appmanager.0000.prof");
    let early = std::fs::File::options().write(true).open(early).unwrap();
    early.set_modified(std::time::SystemTime::now() - Duration::from_secs(60)).unwrap();
    write_session("a", "task.late");
    server.wait_for("/?format=json", "task.late");
}

#[test]
fn filters_in_the_address_give_what_the_flags_give() {
    for (input, given, query, flags) in [
        // A call graph with cycles, whose estimated stacks the server keeps.
        ("truth/orders.pstats.gz", "", "focus=serialize", "--focus serialize"),
        (
            "truth/orders.pstats.gz",
            "--mine",
            "hide=label&ignore=package%3Aimportlib",
            "--mine --hide label --ignore package:importlib",
        ),
        // Idle time is set aside before any filter.
        ("looks/asyncio.pstats.gz", "", "hide=package:asyncio", "--hide package:asyncio"),
        // A focus takes the place of the given one, and the others add to those given.
        (
            "pstats/shop-py3.11.pstats",
            "--focus=fib --hide=price",
            "focus=checkout&hide=wrapper",
            "--focus checkout --hide price --hide wrapper",
        ),
    ] {
        let input = fixture(input);
        let mut arguments = vec![input.as_path()];
        arguments.extend(given.split_whitespace().map(Path::new));
        let server = Server::start(&arguments);
        let written = |format| pconv().arg(&input).words(flags).args(["-t", format]).succeeds();
        assert!(server.get(&format!("/?format=json&{query}")) == written("json").text(), "{query}");
        let data =
            |page: &str| page.lines().find(|it| it.contains(r#"id="data""#)).unwrap().to_owned();
        assert!(
            data(&server.get(&format!("/?{query}"))) == data(written("html").text()),
            "{query}"
        );
    }
}

#[test]
fn a_filter_needs_no_file_and_follows_a_new_one() {
    let scratch = Scratch::new();
    let file = scratch.write("run", "main;work;read 5\nmain;rest 2\n");
    let server = Server::start(&[&file]);
    std::fs::remove_file(&file).unwrap();
    assert!(server.get("/?focus=work").contains("Total 5 samples"));
    scratch.write("run", "main;work;read 9\nmain;rest 2\n");
    server.wait_for("/?focus=work", "Total 9 samples");
}

#[test]
fn a_comparison_is_filtered_on_both_sides() {
    let scratch = Scratch::new();
    let base = scratch.write("base", "main;work 5\nmain;rest 2\n");
    let new = scratch.write("new", "main;work 8\nmain;rest 4\n");
    let server = Server::start(&[&new, Path::new("--base"), &base]);
    let written = pconv().arg("diff").args([&base, &new]).words("--ignore rest -t json").succeeds();
    assert_eq!(server.get("/?format=json&ignore=rest"), written.text());
}

#[test]
fn patterns_in_the_address_are_bounded_and_stay_text() {
    let scratch = Scratch::new();
    let server = Server::start(&[&scratch.write("run", "main;</script><b> 5\nmain;rest 2\n")]);
    let ask = |query: &str| server.ask(&format!("GET /?{query}"), &server.host);
    assert_eq!(ask(&"hide=rest&".repeat(32)).0, 200);
    assert_eq!(ask(&format!("focus={}", "*".repeat(1000))).0, 200);
    for (query, reason) in [
        ("hide=rest&".repeat(33), "at most 32 filters"),
        (format!("focus={}", "*".repeat(1001)), "at most 1000 bytes"),
        ("ignore=main".to_owned(), "no samples are left"),
        ("focus=..%2Frun".to_owned(), "../run"),
        ("focus=%FF".to_owned(), "\u{fffd}"),
    ] {
        let (status, body) = ask(&query);
        assert!(status == 400 && body.contains(reason), "{status} {body}");
    }
    let (status, page) = ask("focus=%3C%2Fscript%3E%3Cb%3E");
    assert!(status == 200 && page.contains("Total 5 samples") && !page.contains("</script><b>"));
}

#[test]
fn only_its_own_routes_and_hosts_are_served() {
    let server = Server::start(&[&fixture("cases/f01-recursion.folded")]);
    for (request, host, status) in [
        ("GET /", "localhost:9000", 200),
        ("GET /", "other.example", 403),
        ("GET /?format=json", "127.0.0.1.other.example", 403),
        ("GET /Cargo.toml", "localhost", 404),
        ("GET /../Cargo.toml", "localhost", 404),
        ("GET /?format=xml", "localhost", 400),
        ("POST /", "localhost", 405),
    ] {
        assert_eq!(server.ask(request, host).0, status, "{request} for {host}");
    }
}

#[test]
fn bad_starts_are_explained() {
    pconv().words("serve missing.pstats").exits(1).says("no such file");
    pconv().words("serve Cargo.toml").exits(1).says("Cargo.toml");
    pconv().words("serve -").exits(2).says("save it to a file");
    let input = fixture("cases/f01-recursion.folded");
    let server = Server::start(&[&input]);
    let port = server.host.split_once(':').unwrap().1;
    pconv().args(["serve", "--port", port]).arg(input).exits(1).says("another --port");
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_it_cleanly() {
    let mut server = Server::start(&[&fixture("cases/f01-recursion.folded")]);
    program("sh").args(["-c", &format!("kill -INT {}", server.child.id())]).succeeds();
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
#[cfg(target_os = "linux")]
fn stalled_clients_share_one_copy_of_the_page() {
    let scratch = Scratch::new();
    // The page quotes the command, and so is larger than a socket's buffers.
    let profile = format!("events: Ir\ncmd: {}\nfn=main\n1 5\n", "x".repeat(6 << 20));
    let server = Server::start(&[&scratch.write("large", profile)]);
    let resident_kib = || -> usize {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
        status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    let page_kib = server.get("/").len() / 1024;
    assert!(page_kib > 6_000);
    let before = resident_kib();
    let mut clients = Vec::new();
    for _ in 0..100 {
        let mut client = TcpStream::connect(&server.host).unwrap();
        write!(client, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        client.read_exact(&mut [0; 12]).unwrap();
        clients.push(client);
    }
    assert!(resident_kib() < before + 10 * page_kib, "{} after {before} KiB", resident_kib());
}

#[test]
fn the_files_of_a_running_csp_graph_are_served() {
    if !require_python("csp") {
        return;
    }
    let scratch = Scratch::new();
    let files = ["nodes.csv", "cycles.csv"].map(|name| scratch.write(name, ""));
    let server = Server::start(&[&files[0], &files[1]]);
    let mut graph = program("python3").arg("fixtures/programs/ticking.py").args(&files).command;
    // The graph runs until its standard input closes.
    let mut graph = graph.stdin(Stdio::piped()).spawn().unwrap();
    server.wait_for("/?format=json", "doubled");
    let executions = || {
        let json: serde_json::Value = serde_json::from_str(&server.get("/?format=json")).unwrap();
        let nodes = json["nodes"].as_array().unwrap();
        nodes.iter().find(|node| node["name"] == "doubled").unwrap()["executions"].as_u64().unwrap()
    };
    let wait_until = |is_reached: &dyn Fn(u64) -> bool| {
        let start = Instant::now();
        while !is_reached(executions()) {
            assert!(start.elapsed().as_secs() < 60, "it stays at {}", executions());
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    let first = executions();
    wait_until(&|now| now > first);
    assert!(graph.try_wait().unwrap().is_none());
    assert!(graph.wait().unwrap().success());
    let rows = scratch.read("nodes.csv").lines().filter(|row| row.starts_with("doubled,")).count();
    wait_until(&|now| now == rows as u64);
}

//! Frames that name a process or thread are no functions.

use serde_json::json;

use super::{parse_stacks, stacks, written};
use crate::support::{Graph, pconv};

fn has_thread(graph: &Graph) -> bool {
    let is_part =
        |name: &str| ["process ", "thread (", "--multi"].iter().any(|it| name.contains(it));
    graph.functions.iter().any(|function| is_part(&function.name))
}

#[test]
fn py_spys_processes_and_threads_are_added_up() {
    for file in ["spawn.py-spy.txt", "pyspy-threads.speedscope.json"] {
        let added = written(file).graph();
        let apart = written(file).arg("--keep-threads").graph();
        assert!(!has_thread(&added) && has_thread(&apart), "{file}");
        assert_eq!(added.total, apart.total);
    }
    let apart = written("spawn.py-spy.txt").arg("--keep-threads").graph();
    let commands = apart.functions.iter().filter(|it| it.name.contains("--multi"));
    assert!(commands.into_iter().all(|it| it.name.starts_with("process ")));
}

#[test]
fn dotnets_headings_are_no_functions() {
    let names = [
        "Process64 shop (41) Args: ",
        "(Non-Activities)",
        "Threads",
        "Thread (7)",
        "Main",
        "CPU_TIME",
    ];
    let steps =
        |kind, at| (0..6).map(move |frame| json!({ "type": kind, "frame": frame, "at": at }));
    let events: Vec<_> = steps("O", 0).chain(steps("C", 5).rev()).collect();
    let file = json!({
        "shared": { "frames": names.map(|name| json!({ "name": name })) },
        "profiles": [{ "type": "evented", "events": events }],
    });
    for text in [file.to_string(), names.join(";") + " 5\n"] {
        assert_eq!(stacks(pconv().stdin(text)), parse_stacks("Main 5"));
    }
}

#[test]
fn ids_after_a_command_are_threads() {
    let text = "java-41/42;f 1\njava-41/43;f 2\n[main tid=7];f 4\n";
    assert_eq!(stacks(pconv().stdin(text)), parse_stacks("java;f 3\nf 4"));
    assert_eq!(stacks(pconv().stdin(text).arg("--keep-threads")), parse_stacks(text));
}

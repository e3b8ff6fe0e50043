//! Reads pconv's JSON and DOT.

use serde::Deserialize;
use serde_json::Value;

use super::Runner;

/// What `-t json` prints.
#[derive(Debug, Deserialize, PartialEq)]
pub(crate) struct Graph {
    pub(crate) total: f64,
    pub(crate) functions: Vec<Function>,
    pub(crate) calls: Vec<Call>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub(crate) struct Function {
    pub(crate) id: usize,
    pub(crate) name: String,
    pub(crate) file: Option<String>,
    pub(crate) line: Option<u32>,
    pub(crate) object: Option<String>,
    pub(crate) package: String,
    pub(crate) origin: String,
    #[serde(rename = "self")]
    pub(crate) own: f64,
    pub(crate) total: f64,
    pub(crate) exact: bool,
    pub(crate) calls: Option<u64>,
    pub(crate) primitive_calls: Option<u64>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub(crate) struct Call {
    pub(crate) caller: usize,
    pub(crate) callee: usize,
    pub(crate) calls: Option<u64>,
    pub(crate) total: f64,
    pub(crate) exact: bool,
}

impl Runner {
    /// Runs with `-t json`, which must succeed.
    #[track_caller]
    pub(crate) fn graph(self) -> Graph {
        serde_json::from_slice(&self.words("-t json").succeeds().stdout).unwrap()
    }
}

impl Graph {
    /// The one function called `name` or `file:name`.
    #[track_caller]
    pub(crate) fn function(&self, name: &str) -> &Function {
        let in_file = |f: &Function| f.file.as_ref().map(|file| format!("{file}:{}", f.name));
        let is_it = |f: &&Function| f.name == name || in_file(f).as_deref() == Some(name);
        let found: Vec<&Function> = self.functions.iter().filter(is_it).collect();
        assert_eq!(found.len(), 1, "functions named {name}: {found:?}");
        found[0]
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name == name)
    }

    #[track_caller]
    pub(crate) fn call(&self, caller: &str, callee: &str) -> &Call {
        let ends = (self.function(caller).id, self.function(callee).id);
        self.calls.iter().find(|call| (call.caller, call.callee) == ends).expect("no such call")
    }
}

/// The field `name` of each object in an array.
pub(crate) fn column<'a>(objects: &'a Value, name: &str) -> Vec<&'a Value> {
    objects.as_array().unwrap().iter().map(|object| &object[name]).collect()
}

/// The object in an array whose `name` is this.
#[track_caller]
pub(crate) fn named<'a>(objects: &'a Value, name: &str) -> &'a Value {
    objects.as_array().unwrap().iter().find(|object| object["name"] == name).unwrap()
}

/// The lines of each node's label in DOT from pconv or gprof2dot, sorted.
pub(crate) fn dot_labels(dot: &str) -> Vec<Vec<String>> {
    let nodes = dot.lines().filter(|line| !line.contains("arrowsize="));
    let labels = nodes.filter_map(|line| line.split_once(" label=\"").map(|(_, rest)| rest));
    let mut labels: Vec<Vec<String>> = labels
        .map(|rest| rest.split("\", ").next().unwrap().trim_end_matches("\"];"))
        .map(|label| label.split("\\n").map(str::to_owned).collect())
        .collect();
    labels.sort();
    labels
}

//! Node ids that come from names.

use std::collections::{HashMap, HashSet};

use pconv_model::CallGraph;

use crate::printable;
use crate::{describe, shorten};

const MAX_ID_LENGTH: usize = 200;

/// By node, its label; with its paths where labels clash; and numbered where those do too.
pub(crate) fn node_ids(graph: &CallGraph<'_>) -> Vec<String> {
    let tidy = |text: &str| shorten(&printable(text), MAX_ID_LENGTH).into_owned();
    let mut ids: Vec<String> =
        graph.nodes().map(|node| tidy(&graph.profile().label(node.function))).collect();
    for node in clashing(&ids) {
        ids[node] = tidy(&describe(graph.identity(node)).replace('\n', " "));
    }
    let mut twins = clashing(&ids);
    twins.sort_by_key(|&node| graph.identity(node));
    let mut taken: HashSet<String> = ids.iter().cloned().collect();
    let mut numbers = 1..;
    for node in twins {
        let mut numbered = numbers.by_ref().map(|number| format!("{} #{number}", ids[node]));
        ids[node] = numbered.find(|id| taken.insert(id.clone())).unwrap_or_default();
    }
    ids
}

/// The indexes of the texts that occur more than once.
pub(crate) fn clashing(texts: &[impl AsRef<str>]) -> Vec<usize> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    texts.iter().for_each(|text| *counts.entry(text.as_ref()).or_default() += 1);
    (0..texts.len()).filter(|&index| counts[texts[index].as_ref()] > 1).collect()
}

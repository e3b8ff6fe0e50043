//! Random call trees with recursion, and their true figures by plain counting.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Every call of a run: its stack, root first, and its self cost.
pub(crate) struct Tree {
    pub(crate) calls: Vec<(Vec<String>, u64)>,
}

impl Tree {
    /// With `recursive` false, a function calls only functions with a higher number.
    pub(crate) fn random(seed: u64, recursive: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let functions = random.u32(2..9);
        let mut stacks = vec![vec![0]];
        for _ in 0..random.usize(5..60) {
            let mut stack = stacks[random.usize(..stacks.len())].clone();
            let first = if recursive { 0 } else { stack[stack.len() - 1] + 1 };
            if first < functions {
                stack.push(random.u32(first..functions));
                stacks.push(stack);
            }
        }
        let names = |stack: &[u32]| stack.iter().map(|number| format!("f{number}")).collect();
        Self { calls: stacks.iter().map(|stack| (names(stack), random.u64(1..100))).collect() }
    }

    /// The cost of the stacks that pass `test`.
    pub(crate) fn cost(&self, test: impl Fn(&[String]) -> bool) -> f64 {
        self.calls.iter().filter(|(stack, _)| test(stack)).map(|(_, cost)| *cost as f64).sum()
    }

    pub(crate) fn own(&self, name: &str) -> f64 {
        self.cost(|stack| stack[stack.len() - 1] == name)
    }

    pub(crate) fn total(&self, name: &str) -> f64 {
        self.cost(|stack| stack.iter().any(|frame| frame == name))
    }

    pub(crate) fn call_total(&self, caller: &str, callee: &str) -> f64 {
        self.cost(|stack| stack.windows(2).any(|pair| pair == [caller, callee]))
    }

    pub(crate) fn names(&self) -> BTreeSet<&str> {
        self.calls.iter().flat_map(|(stack, _)| stack).map(String::as_str).collect()
    }

    pub(crate) fn collapsed(&self) -> String {
        self.calls.iter().map(|(stack, cost)| format!("{} {cost}\n", stack.join(";"))).collect()
    }

    /// As Valgrind writes it with `--separate-recs=levels`.
    pub(crate) fn callgrind(&self, levels: usize) -> String {
        let mut own: BTreeMap<String, u64> = BTreeMap::new();
        let mut calls: BTreeMap<(String, String), (u64, u64)> = BTreeMap::new();
        for (stack, cost) in &self.calls {
            let with_level = |(depth, name): (usize, &String)| match stack[..=depth]
                .iter()
                .filter(|frame| *frame == name)
                .count()
                .min(levels)
            {
                1 => name.clone(),
                level => format!("{name}'{level}"),
            };
            let frames: Vec<String> = stack.iter().enumerate().map(with_level).collect();
            *own.entry(frames[frames.len() - 1].clone()).or_default() += cost;
            for (depth, pair) in frames.windows(2).enumerate() {
                let call = calls.entry((pair[0].clone(), pair[1].clone())).or_default();
                *call = (call.0 + u64::from(depth + 2 == frames.len()), call.1 + cost);
            }
        }
        let mut text = "events: Ir\nfl=a.c\n".to_owned();
        for (name, cost) in own {
            writeln!(text, "fn={name}\n1 {cost}").unwrap();
        }
        for ((caller, callee), (count, cost)) in calls {
            writeln!(text, "fn={caller}\ncfn={callee}\ncalls={count} 1\n2 {cost}").unwrap();
        }
        text
    }
}

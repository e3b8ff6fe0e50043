//! Who held the memory when it peaked.

use std::collections::BTreeMap;

use pconv_report::words::count;

use super::charts::label;
use super::figures::Usage;
use crate::usage::Process;

/// The most programs that the sentence names.
const MOST_NAMED: usize = 3;
/// A program with less of the peak is counted among the others.
const LEAST_SHARE: f64 = 0.02;

/// The processes of one program that were alive at the peak, each with its memory then.
type Holders<'a> = Vec<(&'a Process, f64)>;

/// Sentences about the programs that held the most. Processes of one name count together, since the
/// memory of a build is spread over many that each hold little.
pub(super) fn holders(usage: &Usage) -> Option<String> {
    let peak = usage.summary.max_memory;
    if usage.record.processes.len() < 2 || peak <= 0.0 {
        return None;
    }
    let mut by_name: BTreeMap<String, Holders<'_>> = BTreeMap::new();
    for process in &usage.record.processes {
        if let Some(memory) = process.memory_in(usage.peak_row) {
            let name = process.name.clone().unwrap_or_else(|| label(process));
            by_name.entry(name).or_default().push((process, memory));
        }
    }
    let held = |holders: &Holders<'_>| holders.iter().map(|&(_, memory)| memory).sum::<f64>();
    let mut programs = Vec::from_iter(by_name);
    programs.sort_by(|a, b| held(&b.1).total_cmp(&held(&a.1)));

    let figure = |memory: f64| format!("{memory:.2} MB ({:.0}%)", 100.0 * memory / peak);
    let mut parts = Vec::new();
    for (name, holders) in programs.iter().take(MOST_NAMED) {
        if !parts.is_empty() && held(holders) < LEAST_SHARE * peak {
            break;
        }
        parts.push(match holders[..] {
            [(only, memory)] => format!("{}: {}", label(only), figure(memory)),
            _ => format!("{} {name} processes: {}", holders.len(), figure(held(holders))),
        });
    }
    let others: Holders<'_> =
        programs[parts.len()..].iter().flat_map(|(_, holders)| holders).copied().collect();
    if held(&others) >= LEAST_SHARE * peak {
        parts.push(format!("{}: {}", count(others.len(), "other process"), figure(held(&others))));
    }

    let mut text = format!("It was held by {}.", parts.join("; "));
    if let (name, holders @ [_, _, ..]) = programs.first().map(|it| (&it.0, &it.1[..]))? {
        let (largest, memory) = holders.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        text +=
            &format!(" The largest {name} process was PID {}, with {memory:.2} MB.", largest.pid);
    }
    Some(text)
}

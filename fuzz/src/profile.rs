//! Takes a profile through the model's transforms and the cheap writers.

use std::io::sink;

use pconv_emit_data::{write_collapsed, write_pprof, write_pstats, write_speedscope};
use pconv_model::{Body, CallGraph, FrameTree, LineCosts, Merger, Profile, Pruning, TreeShape};
use pconv_parse::{Context, Format, Result};
use pconv_style::Style;

/// Doing everything to every profile would leave the parser little of the time, so the size of the
/// profile picks one transform and one writer.
pub(super) fn exercise(profile: Profile) -> Result<()> {
    let choice = profile.symbols().locations().len() + profile.total(0).cost as u8 as usize;
    let event = choice % profile.events().len();
    let profile = transform(profile, choice % TRANSFORMS)?.sorted();
    check_totals(&profile, event);
    write(&profile, event, choice % WRITERS)
}

/// These two counts share no factor, so every transform meets every writer.
const TRANSFORMS: usize = 9;
const WRITERS: usize = 7;

fn transform(profile: Profile, choice: usize) -> Result<Profile> {
    if choice == 0 {
        return Ok(profile.separated(true, true)?);
    }
    let profile = profile.separated(false, false)?.demangled()?.sorted();
    let some: Vec<bool> = (0..profile.symbols().function_count()).map(|id| id % 3 == 1).collect();
    Ok(match choice {
        1 => profile.focused(&some)?,
        2 => profile.ignoring(&some)?,
        3 => profile.hiding(&some)?,
        4 => profile.by_file()?,
        5 if profile.has_lines() => profile.by_line()?,
        6 => {
            let mut merger = Merger::default();
            merger.add(profile.clone())?;
            merger.add(profile)?;
            merger.finish(&mut Vec::new())?.expect("two profiles were added")
        }
        _ => profile,
    })
}

/// `self ≤ total ≤ profile total`, and no call exceeds either of its ends.
fn check_totals(profile: &Profile, event: usize) {
    let is_signed = match profile.body() {
        Body::Stacks(stacks) => stacks.costs(event).iter().any(|&cost| cost < 0),
        Body::Edges(edges) => edges.is_signed(event),
    };
    let graph = CallGraph::new(profile, event);
    if is_signed {
        return;
    }
    for node in graph.nodes() {
        assert!(node.self_cost <= node.total.cost, "self is over total: {node:?}");
        assert!(node.total.cost <= graph.total().cost, "over the profile total: {node:?}");
    }
    for (caller, callee, call) in graph.calls() {
        let smaller_end = graph.node(caller).total.cost.min(graph.node(callee).total.cost);
        assert!(call.total.cost <= smaller_end, "a call is over one of its ends: {call:?}");
    }
}

fn write(profile: &Profile, event: usize, choice: usize) -> Result<()> {
    let mut written = Vec::new();
    match choice {
        0 => {
            let pruning = Pruning { node_threshold: 0.5, ..Pruning::default() };
            let (graph, _) = CallGraph::new(profile, event).pruned(&pruning)?;
            let style = Style { strip: true, wrap: true, absolute: true, ..Style::default() };
            pconv_emit_dot::write_dot(&style.apply(&graph), &mut sink())?;
            LineCosts::new(profile, event);
        }
        1 => {
            pconv_schemas::archive::write(&CallGraph::new(profile, event), true, &mut written)?;
            check_read_back(profile, &written, "json");
        }
        2 => pconv_emit_callgrind::write_callgrind(profile, &mut sink())?,
        3 => write_pstats(profile, event, sink())?,
        _ => write_stacks(profile, event, choice)?,
    }
    Ok(())
}

fn write_stacks(profile: &Profile, event: usize, choice: usize) -> Result<()> {
    let total = profile.total(event).cost;
    let (profile, event) = profile.unfolded_event(event)?;
    assert_eq!(profile.total(event).cost, total, "unfolding changed the total");
    let Body::Stacks(stacks) = profile.body() else { panic!("unfolding gave no stacks") };
    match choice {
        4 => write_collapsed(&profile, event, &mut sink())?,
        5 => write_pprof(&profile, stacks, event, &mut sink())?,
        _ => write_speedscope(&profile, stacks, event, "fuzz", &mut sink())?,
    }
    let shape = TreeShape {
        from_leaves: choice == 4,
        min_share: 0.001,
        max_depth: Some(100),
        max_frames: Some(50),
    };
    FrameTree::new(&profile, event, shape);
    Ok(())
}

/// What pconv writes it must read, with the same total.
fn check_read_back(profile: &Profile, written: &[u8], format: &str) {
    let source = super::open(written).expect("plain bytes open");
    let read = pconv_parse::read(source, Format::named(format), &mut Context::default());
    if let Some(read) = read.expect("pconv cannot read what it wrote") {
        assert_eq!(read.total(0).cost, profile.total(0).cost, "the total changed in {format}");
    }
}

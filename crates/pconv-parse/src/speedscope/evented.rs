//! Evented profiles: frames that open and close at given times.

use std::ops::Range;

use super::column::Column;
use super::file::{Move, Step, Thread};
use super::tree::{Path, Tree};
use crate::Result;

/// How many open frames are searched for one that closes out of turn.
const MAX_OUT_OF_TURN: usize = 1024;

struct Open {
    frame: u32,
    path: Path,
    since: f64,
    /// Its caller has closed, so it must close in the same instant.
    is_orphan: bool,
}

/// Time in which no frame is open belongs to no stack.
pub(super) fn read(
    tree: &mut Tree<'_>,
    thread: &Thread,
    root: Path,
    column: Column,
    damaged: &mut impl FnMut(String) -> Result<()>,
) -> Result<()> {
    let mut open: Vec<Open> = Vec::new();
    let mut orphans = 0;
    let mut now = f64::MIN;
    for (number, &Step { ref r#type, at, frame }) in thread.events.iter().enumerate() {
        // Writers that add up fractions step back by a rounding error.
        if at < now - now.abs() * 1e-9 {
            damaged(format!("events[{number}]: it is earlier than the one before"))?;
        }
        if at > now {
            if orphans > 0 {
                damaged(format!(
                    "events[{}]: a frame has closed that is not the innermost open one",
                    number - 1
                ))?;
                let innermost = open.iter_mut().rev().filter(|it| it.is_orphan).take(orphans);
                innermost.for_each(|orphan| orphan.is_orphan = false);
                orphans = 0;
            }
            spend(tree, &open, column, now..at)?;
            now = at;
        }
        match r#type {
            _ if !tree.has(frame) => {
                damaged(format!("events[{number}]: there is no frame {frame}"))?
            }
            Move::Open => {
                let path = tree.descend(open.last().map_or(root, |caller| caller.path), frame);
                open.push(Open { frame, path, since: now, is_orphan: false });
            }
            // The events of one instant may come in any order.
            Move::Close => {
                let mut innermost_first = open.iter().rev().take(MAX_OUT_OF_TURN);
                let Some(depth) = innermost_first.position(|it| it.frame == frame) else {
                    damaged(format!(
                        "events[{number}]: frame {frame} is not the innermost open one"
                    ))?;
                    continue;
                };
                let index = open.len() - 1 - depth;
                orphans -= usize::from(open.remove(index).is_orphan);
                let mut path = open[..index].last().map_or(root, |caller| caller.path);
                for callee in &mut open[index..] {
                    path = tree.descend(path, callee.frame);
                    callee.path = path;
                    if callee.since < now && !callee.is_orphan {
                        callee.is_orphan = true;
                        orphans += 1;
                    }
                }
            }
        }
    }
    match thread.end() {
        Some(end) if end > now => spend(tree, &open, column, now..end),
        _ => Ok(()),
    }
}

fn spend(tree: &mut Tree<'_>, open: &[Open], column: Column, time: Range<f64>) -> Result<()> {
    if let Some(innermost) = open.last() {
        let sample = tree.sample(innermost.path, column.when(time.start, time.end));
        tree.sink.add_weight(sample, column.event, (time.end - time.start) * column.scale)?;
    }
    Ok(())
}

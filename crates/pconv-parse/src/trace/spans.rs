//! One thread's spans: pairs the begins with the ends, and sorts them so that callers come first.

use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::slice::ParallelSliceMut;

use super::names::Names;

/// The end of a span that the trace does not give.
pub(super) const UNFINISHED: i64 = i64::MAX;

/// How many open spans are searched for the one that an end names.
const MAX_SEARCHED: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) end: i64,
    pub(super) name: u32,
    /// Its depth, if [`Sorted::has_depths`]. Else it orders spans with equal times, outermost first.
    pub(super) rank: u32,
}

impl Span {
    fn holds(&self, other: &Self) -> bool {
        self.start < other.start && other.end < self.end
    }
}

/// A begin or an end.
struct Mark {
    time: i64,
    name: u32,
    is_end: bool,
}

/// Spans as they come in the file.
#[derive(Default)]
pub(super) struct Spans {
    complete: Vec<Span>,
    marks: Vec<Mark>,
}

/// Spans in the order of their starts, callers first.
pub(super) struct Sorted {
    pub(super) spans: Vec<Span>,
    /// The nesting was taken from the order of the begins and ends. That is better than taking it
    /// from the times, which cannot place a span of no length.
    pub(super) has_depths: bool,
}

/// How many spans lack one of their events.
#[derive(Default)]
pub(super) struct Unpaired {
    pub(super) begins: u64,
    pub(super) ends: u64,
}

impl Spans {
    #[inline]
    pub(super) fn add(&mut self, start: i64, end: i64, name: u32) {
        self.complete.push(Span { start, end, name, rank: self.complete.len() as u32 });
    }

    #[inline]
    pub(super) fn add_mark(&mut self, time: i64, name: u32, is_end: bool) {
        self.marks.push(Mark { time, name, is_end });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.complete.is_empty() && self.marks.is_empty()
    }

    /// Whether any span may have a length.
    pub(super) fn have_length(&self) -> bool {
        !self.marks.is_empty() || self.complete.iter().any(|span| span.end > span.start)
    }

    /// The start of the first span.
    pub(super) fn earliest(&self) -> Option<i64> {
        let begins = self.marks.iter().filter(|mark| !mark.is_end).map(|mark| mark.time);
        begins.chain(self.complete.iter().map(|span| span.start)).min()
    }

    /// Spans with no end last until `trace_end`.
    pub(super) fn into_sorted(
        self,
        trace_end: Option<i64>,
        names: &mut Names,
        unpaired: &mut Unpaired,
    ) -> Sorted {
        let mut spans = self.complete;
        if has_callees_first(&spans) {
            for span in &mut spans {
                span.rank = u32::MAX - span.rank;
            }
        }
        let has_only_marks = spans.is_empty();
        let is_well_nested = pair(self.marks, &mut spans, names, unpaired);
        for span in spans.iter_mut().filter(|span| span.end == UNFINISHED) {
            span.end = trace_end.unwrap_or(span.start).max(span.start);
            unpaired.begins += 1;
        }
        let has_depths = has_only_marks && is_well_nested;
        if !has_depths {
            spans.par_sort_unstable_by_key(|span| (span.start, Reverse(span.end), span.rank));
        }
        Sorted { spans, has_depths }
    }
}

/// Whether the writer writes a span when it ends, as viztracer and clang do. That decides which of two
/// spans with the same times is the caller.
fn has_callees_first(spans: &[Span]) -> bool {
    let mut votes = 0_i64;
    for pair in spans.windows(2) {
        votes += i64::from(pair[1].holds(&pair[0])) - i64::from(pair[0].holds(&pair[1]));
    }
    votes > 0
}

/// Adds the spans that `marks` make, in the order of their begins and with their depths as ranks.
/// Gives whether each end closed the innermost span.
fn pair(
    mut marks: Vec<Mark>,
    spans: &mut Vec<Span>,
    names: &mut Names,
    unpaired: &mut Unpaired,
) -> bool {
    if !marks.is_sorted_by_key(|mark| mark.time) {
        marks.sort_by_key(|mark| mark.time);
    }
    let mut is_well_nested = true;
    let mut ignores_names = None;
    let mut open: Vec<usize> = Vec::new();
    for &Mark { time, name, is_end } in &marks {
        if !is_end {
            spans.push(Span { start: time, end: UNFINISHED, name, rank: open.len() as u32 });
            open.push(spans.len() - 1);
            continue;
        }
        // An end needs no name. If it has one, that settles the order of events with the same time.
        // As in Perfetto, it closes nothing if no open span has that name, since its begin was lost.
        let is_named_alike =
            |&span: &usize| names.spelling(spans[span].name) == names.spelling(name);
        let mut inside = open.iter().rev().take(MAX_SEARCHED).position(is_named_alike);
        if inside.is_none()
            && !open.is_empty()
            && (names.text(name).is_empty()
                || *ignores_names.get_or_insert_with(|| ends_have_other_names(&marks, names)))
        {
            inside = Some(0);
        }
        let Some(inside) = inside else {
            unpaired.ends += 1;
            continue;
        };
        let span = &mut spans[open.remove(open.len() - 1 - inside)];
        span.end = time;
        span.name = names.of_pair(span.name, name);
        is_well_nested &= inside == 0;
    }
    is_well_nested
}

/// Whether the names of ends mean nothing in this thread: none has the name of any begin, and there
/// are enough begins for them all.
fn ends_have_other_names(marks: &[Mark], names: &Names) -> bool {
    let spellings = |is_end| {
        marks.iter().filter(move |mark| mark.is_end == is_end).map(|mark| names.spelling(mark.name))
    };
    let of_begins: HashSet<u32> = spellings(false).collect();
    2 * spellings(true).count() <= marks.len()
        && !spellings(true).any(|spelling| of_begins.contains(&spelling))
}

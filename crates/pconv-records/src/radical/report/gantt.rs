//! States as the coloured spans of a Gantt chart.

use std::collections::HashMap;

use pconv_emit_svg::chart::{Span, palette};
use pconv_style::Color;

use crate::radical::{Entity, Interval, state_times};

/// A category for each state that some entities stayed in.
pub(super) struct StateColours<'a> {
    pub(super) categories: Vec<(String, Color)>,
    category_of: HashMap<&'a str, usize>,
}

impl<'a> StateColours<'a> {
    pub(super) fn new(entities: impl IntoIterator<Item = Entity<'a>>) -> Self {
        let mut states: Vec<(&str, f64)> = Vec::new();
        let mut category_of = HashMap::new();
        for time in state_times(entities) {
            let category = *category_of.entry(time.state).or_insert(states.len());
            states.resize(states.len().max(category + 1), (time.state, 0.0));
            states[category].1 += time.total;
        }
        // A pilot's tasks have more states than there are colours, so the briefest share grey.
        let mut longest_first: Vec<usize> = (0..states.len()).collect();
        longest_first.sort_by(|&a, &b| states[b].1.total_cmp(&states[a].1));
        longest_first.truncate(palette::DISTINCT);
        let mut colours = (0..).map(palette::series);
        let categories = states.iter().enumerate().map(|(category, &(state, _))| match state {
            "FAILED" => (state.to_owned(), palette::ALERT),
            _ if longest_first.contains(&category) => {
                (state.to_owned(), colours.next().unwrap_or(palette::MUTED))
            }
            _ => ("Other states".to_owned(), palette::MUTED),
        });
        Self { categories: categories.collect(), category_of }
    }

    /// The entity's stays.
    pub(super) fn spans(&self, entity: Entity<'a>) -> Vec<Span> {
        let span = |(state, Interval { start, end })| {
            Some(Span { start, end, category: *self.category_of.get(state)? })
        };
        entity.stays().filter_map(span).collect()
    }
}

/// Covers `window` with the parts of `spans` that lie in it, and the rest with the category `filler`.
pub(super) fn cover(window: Interval, spans: &[Span], filler: usize) -> Vec<Span> {
    let gap = |start, end| (start < end).then_some(Span { start, end, category: filler });
    let later = &spans[spans.partition_point(|span| span.end <= window.start)..];
    let mut covering = Vec::new();
    let mut reached = window.start;
    for span in later.iter().take_while(|span| span.start < window.end) {
        let part =
            Span { start: span.start.max(window.start), end: span.end.min(window.end), ..*span };
        covering.extend(gap(reached, part.start).into_iter().chain([part]));
        reached = part.end;
    }
    covering.extend(gap(reached, window.end));
    covering
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_covered_exactly() {
        let span = |start, end, category| Span { start, end, category };
        let spans = [span(1.0, 2.0, 0), span(2.0, 4.0, 1), span(4.0, 5.0, 2)];
        let covered = |start, end| cover(Interval { start, end }, &spans, 9);
        assert_eq!(covered(0.0, 3.0), [span(0.0, 1.0, 9), spans[0], span(2.0, 3.0, 1)]);
        assert_eq!(covered(4.0, 6.0), [spans[2], span(5.0, 6.0, 9)]);
    }
}

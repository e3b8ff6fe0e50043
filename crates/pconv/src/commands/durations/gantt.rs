//! States as the coloured spans of a Gantt chart.

use std::collections::HashMap;

use pconv_emit_svg::chart::{Colour, Span};
use pconv_runs::radical::{Entity, Interval, state_times};

/// A category for each state that some entities stayed in.
pub(super) struct StateColours<'a> {
    pub(super) categories: Vec<(String, Colour)>,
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
        longest_first.truncate(Colour::DISTINCT);
        let mut colours = (0..).map(Colour::series);
        let categories = states.iter().enumerate().map(|(category, &(state, _))| match state {
            "FAILED" => (state.to_owned(), Colour::ALERT),
            _ if longest_first.contains(&category) => {
                (state.to_owned(), colours.next().unwrap_or(Colour::MUTED))
            }
            _ => ("Other states".to_owned(), Colour::MUTED),
        });
        Self { categories: categories.collect(), category_of }
    }

    /// The parts of the entity's stays that lie in `window`.
    pub(super) fn spans(&self, entity: Entity<'a>, window: Interval) -> impl Iterator<Item = Span> {
        entity.stays().filter_map(move |(state, stay)| {
            let Interval { start, end } = stay.clipped(window)?;
            Some(Span { start, end, category: *self.category_of.get(state)? })
        })
    }
}

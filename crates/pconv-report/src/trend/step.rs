//! What a comparison says of one step in a history.

use pconv_diff::{Comparison, Error, Options, Runs, Sides};
use pconv_model::{Cost, Event, base_name};
use serde_json::Value;

use crate::diff::{causes, json};
use crate::document::Item;

/// A step's size and causes. It outlives the runs that were compared for it.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The event of the costs here.
    pub(super) event: Event,
    pub(super) totals: Sides<Cost>,
    /// The larger of the total's change and the first cause's, as a share of the total before.
    pub(super) size: f64,
    pub(super) in_words: Vec<Item>,
    pub(super) as_json: Value,
    /// The name and the file's name of each cause's source.
    pub(super) sources: Vec<(String, Option<String>)>,
}

impl Explanation {
    /// Compares the runs before and after a place in a history. `None` if they differ by no step.
    pub fn new(mut runs: Runs) -> Result<Option<Self>, Error> {
        if !runs.differ_by_a_step() {
            return Ok(None);
        }
        let comparison = Comparison::new(&runs, &Options::default());
        let found = comparison.causes(None);
        let totals = comparison.total().map(|total| total.cost);
        let of_cause = found.first().map_or(0, |cause| cause.change.cost);
        let mut sources = Vec::new();
        for cause in &found {
            let source = comparison.changes()[cause.source].identity;
            sources.push((source.name.to_owned(), source.file.map(|it| base_name(it).to_owned())));
        }
        Ok(Some(Self {
            event: comparison.event().clone(),
            totals,
            size: comparison.share(totals.delta()).abs().max(comparison.share(of_cause).abs()),
            in_words: causes::describe(&comparison, &found)?,
            as_json: serde_json::to_value(json::causes(&comparison, &found)).unwrap_or_default(),
            sources,
        }))
    }
}

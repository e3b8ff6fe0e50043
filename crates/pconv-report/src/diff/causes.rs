//! The causes of a change, in words.

use pconv_diff::{Cause, Comparison, Sides};
use pconv_model::{CALLS, FunctionId, Names, with_separators};
use pconv_style::shorten;

use super::words::{self, NAME_LENGTH};
use crate::document::Item;

/// A longer path keeps only its first and last functions.
const PATH_NAMES: usize = 5;
/// The most characters of a name on a path.
const STEP_LENGTH: usize = 48;
/// A part of the change up to this is all of it, since medians do not quite add up.
const ALL_OF_IT: f64 = 1.05;

/// For each cause, a headline and the lines that explain it.
pub(super) fn describe(
    comparison: &Comparison<'_>,
    causes: &[Cause],
) -> Result<Vec<Item>, pconv_diff::Error> {
    if causes.is_empty() {
        return Ok(Vec::new());
    }
    let functions = comparison.functions()?;
    let wording = Wording { comparison, names: Names::new(&functions) };
    Ok(causes.iter().map(|cause| wording.item(cause)).collect())
}

struct Wording<'a> {
    comparison: &'a Comparison<'a>,
    names: Names<'a>,
}

impl Wording<'_> {
    fn item(&self, cause: &Cause) -> Item {
        let event = self.comparison.event();
        let change = cause.change;
        let plus = if change.cost > 0 { "+" } else { "" };
        let headline = format!(
            "{}: {}{plus}{}, {}",
            self.name_and_place(cause.function),
            change.mark(),
            event.show(change.cost),
            self.part(cause)
        );

        let figures = self.comparison.changes()[cause.function].figures;
        let mut cost = match figures {
            Sides { base: None, .. } => format!("New, and costs {}", event.show(cause.costs.new)),
            Sides { new: None, .. } => format!("Gone, and cost {}", event.show(cause.costs.base)),
            _ => format!("Cost: {}{}", change.mark(), words::from_to(event, cause.costs)),
        };
        if change.cost != cause.costs.delta() {
            cost += "; the rest only moved";
        }
        let mut details = vec![cost];
        details.extend(self.path(cause));
        if let Some(jump) = cause.jump.filter(|_| event.name != CALLS) {
            let Sides { base, new } = jump.calls.map(with_separators);
            details.push(format!("Calls of {}: {base} → {new}", self.name(jump.function)));
        }
        Item { headline, details }
    }

    /// How much of the change a cause explains. Where others offset it, its size is given instead.
    fn part(&self, cause: &Cause) -> String {
        let whole_change = self.comparison.total().map(|total| total.cost).delta();
        let part = cause.change.cost as f64 / whole_change as f64;
        if part > 0.0 && part <= ALL_OF_IT {
            return format!("{:.0}% of the change", 100.0 * part.clamp(0.01, 1.0));
        }
        let share = 100.0 * self.comparison.share(cause.change.cost).abs();
        let size = if share < 0.95 { format!("{share:.2}") } else { format!("{share:.0}") };
        if part > 0.0 && whole_change != 0 {
            format!("more than the whole change ({size}% of the base total)")
        } else {
            format!("{size}% of the base total, offset elsewhere")
        }
    }

    fn path(&self, cause: &Cause) -> Option<String> {
        let (&last, before) = cause.path.split_last()?;
        let mut steps = vec![self.name(cause.function)];
        steps.extend(before.iter().map(|&function| self.name(function)));
        if steps.len() >= PATH_NAMES {
            let next_to_last = steps.len() - 1;
            steps.splice(PATH_NAMES - 2..next_to_last, ["…".to_owned()]);
        }
        steps.push(self.name_and_place(last));
        Some(format!("Path: {}", steps.join(" → ")))
    }

    fn name(&self, function: usize) -> String {
        let id = FunctionId::from_index(function);
        let mut name = self.names.short(id).to_owned();
        // Every Python file has one of these.
        if name == "<module>" {
            name = self.names.distinct(id);
        }
        shorten(&name, STEP_LENGTH).into_owned()
    }

    fn name_and_place(&self, function: usize) -> String {
        let id = FunctionId::from_index(function);
        let line = self.comparison.changes()[function].identity.line.filter(|&line| line > 0);
        let place = match (self.comparison.path_in_project(function), line) {
            (Some(path), Some(line)) => Some(format!("{path}:{line}")),
            (Some(path), None) => Some(path.to_owned()),
            (None, _) => self.names.place(id),
        };
        let name = shorten(self.names.short(id), NAME_LENGTH);
        match place {
            Some(place) => format!("{name} ({})", shorten(&place, NAME_LENGTH)),
            None => name.into_owned(),
        }
    }
}

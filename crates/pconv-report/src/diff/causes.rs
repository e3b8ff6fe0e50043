//! The causes of a change, in words.

use pconv_diff::{Behaviour, Cause, Comparison, Jump, Sides};
use pconv_model::{CALLS, Cost, FunctionId, Names, Package, base_name, with_separators};
use pconv_style::shorten;

use super::words::{self, NAME_LENGTH};
use crate::document::Item;

/// A longer path keeps only its first and last functions.
const PATH_NAMES: usize = 5;
/// The most characters of a name on a path.
const STEP_LENGTH: usize = 48;
/// A part of the change up to this is all of it, since medians do not quite add up.
const ALL_OF_IT: f64 = 1.05;

/// For each cause, a sentence and the lines that explain it.
pub(crate) fn describe(
    comparison: &Comparison<'_>,
    causes: &[Cause],
) -> Result<Vec<Item>, pconv_diff::Error> {
    if causes.is_empty() {
        return Ok(Vec::new());
    }
    let whole_change = comparison.total().map(|total| total.cost).delta();
    let parts = causes.iter().map(|cause| cause.change.cost as f64 / whole_change as f64);
    let are_parts = parts.clone().all(|part| part > 0.0) && parts.sum::<f64>() <= ALL_OF_IT;

    let functions = comparison.functions()?;
    let whole_change = are_parts.then_some(whole_change);
    let wording = Wording { comparison, names: Names::new(&functions), whole_change };
    Ok(causes.iter().map(|cause| wording.item(cause)).collect())
}

struct Wording<'a> {
    comparison: &'a Comparison<'a>,
    names: Names<'a>,
    /// The change of the total, if the causes are parts of it. They are not if others offset them.
    whole_change: Option<Cost>,
}

impl Wording<'_> {
    fn item(&self, cause: &Cause) -> Item {
        let event = self.comparison.event();
        let change = cause.change;
        let plus = if change.cost > 0 { "+" } else { "" };
        let headline = format!(
            "{} {}: {}{plus}{}, {}",
            self.subject(cause.source),
            self.predicate(cause),
            change.mark(),
            event.show(change.cost),
            self.part(cause)
        );

        let mut details = Vec::from_iter(self.line(cause));
        if cause.path.contains(&cause.source) {
            let own_file = self.comparison.changes()[cause.function].identity.file;
            let line = cause.line.as_ref().filter(|line| line.file.as_deref() == own_file);
            let on_line = line.map(|it| format!(", on line {}", it.number)).unwrap_or_default();
            details.push(format!("Reached from: {}{on_line}", self.name_and_place(cause.function)));
        }
        let source = &self.comparison.changes()[cause.source];
        let mark = if source.is_exact() { "" } else { "~" };
        details.push(format!("Its total: {mark}{}", words::from_to(event, source.total())));
        details.extend(self.path(cause));
        let is_said = |jump: &Jump| cause.behaviour == Behaviour::Calls(*jump);
        if let Some(jump) = cause.jump.filter(|jump| event.name != CALLS && !is_said(jump)) {
            let Sides { base, new } = jump.calls.map(with_separators);
            details.push(format!("Calls of {}: {base} → {new}", self.name(jump.function)));
        }
        Item { headline, details }
    }

    /// A function with its place, and with its package unless the place shows that.
    fn subject(&self, function: usize) -> String {
        let named = self.name_and_place(function);
        let package = &self.comparison.packages()[function].name;
        let is_shown = ["/", ".", ":"].iter().any(|end| named.contains(&format!("{package}{end}")));
        if is_shown || package == Package::UNKNOWN {
            named
        } else {
            format!("{named} in {package}")
        }
    }

    /// What the source does differently.
    fn predicate(&self, cause: &Cause) -> String {
        let has_grown = cause.change.cost > 0;
        let name = |callee: usize| {
            let name = self.name(callee);
            if name == self.name(cause.source) { self.name_and_place(callee) } else { name }
        };
        match cause.behaviour {
            Behaviour::Itself if has_grown => "costs more in itself".to_owned(),
            Behaviour::Itself => "costs less in itself".to_owned(),
            Behaviour::Spread if has_grown => "spends more across many callees".to_owned(),
            Behaviour::Spread => "spends less across many callees".to_owned(),
            Behaviour::SpendsIn(callee) => {
                format!("spends {} in {}", if has_grown { "more" } else { "less" }, name(callee))
            }
            Behaviour::Calls(Jump { function, calls, .. }) => {
                let (callee, Sides { base, new }) = (name(function), calls.map(times));
                match calls {
                    Sides { base: 0, .. } => format!("calls {callee} {new}, and did not before"),
                    Sides { new: 0, .. } => format!("does not call {callee}, and did {base}"),
                    _ => format!("calls {callee} {new}, and did {base}"),
                }
            }
        }
    }

    /// The line on which the change arises. For a saving that is a line of the base.
    fn line(&self, cause: &Cause) -> Option<String> {
        let line = cause.source_line.as_ref()?;
        let file = line.file.as_deref();
        let is_own_file = file == self.comparison.changes()[cause.source].identity.file;
        let in_project = self.comparison.path_in_project(cause.source).filter(|_| is_own_file);
        let place = match in_project.as_deref().or(file.map(base_name)) {
            Some(file) => format!("{}:{}", shorten(file, NAME_LENGTH), line.number),
            None => line.number.to_string(),
        };
        let heading = if cause.change.cost > 0 { "The line that grew" } else { "The base's line" };
        Some(format!("{heading}: {place}"))
    }

    /// How much of the change a cause explains. Where others offset it, its size is given instead.
    fn part(&self, cause: &Cause) -> String {
        if let Some(whole_change) = self.whole_change {
            let part = cause.change.cost as f64 / whole_change as f64;
            return format!("{:.0}% of the change", 100.0 * part.clamp(0.01, 1.0));
        }
        let share = 100.0 * self.comparison.share(cause.change.cost).abs();
        let size = if share < 0.95 { format!("{share:.2}") } else { format!("{share:.0}") };
        format!("{size}% of the base total")
    }

    /// The way from the source down to where the change is spent.
    fn path(&self, cause: &Cause) -> Option<String> {
        let (&last, before) = cause.below_source.split_last()?;
        let mut steps = vec![self.name(cause.source)];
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

fn times(count: u64) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{} times", with_separators(count)),
    }
}

//! The explorer.

use std::cell::{Cell, RefCell};
use std::io::Write;

use anyhow::Result;
use pconv_emit_html::{Explorer, MAX_FUNCTIONS, MAX_NAME_BYTES, ReadSource, Thresholds};
use pconv_model::{Figures, SMALLER, with_separators};
use pconv_report::short_files_warning;
use rayon::prelude::*;

use super::options::GraphOptions;
use super::target::Target;
use super::view::View;
use crate::input::source_files::SourceFiles;

/// The explorer, with every event that has cost.
pub(super) fn write(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let Some((largest, left_out)) =
        view.profile.largest_functions(MAX_FUNCTIONS, MAX_NAME_BYTES)?
    else {
        return write_page(view, &view.figures, target, out);
    };
    view.session.note(format!(
        "the page has no room for the {} smallest functions, and shows them as {SMALLER} in each \
         package; --focus shows a part in full, and `pconv top` lists them all",
        with_separators(left_out as u64)
    ));
    write_page(view, &Figures::new(&largest, view.event), target, out)
}

/// `first` has the figures of the view's event.
fn write_page(
    view: &View<'_>,
    first: &Figures<'_>,
    target: &Target<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let &View { event, name, options, .. } = view;
    let profile = first.profile();
    let is_offered = |&other: &usize| other == event || profile.has_cost(other);
    let events: Vec<usize> = (0..profile.events().len()).filter(is_offered).collect();
    // Other outputs may have done some of the work on the view's own event.
    let is_shared = |other: usize| other == event && !options.graph.total_by_call_ratios;
    let of_event = |other: usize| Figures::of_graph(options.graph.call_graph(profile, other));
    let fresh: Vec<_> =
        events.par_iter().map(|&it| (!is_shared(it)).then(|| of_event(it))).collect();
    let figures: Vec<_> = fresh.iter().map(|it| it.as_ref().unwrap_or(first)).collect();
    let mut recipe = view.steps.recipe(view.is_event_named);
    // The page counts this idle time, so the flags of a pick must not set it aside.
    let keep_idle = ("keep-idle", None);
    if !recipe.flags.contains(&keep_idle)
        && profile.samples().is_some()
        && profile.keeps_some_idle_time()
    {
        recipe.flags.push(keep_idle);
    }
    if options.graph.total_by_call_ratios {
        recipe.flags.push(("total", Some("callratios".to_owned())));
    }
    let explorer = Explorer {
        title: name,
        recipe: &recipe,
        figures: &figures,
        first: events.partition_point(|&other| other < event),
        style: &options.graph.style,
        thresholds: &thresholds(&options.graph),
    };

    let roots = &options.source_roots;
    let files = SourceFiles::under(roots)?.of(profile.symbols());
    let has_found = Cell::new(false);
    let short = RefCell::new(Vec::new());
    let read: ReadSource<'_> = &|path, last_line| {
        let file = files.read(path, view.session).ok()?;
        has_found.set(true);
        if file.ends_before(last_line) {
            short.borrow_mut().push(file.path.clone());
        }
        Some(file)
    };
    let page = explorer.page((!roots.is_empty()).then_some(read))?;
    if !roots.is_empty() && !has_found.get() {
        view.session.warn("none of the profile's source files is under --source-root");
    }
    if let Some(warning) = short_files_warning(&short.borrow()) {
        view.session.warn(warning);
    }
    target.write_page(page, Some(profile), out)
}

pub(crate) fn thresholds(options: &GraphOptions) -> Thresholds {
    Thresholds {
        pruning: options.pruning(),
        is_chosen: options.data_pruning().is_some() || options.node_threshold.is_some(),
    }
}

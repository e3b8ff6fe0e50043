//! The outputs that show a run in the order of time.

use std::io::Write;

use anyhow::{Context, Result};
use pconv_emit_data::{MAX_TRACE_DEPTH, write_firefox, write_trace};
use pconv_emit_svg::flame::{FlameChart, Look};
use pconv_model::{Figures, Lasting, Profile, Timeline, Unit};

use super::target::Target;
use super::view::View;
use crate::error::{ErrorKind, failure};

/// In a chart, neighbouring frames are seldom alike, so thinner ones would only blur.
const CHART_MIN_WIDTH: f64 = 1.0;

pub(super) fn flame_chart(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let profile = view.data()?;
    let timeline = Timeline::new(profile, view.event, Lasting::UntilNext);
    let Some(timeline) = timeline.filter(|timeline| timeline.is_recorded) else {
        let message = "this input has no times, which a flame chart needs; -t flamegraph needs \
                       none. Times are left out by --normalize and when inputs are added up";
        return Err(failure(ErrorKind::NotFound, message));
    };
    let options = &view.options.flame;
    let min_width = options.min_width.unwrap_or(CHART_MIN_WIDTH);
    let look = Look { min_width, ..options.look(target) };
    let title = options.title.as_deref().unwrap_or(view.name);
    let chart = FlameChart::new(&Figures::new(profile, view.event), &timeline, title, look);
    target.write_picture(&chart.draw(), out)
}

pub(super) fn trace(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (profile, event) = view.unfolded()?;
    let mut timeline = timeline(view, &profile, event, Lasting::AsItsCost)?;
    if timeline.cut_stacks(MAX_TRACE_DEPTH) {
        view.session.note(format!(
            "Perfetto nests spans {MAX_TRACE_DEPTH} deep, so deeper frames count for their caller at \
             that depth; -t firefox keeps them"
        ));
    }
    let event = &profile.events()[event];
    if !matches!(event.unit, Unit::Time { .. }) {
        view.session.note(match timeline.is_recorded {
            true => format!(
                "a trace has only durations, so it shows durations in proportion to {event}"
            ),
            false => format!("a trace has only durations, so it shows {event} as microseconds"),
        });
    }
    Ok(write_trace(&profile, &timeline, view.name, out)?)
}

pub(super) fn firefox(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (profile, event) = view.unfolded()?;
    let timeline = timeline(view, &profile, event, Lasting::UntilNext)?;
    Ok(write_firefox(&profile, &timeline, &profile.events()[event], view.name, out)?)
}

fn timeline<'p>(
    view: &View<'_>,
    unfolded: &'p Profile,
    event: usize,
    lasting: Lasting,
) -> Result<Timeline<'p>> {
    let timeline = Timeline::new(unfolded, event, lasting).context("the profile has no stacks")?;
    if !timeline.is_recorded {
        view.session.note("this input has no times, so its stacks are laid out one after another");
    }
    Ok(timeline)
}

/// Whether each thread's samples follow each other with no pause, so that their costs tell their
/// times.
pub(super) fn has_no_pauses(profile: &Profile, event: usize) -> bool {
    let is_time = matches!(profile.events()[event].unit, Unit::Time { .. });
    is_time
        && Timeline::new(profile, event, Lasting::AsItsCost).is_some_and(|timeline| {
            let mut pairs = timeline.lanes.iter().flat_map(|lane| lane.slices.windows(2));
            pairs.all(|pair| pair[0].end == pair[1].start)
        })
}

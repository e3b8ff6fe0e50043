//! Which outputs use which groups of flags. A flag that none of them uses draws a warning.

use pconv::Format::{self, *};

use super::graph::{ColorArgs, LabelArgs, LayoutArgs, OverviewArgs, PruningArgs, TotalArgs};
use super::input::MeanArgs;
use super::render::{CanvasArgs, HtmlArgs, RecursionArgs, StackArgs};
use crate::console::Console;
use crate::given::{group, has_flag};

const CALL_GRAPHS: &[Format] = &[Dot, Svg, Png, Html];
const NO_CALL_GRAPH: &str = "an output with no call graph";

/// The flags of a profile that have no meaning in a comparison.
#[derive(clap::Args)]
struct NotInComparisons {
    #[command(flatten)]
    _labels: LabelArgs,
    #[command(flatten)]
    _totals: TotalArgs,
    #[command(flatten)]
    _mean: MeanArgs,
    #[command(flatten)]
    _recursion: RecursionArgs,
    #[command(flatten)]
    _html: HtmlArgs,
}

/// Warns of the flags that have no effect on a profile in `formats`.
pub(crate) fn warn_for_profile(formats: &[Format], console: &Console) {
    let has_any = |wanted: &[Format]| formats.iter().any(|format| wanted.contains(format));
    warn_for_pictures(formats, console);
    if !has_any(CALL_GRAPHS) {
        console.warn_of_unused::<LabelArgs>(NO_CALL_GRAPH);
        // Totals also decide what pruning drops.
        let is_pruned = console.given.within::<PruningArgs>().iter().next().is_some();
        if !is_pruned && !has_any(&[Json, Csv, Text, Markdown]) {
            console.warn_of_unused::<TotalArgs>("an output with no totals");
        }
    }
    if !has_any(&[Flamegraph]) {
        warn_of_flame_flags::<RecursionArgs>(console);
    }
    if !has_any(&[Html]) {
        console.warn_of_unused::<HtmlArgs>("an output that is not a page");
    }
}

/// The same for a comparison. Its colours stand for cost only with gprof2dot's `--compare`.
pub(crate) fn warn_for_comparison(formats: &[Format], is_colored_by_cost: bool, console: &Console) {
    console.warn_of_unused::<NotInComparisons>("a comparison");
    warn_for_pictures(formats, console);
    if !formats.iter().any(|format| CALL_GRAPHS.contains(format)) {
        console.warn_of_unused::<PruningArgs>(NO_CALL_GRAPH);
    } else if !is_colored_by_cost {
        console.warn_of_unused::<ColorArgs>("a comparison that is coloured by change");
    }
}

/// The flags that profiles and comparisons use alike.
fn warn_for_pictures(formats: &[Format], console: &Console) {
    let has_any = |wanted: &[Format]| formats.iter().any(|format| wanted.contains(format));
    if !has_any(&[Dot, Svg, Png]) {
        console.warn_of_unused::<OverviewArgs>("an output that is not DOT, SVG or PNG");
    }
    if !has_any(CALL_GRAPHS) {
        console.warn_of_unused::<ColorArgs>(NO_CALL_GRAPH);
        console.warn_of_unused::<LayoutArgs>(NO_CALL_GRAPH);
    }
    if !has_any(&[Flamegraph]) {
        warn_of_flame_flags::<StackArgs>(console);
    }
    if !has_any(&[Flamegraph, Flamechart]) {
        warn_of_flame_flags::<CanvasArgs>(console);
    }
}

fn warn_of_flame_flags<G: clap::Args>(console: &Console) {
    for flag in console.given.within::<G>().iter() {
        console.warn(format!(
            "--{} is for flame graphs, and no output is one; give -o NAME.flame.svg or -t flamegraph",
            flag.name
        ));
    }
}

/// Keeps the flags that `pconv diff` has no use for out of its help.
pub(crate) fn hide_in_diff(diff: clap::Command) -> clap::Command {
    let groups = [group::<NotInComparisons>(), group::<ColorArgs>()];
    diff.mut_args(|flag| {
        let is_unused =
            flag.get_long().is_some_and(|name| groups.iter().any(|it| has_flag(it, name)));
        if is_unused { flag.hide(true) } else { flag }
    })
}

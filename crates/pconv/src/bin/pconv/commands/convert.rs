//! `pconv INPUT…`: the main job.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use pconv::records::{self, Record, Records};
use pconv::{CompareOptions, Format, FunctionList, Needs, Part, Profile};

use super::comparing::Job;
use super::convert_each::convert_each;
use crate::console::Console;
use crate::errors::wrong_usage;
use crate::flags::compare::CompareArgs;
use crate::flags::graph::PruningArgs;
use crate::flags::input::{IdleArgs, InputArgs, LenientArgs, MeanArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::render::RenderArgs;
use crate::flags::unused;
use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    list: ListArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    render: RenderArgs,
    #[command(flatten)]
    compare: CompareArgs,
}

#[derive(clap::Args)]
struct ListArgs {
    /// List the names of matching functions above the threshold, for use in -z and -l. Give + to
    /// list all, and put % before GLOB to add their figures
    #[arg(long, value_name = "GLOB")]
    list_functions: Option<String>,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    if args.compare.compare {
        return compare(args, console);
    }
    let inputs = or_stdin(&args.inputs)?;
    if let Some(folder) = args.output.folder() {
        let job = "-o DIR/, which converts each input by itself";
        console.warn_of_unused::<MeanArgs>(job);
        console.warn_of_unused::<ListArgs>(job);
        return convert_each(inputs, folder, args.output.to, console, |input, path| {
            convert(args, &[input], &args.output.with_path(path), &console.fork()).map(drop)
        });
    }
    if let Some(selector) = &args.list.list_functions {
        list_functions(args, &inputs, selector, console)?;
    } else if let Some(record) = record_to_report(args, &inputs, console)? {
        report_record(args, &record, &inputs, console)?;
    } else {
        // Freeing a large profile takes time, and the process is about to end.
        std::mem::forget(convert(args, &inputs, &args.output, console)?);
    }
    Ok(Status::Done)
}

/// Adds up `inputs` and writes the sum to each output.
fn convert(
    args: &Args,
    inputs: &[PathBuf],
    output: &OutputArgs,
    console: &Console,
) -> Result<Profile> {
    let outputs = output.plan(Format::ALL, inputs, console)?;
    let formats: Vec<Format> = outputs.formats().collect();
    let draw = args.render.options()?;
    let needs: Needs = formats.iter().map(|&format| Profile::needs(format, &draw)).collect();
    unused::warn_for_profile(&formats, console);
    if !needs.sets_idle_aside() {
        console.warn_of_unused::<IdleArgs>("DOT and data formats, which always keep idle time");
    }

    let profile = args.input.read(inputs, needs, &console.session)?.with_drawing(draw);
    outputs.write(&profile)?;
    if output.is_bare() && io::stdout().is_terminal() {
        console.note("this is DOT, for Graphviz; try `pconv summary FILE`, or -o overview.png");
    }
    Ok(profile)
}

/// gprof2dot's `--compare`, on the engine of `pconv diff`.
fn compare(args: &Args, console: &Console) -> Result<Status> {
    let [base, new] = &args.inputs[..] else {
        let count = args.inputs.len();
        return Err(wrong_usage(format!(
            "--compare takes two inputs, and got {count}; give the old profile and the new"
        )));
    };
    console.warn_of_unused::<ListArgs>("a comparison");
    let mut options = CompareOptions::new();
    if let Some(percent) = args.compare.compare_tolerance {
        options = options.tolerance(percent);
    }
    let job = Job {
        base: (base, &Part::new()),
        new: (new, &Part::new()),
        input: &args.input,
        options,
        draw: args.compare.marking(args.render.options()?),
        is_colored_by_cost: !args.compare.compare_color_by_difference,
        rows: None,
    };
    job.run(&args.output, Format::Dot, console)
}

fn list_functions(
    args: &Args,
    inputs: &[PathBuf],
    selector: &str,
    console: &Console,
) -> Result<()> {
    let outputs = args.output.plan(FunctionList::FORMATS, inputs, console)?;
    let unused = console.given.within::<RenderArgs>().outside::<PruningArgs>();
    console.warn_of(&unused, "a list of functions");
    console.warn_of_unused::<IdleArgs>("a list of functions");

    let profile = args.input.read(inputs, FunctionList::NEEDS, &console.session)?;
    let profile = profile.with_drawing(args.render.options()?);
    let glob = match selector.strip_prefix('%').unwrap_or(selector) {
        "+" | "" => "*",
        glob => glob,
    };
    outputs.write(&profile.function_list(glob)?.with_figures(selector.starts_with('%')))
}

/// Plain `pconv FILE` gives a run record's own report, unless an output or a filter shows that the
/// record is wanted as a profile. Cycle times are no part of a profile, so with them only an output
/// that `timings` lacks shows that.
fn record_to_report(args: &Args, inputs: &[PathBuf], console: &Console) -> Result<Option<Record>> {
    let Some(record) = args.input.record(inputs, &console.session) else { return Ok(None) };
    let fits_cycles = record.has_cycle_times()
        && args.output.named_formats().iter().all(|it| records::FORMATS.contains(it));
    let has_filters = args.input.options(&console.session)?.has_filters();
    let wants_report = (args.output.is_bare() || fits_cycles) && !has_filters;
    if wants_report || !record.has_functions() {
        return Ok(Some(record));
    }
    let (description, command) = (record.description(), record.command());
    console.note(format!(
        "reading {description} as a profile; `pconv {command}` has its own report and charts"
    ));
    Ok(None)
}

fn report_record(
    args: &Args,
    record: &Record,
    inputs: &[PathBuf],
    console: &Console,
) -> Result<()> {
    let (description, command) = (record.description(), record.command());
    console.note(format!("this is {description}, so running `pconv {command}`"));
    let unused = console.given.outside::<OutputArgs>().outside::<LenientArgs>();
    console.warn_of(&unused, "the report on a run record");
    let outputs = args.output.plan(records::FORMATS, inputs, console)?;
    let reader = Records::new(&console.session).lenient(args.input.damage.lenient);
    outputs.write(&reader.report(record)?)
}

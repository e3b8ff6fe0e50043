//! `pconv INPUT…`: the main job.

use std::path::PathBuf;

use anyhow::Result;
use pconv_diff::{Options, Sides};
use pconv_model::{CallGraph, Pattern};
use pconv_report::function_list::FunctionList;

use super::convert_each::convert_each;
use super::diff_job::Job;
use crate::cli::console::{Console, OfOneInput};
use crate::cli::flags::compare::CompareArgs;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{CHART_FORMATS, OutputArgs};
use crate::cli::flags::render::{FLAME_FLAGS, RenderArgs};
use crate::cli::status::Status;
use crate::error::wrong_usage;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::loaded::Loaded;
use crate::input::opener::Opener;
use crate::input::options::{Detail, ReadOptions};
use crate::records::{Record, Records};
use crate::render::formats::{OutputFormat, all_formats, write_profile};
use crate::render::options::RenderOptions;
use crate::render::view::View;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// List the functions above the threshold that match GLOB, for use in -z and -l. + is all, and
    /// a leading % adds their figures
    #[arg(long, value_name = "GLOB")]
    list_functions: Option<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    render: RenderArgs,
    #[command(flatten)]
    compare: CompareArgs,
}

/// The flags that the report on a run record can use.
const RECORD_FLAGS: [&str; 6] = ["output", "to", "scale", "open", "lenient", "quiet"];

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let conversion =
        Conversion { read: args.input.options(), render: args.render.options(), console };
    if args.compare.compare {
        return conversion.compare(args);
    }
    let inputs = or_stdin(&args.inputs)?;
    if let Some(folder) = args.output.folder() {
        return convert_each(inputs, folder, args.output.to, console, |input, path| {
            let host = OfOneInput::new(console);
            conversion.convert(&[input], &args.output.with_path(path), &Opener::new(&host), drop)
        });
    }
    let opener = Opener::new(console);
    if let Some(selector) = &args.list_functions {
        conversion.list_functions(&inputs, selector, &args.output, &opener)?;
    } else if let Some(record) = conversion.record_to_report(&inputs, &args.output, &opener) {
        conversion.report_record(&record, &inputs, &args.output, &opener)?;
    } else {
        // Freeing a large profile takes time, and the process is about to end.
        conversion.convert(&inputs, &args.output, &opener, std::mem::forget)?;
    }
    Ok(Status::Done)
}

/// The flags, resolved.
struct Conversion<'a> {
    read: ReadOptions,
    render: RenderOptions,
    console: &'a Console,
}

impl Conversion<'_> {
    /// Adds up `inputs`, writes the sum to each output, and hands it to `dispose`.
    fn convert(
        &self,
        inputs: &[PathBuf],
        output: &OutputArgs,
        opener: &Opener<'_>,
        dispose: fn(Loaded),
    ) -> Result<()> {
        let console = self.console;
        let outputs = output.plan(&all_formats(), inputs, console)?;
        if !outputs
            .formats()
            .any(|format| matches!(format, Format::Flamegraph | Format::Flamechart))
        {
            for flag in console.given_flags().filter(|flag| FLAME_FLAGS.contains(flag)) {
                console.warn(format!(
                    "--{flag} is for flame graphs, and no output is one; give -o NAME.flame.svg or \
                     -t flamegraph"
                ));
            }
        }
        let has_graph =
            |format| matches!(format, Format::Dot | Format::Svg | Format::Png | Format::Html);
        if !outputs.formats().any(has_graph) {
            console.warn_of_unused(&["overview"], "an output with no call graph");
        }
        let details = outputs.formats().map(|format| OutputFormat::of(format).detail);
        let detail = details.max().unwrap_or(Detail::Totals);
        let needs_stacks =
            outputs.formats().any(|format| OutputFormat::of(format).needs_stacks(&self.render));
        let keep = outputs.formats().map(|format| OutputFormat::of(format).samples).max();
        let loader = Loader::new(&self.read, detail, opener).keeping(keep.unwrap_or_default());
        let loaded = loader.needing_stacks(needs_stacks).load(inputs)?;
        let view = View::new(&loaded, &self.render, opener.host);
        outputs.write(|target, out| write_profile(&view, target, out))?;
        let options = output.options();
        if options.terminal.is_some() && options.paths.is_empty() && options.format.is_none() {
            console.note("this is DOT, for Graphviz; try `pconv summary FILE`, or -o overview.png");
        }
        drop(view);
        dispose(loaded);
        Ok(())
    }

    /// gprof2dot's `--compare`, on the engine of `pconv diff`.
    fn compare(&self, args: &Args) -> Result<Status> {
        let [base, new] = &args.inputs[..] else {
            let count = args.inputs.len();
            return Err(wrong_usage(format!(
                "--compare takes two inputs, and got {count}; give the old profile and the new"
            )));
        };
        self.console.warn_of_unused(&["list-functions"], "a comparison");
        let job = Job {
            sides: Sides { base, new },
            parts: None,
            read: &self.read,
            render: &self.render,
            options: Options { tolerance: args.compare.compare_tolerance, ..Options::default() },
            gate: None,
            rows: None,
            marking: args.compare.marking(),
        };
        job.run(&args.output, Format::Dot, self.console)
    }

    fn list_functions(
        &self,
        inputs: &[PathBuf],
        selector: &str,
        output: &OutputArgs,
        opener: &Opener<'_>,
    ) -> Result<()> {
        let outputs = output.plan(&[Format::Text], inputs, self.console)?;
        let loaded =
            Loader::new(&self.read, Detail::Totals, opener).needing_stacks(false).load(inputs)?;
        let with_figures = selector.starts_with('%');
        let glob = selector.strip_prefix('%').unwrap_or(selector);
        let pattern = Pattern::new(if matches!(glob, "+" | "") { "*" } else { glob })?;
        Pattern::select(std::slice::from_ref(&pattern), &loaded.profile)?;
        let whole = CallGraph::new(&loaded.profile, loaded.event);
        let (graph, _) = whole.pruned(&self.render.graph.pruning())?;
        let list = FunctionList::new(&graph, &pattern);
        if list.is_empty() {
            self.console.note("every match is under the threshold; -n 0 lists them");
        }
        outputs.write(|_, out| Ok(list.write(with_figures, out)?))
    }

    /// Plain `pconv FILE` gives a run record's own report, unless an output or a filter shows that
    /// the record is wanted as a profile. Cycle times are no part of a profile, so with them only
    /// an output that `timings` lacks shows that.
    fn record_to_report(
        &self,
        inputs: &[PathBuf],
        output: &OutputArgs,
        opener: &Opener<'_>,
    ) -> Option<Record> {
        if self.read.format.is_some() {
            return None;
        }
        let record = Records::new(opener).find(inputs)?;
        let output = output.options();
        let is_bare = output.paths.is_empty() && output.format.is_none();
        let mut formats =
            output.paths.iter().filter_map(|path| output.format_of(path)).chain(output.format);
        let fits_cycles = record.has_cycle_times() && formats.all(|it| CHART_FORMATS.contains(&it));
        let wants_report = (is_bare || fits_cycles) && !self.read.has_filters();
        if wants_report || !record.has_functions() {
            return Some(record);
        }
        self.console.note(format!(
            "reading {} as a profile; `pconv {}` has its own report and charts",
            record.description(),
            record.command()
        ));
        None
    }

    fn report_record(
        &self,
        record: &Record,
        inputs: &[PathBuf],
        output: &OutputArgs,
        opener: &Opener<'_>,
    ) -> Result<()> {
        let console = self.console;
        console.note(format!(
            "this is {}, so running `pconv {}`",
            record.description(),
            record.command()
        ));
        let unused =
            Vec::from_iter(console.given_flags().filter(|flag| !RECORD_FLAGS.contains(flag)));
        console.warn_of_unused(&unused, "the report on a run record");
        let outputs = output.plan(CHART_FORMATS, inputs, console)?;
        let report = Records::new(opener).lenient(self.read.lenient).report(record)?;
        outputs.write_report(report.reportable())
    }
}

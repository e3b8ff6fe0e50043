//! `pconv annotate`: source lines with their costs.

use std::path::PathBuf;

use anyhow::{Result, bail};
use pconv_model::Pattern;
use pconv_report::annotate::{Annotation, short_files_warning};
use pconv_report::words::listed;

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{OutputArgs, TABLE_FORMATS};
use crate::cli::flags::values::row_limit;
use crate::cli::status::Status;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::opener::Opener;
use crate::input::options::Detail;
use crate::input::source_files::SourceFiles;

const HEADING: &str = "Source";
const EXAMPLES: &str = "\
Examples:
  pconv annotate callgrind.out.1234
  pconv annotate cpu.pb.gz 'main.parse*' --source-root ~/src/app
  pconv annotate py-spy.txt -r -1 -o lines.csv";

const WHERE_LINES_ARE: &str = "record Python with `py-spy record -f raw --full-filenames`, and \
     native code with callgrind or `perf script -F +srcline --full-source-path`; Node, Go and \
     Xdebug record lines anyway";
/// How many files a note names.
const NAMED_FILES: usize = 3;

/// Show the source lines of the hottest functions with their costs
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// A profile that has executing lines. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    profile: Option<PathBuf>,
    /// Show only matching functions
    #[arg(value_name = "GLOB", value_parser = Pattern::new)]
    patterns: Vec<Pattern>,
    /// Look for source files under DIR, by the end of their recorded path. Repeat it for several
    /// folders
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    source_root: Vec<PathBuf>,
    /// Show the first N functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = 20, allow_negative_numbers = true, help_heading = HEADING)]
    restrict: i64,
    /// Lines to show before and after each line with a cost
    #[arg(short = 'C', long, value_name = "N", default_value_t = 2, help_heading = HEADING)]
    context: u32,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// Reads each file once, and says which ones are missing or out of date.
fn read_sources(annotation: &mut Annotation<'_>, files: &SourceFiles, console: &Console) {
    let mut missing = Vec::new();
    let mut short = Vec::new();
    let named_files = annotation.files();
    if named_files.is_empty() {
        console.note("the profile names no source files, so only line numbers are shown");
    }
    for (file, last_line) in named_files {
        match files.read(file, console) {
            Ok(source) => {
                if source.ends_before(last_line) {
                    short.push(source.path.clone());
                }
                annotation.add_source(file, source);
            }
            Err(cause) => missing.push(format!("{file} ({cause})")),
        }
    }
    if !missing.is_empty() {
        console.note(format!(
            "only line numbers are shown for {}; --source-root DIR says where sources are",
            listed(missing.iter().map(String::as_str), NAMED_FILES)
        ));
    }
    if let Some(warning) = short_files_warning(&short) {
        console.warn(warning);
    }
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    console.warn_of_unused(&["mean"], "annotate, which reads one input");
    let inputs = or_stdin(args.profile.as_slice())?;
    let outputs = args.output.plan(TABLE_FORMATS, &inputs, console)?;
    let files = SourceFiles::anywhere(&args.source_root)?;
    let read = args.input.options();
    let loaded = Loader::new(&read, Detail::Everything, &Opener::new(console))
        .needing_stacks(false)
        .load(&inputs)?;

    let figures = pconv_model::Figures::new(&loaded.profile, loaded.event);
    let mut annotation = Annotation::new(&figures, &loaded.name, args.context);
    if annotation.is_empty() {
        bail!("{} has no costs by line; {WHERE_LINES_ARE}", loaded.name);
    }
    if !args.patterns.is_empty() {
        annotation.select(&Pattern::select(&args.patterns, &loaded.profile)?);
        if annotation.is_empty() {
            bail!("no matching function has costs by line; build it with debug information (-g)");
        }
    }
    // Scripts rely on the order of the data formats.
    if outputs.formats().all(|format| matches!(format, Format::Text | Format::Markdown)) {
        annotation.put_own_code_first();
    }
    annotation.truncate(row_limit(args.restrict));
    read_sources(&mut annotation, &files.of(loaded.profile.symbols()), console);
    outputs.write_report(&annotation)?;
    Ok(Status::Done)
}

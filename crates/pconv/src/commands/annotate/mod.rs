//! `pconv annotate`: source lines with their costs.

mod data;
mod report;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use pconv_emit_text::write_csv;
use pconv_model::{CallGraph, LineCost, LineCosts, Pattern};

use crate::input::{self, Detail, InputArgs, Loaded, Loader};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat};
use crate::source_files::{SourceFile, SourceFiles};
use crate::status::Status;

const HEADING: &str = "Source";
const EXAMPLES: &str = "\
Examples:
  pconv annotate callgrind.out.1234
  pconv annotate cpu.pb.gz 'main.parse*' --source-root ~/src/app
  pconv annotate py-spy.txt -r -1 -o lines.csv";

const WHERE_LINES_ARE: &str = "callgrind and pprof have them if the program has debug \
     information, and so do Xdebug, py-spy, Austin and Python 3.15's sampler";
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

/// The functions to show, and their sources.
struct Annotation<'p> {
    graph: CallGraph<'p>,
    costs: LineCosts<'p>,
    /// Hottest first.
    nodes: Vec<usize>,
    /// By recorded path, the files that could be read.
    sources: BTreeMap<&'p str, SourceFile>,
}

impl<'p> Annotation<'p> {
    fn lines(&self, node: usize) -> &[LineCost<'p>] {
        self.costs.of(self.graph.node(node).function)
    }

    fn source(&self, file: Option<&str>) -> Option<&SourceFile> {
        self.sources.get(file?)
    }

    fn text(&self, file: Option<&str>, line: Option<u32>) -> Option<&str> {
        let index = line?.checked_sub(1)?;
        self.source(file)?.lines.get(index as usize).map(String::as_str)
    }

    /// Reads each file once, and says which ones are missing or out of date.
    fn read_sources(&mut self, files: &SourceFiles, messages: &Messages) {
        let mut last_lines: BTreeMap<&'p str, u32> = BTreeMap::new();
        for cost in self.nodes.iter().flat_map(|&node| self.lines(node)) {
            if let (Some(file), Some(line)) = (cost.file, cost.line) {
                let last = last_lines.entry(file).or_default();
                *last = line.max(*last);
            }
        }
        let (mut missing, mut short) = (Vec::new(), Vec::new());
        for (file, last_line) in last_lines {
            match files.read(file) {
                Ok(source) => {
                    // Compilers put a function's end on the line after the last.
                    if source.lines.len() + 1 < last_line as usize {
                        short.push(source.path.display().to_string());
                    }
                    self.sources.insert(file, source);
                }
                Err(cause) => missing.push(format!("{file} ({cause})")),
            }
        }
        if !missing.is_empty() {
            messages.note(format!(
                "only line numbers are shown for {}; --source-root DIR says where sources are",
                first_few(&missing)
            ));
        }
        if !short.is_empty() {
            messages.warn(format!(
                "the profile has lines past the end of {}; is it the version that was profiled?",
                first_few(&short)
            ));
        }
    }
}

fn first_few(files: &[String]) -> String {
    match files.split_at_checked(NAMED_FILES) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => files.join(", "),
    }
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    use OutputFormat::*;
    let inputs = input::or_stdin(args.profile.as_slice())?;
    let outputs = args.output.plan(&[Text, Markdown, Csv, Json], &inputs, messages)?;
    let files = SourceFiles::anywhere(&args.source_root)?;
    let Loaded { profile, event, name, .. } =
        Loader::new(&args.input, Detail::Everything, messages).load(&inputs)?;

    let (graph, costs) = (CallGraph::new(&profile, event), LineCosts::new(&profile, event));
    let has_lines =
        |node: &usize| costs.of(graph.node(*node).function).iter().any(|c| c.line.is_some());
    let mut nodes: Vec<usize> = (0..graph.nodes().len()).filter(has_lines).collect();
    if nodes.is_empty() {
        bail!("{name} has no costs by line; {WHERE_LINES_ARE}");
    }
    if !args.patterns.is_empty() {
        let selected = Pattern::select(&args.patterns, &profile)?;
        nodes.retain(|&node| selected[node]);
        if nodes.is_empty() {
            bail!("no matching function has costs by line; build it with debug information (-g)");
        }
    }
    nodes.sort_by_key(|&node| {
        let node = graph.node(node);
        Reverse((node.self_cost.unsigned_abs(), node.total.cost.unsigned_abs()))
    });
    let candidates = nodes.len();
    nodes.truncate(usize::try_from(args.restrict).unwrap_or(usize::MAX));

    let mut annotation = Annotation { graph, costs, nodes, sources: BTreeMap::new() };
    annotation.read_sources(&files, messages);
    outputs.write(|target, out| match target.format {
        Json => target.write_json(&annotation.json(), out),
        Csv => Ok(write_csv(&annotation.table(), out)?),
        _ => target.write_report(&annotation.report(&name, candidates, args.context), &[], out),
    })?;
    Ok(Status::Done)
}

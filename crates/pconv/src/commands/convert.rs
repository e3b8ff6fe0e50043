//! `pconv INPUT…`: the main job.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pconv_emit_text::printable;
use pconv_model::{CallGraph, Pattern};

use super::compare::{self, CompareArgs};
use super::convert_each;
use crate::input::{self, Detail, InputArgs, Loader};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat, Outputs};
use crate::records;
use crate::render::{self, RenderArgs, Subject};
use crate::status::{Status, wrong_usage};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Profiles in any format, plain, gzip or zstd. Several are added up. None, or -, is standard
    /// input
    #[arg(value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) output: OutputArgs,
    /// List the functions above the threshold that match GLOB, for use in -z and -l. + is all, and
    /// a leading % adds their figures
    #[arg(long, value_name = "GLOB")]
    list_functions: Option<String>,
    #[command(flatten)]
    pub(crate) input: InputArgs,
    #[command(flatten)]
    pub(crate) render: RenderArgs,
    #[command(flatten)]
    pub(crate) compare: CompareArgs,
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    args.inputs.first().map_or(Ok(()), |first| refuse_subcommand(first))?;
    if args.compare.compare {
        return compare::run(args, messages);
    }
    if let Some(folder) = args.output.folder() {
        return convert_each::run(args, folder, messages);
    }
    let inputs = input::or_stdin(&args.inputs)?;
    if let Some(selector) = &args.list_functions {
        let outputs = args.output.plan(&[OutputFormat::Text], &inputs, messages)?;
        list_functions(args, &inputs, selector, &outputs, messages)?;
    } else if let Some(status) = records::convert_instead(args, &inputs, messages)? {
        return Ok(status);
    } else {
        convert(args, &inputs, &args.output, messages)?;
    }
    Ok(Status::Done)
}

/// Explains a first input that is no file but a misplaced or misspelt subcommand.
fn refuse_subcommand(first: &Path) -> Result<()> {
    let Some(word) = first.to_str().filter(|_| !input::is_stdin(first) && !first.exists()) else {
        return Ok(());
    };
    let cli = crate::cli::command();
    let names = cli.get_subcommands().map(clap::Command::get_name);
    match names.map(|name| (strsim::damerau_levenshtein(word, name), name)).min() {
        Some((0, name)) => Err(wrong_usage(format!(
            "{name} is a subcommand and must come first; put the flags after `pconv {name}`"
        ))),
        Some((slips, name)) if slips <= name.len() / 3 => {
            bail!("{word}: no such file or subcommand; did you mean `pconv {name}`?")
        }
        _ => Ok(()),
    }
}

/// Adds up `inputs` and writes the sum to each output.
pub(crate) fn convert(
    args: &Args,
    inputs: &[PathBuf],
    output: &OutputArgs,
    messages: &Messages,
) -> Result<()> {
    let outputs = output.plan(OutputFormat::ALL, inputs, messages)?;
    if !outputs.formats().any(|format| format == OutputFormat::Flamegraph) {
        for flag in args.render.flame.given() {
            messages.warn(format!(
                "{flag} is for flame graphs, and no output is one; give -o NAME.flame.svg or -t \
                 flamegraph"
            ));
        }
    }
    let detail = outputs.formats().map(Detail::needed_for).max().unwrap_or(Detail::Totals);
    let loaded = Loader::new(&args.input, detail, messages).load(inputs)?;
    let subject = Subject::new(&loaded, &args.render, messages);
    let written = outputs.write(|target, out| render::write(&subject, target, out));
    // Freeing a large profile takes time, and with one conversion the process is about to end.
    if args.output.folder().is_none() {
        std::mem::forget(subject);
        std::mem::forget(loaded);
    }
    written
}

fn list_functions(
    args: &Args,
    inputs: &[PathBuf],
    selector: &str,
    outputs: &Outputs<'_>,
    messages: &Messages,
) -> Result<()> {
    let loaded = Loader::new(&args.input, Detail::Totals, messages).load(inputs)?;
    let (glob, with_figures) = selector.strip_prefix('%').map_or((selector, false), |g| (g, true));
    let pattern = Pattern::new(if matches!(glob, "+" | "") { "*" } else { glob })?;
    let profile = &loaded.profile;
    Pattern::select(std::slice::from_ref(&pattern), profile)?;
    let whole = CallGraph::new(profile, loaded.event);
    let (graph, _) = whole.pruned(&args.render.graph.pruning())?;

    let mut listed: Vec<_> = (graph.nodes().enumerate())
        .filter(|(_, node)| pattern.matches(profile, node.function))
        .map(|(index, node)| (profile.label(node.function), graph.identity(index), node))
        .collect();
    listed.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
    if listed.is_empty() {
        messages.note("every match is under the threshold; -n 0 lists them");
    }
    outputs.write(|_, out| {
        for (number, (label, identity, node)) in (1..).zip(&listed) {
            let comma = if number < listed.len() && !with_figures { "," } else { "" };
            writeln!(out, "{number}:\t{}{comma}", printable(label))?;
            if with_figures {
                let show = |cost| graph.event().show(cost);
                let facts = [
                    ("file", identity.file.map(str::to_owned)),
                    ("object", identity.object.map(str::to_owned)),
                    ("self", Some(show(node.self_cost))),
                    ("total", Some(format!("{}{}", node.total.mark(), show(node.total.cost)))),
                    ("calls", node.calls.map(|calls| calls.to_string())),
                ];
                for (name, value) in facts {
                    value
                        .map_or(Ok(()), |value| writeln!(out, "\t{name}: {}", printable(&value)))?;
                }
            }
        }
        Ok(())
    })
}

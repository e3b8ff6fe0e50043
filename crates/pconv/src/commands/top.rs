//! `pconv top`: the hottest functions, with their callers and callees.

use std::path::PathBuf;

use anyhow::Result;
use pconv_emit_text::write_csv;
use pconv_model::{
    CallGraph, Cycles, Figure, FunctionId, Identity, Pattern, Profile, SymbolTable, base_name,
};

use crate::input::{self, Detail, GroupBy, InputArgs, Loaded, Loader};
use crate::listing::{self, Listing, Order, Side};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat};
use crate::status::Status;

const HEADING: &str = "Table";
const EXAMPLES: &str = "\
Examples:
  pconv top stats.pstats
  pconv top stats.pstats -s cumtime,name -r 10 -c
  pconv top callgrind.out.1234 --filter 'parse*' --callers --callees
  perf script | pconv top -r -1 -o functions.csv";

/// List the hottest functions, with their callers and callees
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Keys to sort by, with commas between them: time (or tottime, self), cumtime (cumulative,
    /// total), calls (ncalls), pcalls, name, filename (module), line, nfl, stdname. An unambiguous
    /// prefix will do
    #[arg(short, long, value_name = "KEYS", default_value = "time", help_heading = HEADING)]
    sort: Order,
    /// Show the first N functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = 20, allow_negative_numbers = true, help_heading = HEADING)]
    restrict: i64,
    /// Cut paths to their last part, and add up functions that then look the same
    #[arg(short, long, help_heading = HEADING)]
    compact: bool,
    /// List only matching functions; their figures stay as they are
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = HEADING)]
    filter: Vec<Pattern>,
    /// Add the callers of each function [default: on for pstats and ystat]
    #[arg(long, overrides_with = "no_callers", help_heading = HEADING)]
    callers: bool,
    /// Leave out the callers
    #[arg(long, help_heading = HEADING)]
    no_callers: bool,
    /// Add the callees of each function
    #[arg(long, help_heading = HEADING)]
    callees: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    fn sides(&self, callers_by_default: bool) -> Vec<Side> {
        let callers = self.callers || (callers_by_default && !self.no_callers);
        let sides = [callers.then_some(Side::Callers), self.callees.then_some(Side::Callees)];
        sides.into_iter().flatten().collect()
    }
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    use OutputFormat::*;
    let inputs = input::or_stdin(&args.inputs)?;
    let outputs = args.output.plan(&[Text, Markdown, Csv, Json], &inputs, messages)?;
    let Loaded { profile: whole, event, name, .. } =
        Loader::new(&args.input, Detail::Functions, messages).load(&inputs)?;
    if args.sort.needs_calls() && !whole.has_calls() {
        messages.note("this profile has no call counts to sort by");
    }

    let as_pstats = listing::is_pstats(&whole, event) && args.input.group_by == GroupBy::Function;
    let compacted = args.compact.then(|| compact(&whole)).transpose()?;
    let profile = compacted.as_ref().map_or(&whole, |(profile, _)| profile);
    let node_of =
        |id: FunctionId| compacted.as_ref().map_or(id, |(_, ids)| ids[id.index()]).index();
    let graph = if as_pstats {
        CallGraph::as_recorded(profile, event)
    } else {
        CallGraph::new(profile, event)
    };
    let mut listing = if as_pstats {
        let uncompacted = args.compact.then(|| CallGraph::as_recorded(&whole, event));
        let totals = added_totals(uncompacted.as_ref().unwrap_or(&graph), &graph, node_of);
        Listing::as_recorded(&graph, &args.sort, &totals)
    } else {
        Listing::new(&graph, &args.sort)
    };
    if !args.filter.is_empty() {
        filter(&mut listing, &args.filter, &whole, node_of)?;
    }
    if let Ok(limit) = usize::try_from(args.restrict) {
        listing.truncate(limit);
    }

    let sides = args.sides(as_pstats);
    outputs.write(|target, out| match target.format {
        Json => target.write_json(&listing.json(), out),
        Csv => Ok(match &args.sides(false)[..] {
            [] => write_csv(&listing.functions_table(), out),
            sides => write_csv(&listing.calls_table(sides), out),
        }?),
        Text if as_pstats => {
            Ok(listing.write_as_pstats(&name, &sides, target.terminal_width(), out)?)
        }
        _ if as_pstats => target.write_report(&listing.report_as_pstats(&name, &sides), &[], out),
        _ => target.write_report(&listing.report(&name, &sides), &[], out),
    })?;
    Ok(Status::Done)
}

/// The profile with base names for paths, and by function its id there.
fn compact(profile: &Profile) -> Result<(Profile, Vec<FunctionId>)> {
    let mut ids = Vec::new();
    let rename = |id, table: &mut SymbolTable| {
        let function = profile.symbols().identity(id);
        let (file, object) = (function.file.map(base_name), function.object.map(base_name));
        let id = table.add_identity(Identity { file, object, ..function });
        ids.push(id);
        id
    };
    Ok((profile.renamed(rename, |file| base_name(file).to_owned())?, ids))
}

/// Adds up the totals of functions that became one, as pstats does. The sum is an estimate where
/// one of them can run inside another.
fn added_totals(
    whole: &CallGraph<'_>,
    compacted: &CallGraph<'_>,
    node_of: impl Fn(FunctionId) -> usize,
) -> Vec<Figure> {
    let count = compacted.nodes().len();
    let cycles = Cycles::new(count, compacted.calls().map(|(caller, callee, _)| (caller, callee)));
    let can_nest = |node| compacted.callers(node).any(|(caller, _)| cycles.contains(caller, node));
    let mut totals: Vec<Option<Figure>> = vec![None; count];
    for member in whole.nodes() {
        let node = node_of(member.function);
        totals[node] = Some(totals[node].map_or(member.total, |sum| Figure {
            cost: sum.cost.saturating_add(member.total.cost),
            exact: sum.exact && member.total.exact && !can_nest(node),
        }));
    }
    totals.into_iter().map(Option::unwrap_or_default).collect()
}

/// Keeps the functions that match. A pattern that matches none is tried on the names as pstats
/// prints them, so that one copied from the table works.
fn filter(
    listing: &mut Listing<'_>,
    patterns: &[Pattern],
    whole: &Profile,
    node_of: impl Fn(FunctionId) -> usize,
) -> Result<()> {
    let mut kept = vec![false; listing.rows().len()];
    for pattern in patterns {
        let functions = whole.symbols().function_ids().filter(|&id| pattern.matches(whole, id));
        let rows = listing.rows().iter().filter(|row| pattern.matches_text(&row.standard_name()));
        let mut nodes: Vec<usize> = functions.map(&node_of).collect();
        if nodes.is_empty() {
            nodes.extend(rows.map(|row| row.node));
        }
        if nodes.is_empty() {
            return Err(pattern.no_match(whole).into());
        }
        nodes.into_iter().for_each(|node| kept[node] = true);
    }
    let texts: Vec<String> = patterns.iter().map(|p| format!("'{}'", p.text())).collect();
    listing.restrict(texts.join(" or "), |row| kept[row.node]);
    Ok(())
}

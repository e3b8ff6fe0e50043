//! Chooses the functions that a table lists.

use std::io::{self, Write};

use pconv_model::{
    CallGraph, Cycles, Error, Figure, FunctionId, Identity, Pattern, Profile, SymbolTable,
    base_name,
};

use super::listing::{Listing, Side, is_pstats};
use super::order::Order;
use crate::document::{Report, Table, write_csv, write_csv_rows, write_text};
use crate::json::write_json;
use crate::{Reportable, Request};

/// What `pconv top` lists.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The keys to sort by.
    pub order: Order,
    /// The most functions.
    pub limit: Option<usize>,
    /// Cut paths to their last part, and add up functions that then look the same.
    pub compact: bool,
    /// If any are given, only matching functions are listed.
    pub filter: Vec<Pattern>,
    /// Whether to add callers. With `None`, only pstats' layout has them.
    pub callers: Option<bool>,
    /// Whether to add callees.
    pub callees: bool,
    /// The rows are lines, files or other groups, which pstats' layout cannot name.
    pub is_grouped: bool,
    /// The output is CSV or JSON, which have the figures of every other output.
    pub for_programs: bool,
}

impl Options {
    /// Whether the table will be laid out as Python's pstats does, with the figures as recorded.
    pub fn is_laid_out_as_pstats(&self, profile: &Profile, event: usize) -> bool {
        is_pstats(profile, event) && !self.is_grouped && !self.for_programs
    }
}

/// A table of functions.
pub struct Top<'a> {
    listing: Listing<'a>,
    title: &'a str,
    /// Lay it out as Python's pstats does.
    as_pstats: bool,
    options: &'a Options,
}

impl<'a> Top<'a> {
    /// Every function of a graph, in the order that `options` give.
    pub fn whole(graph: &'a CallGraph<'a>, title: &'a str, options: &'a Options) -> Self {
        Self { listing: Listing::new(graph, &options.order), title, as_pstats: false, options }
    }

    fn sides(&self, callers_by_default: bool) -> Vec<Side> {
        let mut sides = Vec::new();
        if self.options.callers.unwrap_or(callers_by_default) {
            sides.push(Side::Callers);
        }
        if self.options.callees {
            sides.push(Side::Callees);
        }
        sides
    }
}

impl Reportable for Top<'_> {
    fn report(&self, _: Request) -> Report {
        let sides = self.sides(self.as_pstats);
        if self.as_pstats {
            self.listing.report_as_pstats(self.title, &sides)
        } else {
            self.listing.report(self.title, &sides)
        }
    }

    fn table(&self, _: Request) -> Table {
        match &self.sides(false)[..] {
            [] => {
                let (columns, rows) = self.listing.function_rows();
                let mut table = Table::new(columns);
                rows.for_each(|row| table.push(row));
                table
            }
            sides => self.listing.calls_table(sides),
        }
    }

    fn write_csv(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        if !self.sides(false).is_empty() {
            return write_csv(&self.table(request), out);
        }
        let (columns, rows) = self.listing.function_rows();
        write_csv_rows(&columns, rows, out)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&self.listing.json(), out)
    }

    fn write_text(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        if self.as_pstats {
            self.listing.write_as_pstats(self.title, &self.sides(true), request.width, out)
        } else {
            write_text(&self.report(request), request.width, out)
        }
    }
}

/// Lists the functions of a profile, and hands the table to `then`. The table borrows from a
/// compacted profile that lives only for this call.
pub fn with_top<T>(
    whole: &Profile,
    event: usize,
    title: &str,
    options: &Options,
    then: impl FnOnce(&Top<'_>) -> T,
) -> Result<T, Error> {
    let as_pstats = options.is_laid_out_as_pstats(whole, event);
    let compacted = options.compact.then(|| compact(whole)).transpose()?;
    let profile = compacted.as_ref().map_or(whole, |(profile, _)| profile);
    let node_of =
        |id: FunctionId| compacted.as_ref().map_or(id, |(_, ids)| ids[id.index()]).index();
    let graph = if as_pstats {
        CallGraph::as_recorded(profile, event)
    } else {
        CallGraph::new(profile, event)
    };
    let mut listing = if as_pstats {
        let uncompacted = options.compact.then(|| CallGraph::as_recorded(whole, event));
        let totals = added_totals(uncompacted.as_ref().unwrap_or(&graph), &graph, node_of);
        Listing::as_recorded(&graph, &options.order, &totals)
    } else {
        Listing::new(&graph, &options.order)
    };
    if !options.filter.is_empty() {
        filter(&mut listing, &options.filter, whole, node_of)?;
    }
    if let Some(limit) = options.limit {
        listing.truncate(limit);
    }
    Ok(then(&Top { listing, title, as_pstats, options }))
}

/// The profile with base names for paths, and by function its id there.
fn compact(profile: &Profile) -> Result<(Profile, Vec<FunctionId>), Error> {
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
) -> Result<(), Error> {
    let mut kept = vec![false; listing.rows().len()];
    for pattern in patterns {
        let functions = pattern.functions(whole).into_iter();
        let rows = listing.rows().iter().filter(|row| pattern.matches_text(&row.standard_name()));
        let mut nodes: Vec<usize> = functions.map(&node_of).collect();
        if nodes.is_empty() {
            nodes.extend(rows.map(|row| row.node));
        }
        if nodes.is_empty() {
            return Err(pattern.no_match(whole));
        }
        nodes.into_iter().for_each(|node| kept[node] = true);
    }
    let texts: Vec<String> = patterns.iter().map(|p| format!("'{}'", p.text())).collect();
    listing.restrict(texts.join(" or "), |row| kept[row.node]);
    Ok(())
}

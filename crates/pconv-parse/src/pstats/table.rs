//! What the entries of a pstats table mean, whichever container they came in.

use pconv_model::{
    CallSite, Cost, EdgesBuilder, Figure, Function, Header, Location, LocationId, Profile,
    StringId, Summary, Totals,
};
use pconv_schemas::pstats::{LineCosts, Marks, Note};

use crate::{Context, Error, Result};

/// The key that marks a table from Python 3.15's sampler.
pub(super) const SAMPLED: &[u8] = b"__sampled__";

/// About how many callers a function has in a large program.
const CALLERS_PER_ENTRY: usize = 3;

/// The four figures of a function or of one of its callers.
#[derive(Clone, Copy)]
pub(super) struct Figures {
    /// Calls and primitive calls, in either order: cProfile swaps them on edges, and yappi does not.
    /// pyinstrument knows neither, and writes -1.
    pub(super) counts: [i64; 2],
    pub(super) own: f64,
    pub(super) cumulative: f64,
}

impl Figures {
    fn calls(self, marks: Marks) -> (Option<u64>, Option<u64>) {
        let [a, b] = self.counts;
        let known = |count: i64, is_marked: bool| u64::try_from(count).ok().filter(|_| is_marked);
        (known(a.max(b), marks.has_calls), known(a.min(b), marks.has_primitive_calls))
    }
}

/// What an entry says of one caller.
#[derive(Clone, Copy)]
pub(super) enum Caller {
    Timed(Figures),
    /// Calls from the `profile` module, or samples from the sampler.
    Counted(u64),
}

pub(super) struct Table {
    builder: EdgesBuilder,
    note: Note,
    /// Entries are executing lines, and counts are samples.
    pub(super) is_sampled: bool,
    has_builtins: bool,
    has_timed_callers: bool,
    lacks_counts: bool,
}

impl Table {
    pub(super) fn new(is_sampled: bool, expected_entries: usize, note: Note) -> Self {
        let builder =
            EdgesBuilder::with_capacity(expected_entries, CALLERS_PER_ENTRY * expected_entries);
        let (has_builtins, has_timed_callers, lacks_counts) = Default::default();
        Self { builder, note, is_sampled, has_builtins, has_timed_callers, lacks_counts }
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> StringId {
        self.has_builtins |= bytes == b"~";
        self.builder.symbols.string_lossy(bytes)
    }

    #[inline]
    pub(super) fn key(&mut self, file: StringId, line: i64, name: StringId) -> LocationId {
        let line = u32::try_from(line).ok().filter(|_| self.note.has_definition_lines);
        let (defined, executing) = if self.is_sampled { (None, line) } else { (line, None) };
        let symbols = &mut self.builder.symbols;
        let function =
            symbols.add_function(Function { name, file: Some(file), line: defined, object: None });
        symbols.add_location(Location::at(function, executing))
    }

    pub(super) fn add(
        &mut self,
        key: LocationId,
        figures: Figures,
        callers: &[(LocationId, Caller)],
    ) -> Result<()> {
        let function = self.builder.symbols.function_at(key);
        let (own, cumulative) = (self.cost(figures.own)?, self.cost(figures.cumulative)?);
        match self.next_line_costs() {
            None => self.builder.add_self(key, 0, own)?,
            Some(lines) => {
                for (line, cost) in lines {
                    let at = self.at_line(key, line);
                    self.builder.add_self(at, 0, cost)?;
                }
            }
        }
        self.lacks_counts |= figures.counts[0] < 0;
        let marks = self.next_marks();
        self.builder.add_total(function, 0, Figure { cost: cumulative, exact: marks.exact })?;
        let (calls, primitive_calls) =
            if self.is_sampled { (None, None) } else { figures.calls(marks) };
        self.builder.add_summary(function, Summary { calls, primitive_calls, root: false })?;

        let counted_from_others = || -> f64 {
            let count = |&(from, caller): &(LocationId, Caller)| match caller {
                Caller::Counted(count) if from != key => count as f64,
                _ => 0.0,
            };
            callers.iter().map(count).sum()
        };
        let counted =
            if self.is_sampled { figures.counts[1] as f64 } else { counted_from_others() };
        for &(from, caller) in callers {
            let site = CallSite::new(from, function, None);
            match caller {
                Caller::Timed(figures) => self.add_timed(site, figures)?,
                Caller::Counted(count) => {
                    let share = count as f64 / counted.max(1.0);
                    let (site, share) = if self.is_sampled {
                        (self.builder.add_site(site)?, share)
                    } else {
                        let site = CallSite { calls: Some(count), exact: false, ..site };
                        (self.builder.push_site(site), if from == key { 0.0 } else { share })
                    };
                    self.builder.add_site_cost(site, 0, self.cost(figures.cumulative * share)?)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn add_timed(&mut self, site: CallSite, figures: Figures) -> Result<()> {
        self.has_timed_callers = true;
        let marks = self.next_marks();
        let (calls, primitive_calls) = figures.calls(marks);
        let site = CallSite { calls, primitive_calls, exact: marks.exact, ..site };
        if let Some(lines) = self.next_line_costs() {
            for (line, cost) in lines {
                let from = self.at_line(site.from, line);
                let site = self.builder.push_site(CallSite { from, ..site });
                self.builder.add_site_cost(site, 0, cost)?;
            }
            return Ok(());
        }
        let site = self.builder.push_site(site);
        self.builder.add_site_cost(site, 0, self.cost(figures.cumulative)?)?;
        if marks.has_self {
            self.builder.add_site_self(site, 0, self.cost(figures.own)?)?;
        }
        Ok(())
    }

    fn at_line(&mut self, key: LocationId, line: Option<u32>) -> LocationId {
        let symbols = &mut self.builder.symbols;
        symbols.add_location(Location::at(symbols.function_at(key), line))
    }

    #[inline]
    fn cost(&self, seconds: f64) -> Result<Cost> {
        let bad = |_| Error::new(format!("the time {seconds:e} s is out of range"));
        self.note.event.cost(seconds).map_err(bad)
    }

    pub(super) fn finish(mut self, context: &mut Context) -> Result<Profile> {
        match self.note.untraced {
            Some(seconds) => self.builder.add_untraced(0, self.cost(seconds)?)?,
            None => {
                self.builder.may_have_untraced =
                    self.has_timed_callers && !self.has_builtins && !self.lacks_counts
            }
        }
        let totals = if self.is_sampled {
            // The lines of a recursive function overlap, so their totals are only a ceiling.
            Totals::Derived
        } else if self.lacks_counts {
            // pyinstrument counts nested calls again on edges, so those on cycles are estimates.
            Totals::Shared
        } else {
            Totals::Recorded
        };
        let mut header = Header::new("pstats", vec![self.note.event]);
        header.estimated_total = self.note.estimated_total;
        // Totals above what is left of a damaged file need no other explanation.
        let mut unsaid = Vec::new();
        Ok(self.builder.finish(
            header,
            totals,
            if context.damage().is_some() { &mut unsaid } else { &mut context.warnings },
        )?)
    }

    #[inline]
    fn next_marks(&mut self) -> Marks {
        self.note.marks.pop_front().unwrap_or(Marks::ALL_KNOWN)
    }

    #[inline]
    fn next_line_costs(&mut self) -> Option<LineCosts> {
        self.note.line_costs.pop_front().filter(|costs| !costs.is_empty())
    }
}

//! Builds a profile from self costs and calls.

use crate::profile::cost::{add_at, add_counts, check_sum, grown};
use crate::profile::event_map::EventMap;
use crate::profile::symbol_table::{RowIndex, Translation};
use crate::profile::totals;
use crate::{
    Body, CallSite, Cost, Edges, Error, Figure, FunctionId, Header, LocationId, Profile, Summary,
    SymbolTable, Symbols, Unit,
};

/// Where the functions' totals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    /// The profiler recorded them, and [`EdgesBuilder::add_total`] has them.
    Recorded,
    /// They are worked out from sites that count every call, nested or not. Where a total was
    /// added all the same, it is a ceiling for estimates.
    Derived,
    /// As `Recorded`, from a file in which they were shared out among the calls to each function.
    /// Calls on cycles are then estimates, and a function with no total has what it spends.
    Shared,
    /// Totals, roots and marks were settled before, and are taken as given.
    Settled {
        /// See [`Edges::is_nested`].
        nested: bool,
    },
}

/// Sums costs by location and by call site as they are read.
///
/// Events are columns by number, made on first use, and named at [`finish`](Self::finish).
#[derive(Clone, Debug, Default)]
pub struct EdgesBuilder {
    /// Where functions and locations are interned.
    pub symbols: SymbolTable,
    /// The profiler may have left time out of every self cost, as yappi does without builtins.
    pub may_have_untraced: bool,
    /// The profiler may have written freed memory as zero, as Xdebug does.
    pub may_lack_freed_bytes: bool,
    edges: Edges,
    index: RowIndex,
    summarised: Vec<bool>,
}

impl EdgesBuilder {
    /// A builder with room for about this many functions and sites.
    pub fn with_capacity(functions: usize, sites: usize) -> Self {
        let edges = Edges {
            sites: Vec::with_capacity(sites),
            summaries: Vec::with_capacity(functions),
            self_costs: vec![Vec::with_capacity(functions)],
            site_costs: vec![Vec::with_capacity(sites)],
            totals: vec![Vec::with_capacity(functions)],
            recorded_order: Vec::with_capacity(functions),
            ..Edges::default()
        };
        Self { symbols: SymbolTable::with_capacity(functions), edges, ..Self::default() }
    }

    /// Adds to the self cost of a location.
    #[inline]
    pub fn add_self(&mut self, at: LocationId, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(grown(&mut self.edges.self_costs, event), at.index(), cost)
    }

    /// Adds calls, joining them to an earlier site with the same ends. Gives the site's number.
    #[inline]
    pub fn add_site(&mut self, site: CallSite) -> Result<usize, Error> {
        let key = |site: &CallSite| (site.from, site.callee, site.context);
        let sites = &mut self.edges.sites;
        let row = self.index.find_or_claim(key(&site), sites.len(), |row| key(&sites[row]));
        match sites.get_mut(row) {
            None => sites.push(site),
            Some(known) => {
                known.calls = add_counts(known.calls, site.calls)?;
                known.primitive_calls = add_counts(known.primitive_calls, site.primitive_calls)?;
                known.exact &= site.exact;
            }
        }
        Ok(row)
    }

    /// Adds calls to a site whose number is known.
    #[inline]
    pub fn add_calls(&mut self, site: usize, calls: Option<u64>) -> Result<(), Error> {
        let known = &mut self.edges.sites[site].calls;
        *known = add_counts(*known, calls)?;
        Ok(())
    }

    /// Like [`add_site`](Self::add_site) without the lookup, for formats that list each site once.
    #[inline]
    pub fn push_site(&mut self, site: CallSite) -> usize {
        self.edges.sites.push(site);
        self.edges.sites.len() - 1
    }

    /// Adds to the cost of a site's calls, their callees included.
    #[inline]
    pub fn add_site_cost(&mut self, site: usize, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(grown(&mut self.edges.site_costs, event), site, cost)
    }

    /// Adds to the callee's self cost in a site's calls.
    #[inline]
    pub fn add_site_self(&mut self, site: usize, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(grown(&mut self.edges.site_self_costs, event), site, cost)
    }

    /// Adds to the calls recorded for a function.
    #[inline(always)]
    pub fn add_summary(&mut self, function: FunctionId, summary: Summary) -> Result<(), Error> {
        let known = grown(&mut self.edges.summaries, function.index());
        if std::mem::replace(grown(&mut self.summarised, function.index()), true) {
            known.calls = add_counts(known.calls, summary.calls)?;
            known.primitive_calls = add_counts(known.primitive_calls, summary.primitive_calls)?;
            known.root |= summary.root;
        } else {
            *known = Summary { root: known.root || summary.root, ..summary };
            self.edges.recorded_order.push(function);
        }
        Ok(())
    }

    /// Says that a function is entered from outside the profile.
    pub(crate) fn mark_root(&mut self, function: FunctionId) {
        grown(&mut self.edges.summaries, function.index()).root = true;
    }

    /// Says that a function's self cost is an estimate.
    pub fn mark_self_estimated(&mut self, function: FunctionId) {
        *grown(&mut self.edges.estimated_self_costs, function.index()) = true;
    }

    /// Adds to the total recorded for a function.
    #[inline]
    pub fn add_total(&mut self, of: FunctionId, event: usize, total: Figure) -> Result<(), Error> {
        let totals = grown(&mut self.edges.totals, event);
        if of.index() == totals.len() {
            totals.push(total);
            return Ok(());
        }
        let known = grown(totals, of.index());
        known.cost = known.cost.checked_add(total.cost).ok_or(Error::Overflow)?;
        known.exact &= total.exact;
        Ok(())
    }

    /// Adds cost that is in no function's self cost.
    pub fn add_untraced(&mut self, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(&mut self.edges.untraced, event, cost)
    }

    /// Adds finished edges, whose functions and locations are at `ids` here.
    pub(crate) fn absorb(
        &mut self,
        (symbols, edges): (&Symbols, &Edges),
        ids: &Translation,
        events: &EventMap,
    ) -> Result<(), Error> {
        let mut rows = Vec::with_capacity(edges.sites.len());
        for site in &edges.sites {
            let from = ids.locations[site.from.index()];
            let callee = ids.functions[site.callee.index()];
            let context = site.context.map(|context| self.symbols.string(symbols.text(context)));
            rows.push(self.add_site(CallSite { from, callee, context, ..*site })?);
        }
        for &function in &edges.recorded_order {
            self.add_summary(ids.functions[function.index()], edges.summaries[function.index()])?;
            if edges.estimated_self_costs[function.index()] {
                self.mark_self_estimated(ids.functions[function.index()]);
            }
        }
        for (event, source) in events.iter().enumerate() {
            for (&at, &cost) in ids.locations.iter().zip(edges.self_costs(source.column)) {
                self.add_self(at, event, source.convert(cost)?)?;
            }
            for (&row, &cost) in rows.iter().zip(edges.site_costs(source.column)) {
                self.add_site_cost(row, event, source.convert(cost)?)?;
            }
            let self_costs = edges.site_self_costs(source.column).unwrap_or_default();
            for (&row, &cost) in rows.iter().zip(self_costs) {
                self.add_site_self(row, event, source.convert(cost)?)?;
            }
            for (&of, &total) in ids.functions.iter().zip(edges.totals(source.column)) {
                self.add_total(of, event, Figure { cost: source.convert(total.cost)?, ..total })?;
            }
            self.add_untraced(event, source.convert(edges.untraced(source.column))?)?;
        }
        Ok(())
    }

    /// Forgets the callees' self costs by site, when only some inputs had them.
    pub(crate) fn drop_site_self_costs(&mut self) {
        self.edges.site_self_costs.clear();
    }

    /// Makes the profile, and settles its totals. `warnings` gets what the user should know.
    pub fn finish(
        mut self,
        mut header: Header,
        totals: Totals,
        warnings: &mut Vec<String>,
    ) -> Result<Profile, Error> {
        let symbols = self.symbols.into_symbols();
        let mut edges = self.edges;
        let (events, functions) = (header.events.len(), symbols.function_count());
        square(&mut edges.self_costs, events, symbols.locations().len());
        square(&mut edges.site_costs, events, edges.sites.len());
        if !edges.site_self_costs.is_empty() {
            square(&mut edges.site_self_costs, events, edges.sites.len());
        }
        square(&mut edges.totals, events, functions);
        edges.summaries.resize(functions, Summary::default());
        edges.estimated_self_costs.resize(functions, false);
        edges.untraced.resize(events, 0);
        self.summarised.resize(functions, false);
        let unlisted = symbols.function_ids().filter(|id| !self.summarised[id.index()]);
        edges.recorded_order.extend(unlisted);
        edges.self_costs.iter().try_for_each(|column| check_sum(column))?;

        for (index, event) in header.events.iter_mut().enumerate() {
            if self.may_lack_freed_bytes && event.unit == Unit::Bytes {
                event.has_estimated_totals |= totals::balance_calls(&symbols, &mut edges, index);
            }
        }
        let untraced = self.may_have_untraced;
        match totals {
            Totals::Recorded => totals::check_recorded(&symbols, &mut edges, untraced, warnings),
            Totals::Shared => totals::check_shared(&symbols, &mut edges, untraced, warnings),
            Totals::Derived => totals::derive(&symbols, &mut edges, untraced),
            Totals::Settled { nested } => edges.nested = nested,
        }
        Ok(Profile::new(header, symbols, Body::Edges(edges)))
    }

    /// Makes the profile from parts that were settled before.
    pub(crate) fn finish_settled(self, header: Header, nested: bool) -> Result<Profile, Error> {
        self.finish(header, Totals::Settled { nested }, &mut Vec::new())
    }
}

fn square<T: Clone + Default>(table: &mut Vec<Vec<T>>, columns: usize, rows: usize) {
    table.resize(columns, Vec::new());
    table.iter_mut().for_each(|column| column.resize(rows, T::default()));
}

//! Takes callgrind's lines in order, and adds up their costs.

use pconv_model::Error::Overflow;
use pconv_model::{
    CallSite, Cost, EdgesBuilder, Figure, FunctionId, Location, LocationId, Profile, Summary,
    Totals, UNTRACED,
};
use pconv_schemas::callgrind::{DEFINED_ON, ROOT, TOLD_APART_BY};

use super::costs::{Columns, Row};
use super::gaps::{Call, Flows, Objects};
use super::header::{Creator, Header};
use super::names::Resolved;
use super::scope::Scope;
use super::tokens::{Key, Kind, NO_ID, Token, Tokens};
use super::xdebug::CallLog;
use crate::chunks::Chunk;
use crate::error::excerpt;
use crate::{Context, Error, Options, Result};

#[derive(Default)]
pub(super) struct Machine {
    columns: Columns,
    options: Options,
    builder: EdgesBuilder,
    header: Header,
    /// A header line came after the last cost line, so the columns may have changed.
    has_new_header: bool,
    scope: Scope,

    in_synthetic_root: bool,
    /// The next cost line is of pconv's synthetic leaf, or of a call to it.
    is_untraced: bool,
    /// The count of the `calls=` line that the next cost line belongs to.
    call_count: Option<u64>,
    line: i64,
    /// The location of the last cost line, and whether it holds for the next.
    location: Option<LocationId>,
    is_at_location: bool,
    /// By event, self costs of that location that the builder does not have yet.
    pending: Vec<Cost>,

    /// Only for Xdebug's files, and only if stacks are wanted.
    call_log: Option<CallLog>,
    flows: Flows,
    callee_objects: Objects,
    /// The last line lacks its line break, and is not one that a file can end with.
    ends_inside_record: bool,
    has_costs_after_totals: bool,
    title: Option<String>,
}

impl Machine {
    pub(super) fn new(options: Options) -> Self {
        let mut machine =
            Self { options, has_new_header: true, has_costs_after_totals: true, ..Self::default() };
        machine.scope.functions.drop_callers = options.functions_only && options.without_stacks;
        machine
    }

    pub(super) fn run(
        &mut self,
        tokens: &Tokens,
        chunk: &Chunk<'_>,
        context: &mut Context,
    ) -> Result<()> {
        // The columns are lent out, so that costs borrowed from them can be added to the rest.
        let mut columns = std::mem::take(&mut self.columns);
        let (mut numbers, mut before) = (&tokens.numbers[..], None);
        for token in &tokens.lines {
            let applied = if token.kind == Kind::Numbers {
                let row;
                (row, numbers) = numbers.split_at(token.length as usize);
                self.cost_line(
                    &mut columns,
                    Row { numbers: row, marks: token.value },
                    before.replace(row),
                )
            } else if self.call_count.is_some() && chunk.bytes[token.start as usize] != b'#' {
                self.call_count = None;
                self.scope.end_call();
                let error = Error::new("expected the cost of the 'calls=' line before");
                self.damaged(error, token, chunk, context)?;
                self.other_line(token, chunk.bytes)
            } else {
                self.other_line(token, chunk.bytes)
            };
            if let Err(error) = applied {
                self.damaged(error, token, chunk, context)?;
            }
        }
        if let Some(last) = tokens.lines.last() {
            let is_unended = last.end as usize == chunk.bytes.len();
            self.ends_inside_record = match last.kind {
                Kind::Name(Key::Callee | Key::CalleeFile | Key::CalleeObject) => true,
                Kind::Name(_) => is_unended,
                Kind::Numbers => is_unended && columns.lacks_costs(last.length as usize),
                Kind::Calls | Kind::Text => false,
            };
        }
        columns.remember(before);
        self.columns = columns;
        Ok(())
    }

    #[cold]
    fn damaged(
        &mut self,
        error: Error,
        token: &Token,
        chunk: &Chunk<'_>,
        context: &mut Context,
    ) -> Result<()> {
        let is_unfinished = token.end as usize == chunk.bytes.len();
        let error =
            if is_unfinished { Error::truncated("its last line is not whole") } else { error };
        context.damaged_at(error, || chunk.place(token.start as usize))
    }

    #[inline(always)]
    fn other_line(&mut self, token: &Token, text: &[u8]) -> Result<()> {
        let end = token.end as usize;
        match token.kind {
            Kind::Name(key) => self.name(key, token.value, &text[end - token.length as usize..end]),
            Kind::Calls => self.call_count = Some(token.value),
            _ => return self.text_line(&text[token.start as usize..end]),
        }
        Ok(())
    }

    #[inline(always)]
    fn name(&mut self, key: Key, id: u64, text: &[u8]) {
        if id == NO_ID
            && text == UNTRACED.as_bytes()
            && matches!(key, Key::Function | Key::Callee)
            && self.header.creator == Creator::Pconv
        {
            self.is_untraced = true;
            return;
        }
        self.scope.apply(key, id, text, &self.header, &mut self.builder.symbols);
        match key {
            Key::CalleeObject => self.callee_objects.are_stated = true,
            Key::File | Key::InlinedFile => self.is_at_location &= self.options.functions_only,
            Key::Function => self.begin_function(text),
            _ => {}
        }
    }

    #[inline(always)]
    fn begin_function(&mut self, text: &[u8]) {
        if let Some(log) = &mut self.call_log {
            log.begin_block();
        }
        if self.may_omit_objects()
            && let Some((name, home)) = self.scope.function
        {
            self.callee_objects.define(name, home);
        }
        self.in_synthetic_root =
            text == ROOT.as_bytes() && self.header.notes.incoming_totals.is_some();
        self.is_at_location = false;
    }

    #[inline(always)]
    fn may_omit_objects(&self) -> bool {
        self.header.creator == Creator::Other
            && self.scope.object.is_some()
            && !self.callee_objects.are_stated
    }

    #[inline(never)]
    fn text_line(&mut self, line: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let is_key = |key: &str| {
            key.starts_with(|c: char| c.is_ascii_alphabetic())
                && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        if text.starts_with('#') {
            if self.header.creator != Creator::Pconv {
                return Ok(());
            }
            if let Some(qualifier) = text.strip_prefix(TOLD_APART_BY) {
                self.scope.functions.next_qualifier = Some(qualifier.to_owned());
            } else {
                let line = text.strip_prefix(DEFINED_ON);
                self.scope.functions.next_line = line.and_then(|line| line.parse().ok());
            }
        } else if let Some((key, value)) = text.split_once(':').filter(|(key, _)| is_key(key)) {
            let key = key.to_ascii_lowercase();
            self.has_new_header = true;
            self.has_costs_after_totals &= key != "totals";
            self.header.set(&key, value.trim())?;
            let is_at_start = self.scope.function.is_none();
            if self.header.creator == Creator::Xdebug && is_at_start && !self.options.without_stacks
            {
                self.call_log.get_or_insert_default();
            }
        } else if text.starts_with("====") {
            // Xdebug's line between runs that share a file.
        } else if self.scope.function.is_none() && !self.header.has_columns() {
            self.title.get_or_insert_with(|| excerpt(line));
        } else {
            return Err(Error::new(format!("not a callgrind line: {}", excerpt(line))));
        }
        Ok(())
    }

    #[inline]
    fn cost_line(
        &mut self,
        columns: &mut Columns,
        row: Row<'_>,
        before: Option<&[i64]>,
    ) -> Result<()> {
        let count = self.call_count.take();
        if self.has_new_header {
            columns.set_layout(self.header.layout()?);
            self.pending.resize(self.header.events.len(), 0);
            (self.has_new_header, self.has_costs_after_totals) = (false, true);
        }
        if !self.options.functions_only {
            let line = columns.line(row, self.line);
            self.is_at_location &= line == self.line;
            self.line = line;
        }
        let costs = columns.costs(row, before)?;
        if self.is_untraced {
            self.is_untraced = false;
            self.scope.end_call();
            return Ok(());
        }
        if let Some(count) = count {
            return self.add_call(count, costs);
        }
        // The line after a jump only moves the position.
        if let Some(&cost) = costs.first() {
            let location = self.location()?;
            if let Some(log) = &mut self.call_log {
                log.add_self(location, costs);
            }
            if self.header.creator == Creator::Stackprof {
                self.flows.add_line(self.builder.symbols.function_at(location), cost);
            }
        }
        for (sum, &cost) in self.pending.iter_mut().zip(costs) {
            let Some(more) = sum.checked_add(cost) else { return Err(Overflow.into()) };
            *sum = more;
        }
        Ok(())
    }

    /// Hands the pending self costs to the builder.
    #[inline(always)]
    fn flush(&mut self) -> Result<()> {
        let Some(location) = self.location else { return Ok(()) };
        for (event, cost) in self.pending.iter_mut().enumerate() {
            self.builder.add_self(location, event, std::mem::take(cost))?;
        }
        Ok(())
    }

    #[inline]
    fn location(&mut self) -> Result<LocationId> {
        match self.location {
            Some(location) if self.is_at_location => Ok(location),
            _ => self.move_location(),
        }
    }

    #[inline(always)]
    fn move_location(&mut self) -> Result<LocationId> {
        let (name, home) =
            self.scope.function.ok_or_else(|| Error::new("a cost comes before any 'fn=' line"))?;
        let symbols = &mut self.builder.symbols;
        let resolved = self.scope.functions.resolve(name, home, self.header.creator, symbols);
        let location = if self.options.functions_only {
            self.scope.functions.location(name, resolved, symbols)
        } else {
            let Resolved { function, context } = resolved;
            // Where only lines of definition are known, they stand in for the executing ones.
            let is_stand_in = symbols.function(function).line.is_some_and(|defined| {
                self.header.creator == Creator::Yappi || i64::from(defined) == self.line
            });
            let line = u32::try_from(self.line).ok().filter(|&line| line > 0 && !is_stand_in);
            let file = self.scope.file.filter(|&file| Some(file) != home.0);
            symbols.add_location(Location { function, file, line, context })
        };
        self.flush()?;
        self.is_at_location = true;
        Ok(*self.location.insert(location))
    }

    fn add_call(&mut self, count: u64, costs: &[Cost]) -> Result<()> {
        let home = self.scope.end_call();
        let name =
            self.scope.callee.ok_or_else(|| Error::new("'calls=' comes before any 'cfn=' line"))?;
        // stackprof's counts are samples.
        let has_counts =
            !self.header.notes.unknown_calls && self.header.creator != Creator::Stackprof;
        let count = Some(count).filter(|_| has_counts);
        // Cachegrind knows no calls.
        self.header.is_bare_cachegrind = false;
        if let Some(exact) = self.header.notes.incoming_totals {
            let symbols = &mut self.builder.symbols;
            let callee = self.scope.functions.resolve(name, home, self.header.creator, symbols);
            self.add_to_total(callee.function, count, costs, exact)?;
            if self.in_synthetic_root {
                return Ok(());
            }
        }
        let call = Call { from: self.location()?, callee: name, home, count };
        if self.may_omit_objects() {
            self.callee_objects.postpone(call, costs);
            return Ok(());
        }
        self.add_site(call, costs)
    }

    #[inline(always)]
    fn add_site(&mut self, call: Call, costs: &[Cost]) -> Result<()> {
        let Call { from, callee: name, home, count: calls } = call;
        let Resolved { function, context } = self.scope.functions.resolve(
            name,
            home,
            self.header.creator,
            &mut self.builder.symbols,
        );
        if let (Creator::Stackprof, Some(&cost)) = (self.header.creator, costs.first()) {
            self.flows.add_call(self.builder.symbols.function_at(from), function, cost);
        }
        if let Some(log) = &mut self.call_log {
            log.add_call(from, self.builder.symbols.function(function).name, calls);
        }
        // Xdebug writes a block for every call, so the same site comes again and again.
        let site = match self.scope.functions.last_site(name) {
            Some((ends, site)) if *ends == (from, function) => {
                self.builder.add_calls(*site, calls).map(|()| *site)?
            }
            last => {
                let exact = !self.header.notes.estimated_calls;
                let site = CallSite { context, exact, ..CallSite::new(from, function, calls) };
                last.insert(((from, function), self.builder.add_site(site)?)).1
            }
        };
        for (event, &cost) in costs.iter().enumerate() {
            self.builder.add_site_cost(site, event, cost)?;
        }
        Ok(())
    }

    /// In a file that pconv wrote from recorded totals, the calls to a function add up to those.
    #[cold]
    fn add_to_total(
        &mut self,
        callee: FunctionId,
        calls: Option<u64>,
        costs: &[Cost],
        exact: bool,
    ) -> Result<()> {
        let summary = Summary { calls, primitive_calls: None, root: self.in_synthetic_root };
        self.builder.add_summary(callee, summary)?;
        for event in 0..self.pending.len() {
            let cost = costs.get(event).copied().unwrap_or(0);
            self.builder.add_total(callee, event, Figure { cost, exact })?;
        }
        Ok(())
    }

    /// The error for a file that lacks the ending that its writer always writes.
    pub(super) fn cut_off(&self) -> Option<Error> {
        let missing = match self.header.creator {
            _ if self.call_count.is_some() => "the cost of its last 'calls=' line",
            Creator::Callgrind | Creator::Pconv if self.has_costs_after_totals => "'totals:'",
            Creator::Stackprof if self.header.stated_total.is_none() => "'totals:'",
            _ if self.header.lacks_summary() => "'summary:'",
            _ if !self.header.has_columns() => "any 'events:' line",
            _ if self.ends_inside_record => "the costs of its last function or call",
            // yappi defines every name before the first cost.
            Creator::Yappi if self.scope.functions.has_unused() => {
                "the costs of its last functions"
            }
            _ => return None,
        };
        Some(Error::truncated(format!("it ends before {missing}")))
    }

    pub(super) fn finish(mut self, context: &mut Context) -> Result<Profile> {
        self.flush()?;
        for (call, costs) in std::mem::take(&mut self.callee_objects).into_calls() {
            self.add_site(call, &costs)?;
        }
        if let (Creator::Stackprof, Some(total)) = (self.header.creator, self.header.stated_total) {
            std::mem::take(&mut self.flows).fill(total, &mut self.builder)?;
        }
        if let Some(title) = &self.title {
            context.warn(format!("skipped text above the header, starting {title}"));
        }
        if let Some(warning) = self.scope.undefined_ids_warning() {
            context.warn(warning);
        }
        if self.header.events.is_empty() {
            self.header.layout()?;
        }
        let header = self.header.for_profile();
        let notes = &self.header.notes;
        self.builder.may_lack_freed_bytes = self.header.creator == Creator::Xdebug;
        self.builder.may_have_untraced = self.header.creator == Creator::Yappi;
        for (event, &cost) in notes.untraced.iter().enumerate() {
            self.builder.add_untraced(event, cost)?;
        }
        let totals = if notes.incoming_totals.is_some() { Totals::Shared } else { Totals::Derived };
        let log = self.call_log.map(|log| (log, self.builder.symbols.clone()));
        let mut profile = self.builder.finish(header, totals, &mut context.warnings)?;
        if let Some((log, symbols)) = log
            && let Some(stacks) = log.into_stacks(symbols, profile.header().clone())
        {
            profile = profile.with_stacks(stacks);
        }

        let sum = profile.total(0);
        let is_checkable = sum.exact
            && self.header.notes.negatives.is_empty()
            && matches!(self.header.creator, Creator::Callgrind | Creator::Pconv);
        let stated =
            self.header.stated_total.filter(|_| is_checkable && !self.has_costs_after_totals);
        if let Some(stated) = stated.filter(|&stated| stated != i128::from(sum.cost)) {
            let sum = sum.cost;
            context.warn(format!(
                "'totals:' says {stated}, but the costs add up to {sum}; lines may be missing"
            ));
        }
        Ok(profile)
    }
}

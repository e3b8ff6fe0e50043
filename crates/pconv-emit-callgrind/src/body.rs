//! The cost lines, with compressed names.

use std::collections::HashMap;
use std::io::{self, Write};

use pconv_model::{
    Cost, Edges, FunctionId, Lists, Location, Profile, StringId, Symbols, UNTRACED, base_name,
};
use pconv_schemas::callgrind::{DEFINED_ON, ROOT, TOLD_APART_BY};
use pconv_schemas::namesakes::{self, Qualifiers};
use pconv_style::printable;

use crate::header::Columns;
use crate::sharing::Shares;
use crate::untraced;

const FLUSH_BYTES: usize = 32 << 10;

/// KCachegrind knows a function by its name and the base names of its file and object.
pub(crate) fn qualifiers(symbols: &Symbols) -> Qualifiers {
    namesakes::qualifiers(symbols, |it| (it.file.map(base_name), it.object.map(base_name)))
}

pub(crate) fn write(
    profile: &Profile,
    edges: &Edges,
    shares: Option<&Shares>,
    columns: &Columns<'_>,
    qualifiers: &Qualifiers,
    out: &mut dyn Write,
) -> io::Result<()> {
    let symbols = profile.symbols();
    let events = 0..profile.events().len();
    let mut writer = Writer::new(symbols, columns, qualifiers);
    // Shared totals are by function, so recursion levels would mislead.
    let context = |context: Option<StringId>| context.filter(|_| shares.is_none());
    let has_counts = edges.sites().iter().all(|site| site.calls.is_some());

    if let Some(shares) = shares {
        let mut called = symbols.function_ids().filter(|&id| shares.is_under_root(id)).peekable();
        if called.peek().is_some() {
            let mut explained = vec![0_u64; symbols.function_count()];
            for site in edges.sites() {
                let calls = &mut explained[site.callee.index()];
                *calls = calls.saturating_add(site.calls.unwrap_or(0));
            }
            writer.enter_synthetic(ROOT);
            for callee in called {
                let recorded = edges.summaries()[callee.index()].calls.unwrap_or(0);
                writer.call(
                    callee,
                    None,
                    recorded.saturating_sub(explained[callee.index()]).max(1),
                );
                writer.costs(0, |event| shares.root_costs[event][callee.index()])?;
            }
        }
    }

    let untraced = untraced::by_caller(symbols, edges, shares, events.len());
    let callers = edges.sites().iter().map(|site| site.from.index());
    let sites_at = Lists::new(symbols.locations().len(), callers.zip(0_usize..));
    for (index, location) in symbols.locations().iter().enumerate() {
        let line = writer.enter(Location { context: context(location.context), ..*location });
        let own = |event: usize| edges.self_costs(event)[index];
        if sites_at[index].is_empty() || events.clone().any(|event| own(event) != 0) {
            writer.costs(line, own)?;
        }
        for &row in &sites_at[index] {
            let site = &edges.sites()[row];
            // `calls=0` is Valgrind's mark of a running call; callgrind_annotate misreads it.
            let least = u64::from(shares.is_some());
            let calls = site.calls.filter(|_| has_counts).unwrap_or(1).max(least);
            writer.call(site.callee, context(site.context), calls);
            writer.costs(line, |event| match shares {
                Some(shares) => shares.site_costs[event][row],
                None => edges.site_costs(event)[row],
            })?;
        }
        let next = symbols.locations().get(index + 1);
        let is_last = next.is_none_or(|next| next.function != location.function);
        if is_last && untraced.iter().any(|costs| costs[location.function.index()] != 0) {
            writer.call_untraced();
            writer.costs(line, |event| untraced[event][location.function.index()])?;
        }
        if writer.text.len() > FLUSH_BYTES {
            out.write_all(&writer.text)?;
            writer.text.clear();
        }
    }
    if !untraced.is_empty() {
        writer.enter_synthetic(UNTRACED);
        writer.costs(0, |event| edges.untraced(event))?;
    }
    out.write_all(&writer.text)
}

/// Gives out name ids, by string for paths and by function for names.
#[derive(Default)]
struct Ids {
    by_index: Vec<u32>,
    with_context: HashMap<(usize, StringId), u32>,
    count: u32,
}

impl Ids {
    /// The id, and whether it is new.
    #[inline(always)]
    fn get(&mut self, index: usize, context: Option<StringId>) -> (u32, bool) {
        if index >= self.by_index.len() {
            self.by_index.resize(2 * index + 1, 0);
        }
        let id = match context {
            Some(context) => self.with_context.entry((index, context)).or_default(),
            None => &mut self.by_index[index],
        };
        let is_new = *id == 0;
        if is_new {
            self.count += 1;
            *id = self.count;
        }
        (*id, is_new)
    }
}

struct Writer<'a> {
    symbols: &'a Symbols,
    columns: &'a Columns<'a>,
    text: Vec<u8>,
    objects: Ids,
    files: Ids,
    functions: Ids,
    object: Option<StringId>,
    file: Option<StringId>,
    function: Option<(FunctionId, Option<StringId>)>,
    qualifiers: &'a Qualifiers,
}

impl<'a> Writer<'a> {
    fn new(symbols: &'a Symbols, columns: &'a Columns<'a>, qualifiers: &'a Qualifiers) -> Self {
        let (text, objects, files, functions, object, file, function) = Default::default();
        Self {
            symbols,
            columns,
            text,
            objects,
            files,
            functions,
            object,
            file,
            function,
            qualifiers,
        }
    }

    /// A function that is not the profile's has no id, by which pconv knows it.
    fn enter_synthetic(&mut self, name: &str) {
        self.text.push(b'\n');
        if self.object.take().is_some() {
            self.path("ob=", None);
        }
        self.path("fl=", None);
        self.text.extend_from_slice(format!("fn={name}\n").as_bytes());
    }

    fn call_untraced(&mut self) {
        if self.object.is_some() {
            self.path("cob=", None);
        }
        self.path("cfi=", None);
        self.text.extend_from_slice(format!("cfn={UNTRACED}\ncalls=1 0\n").as_bytes());
    }

    /// Makes `at` the place of the next cost lines, and gives their line number.
    fn enter(&mut self, at: Location) -> u32 {
        let function = self.symbols.function(at.function);
        if self.function.replace((at.function, at.context)) != Some((at.function, at.context)) {
            self.text.push(b'\n');
            if std::mem::replace(&mut self.object, function.object) != function.object {
                self.path("ob=", function.object);
            }
            self.path("fl=", function.file);
            self.file = function.file;
            self.name("fn=", at.function, at.context);
        }
        let file = at.file.or(function.file);
        if std::mem::replace(&mut self.file, file) != file {
            self.path(if file == function.file { "fe=" } else { "fi=" }, file);
        }
        at.line.or(function.line).unwrap_or(0)
    }

    fn call(&mut self, callee: FunctionId, context: Option<StringId>, calls: u64) {
        let function = self.symbols.function(callee);
        if function.object != self.object {
            self.path("cob=", function.object);
        }
        if function.file != self.file {
            self.path("cfi=", function.file);
        }
        self.name("cfn=", callee, context);
        self.number("calls=", calls);
        self.number(" ", function.line.unwrap_or(0));
        self.text.push(b'\n');
    }

    fn costs(&mut self, line: u32, cost_of: impl Fn(usize) -> Cost) -> io::Result<()> {
        self.number("", line);
        self.columns.append(cost_of, &mut self.text)
    }

    #[inline(always)]
    fn path(&mut self, key: &str, path: Option<StringId>) {
        let ids = if key.ends_with("ob=") { &mut self.objects } else { &mut self.files };
        let (id, is_new) = ids.get(path.map_or(0, |path| path.index() + 1), None);
        self.id(key, id);
        if is_new {
            self.definition(path.map_or("", |path| self.symbols.text(path)));
        }
        self.text.push(b'\n');
    }

    #[inline(always)]
    fn name(&mut self, key: &str, id: FunctionId, context: Option<StringId>) {
        let (number, is_new) = self.functions.get(id.index(), context);
        if is_new {
            self.define_name(key, number, id, context);
        } else {
            self.id(key, number);
        }
        self.text.push(b'\n');
    }

    fn define_name(&mut self, key: &str, number: u32, id: FunctionId, context: Option<StringId>) {
        let function = self.symbols.function(id);
        if let Some(line) = function.line {
            self.number(DEFINED_ON, line);
            self.text.push(b'\n');
        }
        let qualifier = self.qualifiers.get(&id).map(|it| printable(it));
        if let Some(qualifier) = qualifier.as_ref().filter(|it| !it.is_empty()) {
            self.text.extend_from_slice(TOLD_APART_BY.as_bytes());
            self.text.extend_from_slice(qualifier.as_bytes());
            self.text.push(b'\n');
        }
        self.id(key, number);
        self.definition(self.symbols.text(function.name));
        if let Some(qualifier) = qualifier {
            self.text.extend_from_slice(qualifier.as_bytes());
        }
        if let Some(context) = context {
            self.text.extend_from_slice(printable(self.symbols.text(context)).as_bytes());
        }
    }

    #[inline(always)]
    fn id(&mut self, key: &str, id: u32) {
        self.text.extend_from_slice(key.as_bytes());
        self.number("(", id);
        self.text.push(b')');
    }

    fn definition(&mut self, name: &str) {
        self.text.push(b' ');
        let name = if name.chars().all(char::is_whitespace) { "???" } else { name };
        self.text.extend_from_slice(printable(name).as_bytes());
    }

    #[inline(always)]
    fn number(&mut self, before: &str, number: impl Into<u64>) {
        self.text.extend_from_slice(before.as_bytes());
        self.text.extend_from_slice(itoa::Buffer::new().format(number.into()).as_bytes());
    }
}

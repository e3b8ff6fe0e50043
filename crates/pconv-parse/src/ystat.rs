//! yappi's own format: a pickle of its `YFuncStats` and the name of the clock.
//!
//! Rows are read by attribute name, since their integer keys moved between versions.

use foldhash::HashMap;
use pconv_model::{
    CallSite, Cost, EdgesBuilder, Event, Figure, Function, FunctionId, Header, Location, Profile,
    Summary, Totals,
};

use crate::pickle::{Graph, Value};
use crate::{Context, Error, Place, Result, Source};

/// The pickle starts with its first class, which is from the module `yappi`.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let start = &source.head()[..source.head().len().min(32)];
    matches!(start, [0x80, 2..=5, ..]) && memchr::memmem::find(start, b"yappi").is_some()
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_bytes(context)?;
    let graph = Graph::read(&bytes)?;
    if graph.rest.iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
        let place = Place::Byte((bytes.len() - graph.rest.len()) as u64);
        let cause = "more follows the profile, as when files are joined; pass each file by itself";
        context.damaged(Error::new(cause).at(place))?;
    }
    let Some(&[stats, clock]) = graph.items(graph.root) else {
        return Err(not_ystat("a pair of statistics and a clock"));
    };
    let is_cpu = matches!(clock, Value::Text(name) if name.eq_ignore_ascii_case(b"cpu"));
    let event = Event::seconds(if is_cpu { "cpu" } else { "wall" });
    let reader = Reader { graph: &graph, event: &event, budget: bytes.len().into() };

    let mut builder = EdgesBuilder::default();
    builder.may_have_untraced = true;
    let rows = reader.rows(stats)?;
    let functions = rows.iter().map(|&row| reader.add_function(row, &mut builder));
    let functions = functions.collect::<Result<Vec<_>>>()?;
    // A child's `index` often matches no function.
    let names = rows.iter().map(|&row| reader.text(row, "full_name"));
    let by_name = names.zip(&functions).map(|(name, &function)| Ok((name?, function)));
    let by_name = by_name.collect::<Result<HashMap<_, _>>>()?;
    for (&row, &caller) in rows.iter().zip(&functions) {
        let from = builder.symbols.add_location(Location::within(caller));
        for &child in reader.rows(reader.attribute(row, "children")?)? {
            // A filtered profile keeps calls to the functions that it left out.
            let Some(&callee) = by_name.get(reader.text(child, "full_name")?) else { continue };
            let Summary { calls, primitive_calls, .. } = reader.calls(child)?;
            let site = CallSite { primitive_calls, ..CallSite::new(from, callee, calls) };
            let site = builder.add_site(site)?;
            builder.add_site_cost(site, 0, reader.time(child, "ttot")?)?;
            builder.add_site_self(site, 0, reader.time(child, "tsub")?)?;
        }
    }
    let header = Header::new("ystat", vec![event]);
    Ok(builder.finish(header, Totals::Recorded, &mut context.warnings)?)
}

struct Reader<'g, 'a> {
    graph: &'g Graph<'a>,
    event: &'g Event,
    /// The rows that may yet be read. A damaged file can name one list again and again.
    budget: std::cell::Cell<usize>,
}

impl<'g, 'a> Reader<'g, 'a> {
    fn add_function(&self, row: Value<'a>, builder: &mut EdgesBuilder) -> Result<FunctionId> {
        let symbols = &mut builder.symbols;
        let name = symbols.string_lossy(self.text(row, "name")?);
        let file = Some(symbols.string_lossy(self.text(row, "module")?));
        let line = self.count(row, "lineno").ok().and_then(|line| line.try_into().ok());
        let function = symbols.add_function(Function { name, file, line, object: None });
        let location = symbols.add_location(Location::within(function));
        builder.add_self(location, 0, self.time(row, "tsub")?)?;
        builder.add_total(function, 0, Figure::exact(self.time(row, "ttot")?))?;
        builder.add_summary(function, self.calls(row)?)?;
        Ok(function)
    }

    fn rows(&self, collection: Value<'a>) -> Result<&'g [Value<'a>]> {
        let rows = self.graph.items(self.attribute(collection, "_as_list")?);
        let rows = rows.filter(|rows| rows.len() <= self.budget.get());
        let rows = rows.ok_or_else(|| not_ystat("a list of its own in each collection"))?;
        self.budget.set(self.budget.get() - rows.len());
        Ok(rows)
    }

    fn calls(&self, row: Value<'a>) -> Result<Summary> {
        let (calls, primitive) = (self.count(row, "ncall")?, self.count(row, "nactualcall")?);
        Ok(Summary { calls: Some(calls), primitive_calls: Some(primitive), root: false })
    }

    fn attribute(&self, row: Value<'a>, name: &str) -> Result<Value<'a>> {
        self.graph.attribute(row, name).ok_or_else(|| not_ystat(&format!("the attribute {name}")))
    }

    fn text(&self, row: Value<'a>, name: &str) -> Result<&'a [u8]> {
        match self.attribute(row, name)? {
            Value::Text(text) => Ok(text),
            _ => Err(not_ystat(&format!("text in {name}"))),
        }
    }

    fn count(&self, row: Value<'a>, name: &str) -> Result<u64> {
        match self.attribute(row, name)? {
            Value::Integer(count @ 0..) => Ok(count as u64),
            _ => Err(not_ystat(&format!("a count in {name}"))),
        }
    }

    fn time(&self, row: Value<'a>, name: &str) -> Result<Cost> {
        match self.attribute(row, name)? {
            Value::Float(seconds) => Ok(self.event.cost(seconds)?),
            Value::Integer(seconds) => Ok(self.event.cost(seconds as f64)?),
            _ => Err(not_ystat(&format!("a time in {name}"))),
        }
    }
}

fn not_ystat(missing: &str) -> Error {
    Error::new(format!(
        "this pickle lacks {missing}, so it is damaged or no ystat; save one with \
         `yappi.get_func_stats().save(PATH)`"
    ))
}

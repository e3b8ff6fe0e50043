//! Small profiles for tests.

use pconv_model::{
    CallSite, Cost, EdgesBuilder, Event, Figure, Header, Identity, Location, Naming, Profile,
    StacksBuilder, Summary, Totals, Unit,
};

use crate::Runs;

/// A function as `file:line:name`, its self cost in nanoseconds, and its calls.
pub(crate) type Entry<'a> = (&'a str, Cost, u64);

/// A run like cProfile's, in which the first function calls all the others.
pub(crate) fn run(entries: &[Entry<'_>]) -> Profile {
    let mut builder = EdgesBuilder::default();
    let mut root = None;
    for &(text, cost, calls) in entries {
        let [name, line, file] = text.rsplitn(3, ':').collect::<Vec<_>>().try_into().unwrap();
        let identity = Identity { name, file: Some(file), line: line.parse().ok(), object: None };
        let function = builder.symbols.add_identity(identity);
        let place = builder.symbols.add_location(Location::within(function));
        builder.add_self(place, 0, cost).unwrap();
        builder.add_total(function, 0, Figure::exact(cost)).unwrap();
        builder
            .add_summary(function, Summary { calls: Some(calls), ..Summary::default() })
            .unwrap();
        let (from, caller) = *root.get_or_insert((place, function));
        if from != place {
            let site = builder.push_site(CallSite::new(from, function, Some(calls)));
            builder.add_site_cost(site, 0, cost).unwrap();
            builder.add_total(caller, 0, Figure::exact(cost)).unwrap();
        }
    }
    let mut header = Header::new("pstats", vec![Event::seconds("time")]);
    header.traits.naming = Naming::Python;
    builder.finish(header, Totals::Recorded, &mut Vec::new()).unwrap()
}

/// A sampled run from collapsed stacks that are separated by commas, as in `main;a 5, main;b 7`.
/// A frame may have its executing line, as in `main:12`. Names that start with `lib_` are a library's, and the others the program's own.
pub(crate) fn sampled(stacks: &str) -> Profile {
    let mut builder = StacksBuilder::default();
    for stack in stacks.split(',') {
        let (frames, cost) = stack.trim().split_once(' ').unwrap();
        let mut top = None;
        for frame in frames.split(';') {
            let (name, line) = frame.split_once(':').unwrap_or((frame, ""));
            let is_library = name.starts_with("lib_");
            let file = if is_library { "/venv/site-packages/lib/core.py" } else { "/app/main.py" };
            let identity = Identity { file: Some(file), ..Identity::named(name) };
            let frame = builder.symbols.add_frame(identity, line.parse().ok());
            top = Some(builder.child(top, frame));
        }
        builder.add(top.unwrap(), 0, cost.parse().unwrap()).unwrap();
    }
    builder.finish(Header::new("collapsed", vec![Event::new("samples", Unit::Samples)])).unwrap()
}

pub(crate) fn both(base: &[Profile], new: &[Profile]) -> Runs {
    Runs::new(base.to_vec(), new.to_vec(), None).unwrap()
}

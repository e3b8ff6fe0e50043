//! What `python -X importtime` prints: each module once it is imported, so below those it imports.
//!
//! ```text
//! import time: self [us] | cumulative | imported package
//! import time:        57 |         57 |   _codecs
//! import time:       359 |        416 | codecs
//! ```

use pconv_model::{Cost, Event, Header, Profile, StackId, StacksBuilder, Unit};
use pconv_schemas::frame::Frame;

use crate::error::excerpt;
use crate::skipped::Skipped;
use crate::{Context, Error, Place, Result, Source, frames};

const PREFIX: &str = "import time:";

struct Import<'a> {
    module: &'a str,
    /// The spaces before the name, less the one that all have.
    indent: usize,
    own: Cost,
    cumulative: Cost,
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let is_row = |line: &[u8]| line.starts_with(PREFIX.as_bytes()) && line.contains(&b'|');
    source.head_lines().take(200).any(is_row)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_text(context)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut imports = Vec::new();
    let mut skipped = Skipped::default();
    let mut whole = 0;
    let mut last_place = Place::Line(1);
    for (line, number) in text.lines().zip(1..) {
        // The program may have written the start of a line to standard error.
        let Some((_, row)) = line.split_once(PREFIX) else {
            if !line.trim().is_empty() {
                skipped.add(line.as_bytes(), || Place::Line(number));
            }
            continue;
        };
        // The heading, and with `-X importtime=2` the modules that were imported already.
        if ["self [us]", "cached"].iter().any(|start| row.trim_start().starts_with(start)) {
            continue;
        }
        last_place = Place::Line(number);
        match Import::of(row) {
            Some(import) => {
                if import.indent == 0 {
                    whole = imports.len() + 1;
                }
                imports.push(import);
            }
            None if text.trim_end().ends_with(line.trim_end()) && !text.ends_with('\n') => {
                context.damaged(Error::truncated("its last row is not whole").at(last_place))?;
            }
            None => {
                let cause =
                    format!("{} is no `self | cumulative | module`", excerpt(row.as_bytes()));
                context.damaged(Error::new(cause).at(last_place))?;
            }
        }
    }
    if whole < imports.len() {
        let error = Error::truncated("the module that imports its last ones is missing");
        context.damaged(error.at(last_place))?;
    }
    skipped.warn("that the program printed", context);

    let builder = build(&imports, context)?;
    let events = vec![Event::new("time", Unit::MICROSECONDS)];
    Ok(builder.finish(Header::new("importtime", events))?.sorted())
}

impl<'a> Import<'a> {
    fn of(row: &'a str) -> Option<Self> {
        let mut cells = row.splitn(3, '|');
        let own = cells.next()?.trim().parse().ok()?;
        let cumulative = cells.next()?.trim().parse().ok()?;
        let name = cells.next()?.strip_prefix(' ')?.trim_end();
        let module = Some(name.trim_start()).filter(|module| !module.is_empty())?;
        Some(Self { module, indent: name.len() - module.len(), own, cumulative })
    }
}

/// An import whose own imports are still being met.
struct Importer {
    indent: usize,
    stack: StackId,
    /// Its cumulative time, less its own and that of the imports so far.
    unexplained: Cost,
}

fn build(imports: &[Import<'_>], context: &mut Context) -> Result<StacksBuilder> {
    let mut builder = StacksBuilder::default();
    let mut importers: Vec<Importer> = Vec::new();
    let mut adds_up = true;
    for import in imports.iter().rev() {
        while importers.last().is_some_and(|importer| importer.indent >= import.indent) {
            importers.pop();
        }
        if let Some(importer) = importers.last_mut() {
            // Python rounds each figure up to a microsecond.
            importer.unexplained =
                importer.unexplained.saturating_sub(import.cumulative.max(1) - 1);
            adds_up &= importer.unexplained >= -1;
        }
        adds_up &= import.own >= 0;
        // The listing has no paths, so this is all that tells which package a module is in.
        let package = format!("<package {}>", import.module.split('.').next().unwrap_or_default());
        let frame = Frame { object: Some(&package), ..Frame::named(import.module) };
        let location = frames::intern(frame, &mut builder.symbols, context.options);
        let stack = builder.child(importers.last().map(|importer| importer.stack), location);
        builder.add(stack, 0, import.own.max(0))?;
        let unexplained = import.cumulative.saturating_sub(import.own);
        importers.push(Importer { indent: import.indent, stack, unexplained });
    }
    if !adds_up {
        context.warn(
            "its times do not add up, as when threads or processes import at once, so some modules \
             are under the wrong importer",
        );
    }
    Ok(builder)
}

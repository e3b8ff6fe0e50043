//! Gives the functions of compiled or bundled JavaScript their original names, files and lines.
//!
//! V8 states where each function starts in its script, by line and column. `search` finds the maps
//! that may be the script's, `fit` tells whether one is of the build that ran, and `map` and `names`
//! look the functions up. [`Originals`] keeps the answers, so only one map is in memory at a time.

mod fit;
mod map;
mod names;
mod paths;
mod script;
mod search;
mod text;

use std::collections::BTreeMap;

use foldhash::HashMap;
use pconv_model::{Location, LocationId, SymbolTable, installed_path, path_of_url};
use pconv_schemas::frame::Frame;

use self::map::{Decoded, Map, Position};
pub(crate) use self::script::Running;
use self::script::{Script, Start};
use self::search::Found;
use self::text::Text;
use crate::script_files::Unusable;
use crate::{Context, Options, frames};

/// What the functions of one V8 profile are in their sources.
#[derive(Default)]
pub(crate) struct Originals<'a> {
    /// By the URL of the script. A function that is not here stays as V8 recorded it.
    functions: HashMap<(&'a str, Start<'a>), Original>,
}

struct Original {
    name: String,
    definition: Definition,
    /// By place in the script, the original file and line, where that is certain.
    lines: HashMap<Running, Position>,
}

enum Definition {
    /// In a source file.
    Mapped(Position),
    /// The compiler or bundler added the function. It is nobody's own code, so it gets no file.
    Helper,
    /// In the script, since no map covers it.
    AsRecorded,
    /// V8's position is in compiled text that only has the name of the source file.
    Unknown,
}

impl<'a> Originals<'a> {
    /// Looks up V8's frames. Each may come with a place at which its function was seen running.
    pub(crate) fn of(
        frames: impl Iterator<Item = (Frame<'a>, Option<Running>)>,
        context: &mut Context,
    ) -> Self {
        let mut originals = Self::default();
        let Some(files) = context.script_files.as_deref() else { return originals };
        let mut scripts: BTreeMap<&str, Script<'_>> = BTreeMap::new();
        for (frame, running) in frames {
            let Some((url, start)) = frame.file.zip(Start::of(frame)) else { continue };
            if !url.starts_with("node:") {
                let script = scripts.entry(url).or_insert_with(|| Script::new(url));
                script.functions.entry(start).or_default().extend(running);
            }
        }

        for script in scripts.values() {
            let search = search::find(script, files, |found| originals.add_mapped(script, found));
            let Err(failure) = search else { continue };
            // Many packages are published minified, or without the maps that they link to. Their
            // cost is charged to the right package all the same.
            if installed_path(&script.path).is_some() {
                continue;
            }
            let is_compiled_in_memory = script.is_compiled_in_memory(failure.recorded.as_deref());
            let is_generated = is_compiled_in_memory || script.is_minified();
            if is_generated {
                originals.add_without_lines(script, is_compiled_in_memory);
            }
            if is_generated || failure.unusable.is_some() {
                context.evidence.generated_files.insert(path_of_url(script.url).into_owned());
            }
            if let Some(unusable) = failure.unusable {
                context.unusable_maps.insert(script.path.clone(), unusable);
            }
        }
        originals
    }

    /// Looks a script's functions up in a map, if the map can be read and fits.
    fn add_mapped(&mut self, script: &Script<'a>, found: Found<'_>) -> Result<(), Unusable> {
        let text = found.script.map(Text::new);
        let decoded = Decoded::parse(found.json).map_err(Unusable::Damaged)?;
        let map = Map::new(&decoded, &found.base);
        if !fit::fits(script, text.as_ref(), &map, found.is_guess) {
            return Err(Unusable::OtherBuild);
        }
        for (&start, places) in &script.functions {
            let definition = match map.definition(start) {
                Some(position) => Definition::Mapped(position),
                None if map.is_outside(start) => Definition::Helper,
                None if script.has_name_of_source() => Definition::Unknown,
                None => Definition::AsRecorded,
            };
            let mut lines = HashMap::default();
            for &running in places {
                if let Some(position) = map.executing_line(start, running, text.as_ref()) {
                    lines.insert(running, position);
                }
            }
            let name = names::original(start, &map).unwrap_or_else(|| start.name.to_owned());
            self.functions.insert((script.url, start), Original { name, definition, lines });
        }
        Ok(())
    }

    /// Drops the executing lines of a script without a map, where they would mislead.
    fn add_without_lines(&mut self, script: &Script<'a>, is_compiled_in_memory: bool) {
        for &start in script.functions.keys() {
            let definition =
                if is_compiled_in_memory { Definition::Unknown } else { Definition::AsRecorded };
            let name = start.name.to_owned();
            let original = Original { name, definition, lines: HashMap::default() };
            self.functions.insert((script.url, start), original);
        }
    }

    /// Interns one of the frames that were looked up, as it is in its source.
    pub(crate) fn intern(
        &self,
        recorded: Frame<'a>,
        running: Option<Running>,
        symbols: &mut SymbolTable,
        options: Options,
    ) -> LocationId {
        let key = recorded.file.zip(Start::of(recorded));
        let Some(original) = key.and_then(|key| self.functions.get(&key)) else {
            let line = running.map(|running| running.line);
            return frames::intern(Frame { line, ..recorded }, symbols, options);
        };
        let mut frame = Frame { name: &original.name, ..recorded };
        match &original.definition {
            Definition::Mapped(position) => {
                frame.file = Some(&position.file);
                frame.defined_on = Some(position.line);
                frame.column = Some(position.column);
            }
            Definition::Helper => frame = Frame::named(&original.name),
            Definition::AsRecorded => {}
            Definition::Unknown => frame.defined_on = None,
        }
        let function = frames::function(frame, symbols);
        let mut location = Location::within(symbols.add_function(function));
        if let Some(position) = running.and_then(|running| original.lines.get(&running)) {
            location.line = Some(position.line);
            // The top level of a bundle runs lines of many files.
            location.file =
                Some(symbols.string(&position.file)).filter(|&file| Some(file) != function.file);
        }
        symbols.add_location(location)
    }
}

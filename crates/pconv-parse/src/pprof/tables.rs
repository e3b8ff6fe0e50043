//! Turns a sample's location ids into frames.

use std::ops::Range;

use foldhash::HashMap;
use pconv_model::{Identity, LocationId, MAX_STACK_DEPTH, SymbolTable};
use pconv_schemas::pprof::{Function, Location, Mapping, Profile, QUALIFIED_NAMES};
use regex::Regex;

use crate::native::unnamed_in;
use crate::{Error, Options, Result};

/// A frame, which is interned when a sample first keeps it.
struct Frame<'a> {
    /// With an empty name where the address has no symbol.
    identity: Identity<'a>,
    line: Option<u32>,
    /// The file of `line`, where it is not the function's own.
    other_file: Option<&'a str>,
    is_dropped: bool,
    id: Option<LocationId>,
}

impl Frame<'_> {
    fn intern(&self, symbols: &mut SymbolTable) -> LocationId {
        let name = match self.identity.name {
            "" => &unnamed_in(self.identity.object),
            name => name,
        };
        let function = symbols.add_identity(Identity { name, ..self.identity });
        let file = self.other_file.map(|file| symbols.string(file));
        symbols.add_location(pconv_model::Location {
            function,
            file,
            line: self.line,
            context: None,
        })
    }
}

pub(super) struct Tables<'a> {
    profile: &'a Profile,
    options: Options,
    mappings: HashMap<u64, &'a Mapping>,
    functions: HashMap<u64, &'a Function>,
    locations: HashMap<u64, &'a Location>,
    /// By name and start line, the file that stands for a Go function.
    go_files: HashMap<(&'a str, i64), &'a str>,
    has_qualified_names: bool,
    drop: Option<Regex>,
    keep: Option<Regex>,
    /// By location id, its part of `frames`, outermost first.
    resolved: HashMap<u64, Range<usize>>,
    frames: Vec<Frame<'a>>,
}

impl<'a> Tables<'a> {
    pub(super) fn new(profile: &'a Profile, options: Options) -> Result<Self> {
        let pattern = |index| {
            let Some(pattern) = optional(string(profile, index)?) else { return Ok(None) };
            let bad = |_| Error::new("its pattern of frames to drop is no regular expression");
            Regex::new(&format!("^({pattern})$")).map(Some).map_err(bad)
        };
        Ok(Self {
            profile,
            options,
            mappings: profile.mapping.iter().map(|mapping| (mapping.id, mapping)).collect(),
            functions: profile.function.iter().map(|function| (function.id, function)).collect(),
            locations: profile.location.iter().map(|location| (location.id, location)).collect(),
            go_files: go_files(profile),
            has_qualified_names: has_comment(profile, QUALIFIED_NAMES),
            drop: pattern(profile.drop_frames)?,
            keep: pattern(profile.keep_frames)?,
            resolved: HashMap::default(),
            frames: Vec::new(),
        })
    }

    /// Fills `stack`, outermost first, from location ids that are innermost first.
    pub(super) fn stack(
        &mut self,
        ids: &[u64],
        symbols: &mut SymbolTable,
        stack: &mut Vec<LocationId>,
    ) -> Result<()> {
        stack.clear();
        // As in pprof, frames are dropped only below one that stays, so that no stack is emptied.
        let mut has_kept_frame = false;
        for &id in ids.iter().rev() {
            let range = match self.resolved.get(&id) {
                Some(range) => range.clone(),
                None => self.resolve(id)?,
            };
            for frame in &mut self.frames[range] {
                if frame.is_dropped && has_kept_frame {
                    return Ok(());
                }
                has_kept_frame |= !frame.is_dropped;
                let id = frame.id.unwrap_or_else(|| frame.intern(symbols));
                stack.push(*frame.id.insert(id));
            }
            if stack.len() > MAX_STACK_DEPTH as usize {
                return Err(pconv_model::Error::TooDeep.into());
            }
        }
        Ok(())
    }

    fn resolve(&mut self, id: u64) -> Result<Range<usize>> {
        let text = |index| string(self.profile, index);
        let number = |line: i64| u32::try_from(line).ok().filter(|&line| line > 0);
        let location = *self.locations.get(&id).ok_or_else(|| missing("location", id))?;
        let mapping = self.mappings.get(&location.mapping_id);
        let object = optional(text(mapping.map_or(0, |mapping| mapping.filename))?);
        let start = self.frames.len();
        for line in location.line.iter().rev() {
            let function = match self.functions.get(&line.function_id) {
                Some(&&function) => function,
                None if line.function_id == 0 => Function::default(),
                None => return Err(missing("function", line.function_id)),
            };
            let name = match (text(function.name)?, text(function.system_name)?) {
                (name, "") => name,
                (name, own) if name.is_empty() || self.has_qualified_names => own,
                (name, _) => name,
            };
            let line_file = optional(text(function.filename)?);
            let file = self.go_files.get(&(name, function.start_line)).copied().or(line_file);
            let line = number(line.line).filter(|_| !self.options.functions_only);
            self.frames.push(Frame {
                identity: Identity { name, file, line: number(function.start_line), object },
                line,
                other_file: line_file.filter(|_| line.is_some() && line_file != file),
                is_dropped: self.is_dropped(name),
                id: None,
            });
        }
        if location.line.is_empty() {
            let identity = Identity { object, ..Identity::default() };
            self.frames.push(Frame {
                identity,
                line: None,
                other_file: None,
                is_dropped: false,
                id: None,
            });
        }
        self.resolved.insert(id, start..self.frames.len());
        Ok(start..self.frames.len())
    }

    fn is_dropped(&self, name: &str) -> bool {
        let matches = |pattern: &Option<Regex>| {
            pattern.as_ref().is_some_and(|pattern| pattern.is_match(without_parameters(name)))
        };
        matches(&self.drop) && !matches(&self.keep)
    }
}

/// Go gives a function an entry for each file that its code came from, as for a package's `init`.
/// Its names hold their package, so equal ones are one function. In other languages they are not.
fn go_files(profile: &Profile) -> HashMap<(&str, i64), &str> {
    let mut files: HashMap<(&str, i64), &str> = HashMap::default();
    for function in &profile.function {
        if let (Ok(name), Ok(file)) =
            (string(profile, function.name), string(profile, function.filename))
            && file.ends_with(".go")
        {
            // The choice must not depend on the order of the samples.
            let first = files.entry((name, function.start_line)).or_insert(file);
            *first = file.min(first);
        }
    }
    files
}

pub(super) fn has_comment(profile: &Profile, comment: &str) -> bool {
    profile.comment.iter().any(|&index| string(profile, index).is_ok_and(|text| text == comment))
}

/// The part of a name that pprof matches `drop_frames` against.
fn without_parameters(name: &str) -> &str {
    let name = name.strip_prefix('.').unwrap_or(name);
    let opens_parameters = |&at: &usize| {
        let is_call_operator = name[..at].ends_with("operator") && name[at..].starts_with("()");
        !is_call_operator && !name[at..].starts_with("(anonymous namespace)")
    };
    name.match_indices('(').map(|(at, _)| at).find(opens_parameters).map_or(name, |at| &name[..at])
}

pub(super) fn string(profile: &Profile, index: i64) -> Result<&str> {
    match usize::try_from(index).ok().and_then(|index| profile.string_table.get(index)) {
        Some(text) => Ok(text),
        None if index == 0 => Ok(""),
        None => Err(missing("string", index)),
    }
}

fn optional(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// A file that is cut between two fields is still valid protobuf, so this is its only sign.
fn missing(what: &str, id: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} {id} is missing, so the file is truncated or damaged"))
}

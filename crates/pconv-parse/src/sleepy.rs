//! Very Sleepy's captures: a zip archive of text files.
//!
//! `Symbols.txt` has lines of `id "module" "function" "file" line`. `Callstacks.txt` has lines of
//! seconds and ids, innermost first; where there is a `Threads.txt`, the ids have a line of their
//! own, and the next has pairs of a thread and its seconds.

use std::io::Cursor;

use foldhash::HashMap;
use pconv_model::{
    Event, Header, Identity, Location, LocationId, Profile, Sample, SampleSink, Thread,
};
use zip::ZipArchive;

use crate::error::excerpt;
use crate::{Context, Error, Place, Result, Source};

const SYMBOLS: &str = "Symbols.txt";
const STACKS: &str = "Callstacks.txt";

/// Any zip archive: the list of its files is at its end.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.head().starts_with(b"PK\x03\x04")
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let is_zip = sniff(&source);
    let bytes = source.read_bytes(context)?;
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(|error| {
        if !is_zip {
            return Error::new("this is no zip archive, as Very Sleepy's captures are");
        }
        let how = format!("its zip archive has no whole list of files ({error})");
        Error::truncated(how).at(Place::Byte(bytes.len() as u64))
    })?;
    let mut file = |name| read_file(&mut archive, name, context);
    let (Some(symbols), Some(stacks)) = (file(SYMBOLS)?, file(STACKS)?) else {
        return Err(Error::new(
            "this zip archive is no capture of Very Sleepy; unpack it and pass the profile",
        ));
    };
    let has_threads = file("Threads.txt")?.is_some();
    let stats = file("Stats.txt")?.unwrap_or_default();
    let command = stats.lines().find_map(|line| line.strip_prefix("Filename: ")).map(str::to_owned);

    let mut reader = Reader::new(&symbols, context)?;
    let mut lines = stacks.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let read = match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
            _ if has_threads => {
                let pairs = lines.next().map(|(pairs, _)| pairs).unwrap_or_default();
                let words: Vec<&str> = pairs.split_whitespace().collect();
                words.chunks(2).try_for_each(|pair| {
                    reader.add(line, pair.get(1).unwrap_or(&""), Some(pair[0]))
                })
            }
            ("", _) => Ok(()),
            (seconds, ids) => reader.add(ids, seconds, None),
        };
        read.or_else(|error| context.damaged(Error::new(format!("{STACKS}:{number}: {error}"))))?;
    }
    let header = Header { command, ..Header::new("sleepy", vec![reader.event]) };
    Ok(reader.sink.finish(header)?.sorted())
}

/// Some versions write the names in lower case.
fn read_file(
    archive: &mut ZipArchive<Cursor<&[u8]>>,
    name: &str,
    context: &mut Context,
) -> Result<Option<String>> {
    let is_it = |found: &str| found.eq_ignore_ascii_case(name);
    let Some(index) = archive.file_names().position(|found| found.is_ok_and(|f| is_it(&f))) else {
        return Ok(None);
    };
    let damaged = |cause: String| Error::new(format!("{name} in its zip archive: {cause}"));
    let file = archive.by_index(index).map_err(|error| damaged(error.to_string()))?;
    let text = Source::open(file, 0).and_then(|source| source.read_text(context));
    Ok(Some(String::from_utf8_lossy(&text.map_err(|e| damaged(e.to_string()))?).into_owned()))
}

struct Symbol {
    module: String,
    name: String,
    file: String,
    line: u32,
    location: Option<LocationId>,
}

impl Symbol {
    /// The id and the rest.
    fn parse(line: &str) -> Option<(&str, Self)> {
        let (id, mut rest) = line.trim().split_once(' ')?;
        // Escapes came with the version that has addresses for ids.
        let has_escapes = id.starts_with("0x");
        let mut quoted = || {
            let (mut text, mut chars) =
                (String::new(), rest.trim_start().strip_prefix('"')?.chars());
            loop {
                match chars.next()? {
                    '"' => break,
                    '\\' if has_escapes && chars.as_str().starts_with(['\\', '"']) => {
                        text.extend(chars.next());
                    }
                    other => text.push(other),
                }
            }
            rest = chars.as_str();
            Some(text)
        };
        let (module, name, file) = (quoted()?, quoted()?, quoted()?);
        Some((id, Self { module, name, file, line: rest.trim().parse().ok()?, location: None }))
    }
}

fn known(text: &str) -> Option<&str> {
    Some(text).filter(|text| !matches!(*text, "" | "[unknown]"))
}

struct Reader<'a> {
    symbols: HashMap<&'a str, Symbol>,
    /// By module and name, the file of its first address. Others are of inlined code.
    files: HashMap<(String, String), String>,
    keeps_lines: bool,
    sink: SampleSink,
    event: Event,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, context: &mut Context) -> Result<Self> {
        let (mut symbols, mut files) = (HashMap::default(), HashMap::default());
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let Some((id, symbol)) = Symbol::parse(line) else {
                let line = excerpt(line.as_bytes());
                context.damaged(Error::new(format!("{SYMBOLS}:{number}: no symbol: {line}")))?;
                continue;
            };
            if known(&symbol.file).is_some() {
                let key = (symbol.module.clone(), symbol.name.clone());
                files.entry(key).or_insert_with(|| symbol.file.clone());
            }
            symbols.insert(id, symbol);
        }
        let (keeps_lines, event) = (!context.options.functions_only, Event::seconds("time"));
        Ok(Self { symbols, files, keeps_lines, sink: context.sample_sink(), event })
    }

    fn add(&mut self, ids: &str, seconds: &str, thread: Option<&str>) -> Result<()> {
        let no_time = |_| Error::new(format!("{} is no time", excerpt(seconds.as_bytes())));
        let cost = self.event.cost(seconds.replace(',', ".").parse().map_err(no_time)?)?;
        let frames = ids.split_whitespace().map(|id| self.frame(id));
        let frames = frames.collect::<Result<Vec<_>>>()?;
        let thread = thread.map(|id| self.sink.thread(Thread::new(None, Some(id))));
        let stack = self.sink.stacks.stack(frames.into_iter().rev());
        Ok(self.sink.add(Sample { thread, ..Sample::of(stack) }, &[(0, cost)])?)
    }

    fn frame(&mut self, id: &str) -> Result<LocationId> {
        let missing = || Error::new(format!("{} is not in {SYMBOLS}", excerpt(id.as_bytes())));
        let Symbol { module, name, file, line, location } =
            self.symbols.get_mut(id).ok_or_else(missing)?;
        Ok(*location.get_or_insert_with(|| {
            let own_file = self.files.get(&(module.clone(), name.clone())).map(String::as_str);
            let table = &mut self.sink.stacks.symbols;
            let identity = Identity { name, file: own_file, line: None, object: known(module) };
            let line = Some(*line).filter(|&line| line > 0 && self.keeps_lines);
            let inlined = known(file).filter(|&file| line.is_some() && Some(file) != own_file);
            let (function, file) = (table.add_identity(identity), inlined.map(|f| table.string(f)));
            table.add_location(Location { file, ..Location::at(function, line) })
        }))
    }
}

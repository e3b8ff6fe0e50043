//! The name of a function in debug information, and the place of its definition.
//!
//! addr2line gives the entry of each function at an address. That entry mostly says little, and
//! refers to another for what all inlined copies share, which may refer to a declaration in a class.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use addr2line::gimli::{self, AttributeValue, DebugInfoOffset, UnitOffset};
use foldhash::HashMap;
use pconv_model::{demangled_without_parameters, is_absolute};

use super::source_frame::SourceFunction;

pub(super) type Slice<'a> = gimli::EndianSlice<'a, gimli::RunTimeEndian>;
pub(super) type Dwarf<'a> = gimli::Dwarf<Slice<'a>>;
pub(super) type UnitHeader<'a> = gimli::UnitHeader<Slice<'a>>;

/// Compilers chain three or four entries. The limit ends a circle in a damaged file.
const MAX_REFERENCES: usize = 16;
/// How many namespaces, classes and functions around a function go into its name.
const MAX_SCOPES: usize = 64;

/// Where an entry is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    is_in_shared_file: bool,
    offset: usize,
}

struct Unit<'d, 'a> {
    dwarf: &'d Dwarf<'a>,
    parsed: gimli::Unit<Slice<'a>>,
    start: Place,
}

/// A namespace, class or function, which other entries lie in.
struct Scope {
    entries: Range<usize>,
    /// In the same list.
    parent: Option<usize>,
}

/// What a chain of entries says of a function. The first to say something holds.
#[derive(Default)]
struct Facts<'a> {
    linkage_name: Option<Slice<'a>>,
    /// With the entry that has it.
    name: Option<(Slice<'a>, Place)>,
    file: Option<Arc<str>>,
    line: Option<u32>,
}

pub(super) struct Declarations<'d, 'a> {
    dwarf: &'d Dwarf<'a>,
    headers: &'d [UnitHeader<'a>],
    shared_headers: Vec<UnitHeader<'a>>,
    keep_mangled: bool,
    /// These two are by the start of the unit.
    units: HashMap<Place, Rc<Unit<'d, 'a>>>,
    scopes: HashMap<Place, Vec<Scope>>,
    /// By the entry that addr2line gave, and by the one that all inlined copies share.
    functions: HashMap<Place, SourceFunction>,
    paths: HashMap<String, Arc<str>>,
}

impl<'d, 'a> Declarations<'d, 'a> {
    pub(super) fn new(
        dwarf: &'d Dwarf<'a>,
        headers: &'d [UnitHeader<'a>],
        keep_mangled: bool,
    ) -> Self {
        let shared_units = dwarf.sup().into_iter().flat_map(|shared| shared.units());
        Self {
            dwarf,
            headers,
            shared_headers: shared_units.map_while(Result::ok).collect(),
            keep_mangled,
            units: HashMap::default(),
            scopes: HashMap::default(),
            functions: HashMap::default(),
            paths: HashMap::default(),
        }
    }

    /// The function of an entry. Its name is empty if there is no entry, or if that has none.
    pub(super) fn function(
        &mut self,
        entry: Option<DebugInfoOffset>,
    ) -> gimli::Result<SourceFunction> {
        let Some(DebugInfoOffset(offset)) = entry else {
            return Ok(SourceFunction { name: "".into(), file: None, line: None });
        };
        let place = Place { is_in_shared_file: false, offset };
        if let Some(known) = self.functions.get(&place) {
            return Ok(known.clone());
        }
        let (unit, offset) = self.unit_of(place)?;
        let origin = unit.parsed.entry(offset)?.attr_value(gimli::DW_AT_abstract_origin);
        let origin = origin.and_then(|value| self.target(value, &unit)).unwrap_or(place);
        let function = match self.functions.get(&origin) {
            Some(known) => known.clone(),
            None => self.read_function(origin)?,
        };
        self.functions.extend([(origin, function.clone()), (place, function.clone())]);
        Ok(function)
    }

    /// The one spelling of a path. Each unit may reach a header through another `..`.
    pub(super) fn path(&mut self, path: &str) -> Arc<str> {
        if let Some(known) = self.paths.get(path) {
            return Arc::clone(known);
        }
        let tidy: Arc<str> = without_dots(path).into();
        self.paths.insert(path.to_owned(), Arc::clone(&tidy));
        tidy
    }

    fn read_function(&mut self, place: Place) -> gimli::Result<SourceFunction> {
        let Facts { linkage_name, name, mut file, mut line } = self.facts(place)?;
        // GCC says where a lambda is only in the class that it makes for it.
        if file.is_none()
            && let Some((_, place)) = name.filter(|(name, _)| name.starts_with(b"operator"))
            && let Some(&class) = self.scopes_around(place)?.first()
        {
            Facts { file, line, .. } = self.facts(class)?;
        }
        let name = match (linkage_name.map(|name| name.to_string_lossy()), name) {
            (Some(mangled), _) if self.keep_mangled => mangled.into_owned(),
            (Some(mangled), name) => match demangled_without_parameters(&mangled) {
                Some(demangled) => demangled,
                // In C it is an alias for the linker, such as `__GI_strlen`.
                None => name.map_or(mangled, |(name, _)| name.to_string_lossy()).into_owned(),
            },
            (None, Some((name, place))) => self.qualified(&name.to_string_lossy(), place)?,
            (None, None) => String::new(),
        };
        Ok(SourceFunction { name: name.into(), line: line.filter(|_| file.is_some()), file })
    }

    fn facts(&mut self, start: Place) -> gimli::Result<Facts<'a>> {
        let mut facts = Facts::default();
        let mut next = Some(start);
        for _ in 0..MAX_REFERENCES {
            let Some(place) = next.take() else { break };
            let (unit, offset) = self.unit_of(place)?;
            for attribute in unit.parsed.entry(offset)?.attrs() {
                match (attribute.name(), attribute.value()) {
                    (gimli::DW_AT_linkage_name | gimli::DW_AT_MIPS_linkage_name, value) => {
                        facts.linkage_name = facts.linkage_name.or(unit.text(value));
                    }
                    (gimli::DW_AT_name, value) => {
                        facts.name = facts.name.or(unit.text(value).map(|name| (name, place)));
                    }
                    (gimli::DW_AT_decl_file, AttributeValue::FileIndex(index))
                        if facts.file.is_none() =>
                    {
                        facts.file = unit.file(index).map(|path| self.path(&path));
                    }
                    (gimli::DW_AT_decl_line, value) if facts.line.is_none() => {
                        let line = value.udata_value().and_then(|it| u32::try_from(it).ok());
                        facts.line = line.filter(|&line| line > 0);
                    }
                    (gimli::DW_AT_abstract_origin | gimli::DW_AT_specification, value) => {
                        next = self.target(value, &unit);
                    }
                    _ => {}
                }
            }
        }
        Ok(facts)
    }

    /// A name with its namespaces and classes. GCC gives no linkage name to what other files cannot
    /// call, such as a lambda and every template that is given one.
    fn qualified(&mut self, name: &str, place: Place) -> gimli::Result<String> {
        let mut parts = vec![name.to_owned()];
        for scope in self.scopes_around(place)? {
            let facts = self.facts(scope)?;
            let mangled = facts.linkage_name.map(|name| name.to_string_lossy());
            if let Some(whole) = mangled.and_then(|name| demangled_without_parameters(&name)) {
                parts.push(whole);
                break;
            }
            let (unit, offset) = self.unit_of(scope)?;
            let is_namespace = unit.parsed.entry(offset)?.tag() == gimli::DW_TAG_namespace;
            parts.push(match facts.name {
                Some((name, _)) => name.to_string_lossy().into_owned(),
                None if is_namespace => "(anonymous namespace)".to_owned(),
                None if name.starts_with("operator()") => "{lambda}".to_owned(),
                None => "{unnamed type}".to_owned(),
            });
        }
        parts.reverse();
        Ok(parts.join("::"))
    }

    /// The namespaces, classes and functions that an entry lies in, innermost first.
    fn scopes_around(&mut self, place: Place) -> gimli::Result<Vec<Place>> {
        let (unit, UnitOffset(offset)) = self.unit_of(place)?;
        let scopes = match self.scopes.entry(unit.start) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(unit.scopes()?),
        };
        let last_begun = scopes.partition_point(|it| it.entries.start < offset).checked_sub(1);
        let outwards = std::iter::successors(last_begun, |&index| scopes[index].parent);
        let ranges = outwards.take(MAX_SCOPES).map(|index| &scopes[index].entries);
        Ok(ranges.filter(|it| it.contains(&offset)).map(|it| unit.place(it.start)).collect())
    }

    /// The entry that an attribute refers to.
    fn target(&self, value: AttributeValue<Slice<'a>>, unit: &Unit<'_, 'a>) -> Option<Place> {
        match value {
            AttributeValue::UnitRef(offset) => Some(unit.place(offset.0)),
            AttributeValue::DebugInfoRef(offset) => Some(Place { offset: offset.0, ..unit.start }),
            AttributeValue::DebugInfoRefSup(offset) if self.dwarf.sup().is_some() => {
                Some(Place { is_in_shared_file: true, offset: offset.0 })
            }
            _ => None,
        }
    }

    /// The unit that an entry lies in, and its offset there.
    fn unit_of(&mut self, place: Place) -> gimli::Result<(Rc<Unit<'d, 'a>>, UnitOffset)> {
        let missing = gimli::Error::NoEntryAtGivenOffset(place.offset as u64);
        let (dwarf, headers) = match self.dwarf.sup() {
            Some(shared) if place.is_in_shared_file => (shared, &self.shared_headers[..]),
            _ => (self.dwarf, self.headers),
        };
        let started = headers.partition_point(|header| header.offset().0 <= place.offset);
        let header = headers[..started].last().ok_or(missing)?;
        let offset = DebugInfoOffset(place.offset).to_unit_offset(header).ok_or(missing)?;
        let start = Place { offset: header.offset().0, ..place };
        let unit = match self.units.entry(start) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(Rc::new(Unit { dwarf, parsed: dwarf.unit(*header)?, start }))
            }
        };
        Ok((Rc::clone(unit), offset))
    }
}

impl<'a> Unit<'_, 'a> {
    fn place(&self, offset: usize) -> Place {
        Place { offset: self.start.offset.saturating_add(offset), ..self.start }
    }

    fn text(&self, value: AttributeValue<Slice<'a>>) -> Option<Slice<'a>> {
        self.dwarf.attr_string(&self.parsed, value).ok()
    }

    /// The path of a source file, put together as addr2line does it.
    fn file(&self, index: u64) -> Option<String> {
        let header = self.parsed.line_program.as_ref()?.header();
        // Before version 5, the number 0 stands for no file.
        let file = header.file(index).filter(|_| index > 0 || header.version() >= 5)?;
        let folder = file.directory(header).filter(|_| file.directory_index() != 0);
        let folder = folder.and_then(|folder| self.text(folder));
        let mut path = String::new();
        for part in [self.parsed.comp_dir, folder, Some(self.text(file.path_name())?)] {
            let Some(part) = part.map(|part| part.to_string_lossy()) else { continue };
            if is_absolute(&part) {
                path.clear();
            } else if !path.is_empty() && !path.ends_with('/') {
                path.push('/');
            }
            path.push_str(&part);
        }
        Some(path)
    }

    /// All its scopes, in the order of their starts.
    fn scopes(&self) -> gimli::Result<Vec<Scope>> {
        const SCOPES: [gimli::DwTag; 5] = [
            gimli::DW_TAG_namespace,
            gimli::DW_TAG_class_type,
            gimli::DW_TAG_structure_type,
            gimli::DW_TAG_union_type,
            gimli::DW_TAG_subprogram,
        ];
        const C: [gimli::DwLang; 5] = [
            gimli::DW_LANG_C,
            gimli::DW_LANG_C89,
            gimli::DW_LANG_C99,
            gimli::DW_LANG_C11,
            gimli::DW_LANG_C17,
        ];
        let mut scopes: Vec<Scope> = Vec::new();
        // C has no linkage names at all, and nothing to put before a name.
        let root = self.parsed.entry(self.parsed.header.root_offset())?;
        if let Some(AttributeValue::Language(language)) = root.attr_value(gimli::DW_AT_language)
            && C.contains(&language)
        {
            return Ok(scopes);
        }
        // The scopes that have not ended, each with its depth.
        let mut open: Vec<(usize, isize)> = Vec::new();
        let mut entries = self.parsed.entries_raw(None)?;
        while !entries.is_empty() {
            let (offset, depth) = (entries.next_offset().0, entries.next_depth());
            while let Some((ended, _)) = open.pop_if(|(_, its_depth)| *its_depth >= depth) {
                scopes[ended].entries.end = offset;
            }
            let Some(abbreviation) = entries.read_abbreviation()? else { continue };
            if abbreviation.has_children() && SCOPES.contains(&abbreviation.tag()) {
                let parent = open.last().map(|&(index, _)| index);
                open.push((scopes.len(), depth));
                scopes.push(Scope { entries: offset..usize::MAX, parent });
            }
            entries.skip_attributes(abbreviation.attributes())?;
        }
        Ok(scopes)
    }
}

/// An absolute path with its `.` and `..` worked out. A relative one stays as it is, since nothing
/// is known of the folder that it starts in.
fn without_dots(path: &str) -> String {
    if !path.starts_with('/') || !path.contains("/.") {
        return path.to_owned();
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_absolute_paths_lose_their_dots() {
        assert_eq!(without_dots("/app/build/../src/./.hidden/a.h"), "/app/src/.hidden/a.h");
        assert_eq!(without_dots("./csu/../csu/libc-start.c"), "./csu/../csu/libc-start.c");
    }
}

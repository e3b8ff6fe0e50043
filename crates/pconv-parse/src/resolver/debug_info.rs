//! Finds the functions and lines at addresses, in the DWARF debug information of a binary.
//!
//! Debug information is divided into units, about one for each source file that was compiled. A
//! profile touches few of them, and the others are never parsed.

use std::sync::Arc;

use addr2line::gimli::{self, DebugAbbrev, DebugAbbrevOffset, DebugInfoOffset, EndianSlice};
use foldhash::HashSet;
use rayon::prelude::*;

use super::declarations::{Declarations, Dwarf, Slice, UnitHeader};
use super::elf::ElfFile;
use super::ranges::Ranges;
use super::source_frame::SourceFrame;

/// The sections that say where code came from. The others, which say where variables are, are not
/// even unpacked.
const SECTIONS: [&str; 10] = [
    ".debug_info",
    ".debug_line",
    ".debug_abbrev",
    ".debug_str",
    ".debug_addr",
    ".debug_aranges",
    ".debug_line_str",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_str_offsets",
];

/// Each thread parses the units of its own addresses, which only pays off with this many of them.
const MIN_ADDRESSES_OF_A_THREAD: usize = 256;

/// The frames at each address, outermost first, or `None` where the information is damaged.
///
/// The outermost frame has an empty name if only its line is known.
pub(super) fn look_up(
    file: &ElfFile,
    shared: Option<&ElfFile>,
    addresses: &[u64],
    keep_mangled: bool,
) -> Vec<Option<Vec<SourceFrame>>> {
    SECTIONS.par_iter().with_max_len(1).for_each(|name| {
        file.section(name).map(|section| section.bytes());
    });
    let Some(info) = DebugInfo::new(file, shared, keep_mangled) else {
        return vec![None; addresses.len()];
    };
    let share = addresses.len().div_ceil(rayon::current_num_threads());
    let parts = addresses.par_chunks(share.max(MIN_ADDRESSES_OF_A_THREAD));
    parts.flat_map_iter(|part| info.look_up(part)).collect()
}

struct DebugInfo<'a> {
    file: &'a ElfFile,
    shared: Option<&'a ElfFile>,
    /// With all its units.
    whole: Dwarf<'a>,
    headers: Vec<UnitHeader<'a>>,
    /// The unit that each range of addresses is in, as far as the file has such an index.
    index: Ranges<DebugInfoOffset>,
    indexed_units: HashSet<DebugInfoOffset>,
    keep_mangled: bool,
}

impl<'a> DebugInfo<'a> {
    fn new(file: &'a ElfFile, shared: Option<&'a ElfFile>, keep_mangled: bool) -> Option<Self> {
        let whole = load(file, shared)?;
        let headers = whole.units().collect::<Result<_, _>>().ok()?;
        let mut index = Ranges::default();
        let mut indexed_units = HashSet::default();
        for header in whole.debug_aranges.headers() {
            let header = header.ok()?;
            indexed_units.insert(header.debug_info_offset());
            // The linker leaves the address 0 in the entries of the code that it dropped.
            for entry in header.entries().map_while(Result::ok).filter(|it| it.address() != 0) {
                index.insert(entry.range().begin..entry.range().end, header.debug_info_offset());
            }
        }
        Some(Self { file, shared, whole, headers, index, indexed_units, keep_mangled })
    }

    fn look_up(&self, addresses: &[u64]) -> Vec<Option<Vec<SourceFrame>>> {
        let mut found = vec![None; addresses.len()];
        let mut declarations = Declarations::new(&self.whole, &self.headers, self.keep_mangled);
        // After link-time optimisation, a unit may refer to any other. Its lookups fail at first,
        // and are made again with all the units.
        for dwarf in [self.with_units_of(addresses), load(self.file, self.shared)] {
            if found.iter().all(Option::is_some) {
                break;
            }
            let Some(Ok(context)) = dwarf.map(addr2line::Context::from_dwarf) else { continue };
            for (frames, &address) in found.iter_mut().zip(addresses) {
                if frames.is_none() {
                    *frames = frames_at(address, &context, &mut declarations).ok();
                }
            }
        }
        // addr2line passes over a unit whose start is damaged, as if it had no code.
        for (frames, &address) in found.iter_mut().zip(addresses) {
            if frames.as_ref().is_some_and(Vec::is_empty)
                && let Some((_, unit)) = self.index.get(address)
                && self.whole.unit_header(unit).and_then(|it| self.whole.unit(it)).is_err()
            {
                *frames = None;
            }
        }
        found
    }

    /// The debug information with only the units that may hold these addresses.
    ///
    /// addr2line parses the start of every unit, which for the 4,000 of glibc takes longer than all
    /// the lookups. But it skips a unit that has no table of abbreviations, so it is given only the
    /// tables of the units that are wanted.
    fn with_units_of(&self, addresses: &[u64]) -> Option<Dwarf<'a>> {
        let hit: HashSet<Option<DebugInfoOffset>> =
            addresses.iter().map(|&address| Some(self.index.get(address)?.1)).collect();
        let mut tables: HashSet<DebugAbbrevOffset> = HashSet::default();
        for header in &self.headers {
            let indexed = header.debug_info_offset().filter(|it| self.indexed_units.contains(it));
            if hit.contains(&indexed) {
                tables.insert(header.debug_abbrev_offset());
            }
        }
        let mut dwarf = load(self.file, self.shared)?;
        for offset in tables {
            if let Ok(table) = dwarf.debug_abbrev.abbreviations(offset) {
                dwarf.abbreviations_cache.set::<Slice<'a>>(offset, Arc::new(table));
            }
        }
        dwarf.debug_abbrev = DebugAbbrev::new(&[], self.file.endian);
        Some(dwarf)
    }
}

/// `None` if a section is damaged.
fn load<'a>(file: &'a ElfFile, shared: Option<&'a ElfFile>) -> Option<Dwarf<'a>> {
    let sections_of = |file: &'a ElfFile| {
        Dwarf::load(|id| {
            let section = file.section(id.name()).filter(|_| SECTIONS.contains(&id.name()));
            let bytes = section.map_or(Some(&[][..]), |section| section.bytes());
            bytes.map(|bytes| EndianSlice::new(bytes, file.endian)).ok_or(())
        })
    };
    let mut dwarf = sections_of(file).ok()?;
    if let Some(shared) = shared {
        dwarf.set_sup(sections_of(shared).ok()?);
    }
    Some(dwarf)
}

fn frames_at<'a>(
    address: u64,
    context: &addr2line::Context<Slice<'a>>,
    declarations: &mut Declarations<'_, 'a>,
) -> gimli::Result<Vec<SourceFrame>> {
    let mut frames: Vec<SourceFrame> = Vec::new();
    // addr2line looks at the range up to the next address, and the last has none.
    if address == u64::MAX {
        return Ok(frames);
    }
    let Some(unit) = context.find_dwarf_and_unit(address).skip_all_loads() else {
        // The same is answered for a unit that cannot be read, and this lookup has the error.
        return context.find_frames(address).skip_all_loads().map(|_| frames);
    };
    let mut innermost_first = context.find_frames(address).skip_all_loads()?;
    while let Some(frame) = innermost_first.next()? {
        let entry = frame.dw_die_offset.and_then(|it| it.to_debug_info_offset(&unit.header));
        let function = declarations.function(entry)?;
        let (file, line) = frame.location.map_or((None, None), |it| (it.file, it.line));
        // GCC splits a function in two and inlines one part into the other. That is no recursion,
        // and its call is said to be where the function is defined.
        let has_itself_inlined = frames.last().is_some_and(|callee| callee.function == function);
        if has_itself_inlined && (line == function.line || line.is_none()) {
            continue;
        }
        let file = file.map(|file| declarations.path(file));
        let file = file.filter(|file| Some(file) != function.file.as_ref());
        frames.push(SourceFrame { function, file, line });
    }
    frames.reverse();
    // Without its shared debug file, a function may have no name.
    let unnamed = frames.iter().skip(1).position(|frame| frame.function.name.is_empty());
    frames.truncate(unnamed.map_or(frames.len(), |index| index + 1));
    Ok(frames)
}

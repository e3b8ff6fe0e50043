//! The symbols of ELF files: executables, libraries and their separate debug files.

use std::io::{Read, Seek};

use object::read::elf::{
    ElfFile as Parsed, FileHeader, ProgramHeader, Rela, SectionHeader, Sym, SymbolTable,
};
use object::{Object, ReadCache, ReadRef, StringTable, SymbolIndex, elf};

use super::symbol_map::{Binding, Segment, SymbolMap};

/// Runs `$body` with `$file` parsed as a 64-bit or a 32-bit file. `None` if it is neither.
macro_rules! with_parsed {
    ($data:expr, $file:ident => $body:expr) => {
        match object::File::parse($data) {
            Ok(object::File::Elf64($file)) => Some($body),
            Ok(object::File::Elf32($file)) => Some($body),
            _ => None,
        }
    };
}

/// An open ELF file. Only its headers and symbols are ever read, since debug files are large.
#[derive(Debug)]
pub struct ElfFile<R: Read + Seek> {
    data: ReadCache<R>,
    /// The hash that the linker gave it.
    pub build_id: Option<Vec<u8>>,
    /// The name of its separate debug file.
    pub debug_link: Option<String>,
    /// Whether it has all its symbols, rather than only those that it exports.
    pub has_all_symbols: bool,
    /// Whether it has code, which a separate debug file has not.
    has_code: bool,
}

impl<R: Read + Seek> ElfFile<R> {
    /// `None` if this is no ELF file.
    pub fn open(reader: R) -> Option<Self> {
        let data = ReadCache::new(reader);
        let file = object::File::parse(&data).ok()?;
        let build_id = file.build_id().ok().flatten().map(<[u8]>::to_vec);
        let link = file.gnu_debuglink().ok().flatten();
        let debug_link = link.map(|(name, _)| String::from_utf8_lossy(name).into_owned());
        let has_all_symbols = file.symbols().next().is_some();
        let has_code = with_parsed!(&data, file => has_code(&file))?;
        Some(Self { data, build_id, debug_link, has_all_symbols, has_code })
    }

    /// Its symbols, together with those of its debug file.
    pub fn symbols(&self, debug_file: Option<&Self>) -> SymbolMap {
        let mut map = SymbolMap::default();
        let with_all = debug_file.unwrap_or(self);
        with_parsed!(&with_all.data, file => add_table(&file, file.elf_symbol_table(), &mut map));
        with_parsed!(&self.data, file => {
            add_table(&file, file.elf_dynamic_symbol_table(), &mut map);
            map.segments = segments(&file, self.has_code);
            map.finish();
            add_stubs(&file, &mut map);
        });
        map.finish();
        map
    }
}

fn has_code<'a, E: FileHeader, R: ReadRef<'a>>(file: &Parsed<'a, E, R>) -> bool {
    let endian = file.endian();
    file.elf_section_table().iter().any(|section| {
        section.sh_type(endian) == elf::SHT_PROGBITS
            && section.sh_flags(endian).contains(elf::SHF_EXECINSTR)
    })
}

fn segments<'a, E: FileHeader, R: ReadRef<'a>>(
    file: &Parsed<'a, E, R>,
    has_code: bool,
) -> Vec<Segment> {
    let endian = file.endian();
    let mut segments: Vec<Segment> = Vec::new();
    for header in file.elf_program_headers().iter().filter(|it| it.p_type(endian) == elf::PT_LOAD) {
        let address: u64 = header.p_vaddr(endian).into();
        let (mut offset, mut size) = header.file_range(endian);
        if !has_code {
            // A debug file has lost the offsets. Linkers put a segment at the first free offset
            // that is aligned as its address is.
            let free = segments.last().map_or(0, |last| last.offset.wrapping_add(last.size));
            let alignment = header.p_align(endian).into().max(1);
            offset = free.wrapping_add(address.wrapping_sub(free) % alignment);
            size = header.p_memsz(endian).into();
        }
        segments.push(Segment { offset, address, size });
    }
    segments
}

/// A table's names, read in one piece rather than one by one.
fn names_of<'a, E: FileHeader, R: ReadRef<'a>>(
    file: &Parsed<'a, E, R>,
    table: &SymbolTable<'a, E, R>,
) -> Option<StringTable<'a>> {
    let section = file.elf_section_table().section(table.string_section()).ok()?;
    let bytes = section.data(file.endian(), file.data()).ok()?;
    Some(StringTable::new(bytes))
}

fn add_table<'a, E: FileHeader, R: ReadRef<'a>>(
    file: &Parsed<'a, E, R>,
    table: &SymbolTable<'a, E, R>,
    map: &mut SymbolMap,
) {
    let Some(names) = names_of(file, table) else { return };
    let endian = file.endian();
    let is_arm = file.elf_header().e_machine(endian) == elf::EM_ARM;
    for (index, symbol) in table.enumerate() {
        let Ok(Some(section)) = table.symbol_section(endian, symbol, index) else { continue };
        let Ok(section) = file.elf_section_table().section(section) else { continue };
        let Ok(name @ [first, ..]) = symbol.name(endian, names) else { continue };
        let flags = section.sh_flags(endian);
        let is_wanted = match symbol.st_type() {
            elf::STT_FUNC | elf::STT_GNU_IFUNC | elf::STT_OBJECT => flags.contains(elf::SHF_ALLOC),
            // A label in assembly. Arm and RISC-V mark the kind of their code with `$x` and the like.
            elf::STT_NOTYPE => {
                flags.contains(elf::SHF_EXECINSTR)
                    && *first != b'$'
                    && !matches!(symbol.st_visibility(), elf::STV_HIDDEN | elf::STV_INTERNAL)
            }
            _ => false,
        };
        if !is_wanted {
            continue;
        }
        let binding = match symbol.st_bind() {
            _ if symbol.st_type() == elf::STT_NOTYPE => Binding::Label,
            elf::STB_WEAK => Binding::Weak,
            elf::STB_GLOBAL => Binding::Global,
            _ => Binding::Local,
        };
        let mut start: u64 = symbol.st_value(endian).into();
        if is_arm && symbol.st_type() == elf::STT_FUNC {
            // The lowest bit says that the function is Thumb code.
            start &= !1;
        }
        map.add(start, symbol.st_size(endian).into(), name, binding);
    }
}

/// Names the stubs through which a binary calls into libraries, as in `memcpy@plt`.
///
/// They have no symbols, but lie in the order of the slots that they jump through, and each slot has
/// a relocation that names its function.
fn add_stubs<'a, E: FileHeader, R: ReadRef<'a>>(
    file: &Parsed<'a, E, R>,
    map: &mut SymbolMap,
) -> Option<()> {
    const STUB_BYTES: u64 = 16;

    let endian = file.endian();
    let section = |name: &[u8]| Some(file.elf_section_table().section_by_name(endian, name)?.1);
    let address = |name: &[u8]| -> Option<u64> { Some(section(name)?.sh_addr(endian).into()) };
    let first_stub = match file.elf_header().e_machine(endian) {
        elf::EM_X86_64 => address(b".plt.sec").or(address(b".plt")?.checked_add(STUB_BYTES))?,
        elf::EM_AARCH64 | elf::EM_RISCV => address(b".plt")?.checked_add(2 * STUB_BYTES)?,
        _ => return None,
    };
    let (relocations, _) = section(b".rela.plt")?.rela(endian, file.data()).ok()??;
    let mut relocations: Vec<&E::Rela> = relocations.iter().collect();
    relocations.sort_by_key(|relocation| relocation.r_offset(endian).into());

    let table = file.elf_dynamic_symbol_table();
    let names = names_of(file, table)?;
    let mut stubs = Vec::new();
    for relocation in relocations {
        let target = match relocation.r_sym(endian, false) {
            // A function that picks its own implementation is given by its address.
            0 => map.at_address(relocation.r_addend(endian).into() as u64).unwrap_or_default(),
            index => {
                let symbol = table.symbol(SymbolIndex(index as usize)).ok()?;
                String::from_utf8_lossy(symbol.name(endian, names).ok()?)
            }
        };
        stubs.push(format!("{target}@plt"));
    }
    for (number, name) in (0..).zip(stubs) {
        let start = first_stub.checked_add(number * STUB_BYTES)?;
        map.add(start, STUB_BYTES, name.as_bytes(), Binding::Global);
    }
    Some(())
}

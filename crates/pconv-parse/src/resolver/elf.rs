//! The headers and symbols of ELF files: executables, libraries and their separate debug files.

use addr2line::gimli::RunTimeEndian;
use object::read::elf::{
    ElfFile as Parsed, FileHeader, ProgramHeader, Rela, SectionHeader, Sym, SymbolTable,
};
use object::{Object, ReadRef, StringTable, SymbolIndex, elf};

use super::sections::{FileBytes, Section};
use super::symbol_map::{Binding, SymbolMap};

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

/// An open ELF file. Debug files are large, so only what is asked for is ever read.
#[derive(Debug)]
pub struct ElfFile {
    bytes: FileBytes,
    /// The hash that the linker gave it.
    pub build_id: Option<Vec<u8>>,
    /// The name of its separate debug file, and that file's checksum.
    pub debug_link: Option<(String, u32)>,
    /// The path and build id of the file into which `dwz` moved what several debug files share.
    pub shared_debug_link: Option<(String, Vec<u8>)>,
    /// Whether it has all its symbols, rather than only those that it exports.
    pub has_all_symbols: bool,
    pub(super) architecture: object::Architecture,
    pub(super) endian: RunTimeEndian,
    pub(super) segments: Vec<Segment>,
    pub(super) sections: Vec<Section>,
}

/// A part of a file that is loaded into memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub(super) offset: u64,
    pub(super) address: u64,
    pub(super) size: u64,
}

impl ElfFile {
    /// `None` if this is no ELF file, or if its headers are damaged.
    pub fn open(bytes: FileBytes) -> Option<Self> {
        let file = object::File::parse(&*bytes).ok()?;
        let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
        let debug_link = file.gnu_debuglink().ok().flatten();
        let shared_debug_link = file.gnu_debugaltlink().ok().flatten();
        Some(Self {
            build_id: file.build_id().ok().flatten().map(<[u8]>::to_vec),
            debug_link: debug_link.map(|(name, checksum)| (text(name), checksum)),
            shared_debug_link: shared_debug_link.map(|(path, id)| (text(path), id.to_vec())),
            has_all_symbols: file.symbols().next().is_some(),
            architecture: file.architecture(),
            endian: if file.is_little_endian() {
                RunTimeEndian::Little
            } else {
                RunTimeEndian::Big
            },
            segments: with_parsed!(&*bytes, file => segments(&file))?,
            sections: Section::all_of(&file, &bytes),
            bytes: bytes.clone(),
        })
    }

    /// Whether it says which source lines its code came from.
    pub fn has_debug_info(&self) -> bool {
        self.section(".debug_info").is_some()
    }

    /// The checksum by which a [`debug_link`](Self::debug_link) knows this file.
    pub fn checksum(&self) -> u32 {
        let mut checksum = flate2::Crc::new();
        checksum.update(&self.bytes);
        checksum.sum()
    }

    pub(super) fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Its symbols, together with those of its debug file.
    pub(super) fn symbols(&self, debug_file: Option<&Self>) -> SymbolMap {
        let mut map = SymbolMap::default();
        let with_all = debug_file.filter(|file| file.has_all_symbols).unwrap_or(self);
        with_parsed!(&*with_all.bytes, file => add_table(&file, file.elf_symbol_table(), &mut map));
        with_parsed!(&*self.bytes, file => {
            add_table(&file, file.elf_dynamic_symbol_table(), &mut map);
            map.finish();
            add_stubs(&file, &mut map);
        });
        map.finish();
        map
    }
}

fn segments<'a, E: FileHeader, R: ReadRef<'a>>(file: &Parsed<'a, E, R>) -> Vec<Segment> {
    let endian = file.endian();
    let mut code = Vec::new();
    for section in file.elf_section_table().iter() {
        if section.sh_type(endian) == elf::SHT_PROGBITS
            && section.sh_flags(endian).contains(elf::SHF_EXECINSTR)
        {
            code.push(Segment {
                offset: section.sh_offset(endian).into(),
                address: section.sh_addr(endian).into(),
                size: section.sh_size(endian).into(),
            });
        }
    }
    let mut segments: Vec<Segment> = Vec::new();
    for header in file.elf_program_headers().iter().filter(|it| it.p_type(endian) == elf::PT_LOAD) {
        let address: u64 = header.p_vaddr(endian).into();
        let (mut offset, mut size) = header.file_range(endian);
        if code.is_empty() {
            // A debug file has lost the offsets. Linkers put a segment at the first free offset
            // that is aligned as its address is.
            let free = segments.last().map_or(0, |last| last.offset.wrapping_add(last.size));
            let alignment = header.p_align(endian).into().max(1);
            offset = free.wrapping_add(address.wrapping_sub(free) % alignment);
            size = header.p_memsz(endian).into();
        }
        segments.push(Segment { offset, address, size });
    }
    // In the files that `perf inject --jit` writes, the code may lie outside every segment.
    segments.extend(code);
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

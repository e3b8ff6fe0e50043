//! Call frame information: for each instruction of a binary, where its caller's registers are.
//!
//! Nearly every binary has it in `.eh_frame`, even a stripped one, since exceptions need it. Go and
//! some C programs have it only in `.debug_frame`.

use std::ops::Range;

use addr2line::gimli::{
    self, BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, RegisterRule, UnwindContext,
    UnwindExpression, UnwindSection, Vendor,
};

use super::binary_files::BinaryFiles;
use super::declarations::Slice;
use super::elf::ElfFile;

/// How to get from one frame to its caller.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The canonical frame address, which is the caller's stack pointer.
    pub(crate) frame_address: Formula,
    /// By their DWARF numbers, the registers that differ in the caller.
    pub(crate) registers: Vec<(u16, Formula)>,
    /// Whether the caller was interrupted by a signal, rather than making a call.
    pub(crate) is_signal_frame: bool,
}

/// How to work out a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    /// It is lost. Where this is the return address, the frame is the outermost.
    Undefined,
    RegisterPlus(u16, i64),
    FrameAddressPlus(i64),
    /// It is stored at this distance from the frame address.
    StoredAt(i64),
    /// It is the result of this DWARF expression.
    Expression(Box<[u8]>),
    /// It is stored at the address that this DWARF expression gives.
    StoredAtExpression(Box<[u8]>),
}

/// An index of the call frame information in a binary and its debug file.
#[derive(Debug, Default)]
pub(crate) struct CallFrames {
    /// By their first address.
    entries: Vec<Entry>,
}

/// The description of one function's frames.
#[derive(Debug)]
struct Entry {
    addresses: Range<u64>,
    table: Table,
    offset: usize,
}

#[derive(Clone, Copy, Debug)]
enum Table {
    EhFrame,
    DebugFrame,
}

impl CallFrames {
    /// What is whole of the information in these files.
    pub(crate) fn of(files: &BinaryFiles) -> Self {
        let mut index = Self::default();
        if let Some((section, bases)) = eh_frame(&files.binary) {
            index.add(&section, &bases, Table::EhFrame);
        }
        if let Some(section) = debug_frame(files) {
            index.add(&section, &BaseAddresses::default(), Table::DebugFrame);
        }
        index.entries.sort_by_key(|entry| entry.addresses.start);
        index
    }

    fn add<'a, S: UnwindSection<Slice<'a>>>(
        &mut self,
        section: &S,
        bases: &BaseAddresses,
        table: Table,
    ) {
        let mut entries = section.entries(bases);
        while let Ok(Some(entry)) = entries.next() {
            if let CieOrFde::Fde(partial) = entry
                && let Ok(entry) = partial.parse(S::cie_from_offset)
                && entry.len() > 0
            {
                let addresses = entry.initial_address()..entry.end_address();
                self.entries.push(Entry { addresses, table, offset: entry.offset() });
            }
        }
    }

    /// The rule at an address in the files that this is the index of.
    pub(crate) fn rule_at(&self, address: u64, files: &BinaryFiles) -> Option<Rule> {
        let started = self.entries.partition_point(|entry| entry.addresses.start <= address);
        let entry = self.entries[..started].last().filter(|it| it.addresses.contains(&address))?;
        match entry.table {
            Table::EhFrame => {
                let (section, bases) = eh_frame(&files.binary)?;
                read_rule(&section, &bases, entry.offset, address)
            }
            Table::DebugFrame => {
                read_rule(&debug_frame(files)?, &BaseAddresses::default(), entry.offset, address)
            }
        }
    }
}

impl BinaryFiles {
    /// Whether an address is in the stubs that jump into libraries. They leave the stack as their
    /// caller had it, and only some linkers say so.
    pub(crate) fn is_in_stubs(&self, address: u64) -> bool {
        let mut stubs = self.binary.sections.iter().filter(|it| it.name.starts_with(".plt"));
        stubs.any(|section| section.addresses.contains(&address))
    }
}

fn eh_frame(file: &ElfFile) -> Option<(EhFrame<Slice<'_>>, BaseAddresses)> {
    let section = file.section(".eh_frame")?;
    let mut table = EhFrame::new(section.bytes()?, file.endian);
    table.set_address_size(8);
    table.set_vendor(vendor(file)?);
    Some((table, BaseAddresses::default().set_eh_frame(section.addresses.start)))
}

fn debug_frame(files: &BinaryFiles) -> Option<DebugFrame<Slice<'_>>> {
    let section = files.all().find_map(|file| file.section(".debug_frame"))?;
    let mut table = DebugFrame::new(section.bytes()?, files.binary.endian);
    table.set_address_size(8);
    table.set_vendor(vendor(&files.binary)?);
    Some(table)
}

/// Whose extensions the information may use, such as arm64's signed return addresses. `None` for
/// a processor whose stacks are not unwound.
fn vendor(file: &ElfFile) -> Option<Vendor> {
    match file.architecture {
        object::Architecture::X86_64 => Some(Vendor::Default),
        object::Architecture::Aarch64 => Some(Vendor::AArch64),
        _ => None,
    }
}

fn read_rule<'a, S: UnwindSection<Slice<'a>>>(
    section: &S,
    bases: &BaseAddresses,
    offset: usize,
    address: u64,
) -> Option<Rule> {
    let entry = section.fde_from_offset(bases, offset.into(), S::cie_from_offset).ok()?;
    let mut context = UnwindContext::new();
    let row = entry.unwind_info_for_address(section, bases, &mut context, address).ok()?;
    let code = |expression: &UnwindExpression<usize>| -> Option<Box<[u8]>> {
        let gimli::Expression(bytes) = expression.get(section).ok()?;
        Some(bytes.slice().into())
    };
    let frame_address = match row.cfa() {
        CfaRule::RegisterAndOffset { register, offset } => {
            Formula::RegisterPlus(register.0, *offset)
        }
        CfaRule::Expression(expression) => Formula::Expression(code(expression)?),
    };
    let mut registers = Vec::new();
    for (register, rule) in row.registers() {
        let formula = match rule {
            RegisterRule::SameValue => continue,
            RegisterRule::Offset(offset) => Formula::StoredAt(*offset),
            RegisterRule::ValOffset(offset) => Formula::FrameAddressPlus(*offset),
            RegisterRule::Register(other) => Formula::RegisterPlus(other.0, 0),
            RegisterRule::Expression(expression) => Formula::StoredAtExpression(code(expression)?),
            RegisterRule::ValExpression(expression) => Formula::Expression(code(expression)?),
            _ => Formula::Undefined,
        };
        registers.push((register.0, formula));
    }
    Some(Rule { frame_address, registers, is_signal_frame: entry.is_signal_trampoline() })
}

//! Finds a sample's callers from its registers and its copy of the top of the stack.
//!
//! Each step applies the [`Rule`] that the binary has for the frame's address. Where there is none,
//! as in code from a JIT compiler, it follows the frame pointer.
//!
//! The `framehop` crate is not used, since it follows only three registers and cannot get past a
//! signal handler, glibc's lazy binding, or the signed return addresses of arm64's distributions.

use addr2line::gimli::{self, EndianSlice, EvaluationResult, LittleEndian};
use foldhash::HashMap;
use linux_perf_data::linux_perf_event_reader::{CpuMode, Regs};

use super::machine::Memory;
use super::objects::{Objects, Position};
use crate::resolver::Resolver;
use crate::resolver::call_frames::{Formula, Rule};

/// The general registers have DWARF numbers below this, on both processors.
const REGISTERS: usize = 32;
/// Compilers write expressions of a few operations. The limit ends a loop in a damaged one.
const MAX_OPERATIONS: u32 = 100;

/// What unwinding must know of a kind of processor. Registers go by their DWARF numbers.
pub(super) struct Processor {
    /// The number that perf gives to each register.
    perf_numbers: &'static [u64],
    perf_number_of_counter: u64,
    stack_pointer: u16,
    frame_pointer: u16,
    return_address: u16,
    /// Whether a call puts its return address into a register, rather than onto the stack.
    has_link_register: bool,
    /// The bits of a return address that are not its signature.
    address_mask: u64,
}

const X86_64: Processor = Processor {
    perf_numbers: &[0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8],
    perf_number_of_counter: 8,
    stack_pointer: 7,
    frame_pointer: 6,
    return_address: 16,
    has_link_register: false,
    address_mask: u64::MAX,
};

const ARM64: Processor = Processor {
    perf_numbers: &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
        25, 26, 27, 28, 29, 30, 31,
    ],
    perf_number_of_counter: 32,
    stack_pointer: 31,
    frame_pointer: 29,
    return_address: 30,
    has_link_register: true,
    address_mask: (1 << 48) - 1,
};

/// The process that a sample is of.
pub(super) struct Process<'a> {
    pub(super) memory: Memory<'a>,
    pub(super) objects: &'a Objects,
    pub(super) resolver: Option<&'a dyn Resolver>,
}

/// The rule at each position that one thread has met so far.
#[derive(Default)]
pub(super) struct Rules(HashMap<Position, Option<Rule>>);

impl Rules {
    fn at(&mut self, at: Position, process: &Process<'_>, processor: &Processor) -> Option<&Rule> {
        let find = || {
            let (object, offset) = at;
            let files = process.objects.files(object, process.resolver?).ok()?;
            let address = files.address_of_offset(offset)?;
            let rule = process.objects.call_frames(object, files).rule_at(address, files);
            rule.or_else(|| files.is_in_stubs(address).then(|| processor.rule_after_call()))
        };
        self.0.entry(at).or_insert_with(find).as_ref()
    }
}

/// The registers of one frame, as far as they are known.
#[derive(Clone, Copy, Default)]
struct Registers {
    values: [u64; REGISTERS],
    /// A bit for each.
    known: u32,
}

impl Registers {
    fn get(&self, register: u16) -> Option<u64> {
        let value = *self.values.get(usize::from(register))?;
        (self.known >> register & 1 != 0).then_some(value)
    }

    fn set(&mut self, register: u16, value: Option<u64>) {
        if let Some(slot) = self.values.get_mut(usize::from(register)) {
            *slot = value.unwrap_or(0);
            self.known = self.known & !(1 << register) | u32::from(value.is_some()) << register;
        }
    }
}

/// The copy of the top of a stack.
#[derive(Clone, Copy)]
struct Stack<'a> {
    start: u64,
    bytes: &'a [u8],
}

impl Stack<'_> {
    fn read(self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.checked_sub(self.start)?).ok()?;
        Some(u64::from_le_bytes(*self.bytes.get(offset..)?.first_chunk()?))
    }

    fn end(self) -> u64 {
        self.start.saturating_add(self.bytes.len() as u64)
    }
}

impl Processor {
    /// The processor that `uname -m` calls so, if its stacks can be unwound.
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        match name {
            "x86_64" => Some(&X86_64),
            "aarch64" | "arm64" => Some(&ARM64),
            _ => None,
        }
    }

    /// Adds the frames of a sample to `chain`, innermost first. Says whether the last has no caller.
    pub(super) fn unwind(
        &self,
        recorded: &Regs<'_>,
        stack: &[u8],
        process: &mut Process<'_>,
        rules: &mut Rules,
        chain: &mut Vec<Option<Position>>,
    ) -> bool {
        let mut registers = Registers::default();
        for (register, &number) in (0..).zip(self.perf_numbers) {
            registers.set(register, recorded.get(number));
        }
        let counter = recorded.get(self.perf_number_of_counter);
        let Some((counter, start)) = counter.zip(registers.get(self.stack_pointer)) else {
            return false;
        };
        let stack = Stack { start, bytes: stack };
        let mut position = process.memory.find(CpuMode::User, counter);
        // Each caller's frame lies above this address, which makes sure that the loop ends.
        let mut floor = start;
        // Only a function that was stopped, rather than making a call, can have an empty frame.
        let mut was_interrupted = true;
        loop {
            chain.push(position);
            let rule = position.and_then(|position| rules.at(position, process, self));
            if rule.is_some_and(|rule| self.is_outermost(rule)) {
                return true;
            }
            let rule = rule.filter(|_| registers.get(self.stack_pointer).is_some());
            let frame_address = match rule {
                Some(rule) => self.apply(rule, &mut registers, stack),
                None => self.follow_frame_pointer(&mut registers, stack),
            };
            let is_signal_frame = rule.is_some_and(|rule| rule.is_signal_frame);
            let may_be_empty = was_interrupted && !is_signal_frame;
            let is_above = |&it: &u64| it > floor || (it == floor && may_be_empty);
            let frame_address = frame_address.filter(is_above).filter(|_| floor <= stack.end());
            let Some((frame_address, address)) =
                frame_address.zip(registers.get(self.return_address))
            else {
                return false;
            };
            let address = address & self.address_mask;
            if address == 0 {
                // Some threads start with a return address of zero. Without a rule it is a guess.
                return rule.is_some();
            }
            // A caller's address is the one to return to, which may be past the end of its function.
            let address = if is_signal_frame { address } else { address - 1 };
            if !process.memory.is_code(address) {
                return false;
            }
            position = process.memory.find(CpuMode::User, address);
            (floor, was_interrupted) = (frame_address, is_signal_frame);
            if self.has_link_register && !is_signal_frame {
                // The call overwrote the caller's own return address.
                registers.set(self.return_address, None);
            }
        }
    }

    /// The caller of a function that has its return address still in the link register.
    ///
    /// Such a function has not set the frame pointer, so a chain of frame pointers skips its caller.
    pub(super) fn caller_of_leaf(
        &self,
        recorded: &Regs<'_>,
        leaf: Position,
        process: &mut Process<'_>,
        rules: &mut Rules,
    ) -> Option<Position> {
        if !self.has_link_register {
            return None;
        }
        let link = recorded.get(self.perf_numbers[usize::from(self.return_address)])?;
        let rule = rules.at(leaf, process, self)?;
        if rule.registers.iter().any(|&(register, _)| register == self.return_address) {
            return None;
        }
        process.memory.find(CpuMode::User, (link & self.address_mask).checked_sub(1)?)
    }

    /// The rule at the first instruction of any function.
    fn rule_after_call(&self) -> Rule {
        let (size, registers) = if self.has_link_register {
            (0, Vec::new())
        } else {
            (8, vec![(self.return_address, Formula::StoredAt(-8))])
        };
        let frame_address = Formula::RegisterPlus(self.stack_pointer, size);
        Rule { frame_address, registers, is_signal_frame: false }
    }

    fn is_outermost(&self, rule: &Rule) -> bool {
        let is_lost = |(register, formula): &(u16, Formula)| {
            *register == self.return_address && matches!(formula, Formula::Undefined)
        };
        rule.registers.iter().any(is_lost)
    }

    /// Makes the registers those of the caller, and gives the frame address.
    fn apply(&self, rule: &Rule, registers: &mut Registers, stack: Stack<'_>) -> Option<u64> {
        let callee = *registers;
        let frame_address = match &rule.frame_address {
            &Formula::RegisterPlus(register, offset) => {
                callee.get(register)?.checked_add_signed(offset)?
            }
            Formula::Expression(code) => evaluate(code, None, &callee, stack)?,
            _ => return None,
        };
        registers.set(self.stack_pointer, Some(frame_address));
        for (register, formula) in &rule.registers {
            let value = match formula {
                Formula::Undefined => None,
                &Formula::RegisterPlus(other, offset) => {
                    callee.get(other).map(|value| value.wrapping_add_signed(offset))
                }
                &Formula::FrameAddressPlus(offset) => frame_address.checked_add_signed(offset),
                &Formula::StoredAt(offset) => match frame_address.wrapping_add_signed(offset) {
                    // It has been popped already, which compilers do not trouble to say.
                    address if address < stack.start => callee.get(*register),
                    address => stack.read(address),
                },
                Formula::Expression(code) => evaluate(code, Some(frame_address), &callee, stack),
                Formula::StoredAtExpression(code) => {
                    evaluate(code, Some(frame_address), &callee, stack)
                        .and_then(|at| stack.read(at))
                }
            };
            registers.set(*register, value);
        }
        Some(frame_address)
    }

    /// The same for a frame with no rule. On both processors, the frame pointer points to the
    /// caller's frame pointer, which is followed by the return address.
    fn follow_frame_pointer(&self, registers: &mut Registers, stack: Stack<'_>) -> Option<u64> {
        let record = registers.get(self.frame_pointer)?;
        let end = record.checked_add(16)?;
        registers.set(self.frame_pointer, stack.read(record));
        registers.set(self.return_address, stack.read(record + 8));
        // On arm64 the pair may lie anywhere in the frame. With no stack pointer, the callers too
        // are found by their frame pointers.
        registers.set(self.stack_pointer, (!self.has_link_register).then_some(end));
        Some(end)
    }
}

/// The result of a DWARF expression, which starts with `first` on its stack.
#[cold]
fn evaluate(
    code: &[u8],
    first: Option<u64>,
    registers: &Registers,
    stack: Stack<'_>,
) -> Option<u64> {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 4 };
    let mut evaluation = gimli::Evaluation::new(EndianSlice::new(code, LittleEndian), encoding);
    evaluation.set_max_iterations(MAX_OPERATIONS);
    if let Some(first) = first {
        evaluation.set_initial_value(first);
    }
    let mut state = evaluation.evaluate();
    loop {
        state = match state.ok()? {
            EvaluationResult::Complete => break,
            EvaluationResult::RequiresRegister { register, .. } => {
                evaluation.resume_with_register(gimli::Value::Generic(registers.get(register.0)?))
            }
            EvaluationResult::RequiresMemory { address, size: 8, .. } => {
                evaluation.resume_with_memory(gimli::Value::Generic(stack.read(address)?))
            }
            _ => return None,
        };
    }
    match evaluation.as_result().last()?.location {
        gimli::Location::Address { address } => Some(address),
        _ => None,
    }
}

//! Interns the rows of a stack table, as samples come to need them.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use pconv_model::{LocationId, StackId, StacksBuilder};
use pconv_schemas::frame::Frame;

use super::frames::{Code, Frames};
use super::symbols::Symbols;
use super::table::{Column, Table};
use crate::native::UNKNOWN;
use crate::{Context, Error, Result, frames};

/// Firefox starts every stack with this frame.
const ROOT: &str = "(root)";

/// A stack table, and what has been made of it. A row is kept apart as a caller and as the innermost
/// frame, since an address means another instruction in each.
pub(super) struct Stacks<'a> {
    frames: Frames<'a>,
    frame: Column<'a>,
    prefix: Column<'a>,
    /// From version 66 on, how many rows back the caller is, or 0 for a root.
    prefix_offset: Column<'a>,
    /// By row, and by whether it is a caller. A stack of no frames is `None`.
    known: Vec<[Option<Option<StackId>>; 2]>,
    /// The same for the rows of the frame table, outermost first. An address may have inlined frames.
    locations: HashMap<(usize, bool), Vec<LocationId>>,
}

impl<'a> Stacks<'a> {
    pub(super) fn new(table: &'a Table, frames: Frames<'a>) -> Self {
        let frame = table.column("frame");
        Self {
            frames,
            frame,
            prefix: table.column("prefix"),
            prefix_offset: table.column("prefixOffset"),
            known: vec![[None; 2]; frame.len()],
            locations: HashMap::default(),
        }
    }

    pub(super) fn intern(
        &mut self,
        row: usize,
        builder: &mut StacksBuilder,
        symbols: &mut Symbols,
        context: &mut Context,
    ) -> Result<Option<StackId>> {
        let mut unknown = Vec::new();
        let mut stack = None;
        let mut next = Some(row);
        while let Some(row) = next {
            let is_caller = !unknown.is_empty();
            let missing = || Error::new(format!("there is no stack {row}"));
            let frame = self.frame.index(row).ok_or_else(missing)?;
            if let Some(known) = self.known[row][usize::from(is_caller)] {
                stack = known;
                break;
            }
            unknown.push((row, frame, is_caller));
            next = self.caller(row)?;
        }
        for (row, frame, is_caller) in unknown.into_iter().rev() {
            for &location in self.locations(frame, is_caller, builder, symbols, context)? {
                stack = Some(builder.child(stack, location));
            }
            self.known[row][usize::from(is_caller)] = Some(stack);
        }
        Ok(stack)
    }

    fn caller(&self, row: usize) -> Result<Option<usize>> {
        let caller = match self.prefix_offset.index(row) {
            Some(0) => None,
            Some(offset) => Some(row.checked_sub(offset).unwrap_or(row)),
            None if row < self.prefix.len() => self.prefix.index(row),
            None => return Err(Error::new(format!("stack {row} has no `prefix`"))),
        };
        if caller.is_some_and(|caller| caller >= row) {
            return Err(Error::new(format!("the caller of stack {row} does not come before it")));
        }
        Ok(caller)
    }

    fn locations(
        &mut self,
        frame: usize,
        is_caller: bool,
        builder: &mut StacksBuilder,
        symbols: &mut Symbols,
        context: &mut Context,
    ) -> Result<&[LocationId]> {
        let slot = match self.locations.entry((frame, is_caller)) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let table = &mut builder.symbols;
        Ok(slot.insert(match self.frames.code(frame, is_caller)? {
            Code::Named(frame) if frame.name == ROOT => Vec::new(),
            Code::Named(frame) => vec![frames::intern(frame, table, context.options)],
            Code::Address(library, address) => symbols.intern(library, address, table, context),
            Code::Unknown => vec![frames::intern(Frame::named(UNKNOWN), table, context.options)],
        }))
    }
}

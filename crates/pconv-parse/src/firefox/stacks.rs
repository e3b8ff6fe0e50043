//! Interns the rows of a stack table, as samples come to need them.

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
    /// The same for the rows of the frame table.
    locations: HashMap<(usize, bool), Option<LocationId>>,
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
            if let Some(location) = self.location(frame, is_caller, builder, symbols, context)? {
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

    fn location(
        &mut self,
        frame: usize,
        is_caller: bool,
        builder: &mut StacksBuilder,
        symbols: &mut Symbols,
        context: &mut Context,
    ) -> Result<Option<LocationId>> {
        if let Some(&location) = self.locations.get(&(frame, is_caller)) {
            return Ok(location);
        }
        let table = &mut builder.symbols;
        let location = match self.frames.code(frame, is_caller)? {
            Code::Named(frame) if frame.name == ROOT => None,
            Code::Named(frame) => Some(frames::intern(frame, table, context.options)),
            Code::Address(library, address) => {
                Some(symbols.intern(library, address, table, context))
            }
            Code::Unknown => Some(frames::intern(Frame::named(UNKNOWN), table, context.options)),
        };
        self.locations.insert((frame, is_caller), location);
        Ok(location)
    }
}

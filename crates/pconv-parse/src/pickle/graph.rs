//! A stack machine that builds a pickle's objects in an arena, where they can be shared and cyclic.

use foldhash::HashMap;

use super::ops::{Op, Ops, Take, Value, damaged};
use crate::{Error, Place, Result};

/// One byte can make a value, so this is what bounds memory. A function of a ystat takes about 400.
const MAX_OPERATIONS: usize = 80_000_000;

pub(super) struct Object<'a> {
    /// A dict's keys and values alternate.
    pub(super) items: Vec<Value<'a>>,
    pub(super) state: Value<'a>,
}

#[derive(Default)]
pub(crate) struct Graph<'a> {
    pub(crate) root: Value<'a>,
    /// The bytes after the pickle's end.
    pub(crate) rest: &'a [u8],
    pub(super) objects: Vec<Object<'a>>,
    /// Every use of a value after its first: what a reader that builds trees has to copy.
    pub(super) reused: Vec<Value<'a>>,
}

impl<'a> Graph<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut ops, mut machine) = (Ops { rest: bytes }, Machine::default());
        for _ in 0..MAX_OPERATIONS {
            let offset = bytes.len() - ops.rest.len();
            let has_stopped = ops.read().and_then(|op| machine.run(op));
            if has_stopped.map_err(|error| error.at(Place::Byte(offset as u64)))? {
                return Ok(Self { rest: ops.rest, ..machine.graph });
            }
        }
        let millions = MAX_OPERATIONS / 1_000_000;
        Err(Error::new(format!(
            "over the limit of {millions} million opcodes; record fewer functions"
        )))
    }

    /// The items of a list or tuple.
    pub(crate) fn items(&self, value: Value<'a>) -> Option<&[Value<'a>]> {
        self.object(value).map(|object| &object.items[..])
    }

    /// An attribute of an instance.
    pub(crate) fn attribute(&self, instance: Value<'a>, name: &str) -> Option<Value<'a>> {
        // Instances have a few dozen, and a longer search for each would take quadratic time.
        const SEARCHED: usize = 64;
        let pairs = self.items(self.object(instance)?.state)?.as_chunks().0;
        let is_it = |[key, _]: &&[Value<'_>; 2]| *key == Value::Text(name.as_bytes());
        pairs.iter().take(SEARCHED).find(is_it).map(|&[_, value]| value)
    }

    fn object(&self, value: Value<'a>) -> Option<&Object<'a>> {
        if let Value::Object(index) = value { self.objects.get(index) } else { None }
    }
}

#[derive(Default)]
struct Machine<'a> {
    graph: Graph<'a>,
    stack: Vec<Value<'a>>,
    marks: Vec<usize>,
    memo: HashMap<u64, Value<'a>>,
    /// The operation before made the top value. That is when Python remembers one.
    is_top_new: bool,
}

impl<'a> Machine<'a> {
    /// Gives whether the pickle has ended.
    fn run(&mut self, op: Op<'a>) -> Result<bool> {
        let was_top_new = self.is_top_new;
        self.is_top_new = matches!(op, Op::Push(_) | Op::Make(_));
        match op {
            Op::Push(value) => self.stack.push(value),
            Op::Mark => self.marks.push(self.stack.len()),
            Op::Make(take) => {
                let items = self.take(take)?;
                self.stack.push(Value::Object(self.graph.objects.len()));
                self.graph.objects.push(Object { items, state: Value::Other });
            }
            Op::Extend(take) => {
                let items = self.take(take)?;
                self.top_object()?.items.extend(items);
            }
            Op::Drop(take) => drop(self.take(take)?),
            Op::Build => {
                let state = self.top()?;
                self.stack.pop();
                self.top_object()?.state = state;
            }
            Op::Duplicate => self.reuse(self.top()?),
            Op::Put(number) => {
                let value = self.top()?;
                if !was_top_new {
                    self.graph.reused.push(value);
                }
                self.memo.insert(number.unwrap_or(self.memo.len() as u64), value);
            }
            Op::Get(number) => {
                let value = self.memo.get(&number).copied();
                self.reuse(value.ok_or_else(|| damaged("it refers to a value that it lacks"))?);
            }
            Op::Nothing => {}
            Op::Stop => {
                self.graph.root = self.top()?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn reuse(&mut self, value: Value<'a>) {
        self.stack.push(value);
        self.graph.reused.push(value);
    }

    fn take(&mut self, take: Take) -> Result<Vec<Value<'a>>> {
        let start = match take {
            Take::Top(count) => self.stack.len().checked_sub(count),
            Take::ToMark => self.marks.pop().filter(|&mark| mark <= self.stack.len()),
        };
        Ok(self.stack.drain(start.ok_or_else(too_few_values)?..).collect())
    }

    fn top(&self) -> Result<Value<'a>> {
        self.stack.last().copied().ok_or_else(too_few_values)
    }

    fn top_object(&mut self) -> Result<&mut Object<'a>> {
        match self.top()? {
            Value::Object(index) => Ok(&mut self.graph.objects[index]),
            _ => Err(damaged("it adds to what is no collection")),
        }
    }
}

fn too_few_values() -> Error {
    damaged("an opcode lacks its values")
}

//! Name compression, and what a function's name holds besides the name.

use foldhash::HashMap;
use pconv_model::{Function, FunctionId, Location, LocationId, StringId, SymbolTable};

use super::header::{Creator, Header};
use super::tokens::NO_ID;

/// Far more callers than anyone asks Valgrind to put into a name.
const MAX_CALLERS: usize = 1024;

/// Values by name id. Ids mostly count up from 1, but may be any number.
pub(super) struct ById<T> {
    dense: Vec<Option<T>>,
    sparse: HashMap<u64, T>,
    definitions: usize,
}

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: HashMap::default(), definitions: 0 }
    }
}

impl<T: Copy> ById<T> {
    #[inline]
    pub(super) fn get(&self, id: u64) -> Option<T> {
        let dense = usize::try_from(id).ok().and_then(|id| *self.dense.get(id)?);
        dense.or_else(|| self.sparse.get(&id).copied())
    }

    pub(super) fn define(&mut self, id: u64, value: T) {
        self.definitions += 1;
        let room = self.dense.len().max(4 * self.definitions + (1 << 18));
        if id < room as u64 {
            self.dense.resize(self.dense.len().max(id as usize + 1), None);
            self.dense[id as usize] = Some(value);
        } else if id != NO_ID {
            self.sparse.insert(id, value);
        }
    }
}

/// The file and object of a function.
pub(super) type Home = (Option<StringId>, Option<StringId>);

/// A function name, as an index into [`FunctionNames`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NameIndex(u32);

/// A name in its file and object.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resolved {
    pub(super) function: FunctionId,
    pub(super) context: Option<StringId>,
}

struct Name {
    bare: StringId,
    context: Option<StringId>,
    line: Option<u32>,
    /// What the name was last resolved to. A name nearly always has one home.
    cached: Option<(Home, FunctionId, Option<LocationId>)>,
    last_site: LastSite,
}

/// The caller's location and the callee of the last call to a name, and that site's number.
pub(super) type LastSite = Option<((LocationId, FunctionId), usize)>;

#[derive(Default)]
pub(super) struct FunctionNames {
    names: Vec<Name>,
    by_text: HashMap<(StringId, Option<StringId>, Option<u32>), NameIndex>,
    pub(super) by_id: ById<NameIndex>,
    /// From the comment that pconv writes before it names a function.
    pub(super) next_line: Option<u32>,
    /// Likewise, what pconv added to that name to tell it from a namesake.
    pub(super) next_qualifier: Option<String>,
    pub(super) drop_callers: bool,
}

impl FunctionNames {
    pub(super) fn add(
        &mut self,
        text: &str,
        header: &Header,
        table: &mut SymbolTable,
    ) -> NameIndex {
        let line = self.next_line.take();
        let text = match self.next_qualifier.take().and_then(|it| text.rsplit_once(&it)) {
            Some((name, context)) => &format!("{name}{context}"),
            None if header.creator == Creator::Callgrind && text.starts_with('(') => {
                &self.spelled_out(text, table)
            }
            None => text,
        };
        let text = line.and_then(|line| text.strip_suffix(&format!(":{line}"))).unwrap_or(text);
        let (bare, mut context) = text.split_at(context_start(text, header).unwrap_or(text.len()));
        if self.drop_callers {
            context = Location::split_context(context).0;
        }
        let bare = table.string(bare);
        let context = (!context.is_empty()).then(|| table.string(context));
        *self.by_text.entry((bare, context, line)).or_insert_with(|| {
            self.names.push(Name { bare, context, line, cached: None, last_site: None });
            NameIndex(self.names.len() as u32 - 1)
        })
    }

    /// `f'2'main` from `(7)'2'(3)`, as `--compress-mangled=yes` writes it.
    fn spelled_out(&self, text: &str, table: &SymbolTable) -> String {
        let name_of = |part: &str| {
            let id = part.strip_prefix('(')?.strip_suffix(')')?.parse().ok()?;
            Some(table.text(self.names[self.by_id.get(id)?.0 as usize].bare))
        };
        let parts = text.splitn(MAX_CALLERS, '\'').map(|part| name_of(part).unwrap_or(part));
        parts.collect::<Vec<_>>().join("'")
    }

    /// Whether a name was defined that has neither a cost nor a caller.
    pub(super) fn has_unused(&self) -> bool {
        self.names.iter().any(|name| name.cached.is_none())
    }

    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        index: NameIndex,
        home: Home,
        creator: Creator,
        table: &mut SymbolTable,
    ) -> Resolved {
        let name = &mut self.names[index.0 as usize];
        let function = match name.cached {
            Some((cached_home, function, _)) if cached_home == home => function,
            _ => {
                let plain =
                    Function { name: name.bare, file: home.0, line: name.line, object: home.1 };
                let split = (creator == Creator::Yappi).then(|| split_yappi_name(plain, table));
                let function = table.add_function(split.flatten().unwrap_or(plain));
                name.cached = Some((home, function, None));
                function
            }
        };
        Resolved { function, context: name.context }
    }

    #[inline]
    pub(super) fn last_site(&mut self, index: NameIndex) -> &mut LastSite {
        &mut self.names[index.0 as usize].last_site
    }

    /// The location of no particular line in a name that was just resolved.
    #[inline]
    pub(super) fn location(
        &mut self,
        index: NameIndex,
        resolved: Resolved,
        table: &mut SymbolTable,
    ) -> LocationId {
        let Resolved { function, context } = resolved;
        let mut intern = || table.add_location(Location { context, ..Location::within(function) });
        match &mut self.names[index.0 as usize].cached {
            Some((_, cached, location)) if *cached == function => {
                *location.get_or_insert_with(intern)
            }
            _ => intern(),
        }
    }
}

/// Where `'2'caller` starts in a name from Valgrind.
fn context_start(text: &str, header: &Header) -> Option<usize> {
    let is_valgrind = match header.creator {
        Creator::Callgrind => true,
        Creator::Pconv if header.notes.contexts => true,
        Creator::Other => false,
        _ => return None,
    };
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'\'', bytes).find(|&at| {
        // Rust's lifetimes and Python's `<method 'append' …>` have apostrophes too.
        let ends_name = at > 0 && !b"<&, (:[=+".contains(&bytes[at - 1]);
        let starts_context = bytes.get(at + 1).is_some_and(|next| !b" ',>".contains(next));
        let is_level = !Location::split_context(&text[at..]).0.is_empty();
        ends_name
            && starts_context
            && (is_valgrind || is_level || !text[..at].contains([' ', '/', '\\']))
    })
}

/// yappi names a function `name file:line`.
fn split_yappi_name(function: Function, table: &mut SymbolTable) -> Option<Function> {
    let (rest, line) = table.text(function.name).rsplit_once(':')?;
    let line = line.parse().ok()?;
    let stated_file = function.file.map(|file| table.text(file));
    let by_file =
        stated_file.and_then(|file| Some((rest.strip_suffix(file)?.strip_suffix(' ')?, file)));
    let (name, file) = by_file.or_else(|| rest.rsplit_once(' '))?;
    let (name, file) = (name.to_owned(), file.to_owned());
    let (name, file) = (table.string(&name), Some(table.string(&file)));
    Some(Function { name, file, line: Some(line), ..function })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_valgrinds_apostrophes_start_a_context() {
        let bare = |name: &'static str, creator| {
            let mut header = Header::default();
            header.creator = creator;
            &name[..context_start(name, &header).unwrap_or(name.len())]
        };
        assert_eq!(bare("f(int, int)'2'(below main)", Creator::Callgrind), "f(int, int)");
        assert_eq!(bare("<A<'a> as B>::f'main", Creator::Callgrind), "<A<'a> as B>::f");
        assert_eq!(bare("f'main", Creator::Other), "f");
        for plain in [
            "<method 'pop' of 'list' objects>",
            "foldl'",
            "load /home/o'brien/a.rb",
            r"C:\o'brien\a.rb",
        ] {
            assert_eq!(bare(plain, Creator::Other), plain);
        }
        assert_eq!(bare("o'brien", Creator::Xdebug), "o'brien");
    }
}

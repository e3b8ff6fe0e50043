//! Follows the `key=` lines, which say whose the next costs are and whom the next call goes to.

use pconv_model::{StringId, SymbolTable};

use super::header::Header;
use super::names::{ById, FunctionNames, Home, NameIndex};
use super::tokens::{Key, NO_ID};

/// An object or a file. `None` if the profiler does not know it.
type Path = Option<StringId>;

#[derive(Default)]
pub(super) struct Scope {
    pub(super) functions: FunctionNames,
    objects: ById<Path>,
    files: ById<Path>,

    /// `fn=` with the file and object of that moment. It is interned only once it has a cost.
    pub(super) function: Option<(NameIndex, Home)>,
    pub(super) object: Path,
    /// The file of the next lines: the function's, or an inlined one.
    pub(super) file: Path,
    function_file: Path,
    has_fl: bool,

    pub(super) callee: Option<NameIndex>,
    /// `cfi=` and `cob=` hold for one call.
    callee_file: Option<Path>,
    callee_object: Option<Path>,

    undefined_ids: usize,
    has_caller_lines: bool,
}

impl Scope {
    /// Applies a line of the form `key=(id) text`, which may lack the id or the text.
    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        key: Key,
        id: u64,
        text: &[u8],
        header: &Header,
        symbols: &mut SymbolTable,
    ) {
        let undefined = &mut self.undefined_ids;
        match key {
            Key::Object => self.object = path(&mut self.objects, id, text, undefined, symbols),
            Key::CalleeObject => {
                self.callee_object = Some(path(&mut self.objects, id, text, undefined, symbols));
            }
            Key::File | Key::InlinedFile => {
                self.file = path(&mut self.files, id, text, undefined, symbols);
                self.has_fl |= key == Key::File;
                // lsprof writes `fi=` where others write `fl=`.
                if key == Key::File || !self.has_fl {
                    self.function_file = self.file;
                }
            }
            Key::CalleeFile if id == NO_ID && text.is_empty() => self.callee_file = None,
            Key::CalleeFile => {
                self.callee_file = Some(path(&mut self.files, id, text, undefined, symbols));
            }
            Key::JumpFile => {
                path(&mut self.files, id, text, undefined, symbols);
            }
            Key::Function => {
                let name = self.function_name(id, text, header, symbols);
                self.function = Some((name, (self.function_file, self.object)));
                self.file = self.function_file;
            }
            Key::Callee => self.callee = Some(self.function_name(id, text, header, symbols)),
            Key::JumpFunction | Key::Caller => {
                self.has_caller_lines |= key == Key::Caller;
                self.function_name(id, text, header, symbols);
            }
        }
    }

    /// Ends a call, and gives its callee's file and object. They are the caller's unless stated.
    #[inline]
    pub(super) fn end_call(&mut self) -> Home {
        let file = self.callee_file.take().unwrap_or(self.file);
        let object = self.callee_object.take().unwrap_or(self.object);
        (file, object)
    }

    /// The warning for ids that were used with no name.
    pub(super) fn undefined_ids_warning(&self) -> Option<String> {
        let count = self.undefined_ids;
        let cause =
            if self.has_caller_lines { "; Valgrind loses some with --mangle-names=no" } else { "" };
        (count > 0)
            .then(|| format!("{count} name id(s) are never defined, and show as unknown{cause}"))
    }

    #[inline(always)]
    fn function_name(
        &mut self,
        id: u64,
        text: &[u8],
        header: &Header,
        symbols: &mut SymbolTable,
    ) -> NameIndex {
        match self.functions.by_id.get(id) {
            Some(known) if text.is_empty() => known,
            _ => self.define_function(id, text, header, symbols),
        }
    }

    #[inline(never)]
    fn define_function(
        &mut self,
        id: u64,
        text: &[u8],
        header: &Header,
        symbols: &mut SymbolTable,
    ) -> NameIndex {
        let text = match (text, id) {
            ([], NO_ID) => "(unknown)".into(),
            ([], _) => {
                self.undefined_ids += 1;
                format!("(unknown {id})").into()
            }
            // The strict check is several times faster than the lossy one.
            _ => str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Into::into),
        };
        let name = self.functions.add(&text, header, symbols);
        self.functions.by_id.define(id, name);
        name
    }
}

#[inline(always)]
fn path(
    paths: &mut ById<Path>,
    id: u64,
    text: &[u8],
    undefined_ids: &mut usize,
    symbols: &mut SymbolTable,
) -> Path {
    if text.is_empty() {
        if let Some(known) = paths.get(id) {
            return known;
        }
        *undefined_ids += usize::from(id != NO_ID);
    }
    define_path(paths, id, text, symbols)
}

#[inline(never)]
fn define_path(paths: &mut ById<Path>, id: u64, text: &[u8], symbols: &mut SymbolTable) -> Path {
    // Valgrind writes `???` for a path that it does not know.
    let is_known = !matches!(text, b"" | b"???");
    let path = is_known.then(|| symbols.string_lossy(text));
    paths.define(id, path);
    path
}

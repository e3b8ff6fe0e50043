//! Short names that tell a profile's functions apart.

pub(crate) mod demangle;
pub(crate) mod index;
pub(crate) mod matching;
mod paths;
pub(crate) mod pattern;
mod printed;
mod short;
mod signature;
pub(crate) mod stable;

use std::sync::Arc;

use self::index::NameIndex;
pub use self::paths::distinct_endings;
use self::paths::module_name;
pub use self::short::{plain_name, short_name};
pub use self::signature::strip_signature;
use crate::{FunctionId, Profile, Symbols, base_name};

/// The names of a profile's functions, as the summary, the tree and the overview show them.
#[derive(Clone, Debug)]
pub struct Names<'p> {
    symbols: &'p Symbols,
    index: Arc<NameIndex>,
}

impl<'p> Names<'p> {
    /// Looks through the profile for namesakes. [`Figures::names`](crate::Figures::names) does that
    /// only once.
    pub fn new(profile: &'p Profile) -> Self {
        Self::with_index(profile.symbols(), Arc::new(NameIndex::new(profile.symbols())))
    }

    pub(crate) fn with_index(symbols: &'p Symbols, index: Arc<NameIndex>) -> Self {
        Self { symbols, index }
    }

    /// The name without signature or import path: `get`, `builtins.sum`, `http.(*conn).serve`.
    /// Beside its [place](Self::place), it identifies the function.
    pub fn short(&self, function: FunctionId) -> &str {
        self.index.short(function)
    }

    /// Where a function is, by as much of its file as no other shares: `models/base.py:12`. With
    /// no file it is the object's name, and a built-in has none.
    pub fn place(&self, function: FunctionId) -> Option<String> {
        let identity = self.symbols.identity(function);
        let Some(file) = self.file(function) else {
            return identity.real_object().map(|it| base_name(it).to_owned());
        };
        Some(match identity.line.filter(|&line| line > 0) {
            Some(line) => format!("{file}:{line}"),
            None => file.to_owned(),
        })
    }

    /// As much of a function's file as no other shares.
    pub fn file(&self, function: FunctionId) -> Option<&'p str> {
        let path = self.symbols.identity(function).real_file()?;
        Some(&path[path.len() - self.index.ending_length(function)..])
    }

    /// Whether the short name has namesakes or, like `<lambda>` and `__init__`, says little.
    pub fn needs_module(&self, function: FunctionId) -> bool {
        let short = self.short(function);
        let is_special_method = short.starts_with("__") && short.ends_with("__");
        self.index.has_namesakes(function) || short.starts_with(['<', '(']) || is_special_method
    }

    /// The last part of the name of a function's module: `query` for `db/models/query.py`.
    pub fn module(&self, function: FunctionId) -> Option<String> {
        let module = module_name(self.symbols.identity(function).real_file()?);
        Some(module.rsplit('.').next().unwrap_or(&module).to_owned())
    }

    /// The short name, unless that says little or has namesakes. Then the module goes in front, as
    /// in `template.base.render`, and namesakes within a module get their line or object.
    /// Overloads may still look alike.
    pub fn qualified(&self, function: FunctionId) -> String {
        let short = self.short(function);
        // A name such as `std::sort` has its module in it.
        if short.contains("::") { short.to_owned() } else { self.with_place(function, short) }
    }

    /// A name that identifies the function by itself. It is the [qualified](Self::qualified) one,
    /// except that overloads and instances of a template keep their signatures.
    pub fn distinct(&self, function: FunctionId) -> String {
        self.with_place(function, self.symbols.identity(function).name)
    }

    /// `of_overload` is the name to use where no place tells the function from a namesake.
    fn with_place(&self, function: FunctionId, of_overload: &str) -> String {
        let short = self.short(function);
        let identity = self.symbols.identity(function);
        if !self.needs_module(function) {
            return short.to_owned();
        }
        // A Java method's name already starts with its file's: `App.clean` is in `App.java`.
        let prefix = self.file(function).map(|file| format!("{}.", module_name(file)));
        let prefix = prefix.filter(|prefix| !short.starts_with(prefix));
        let in_module = |name: &str| match &prefix {
            Some(prefix) => format!("{prefix}{name}"),
            None => name.to_owned(),
        };
        let Some(twin) = self.index.twin(function) else { return in_module(short) };
        match (identity.line.filter(|&line| line > 0), identity.object) {
            (Some(line), _) => format!("{}:{line}", in_module(short)),
            (None, Some(object)) if self.symbols.name(twin) == identity.name => {
                format!("{} ({})", in_module(short), base_name(object))
            }
            _ => in_module(of_overload),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stacks;

    #[test]
    fn namesakes_carry_enough_of_their_module() {
        let rows = [
            ("label|/app/shop/models.py||8", "label"),
            ("get|/v/django/db/base.py||1", "db.base.get"),
            ("get|/v/django/template/base.py||2", "template.base.get:2"),
            ("get|/v/django/template/base.py||9", "template.base.get:9"),
            ("<module>|/v/django/db/__init__.py||1", "db.<module>"),
            ("<module>|/v/django/__init__.py||1", "django.<module>"),
            ("<built-in method builtins.sum>|~||0", "builtins.sum"),
            ("<method 'sort' of 'list' objects>|~||0", "list.sort"),
            ("net/http.(*conn).serve", "http.(*conn).serve"),
            ("com.google.gson.Gson.toJson", "Gson.toJson"),
            ("com.acme.App.put(int)|App.java||3", "App.put:3"),
            ("com.acme.App.put(long)|App.java||7", "App.put:7"),
            ("bytes.Buffer.Len", "bytes.Buffer.Len"),
            ("os.path.join", "os.path.join"),
            ("java.util.Date.getTime", "java.util.Date.getTime"),
            ("java.sql.Date.getTime", "java.sql.Date.getTime"),
            ("a::Map<int>::at(int) const", "a::Map::at"),
            ("<&mut a::Cart<T> as b::Total>::total", "a::Cart::total"),
            ("std::string pack<int>(int)", "pack"),
            ("put(int)", "put(int)"),
            ("put(long)", "put(long)"),
            ("init||/lib/liba.so", "init (liba.so)"),
            ("init||/lib/libb.so", "init (libb.so)"),
        ];
        let profile = stacks(&[(&rows.map(|(frame, _)| frame), 1)]);
        let names = Names::new(&profile);
        for (function, (_, expected)) in profile.symbols().function_ids().zip(rows) {
            assert_eq!(names.distinct(function), expected);
        }
        assert_eq!(names.place(FunctionId::from_index(1)).unwrap(), "db/base.py:1");
        assert_eq!(names.place(FunctionId::from_index(6)), None);
    }
}

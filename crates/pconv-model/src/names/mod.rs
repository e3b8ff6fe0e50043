//! Short names that tell a profile's functions apart.

pub(crate) mod demangle;
pub(crate) mod matching;
mod paths;
pub(crate) mod pattern;
mod signature;
pub(crate) mod stable;

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;

pub use self::paths::distinct_endings;
pub use self::signature::strip_signature;
use crate::places::python::frozen_module;
use crate::{FunctionId, Identity, Profile, Symbols, base_name};

/// The names of a profile's functions, as the summary, the tree and the overview show them.
#[derive(Clone, Debug)]
pub struct Names<'p> {
    symbols: &'p Symbols,
    /// For each file, the shortest ending that no other has.
    files: HashMap<&'p str, &'p str>,
    /// By function.
    short: Vec<Cow<'p, str>>,
    /// For each short name, the functions that have it.
    namesakes: HashMap<Cow<'p, str>, Vec<FunctionId>, RandomState>,
}

impl<'p> Names<'p> {
    /// Looks through the profile for namesakes.
    pub fn new(profile: &'p Profile) -> Self {
        let symbols = profile.symbols();
        let identities = || symbols.function_ids().map(|id| symbols.identity(id));
        let files = distinct_endings(identities().filter_map(Identity::real_file).collect());
        let short: Vec<_> = identities().map(|identity| short_name(identity.name)).collect();
        let mut namesakes = HashMap::<_, Vec<_>, _>::default();
        for (function, name) in symbols.function_ids().zip(&short) {
            namesakes.entry(name.clone()).or_default().push(function);
        }
        Self { symbols, files, short, namesakes }
    }

    /// The name without signature or import path: `get`, `builtins.sum`, `http.(*conn).serve`.
    /// Beside its [place](Self::place), it identifies the function.
    pub fn short(&self, function: FunctionId) -> &str {
        &self.short[function.index()]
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
        self.symbols.identity(function).real_file().map(|file| self.files[file])
    }

    /// Whether the short name has namesakes or, like `<lambda>` and `__init__`, says little.
    pub fn needs_module(&self, function: FunctionId) -> bool {
        let short = self.short(function);
        self.namesakes[short].len() > 1 || short.starts_with(['<', '(']) || short.starts_with("__")
    }

    /// The last part of the name of a function's module: `query` for `db/models/query.py`.
    pub fn module(&self, function: FunctionId) -> Option<String> {
        let module = module_name(self.symbols.identity(function).real_file()?);
        Some(module.rsplit('.').next().unwrap_or(&module).to_owned())
    }

    /// A name that identifies the function by itself. It is the short one, unless that says little
    /// or has namesakes. Then the module goes in front, as in `template.base.render`, and
    /// namesakes within a module get their line.
    pub fn distinct(&self, function: FunctionId) -> String {
        let short = self.short(function);
        let identity = self.symbols.identity(function);
        let others = self.namesakes[short].iter().filter(|&&other| other != function);
        if !self.needs_module(function) {
            return short.to_owned();
        }
        let module = self.file(function).map(module_name);
        let in_module = |name: &str| match &module {
            Some(module) => format!("{module}.{name}"),
            None => name.to_owned(),
        };
        let mut in_same_file = (others.map(|&other| self.symbols.identity(other)))
            .filter(|&other| other.real_file() == identity.real_file());
        let Some(twin) = in_same_file.next() else { return in_module(short) };
        match (identity.line.filter(|&line| line > 0), identity.object) {
            (Some(line), _) => format!("{}:{line}", in_module(short)),
            (None, Some(object)) if twin.name == identity.name => {
                format!("{} ({})", in_module(short), base_name(object))
            }
            // Overloads and instances of a template differ only in what the short name leaves out.
            _ => in_module(identity.name),
        }
    }
}

/// `db.models` of `db/models/__init__.py`, and `os` of `<frozen os>`.
fn module_name(file: &str) -> String {
    if file.starts_with('<') {
        return frozen_module(file).unwrap_or(file).to_owned();
    }
    let stem_length = base_name(file).find('.').filter(|&dot| dot > 0);
    let extension = stem_length.map_or("", |dot| &base_name(file)[dot..]);
    let stem = file.strip_suffix(extension).unwrap_or(file);
    let dotted = stem.trim_start_matches(['/', '\\']).replace(['/', '\\'], ".");
    dotted.strip_suffix(".__init__").unwrap_or(&dotted).to_owned()
}

/// A name as its language writes it: `builtins.sum` for `<built-in method builtins.sum>`, and
/// `list.sort` for `<method 'sort' of 'list' objects>`. Other names stay as they are.
pub fn plain_name(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('<').and_then(|name| name.strip_suffix('>')) else {
        return name.into();
    };
    let of_class = inner.strip_prefix("method '").and_then(|it| it.strip_suffix("' objects"));
    if let Some((method, class)) = of_class.and_then(|it| it.split_once("' of '")) {
        return format!("{class}.{method}").into();
    }
    let prefixes = ["built-in method ", "built-in function ", "function "];
    match prefixes.iter().find_map(|prefix| inner.strip_prefix(prefix)) {
        // An address may follow, as in `<built-in method __new__ of type object at 0x7f…>`.
        Some(rest) => rest.split(' ').next().unwrap_or(rest).into(),
        None => name.into(),
    }
}

fn short_name(name: &str) -> Cow<'_, str> {
    /// Stripping takes quadratic time, and no compiler writes a name this long.
    const LONGEST_STRIPPED: usize = 4096;
    let plain = plain_name(name);
    if plain != name {
        return plain;
    }
    let name = without_import_path(name);
    if name.contains("%2e") {
        // Go's linker escapes the dot in the last part of `gopkg.in/yaml.v3`.
        return name.replace("%2e", ".").into();
    }
    if name.len() > LONGEST_STRIPPED || !name.contains(['<', '(']) {
        return name.into();
    }
    let stripped = strip_signature(name);
    // The name of a C++ template function starts with its return type.
    let has_return_type =
        name.contains(">(") && !stripped.contains(['(', '<']) && !stripped.contains("operator");
    match stripped.rsplit_once(' ') {
        Some((_, function)) if has_return_type => function.to_owned().into(),
        _ => without_trait(&stripped).unwrap_or(stripped).into(),
    }
}

/// `a::Cart::drop` of Rust's `<&a::Cart as b::Drop>::drop`. Where the type is a parameter, as in
/// `<T as b::Drop>::drop`, the trait says more.
fn without_trait(name: &str) -> Option<String> {
    let (inner, method) = name.strip_prefix('<')?.rsplit_once(">::")?;
    let (of_type, of_trait) = inner.rsplit_once(" as ").unwrap_or((inner, inner));
    let of_type = of_type.trim_start_matches('&').trim_start_matches("mut ");
    let owner = if of_type.len() == 1 { of_trait } else { of_type };
    Some(format!("{owner}::{method}"))
}

/// `http.Get` of Go's `net/http.Get`, and `Map.get` of Java's `java/util/Map.get` or
/// `java.util.Map.get`.
fn without_import_path(name: &str) -> &str {
    let end = name.find(|c: char| !(c.is_alphanumeric() || "_-.%/".contains(c)));
    match name[..end.unwrap_or(name.len())].rsplit_once('/') {
        Some((path, rest)) if !path.is_empty() && rest.contains('.') => &name[path.len() + 1..],
        Some(_) => name,
        None => without_java_package(name),
    }
}

/// A package has two or more parts in lower case, and a class and a method follow it. With one part
/// it could be Go's `bytes.Buffer.Len`.
fn without_java_package(name: &str) -> &str {
    let is_package = |part: &&str| {
        part.starts_with(|c: char| c.is_ascii_lowercase())
            && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    let parts = name.split('.').take_while(is_package).count();
    let rest = name.splitn(parts + 1, '.').nth(parts).unwrap_or_default();
    let is_method = rest.starts_with(|c: char| c.is_uppercase() || c == '$') && rest.contains('.');
    if parts >= 2 && is_method { rest } else { name }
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

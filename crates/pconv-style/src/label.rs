//! A function's name, in forms for frames of every width.

use pconv_model::{Identity, base_name, plain_name};

use crate::{describe, shorten, strip_signature};

/// More characters than this fit in no frame.
const LONGEST_FORM: usize = 400;

/// The name of a frame, in a flame graph or a treemap.
#[derive(Clone, Debug)]
pub struct Label {
    /// The name and the paths, in lines. Hovering shows it, and searches look at it.
    pub description: String,
    /// Longest first. Never empty.
    pub forms: Vec<String>,
    /// Whether the first form is the name with its file.
    has_file: bool,
}

impl Label {
    /// A label that is always this text.
    pub fn plain(text: &str) -> Self {
        Self {
            description: text.to_owned(),
            forms: vec![shorten(text, LONGEST_FORM).into_owned()],
            has_file: false,
        }
    }

    /// A function's label. As room runs out it loses its file, then its parameters, and then the
    /// qualifiers before its own name.
    pub fn of(identity: Identity<'_>) -> Self {
        let name = plain_name(identity.name);
        let name = shorten(&name, LONGEST_FORM);
        let file = identity.file.filter(|&file| file != "~" && !file.is_empty()).map(short_path);
        let mut forms = Vec::new();
        forms.extend(file.map(|file| format!("{name} ({})", shorten(file, LONGEST_FORM))));
        if let Some(file) = file.filter(|_| name == "<module>") {
            // The file is all that tells one module's body from another's.
            forms.push(shorten(file, LONGEST_FORM).into_owned());
        } else {
            let stripped = strip_signature(&name);
            let tails = [2, 1].map(|parts| last_parts(&stripped, parts).to_owned());
            let shorter = [stripped].into_iter().chain(tails).filter(|form| !form.is_empty());
            forms.extend([name.into_owned()].into_iter().chain(shorter));
        }
        forms.dedup();
        Self { description: describe(identity), forms, has_file: file.is_some() }
    }

    /// The forms after the one that adds the file to the name.
    pub fn forms_without_file(&self) -> &[String] {
        &self.forms[usize::from(self.has_file)..]
    }
}

/// A file's name, with its folder where the name alone says little.
fn short_path(path: &str) -> &str {
    let name = base_name(path);
    if !matches!(name, "__init__.py" | "__main__.py" | "mod.rs" | "index.js" | "index.ts") {
        return name;
    }
    let second_last = path.rmatch_indices(['/', '\\']).nth(1);
    second_last.map_or(path, |(slash, _)| &path[slash + 1..])
}

/// The last `count` parts of a name like `a::b::c` or `a.b.c`. A compiler's suffix, as in
/// `f.isra.0`, is no part.
fn last_parts(name: &str, count: usize) -> &str {
    const SUFFIXES: [&str; 7] = ["cold", "constprop", "isra", "llvm", "localalias", "lto_", "part"];
    let separator = if name.contains("::") { "::" } else { "." };
    let is_path = separator == "::"
        || !(name.contains([' ', '@', '[', ':'])
            || name.split('.').skip(1).any(|part| {
                !part.starts_with(|c: char| c.is_alphabetic() || "_<(".contains(c))
                    || SUFFIXES
                        .iter()
                        .any(|&it| part == it || part.strip_prefix(it) == Some("priv"))
            }));
    let mut starts = name.rmatch_indices(separator).map(|(at, _)| at + separator.len());
    // `{{closure}}` and `<lambda>` say nothing alone.
    let is_nameless = starts.clone().next().is_some_and(|at| name[at..].starts_with(['{', '<']));
    let start = starts.nth(count - usize::from(!is_nameless)).filter(|_| is_path);
    &name[start.unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(name: &str, file: Option<&str>) -> Vec<String> {
        Label::of(Identity { file, ..Identity::named(name) }).forms
    }

    #[test]
    fn narrow_frames_keep_the_telling_part_of_a_name() {
        let cpp = "a::Map<int>::at(int) const";
        assert_eq!(forms(cpp, None), [cpp, "a::Map::at", "Map::at", "at"]);
        assert_eq!(forms("A.f", Some("/x/a.py")), ["A.f (a.py)", "A.f", "f"]);
        assert_eq!(forms("<module>", Some("/x/re/__init__.py"))[1], "re/__init__.py");
        assert_eq!(forms("<method 'sort' of 'list' objects>", Some("~")), ["list.sort", "sort"]);
        assert_eq!(forms("a::run::{{closure}}", None)[1..], ["run::{{closure}}"]);
        for whole in ["gc_collect.constprop.0", "f.cold", "start@@GLIBC_2.34", "[libc.so.6]"] {
            assert_eq!(forms(whole, None), [whole]);
        }
    }
}

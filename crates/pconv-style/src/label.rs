//! A function's name, in forms for frames of every width.

use pconv_model::{Identity, base_name, is_index_file, plain_name, short_name};

use crate::name_parts::last_parts;
use crate::{describe, shorten};

/// More characters than this fit in no frame.
const LONGEST_FORM: usize = 400;

/// The name of a frame, in a flame graph or a treemap.
#[derive(Clone, Debug)]
pub struct Label {
    /// The name and the paths, in lines. Hovering shows it, and searches look at it.
    pub description: String,
    /// Longest first. Never empty.
    pub forms: Vec<String>,
}

impl Label {
    /// A label that is always this text.
    pub fn plain(text: &str) -> Self {
        Self { description: text.to_owned(), forms: vec![shorten(text, LONGEST_FORM).into_owned()] }
    }

    /// A function's label. As room runs out it loses its file, then its parameters, and then the
    /// qualifiers before its own name.
    pub fn of(identity: Identity<'_>) -> Self {
        let name = plain_name(identity.name);
        let name = shorten(&name, LONGEST_FORM);
        let file = identity.real_file().map(short_path);
        let mut forms = Vec::new();
        forms.extend(file.map(|file| format!("{name} ({})", shorten(file, LONGEST_FORM))));
        if let Some(file) = file.filter(|_| name == "<module>") {
            // The file is all that tells one module's body from another's.
            forms.push(shorten(file, LONGEST_FORM).into_owned());
        } else {
            let stripped = shorten(&short_name(identity.name), LONGEST_FORM).into_owned();
            let tails = [2, 1].map(|parts| last_parts(&stripped, parts).to_owned());
            let shorter = [stripped].into_iter().chain(tails).filter(|form| !form.is_empty());
            forms.extend([name.into_owned()].into_iter().chain(shorter));
        }
        forms.dedup();
        Self { description: describe(identity), forms }
    }
}

/// A file's name, with its folder where the name alone says little.
fn short_path(path: &str) -> &str {
    let name = base_name(path);
    if !is_index_file(name) {
        return name;
    }
    let second_last = path.rmatch_indices(['/', '\\']).nth(1);
    second_last.map_or(path, |(slash, _)| &path[slash + 1..])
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
        assert_eq!(
            forms("<alloc::vec::Vec<u8>>::with_capacity", None)[2..],
            ["Vec::with_capacity", "with_capacity"]
        );
        assert_eq!(forms("<&a::B as c::D>::fmt", None)[1..], ["a::B::fmt", "B::fmt", "fmt"]);
        assert_eq!(
            forms("<[a::B] as c::D>::fmt", None),
            ["<[a::B] as c::D>::fmt", "[a::B]::fmt", "fmt"]
        );
        for whole in ["gc_collect.constprop.0", "f.cold", "start@@GLIBC_2.34", "[libc.so.6]"] {
            assert_eq!(forms(whole, None), [whole]);
        }
    }
}

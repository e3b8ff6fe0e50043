//! The columns that name a page's functions.

use std::collections::{BTreeMap, HashMap};

use pconv_model::{Identity, LocationId, Package, Symbols};
use pconv_style::{Color, Label, printable};
use serde::Serialize;

/// Numbers files and objects in the order in which they are met.
#[derive(Default)]
pub(crate) struct Paths<'a> {
    numbers: HashMap<&'a str, usize>,
    pub(crate) shown: Vec<String>,
}

impl<'a> Paths<'a> {
    /// The files and objects of a profile's functions and lines.
    pub(crate) fn of(symbols: &'a Symbols) -> Self {
        let of_functions = symbols
            .function_ids()
            .map(|id| symbols.identity(id))
            .flat_map(|it| [it.file, it.object]);
        let of_lines =
            (0..symbols.locations().len()).map(|it| symbols.file_at(LocationId::from_index(it)));
        let mut paths = Self::default();
        for path in of_functions.chain(of_lines).filter_map(real_path) {
            paths.numbers.entry(path).or_insert_with(|| {
                paths.shown.push(printable(path).into_owned());
                paths.shown.len() - 1
            });
        }
        paths
    }

    pub(crate) fn find(&self, path: Option<&str>) -> Option<usize> {
        self.numbers.get(path?).copied()
    }
}

/// Leaves out what profilers write where there is no file.
pub(crate) fn real_path(path: Option<&str>) -> Option<&str> {
    path.filter(|path| !matches!(*path, "" | "~" | "???"))
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Functions {
    label: Vec<String>,
    shorter: Vec<Vec<Form>>,
    full_name: BTreeMap<usize, String>,
    file: Vec<Option<usize>>,
    line: Vec<Option<u32>>,
    object: Vec<Option<usize>>,
    pub(crate) package: Vec<usize>,
    pub(crate) color: Vec<u32>,
    pub(crate) calls: Vec<Option<u64>>,
    pub(crate) primitive_calls: Vec<Option<u64>>,
}

impl Functions {
    /// Adds a function to the columns that name and place it.
    pub(crate) fn name(&mut self, label: &str, identity: Identity<'_>, paths: &Paths<'_>) {
        let label = printable(label).into_owned();
        if !label.contains(identity.name) {
            self.full_name.insert(self.label.len(), printable(identity.name).into_owned());
        }
        self.shorter.push(shorter_forms(&label));
        self.label.push(label);
        self.file.push(paths.find(identity.file));
        self.line.push(identity.line);
        self.object.push(paths.find(identity.object));
    }
}

/// The name and the origin of each package.
pub(crate) fn package_names(packages: &[Package]) -> Vec<(String, &'static str)> {
    packages.iter().map(|it| (printable(&it.name).into_owned(), it.origin.name())).collect()
}

/// A short form of a label. Most are an ending of it, which takes less room as a number.
#[derive(Serialize)]
#[serde(untagged)]
enum Form {
    /// A length in UTF-16 units, as JavaScript counts.
    Ending(usize),
    Text(String),
}

/// The forms of a function's name for boxes in which `label` does not fit, longest first.
fn shorter_forms(label: &str) -> Vec<Form> {
    let mut forms = Vec::new();
    for form in Label::of(Identity::named(label)).forms {
        if form.len() >= label.len() {
            continue;
        }
        if label.ends_with(&form) {
            forms.push(Form::Ending(form.encode_utf16().count()));
        } else {
            forms.push(Form::Text(form));
        }
    }
    forms
}

/// A colour as the number `0xrrggbb`.
pub(crate) fn packed(Color(red, green, blue): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

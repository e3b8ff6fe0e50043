//! The columns that name a page's functions.

use std::collections::{BTreeMap, HashMap};

use pconv_model::{
    CallGraph, Identity, LocationId, Naming, Package, Packages, Symbols, is_real_path, short_name,
};
use pconv_style::{Color, Label, printable};
use serde::Serialize;

use crate::costs::unless_blank;
use crate::numbering::Numbering;

/// The most functions in a page. Each takes about 200 bytes, and again as much if it is own code.
pub const MAX_FUNCTIONS: usize = 60_000;
/// The most bytes of their names, which in C++ can be very long.
pub const MAX_NAME_BYTES: usize = 6 << 20;

/// Numbers files and objects in the order in which they are met.
#[derive(Default)]
pub(crate) struct Paths<'a> {
    numbers: HashMap<&'a str, usize>,
    pub(crate) shown: Vec<String>,
}

impl<'a> Paths<'a> {
    /// The files and objects of a profile's functions and lines.
    pub(crate) fn of(symbols: &'a Symbols) -> Self {
        let functions = symbols.function_ids().map(|id| symbols.identity(id));
        let of_lines =
            (0..symbols.locations().len()).map(|it| symbols.file_at(LocationId::from_index(it)));
        Self::numbering(functions.flat_map(|it| [it.file, it.object]).chain(of_lines))
    }

    /// The files and objects of these functions.
    pub(crate) fn of_functions(functions: impl Iterator<Item = Identity<'a>>) -> Self {
        Self::numbering(functions.flat_map(|it| [it.file, it.object]))
    }

    fn numbering(all: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut paths = Self::default();
        for path in all.flatten().filter(|path| is_real_path(path)) {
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

/// Columns by function.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Functions {
    label: Vec<String>,
    /// Forms of the label for ever narrower boxes.
    shorter: Vec<Vec<Form>>,
    /// The name without the module, place or signature that the label may have.
    short_name: Vec<Form>,
    /// The recorded name, where that differs from the short one.
    full_name: BTreeMap<usize, String>,
    /// Whether patterns know every function by Python's `stem:line:name`, whatever its file's ending.
    is_python: bool,
    file: Vec<Option<usize>>,
    line: Vec<Option<u32>>,
    /// Empty if no function has one.
    object: Vec<Option<usize>>,
    package: Vec<usize>,
    /// As `0xrrggbb`. Empty in a comparison, whose colours are those of changes.
    pub(crate) color: Vec<u32>,
    /// Empty if calls were not counted.
    pub(crate) calls: Vec<Option<u64>>,
    /// The calls that were not recursive, where some were.
    primitive_calls: BTreeMap<usize, u64>,
}

impl Functions {
    /// The functions of a graph that was not pruned, with no colours yet. `labels` are by row.
    pub(crate) fn new(
        graph: &CallGraph<'_>,
        numbering: &Numbering,
        labels: &[String],
        paths: &Paths<'_>,
        packages: &Packages,
    ) -> Self {
        let calls = unless_blank(numbering.functions().map(|it| graph.node(it).calls).collect());
        let is_python = graph.profile().header().traits.naming == Naming::Python;
        let mut functions = Self { calls, is_python, ..Self::default() };
        for (index, function) in numbering.functions().enumerate() {
            let (node, identity) = (graph.node(function), graph.identity(function));
            let label = printable(&labels[index]).into_owned();
            let short = short_name(identity.name);
            if short != identity.name {
                functions.full_name.insert(index, printable(identity.name).into_owned());
            }
            functions.short_name.push(Form::of(&label, &printable(&short)));
            functions.shorter.push(shorter_forms(&label));
            functions.label.push(label);
            functions.file.push(paths.find(identity.file));
            functions.line.push(identity.line);
            functions.object.push(paths.find(identity.object));
            functions.package.push(packages.index(node.function));
            if let Some(primitive) = node.primitive_calls.filter(|&it| Some(it) != node.calls) {
                functions.primitive_calls.insert(index, primitive);
            }
        }
        Self { object: unless_blank(functions.object), ..functions }
    }
}

/// The name and the origin of each package.
pub(crate) fn package_names(packages: &[Package]) -> Vec<(String, &'static str)> {
    packages.iter().map(|it| (printable(&it.name).into_owned(), it.origin.name())).collect()
}

/// A short form of a label. Most are an ending of it, which takes less room as a number: its
/// length in UTF-16 units, as JavaScript counts.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum Form {
    Ending(usize),
    Text(String),
}

impl Form {
    fn of(label: &str, form: &str) -> Self {
        if !form.is_empty() && label.ends_with(form) {
            Self::Ending(form.encode_utf16().count())
        } else {
            Self::Text(form.to_owned())
        }
    }
}

/// The forms of a function's name for boxes in which `label` does not fit, longest first.
fn shorter_forms(label: &str) -> Vec<Form> {
    if label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Vec::new();
    }
    let forms = Label::of(Identity::named(label)).forms;
    forms.iter().filter(|form| form.len() < label.len()).map(|form| Form::of(label, form)).collect()
}

/// A colour as the number `0xrrggbb`.
pub(crate) fn packed(Color(red, green, blue): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

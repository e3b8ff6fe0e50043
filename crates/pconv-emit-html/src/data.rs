//! The explorer's data, in columns to keep it small. `page/types.js` describes each field.

use std::collections::{BTreeMap, HashMap};

use pconv_diff::Sides;
use pconv_model::{Cost, Event, Figure, Identity, Unit, Weight};
use pconv_style::{Color, Label, printable};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Data {
    pub(crate) title: String,
    pub(crate) facts: Vec<String>,
    pub(crate) paths: Vec<String>,
    pub(crate) functions: Functions,
    pub(crate) calls: Calls,
    pub(crate) measures: Vec<Measure>,
    pub(crate) first_measure: usize,
    pub(crate) sources: Sources,
}

/// Text by path and line.
pub(crate) type Sources = BTreeMap<usize, BTreeMap<u32, String>>;

/// Numbers files and objects in the order in which they are met.
#[derive(Default)]
pub(crate) struct Paths<'a> {
    numbers: HashMap<&'a str, usize>,
    pub(crate) shown: Vec<String>,
}

impl<'a> Paths<'a> {
    pub(crate) fn add(&mut self, path: Option<&'a str>) -> Option<usize> {
        Some(*self.numbers.entry(real_path(path)?).or_insert_with_key(|path| {
            self.shown.push(printable(path).into_owned());
            self.shown.len() - 1
        }))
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
    color: Vec<u32>,
    file: Vec<Option<usize>>,
    line: Vec<Option<u32>>,
    object: Vec<Option<usize>>,
    pub(crate) calls: Vec<Option<u64>>,
    pub(crate) primitive_calls: Vec<Option<u64>>,
}

impl Functions {
    /// Adds a function to the columns that name it.
    pub(crate) fn name<'a>(
        &mut self,
        label: &str,
        identity: Identity<'a>,
        color: Color,
        paths: &mut Paths<'a>,
    ) {
        // Python's builtins have the place `~:0`, which would read as the mark of an estimate.
        let label = label.strip_prefix("~:0:").unwrap_or(label);
        let label = printable(label).into_owned();
        self.shorter.push(shorter_forms(&label, identity));
        self.label.push(label);
        self.color.push(packed(color));
        self.file.push(paths.add(identity.file));
        self.line.push(identity.line);
        self.object.push(paths.add(identity.object));
    }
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
fn shorter_forms(label: &str, identity: Identity<'_>) -> Vec<Form> {
    let mut forms = Vec::new();
    for form in Label::of(identity).forms_without_file() {
        let form = printable(form);
        if form.len() >= label.len() {
            continue;
        }
        if label.ends_with(&*form) {
            forms.push(Form::Ending(form.encode_utf16().count()));
        } else {
            forms.push(Form::Text(form.into_owned()));
        }
    }
    forms
}

/// A colour as the number `0xrrggbb`.
fn packed(Color(red, green, blue): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

#[derive(Default, Serialize)]
pub(crate) struct Calls {
    caller: Vec<usize>,
    callee: Vec<usize>,
    count: Vec<Option<u64>>,
}

impl FromIterator<(usize, usize, Option<u64>)> for Calls {
    fn from_iter<I: IntoIterator<Item = (usize, usize, Option<u64>)>>(calls: I) -> Self {
        let (caller, callee, count) = calls.into_iter().collect();
        Self { caller, callee, count }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Measure {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) scale: Scale,
    pub(crate) summary: String,
    pub(crate) whole: f64,
    #[serde(rename = "self")]
    pub(crate) self_costs: Vec<Option<Cost>>,
    pub(crate) totals: Totals,
    pub(crate) per_call: Vec<Option<f32>>,
    pub(crate) call_totals: Totals,
    pub(crate) lines: BTreeMap<usize, Vec<Line>>,
    #[serde(flatten)]
    pub(crate) graphs: Graphs,
    #[serde(flatten)]
    pub(crate) stacks: StackTrees,
    pub(crate) packages: Tree,
    pub(crate) change: Option<Change>,
}

/// A total divided by the calls, to the few digits that are shown.
pub(crate) fn per_call(total: Figure, calls: Option<u64>) -> Option<f32> {
    calls.filter(|&calls| calls > 0).map(|calls| (total.cost as f64 / calls as f64) as f32)
}

/// What 100% stands for, given the function that turns costs into shares.
pub(crate) fn whole(share_of: impl Fn(Cost) -> f64) -> f64 {
    Some(share_of(1)).filter(|&share| share != 0.0).map_or(0.0, |share| share.recip().round())
}

#[derive(Default, Serialize)]
pub(crate) struct Totals {
    cost: Vec<Option<Cost>>,
    /// 1 for an estimate. Empty if there is none.
    estimated: Vec<u8>,
}

impl FromIterator<Option<Figure>> for Totals {
    fn from_iter<I: IntoIterator<Item = Option<Figure>>>(totals: I) -> Self {
        let parts = |total: Option<Figure>| {
            (total.map(|it| it.cost), u8::from(total.is_some_and(|it| !it.exact)))
        };
        let (cost, estimated): (_, Vec<u8>) = totals.into_iter().map(parts).unzip();
        Self { cost, estimated: if estimated.contains(&1) { estimated } else { Vec::new() } }
    }
}

#[derive(Serialize)]
pub(crate) struct Scale {
    divisor: Cost,
    factor: u64,
    sizes: &'static [(u64, &'static str)],
    zero: String,
}

impl Scale {
    /// The units of [`Event::show_short`].
    pub(crate) fn of(event: &Event) -> Self {
        let (factor, sizes): (_, &[_]) = match event.unit {
            Unit::Time { nanos } => {
                (nanos, &[(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "µs"), (1, "ns")])
            }
            Unit::Bytes => (
                1,
                &[(1 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB"), (1, "B")],
            ),
            _ => (1, &[]),
        };
        Self { divisor: event.costs_per_unit(), factor, sizes, zero: event.show_short(0) }
    }
}

/// File, line, self cost, total, and 1 if that is an estimate.
pub(crate) type Line = (Option<usize>, u32, Cost, Cost, u8);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Change {
    pub(crate) base_self: Vec<Option<Cost>>,
    pub(crate) base_totals: Totals,
    pub(crate) base_calls: Vec<Option<u64>>,
    #[serde(rename = "self")]
    pub(crate) self_costs: Vec<Cost>,
    pub(crate) totals: Totals,
    pub(crate) ratio: Vec<Option<f64>>,
    pub(crate) call_totals: Totals,
    pub(crate) status: Vec<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Graphs {
    pub(crate) graphs: Vec<Graph>,
    pub(crate) first_graph: usize,
}

#[derive(Serialize)]
pub(crate) struct Graph {
    pub(crate) threshold: String,
    #[serde(skip)]
    pub(crate) svg: String,
    pub(crate) nodes: Vec<usize>,
    pub(crate) edges: Vec<(usize, usize)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StackTrees {
    pub(crate) estimated_paths: bool,
    pub(crate) top_down: Tree,
    pub(crate) bottom_up: Tree,
}

#[derive(Default, Serialize)]
pub(crate) struct Tree {
    depth: Vec<usize>,
    item: Vec<i64>,
    groups: Vec<String>,
    pub(crate) weights: Weights,
    base: Option<Weights>,
    change: Option<Vec<Cost>>,
    color: Option<Vec<u32>>,
}

/// What a node of a tree stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Item<'a> {
    Function(usize),
    Group(&'a str),
}

impl Tree {
    /// Adds the next node in preorder, without its weight.
    pub(crate) fn push_node(&mut self, depth: usize, item: Item<'_>) {
        self.depth.push(depth);
        self.item.push(match item {
            Item::Function(index) => index as i64,
            Item::Group(name) => {
                self.groups.push(printable(name).into_owned());
                -(self.groups.len() as i64)
            }
        });
    }

    /// Adds the weights and the colour of the next node of a comparison.
    pub(crate) fn push_change(&mut self, weights: Sides<Weight>, color: Color) {
        self.weights.push(weights.new);
        self.base.get_or_insert_default().push(weights.base);
        self.change.get_or_insert_default().push(weights.map(|it| it.cost).delta());
        self.color.get_or_insert_default().push(packed(color));
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Weights {
    cost: Vec<Cost>,
    /// `None` while it equals `cost`.
    size: Option<Vec<Cost>>,
}

impl Weights {
    pub(crate) fn push(&mut self, Weight { cost, size }: Weight) {
        if size != cost || self.size.is_some() {
            self.size.get_or_insert_with(|| self.cost.clone()).push(size);
        }
        self.cost.push(cost);
    }
}

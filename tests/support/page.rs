//! The figures that an explorer holds for the event that it opens with.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Run;

/// Costs are in the unit of `-t json`.
pub(crate) struct Page {
    /// The whole profile, or its own code.
    profile: Value,
    measure: Value,
}

/// A function's cost in one of the page's lists.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub(crate) label: String,
    pub(crate) cost: f64,
    pub(crate) exact: bool,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn index(number: &Value) -> usize {
    number.as_u64().unwrap() as usize
}

impl Page {
    /// The page that a run wrote to standard output.
    pub(crate) fn of(run: &Run) -> Self {
        let profile = run.page_data();
        Self { measure: profile["measures"][index(&profile["firstMeasure"])].clone(), profile }
    }

    /// What the switch "Own code" shows, if the page has it.
    pub(crate) fn own(&self) -> Option<Self> {
        let profile = Some(&self.profile["own"]).filter(|own| !own.is_null())?.clone();
        let measure = profile["measures"][index(&self.profile["firstMeasure"])].clone();
        Some(Self { profile, measure })
    }

    pub(crate) fn total(&self) -> f64 {
        self.cost(&self.measure["topDown"]["weights"]["cost"][0])
    }

    /// Every function's `"self"` or `"totals"`.
    pub(crate) fn functions(&self, column: &str) -> Vec<Listed> {
        let count = items(&self.profile["functions"]["label"]).len();
        (0..count).map(|row| self.listed(row, &self.measure[column], row)).collect()
    }

    /// The Summary's list `"own"`, of charged costs, or `"hotPath"`.
    pub(crate) fn summary(&self, list: &str) -> Vec<Listed> {
        let list = &self.measure["summary"][list];
        let functions = items(&list["function"]).iter().map(index).enumerate();
        functions.map(|(row, function)| self.listed(function, &list["costs"], row)).collect()
    }

    /// The calls of the functions whose label ends in `callee`, each under the label of its caller.
    pub(crate) fn callers(&self, callee: &str) -> Vec<Listed> {
        let calls = &self.profile["calls"];
        let mut callers = Vec::new();
        for (row, function) in items(&calls["callee"]).iter().enumerate() {
            if let Some(caller) = calls["caller"][row].as_u64()
                && self.label(index(function)).ends_with(callee)
            {
                callers.push(self.listed(caller as usize, &self.measure["callTotals"], row));
            }
        }
        callers
    }

    /// The Summary's packages: name, origin, self cost and total.
    pub(crate) fn packages(&self) -> Vec<(String, String, f64, f64)> {
        let row = |package: &Value| {
            let names = &self.profile["packageNames"][index(&package["index"])];
            let [name, origin] = [0, 1].map(|it| names[it].as_str().unwrap().to_owned());
            (name, origin, self.cost(&package["self"]), self.cost(&package["total"]))
        };
        items(&self.measure["summary"]["packages"]).iter().map(row).collect()
    }

    /// The cost of each package's box in the treemap.
    pub(crate) fn treemap(&self) -> BTreeMap<String, f64> {
        let tree = &self.measure["packages"];
        let mut boxes = BTreeMap::new();
        for (node, _) in items(&tree["depth"]).iter().enumerate().filter(|(_, depth)| **depth == 1)
        {
            let name = &tree["groups"][(-1 - tree["item"][node].as_i64().unwrap()) as usize];
            boxes.insert(
                name.as_str().unwrap().to_owned(),
                self.cost(&tree["weights"]["cost"][node]),
            );
        }
        boxes
    }

    fn cost(&self, cost: &Value) -> f64 {
        cost.as_f64().unwrap() / self.measure["scale"]["divisor"].as_f64().unwrap()
    }

    fn label(&self, function: usize) -> &str {
        self.profile["functions"]["label"][function].as_str().unwrap()
    }

    fn listed(&self, function: usize, costs: &Value, row: usize) -> Listed {
        let label = self.label(function).to_owned();
        let exact = costs["marks"].as_str().unwrap().as_bytes().get(row) != Some(&b'~');
        Listed { label, cost: self.cost(&costs["cost"][row]), exact }
    }
}

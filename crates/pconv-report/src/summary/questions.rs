//! The slowest tests and imports, for the profiles in which they are the question.

use pconv_model::{Import, TestCost, TestKind, Unit};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use super::figures::Summary;
use crate::cells::optional_cell;
use crate::document::{Cell, Column, Shorten, Table};

const ROWS: usize = 5;
/// A test with less than this share would be listed with 0.0%.
const LEAST_SHARE: f64 = 0.0005;

impl Summary<'_> {
    /// A heading and its table. There is room for one, and tests come before their imports.
    pub fn question(&self) -> Option<(String, Table)> {
        let is_memory = self.graph.event().unit == Unit::Bytes;
        let worst = if is_memory { "Largest" } else { "Slowest" };
        if self.listed_tests().next().is_some() {
            let has_fixtures = self.listed_tests().any(|it| it.kind == TestKind::Fixture);
            let what = if has_fixtures { "tests and fixtures" } else { "tests" };
            return Some((format!("{worst} {what}"), self.test_table()));
        }
        let imports = self.imports.as_ref()?;
        let (mark, share) = (imports.total.mark(), self.graph.share(imports.total.cost));
        let heading = format!(
            "{worst} imports, each with its own imports; importing takes {mark}{:.0}%",
            100.0 * share
        );
        Some((heading, self.import_table(&imports.modules)))
    }

    fn listed_tests(&self) -> impl Iterator<Item = &TestCost> {
        self.tests.iter().take(ROWS).filter(|it| self.graph.share(it.total.cost) >= LEAST_SHARE)
    }

    fn test_table(&self) -> Table {
        let file = Column::text("File").shortened(Shorten::Start);
        let mut table =
            Table::new([Column::number("Total"), Column::number("%"), Column::text("Test"), file]);
        for test in self.listed_tests() {
            let file = test.file.as_deref();
            // pytest's name for a test starts with its file.
            let short = file.and_then(|file| test.name.strip_prefix(file)?.strip_prefix("::"));
            let mut name = short.unwrap_or(&test.name).to_owned();
            if test.kind == TestKind::Fixture {
                name += " (fixture)";
            }
            table.push([
                self.amount_cell(test.total),
                self.percent_cell(test.total),
                Cell::text(name),
                optional_cell(file.map(pconv_model::base_name)),
            ]);
        }
        table
    }

    fn import_table(&self, modules: &[Import]) -> Table {
        let mut table =
            Table::new([Column::number("Total"), Column::number("%"), Column::text("Module")]);
        let mut listed: Vec<&str> = Vec::new();
        for import in modules {
            // A package and the chain of its own modules would fill the table with one cost.
            let package = import.module.split('.').next().unwrap_or_default();
            let is_all = self.graph.share(import.total.cost) > 0.9;
            if listed.contains(&package) {
                continue;
            }
            table.push([
                self.amount_cell(import.total),
                self.percent_cell(import.total),
                Cell::text(&*import.module),
            ]);
            // Where one package is all that was imported, its parts are of interest after all.
            listed.extend((!is_all).then_some(package));
            if table.rows().len() == ROWS {
                break;
            }
        }
        table
    }
}

/// The same for JSON, whole.
#[derive(Serialize)]
pub(super) struct Fields<'a> {
    imports: Vec<ImportEntry<'a>>,
    tests: Vec<TestEntry<'a>>,
}

#[derive(Serialize)]
struct ImportEntry<'a> {
    module: &'a str,
    total: Number,
    exact: bool,
}

#[derive(Serialize)]
struct TestEntry<'a> {
    name: &'a str,
    file: Option<&'a str>,
    kind: &'static str,
    total: Number,
    exact: bool,
}

pub(super) fn fields<'a>(summary: &'a Summary<'_>) -> Fields<'a> {
    let event = summary.graph.event();
    let imports =
        summary.imports.iter().flat_map(|imports| &imports.modules).map(|it| ImportEntry {
            module: &it.module,
            total: number(event, it.total.cost),
            exact: it.total.exact,
        });
    let tests = summary.tests.iter().map(|test| TestEntry {
        name: &test.name,
        file: test.file.as_deref(),
        kind: test.kind.name(),
        total: number(event, test.total.cost),
        exact: test.total.exact,
    });
    Fields { imports: imports.collect(), tests: tests.collect() }
}

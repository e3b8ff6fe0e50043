//! Every command, the page and a normalized archive give the same figures for every fixture.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Page, Run, Scratch, assert_close, fixture, pconv};

/// Folders that hold no profiles, or only repeats of the same few programs.
const LEFT_OUT: [&str; 5] = ["programs", "pairs", "gate", "history", "unread"];
/// The first is large and adds no case. The second contradicts itself, so its estimated
/// charges change with the order of its functions, which `--normalize` changes.
const FILES_LEFT_OUT: [&str; 2] = ["networkx-tests.pstats.gz", "fastapi-3.11.pstats.gz"];

/// Every file that may be a profile.
fn fixtures() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path()) {
        if folder.is_dir() && !LEFT_OUT.iter().any(|name| folder.ends_with(name)) {
            files.extend(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files.retain(|file| file.is_file() && !file.to_string_lossy().contains(".expected."));
    files.retain(|file| !FILES_LEFT_OUT.iter().any(|name| file.ends_with(name)));
    files.sort();
    files
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn key(function: &Value) -> String {
    ["name", "file", "line", "object"].map(|field| function[field].to_string()).join(" ")
}

/// By `key`, the sum of one field of some rows. Sums of zero are left out.
fn sums(rows: &Value, key: impl Fn(&Value) -> String, field: &str) -> BTreeMap<String, f64> {
    let mut sums = BTreeMap::new();
    for row in list(rows) {
        *sums.entry(key(row)).or_default() += number(&row[field]);
    }
    sums.retain(|_, sum| *sum != 0.0);
    sums
}

fn name(row: &Value) -> String {
    row["name"].as_str().unwrap().to_owned()
}

fn sorted(costs: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut costs: Vec<f64> = costs.into_iter().filter(|&cost| cost != 0.0).collect();
    costs.sort_by(f64::total_cmp);
    costs
}

/// One fixture, and its summary, with which every other output must agree.
struct Case<'a> {
    file: &'a Path,
    summary: Value,
    total: f64,
}

impl Case<'_> {
    fn run(&self, command: &str, flags: &str) -> Run {
        pconv().words(command).arg(self.file).words(flags).succeeds()
    }

    /// Costs agree to the last digits of a float, or within `share` of the total.
    #[track_caller]
    fn same(&self, what: &str, actual: f64, expected: f64, share: f64) {
        let size = self.total.abs().max(expected.abs());
        assert_close(
            actual,
            expected,
            (share + 1e-9) * size,
            &format!("{}: {what}", self.file.display()),
        );
    }

    #[track_caller]
    fn same_by_name(
        &self,
        what: &str,
        actual: &BTreeMap<String, f64>,
        expected: &BTreeMap<String, f64>,
        share: f64,
    ) {
        for name in actual.keys().chain(expected.keys()) {
            let [actual, expected] =
                [actual, expected].map(|it| it.get(name).copied().unwrap_or(0.0));
            self.same(&format!("{what}, {name}"), actual, expected, share);
        }
    }

    #[track_caller]
    fn same_costs(&self, what: &str, actual: &[f64], expected: &[f64]) {
        assert_eq!(actual.len(), expected.len(), "{}: {what}", self.file.display());
        for (&actual, &expected) in actual.iter().zip(expected) {
            self.same(what, actual, expected, 0.0);
        }
    }

    fn packages(&self, field: &str) -> BTreeMap<String, f64> {
        sums(&self.summary["packages"], name, field)
    }

    fn charged(&self) -> BTreeMap<String, f64> {
        sums(&self.summary["own"], key, "charged")
    }

    fn check_tables(&self) -> Value {
        let top = self.run("top", "-r -1 -t json").json();
        self.same("top's total", number(&top["total"]), self.total, 0.0);
        let totals = sums(&top["functions"], key, "total");
        for own in list(&self.summary["own"]) {
            let total = totals.get(&key(own)).copied().unwrap_or(0.0);
            self.same("an own function's total", number(&own["total"]), total, 0.0);
        }

        let tree = self.run("tree", "-n 1 -t json").json();
        self.same("tree's total", number(&tree["total"]), self.total, 0.0);
        let annotated = pconv().arg("annotate").arg(self.file).words("-t json").run();
        if annotated.code == Some(0) {
            self.same("annotate's total", number(&annotated.json()["total"]), self.total, 0.0);
        }

        // A file with calls and no samples has nothing to group.
        if self.total == 0.0 {
            return top;
        }
        let grouped = self.run("top", "--group-by package -r -1 -t json").json();
        let by_package = sums(&grouped["functions"], name, "self");
        self.same_by_name("top by package", &by_package, &self.packages("self"), 0.0);
        if !self.charged().is_empty() {
            let mut mine =
                sums(&self.run("top", "--mine -r -1 -t json").json()["functions"], key, "self");
            mine.retain(|key, _| !key.starts_with("\"(hidden)\""));
            self.same_by_name("--mine", &mine, &self.charged(), 0.0);
        }
        top
    }

    fn check_comparisons(&self, scratch: &Scratch) {
        let diff = pconv().arg("diff").args([self.file; 2]).words("-t json").succeeds().json();
        self.same("diff's total", number(&diff["total"]["new"]), self.total, 0.0);
        self.same_by_name(
            "diff's packages",
            &sums(&diff["packages"], name, "base"),
            &self.packages("self"),
            0.0,
        );
        let trend = self.run("trend", "-t json").json();
        self.same("trend's total", number(&trend["runs"][0]["total"]), self.total, 0.0);

        // A budget counts idle time.
        let budget = scratch.write("budget.toml", "total = 1e18");
        let check = pconv()
            .arg("check")
            .arg(self.file)
            .arg("--budget")
            .arg(budget)
            .words("-t json")
            .succeeds()
            .json();
        let whole = self.total + number(&self.summary["idle"]);
        self.same("check's total", number(&check["checks"][0]["actual"]), whole, 0.0);
    }

    fn check_page(&self, top: &Value) {
        let page = Page::of(&self.run("", "-t html"));
        self.same("the page's total", page.total(), self.total, 0.0);
        let totals = sorted(list(&top["functions"]).iter().map(|it| number(&it["total"])));
        self.same_costs(
            "the page's totals",
            &sorted(page.functions("totals").iter().map(|it| it.cost)),
            &totals,
        );

        let listed = page.summary("own");
        let most_charged = list(&self.summary["own"]).iter().map(|it| number(&it["charged"]));
        let charged = sorted(most_charged.take(listed.len()));
        self.same_costs(
            "the page's charged costs",
            &sorted(listed.iter().map(|it| it.cost)),
            &charged,
        );

        let packages = page.packages();
        assert_eq!(
            packages.len(),
            list(&self.summary["packages"]).len(),
            "{}",
            self.file.display()
        );
        for ((name, origin, self_cost, total), row) in
            packages.iter().zip(list(&self.summary["packages"]))
        {
            assert!(row["origin"] == **origin, "{}: {name}", self.file.display());
            self.same(name, *self_cost, number(&row["self"]), 0.0);
            self.same(name, *total, number(&row["total"]), 0.0);
        }
        self.same(
            "the treemap",
            page.treemap().values().sum(),
            self.packages("self").values().sum(),
            0.0,
        );
    }

    fn check_archive(&self, scratch: &Scratch) {
        let archive = scratch.path("archive.json");
        pconv().arg(self.file).args(["--normalize", "-o"]).arg(&archive).succeeds();
        let stored = pconv().arg("summary").arg(archive).words("-t json").succeeds().json();
        self.same("the archive's total", number(&stored["total"]), self.total, 0.0);

        // Stacks are estimated in the order of names, which normalizing changes.
        let is_estimated = list(&self.summary["packages"]).iter().any(|it| it["exact"] == false);
        let share = if is_estimated { 0.03 } else { 0.0 };
        let with_origin = |row: &Value| format!("{} {}", row["name"], row["origin"]);
        let [ours, theirs] =
            [&stored, &self.summary].map(|it| sums(&it["packages"], with_origin, "self"));
        self.same_by_name("the archive's packages", &ours, &theirs, share);
        let [ours, theirs] =
            [&stored, &self.summary].map(|it| sums(&it["own"], |_| "all".to_owned(), "charged"));
        self.same_by_name("the archive's charged cost", &ours, &theirs, share);
    }
}

/// False if the file is no profile, as with a run record or an input that must be refused.
fn check(file: &Path) -> bool {
    let summary = pconv().arg("summary").arg(file).words("-t json").run();
    if summary.code != Some(0) {
        return false;
    }
    let summary = summary.json();
    let case = Case { file, total: number(&summary["total"]), summary };
    let scratch = Scratch::new();
    let top = case.check_tables();
    case.check_comparisons(&scratch);
    case.check_page(&top);
    case.check_archive(&scratch);
    true
}

#[test]
fn every_output_has_the_same_totals_charged_costs_packages_and_origins() {
    let files = fixtures();
    let mut profiles = 0;
    let mut failures = 0;
    for file in &files {
        // Every disagreement is shown, and not only the first.
        match std::panic::catch_unwind(|| check(file)) {
            Ok(is_profile) => profiles += usize::from(is_profile),
            Err(_) => failures += 1,
        }
    }
    assert_eq!(failures, 0);
    assert!(profiles > 170, "only {profiles} of {} files were read", files.len());
}

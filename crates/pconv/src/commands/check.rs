//! `pconv check`: holds a profile against the ceilings of a budget file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pconv_diff::{Budget, Check};
use pconv_emit_text::{Cell, Column, Report, Table};
use pconv_style::percent;
use serde_json::{Value, json};

use super::diff::json::{EventName, SCHEMA, amount};
use crate::input::{self, Detail, InputArgs, Loaded, Loader};
use crate::messages::{Messages, count};
use crate::output::{OutputArgs, OutputFormat};
use crate::status::Status;

/// A budget is written by hand. A larger file is some other file.
const MAX_BUDGET_BYTES: u64 = 1 << 20;
const EXAMPLES: &str = r#"Examples:
  pconv check stats.pstats --budget budget.toml
  pconv check runs/*.pstats --mean --budget budget.toml -o summary.md

A budget file:
  total = "2.5 s"

  [[function]]
  match = "parse*"
  self = "10%"
  total = "500 ms"
  calls = 20_000"#;

/// Fail if a profile is over the ceilings of a budget file
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The TOML file of ceilings. A breach exits with 3
    #[arg(long, value_name = "FILE")]
    budget: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    use OutputFormat::*;
    let inputs = input::or_stdin(&args.inputs)?;
    let read_files = [&inputs[..], std::slice::from_ref(&args.budget)].concat();
    let outputs = args.output.plan(&[Text, Markdown, Json, Csv], &read_files, messages)?;
    let in_budget = || args.budget.display().to_string();
    let budget = read_budget(&args.budget).with_context(in_budget)?;

    let event = args.input.event.clone().or(budget.event().map(str::to_owned));
    let input = InputArgs { event, ..args.input.clone() };
    let Loaded { profile, event, name, .. } =
        Loader::new(&input, Detail::Functions, messages).load(&inputs)?;
    if let Some(own) = budget.event() {
        let is_same = profile.find_event(Some(own)).with_context(in_budget)? == event;
        ensure!(is_same, "{}: its ceilings are on {own}; leave out --event", in_budget());
    }
    let checks = budget.check(&profile, event).with_context(in_budget)?;

    let breaches: Vec<&Check> = checks.iter().filter(|check| check.is_breach()).collect();
    let mut report = Report::new(match breaches.len() {
        0 => format!("Budget met by {name}: {}", count(checks.len(), "ceiling")),
        over => format!("Budget exceeded by {name}: {over} of {}", count(checks.len(), "ceiling")),
    });
    report.table(table(&checks));
    outputs.write(|target, out| match target.format {
        Json => {
            let checks: Vec<Value> = checks.iter().map(as_json).collect();
            let (event, passed) = (EventName::from(&profile.events()[event]), breaches.is_empty());
            let all =
                json!({ "schema": SCHEMA, "event": event, "passed": passed, "checks": checks });
            target.write_json(&all, out)
        }
        _ => target.write_report(&report, &[], out),
    })?;
    for check in &breaches {
        let (measure, subject, actual) = (check.measure.name(), subject(check), actual(check));
        Messages::error(&anyhow!(
            "over budget: {subject} has {measure} {actual}, over {}",
            ceiling(check)
        ));
    }
    Ok(if breaches.is_empty() { Status::Done } else { Status::GateFailed })
}

fn read_budget(path: &Path) -> Result<Budget> {
    let file = File::open(path).context("cannot open the budget")?.take(MAX_BUDGET_BYTES + 1);
    let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut text = String::new();
    decoder.read_to_string(&mut text).context("expected a TOML file of ceilings")?;
    ensure!(text.len() as u64 <= MAX_BUDGET_BYTES, "over the limit of 1 MiB for a budget");
    Ok(text.parse()?)
}

fn subject(check: &Check) -> String {
    match (&check.pattern, &check.function) {
        (None, _) => "the profile".to_owned(),
        (Some(pattern), Some(function)) if pattern != function => {
            format!("{function} ('{pattern}')")
        }
        (Some(pattern), _) => format!("'{pattern}'"),
    }
}

fn actual(check: &Check) -> String {
    let share = check.share.map(|share| format!(" ({})", percent(share))).unwrap_or_default();
    format!("{}{}{share}", check.actual.mark(), check.event.show_short(check.actual.cost))
}

fn ceiling(check: &Check) -> String {
    if check.share.is_some() { check.ceiling.clone() } else { check.event.show_short(check.limit) }
}

fn table(checks: &[Check]) -> Table {
    let [result, measure, subject_column] = ["Result", "Measure", "Of"].map(Column::text);
    let [actual_column, limit] = ["Actual", "Ceiling"].map(Column::number);
    let mut table = Table::new([result, measure, actual_column, limit, subject_column]);
    for check in checks {
        table.push([
            Cell::text(if check.is_breach() { "OVER" } else { "ok" }),
            Cell::text(check.measure.name()),
            Cell::number(actual(check), check.event.value(check.actual.cost)),
            Cell::number(ceiling(check), check.event.value(check.limit)),
            Cell::text(subject(check)),
        ]);
    }
    table
}

fn as_json(check: &Check) -> Value {
    json!({
        "match": check.pattern,
        "function": check.function,
        "measure": check.measure.name(),
        "actual": amount(&check.event, check.actual.cost),
        "exact": check.actual.exact,
        "limit": amount(&check.event, check.limit),
        "passed": !check.is_breach(),
    })
}

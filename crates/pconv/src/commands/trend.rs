//! `pconv trend`: the total and the hottest functions through archived runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv_diff::{Figures, Sides, Track, Trend};
use pconv_emit_svg::chart::{Axis, Chart, LineChart, Series};
use pconv_emit_text::{Cell, Column, Report, Table, write_csv};
use pconv_model::{Cost, Event, Figure, Unit};
use pconv_style::shorten;
use serde::Serialize;
use serde_json::Number;

use super::diff::json::{EventName, Name, SCHEMA, Side, amount};
use super::diff::{runs, words};
use crate::input::{self, Detail, InputArgs};
use crate::messages::{Messages, count};
use crate::output::{OutputArgs, OutputFormat};
use crate::status::Status;

const HEADING: &str = "Table and chart";
const EXAMPLES: &str = "\
Examples:
  pconv trend v1.json.gz v2.json.gz v3.json.gz
  pconv trend archive/ -o trend.svg -o trend.md
  pconv trend archive/ --event calls -r 3";

/// The most characters of a name in a legend.
const LEGEND_LENGTH: usize = 48;
/// With more runs than this, the table of functions has only the latest, after the first.
const RUN_COLUMNS: usize = 6;

/// Follow the total and the hottest functions through a series of runs
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format, oldest first. A folder stands for its files in the order of their
    /// names
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Show the N hottest functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = 6, allow_negative_numbers = true)]
    #[arg(help_heading = HEADING)]
    restrict: i64,
    /// The cost of a function to follow
    #[arg(long, value_name = "COST", default_value = "self", help_heading = HEADING)]
    cost: Which,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Which {
    #[value(name = "self")]
    Own,
    Total,
}

impl Which {
    fn of(self, figures: Figures) -> Figure {
        match self {
            Self::Own => Figure::exact(figures.self_cost),
            Self::Total => figures.total,
        }
    }
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    use OutputFormat::*;
    let files = args.inputs.iter().map(|path| runs::files_of(path)).collect::<Result<Vec<_>>>()?;
    let files = input::or_stdin(&files.concat())?;
    let outputs =
        args.output.plan(&[Text, Markdown, Json, Csv, Svg, Png, Html], &files, messages)?;
    let loaded = runs::load(&files, &args.input, Detail::Totals, messages)?;
    let kept = files.iter().zip(&loaded).filter(|(_, run)| run.is_some());
    let names = words::short_names(&kept.map(|(file, _)| file.as_path()).collect::<Vec<&Path>>());
    let profiles = runs::with_samples(loaded, &files, messages)?;

    let trend = Trend::new(&profiles, args.input.event.as_deref())?;
    let count = usize::try_from(args.restrict).unwrap_or(usize::MAX);
    let tracks = trend.hottest(count, |figures| args.cost.of(figures).cost);
    let view =
        View { event: trend.event(), names, totals: trend.totals(), tracks, cost: args.cost };
    outputs.write(|target, out| match target.format {
        Json => target.write_json(&view.document(), out),
        Csv => Ok(write_csv(&view.by_run(&view.tracks), out)?),
        Svg | Png => target.write_picture(&view.chart().to_svg(), out),
        Html => target.write_report(&view.report(), &[view.chart().to_svg()], out),
        _ => target.write_report(&view.report(), &[], out),
    })?;
    Ok(Status::Done)
}

fn label(track: &Track<'_>) -> String {
    words::name(&track.label, track.identity)
}

struct View<'a> {
    event: &'a Event,
    /// By run.
    names: Vec<String>,
    totals: Vec<Figure>,
    tracks: Vec<Track<'a>>,
    cost: Which,
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    event: EventName<'a>,
    runs: Vec<RunTotal<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct RunTotal<'a> {
    name: &'a str,
    total: Option<Number>,
}

#[derive(Serialize)]
struct Function<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    runs: Vec<Option<Side>>,
}

impl View<'_> {
    fn figures(&self, track: &Track<'_>) -> Vec<Option<Figure>> {
        track.figures.iter().map(|run| run.map(|figures| self.cost.of(figures))).collect()
    }

    fn cell(&self, figure: Option<Figure>) -> Cell {
        let Some(figure) = figure else { return Cell::Empty };
        let shown = format!("{}{}", figure.mark(), self.event.show_short(figure.cost));
        Cell::number(shown, self.event.value(figure.cost))
    }

    fn change(&self, base: Option<Figure>, new: Option<Figure>) -> Cell {
        let costs = Sides { base, new }.map(|figure| figure.map_or(0, |figure| figure.cost));
        Cell::number(words::delta(self.event, costs), self.event.value(costs.delta()))
    }

    fn title(&self) -> String {
        let cost = if matches!(self.cost, Which::Own) { "Self" } else { "Total" };
        format!("{cost} {} of the hottest functions", self.event.name)
    }

    fn report(&self) -> Report {
        let runs = count(self.names.len(), "run");
        let mut report = Report::new(format!("Trend of {} over {runs}", self.event.name));
        report.table(self.by_run(&[]));
        if !self.tracks.is_empty() {
            report.heading(self.title()).table(self.by_function());
        }
        report
    }

    /// A row for each run, with a column for each of `tracks`.
    fn by_run(&self, tracks: &[Track<'_>]) -> Table {
        let figures =
            ["Total", "Change"].map(String::from).into_iter().chain(tracks.iter().map(label));
        let names = [Column::number("#"), Column::text("Run")];
        let mut table = Table::new(names.into_iter().chain(figures.map(Column::number)));
        for (run, (name, &total)) in self.names.iter().zip(&self.totals).enumerate() {
            let before = run.checked_sub(1).map(|before| self.totals[before]);
            let change = before.map(|_| self.change(before, Some(total))).unwrap_or_default();
            let own = tracks.iter().map(|t| self.cell(t.figures[run].map(|f| self.cost.of(f))));
            let cells = [Cell::plain(run + 1), Cell::text(name), self.cell(Some(total)), change];
            table.push(cells.into_iter().chain(own));
        }
        table
    }

    /// A row for each function, with a column for the first run and each of the latest.
    fn by_function(&self) -> Table {
        let count = self.names.len();
        let shown: Vec<usize> =
            (0..count).filter(|&run| run == 0 || run + RUN_COLUMNS > count).collect();
        let runs = shown.iter().map(|run| Column::number(format!("Run {}", run + 1)));
        let mut table =
            Table::new(runs.chain([Column::number("First to last"), Column::text("Function")]));
        for track in &self.tracks {
            let figures = self.figures(track);
            let end = [self.change(figures[0], figures[count - 1]), Cell::text(label(track))];
            table.push(shown.iter().map(|&run| self.cell(figures[run])).chain(end));
        }
        table
    }

    fn chart(&self) -> Chart {
        let event = self.event;
        let value = |cost: Cost| event.in_seconds(cost).unwrap_or(event.value(cost));
        let line = |name: &str, figures: Vec<Option<Figure>>| {
            let points = figures.into_iter().map(|figure| figure.map_or(0.0, |f| value(f.cost)));
            Series::line(name, (0..).map(f64::from).zip(points)).with_markers()
        };
        let empty = |title: String| {
            let costs = match event.unit {
                Unit::Time { .. } => Axis::seconds("Time"),
                Unit::Count | Unit::Samples if event.decimals == 0 => Axis::count(&event.name),
                _ => Axis::unit(&event.name, event.unit.to_string()),
            };
            LineChart::new(title, Axis::named("Run", &self.names), costs)
        };
        let totals = line("total", self.totals.iter().copied().map(Some).collect());
        let total = empty(format!("Total {}", event.name)).series(totals).draw();
        let functions = self.tracks.iter().fold(empty(self.title()), |chart, track| {
            chart.series(line(&shorten(&label(track), LEGEND_LENGTH), self.figures(track)))
        });
        Chart::stack([total].into_iter().chain((!self.tracks.is_empty()).then(|| functions.draw())))
    }

    fn document(&self) -> Document<'_> {
        let event = self.event;
        let runs = (self.names.iter().zip(&self.totals))
            .map(|(name, total)| RunTotal { name, total: amount(event, total.cost) });
        let functions = self.tracks.iter().map(|track| Function {
            name: track.identity.into(),
            runs: track.figures.iter().map(|run| run.map(|f| Side::new(event, f))).collect(),
        });
        Document {
            schema: SCHEMA,
            event: event.into(),
            runs: runs.collect(),
            functions: functions.collect(),
        }
    }
}

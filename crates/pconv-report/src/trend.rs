//! The total and the hottest functions through archived runs, for `pconv trend`.

use std::io::{self, Write};

use pconv_diff::{Figures, Sides, Track, Trend};
use pconv_emit_svg::chart::{Axis, Chart, LineChart, Series};
use pconv_model::{Cost, Event, Figure, Unit};
use pconv_schemas::archive::number;
use pconv_style::shorten;
use serde::Serialize;
use serde_json::Number;

use crate::cells::cost_cell;
use crate::diff::words;
use crate::document::{Cell, Column, Report, Table};
use crate::json::{EventName, Name, SCHEMA, Side, write_json};
use crate::words::{FunctionNames, count};
use crate::{Reportable, Request};

/// The most characters of a name in a legend.
const LEGEND_LENGTH: usize = 48;
/// With more runs than this, the table of functions has only the latest, after the first.
const RUN_COLUMNS: usize = 6;

/// The cost of a function to follow.
#[derive(Clone, Copy, Debug)]
pub enum FollowedCost {
    /// Its self cost.
    Own,
    /// Its total.
    Total,
}

impl FollowedCost {
    fn of(self, figures: Figures) -> Figure {
        match self {
            Self::Own => Figure::exact(figures.self_cost),
            Self::Total => figures.total,
        }
    }
}

/// A series of runs.
pub struct TrendReport<'a> {
    event: &'a Event,
    /// By run.
    names: Vec<String>,
    totals: Vec<Figure>,
    tracks: Vec<Track<'a>>,
    function_names: FunctionNames<'a>,
    cost: FollowedCost,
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
    total: Number,
}

#[derive(Serialize)]
struct Function<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    runs: Vec<Option<Side>>,
}

impl Reportable for TrendReport<'_> {
    fn report(&self, _: Request) -> Report {
        let runs = count(self.names.len(), "run");
        let mut report = Report::new(format!("Trend of {} over {runs}", self.event.name));
        report.table(self.by_run(&[]));
        if !self.tracks.is_empty() {
            report.heading(self.title()).table(self.by_function());
        }
        report
    }

    fn table(&self, _: Request) -> Table {
        self.by_run(&self.tracks)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&self.document(), out)
    }

    fn charts(&self) -> Vec<Chart> {
        vec![self.picture()]
    }

    fn picture(&self) -> Chart {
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
            chart.series(line(&shorten(&self.label(track), LEGEND_LENGTH), self.figures(track)))
        });
        Chart::stack([total].into_iter().chain((!self.tracks.is_empty()).then(|| functions.draw())))
    }
}

impl<'a> TrendReport<'a> {
    /// Follows the `functions` hottest functions through the runs that `names` name.
    pub fn new(trend: &'a Trend, names: Vec<String>, functions: usize, cost: FollowedCost) -> Self {
        let tracks = trend.hottest(functions, |figures| cost.of(figures).cost);
        let function_names = FunctionNames::new(tracks.iter().map(|track| track.identity));
        Self { event: trend.event(), names, totals: trend.totals(), tracks, function_names, cost }
    }

    fn label(&self, track: &Track<'_>) -> String {
        self.function_names.name(&track.label, track.identity)
    }

    fn figures(&self, track: &Track<'_>) -> Vec<Option<Figure>> {
        track.figures.iter().map(|run| run.map(|figures| self.cost.of(figures))).collect()
    }

    fn cell(&self, figure: Option<Figure>) -> Cell {
        figure.map_or(Cell::Empty, |figure| cost_cell(self.event, figure))
    }

    fn change(&self, base: Option<Figure>, new: Option<Figure>) -> Cell {
        let costs = Sides { base, new }.map(|figure| figure.map_or(0, |figure| figure.cost));
        Cell::number(words::delta(self.event, costs), self.event.value(costs.delta()))
    }

    fn title(&self) -> String {
        let cost = if matches!(self.cost, FollowedCost::Own) { "Self" } else { "Total" };
        format!("{cost} {} of the hottest functions", self.event.name)
    }

    /// A row for each run, with a column for each of `tracks`.
    fn by_run(&self, tracks: &[Track<'_>]) -> Table {
        let figures = ["Total", "Change"]
            .map(String::from)
            .into_iter()
            .chain(tracks.iter().map(|track| self.label(track)));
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
            let end = [self.change(figures[0], figures[count - 1]), Cell::text(self.label(track))];
            table.push(shown.iter().map(|&run| self.cell(figures[run])).chain(end));
        }
        table
    }

    fn document(&self) -> Document<'_> {
        let event = self.event;
        let runs = (self.names.iter().zip(&self.totals))
            .map(|(name, total)| RunTotal { name, total: number(event, total.cost) });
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

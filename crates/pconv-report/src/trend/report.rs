//! A trend as a report, a table, JSON and charts.

use std::collections::BTreeSet;
use std::io::{self, Write};

use pconv_diff::{Figures, Sides, Step, Track, Trend};
use pconv_emit_svg::chart::{Axis, Chart, LineChart, Series, Size};
use pconv_model::{Cost, Event, Figure, Unit};
use pconv_schemas::archive::number;
use pconv_style::shorten;
use serde::Serialize;
use serde_json::{Number, Value};

use super::step::Explanation;
use crate::cells::cost_cell;
use crate::diff::words;
use crate::document::{Block, Cell, Column, Item, Report, Table};
use crate::json::{EventName, Name, SCHEMA, Side, write_json};
use crate::shell::quoted;
use crate::words::{FunctionNames, count};
use crate::{Reportable, Request};

/// The most characters of a name in a legend.
const LEGEND_LENGTH: usize = 48;
/// The most runs in the table of functions. Those beside a step come first, and then the latest.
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
            Self::Own => figures.self_figure(),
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
    /// Largest first.
    steps: Vec<&'a Step<Explanation>>,
    /// The sources of the steps, and then the hottest functions.
    tracks: Vec<Track<'a>>,
    /// How many of those are sources. Their totals are followed, which hold all that they changed.
    sources: usize,
    /// By run its path, and the flags with which the command reads it.
    commands: Option<(&'a [String], &'a [String])>,
    function_names: FunctionNames<'a>,
    cost: FollowedCost,
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    event: EventName<'a>,
    runs: Vec<RunTotal<'a>>,
    steps: Vec<StepJson<'a>>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct StepJson<'a> {
    run: usize,
    change: Number,
    causes: &'a Value,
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
        if self.steps.is_empty() {
            report.paragraph("No step stands out from the noise.");
        } else {
            report.push(Block::List(self.steps.iter().map(|step| self.step_item(step)).collect()));
        }
        report.table(self.by_run(false));
        if !self.tracks.is_empty() {
            report.heading(self.title()).table(self.by_function());
        }
        report
    }

    fn table(&self, _: Request) -> Table {
        self.by_run(true)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&self.document(), out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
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
            let steps = self.steps.iter().map(|step| step.windows.new.start as f64 - 0.5);
            LineChart::new(title, Axis::named("Run", without_common_ends(&self.names)), costs)
                .steps(steps.collect())
        };
        let totals = line("total", self.totals.iter().copied().map(Some).collect());
        let total = empty(format!("Total {}", event.name)).series(totals).draw(size);
        let functions = (0..self.tracks.len()).fold(empty(self.title()), |chart, track| {
            chart.series(line(&shorten(&self.label(track), LEGEND_LENGTH), self.figures(track)))
        });
        [total].into_iter().chain((!self.tracks.is_empty()).then(|| functions.draw(size))).collect()
    }
}

impl<'a> TrendReport<'a> {
    /// Follows up to `functions` functions through the runs that `names` name: those behind the
    /// steps, and then the hottest.
    pub fn new(
        trend: &'a Trend,
        names: Vec<String>,
        steps: &'a [Step<Explanation>],
        functions: usize,
        cost: FollowedCost,
    ) -> Self {
        let mut steps: Vec<_> = steps.iter().collect();
        steps.sort_by(|a, b| b.explanation.size.total_cmp(&a.explanation.size));

        let mut tracks: Vec<Track<'a>> = Vec::new();
        for step in &steps {
            let run = step.windows.new.start;
            for (name, file) in &step.explanation.sources {
                let track = trend.find(name, file.as_deref(), Sides { base: run - 1, new: run });
                let is_new =
                    |track: &Track<'_>| tracks.iter().all(|it| it.identity != track.identity);
                if let Some(track) = track.filter(is_new) {
                    tracks.push(track);
                }
            }
        }
        let sources = tracks.len();
        for track in trend.hottest(functions, |figures| cost.of(figures).cost) {
            if tracks[..sources].iter().all(|it| it.identity != track.identity) {
                tracks.push(track);
            }
        }
        tracks.truncate(functions);

        let function_names = FunctionNames::new(tracks.iter().map(|track| track.identity));
        let (event, totals) = (trend.event(), trend.totals());
        let sources = sources.min(tracks.len());
        Self { event, names, totals, steps, tracks, sources, commands: None, function_names, cost }
    }

    /// Gives each step the `diff` that shows it. `paths` is by run, and neither list is quoted yet.
    pub fn with_commands(self, paths: &'a [String], flags: &'a [String]) -> Self {
        Self { commands: Some((paths, flags)), ..self }
    }

    fn step_item(&self, step: &Step<Explanation>) -> Item {
        let run = step.windows.new.start;
        let Explanation { event, totals, in_words, .. } = &step.explanation;
        let change =
            format!("{}, {}", words::from_to(event, *totals), words::delta(event, *totals));
        let mut details: Vec<String> = in_words.iter().map(|it| it.headline.clone()).collect();
        if let Some((paths, flags)) = self.commands {
            let arguments: Vec<String> =
                paths[run - 1..=run].iter().chain(flags).map(|it| quoted(it)).collect();
            details.push(format!("pconv diff {}", arguments.join(" ")));
        }
        Item { headline: format!("Run {} ({}): {change}", run + 1, self.names[run]), details }
    }

    fn label(&self, track: usize) -> String {
        let Track { label, identity, .. } = &self.tracks[track];
        let name = self.function_names.name(label, *identity);
        let differs = track < self.sources && matches!(self.cost, FollowedCost::Own);
        if differs { format!("{name}, total") } else { name }
    }

    /// By run, the cost that is followed.
    fn figures(&self, track: usize) -> Vec<Option<Figure>> {
        let cost = if track < self.sources { FollowedCost::Total } else { self.cost };
        self.tracks[track].figures.iter().map(|run| run.map(|figures| cost.of(figures))).collect()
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
        if self.sources > 0 {
            return "The functions behind the steps, and the hottest".to_owned();
        }
        format!("{cost} {} of the hottest functions", self.event.name)
    }

    /// A row for each run, and if asked a column for each function.
    fn by_run(&self, with_functions: bool) -> Table {
        let tracks = 0..if with_functions { self.tracks.len() } else { 0 };
        let columns: Vec<_> = tracks.clone().map(|track| self.figures(track)).collect();
        let figures = ["Total", "Change"]
            .map(String::from)
            .into_iter()
            .chain(tracks.map(|track| self.label(track)));
        let names = [Column::number("#"), Column::text("Run")];
        let mut table = Table::new(names.into_iter().chain(figures.map(Column::number)));
        for (run, (name, &total)) in self.names.iter().zip(&self.totals).enumerate() {
            let before = run.checked_sub(1).map(|before| self.totals[before]);
            let change = before.map(|_| self.change(before, Some(total))).unwrap_or_default();
            let own = columns.iter().map(|column| self.cell(column[run]));
            let cells = [Cell::plain(run + 1), Cell::text(name), self.cell(Some(total)), change];
            table.push(cells.into_iter().chain(own));
        }
        table
    }

    /// A row for each function, with a column for each of the runs that tell most.
    fn by_function(&self) -> Table {
        let count = self.names.len();
        let beside_steps =
            self.steps.iter().flat_map(|it| [it.windows.new.start - 1, it.windows.new.start]);
        let mut shown = BTreeSet::new();
        for run in [0, count - 1].into_iter().chain(beside_steps).chain((0..count).rev()) {
            if shown.len() < RUN_COLUMNS {
                shown.insert(run);
            }
        }
        let runs = shown.iter().map(|run| Column::number(format!("Run {}", run + 1)));
        let mut table =
            Table::new(runs.chain([Column::number("First to last"), Column::text("Function")]));
        for track in 0..self.tracks.len() {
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
        let steps = self.steps.iter().map(|step| StepJson {
            run: step.windows.new.start,
            change: number(&step.explanation.event, step.explanation.totals.delta()),
            causes: &step.explanation.as_json,
        });
        Document {
            steps: steps.collect(),
            schema: SCHEMA,
            event: event.into(),
            runs: runs.collect(),
            functions: functions.collect(),
        }
    }
}

/// Names without the words that all start or end with, so that a narrow axis shows what differs.
fn without_common_ends(names: &[String]) -> Vec<String> {
    let is_break = |c: char| !c.is_alphanumeric();
    let [first, _, ..] = names else { return names.to_vec() };
    let all_have = |has: &dyn Fn(&String) -> bool| names.iter().all(has);
    let starts = first.match_indices(is_break).map(|(at, mark)| &first[..at + mark.len()]);
    let start =
        starts.take_while(|start| all_have(&|it| it.starts_with(start))).last().unwrap_or("");
    let ends = first.rmatch_indices(is_break).map(|(at, _)| &first[at..]);
    let end = ends.take_while(|end| all_have(&|it| it.ends_with(end))).last().unwrap_or("");
    let inner = |name: &String| {
        let inner = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        inner.filter(|it| !it.is_empty()).unwrap_or(name).to_owned()
    };
    names.iter().map(inner).collect()
}

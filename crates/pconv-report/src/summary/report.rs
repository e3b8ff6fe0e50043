//! A summary for people: at most 50 lines.

use std::io::{self, Write};

use pconv_model::{Figure, FunctionId, Hot, PathStep, base_name, with_separators};
use pconv_style::{printable, without_namespaces};

use super::figures::Summary;
use super::{json, next_steps, samples};
use crate::cells::{cost_cell, count_cell, idle_fact, name_and_place, optional_cell};
use crate::document::{Block, Cell, Column, Report, Shorten, Table, shorten};
use crate::json::write_json;
use crate::words::count;
use crate::{Reportable, Request};

const LINES: usize = 50;
/// The width that lists of threads, quoted source and commands keep to.
const COLUMNS: usize = 120;
/// The columns that the value of a fact may take, beside the longest name of one.
const FACT_COLUMNS: usize = COLUMNS - 12;
/// A blank line, a heading and the headings of the columns.
const LINES_ABOVE_TABLE: usize = 3;
const OWN_ROWS: usize = 6;
const PACKAGE_ROWS: usize = 6;
/// After the first few, rows under this share of the total are not worth a line.
const LEAST_SHARE: f64 = 0.005;
/// A caller with this share of a function's self cost is named without a figure.
const NEARLY_ALL: f64 = 0.9;
/// The own function behind a hot one is named if it is charged with this share of it.
const MOST: f64 = 0.5;
const ALWAYS_LISTED: usize = 3;
const OWN_HEADING: &str = "Own code, with the library code that it calls";

impl Reportable for Summary<'_> {
    fn report(&self, _: Request) -> Report {
        let facts = self.facts();
        let commands = self.commands();
        let mut tables = Vec::new();
        let mut quote = None;
        let (question_heading, question) = self.question().unzip();
        tables.extend(question_heading.as_deref().zip(question));
        let remarks = &self.health[..self.health.len().min(2 - tables.len())];
        let is_crowded = !(tables.is_empty() && remarks.is_empty());
        if self.attribution.shows_own_code() {
            tables.push((OWN_HEADING, self.own_table()));
            quote = self.quote();
        }
        let package_rows = if is_crowded { ALWAYS_LISTED + 1 } else { PACKAGE_ROWS };
        tables.push(("Cost by package", self.package_table(package_rows)));
        tables.push(("Hottest functions by self cost", self.hottest_table()));

        // The hot path gets the lines that are left.
        let above: usize = remarks.iter().map(|it| 2 + it.message.len() / (COLUMNS - 10)).sum();
        let head = 2 + above + facts.len() + if quote.is_some() { 2 } else { 0 };
        let tail = if commands.is_empty() { 0 } else { 2 + commands.len() };
        let used: usize = tables.iter().map(|(_, it)| LINES_ABOVE_TABLE + it.rows().len()).sum();
        let room = LINES.saturating_sub(head + used + tail + LINES_ABOVE_TABLE);
        tables.insert(tables.len() - 1, ("Hot path", self.path_table(room)));

        let mut report = Report::new(self.title);
        for remark in remarks {
            report.paragraph(&*remark.message);
        }
        report.push(Block::Facts(facts));
        for (heading, table) in tables {
            if !table.rows().is_empty() {
                report.heading(heading).table(table.without_empty_columns());
            }
            if let Some(quote) = quote.take_if(|_| heading == OWN_HEADING) {
                report.preformatted([quote]);
            }
        }
        if !commands.is_empty() {
            report.heading("Look closer").preformatted(commands);
        }
        report
    }

    fn table(&self, _: Request) -> Table {
        self.package_table(usize::MAX)
    }

    fn write_json(&self, _: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&json::document(self), out)
    }
}

impl Summary<'_> {
    fn facts(&self) -> Vec<(String, String)> {
        let event = self.graph.event();
        let total = self.graph.total();
        let amount = event.show(total.cost);
        let of_event = if amount.ends_with(&event.name) {
            String::new()
        } else {
            format!(" of {}", event.name)
        };
        let functions = count(self.graph.nodes().len(), "function");
        let mut facts =
            vec![("Total", format!("{}{amount}{of_event} in {functions}", total.mark()))];
        facts.extend(idle_fact(event));
        facts.extend(samples::facts(self.graph, FACT_COLUMNS));
        if let Some(doubt) = self.doubt_about_own_code() {
            facts.push(("Own code", doubt));
        }
        if !self.attribution.figure(0).exact {
            facts.push((
                "Note",
                "~ marks an estimate, since the input has calls but no stacks".to_owned(),
            ));
        }
        facts
            .into_iter()
            .map(|(name, value)| (name.to_owned(), fitted(&value, FACT_COLUMNS)))
            .collect()
    }

    /// Why own code may not be told from the rest, and what to do about it.
    fn doubt_about_own_code(&self) -> Option<String> {
        if self.attribution.shows_own_code() {
            self.attribution.packages().goes_by_names().then(|| {
                "paths are cut short, so a library may pass for yours; give --library NAME, or \
                 py-spy --full-filenames"
                    .to_owned()
            })
        } else {
            let advice = match self.attribution.main_library() {
                Some(tool) => format!("--own {} counts that package as yours", tool.name),
                None => "--own GLOB names it".to_owned(),
            };
            Some(format!("the stacks show little or none; {advice}"))
        }
    }

    fn commands(&self) -> Vec<String> {
        let Some(arguments) = &self.arguments else { return Vec::new() };
        let most_charged = self.own.first().filter(|_| self.attribution.shows_own_code());
        let mut candidates = most_charged
            .map(|it| it.0)
            .into_iter()
            // V8's `(garbage collector)` and the like have no callers to look for.
            .chain(self.hottest.iter().filter(|it| it.caller.is_some()).map(|it| it.function));
        match candidates.find(|&function| self.graph.stated(function).is_some()) {
            Some(function) => next_steps::commands(
                arguments,
                self.graph.profile(),
                &self.names,
                function,
                COLUMNS,
            ),
            None => Vec::new(),
        }
    }

    /// An estimate is given only once, as a share.
    pub(super) fn amount_cell(&self, figure: Figure) -> Cell {
        if figure.exact { cost_cell(self.graph.event(), figure) } else { Cell::Empty }
    }

    pub(super) fn percent_cell(&self, figure: Figure) -> Cell {
        let percent = 100.0 * self.graph.share(figure.cost);
        Cell::number(format!("{}{percent:.1}%", figure.mark()), percent)
    }

    /// How many of some falling costs to list.
    fn worth_listing(&self, costs: impl Iterator<Item = Figure>, most: usize) -> usize {
        let large =
            costs.take_while(|&cost| self.graph.share(cost.cost).abs() >= LEAST_SHARE).count();
        large.max(ALWAYS_LISTED).min(most)
    }

    fn calls_cell(&self, function: FunctionId) -> Cell {
        count_cell(self.graph.stated(function).and_then(|node| node.calls))
    }

    /// Where a line of a function is: `models.py:12`.
    fn line_place(&self, function: FunctionId, file: Option<&str>, line: u32) -> String {
        let is_own_file = file == self.attribution.symbols().identity(function).file;
        let own_file = self.names.file(function).filter(|_| is_own_file);
        match own_file.or(file.map(base_name)) {
            Some(file) => format!("{file}:{line}"),
            None => format!("line {line}"),
        }
    }

    /// The first own function's hottest line with its text.
    fn quote(&self) -> Option<String> {
        let (function, hot_line) = self.first_hot_line()?;
        let place = self.line_place(function, hot_line.file, hot_line.line);
        Some(fitted(&format!("{place}:  {}", self.hot_text.as_ref()?), COLUMNS))
    }

    fn own_table(&self) -> Table {
        let rows = self.worth_listing(self.own.iter().map(|it| it.1), OWN_ROWS);
        let listed = &self.own[..rows.min(self.own.len())];
        let has_amounts = listed.iter().all(|(_, charged)| charged.exact);
        let figures = ["Cost", if has_amounts { "%" } else { "Cost" }, "Total", "Calls"];
        let hottest = Column::text("Hottest line").shortened(Shorten::Start);
        let columns = figures.map(Column::number).into_iter().chain(name_and_place());
        let mut table = Table::new(columns.chain([hottest]));
        // Where every hottest line is in its function's own file, the places would say nothing new.
        let needs_places = listed.iter().any(|&(function, _)| {
            let file = self.attribution.symbols().identity(function).file;
            self.hot_lines.of(function).is_none_or(|it| file.is_some() && it.file != file)
        });
        for &(function, charged) in listed {
            let hottest = self.hot_lines.of(function).map(|line| {
                let share = self.percent_cell(line.charged);
                format!("{} ({})", self.line_place(function, line.file, line.line), share.shown())
            });
            let total = self.graph.stated(function).map_or(charged, |node| node.total);
            table.push([
                if has_amounts { self.amount_cell(charged) } else { Cell::Empty },
                self.percent_cell(charged),
                self.percent_cell(total),
                self.calls_cell(function),
                Cell::text(self.names.short(function)),
                optional_cell(self.names.place(function).filter(|_| needs_places)),
                optional_cell(hottest),
            ]);
        }
        table
    }

    fn package_table(&self, most: usize) -> Table {
        let share = if self.attribution.figure(0).exact { "%" } else { "Self" };
        let figures = ["Self", share, "Total"].map(Column::number);
        let mut table =
            Table::new(figures.into_iter().chain(["Package", "Origin"].map(Column::text)));
        let mut rows = self.worth_listing(self.packages.iter().map(|it| it.self_cost), most);
        if self.packages.len() <= (rows + 1).min(most) {
            rows = self.packages.len();
        } else if rows == most {
            rows -= 1;
        }
        let (listed, others) = self.packages.split_at(rows);
        for cost in listed {
            let package = &self.attribution.packages().all()[cost.package];
            table.push([
                self.amount_cell(cost.self_cost),
                self.percent_cell(cost.self_cost),
                if cost.total.exact { self.percent_cell(cost.total) } else { Cell::Empty },
                Cell::text(&*package.name),
                Cell::text(package.origin.name()),
            ]);
        }
        if !others.is_empty() {
            let sum = self.attribution.figure(others.iter().map(|it| it.self_cost.cost).sum());
            let name = format!("({} more)", with_separators(others.len() as u64));
            table.push([
                self.amount_cell(sum),
                self.percent_cell(sum),
                Cell::Empty,
                Cell::text(name),
            ]);
        }
        table
    }

    /// The line on which a step calls the next, unless that was inlined from another file.
    fn call_place(&self, step: &PathStep) -> Option<String> {
        let (function, site) = (step.node.function, step.call_site?);
        let symbols = self.graph.profile().symbols();
        let file = symbols.file_at(site)?;
        let is_inlined = symbols.identity(function).file.is_some_and(|own| own != file);
        let line = symbols.location(site).line.filter(|_| !is_inlined)?;
        Some(self.line_place(function, Some(file), line))
    }

    fn path_table(&self, most: usize) -> Table {
        let mut columns = vec![Column::number("Total"), Column::number("%")];
        columns.extend(name_and_place());
        columns.push(Column::text("Package"));
        let mut table = Table::new(columns);
        for step in self.hot_path.steps(most) {
            let function = step.node.function;
            let gap = if step.skips { "… " } else { "" };
            table.push([
                self.amount_cell(step.node.total),
                self.percent_cell(step.node.total),
                Cell::text(format!("{gap}{}", self.names.short(function))),
                optional_cell(self.call_place(&step).or_else(|| self.names.place(function))),
                Cell::text(&*self.attribution.packages().package(function).name),
            ]);
        }
        table
    }

    /// A name for a row that has three, and no place.
    fn brief_name(&self, function: FunctionId) -> String {
        without_namespaces(&self.names.qualified(function)).to_owned()
    }

    /// The main caller of a hot function, and the own function that it works for.
    fn callers_of(&self, hot: &Hot) -> Option<String> {
        let name = |function| self.brief_name(function);
        let (caller, share) = hot.caller?;
        let mut text = name(caller);
        if share < NEARLY_ALL {
            let mark = if hot.is_caller_exact { "" } else { "~" };
            text += &format!(" ({mark}{:.0}%)", 100.0 * share);
        }
        if let Some((owner, share)) = hot.owner
            && share >= MOST
            && ![hot.function, caller].contains(&owner)
        {
            text += &format!(", for {}", name(owner));
        }
        Some(text)
    }

    fn hottest_table(&self) -> Table {
        let figures = ["Self", "%", "Calls"].map(Column::number);
        let mut table = Table::new(
            figures
                .into_iter()
                .chain([Column::function("Function"), Column::text("Mostly called by")]),
        );
        for hot in &self.hottest {
            table.push([
                cost_cell(self.graph.event(), hot.self_cost),
                self.percent_cell(hot.self_cost),
                self.calls_cell(hot.function),
                Cell::text(self.brief_name(hot.function)),
                optional_cell(self.callers_of(hot)),
            ]);
        }
        table
    }
}

fn fitted(text: &str, columns: usize) -> String {
    shorten(printable(text), columns, Shorten::End).into_owned()
}

//! Turns an overview into a styled graph.

use std::collections::HashSet;

use pconv_model::{
    Attribution, Cost, Figure, FunctionId, Join, Names, Origin, Overview, OverviewBox, Package,
    Part, with_separators,
};

use crate::palette::PackageColors;
use crate::{
    Color, LegendEntry, StyledEdge, StyledGraph, StyledNode, describe, printable, shorten,
};

const FONT_SIZE: f64 = 12.0;
/// The most characters in a line of a box.
const LINE_LENGTH: usize = 40;
/// Longer names lose their outer namespaces.
const LONG_NAME: usize = 30;

/// Own code goes from pale to deep with its charged cost.
const OWN_PALE: Color = Color(0xff, 0xdf, 0xb5);
const OWN_DEEP: Color = Color(0xff, 0x9f, 0x38);
/// The own function that is charged most.
const COSTLIEST: Color = Color(0xc8, 0x3c, 0x08);
/// Imports, the whole profile, and packages with no colour of their own.
const PLAIN: Color = Color(0xc4, 0xc9, 0xcf);
const EDGE: Color = Color(0x5f, 0x66, 0x70);

/// The look of one profile's overviews.
#[derive(Clone, Debug)]
pub struct OverviewStyle<'a> {
    attribution: &'a Attribution<'a>,
    title: &'a str,
    names: Names<'a>,
    colors: PackageColors<'a>,
    /// What 100% stands for.
    whole: Cost,
    /// `None` where the stacks do not show own code.
    costliest: Option<(FunctionId, Figure)>,
}

impl<'a> OverviewStyle<'a> {
    /// The style of overviews of these stacks, with `title` as the first line of the caption.
    pub fn new(attribution: &'a Attribution<'a>, title: &'a str) -> Self {
        let (profile, event) = attribution.unfolded();
        let costliest = attribution.own_functions().first().copied();
        Self {
            attribution,
            title,
            names: Names::new(profile),
            colors: PackageColors::of_packages(profile, event, attribution.packages().clone()),
            whole: attribution.whole(),
            costliest: costliest.filter(|_| attribution.shows_own_code()),
        }
    }

    /// The graph, with its nodes and edges in the order of the overview's boxes and joins.
    pub fn apply(&self, overview: &Overview) -> StyledGraph {
        let mut ids = HashSet::new();
        let mut nodes = Vec::new();
        for it in &overview.boxes {
            let mut node = self.node(it, overview);
            if !ids.insert(node.id.clone()) {
                node.id = format!("{} #{}", node.id, nodes.len());
            }
            nodes.push(node);
        }
        StyledGraph {
            nodes,
            edges: overview.joins.iter().map(|join| self.edge(join)).collect(),
            caption: self.caption(overview).iter().map(|it| printable(it).into_owned()).collect(),
            legend: self.legend(overview),
            ..StyledGraph::default()
        }
    }

    /// The two lines that say what a box stands for.
    pub fn heading(&self, part: Part, overview: &Overview) -> [String; 2] {
        let packages = self.attribution.packages();
        let (name, place) = match part {
            Part::All => ("all".to_owned(), String::new()),
            Part::Imports => {
                let large = overview.imported.iter().filter(|it| self.share(it.1.cost) >= 0.01);
                let entry = |&(package, cost): &(usize, Figure)| {
                    format!("{} {}", packages.all()[package].name, self.percent(cost))
                };
                let mut entries: Vec<String> = large.take(3).map(entry).collect();
                while entries.len() > 1 && entries.join(", ").len() > LINE_LENGTH {
                    entries.pop();
                }
                ("imports".to_owned(), entries.join(", "))
            }
            Part::Function(function) => (self.name(function), self.place(function)),
        };
        [name, place].map(|line| printable(&shorten(&line, LINE_LENGTH)).into_owned())
    }

    /// The short name, with its module where it is too common to say much, and without its outer
    /// namespaces where it is long.
    fn name(&self, function: FunctionId) -> String {
        let short = self.names.short(function);
        if short.len() > LONG_NAME {
            let start = short.rmatch_indices("::").nth(1).map_or(0, |(at, _)| at + 2);
            return short[start..].to_owned();
        }
        let is_telling = short.contains(['.', ':'])
            || (self.attribution.packages().is_own(function)
                && short.starts_with(char::is_alphabetic));
        match self.names.module(function) {
            Some(module) if !is_telling && self.names.needs_module(function) => {
                format!("{module}.{short}")
            }
            _ => short.to_owned(),
        }
    }

    /// A function's file, from its package's folder on if that fits, or else its package.
    fn place(&self, function: FunctionId) -> String {
        let Package { name: package, origin } = self.attribution.packages().package(function);
        if self.names.file(function).is_none() {
            let is_told = package == Package::UNKNOWN || self.names.short(function) == package;
            return if is_told { String::new() } else { package.clone() };
        }
        let place = self.names.place(function).unwrap_or_default();
        let has_host = package.contains('.');
        let package = package.rsplit('/').next().filter(|_| has_host).unwrap_or(package);
        if *origin == Origin::Own || place.split(['/', '\\', ':']).next() == Some(package) {
            place
        } else {
            format!("{package} · {place}")
        }
    }

    fn node(&self, it: &OverviewBox, overview: &Overview) -> StyledNode {
        let function = match it.part {
            Part::Function(function) => Some(function),
            Part::All | Part::Imports => None,
        };
        let mut lines = self.heading(it.part, overview).to_vec();
        if let Some(calls) = it.calls.filter(|&calls| calls > 0) {
            let noun = if calls == 1 { "call" } else { "calls" };
            let divider = if lines[1].is_empty() { "" } else { " · " };
            let calls = format!("{divider}{} {noun}", with_separators(calls));
            lines[1].push_str(&calls);
        }
        let mut figures = format!("{} · {} here", self.percent(it.total), self.percent(it.here));
        if let Some(charged) = it.charged
            && self.share(charged.cost).abs() >= 0.01
            && self.share((charged.cost - it.here.cost).abs()) >= 0.01
        {
            figures += &format!(" · {} charged", self.percent(charged));
        }
        lines.push(figures);
        lines.retain(|line| !line.is_empty());

        let color = self.fill(it);
        let profile = self.attribution.unfolded().0;
        let name = function.map_or_else(|| format!("({})", lines[0]), |it| self.names.distinct(it));
        StyledNode {
            id: printable(&shorten(&name, 200)).into_owned(),
            function,
            tooltip: function.map_or(name, |it| describe(profile.symbols().identity(it))),
            lines,
            has_heading: true,
            color,
            filled: true,
            border: Some(color.mixed(Color::BLACK, 0.25)),
            text_color: color.text_on(),
            font_size: FONT_SIZE,
            weight: self.share(it.total.cost).abs().min(1.0),
            root: it.is_root,
        }
    }

    /// Other people's code is pale, and gets its full colour only where much of the cost stays.
    fn fill(&self, it: &OverviewBox) -> Color {
        let heat = |cost: Figure| (self.share(cost.cost).abs() * 4.0).min(1.0);
        let color = match (it.part, it.charged) {
            (Part::Function(function), _) if self.costliest.is_some_and(|it| it.0 == function) => {
                return COSTLIEST;
            }
            (_, Some(charged)) => return OWN_PALE.mixed(OWN_DEEP, heat(charged)),
            (Part::Function(function), None) => self.package_color(function).unwrap_or(PLAIN),
            (Part::All | Part::Imports, None) => PLAIN,
        };
        color.mixed(Color::WHITE, 0.55 - 0.25 * heat(it.here))
    }

    fn package_color(&self, function: FunctionId) -> Option<Color> {
        self.colors.of_package(self.attribution.packages().index(function))
    }

    fn edge(&self, join: &Join) -> StyledEdge {
        let weight = self.share(join.total.cost).abs().min(1.0);
        StyledEdge {
            from: join.from,
            to: join.to,
            lines: vec![self.percent(join.total)],
            color: EDGE,
            text_color: EDGE.readable_on_white(),
            font_size: FONT_SIZE,
            pen_width: 0.9 + 3.6 * weight,
            dashed: join.skips_frames,
            arrow_size: 0.5,
            weight,
        }
    }

    /// Own code, and then the packages that have a box, in the order of their boxes.
    fn legend(&self, overview: &Overview) -> Vec<LegendEntry> {
        let entry = |color, text: &str| LegendEntry {
            color,
            text: printable(&shorten(text, LINE_LENGTH)).into_owned(),
        };
        let mut own = Vec::new();
        let mut others = Vec::new();
        let mut has_plain = false;
        for it in &overview.boxes {
            match it.part {
                Part::Function(_) if it.charged.is_some() => {
                    own = vec![entry(OWN_PALE.mixed(OWN_DEEP, 0.5), "own code")];
                }
                Part::Function(function) => {
                    let Some(color) = self.package_color(function) else {
                        has_plain = true;
                        continue;
                    };
                    let name = &self.attribution.packages().package(function).name;
                    let new = entry(color.mixed(Color::WHITE, 0.45), name);
                    if !others.contains(&new) {
                        others.push(new);
                    }
                }
                Part::All | Part::Imports => has_plain = true,
            }
        }
        own.extend(others);
        own.extend(has_plain.then(|| entry(PLAIN.mixed(Color::WHITE, 0.45), "other")));
        own
    }

    fn caption(&self, overview: &Overview) -> Vec<String> {
        let event = self.attribution.event();
        let mut total = format!("{}: {}", self.title, self.attribution.total().show_short(event));
        if total.ends_with(|c: char| c.is_ascii_digit()) {
            total += &format!(" {}", event.name);
        }
        if event.idle != 0 {
            total += &format!(", with {} idle set aside", event.show_short(event.idle));
        }
        let finding = match self.costliest {
            Some((function, charged)) => {
                let place = self.names.place(function).map(|it| format!(" ({it})"));
                format!(
                    "Costliest own function: {}{}, charged with {}",
                    self.name(function),
                    shorten(&place.unwrap_or_default(), 2 * LINE_LENGTH),
                    self.percent(charged)
                )
            }
            None => {
                "The stacks show little or no own code, so boxes are chosen from all functions; \
                     --own GLOB names yours"
                    .to_owned()
            }
        };
        let mut key = "Boxes: total · cost that stays here".to_owned();
        if overview.boxes.iter().any(|it| it.charged.is_some()) {
            key += " · charged, which is self plus the library code that it calls";
        }
        key += ". Dashed: frames skipped.";
        if !self.attribution.figure(0).exact {
            key += " ~: an estimate.";
        }
        vec![total, finding, key]
    }

    fn share(&self, cost: Cost) -> f64 {
        cost as f64 / self.whole.max(1) as f64
    }

    /// Whole percents are enough at a glance. Small shares get a decimal, so that none reads as 0%.
    fn percent(&self, figure: Figure) -> String {
        let percent = self.share(figure.cost) * 100.0;
        let mark = figure.mark();
        match percent.abs() {
            0.0 => format!("{mark}0%"),
            ..0.1 => "<0.1%".to_owned(),
            ..0.95 => format!("{mark}{percent:.1}%"),
            _ => format!("{mark}{percent:.0}%"),
        }
    }
}

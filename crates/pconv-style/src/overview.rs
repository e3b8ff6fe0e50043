//! Turns an overview into a styled graph.

use std::collections::HashSet;

use pconv_model::{
    Attribution, Cost, Figure, FunctionId, Join, Names, Origin, Overview, OverviewBox, Package,
    Part, with_separators,
};

use crate::name_parts::last_parts;
use crate::palette::PackageColors;
use crate::{
    Color, LegendEntry, StyledEdge, StyledGraph, StyledNode, describe, printable, remark_lines,
    shorten, without_namespaces,
};

const FONT_SIZE: f64 = 12.0;
/// The most characters in a line of a box.
const LINE_LENGTH: usize = 40;
/// A box gives its self cost from this share on. A smaller one does not bear on where to look.
const LEAST_SELF_SHARE: f64 = 0.03;
/// Where the stacks do not show own code, a library's function with this share as its self cost is
/// marked as the costliest. The runtime's never is, since in a short run that would be the loader.
const LEAST_COSTLIEST_SHARE: f64 = 0.1;
/// An arrow that brings its box's total, to within this share, needs no figure of its own.
const SAME_SHARE: f64 = 0.01;

/// Own code goes from pale to deep with its charged cost.
const OWN_PALE: Color = Color(0xff, 0xdf, 0xb5);
const OWN_DEEP: Color = Color(0xff, 0x9f, 0x38);
/// The function to look at first.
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
            names: attribution.names(),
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
            edges: overview.joins.iter().map(|join| self.edge(join, overview)).collect(),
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
        if without_namespaces(short).len() > LINE_LENGTH {
            return last_parts(short, 1).to_owned();
        }
        let is_telling = short.contains(['.', ':'])
            || (self.attribution.packages().is_own(function)
                && short.starts_with(char::is_alphabetic));
        match self.names.module(function) {
            Some(module) if !is_telling && self.names.needs_module(function) => {
                format!("{module}.{short}")
            }
            _ => without_namespaces(short).to_owned(),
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
        let mut figures = format!("{} total", self.percent(it.total));
        if self.share(it.self_cost.cost).abs() >= LEAST_SELF_SHARE {
            figures += &format!(" · {} self", self.percent(it.self_cost));
        }
        lines.push(figures);
        lines.retain(|line| !line.is_empty());

        let color = self.fill(it, overview);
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

    /// Where the stacks do not show own code, the box that stands out by its self cost.
    fn hottest_box<'o>(&self, overview: &'o Overview) -> Option<&'o OverviewBox> {
        let hottest = overview.boxes.iter().max_by_key(|it| it.self_cost.cost.abs())?;
        let Part::Function(function) = hottest.part else { return None };
        let is_runtime = self.attribution.packages().package(function).origin == Origin::Runtime;
        let is_large = self.share(hottest.self_cost.cost).abs() >= LEAST_COSTLIEST_SHARE;
        (is_large && !is_runtime).then_some(hottest)
    }

    /// The box to look at first, if one stands out.
    fn costliest_part(&self, overview: &Overview) -> Option<Part> {
        match self.costliest {
            Some((function, _)) => Some(Part::Function(function)),
            None => self.hottest_box(overview).map(|it| it.part),
        }
    }

    /// Other people's code is pale, and gets its full colour only where much of the cost stays.
    fn fill(&self, it: &OverviewBox, overview: &Overview) -> Color {
        if self.costliest_part(overview) == Some(it.part) {
            return COSTLIEST;
        }
        let heat = |cost: Figure| (self.share(cost.cost).abs() * 4.0).min(1.0);
        let color = match (it.part, it.charged) {
            (_, Some(charged)) => return OWN_PALE.mixed(OWN_DEEP, heat(charged)),
            (Part::Function(function), None) => self.package_color(function).unwrap_or(PLAIN),
            (Part::All | Part::Imports, None) => PLAIN,
        };
        color.mixed(Color::WHITE, 0.55 - 0.25 * heat(it.here))
    }

    fn package_color(&self, function: FunctionId) -> Option<Color> {
        self.colors.of_package(self.attribution.packages().index(function))
    }

    /// The figure on an arrow, unless the box that it leads to says the same.
    fn edge_label(&self, join: &Join, overview: &Overview) -> Option<Figure> {
        let others = overview.boxes[join.to].total.cost.saturating_sub(join.total.cost);
        let is_only_way = overview.joins.iter().filter(|it| it.to == join.to).count() == 1;
        (!is_only_way || self.share(others).abs() > SAME_SHARE).then_some(join.total)
    }

    fn edge(&self, join: &Join, overview: &Overview) -> StyledEdge {
        let weight = self.share(join.total.cost).abs().min(1.0);
        StyledEdge {
            from: join.from,
            to: join.to,
            lines: self.edge_label(join, overview).map(|it| self.percent(it)).into_iter().collect(),
            color: EDGE,
            text_color: EDGE.readable_on_white(),
            font_size: FONT_SIZE,
            pen_width: 0.9 + 3.6 * weight,
            dashed: join.skips_frames,
            arrow_size: 0.5,
            weight,
        }
    }

    /// The costliest box, own code, and then the packages that have a box, in the order of their boxes.
    fn legend(&self, overview: &Overview) -> Vec<LegendEntry> {
        let entry = |color, text: &str| LegendEntry {
            color,
            text: printable(&shorten(text, LINE_LENGTH)).into_owned(),
        };
        let costliest = self.costliest_part(overview);
        let mut own = Vec::new();
        let mut others = Vec::new();
        let mut has_plain = false;
        for it in overview.boxes.iter().filter(|it| Some(it.part) != costliest) {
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
        let costliest_text =
            if self.costliest.is_some() { "costliest own code" } else { "costliest" };
        let mut entries = Vec::from_iter(costliest.map(|_| entry(COSTLIEST, costliest_text)));
        entries.extend(own);
        entries.extend(others);
        entries.extend(has_plain.then(|| entry(PLAIN.mixed(Color::WHITE, 0.45), "other")));
        entries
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
        let mut caption = vec![total];
        caption.extend(self.attribution.health().iter().flat_map(remark_lines));
        caption.push(self.finding(overview));
        let mut key = Vec::new();
        if overview.joins.iter().any(|join| join.skips_frames) {
            key.push("Dashed arrows skip functions.");
        }
        if !self.attribution.figure(0).exact {
            key.push("~ marks an estimate.");
        }
        if !key.is_empty() {
            caption.push(key.join(" "));
        }
        caption
    }

    /// The sentence that says where to look first.
    fn finding(&self, overview: &Overview) -> String {
        const NO_OWN_CODE: &str = "The stacks show little or no own code; --own GLOB names yours";
        let named = |function| {
            let place = self.names.place(function).map(|it| format!(" ({it})")).unwrap_or_default();
            let name = self.name(function);
            format!("{}{}", shorten(&name, 2 * LINE_LENGTH), shorten(&place, 2 * LINE_LENGTH))
        };
        if let Some((function, charged)) = self.costliest {
            let (name, share) = (named(function), self.percent(charged));
            return format!(
                "Costliest own function: {name}, {share} with the library code that it calls"
            );
        }
        match self.hottest_box(overview) {
            Some(&OverviewBox { part: Part::Function(function), self_cost, .. }) => {
                format!(
                    "Most self cost: {}, {}. {NO_OWN_CODE}",
                    named(function),
                    self.percent(self_cost)
                )
            }
            _ => NO_OWN_CODE.to_owned(),
        }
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

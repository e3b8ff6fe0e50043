//! What all charts share: the heading, the legend, the axes and the shapes.

use pconv_style::Color;

use super::axis::Scale;
use super::drawn::{Chart, TEXT_SIZE, WIDTH};
use super::palette;
use crate::font::{BASELINE_BELOW_MIDDLE, Font};
use crate::xml::{Escaped, Number};

pub(super) const MARGIN: f64 = 20.0;
/// Between a label and what it labels.
pub(super) const GAP: f64 = 6.0;
/// The least height of a row that has its own label.
pub(super) const LINE_HEIGHT: f64 = 18.0;
/// Where plots with a numeric y axis start, and where all plots end.
pub(super) const PLOT_LEFT: f64 = 84.0;
pub(super) const PLOT_RIGHT: f64 = WIDTH - 36.0;
pub(super) const PLOT_HEIGHT: f64 = 280.0;

const TITLE_SIZE: f64 = 16.0;
const WIDEST_LABEL: f64 = 280.0;
const WIDEST_TURNED_LABEL: f64 = 160.0;
const SWATCH: f64 = 18.0;

/// How something is drawn, and so how the legend shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ink {
    Fill(Color),
    Solid(Color),
    Dashed(Color),
}

impl Ink {
    fn attributes(self) -> String {
        let stroke = |colour| {
            format!(r#"fill="none" stroke="{colour}" stroke-width="1.6" stroke-linejoin="round""#)
        };
        match self {
            Self::Fill(colour) => format!(r#"fill="{colour}""#),
            Self::Solid(colour) => stroke(colour),
            Self::Dashed(colour) => stroke(colour) + r#" stroke-dasharray="6 4""#,
        }
    }
}

/// A dashed line across a plot at one value, such as a mean.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) name: String,
    pub(super) value: f64,
    pub(super) colour: Color,
}

/// The rectangle that holds the data.
#[derive(Clone, Copy)]
pub(super) struct Plot {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
}

impl Plot {
    pub(super) fn x(&self, scale: &Scale, value: f64) -> f64 {
        self.left + scale.share(value) * (self.right - self.left)
    }

    pub(super) fn y(&self, scale: &Scale, value: f64) -> f64 {
        self.bottom - scale.share(value) * (self.bottom - self.top)
    }
}

/// A chart being drawn from top to bottom.
pub(super) struct Canvas {
    title: String,
    body: String,
    used: f64,
}

impl Canvas {
    pub(super) fn new(title: &str, subtitle: &str) -> Self {
        let room = WIDTH - 2.0 * MARGIN;
        let shown = Font::Bold.truncate(title, TITLE_SIZE, room);
        let body = format!(
            "<text class=\"title\" x=\"{MARGIN}\" y=\"30\" font-size=\"{TITLE_SIZE}\" \
             font-weight=\"bold\">{}</text>\n",
            Escaped(&shown)
        );
        let mut canvas = Self { title: title.to_owned(), body, used: 40.0 };
        if !subtitle.is_empty() {
            let shown = Font::Regular.truncate(subtitle, TEXT_SIZE, room);
            let faint = format!(r#" fill="{}""#, palette::FAINT_INK);
            canvas.text(MARGIN, canvas.used + LINE_HEIGHT / 2.0, &faint, &shown);
            canvas.used += LINE_HEIGHT;
        }
        canvas
    }

    /// Takes the next `height` of the picture for the data.
    pub(super) fn plot(&mut self, left: f64, right: f64, height: f64) -> Plot {
        let top = self.used + 2.0 * GAP;
        self.used = top + height;
        Plot { left, right, top, bottom: self.used }
    }

    /// Draws grid lines, tick labels and the title of a vertical axis.
    pub(super) fn y_axis(&mut self, plot: Plot, scale: &Scale) {
        for (value, label) in &scale.ticks {
            let y = plot.y(scale, *value);
            self.hairline((plot.left, y), (plot.right, y), palette::GRID);
            self.text(plot.left - GAP, y, r#" text-anchor="end""#, label);
        }
        let (x, y) = (MARGIN + 2.0, (plot.top + plot.bottom) / 2.0);
        let turned = format!(r#" text-anchor="middle" transform="rotate(-90 {x} {})""#, Number(y));
        let title = Font::Regular.truncate(&scale.title, TEXT_SIZE, plot.bottom - plot.top);
        self.text(x, y, &turned, &title);
    }

    /// Draws a horizontal axis under the plot. Labels too wide to stand side by side are turned,
    /// and thinned out if they still do not fit.
    pub(super) fn x_axis(&mut self, plot: Plot, scale: &Scale) {
        let ticks = &scale.ticks;
        let spacing =
            ticks.windows(2).map(|pair| plot.x(scale, pair[1].0) - plot.x(scale, pair[0].0));
        let room = spacing.fold(plot.right - plot.left, f64::min);
        let widest = ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max);
        let is_turned = widest + GAP > room;
        let stride = if is_turned { (LINE_HEIGHT / room).ceil().max(1.0) as usize } else { 1 };
        let top = plot.bottom + 2.0 * GAP;
        // Counting from the end keeps the label of the latest position.
        for (value, label) in ticks.iter().rev().step_by(stride).rev() {
            let x = plot.x(scale, *value);
            self.hairline((x, plot.top), (x, plot.bottom + GAP / 2.0), palette::GRID);
            if is_turned {
                let (at_x, at_y) = (Number(x), Number(top));
                let turned = format!(r#" text-anchor="end" transform="rotate(-60 {at_x} {at_y})""#);
                self.text(x, top, &turned, &shorten(label, WIDEST_TURNED_LABEL));
            } else {
                self.text(x, top + 2.0, r#" text-anchor="middle""#, label);
            }
        }
        self.hairline((plot.left, plot.bottom), (plot.right, plot.bottom), palette::FAINT_INK);
        let labels = if is_turned { widest.min(WIDEST_TURNED_LABEL) * 0.87 } else { GAP };
        let title_y = top + labels + LINE_HEIGHT;
        self.text(
            (plot.left + plot.right) / 2.0,
            title_y,
            r#" text-anchor="middle""#,
            &scale.title,
        );
        self.used = title_y + LINE_HEIGHT / 2.0;
    }

    /// Writes a row's name to the left of the plot.
    pub(super) fn row_label(&mut self, plot: Plot, y: f64, label: &str) {
        let shown = shorten(label, plot.left - GAP - MARGIN);
        self.text(plot.left - GAP, y, r#" text-anchor="end""#, &shown);
    }

    /// Writes the legend, each distinct entry once, and ends the chart.
    pub(super) fn finish(mut self, legend: impl IntoIterator<Item = (String, Ink)>) -> Chart {
        self.body += "<g class=\"legend\">\n";
        let mut shown = Vec::new();
        let mut x = WIDTH;
        for entry in legend {
            if shown.contains(&entry) {
                continue;
            }
            let label = shorten(&entry.0, WIDEST_LABEL);
            let width = SWATCH + GAP + text_width(&label);
            if x + width > WIDTH - MARGIN {
                x = PLOT_LEFT;
                self.used += LINE_HEIGHT + 2.0;
            }
            let y = self.used - GAP;
            match entry.1 {
                Ink::Fill(colour) => self.rect((x, y - 6.0), (SWATCH, 12.0), colour, ""),
                stroke => self.path(&path_through([(x, y), (x + SWATCH, y)]), stroke, "", ""),
            }
            self.text(x + SWATCH + GAP, y, "", &label);
            x += width + MARGIN;
            shown.push(entry);
        }
        self.body += "</g>\n";
        Chart { title: self.title, body: self.body, height: (self.used + MARGIN).ceil() }
    }

    /// Writes one line of text whose middle is at the height `y`.
    pub(super) fn text(&mut self, x: f64, y: f64, attributes: &str, text: &str) {
        let (x, y) = (Number(x), Number(y + TEXT_SIZE * BASELINE_BELOW_MIDDLE));
        self.body += &format!("<text x=\"{x}\" y=\"{y}\"{attributes}>{}</text>\n", Escaped(text));
    }

    pub(super) fn rect(&mut self, corner: (f64, f64), size: (f64, f64), fill: Color, tip: &str) {
        let [x, y, width, height] = [corner.0, corner.1, size.0, size.1].map(Number);
        let place = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
        self.shape("rect", &format!(r#"{place} fill="{fill}""#), tip);
    }

    pub(super) fn dot(&mut self, (x, y): (f64, f64), fill: Color, tip: &str) {
        let (x, y) = (Number(x), Number(y));
        self.shape("circle", &format!(r#"cx="{x}" cy="{y}" r="3" fill="{fill}""#), tip);
    }

    pub(super) fn path(&mut self, commands: &str, ink: Ink, attributes: &str, tip: &str) {
        self.shape("path", &format!(r#"d="{commands}" {}{attributes}"#, ink.attributes()), tip);
    }

    fn hairline(&mut self, from: (f64, f64), to: (f64, f64), colour: Color) {
        // On the middle of a pixel, a line is sharp.
        let ends = [from, to].map(|(x, y)| (x.floor() + 0.5, y.floor() + 0.5));
        self.shape("path", &format!(r#"d="{}" stroke="{colour}""#, path_through(ends)), "");
    }

    fn shape(&mut self, tag: &str, attributes: &str, tip: &str) {
        self.body += &match tip {
            "" => format!("<{tag} {attributes}/>\n"),
            _ => format!("<{tag} {attributes}><title>{}</title></{tag}>\n", Escaped(tip)),
        };
    }
}

/// The path commands for straight lines through `points`.
pub(super) fn path_through(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let commands = points.into_iter().enumerate().map(|(index, (x, y))| {
        format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, Number(x), Number(y))
    });
    commands.collect()
}

/// Where a plot starts that has these labels to its left.
pub(super) fn left_of_labels<'a>(labels: impl IntoIterator<Item = &'a str>) -> f64 {
    let widest = labels.into_iter().map(text_width).fold(0.0, f64::max);
    (MARGIN + widest.min(WIDEST_LABEL) + GAP + 1.0).ceil().max(PLOT_LEFT)
}

pub(super) fn text_width(text: &str) -> f64 {
    Font::Regular.width(text, TEXT_SIZE)
}

fn shorten(text: &str, room: f64) -> String {
    Font::Regular.truncate(text, TEXT_SIZE, room).into_owned()
}

//! What all charts share: the heading, the legend, the axes and the shapes.

use pconv_style::Color;

use super::axis::Scale;
use super::drawn::{Chart, TEXT_SIZE};
use super::palette;
use super::size::Size;
use crate::font::{BASELINE_BELOW_MIDDLE, Font};
use crate::xml::{Escaped, Number};

/// Between a label and what it labels.
pub(super) const GAP: f64 = 6.0;
/// The least height of a row that has its own label.
pub(super) const LINE_HEIGHT: f64 = 18.0;

const TITLE_SIZE: f64 = 16.0;
const TITLE_LINE: f64 = 22.0;
/// A title or subtitle is cut off after so many lines.
const MOST_HEADING_LINES: usize = 3;
const WIDEST_LEGEND_LABEL: f64 = 280.0;
/// Between the entries of a legend.
const LEGEND_GAP: f64 = 20.0;
const WIDEST_TURNED_LABEL: f64 = 160.0;
/// How far to the left a turned label reaches, for each pixel of its length, with a little to spare.
const TURNED_REACH: f64 = 0.55;
const SWATCH: f64 = 18.0;

/// How something is drawn, and so how the legend shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ink {
    Fill(Color),
    Solid(Color),
    Dashed(Color),
    Dot(Color),
}

impl Ink {
    fn attributes(self) -> String {
        let stroke = |colour| {
            format!(r#"fill="none" stroke="{colour}" stroke-width="1.6" stroke-linejoin="round""#)
        };
        match self {
            Self::Fill(colour) | Self::Dot(colour) => format!(r#"fill="{colour}""#),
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
    size: Size,
    title: String,
    body: String,
    used: f64,
}

impl Canvas {
    pub(super) fn new(title: &str, subtitle: &str, size: Size) -> Self {
        let margin = size.margin();
        let room = size.width() - 2.0 * margin;
        let mut canvas = Self { size, title: title.to_owned(), body: String::new(), used: 8.0 };
        for line in wrapped(title, Font::Bold, TITLE_SIZE, room) {
            canvas.used += TITLE_LINE;
            canvas.body += &format!(
                "<text class=\"title\" x=\"{margin}\" y=\"{}\" font-size=\"{TITLE_SIZE}\" \
                 font-weight=\"bold\">{}</text>\n",
                canvas.used,
                Escaped(&line)
            );
        }
        canvas.used += 10.0;
        let faint = format!(r#" fill="{}""#, palette::FAINT_INK);
        for line in wrapped(subtitle, Font::Regular, TEXT_SIZE, room) {
            canvas.text(margin, canvas.used + LINE_HEIGHT / 2.0, &faint, &line);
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
        let (x, y) = (self.size.margin() + 2.0, (plot.top + plot.bottom) / 2.0);
        let turned = format!(r#" text-anchor="middle" transform="rotate(-90 {x} {})""#, Number(y));
        let title = Font::Regular.truncate(&scale.title, TEXT_SIZE, plot.bottom - plot.top);
        self.text(x, y, &turned, &title);
    }

    /// Draws a horizontal axis under the plot. Names that are too wide to stand side by side are
    /// turned. Labels that still do not fit are thinned out.
    pub(super) fn x_axis(&mut self, plot: Plot, scale: &Scale) {
        let ticks = &scale.ticks;
        let spacing =
            ticks.windows(2).map(|pair| plot.x(scale, pair[1].0) - plot.x(scale, pair[0].0));
        let room = spacing.fold(plot.right - plot.left, f64::min);
        let widest = ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max);
        let is_turned = scale.has_names && widest + GAP > room;
        let needed = if is_turned { LINE_HEIGHT } else { widest + GAP };
        let stride = (needed / room).ceil().max(1.0) as usize;
        let top = plot.bottom + 2.0 * GAP;
        // Of names the latest matters most, and of numbers the first, which is mostly zero.
        let first = if scale.has_names { ticks.len().saturating_sub(1) % stride } else { 0 };
        for (value, label) in ticks.iter().skip(first).step_by(stride) {
            let x = plot.x(scale, *value);
            self.hairline((x, plot.top), (x, plot.bottom + GAP / 2.0), palette::GRID);
            if is_turned {
                let (at_x, at_y) = (Number(x), Number(top));
                let turned = format!(r#" text-anchor="end" transform="rotate(-60 {at_x} {at_y})""#);
                self.text(
                    x,
                    top,
                    &turned,
                    &shorten(label, WIDEST_TURNED_LABEL.min(x / TURNED_REACH)),
                );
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
        let shown = shorten(label, plot.left - GAP - self.size.margin());
        self.text(plot.left - GAP, y, r#" text-anchor="end""#, &shown);
    }

    /// Writes the legend, each distinct entry once, and ends the chart.
    pub(super) fn finish(mut self, legend: impl IntoIterator<Item = (String, Ink)>) -> Chart {
        self.body += "<g class=\"legend\">\n";
        let mut shown = Vec::new();
        let (width, margin) = (self.size.width(), self.size.margin());
        let left = if self.size == Size::Wide { self.size.plot_left() } else { margin };
        let mut x = width;
        for entry in legend {
            if shown.contains(&entry) {
                continue;
            }
            let label = shorten(&entry.0, WIDEST_LEGEND_LABEL);
            let taken = SWATCH + GAP + text_width(&label);
            if x + taken > width - margin {
                x = left;
                self.used += LINE_HEIGHT + 2.0;
            }
            let y = self.used - GAP;
            match entry.1 {
                Ink::Fill(colour) => self.rect((x, y - 6.0), (SWATCH, 12.0), colour, ""),
                Ink::Dot(colour) => self.ringed_dot((x + SWATCH / 2.0, y), colour, ""),
                stroke => self.path(&path_through([(x, y), (x + SWATCH, y)]), stroke, "", ""),
            }
            self.text(x + SWATCH + GAP, y, "", &label);
            x += taken + LEGEND_GAP;
            shown.push(entry);
        }
        self.body += "</g>\n";
        Chart { title: self.title, body: self.body, width, height: (self.used + LEGEND_GAP).ceil() }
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

    /// A larger dot, which a white ring sets off from whatever is behind it.
    pub(super) fn ringed_dot(&mut self, (x, y): (f64, f64), fill: Color, tip: &str) {
        let (x, y) = (Number(x), Number(y));
        let looks = format!(r##"r="5" fill="{fill}" stroke="#fff" stroke-width="1.5""##);
        self.shape("circle", &format!(r#"cx="{x}" cy="{y}" {looks}"#), tip);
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

/// The width of the widest label.
pub(super) fn widest<'a>(labels: impl IntoIterator<Item = &'a str>) -> f64 {
    labels.into_iter().map(text_width).fold(0.0, f64::max)
}

/// Where a plot starts that has labels of this width to its left.
pub(super) fn left_of_labels(width: f64, size: Size) -> f64 {
    (size.margin() + width.min(size.widest_row_label()) + GAP + 1.0).ceil().max(size.plot_left())
}

/// A heading, broken between words into lines that fit.
fn wrapped(text: &str, font: Font, font_size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last_line = lines.len() == MOST_HEADING_LINES;
        match lines.last_mut() {
            Some(line)
                if is_last_line || font.width(&format!("{line} {word}"), font_size) <= room =>
            {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| font.truncate(line, font_size, room).into_owned()).collect()
}

pub(super) fn text_width(text: &str) -> f64 {
    Font::Regular.width(text, TEXT_SIZE)
}

pub(super) fn shorten(text: &str, room: f64) -> String {
    Font::Regular.truncate(text, TEXT_SIZE, room).into_owned()
}

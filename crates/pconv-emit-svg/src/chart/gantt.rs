//! Rows of coloured spans over time.

use pconv_style::Color;

use super::axis::extent;
use super::canvas::{Canvas, Ink, LINE_HEIGHT, left_of_labels, widest};
use super::{Axis, Chart, Size, palette};

/// Rows get thinner to stay within this height, down to one pixel.
const TALLEST_PLOT: usize = 720;
/// Thinner rows touch, since a gap would take too much of their colour.
const THINNEST_SPACED_ROW: f64 = 4.0;
/// A span is never drawn narrower, so that a brief one shows.
const NARROWEST_SPAN: f64 = 1.0;
const FAILURE: &str = "Ended in failure";

/// A stretch of time in a [`GanttRow`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// Where it starts.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
    /// The index of its category, which gives its colour.
    pub category: usize,
}

/// One named row of a [`Gantt`] chart.
#[derive(Clone, Debug)]
pub struct GanttRow {
    /// The name to its left.
    pub label: String,
    /// Its spans, in order of time.
    pub spans: Vec<Span>,
    /// When it failed, if it did. That moment gets a red dot, however thin the row is.
    pub failed_at: Option<f64>,
}

impl GanttRow {
    fn length(&self) -> f64 {
        self.spans.iter().map(|span| span.end - span.start).sum()
    }
}

/// What each of many things was doing over time.
///
/// With more rows than pixels, each line of pixels shows the longest of the neighbouring rows that
/// share it, and the chart says so.
#[derive(Clone, Debug)]
pub struct Gantt {
    title: String,
    axis: Axis,
    categories: Vec<(String, Color)>,
    rows: Vec<GanttRow>,
    label_width: f64,
    range: (f64, f64),
}

impl Gantt {
    /// A chart of `rows`, whose spans index `categories`.
    pub fn new(
        title: impl Into<String>,
        axis: Axis,
        categories: Vec<(String, Color)>,
        rows: Vec<GanttRow>,
    ) -> Self {
        let label_width = widest(rows.iter().map(|row| row.label.as_str()));
        let spans = rows.iter().flat_map(|row| &row.spans);
        let failures = rows.iter().filter_map(|row| row.failed_at);
        let range = extent(spans.flat_map(|span| [span.start, span.end]).chain(failures));
        Self { title: title.into(), axis, categories, rows, label_width, range }
    }

    /// Gives all `charts` the same x axis, so that they line up when stacked.
    pub fn align(charts: &mut [Self]) {
        let label_width = charts.iter().map(|chart| chart.label_width).fold(0.0, f64::max);
        let range = extent(charts.iter().flat_map(|chart| [chart.range.0, chart.range.1]));
        for chart in charts {
            (chart.label_width, chart.range) = (label_width, range);
        }
    }

    /// The width of the labels, and the values at the two ends of the plot.
    pub(super) fn frame(&self) -> (f64, (f64, f64)) {
        (self.label_width, self.range)
    }

    /// Draws the chart.
    pub fn draw(&self, size: Size) -> Chart {
        let per_line = self.rows.len().div_ceil(TALLEST_PLOT).max(1);
        let lines: Vec<&GanttRow> = (self.rows.chunks(per_line))
            .filter_map(|rows| rows.iter().max_by(|a, b| a.length().total_cmp(&b.length())))
            .collect();
        let pitch = ((TALLEST_PLOT / lines.len().max(1)) as f64).min(LINE_HEIGHT);
        let label_stride = ((LINE_HEIGHT - 4.0) / pitch).ceil() as usize;
        let label_stride = if label_stride > 1 { 2 * label_stride } else { 1 };
        let subtitle = match (self.rows.len(), per_line, label_stride) {
            (_, 1, 1) => String::new(),
            (rows, 1, _) => format!("{rows} rows, of which one in {label_stride} is named"),
            (rows, ..) => {
                format!("{rows} rows; each line shows the longest of {per_line} neighbours")
            }
        };

        let mut canvas = Canvas::new(&self.title, &subtitle, size);
        let left = left_of_labels(self.label_width, size);
        let plot = canvas.plot(left, size.plot_right(), pitch * lines.len() as f64);
        let scale = self.axis.tight([self.range.0, self.range.1]);
        canvas.x_axis(plot, &scale);
        let gap = if pitch >= THINNEST_SPACED_ROW { (pitch / 5.0).round() } else { 0.0 };
        let mut is_drawn = vec![false; self.categories.len()];
        for (index, row) in lines.iter().enumerate() {
            let top = plot.top + index as f64 * pitch;
            if index % label_stride == 0 {
                canvas.row_label(plot, top + (pitch - gap) / 2.0, &row.label);
            }
            let mut covered = f64::NEG_INFINITY;
            for span in &row.spans {
                let Some((name, colour)) = self.categories.get(span.category) else { continue };
                let (left, right) = (plot.x(&scale, span.start), plot.x(&scale, span.end));
                if right <= covered {
                    continue;
                }
                let width = (right - left).max(NARROWEST_SPAN);
                covered = left + width;
                is_drawn[span.category] = true;
                let length = self.axis.format(span.end - span.start);
                let tip = format!("{}, {name}: {length}", row.label);
                canvas.rect((left, top), (width, pitch - gap), *colour, &tip);
            }
        }
        let drawn = self.categories.iter().zip(is_drawn).filter(|&(_, is_drawn)| is_drawn);
        let mut legend: Vec<_> =
            drawn.map(|((name, colour), _)| (name.clone(), Ink::Fill(*colour))).collect();
        for (index, rows) in self.rows.chunks(per_line).enumerate() {
            if let Some((row, time)) = rows.iter().find_map(|row| Some((row, row.failed_at?))) {
                let middle = plot.top + index as f64 * pitch + (pitch - gap) / 2.0;
                let tip = format!("{} failed after {}", row.label, self.axis.format(time));
                canvas.ringed_dot((plot.x(&scale, time), middle), palette::ALERT, &tip);
                legend.push((FAILURE.to_owned(), Ink::Dot(palette::ALERT)));
            }
        }
        canvas.finish(legend)
    }
}

//! Charts with a title, units and a legend: lines and areas, bars, histograms and Gantt charts.
//!
//! Each kind is described by a builder whose `draw` gives a [`Chart`]. However much data goes in,
//! the picture's size is bounded: what is finer than a pixel is thinned out.
//!
//! ```
//! use pconv_emit_svg::chart::{Axis, LineChart, Series};
//!
//! let runs = Axis::named("Run", ["v1", "v2", "v3"]);
//! let chart = LineChart::new("Time by run", runs, Axis::seconds("Time"))
//!     .series(Series::line("main", [(0.0, 0.25), (1.0, 0.2), (2.0, 0.4)]).with_markers())
//!     .draw();
//! assert!(chart.to_svg().contains("Time (ms)"));
//! ```

mod axis;
mod bars;
mod canvas;
mod gantt;
mod histogram;
mod line;
pub mod palette;
mod thin;

pub use axis::{Axis, format_seconds};
pub use bars::BarChart;
pub use gantt::{Gantt, GanttRow, Span};
pub use histogram::Histogram;
pub use line::{Layer, LineChart, Series};

use crate::font::FAMILY;
use crate::xml::{Escaped, Number};

/// The width of every chart, so that several line up under each other.
const WIDTH: f64 = 960.0;

/// A drawn chart, or several under each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    title: String,
    body: String,
    height: f64,
}

impl Chart {
    /// Puts charts under each other in one picture.
    pub fn stack(charts: impl IntoIterator<Item = Chart>) -> Self {
        let mut titles = Vec::new();
        let mut body = String::new();
        let mut height = 0.0;
        for chart in charts {
            let top = Number(height);
            body += &format!("<g transform=\"translate(0 {top})\">\n{}</g>\n", chart.body);
            height += chart.height;
            titles.push(chart.title);
        }
        Self { title: titles.join("; "), body, height }
    }

    /// The chart as an SVG document, which can also stand inline in HTML.
    pub fn to_svg(&self) -> String {
        let height = self.height.ceil().max(1.0);
        let title = Escaped(&self.title);
        let body = &self.body;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"{FAMILY}\" font-size=\"{size}\" \
             fill=\"{ink}\" role=\"img\" aria-label=\"{title}\">\n\
             <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n",
            size = canvas::TEXT_SIZE,
            ink = palette::INK,
        )
    }
}

#[cfg(test)]
mod tests;

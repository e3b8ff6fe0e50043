//! Charts with a title, units and a legend: lines and areas, bars, histograms and Gantt charts.
//!
//! Each kind is described by a builder whose `draw` gives a [`Chart`]. However much data goes in,
//! the picture's size is bounded: what is finer than a pixel is thinned out.
//!
//! ```
//! use pconv_emit_svg::chart::{Axis, LineChart, Series, Size};
//!
//! let runs = Axis::named("Run", ["v1", "v2", "v3"]);
//! let chart = LineChart::new("Time by run", runs, Axis::seconds("Time"))
//!     .series(Series::line("main", [(0.0, 0.25), (1.0, 0.2), (2.0, 0.4)]).with_markers())
//!     .draw(Size::Wide);
//! assert!(chart.to_svg().contains("Time (ms)"));
//! ```

mod axis;
mod bars;
mod canvas;
mod drawn;
mod gantt;
mod histogram;
mod line;
pub mod palette;
mod size;
mod thin;

pub use axis::{Axis, format_seconds};
pub use bars::BarChart;
pub use drawn::Chart;
pub use gantt::{Gantt, GanttRow, Span};
pub use histogram::Histogram;
pub use line::{Layer, LineChart, Series};
pub use size::Size;

#[cfg(test)]
mod tests;

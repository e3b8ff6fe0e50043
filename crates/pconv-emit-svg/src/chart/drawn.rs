//! A finished chart.

use super::palette;
use crate::font::FAMILY;
use crate::xml::{Escaped, Number};

pub(super) const TEXT_SIZE: f64 = 12.0;

/// A drawn chart, or several under each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub(super) title: String,
    pub(super) body: String,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Chart {
    /// Puts charts under each other in one picture.
    pub fn stack(charts: impl IntoIterator<Item = Chart>) -> Self {
        let mut titles = Vec::new();
        let mut body = String::new();
        let mut width = 1.0_f64;
        let mut height = 0.0;
        for chart in charts {
            let top = Number(height);
            body += &format!("<g transform=\"translate(0 {top})\">\n{}</g>\n", chart.body);
            width = width.max(chart.width);
            height += chart.height;
            titles.push(chart.title);
        }
        Self { title: titles.join("; "), body, width, height }
    }

    /// The chart as an SVG document, which can also stand inline in HTML.
    pub fn to_svg(&self) -> String {
        let width = self.width;
        let height = self.height.ceil().max(1.0);
        let title = Escaped(&self.title);
        let body = &self.body;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"{FAMILY}\" font-size=\"{TEXT_SIZE}\" \
             fill=\"{ink}\" role=\"img\" aria-label=\"{title}\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n",
            ink = palette::INK,
        )
    }
}

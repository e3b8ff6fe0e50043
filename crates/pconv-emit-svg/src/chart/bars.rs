//! Horizontal bars, one to a name.

use pconv_style::Color;

use super::canvas::{Canvas, GAP, Ink, LINE_HEIGHT, left_of_labels, shorten, widest};
use super::{Axis, Chart, Size};

const ROW_HEIGHT: f64 = 22.0;
const BAR_HEIGHT: f64 = 15.0;

/// Named values as bars, from top to bottom in the order given.
#[derive(Clone, Debug)]
pub struct BarChart {
    title: String,
    subtitle: String,
    axis: Axis,
    bars: Vec<Bar>,
    legend: Vec<(String, Ink)>,
}

#[derive(Clone, Debug)]
struct Bar {
    name: String,
    value: f64,
    note: String,
    colour: Color,
}

impl BarChart {
    /// Starts a chart with no bars.
    pub fn new(title: impl Into<String>, axis: Axis) -> Self {
        let bars = Vec::new();
        let legend = Vec::new();
        Self { title: title.into(), subtitle: String::new(), axis, bars, legend }
    }

    /// Sets a line of small text under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Adds a bar, with `note` at its end. `group` gives its colour and that colour's meaning.
    pub fn bar(&mut self, name: &str, value: f64, note: String, group: (&str, Color)) {
        self.bars.push(Bar { name: name.to_owned(), value, note, colour: group.1 });
        self.legend.push((group.0.to_owned(), Ink::Fill(group.1)));
    }

    /// Draws the chart.
    pub fn draw(&self, size: Size) -> Chart {
        let mut canvas = Canvas::new(&self.title, &self.subtitle, size);
        let names = widest(self.bars.iter().map(|bar| bar.name.as_str()));
        let notes = widest(self.bars.iter().map(|bar| bar.note.as_str()));
        // A phone has no room for a name beside its bar, so there it stands above.
        let (left, pitch) = match size {
            Size::Wide => (left_of_labels(names, size), ROW_HEIGHT),
            Size::Narrow => (size.margin(), ROW_HEIGHT + LINE_HEIGHT),
        };
        let plot = canvas.plot(left, size.plot_right() - notes, pitch * self.bars.len() as f64);
        let scale = self.axis.through_zero(self.bars.iter().map(|bar| bar.value));
        canvas.x_axis(plot, &scale);
        for (index, bar) in self.bars.iter().enumerate() {
            let middle = plot.top + (index + 1) as f64 * pitch - ROW_HEIGHT / 2.0;
            let (zero, end) = (plot.x(&scale, 0.0), plot.x(&scale, bar.value));
            let corner = (zero.min(end), middle - BAR_HEIGHT / 2.0);
            let extent = ((end - zero).abs().max(1.0), BAR_HEIGHT);
            if size == Size::Wide {
                canvas.row_label(plot, middle, &bar.name);
            } else {
                let name = shorten(&bar.name, size.plot_right() - plot.left);
                canvas.text(plot.left, middle - LINE_HEIGHT + 2.0, "", &name);
            }
            canvas.rect(corner, extent, bar.colour, &format!("{}: {}", bar.name, bar.note));
            canvas.text(corner.0 + extent.0 + GAP, middle, "", &bar.note);
        }
        canvas.finish(self.legend.iter().cloned())
    }
}

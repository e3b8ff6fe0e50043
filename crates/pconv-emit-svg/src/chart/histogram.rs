//! How often values of each size occur.

use pconv_style::Color;

use super::axis::{Scale, extent};
use super::canvas::{Canvas, Ink, Rule, path_through};
use super::{Axis, Chart, Size, palette};

const BINS: usize = 60;
/// Values spread wider than this ratio would crowd into the first bins of a linear axis.
const WIDEST_LINEAR_SPREAD: f64 = 20.0;
/// One outlier among millions of values must still show.
const LOWEST_BAR: f64 = 2.0;

/// The distribution of values, on a logarithmic axis where they span a wide range.
#[derive(Clone, Debug)]
pub struct Histogram<'a> {
    title: String,
    subtitle: String,
    axis: Axis,
    counted: String,
    values: &'a [f64],
    rules: Vec<Rule>,
}

impl<'a> Histogram<'a> {
    /// A histogram of `values`, each of which is one of `counted`, such as "Cycles".
    pub fn new(title: impl Into<String>, axis: Axis, counted: &str, values: &'a [f64]) -> Self {
        let title = title.into();
        let counted = counted.to_owned();
        Self { title, subtitle: String::new(), axis, counted, values, rules: Vec::new() }
    }

    /// Sets a line of small text under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Adds a dashed upright line. The legend gives its name and value.
    pub fn rule(mut self, name: impl Into<String>, value: f64, colour: Color) -> Self {
        self.rules.push(Rule { name: name.into(), value, colour });
        self
    }

    /// Draws the chart.
    pub fn draw(&self, size: Size) -> Chart {
        let x = self.scale();
        let mut counts = [0.0; BINS];
        for &value in self.values.iter().filter(|value| value.is_finite()) {
            counts[((x.share(value) * BINS as f64) as usize).min(BINS - 1)] += 1.0;
        }
        let y = Axis::count(&self.counted).through_zero(counts);

        let mut canvas = Canvas::new(&self.title, &self.subtitle, size);
        let plot = canvas.plot(size.plot_left(), size.plot_right(), size.plot_height());
        canvas.y_axis(plot, &y);
        canvas.x_axis(plot, &x);
        let width = (plot.right - plot.left) / BINS as f64;
        let fill = palette::series(0);
        for (bin, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0.0) {
            let edge = |bin: usize| self.axis.format(x.value(bin as f64 / BINS as f64));
            let tip = format!("{} to {}: {count}", edge(bin), edge(bin + 1));
            let height = (plot.bottom - plot.y(&y, count)).max(LOWEST_BAR);
            let corner = (plot.left + bin as f64 * width, plot.bottom - height);
            canvas.rect(corner, (width - 1.0, height), fill, &tip);
        }
        let mut legend = vec![(self.counted.clone(), Ink::Fill(fill))];
        for rule in &self.rules {
            let at = plot.x(&x, rule.value);
            let ink = Ink::Dashed(rule.colour);
            let label = format!("{} {}", rule.name, self.axis.format(rule.value));
            canvas.path(&path_through([(at, plot.top), (at, plot.bottom)]), ink, "", &label);
            legend.push((label, ink));
        }
        canvas.finish(legend)
    }

    fn scale(&self) -> Scale {
        let (low, high) = extent(self.values.iter().copied());
        let (least_positive, _) = extent(self.values.iter().copied().filter(|&value| value > 0.0));
        if low >= 0.0 && high > least_positive * WIDEST_LINEAR_SPREAD {
            self.axis.logarithmic(least_positive, high)
        } else if low < high {
            self.axis.tight([low, high])
        } else {
            self.axis.through_zero([2.0 * high])
        }
    }
}

//! Lines, steps and stacked areas over a shared x axis.

use pconv_style::Color;

use super::axis::Scale;
use super::canvas::{Canvas, Ink, Plot, Rule, left_of_labels, path_through};
use super::{Axis, Chart, Size, palette, thin};

/// With more points than this, markers would hide their line.
const MOST_MARKERS: usize = 120;
/// The pixels that a sample keeps beside a stretch with none.
const SAMPLE_WIDTH: f64 = 2.0;
const STEP: &str = "Step";
const STEP_COLOUR: Color = Color(0xc8, 0x3c, 0x08);
const UNMEASURED: &str = "No samples";

/// One line of a [`LineChart`].
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    colour: Option<Color>,
    is_filled: bool,
    has_markers: bool,
}

impl Series {
    /// Straight lines through `(x, y)` points in order of x. A NaN leaves a gap.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let name = name.into();
        let points = points.into_iter().collect();
        Self { name, points, colour: None, is_filled: false, has_markers: false }
    }

    /// Shaded steps: each value holds until the next point.
    pub fn steps(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut held = None;
        let corners =
            points.into_iter().flat_map(|(x, y)| [(x, held.replace(y).unwrap_or(y)), (x, y)]);
        Self { is_filled: true, ..Self::line(name, corners) }
    }

    /// Sets the colour, which otherwise follows from the order of the series.
    pub fn coloured(self, colour: Color) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Marks each point with a dot that shows its value on hover, where there is room.
    pub fn with_markers(self) -> Self {
        Self { has_markers: true, ..self }
    }
}

/// One band of a stacked area. Bands of the same name and colour share an entry in the legend.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The name in the legend.
    pub name: String,
    /// The fill.
    pub colour: Color,
    /// The band's height at each x position of the stack. Missing values are zero.
    pub values: Vec<f64>,
}

/// Values over time or over named positions. The y axis includes zero.
#[derive(Clone, Debug)]
pub struct LineChart {
    title: String,
    subtitle: String,
    x: Axis,
    y: Axis,
    x_cover: Vec<f64>,
    /// The room that the labels of the Gantt chart above it take, if there is one.
    label_width: f64,
    stack_x: Vec<f64>,
    layers: Vec<Layer>,
    series: Vec<Series>,
    rules: Vec<Rule>,
    unmeasured: Vec<(f64, f64)>,
    steps: Vec<f64>,
}

impl LineChart {
    /// Starts an empty chart.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            subtitle: String::new(),
            x,
            y,
            x_cover: Vec::new(),
            label_width: 0.0,
            stack_x: Vec::new(),
            layers: Vec::new(),
            series: Vec::new(),
            rules: Vec::new(),
            unmeasured: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Sets a line of small text under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Gives the chart the x axis of `gantt`, so that the two line up when stacked.
    pub fn aligned_with(self, gantt: &super::Gantt) -> Self {
        let (label_width, (start, end)) = gantt.frame();
        Self { label_width, x_cover: vec![start, end], ..self }
    }

    /// Adds a line.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Stacks `layers` from the bottom up, behind the lines, at the ascending positions `x`.
    pub fn stacked(self, x: Vec<f64>, layers: Vec<Layer>) -> Self {
        Self { stack_x: x, layers, ..self }
    }

    /// Adds a dashed level line. The legend gives its name and value.
    pub fn rule(mut self, name: impl Into<String>, value: f64, colour: Color) -> Self {
        self.rules.push(Rule { name: name.into(), value, colour });
        self
    }

    /// Greys out these stretches of x, in which nothing was measured.
    pub fn unmeasured(self, unmeasured: Vec<(f64, f64)>) -> Self {
        Self { unmeasured, ..self }
    }

    /// Marks these places on the x axis as steps, each with a dashed upright line.
    pub fn steps(self, steps: Vec<f64>) -> Self {
        Self { steps, ..self }
    }

    /// Draws the chart.
    pub fn draw(&self, size: Size) -> Chart {
        let stack_top: Vec<f64> = (0..self.stack_x.len())
            .map(|at| self.layers.iter().filter_map(|layer| layer.values.get(at)).sum())
            .collect();
        let points = || self.series.iter().flat_map(|series| &series.points);
        let xs = points().map(|point| &point.0).chain(&self.stack_x).chain(&self.x_cover);
        let levels = self.rules.iter().map(|rule| &rule.value);
        let ys = points().map(|point| &point.1).chain(&stack_top).chain(levels);

        let mut canvas = Canvas::new(&self.title, &self.subtitle, size);
        let left = left_of_labels(self.label_width, size);
        let plot = canvas.plot(left, size.plot_right(), size.plot_height());
        let frame =
            Frame { plot, x: self.x.tight(xs.copied()), y: self.y.through_zero(ys.copied()) };
        canvas.y_axis(plot, &frame.y);
        canvas.x_axis(plot, &frame.x);

        self.draw_layers(&mut canvas, &frame, &stack_top);
        let mut legend: Vec<_> =
            self.layers.iter().map(|layer| (layer.name.clone(), Ink::Fill(layer.colour))).collect();
        for (index, series) in self.series.iter().enumerate() {
            let colour = series.colour.unwrap_or(palette::series(index));
            self.draw_series(&mut canvas, &frame, series, colour);
            legend.push((series.name.clone(), Ink::Solid(colour)));
        }
        if !self.unmeasured.is_empty() {
            let mut blanks = String::new();
            for &(from, to) in &self.unmeasured {
                // The samples at both ends stay in sight.
                let left = plot.x(&frame.x, from) + SAMPLE_WIDTH;
                let right = (plot.x(&frame.x, to) - SAMPLE_WIDTH).max(left);
                let corners = [
                    (left, plot.top),
                    (right, plot.top),
                    (right, plot.bottom),
                    (left, plot.bottom),
                ];
                blanks += &(path_through(corners) + "Z");
            }
            canvas.path(&blanks, Ink::Fill(palette::GRID), "", UNMEASURED);
            legend.push((UNMEASURED.to_owned(), Ink::Fill(palette::GRID)));
        }
        if !self.steps.is_empty() {
            let upright = |&step: &f64| {
                let x = plot.x(&frame.x, step);
                path_through([(x, plot.top), (x, plot.bottom)])
            };
            let ink = Ink::Dashed(STEP_COLOUR);
            canvas.path(&self.steps.iter().map(upright).collect::<String>(), ink, "", STEP);
            legend.push((STEP.to_owned(), ink));
        }
        for rule in &self.rules {
            let y = plot.y(&frame.y, rule.value);
            let ink = Ink::Dashed(rule.colour);
            let label = format!("{} {}", rule.name, self.y.format(rule.value));
            canvas.path(&path_through([(plot.left, y), (plot.right, y)]), ink, "", &label);
            legend.push((label, ink));
        }
        canvas.finish(legend)
    }

    fn draw_layers(&self, canvas: &mut Canvas, frame: &Frame, stack_top: &[f64]) {
        let outline = self.stack_x.iter().zip(stack_top).map(|(&x, &y)| frame.place((x, y)));
        let kept = thin::visible(&outline.collect::<Vec<_>>());
        let mut floor: Vec<(f64, f64)> = kept.iter().map(|&at| (self.stack_x[at], 0.0)).collect();
        for layer in &self.layers {
            let height = |at: usize| layer.values.get(at).copied().unwrap_or(0.0);
            let roof: Vec<_> =
                floor.iter().zip(&kept).map(|(&(x, y), &at)| (x, y + height(at))).collect();
            // Only the stretch in which the layer has any height is drawn.
            let is_present = |&at: &usize| height(at) != 0.0;
            if let Some((first, last)) =
                kept.iter().position(is_present).zip(kept.iter().rposition(is_present))
            {
                let stretch = first.saturating_sub(1)..kept.len().min(last + 2);
                let around = roof[stretch.clone()].iter().chain(floor[stretch].iter().rev());
                let band = path_through(around.map(|&point| frame.place(point))) + "Z";
                let seam = r##" stroke="#fff" stroke-width="0.4""##;
                canvas.path(&band, Ink::Fill(layer.colour), seam, &layer.name);
            }
            floor = roof;
        }
    }

    fn draw_series(&self, canvas: &mut Canvas, frame: &Frame, series: &Series, colour: Color) {
        let has_markers = series.has_markers && series.points.len() <= MOST_MARKERS;
        for stretch in series.points.split(|(x, y)| !(x.is_finite() && y.is_finite())) {
            let placed: Vec<_> = stretch.iter().map(|&point| frame.place(point)).collect();
            let (Some(first), Some(last)) = (placed.first(), placed.last()) else { continue };
            let line = || thin::visible(&placed).into_iter().map(|at| placed[at]);
            if series.is_filled {
                let zero = frame.plot.y(&frame.y, 0.0);
                let area = path_through(line().chain([(last.0, zero), (first.0, zero)])) + "Z";
                canvas.path(&area, Ink::Fill(colour), r#" fill-opacity="0.25""#, "");
            }
            canvas.path(&path_through(line()), Ink::Solid(colour), "", &series.name);
            if has_markers || stretch.len() == 1 {
                for (&(x, y), &place) in stretch.iter().zip(&placed) {
                    let tip =
                        format!("{}, {}: {}", series.name, self.x.format(x), self.y.format(y));
                    canvas.dot(place, colour, &tip);
                }
            }
        }
    }
}

struct Frame {
    plot: Plot,
    x: Scale,
    y: Scale,
}

impl Frame {
    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.plot.x(&self.x, x), self.plot.y(&self.y, y))
    }
}

//! How a share of the profile becomes a colour, a font size and a pen width.

use crate::Color;
use crate::color::hsl_channels;

/// gprof2dot's colour maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colormap {
    /// From dark blue through green to red.
    #[default]
    Color,
    /// From pale pink to red.
    Pink,
    /// From light gray to black.
    Gray,
    /// Black boxes; cost shows in the size of text and lines.
    BlackAndWhite,
    /// Like black and white, with outlines only and larger text.
    Print,
}

/// A colour map and its curve. Weights are shares of the profile, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    /// The colour map.
    pub colormap: Colormap,
    /// Above 0. Below 1 gives low shares more variety of colour, and above 1 less.
    pub skew: f64,
}

impl Default for Theme {
    fn default() -> Self {
        Self { colormap: Colormap::Color, skew: 1.0 }
    }
}

impl Theme {
    /// The colour of a box or line.
    pub(crate) fn color(&self, weight: f64) -> Color {
        let (cold, hot, gamma) = match self.colormap {
            Colormap::Color => ([2.0 / 3.0, 0.8, 0.25], [0.0, 1.0, 0.5], 1.0),
            Colormap::Pink => ([0.0, 1.0, 0.9], [0.0, 1.0, 0.5], 2.2),
            Colormap::Gray => ([0.0, 0.0, 0.85], [0.0, 0.0, 0.0], 2.2),
            Colormap::BlackAndWhite | Colormap::Print => return Color::BLACK,
        };
        let skew = self.skew;
        let heat = if skew == 1.0 { weight } else { (skew.powf(weight) - 1.0) / (skew - 1.0) };
        let [h, s, l] = [0, 1, 2].map(|n: usize| cold[n] + heat * (hot[n] - cold[n]));
        Color::from_channels(hsl_channels(h, s, l).map(|channel| channel.powf(gamma)))
    }

    /// Whether boxes are filled.
    pub(crate) fn is_filled(&self) -> bool {
        self.colormap != Colormap::Print
    }

    /// The size of a label in points.
    pub(crate) fn font_size(&self, weight: f64) -> f64 {
        let (least, most) = match self.colormap {
            Colormap::BlackAndWhite => (8.0, 24.0),
            Colormap::Print => (18.0, 30.0),
            _ => (10.0, 10.0),
        };
        (weight * weight * most).max(least)
    }

    /// The width of a line in points.
    pub(crate) fn pen_width(&self, weight: f64) -> f64 {
        let (least, most) = match self.colormap {
            Colormap::BlackAndWhite | Colormap::Print => (0.1, 8.0),
            _ => (0.5, 4.0),
        };
        (weight * most).max(least)
    }

    /// The size of an arrow's head.
    pub(crate) fn arrow_size(&self, weight: f64) -> f64 {
        0.5 * self.pen_width(weight).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_those_that_gprof2dot_prints() {
        let color = |colormap| Theme { colormap, skew: 1.0 }.color(15.0 / 38.0).to_string();
        assert_eq!(color(Colormap::Color), "#0ba74d");
        assert_eq!(color(Colormap::Pink), "#ff3434");
        assert_eq!(color(Colormap::Gray), "#3b3b3b");
    }

    #[test]
    fn text_is_readable_on_every_fill() {
        for colormap in [Colormap::Color, Colormap::Pink, Colormap::Gray] {
            for step in 0..=200 {
                let fill = Theme { colormap, skew: 1.0 }.color(f64::from(step) / 200.0);
                assert!(fill.contrast(fill.text_on()) >= 4.5, "{fill}");
                assert!(fill.readable_on_white().contrast(Color::WHITE) >= 4.5, "{fill}");
            }
        }
    }
}

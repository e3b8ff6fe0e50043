//! The two widths in which a chart is drawn.

/// The width of a chart. Charts of one size line up under each other.
///
/// A wide chart that shrank to a phone's screen could not be read, so a page holds each chart in
/// both sizes and shows the one that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// For pictures and for most windows.
    Wide,
    /// For phones.
    Narrow,
}

impl Size {
    fn choose(self, wide: f64, narrow: f64) -> f64 {
        match self {
            Self::Wide => wide,
            Self::Narrow => narrow,
        }
    }

    pub(super) fn width(self) -> f64 {
        self.choose(960.0, 380.0)
    }

    pub(super) fn margin(self) -> f64 {
        self.choose(20.0, 6.0)
    }

    /// Where a plot with a numeric y axis starts.
    pub(super) fn plot_left(self) -> f64 {
        self.choose(84.0, 60.0)
    }

    /// Where every plot ends. It leaves room for half of the last tick's label.
    pub(super) fn plot_right(self) -> f64 {
        self.width() - self.choose(36.0, 22.0)
    }

    pub(super) fn plot_height(self) -> f64 {
        self.choose(280.0, 220.0)
    }

    /// The most room for the name to the left of a row.
    pub(super) fn widest_row_label(self) -> f64 {
        self.choose(280.0, 145.0)
    }
}

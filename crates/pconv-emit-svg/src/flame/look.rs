//! How a flame graph is drawn, and how many frames it has room for.

use pconv_model::TreeShape;

/// The most rows of frames. More make a picture too tall for viewers.
pub const MAX_ROWS: usize = 2_000;
/// The most frames in a picture, which then takes some 15 MB. A browser is slow with more.
const MAX_FRAMES: usize = 60_000;
/// The same when no frame is too narrow.
const MAX_FRAMES_IF_ASKED: usize = 1_000_000;
pub(super) const MARGIN: f64 = 12.0;

/// How a flame graph is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// In pixels. With `None` it is [`Look::DEFAULT_WIDTH`], and fills the window in a browser.
    pub width: Option<u32>,
    /// Blocks narrower than this many pixels are left out.
    pub min_width: f64,
    /// The root is at the top: an icicle graph.
    pub inverted: bool,
    /// Rows that hold nothing but slivers are left out, where they would be much of the height.
    pub cuts_spikes: bool,
}

impl Look {
    /// The width of a picture for which none is given.
    pub const DEFAULT_WIDTH: u32 = 1200;

    /// The frames that a picture with this look has room for.
    pub fn shape(&self, from_leaves: bool) -> TreeShape {
        TreeShape {
            from_leaves,
            min_share: self.min_share(),
            max_depth: Some(MAX_ROWS - 1),
            max_frames: Some(if self.min_width > 0.0 { MAX_FRAMES } else { MAX_FRAMES_IF_ASKED }),
        }
    }

    /// The share of the whole under which a block is left out.
    pub(crate) fn min_share(&self) -> f64 {
        self.min_width / self.plot_width()
    }

    pub(super) fn picture_width(&self) -> f64 {
        self.width.unwrap_or(Self::DEFAULT_WIDTH).into()
    }

    pub(super) fn plot_width(&self) -> f64 {
        (self.picture_width() - 2.0 * MARGIN).max(1.0)
    }
}

impl Default for Look {
    fn default() -> Self {
        Self { width: None, min_width: 0.1, inverted: false, cuts_spikes: false }
    }
}

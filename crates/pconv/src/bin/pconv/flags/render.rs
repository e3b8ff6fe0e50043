//! The flags of every kind of picture and page.

use std::path::PathBuf;

use pconv::DrawOptions;

use super::graph::GraphArgs;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    stacks: StackArgs,
    #[command(flatten)]
    recursion: RecursionArgs,
    #[command(flatten)]
    canvas: CanvasArgs,
    #[command(flatten)]
    html: HtmlArgs,
}

impl RenderArgs {
    pub(crate) fn options(&self) -> pconv::Result<DrawOptions> {
        let mut draw = (self.html.add_to(self.graph.options()?))
            .inverted(self.stacks.inverted)
            .reverse(self.stacks.reverse)
            .collapse_recursion(self.recursion.collapse_recursion);
        if let Some(text) = &self.canvas.title {
            draw = draw.title(text);
        }
        if let Some(pixels) = self.canvas.width {
            draw = draw.width(pixels);
        }
        if let Some(pixels) = self.canvas.min_width {
            draw = draw.min_width(pixels);
        }
        Ok(draw)
    }
}

/// Which way the stacks of a flame graph run.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub(crate) struct StackArgs {
    /// Put the root at the top: an icicle graph
    #[arg(long)]
    inverted: bool,
    /// Merge stacks from their leaves, so that each frame leads to its callers
    #[arg(long)]
    reverse: bool,
}

/// How a flame graph of one profile shows recursion.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub(crate) struct RecursionArgs {
    /// Draw each recursion only once, so that the stack a;b;a;b;c becomes a;b;c
    #[arg(long)]
    collapse_recursion: bool,
}

/// The flags that flame graphs and flame charts share.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub(crate) struct CanvasArgs {
    /// The heading [default: the input's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The width of the picture [default: 1200, and in a browser the window's]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(100..=100_000))]
    width: Option<u32>,
    /// Leave out frames that are narrower than this [default: 0.1 in SVG, 1 in PNG]
    #[arg(long, value_name = "PIXELS", value_parser = pixels)]
    min_width: Option<f64>,
}

fn pixels(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
    number.ok_or("expected a number of pixels, 0 or more")
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "HTML explorer")]
pub(crate) struct HtmlArgs {
    /// Show source code in the page. Each file is looked for under DIR, by the end of its recorded
    /// path. Repeat it for several folders
    #[arg(long, value_name = "DIR")]
    source_root: Vec<PathBuf>,
}

impl HtmlArgs {
    pub(crate) fn add_to(&self, draw: DrawOptions) -> DrawOptions {
        self.source_root.iter().fold(draw, DrawOptions::source_root)
    }
}

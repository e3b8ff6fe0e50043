//! The flags of every kind of picture and page.

use std::path::PathBuf;

use super::graph::GraphArgs;
use crate::render::options::{FlameOptions, RenderOptions};

/// The long names of the flags that only flame graphs use.
pub(crate) const FLAME_FLAGS: [&str; 6] =
    ["inverted", "reverse", "collapse-recursion", "title", "width", "min-width"];

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    flame: FlameArgs,
    #[command(flatten)]
    html: HtmlArgs,
}

impl RenderArgs {
    pub(crate) fn options(&self) -> RenderOptions {
        let FlameArgs { inverted, reverse, collapse_recursion, title, width, min_width } =
            self.flame.clone();
        RenderOptions {
            graph: self.graph.options(),
            flame: FlameOptions { inverted, reverse, collapse_recursion, title, width, min_width },
            source_roots: self.html.source_root.clone(),
        }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Flame graph")]
struct FlameArgs {
    /// Put the root at the top: an icicle graph
    #[arg(long)]
    inverted: bool,
    /// Merge stacks from their leaves, so that each frame leads to its callers
    #[arg(long)]
    reverse: bool,
    /// Draw recursion going round only once
    #[arg(long)]
    collapse_recursion: bool,
    /// The heading [default: the input's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The width of the picture [default: 1200, and in a browser the window's]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(100..=100_000))]
    width: Option<u32>,
    /// Leave out narrower frames [default: 0.1 in SVG, 1 in PNG]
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
    /// Put source text from under DIR in the page, found by the end of its recorded path. Repeat
    /// it for several folders
    #[arg(long, value_name = "DIR")]
    pub(crate) source_root: Vec<PathBuf>,
}

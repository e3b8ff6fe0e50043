//! Flame graphs.

use std::io::Write;

use anyhow::Result;
use pconv_emit_svg::flame::{Flame, Look, MAX_ROWS};
use pconv_model::FrameTree;

use super::Subject;
use crate::output::Target;

/// A PNG cannot zoom, so thinner frames would only make it taller.
const PNG_MIN_WIDTH: f64 = 1.0;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub(crate) struct FlameArgs {
    /// Put the root at the top: an icicle graph
    #[arg(long)]
    inverted: bool,
    /// Merge stacks from their leaves, so that each frame leads to its callers
    #[arg(long)]
    pub(crate) reverse: bool,
    /// The heading [default: the input's name]
    #[arg(long, value_name = "TEXT")]
    pub(crate) title: Option<String>,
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

impl FlameArgs {
    /// The flags that were given.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--inverted", self.inverted),
            ("--reverse", self.reverse),
            ("--title", self.title.is_some()),
            ("--width", self.width.is_some()),
            ("--min-width", self.min_width.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// How to draw a flame graph for `target`.
    pub(crate) fn look(&self, target: &Target<'_>) -> Look {
        let usual = if target.is_png() { PNG_MIN_WIDTH } else { Look::default().min_width };
        Look {
            width: self.width,
            min_width: self.min_width.unwrap_or(usual),
            inverted: self.inverted,
        }
    }
}

pub(super) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let args = &subject.args.flame;
    let (profile, event) = subject.data()?.unfolded_event(subject.event)?;
    let look = args.look(target);
    let tree = FrameTree::new(&profile, event, look.shape(args.reverse));
    if tree.width == 0 {
        let name = &profile.events()[event].name;
        subject
            .messages
            .warn(format!("the flame graph is empty, since no function has any {name}"));
    } else if tree.frames.is_empty() {
        subject.messages.warn("every frame is too narrow to draw; lower --min-width");
    } else if tree.is_cut {
        subject.messages.note(format!(
            "the flame graph is cut off at {MAX_ROWS} rows; --reverse shows the other end of the \
             stacks, and --hide takes a function out of them"
        ));
    }
    let title = args.title.as_deref().unwrap_or(subject.name).to_owned();
    let flame = Flame { title, ..Flame::of_tree(&profile, event, &tree, args.reverse) };
    target.write_picture(&flame.draw(&look), out)
}

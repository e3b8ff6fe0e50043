//! Flame graphs.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use pconv_emit_svg::flame::{Flame, Look, MAX_ROWS};
use pconv_model::{Figures, FrameTree, with_separators};
use pconv_style::palette::PackageColors;

use super::options::FlameOptions;
use super::target::Target;
use super::view::View;

/// A PNG cannot zoom, so thinner frames would only make it taller.
const PNG_MIN_WIDTH: f64 = 1.0;

impl FlameOptions {
    /// How to draw a flame graph for `target`.
    pub(crate) fn look(&self, target: &Target<'_>) -> Look {
        let usual = if target.is_png { PNG_MIN_WIDTH } else { Look::default().min_width };
        Look {
            width: self.width,
            min_width: self.min_width.unwrap_or(usual),
            inverted: self.inverted,
            cuts_spikes: target.is_png && self.min_width.is_none(),
        }
    }
}

pub(super) fn write(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let options = &view.options.flame;
    let (mut profile, event) = view.unfolded()?;
    if options.collapse_recursion {
        profile = Cow::Owned(profile.without_recursion()?);
    }
    let look = options.look(target);
    let figures = Figures::new(view.data()?, view.event);
    let (mut totals, mut colors) = (None, None);
    let tree = rayon::in_place_scope(|scope| {
        scope.spawn(|_| colors = Some(PackageColors::new(&profile, event)));
        // The totals are for searching, which a PNG cannot do.
        if !target.is_png {
            scope.spawn(|_| totals = Some(figures.totals()));
        }
        FrameTree::new(&profile, event, look.shape(options.reverse))
    });
    if tree.width == 0 {
        let name = &profile.events()[event].name;
        view.session.warn(format!("the flame graph is empty, since no function has any {name}"));
    } else if tree.frames.is_empty() {
        view.session.warn("every frame is too narrow to draw; lower --min-width");
    } else if tree.is_cut {
        view.session.note(format!(
            "the flame graph is cut off at {MAX_ROWS} rows; --reverse shows the other end of the \
             stacks, and --hide takes a function out of them"
        ));
    }
    if tree.is_thinned {
        view.session.note(format!(
            "the flame graph has only its {} widest frames; --focus shows a part in full",
            with_separators(tree.frames.len() as u64)
        ));
    }
    let title = options.title.as_deref().unwrap_or(view.name).to_owned();
    let mut flame = Flame::of_tree(&profile, event, &tree, &colors.expect("the scope has ended"));
    flame.title = title;
    if let Some(totals) = totals {
        flame.add_totals(&figures, &totals);
    }
    target.write_picture(&flame.draw(&look), out)
}

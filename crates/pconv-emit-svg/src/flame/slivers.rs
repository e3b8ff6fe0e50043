//! Draws the frames that are too thin to point at, as one path for each function.
//!
//! Nine in ten frames of a large flame graph are such slivers. As elements with a tooltip each, they
//! would make the file three times as large. `scripts/flame-slivers.js` turns them into elements.

use std::fmt::{self, Write};

use foldhash::HashMap;
use pconv_style::Color;

use super::Flame;
use crate::xml::{Escaped, Number};

/// A picture with no more frames than this is small enough with an element for each.
pub(super) const MOST_PLAIN_FRAMES: usize = 5_000;
/// In pixels. A thinner frame is too thin to point at, so it loses nothing without its own tooltip.
pub(super) const WIDEST_SLIVER: f64 = 1.0;

/// Where a frame is drawn.
pub(super) struct Outline {
    pub(super) row: usize,
    /// Its left and right, in billionths of the whole width.
    pub(super) edges: [u64; 2],
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Default)]
pub(super) struct Slivers {
    paths: Vec<Path>,
    /// By label and colour, an index into `paths`.
    path_of: HashMap<(usize, Color), usize>,
    /// The indexes of the flame's details that slivers use, in the order of their first use.
    details: Vec<usize>,
    place_of_details: HashMap<usize, usize>,
}

/// The slivers with one label and one colour.
struct Path {
    label: usize,
    color: Color,
    outlines: String,
    /// For each sliver: its row, left edge, width and details, and its share if that differs.
    numbers: String,
}

impl Slivers {
    pub(super) fn add(&mut self, flame: &Flame, block: usize, outline: &Outline) -> fmt::Result {
        let signed_share = flame.signed_shares.get(block);
        let block = &flame.blocks[block];
        let (label, color) = (block.label, block.color);
        let path = *self.path_of.entry((label, color)).or_insert_with(|| {
            self.paths.push(Path { label, color, outlines: String::new(), numbers: String::new() });
            self.paths.len() - 1
        });
        let details = *self.place_of_details.entry(block.details).or_insert_with(|| {
            self.details.push(block.details);
            self.details.len() - 1
        });

        let Path { outlines, numbers, .. } = &mut self.paths[path];
        let &Outline { row, edges: [left, right], x, y, width, height } = outline;
        for (command, number) in [('M', x), (' ', y), ('h', width), ('v', height), ('h', -width)] {
            outlines.push(command);
            Number(number).write_to(outlines)?;
        }
        let mut separator = if numbers.is_empty() { "" } else { "," };
        for number in [row as u64, left, right - left, details as u64] {
            numbers.push_str(separator);
            numbers.push_str(itoa::Buffer::new().format(number));
            separator = " ";
        }
        signed_share.map_or(Ok(()), |share| write!(numbers, " {share:.9}"))
    }

    pub(super) fn write(&self, flame: &Flame, out: &mut String) -> fmt::Result {
        if self.paths.is_empty() {
            return Ok(());
        }
        for Path { label, color, outlines, numbers } in &self.paths {
            writeln!(
                out,
                r#"<path fill="{color}" d="{outlines}" data-label="{label}" data-slivers="{numbers}"/>"#
            )?;
        }
        out.write_str("<metadata id=\"slivers\" xmlns:p=\"urn:pconv:flame\">\n")?;
        for &details in &self.details {
            writeln!(out, "<p:details>{}</p:details>", Escaped(&flame.details[details]))?;
        }
        out.write_str("</metadata>\n")
    }
}

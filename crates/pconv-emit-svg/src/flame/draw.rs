//! Writes a flame graph as SVG. `scripts/flame-svg.js` reads the ids and `data-` attributes written here.

use std::borrow::Cow;
use std::fmt::{self, Write};

use pconv_style::{Color, Label, shorten};

use super::look::MARGIN;
use super::slivers::{MOST_PLAIN_FRAMES, Outline, Slivers, WIDEST_SLIVER};
use super::{Flame, Look, MAX_ROWS};
use crate::font::{BASELINE_BELOW_MIDDLE, FAMILY, Font};
use crate::xml::{Escaped, Number};

pub(super) const ROW: f64 = 18.0;
pub(super) const FONT_SIZE: f64 = 11.0;
const TITLE_SIZE: f64 = 16.0;
/// The room between a frame's edge and its text.
const PADDING: f64 = 3.0;
/// The room between neighbours, where they are wide enough to spare it.
const GAP: f64 = 0.6;
/// Less room than this shows too few letters to be of use.
const NARROWEST_TEXT: f64 = 22.0;
/// The band that holds the title and, in a browser, the controls.
const BAR_HEIGHT: f64 = 34.0;
const HEADING_LINE: f64 = 18.0;
const SWATCH: f64 = 10.0;
/// Each frame repeats its description, so a huge one is shortened there.
const LONGEST_TOOLTIP: usize = 1_000;
/// About what a frame takes in the document.
const BYTES_PER_FRAME: usize = 96;
pub(super) const MUTED: &str = "#555b63";

/// Where a block is. `left` and `share` are fractions of the whole width.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) block: usize,
    pub(super) row: usize,
    pub(super) left: f64,
    pub(super) share: f64,
}

impl Flame {
    /// The picture as an SVG document.
    pub fn draw(&self, look: &Look) -> String {
        let mut placed = self.place(look);
        let cut_rows = if look.cuts_spikes { cut_spikes(&mut placed) } else { 0 };
        let mut svg = String::with_capacity(BYTES_PER_FRAME * placed.len());
        // Writing to a string cannot fail.
        let _ = Drawing { flame: self, look, placed, cut_rows, least_width: 0.0 }.write(&mut svg);
        svg
    }

    fn place(&self, look: &Look) -> Vec<Placed> {
        let roots = self.blocks.iter().filter(|block| block.parent.is_none());
        let whole: f64 = roots.map(|block| block.width).sum();
        // By block, if it is drawn: the row of its children, and where the next of them starts.
        let mut free: Vec<Option<(usize, f64)>> = Vec::with_capacity(self.blocks.len());
        let mut free_at_root = Some((0, 0.0));
        let mut placed = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let share = block.width / whole;
            let slot = block.parent.map_or(Some(&mut free_at_root), |parent| free.get_mut(parent));
            let is_wide = share > 0.0 && share >= look.min_share().min(1.0) * (1.0 - 1e-9);
            let slot = slot.and_then(Option::as_mut).filter(|(row, _)| is_wide && *row < MAX_ROWS);
            let spot = slot.map(|(row, next)| (*row, std::mem::replace(next, *next + share)));
            placed.extend(spot.map(|(row, left)| Placed { block: index, row, left, share }));
            free.push(spot.map(|(row, left)| (row + 1, left)));
        }
        placed
    }
}

/// Leaves out the rows that hold only a few thin frames, if they are over a third of all. Gives the
/// number of rows that went.
fn cut_spikes(placed: &mut Vec<Placed>) -> usize {
    /// A narrower frame has no room for a name.
    const THIN_FRAME: f64 = 0.025;
    /// Thin frames that together fill this much of a row are no spikes.
    const FILLED_ROW: f64 = 0.1;
    /// These stay, to show where the spikes start.
    const STUB_ROWS: usize = 3;
    const LEAST_ROWS: usize = 20;

    let rows = placed.iter().map(|it| it.row + 1).max().unwrap_or(0);
    let mut filled = vec![0.0; rows];
    let mut kept_rows = LEAST_ROWS;
    for frame in placed.iter() {
        filled[frame.row] += frame.share;
        if frame.share >= THIN_FRAME || filled[frame.row] >= FILLED_ROW {
            kept_rows = kept_rows.max(frame.row + 1 + STUB_ROWS);
        }
    }
    if 3 * kept_rows >= 2 * rows {
        return 0;
    }
    placed.retain(|it| it.row < kept_rows);
    rows - kept_rows
}

/// The frames of a flame graph or a flame chart, each in its place.
pub(super) struct Drawing<'a> {
    pub(super) flame: &'a Flame,
    pub(super) look: &'a Look,
    pub(super) placed: Vec<Placed>,
    /// How many rows of spikes were left out.
    pub(super) cut_rows: usize,
    /// No frame is drawn narrower than this many pixels.
    pub(super) least_width: f64,
}

impl Drawing<'_> {
    fn write(&self, out: &mut String) -> fmt::Result {
        let top = self.write_opening(self.rows() as f64 * ROW, out)?;
        self.write_frames(top, out)?;
        self.write_closing("flame-svg", out)
    }

    pub(super) fn rows(&self) -> usize {
        self.placed.iter().map(|placed| placed.row + 1).max().unwrap_or(0)
    }

    pub(super) fn write_frames(&self, top: f64, out: &mut String) -> fmt::Result {
        let rows = self.rows();
        let (is_fluid, is_inverted) = (self.look.width.is_none(), self.look.inverted);
        writeln!(
            out,
            r#"<g id="frames" data-fluid="{is_fluid}" data-inverted="{is_inverted}" data-top="{top}" data-margin="{MARGIN}" data-padding="{PADDING}" data-gap="{GAP}" data-narrowest-text="{NARROWEST_TEXT}" data-baseline="{}" data-least-width="{}">"#,
            Number(text_drop()),
            self.least_width
        )?;
        let has_many = self.placed.len() > MOST_PLAIN_FRAMES;
        let outlines = |of_slivers: bool| {
            self.placed.iter().filter_map(move |placed| {
                let row = if is_inverted { placed.row } else { rows - 1 - placed.row };
                let outline = self.outline(placed, top + row as f64 * ROW);
                let is_sliver = has_many && outline.width < WIDEST_SLIVER;
                (is_sliver == of_slivers).then_some((placed, outline))
            })
        };
        let mut slivers = Slivers::default();
        let mut written = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| written = self.write_plain_frames(outlines(false), out));
            outlines(true).try_for_each(|(it, outline)| slivers.add(self.flame, it.block, &outline))
        })?;
        written?;
        slivers.write(self.flame, out)?;
        out.write_str("</g>\n")
    }

    /// Ends the document with its title, and with the module `script` and what that reads.
    pub(super) fn write_closing(&self, script: &str, out: &mut String) -> fmt::Result {
        let title = Font::Bold.truncate(&self.flame.title, TITLE_SIZE, self.look.plot_width());
        writeln!(
            out,
            r#"<text id="title" x="{MARGIN}" y="24" font-size="{TITLE_SIZE}" font-weight="bold">{}</text>"#,
            Escaped(&title)
        )?;
        self.write_labels(out)?;
        writeln!(out, "{}</svg>", crate::scripts::element(script))
    }

    /// Starts the document with the caption and the legend, and room for `body` pixels under them.
    /// Gives the top of that room.
    pub(super) fn write_opening(&self, body: f64, out: &mut impl Write) -> Result<f64, fmt::Error> {
        let caption = self.caption_lines();
        let heading_lines = caption.len() + usize::from(!self.flame.legend.is_empty());
        let top = BAR_HEIGHT + heading_lines as f64 * HEADING_LINE + MARGIN / 2.0;
        let (width, height) = (self.look.picture_width(), top + body + MARGIN);
        writeln!(
            out,
            r##"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FAMILY}" font-size="{FONT_SIZE}">
<rect width="100%" height="100%" fill="#fff"/>"##
        )?;
        let mut baseline = BAR_HEIGHT + FONT_SIZE;
        for line in &caption {
            let line = Escaped(line);
            writeln!(out, r#"<text x="{MARGIN}" y="{baseline}" fill="{MUTED}">{line}</text>"#)?;
            baseline += HEADING_LINE;
        }
        self.write_legend(baseline, out)?;
        Ok(top)
    }

    /// The caption, broken into lines that fit.
    fn caption_lines(&self) -> Vec<String> {
        let room = self.look.plot_width();
        let mut lines: Vec<String> = Vec::new();
        let spikes = (self.cut_rows > 0)
            .then(|| format!("{} rows of thin spikes are left out.", self.cut_rows));
        for word in
            self.flame.caption.iter().chain(&spikes).flat_map(|sentence| sentence.split(' '))
        {
            match lines.last_mut() {
                Some(line) if Font::Regular.width(&format!("{line} {word}"), FONT_SIZE) <= room => {
                    line.extend([" ", word]);
                }
                _ => lines.push(Font::Regular.truncate(word, FONT_SIZE, room).into_owned()),
            }
        }
        lines
    }

    fn write_legend(&self, baseline: f64, out: &mut impl Write) -> fmt::Result {
        out.write_str("<g id=\"legend\">\n")?;
        let mut left = MARGIN;
        for (color, text) in &self.flame.legend {
            let text = shorten(text, 40);
            let start = left + SWATCH + 4.0;
            let end = start + Font::Regular.width(&text, FONT_SIZE);
            if end > MARGIN + self.look.plot_width() {
                break;
            }
            writeln!(
                out,
                r#"<rect x="{}" y="{}" width="{SWATCH}" height="{SWATCH}" rx="2" fill="{color}"/><text x="{}" y="{baseline}" fill="{MUTED}">{}</text>"#,
                Number(left),
                baseline - SWATCH + 1.0,
                Number(start),
                Escaped(&text)
            )?;
            left = end + MARGIN;
        }
        out.write_str("</g>\n")
    }

    fn outline(&self, &Placed { row, left, share, .. }: &Placed, y: f64) -> Outline {
        let width = share * self.look.plot_width();
        Outline {
            row,
            // Billionths of the width are fine enough for any zoom.
            edges: [left, left + share].map(|edge| (edge * 1e9 + 0.5) as u64),
            x: MARGIN + left * self.look.plot_width(),
            y,
            width: (width - GAP.min(width / 5.0)).max(self.least_width),
            height: ROW - 1.0,
        }
    }

    fn write_plain_frames<'p>(
        &self,
        frames: impl Iterator<Item = (&'p Placed, Outline)>,
        out: &mut String,
    ) -> fmt::Result {
        let descriptions: Vec<String> = (self.flame.labels.iter())
            .map(|label| Escaped(&shorten(&label.description, LONGEST_TOOLTIP)).to_string())
            .collect();
        for (placed, outline) in frames {
            self.write_frame(placed, &outline, &descriptions, out)?;
        }
        Ok(())
    }

    fn write_frame(
        &self,
        &Placed { block, share, .. }: &Placed,
        &Outline { row, edges: [left, right], x, y, width, height }: &Outline,
        descriptions: &[String],
        out: &mut String,
    ) -> fmt::Result {
        let signed_share = self.flame.signed_shares.get(block);
        let block = &self.flame.blocks[block];
        // There are thousands of frames, and one `write!` of it all is much slower.
        out.push_str(r#"<g class="frame" data-at=""#);
        for number in [row as u64, left, right] {
            out.extend([itoa::Buffer::new().format(number), " "]);
        }
        out.extend([itoa::Buffer::new().format(block.label), "\""]);
        if let Some(share) = signed_share {
            write!(out, r#" data-share="{share:.9}""#)?;
        }
        out.extend(["><title>", descriptions.get(block.label).map_or("", String::as_str), "&#10;"]);
        Escaped(&self.flame.details[block.details]).write_to(out)?;
        out.push_str(r#"</title><rect x=""#);
        Number(x).write_to(out)?;
        out.push_str(r#"" y=""#);
        Number(y).write_to(out)?;
        out.push_str(r#"" width=""#);
        Number(width).write_to(out)?;
        out.push_str(r#"" height=""#);
        Number(height).write_to(out)?;
        write!(out, r#"" fill="{}"/>"#, block.color)?;
        let room = share * self.look.plot_width() - 2.0 * PADDING;
        if let Some(label) = self.flame.labels.get(block.label).filter(|_| room >= NARROWEST_TEXT) {
            let is_dark = block.color.contrast(Color::BLACK) < block.color.contrast(Color::WHITE);
            write!(
                out,
                r#"<text x="{}" y="{}"{}>{}</text>"#,
                Number(x + PADDING),
                Number(y + text_drop()),
                if is_dark { r##" fill="#fff""## } else { "" },
                Escaped(&fitted(label, room))
            )?;
        }
        out.write_str("</g>\n")
    }

    /// For the script: each label's description and total, and then its forms.
    fn write_labels(&self, out: &mut impl Write) -> fmt::Result {
        out.write_str("<metadata id=\"labels\" xmlns:p=\"urn:pconv:flame\">\n")?;
        for (index, label) in self.flame.labels.iter().enumerate() {
            write!(out, r#"<p:label about="{}""#, Escaped(&label.description))?;
            if let Some((share, exact)) =
                index.checked_sub(1).and_then(|it| self.flame.totals.get(it))
            {
                write!(
                    out,
                    r#" total="{share:.9}"{}"#,
                    if *exact { "" } else { r#" estimate="""# }
                )?;
            }
            out.write_str(">")?;
            for form in &label.forms {
                write!(out, "<p:form>{}</p:form>", Escaped(form))?;
            }
            out.write_str("</p:label>\n")?;
        }
        out.write_str("</metadata>\n")
    }
}

/// The longest form of a label that fits, else the start of the shortest.
fn fitted(label: &Label, room: f64) -> Cow<'_, str> {
    let fitting = label.forms.iter().find(|form| Font::Regular.width(form, FONT_SIZE) <= room);
    let form = fitting.or(label.forms.last()).map_or("", String::as_str);
    Font::Regular.truncate(form, FONT_SIZE, room)
}

/// From the top of a frame to the baseline of its text.
fn text_drop() -> f64 {
    (ROW - 1.0) / 2.0 + BASELINE_BELOW_MIDDLE * FONT_SIZE
}

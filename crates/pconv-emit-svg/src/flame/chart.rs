//! The flame chart: stacks in the order of time, with a lane for each thread.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::{self, Write};

use pconv_model::{Figures, FunctionId, Lane, Move, NO_THREAD, Slice, Stay, Timeline, duration};
use pconv_style::palette::PackageColors;
use pconv_style::{Label, percent, shorten};

use super::draw::{Drawing, FONT_SIZE, MUTED, Placed, ROW};
use super::look::MARGIN;
use super::of_tree::legend;
use super::{Block, Flame, Look, MAX_ROWS};
use crate::chart::Axis;
use crate::font::Font;
use crate::xml::{Escaped, Number};

/// With more threads, the busiest are drawn.
const MAX_LANES: usize = 32;
/// The deepest rows of a lane are left out if their frames fill less than this share of the width.
/// That is done in a PNG, and wherever they would push another lane out of sight.
const LEAST_FILLED: f64 = 0.1;
/// So many rows of a lane are drawn, however little they hold.
const LEAST_ROWS: usize = 12;
/// On a busy machine a sampled thread runs in short turns, which would cut its frames into slivers.
/// So a pause is drawn over if it is under both this part of the width and these nanoseconds.
const PAUSE_PARTS: i64 = 20;
const LONGEST_TURN: i64 = 100_000_000;
const AXIS_HEIGHT: f64 = 16.0;
/// The rows above a lane's frames, the last of which holds its name.
const HEADING_ROWS: usize = 2;
/// A brief call between two pauses still gets this many pixels.
const LEAST_WIDTH: f64 = 0.3;

/// The picture of a timeline. Its frames are written like a flame graph's, and zoomed and searched
/// by the same script.
pub struct FlameChart {
    look: Look,
    flame: Flame,
    placed: Vec<Placed>,
    /// Each lane's name, and the row of its outermost frames.
    lanes: Vec<(String, usize)>,
    start: i64,
    end: i64,
}

impl FlameChart {
    /// The chart of `timeline`, which is that of the event of `figures`. Frames narrower than `look`
    /// allows are drawn as the stack that held most of their time.
    pub fn new(figures: &Figures<'_>, timeline: &Timeline<'_>, title: &str, look: Look) -> Self {
        let (start, end) = timeline.extent();
        let length = end.saturating_sub(start).max(1);
        let step = (length as f64 * look.min_share()) as i64;
        let least_pause = if timeline.has_spans {
            step
        } else {
            (length / PAUSE_PARTS).min(LONGEST_TURN).max(step)
        };
        let event = figures.event();
        let total: i64 = timeline.lanes.iter().map(Lane::cost).sum();

        let mut busiest: Vec<&Lane<'_>> = timeline.lanes.iter().collect();
        busiest.sort_by_cached_key(|lane| Reverse(lane.cost()));
        busiest.truncate(MAX_LANES);
        let mut lanes = Vec::new();
        let mut stays_with_rows = Vec::new();
        let mut next_row = 0;
        let mut is_coarse = false;
        let mut hides_pauses = false;
        let mut is_cut = false;
        for lane in &busiest {
            let slices = lane.coarsened(step, least_pause);
            let mut pauses = lane.slices.windows(2).map(|pair| pair[1].start - pair[0].end);
            hides_pauses |= pauses.any(|pause| pause > step && pause < least_pause);
            is_coarse |= slices.len() < lane.slices.len();
            let mut stays = stays_of(timeline, &slices);
            let mut rows = stays.iter().map(|stay| stay.depth + 1).max().unwrap_or(0);
            if look.cuts_spikes || lanes.len() + 1 < busiest.len() {
                rows = rows_worth_drawing(&stays, rows, length);
            }
            rows = rows.min(MAX_ROWS / busiest.len());
            is_cut |= stays.iter().any(|stay| stay.depth >= rows);
            stays.retain(|stay| stay.depth < rows);

            let thread = match lane.thread {
                Some(thread) => thread.to_string(),
                None if timeline.lanes.len() > 1 => NO_THREAD.to_owned(),
                None => "All samples".to_owned(),
            };
            let share = percent(lane.cost() as f64 / total as f64);
            let name = format!("{}: {} ({share})", shorten(&thread, 100), event.show(lane.cost()));
            let first_row = next_row + HEADING_ROWS;
            lanes.push((name, first_row));
            stays_with_rows.extend(stays.into_iter().map(|stay| (stay, first_row + stay.depth)));
            next_row = first_row + rows;
        }

        let total = event.show_short(total);
        let mut caption =
            vec![format!("Total {}: {total}, over {}.", event.name, duration(length))];
        if is_coarse {
            caption.push(format!("Each {} shows the stack that held most of it.", duration(step)));
        }
        if hides_pauses {
            caption.push(format!("Pauses under {} are drawn over.", duration(least_pause)));
        }
        if is_cut {
            caption.push("The deepest stacks are cut off.".to_owned());
        }
        if is_coarse || hides_pauses || is_cut {
            caption.push("--time looks closer.".to_owned());
        }
        if let left_out @ 1.. = timeline.lanes.len() - lanes.len() {
            caption.push(format!("The {left_out} least busy threads are left out; see --thread."));
        }

        let flame = Flame { title: title.to_owned(), caption, ..Flame::default() };
        let look = Look { inverted: true, ..look };
        let mut chart = Self { look, flame, placed: Vec::new(), lanes, start, end };
        chart.add_frames(figures, &stays_with_rows);
        chart
    }

    /// Makes a frame of each stay, in the row that it comes with.
    fn add_frames(&mut self, figures: &Figures<'_>, stays: &[(Stay, usize)]) {
        let profile = figures.profile();
        let colors =
            PackageColors::of_packages(profile, figures.event_index(), figures.packages().clone());
        let mut label_of: HashMap<FunctionId, usize> = HashMap::new();
        // The first label is that of a flame graph's root, which a search passes over.
        self.flame.labels.push(Label::plain("all"));
        for &(Stay { function, start, end, .. }, row) in stays {
            let left = self.share_before(start as f64);
            let share = self.share_before(end as f64) - left;
            let flame = &mut self.flame;
            let label = *label_of.entry(function).or_insert_with(|| {
                flame.labels.push(Label::of(profile.symbols().identity(function)));
                flame.functions.push(function);
                flame.labels.len() - 1
            });
            self.placed.push(Placed { block: flame.blocks.len(), row, left, share });
            flame.blocks.push(Block {
                parent: None,
                label,
                width: share,
                color: colors.of_function(function),
                details: flame.details.len(),
            });
            flame.details.push(format!("{}, from {}", duration(end - start), duration(start)));
        }
        let widths = stays.iter().map(|(stay, _)| (stay.function, stay.end - stay.start));
        self.flame.legend = legend(&colors, widths);
        self.flame.whole = figures.graph().whole() as f64;
        self.flame.add_totals(figures, &figures.totals());
    }

    /// The picture as an SVG document.
    pub fn draw(&self) -> String {
        let mut svg = String::new();
        // Writing to a string cannot fail.
        let _ = self.write(&mut svg);
        svg
    }

    fn write(&self, out: &mut String) -> fmt::Result {
        let drawing = Drawing {
            flame: &self.flame,
            look: &self.look,
            placed: self.placed.clone(),
            cut_rows: 0,
            least_width: LEAST_WIDTH,
        };
        let height = drawing.rows() as f64 * ROW;
        let top = drawing.write_opening(AXIS_HEIGHT + height, out)? + AXIS_HEIGHT;
        self.write_backdrop(top, top + height, out)?;
        drawing.write_frames(top, out)?;
        drawing.write_closing("flame-chart", out)
    }

    /// The share of the width that lies to the left of a time.
    fn share_before(&self, nanos: f64) -> f64 {
        (nanos - self.start as f64) / (self.end as f64 - self.start as f64).max(1.0)
    }

    /// The times above `top`, their lines down to `bottom`, and the names of the lanes.
    /// `scripts/flame-chart.js` writes the times anew after a zoom.
    fn write_backdrop(&self, top: f64, bottom: f64, out: &mut String) -> fmt::Result {
        let Self { start, end, .. } = *self;
        let scale = Axis::seconds("").tight([start, end].map(|time| time as f64 / 1e9));
        let unit = scale.title.trim_matches([' ', '(', ')']);
        let mut grid = String::new();
        writeln!(out, r#"<g id="axis" data-start="{start}" data-end="{end}" fill="{MUTED}">"#)?;
        for (seconds, label) in &scale.ticks {
            let x = MARGIN + self.share_before(seconds * 1e9) * self.look.plot_width();
            let label = format!("{label} {unit}");
            let width = Font::Regular.width(&label, FONT_SIZE);
            let left = (x - width / 2.0).min(self.look.picture_width() - width - 2.0).max(2.0);
            let (left, label) = (Number(left), Escaped(&label));
            writeln!(out, r#"<text x="{left}" y="{}">{label}</text>"#, top - 4.0)?;
            write!(grid, "M{} {top}V{bottom}", Number(x))?;
        }
        out.write_str("</g>\n<g id=\"backdrop\">\n")?;
        writeln!(out, r##"<path id="grid" d="{grid}" stroke="#dfe2e6"/>"##)?;
        for (name, first_row) in &self.lanes {
            writeln!(
                out,
                r#"<text class="lane" x="{MARGIN}" y="{}" font-weight="bold">{}</text>"#,
                top + *first_row as f64 * ROW - 6.0,
                Escaped(&Font::Bold.truncate(name, FONT_SIZE, self.look.plot_width()))
            )?;
        }
        out.write_str("</g>\n")
    }
}

/// The frames of a lane's slices from left to right, each caller before its callees.
fn stays_of(timeline: &Timeline<'_>, slices: &[Slice]) -> Vec<Stay> {
    let mut stays = Vec::new();
    let Ok(()) = timeline.walk(slices, |it| {
        if let Move::Leave(stay) = it {
            stays.push(stay);
        }
        Ok::<(), Infallible>(())
    });
    stays.sort_by_key(|stay| (stay.start, stay.depth));
    stays
}

/// A few deep stacks would make a lane several times as tall, and nearly all of it empty.
fn rows_worth_drawing(stays: &[Stay], rows: usize, length: i64) -> usize {
    let mut filled = vec![0.0; rows];
    for stay in stays {
        filled[stay.depth] += (stay.end - stay.start) as f64 / length as f64;
    }
    let well_filled = filled.iter().take_while(|&&share| share >= LEAST_FILLED).count();
    let worth = well_filled.max(LEAST_ROWS);
    if 3 * worth >= 2 * rows { rows } else { worth }
}

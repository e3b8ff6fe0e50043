//! The flame chart: stacks in the order of time, with a lane for each thread.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::{self, Write};

use pconv_model::{FunctionId, Lane, Move, NO_THREAD, Profile, Stay, Timeline, duration};
use pconv_style::palette::PackageColors;
use pconv_style::{Label, percent, shorten};

use super::draw::{
    FONT_SIZE, GAP, LONGEST_TOOLTIP, MUTED, NARROWEST_TEXT, PADDING, ROW, fitted, text_drop,
    write_opening, write_title,
};
use super::look::MARGIN;
use super::of_tree::legend;
use super::{Flame, Look, MAX_ROWS};
use crate::chart::Axis;
use crate::font::Font;
use crate::xml::{Escaped, Number};

/// With more threads, the busiest are drawn.
const MAX_LANES: usize = 32;
/// The deepest rows of a lane are left out if their frames fill less than this share of the width.
const LEAST_FILLED: f64 = 0.1;
/// So many rows of a lane are drawn, however little they hold.
const LEAST_ROWS: usize = 12;
/// On a busy machine a sampled thread runs in short turns, which would cut its frames into slivers.
/// So a pause is drawn over if it is under both this part of the width and these nanoseconds.
const PAUSE_PARTS: i64 = 20;
const LONGEST_TURN: i64 = 100_000_000;
const AXIS_HEIGHT: f64 = 22.0;
const LANE_HEADING: f64 = 26.0;

/// The picture of a timeline.
pub struct FlameChart<'p> {
    profile: &'p Profile,
    look: Look,
    colors: PackageColors<'p>,
    /// The title, the caption and the legend. It has no blocks.
    heading: Flame,
    lanes: Vec<DrawnLane>,
    start: i64,
    end: i64,
}

struct DrawnLane {
    name: String,
    rows: usize,
    stays: Vec<Stay>,
}

impl<'p> FlameChart<'p> {
    /// The chart of a profile's timeline of `event`. Frames narrower than `look` allows are drawn
    /// as the stack that held most of their time.
    pub fn new(
        profile: &'p Profile,
        event: usize,
        timeline: &Timeline<'_>,
        title: &str,
        look: Look,
    ) -> Self {
        let (start, end) = timeline.extent();
        let length = end.saturating_sub(start).max(1);
        let step = (length as f64 * look.min_share()) as i64;
        let least_pause = if timeline.has_spans {
            step
        } else {
            (length / PAUSE_PARTS).min(LONGEST_TURN).max(step)
        };
        let colors = PackageColors::new(profile, event);
        let event = &profile.events()[event];
        let total: i64 = timeline.lanes.iter().map(Lane::cost).sum();

        let mut busiest: Vec<&Lane<'_>> = timeline.lanes.iter().collect();
        busiest.sort_by_cached_key(|lane| Reverse(lane.cost()));
        busiest.truncate(MAX_LANES);
        let mut lanes = Vec::new();
        let mut is_coarse = false;
        let mut hides_pauses = false;
        let mut is_cut = false;
        for lane in &busiest {
            let slices = lane.coarsened(step, least_pause);
            let mut pauses = lane.slices.windows(2).map(|pair| pair[1].start - pair[0].end);
            hides_pauses |= pauses.any(|pause| pause > step && pause < least_pause);
            is_coarse |= slices.len() < lane.slices.len();
            let mut stays = Vec::new();
            let Ok(()) = timeline.walk(&slices, |it| {
                if let Move::Leave(stay) = it {
                    stays.push(stay);
                }
                Ok::<(), Infallible>(())
            });
            let rows = rows_worth_drawing(&stays, length).min(MAX_ROWS / busiest.len());
            is_cut |= stays.iter().any(|stay| stay.depth >= rows);
            stays.retain(|stay| stay.depth < rows);
            let thread = match lane.thread {
                Some(thread) => thread.to_string(),
                None if timeline.lanes.len() > 1 => NO_THREAD.to_owned(),
                None => "All samples".to_owned(),
            };
            let share = percent(lane.cost() as f64 / total as f64);
            let name = format!("{}: {} ({share})", shorten(&thread, 100), event.show(lane.cost()));
            lanes.push(DrawnLane { name, rows, stays });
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
        let stays = lanes.iter().flat_map(|lane| &lane.stays);
        let legend = legend(&colors, stays.map(|stay| (stay.function, stay.end - stay.start)));
        let heading = Flame { title: title.to_owned(), caption, legend, ..Flame::default() };
        Self { profile, look, colors, heading, lanes, start, end }
    }

    fn x_of(&self, time: f64) -> f64 {
        let length = (self.end as f64 - self.start as f64).max(1.0);
        MARGIN + (time - self.start as f64) / length * self.look.plot_width()
    }

    /// The ticks' labels above `top`, and their lines down to `bottom`.
    fn write_axis(&self, top: f64, bottom: f64, out: &mut impl Write) -> fmt::Result {
        let scale = Axis::seconds("").tight([self.start, self.end].map(|time| time as f64 / 1e9));
        let unit = scale.title.trim_matches([' ', '(', ')']);
        out.write_str("<g id=\"axis\">\n")?;
        for (seconds, label) in &scale.ticks {
            let x = self.x_of(seconds * 1e9);
            let label = format!("{label} {unit}");
            let width = Font::Regular.width(&label, FONT_SIZE);
            let left = (x - width / 2.0).min(self.look.picture_width() - width - 2.0).max(2.0);
            writeln!(
                out,
                r##"<path d="M{} {top}V{bottom}" stroke="#dfe2e6"/><text x="{}" y="{}" fill="{MUTED}">{}</text>"##,
                Number(x),
                Number(left),
                top - 4.0,
                Escaped(&label)
            )?;
        }
        out.write_str("</g>\n")
    }

    fn write_frame(&self, stay: &Stay, y: f64, label: &Label, out: &mut impl Write) -> fmt::Result {
        let x = self.x_of(stay.start as f64);
        let width = self.x_of(stay.end as f64) - x;
        write!(
            out,
            r#"<g class="frame"><title>{}&#10;{}, from {}</title><rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>"#,
            Escaped(&shorten(&label.description, LONGEST_TOOLTIP)),
            duration(stay.end - stay.start),
            duration(stay.start),
            Number(x),
            Number(y),
            Number((width - GAP.min(width / 10.0)).max(0.3)),
            Number(ROW - 1.0),
            self.colors.of_function(stay.function)
        )?;
        let room = width - 2.0 * PADDING;
        if room >= NARROWEST_TEXT {
            let (x, y) = (Number(x + PADDING), Number(y + text_drop()));
            write!(out, r#"<text x="{x}" y="{y}">{}</text>"#, Escaped(&fitted(label, room)))?;
        }
        out.write_str("</g>\n")
    }
}

/// Writes the SVG document.
impl fmt::Display for FlameChart<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let height_of = |lane: &DrawnLane| LANE_HEADING + lane.rows as f64 * ROW;
        let lanes_height: f64 = self.lanes.iter().map(height_of).sum();
        let mut top = write_opening(&self.heading, &self.look, AXIS_HEIGHT + lanes_height, out)?;
        top += AXIS_HEIGHT;
        self.write_axis(top, top + lanes_height, out)?;

        let mut labels: HashMap<FunctionId, Label> = HashMap::new();
        for lane in &self.lanes {
            let name = Font::Bold.truncate(&lane.name, FONT_SIZE, self.look.plot_width());
            writeln!(
                out,
                r#"<g class="lane"><text x="{MARGIN}" y="{}" font-weight="bold">{}</text>"#,
                top + LANE_HEADING - 6.0,
                Escaped(&name)
            )?;
            for stay in &lane.stays {
                let identity = self.profile.symbols().identity(stay.function);
                let label = labels.entry(stay.function).or_insert_with(|| Label::of(identity));
                self.write_frame(stay, top + LANE_HEADING + stay.depth as f64 * ROW, label, out)?;
            }
            out.write_str("</g>\n")?;
            top += height_of(lane);
        }
        write_title(&self.heading, &self.look, out)?;
        out.write_str("</svg>\n")
    }
}

/// A few deep stacks would make a lane several times as tall, and nearly all of it empty.
fn rows_worth_drawing(stays: &[Stay], length: i64) -> usize {
    let rows = stays.iter().map(|stay| stay.depth + 1).max().unwrap_or(0);
    let mut filled = vec![0.0; rows];
    for stay in stays {
        filled[stay.depth] += (stay.end - stay.start) as f64 / length as f64;
    }
    let well_filled = filled.iter().take_while(|&&share| share >= LEAST_FILLED).count();
    let worth = well_filled.max(LEAST_ROWS);
    if 3 * worth >= 2 * rows { rows } else { worth }
}

//! Brings the files of several hosts onto one clock.

use std::collections::{BTreeMap, BTreeSet};

/// Two measurements of one host's offset that differ by more seconds than this cannot both be right.
const LARGEST_DRIFT: f64 = 1.0;

/// A `sync_abs` row: which host wrote the file, and how far its clock is ahead.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    time: f64,
    host: String,
    /// Unknown where the host reached no time server.
    offset: Option<f64>,
}

impl Reading {
    /// Reads the message `host:ip:t_sys:t_ntp:mode`. An IPv6 address has colons of its own.
    pub(super) fn parse(time: f64, message: &str) -> Option<Self> {
        let mut fields = message.rsplitn(4, ':');
        let mode = fields.next()?;
        let mut clock = || fields.next()?.parse::<f64>().ok().filter(|time| time.is_finite());
        let (true_time, own_time) = (clock()?, clock()?);
        let offset = (mode != "sys").then_some(own_time - true_time);
        Some(Self { time, host: fields.next()?.to_owned(), offset })
    }
}

/// What one file says about its clock.
#[derive(Clone, Debug, Default)]
pub(super) struct FileClock {
    pub(super) name: String,
    /// The earliest time in the file.
    pub(super) earliest: Option<f64>,
    pub(super) readings: Vec<Reading>,
    /// `sync_rel` rows. Rows of two files with the same message were written at the same moment.
    pub(super) anchors: Vec<(String, f64)>,
}

/// How to turn the files' times into seconds since the session began.
pub(super) struct Alignment {
    /// When the session began, by the earliest clock row.
    pub(super) origin: f64,
    /// By file, how far its clock is ahead.
    pub(super) offsets: Vec<f64>,
}

pub(super) fn align(files: &[FileClock], warnings: &mut Vec<String>) -> Alignment {
    let hosts = host_offsets(files, warnings);
    let offset_of = |reading: &Reading| hosts.get(reading.host.as_str()).copied().unwrap_or(0.0);
    let mut offsets: Vec<_> =
        files.iter().map(|file| file.readings.first().map(offset_of)).collect();
    follow_anchors(files, &mut offsets);

    let clock_rows = files.iter().flat_map(|file| &file.readings).map(|reading| reading.time);
    let first_clock_row = clock_rows.reduce(f64::min);
    let adrift = |index: &usize| offsets[*index].is_none() && files[*index].earliest.is_some();
    let adrift: Vec<usize> = (0..files.len()).filter(adrift).collect();
    if let (Some(_), [first, others @ ..]) = (first_clock_row, &adrift[..]) {
        let more =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        warnings.push(format!(
            "{}{more}: no sync_abs row and no sync_rel row shared with another file, so the times \
             are taken as written",
            files[*first].name
        ));
    }
    let first_row = || files.iter().filter_map(|file| file.earliest).reduce(f64::min);
    Alignment {
        origin: first_clock_row.or_else(first_row).unwrap_or(0.0),
        offsets: offsets.into_iter().map(Option::unwrap_or_default).collect(),
    }
}

fn host_offsets<'a>(files: &'a [FileClock], warnings: &mut Vec<String>) -> BTreeMap<&'a str, f64> {
    let mut offsets = BTreeMap::new();
    let mut unsteady = BTreeSet::new();
    for reading in files.iter().flat_map(|file| &file.readings) {
        let Some(offset) = reading.offset else { continue };
        let held = offsets.entry(reading.host.as_str()).or_insert(offset);
        if (offset - *held).abs() <= LARGEST_DRIFT {
            *held = offset;
        } else if unsteady.insert(&reading.host) {
            warnings.push(format!(
                "the clock of {} was measured as {held:.3} s and as {offset:.3} s ahead; \
                 using the first",
                reading.host
            ));
        }
    }
    offsets
}

/// Gives files with no clock row the offset at which they agree with a file that has one.
fn follow_anchors(files: &[FileClock], offsets: &mut [Option<f64>]) {
    let mut waiting: BTreeMap<&str, Vec<(usize, f64)>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        for (message, time) in &file.anchors {
            waiting.entry(message).or_default().push((index, *time));
        }
    }
    let known = offsets.iter().enumerate().filter_map(|(index, offset)| Some((index, (*offset)?)));
    let mut placed: Vec<(usize, f64)> = known.rev().collect();
    while let Some((index, offset)) = placed.pop() {
        for (message, time) in &files[index].anchors {
            for (other, other_time) in waiting.remove(message.as_str()).unwrap_or_default() {
                if offsets[other].is_none() {
                    let other_offset = other_time - (time - offset);
                    offsets[other] = Some(other_offset);
                    placed.push((other, other_offset));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(clock: &str, anchors: &[(&str, f64)]) -> FileClock {
        FileClock {
            name: "a.prof".to_owned(),
            earliest: Some(0.0),
            readings: Vec::from_iter(Reading::parse(100.0, clock)),
            anchors: anchors.iter().map(|&(message, time)| (message.to_owned(), time)).collect(),
        }
    }

    #[test]
    fn the_last_plausible_offset_of_a_host_holds() {
        let clocks =
            ["h:::1:102:100:ntp", "h:::1:102.5:100:ntp", "h:::1:109:100:ntp", "h:::1:5:5:sys"];
        let mut warnings = Vec::new();
        assert_eq!(align(&clocks.map(|clock| file(clock, &[])), &mut warnings).offsets, [2.5; 4]);
        assert_eq!(warnings.len(), 1);
    }

    #[test]
    fn anchors_are_followed_through_several_files() {
        let files = [
            file("", &[("b", 1.0)]),
            file("", &[("a", 3.0), ("b", 4.0)]),
            file("h:ip:102:100:ntp", &[("a", 112.0)]),
            file("", &[("c", 1.0)]),
        ];
        let mut warnings = Vec::new();
        assert_eq!(align(&files, &mut warnings).offsets, [-110.0, -107.0, 2.0, 0.0]);
        assert!(warnings[0].contains("taken as written"));
    }
}

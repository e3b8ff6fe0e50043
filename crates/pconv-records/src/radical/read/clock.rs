//! Brings the files of several hosts onto one clock.

use std::collections::{BTreeMap, BTreeSet};

use super::time::{self, Nanos, SECOND, in_seconds};

/// Two measurements of one host's offset that differ by more than this cannot both be right.
const LARGEST_DRIFT: u64 = SECOND as u64;

/// A `sync_abs` row: which host wrote the file, and how far its clock is ahead.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    time: Nanos,
    host: String,
    /// Unknown where the host reached no time server.
    offset: Option<Nanos>,
}

impl Reading {
    /// Reads the message `host:ip:t_sys:t_ntp:mode`. An IPv6 address has colons of its own.
    pub(super) fn parse(time: Nanos, message: &str) -> Option<Self> {
        let mut fields = message.rsplitn(4, ':');
        let mode = fields.next()?;
        let mut clock = || time::parse(fields.next()?);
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
    pub(super) earliest: Option<Nanos>,
    pub(super) readings: Vec<Reading>,
    /// `sync_rel` rows. Rows of two files with the same message were written at the same moment.
    pub(super) anchors: Vec<(String, Nanos)>,
}

/// How to turn the files' times into seconds since the session began.
pub(super) struct Alignment {
    /// When the session began, by the earliest clock row.
    pub(super) origin: Nanos,
    /// By file, how far its clock is ahead.
    pub(super) offsets: Vec<Nanos>,
}

pub(super) fn align(files: &[FileClock], warnings: &mut Vec<String>) -> Alignment {
    let hosts = host_offsets(files, warnings);
    let offset_of = |reading: &Reading| hosts.get(reading.host.as_str()).copied().unwrap_or(0);
    let mut offsets: Vec<_> =
        files.iter().map(|file| file.readings.first().map(offset_of)).collect();
    follow_anchors(files, &mut offsets);

    let clock_rows = files.iter().flat_map(|file| &file.readings).map(|reading| reading.time);
    let first_clock_row = clock_rows.min();
    let is_unaligned =
        |index: &usize| offsets[*index].is_none() && files[*index].earliest.is_some();
    let unaligned: Vec<usize> = (0..files.len()).filter(is_unaligned).collect();
    if let (Some(_), [first, others @ ..]) = (first_clock_row, &unaligned[..]) {
        let more =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        warnings.push(format!(
            "{}{more}: no sync_abs row and no sync_rel row shared with another file, so the times \
             are taken as written",
            files[*first].name
        ));
    }
    let first_row = || files.iter().filter_map(|file| file.earliest).min();
    Alignment {
        origin: first_clock_row.or_else(first_row).unwrap_or(0),
        offsets: offsets.into_iter().map(Option::unwrap_or_default).collect(),
    }
}

fn host_offsets<'a>(
    files: &'a [FileClock],
    warnings: &mut Vec<String>,
) -> BTreeMap<&'a str, Nanos> {
    let mut offsets = BTreeMap::new();
    let mut unsteady = BTreeSet::new();
    for reading in files.iter().flat_map(|file| &file.readings) {
        let Some(offset) = reading.offset else { continue };
        let held = offsets.entry(reading.host.as_str()).or_insert(offset);
        if offset.abs_diff(*held) <= LARGEST_DRIFT {
            *held = offset;
        } else if unsteady.insert(&reading.host) {
            warnings.push(format!(
                "the clock of {} was measured as {:.3} s and as {:.3} s ahead; \
                 using the first",
                reading.host,
                in_seconds(*held),
                in_seconds(offset)
            ));
        }
    }
    offsets
}

/// Gives files with no clock row the offset at which they agree with a file that has one.
fn follow_anchors(files: &[FileClock], offsets: &mut [Option<Nanos>]) {
    let mut waiting: BTreeMap<&str, Vec<(usize, Nanos)>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        for (message, time) in &file.anchors {
            waiting.entry(message).or_default().push((index, *time));
        }
    }
    let known = offsets.iter().enumerate().filter_map(|(index, offset)| Some((index, (*offset)?)));
    let mut placed: Vec<(usize, Nanos)> = known.rev().collect();
    while let Some((index, offset)) = placed.pop() {
        for (message, time) in &files[index].anchors {
            for (other, other_time) in waiting.remove(message.as_str()).unwrap_or_default() {
                if offsets[other].is_none() {
                    let other_offset = (other_time - time).saturating_add(offset);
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

    fn file(clock: &str, anchors: &[(&str, Nanos)]) -> FileClock {
        FileClock {
            name: "a.prof".to_owned(),
            earliest: Some(0),
            readings: Vec::from_iter(Reading::parse(100 * SECOND, clock)),
            anchors: anchors
                .iter()
                .map(|&(message, time)| (message.to_owned(), time * SECOND))
                .collect(),
        }
    }

    #[test]
    fn the_last_plausible_offset_of_a_host_holds() {
        let clocks =
            ["h:::1:102:100:ntp", "h:::1:102.5:100:ntp", "h:::1:109:100:ntp", "h:::1:5:5:sys"];
        let mut warnings = Vec::new();
        assert_eq!(
            align(&clocks.map(|clock| file(clock, &[])), &mut warnings).offsets,
            [5 * SECOND / 2; 4]
        );
        assert_eq!(warnings.len(), 1);
    }

    #[test]
    fn anchors_are_followed_through_several_files() {
        let files = [
            file("", &[("b", 1)]),
            file("", &[("a", 3), ("b", 4)]),
            file("h:ip:102:100:ntp", &[("a", 112)]),
            file("", &[("c", 1)]),
        ];
        let mut warnings = Vec::new();
        assert_eq!(
            align(&files, &mut warnings).offsets,
            [-110, -107, 2, 0].map(|seconds| seconds * SECOND)
        );
        assert!(warnings[0].contains("taken as written"));
    }
}

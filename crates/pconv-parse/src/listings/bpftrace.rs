//! The maps that bpftrace prints, where a key is a stack. Each such map is an event.
//!
//! ```text
//! @[shop,
//!     price+8
//!     main+52
//! ]: 7
//! ```

use std::collections::BTreeMap;

use pconv_model::{Cost, Event, Profile, Unit};

use super::{Listing, bpf_frame, for_each_line, no_single_value, value};
use crate::error::{MAX_EVENTS, too_many_events};
use crate::native::is_decimal;
use crate::{Context, Error, Place, Result, Source};

/// How the outermost frame of a kernel stack starts, on x86 and Arm.
const KERNEL_ENTRIES: [&str; 8] =
    ["entry_", "asm_", "ret_from_", "do_syscall_", "el0", "secondary_start", "0xffff", "ffff"];

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let opens_stack = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        entry(&line).is_some_and(|(_, keys)| keys.is_empty() || keys.ends_with(','))
    };
    source.head_lines().take(2000).any(|line| line.starts_with(b"@") && opens_stack(line))
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut reader = Reader {
        listing: Listing::new(context, bpf_frame),
        maps: Vec::new(),
        samples: Vec::new(),
        open_map: None,
        second_stack: None,
        stackless: BTreeMap::new(),
    };
    let mut end = for_each_line(source, |line, place| reader.read(line, place))?;
    let Reader { mut listing, maps, samples, open_map, stackless, .. } = reader;
    if open_map.is_some() {
        end.broken_off.get_or_insert(Error::truncated("its last stack has no count"));
        listing.discard();
    }
    for ((map, keys), cost) in stackless {
        if let Some(event) = maps.iter().position(|name| *name == map) {
            listing.push_key(&keys)?;
            listing.close(event, cost)?;
        }
    }
    let mut events: Vec<Event> = maps.iter().map(|name| event(name)).collect();
    if events.is_empty() {
        events.push(event(""));
    }
    context.samples_by_event = samples;
    listing.finish(end, "bpftrace", events, context)
}

/// Only a map's name can say what it measures, as `@bytes` or `@us` does.
fn event(map: &str) -> Event {
    let unit = match Unit::named(map) {
        unit @ (Unit::Bytes | Unit::Time { .. }) if map.len() > 1 => unit,
        _ => Unit::Samples,
    };
    Event::new(if map.is_empty() { "samples" } else { map }, unit)
}

/// The map's name and the rest, from `@name[rest`.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (map, rest) = line.strip_prefix('@')?.split_once('[')?;
    map.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then_some((map, rest))
}

struct Reader {
    listing: Listing,
    /// The names of the maps that have stacks, and how many stacks each has.
    maps: Vec<String>,
    samples: Vec<u64>,
    open_map: Option<usize>,
    /// Where the open entry's second stack starts among its frames.
    second_stack: Option<usize>,
    /// By map and keys, the entries with no frames. They count only if their map has stacks too.
    stackless: BTreeMap<(String, String), Cost>,
}

impl Reader {
    fn read(&mut self, line: &str, place: &dyn Fn() -> Place) -> Result<()> {
        let text = line.trim_start();
        if let Some((map, rest)) = entry(text) {
            if self.open_map.is_some() {
                return Err(Error::new("the stack above this line has no count"));
            }
            return match rest.rsplit_once("]:") {
                Some((keys, count)) => self.add_stackless(map, keys, count.trim()),
                None => self.open(map, rest),
            };
        }
        let Some(event) = self.open_map else {
            let is_own = ["@", "Attach", "^C"].iter().any(|start| text.starts_with(start));
            if !text.is_empty() && !is_own {
                self.listing.skipped.add(line.as_bytes(), place);
            }
            return Ok(());
        };
        if !text.starts_with([',', ']']) {
            return if text.is_empty() { Ok(()) } else { self.listing.push_frame(text) };
        }
        let Some((keys, count)) = text.rsplit_once("]:") else {
            self.second_stack = Some(self.listing.frames.len());
            return self.listing.push_key(trimmed(text));
        };
        if !is_decimal(count.trim().trim_start_matches('-').as_bytes()) {
            return Err(no_single_value());
        }
        self.listing.push_key(trimmed(keys))?;
        self.put_kernel_innermost();
        self.open_map = None;
        self.samples[event] += 1;
        self.listing.close(event, value(count.trim())?)
    }

    fn open(&mut self, map: &str, keys: &str) -> Result<()> {
        let event = self.maps.iter().position(|name| name == map).unwrap_or(self.maps.len());
        if event == MAX_EVENTS {
            return Err(too_many_events());
        } else if event == self.maps.len() {
            self.maps.push(map.to_owned());
            self.samples.push(0);
        }
        self.open_map = Some(event);
        self.listing.push_key(trimmed(keys))
    }

    fn add_stackless(&mut self, map: &str, keys: &str, count: &str) -> Result<()> {
        // Other maps may hold anything, such as strings and addresses.
        if let Ok(cost) = count.parse::<Cost>() {
            let keys = trimmed(keys);
            let sum = self.stackless.entry((map.to_owned(), keys.to_owned())).or_default();
            *sum = sum.saturating_add(cost);
        }
        Ok(())
    }

    /// `@[ustack, kstack]` lists the outer stack first.
    fn put_kernel_innermost(&mut self) {
        let frames = &mut self.listing.frames;
        let (first, second) = frames.split_at(self.second_stack.take().unwrap_or(0));
        let is_kernels = |stack: &[String]| {
            stack.last().is_some_and(|root| KERNEL_ENTRIES.iter().any(|it| root.starts_with(it)))
        };
        if is_kernels(second) && !is_kernels(first) {
            let length = first.len();
            frames.rotate_left(length);
        }
    }
}

fn trimmed(keys: &str) -> &str {
    keys.trim_matches([',', ' '])
}

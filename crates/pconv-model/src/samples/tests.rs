use std::collections::BTreeMap;

use super::*;
use crate::{Body, Cost, Event, Header, Identity, Pattern, Profile, Unit};

const ORIGIN: i64 = 5_000;

/// Random moments and spans, in no order, dealt out to two sinks that are then joined.
fn random_profile(seed: u64, options: &SampleOptions, knows_origin: bool) -> Profile {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sink = SampleSink::new(options.clone());
    if knows_origin {
        sink.start_at(ORIGIN);
    }
    let mut sinks = [sink.clone(), sink];
    for number in 0..60 {
        let sink = &mut sinks[number % 2];
        let mut stack = None;
        for _ in 0..random.usize(1..4) {
            let name = ["a", "b", "c"][random.usize(..3)];
            let frame = sink.stacks.symbols.add_frame(Identity::named(name), None);
            stack = Some(sink.stacks.child(stack, frame));
        }
        let start = ORIGIN + if number == 31 { 0 } else { random.i64(0..1000) };
        let end = start + random.i64(0..300);
        let when = if random.bool() { When::At(start) } else { When::Span { start, end } };
        let thread = Some(sink.thread(Thread::new(None, Some(["1", "2", "3"][random.usize(..3)]))));
        let labels = sink.labels([None, Some(("k", "x")), Some(("k", "y"))][random.usize(..3)]);
        let sample = Sample { stack: stack.unwrap(), when, thread, labels };
        sink.add(sample, &[(0, random.i64(1..1000))]).unwrap();
        sink.add_calls(sample, 1).unwrap();
    }
    let [mut sum, other] = sinks;
    sum.join(&other, |event| event).unwrap();
    sum.finish(Header::new("test", vec![Event::new("n", Unit::Count)])).unwrap().sorted()
}

/// By stack, innermost frame first, its cost and calls in all the profiles.
fn sums(profiles: &[Profile]) -> BTreeMap<String, (Cost, u64)> {
    let mut sums: BTreeMap<String, (Cost, u64)> = BTreeMap::new();
    for profile in profiles {
        let Body::Stacks(stacks) = profile.body() else { panic!("no stacks") };
        let symbols = profile.symbols();
        for (node, &cost) in stacks.costs(0).iter().enumerate() {
            let frames = stacks.frames(crate::StackId::from_index(node));
            let names = frames.map(|at| symbols.identity(symbols.function_at(at)).name);
            let sum = sums.entry(names.collect()).or_default();
            sum.0 += cost;
            sum.1 += stacks.calls().map_or(0, |calls| calls[node]);
        }
    }
    sums.retain(|_, sum| *sum != (0, 0));
    sums
}

fn assert_parts_add_up(parts: &[Selection]) {
    for seed in 0..30 {
        let whole = [random_profile(seed, &SampleOptions::default(), false)];
        let keep = [Keep::Sums, Keep::Tags, Keep::Times][seed as usize % 3];
        let mut profiles = Vec::new();
        for (index, selection) in parts.iter().enumerate() {
            let options =
                SampleOptions { selection: selection.clone(), keep, thread_frames: false };
            let part = random_profile(seed, &options, (seed as usize + index).is_multiple_of(2));
            assert!(part.total(0).cost < whole[0].total(0).cost);
            if let Some(rows) = part.samples().unwrap().rows() {
                assert_eq!(rows.costs(0).iter().sum::<Cost>(), part.total(0).cost);
            }
            profiles.push(part);
        }
        assert_eq!(sums(&profiles), sums(&whole), "seed {seed}");
    }
}

#[test]
fn adjacent_ranges_add_up_to_the_whole() {
    let range = |text: &str| Selection { time: Some(text.parse().unwrap()), ..Default::default() };
    assert_parts_add_up(&["..137ns", "137..138ns", "138..700ns", "700ns.."].map(range));
}

#[test]
fn threads_add_up_to_the_whole() {
    let thread = |id| Selection { threads: vec![Pattern::new(id).unwrap()], ..Default::default() };
    assert_parts_add_up(&["1", "[23]"].map(thread));
}

#[test]
fn the_values_of_a_label_add_up_to_the_whole() {
    let label =
        |text: &str| Selection { labels: vec![text.parse().unwrap()], ..Default::default() };
    assert_parts_add_up(&["k=x", "k=y", "k="].map(label));
}

#[test]
fn a_span_counts_for_its_part_and_a_moment_whole() {
    let selection = Selection { time: Some("10..30ns".parse().unwrap()), ..Default::default() };
    let mut sink = SampleSink::new(SampleOptions { selection, ..Default::default() });
    let stack = sink.stacks.stack([]);
    let at = |when| Sample { when, ..Sample::of(stack) };
    sink.add_weight(at(When::Span { start: 100, end: 140 }), 0, 0.5).unwrap();
    sink.add_weight(at(When::At(110)), 0, 3.0).unwrap();
    sink.add_weight(at(When::At(130)), 0, 70.0).unwrap();
    let profile = sink.finish(Header::new("test", vec![Event::new("n", Unit::Count)])).unwrap();
    assert_eq!(profile.events()[0].value(profile.total(0).cost), 3.25);
    assert_eq!(profile.samples().unwrap().length(), Some(40));
}

#[test]
fn threads_become_root_frames_on_request() {
    let framed = SampleOptions { thread_frames: true, ..Default::default() };
    let selection = Selection { threads: vec![Pattern::new("2").unwrap()], ..Default::default() };
    let alone = SampleOptions { selection, ..Default::default() };
    let under_root = sums(&[random_profile(1, &framed, true)])
        .into_iter()
        .filter_map(|(stack, sum)| Some((stack.strip_suffix("thread 2")?.to_owned(), sum)));
    assert_eq!(BTreeMap::from_iter(under_root), sums(&[random_profile(1, &alone, true)]));
}

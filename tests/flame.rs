//! Flame graphs, as the SVG stands with no script run.

use std::collections::BTreeSet;

use crate::support::{Scratch, assert_close, fixtures_in, pconv};

const STACKS: &str = "main;parse;read 30\nmain;parse 10\nmain;draw;read 40\nmain 20\n";

#[derive(Debug)]
struct Frame {
    tooltip: String,
    label: String,
    fill: String,
    x: f64,
    y: f64,
    width: f64,
}

struct Picture {
    width: f64,
    frames: Vec<Frame>,
    /// All text that is drawn outside the frames.
    heading: String,
}

impl Picture {
    fn of(stacks: &str, flags: &str) -> Self {
        Self::parse(pconv().words("-t flamegraph").words(flags).stdin(stacks).succeeds().text())
    }

    fn parse(svg: &str) -> Self {
        let document = roxmltree::Document::parse(svg).unwrap();
        let number = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse().unwrap();
        let is_frame = |node: &roxmltree::Node| node.attribute("class") == Some("frame");
        let frame = |group: roxmltree::Node| {
            let child = |name| group.children().find(|node| node.has_tag_name(name));
            let text = |name| child(name).and_then(|node| node.text()).unwrap_or("").to_owned();
            let rect = child("rect").unwrap();
            let [x, y, width] = ["x", "y", "width"].map(|name| number(rect, name));
            let fill = rect.attribute("fill").unwrap().to_owned();
            Frame { tooltip: text("title"), label: text("text"), fill, x, y, width }
        };
        let texts = document.descendants().filter(|node| node.has_tag_name("text"));
        let outside = texts.filter(|node| !is_frame(&node.parent().unwrap()));
        Self {
            width: number(document.root_element(), "width"),
            frames: document.descendants().filter(is_frame).map(frame).collect(),
            heading: outside.flat_map(|node| node.text()).collect::<Vec<_>>().join("\n"),
        }
    }

    fn frame(&self, name: &str) -> &Frame {
        self.frames.iter().find(|frame| frame.tooltip.lines().next() == Some(name)).unwrap()
    }

    /// Each frame as its name, its row from the root, and its start and width in percent.
    fn outline(&self) -> String {
        let all = &self.frames[0];
        let row_height = (self.frames[1].y - all.y).abs();
        let describe = |frame: &Frame| {
            let (name, row) = (frame.tooltip.lines().next(), (frame.y - all.y).abs() / row_height);
            let [start, width] = [frame.x - all.x, frame.width].map(|it| 100.0 * it / all.width);
            format!("{} {row} {start:.0}+{width:.0}", name.unwrap())
        };
        self.frames[1..].iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn the_slivers_of_a_large_picture_are_all_drawn_in_few_bytes() {
    let small = (0..6_000).map(|n| format!("main;outer{};inner{} 1\n", n / 60, n % 60));
    let run = pconv().words("-t flamegraph").stdin(small.collect::<String>()).succeeds();
    assert_eq!(Picture::parse(run.text()).frames.len(), 1 + 1 + 100);
    let document = roxmltree::Document::parse(run.text()).unwrap();
    let paths = document.descendants().filter_map(|node| node.attribute("d"));
    assert_eq!(paths.map(|path| path.matches('M').count()).collect::<Vec<_>>(), [100; 60]);
    assert!(run.text().len() < 6_000 * 70);
}

#[test]
fn frames_are_as_wide_as_their_cost_and_stand_on_their_callers() {
    let picture = Picture::of(STACKS, "");
    let expected = "main 1 0+100, draw 2 0+40, read 3 0+40, parse 2 40+40, read 3 40+30";
    assert_eq!(picture.outline(), expected);
    assert!(picture.frame("main").y > picture.frame("draw").y);
    let parse = picture.frame("parse");
    assert_eq!(parse.tooltip, "parse\ntotal 40 samples (40.00%)\nself 10 samples (10.00%)");
    assert_eq!(parse.label, "parse");
    assert!(!picture.heading.contains("estimated"));
}

#[test]
fn inverted_hangs_from_the_top() {
    let picture = Picture::of(STACKS, "--inverted");
    assert_eq!(picture.outline(), Picture::of(STACKS, "").outline());
    assert!(picture.frame("main").y < picture.frame("draw").y);
}

#[test]
fn reverse_merges_from_the_leaves() {
    let expected = "main 1 0+20, parse 1 20+10, main 2 20+10, \
                    read 1 30+70, draw 2 30+40, main 3 30+40, parse 2 70+30, main 3 70+30";
    assert_eq!(Picture::of(STACKS, "--reverse").outline(), expected);
}

#[test]
fn title_width_and_min_width_apply() {
    let picture = Picture::of(STACKS, "--title <Nightly&run> --width 424 --min-width 160");
    assert_eq!(picture.width, 424.0);
    assert!(picture.heading.contains("<Nightly&run>"));
    // The frames share 400 pixels, so 40% is just wide enough.
    assert_eq!(picture.outline(), "main 1 0+100, draw 2 0+40, read 3 0+40, parse 2 40+40");
    for flag in ["--width 0", "--min-width nan"] {
        pconv().words("-t flamegraph").words(flag).stdin(STACKS).exits(2);
    }
    let run = pconv().words("-t flamegraph --min-width 5000").stdin(STACKS).succeeds();
    run.says("lower --min-width");
}

#[test]
fn executing_lines_share_a_frame_and_files_do_not() {
    let picture = Picture::of("f (a.py:1) 1\nf (a.py:2) 2\nf (b.py:1) 1\n", "");
    assert_eq!(picture.outline(), "f 1 0+75, f 1 75+25");
    assert_eq!(picture.frames[2].label, "f (b.py)");
}

#[test]
fn recursion_collapses_on_request() {
    let picture =
        Picture::of("main;even;odd;even;odd;leaf 3\nmain;even;odd 1\n", "--collapse-recursion");
    assert_eq!(picture.outline(), "main 1 0+100, even 2 0+100, odd 3 0+100, leaf 4 0+75");
}

#[test]
fn a_png_leaves_out_a_tall_thin_spike() {
    let spike: Vec<String> = (0..100).map(|depth| format!("f{depth}")).collect();
    let stacks = format!("main;work 99\nmain;{} 1\n", spike.join(";"));
    let scratch = Scratch::new();
    let height = |flags: &str| {
        let path = scratch.path("a.flame.png");
        pconv()
            .words(flags)
            .words("--scale 1 --width 300 -o")
            .arg(&path)
            .stdin(&*stacks)
            .succeeds();
        // The height is the second number of the header chunk.
        u32::from_be_bytes(std::fs::read(path).unwrap()[20..24].try_into().unwrap())
    };
    assert!(3 * height("") < height("--min-width 1"));
}

#[test]
fn negative_costs_are_drawn_by_magnitude() {
    let picture = Picture::of("main;take 30\nmain;free -10\n", "");
    assert_eq!(picture.outline(), "main 1 0+100, free 2 0+25, take 2 25+75");
    assert!(picture.frame("free").tooltip.contains("-10 samples"));
    assert!(picture.heading.contains("Negative costs"));
}

#[test]
fn colours_follow_the_name_and_the_module() {
    let one = Picture::of("f (cart.py);g (cart.py);h (stock.py) 1\n", "");
    let other = Picture::of("x 5\ny;h (stock.py);f (cart.py) 9\n", "");
    assert_eq!(one.frame("f").fill, other.frame("f").fill);
    assert_eq!(one.frame("h").fill, other.frame("h").fill);
    let channels =
        |name| u32::from_str_radix(&one.frame(name).fill[1..], 16).unwrap().to_be_bytes();
    let distance = |a, b| -> u32 {
        channels(a).into_iter().zip(channels(b)).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
    };
    assert!(distance("f", "g") < distance("f", "h"));
    assert!(one.heading.contains("cart\nstock"));
}

#[test]
fn any_name_stays_text() {
    let long = "long".repeat(5_000);
    let markup = "<script>alert(\"1\")</script>&'x']]>";
    let picture = Picture::of(&format!("{markup};a\u{1}\u{1b}[0m\u{ffff}b;{long} 1\n"), "");
    assert_eq!(picture.frame(markup).label, markup);
    assert_eq!(picture.frames[2].label, "a\u{fffd}\u{fffd}[0m\u{fffd}b");
    let cut = &picture.frames[3].label;
    assert!(cut.starts_with("longlong") && cut.ends_with('…') && cut.len() < 300, "{cut}");
}

#[test]
fn very_deep_stacks_are_cut_off_with_a_note() {
    let stacks = format!("{}leaf 1\n", "f;".repeat(50_000));
    for flags in ["", "--reverse"] {
        let run = pconv().words("-t flamegraph").words(flags).stdin(&*stacks).succeeds();
        assert_eq!(Picture::parse(run.says("cut off at 2000 rows").text()).frames.len(), 2000);
    }
}

#[test]
fn every_kind_of_profile_gives_a_flame_graph() {
    for folder in ["pstats", "callgrind", "yappi", "collapsed", "perf", "pprof", "cpuprofile"] {
        let path = &fixtures_in(folder)[0];
        let picture = Picture::parse(pconv().arg(path).words("-t flamegraph").succeeds().text());
        let is_estimated = ["pstats", "callgrind", "yappi"].contains(&folder);
        assert_eq!(picture.heading.contains("estimated"), is_estimated, "{folder}");
        assert_eq!(picture.frames[1].tooltip.contains("total ~"), is_estimated, "{folder}");
        assert!(picture.heading.contains(path.file_name().unwrap().to_str().unwrap()));
        for pair in picture.frames.windows(2).filter(|pair| pair[1].y < pair[0].y) {
            assert_close(pair[1].x, pair[0].x, 0.011, "the start of a first callee");
            assert!(pair[1].width <= pair[0].width, "{pair:?}");
        }
    }
}

#[test]
fn png_holds_the_labels() {
    let scratch = Scratch::new();
    // Function names do not show in the heading, so only frames can differ.
    let draw = |name: &str| {
        let output = scratch.path("cpu.flame.png");
        let stacks = format!("{name} (a.py) 1\n");
        pconv().words("--width 300 --scale 2 -o").arg(&output).stdin(stacks).succeeds();
        let file = std::io::Cursor::new(std::fs::read(output).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        assert_eq!(reader.info().width, 600);
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.chunks(4).filter(|pixel| pixel[..3].iter().all(|&channel| channel < 60)).count()
    };
    let dark: Vec<usize> = ["m", "mmmm", "mmmmmmmm"].map(draw).into();
    assert!(dark[0] < dark[1] && dark[1] < dark[2], "{dark:?}");
}

#[test]
fn output_does_not_depend_on_the_threads_or_the_order_of_lines() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut frame = |_| format!("a_function_with_a_long_name_{}", rng.u8(..4));
    let mut lines: Vec<String> =
        (0..4000).map(|_| Vec::from_iter((0..6).map(&mut frame)).join(";") + " 1\n").collect();
    let mut pictures = BTreeSet::new();
    for threads in ["1", "4"] {
        let run = pconv().words("-t flamegraph").env("RAYON_NUM_THREADS", threads);
        pictures.insert(run.stdin(lines.concat()).succeeds().stdout);
        lines.sort();
    }
    assert_eq!(pictures.len(), 1);
}

//! The call graph as SVG and PNG, and how it compares with Graphviz's drawing of the same graph.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use pconv_emit_svg::font::Font;
use roxmltree::{Document, Node};

use crate::support::{
    Scratch, dot_labels, fixtures_in, pconv, program, public_files, require_tool,
};

const SHOP: &str = "fixtures/pstats/shop-py3.11.pstats";

/// Left, top, right and bottom.
type Area = [f64; 4];

fn svg(arguments: &str) -> String {
    pconv().words("-n 0.5").words(arguments).words("-t svg").succeeds().text().to_owned()
}

fn groups<'a>(document: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.attribute("class") == Some(class))
}

fn within<'a>(group: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    group.descendants().filter(move |node| node.has_tag_name(tag))
}

fn texts(group: Node, tag: &str) -> Vec<String> {
    within(group, tag).map(|node| node.text().unwrap_or("").to_owned()).collect()
}

fn caption(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    texts(groups(&document, "caption").next().unwrap(), "text")
}

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn box_area(group: Node) -> Area {
    let rect = within(group, "rect").next().unwrap();
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(rect, name));
    [x, y, x + width, y + height]
}

/// From the top of the capitals to the bottom of the descenders.
fn text_area(text: Node) -> Area {
    let [x, y, size] = ["x", "y", "font-size"].map(|name| number(text, name));
    let half = Font::Regular.width(text.text().unwrap_or(""), size) / 2.0;
    [x - half, y - 0.76 * size, x + half, y + 0.24 * size]
}

/// Asserts that text stays in its box, and that no edge label touches a box or another label.
pub(crate) fn assert_text_has_room(svg: &str, what: &str) {
    let document = Document::parse(svg).unwrap();
    let mut taken: Vec<Area> = Vec::new();
    for node in groups(&document, "node") {
        let area = box_area(node);
        for text in within(node, "text").map(text_area) {
            let fits = (0..2).all(|i| area[i] < text[i] && text[i + 2] < area[i + 2]);
            assert!(fits, "{what}: text at {text:?} leaves its box {area:?}");
        }
        taken.push(area);
    }
    for label in groups(&document, "edge").flat_map(|edge| within(edge, "text")).map(text_area) {
        let meets = |area: &&Area| (0..2).all(|i| area[i] < label[i + 2] && label[i] < area[i + 2]);
        assert_eq!(taken.iter().find(meets), None, "{what}: under the label at {label:?}");
        taken.push(label);
    }
}

fn assert_as_good_as_graphviz(inputs: impl Iterator<Item = PathBuf>) {
    if !(require_tool("dot") && require_tool("python3")) {
        return;
    }
    let scratch = Scratch::new();
    let [ours, graph, theirs] =
        ["pconv.svg", "graph.dot", "dot.svg"].map(|name| scratch.path(name));
    let measure =
        |svg: &Path| program("python3").arg("tests/tools/check-drawing").arg(svg).succeeds().json();
    for input in inputs {
        // DOT keeps idle time, so the picture must too.
        pconv()
            .arg(&input)
            .words("-n 0.5 --keep-idle -o")
            .arg(&ours)
            .arg("-o")
            .arg(&graph)
            .succeeds();
        program("dot").arg("-Tsvg").arg(&graph).arg("-o").arg(&theirs).succeeds();
        let (ours, theirs) = (measure(&ours), measure(&theirs));
        let what = format!("{}: {ours} beside Graphviz's {theirs}", input.display());
        let both = |key: &str| (ours[key].as_f64().unwrap(), theirs[key].as_f64().unwrap());

        assert_eq!(
            (&ours["nodes"], &ours["edges"]),
            (&theirs["nodes"], &theirs["edges"]),
            "{what}"
        );
        assert_eq!((both("node_overlaps").0, both("edges_through_nodes").0), (0.0, 0.0), "{what}");
        let (crossings, area) = (both("crossings"), both("area_per_node_area"));
        assert!(crossings.0 <= 1.1 * crossings.1 + 3.0, "{what}");
        assert!(area.0 <= 1.25 * area.1, "{what}");
        assert_text_has_room(&scratch.read("pconv.svg"), &what);
    }
}

#[test]
fn python_fixtures_are_drawn_as_well_as_by_graphviz() {
    let yappi = fixtures_in("yappi").into_iter();
    let yappi = yappi.filter(|path| path.extension().is_some_and(|ending| ending == "callgrind"));
    assert_as_good_as_graphviz(fixtures_in("pstats").into_iter().chain(yappi));
}

#[test]
fn callgrind_and_collapsed_fixtures_are_drawn_as_well_as_by_graphviz() {
    assert_as_good_as_graphviz(["callgrind", "collapsed"].into_iter().flat_map(fixtures_in));
}

#[test]
fn other_projects_profiles_are_drawn_as_well_as_by_graphviz() {
    let files = ["pstats", "callgrind", "collapsed"].into_iter().flat_map(public_files);
    // Some of these files are damaged or empty on purpose.
    assert_as_good_as_graphviz(files.filter(|file| pconv().arg(file).run().code == Some(0)));
}

#[test]
fn the_picture_has_the_labels_and_colours_of_the_dot_output() {
    for flags in ["", "-c pink --absolute", "-c print --wrap", "-c bw --rankdir LR"] {
        let svg = svg(&format!("{SHOP} {flags}"));
        let document = Document::parse(&svg).unwrap();
        let dot = pconv().arg(SHOP).words(flags).succeeds();
        let mut labels: Vec<_> = groups(&document, "node").map(|n| texts(n, "text")).collect();
        labels.sort();
        assert_eq!(labels, dot_labels(dot.text()), "{flags}");

        for edge in groups(&document, "edge") {
            let color = within(edge, "path").next().unwrap().attribute("stroke").unwrap();
            let ends = texts(edge, "title")[0].replace("->", "\" -> \"");
            let line =
                dot.text().lines().find(|line| line.contains(&format!("\"{ends}\""))).unwrap();
            assert!(line.contains(&format!(" color=\"{color}\"")), "{line}");
            assert!(line.contains(&format!("\"{}\"", texts(edge, "text").join("\\n"))), "{line}");
        }
        assert_eq!(groups(&document, "edge").count(), dot.text().matches("arrowsize").count());
        assert_text_has_room(&svg, flags);
    }
}

#[test]
fn rankdir_turns_the_picture() {
    for (flags, axis) in [("", 1), ("--rankdir LR", 0)] {
        let run =
            pconv().words("-f collapsed -t svg -n 0.5").words(flags).stdin("a;b 1\n").succeeds();
        let document = Document::parse(run.text()).unwrap();
        let boxes: Vec<Area> = groups(&document, "node").map(box_area).collect();
        assert!(boxes[0][axis + 2] < boxes[1][axis], "{flags}: {boxes:?}");
    }
}

#[test]
fn the_caption_says_what_was_measured_and_left_out() {
    let scratch = Scratch::new();
    let input = scratch.write("cpu.folded", "a;b 9000\na;c 990\na;d 4\na;e 1\na;b;c 5\n");
    let run = pconv().arg(input).words("-t svg -n 0.5").succeeds();
    let left_out = "Left out: 2 functions under 0.5%, 1 edge under 0.1%";
    assert_eq!(caption(run.text()), ["cpu.folded", "Total: 10,000 samples", left_out]);
}

#[test]
fn tooltips_hold_whole_paths() {
    let svg = svg(SHOP);
    let document = Document::parse(&svg).unwrap();
    let tooltips: Vec<_> = groups(&document, "node").map(|n| texts(n, "title").remove(1)).collect();
    assert!(tooltips.iter().any(|tooltip| tooltip.contains("/lib/python3.11/json/encoder.py")));
}

#[test]
fn only_the_hottest_500_functions_are_drawn_unless_more_are_asked_for() {
    let mut stacks = String::new();
    (1..600).for_each(|weight| writeln!(stacks, "main;f{weight} {weight}").unwrap());
    let draw = |flags| pconv().words("-t svg -n 0").words(flags).stdin(&*stacks).succeeds();

    let limited = draw("").says("500 hottest of 600 functions");
    let document = Document::parse(limited.text()).unwrap();
    let names: Vec<String> =
        groups(&document, "node").map(|n| texts(n, "text").remove(0)).collect();
    assert_eq!(names.len(), 500);
    assert!(names.contains(&"f101".to_owned()) && !names.contains(&"f100".to_owned()));
    assert!(caption(limited.text())[2].contains("100 functions beyond the 500 hottest"));

    let whole = draw("--max-nodes 600");
    assert_eq!((whole.text().matches(r#"class="node""#).count(), &*whole.stderr), (600, ""));
}

#[test]
fn a_deep_chain_is_drawn() {
    let svg = svg("fixtures/cases/p09-deep-chain.pstats -n 0 -e 0 --max-nodes 5000");
    assert!(svg.matches(r#"class="node""#).count() >= 1_200);
}

#[test]
fn a_graph_past_the_limits_is_refused_with_a_way_out() {
    let mut stacks = String::new();
    (0..20_000).for_each(|function| writeln!(stacks, "main;f{function} 1").unwrap());
    let run = pconv().words("-t svg -n 0 --max-nodes 30000").stdin(stacks).exits(1);
    run.says("20001 nodes").says("--max-nodes");
}

#[test]
fn hostile_names_stay_text() {
    let long = "x".repeat(20_000);
    let markup = r#"</text><script>alert("&'")</script>]]>"#;
    let stacks = format!("{markup};bell\u{7}\u{1b}[0m\u{ffff};{long};関数 5\n");
    let run = pconv().words("-f collapsed -t svg -n 0.5").stdin(stacks).succeeds();
    let document = Document::parse(run.text()).unwrap();
    let scripts: Vec<_> = within(document.root(), "script").collect();
    assert!(scripts.len() == 1 && !scripts[0].text().unwrap().contains("alert"));
    assert!(texts(document.root(), "text").iter().any(|text| text == markup));
    assert!(texts(document.root(), "title").iter().any(|title| title.contains(&long)));
    assert_text_has_room(run.text(), "hostile names");
}

#[test]
fn the_picture_is_the_same_with_any_number_of_threads() {
    let [one, four] = ["1", "4"].map(|threads| {
        pconv().arg(SHOP).words("-t svg -n 0.5").env("RAYON_NUM_THREADS", threads).succeeds().stdout
    });
    assert!(one == four);
}

/// The width, height and RGBA bytes of a PNG.
fn pixels(png: &[u8]) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    (frame.width, frame.height, bytes)
}

#[test]
fn the_png_has_text_on_a_machine_with_no_fonts_and_no_graphviz() {
    let scratch = Scratch::new();
    let no_fonts = scratch.write("fonts.conf", "<fontconfig/>");
    let draw = |format: &str| {
        let mut runner = pconv().words("-f collapsed -c bw --scale 3 -t").arg(format);
        runner.command.env_clear();
        runner.env("FONTCONFIG_FILE", &no_fonts).stdin("main 5\n").succeeds()
    };
    let svg = draw("svg");
    let document = Document::parse(svg.text()).unwrap();
    // A point is 4/3 pixels.
    let [left, top, right, bottom] =
        box_area(groups(&document, "node").next().unwrap()).map(|points| (4.0 * points) as u32);
    let (width, _, bytes) = pixels(&draw("png").stdout);
    let inside = (top + 12..bottom - 12).flat_map(|y| (left + 12..right - 12).map(move |x| (x, y)));
    let white = inside.clone().filter(|(x, y)| bytes[4 * (y * width + x) as usize] > 200).count();
    let share = white as f64 / inside.count() as f64;
    assert!((0.03..0.4).contains(&share), "white letters cover {share} of the black box");
}

#[test]
fn a_png_that_would_be_too_large_is_scaled_down_with_a_notice() {
    let chain: Vec<String> = (0..450).map(|depth| format!("f{depth}")).collect();
    let run = pconv().words("-n 0.5 -t png").stdin(format!("{} 1\n", chain.join(";"))).succeeds();
    let (_, height, _) = pixels(&run.says("scaled down").stdout);
    assert!((32_700..=32_767).contains(&height), "{height}");
}

//! The overview: when it is drawn, what it shows, and that it fits a screen.

use std::fmt::Write;

use roxmltree::{Document, Node};

use crate::drawing::assert_text_has_room;
use crate::support::{fixture, pconv, program, require_tool, unpacked};

const ORDERS: &str = "fixtures/truth/orders.pstats.gz";

struct Picture {
    caption: String,
    /// The lines of each box.
    boxes: Vec<Vec<String>>,
}

impl Picture {
    /// Reads an overview, and asserts what holds for every one.
    fn checked(svg: &str, what: &str) -> Self {
        assert_text_has_room(svg, what);
        let document = Document::parse(svg).unwrap();
        let of_class =
            |class| document.descendants().filter(move |it| it.attribute("class") == Some(class));
        let texts = |group: Node, tag| -> Vec<String> {
            let nodes = group.descendants().filter(|it| it.has_tag_name(tag));
            nodes.map(|it| it.text().unwrap().to_owned()).collect()
        };
        let view = document.root_element().attribute("viewBox").unwrap().split(' ');
        let view: Vec<f64> = view.map(|number| number.parse().unwrap()).collect();
        assert!(view[2] <= 1400.0 && view[3] <= 1200.0, "{what}: {view:?}");

        let ids: Vec<String> = of_class("node").map(|it| texts(it, "title").remove(0)).collect();
        let edges: Vec<String> = of_class("edge").map(|it| texts(it, "title").remove(0)).collect();
        let mut reached = vec![&ids[0]];
        while let Some(next) = ids.iter().find(|&id| {
            let joins = |known: &&String| {
                edges.contains(&format!("{known}->{id}"))
                    || edges.contains(&format!("{id}->{known}"))
            };
            !reached.contains(&id) && reached.iter().any(joins)
        }) {
            reached.push(next);
        }
        assert!(reached.len() == ids.len() && ids.len() <= 32, "{what}: {ids:?} {edges:?}");
        Self {
            caption: texts(of_class("caption").next().unwrap(), "text").join("\n"),
            boxes: of_class("node").map(|it| texts(it, "text")).collect(),
        }
    }

    fn of_file(path: &str) -> Self {
        Self::checked(pconv().args([path, "--overview", "-t", "svg"]).succeeds().text(), path)
    }

    fn of_stacks(stacks: &str) -> Self {
        let run = pconv().words("--overview -t svg").stdin(stacks).succeeds();
        Self::checked(run.text(), "stacks")
    }

    #[track_caller]
    fn lines_of(&self, name: &str) -> &[String] {
        let found = self.boxes.iter().find(|lines| lines[0] == name);
        found.unwrap_or_else(|| panic!("no box for {name} among {:?}", self.boxes))
    }
}

/// Each program was written with one slow function, in which library code does the work.
#[test]
fn it_names_the_planted_slow_spot_in_every_language() {
    for (file, spot, caller) in [
        ("python.folded", "badge", "build_site"),
        ("node.cpuprofile", "setting", "renderPost"),
        ("go.pb", "catalog.Item.valid", "catalog.Page"),
        ("rust.perf.txt", "logstat::threshold", "logstat::tally"),
        ("c.perf.txt", "account_name", "format_row"),
    ] {
        let picture = Picture::of_file(&format!("fixtures/slow-spots/{file}.gz"));
        let finding = format!("Costliest own function: {spot} ");
        assert!(picture.caption.contains(&finding), "{file}: {}", picture.caption);
        picture.lines_of(spot);
        picture.lines_of(caller);
        assert_eq!(picture.caption.contains("idle set aside"), file == "node.cpuprofile");
    }
}

#[test]
fn a_query_for_every_row_shows_with_its_callers_and_calls() {
    let run = pconv().args([ORDERS, "-t", "svg"]).succeeds();
    let picture = Picture::checked(run.text(), ORDERS);
    assert!(picture.caption.contains("Costliest own function: label (shop/models.py:8)"));
    // Four requests for 300 orders.
    assert_eq!(picture.lines_of("label")[1], "shop/models.py:8 · 1,200 calls");
    for name in ["bench.<module>", "main", "order_list", "seed", "imports"] {
        picture.lines_of(name);
    }
}

#[test]
fn pictures_with_no_flags_are_overviews_at_every_size() {
    let functions = |count| (1..count).map(|n| format!("main;f{n} 1\n")).collect::<String>();
    let is_overview = |count, flags: &str| {
        let run = pconv().words(flags).stdin(functions(count)).succeeds();
        run.text().contains("own code")
    };
    assert!(is_overview(61, "-t svg") && is_overview(5, "--overview"));
    assert!(is_overview(3, "-t svg") && !is_overview(61, "-t dot"));
    for flag in ["-n 0.5", "-e 0.1", "--max-nodes 70", "-c gray", "--strip", "--root main"] {
        assert!(!is_overview(61, &format!("-t svg {flag}")), "{flag}");
    }
}

#[test]
fn figures_from_stacks_are_exact() {
    let picture = Picture::of_stacks(
        "main (shop.py:1) 10\n\
         main (shop.py:1);label (shop.py:5) 5\n\
         main (shop.py:1);label (shop.py:5);get (django/db.py:1) 60\n\
         main (shop.py:1);get (django/db.py:1) 25\n",
    );
    assert_eq!(picture.lines_of("main")[2], "100% total · 10% self");
    assert_eq!(picture.lines_of("label")[2], "65% total · 5% self");
    assert_eq!(picture.lines_of("get")[2], "85% total · 85% self");
    assert!(picture.caption.ends_with("label (shop.py), 65% with the library code that it calls"));
}

#[test]
fn deep_and_wide_own_code_still_fits() {
    let chain: String = (0..60).map(|n| format!("step{n} (shop.py:1);")).collect();
    let mut stacks = String::new();
    for n in 0..19 {
        writeln!(stacks, "{chain}a_function_with_a_long_name_{n} (shop.py:1) 1").unwrap();
    }
    let picture = Picture::of_stacks(&stacks);
    for n in 0..19 {
        picture.lines_of(&format!("a_function_with_a_long_name_{n}"));
    }
}

#[test]
fn without_own_code_it_says_so() {
    let picture = Picture::of_stacks("main;parse 3\nmain;print 1\n");
    assert!(picture.caption.contains("little or no own code"));
    assert_eq!(picture.lines_of("parse")[1], "75% total · 75% self");
    assert!(picture.caption.contains("Most self cost: parse, 75%"), "{}", picture.caption);
}

#[test]
fn graphviz_draws_the_dot_with_its_names_as_text() {
    if !require_tool("dot") {
        return;
    }
    let stacks = "main (shop.py:1);wrapper (django/a.py:1);<b>&\\N\" (shop.py:2) 1\n";
    let dot = pconv().arg("--overview").stdin(stacks).succeeds();
    assert!(dot.text().contains("style=dashed"));
    let svg = program("dot").arg("-Tsvg").stdin(dot.stdout).succeeds();
    assert!(svg.text().contains("&lt;b&gt;&amp;\\N&quot;") && svg.text().contains("own code"));
}

#[test]
fn red_marks_the_culprit_of_a_small_profile_and_never_the_loader() {
    let red_boxes = |input: Vec<u8>| -> Vec<String> {
        let run = pconv().words("-t svg").stdin(input).succeeds();
        let document = Document::parse(run.text()).unwrap();
        let boxes = document.descendants().filter(|it| it.attribute("class") == Some("node"));
        let is_red = |it: &Node| it.descendants().any(|it| it.attribute("fill") == Some("#c83c08"));
        let name = |it: Node| {
            Some(it.descendants().find(|it| it.has_tag_name("text"))?.text()?.to_owned())
        };
        boxes.filter(is_red).filter_map(name).collect()
    };
    assert_eq!(red_boxes(unpacked(&fixture("looks/cpp.callgrind.gz"))), ["shop::rank"]);
    assert_eq!(red_boxes("start;main;parse 3\nstart;main;print 1\n".into()), ["parse"]);
    let start_up = "events: Ir\nob=/lib64/ld-linux-x86-64.so.2\nfn=do_lookup_x\n0 99\n";
    assert_eq!(red_boxes(start_up.into()), [""; 0]);
}

#[test]
fn a_decorator_that_many_functions_share_gets_no_box() {
    let step =
        |name| format!("wrap_{name} (<generated>:1);dispatch (shop.py:1);{name} (shop.py:2)");
    let stack = ["load", "parse", "check", "price"].map(step).join(";");
    let picture = Picture::of_stacks(&format!("main (shop.py:9);{stack} 10\n"));
    let mut names: Vec<&str> = picture.boxes.iter().map(|lines| lines[0].as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["check", "load", "main", "parse", "price"]);
}

//! A profile from Windows gives what the same profile from Unix does, on any system.

use crate::support::{Graph, Runner, Scratch, dot_labels, pconv};

/// The ways in which Windows spells a home folder.
const HOMES: [&str; 6] = [
    r"C:\Users\Al",
    r"c:\users\al",
    "C:/Users/Al",
    r"\\?\C:\Users\Al",
    r"\\server\share\Al",
    r"D:\Program Files (x86)\Al",
];

/// A Python program under `home`, whose `total` has the self cost `cost`.
fn stacks(home: &str, cost: u32) -> String {
    let library = if home.starts_with('/') { "lib/python3.12" } else { "Lib" };
    let main = format!("<module> ({home}/app/main.py:1)");
    let total = format!("{main};total ({home}/app/shop/Cart.py:2)");
    let text = format!(
        "{main} 1\n{total} {cost}\n\
         {total};get ({home}/app/venv/{library}/site-packages/flask/util.py:3) 40\n\
         {main};get ({home}/app/shop/util.py:4) 8\n\
         {main};load ({home}/Python312/{library}/json/__init__.py:5) 31\n"
    );
    if home.contains('\\') { text.replace('/', "\\") } else { text }
}

fn on(home: &str) -> Runner {
    pconv().stdin(stacks(home, 20))
}

fn files(graph: &Graph) -> Vec<String> {
    let files = graph.functions.iter().map(|it| it.file.as_ref().unwrap().replace('\\', "/"));
    let mut files: Vec<String> = files.collect();
    files.sort();
    files
}

#[test]
fn globs_match_either_separator_and_either_case() {
    for home in HOMES {
        let whole = format!(r"{home}\app\shop\*");
        for glob in ["*/shop/*", r"*\shop\*", r"*\SHOP/*.PY", &whole] {
            assert_eq!(on(home).args(["--focus", glob]).graph().total, 68.0, "{home} {glob}");
        }
        for glob in ["cart.py:total", r"*\shop\Cart.py:t*"] {
            assert_eq!(on(home).args(["--ignore", glob]).graph().total, 40.0, "{home} {glob}");
        }
        on(home).words("--focus cart.py:Total").exits(1).says("no function matches");
        let overruled = on(home).args(["--own", r"*\flask\*"]).graph();
        assert_eq!(overruled.functions.iter().filter(|it| it.origin == "own").count(), 4);
    }
    on("/home/al").words("--focus */SHOP/*").exits(1).says("no function matches");
}

#[test]
fn packages_and_origins_are_the_same() {
    for home in HOMES {
        let graph = on(home).graph();
        let places = graph.functions.iter().map(|it| format!("{} {}", it.package, it.origin));
        let mut places: Vec<String> = places.collect();
        places.sort();
        assert_eq!(places, ["flask library", "json runtime", "main own", "shop own", "shop own"]);
    }
}

#[test]
fn labels_hold_no_folder_but_what_tells_namesakes_apart() {
    for home in HOMES {
        let labels = |home| dot_labels(on(home).arg("--strip").succeeds().text());
        assert_eq!(labels(home), labels("/home/al"), "{home}");
        for command in ["tree", "top -c", "summary"] {
            let text = |home| on(home).words(command).arg("-").succeeds().text().replace('\\', "/");
            assert_eq!(text(home), text("/home/al"), "{home} {command}");
        }
    }
}

#[test]
fn a_file_is_one_group_however_it_is_spelt() {
    let stacks =
        [r"f (C:\app\a\util.py:1) 1", "g (c:/app/A/util.py:5) 2", r"h (C:\app\b\util.py:1) 4"];
    let graph = pconv().words("--group-by file").stdin(stacks.join("\n")).graph();
    assert_eq!(graph.functions.len(), 2);
    assert_eq!([r"a\util.py", r"b\util.py"].map(|name| graph.function(name).own), [3.0, 4.0]);
}

#[test]
fn prefixes_are_stripped_in_any_spelling() {
    for home in &HOMES[..4] {
        for prefix in &HOMES[..4] {
            let graph = on(home).args(["--strip-prefix", prefix]).graph();
            assert_eq!(files(&graph)[1], "app/main.py", "{prefix} of {home}");
        }
    }
    let mapped = on(HOMES[4]).words("--path-map //SERVER/share/al/app=/src").graph();
    assert_eq!(mapped.function("total").file.as_deref(), Some("/src/shop/Cart.py"));
}

#[test]
fn normalizing_leaves_the_same_paths_and_no_user_name() {
    let expected = [
        "main.py",
        "shop/Cart.py",
        "shop/util.py",
        "site-packages/flask/util.py",
        "stdlib/json/__init__.py",
    ];
    for home in HOMES.into_iter().chain(["/home/al"]) {
        assert_eq!(files(&on(home).arg("--normalize").graph()), expected, "{home}");
    }
    let profile = "cmd: \"C:\\Users\\Jane Doe\\php.exe\" C:\\www\\index.php\nevents: Ticks\n\
                   fn=require::\\\\jane-pc\\www\\boot.php\n1 5\n";
    let json = pconv().words("--normalize -t json").stdin(profile).succeeds().json();
    assert_eq!(json["profile"]["command"], "php.exe index.php");
    assert_eq!(json["functions"][0]["name"], "require::boot.php");
}

#[test]
fn a_diff_matches_functions_across_spellings_and_systems() {
    let scratch = Scratch::new();
    let lower_case = stacks(HOMES[0], 30).to_lowercase();
    for base in ["/home/al", HOMES[0]].map(|home| stacks(home, 20)) {
        for new in HOMES.map(|home| stacks(home, 30)).iter().chain([&lower_case]) {
            let sides = [scratch.write("base", &base), scratch.write("new", new)];
            let json = pconv().arg("diff").args(sides).words("-t json").succeeds().json();
            let functions = json["functions"].as_array().unwrap();
            assert_eq!(functions.len(), 5, "{new}");
            let total = functions.iter().find(|it| it["name"] == "total").unwrap();
            assert!(total["base"]["self"] == 20 && total["new"]["self"] == 30, "{total}");
        }
    }
}

#[test]
fn sources_are_found_under_a_root() {
    let scratch = Scratch::new();
    scratch.write("shop/Cart.py", "def total():\n    return sum(prices)\n");
    let lower_case = stacks(HOMES[0], 20).to_lowercase();
    for stacks in HOMES.map(|home| stacks(home, 20)).into_iter().chain([lower_case]) {
        let annotate = pconv().words("annotate - total --source-root").arg(scratch.root());
        assert!(annotate.stdin(&*stacks).succeeds().text().contains("sum(prices)"), "{stacks}");
    }
}

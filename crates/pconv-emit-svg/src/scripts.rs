//! Joins ES modules into one script, so that building pconv needs no Node.
//!
//! The modules keep to what this understands, and `eslint.config.js` holds them to it: imports by
//! name, and `export` before a declaration. File names and exported names are unique.

use std::fmt::Write;

/// A module's file name without its ending, and its text.
pub type Module = (&'static str, &'static str);

/// The [`Module`]s of those names in a folder, which is given relative to the calling file.
#[macro_export]
macro_rules! modules {
    ($folder:literal: $($name:literal)*) => {
        &[$(($name, include_str!(concat!($folder, "/", $name, ".js")))),*]
    };
}

/// The scripts of the standalone pictures. The explorer imports some of them too.
const OF_PICTURES: &[Module] = modules!("../scripts": "clicks" "controls" "flame-chart" "flame-matches" "flame-slivers" "flame-svg" "graph-svg" "ticks" "viewport");

/// The module `entry` after everything that it imports, each in a scope of its own. Modules are
/// looked for among `more` and those of the pictures.
pub fn bundle(entry: &str, more: &[Module]) -> String {
    let mut unused = [more, OF_PICTURES].concat();
    let mut script = String::new();
    append(entry, &mut unused, &mut script);
    script
}

/// The element that runs the module `entry` in an SVG document.
pub(crate) fn element(entry: &str) -> String {
    format!("<script><![CDATA[\n\"use strict\";\n{{\n{}}}\n]]></script>\n", bundle(entry, &[]))
}

/// A call graph from [`render`](crate::call_graph::render) that opens fitted to a browser's window,
/// and can be zoomed and searched there.
pub fn with_graph_controls(mut svg: String) -> String {
    let end = svg.rfind("</svg>").unwrap_or(svg.len());
    svg.insert_str(end, &element("graph-svg"));
    svg
}

fn append(name: &str, unused: &mut Vec<Module>, script: &mut String) {
    let Some(position) = unused.iter().position(|module| module.0 == name) else { return };
    let (_, source) = unused.remove(position);
    let mut body = String::new();
    let mut exports = Vec::new();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("import ") {
            let mut statement = std::iter::once(line).chain(&mut lines);
            let path = statement.find_map(|line| line.strip_suffix(".js\";")).unwrap_or_default();
            append(path.rsplit('/').next().unwrap_or(path), unused, script);
            continue;
        }
        let declaration = line.strip_prefix("export ");
        exports.extend(declaration.and_then(|it| it.split([' ', '(']).nth(1)));
        body.extend([declaration.unwrap_or(line), "\n"]);
    }
    let exports = exports.join(", ");
    let _ = writeln!(
        script,
        "const {{ {exports} }} = (() => {{\n{body}return {{ {exports} }};\n}})();"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_come_first_and_once() {
        let more = [
            ("a", "import { b } from \"./b.js\";\nimport {\n  c,\n} from \"../x/c.js\";\nb(c);"),
            ("b", "import { c } from \"./c.js\";\nexport function b() {}"),
            ("c", "export const c = 1;"),
        ];
        let script = bundle("a", &more);
        let opened: Vec<&str> = script.lines().filter(|line| line.starts_with("const {")).collect();
        let expected = ["c", "b", ""].map(|name| format!("const {{ {name} }} = (() => {{"));
        assert_eq!(opened, expected);
    }

    #[test]
    fn no_script_ends_its_element() {
        assert!(OF_PICTURES.iter().all(|(_, source)| !source.contains("]]>")));
    }
}

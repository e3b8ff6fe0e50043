//! Joins the page's ES modules into one script, so that building pconv needs no Node.
//!
//! The modules keep to what this understands, and `eslint.config.js` holds them to it: imports by
//! name, and `export` before a declaration. Exported names are unique across modules.

use std::fmt::Write;

macro_rules! modules {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../page/", $name, ".js")))),*] };
}

const MODULES: &[(&str, &str)] = modules!(
    "colors" "columns" "details" "dom" "explorer" "figures" "flame" "format" "graph" "grid" "lines" "live"
    "overview" "painter" "profile" "report" "state" "table" "theme" "tooltip" "tree" "tree-view"
    "treemap" "viewport"
);

/// The module `entry` after everything that it imports, each in a scope of its own.
pub(crate) fn script(entry: &str) -> String {
    let mut script = String::new();
    append(entry, &mut Vec::new(), &mut script);
    script
}

fn append(wanted: &str, included: &mut Vec<&str>, script: &mut String) {
    let Some(&(name, source)) = MODULES.iter().find(|(name, _)| *name == wanted) else { return };
    if included.contains(&name) {
        return;
    }
    included.push(name);
    let (mut body, mut exports) = (String::new(), Vec::new());
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("import ") {
            let mut statement = std::iter::once(line).chain(&mut lines);
            let module = statement.find_map(|line| line.split_once(" from \"./"));
            append(
                module.map_or("", |(_, file)| file.trim_end_matches(".js\";")),
                included,
                script,
            );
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
    fn every_module_is_listed_and_used() {
        let scripts = script("explorer") + &script("report");
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/page")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().unwrap() == "js" && !path.ends_with("types.js") {
                let source = std::fs::read_to_string(&path).unwrap();
                assert!(scripts.contains(source.lines().next().unwrap()), "{}", path.display());
            }
        }
        assert!(!scripts.contains("\nimport ") && !scripts.contains("</script"));
    }
}

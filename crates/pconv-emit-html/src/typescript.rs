//! Keeps `page/data.d.ts`, against which the scripts are checked, the same as the Rust types.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::data::Data;

const HEADING: &str = "// Generated from the types in ../src. Do not edit; to write it anew, run\n\
                       // PCONV_WRITE_TYPES=1 cargo test -p pconv-emit-html --lib\n";

/// By name, the declaration of each type that was visited, and of all that it holds.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Numbers, lists and the like have no path, and need no declaration.
        if T::output_path().is_none() {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration = format!("\n{docs}export {}\n", T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_scripts_types_are_current() {
    // `JSON.parse` gives a number for every integer, however large.
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, by_name: BTreeMap::new() };
    declarations.visit::<Data>();
    let text: String =
        [HEADING.to_owned()].into_iter().chain(declarations.by_name.into_values()).collect();
    let expected: String = text.lines().map(|line| format!("{}\n", line.trim_end())).collect();

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/page/data.d.ts");
    if std::env::var_os("PCONV_WRITE_TYPES").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(found == expected, "{path} is stale:\n{HEADING}");
}

//! A profile of a minified bundle with a source map of over 20 MB, beside Node's parsing of that map.

use std::fs;

use anyhow::{Result, ensure};

use super::report::{Race, Report};
use super::setup::{Bench, make_once};
use crate::project::run as run_command;

/// Two versions of TypeScript's compiler, which each compile a file of declarations.
const PROGRAM: &str = r#"
const compilers = [require("typescript"), require("older-typescript")];
const text = require("node:fs").readFileSync("node_modules/typescript/lib/lib.dom.d.ts", "utf8");
for (const compiler of compilers) compiler.transpile(text.slice(0, 300000));
"#;

const RECORD: &str = "\
    npm install --silent --no-audit --no-fund --prefix . \
        esbuild@0.28 typescript@5.9 older-typescript@npm:typescript@5.4 && \
    npx esbuild main.js --bundle --platform=node --minify --sourcemap --log-level=error \
        --outfile=bundle.js && \
    node --cpu-prof --cpu-prof-name=bundle.cpuprofile bundle.js";

const PARSE: &str = "new (require('node:module').SourceMap)(\
    JSON.parse(require('node:fs').readFileSync(process.argv[1], 'utf8')))";

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let folder = bench.kept("source-maps");
    make_once(&folder, &format!("{PROGRAM}{RECORD}"), || {
        fs::write(folder.join("main.js"), PROGRAM)?;
        run_command(bench.shell(RECORD).current_dir(&folder))
    })?;
    let map = folder.join("bundle.js.map");
    let megabytes = fs::metadata(&map)?.len() / 1_000_000;
    ensure!(megabytes >= 20, "{} has only {megabytes} MB", map.display());

    let summary = || {
        let mut pconv = bench.pconv("summary");
        pconv.arg(folder.join("bundle.cpuprofile"));
        pconv
    };
    let text = crate::project::output(&mut summary())?;
    ensure!(text.contains("typescript.js"), "the source map was not used:\n{text}");
    let mut parse = bench.tool("node");
    parse.args(["-e", PARSE]).arg(&map);
    report.race(Race {
        job: &format!("Summary of a bundle with a source map of {megabytes} MB"),
        ours: summary(),
        peer: "Node, only parsing the map",
        theirs: parse,
        target: 0.5,
    })?;
    Ok(())
}

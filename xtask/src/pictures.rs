//! `cargo xtask pictures`: redraws the pictures in the README.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::project;

/// Each picture's file in `docs/images`, and the arguments that draw it.
const PICTURES: [(&str, &str); 2] = [
    ("overview.png", "fixtures/truth/orders.pstats.gz --scale 1"),
    (
        "flame-graph.png",
        "fixtures/slow-spots/python.folded.gz -t flamegraph --width 1000 --min-width 10",
    ),
];

pub(crate) fn run() -> Result<()> {
    let pconv = project::release_binary()?;
    let folder = project::root().join("docs/images");
    fs::create_dir_all(&folder)?;
    for (file, arguments) in PICTURES {
        let mut draw = Command::new(&pconv);
        draw.args(arguments.split_whitespace()).arg("-o").arg(folder.join(file));
        project::run(draw.current_dir(project::root()))?;
    }
    Ok(())
}

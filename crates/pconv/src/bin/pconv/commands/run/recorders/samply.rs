//! samply: it starts the command, and writes the names of the functions beside its profile.

use anyhow::ensure;
use pconv::recorders::SAMPLY;

use super::setting::{Prepared, Setting};
use crate::commands::run::launch::{Launch, find_program};

pub(in crate::commands::run) const HOW_TO_GET: &str =
    "install samply with `cargo install --locked samply`";

pub(super) fn prepare(launch: &mut Launch, setting: &Setting) -> Prepared {
    ensure!(find_program("samply").is_some(), "samply is missing; {HOW_TO_GET}");
    launch.wrap(["-o".into(), setting.profiles().join("profile.json.gz"), "--".into()]);
    launch.wrap(SAMPLY.command.split(' ').take_while(|&word| word != "-o"));
    Ok(None)
}

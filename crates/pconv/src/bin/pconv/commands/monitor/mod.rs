//! `pconv monitor`.

mod args;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod names;
#[cfg(target_os = "linux")]
mod pace;
#[cfg(target_os = "linux")]
mod recording;
#[cfg(target_os = "linux")]
mod tree;

pub(crate) use self::args::Args;
#[cfg(target_os = "linux")]
pub(crate) use self::recording::run;

#[cfg(not(target_os = "linux"))]
pub(crate) fn run(_: &Args, _: &crate::console::Console) -> anyhow::Result<crate::status::Status> {
    anyhow::bail!(
        "the monitor reads each process's proportional memory and CPU time from Linux's /proc, \
         which {} lacks; record on Linux, and `pconv usage` reads the record here",
        std::env::consts::OS
    )
}

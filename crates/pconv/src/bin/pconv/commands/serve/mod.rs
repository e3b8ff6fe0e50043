//! `pconv serve`: the page of some files on loopback, kept up to date.

mod args;
mod filtered;
mod folder;
mod http;
mod query;
mod served;
mod watch;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, ensure};

pub(crate) use self::args::Args;
use self::watch::Watcher;
use crate::console::Console;
use crate::errors::wrong_usage;
use crate::flags::input::is_stdin;
use crate::status::Status;

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let served = args.served()?;
    if served.base.is_some() && served.inputs.len() > 1 {
        return Err(wrong_usage("--base takes one INPUT; put repeated runs in a folder"));
    }
    for path in served.paths() {
        let shown = path.display();
        if is_stdin(path) || path.exists() && !(path.is_file() || path.is_dir()) {
            return Err(wrong_usage(format!("{shown} cannot be read twice; save it to a file")));
        }
        ensure!(path.exists(), "{shown}: no such file; check the path");
    }
    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}; give another --port, or none"))?;
    let address = format!("http://{}/", listener.local_addr()?);

    // The watcher is not waited for, so that Ctrl-C need not wait for a large file to be read.
    let watcher = Watcher::start(served, console.clone())?;
    let latest = watcher.latest();
    std::thread::spawn(move || watcher.follow());

    http::serve(listener, latest, || {
        // Serving goes on if nobody reads the address.
        let _ = writeln!(std::io::stdout(), "{address}");
        console.note("following the files; Ctrl-C stops");
        if let Some(Err(error)) = args.open.then(|| open::that_detached(&address)) {
            console.warn(format!("no browser opens {address}: {error}"));
        }
    })?;
    Ok(Status::Done)
}

//! `pconv serve`: the page of some files on loopback, kept up to date.

mod http;
mod view;
mod watch;

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::watch::Watcher;
use crate::input::{InputArgs, is_stdin};
use crate::messages::Messages;
use crate::render::GraphArgs;
use crate::render::html::HtmlArgs;
use crate::status::{Status, wrong_usage};

const EXAMPLES: &str = "\
Examples:
  pconv serve stats.pstats --open
  pconv serve callgrind.out.* --port 8080 --source-root src
  pconv serve new.pstats --base old.pstats
  pconv serve node_data.csv cycle_data.csv --lenient
  curl 'http://127.0.0.1:8080/?format=json'";

/// Serve the explorer on this machine, following the files as they change
///
/// The address goes to standard output. Ctrl-C stops the server.
#[derive(Clone, clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles, which are added up, or the records of durations, timings or usage
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Show the comparison of the one INPUT with this profile, or folder of repeated runs
    #[arg(long, value_name = "PATH", help_heading = "Comparing", conflicts_with = "source_root")]
    base: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", help_heading = "Server")]
    port: Option<u16>,
    /// Open the page in the browser
    #[arg(long, help_heading = "Server")]
    open: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    html: HtmlArgs,
}

impl Args {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.base)
    }
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    if args.base.is_some() && args.inputs.len() > 1 {
        return Err(wrong_usage("--base takes one INPUT; put repeated runs in a folder"));
    }
    for path in args.paths() {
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
    let watcher = Watcher::start(args.clone(), Messages::on_stderr(!messages.is_loud()))?;
    let latest = watcher.latest();
    std::thread::spawn(move || watcher.follow());

    http::serve(listener, latest, || {
        // Serving goes on if nobody reads the address.
        let _ = writeln!(std::io::stdout(), "{address}");
        messages.note("following the files; Ctrl-C stops");
        if let Some(Err(error)) = args.open.then(|| open::that_detached(&address)) {
            messages.warn(format!("no browser opens {address}: {error}"));
        }
    })?;
    Ok(Status::Done)
}

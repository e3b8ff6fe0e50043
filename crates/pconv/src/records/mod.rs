//! Run records among the inputs of commands that expect profiles.

mod findings;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pconv_model::Profile;
use pconv_parse::records::{SessionReader, TimingsReader};
use pconv_parse::{Context, Format, Options, RecordKind as Kind, Source};

pub(crate) use self::findings::{
    DEFAULT_LIMIT, FORMATS, Findings, Reader, RecordArgs, note_on_limit,
};
use crate::commands::{convert, durations, timings, usage};
use crate::input::{Progress, name_of, open};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat};
use crate::status::Status;

/// Lets plain `pconv FILE` run a record's own command, unless an output or a filter shows that the
/// record is wanted as a profile. Cycle times are no part of a profile, so with them only an output
/// that `timings` lacks shows that. It runs before every conversion, and never consumes a pipe.
pub(crate) fn convert_instead(
    args: &convert::Args,
    inputs: &[PathBuf],
    messages: &Messages,
) -> Result<Option<Status>> {
    let Some(kind) = args.input.format.is_none().then(|| kind_of_all(inputs)).flatten() else {
        return Ok(None);
    };
    let (output, input) = (&args.output, &args.input);
    let is_bare = output.output.is_empty() && output.to.is_none();
    let wants_report = (is_bare || are_findings(output) && inputs.iter().any(|it| is_cycles(it)))
        && [&input.focus, &input.ignore, &input.hide].iter().all(|filter| filter.is_empty());
    let (what, command) = (kind.description(), kind.command());
    if matches!(kind, Kind::StateLog | Kind::NodeTimings) && !wants_report {
        messages.note(format!(
            "reading {what} as a profile; `pconv {command}` has its own report and charts"
        ));
        return Ok(None);
    }
    messages.note(format!("this is {what}, so running `pconv {command}`"));
    let outputs = output.plan(FORMATS, inputs, messages)?;
    let shared = RecordArgs { restrict: None, lenient: input.lenient };
    with_findings(kind, inputs, shared.reader(messages), |findings| {
        shared.write(findings, &outputs)
    })?;
    Ok(Some(Status::Done))
}

/// Whether the commands for records can write every output.
fn are_findings(output: &OutputArgs) -> bool {
    let of_file = |path: &PathBuf| OutputFormat::of_file(&path.file_name()?.to_string_lossy());
    match output.to {
        Some(format) => FORMATS.contains(&format),
        None => output.output.iter().filter_map(of_file).all(|format| FORMATS.contains(&format)),
    }
}

fn is_cycles(path: &Path) -> bool {
    kind_of(path) == Some(Kind::CycleTimings)
}

/// `paths` without the cycle times that csp writes beside its node timings.
pub(crate) fn without_cycles<'a>(paths: &'a [PathBuf], messages: &Messages) -> Cow<'a, [PathBuf]> {
    if paths.len() < 2 || kind_of_all(paths) != Some(Kind::NodeTimings) {
        return paths.into();
    }
    let (cycles, nodes): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|it| is_cycles(it));
    for path in cycles {
        messages.note(format!(
            "{}: cycle times have no functions, so it is left out; `pconv timings` reports them",
            name_of(&path)
        ));
    }
    nodes.into()
}

/// Reads records of one kind with their command's default options, and shows `then` the result.
pub(crate) fn with_findings<T>(
    kind: Kind,
    paths: &[PathBuf],
    reader: Reader<'_>,
    then: impl FnOnce(&dyn Findings) -> Result<T>,
) -> Result<T> {
    match kind {
        Kind::StateLog => {
            let session = durations::read(&durations::find_logs(paths)?, reader)?;
            then(&durations::Overview::new(&session, session.entities().collect()))
        }
        Kind::NodeTimings | Kind::CycleTimings => {
            then(&timings::read(paths, timings::SortKey::default(), reader)?)
        }
        Kind::Usage => {
            then(&usage::Usage::new(usage::Location::find(paths, &[])?.read(reader)?, false))
        }
    }
}

/// The kind of record that the inputs are, if they are all for the same command.
pub(crate) fn kind_of_all(paths: &[PathBuf]) -> Option<Kind> {
    let (first, others) = paths.split_first()?;
    others.iter().try_fold(kind_of(first)?, |kind, path| match (kind, kind_of(path)?) {
        (Kind::NodeTimings, Kind::CycleTimings) | (Kind::CycleTimings, Kind::NodeTimings) => {
            Some(Kind::NodeTimings)
        }
        (kind, other) => (kind == other).then_some(kind),
    })
}

/// The kind of record in a regular file or a folder.
pub(crate) fn kind_of(path: &Path) -> Option<Kind> {
    if !path.is_dir() {
        return path
            .is_file()
            .then(|| Format::detect(&open(path, &Progress::default()).ok()?)?.record())
            .flatten();
    }
    let logs = durations::find_logs(&[path.to_owned()]).unwrap_or_default();
    if logs.iter().any(|log| kind_of(log) == Some(Kind::StateLog)) {
        return Some(Kind::StateLog);
    }
    usage::records_in(path).is_ok_and(|records| !records.is_empty()).then_some(Kind::Usage)
}

/// A record as a profile, or an error that names the subcommand for it.
pub(crate) fn read(
    path: &Path,
    kind: Kind,
    source: Source<'_>,
    context: &mut Context,
) -> Result<Option<Profile>> {
    let profile = match kind {
        Kind::StateLog => {
            let mut reader = SessionReader::default();
            reader.read(&name_of(path), source, context)?;
            reader.finish(context)?.to_profile()?
        }
        Kind::NodeTimings => {
            let mut reader = TimingsReader::default();
            reader.read(source, context)?;
            let timings = reader.finish(context)?;
            context.warnings.extend(timings::nesting_note(&timings));
            timings.to_profile()?
        }
        kind => return no_profile(kind),
    };
    Ok(Some(profile).filter(|profile| !profile.is_empty()))
}

/// A folder of records as a profile, or `None` if it holds none.
pub(crate) fn read_folder(path: &Path, context: &mut Context) -> Result<Option<Profile>> {
    match kind_of(path) {
        Some(Kind::StateLog) => {
            let messages = Messages::default();
            let profile = session_profile(&[path.to_owned()], context.options, &messages)?;
            context.warnings.extend(messages.into_texts());
            Ok(Some(profile))
        }
        Some(kind) => no_profile(kind),
        None => Ok(None),
    }
}

/// Several state logs as one profile, or `None` if `paths` are anything else. They cannot be read
/// one by one and added up, since a task enters a state in one file and leaves it in another.
pub(crate) fn read_together(
    paths: &[PathBuf],
    options: Options,
    messages: &Messages,
) -> Result<Option<Profile>> {
    let is_log = |path: &PathBuf| path.is_file() && kind_of(path) == Some(Kind::StateLog);
    let is_headerless =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "prof") && path.is_file();
    let is_session = paths.len() > 1
        && paths.iter().take(2).any(is_log)
        && paths.iter().all(|path| is_headerless(path) || is_log(path));
    is_session.then(|| session_profile(paths, options, messages)).transpose()
}

fn session_profile(paths: &[PathBuf], options: Options, messages: &Messages) -> Result<Profile> {
    let session = durations::read(&durations::find_logs(paths)?, Reader { options, messages })?;
    let profile = session.to_profile()?;
    if profile.is_empty() {
        bail!(
            "no samples: no entity went from one state to another; `pconv durations` measures between events"
        );
    }
    Ok(profile)
}

fn no_profile<T>(kind: Kind) -> Result<T> {
    let (what, command) = (kind.description(), kind.command());
    bail!("this is {what}, which has no functions; use `pconv {command}`")
}

//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use crate::error::io_failure;
use crate::session::Session;

const BUFFER_BYTES: usize = 128 << 10;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) struct Sink {
    name: String,
    stream: Stream,
    /// The first error of the stream itself, as opposed to one of rendering.
    failure: Option<io::Error>,
}

enum Stream {
    Stdout(io::Stdout),
    Stderr(io::Stderr),
    /// A device or a pipe.
    Direct(File),
    /// A temporary file beside the one that it will replace.
    Staged(NamedTempFile, PathBuf),
}

impl Sink {
    pub(super) fn open(path: Option<&Path>, session: &Session) -> Result<Self> {
        let name = path.map_or("standard output".to_owned(), |path| path.display().to_string());
        let stream = match path {
            Some(path) => open_file(path, session),
            None => Ok(Stream::Stdout(io::stdout())),
        };
        let stream = stream.map_err(|error| cannot_write(&name, error))?;
        Ok(Self { name, stream, failure: None })
    }

    pub(super) fn fill(
        &mut self,
        gzip: bool,
        render: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        fn buffered<W: Write>(
            out: W,
            render: impl FnOnce(&mut dyn Write) -> Result<()>,
        ) -> Result<W> {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
            render(&mut out)?;
            Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?)
        }
        let written = if gzip {
            let encoder = GzEncoder::new(&mut *self, Compression::default());
            buffered(encoder, render).and_then(|encoder| Ok(encoder.finish()?.flush()?))
        } else {
            buffered(&mut *self, render).and_then(|sink| Ok(sink.flush()?))
        };
        match self.failure.take() {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Some(error) => Err(cannot_write(&self.name, error)),
            None => written,
        }
    }

    /// Puts a staged file in its place. Dropping the sink instead removes it.
    pub(super) fn commit(self) -> Result<()> {
        let Stream::Staged(file, path) = self.stream else { return Ok(()) };
        file.persist(path).map(drop).map_err(|error| cannot_write(&self.name, error.error))
    }

    fn attempt<T>(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let result = match &mut self.stream {
            Stream::Stdout(stdout) => act(stdout),
            Stream::Stderr(stderr) => act(stderr),
            Stream::Direct(file) => act(file),
            Stream::Staged(file, _) => act(file.as_file_mut()),
        };
        result.map_err(|error| {
            let kind = error.kind();
            if kind != io::ErrorKind::Interrupted {
                self.failure.get_or_insert(error);
            }
            kind.into()
        })
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|stream| stream.flush())
    }
}

fn open_file(path: &Path, session: &Session) -> io::Result<Stream> {
    // If the shell redirected the stream to a file, opening that again would give it a second
    // offset, and the shell's next write would overwrite ours.
    match path.to_str() {
        Some("/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1") => {
            return Ok(Stream::Stdout(io::stdout()));
        }
        Some("/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2") => {
            return Ok(Stream::Stderr(io::stderr()));
        }
        _ => {}
    }
    let existing = fs::metadata(path).ok();
    // These stand for a descriptor of the caller's, which a renamed file would not reach.
    let is_descriptor = ["/dev/fd", "/proc"].iter().any(|place| path.starts_with(place));
    if is_descriptor || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return File::options().append(true).open(path).map(Stream::Direct);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // A symbolic link keeps pointing at the new file.
    let path = through_links(path)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut created = None;
    session.observer().temporary_file(&mut || {
        let create = |path: &Path| File::create_new(path);
        let file =
            tempfile::Builder::new().prefix(".pconv-").suffix(".tmp").make_in(folder, create)?;
        Ok(created.insert(file).path().to_owned())
    })?;
    let file = created.ok_or_else(|| io::Error::other("the observer made no temporary file"))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Stream::Staged(file, path))
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn cannot_write(name: &str, error: io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        io::ErrorKind::NotFound => "create its folder first",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
        io::ErrorKind::PermissionDenied => "check the permissions of the file and its folder",
        _ => "write it elsewhere",
    };
    let message = format!("cannot write {name}: {error}; {advice}");
    io_failure(error, message)
}

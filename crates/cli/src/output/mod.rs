//! Where results go. A file appears whole or not at all; a stream gets each line as it comes.

mod existing;
mod guard;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tasks::Format;
use tempfile::NamedTempFile;

use crate::error::Error;
use existing::Existing;
pub use guard::Guard;

/// Every `--out` of a run.
pub struct Outputs {
    outputs: Vec<Output>,
    /// Whether standard output is one of them.
    pub uses_stdout: bool,
}

struct Output {
    /// As the user wrote it.
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// One result on each line.
    Stream(Box<dyn Write + Send>),
    /// A stream whose reader has gone.
    Closed,
    /// Renamed onto `target` once it is complete. As an `array`, the lines form one JSON value.
    File { draft: BufWriter<NamedTempFile>, target: PathBuf, array: bool, is_empty: bool },
}

impl Outputs {
    /// Checks each path, and removes earlier results so that not even a killed run leaves them.
    /// Any other file that is in the way stays under the guard until the run is over.
    pub fn open(paths: &[PathBuf], inputs: &[&Path], is_batch: bool) -> Result<(Self, Guard), Error> {
        let mut guard = Guard::default();
        // All are tried, so that one bad path does not keep stale results at the others.
        let opened: Vec<_> =
            paths.iter().map(|path| Output::open(path, inputs, is_batch, &mut guard)).collect();
        let outputs = opened.into_iter().collect::<Result<_, _>>()?;
        Ok((Self { outputs, uses_stdout: paths.iter().any(|path| is_stdout(path)) }, guard))
    }

    /// Whether there is nowhere to write.
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    /// Whether every output was a pipe, and all their readers have gone.
    pub fn are_closed(&self) -> bool {
        !self.is_empty() && self.outputs.iter().all(|output| matches!(output.sink, Sink::Closed))
    }

    /// Adds one result, which is JSON on a single line.
    pub fn write(&mut self, result: &[u8]) -> Result<(), Error> {
        self.outputs.iter_mut().try_for_each(|Output { path, sink }| {
            sink.write(result).map_err(|cause| Error::Write { path: path.clone(), cause })
        })
    }

    /// Puts the files in place. Dropping `self` instead discards them.
    pub fn commit(self) -> Result<(), Error> {
        self.outputs
            .into_iter()
            .try_for_each(|Output { path, sink }| sink.commit().map_err(|cause| Error::Write { path, cause }))
    }
}

impl Output {
    fn open(path: &Path, inputs: &[&Path], is_batch: bool, guard: &mut Guard) -> Result<Self, Error> {
        let cannot_create = |cause| Error::Create { path: path.into(), cause };
        if path.is_file() && inputs.iter().any(|input| guard::is_same_file(input, path)) {
            return Err(Error::IsInput(path.into()));
        }
        let sink = if is_stdout(path) {
            Sink::Stream(Box::new(io::stdout()))
        } else if is_stream(path) {
            Sink::Stream(Box::new(File::options().append(true).open(path).map_err(cannot_create)?))
        } else {
            let array = match Format::of(path) {
                Some(Format::Json) => is_batch,
                Some(Format::JsonLines) => false,
                _ => return Err(Error::Extension(path.into())),
            };
            let target = follow_links(path);
            match Existing::at(&target).map_err(cannot_create)? {
                Existing::Nothing => {}
                Existing::Results => fs::remove_file(&target).map_err(cannot_create)?,
                Existing::Input => return Err(Error::HoldsInput(path.into())),
                Existing::Other => guard.watch(path),
            }
            let draft = BufWriter::with_capacity(1 << 16, temporary_beside(&target).map_err(cannot_create)?);
            Sink::File { draft, target, array, is_empty: true }
        };
        Ok(Self { path: path.into(), sink })
    }
}

impl Sink {
    fn write(&mut self, result: &[u8]) -> io::Result<()> {
        match self {
            Self::Closed => Ok(()),
            Self::Stream(stream) => match stream.write_all(&[result, b"\n"].concat()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    *self = Self::Closed;
                    Ok(())
                }
                outcome => outcome,
            },
            Self::File { draft, array, is_empty, .. } => {
                draft.write_all(match (*array, std::mem::take(is_empty)) {
                    (true, true) => b"[\n",
                    (true, false) => b",\n",
                    (false, true) => b"",
                    (false, false) => b"\n",
                })?;
                draft.write_all(result)
            }
        }
    }

    fn commit(self) -> io::Result<()> {
        let Self::File { mut draft, target, array, .. } = self else { return Ok(()) };
        draft.write_all(if array { b"\n]\n" } else { b"\n" })?;
        draft.into_inner()?.persist(target)?;
        Ok(())
    }
}

/// Removes the earlier results that a run with this `--out` would have replaced, if it can.
pub fn remove_results(path: &Path) {
    let is_output = !is_stdout(path)
        && !is_stream(path)
        && matches!(Format::of(path), Some(Format::Json | Format::JsonLines));
    if is_output && matches!(Existing::at(path), Ok(Existing::Results)) {
        let _ = fs::remove_file(follow_links(path));
    }
}

/// A hidden file that can be renamed onto `target`. It has the permissions of any new file.
pub fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new(""));
    tempfile::Builder::new()
        .prefix(".elbowroom-")
        .suffix(".part")
        .make_in(folder, |path| File::create_new(path))
}

fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// A device, a pipe or an inherited descriptor, which must be written through and not replaced.
fn is_stream(path: &Path) -> bool {
    ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Where symbolic links lead, whether or not a file is there yet.
fn follow_links(path: &Path) -> PathBuf {
    // As many as Linux follows. What remains of a loop then fails to open.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

//! Where results go. A file appears whole or not at all; a stream gets each line as it comes.

mod existing;
mod exports;
mod guard;
mod page;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use planner::files::{ExportFile, ExportFormat};
use tasks::Format;
use tempfile::NamedTempFile;

use crate::arguments::{Options, is_output_flag};
use crate::error::Error;
use existing::Existing;
use exports::Export;
pub use guard::{Guard, is_same_file, motion_files};
pub use page::Page;

/// What a command's results can be written as, besides JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Exportable {
    Nothing,
    /// CSV, with no rate.
    Rows,
    Trajectories,
}

/// Every `--out` of a run, and its `--report`.
pub struct Outputs {
    outputs: Vec<Output>,
    exports: Vec<Export>,
    pub page: Option<Page>,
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
    pub fn open(
        options: &Options,
        inputs: &[&Path],
        batch: Option<&Path>,
        exportable: Exportable,
    ) -> Result<(Self, Guard), Error> {
        let (mut guard, uses_stdout) = (Guard::default(), options.out.iter().any(|path| is_stdout(path)));
        let mut all = Self { outputs: Vec::new(), exports: Vec::new(), page: None, uses_stdout };
        let page = options.report.as_ref().map(|path| Page::open(path, inputs, batch, &mut guard));
        let open = |path: &PathBuf| {
            if inputs.iter().any(|input| guard::is_same_name(input, path)) {
                return Err(Error::IsInput(path.into()));
            }
            match Export::format_of(path, options.rate) {
                None => all.outputs.push(Output::open(path, batch.is_some(), &mut guard)?),
                Some(_) if exportable == Exportable::Nothing => return Err(Error::OnlyJson(path.into())),
                Some(format) => {
                    all.exports.push(Export::open(path, format, inputs, &mut guard)?);
                    if exportable == Exportable::Rows && format != ExportFormat::Csv(None) {
                        return Err(Error::Untimed(path.into()));
                    }
                }
            }
            Ok(())
        };
        // All are tried, so that one bad path does not keep stale results at the others.
        options.out.iter().map(open).fold(Ok(()), Result::and)?;
        all.page = page.transpose()?;
        if options.rate.is_some() && !all.formats().contains(&ExportFormat::Csv(options.rate)) {
            return Err(Error::RateWithoutCsv);
        }
        Ok((all, guard))
    }

    /// Whether any output takes JSON.
    pub fn want_json(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Those of the other outputs.
    pub fn formats(&self) -> Vec<ExportFormat> {
        self.exports.iter().map(|export| export.format).collect()
    }

    /// Whether every output was a pipe, and all their readers have gone.
    pub fn are_closed(&self) -> bool {
        self.want_json()
            && self.exports.is_empty()
            && self.page.is_none()
            && self.outputs.iter().all(|output| matches!(output.sink, Sink::Closed))
    }

    /// Adds one result: JSON on a single line, and its files in each of [`Self::formats`] if it has any.
    /// `line` is its place in a batch.
    pub fn write(
        &mut self,
        line: Option<usize>,
        result: &[u8],
        files: &[Vec<ExportFile>],
    ) -> Result<(), Error> {
        self.exports.iter_mut().zip(files).try_for_each(|(export, files)| export.write(line, files))?;
        self.outputs.iter_mut().try_for_each(|Output { path, sink }| {
            sink.write(result).map_err(|cause| Error::Write { path: path.clone(), cause })
        })
    }

    /// Puts the files in place, and returns those that no `--out` names. Dropping `self` discards them.
    pub fn commit(self) -> Result<Vec<PathBuf>, Error> {
        let parts = self.exports.into_iter().map(Export::commit).collect::<Result<Vec<_>, _>>()?;
        for Output { path, sink } in self.outputs {
            sink.commit().map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(parts.concat())
    }
}

impl Output {
    fn open(path: &Path, is_batch: bool, guard: &mut Guard) -> Result<Self, Error> {
        let cannot_create = |cause| Error::Create { path: path.into(), cause };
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
            let target = make_room(path, guard)?;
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

/// Removes earlier results at `path`, or guards any other file there. It returns where to write.
fn make_room(path: &Path, guard: &mut Guard) -> Result<PathBuf, Error> {
    let (target, cannot_create) = (follow_links(path), |cause| Error::Create { path: path.into(), cause });
    match Existing::at(path).map_err(cannot_create)? {
        Existing::Nothing => {}
        Existing::Results => fs::remove_file(&target).map_err(cannot_create)?,
        Existing::Input => return Err(Error::HoldsInput(path.into())),
        Existing::Other => guard.watch(path),
    }
    Ok(target)
}

/// Removes the earlier results that a run with this output would have replaced, if it can.
/// The arguments were refused, so any other of them may be a trajectory to check, or a task that reads
/// one, which is spared.
pub fn remove_results(path: &Path) {
    let words: Vec<PathBuf> = std::env::args_os().map(Into::into).collect();
    let named = words.windows(2).filter(|pair| !is_output_flag(&pair[0])).map(|pair| &*pair[1]);
    let motions: Vec<_> = named.clone().flat_map(motion_files).collect();
    let inputs: Vec<_> = named.chain(motions.iter().map(PathBuf::as_path)).collect();
    if motions.iter().any(|input| guard::is_same_name(input, path)) {
        return;
    }
    let is_export = Export::format_of(path, None).is_some()
        && words.get(1).is_some_and(|word| word != Path::new("check"));
    if is_export {
        let _ = exports::remove_parts(path, &inputs);
    }
    let is_output = !is_stdout(path)
        && !is_stream(path)
        && (is_export
            || page::is_page(path)
            || matches!(Format::of(path), Some(Format::Json | Format::JsonLines)))
        && !inputs.iter().any(|input| guard::is_same_file(input, path));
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
pub fn follow_links(path: &Path) -> PathBuf {
    // As many as Linux follows. What remains of a loop then fails to open.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

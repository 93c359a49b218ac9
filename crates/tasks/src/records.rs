//! The tasks of a file, split apart but not yet parsed, so that other threads can parse them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::array::fill_in;
use crate::format::{BYTE_ORDER_MARK, open, read_whole, unreadable};
use crate::{Array, Error, Format, MAX_BYTES, Origin, Task};

/// The text of one task, or why it could not be read.
#[derive(Clone, Debug)]
pub struct Record {
    origin: Origin,
    contents: Result<(Format, Vec<u8>), Error>,
    arrays: Vec<Array>,
}

impl Record {
    /// Text that is already in memory. Errors name `file` unless it is empty, and paths are relative to its folder.
    pub fn new(file: impl AsRef<Path>, format: Format, text: impl Into<Vec<u8>>) -> Self {
        Self::at(Origin { file: file.as_ref().into(), line: None }, Ok((format, text.into())))
    }

    fn at(origin: Origin, contents: Result<(Format, Vec<u8>), Error>) -> Self {
        Self { origin, contents, arrays: Vec::new() }
    }

    /// With the arrays that its text has [stand-ins](Array::stand_in) for.
    pub fn with_arrays(self, arrays: Vec<Array>) -> Self {
        Self { arrays, ..self }
    }

    /// Those that it was given.
    pub fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    /// The file, and the line if it is a batch.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The length of the text in bytes, by which to measure progress through a file.
    pub fn size(&self) -> usize {
        self.contents.as_ref().map_or(0, |(_, bytes)| bytes.len())
    }

    /// The task, with its paths made relative to the working folder.
    pub fn parse(&self) -> Result<Task, Error> {
        let mut task: Task = self.parse_part()?;
        fill_in(&mut task, &self.arrays, &self.origin)?;
        task.anchor(&self.origin.file);
        Ok(task)
    }

    /// For text that holds only a part of a task, such as an [`ObjectSpec`](crate::ObjectSpec). Its paths
    /// stay as they are written.
    pub fn parse_part<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let (format, bytes) = self.text()?;
        format.parse(bytes, &self.origin)
    }

    /// What it holds, by which to make it again in another process.
    pub fn text(&self) -> Result<(Format, &[u8]), Error> {
        self.contents.as_ref().map(|(format, bytes)| (*format, &bytes[..])).map_err(Error::clone)
    }

    /// The same text, as a line of a batch.
    pub fn at_line(mut self, line: Option<usize>) -> Self {
        self.origin.line = line;
        self
    }

    /// The task's name, which can often be read even though the task is refused.
    pub fn name(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Named {
            name: Option<String>,
        }
        let (format, bytes) = self.contents.as_ref().ok()?;
        format.parse::<Named>(bytes, &self.origin).ok()?.name
    }

    /// The files that may be earlier results or exports: those of `start.trajectory`, `waypoints` and
    /// `demonstration`. They can often be read even though the task is refused, and it is quick to find
    /// that there are none.
    pub fn motion_files(&self) -> Vec<PathBuf> {
        #[derive(Deserialize)]
        struct Keys {
            start: Option<Named>,
            waypoints: Option<Named>,
            demonstration: Option<Named>,
        }
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Named {
            File(PathBuf),
            Files(Vec<Named>),
            Running { trajectory: PathBuf },
            Other(serde::de::IgnoredAny),
        }
        let has_key =
            |text: &str| ["trajectory", "waypoints", "demonstration"].iter().any(|key| text.contains(key));
        let contents =
            self.contents.as_ref().ok().filter(|(_, bytes)| std::str::from_utf8(bytes).is_ok_and(has_key));
        let Some(keys) = contents.and_then(|(format, bytes)| format.parse::<Keys>(bytes, &self.origin).ok())
        else {
            return Vec::new();
        };
        let mut unseen: Vec<_> =
            [keys.start, keys.waypoints, keys.demonstration].into_iter().flatten().collect();
        let mut files = Vec::new();
        while let Some(named) = unseen.pop() {
            match named {
                Named::File(path) | Named::Running { trajectory: path } => files.push(path),
                Named::Files(more) => unseen.extend(more),
                Named::Other(_) => {}
            }
        }
        files.iter_mut().for_each(|path| crate::source::anchor(path, &self.origin.file));
        files
    }
}

/// Streams a file: a [`Record`] for each line of a `.jsonl` file that is not blank, and one for any
/// other file. A failure to read is the last record.
#[derive(Debug)]
pub struct Records {
    origin: Origin,
    state: State,
}

#[derive(Debug)]
enum State {
    Last(Option<Record>),
    Lines { reader: BufReader<File>, lines_read: usize },
}

impl Records {
    /// Starts on the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Self {
        let origin = Origin { file: path.as_ref().into(), line: None };
        let only = |contents| State::Last(Some(Record::at(origin.clone(), contents)));
        let state = match Format::of(&origin.file) {
            Some(Format::JsonLines) => match open(&origin) {
                Ok(file) => State::Lines { reader: BufReader::with_capacity(1 << 16, file), lines_read: 0 },
                Err(error) => only(Err(error)),
            },
            _ => only(read_whole(&origin, ".toml, .yaml, .json or .jsonl")),
        };
        Self { origin, state }
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        loop {
            let (reader, lines_read) = match &mut self.state {
                State::Last(record) => return record.take(),
                State::Lines { reader, lines_read } => (reader, lines_read),
            };
            *lines_read += 1;
            let origin = Origin { file: self.origin.file.clone(), line: Some(*lines_read) };
            match read_line(reader) {
                Ok(line) if line.is_empty() => self.state = State::Last(None),
                Ok(line) if is_blank(&line) => {}
                Ok(line) => return Some(Record::at(origin, Ok((Format::JsonLines, line)))),
                Err(error) => {
                    self.state =
                        State::Last(Some(Record::at(origin.clone(), Err(unreadable(&origin, &error)))));
                }
            }
        }
    }
}

/// One line with its ending. Of a line that is too long, only enough is kept to show that.
fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_BYTES && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(line)
}

fn is_blank(line: &[u8]) -> bool {
    line.len() <= MAX_BYTES
        && line.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(line).trim_ascii().is_empty()
}

//! From bytes in one of the text formats to a value, or to an error with its line and key.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_path_to_error::Track;
use serde_saphyr::{MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use crate::{Error, Origin};

/// The most bytes in one file, or in one line of a batch.
pub const MAX_BYTES: usize = 16 << 20;

/// Nesting up to this depth is within every parser's own limit. The schema needs six levels.
pub const MAX_DEPTH: usize = 32;

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The syntax of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.toml`
    Toml,
    /// `.yaml` or `.yml`
    Yaml,
    /// `.json`
    Json,
    /// `.jsonl`: one JSON value on each line.
    JsonLines,
}

impl Format {
    /// By the file's extension, in any case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "toml" => Some(Self::Toml),
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "jsonl" => Some(Self::JsonLines),
            _ => None,
        }
    }

    /// Reads one value. A line in `origin` is that of a batch, and holds for the whole of `bytes`.
    pub(crate) fn parse<T: DeserializeOwned>(self, bytes: &[u8], origin: &Origin) -> Result<T, Error> {
        let at = |line: Option<usize>| Origin { file: origin.file.clone(), line: origin.line.or(line) };
        if bytes.len() > MAX_BYTES {
            return Err(Error::at(origin, format_args!("larger than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            Error::at(&at(Some(line_at(bytes, error.valid_up_to()))), "not UTF-8 text; save it as UTF-8")
        })?;
        let text = text.trim_start_matches(BYTE_ORDER_MARK);

        let mut track = Track::new();
        let parsed = match self {
            Self::Toml => from_toml(text, &mut track),
            Self::Yaml => from_yaml(text, &mut track),
            // Tracking allocates for every key, so batches pay for it only on a bad line.
            Self::Json | Self::JsonLines => {
                serde_json::from_str(text).or_else(|_| from_json(text, &mut track))
            }
        };
        parsed.map_err(|Fault { line, message }| {
            let path = track.path().to_string();
            // `?` stands for a key that could not be read, and a lone `.` for the root.
            let key = path.trim_end_matches(['?', '.']);
            Error { origin: at(line), key: (!key.is_empty()).then(|| key.to_owned()), message }
        })
    }
}

/// The format and contents of a file that holds one value. Reading stops just past the size limit.
pub(crate) fn read_whole(origin: &Origin, extensions: &str) -> Result<(Format, Vec<u8>), Error> {
    let file = open(origin)?;
    let format = Format::of(&origin.file)
        .filter(|&format| format != Format::JsonLines)
        .ok_or_else(|| Error::at(origin, format_args!("the name must end in {extensions}")))?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(origin, &error))?;
    Ok((format, bytes))
}

pub(crate) fn open(origin: &Origin) -> Result<File, Error> {
    File::open(&origin.file).map_err(|error| unreadable(origin, &error))
}

pub(crate) fn unreadable(origin: &Origin, error: &std::io::Error) -> Error {
    Error::at(origin, format_args!("cannot be read: {error}"))
}

/// A parser's complaint.
struct Fault {
    line: Option<usize>,
    message: String,
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

fn from_toml<T: DeserializeOwned>(text: &str, track: &mut Track) -> Result<T, Fault> {
    toml::Deserializer::parse(text)
        .and_then(|parser| T::deserialize(serde_path_to_error::Deserializer::new(parser, track)))
        .map_err(|error| Fault {
            line: error.span().map(|span| line_at(text.as_bytes(), span.start)),
            message: error.message().to_owned(),
        })
}

fn from_yaml<T: DeserializeOwned>(text: &str, track: &mut Track) -> Result<T, Fault> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_BYTES, max_events: MAX_BYTES },
        strict_booleans: true,
        // Dropping a tag such as `!degrees` would change what the number means.
        reject_unsupported_tags: true,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        with_snippet: false,
    };
    serde_saphyr::with_deserializer_from_str_with_options(text, options, |parser| {
        T::deserialize(serde_path_to_error::Deserializer::new(parser, track))
    })
    .map_err(|error| Fault {
        line: error.location().map(|location| location.line() as usize),
        message: UserMessageFormatter.format_message(&error).into_owned(),
    })
}

fn from_json<T: DeserializeOwned>(text: &str, track: &mut Track) -> Result<T, Fault> {
    let mut parser = serde_json::Deserializer::from_str(text);
    T::deserialize(serde_path_to_error::Deserializer::new(&mut parser, track))
        .and_then(|value| parser.end().map(|()| value))
        .map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let mut message = error.to_string().trim_end_matches(&place).to_owned();
            if error.is_syntax() {
                message = format!("not valid JSON at column {}: {message}", error.column());
            }
            Fault { line: Some(error.line()), message }
        })
}

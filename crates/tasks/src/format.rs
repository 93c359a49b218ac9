//! From bytes in one of the text formats to a value, or to an error with its line and key.

use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_saphyr::{MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use crate::fault::Fault;
use crate::node::Node;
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
        Document::parse(self, bytes, origin, false)?.get()
    }
}

/// Text that is well-formed, whatever it means.
pub(crate) struct Document<'a> {
    text: Text<'a>,
    origin: &'a Origin,
    root: Node<'a>,
}

#[derive(Clone, Copy)]
struct Text<'a> {
    format: Format,
    text: &'a str,
    /// Whether YAML's `!degrees` and `!radians` are converted, rather than refused.
    has_angles: bool,
}

impl<'a> Document<'a> {
    /// Hands the one value of a file to `interpret`.
    pub(crate) fn read<T>(
        path: &Path,
        has_angles: bool,
        interpret: impl FnOnce(&Document) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let origin = Origin { file: path.into(), line: None };
        let (format, bytes) = read_whole(&origin, ".toml, .yaml or .json")?;
        interpret(&Document::parse(format, &bytes, &origin, has_angles)?)
    }

    fn parse(format: Format, bytes: &'a [u8], origin: &'a Origin, has_angles: bool) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::at(origin, format_args!("larger than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = Some(line_at(bytes, error.valid_up_to()));
            Error::at(&origin.or_line(line), "not UTF-8 text; save it as UTF-8")
        })?;
        let text = Text { format, text: text.trim_start_matches(BYTE_ORDER_MARK), has_angles };
        match text.feed(PhantomData) {
            Ok(root) => Ok(Self { text, origin, root }),
            Err(Complaint { line, message }) => Err(Error::at(&origin.or_line(line), message)),
        }
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.root.has_key(key)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(&self.root).map_err(|fault| self.place(&fault))
    }

    fn place(&self, fault: &Fault) -> Error {
        let line = self.text.feed(fault.locate()).err().and_then(|complaint| complaint.line);
        Error { origin: self.origin.or_line(line), key: fault.path(), message: fault.to_string() }
    }

    /// A fault of the whole document. `message` names the element.
    pub(crate) fn error(&self, message: String) -> Error {
        Error::at(self.origin, message)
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
struct Complaint {
    line: Option<usize>,
    message: String,
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

impl<'a> Text<'a> {
    fn feed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Complaint> {
        match self.format {
            Format::Toml => self.feed_toml(seed),
            Format::Yaml => self.feed_yaml(seed),
            Format::Json | Format::JsonLines => self.feed_json(seed),
        }
    }

    fn feed_toml<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Complaint> {
        toml::Deserializer::parse(self.text).and_then(|parser| seed.deserialize(parser)).map_err(|error| {
            let line = error.span().map(|span| line_at(self.text.as_bytes(), span.start));
            Complaint { line, message: error.message().to_owned() }
        })
    }

    fn feed_yaml<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Complaint> {
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_BYTES, max_events: MAX_BYTES },
            strict_booleans: true,
            // Dropping a tag such as `!degrees` would change what the number means.
            reject_unsupported_tags: true,
            angle_conversions: self.has_angles,
            non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
            with_snippet: false,
        };
        // ROS's tools end each message that they print with this line.
        let text = self.text.trim_end().strip_suffix("\n---").unwrap_or(self.text);
        serde_saphyr::with_deserializer_from_str_with_options(text, options, |parser| {
            seed.deserialize(parser)
        })
        .map_err(|error| Complaint {
            line: error.location().map(|location| location.line() as usize),
            message: UserMessageFormatter.format_message(&error).into_owned(),
        })
    }

    fn feed_json<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Complaint> {
        let mut parser = serde_json::Deserializer::from_str(self.text);
        seed.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let mut message = error.to_string().trim_end_matches(&place).to_owned();
            if error.is_syntax() {
                message = format!("not valid JSON at column {}: {message}", error.column());
            }
            Complaint { line: Some(error.line()), message }
        })
    }
}

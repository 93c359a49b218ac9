//! What the file readers share: bounded input, and text that knows its line numbers.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use crate::Error;

/// The size of the largest mesh or cloud file that is read, and of a cloud once it is unpacked.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: usize = 1 << 20;

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::NotAFile);
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge(metadata.len()));
    }
    Ok(fs::read(path)?)
}

/// Parses a whole word, or says that it is not `what`.
pub fn parse<T: FromStr>(word: &str, what: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("`{word:.40}` is not {what}"))
}

/// A file that begins with lines of text.
pub struct Headed<'a> {
    /// Trimmed, and without the last.
    pub header: Vec<String>,
    /// What follows the keyword on the header's last line.
    pub argument: String,
    pub body: &'a [u8],
}

impl<'a> Headed<'a> {
    /// Splits after the line that begins with `keyword`, and exactly one line ending.
    pub fn split(bytes: &'a [u8], keyword: &str) -> Result<Self, Error> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let (mut header, mut end) = (Vec::new(), 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            end += line.len();
            if end > MAX_HEADER_BYTES {
                break;
            }
            let line = String::from_utf8_lossy(line.trim_ascii());
            if line.split_ascii_whitespace().next() == Some(keyword) {
                let argument = line[keyword.len()..].trim_ascii().to_owned();
                return Ok(Self { header, argument, body: &bytes[end..] });
            }
            header.push(line.into_owned());
        }
        let limit = MAX_HEADER_BYTES >> 20;
        Err(Error::Header(format!(
            "it must end with a `{keyword}` line within {limit} MiB, and lines with LF or CRLF"
        )))
    }

    /// The lines of a text body that are not blank, with their numbers in the file.
    pub fn rows<'t>(&self, body: &'t str) -> impl Iterator<Item = (usize, &'t str)> + use<'t> {
        (self.header.len() + 2..).zip(body.lines()).filter(|(_, row)| !row.trim_ascii().is_empty())
    }
}

/// Refuses binary data past what a header declares. Writers do pad with zeros or end with a newline.
pub fn check_padding(rest: &[u8]) -> Result<(), Error> {
    if rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        return Ok(());
    }
    Err(Error::Data(format!("there are {} more bytes than the header declares", rest.len())))
}

/// For a line of text past what a header declares.
pub fn surplus_row(line: usize) -> Error {
    Error::Line { line, reason: "there are more rows than the header declares".into() }
}

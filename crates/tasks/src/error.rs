//! What is wrong with a file, and where.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A file, and a line of it where that is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The file, as it was named.
    pub file: Arc<Path>,
    /// Counted from 1.
    pub line: Option<usize>,
}

impl Origin {
    /// At `line`, unless it is at a line of a batch already.
    pub(crate) fn or_line(&self, line: Option<usize>) -> Self {
        Self { file: self.file.clone(), line: self.line.or(line) }
    }

    /// What an error begins with. Text that no file holds has no place to name.
    fn prefix(&self) -> String {
        if self.file.as_os_str().is_empty() { String::new() } else { format!("{self}: ") }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}

/// Why a file was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{}{message}", origin.prefix(), key.as_ref().map_or(String::new(), |key| format!("{key}: ")))]
pub struct Error {
    /// Where the fault is.
    pub origin: Origin,
    /// The path to the value at fault, such as `scene.objects[2].box`.
    pub key: Option<String>,
    /// The rule that is broken.
    pub message: String,
}

impl Error {
    /// A fault that belongs to no key.
    pub(crate) fn at(origin: &Origin, message: impl fmt::Display) -> Self {
        Self { origin: origin.clone(), key: None, message: message.to_string() }
    }
}

/// Says that `name` is not a known `kind` of thing, and suggests the nearest that is, or lists them.
pub fn unknown_name(kind: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const LONGEST_SHOWN: usize = 80;
    const MOST_LISTED: usize = 20;
    const LEAST_LIKENESS: f64 = 0.8;

    let shown: String = name.chars().take(LONGEST_SHOWN).collect();
    let lowered = shown.to_lowercase();
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let likeness = |other: &String| (strsim::jaro_winkler(&lowered, &other.to_lowercase()), other.clone());
    // Reversed, so that the first of equals wins.
    let hint = match known.iter().rev().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => "there are none".to_owned(),
        Some((likeness, nearest)) if likeness >= LEAST_LIKENESS || known.len() > MOST_LISTED => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
    };
    format!("unknown {kind} `{shown}`; {hint}")
}

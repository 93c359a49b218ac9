//! Why a trajectory could not be read or made.

use crate::{MAX_BYTES, MAX_POINTS};

/// Why a trajectory could not be read or made. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("more points than the limit of {MAX_POINTS}")]
    TooManyPoints,
    #[error("line {line}: {fault}")]
    Line { line: usize, fault: String },
    #[error("points[{index}]: {fault}")]
    Point { index: usize, fault: String },
    #[error("spline: {0}")]
    Spline(#[from] curves::Error),
    /// A result that says that its task was not solved.
    #[error("holds no trajectory: its status is `{0}`")]
    Unsolved(String),
    #[error("{0}")]
    Other(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// As much of a text from a file as suits a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}

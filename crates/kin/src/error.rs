//! Why a description or a request was refused.

use std::path::PathBuf;

/// Why a description or a request was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    /// A file could not be read as UTF-8 text.
    #[error("cannot read {}: {cause}", file.display())]
    Read { file: PathBuf, cause: std::io::Error },
    /// A URDF or SRDF breaks a rule. Lines count from 1.
    #[error("{}{reason}", place(file, *line))]
    Document { file: Option<PathBuf>, line: Option<u32>, reason: String },
    /// The model as a whole is unusable.
    #[error("the robot {reason}")]
    Model { reason: String },
    /// A link or a named frame is unknown or unusable.
    #[error("link `{name}` {reason}")]
    Link { name: String, reason: String },
    /// A joint is unknown, unusable, or cannot take the role or the value asked of it.
    #[error("joint `{name}` {reason}")]
    Joint { name: String, reason: String },
    /// An SRDF group is unknown or does not fit the model.
    #[error("group `{name}` {reason}")]
    Group { name: String, reason: String },
    /// A mesh's URI leads to no file.
    #[error("cannot find the mesh `{uri}`: {advice}{}", attempts(tried))]
    Mesh { uri: String, advice: &'static str, tried: Vec<PathBuf> },
    /// No folder is the ROS package of this name.
    #[error("cannot find the package `{name}`: {}{}", crate::mesh_path::ADD_PACKAGE, attempts(tried))]
    Package { name: String, tried: Vec<PathBuf> },
    /// An argument has the wrong size.
    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },
}

impl Error {
    pub(crate) fn link(name: &str, reason: impl Into<String>) -> Self {
        Self::Link { name: name.into(), reason: reason.into() }
    }

    pub(crate) fn joint(name: &str, reason: impl Into<String>) -> Self {
        Self::Joint { name: name.into(), reason: reason.into() }
    }

    pub(crate) fn group(name: &str, reason: impl Into<String>) -> Self {
        Self::Group { name: name.into(), reason: reason.into() }
    }
}

fn place(file: &Option<PathBuf>, line: Option<u32>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("{}:{line}: ", file.display()),
        (Some(file), None) => format!("{}: ", file.display()),
        (None, Some(line)) => format!("line {line}: "),
        (None, None) => String::new(),
    }
}

fn attempts(tried: &[PathBuf]) -> String {
    let paths: Vec<_> = tried.iter().map(|path| path.to_string_lossy()).collect();
    if paths.is_empty() { String::new() } else { format!("; tried {}", paths.join(", ")) }
}

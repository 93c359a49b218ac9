//! Why a library cannot be built, read or used.

use std::io;

use super::store::{FORMAT_VERSION, MOST_BYTES};

/// Why a library cannot be built, read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// An option, a range or an example cannot be used.
    #[error("{0}")]
    Options(String),
    /// A build found nowhere to put a node.
    #[error(
        "the robot collides in every state that was tried: check the scene, the margins and any fixed joint"
    )]
    NoRoom,
    /// The file cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not begin as a library does.
    #[error("it is not a frame library")]
    NotALibrary,
    /// It is past the limit.
    #[error("a frame library may have at most {MOST_BYTES} bytes, not {0}")]
    TooLarge(u64),
    /// Another release wrote it.
    #[error("the frame library has format version {0}, and this release reads version {FORMAT_VERSION}")]
    Version(u32),
    /// It is not as it was written.
    #[error("the frame library is damaged: {0}")]
    Damaged(String),
    /// With the first difference.
    #[error("the frame library is for another robot: {0}")]
    OtherRobot(String),
}

//! The `adapt` job: a taught motion, replayed in a new situation.

mod request;

use crate::{Cell, Failure};
pub use request::{AdaptRequest, Adapted, Demonstration, Minimize};

impl Cell {
    /// Moves a taught motion to new ends and around obstacles, keeping its shape, and certifies it.
    pub fn adapt(&self, _request: &AdaptRequest) -> Result<Adapted, Failure> {
        Err(Failure::Invalid("`adapt` is not built yet".into()))
    }
}

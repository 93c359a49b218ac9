//! Finds and shortens paths through a box-bounded space, asking about sixteen states at a time.
//!
//! It knows nothing of robots: a [`Validity`] says which states are free. Edges are sampled, so a path
//! is a proposal, unless [`Validity::confirm`] proves each edge.

mod connect;
mod edges;
mod path;
mod shorten;
mod tree;

pub use connect::Connect;
pub use edges::{Space, Validity};
pub use path::Path;
pub use shorten::shorten;

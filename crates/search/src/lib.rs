//! Finds and shortens paths through a box-bounded space, asking about sixteen states at a time.
//!
//! It knows nothing of robots: a [`Validity`] says which states are free. Edges are sampled, so a path
//! is a proposal, unless [`Validity::confirm`] proves each edge. [`Connect`] searches from scratch, and a
//! [`Roadmap`] reuses a graph.

mod connect;
mod edges;
mod nearby;
mod path;
mod roadmap;
mod route;
mod shorten;
mod tree;
mod validity;

pub use connect::Connect;
pub use edges::{Space, interpolate, place, weighted_distance};
pub use nearby::Nearby;
pub use path::Path;
pub use roadmap::{Roadmap, main_part};
pub use shorten::{move_corners, shorten};
pub use validity::{Validity, Wanted};

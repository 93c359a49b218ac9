#![doc = include_str!("../README.md")]

mod fold;
mod gaussian;
mod settings;
mod solver;

pub use problem::{self, Error, Outcome, Stop};
pub use settings::CmaEsSettings;
pub use solver::CmaEs;

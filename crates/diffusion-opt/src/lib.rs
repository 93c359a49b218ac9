#![doc = include_str!("../README.md")]

mod mppi;
mod sampling;

pub use mppi::{Mppi, MppiSettings};
pub use problem::{self, Error, Outcome, Stop};

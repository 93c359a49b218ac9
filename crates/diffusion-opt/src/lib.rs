#![doc = include_str!("../README.md")]

mod diffusion;
mod mppi;
mod sampling;

pub use diffusion::{Diffusion, DiffusionSettings};
pub use mppi::{Mppi, MppiSettings};
pub use problem::{self, Error, Outcome, Stop};

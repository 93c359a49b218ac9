#![doc = include_str!("../README.md")]

mod closure;
mod crowding;
mod hypervolume;
mod population;
mod settings;
mod solver;
mod sorting;
mod staircase;
mod survival;
mod table;
mod variation;

pub use closure::{Closure, from_fn, minimize};
pub use crowding::{crowding, thin};
pub use hypervolume::hypervolume;
pub use population::{Individual, Population};
pub use problem::{self, Bounds, Error, MultiObjective, Outcome, Stop};
pub use settings::Nsga2Settings;
pub use solver::{Nsga2, Solution};
pub use sorting::non_dominated;

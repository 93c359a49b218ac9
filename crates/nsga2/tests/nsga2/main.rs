//! The solver, and the functions on sets of objectives against their definitions.

mod input;
mod sets;
mod solver;

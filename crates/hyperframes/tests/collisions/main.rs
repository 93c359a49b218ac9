//! Every query against parry's own distances between its own shapes.

mod cells;
mod faults;
mod input;
mod motions;
mod penalty;
mod proof;
mod reference;
mod robots;
mod screening;
mod shapes;
mod standing;

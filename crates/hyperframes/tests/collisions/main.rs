//! Every query against parry's own distances between its own shapes.

mod cells;
mod clouds;
mod faults;
mod frames;
mod input;
mod meshes;
mod motions;
mod penalty;
mod proof;
mod reference;
mod robots;
mod screening;
mod shapes;
mod standing;
mod states;

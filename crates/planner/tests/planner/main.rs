//! The planner, through its public interface.

mod adapt;
mod certifier;
mod common;
mod files;
mod files_batch;
mod follow;
mod frames;
mod ik;
mod pareto;
mod plan;
mod programs;
mod terms;
mod workcell;

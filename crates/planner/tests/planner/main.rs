//! The planner, through its public interface.

mod files;
mod files_batch;

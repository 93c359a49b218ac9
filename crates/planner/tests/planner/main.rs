//! The planner, through its public interface.

mod certifier;
mod files;
mod files_batch;

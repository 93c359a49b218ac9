//! Seeded random tasks for every job, bad input among them, and a dense check of every `ok`.
//!
//! Tasks go to the planner as text, and the text of its result is what is judged. The check has its own
//! reading of tasks and URDFs, kinematics, dynamics and splines, and asks parry for distances.

mod dice;
mod generate;
mod json;
mod judge;
mod kind;
mod model;
mod run;
mod tally;
mod trial;

pub use generate::BLOCK;
pub use judge::{STEP, judge};
pub use kind::Kind;
pub use run::{Options, run};
pub use tally::{Row, Tally};
pub use trial::Outcome;

//! The `pareto` job: the trade-offs of time, energy and jerk through waypoints.

mod request;

use crate::{Cell, Failure};
pub use request::{Choice, Encoding, Front, FrontMember, ParetoRequest, Preference, SavedMember, Waypoint};

impl Cell {
    /// Finds the front of smooth motions through waypoints, certifies every member, and chooses one.
    pub fn pareto(&self, _request: &ParetoRequest) -> Result<Front, Failure> {
        Err(Failure::Invalid("`pareto` is not built yet".into()))
    }

    /// Chooses from a saved front without searching. Its members are proven again, in this cell.
    pub fn choose_again(&self, _request: &ParetoRequest, _saved: Vec<SavedMember>) -> Result<Front, Failure> {
        Err(Failure::Invalid("`pareto` is not built yet".into()))
    }
}

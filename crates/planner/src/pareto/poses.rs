//! Joint values for pose waypoints, on one branch of the inverse kinematics.

use super::{Job, Waypoint, waypoint_name};
use crate::certificate::Station;
use crate::failure::unsolved;
use crate::ik::Solver;
use crate::joints::{differ, squared_distance};
use crate::{Failure, IkRequest};

/// How many solutions of a first pose are each followed to the end.
const BRANCHES: usize = 8;
/// A step this large in some joint, where nothing was found by descent from the row before, is noted.
const LEAP: f64 = 1.0;

/// A row of joint values for each waypoint so far.
struct Branch {
    rows: Vec<Vec<f64>>,
    /// The waypoints that could be reached only by leaving the branch.
    leaps: Vec<usize>,
}

impl Job<'_> {
    /// A row for each waypoint. Unless `start` settles it, a first pose takes the solution from which the
    /// joints then move least, since another may run into a limit further on.
    pub(super) fn rows(&self, notes: &mut Vec<String>) -> Result<Vec<Vec<f64>>, Failure> {
        let firsts = match &self.request.start {
            Some(start) => vec![self.next_row(0, start)?.0],
            None => {
                let given = self.stations.iter().find_map(|station| match station {
                    Station::Joints(joints) => Some(&joints[..]),
                    Station::Pose(_) => None,
                });
                self.solutions(0, given, BRANCHES)?
            }
        };
        let cost = |branch: &Result<Branch, Failure>| match branch {
            Ok(Branch { rows, .. }) => rows.windows(2).map(|pair| squared_distance(&pair[0], &pair[1])).sum(),
            Err(_) => f64::INFINITY,
        };
        let branches = firsts.into_iter().map(|first| self.follow_branch(first));
        let best = branches.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let Branch { rows, leaps } = best.ok_or_else(|| unsolved("the first pose has no solution"))??;
        notes.extend(leaps.into_iter().map(|index| {
            format!(
                "{}: no solution lies near the one before, so the arm changes its posture",
                waypoint_name(index)
            )
        }));
        Ok(rows)
    }

    fn follow_branch(&self, first: Vec<f64>) -> Result<Branch, Failure> {
        let mut branch = Branch { rows: vec![first], leaps: Vec::new() };
        for index in 1..self.stations.len() {
            let (row, is_leap) = self.next_row(index, &branch.rows[index - 1])?;
            branch.rows.push(row);
            branch.leaps.extend(is_leap.then_some(index));
        }
        Ok(branch)
    }

    /// The row for a waypoint that is nearest to `before`, and whether it is on another branch.
    fn next_row(&self, index: usize, before: &[f64]) -> Result<(Vec<f64>, bool), Failure> {
        let target = match &self.stations[index] {
            Station::Joints(joints) => return Ok((joints.clone(), false)),
            Station::Pose(target) => target,
        };
        let mut descent = before.to_vec();
        self.robot.limits.bounds().clip(&mut descent);
        let is_usable = Solver::polish(self.robot, target, &mut descent).is_within_tolerance()
            && self.cell.checker().admit_end(&descent, false).is_ok();
        if is_usable && !differ(&descent, before, LEAP) {
            return Ok((descent, false));
        }
        let mut rows = self
            .solutions(index, Some(before), BRANCHES)
            .or_else(|failure| if is_usable { Ok(Vec::new()) } else { Err(failure) })?;
        rows.extend(is_usable.then_some(descent));
        rows.sort_by(|a, b| squared_distance(a, before).total_cmp(&squared_distance(b, before)));
        let is_leap = index > 0 && !is_usable && differ(&rows[0], before, LEAP);
        Ok((rows.swap_remove(0), is_leap))
    }

    /// From one to `most` rows that meet a waypoint.
    fn solutions(&self, index: usize, near: Option<&[f64]>, most: usize) -> Result<Vec<Vec<f64>>, Failure> {
        let Waypoint::Pose(pose) = &self.request.waypoints[index] else {
            return Ok(vec![self.next_row(index, &[])?.0]);
        };
        let (start, seed) = (near.map(<[f64]>::to_vec), self.request.seed);
        let found = self.cell.ik(&IkRequest { start, solutions: most, seed, ..IkRequest::new(pose.clone()) });
        found.map(|found| found.solutions).map_err(|failure| failure.within(waypoint_name(index)))
    }
}

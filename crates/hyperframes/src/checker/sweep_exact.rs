//! The swept proof's last word, on the solids themselves.
//!
//! Over an interval, a convex piece stays within its sag of the convex hull of its two end poses.
//! Where that hull is too near, either the interval or a mesh's piece is split.

use lanes::{LANES, Pose, Vec3, set_lanes};

use super::suspects::{Other, Solids};
use super::sweep::{Clearance, INTERVALS, Violation};
use super::{Checker, Proximity, TOUCHING};
use crate::exact::{Couple, Goal};
use crate::motion::Motion;
use crate::robot::Pace;

/// After this many halvings of an interval, a hull is split instead; after the most, the proof fails.
const HALVINGS_PER_HULL: u32 = 5;
const MOST_HALVINGS: u32 = 24;

/// What stays the same while one pair of solids is proven.
struct Case<'a, M> {
    motion: &'a M,
    solids: Solids,
    pace: Pace,
    margin: f64,
    /// The distance to prove if it is there: at least the margin.
    wanted: f64,
    /// The least that was proven.
    proven: f64,
}

#[derive(Clone, Copy)]
struct Interval {
    times: [f64; 2],
    /// The mover in the other's frame, at those times.
    poses: [Pose<f64>; 2],
    halvings: u32,
}

impl Checker<'_> {
    /// Proves the intervals next to each suspect's lanes. `times` are those of the lanes.
    pub(super) fn sweep_solids(
        &mut self,
        motion: &impl Motion,
        times: &[f64; LANES],
        clearance: &mut Clearance,
    ) -> Result<(), Violation> {
        self.sweep.posed = 0;
        // The deepest is the likeliest to fail.
        self.suspects.0.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        for index in 0..self.suspects.0.len() {
            let suspect = self.suspects.0[index];
            let (solids, pair) = (suspect.solids, self.exact.pair(suspect.solids));
            let body = self.robot.solids[solids.0].body;
            let chain = match solids.1 {
                Other::Object(_) => &self.robot.bodies[body].chain,
                Other::Solid(other) => self.robot.chain_between(body, self.robot.solids[other].body),
            };
            let margin = self.rules.margin(pair);
            let wanted = clearance.wanted(pair, margin);
            let mut case = Case {
                motion,
                solids,
                pace: chain.pace(&self.sweep.bounds),
                margin,
                wanted,
                proven: f64::INFINITY,
            };
            let couple = self.exact.couple(solids);
            let mut away = None;
            for first in set_lanes((suspect.lanes | suspect.lanes >> 1) & ((1 << INTERVALS) - 1)) {
                let poses = [first, first + 1].map(|lane| self.sample_pose(&case, lane, times[lane]));
                let interval = Interval { times: [times[first], times[first + 1]], poses, halvings: 0 };
                self.clear(&mut case, couple, &interval, away.get_or_insert_with(|| couple.away(&poses[0])))?;
            }
            // The far ends of these intervals were not suspects, which vouches for the other intervals there.
            clearance.lower_to(case.proven, pair);
        }
        Ok(())
    }

    fn sample_pose(&mut self, case: &Case<impl Motion>, lane: usize, time: f64) -> Pose<f64> {
        let bodies = self.robot.bodies.len();
        if self.sweep.poses.is_empty() {
            self.sweep.poses.resize(LANES * bodies, Pose::default());
        }
        let poses = &mut self.sweep.poses[lane * bodies..][..bodies];
        if self.sweep.posed & 1 << lane == 0 {
            self.sweep.posed |= 1 << lane;
            case.motion.position(time, &mut self.exact.joints);
            self.robot.tree.forward::<f64>((), &self.exact.joints, poses);
        }
        self.exact.relative(poses, case.solids)
    }

    fn clear(
        &mut self,
        case: &mut Case<impl Motion>,
        couple: Couple,
        interval: &Interval,
        away: &mut Vec3<f64>,
    ) -> Result<(), Violation> {
        self.sweep.work_left = self.sweep.work_left.checked_sub(1).ok_or(Violation::Unbounded)?;
        let [from, to] = interval.times;
        let sag = case.pace.sag(to - from);
        if let Some(parts) = couple.open(&interval.poses, case.wanted + sag) {
            for (least, part) in parts {
                if least - sag < case.wanted {
                    self.clear(case, part, interval, away)?;
                }
            }
            // What was passed over is at least as far as was wanted then, and that only falls.
            case.proven = case.proven.min(case.wanted);
            return Ok(());
        }
        let swept = couple.gap(&interval.poses, away, Goal::side_of(case.wanted + sag)).lower - sag;
        if swept >= case.wanted {
            case.proven = case.proven.min(swept);
            return Ok(());
        }
        let time = (from + to) / 2.0;
        self.exact.follow(case.motion, time)?;
        self.exact.place();
        let pose = self.exact.relative(&self.exact.poses, case.solids);
        if couple.is_exact() {
            // Ask for no more than half of the room that is really there.
            let goal = Goal { above: 2.0 * case.wanted - case.margin, below: case.margin };
            let standing = couple.gap(&[pose], away, goal);
            if standing.lower < case.margin || interval.halvings >= MOST_HALVINGS {
                return Err(self.too_near(time, case.solids, standing.upper));
            }
            case.wanted = case.wanted.min((standing.lower + case.margin) / 2.0);
        } else if interval.halvings >= HALVINGS_PER_HULL
            || couple.gap(&[pose], away, Goal::side_of(case.wanted)).lower < case.wanted
        {
            return couple
                .split(&pose, *away)
                .try_for_each(|part| self.clear(case, part, interval, &mut away.clone()));
        }
        let halvings = interval.halvings + 1;
        self.clear(
            case,
            couple,
            &Interval { times: [from, time], poses: [interval.poses[0], pose], halvings },
            away,
        )?;
        self.clear(
            case,
            couple,
            &Interval { times: [time, to], poses: [pose, interval.poses[1]], halvings },
            away,
        )
    }

    /// The violation by two solids that are at most `distance` apart where the robot was last placed.
    pub(super) fn too_near(&self, at: f64, mut solids: Solids, mut distance: f64) -> Violation {
        // The proof stops at the first two pieces that are too near, which need not be the nearest.
        let pair = self.exact.pair(solids);
        for other in self.exact.solids_of(pair) {
            if distance < TOUCHING {
                break;
            }
            let found = self.exact.distance(other, Goal { above: distance, below: TOUCHING });
            if found < distance {
                (solids, distance) = (other, found);
            }
        }
        let distance = if distance < TOUCHING { -self.exact.overlap_depth(solids) } else { distance };
        Violation::TooNear { at, proximity: Proximity { pair, distance } }
    }
}

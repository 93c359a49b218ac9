//! Testing a limb's frames and graph on samples that they were not made from.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Limb;
use super::workshop::{Stream, Workshop};

/// How many points of the boundary are tested, and how many ends if none that were held out is free.
const SAMPLES: usize = 512;
/// With fewer of the likely ends in sight, searches for a way to the graph make up the slowest queries.
const ENOUGH_IN_SIGHT: f32 = 0.9;
/// The share of the boundary that counts as all of it.
const FULL_COVERAGE: f32 = 0.95;
/// The region at a joint's limit is this share of its range.
const LIMIT_SHARE: f32 = 0.05;

/// How well a limb's frames and graph fit their cell. Shares are from 0 to 1, and lengths in metres.
///
/// It says how much help to expect. No result is less safe for a library that falls short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    /// The share of likely ends that see a node of the graph, and so need no search.
    pub ends_in_sight: f32,
    /// The share of the boundary near the graph that is within a frame's radius.
    pub coverage: f32,
    /// The median of the frames' residuals.
    pub median_residual: f32,
    /// The greatest.
    pub worst_residual: f32,
    /// What each should be within: half the margin, or half the cover's excess if that is more.
    pub tolerance: f32,
    /// The share of the frames that are.
    pub within_tolerance: f32,
    /// The share of the states on the free side of a frame, within its radius, that collide.
    pub leak_rate: f32,
    /// The lower and the upper end of each joint's range.
    pub limit_regions: Vec<LimitRegion>,
}

/// The last twentieth of a joint's range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitRegion {
    /// Among the robot's planned joints.
    pub joint: usize,
    /// Which end.
    pub is_upper: bool,
    /// Whether the test met an obstacle's boundary there.
    pub has_boundary: bool,
    /// How many frames have their centre there.
    pub frames: usize,
}

impl Acceptance {
    /// Whether at least 90% of the likely ends see the graph. This is the verdict: with the default options,
    /// queries use the graph alone.
    pub fn is_accepted(&self) -> bool {
        self.ends_in_sight >= ENOUGH_IN_SIGHT
    }

    /// Whether at least 95% of the boundary is covered.
    pub fn is_covered(&self) -> bool {
        self.coverage >= FULL_COVERAGE
    }

    /// Whether every residual is within the tolerance.
    pub fn is_accurate(&self) -> bool {
        self.worst_residual <= self.tolerance
    }

    /// The regions at joint limits that have a boundary and no frame.
    pub fn bare_limits(&self) -> impl Iterator<Item = &LimitRegion> {
        self.limit_regions.iter().filter(|region| region.has_boundary && region.frames == 0)
    }
}

/// The share of some verdicts that are true, or `otherwise` if there are none.
fn share(verdicts: impl Iterator<Item = bool>, otherwise: f32) -> f32 {
    let (all, yes) = verdicts.fold((0, 0), |(all, yes), verdict| (all + 1, yes + usize::from(verdict)));
    if all == 0 { otherwise } else { yes as f32 / all as f32 }
}

impl Workshop<'_> {
    pub(super) fn accept(&self, limb: &Limb) -> Acceptance {
        let (origins, frames): (Vec<_>, _) = (limb.nodes().collect(), limb.frames());
        let tests = self.each(&[(); SAMPLES], |space, unit, ()| {
            let (fitter, random) = (&mut self.fitter(space), &mut self.random(Stream::Acceptance, unit));
            let leaks = frames.get(unit * frames.len() / SAMPLES).map(|frame| {
                let reach = frame.radius * random.random::<f32>().powf(1.0 / self.joints.len() as f32);
                let offset = fitter.direction(random) * reach;
                let side = offset.iter().zip(&frame.normal).map(|(a, b)| a * b).sum::<f32>().signum();
                let state = fitter.moved(&frame.centre, &(offset * side));
                !fitter.limb.is_free(&state)
            });
            (self.contact(fitter, &origins, unit, random).map(|contact| contact.state), leaks)
        });
        let contacts: Vec<_> = tests.iter().filter_map(|test| test.0.as_ref()).collect();
        let mut ends = limb.stored.held_out.clone();
        self.with_limb(|space| ends.retain(|end| self.is_in_range(end) && space.is_free(end)));
        if ends.is_empty() {
            ends = self.random_states(SAMPLES, &mut self.random(Stream::Acceptance, SAMPLES));
        }
        let in_sight = self.each(&ends, |space, _, end| limb.roadmap.is_in_sight(&self.space, end, space));
        let mut residuals: Vec<_> = frames.iter().map(|frame| frame.residual).collect();
        residuals.sort_by(f32::total_cmp);
        let tolerance = self.with_limb(|space| self.fitter(space).tolerance());
        let region = |index: usize| {
            let (joint, is_upper) = (index / 2, index % 2 == 1);
            let (lower, upper) = (self.space.lower[joint], self.space.upper[joint]);
            let holds = |state: &[f32]| {
                (if is_upper { upper - state[joint] } else { state[joint] - lower })
                    <= LIMIT_SHARE * (upper - lower)
            };
            LimitRegion {
                joint: self.joints[joint],
                is_upper,
                has_boundary: contacts.iter().any(|state| holds(state)),
                frames: frames.iter().filter(|frame| holds(&frame.centre)).count(),
            }
        };
        let covered = contacts.iter().map(|state| limb.frames_at(state).next().is_some());
        Acceptance {
            ends_in_sight: share(in_sight.into_iter(), 0.0),
            // Without nodes, the boundary has not been looked for.
            coverage: share(covered, if origins.is_empty() { 0.0 } else { 1.0 }),
            median_residual: residuals.get(residuals.len() / 2).copied().unwrap_or(0.0),
            worst_residual: residuals.last().copied().unwrap_or(0.0),
            within_tolerance: share(residuals.iter().map(|&residual| residual <= tolerance), 1.0),
            leak_rate: share(tests.iter().filter_map(|test| test.1), 0.0),
            limit_regions: (0..2 * self.joints.len()).map(region).collect(),
            tolerance,
        }
    }
}

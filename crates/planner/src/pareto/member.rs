//! From a spline to a member of the front: its proof, and its objectives.

use curves::BSpline;
use hyperframes::Checker;
use kin::DynamicsScratch;
use lanes::{WIDE_LANES, WideBlock};

use super::polynomial::GAUSS;
use super::{FrontMember, Job, SavedMember, unsolved};
use crate::certificate::{Demands, Refusal, Via, certify_against, time_scale, torque_time_scale};
use crate::terms::Terms;
use crate::{Failure, Robot};

/// Torque samples for each piece, and the factors on time that allow for what lies between them.
const TORQUE_SAMPLES: usize = 32;
const RESERVES: [f64; 4] = [1.0, 1.0005, 1.005, 1.05];
/// Energy is integrated over parts in which no joint travels farther than this, and at least this many of
/// them to a piece and to a motion.
const PART_TRAVEL: f64 = 0.25;
const LEAST_PARTS: (usize, usize) = (2, 12);
const MOST_PARTS: usize = 4096;

/// A spline, and when it passes each waypoint.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) spline: BSpline,
    pub(super) times: Vec<f64>,
    pub(super) segment_seconds: Option<[f64; 2]>,
}

impl Candidate {
    pub(super) fn slow(&mut self, factor: f64) -> Result<(), Refusal> {
        self.times.iter_mut().for_each(|time| *time *= factor);
        self.spline
            .scale_time(factor)
            .map_err(|error| Refusal::Other(format!("the motion cannot be timed: {error}")))
    }
}

impl Job<'_> {
    /// `checker` has the margins for the candidate's ends.
    pub(super) fn prove(&self, checker: &mut Checker, candidate: &Candidate) -> Result<FrontMember, Refusal> {
        let Candidate { spline, times, segment_seconds } = candidate.clone();
        let via = Via { stations: self.stations.clone(), times: times.clone(), segment_seconds };
        let (start, terms) = (spline.evaluate(0.0, 0), Terms { via: Some(via), ..Terms::default() });
        let demands = Demands { start: Some(&start), goals: &[], is_result: true, terms: &terms };
        let motion = certify_against(self.robot, checker, demands, spline)?;
        let [energy, jerk] = integrals(self.robot, motion.spline());
        Ok(FrontMember {
            motion,
            energy: self.robot.tree().has_inertia().then_some(energy),
            jerk,
            waypoint_times: times,
        })
    }

    /// As [`Self::prove`], slowing the candidate if something peaks between the samples that timed it.
    pub(super) fn prove_slowing(
        &self,
        checker: &mut Checker,
        candidate: &mut Candidate,
    ) -> Result<FrontMember, Refusal> {
        for reserve in RESERVES {
            let scale = match self.prove(checker, candidate) {
                Err(Refusal::Breaks(fault)) if fault.condition == "effort" => {
                    let Ok(scale) = torque_time_scale(self.robot, &candidate.spline, TORQUE_SAMPLES) else {
                        return Err(Refusal::Breaks(fault));
                    };
                    scale * 1.0001
                }
                Err(refusal) if refusal.is_too_fast() => time_scale(self.robot, &candidate.spline),
                outcome => return outcome,
            };
            candidate.slow(scale.max(1.0) * reserve)?;
        }
        self.prove(checker, candidate)
    }

    /// The one member of a front whose waypoints are all at `q`.
    pub(super) fn stand_still(&self, q: &[f64]) -> Result<FrontMember, Failure> {
        let spline = BSpline::constant(self.request.degree, q).map_err(unsolved)?;
        self.prove_saved(SavedMember { spline, waypoint_times: vec![0.0; self.stations.len()] })
    }

    pub(super) fn prove_saved(
        &self,
        SavedMember { spline, waypoint_times }: SavedMember,
    ) -> Result<FrontMember, Failure> {
        let (joints, times) = (spline.dimension(), waypoint_times.len());
        if (joints, times) != (self.robot.dof(), self.stations.len()) {
            return Err(Failure::Invalid(format!(
                "it has {joints} joints and {times} waypoint times, and the task has {} and {}",
                self.robot.dof(),
                self.stations.len()
            )));
        }
        let mut checker = self.checker([&spline.evaluate(f64::MIN, 0), &spline.evaluate(f64::MAX, 0)]);
        let candidate =
            Candidate { spline, times: waypoint_times, segment_seconds: self.request.segment_seconds };
        self.prove(&mut checker, &candidate).map_err(|refusal| unsolved(refusal.reason(&checker)))
    }
}

/// ∫Στ²dt and ∫Σj²dt, by Gauss quadrature with the nodes across lanes.
pub(crate) fn integrals(robot: &Robot, spline: &BSpline) -> [f64; 2] {
    let (pieces, dof) = (spline.pieces(), robot.dof());
    let (mut row, mut nodes) = (vec![0.0; dof], Vec::new());
    // Five nodes are exact for the jerk up to degree 7. A saved spline may have a higher one.
    let least =
        LEAST_PARTS.0.max(LEAST_PARTS.1.div_ceil(pieces.len())) * if spline.degree() > 7 { 4 } else { 1 };
    for (piece, ends) in pieces.breaks().windows(2).enumerate() {
        pieces.magnitude_bounds(piece, ends[0], ends[1], 1, &mut row);
        let travel = (ends[1] - ends[0]) * row.iter().copied().fold(0.0, f64::max);
        let parts = ((travel / PART_TRAVEL).ceil() as usize).clamp(least, MOST_PARTS);
        let width = (ends[1] - ends[0]) / parts as f64;
        let node = |part: usize, (place, weight): (f64, f64)| {
            (piece, ends[0] + width * (part as f64 + place), width * weight)
        };
        nodes.extend((0..parts).flat_map(|part| GAUSS.map(|rule| node(part, rule))));
    }
    let mut states: [_; 4] = std::array::from_fn(|_| vec![WideBlock::default(); dof]);
    let (mut torques, mut scratch) = (states[0].clone(), DynamicsScratch::new(robot.tree()));
    let (mut energy, mut jerk) = (0.0, 0.0);
    for nodes in nodes.chunks(WIDE_LANES) {
        for (lane, &(piece, time, _)) in nodes.iter().enumerate() {
            for (order, state) in states.iter_mut().enumerate() {
                pieces.evaluate_into(piece, time, order, &mut row);
                state.iter_mut().zip(&row).for_each(|(block, &value)| block[lane] = value);
            }
        }
        let [q, v, a, j] = &states;
        robot.tree().wide_torques([q, v, a], &mut scratch, &mut torques);
        for (lane, &(_, _, weight)) in nodes.iter().enumerate() {
            for joint in 0..dof {
                energy += weight * (torques[joint][lane] + robot.friction(joint, v[joint][lane])).powi(2);
                jerk += weight * j[joint][lane].powi(2);
            }
        }
    }
    [energy, jerk]
}

//! From a spline to a member of the front: its proof, and its objectives.

use curves::BSpline;
use hyperframes::Checker;

use crate::failure::unsolved;

use super::{FrontMember, Job, SavedMember};
use crate::Failure;
use crate::certificate::{Demands, Refusal, Via, certify_against};
use crate::integrals::integrals;
use crate::pace::{FINE_SAMPLES, time_scale, torque_time_scale};
use crate::terms::Terms;

/// The factors on time that allow for what lies between the samples of torque.
const RESERVES: [f64; 4] = [1.0, 1.0005, 1.005, 1.05];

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
        Ok(self.spline.scale_time(factor)?)
    }
}

impl Job<'_> {
    pub(super) fn via(&self, times: Vec<f64>, segment_seconds: Option<[f64; 2]>) -> Via {
        Via { stations: self.stations.clone(), links: self.links.clone(), times, segment_seconds }
    }

    /// `checker` has the margins for the candidate's ends.
    pub(super) fn prove(&self, checker: &mut Checker, candidate: &Candidate) -> Result<FrontMember, Refusal> {
        let Candidate { spline, times, segment_seconds } = candidate.clone();
        let via = self.via(times.clone(), segment_seconds);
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
                    let Ok(scale) = torque_time_scale(self.robot, &candidate.spline, FINE_SAMPLES) else {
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
        self.prove(&mut checker, &candidate).map_err(|refusal| refusal.failure(&checker))
    }
}

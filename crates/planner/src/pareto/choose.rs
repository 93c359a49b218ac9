//! Choosing the member to run.

use super::{Choice, Front, FrontMember, Preference};
use crate::Failure;

/// Of the objectives, in their order.
pub(super) const CAP_KEYS: [&str; 3] = ["max_duration", "max_energy", "max_jerk"];

impl FrontMember {
    /// Duration, energy and jerk. Without inertias, the energy is 0.
    pub fn objectives(&self) -> [f64; 3] {
        [self.motion.duration(), self.energy.unwrap_or(0.0), self.jerk]
    }
}

impl Choice {
    pub(super) fn caps(&self) -> [Option<f64>; 3] {
        [self.max_duration, self.max_energy, self.max_jerk]
    }

    pub(super) fn check(&self, has_energy: bool) -> Result<(), Failure> {
        let invalid = |reason: String| Err(Failure::Invalid(format!("choose: {reason}")));
        for (key, cap) in CAP_KEYS.into_iter().zip(self.caps()) {
            if let Some(cap) = cap.filter(|cap| cap.is_nan() || *cap < 0.0) {
                return invalid(format!("{key} must be 0 or more, not {cap}"));
            }
        }
        let needs_energy = match self.prefer {
            Preference::Weights(weights) => {
                let total: f64 = weights.iter().sum();
                if !(weights.iter().all(|&weight| weight >= 0.0) && total > 0.0 && total.is_finite()) {
                    return invalid(format!(
                        "weights must be finite, 0 or more, and not all 0, not {weights:?}"
                    ));
                }
                weights[1] == total
            }
            prefer => prefer == Preference::LeastEnergy,
        };
        if (needs_energy || self.max_energy.is_some()) && !has_energy {
            return invalid("the robot's URDF has no inertias, so there is no energy to choose by".into());
        }
        Ok(())
    }

    /// The index of the preferred member among those within the caps. Of equals, it is the first.
    pub fn pick(&self, members: &[FrontMember]) -> Result<usize, Failure> {
        self.check(members.iter().all(|member| member.energy.is_some()))?;
        let objectives: Vec<_> = members.iter().map(FrontMember::objectives).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            objectives.iter().copied().reduce(|a, b| [0, 1, 2].map(|axis| pick(a[axis], b[axis])))
        };
        let (Some(best), Some(worst)) = (extreme(f64::min), extreme(f64::max)) else {
            return Err(Failure::Invalid("choose: the front has no members".into()));
        };
        let score = |index: usize| {
            let range = |axis: usize| (worst[axis] - best[axis]).max(f64::MIN_POSITIVE);
            let shares = [0, 1, 2].map(|axis| (objectives[index][axis] - best[axis]) / range(axis));
            match self.prefer {
                Preference::Fastest => shares[0],
                Preference::LeastEnergy => shares[1],
                Preference::Smoothest => shares[2],
                Preference::Knee => shares.iter().map(|share| share * share).sum(),
                Preference::Weights(weights) => weights.iter().zip(shares).map(|(a, b)| a * b).sum(),
            }
        };
        let caps = self.caps();
        let is_within =
            |&index: &usize| (0..3).all(|axis| caps[axis].is_none_or(|cap| objectives[index][axis] <= cap));
        (0..members.len()).filter(is_within).min_by(|&a, &b| score(a).total_cmp(&score(b))).ok_or_else(|| {
            let stated = |axis: usize| {
                caps[axis]
                    .map(|cap| format!("{} = {cap} (the front's least is {:.4})", CAP_KEYS[axis], best[axis]))
            };
            let stated: Vec<_> = (0..3).filter_map(stated).collect();
            Failure::NoSolution(format!("choose: no member is within {}", stated.join(" and ")))
        })
    }
}

impl Front {
    /// Makes another choice among the members, and returns it. After an error, the old choice stands.
    pub fn choose(&mut self, choice: &Choice) -> Result<&FrontMember, Failure> {
        self.chosen = choice.pick(&self.members)?;
        Ok(&self.members[self.chosen])
    }
}

//! A curved motion, and the proof's verdict on any motion.

use hyperframes::{Checker, Clearance, Motion, Scene, Violation};
use rand::RngExt;

use crate::robots::Rig;
use crate::shapes::Random;

/// Each joint follows `start + slope t + amplitude sin(rate t)`.
#[derive(Debug)]
pub struct Wave {
    pub end: f64,
    pub joints: Vec<[f64; 4]>,
}

impl Wave {
    /// A third are straight, a third bend, and a third swing to and fro.
    pub fn random(rig: &Rig, random: &mut Random) -> Self {
        let end = 10f64.powf(random.random_range(-2.0..2.0));
        let (swing, phase) = [(0.0, 0.0), (0.3, 4.0), (0.08, 25.0)][random.random_range(0..3)];
        let [start, goal, other] = std::array::from_fn(|_| rig.random_state(random));
        let joint = |index: usize| {
            let slope = 0.4 * (goal[index] - start[index]) / end;
            [start[index], slope, swing * other[index], phase * random.random_range(0.5..1.0) / end]
        };
        Self { end, joints: (0..start.len()).map(joint).collect() }
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        let mut q = vec![0.0; self.joints.len()];
        self.position(time, &mut q);
        q
    }
}

impl Motion for Wave {
    fn dof(&self) -> usize {
        self.joints.len()
    }

    fn end(&self) -> f64 {
        self.end
    }

    fn position(&self, t: f64, out: &mut [f64]) {
        for (out, [start, slope, amplitude, rate]) in out.iter_mut().zip(&self.joints) {
            *out = start + slope * t + amplitude * (rate * t).sin();
        }
    }

    fn bound(&self, _from: f64, to: f64, order: usize, out: &mut [f64]) {
        for (out, joint) in out.iter_mut().zip(&self.joints) {
            let [start, slope, amplitude, rate] = joint.map(f64::abs);
            *out = [start + slope * to + amplitude, slope + amplitude * rate, amplitude * rate * rate][order];
        }
    }
}

/// The verdict of a new checker that seeks no clearance.
pub fn prove(rig: &Rig, scene: &Scene, motion: &impl Motion) -> Result<(), Violation> {
    Checker::new(&rig.robot, scene).prove(motion, &mut Clearance::within(0.0, 0.0))
}

#[track_caller]
pub fn assert_too_near(verdict: Result<(), Violation>, case: impl std::fmt::Debug) {
    assert!(matches!(verdict, Err(Violation::TooNear { .. })), "{case:?}: {verdict:?}");
}

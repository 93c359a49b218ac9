//! Many states at once: one per row of an array, computed across `f64` lanes.

use std::ops::Range;

use lanes::{Enclosure, Pose, Vec3, WIDE_LANES, Wide, WideBlock, dispatch};
use nalgebra::Isometry3;
use ndarray::{Array2, Array3, ArrayView2};

use crate::{DynamicsScratch, Error, Frame, TorqueDerivatives, Tree, Twist};

impl Tree {
    /// [`Self::inverse_dynamics`] for eight states, given as position, velocity and acceleration.
    pub fn wide_torques(
        &self,
        [q, v, a]: [&[WideBlock]; 3],
        scratch: &mut DynamicsScratch<WideBlock>,
        torque: &mut [WideBlock],
    ) {
        dispatch!(simd => self.inverse_dynamics::<Wide<_>>(simd, q, v, a, scratch, torque));
    }

    /// [`Self::torque_derivatives`] for eight states.
    pub fn wide_torque_derivatives(&self, state: [&[WideBlock]; 3], out: &mut TorqueDerivatives<WideBlock>) {
        dispatch!(simd => self.torque_derivatives::<Wide<_>>(simd, state, out));
    }

    /// [`Self::inverse_dynamics`] over eight intervals: bounds on the efforts, from bounds on the states.
    pub fn torque_enclosures(
        &self,
        [q, v, a]: [&[Enclosure<WideBlock>]; 3],
        scratch: &mut DynamicsScratch<Enclosure<WideBlock>>,
        torque: &mut [Enclosure<WideBlock>],
    ) {
        dispatch!(simd => self.inverse_dynamics::<Enclosure<Wide<_>>>(simd, q, v, a, scratch, torque));
    }

    /// [`link_pose`](Self::link_pose) for each row of `q`.
    pub fn link_poses(&self, q: ArrayView2<f64>, link: &str) -> Result<Vec<Isometry3<f64>>, Error> {
        let Frame { body, pose } = self.known_frame(link)?;
        let (pose, mut q) = (pose.to_constant(), Rows::new(self, q)?);
        let mut poses = vec![Pose::default(); self.bodies.len()];
        let mut result = Vec::with_capacity(q.array.nrows());
        for rows in q.groups() {
            let q = q.gather(rows.clone());
            let world = dispatch!(simd => {
                self.forward::<Wide<_>>(simd, q, &mut poses);
                Pose::<Wide<_>>::load(simd, &poses[body]).compose(&Pose::constant(simd, &pose)).store()
            });
            result.extend((0..rows.len()).map(|lane| Isometry3::from(world.map(|block| block[lane]))));
        }
        Ok(result)
    }

    /// [`link_jacobian`](Self::link_jacobian) for each row of `q`, as an array of rows × 6 × joints.
    pub fn link_jacobians(&self, q: ArrayView2<f64>, link: &str) -> Result<Array3<f64>, Error> {
        let Frame { body, pose } = self.known_frame(link)?;
        let (origin, mut q) = (pose.translation.to_constant(), Rows::new(self, q)?);
        let mut poses = vec![Pose::default(); self.bodies.len()];
        let mut columns = vec![Twist::default(); self.dof()];
        let mut result = Array3::zeros((q.array.nrows(), 6, self.dof()));
        for rows in q.groups() {
            let q = q.gather(rows.clone());
            dispatch!(simd => {
                self.forward::<Wide<_>>(simd, q, &mut poses);
                let point = Pose::<Wide<_>>::load(simd, &poses[body]).apply(Vec3::constant(simd, &origin));
                self.jacobian(simd, &poses, body, point, &mut columns);
            });
            for (joint, Twist { linear, angular }) in columns.iter().enumerate() {
                let entries = [&linear.x, &linear.y, &linear.z, &angular.x, &angular.y, &angular.z];
                for (entry, block) in entries.into_iter().enumerate() {
                    rows.clone().zip(block.0).for_each(|(row, value)| result[[row, entry, joint]] = value);
                }
            }
        }
        Ok(result)
    }

    /// [`torque`](Self::torque) for each row of `q`, `v` and `a`.
    pub fn torques(
        &self,
        q: ArrayView2<f64>,
        v: ArrayView2<f64>,
        a: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Error> {
        let expected = q.nrows();
        if let Some(found) = [v.nrows(), a.nrows()].into_iter().find(|&rows| rows != expected) {
            return Err(Error::Length { what: "rows of velocities and of accelerations", expected, found });
        }
        let (mut q, mut v, mut a) = (Rows::new(self, q)?, Rows::new(self, v)?, Rows::new(self, a)?);
        let mut scratch = DynamicsScratch::new(self);
        let mut torque = vec![WideBlock::default(); self.dof()];
        let mut result = Array2::zeros((expected, self.dof()));
        for rows in q.groups() {
            let (q, v, a) = (q.gather(rows.clone()), v.gather(rows.clone()), a.gather(rows.clone()));
            self.wide_torques([q, v, a], &mut scratch, &mut torque);
            for (joint, block) in torque.iter().enumerate() {
                rows.clone().zip(block.0).for_each(|(row, value)| result[[row, joint]] = value);
            }
        }
        Ok(result)
    }
}

/// Checked rows of joint values, served a lane's width at a time.
struct Rows<'a> {
    array: ArrayView2<'a, f64>,
    blocks: Vec<WideBlock>,
}

impl<'a> Rows<'a> {
    fn new(tree: &Tree, array: ArrayView2<'a, f64>) -> Result<Self, Error> {
        tree.check_width(array.ncols())?;
        // The first scan has no early exit, so it vectorises.
        if !array.fold(true, |finite, value| finite & value.is_finite())
            && let Some(((row, joint), value)) = array.indexed_iter().find(|(_, value)| !value.is_finite())
        {
            let reason = format!("is given {value} in row {row}, which is not finite");
            return Err(Error::joint(&tree.joints[joint].name, reason));
        }
        Ok(Self { array, blocks: vec![WideBlock::default(); tree.dof()] })
    }

    fn groups(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.array.nrows();
        (0..count).step_by(WIDE_LANES).map(move |first| first..count.min(first + WIDE_LANES))
    }

    /// One block per joint. Lanes past the end repeat the last row.
    fn gather(&mut self, rows: Range<usize>) -> &[WideBlock] {
        for (joint, block) in self.blocks.iter_mut().enumerate() {
            *block = WideBlock::from_fn(|lane| self.array[[(rows.start + lane).min(rows.end - 1), joint]]);
        }
        &self.blocks
    }
}

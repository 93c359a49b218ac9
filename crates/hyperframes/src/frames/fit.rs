//! Finding the boundary of the obstacles, and fitting a frame to it.

use lanes::{Block, LANES, set_lanes};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use search::{Space, Validity, interpolate, place};

use super::limb_space::LimbSpace;
use super::{Frame, Normals, WorldBox};
use crate::Penalty;

/// A frame's first radius in units of the cover's excess, which makes a quarter of the robot's reach.
const RADIUS: f64 = 62.5;
/// How often the radius may be halved to bring the residual within its tolerance.
const MOST_HALVINGS: u32 = 3;
/// Each point of the boundary is bracketed by this many bisections.
const BISECTIONS: usize = 7;
/// An eigenvalue below this share of the greatest gives no reliable direction.
const DEGENERATE: f32 = 0.02;

/// A free state right at the boundary, and a unit vector that leads away from it.
pub(super) struct Contact {
    pub(super) state: Vec<f32>,
    pub(super) away: DVector<f32>,
}

/// One limb in its cell, with the scale of its frames. Offsets and directions are multiplied by the levers.
pub(super) struct Fitter<'a, 'limb, 'cell> {
    pub(super) limb: &'a mut LimbSpace<'limb, 'cell>,
    pub(super) space: &'a Space,
    pub(super) levers: &'a [f32],
}

impl Fitter<'_, '_, '_> {
    fn widest(&self) -> f32 {
        (RADIUS * self.limb.checker.robot.excess) as f32
    }

    /// Half the margin, or of the cover's excess if that is more: the spheres show no finer boundary.
    pub(super) fn tolerance(&self) -> f32 {
        let robot = self.limb.checker.robot;
        (robot.margins().scene.max(robot.excess) / 2.0) as f32
    }

    pub(super) fn direction(&self, random: &mut impl Rng) -> DVector<f32> {
        // A sum of three uniform numbers is near enough to normal for no direction to be favoured much.
        let part = |_, _| random.random::<[f32; 3]>().iter().sum::<f32>() - 1.5;
        let vector = DVector::from_fn(self.levers.len(), part);
        vector.try_normalize(0.0).unwrap_or(vector)
    }

    pub(super) fn moved(&self, state: &[f32], offset: &DVector<f32>) -> Vec<f32> {
        state
            .iter()
            .zip(offset)
            .zip(self.levers)
            .map(|((value, offset), lever)| value + offset / lever)
            .collect()
    }

    /// Puts lane `i` at `offsets[i]` from a state, and then `heights[i]` along `normal`.
    fn spread(&mut self, state: &[f32], offsets: &[DVector<f32>], normal: &DVector<f32>, heights: Block) {
        for (joint, values) in self.limb.states().iter_mut().enumerate() {
            let offset = |lane: usize| offsets[lane][joint] + heights[lane] * normal[joint];
            *values = Block::from_fn(|lane| state[joint] + offset(lane) / self.levers[joint]);
        }
    }

    /// Where a ray from a free state first meets the boundary, within the joints' ranges.
    pub(super) fn cast(&mut self, from: &[f32], direction: &DVector<f32>) -> Option<Contact> {
        let (mut from, mut to) = (from.to_vec(), self.moved(from, &(direction * self.widest())));
        for ((value, lower), upper) in to.iter_mut().zip(&self.space.lower).zip(&self.space.upper) {
            *value = value.max(*lower).min(*upper);
        }
        for _ in 0..2 {
            let (stride, ends) = (1.0 / LANES as f32, (from.clone(), to.clone()));
            place(self.limb, &from, &to, stride, stride);
            let free = Some(self.limb.free_prefix(LANES)).filter(|&free| free < LANES)? as f32;
            interpolate(&ends.0, &ends.1, free * stride, &mut from);
            interpolate(&ends.0, &ends.1, (free + 1.0) * stride, &mut to);
        }
        Some(Contact { state: from, away: -direction })
    }

    /// The gradient of the distance to what is nearest.
    fn gradient(&mut self, state: &[f32]) -> Option<DVector<f32>> {
        place(self.limb, state, state, 0.0, 0.0);
        self.limb.load();
        let mut penalty = Penalty::new(self.limb.checker.robot.excess);
        penalty.focus = self.limb.focus;
        let mut slopes = vec![Block::default(); self.limb.checker.robot.tree.dof()];
        penalty.evaluate(self.limb.checker, 1, &Default::default(), &mut slopes);
        let descent =
            self.limb.joints.iter().zip(self.levers).map(|(&joint, lever)| -slopes[joint][0] / lever);
        DVector::from_iterator(self.levers.len(), descent).try_normalize(1e-12)
    }

    /// The mean of the short steps from a contact that are free, less that of those that are not.
    fn free_side(&mut self, contact: &Contact, random: &mut impl Rng) -> DVector<f32> {
        let (mut sum, step) = (contact.away.clone(), self.widest() / 8.0);
        for _ in 0..self.levers.len().div_ceil(4) {
            let offsets: Vec<_> = (0..LANES).map(|_| self.direction(random) * step).collect();
            self.spread(&contact.state, &offsets, &contact.away, Block::default());
            let free = self.limb.each_free();
            for (lane, offset) in offsets.iter().enumerate() {
                sum.axpy(if free & 1 << lane == 0 { -1.0 } else { 1.0 } / step, offset, 1.0);
            }
        }
        sum.try_normalize(1e-6).unwrap_or_else(|| contact.away.clone())
    }

    /// Offsets from a state to the boundary, found along `normal`, and the share of the tries that found it.
    fn boundary(
        &mut self,
        state: &[f32],
        normal: &DVector<f32>,
        radius: f32,
        random: &mut impl Rng,
    ) -> (Vec<DVector<f32>>, f32) {
        let (batches, mut points) = (self.levers.len().div_ceil(4), Vec::new());
        for _ in 0..batches {
            let across = |_| {
                let mut offset = self.direction(random) * radius;
                offset.axpy(-offset.dot(normal), normal, 1.0);
                offset
            };
            let offsets: Vec<_> = (0..LANES).map(across).collect();
            let (mut heights, mut step, mut seen) = (Block::default(), radius / 2.0, [0; 2]);
            for _ in 0..BISECTIONS {
                self.spread(state, &offsets, normal, heights);
                let free = self.limb.each_free();
                heights =
                    Block::from_fn(|lane| heights[lane] + if free & 1 << lane == 0 { step } else { -step });
                (seen, step) = ([seen[0] | free, seen[1] | !free], step / 2.0);
            }
            points.extend(set_lanes(seen[0] & seen[1]).map(|lane| &offsets[lane] + normal * heights[lane]));
        }
        let share = points.len() as f32 / (batches * LANES) as f32;
        (points, share)
    }

    /// Which of sixteen fixed states on both sides of a frame are free. A change that matters to it flips some.
    pub(super) fn probe(&mut self, frame: &Frame) -> u32 {
        let (normal, dimension) = (DVector::from_column_slice(&frame.normal), frame.normal.len());
        let mut axes = frame.axes.chunks_exact(dimension).map(DVector::from_column_slice).cycle();
        let axes: Vec<_> =
            (0..LANES / 4).map(|_| axes.next().unwrap_or_else(|| DVector::zeros(dimension))).collect();
        let sign = |bit: usize| if bit == 0 { -0.5 } else { 0.5 };
        let offsets: Vec<_> =
            (0..LANES).map(|lane| &axes[lane / 4] * (sign(lane & 2) * frame.radius)).collect();
        self.spread(&frame.centre, &offsets, &normal, Block::from_fn(|lane| sign(lane & 1) * frame.radius));
        self.limb.each_free()
    }

    /// A frame's boxes in joint space and in the world.
    pub(super) fn boxes(&mut self, centre: &[f32], radius: f32) -> ([Vec<f32>; 2], WorldBox) {
        let corners = [-radius, radius].map(|by| self.moved(centre, &DVector::repeat(centre.len(), by)));
        place(self.limb, centre, centre, 0.0, 0.0);
        (corners, self.limb.workspace_box(radius))
    }

    /// The widest frame at a contact whose residual is within the tolerance, or else the narrowest.
    pub(super) fn fit(
        &mut self,
        contact: &Contact,
        normals: Normals,
        random: &mut impl Rng,
    ) -> Option<Frame> {
        let gradient = (normals == Normals::Gradient).then(|| self.gradient(&contact.state)).flatten();
        let mut normal = gradient.clone().unwrap_or_else(|| self.free_side(contact, random));
        for halvings in 0..=MOST_HALVINGS {
            let radius = self.widest() / (1 << halvings) as f32;
            let (points, share) = self.boundary(&contact.state, &normal, radius, random);
            if share < 0.5 {
                continue;
            }
            let mut points = DMatrix::from_columns(&points);
            let mean = points.column_mean();
            points.column_iter_mut().for_each(|mut point| point -= &mean);
            let scatter = &points * points.transpose() / points.ncols() as f32;
            let mut is_guarded = false;
            if gradient.is_none() {
                (normal, is_guarded) = least_component(&scatter, &normal);
            }
            let residual = normal.dot(&(&scatter * &normal)).max(0.0).sqrt();
            if residual <= self.tolerance() || halvings == MOST_HALVINGS {
                let centre = self.moved(&contact.state, &(&normal * mean.dot(&normal)));
                let (joint_box, workspace_box) = self.boxes(&centre, radius);
                let frame = Frame {
                    workspace_box,
                    joint_box,
                    axes: axes_across(&scatter, &normal),
                    normal: normal.as_slice().to_vec(),
                    centre,
                    radius,
                    residual,
                    is_guarded,
                    probes: 0,
                };
                return Some(Frame { probes: self.probe(&frame), ..frame });
            }
        }
        None
    }
}

/// The eigenvalues and eigenvectors of a symmetric matrix, the greatest first.
fn components(matrix: DMatrix<f32>) -> Vec<(f32, DVector<f32>)> {
    let eigen = matrix.symmetric_eigen();
    let vectors = eigen.eigenvectors.column_iter().map(|vector| vector.into_owned());
    let mut components: Vec<_> = eigen.eigenvalues.iter().copied().zip(vectors).collect();
    components.sort_by(|a, b| b.0.total_cmp(&a.0));
    components
}

/// The direction in which points spread least, on the side of `reliable`. Where they hardly spread in
/// several, as near a singularity, it is the one among those that is nearest `reliable`, and that is flagged.
fn least_component(scatter: &DMatrix<f32>, reliable: &DVector<f32>) -> (DVector<f32>, bool) {
    let components = components(scatter.clone());
    let flat = components.iter().filter(|(value, _)| *value <= DEGENERATE * components[0].0).count().max(1);
    let parts = components.iter().rev().take(flat).map(|(_, vector)| vector * vector.dot(reliable));
    match parts.sum::<DVector<f32>>().try_normalize(0.1) {
        Some(normal) => (normal, flat > 1),
        None => (reliable.clone(), true),
    }
}

/// The principal axes within a hyperplane.
fn axes_across(scatter: &DMatrix<f32>, normal: &DVector<f32>) -> Vec<f32> {
    let along = normal * normal.transpose();
    let across = DMatrix::identity(normal.len(), normal.len()) - &along;
    // The normal is given a negative eigenvalue, so that it comes last.
    let mut components = components(&across * scatter * &across - along * (scatter.trace() + 1e-9));
    components.pop();
    components.iter().flat_map(|(_, axis)| axis.iter().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guard_chooses_among_flat_directions_only() {
        let vector = |parts: [f32; 3]| DVector::from_column_slice(&parts);
        let (scatter, reliable) = (|spread| DMatrix::from_diagonal(&spread), vector([0.6, 0.48, -0.64]));
        let (normal, is_guarded) = least_component(&scatter(vector([1.0, 0.5, 1e-4])), &reliable);
        assert!(!is_guarded && (normal - vector([0.0, 0.0, -1.0])).norm() < 1e-5);
        let (normal, is_guarded) = least_component(&scatter(vector([1.0, 1e-5, 1e-4])), &reliable);
        assert!(is_guarded && (normal - vector([0.0, 0.6, -0.8])).norm() < 1e-5);
    }
}

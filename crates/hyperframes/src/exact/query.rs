//! Questions about two solids that stand still.

use std::slice::from_ref;

use lanes::{Pose, Vec3};
use parry3d_f64::math::{self, Vector};
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::query::gjk::ConstantOrigin;
use parry3d_f64::shape::SupportMap;

use super::{Couple, Goal, Solid};

/// With more parts than this, it is quicker to look only at those near the mover.
const FEW_PARTS: usize = 16;

/// A lower bound on the distance between two solids' surfaces, which is tight if it lies within the
/// goal. `pose` is the mover's in the other's frame. See [`nested`] for one mesh around the other solid.
pub(crate) fn distance(couple: Couple, pose: &Pose<f64>, goal: Goal) -> f64 {
    let mut least = goal.above;
    descend(couple, pose, &mut couple.away(pose), goal.below, &mut least);
    least
}

fn descend(couple: Couple, pose: &Pose<f64>, away: &mut Vec3<f64>, below: f64, least: &mut f64) {
    if let Some(parts) = couple.open(from_ref(pose), *least) {
        for (bound, part) in parts {
            if bound < *least && *least >= below {
                descend(part, pose, away, below, least);
            }
        }
        return;
    }
    let exact = couple.is_exact();
    let goal = if exact { Goal { above: *least, below } } else { Goal::side_of(*least) };
    let gap = couple.gap(from_ref(pose), away, goal);
    if exact {
        *least = least.min(gap.lower);
    } else if gap.lower < *least {
        for part in couple.split(pose, *away) {
            if *least < below {
                return;
            }
            descend(part, pose, &mut away.clone(), below, least);
        }
    }
}

/// Whether a part of either solid lies inside a mesh of the other, given that their surfaces do not meet.
pub(crate) fn nested(couple: Couple, pose: &Pose<f64>) -> bool {
    let Couple { mover, other, .. } = couple;
    if other.mesh.is_some() && part_points(mover).iter().any(|&point| other.mesh_contains(pose.apply(point)))
    {
        return true;
    }
    let in_mover = |point| mover.mesh_contains(pose.apply_inverse(point));
    let has_few_parts = other.mesh.as_ref().is_some_and(|mesh| mesh.part_points().len() <= FEW_PARTS);
    mover.mesh.is_some()
        && match other.detail() {
            Some(detail) if !has_few_parts => {
                overlapping_leaf(couple, pose, &mut couple.away(pose), &|leaf| {
                    detail.corners(leaf.pieces[1]).any(in_mover)
                })
                .is_some()
            }
            _ => part_points(other).iter().copied().any(in_mover),
        }
}

/// A point of each connected part of a primitive or a mesh.
fn part_points(solid: &Solid) -> &[Vec3<f64>] {
    solid.mesh.as_ref().map_or(from_ref(&solid.centre), |mesh| mesh.part_points())
}

/// The mover with a leaf of the other's tree of boxes, such that their hulls overlap and `accept` holds.
fn overlapping_leaf<'a>(
    couple: Couple<'a>,
    pose: &Pose<f64>,
    away: &mut Vec3<f64>,
    accept: &impl Fn(Couple) -> bool,
) -> Option<Couple<'a>> {
    match couple.open(from_ref(pose), 0.0) {
        Some(mut parts) => parts.find_map(|(_, part)| overlapping_leaf(part, pose, away, accept)),
        None => (couple.gap(from_ref(pose), away, Goal::side_of(1e-9)).lower < 1e-9 && accept(couple))
            .then_some(couple),
    }
}

/// How far the convex hulls of two solids overlap, in metres; for messages, not for proofs.
/// Of an obstacle mesh or a cloud, only a patch where they meet is taken.
pub(crate) fn overlap_depth(couple: Couple, pose: &Pose<f64>) -> f64 {
    struct Difference<'a>(Couple<'a>, &'a Pose<f64>);

    impl SupportMap for Difference<'_> {
        fn local_support_point(&self, direction: Vector) -> Vector {
            let unit = direction.normalize_or(Vector::Z);
            let point = self.0.lowest(from_ref(self.1), -Vec3::new(unit.x, unit.y, unit.z));
            Vector::new(point.x, point.y, point.z)
        }
    }

    let mut couple = couple;
    if couple.other.detail().is_some() {
        match overlapping_leaf(couple, pose, &mut couple.away(pose), &|_| true) {
            Some(leaf) => couple = leaf,
            None if nested(couple, pose) => {
                return distance(couple, pose, Goal { above: couple.other.extent, below: 0.0 });
            }
            None => return 0.0,
        }
    }
    let rounding = couple.mover.rounding + couple.other.rounding;
    let cores = contact_support_map_support_map(
        &math::Pose::IDENTITY,
        &Difference(couple, pose),
        &ConstantOrigin,
        rounding,
    );
    (rounding - cores.map_or(0.0, |contact| contact.dist)).max(0.0)
}

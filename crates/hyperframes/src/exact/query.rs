//! Questions about two solids that stand still.

use lanes::{Pose, Vec3};
use parry3d_f64::math::{self, Vector};
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::query::gjk::ConstantOrigin;
use parry3d_f64::shape::SupportMap;

use super::{Couple, Goal, Solid};

/// A lower bound on the distance between two solids' surfaces, which is tight if it lies within the
/// goal. `pose` is the mover's in the other's frame. See [`nested`] for one mesh around the other solid.
pub(crate) fn distance(couple: Couple, pose: &Pose<f64>, goal: Goal) -> f64 {
    let mut least = goal.above;
    descend(couple, pose, couple.away(pose), goal.below, &mut least);
    least
}

fn descend(couple: Couple, pose: &Pose<f64>, mut away: Vec3<f64>, below: f64, least: &mut f64) {
    let exact = couple.is_exact();
    let goal = if exact { Goal { above: *least, below } } else { Goal::side_of(*least) };
    let gap = couple.gap(std::slice::from_ref(pose), &mut away, goal);
    if exact {
        *least = least.min(gap.lower);
    } else if gap.lower < *least {
        for part in couple.split(pose, away) {
            if *least < below {
                return;
            }
            descend(part, pose, away, below, least);
        }
    }
}

/// Whether a part of either solid lies inside a mesh of the other, given that their surfaces do not meet.
pub(crate) fn nested(mover: &Solid, other: &Solid, pose: &Pose<f64>) -> bool {
    holds_part(other, mover, |point| pose.apply(point))
        || holds_part(mover, other, |point| pose.apply_inverse(point))
}

fn holds_part(outer: &Solid, inner: &Solid, to_outer: impl Fn(Vec3<f64>) -> Vec3<f64>) -> bool {
    let Some(mesh) = &outer.mesh else { return false };
    let points = match &inner.mesh {
        Some(mesh) => mesh.part_points(),
        None => std::slice::from_ref(&inner.centre),
    };
    points
        .iter()
        .map(|&point| to_outer(point))
        .any(|point| (point - outer.centre).norm() <= outer.extent && mesh.contains(point))
}

/// How far the convex hulls of two solids overlap, in metres; for messages, not for proofs.
pub(crate) fn overlap_depth(couple: Couple, pose: &Pose<f64>) -> f64 {
    struct Difference<'a>(Couple<'a>, &'a Pose<f64>);

    impl SupportMap for Difference<'_> {
        fn local_support_point(&self, direction: Vector) -> Vector {
            let unit = direction.normalize_or(Vector::Z);
            let point = self.0.lowest(std::slice::from_ref(self.1), -Vec3::new(unit.x, unit.y, unit.z));
            Vector::new(point.x, point.y, point.z)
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

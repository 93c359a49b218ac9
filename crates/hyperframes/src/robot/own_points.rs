//! Taking the robot itself out of a scan of its cell.

use lanes::{LANES, Lanes, Pose, Real, Simd, Vec3, dispatch, set_lanes};

use solids::Shape;

use super::RobotModel;
use super::layout::Ball;
use crate::detail::load_points;
use crate::error::{Error, check_margin, check_pose};
use crate::exact::{self, Couple, Goal, Solid};
use crate::traverse::within;

impl RobotModel {
    /// Removes the points within `padding` metres of the robot at `q`, held objects included, and counts them.
    /// `frame` is the pose of the points' frame in the world.
    ///
    /// The distance is to the solids themselves. For `q` to be clear of the rest, pad by more than the cloud's radius.
    pub fn remove_own_points(
        &self,
        points: &mut Vec<[f32; 3]>,
        frame: &Pose<f64>,
        q: &[f64],
        padding: f64,
    ) -> Result<usize, Error> {
        check_pose("points", frame)?;
        check_margin("padding", padding)?;
        if !self.can_place(q) {
            return Err(Error::State(self.tree.dof(), q.to_vec()));
        }
        let mut poses = vec![Pose::default(); self.bodies.len()];
        self.tree.forward::<f64>((), q, &mut poses);
        let to_bodies: Vec<_> = poses.iter().map(|pose| pose.relative(frame).narrow()).collect();
        let is_own = self.nearness(&poses, frame, padding);
        let (given, mut kept) = (points.len(), 0);
        dispatch!(simd => for first in (0..given).step_by(LANES) {
            let (at, lanes) = load_points(simd, &points[first..]);
            let suspects = self.own_lanes(simd, at, &to_bodies, padding as f32);
            for lane in set_lanes(lanes) {
                if suspects >> lane & 1 == 0 || !is_own(points[first + lane]) {
                    points[kept] = points[first + lane];
                    kept += 1;
                }
            }
        });
        points.truncate(kept);
        Ok(given - kept)
    }

    /// Tells whether a point of `frame` is within `padding` of a solid, with the bodies at `poses`.
    fn nearness(&self, poses: &[Pose<f64>], frame: &Pose<f64>, padding: f64) -> impl Fn([f32; 3]) -> bool {
        let placed: Vec<_> = self
            .solids
            .iter()
            .map(|own| (&own.solid, frame.relative(&poses[own.body].compose(&own.solid.pose))))
            .collect();
        let (dot, padding) =
            (Solid::new(&Shape::Sphere { radius: 0.0 }, Pose::identity(())), padding.max(1e-9));
        move |[x, y, z]| {
            let point = Vec3::new(f64::from(x), f64::from(y), f64::from(z));
            placed.iter().any(|&(solid, pose)| {
                let (couple, pose) =
                    (Couple::whole(solid, &dot), Pose { translation: pose.translation - point, ..pose });
                pose.apply(solid.centre).norm() <= solid.extent + padding
                    && (exact::distance(couple, &pose, Goal::side_of(padding)) < padding
                        || exact::nested(couple, &pose))
            })
        }
    }

    /// The points within `padding` of the spheres.
    #[inline(always)]
    fn own_lanes<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        to_bodies: &[Pose<f32>],
        padding: f32,
    ) -> u32 {
        let mut own = 0;
        for (body, to_body) in self.bodies.iter().zip(to_bodies) {
            let points = Pose::broadcast(simd, to_body).apply(points);
            if inside(points, body.ball, padding) & !own == 0 {
                continue;
            }
            let stored = points.store();
            for group in &self.groups[body.groups.clone()] {
                for lane in set_lanes(inside(points, group.ball, padding) & !own) {
                    let offsets =
                        Vec3::broadcast(simd, &stored.lane(lane)) - Vec3::load(simd, &group.centres);
                    let radii = Lanes::load(simd, &group.radii) + Lanes::broadcast(simd, padding);
                    own |= u32::from(within(offsets.norm_squared(), radii) != 0) << lane;
                }
            }
        }
        own
    }
}

#[inline(always)]
fn inside<S: Simd>(points: Vec3<Lanes<S>>, ball: Ball, padding: f32) -> u32 {
    crate::traverse::near_ball(points, Lanes::broadcast(points.x.token(), padding), ball.centre, ball.radius)
}

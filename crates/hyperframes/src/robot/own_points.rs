//! Taking the robot itself out of a scan of its cell.
//!
//! The lanes measure each point against the solids themselves, in `f32`. The exact tier is asked only
//! where that leaves a doubt: within rounding of the padding, or perhaps deep inside a mesh.

use lanes::{LANES, Lanes, Pose, Real, Simd, Vec3, dispatch, set_lanes};
use solids::Shape;

use super::RobotModel;
use super::layout::LinkSolid;
use crate::detail::load_points;
use crate::error::{Error, check_margin, check_pose};
use crate::exact::{self, Core, Couple, Goal, Solid};
use crate::obstacle::{Obstacle, Primitive, Surface};
use crate::traverse::{near_ball, within};

/// The error of a distance in `f32`, as a share of the lengths that go into it.
const ROUNDING: f64 = 32.0 * f32::EPSILON as f64;

impl RobotModel {
    /// Removes the points within `padding` metres of the robot at `q`, held objects included, and counts them.
    /// `frame` is the pose of the points' frame in the world.
    ///
    /// The distance is to the solids themselves. For `q` to be clear of the rest, pad by
    /// [`CloudOptions::own_padding`](crate::CloudOptions::own_padding).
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
        poses.iter_mut().for_each(|pose| *pose = frame.relative(pose));
        let padded: Vec<_> =
            self.solids.iter().map(|own| Padded::new(own, &poses[own.body], padding)).collect();
        let (mut is_own, mut doubts) = (vec![false; points.len()], Vec::new());
        let mut suspects = self.suspects(points, &poses, padding);
        for solids in padded.chunk_by(|a, b| a.own.body == b.own.body) {
            let suspects = &mut suspects[solids[0].own.body];
            suspects.retain(|&index| !is_own[index]);
            dispatch!(simd => for indices in suspects.chunks(LANES) {
                let mut gathered = [[0.0; 3]; LANES];
                gathered.iter_mut().zip(indices).for_each(|(point, &index)| *point = points[index]);
                let (at, mut open) = load_points(simd, &gathered[..indices.len()]);
                for solid in solids {
                    let (sure, doubtful) = solid.measure(simd, at, open);
                    set_lanes(sure).for_each(|lane| is_own[indices[lane]] = true);
                    doubts.extend(set_lanes(doubtful).map(|lane| (indices[lane], solid)));
                    open &= !sure;
                    if open == 0 {
                        break;
                    }
                }
            });
        }
        // Left to the last, since another solid settles many of them.
        let dot = Solid::new(&Shape::Sphere { radius: 0.0 }, Pose::identity(()));
        for (index, solid) in doubts {
            let point = Vec3::from_array(points[index]).widen();
            is_own[index] = is_own[index]
                || (self.is_in_cover(solid, poses[solid.own.body].apply_inverse(point), padding)
                    && solid.holds(&dot, point, padding));
        }
        let (given, mut is_own) = (points.len(), is_own.into_iter());
        points.retain(|_| is_own.next() == Some(false));
        Ok(given - points.len())
    }

    /// For each body, the points within `padding` of its bounding ball. `poses` are in the points' frame.
    fn suspects(&self, points: &[[f32; 3]], poses: &[Pose<f64>], padding: f64) -> Vec<Vec<usize>> {
        let bodies =
            self.bodies.iter().zip(poses).enumerate().filter(|(_, (body, _))| !body.groups.is_empty());
        let balls: Vec<_> = bodies
            .map(|(index, (body, pose))| {
                let ball = body.ball.widen();
                let (centre, reach) = (pose.apply(ball.centre), ball.radius + padding);
                (index, centre.narrow(), (reach + ROUNDING * (centre.norm() + reach)) as f32)
            })
            .collect();
        let mut suspects = vec![Vec::new(); self.bodies.len()];
        dispatch!(simd => for first in (0..points.len()).step_by(LANES) {
            let (at, given) = load_points(simd, &points[first..]);
            for &(body, centre, reach) in &balls {
                for lane in set_lanes(given & near_ball(at, Lanes::splat(simd, 0.0), centre, reach)) {
                    suspects[body].push(first + lane);
                }
            }
        });
        suspects
    }

    /// Whether a point of a solid's body is within `padding` of its link's spheres. A concave mesh has
    /// much free space in its box, which this rules out cheaply.
    fn is_in_cover(&self, solid: &Padded, point: Vec3<f64>, padding: f64) -> bool {
        let reach = (padding + ROUNDING * (point.norm() + padding)) as f32;
        dispatch!(simd => self.groups[self.links[solid.own.link].groups.clone()].iter().any(
            #[inline(always)]
            |group| {
                let (centres, radii) = (Vec3::load(simd, &group.centres), Lanes::load(simd, &group.radii));
                near_ball(centres, radii, point.narrow(), reach) != 0
            }
        ))
    }
}

/// A solid of the robot, placed among the points.
struct Padded<'a> {
    own: &'a LinkSolid,
    /// In the points' frame.
    pose: Pose<f64>,
    to_solid: Pose<f32>,
    /// Its core; or the box around a mesh, about `centre`.
    primitive: Option<Primitive>,
    centre: Vec3<f32>,
    /// A point that the lanes find nearer to the core than this is within the padding.
    inner: f32,
    /// One that they find farther than this is not.
    outer: f32,
}

impl<'a> Padded<'a> {
    fn new(own: &'a LinkSolid, body: &Pose<f64>, padding: f64) -> Self {
        let solid = &own.solid;
        let (pose, reach) = (body.compose(&solid.pose), solid.rounding + padding);
        let error = ROUNDING * (pose.translation.norm() + solid.centre.norm() + solid.extent + padding);
        Self {
            own,
            pose,
            to_solid: pose.inverse().narrow(),
            primitive: Obstacle::new(solid).primitive,
            centre: solid.centre.narrow(),
            inner: (reach - error).max(0.0) as f32,
            outer: (reach + error) as f32,
        }
    }

    /// Which of `lanes` are surely within the padding, and which others may be.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>, lanes: u32) -> (u32, u32) {
        let Some(primitive) = &self.primitive else { return (0, lanes) };
        let points = Pose::broadcast(simd, &self.to_solid).apply(points);
        let outer = Lanes::broadcast(simd, self.outer);
        let squares =
            primitive.squared_distance(simd, points - Vec3::broadcast(simd, &self.centre), outer, || 0.0);
        let near = lanes & within(squares, outer);
        let Core::Mesh(hulls) = &self.own.solid.core else {
            let sure = near & within(squares, Lanes::broadcast(simd, self.inner));
            return (sure, near & !sure);
        };
        let (points, squares) = (points.store(), squares.store());
        let (enough, limit) = (self.inner * self.inner, self.outer * self.outer);
        let (mut sure, mut doubtful) = (0, 0);
        for lane in set_lanes(near) {
            let square = hulls.skin().square_between(simd, points.lane(lane), enough, limit);
            if square < enough {
                sure |= 1 << lane;
            } else if square < limit || squares[lane] == 0.0 {
                doubtful |= 1 << lane;
            }
        }
        (sure, doubtful)
    }

    /// The exact answer. `dot` is a solid of no size.
    fn holds(&self, dot: &Solid, point: Vec3<f64>, padding: f64) -> bool {
        let (couple, padding) = (Couple::whole(&self.own.solid, dot), padding.max(1e-9));
        let pose = Pose { translation: self.pose.translation - point, ..self.pose };
        exact::nested(couple, &pose) || exact::distance(couple, &pose, Goal::side_of(padding)) < padding
    }
}

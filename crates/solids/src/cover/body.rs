//! A set of solids as polyhedra, in a frame whose unit is the tolerance.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use lanes::Pose;

use super::grid;
use crate::bounds::Bounds;
use crate::{Mesh, Point, Shape, Sphere};

/// How far the prism that stands for a cylinder may stick out of it, in tolerances.
const PRISM_EXCESS: f64 = 0.03;
/// The finest tolerance, in metres.
const LEAST_UNIT: f64 = 1e-6;

/// The points within a radius of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub corners: [Point; 3],
    pub radius: f64,
}

impl Rounded {
    fn extremes(&self) -> [Point; 2] {
        let Bounds { low, high } = Bounds::of(self.corners);
        [low - Point::repeat(self.radius), high + Point::repeat(self.radius)]
    }
}

/// What a cover must enclose, and what it may also fill.
pub(super) struct Body {
    /// The surface of the polyhedra.
    pub faces: Vec<[Point; 3]>,
    /// Nearby spheres and capsules. They have covers of their own, but make room for larger spheres.
    pub round: Vec<Rounded>,
    /// Around `faces` and `round`.
    pub bounds: Bounds,
    /// The frame's unit, in metres.
    pub unit: f64,
    origin: Point,
    polyhedra: Vec<(Arc<Mesh>, Pose<f64>)>,
}

impl Body {
    /// None if all solids are spheres or capsules. The unit is as near to `tolerance` as their size allows.
    pub fn new(solids: &[(Shape, Pose<f64>)], tolerance: f64) -> Option<Self> {
        let tolerance = tolerance.max(LEAST_UNIT);
        let (mut faces, mut round, mut polyhedra) = (Vec::new(), Vec::new(), Vec::new());
        for (shape, pose) in solids {
            let mesh = match *shape {
                Shape::Box { lengths: [x, y, z] } => {
                    let outline = [[x, y], [-x, y], [-x, -y], [x, -y]];
                    prism(&outline.map(|corner| corner.map(|length| 0.5 * length)), z)
                }
                Shape::Cylinder { radius, length } => {
                    prism(&polygon(radius, PRISM_EXCESS * tolerance), length)
                }
                Shape::Mesh(ref mesh) => Arc::clone(mesh),
                Shape::Sphere { radius } | Shape::Capsule { radius, .. } => {
                    let half = if let Shape::Capsule { length, .. } = shape { 0.5 * length } else { 0.0 };
                    let corners = [-half, half, half].map(|z| pose.apply(Point::new(0.0, 0.0, z)));
                    round.push(Rounded { corners, radius });
                    continue;
                }
            };
            faces.extend(mesh.triangles().iter().map(|&face| mesh.corners(face).map(|at| pose.apply(at))));
            polyhedra.push((mesh, *pose));
        }
        if faces.is_empty() {
            return None;
        }
        let tight = Bounds::of(faces.as_flattened().iter().copied());
        let (origin, diagonal) = (tight.centre(), tight.size().norm());
        round
            .retain(|solid| solid.extremes().iter().all(|&corner| (corner - origin).norm() < 1.5 * diagonal));
        let Bounds { low, high } =
            Bounds::of(round.iter().flat_map(Rounded::extremes).chain([tight.low, tight.high]));

        let mut unit = tolerance.min(diagonal).max(LEAST_UNIT);
        while !grid::fits((high - low) * unit.recip()) {
            unit *= 1.05;
        }
        let place = |point: Point| (point - origin) * unit.recip();
        faces.iter_mut().for_each(|corners| *corners = corners.map(place));
        for solid in &mut round {
            *solid = Rounded { corners: solid.corners.map(place), radius: solid.radius / unit };
        }
        Some(Self { faces, round, bounds: Bounds::of([low, high].map(place)), unit, origin, polyhedra })
    }

    /// Whether a point is inside one of the polyhedra.
    pub fn contains(&self, point: Point) -> bool {
        let point = point.mul_add(self.unit, self.origin);
        self.polyhedra.iter().any(|(mesh, pose)| mesh.contains(pose.apply_inverse(point)))
    }

    /// A sphere in the solids' own frame, padded for the rounding of the proof.
    pub fn restore(&self, sphere: Sphere) -> Sphere {
        let (centre, radius) = (sphere.centre.mul_add(self.unit, self.origin), sphere.radius * self.unit);
        padded(Sphere { centre, radius: radius + 1e-5 * self.unit })
    }
}

/// A sphere grown by far more than the rounding of its numbers.
pub(super) fn padded(Sphere { centre, radius }: Sphere) -> Sphere {
    Sphere { centre, radius: radius + 1e-9 + 1e-12 * (centre.norm() + radius) }
}

/// A regular polygon around a circle, with corners at most `excess` outside it.
fn polygon(radius: f64, excess: f64) -> Vec<[f64; 2]> {
    let sides = (PI / (radius / (radius + excess)).acos()).ceil().clamp(4.0, 1024.0);
    let reach = radius / (PI / sides).cos();
    let corners = (0..sides as u32).map(|corner| (TAU * f64::from(corner) / sides).sin_cos());
    corners.map(|(sin, cos)| [reach * cos, reach * sin]).collect()
}

/// A prism along z, over a convex outline that goes anticlockwise round the origin.
fn prism(outline: &[[f64; 2]], length: f64) -> Arc<Mesh> {
    let ends = |[x, y]: [f64; 2]| [-0.5, 0.5].map(|end| Point::new(x, y, end * length));
    let [bottom, top] = ends([0.0; 2]);
    let faces = outline.iter().zip(outline.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
        let ([a, d], [b, c]) = (ends(from), ends(to));
        [[a, b, c], [a, c, d], [bottom, b, a], [top, d, c]]
    });
    Arc::new(Mesh::welded(faces))
}

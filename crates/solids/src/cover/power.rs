//! The proof. The power diagram of some spheres cuts space into one convex cell for each. The part of
//! a body in a cell lies in the convex hull of the corners of its faces clipped to the cell, and of
//! the cell's own corners that are inside the body. Any spheres around those corners, one for each
//! cell, therefore enclose the body. Of all partitions, this one asks for no growth where none is needed.

use super::body::Body;
use crate::bounds::Bounds;
use crate::{Point, Sphere};

/// How far each cell reaches into its neighbours, in tolerances, so that rounding loses no sliver.
const OVERLAP: f64 = 1e-7;

/// The half-space where `normal · point <= offset`, with a unit normal.
#[derive(Clone, Copy)]
struct Plane {
    normal: Point,
    offset: f64,
}

impl Plane {
    fn height(&self, point: Point) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Cuts off what is more than `slack` above the plane from a convex polygon.
    fn clip(&self, polygon: &mut Vec<Point>, slack: f64, scratch: &mut Vec<Point>) {
        if polygon.iter().all(|&corner| self.height(corner) <= slack) {
            return;
        }
        scratch.clear();
        let mut from = polygon[polygon.len() - 1];
        let mut before = self.height(from) - slack;
        for &to in polygon.iter() {
            let after = self.height(to) - slack;
            if (before > 0.0) != (after > 0.0) {
                scratch.push((to - from).mul_add(before / (before - after), from));
            }
            if after <= 0.0 {
                scratch.push(to);
            }
            (from, before) = (to, after);
        }
        std::mem::swap(polygon, scratch);
    }
}

/// A convex polyhedron, as the polygon that each of its planes contributes.
#[derive(Clone)]
struct Cell {
    faces: Vec<(Plane, Vec<Point>)>,
    /// A ball around it, and around every cell cut from it.
    within: Sphere,
}

impl Cell {
    fn around(bounds: Bounds) -> Self {
        let within = Sphere { centre: bounds.centre(), radius: bounds.size().norm() + 4.0 };
        let mut cell = Self { faces: Vec::new(), within };
        for axis in [Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0), Point::new(0.0, 0.0, 1.0)] {
            for (normal, corner) in [(axis, bounds.high), (-axis, bounds.low)] {
                cell.add(Plane { normal, offset: normal.dot(corner) + 1.0 }, &mut Vec::new());
            }
        }
        cell
    }

    fn corners(&self) -> impl Iterator<Item = Point> {
        self.faces.iter().flat_map(|(_, polygon)| polygon.iter().copied())
    }

    fn add(&mut self, plane: Plane, scratch: &mut Vec<Point>) {
        let Plane { normal, .. } = plane;
        let middle = normal.mul_add(-plane.height(self.within.centre), self.within.centre);
        let across = perpendicular(normal) * (2.0 * self.within.radius);
        let up = normal.cross(across);
        let mut polygon = vec![middle + across, middle + up, middle - across, middle - up];
        for (other, face) in &mut self.faces {
            other.clip(&mut polygon, OVERLAP, scratch);
            plane.clip(face, OVERLAP, scratch);
        }
        self.faces.push((plane, polygon));
        self.faces.retain(|(_, polygon)| !polygon.is_empty());
    }

    /// The part of this cell in which a sphere's power is the least.
    fn of(&self, index: usize, spheres: &[Sphere], scratch: &mut Vec<Point>) -> Self {
        let own = spheres[index];
        let mut cell = self.clone();
        let mut planes = Vec::with_capacity(spheres.len());
        for (other, sphere) in spheres.iter().enumerate().filter(|&(other, _)| other != index) {
            let apart = sphere.centre - own.centre;
            let distance = apart.norm();
            if distance > 0.0 {
                let normal = apart * distance.recip();
                let ahead =
                    0.5 * (distance + (own.radius - sphere.radius) * (own.radius + sphere.radius) / distance);
                planes.push((ahead, Plane { normal, offset: normal.dot(own.centre) + ahead + OVERLAP }));
            } else if (sphere.radius, index) > (own.radius, other) {
                cell.faces.clear();
            }
        }
        // Near planes first, so that most others cut nothing.
        planes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (_, plane) in planes {
            if cell
                .faces
                .iter()
                .any(|(_, polygon)| polygon.iter().any(|&corner| plane.height(corner) > OVERLAP))
            {
                cell.add(plane, scratch);
            }
        }
        cell
    }
}

/// A unit vector at right angles to another.
fn perpendicular(unit: Point) -> Point {
    let other = if unit.x.abs() > 0.5 { Point::new(0.0, 1.0, 0.0) } else { Point::new(1.0, 0.0, 0.0) };
    let across = unit.cross(other);
    across * across.norm().recip()
}

/// For each sphere, points whose convex hull holds the body's part of its cell.
pub(super) fn shares(body: &Body, spheres: &[Sphere]) -> Vec<Vec<Point>> {
    let everything = Cell::around(body.bounds);
    let boxes: Vec<Bounds> = body.faces.iter().map(|&corners| Bounds::of(corners)).collect();
    let (mut polygon, mut scratch) = (Vec::new(), Vec::new());
    let share = |index: usize| {
        let cell = everything.of(index, spheres, &mut scratch);
        let bounds = Bounds::of(cell.corners());
        let mut share = Vec::new();
        for (corners, _) in body.faces.iter().zip(&boxes).filter(|(_, face)| face.overlaps(&bounds)) {
            let excludes =
                |(plane, _): &(Plane, _)| corners.iter().all(|&corner| plane.height(corner) > OVERLAP);
            if cell.faces.iter().any(excludes) {
                continue;
            }
            polygon.clear();
            polygon.extend(corners);
            for (plane, _) in &cell.faces {
                plane.clip(&mut polygon, OVERLAP, &mut scratch);
            }
            share.extend(&polygon);
        }
        let mut corners: Vec<Point> = Vec::new();
        for corner in cell.corners() {
            if corners.iter().all(|&other| (other - corner).norm_squared() > 1e-12) {
                corners.push(corner);
            }
        }
        share.extend(corners.into_iter().filter(|&corner| body.contains(corner)));
        share
    };
    (0..spheres.len()).map(share).collect()
}

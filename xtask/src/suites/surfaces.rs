//! A scene of primitives again, as a scan, as one fine mesh, or as many small solids.

use std::collections::HashMap;
use std::f64::consts::TAU;

use anyhow::{Result, bail};
use hyperframes::{Geometry, Vec3};
use planner::{Object, Pose, Robot, Scene, Shape};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// From one dent to the next, and the most that one is deep, in metres.
const DENT_PITCH: f64 = 0.15;
const DENT_DEPTH: f64 = 0.03;
/// The most that a scanned point is off along each axis, in metres.
const NOISE: f64 = 0.001;
/// The share of a scan's points that are on the robot, and the share that have no depth.
const OWN_SHARE: f64 = 0.1;
const BLANK_SHARE: f64 = 0.02;
/// Across a small solid, in metres.
const SMALL: f64 = 0.02;

/// Closed, and in the world's frame.
#[derive(Clone, Default)]
pub struct Surface {
    pub vertices: Vec<Vec3<f64>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Every solid, dented all over so that no part is flat. It has `triangles` or a few more, and lies
    /// within the solids.
    pub fn dented(scene: &Scene, triangles: usize) -> Result<Self> {
        Self::of(scene, triangles, DENT_DEPTH)
    }

    fn of(scene: &Scene, triangles: usize, depth: f64) -> Result<Self> {
        let mut spacing = 1.0;
        loop {
            let mut surface = Self::default();
            scene.objects().iter().try_for_each(|object| surface.add(object, spacing, depth))?;
            let share = surface.triangles.len() as f64 / triangles as f64;
            if share >= 1.0 {
                return Ok(surface);
            }
            spacing *= share.sqrt().min(0.998);
        }
    }

    /// Wraps a grid on a cube's faces around the object.
    fn add(&mut self, object: &Object<Geometry>, spacing: f64, depth: f64) -> Result<()> {
        // The solid is round in this many of its first axes.
        let (lengths, round) = match object.shape {
            Geometry::Solid(Shape::Box { lengths }) => (lengths, 0),
            Geometry::Solid(Shape::Cylinder { radius, length }) => ([2.0 * radius, 2.0 * radius, length], 2),
            Geometry::Solid(Shape::Sphere { radius }) => ([2.0 * radius; 3], 3),
            _ => bail!("`{}` is not a box, a cylinder or a sphere", object.name),
        };
        let cells = lengths.map(|length| (length / spacing).ceil() as usize);
        let depth = lengths.iter().fold(depth, |depth, length| depth.min(0.4 * length));
        let place = |node: [usize; 3]| {
            let mut unit = [0, 1, 2].map(|axis| 2.0 * node[axis] as f64 / cells[axis] as f64 - 1.0);
            let (most, norm) =
                unit[..round].iter().fold((0.0, 0.0), |(most, norm), x| (x.abs().max(most), x.hypot(norm)));
            unit[..round].iter_mut().for_each(|x| *x *= most / norm.max(f64::MIN_POSITIVE));
            let waves: f64 =
                (0..3).map(|axis| (unit[axis] * lengths[axis] / 2.0 * TAU / DENT_PITCH).cos()).sum();
            let dent = depth * (0.5 + waves / 6.0);
            let [x, y, z] = [0, 1, 2].map(|axis| unit[axis] * (lengths[axis] / 2.0 - dent));
            object.pose.apply(Vec3::new(x, y, z))
        };
        let mut indices = HashMap::new();
        for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            for (i, j) in (0..cells[u]).flat_map(|i| (0..cells[v]).map(move |j| (i, j))) {
                let [a, b, c, d] = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(|(i, j)| {
                    let mut node = [usize::from(is_far) * cells[axis]; 3];
                    (node[u], node[v]) = (i, j);
                    *indices.entry(node).or_insert_with(|| {
                        self.vertices.push(place(node));
                        self.vertices.len() as u32 - 1
                    })
                });
                self.triangles.extend(if is_far { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
            }
        }
        Ok(())
    }
}

/// `count` points spread evenly over the solids, in rows as a camera gives them.
fn spread(scene: &Scene, count: usize) -> Result<impl Iterator<Item = Vec3<f64>>> {
    let vertices = Surface::of(scene, 2 * count, 0.0)?.vertices;
    Ok((0..count).map(move |index| vertices[index * vertices.len() / count]))
}

/// `count` noisy points on every side of the solids and on the robot at `q`. Some are NaN.
pub fn scan(scene: &Scene, robot: &Robot, q: &[f64], count: usize) -> Result<Vec<[f32; 3]>> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut spheres = Vec::new();
    for link in robot.collision_model().links() {
        let pose = Pose::from(robot.tree().link_pose(q, link.name())?);
        spheres.extend(link.spheres().map(|sphere| (pose.apply(sphere.centre), sphere.radius)));
    }
    let own = (OWN_SHARE * count as f64) as usize;
    let mut points: Vec<_> = spread(scene, count - own)?.collect();
    // A sensor sees only the outside of the links, which lies a little below that of their spheres.
    let depth = robot.collision_model().cover_excess() / 2.0;
    let outside = spheres.iter().cycle().filter_map(|&(centre, radius)| {
        let [x, y, z] = [(); 3].map(|()| random.random_range(-1.0..1.0));
        let direction = Vec3::new(x, y, z);
        let at = |radius: f64| direction.mul_add(radius / direction.norm(), centre);
        let beyond = at(radius + 1e-6);
        let is_hidden = |&(centre, radius): &(Vec3<f64>, f64)| (beyond - centre).norm() < radius;
        (!spheres.iter().any(is_hidden)).then(|| at(radius - depth))
    });
    points.extend(outside.take(own));
    let sense = |point: Vec3<f64>| {
        let noisy = [point.x, point.y, point.z].map(|x| (x + random.random_range(-NOISE..NOISE)) as f32);
        if random.random_bool(BLANK_SHARE) { [f32::NAN; 3] } else { noisy }
    };
    Ok(points.into_iter().map(sense).collect())
}

/// `count` small boxes, cylinders and spheres, strewn over the solids.
pub fn strewn(scene: &Scene, count: usize) -> Result<Vec<Object<Geometry>>> {
    let shapes = [
        Shape::Box { lengths: [SMALL; 3] },
        Shape::Cylinder { radius: SMALL / 2.0, length: SMALL },
        Shape::Sphere { radius: SMALL / 2.0 },
    ];
    let places: Vec<_> = spread(scene, 10 * count)?.collect();
    let object = |(index, &translation): (usize, &Vec3<f64>)| Object {
        name: format!("piece_{index}"),
        shape: Geometry::Solid(shapes[index % shapes.len()].clone()),
        pose: Pose { translation, ..Pose::identity(()) },
        margin: None,
    };
    Ok(places.sample(&mut Pcg64Mcg::seed_from_u64(0), count).enumerate().map(object).collect())
}

#[cfg(test)]
mod tests {
    use planner::Mesh;
    use planner::files::shelf_scene;

    use super::*;

    #[test]
    fn a_dented_scene_is_closed_and_of_the_size_asked_for() {
        let Surface { vertices, triangles } = Surface::dented(&shelf_scene(), 20_000).unwrap();
        assert!((20_000..21_000).contains(&triangles.len()), "{}", triangles.len());
        let mesh = Mesh::new(vertices, triangles).unwrap();
        assert!(mesh.is_closed());
        assert!(mesh.contains(Vec3::new(0.72, 0.0, 0.22)), "the middle of a board");
        assert!(!mesh.contains(Vec3::new(0.72, 0.0, 0.229)), "a dent in that board");
    }
}

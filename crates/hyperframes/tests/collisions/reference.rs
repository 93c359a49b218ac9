//! Distances by parry alone. It takes a mesh for its surface, and gives 0 for any overlap.

use std::f64::consts::FRAC_PI_2;

use hyperframes::{Geometry, Link, Motion, Pair, Pose, Shape, Vec3};
use kin::Tree;
use parry3d_f64::math::{self, Matrix, Rotation, Vector};
use parry3d_f64::shape::SharedShape;

use crate::shapes::Object;

const SAMPLES: usize = 240;
/// Parry's units in a metre. Its tolerances are absolute, and in metres leave errors of micrometres.
const SCALE: f64 = 1e4;

#[derive(Clone)]
struct Solid {
    shape: SharedShape,
    pose: math::Pose,
    /// What a sphere or a capsule adds to its segment, in metres.
    rounding: f64,
}

fn vector(Vec3 { x, y, z }: Vec3<f64>) -> Vector {
    Vector::new(x, y, z)
}

fn convert(Pose { rotation, translation }: Pose<f64>) -> math::Pose {
    let matrix = Matrix::from_cols(vector(rotation.x), vector(rotation.y), vector(rotation.z));
    math::Pose::from_parts(vector(translation) * SCALE, Rotation::from_mat3(&matrix))
}

impl Solid {
    fn new(shape: &Shape, pose: Pose<f64>) -> Self {
        let mut pose = convert(pose);
        let half = |length: f64| length * SCALE / 2.0;
        let (shape, rounding) = match *shape {
            // Two plain cuboids take a shortcut in parry that can overstate their distance.
            Shape::Box { lengths: [x, y, z] } => {
                (SharedShape::round_cuboid(half(x), half(y), half(z), 0.0), 0.0)
            }
            Shape::Sphere { radius } => (SharedShape::segment(Vector::ZERO, Vector::ZERO), radius),
            Shape::Capsule { radius, length } => {
                (SharedShape::segment(Vector::Z * half(-length), Vector::Z * half(length)), radius)
            }
            Shape::Cylinder { radius, length } => {
                // Parry's lies along y.
                pose.rotation *= Rotation::from_rotation_x(FRAC_PI_2);
                (SharedShape::cylinder(half(length), radius * SCALE), 0.0)
            }
            Shape::Mesh(ref mesh) => {
                let vertices = mesh.vertices().iter().map(|&vertex| vector(vertex) * SCALE).collect();
                (SharedShape::trimesh(vertices, mesh.triangles().to_vec()).unwrap(), 0.0)
            }
        };
        Self { shape, pose, rounding }
    }
}

fn solids_of(Object { shape, pose, .. }: &Object) -> Vec<Solid> {
    match shape {
        Geometry::Solid(shape) => vec![Solid::new(shape, *pose)],
        Geometry::Cloud(cloud) => {
            let sphere = Shape::Sphere { radius: cloud.radius() + cloud.inflation() };
            let pose =
                |point: Vec3<f32>| Pose { translation: pose.apply(point.map(|&part| part.into())), ..*pose };
            cloud.points().map(|point| Solid::new(&sphere, pose(point))).collect()
        }
    }
}

pub struct Reference {
    tree: Tree,
    /// The frame that carries each, and its solids there.
    links: Vec<(String, Vec<Solid>)>,
    /// How many are not held objects.
    own: usize,
}

impl Reference {
    pub fn new(tree: Tree, links: &[Link]) -> Self {
        let solids = |link: &Link| link.solids.iter().map(|(shape, pose)| Solid::new(shape, *pose)).collect();
        Self {
            tree,
            links: links.iter().map(|link| (link.name.clone(), solids(link))).collect(),
            own: links.len(),
        }
    }

    pub fn holding(&self, held: &hyperframes::Held) -> Self {
        let mut links = self.links.clone();
        links.push((held.link.clone(), vec![Solid::new(&held.shape, held.pose)]));
        Self { tree: self.tree.clone(), links, own: self.own }
    }

    fn body(&self, link: usize) -> usize {
        self.tree.frame(&self.links[link].0).unwrap().body
    }

    /// Each moving link with each of so many objects.
    pub fn object_pairs(&self, objects: usize) -> Vec<Pair> {
        let moving = (0..self.links.len()).filter(|&link| self.body(link) > 0);
        moving.flat_map(|link| (0..objects).map(move |object| Pair::Object(link, object))).collect()
    }

    /// The links with two or more moving joints between them; for a held object, one or more.
    pub fn link_pairs(&self) -> Vec<Pair> {
        let all = (0..self.links.len()).flat_map(|a| (0..self.links.len()).map(move |b| (a, b)));
        let is_checked = |&(a, b): &(usize, usize)| {
            let (first, second) = (self.body(a), self.body(b));
            first > second && (a.max(b) >= self.own || self.tree.bodies()[first].parent != second)
        };
        all.filter(is_checked).map(|(a, b)| Pair::Links(a, b)).collect()
    }

    pub fn all_pairs(&self, objects: usize) -> Vec<Pair> {
        [self.object_pairs(objects), self.link_pairs()].concat()
    }

    fn placed(&self, link: usize, q: &[f64]) -> Vec<Solid> {
        let (name, solids) = &self.links[link];
        let pose = convert(self.tree.link_pose(q, name).unwrap().into());
        solids.iter().map(|solid| Solid { pose: pose * solid.pose, ..solid.clone() }).collect()
    }

    fn sides(&self, pair: Pair, objects: &[Object], q: &[f64]) -> [Vec<Solid>; 2] {
        match pair {
            Pair::Object(link, object) => [self.placed(link, q), solids_of(&objects[object])],
            Pair::Links(first, second) => [self.placed(first, q), self.placed(second, q)],
            Pair::Unplaced => panic!("{q:?} was not placed"),
        }
    }

    pub fn distance(&self, pair: Pair, objects: &[Object], q: &[f64]) -> f64 {
        self.least(&[pair], objects, q)
    }

    /// The least distance of any of `pairs`.
    pub fn least(&self, pairs: &[Pair], objects: &[Object], q: &[f64]) -> f64 {
        let sides: Vec<_> = pairs.iter().map(|&pair| self.sides(pair, objects, q)).collect();
        let mut couples = Vec::new();
        for [first, second] in &sides {
            for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
                let [one, two] = [a, b].map(|solid| solid.shape.compute_bounding_sphere(&solid.pose));
                let gap = (one.center - two.center).length() - one.radius - two.radius;
                couples.push((gap / SCALE - a.rounding - b.rounding, a, b));
            }
        }
        couples.sort_by(|a, b| a.0.total_cmp(&b.0));
        couples.iter().fold(f64::INFINITY, |least, &(at_least, a, b)| {
            if at_least >= least {
                return least;
            }
            let cores = parry3d_f64::query::distance(&a.pose, &*a.shape, &b.pose, &*b.shape).unwrap();
            least.min((cores.distance / SCALE - a.rounding - b.rounding).max(0.0))
        })
    }

    /// The least over a motion, and its time: dense samples, then a search around each low one.
    pub fn least_along(&self, pairs: &[Pair], objects: &[Object], motion: &impl Motion) -> (f64, f64) {
        let mut q = vec![0.0; self.tree.dof()];
        let mut measure = |time: f64| {
            let time = time.clamp(0.0, motion.end());
            motion.position(time, &mut q);
            (self.least(pairs, objects, &q), time)
        };
        let lesser = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };
        let step = motion.end() / SAMPLES as f64;
        let samples: Vec<_> = (0..=SAMPLES).map(|sample| measure(step * sample as f64)).collect();
        let mut least = samples.iter().copied().reduce(lesser).unwrap();
        for (index, &sample) in samples.iter().enumerate() {
            let sides = [samples[index.saturating_sub(1)].0, samples[SAMPLES.min(index + 1)].0];
            // A dip goes no further below its lowest sample than its sides rise above it.
            let rise = sides[0].max(sides[1]) - sample.0;
            if least.0 > 0.0 && sample.0 <= sides[0].min(sides[1]) && sample.0 - 2.0 * rise < least.0 - 1e-8 {
                let best = (1..16).fold(sample, |best, halvings| {
                    let step = step / f64::from(1 << halvings);
                    lesser(lesser(best, measure(best.1 - step)), measure(best.1 + step))
                });
                least = lesser(least, best);
            }
        }
        least
    }
}

//! Guessing where motions will end: at poses like the examples', and wherever a limb can reach an object.

use hyperframes::{Geometry, Pose, Shape, Vec3};
use lanes::LANES;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::ik::{Effort, Nearest, Solver, Target};
use crate::{Cell, FrameLibrary, PoseGoal, Robot};

/// Rounds of IK that share a random stream, and how many of those tasks run between counts of what they found.
const ROUNDS_PER_TASK: usize = 8;
const TASKS_PER_WAVE: usize = 8;
/// The search ends after this many rounds for each end that is wanted.
const MOST_ROUNDS: usize = 6;
/// The most solutions that are kept of one round, so that open places do not crowd out tight ones.
const MOST_KEPT: usize = 2;
/// The share of the rounds that vary an example, if there are any.
const VARIED_SHARE: f32 = 0.85;
/// The most that an example's pose is turned about each axis, in radians.
const TURN: f64 = 0.5;
/// The most that it is moved along each, and that a position is from its mark, in units of the cover's excess.
const SHIFT: f64 = 16.0;
const STANDOFF: f64 = 25.0;

/// Where to look for ends, and for how many for each limb.
pub(super) struct Places<'a> {
    pub(super) motions: &'a [[Vec<f64>; 2]],
    /// A library whose examples count too.
    pub(super) earlier: Option<&'a FrameLibrary>,
    /// Boxes of the world to reach into. If there are none, the scene's objects are reached for.
    pub(super) boxes: &'a [[[f32; 3]; 2]],
    pub(super) count: usize,
    pub(super) seed: u64,
}

/// The tool if some joints move it, or else the last link that they move.
fn tip<'a>(robot: &'a Robot, joints: &[usize]) -> Option<&'a str> {
    let tree = robot.tree();
    let body = |name: &str| tree.frame(name).map_or(0, |frame| frame.body);
    let is_moved = |name: &&str| body(name) > 0 && joints.contains(&tree.bodies()[body(name)].joint);
    let depth = |name: &&str| {
        let bodies =
            std::iter::successors(Some(body(name)), |&at| (at > 0).then(|| tree.bodies()[at].parent));
        (bodies.count(), tree.frame(name).map(|frame| frame.pose.translation.norm().to_bits()))
    };
    let links = tree.model().links.iter().map(|link| link.name.as_str());
    robot.tool().filter(is_moved).or_else(|| links.filter(is_moved).max_by_key(depth))
}

fn middle(robot: &Robot) -> Vec<f64> {
    super::ranges(robot).iter().map(|(lower, upper)| (lower + upper) / 2.0).collect()
}

/// A vector whose parts are within ±1.
fn jitter(random: &mut impl Rng) -> Vector3<f64> {
    Vector3::from(random.random::<[f64; 3]>()).map(|part| 2.0 * part - 1.0)
}

impl Cell {
    /// States, each with the index of the limb that it is for. `progress` is told the share that is done.
    pub(super) fn likely_ends(&self, places: &Places, progress: impl Fn(f32)) -> Vec<(usize, Vec<f64>)> {
        let _span = tracing::info_span!("likely ends").entered();
        let (marks, mut ends) = (self.marks(places), Vec::new());
        let limbs = self.robot.model.limbs();
        for (limb, joints) in limbs.iter().enumerate() {
            let Some(tip) = tip(&self.robot, joints) else { continue };
            let whole = |anchor: &Vec<f32>| {
                let mut q = middle(&self.robot);
                joints.iter().zip(anchor).for_each(|(&joint, &value)| q[joint] = value.into());
                q
            };
            let earlier =
                places.earlier.iter().flat_map(|library| library.limbs()[limb].anchors()).map(whole);
            let mut examples: Vec<_> = places.motions.iter().flatten().cloned().chain(earlier).collect();
            examples.sort_by_cached_key(|q| q.iter().map(|value| value.to_bits()).collect::<Vec<_>>());
            examples.dedup();
            let (mut found, tasks) = (Vec::new(), (MOST_ROUNDS * places.count).div_ceil(ROUNDS_PER_TASK));
            for wave in (0..tasks).step_by(TASKS_PER_WAVE) {
                found.par_extend((wave..tasks.min(wave + TASKS_PER_WAVE)).into_par_iter().flat_map_iter(
                    |task| {
                        let stream = places.seed.rotate_left(48) ^ ((limb as u64) << 32 | task as u64);
                        self.reach_for(tip, &examples, &marks, &mut Pcg64Mcg::seed_from_u64(stream))
                    },
                ));
                if found.len() >= places.count {
                    break;
                }
                let share = (found.len() as f32 / places.count as f32).max(wave as f32 / tasks as f32);
                progress((limb as f32 + share) / limbs.len() as f32);
            }
            ends.extend(found.into_iter().map(|end| (limb, end)));
        }
        ends
    }

    /// For each object or box, points on or in it. A small object gets as many as a large one, since it is
    /// likelier to be worked on.
    fn marks(&self, places: &Places) -> Vec<Vec<Vector3<f64>>> {
        let random = &mut Pcg64Mcg::seed_from_u64(places.seed);
        let count = (places.count / self.scene.objects().len().max(1)).clamp(LANES, 1024);
        let within = |half: Vector3<f64>, random: &mut Pcg64Mcg| -> Vec<_> {
            (0..count).map(|_| jitter(random).component_mul(&half)).collect()
        };
        if !places.boxes.is_empty() {
            let of_box = |corners: &[[f32; 3]; 2]| {
                let [low, high] = corners.map(|corner| Vector3::from(corner).cast::<f64>());
                within((high - low) / 2.0, random).into_iter().map(|at| at + (low + high) / 2.0).collect()
            };
            return places.boxes.iter().map(of_box).collect();
        }
        let vector = |at: Vec3<f64>| Vector3::from(at);
        let of_object = |object: &hyperframes::Object<Geometry>| {
            let own = match object.shape {
                Geometry::Solid(Shape::Box { lengths }) => within(Vector3::from(lengths) / 2.0, random),
                Geometry::Solid(Shape::Sphere { radius }) => within(Vector3::repeat(radius), random),
                Geometry::Solid(Shape::Cylinder { radius, length } | Shape::Capsule { radius, length }) => {
                    within(Vector3::new(radius, radius, length / 2.0), random)
                }
                Geometry::Solid(Shape::Mesh(ref mesh)) => {
                    let on_surface = |_| {
                        let corners = mesh.triangles().choose(random)?;
                        let [a, b, c] = corners.map(|corner| vector(mesh.vertices()[corner as usize]));
                        Some(a.lerp(&b.lerp(&c, random.random()), random.random::<f64>().sqrt()))
                    };
                    (0..count).filter_map(on_surface).collect()
                }
                Geometry::Cloud(ref cloud) => {
                    let points = cloud.points().step_by(cloud.counts().kept / count + 1);
                    points.map(|at| vector(at.map(|&part| part.into()))).collect()
                }
            };
            own.into_iter().map(|at| vector(object.pose.apply(at.into()))).collect()
        };
        self.scene.objects().iter().map(of_object).collect()
    }

    /// Solves for some poses of a link near those at the `examples`, and for some positions near the `marks`.
    fn reach_for(
        &self,
        link: &str,
        examples: &[Vec<f64>],
        marks: &[Vec<Vector3<f64>>],
        random: &mut impl Rng,
    ) -> Vec<Vec<f64>> {
        let (robot, mut checker, mut ends) = (&*self.robot, self.checker(), Vec::new());
        let middle = middle(robot);
        let excess = robot.model.cover_excess();
        for _ in 0..ROUNDS_PER_TASK {
            let example =
                examples.choose(random).filter(|_| marks.is_empty() || random.random::<f32>() < VARIED_SHARE);
            let pose: Option<Pose<f64>> = example.and_then(|q| self.link_pose(link, q).ok());
            let goal = if let Some(pose) = pose {
                let (pose, scale) = (Isometry3::from(pose), random.random::<f64>());
                let turn = UnitQuaternion::from_scaled_axis(jitter(random) * scale * TURN);
                let position = pose.translation.vector + jitter(random) * scale * SHIFT * excess;
                PoseGoal { orientation: Some(turn * pose.rotation), ..PoseGoal::position(position) }
            } else {
                let Some(mark) = marks.choose(random).and_then(|marks| marks.choose(random)) else {
                    continue;
                };
                PoseGoal::position(mark + jitter(random) * STANDOFF * excess)
            };
            let goal = PoseGoal {
                link: Some(link.into()),
                position_tolerance: excess,
                angle_tolerance: 0.05,
                ..goal
            };
            let Ok(target) = Target::new(robot, &[goal]) else { continue };
            let near = example.unwrap_or(&middle);
            let (mut solver, mut found) = (Solver::new(robot, near), Vec::new());
            solver.scatter(near, |lane| if example.is_some() && lane < 2 { 0.3 } else { 1.0 }, random);
            let effort = Effort { wanted: LANES / 2, escape: true };
            solver.solve(&target, &mut checker, effort, &mut Nearest::default(), |end| found.push(end));
            ends.extend(found.sample(random, MOST_KEPT).cloned());
        }
        ends
    }
}

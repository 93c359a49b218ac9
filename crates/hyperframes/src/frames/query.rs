//! Asking a library for a route.

use rand::Rng;
use search::{Connect, Path, Space, weighted_distance};

use super::dodge::dodge;
use super::limb_space::LimbSpace;
use super::limbs::{FINENESS, part_of, pick};
use super::planes::Planes;
use super::{FrameLibrary, Limb};
use crate::Checker;
use crate::focus::Focus;

/// Batches that an end may take to find its way out to the graph, and that a search around limbs that meet may.
const ESCAPE_BUDGET: usize = 2000;
const MEND_BUDGET: usize = 1000;
/// How many changes to its corners each limb's path is given, and one that such a search has mended.
const SMOOTHING: usize = 2;
const MEND_SMOOTHING: usize = 24;
/// Limbs that would meet are tried with one setting off later, by these shares of the way.
const WAITS: [f32; 5] = [0.0, 0.25, -0.25, 0.6, -0.6];

impl FrameLibrary {
    /// A short path between two free states, whose samples `checker` finds free. It is not proven.
    ///
    /// The checker's robot must pass [`Self::check_robot`]; its scene, margins and held objects may be any.
    /// `space` is from [`RobotModel::search_space`](crate::RobotModel::search_space), and `weights` say what a
    /// unit of each joint adds to the length. None means only that the library did not help.
    pub fn route(
        &self,
        checker: &mut Checker,
        space: &Space,
        ends: [&[f32]; 2],
        weights: &[f32],
        random: &mut impl Rng,
    ) -> Option<Path> {
        let dof = self.limbs.iter().map(|limb| limb.joints().len()).sum();
        let vectors = [ends[0], ends[1], weights, &space.lower, &space.upper, &space.density];
        let is_usable =
            |vector: &&[f32]| vector.len() == dof && vector.iter().all(|value| value.abs() <= 1e9);
        if checker.robot.tree.dof() != dof || !vectors.iter().all(is_usable) {
            return None;
        }
        let route = |limb: &Limb| self.route_limb(limb, checker, space, ends, weights, random);
        let mut paths = self.limbs.iter().map(route).collect::<Option<Vec<_>>>()?;
        if paths.len() == 1 {
            return paths.pop();
        }
        let joints: Vec<_> = (0..dof).collect();
        let mut whole = LimbSpace::new(checker, &joints);
        whole.focus = Focus::Between;
        let fine = part_of(space, &joints, FINENESS);
        let mut schedules = WAITS.into_iter().map(|wait| self.together(&paths, wait, weights));
        let abreast = schedules.next()?;
        let mut is_free = |states: &Vec<Vec<f32>>| {
            states.windows(2).all(|pair| fine.edge_is_free(&mut whole, &pair[0], &pair[1]))
        };
        if is_free(&abreast) {
            return Some(Path::through(&abreast));
        }
        let parted = schedules.find(is_free).or_else(|| dodge(abreast.clone(), &fine, &mut whole));
        parted
            .map(|states| Path::through(&states))
            .or_else(|| mend(&abreast, [space, &fine], weights, &mut whole, random))
    }

    fn route_limb(
        &self,
        limb: &Limb,
        checker: &mut Checker,
        space: &Space,
        ends: [&[f32]; 2],
        weights: &[f32],
        random: &mut impl Rng,
    ) -> Option<Path> {
        let (joints, uses) = (limb.joints(), self.options.hyperplanes);
        let (space, [start, goal]) = (part_of(space, joints, FINENESS), ends.map(|end| pick(end, joints)));
        let mut validity = LimbSpace::new(checker, joints);
        validity.planes = Some(Planes::new(limb, &space, uses.tests, uses.guided_sampling));
        let mut path = limb.roadmap.route(&space, [&start, &goal], ESCAPE_BUDGET, &mut validity, random)?;
        validity.planes.iter_mut().for_each(|planes| planes.steers = uses.corridors);
        search::move_corners(&mut path, &space, &pick(weights, joints), SMOOTHING, &mut validity, random);
        Some(path)
    }

    /// The limbs' paths as one, each at a steady pace. The first limb sets off first and the last `wait`
    /// later, as a share of the whole; or the other way round if that is negative.
    fn together(&self, paths: &[Path], wait: f32, weights: &[f32]) -> Vec<Vec<f32>> {
        let timed = |(index, (limb, path)): (usize, (&Limb, &Path))| {
            let weights = pick(weights, limb.joints());
            let pace = (1.0 - wait.abs()) / path.length(&weights).max(f32::MIN_POSITIVE);
            let mut times = vec![wait * index as f32 / (paths.len() - 1) as f32 - wait.min(0.0)];
            for (from, to) in path.states().zip(path.states().skip(1)) {
                times.push(times[times.len() - 1] + pace * weighted_distance(&weights, from, to));
            }
            times
        };
        let schedules: Vec<_> = self.limbs.iter().zip(paths).enumerate().map(timed).collect();
        let mut times: Vec<_> = schedules.concat();
        times.retain(|time| (1e-4..1.0 - 1e-4).contains(time));
        times.extend([0.0, 2.0]);
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        let state_at = |time: f32| {
            let mut state = vec![0.0; weights.len()];
            for ((limb, path), times) in self.limbs.iter().zip(paths).zip(&schedules) {
                let last = times.partition_point(|&own| own <= time).min(times.len() - 1);
                let first = last.saturating_sub(1);
                let share = (time - times[first]) / (times[last] - times[first]).max(f32::MIN_POSITIVE);
                for ((&joint, from), to) in limb.joints().iter().zip(path.state(first)).zip(path.state(last))
                {
                    state[joint] = from + share.clamp(0.0, 1.0) * (to - from);
                }
            }
            state
        };
        times.into_iter().map(state_at).collect()
    }
}

/// Searches around the stretch of a path on which limbs meet.
fn mend(
    states: &[Vec<f32>],
    [coarse, fine]: [&Space; 2],
    weights: &[f32],
    whole: &mut LimbSpace,
    random: &mut impl Rng,
) -> Option<Path> {
    whole.focus = Focus::Between;
    let mut is_blocked = |pair: &[Vec<f32>]| !fine.edge_is_free(whole, &pair[0], &pair[1]);
    let (first, last) =
        (states.windows(2).position(&mut is_blocked)?, states.windows(2).rposition(is_blocked)? + 1);
    whole.focus = Focus::All;
    let around = Connect::new(coarse, &states[first], &states[last]).run(whole, random, MEND_BUDGET)?;
    let (before, after) =
        (states[..first].iter().map(Vec::as_slice), states[last + 1..].iter().map(Vec::as_slice));
    let mut path = Path::through(&before.chain(around.states()).chain(after).collect::<Vec<_>>());
    search::shorten(&mut path, fine, weights, MEND_SMOOTHING, whole, random);
    Some(path)
}

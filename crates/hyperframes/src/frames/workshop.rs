//! The steps on one limb that building, updating and testing a library share.

use lanes::{Block, LANES, set_lanes};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use search::{Space, Validity};

use super::fit::{Contact, Fitter};
use super::graph::Graph;
use super::lessons::Lesson;
use super::limb_space::LimbSpace;
use super::limbs::{FINENESS, SAMPLE_STEP, part_of, pick};
use super::{Examples, Frame, FrameOptions, Limb, Site, StoredLimb};
use crate::Checker;

/// The share of the lessons that lead to an end of an example task, if there are any.
const ANCHORED_SHARE: f32 = 0.7;
/// One frame in this many is looked for at a joint's limit.
const AT_LIMITS: usize = 8;
/// How many rays may be cast for one frame.
const MOST_RAYS: usize = 32;
/// How many items share a checker.
const CHUNK: usize = 64;

/// What a random stream is for.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Syllabus,
    Lesson,
    Frame,
    Refit,
    Acceptance,
}

/// What the work on one limb shares between threads.
pub(super) struct Workshop<'a> {
    pub(super) site: Site<'a>,
    pub(super) options: &'a FrameOptions,
    pub(super) index: usize,
    pub(super) joints: &'a [usize],
    pub(super) space: Space,
    pub(super) levers: Vec<f32>,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(site: Site<'a>, options: &'a FrameOptions, index: usize, joints: &'a [usize]) -> Self {
        let mut ranges = site.ranges.to_vec();
        options.fixed_joint.iter().for_each(|&(joint, value)| ranges[joint] = (value, value));
        let whole = site.robot.search_space(&site.robot.levers(), ranges.into_iter());
        let levers = part_of(&whole, joints, (SAMPLE_STEP * site.robot.excess) as f32).density;
        Self { site, options, index, joints, space: part_of(&whole, joints, FINENESS), levers }
    }

    /// One stream for each unit of work, so that threads do not matter.
    pub(super) fn random(&self, stream: Stream, unit: usize) -> Pcg64Mcg {
        let name = (self.index as u64) << 40 | (stream as u64) << 32 | unit as u64;
        Pcg64Mcg::seed_from_u64(self.options.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ name)
    }

    pub(super) fn with_limb<R>(&self, work: impl FnOnce(&mut LimbSpace) -> R) -> R {
        work(&mut LimbSpace::new(&mut Checker::new(self.site.robot, self.site.scene), self.joints))
    }

    /// Does `work` on each item and its index, in parallel.
    pub(super) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&mut LimbSpace, usize, &T) -> R + Sync,
    ) -> Vec<R> {
        let chunk = |(chunk, items): (usize, &[T])| {
            let items = items.iter().zip(chunk * CHUNK..);
            self.with_limb(|limb| items.map(|(item, index)| work(limb, index, item)).collect::<Vec<_>>())
        };
        items.par_chunks(CHUNK).enumerate().flat_map_iter(chunk).collect()
    }

    /// With room for rounding.
    pub(super) fn is_in_range(&self, state: &[f32]) -> bool {
        let ranges = self.space.lower.iter().zip(&self.space.upper);
        state.iter().zip(ranges).all(|(value, (lower, upper))| (lower - 1e-5..=upper + 1e-5).contains(value))
    }

    /// The limb's part of a state, if that is in range and free.
    fn usable(&self, state: &[f64], limb: &mut LimbSpace) -> Option<Vec<f32>> {
        let mut state: Vec<_> = pick(state, self.joints).into_iter().map(|value| value as f32).collect();
        for ((value, &lower), &upper) in state.iter_mut().zip(&self.space.lower).zip(&self.space.upper) {
            *value = if lower == upper { lower } else { *value };
            (lower..=upper).contains(value).then_some(())?;
        }
        limb.is_free(&state).then_some(state)
    }

    /// The examples' own lessons and the other ends, in random order.
    pub(super) fn sort_out(
        &self,
        examples: &Examples,
        random: &mut impl Rng,
    ) -> (Vec<Lesson>, Vec<Vec<f32>>) {
        let (mut lessons, mut ends) = (Vec::new(), Vec::new());
        self.with_limb(|limb| {
            for motion in &examples.motions {
                match motion.each_ref().map(|end| self.usable(end, limb)) {
                    [Some(start), Some(goal)] => {
                        lessons.push(Lesson { ends: [goal, start], is_example: true })
                    }
                    // The spheres often meet something at a grasp. The other end is still worth knowing.
                    [Some(end), _] | [_, Some(end)] => {
                        lessons.push(Lesson { ends: [end.clone(), end], is_example: false });
                    }
                    _ => {}
                }
            }
            let own = examples.ends.iter().filter(|(limb, _)| *limb == self.index);
            ends.extend(own.filter_map(|(_, end)| self.usable(end, limb)));
        });
        lessons.shuffle(random);
        ends.shuffle(random);
        (lessons, ends)
    }

    /// A lesson from each of `ends`: to an anchor, or to one of `others`.
    pub(super) fn lessons_for<'b>(
        &'b self,
        ends: &'b [Vec<f32>],
        others: &'b [Vec<f32>],
        anchors: &'b [Vec<f32>],
        random: &'b mut impl Rng,
    ) -> impl Iterator<Item = Lesson> + 'b {
        ends.iter().filter_map(move |end| {
            let partners =
                if !anchors.is_empty() && random.random::<f32>() < ANCHORED_SHARE { anchors } else { others };
            Some(Lesson { ends: [end.clone(), partners.choose(random)?.clone()], is_example: false })
        })
    }

    /// Up to `count` free states from anywhere in range.
    pub(super) fn random_states(&self, count: usize, random: &mut impl Rng) -> Vec<Vec<f32>> {
        let mut states = Vec::new();
        self.with_limb(|limb| {
            while states.len() < count && limb.spent < LANES * count {
                for ((values, lower), upper) in
                    limb.states().iter_mut().zip(&self.space.lower).zip(&self.space.upper)
                {
                    *values =
                        Block::from_fn(|_| (lower + random.random::<f32>() * (upper - lower)).min(*upper));
                }
                let free = limb.each_free();
                states.extend(
                    set_lanes(free).map(|lane| limb.states().iter().map(|values| values[lane]).collect()),
                );
            }
        });
        states.truncate(count);
        states
    }

    pub(super) fn fitter<'b, 'c, 'cell>(
        &'b self,
        limb: &'b mut LimbSpace<'c, 'cell>,
    ) -> Fitter<'b, 'c, 'cell> {
        Fitter { limb, space: &self.space, levers: &self.levers }
    }

    /// Where a random ray from one of `origins` meets the boundary. For some values of `unit`, the origin is
    /// first moved to a joint's limit.
    pub(super) fn contact(
        &self,
        fitter: &mut Fitter,
        origins: &[&[f32]],
        unit: usize,
        random: &mut impl Rng,
    ) -> Option<Contact> {
        (0..MOST_RAYS).find_map(|_| {
            let (mut origin, mut direction) = (origins.choose(random)?.to_vec(), fitter.direction(random));
            if unit.is_multiple_of(AT_LIMITS) {
                let (joint, side) = (unit / AT_LIMITS / 2 % origin.len(), unit / AT_LIMITS % 2);
                (origin[joint], direction[joint]) =
                    ([&self.space.lower, &self.space.upper][side][joint], 0.0);
                fitter.limb.is_free(&origin).then_some(())?;
            }
            fitter.cast(&origin, &direction)
        })
    }

    /// Up to `count` frames. The nodes are dense near the examples and at obstacles, so the frames are too.
    pub(super) fn frames_around(&self, origins: &[&[f32]], count: usize) -> Vec<Frame> {
        let frames = self.each(&vec![(); count], |limb, unit, ()| {
            let (fitter, random) = (&mut self.fitter(limb), &mut self.random(Stream::Frame, unit));
            let contact = self.contact(fitter, origins, unit, random)?;
            fitter.fit(&contact, self.options.normals, random)
        });
        frames.into_iter().flatten().collect()
    }

    /// Indexes a limb, and tests it.
    pub(super) fn finish(&self, graph: Graph, frames: Vec<Frame>, held_out: Vec<Vec<f32>>) -> Limb {
        let (joints, levers) = (self.joints.to_vec(), self.levers.clone());
        let stored = StoredLimb { joints, levers, held_out, graph, frames, acceptance: Default::default() };
        let mut limb = Limb::new(stored, self.options.hyperplanes);
        limb.stored.acceptance = self.accept(&limb);
        limb
    }
}

//! The swept proof: a motion keeps its margins at every instant.
//!
//! The motion is cut into short intervals. Over one, a point stays within a *sag* of its chord, which
//! bounds on the joints' rates give. If both ends of a chord of length `L` are at least `D` from any
//! set, the whole chord is at least `√(D² − L²/4)` from it. So distances at the samples bound those
//! between them, with an error of second order. What the spheres cannot clear goes to the solids.

use lanes::{Block, LANES, Lanes, Ordered, Pose, Real, Simd, Vec3, dispatch, set_lanes};

use super::suspects::{Measured, Suspects};
use super::{Checker, Pair, Proximity, Rules};
use crate::error::usable_reach;
use crate::motion::Motion;
use crate::obstacle::Surface;
use crate::robot::{BodyPair, JointBounds, RobotModel};
use crate::traverse::{NearLink, NearObject, Visitor};

/// The intervals between the samples of one batch of lanes.
pub(super) const INTERVALS: usize = LANES - 1;
/// The most that a point may travel in one interval, and may sag, in units of the cover's excess.
const LONGEST_CHORD: f64 = 16.0;
const DEEPEST_SAG: f64 = 0.35;
/// The most batches and exact queries that one proof may take before it gives up.
const MOST_WORK: u32 = 2_000_000;
/// A motion is not cut up more often than this: the parts would soon be too short for `f64` to tell apart.
const MOST_CUTS: u32 = 30;
/// A bound on a joint's rate above this could overflow when it is squared.
const FASTEST: f64 = 1e100;

/// A proven lower bound on the distance between a robot and its scene, over one or more motions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// In metres. Nothing beyond it is looked at.
    pub distance: f64,
    /// The pair that gave the bound; absent if nothing came within the first distance.
    pub pair: Option<Pair>,
    /// Where the spheres leave less than this beyond a margin, the solids are asked for a better bound.
    pub sharpen_within: f64,
}

impl Clearance {
    /// A distance that every object is within.
    pub const FARTHEST: f64 = 1e6;

    /// The start of a search for the nearest pair within `distance`.
    pub fn within(distance: f64, sharpen_within: f64) -> Self {
        Self { distance, pair: None, sharpen_within }
    }

    pub(super) fn lower_to(&mut self, distance: f64, pair: Pair) {
        if distance < self.distance && matches!(pair, Pair::Object(..)) {
            (self.distance, self.pair) = (distance, Some(pair));
        }
    }

    /// The distance worth proving for a pair that must keep `margin`.
    pub(super) fn wanted(&self, pair: Pair, margin: f64) -> f64 {
        match pair {
            Pair::Object(..) => self.distance.min(margin + self.sharpen_within).max(margin),
            Pair::Links(..) | Pair::Unplaced => margin,
        }
    }
}

/// Why a motion was not proven clear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Violation {
    /// A pair comes within its margin, or so near to it that the difference cannot be proven.
    TooNear {
        /// The motion's parameter.
        at: f64,
        /// The pair, and its distance there.
        proximity: Proximity,
    },
    /// The motion is not finite, or too long to prove.
    Unbounded,
    /// The motion does not have one value for each of the robot's planned joints.
    WrongJointCount,
}

#[derive(Default)]
pub(super) struct Scratch {
    pub(super) bounds: JointBounds,
    /// For each body, how its points move in the world about each sample.
    moves: Vec<Moves>,
    /// The exact poses of the bodies at each sample, and the samples for which they are known.
    pub(super) poses: Vec<Pose<f64>>,
    pub(super) posed: u32,
    pub(super) work_left: u32,
}

#[derive(Clone, Copy, Default)]
struct Moves {
    /// Half of the longer chord on either side of the sample.
    half_chord: Block,
    /// With the pad for rounding.
    sag: f32,
}

struct Sweeper<'a> {
    robot: &'a RobotModel,
    rules: &'a Rules<'a>,
    bounds: &'a JointBounds,
    moves: &'a mut [Moves],
    /// Of one interval.
    width: f64,
    pad: f64,
    /// The half chord and sag of the pair of bodies being walked.
    relative: (f32, f32),
    clearance: &'a mut Clearance,
    suspects: &'a mut Suspects,
}

impl Sweeper<'_> {
    /// `gaps` are proven for the intervals on both sides of `lane`, if those at their far ends are too.
    fn judge(&mut self, lane: usize, measured: Measured, spheres: u32, gaps: &Block) {
        let pair = measured.pair();
        let wanted = self.clearance.wanted(pair, self.rules.margin(pair));
        let mut doubtful = spheres;
        for sphere in set_lanes(spheres).filter(|&sphere| f64::from(gaps[sphere]) >= wanted) {
            self.clearance.lower_to(gaps[sphere].into(), pair);
            doubtful &= !(1 << sphere);
        }
        measured.accuse(self.suspects, lane, doubtful, gaps);
    }

    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        lane: usize,
        measured: Measured,
        squared: Lanes<S>,
        touching: Lanes<S>,
        half_chord: f32,
        reach: f32,
    ) {
        let simd = squared.token();
        let along_chord = squared - Lanes::broadcast(simd, half_chord * half_chord);
        let spheres = crate::traverse::within(along_chord, touching + Lanes::broadcast(simd, reach));
        if spheres != 0 && !self.rules.may_touch(measured.pair()) {
            let gaps = along_chord.max(Lanes::splat(simd, 0.0)).sqrt() - touching;
            self.judge(lane, measured, spheres, &gaps.store());
        }
    }

    #[inline(always)]
    fn scene_distance(&self, margin: f64) -> f32 {
        margin.max(self.clearance.distance).max(super::TOUCHING) as f32
    }
}

#[inline(always)]
fn link_distance(margin: f64) -> f32 {
    margin.max(super::TOUCHING) as f32
}

impl<S: Simd> Visitor<S> for Sweeper<'_> {
    #[inline(always)]
    fn active(&self) -> u32 {
        u32::MAX
    }

    #[inline(always)]
    fn scene_reach(
        &mut self,
        simd: S,
        index: usize,
        pose: &Pose<Lanes<S>>,
        centre: Vec3<Lanes<S>>,
    ) -> Lanes<S> {
        let body = &self.robot.bodies[index];
        // Between two rotations, the greatest stretch is the Frobenius norm of their difference over √2.
        let turn =
            squared_steps(pose.rotation.x) + squared_steps(pose.rotation.y) + squared_steps(pose.rotation.z);
        let turn = (turn * Lanes::splat(simd, 0.5)).sqrt();
        let chord = turn.mul_add(Lanes::broadcast(simd, body.ball.radius), squared_steps(centre).sqrt());
        let chord = Lanes::select(Lanes::mask(simd, (1 << INTERVALS) - 1), chord, Lanes::splat(simd, 0.0));
        let pad = Lanes::broadcast(simd, 2.0 * self.pad as f32);
        let half_chord = chord.max(chord.preceding(0.0)).mul_add(Lanes::splat(simd, 0.5), pad);
        let sag = (body.chain.pace(self.bounds).sag(self.width) + self.pad) as f32;
        self.moves[index] = Moves { half_chord: half_chord.store(), sag };
        // The smallest sphere needs the most room, so a ball that leaves it enough clears all its spheres.
        let clear = Lanes::broadcast(
            simd,
            body.least_radius + sag + self.scene_distance(self.rules.widest(index).into()),
        );
        clear.mul_add(clear, half_chord * half_chord).sqrt() - Lanes::broadcast(simd, body.least_radius)
    }

    #[inline(always)]
    fn rough_reach(&mut self, simd: S, pair: &BodyPair) -> Lanes<S> {
        let (mover, other) = (&self.moves[pair.mover], &self.moves[pair.other]);
        let sags = Lanes::broadcast(simd, mover.sag + other.sag + link_distance(pair.margin));
        Lanes::load(simd, &mover.half_chord) + Lanes::load(simd, &other.half_chord) + sags
    }

    #[inline(always)]
    fn pair_reach(&mut self, pair: &BodyPair) -> f32 {
        let pace = pair.chain.pace(self.bounds);
        let half_chord = (pace.speed * self.width / 2.0 + 2.0 * self.pad) as f32;
        let sag = (pace.sag(self.width) + 2.0 * self.pad) as f32;
        self.relative = (half_chord, sag);
        let least = self.robot.bodies[pair.mover].least_radius + self.robot.bodies[pair.other].least_radius;
        let clear = least + sag + link_distance(pair.margin);
        (clear * clear + half_chord * half_chord).sqrt() - least
    }

    #[inline(always)]
    fn near_object(&mut self, simd: S, near: NearObject<S>, surface: &impl Surface) {
        let moves = &self.moves[near.group.body];
        let touching = near.touching + Lanes::broadcast(simd, moves.sag);
        let reach = self.scene_distance(self.rules.to_object(near.group, near.object));
        let (clear, half_chord) = (touching + Lanes::broadcast(simd, reach), moves.half_chord[near.lane]);
        let limits = clear.mul_add(clear, Lanes::broadcast(simd, half_chord * half_chord)).sqrt();
        let squared = surface.squared_distance(simd, near.centres, limits, || f32::INFINITY);
        self.measure(
            near.lane,
            Measured::Object(near.group, near.object),
            squared,
            touching,
            half_chord,
            reach,
        );
    }

    #[inline(always)]
    fn near_link(&mut self, simd: S, near: NearLink<S>) {
        let (half_chord, sag) = self.relative;
        let measured = Measured::Link(near.group, near.sphere, near.other);
        let touching = near.touching + Lanes::broadcast(simd, sag);
        self.measure(
            near.lane,
            measured,
            near.offsets.norm_squared(),
            touching,
            half_chord,
            link_distance(near.margin()),
        );
    }
}

/// The squared distance from each lane's vector to the next lane's.
#[inline(always)]
fn squared_steps<S: Simd>(vectors: Vec3<Lanes<S>>) -> Lanes<S> {
    (vectors.map(
        #[inline(always)]
        |part| part.following(0.0),
    ) - vectors)
        .norm_squared()
}

impl Checker<'_> {
    /// Proves that every pair keeps its margin throughout a motion, and lowers `clearance` to what holds on it.
    pub fn prove(&mut self, motion: &impl Motion, clearance: &mut Clearance) -> Result<(), Violation> {
        if motion.dof() != self.robot.tree.dof() {
            return Err(Violation::WrongJointCount);
        }
        let end = motion.end();
        self.sweep.bounds.iter_mut().for_each(|bounds| bounds.resize(self.robot.tree.dof(), 0.0));
        self.sweep.moves.resize(self.robot.bodies.len(), Moves::default());
        self.sweep.work_left = MOST_WORK;
        motion.bound(0.0, end, 0, &mut self.sweep.bounds[0]);
        if !(end >= 0.0 && end.is_finite() && self.robot.can_place(&self.sweep.bounds[0])) {
            return Err(Violation::Unbounded);
        }
        self.exact.follow(motion, 0.0)?;
        clearance.distance = usable_reach(clearance.distance);
        // A solid cannot get into a mesh without crossing its surface, so the start is enough.
        if self.exact.has_meshes {
            self.exact.place();
            if let Some(solids) = self.exact.all_nested(&self.rules).next() {
                return Err(self.too_near(0.0, solids, 0.0));
            }
        }
        let pad = self.rounding_pad(&self.sweep.bounds[0]);
        self.prove_between(motion, [0.0, end], 0, pad, clearance)
    }

    fn prove_between(
        &mut self,
        motion: &impl Motion,
        [from, to]: [f64; 2],
        cuts: u32,
        pad: f64,
        clearance: &mut Clearance,
    ) -> Result<(), Violation> {
        self.sweep.work_left = self.sweep.work_left.checked_sub(1).ok_or(Violation::Unbounded)?;
        for order in 1..=2 {
            motion.bound(from, to, order, &mut self.sweep.bounds[order]);
        }
        if cuts > MOST_CUTS || !self.sweep.bounds.iter().flatten().all(|bound| (0.0..FASTEST).contains(bound))
        {
            return Err(Violation::Unbounded);
        }
        let width = (to - from) / INTERVALS as f64;
        let batches = self.robot.bodies.iter().fold(0.0, |most: f64, body| {
            let pace = body.chain.pace(&self.sweep.bounds);
            let by_sag = (pace.sag(width) / (DEEPEST_SAG * self.robot.excess)).sqrt();
            most.max(by_sag).max(pace.speed * width / (LONGEST_CHORD * self.robot.excess))
        });
        if batches > 1.0 {
            // Bounds tighten on the parts, so a long stretch is not cut up in one go.
            let parts = if batches > 4.0 { 3 } else { batches.ceil() as usize };
            let cut = |part: usize| {
                if part == parts { to } else { from + (to - from) * part as f64 / parts as f64 }
            };
            // Goals tend to be the nearest to something, which narrows the search for the clearance.
            return (0..parts).rev().try_for_each(|part| {
                self.prove_between(motion, [cut(part), cut(part + 1)], cuts + 1, pad, clearance)
            });
        }
        let times: [f64; LANES] =
            std::array::from_fn(|lane| if lane == INTERVALS { to } else { from + width * lane as f64 });
        for (lane, &time) in times.iter().enumerate() {
            self.exact.follow(motion, time)?;
            for (block, &value) in self.placed.joints.iter_mut().zip(&self.exact.joints) {
                block[lane] = value as f32;
            }
        }
        self.sweep_spheres(width, pad, clearance);
        self.sweep_solids(motion, &times, clearance)
    }

    fn sweep_spheres(&mut self, width: f64, pad: f64, clearance: &mut Clearance) {
        self.suspects.0.clear();
        let mut sweeper = Sweeper {
            robot: self.robot,
            rules: &self.rules,
            bounds: &self.sweep.bounds,
            moves: &mut self.sweep.moves,
            width,
            pad,
            relative: (0.0, 0.0),
            clearance,
            suspects: &mut self.suspects,
        };
        dispatch!(simd => self.placed.traverse(simd, self.robot, self.scene, &mut sweeper));
    }
}

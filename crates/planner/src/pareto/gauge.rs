//! Measures eight timings at once, one in each lane. It samples, so it only ever proposes.

use std::sync::Arc;

use curves::{BSpline, Interpolator};
use hyperframes::{Checker, Wanted};
use kin::DynamicsScratch;
use lanes::{Block, Ordered, Real, Simd, WIDE_LANES, Wide, WideBlock, dispatch, set_lanes};

use super::Job;
use super::layout::{Layout, sum};
use super::polynomial::Polynomial;
use crate::failure::unsolved;
use crate::integrals::GAUSS;
use crate::pace::effort_time_scale;
use crate::{Failure, Robot};

/// The most that a joint travels in one slice, in radians, and the most slices that this makes of a piece.
const SLICE_TRAVEL: f64 = 1.0;
const MOST_SLICES: f64 = 8.0;
/// A result's pieces are cut, with no change to the curve, where a joint travels farther than this. Whoever
/// samples or integrates it piece by piece then sees all that happens.
const PIECE_TRAVEL: f64 = 1.25;
/// Within this of a limit, the bound on a joint's range is made tight.
pub(super) const NEAR_RANGE: f64 = 0.05;
/// The rounding of a position that rests on its limit.
const RANGE_ROUNDING: f64 = 2e-11;
/// How far the robot moves between collision samples, in units of the cover's excess, and the most pairs
/// of them in a slice.
const SAMPLE_STEP: f64 = 12.0;
const MOST_SAMPLE_PAIRS: usize = 16;

/// Part of a polynomial piece, and what was last measured over it.
#[derive(Clone, Default)]
pub(super) struct Slice {
    pub(super) span: usize,
    piece: usize,
    /// Where it begins in the piece, and its share of it.
    part: [f64; 2],
    sample_pairs: usize,
    /// Time, energy and jerk. The energy is of the slowed motion, and the others are not.
    pub(super) sums: [WideBlock; 3],
    /// The share of its samples that collide.
    pub(super) hits: WideBlock,
    /// By what share of a limit gravity alone is over it, summed over the samples.
    pub(super) overload: WideBlock,
}

/// One joint over one slice.
#[derive(Clone, Default)]
pub(super) struct Reading {
    position: [WideBlock; 8],
    /// Its peak shares of its velocity, acceleration, jerk and effort limits.
    pub(super) shares: [WideBlock; 4],
    /// How far it may be outside its range; negative inside.
    pub(super) overshoot: WideBlock,
}

/// What a timing is worth.
#[derive(Clone, Copy)]
pub(super) struct Score {
    /// The factor by which it was slowed.
    pub(super) scale: f64,
    pub(super) objectives: [f64; 3],
    pub(super) violation: f64,
}

/// Scratch space for one thread.
pub(super) struct Gauge<'a> {
    pub(super) robot: &'a Robot,
    pub(super) layout: Arc<Layout>,
    pub(super) checker: Checker<'a>,
    pub(super) slices: Vec<Slice>,
    /// For each slice, one for each joint.
    pub(super) readings: Vec<Reading>,
    /// The timings: for each span, its time in each lane.
    pub(super) seconds: Vec<WideBlock>,
    interpolator: Interpolator,
    /// Position, velocity, acceleration and zeros; then the torques in motion and at rest.
    states: [Vec<WideBlock>; 4],
    torques: [Vec<WideBlock>; 2],
    dynamics: DynamicsScratch<WideBlock>,
}

impl<'a> Gauge<'a> {
    /// Each piece has at least `fineness` slices.
    pub(super) fn new(job: &Job<'a>, layout: &Arc<Layout>, fineness: usize) -> Result<Self, Failure> {
        let (robot, dof) = (job.robot, job.robot.dof());
        let points: Vec<_> = layout.nodes.iter().flat_map(|node| &node.joints).copied().collect();
        let stops: Vec<_> = layout.nodes.iter().map(|node| node.is_stop).collect();
        let interpolator = Interpolator::new(job.request.degree, dof, &points, &stops).map_err(unsolved)?;
        let mut slices = Vec::new();
        for (piece, span) in interpolator.segments().enumerate() {
            let travel = layout.travel(span).fold(0.0, f64::max);
            let count = fineness * (travel / SLICE_TRAVEL).ceil().clamp(1.0, MOST_SLICES) as usize;
            let metres: f64 = layout.travel(span).zip(&robot.levers).map(|(way, lever)| way * lever).sum();
            let samples = metres / (SAMPLE_STEP * robot.model.cover_excess() * count as f64);
            let sample_pairs = ((samples / 2.0).ceil() as usize).clamp(2, MOST_SAMPLE_PAIRS);
            let part = |index: usize| [index as f64 / count as f64, 1.0 / count as f64];
            slices.extend((0..count).map(|index| Slice {
                span,
                piece,
                part: part(index),
                sample_pairs,
                ..Slice::default()
            }));
        }
        let mut checker = job.checker(layout.ends());
        // Near a point that has little to spare, screening must not ask for more.
        for node in &layout.nodes {
            let _ = checker.admit_end(&node.joints, false);
        }
        let row = vec![WideBlock::default(); dof];
        Ok(Self {
            robot,
            layout: layout.clone(),
            checker,
            readings: vec![Reading::default(); slices.len() * dof],
            slices,
            seconds: vec![WideBlock::default(); layout.spans()],
            interpolator,
            states: std::array::from_fn(|_| row.clone()),
            torques: [row.clone(), row],
            dynamics: DynamicsScratch::new(robot.tree()),
        })
    }

    /// Takes up to eight timings, as the logarithm of each span's seconds. Spare lanes repeat the last.
    pub(super) fn load(&mut self, timings: &[impl AsRef<[f64]>]) {
        for (span, seconds) in self.seconds.iter_mut().enumerate() {
            *seconds = WideBlock::from_fn(|lane| timings[lane.min(timings.len() - 1)].as_ref()[span].exp());
        }
    }

    /// One lane's spline, before it was slowed, and when it passes each node.
    pub(super) fn spline(&self, lane: usize) -> Result<(BSpline, Vec<f64>), Failure> {
        let seconds: Vec<_> = self.seconds.iter().map(|span| span[lane]).collect();
        let (mut spline, clock) =
            (self.interpolator.spline(lane).map_err(unsolved)?, Layout::clock(&seconds));
        for (span, ends) in clock.windows(2).enumerate() {
            let parts = (self.layout.travel(span).fold(0.0, f64::max) / PIECE_TRAVEL).ceil().min(MOST_SLICES);
            for part in 1..parts as usize {
                // A cubic may have a knot about there already.
                let time = ends[0] + (ends[1] - ends[0]) * part as f64 / parts;
                if spline.knots().iter().all(|knot| (knot - time).abs() > (ends[1] - ends[0]) / (4.0 * parts))
                {
                    spline.insert_knot(time).map_err(unsolved)?;
                }
            }
        }
        Ok((spline, clock))
    }

    /// Scores the timings. Those that are too fast are slowed onto the limits, or else count as violations.
    pub(super) fn score(&mut self, slows: bool) -> [Score; WIDE_LANES] {
        self.layout.fit(&mut self.seconds);
        let mut needed = self.measure_rates().map(|scale| scale.max(1.0));
        let slowed = |needed: [f64; WIDE_LANES]| WideBlock(if slows { needed } else { [1.0; WIDE_LANES] });
        let by_effort = self.measure_efforts(&slowed(needed));
        if by_effort.iter().any(|&scale| scale > 1.0) {
            needed = std::array::from_fn(|lane| needed[lane].max(slowed(needed)[lane] * by_effort[lane]));
            if slows {
                self.measure_efforts(&slowed(needed));
            }
        }
        self.screen(|layout, span| layout.nodes[span].is_watched);
        let [time, energy, jerk] =
            [0, 1, 2].map(|axis| sum(self.slices.iter().map(|slice| &slice.sums[axis])));
        let scale = slowed(needed);
        let mut violation = sum(self.slices.iter().flat_map(|slice| [&slice.hits, &slice.overload]));
        let mut add = |excess: WideBlock| {
            violation = WideBlock::from_fn(|lane| violation[lane] + excess[lane].max(0.0))
        };
        self.readings.iter().for_each(|reading| add(reading.overshoot));
        add(WideBlock::from_fn(|lane| needed[lane] - scale[lane]));
        if let Some([_, most]) = self.layout.segment_seconds {
            for total in self.layout.segments().map(|spans| sum(&self.seconds[spans])) {
                add(WideBlock::from_fn(|lane| scale[lane] * total[lane] / most - (1.0 + 1e-13)));
            }
        }
        std::array::from_fn(|lane| Score {
            scale: scale[lane],
            objectives: [time[lane] * scale[lane], energy[lane], jerk[lane] / scale[lane].powi(5)],
            violation: if jerk[lane].is_finite() { violation[lane] } else { f64::INFINITY },
        })
    }

    /// Solves for the splines, and measures all but efforts and collisions. Returns the factor on time that
    /// would bring each onto its nearest rate limit.
    pub(super) fn measure_rates(&mut self) -> WideBlock {
        self.interpolator.solve(&self.seconds);
        let [velocity, acceleration, jerk] = dispatch!(simd => self.rates(simd));
        WideBlock::from_fn(|lane| velocity[lane].max(acceleration[lane].sqrt()).max(jerk[lane].cbrt()))
    }

    #[inline(always)]
    fn rates<S: Simd>(&mut self, simd: S) -> [WideBlock; 3] {
        let (limits, zero) = (&self.robot.limits, Wide::splat(simd, 0.0));
        let mut greatest = [zero; 3];
        for (slice, readings) in self.slices.iter_mut().zip(self.readings.chunks_exact_mut(self.robot.dof()))
        {
            let [from, share] = slice.part;
            let width = self.interpolator.width(simd, slice.piece) * Wide::splat(simd, share);
            let rate = Wide::splat(simd, 1.0) / width;
            let (rates, mut squares) = ([rate, rate * rate, rate * rate * rate], zero);
            for (joint, (reading, terms)) in
                readings.iter_mut().zip(self.interpolator.coefficients(slice.piece)).enumerate()
            {
                let mut position = Polynomial::load(simd, terms);
                if share < 1.0 {
                    position = position.part(from, share);
                }
                position.store(&mut reading.position);
                let range = [limits.lower[joint] - RANGE_ROUNDING, limits.upper[joint] + RANGE_ROUNDING];
                let mut overshoot = position.overshoot(range);
                if overshoot.greatest() > -NEAR_RANGE {
                    overshoot = Wide::splat(simd, f64::MIN);
                    for quarter in 0..4 {
                        overshoot =
                            overshoot.max(position.part(0.25 * f64::from(quarter), 0.25).overshoot(range));
                    }
                }
                reading.overshoot = overshoot.store();
                let velocity = position.derivative::<7>();
                let acceleration = velocity.derivative::<6>();
                let jerk = acceleration.derivative::<5>();
                squares += jerk.mean_square();
                let peaks = [velocity.peak(), acceleration.peak(), jerk.peak()];
                let most = [limits.velocity[joint], limits.acceleration[joint], limits.jerk[joint]];
                for order in 0..3 {
                    let used = peaks[order] * rates[order] * Wide::splat(simd, 1.0 / most[order]);
                    (reading.shares[order], greatest[order]) = (used.store(), greatest[order].max(used));
                }
            }
            (slice.sums[0], slice.sums[2]) = (width.store(), (squares * rates[2] * rates[1]).store());
        }
        [greatest[0].store(), greatest[1].store(), greatest[2].store()]
    }

    /// Measures energy and efforts with time stretched by `scale`. Returns the further factor, of 1 or more,
    /// that the effort limits call for.
    pub(super) fn measure_efforts(&mut self, scale: &WideBlock) -> WideBlock {
        let mut further = WideBlock::splat(1.0);
        if self.robot.tree().has_inertia() || self.robot.has_friction.contains(&true) {
            dispatch!(simd => self.efforts(simd, scale, &mut further));
        }
        further
    }

    #[inline(always)]
    fn efforts<S: Simd>(&mut self, simd: S, scale: &WideBlock, further: &mut WideBlock) {
        let (robot, zero, one) = (self.robot, Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        for index in 0..self.slices.len() {
            let width = Wide::load(simd, &self.slices[index].sums[0]) * Wide::load(simd, scale);
            let (rate, mut squares, joints) =
                (one / width, zero, index * robot.dof()..(index + 1) * robot.dof());
            self.slices[index].overload = zero.store();
            self.readings[joints.clone()]
                .iter_mut()
                .for_each(|reading| reading.shares[3] = WideBlock::default());
            for (place, weight) in GAUSS {
                let ([q, v, a, _], [torques, _]) = (&mut self.states, &mut self.torques);
                for (joint, reading) in self.readings[joints.clone()].iter().enumerate() {
                    let [value, slope, bend] =
                        Polynomial::load(simd, &reading.position).expansion(Wide::splat(simd, place));
                    (q[joint], v[joint], a[joint]) =
                        (value.store(), (slope * rate).store(), ((bend + bend) * rate * rate).store());
                }
                robot.tree().wide_torques([q, v, a], &mut self.dynamics, torques);
                let mut greatest = zero;
                for (joint, reading) in self.readings[joints.clone()].iter_mut().enumerate() {
                    let ((damping, dry), speed) = (robot.drag(joint), Wide::load(simd, &v[joint]));
                    let friction =
                        speed.mul_add(Wide::splat(simd, damping), Wide::splat(simd, dry).copysign(speed));
                    let torque = Wide::load(simd, &torques[joint]) + friction;
                    squares = (torque * torque).mul_add(Wide::splat(simd, weight), squares);
                    let used = torque.abs() * Wide::splat(simd, 1.0 / robot.limits.effort[joint]);
                    reading.shares[3] = Wide::load(simd, &reading.shares[3]).max(used).store();
                    greatest = greatest.max(used);
                }
                let over = Wide::<S>::bits(one.less(greatest));
                if over != 0 {
                    self.relieve(index, over, further);
                }
            }
            self.slices[index].sums[1] = (squares * width).store();
        }
    }

    /// Finds how much slower some lanes of the latest sample must be, or else that no slowing helps.
    #[inline(never)]
    fn relieve(&mut self, slice: usize, lanes: u32, further: &mut WideBlock) {
        let ([q, v, _, rest], [torques, gravity]) = (&self.states, &mut self.torques);
        self.robot.tree().wide_torques([q, rest, rest], &mut self.dynamics, gravity);
        for (joint, &limit) in
            self.robot.limits.effort.iter().enumerate().filter(|(_, limit)| limit.is_finite())
        {
            let (damping, dry) = self.robot.drag(joint);
            for lane in set_lanes(lanes) {
                let (held, viscous) = (gravity[joint][lane], damping * v[joint][lane]);
                let overload = (held.abs() + dry) / limit - 1.0;
                if overload >= 0.0 {
                    self.slices[slice].overload[lane] += overload + f64::EPSILON;
                } else {
                    let scale = effort_time_scale(limit - dry, held, viscous, torques[joint][lane] - held);
                    further[lane] = further[lane].max(scale);
                }
            }
        }
    }

    /// Samples the chosen spans for collisions. Straight ones are left to the proof.
    pub(super) fn screen(&mut self, is_chosen: impl Fn(&Layout, usize) -> bool) {
        for (slice, readings) in self.slices.iter_mut().zip(self.readings.chunks_exact(self.robot.dof())) {
            slice.hits = WideBlock::default();
            if !is_chosen(&self.layout, slice.span) || self.layout.is_straight(slice.span) {
                continue;
            }
            let step = 0.5 / slice.sample_pairs as f64;
            for pair in 0..slice.sample_pairs {
                let (joints, first) = (self.checker.joints_mut(), step * (2.0 * pair as f64 + 0.5));
                dispatch!(simd => for (block, reading) in joints.iter_mut().zip(readings) {
                    let position = Polynomial::load(simd, &reading.position);
                    let values = [position.at(first).store(), position.at(first + step).store()];
                    *block = Block::from_fn(|lane| values[lane / WIDE_LANES][lane % WIDE_LANES] as f32);
                });
                let all = u16::MAX.into();
                let hits = all & !self.checker.free_lanes(all, Wanted::Each);
                set_lanes(hits).for_each(|lane| slice.hits[lane % WIDE_LANES] += step);
            }
        }
    }
}

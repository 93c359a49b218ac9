//! First guesses, by inverse kinematics along the whole path.

use std::f64::consts::TAU;

use hyperframes::Checker;
use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Job;
use super::course::TrackKind;
use super::gauge::Gauge;
use super::shape::{Shape, subdivide};
use crate::evidence::found_at;
use crate::failure::describe_at;
use crate::joints::{blend, differ};
use crate::{Failure, Goal, Request};

/// The most that the tool moves between two solutions, in metres, and the fewest and most steps.
const STRIDE: f64 = 0.01;
const STEPS: [usize; 2] = [96, 20_000];
/// A joint that moves farther than this in one step has flipped, in radians or metres.
const FLIP: f64 = 0.6;
/// The share of a cone that guesses keep to.
const INNER_CONE: f64 = 0.6;
/// The room that a guess must leave, in reserves, or its piece is halved.
const GOOD_FIT: f64 = 5.0;
const FEWEST_PIECES: usize = 16;
const MOST_PIECES: usize = 8192;
/// How many seeds are tried for the first point, and the steps after which enough have been followed.
const SEEDS: usize = 96;
const STEP_BUDGET: usize = 2500;
/// What a branch that collides is taken to cost, and the most that a slow one is, in seconds.
const COLLISION_COST: f64 = 1e5;

/// Joint values at even steps of progress, on one branch.
pub(super) struct Branch {
    rows: Vec<Vec<f64>>,
    /// How many of its sampled rows collide, and the time that its fastest joint needs.
    rank: (usize, f64),
    /// Where it first collides, and what does.
    pub(super) collision: Option<String>,
}

/// How far a branch came, why no farther, and the joint values there.
struct Stop {
    progress: f64,
    reason: String,
    q: Vec<f64>,
}

impl Job<'_> {
    /// Damped least squares from `q`, in which quick joints do more and joints on a limit do nothing.
    /// Returns whether every track is within its room.
    fn reach(&self, gauge: &mut Gauge, progress: f64, q: &mut [f64], iterations: usize) -> bool {
        let (limits, tracks) = (&self.robot.limits, &self.course.tracks);
        let fastest = limits.velocity.iter().copied().fold(0.0, f64::max);
        let mut shares: Vec<_> = limits.velocity.iter().map(|limit| (limit / fastest).max(0.1)).collect();
        let (mut slopes, mut errors) =
            (DMatrix::zeros(3 * tracks.len(), q.len()), DVector::zeros(3 * tracks.len()));
        for _ in 0..iterations {
            gauge.place(q);
            let mut is_there = true;
            for (index, track) in tracks.iter().enumerate() {
                let (offset, inner) = (
                    gauge.offset(track, progress),
                    if track.kind == TrackKind::Position { 0.0 } else { INNER_CONE },
                );
                let length = offset.norm().max(1e-12);
                is_there &= length < inner + 0.02;
                let error = offset * ((1.0 - inner / length).max(0.0) * track.radius);
                errors.rows_mut(3 * index, 3).copy_from_slice(&[error.x, error.y, error.z]);
                // Inside its cone, an axis is free.
                let scale = if length < 0.9 * inner { 0.0 } else { track.radius };
                for (joint, slope) in gauge.slopes(track).enumerate() {
                    for (row, part) in [slope.x, slope.y, slope.z].into_iter().enumerate() {
                        slopes[(3 * index + row, joint)] = part * scale * shares[joint];
                    }
                }
            }
            if is_there {
                return true;
            }
            let mut normal = slopes.tr_mul(&slopes);
            let damping = 1e-7 + 0.5 * errors.norm_squared().min(0.1);
            (0..q.len()).for_each(|joint| normal[(joint, joint)] += damping);
            let Some(factor) = normal.cholesky() else { return false };
            let step = factor.solve(&slopes.tr_mul(&errors));
            for (joint, value) in q.iter_mut().enumerate() {
                let wanted = *value - step[joint] * shares[joint];
                *value = wanted.clamp(limits.lower[joint], limits.upper[joint]);
                if *value != wanted {
                    shares[joint] *= 0.1;
                }
            }
        }
        gauge.place(q);
        gauge.worst(progress).0 < 1.0
    }

    /// Why `q`, which the gauge is placed at, is the best that could be done.
    fn unreached(&self, gauge: &Gauge, progress: f64, q: &[f64]) -> String {
        let (share, track) = gauge.worst(progress);
        let cause = self
            .robot
            .joint_on_limit(q)
            .map_or(String::new(), |name| format!(" with joint `{name}` on its limit"));
        let (place, miss) = (self.course.place(progress), self.course.miss(track, share));
        found_at(q, format!("{place} cannot be reached{cause}: {miss}"))
    }

    /// As [`Self::branch`]. A joint that winds onto a limit begins again, a whole turn farther from it.
    fn unwound_branch(&self, checker: &mut Checker, mut q: Vec<f64>, steps: usize) -> Result<Branch, Stop> {
        let limits = &self.robot.limits;
        let mut outcome = self.branch(checker, q.clone(), steps);
        while let Err(stop) = &outcome {
            let before = q.clone();
            for (joint, (value, &last)) in q.iter_mut().zip(&stop.q).enumerate() {
                let turns = f64::from(last <= limits.lower[joint]) - f64::from(last >= limits.upper[joint]);
                *value = self.robot.nearest_turn(joint, *value, *value + TAU * turns);
            }
            if q == before {
                break;
            }
            match self.branch(checker, q.clone(), steps) {
                Err(later) if later.progress <= stop.progress => break,
                later => outcome = later,
            }
        }
        outcome
    }

    /// Follows the path from `q` at its first point.
    fn branch(&self, checker: &mut Checker, mut q: Vec<f64>, steps: usize) -> Result<Branch, Stop> {
        let mut gauge = Gauge::new(self.robot.tree(), &self.course);
        let mut branch = Branch { rows: vec![q.clone()], rank: (0, 0.0), collision: None };
        for step in 1..=steps {
            let progress = step as f64 / steps as f64;
            if !self.reach(&mut gauge, progress, &mut q, 30) {
                return Err(Stop { progress, reason: self.unreached(&gauge, progress, &q), q });
            }
            for (joint, (now, before)) in q.iter().zip(&branch.rows[step - 1]).enumerate() {
                let moved = (now - before).abs();
                if moved > FLIP {
                    let (place, name) = (self.course.place(progress), self.robot.joint_name(joint));
                    let reason =
                        found_at(&q, format!("near {place}, joint `{name}` must jump by {moved:.2}"));
                    return Err(Stop { progress, reason, q });
                }
                branch.rank.1 = branch.rank.1.max(moved * steps as f64 / self.robot.limits.velocity[joint]);
            }
            branch.rows.push(q.clone());
        }
        for (step, q) in branch.rows.iter().enumerate().step_by(4) {
            if let Err(near) = checker.admit_end(q, false) {
                branch.rank.0 += 1;
                let place = || self.course.place(step as f64 / steps as f64);
                branch
                    .collision
                    .get_or_insert_with(|| format!("near {}, {}", place(), describe_at(checker, near, q)));
            }
            checker.forget_ends();
        }
        Ok(branch)
    }

    /// Branches that cover the whole path, the most promising first. There is at least one.
    pub(super) fn branches(&self, checker: &mut Checker, seed: &[f64]) -> Result<Vec<Branch>, String> {
        let _span = tracing::info_span!("branches").entered();
        let steps =
            ((self.course.length / STRIDE) as usize).max(self.course.progress.len().min(STEPS[1] / 2) / 4);
        let steps = steps.clamp(STEPS[0], STEPS[1]);
        if let Some(entry) = &self.entry {
            return self
                .branch(checker, entry.clone(), steps)
                .map(|only| vec![only])
                .map_err(|stop| stop.reason);
        }
        let mut gauge = Gauge::new(self.robot.tree(), &self.course);
        let mut random = Pcg64Mcg::seed_from_u64(self.request.seed);
        let (mut found, mut farthest) = (Vec::<Branch>::new(), (f64::NEG_INFINITY, String::new()));
        for attempt in 0..SEEDS {
            if found.len() * steps >= STEP_BUDGET
                && (attempt >= SEEDS / 4 || found.iter().any(|branch| branch.rank.0 == 0))
            {
                break;
            }
            let spread = (attempt as f64 / 8.0).min(1.0);
            let scatter = |(joint, &value): (usize, &f64)| {
                let (lower, upper) = self.robot.sampled_range(joint, value, value);
                value + spread * (lower + random.random::<f64>() * (upper - lower) - value)
            };
            let mut q: Vec<_> = seed.iter().enumerate().map(scatter).collect();
            let outcome = if self.reach(&mut gauge, 0.0, &mut q, 80) {
                q.iter_mut()
                    .enumerate()
                    .for_each(|(joint, value)| *value = self.robot.nearest_turn(joint, *value, seed[joint]));
                if found.iter().any(|known| !differ(&known.rows[0], &q, 0.05)) {
                    continue;
                }
                self.unwound_branch(checker, q, steps)
            } else {
                Err(Stop { progress: -gauge.worst(0.0).0, reason: self.unreached(&gauge, 0.0, &q), q })
            };
            match outcome {
                Ok(branch) => found.push(branch),
                Err(stop) if stop.progress > farthest.0 => farthest = (stop.progress, stop.reason),
                Err(_) => {}
            }
        }
        // The branch nearest the seed stays first, unless it collides.
        let kept =
            usize::from(self.request.start.is_some() && found.first().is_some_and(|first| first.rank.0 == 0));
        found[kept..].sort_by(|a, b| a.rank.0.cmp(&b.rank.0).then(a.rank.1.total_cmp(&b.rank.1)));
        if found.is_empty() { Err(farthest.1) } else { Ok(found) }
    }

    /// For a path with moves from `start` or back to it: the branch that is quickest to reach and to run.
    /// One that runs well may fold the arm in a way that no move can get to.
    pub(super) fn quickest_from_start<'b>(
        &self,
        branches: &'b [Branch],
    ) -> Result<Option<&'b Branch>, String> {
        let has_choice = (self.request.from_start || self.request.to_start) && branches.len() > 1;
        let Some(start) = self.request.start.clone().filter(|_| has_choice) else { return Ok(None) };
        let goal = |Branch { rows, rank: (collisions, seconds), .. }: &Branch| {
            let delay = (seconds - self.fixed_seconds.unwrap_or(0.0)).clamp(0.0, COLLISION_COST);
            let end = &rows[if self.request.from_start { 0 } else { rows.len() - 1 }];
            Goal { cost: delay + if *collisions > 0 { COLLISION_COST } else { 0.0 }, ..end.clone().into() }
        };
        let (goals, seed, timeout) =
            (branches.iter().map(goal).collect(), self.request.seed, self.request.timeout);
        match self.cell.plan(&Request { start, goals, seed, timeout, ..Request::default() }) {
            Ok(plan) => Ok(branches.get(plan.goal_index)),
            Err(Failure::NoSolution(reason)) => Err(format!("no move joins `start` to the path: {reason}")),
            // Guesses that collide may yet be repaired, and a bad start is named when its move is planned.
            Err(Failure::Invalid(_)) => Ok(None),
        }
    }

    /// A spline through a branch, whose pieces are halved until it keeps to the path.
    pub(super) fn shape(&self, branch: &Branch) -> Result<Shape, String> {
        let _span = tracing::info_span!("fit").entered();
        let (mut gauge, steps) = (Gauge::new(self.robot.tree(), &self.course), branch.rows.len() - 1);
        let mut breaks = subdivide(&[0.0, 1.0], FEWEST_PIECES.max(steps / 16));
        loop {
            let mut shape = Shape::fit(self.robot.dof(), &breaks, |progress| {
                let before = ((progress * steps as f64) as usize).min(steps - 1);
                let (share, rows) = (progress * steps as f64 - before as f64, &branch.rows[before..]);
                let mut q = blend(&rows[0], &rows[1], share);
                self.reach(&mut gauge, progress, &mut q, 10);
                q
            })?;
            // Narrower pieces than the tolerance cannot help.
            let narrowest = self.course.tracks[0].radius / self.course.length;
            let peaks = self.peaks(&shape, GOOD_FIT);
            let halve = |&progress: &f64| {
                let piece = breaks[1..breaks.len() - 1].partition_point(|&start| start <= progress);
                (breaks[piece + 1] - breaks[piece] > narrowest)
                    .then(|| (breaks[piece] + breaks[piece + 1]) / 2.0)
            };
            let added: Vec<_> = peaks.iter().filter_map(halve).collect();
            if added.is_empty() {
                shape.tidy(self.robot, self.entry.as_deref());
                shape.seconds = self.fixed_seconds.unwrap_or_else(|| shape.least_seconds(self.robot));
                return Ok(shape);
            }
            breaks.extend(added);
            breaks.sort_by(f64::total_cmp);
            breaks.dedup();
            if breaks.len() > MOST_PIECES {
                let place = self.course.place(peaks[0]);
                return Err(format!(
                    "from {place} on, the path is too intricate for its tolerance: it needs more than {MOST_PIECES} pieces"
                ));
            }
        }
    }
}

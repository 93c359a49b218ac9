//! Synthetic demonstrations for `adapt`, and a way to compare gradients on them.

use std::f64::consts::{PI, TAU};

use anyhow::{Context, Result};
use curves::{BSpline, Dmp};
use fgrad::{Affine, Descent, DescentSettings, Functional, Metric};
use planner::nalgebra::{Isometry3, Vector3};
use planner::{AdaptProblem, AdaptRequest, Adapted, Cell, Demonstration, Object, Scene, Shape};
use problem::Objective;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use super::cases::prepared;
use crate::statistics::mean;

/// The most iterations that a gradient is given to get clear.
pub const PATIENCE: u64 = 500;

/// The profile of least jerk, from 0 to 1.
pub fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share.powi(3) * (10.0 - 15.0 * share + 6.0 * share * share)
}

pub fn shares(count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |row| row as f64 / (count - 1) as f64)
}

/// Even rows of a motion that is given by the share of its duration.
pub fn record(rows: usize, seconds: f64, motion: impl FnMut(f64) -> Vec<f64>) -> Demonstration {
    Demonstration {
        times: shares(rows).map(|share| share * seconds).collect(),
        positions: shares(rows).flat_map(motion).collect(),
    }
}

/// A straight reach in joint space over 3 s, to be replayed between the same ends.
pub fn reach(start: &[f64], end: &[f64]) -> AdaptRequest {
    let motion = |share| start.iter().zip(end).map(|(from, to)| from + eased(share) * (to - from)).collect();
    AdaptRequest::new(record(151, 3.0, motion), start, end.to_vec())
}

pub fn block(name: &str, lengths: [f64; 3], centre: Vector3<f64>) -> Object {
    Object {
        name: name.into(),
        shape: Shape::Box { lengths },
        pose: Isometry3::from(centre).into(),
        margin: None,
    }
}

/// A motion of the Panda that is not straight.
#[derive(Clone, Copy)]
pub enum Gesture {
    Loop,
    Wave,
    Pour,
}

impl Gesture {
    pub const ALL: [(&str, Self); 3] = [("loop", Self::Loop), ("wave", Self::Wave), ("pour", Self::Pour)];

    pub fn joints(self, size: f64, share: f64) -> Vec<f64> {
        let along = eased(share);
        let (round, ripple) = (1.0 - (TAU * along).cos(), (2.0 * TAU * along).sin());
        let offsets = match self {
            Self::Loop => [0.6 * (TAU * along).sin(), 0.3 * round, 0.0, 0.3 * round, 0.0, 0.0, 0.0],
            Self::Wave => [1.8 * along - 0.9, 0.25 * ripple, 0.0, 0.2 * ripple, 0.0, 0.0, 0.0],
            Self::Pour => {
                let (carried, tipped) = (eased(share / 0.7), (PI * eased((share - 0.5) / 0.5)).sin());
                [1.4 * carried - 0.7, 0.3 * (PI * carried).sin(), 0.0, 0.0, 0.4 * tipped, 0.0, 0.5 * tipped]
            }
        };
        [0.0, -0.3, 0.0, -2.0, 0.0, 1.7, 0.785]
            .iter()
            .zip(offsets)
            .map(|(home, offset)| home + size * offset)
            .collect()
    }

    /// The gesture in random sizes, each with a box on the tool's way that leaves both ends clear.
    pub fn obstructed(self, count: usize) -> Result<Vec<(Cell, AdaptRequest)>> {
        let (robot, mut random) =
            (prepared(&json!({ "model": "panda" }))?, Pcg64Mcg::seed_from_u64(self as u64));
        let (tool, mut cases) = (robot.tool().context("the Panda has no tool")?, Vec::new());
        while cases.len() < count {
            let (size, seconds) = (random.random_range(0.7..1.2), random.random_range(4.0..6.0));
            let motion = |share| self.joints(size, share);
            let centre =
                robot.tree().link_pose(&motion(random.random_range(0.3..0.6)), tool)?.translation.vector;
            let mut scene = Scene::new();
            scene.add(block("box", [0; 3].map(|_| random.random_range(0.05..0.15)), centre))?;
            let cell = Cell::new(robot.clone(), scene);
            if [0.0, 1.0].iter().all(|&end| cell.checker().within(&motion(end), 0.02).is_empty()) {
                cases.push((cell, AdaptRequest::new(record(501, seconds, motion), motion(0.0), motion(1.0))));
            }
        }
        Ok(cases)
    }
}

/// At even shares of their durations, how two motions differ in a derivative by that share.
pub fn differences<'a>(motions: [&'a BSpline; 2], order: usize) -> impl Iterator<Item = Vec<f64>> + 'a {
    shares(1001).map(move |share| {
        let rates = motions.map(|motion| motion.evaluate(share * motion.duration(), order));
        let [first, second] = motions.map(|motion| motion.duration().powi(order as i32));
        rates[0].iter().zip(&rates[1]).map(|(a, b)| a * first - b * second).collect()
    })
}

/// How a gradient got clear: its iterations, and the root mean square of its change of acceleration.
#[derive(Clone, Copy)]
pub struct Cleared {
    pub iterations: usize,
    pub change: f64,
}

impl Cleared {
    fn new(iterations: usize, motions: [&BSpline; 2]) -> Self {
        let squares = differences(motions, 2).map(|rates| rates.iter().map(|rate| rate * rate).sum());
        Self { iterations, change: mean(squares).sqrt() }
    }
}

/// An objective that notes each point that a step is taken from.
struct Watched<P> {
    objective: P,
    has_metric: bool,
    last: Vec<f64>,
    visited: Vec<Vec<f64>>,
}

impl<P: Objective> Objective for Watched<P> {
    fn dimension(&self) -> usize {
        self.objective.dimension()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        x.clone_into(&mut self.last);
        self.objective.evaluate(x, gradient)
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        self.visited.push(self.last.clone());
        self.has_metric && self.objective.precondition(vector)
    }
}

/// The first guess, and the point after each iteration.
fn iterates(
    objective: impl Objective,
    has_metric: bool,
    settings: DescentSettings,
    mut x: Vec<f64>,
    most: u64,
) -> Result<Vec<Vec<f64>>> {
    let mut watched = Watched { objective, has_metric, last: Vec::new(), visited: Vec::new() };
    Descent::new(settings).minimize(&mut watched, &mut x, most)?;
    Ok(watched.visited.into_iter().chain([x]).collect())
}

/// Each iterate on the job's own cost that the certifier accepts, with its number.
pub fn certified<'a>(
    mut problem: AdaptProblem<'a>,
    has_metric: bool,
    settings: DescentSettings,
    most: u64,
) -> Result<impl Iterator<Item = (usize, Adapted)> + 'a> {
    let guess = problem.first_guess();
    let points = iterates(problem.objective(), has_metric, settings, guess, most)?;
    Ok(points.into_iter().enumerate().filter_map(move |(index, x)| Some((index, problem.certify(&x).ok()?))))
}

/// The first of those.
pub fn clear_arm(
    problem: AdaptProblem,
    has_metric: bool,
    settings: DescentSettings,
) -> Result<Option<Cleared>> {
    let first = certified(problem, has_metric, settings, PATIENCE)?.next();
    Ok(first
        .map(|(iterations, adapted)| Cleared::new(iterations, [adapted.motion.spline(), &adapted.rollout])))
}

/// A planar primitive that was bent around two discs.
pub struct Plane {
    /// Each one's centre and radius.
    pub discs: [([f64; 2], f64); 2],
    pub taught: BSpline,
    /// The first iterate that is clear, with its number: by the plain gradient, and by the functional one.
    pub bent: [Option<(usize, BSpline)>; 2],
}

/// How each gradient of [`bend_plane`] got clear.
pub fn clear_plane(seed: u64) -> Result<[Option<Cleared>; 2]> {
    let Plane { taught, bent, .. } = bend_plane(seed)?;
    Ok(bent.map(|bent| bent.map(|(iterations, bent)| Cleared::new(iterations, [&bent, &taught]))))
}

/// Bends a planar primitive around two random discs, in its weights.
pub fn bend_plane(seed: u64) -> Result<Plane> {
    const POINTS: usize = 201;
    const BUFFER: f64 = 0.02;
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let height = random.random_range(0.05..0.2);
    let path = |along: f64| vec![along, height * (TAU * along).sin()];
    let discs = [0.2..0.4, 0.6..0.8].map(|stretch| {
        let (on_path, radius) = (path(random.random_range(stretch)), random.random_range(0.04..0.1));
        ([on_path[0], on_path[1] + radius * random.random_range(-0.7..0.7)], radius)
    });
    let Demonstration { times, positions } = record(POINTS, 1.0, |share| path(eased(share)));
    let primitive = Dmp::fit(2, &times, &positions, 1e-3)?;
    let (form, start, goal) = (primitive.affine_form(&times, 0)?, primitive.start(), primitive.goal());
    let ends = form
        .by_goal
        .iter()
        .zip(&form.by_start)
        .flat_map(|(b, c)| [0, 1].map(|at| b * goal[at] + c * start[at]));
    let mut affine = Affine::new(2, &form.by_weights, &ends.collect::<Vec<_>>())?;
    for condition in primitive.end_conditions().chunks(primitive.weights().len() / 2) {
        affine = affine.constrained(condition, &[0.0; 2])?;
    }
    // The sum of the points' squared depths within some room of the discs, and its gradient.
    let nearness = |room: f64, points: &[f64], gradient: &mut [f64]| {
        gradient.fill(0.0);
        let mut cost = 0.0;
        for (point, slopes) in points.chunks(2).zip(gradient.chunks_mut(2)) {
            for (centre, radius) in discs {
                let away = [0, 1].map(|at| point[at] - centre[at]);
                let distance = away[0].hypot(away[1]);
                let depth = (radius + room - distance).max(0.0);
                cost += depth * depth;
                (0..2).for_each(|at| slopes[at] -= 2.0 * depth * away[at] / distance);
            }
        }
        cost
    };
    let clear = |metric: Metric| -> Result<_> {
        let cost = problem::from_fn(2 * POINTS, |points, gradient| nearness(BUFFER, points, gradient));
        let settings = DescentSettings { cost_threshold: 0.0, ..DescentSettings::default() };
        let functional = Functional::new(affine.clone(), &metric, cost)?;
        for (index, weights) in
            iterates(functional, true, settings, primitive.weights().into(), PATIENCE)?.iter().enumerate()
        {
            if nearness(0.0, &affine.trajectory(weights)?, &mut [0.0; 2 * POINTS]) == 0.0 {
                let bent = primitive.clone().with_weights(weights)?.roll_out(start, goal, 1.0)?;
                return Ok(Some((index, bent)));
            }
        }
        Ok(None)
    };
    let bent = [clear(Metric::identity(POINTS)?)?, clear(Metric::smoothness(POINTS, 2)?)?];
    Ok(Plane { discs, taught: primitive.roll_out(start, goal, 1.0)?, bent })
}

/// The plain gradient and the functional one, over the same cases.
pub struct Comparison {
    /// The share of the cases that each cleared.
    pub cleared: [f64; 2],
    /// Means over the cases that both cleared.
    pub iterations: [f64; 2],
    pub change: [f64; 2],
}

impl Comparison {
    pub fn of(cases: impl Iterator<Item = Result<[Option<Cleared>; 2]>>) -> Result<Self> {
        let cases = cases.collect::<Result<Vec<_>>>()?;
        let both = || cases.iter().filter_map(|[plain, functional]| Some([(*plain)?, (*functional)?]));
        Ok(Self {
            cleared: [0, 1].map(|which| mean(cases.iter().map(|case| f64::from(case[which].is_some())))),
            iterations: [0, 1].map(|which| mean(both().map(|case| case[which].iterations as f64))),
            change: [0, 1].map(|which| mean(both().map(|case| case[which].change))),
        })
    }
}

//! The trajectory problem: least time, within the rate limits and clear of obstacles.

use std::f64::consts::PI;

use curves::BSpline;
use hyperframes::{Checker, Penalty};
use lanes::{Ordered, Real, Simd, WIDE_LANES, Wide, WideBlock, dispatch};
use problem::{Bounds, Constrained, Objective};

use super::constrained::Hard;
use super::knots::Guess;
use super::metric::{Metric, Variables};
use super::rates::{Rates, group_block};
use super::residuals::Residuals;
use super::samples::Samples;
use super::torque::Torques;
use crate::stencil::DEGREE;
use crate::tool::ToolLimits;
use crate::{Robot, State};

/// A control point that a boundary fixes: a quadratic in the duration.
#[derive(Clone, Debug)]
struct Pinned {
    block: usize,
    powers: [WideBlock; 3],
}

/// The cost is log T plus penalties. The variables are the free control points, row by row, then log T.
#[derive(Clone, Debug)]
pub(super) struct Cost<'a> {
    pub(super) robot: &'a Robot,
    dof: usize,
    pub(super) rows: usize,
    pub(super) knots: Vec<f64>,
    pinned: Vec<Pinned>,
    /// How those move with log T at the last point, if an end is in motion.
    moves: Option<Variables>,
    lower: Vec<f64>,
    upper: Vec<f64>,
    pub(super) rates: Rates,
    pub(super) samples: Samples,
    pub(super) torques: Torques,
    pub(super) residuals: Residuals,
    /// The square of each joint's lever, by group.
    squared_levers: Vec<WideBlock>,
    /// The last point that was evaluated, and the gradient there.
    x: Variables,
    gradient: Variables,
    metric: Metric,
    work: Variables,
}

impl<'a> Cost<'a> {
    /// Returns the problem, and the guess as its variables.
    pub(super) fn new(
        robot: &'a Robot,
        guess: Guess,
        ends: [&State; 2],
        penalty: Penalty,
        tool: Option<ToolLimits>,
    ) -> (Self, Vec<f64>) {
        let Guess { knots, points, duration } = guess;
        let (dof, rows) = (robot.dof(), knots.len() - DEGREE - 1);
        let groups = dof.div_ceil(WIDE_LANES);
        let mut pinned = Vec::new();
        for (state, (first, end)) in ends.into_iter().zip([(0, 0.0), (rows - DEGREE, 1.0)]) {
            for (row, group) in
                (first..first + DEGREE).flat_map(|row| (0..groups).map(move |group| (row, group)))
            {
                // A control point is the blossom of the end's Taylor polynomial at its three knots.
                let [a, b, c] = [1, 2, 3].map(|offset| knots[row + offset] - end);
                let factors = [1.0, (a + b + c) / 3.0, (a * b + b * c + c * a) / 6.0];
                let powers = [0, 1, 2].map(|order| {
                    WideBlock(group_block(state.orders()[order], group).map(|value| value * factors[order]))
                });
                pinned.push(Pinned { block: group * rows + row, powers });
            }
        }
        let bounds =
            |limits: &[f64], log_time: f64| [limits.repeat(rows - 2 * DEGREE), vec![log_time]].concat();
        let zeros = Variables::zeros(groups * rows);
        let squared_levers: Vec<_> = robot.levers.iter().map(|lever| lever * lever).collect();
        let cost = Self {
            robot,
            dof,
            rows,
            pinned,
            moves: ends.iter().any(|end| end.is_moving()).then(|| zeros.clone()),
            lower: bounds(&robot.limits.lower, duration.ln() - 5.0),
            upper: bounds(&robot.limits.upper, duration.ln() + 5.0),
            rates: Rates::new(&robot.limits, &knots),
            samples: Samples::new(robot.tree(), penalty, tool),
            torques: Torques::default(),
            residuals: Residuals::new(dof, rows),
            squared_levers: (0..groups).map(|group| group_block(&squared_levers, group)).collect(),
            knots,
            x: zeros.clone(),
            gradient: zeros.clone(),
            metric: Metric::new(rows, groups),
            work: zeros,
        };
        (cost, [&points[DEGREE * dof..(rows - DEGREE) * dof], &[duration.ln()]].concat())
    }

    /// The spline at `x`, in seconds.
    pub(super) fn spline(&mut self, x: &[f64]) -> Option<BSpline> {
        self.place(x);
        let point = |index: usize| {
            let (row, joint) = (index / self.dof, index % self.dof);
            self.x.blocks[joint / WIDE_LANES * self.rows + row][joint % WIDE_LANES]
        };
        let knots = self.knots.iter().map(|knot| knot * self.x.log_time.exp()).collect();
        BSpline::new(DEGREE, knots, self.dof, (0..self.rows * self.dof).map(point).collect()).ok()
    }

    /// Puts the effort limits in the cost, with the dynamics as they are at `x`.
    pub(super) fn freeze_dynamics(&mut self, x: &[f64]) -> Option<()> {
        let spline = self.spline(x)?;
        self.torques.freeze(self.robot, &self.knots, &spline);
        Some(())
    }

    #[inline(always)]
    fn place(&mut self, x: &[f64]) {
        unpack(x, self.dof, self.rows, &mut self.x);
        let time = self.x.log_time.exp();
        for Pinned { block, powers: [position, velocity, acceleration] } in &self.pinned {
            let at = |lane: usize| position[lane] + time * (velocity[lane] + time * acceleration[lane]);
            self.x.blocks[*block] = WideBlock::from_fn(at);
            if let Some(moves) = &mut self.moves {
                moves.blocks[*block] =
                    WideBlock::from_fn(|lane| time * (velocity[lane] + 2.0 * time * acceleration[lane]));
            }
        }
    }

    /// Without a checker, only the rates count.
    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(
        &mut self,
        simd: S,
        checker: Option<&mut Checker>,
        x: &[f64],
        gradient: &mut [f64],
    ) -> f64 {
        self.place(x);
        self.residuals.clear();
        if let Some(checker) = checker {
            self.samples.evaluate(
                simd,
                self.robot.tree(),
                checker,
                &self.x,
                self.rates.allowed,
                &mut self.residuals,
            );
            self.torques.evaluate(simd, &self.x, self.rates.allowed, &mut self.residuals);
        }
        self.gradient.blocks.fill(WideBlock::default());
        self.gradient.log_time = 1.0;
        let penalties = self.rates.evaluate(simd, &self.x, &mut self.gradient)
            + self.residuals.total(simd, &mut self.gradient);
        if let Some(moves) = &self.moves {
            self.gradient.log_time += self.gradient.dot(simd, moves);
        }
        pack(&self.gradient, self.dof, self.rows, gradient);
        // Measured from the least log T, the cost is positive and does not depend on the unit of time.
        self.x.log_time - self.lower[x.len() - 1] + penalties
    }

    #[inline(always)]
    fn precondition<S: Simd>(&mut self, simd: S, vector: &mut [f64]) {
        self.metric.clear();
        self.rates.stiffen(simd, &mut self.metric);
        self.residuals.stiffen(simd, &self.squared_levers, &mut self.metric);
        if let Some(moves) = &self.moves {
            self.metric.tie_to_time(simd, moves);
        }
        for group in 0..self.dof.div_ceil(WIDE_LANES) {
            let [lower, upper] =
                [&self.lower, &self.upper].map(|limits| group_block(&limits[..self.dof], group));
            for block in group * self.rows..(group + 1) * self.rows {
                let point = Wide::load(simd, &self.x.blocks[block]);
                let range = [Wide::load(simd, &lower), Wide::load(simd, &upper)];
                let wall = wall(point, Wide::load(simd, &self.gradient.blocks[block]), range);
                let diagonal = &mut self.metric.band[block][0];
                *diagonal = (Wide::load(simd, diagonal) + wall).store();
            }
        }
        self.metric.factor(simd);
        unpack(vector, self.dof, self.rows, &mut self.work);
        self.metric.solve(simd, &mut self.work);
        pack(&self.work, self.dof, self.rows, vector);
    }
}

/// The stiffness that holds a control point while it is pressed against its joint's limit.
#[inline(always)]
pub(super) fn wall<R: Ordered>(point: R, slope: R, [lower, upper]: [R; 2]) -> R {
    let zero = R::splat(point.token(), 0.0);
    let room = R::select(zero.less(slope), point - lower, upper - point);
    R::select(zero.less(room), zero, R::splat(point.token(), 1e9))
}

/// Three half waves, at a share of the duration. Their sums are smooth detours.
pub(super) fn waves(at: f64) -> [f64; 3] {
    [1.0, 2.0, 3.0].map(|count| (PI * count * at).sin() / (count * count))
}

/// How far a joint's detours go. A slide's metres are to its range as radians are to a turn.
pub(super) fn noise_unit(robot: &Robot, joint: usize) -> f64 {
    let (lower, upper) = robot.sampled_range(joint, 0.0, 0.0);
    ((upper - lower).abs() / (2.0 * PI)).min(1.0)
}

#[inline(always)]
fn unpack(flat: &[f64], dof: usize, rows: usize, variables: &mut Variables) {
    for (group, blocks) in variables.blocks.chunks_exact_mut(rows).enumerate() {
        for (block, row) in blocks[DEGREE..rows - DEGREE].iter_mut().zip(flat.chunks_exact(dof)) {
            *block = group_block(row, group);
        }
    }
    variables.log_time = flat[flat.len() - 1];
}

#[inline(always)]
fn pack(variables: &Variables, dof: usize, rows: usize, flat: &mut [f64]) {
    for (group, blocks) in variables.blocks.chunks_exact(rows).enumerate() {
        for (block, row) in blocks[DEGREE..rows - DEGREE].iter().zip(flat.chunks_exact_mut(dof)) {
            for (lane, &value) in block.iter().enumerate() {
                if let Some(out) = row.get_mut(group * WIDE_LANES + lane) {
                    *out = value;
                }
            }
        }
    }
    flat[flat.len() - 1] = variables.log_time;
}

/// A [`Cost`] with the checker that it needs.
pub(crate) struct Posed<'a, 'robot, 'cell> {
    pub(super) cost: &'a mut Cost<'robot>,
    pub(super) checker: &'a mut Checker<'cell>,
}

impl Posed<'_, '_, '_> {
    /// The spline at `x`, in seconds.
    pub(crate) fn spline(&mut self, x: &[f64]) -> Option<BSpline> {
        self.cost.spline(x)
    }

    /// The same problem with constraints in place of penalties.
    pub(crate) fn into_constrained(self) -> impl Constrained {
        Hard(self)
    }
}

impl Objective for Posed<'_, '_, '_> {
    fn dimension(&self) -> usize {
        self.cost.lower.len()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        dispatch!(simd => self.cost.evaluate(simd, Some(self.checker), x, gradient))
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &self.cost.lower, upper: &self.cost.upper })
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        dispatch!(simd => self.cost.precondition(simd, vector));
        true
    }

    fn shape_noise(&mut self, noise: &mut [f64]) {
        let Cost { dof, rows, knots, .. } = &*self.cost;
        let free = rows - 2 * DEGREE;
        for joint in 0..*dof {
            let heights: [f64; 3] =
                std::array::from_fn(|wave| if wave < free { noise[wave * dof + joint] } else { 0.0 });
            let unit = noise_unit(self.cost.robot, joint);
            for row in 0..free {
                let waves = waves(knots[row + DEGREE + 2]);
                noise[row * dof + joint] = unit * heights.iter().zip(waves).map(|(a, b)| a * b).sum::<f64>();
            }
        }
        noise[free * dof] *= 0.1;
    }
}

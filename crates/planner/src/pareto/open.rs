//! The `pareto` job's problem, open to any optimizer.

use std::sync::Arc;

use lanes::WIDE_LANES;
use problem::{Bounds, MultiObjective};
use rayon::prelude::*;

use super::gauge::Gauge;
use super::guess::{Ranges, Timing, quickest};
use super::layout::Layout;
use super::repair::Repaired;
use super::sketch::Aim;
use super::{Encoding, FrontMember, Job, ParetoRequest, polish};
use crate::limits::check_variables;
use crate::{Cell, Failure};

/// How many slices of each piece are measured to find a timing's limits for good.
pub(super) const FINE: usize = 2;
/// The polynomial encoding makes no span shorter than this share of its balanced time.
const LEAST_FACTOR: f64 = 0.5;
/// The fewest sets of lanes that are worth a thread.
const LEAST_BATCHES: usize = 2;

/// The timing of a spline through a request's waypoints, after any repairs.
///
/// The objectives are duration, energy if the robot has inertias, and jerk. With [`Encoding::Segments`],
/// the variables are the logarithms of the seconds from each point to the next. With
/// [`Encoding::Polynomial`], they are the three Bernstein coefficients of a quadratic along the way, which
/// is added to those logarithms for a balanced timing.
///
/// Times beyond their bounds are moved onto them.
/// A timing that is too fast is scored as if slowed onto its limits. Ranges, collisions and
/// `segment_seconds` are constraints, at samples. Batches run across SIMD lanes and rayon's threads.
pub struct ParetoProblem<'a> {
    pub(super) job: Arc<Job<'a>>,
    pub(super) layout: Arc<Layout>,
    pub(super) ranges: Ranges,
    pub(super) balanced: Timing,
    /// The quickest timing that local search found, blind to collisions.
    pub(super) fastest: Timing,
    /// Of the variables.
    genes: Ranges,
    slows: bool,
    /// One for each thread.
    gauges: Vec<Gauge<'a>>,
    pub(super) fine: Gauge<'a>,
}

impl Cell {
    /// Checks and repairs a request's waypoints as [`Cell::pareto`] does, and poses their timing.
    pub fn pareto_problem(&self, request: &ParetoRequest) -> Result<ParetoProblem<'_>, Failure> {
        let mut notes = Vec::new();
        let job = Job::new(self, request, &mut notes)?;
        let layout = job.lay_out(&mut notes)?;
        if layout.standstill().is_some() {
            return Err(Failure::Invalid(
                "the waypoints are all the same, so there is nothing to optimise".into(),
            ));
        }
        let mut problem = ParetoProblem::new(Arc::new(job), layout, &mut notes)?;
        problem.watch(0..problem.layout.spans());
        Ok(problem)
    }
}

impl<'a> ParetoProblem<'a> {
    pub(super) fn new(job: Arc<Job<'a>>, layout: Layout, notes: &mut Vec<String>) -> Result<Self, Failure> {
        let Repaired { layout, mut ranges, balanced } = job.repair(layout, notes)?;
        let (mut fine, mut fastest) = (Gauge::new(&job, &layout, FINE)?, balanced.clone());
        if !job.deadline.has_passed() {
            let mut starts = job.sketches(&layout, Aim::Fastest);
            if !starts.is_empty() {
                starts.push(fastest);
                fastest = quickest(&mut fine, &ranges, &starts);
            }
            fastest = polish::onto_limits(&mut fine, &ranges, polish::TIME, &fastest, &job.deadline);
        }
        if layout.segment_seconds.is_none() {
            ranges.tighten(&fastest, &balanced);
        }
        let genes = match job.request.encoding {
            Encoding::Segments => ranges.clone(),
            Encoding::Polynomial => {
                let most = ranges
                    .upper
                    .iter()
                    .zip(&balanced)
                    .fold(0.0, |most: f64, (upper, own)| most.max(upper - own));
                Ranges { lower: vec![LEAST_FACTOR.ln(); 3], upper: vec![most; 3] }
            }
        };
        let threads =
            rayon::current_num_threads().min(job.request.population.div_ceil(LEAST_BATCHES * WIDE_LANES));
        let gauges = (0..threads).map(|_| Gauge::new(&job, &layout, 1)).collect::<Result<_, _>>()?;
        Ok(Self { job, layout, ranges, balanced, fastest, genes, slows: true, gauges, fine })
    }

    /// A timing that balances time against jerk, and is in range and clear of everything.
    pub fn first_guess(&self) -> Vec<f64> {
        self.encode(&self.balanced)
    }

    /// The same problem with nothing slowed: a timing that is too fast breaks a constraint, by the share of
    /// its time that it lacks.
    pub fn without_slowing(self) -> Self {
        Self { slows: false, ..self }
    }

    /// Slows the timing at `x` onto its limits if it is too fast, certifies it, and measures it.
    pub fn certify(&mut self, x: &[f64]) -> Result<FrontMember, Failure> {
        check_variables(x, self.genes.lower.len())?;
        self.prove_timing(&self.decode(x))
    }

    /// Screens every timing for collisions on these spans, from now on. Says whether any of them is new.
    pub(super) fn watch(&mut self, spans: impl IntoIterator<Item = usize>) -> bool {
        let (mut layout, mut is_new) = (Layout::clone(&self.layout), false);
        spans
            .into_iter()
            .for_each(|span| is_new |= !std::mem::replace(&mut layout.nodes[span].is_watched, true));
        self.layout = Arc::new(layout);
        self.gauges.iter_mut().chain([&mut self.fine]).for_each(|gauge| gauge.layout = self.layout.clone());
        is_new
    }

    pub(super) fn decode(&self, x: &[f64]) -> Timing {
        let mut timing = match (self.job.request.encoding, x) {
            (Encoding::Polynomial, &[first, middle, last]) => {
                let quadratic = |(span, own): (usize, &f64)| {
                    let along = (span as f64 + 0.5) / self.balanced.len() as f64;
                    own + (1.0 - along).powi(2) * first
                        + along * (2.0 * (1.0 - along) * middle + along * last)
                };
                self.balanced.iter().enumerate().map(quadratic).collect()
            }
            _ => x.to_vec(),
        };
        self.ranges.bounds().clip(&mut timing);
        timing
    }

    /// The variables of a timing, or for a polynomial, of the balanced timing at about its pace.
    pub(super) fn encode(&self, timing: &[f64]) -> Vec<f64> {
        match self.job.request.encoding {
            Encoding::Segments => timing.to_vec(),
            Encoding::Polynomial => {
                vec![
                    timing.iter().zip(&self.balanced).map(|(own, base)| own - base).sum::<f64>()
                        / timing.len() as f64;
                    3
                ]
            }
        }
    }

    /// Which of time, energy and jerk are objectives.
    pub(super) fn axes(&self) -> &'static [usize] {
        if self.job.robot.tree().has_inertia() { &[0, 1, 2] } else { &[0, 2] }
    }
}

impl MultiObjective for ParetoProblem<'_> {
    fn bounds(&self) -> Bounds<'_> {
        self.genes.bounds()
    }

    fn objective_count(&self) -> usize {
        self.axes().len()
    }

    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        let mut violation = [f64::INFINITY];
        self.evaluate_batch(x, objectives, &mut violation);
        violation[0]
    }

    fn evaluate_batch(&mut self, points: &mut [f64], objectives: &mut [f64], violations: &mut [f64]) {
        let timings: Vec<_> = points.chunks_exact(self.genes.lower.len()).map(|x| self.decode(x)).collect();
        let (axes, slows) = (self.axes(), self.slows);
        let share = timings.len().div_ceil(self.gauges.len()).max(1).next_multiple_of(WIDE_LANES);
        let score = |(gauge, timings): (&mut Gauge, &[Timing])| {
            let batches = timings.chunks(WIDE_LANES).flat_map(|timings| {
                gauge.load(timings);
                gauge.score(slows).into_iter().take(timings.len())
            });
            batches.collect::<Vec<_>>()
        };
        let scores: Vec<_> = self.gauges.par_iter_mut().zip(timings.par_chunks(share)).map(score).collect();
        for ((score, objectives), violation) in
            scores.iter().flatten().zip(objectives.chunks_exact_mut(axes.len())).zip(violations)
        {
            objectives.iter_mut().zip(axes).for_each(|(value, &axis)| *value = score.objectives[axis]);
            *violation = score.violation;
        }
    }
}

//! From a posed problem to certified members, by NSGA-II.

use std::ops::ControlFlow;

use lanes::WIDE_LANES;
use nsga2::{Nsga2, Nsga2Settings};
use rayon::prelude::*;

use super::gauge::Score;
use super::guess::Timing;
use super::member::Candidate;
use super::repair::span_of;
use super::select::select;
use super::{FrontMember, ParetoProblem};
use crate::Failure;
use crate::certificate::Refusal;
use crate::failure::unsolved;
use crate::joints::blend;

/// How often search resumes because members collided where nothing was watched, and for what share of the
/// generations each time.
const MOST_RESUMPTIONS: usize = 3;
const RESUMED_SHARE: usize = 4;
/// An end is polished again if evolution has bettered it by this share.
const WORTH_POLISHING: f64 = 2e-3;
/// The share of time that covers what the gauge misses of a peak.
const SPARE: f64 = 2e-6;

/// A timing that the gauge finds feasible, or the least infeasible.
struct Scored {
    timing: Timing,
    score: Score,
}

/// A candidate, and when it passed each node before it was slowed.
type Timed = (Candidate, Vec<f64>);

impl ParetoProblem<'_> {
    pub(super) fn solve(mut self) -> Result<Vec<FrontMember>, Failure> {
        let (population, seed) = (self.job.request.population, self.job.request.seed);
        let (ends, deadline) = (self.ends(), self.job.deadline.clone());
        let seeds = self.seeds(&ends);
        let mut starts: Vec<_> =
            seeds.iter().take(population).flat_map(|timing| self.encode(timing)).collect();
        self.watch_where_any_collides(&ends);
        let mut solver = Nsga2::new(Nsga2Settings { population, seed, ..Nsga2Settings::default() });
        let (mut generations, mut resumptions) = (self.job.request.generations - 1, 0);
        loop {
            let span = tracing::info_span!("evolve").entered();
            let until_timeout = |generation: u64, _: &_| {
                if generation < generations as u64 && deadline.has_passed() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            solver
                .minimize_watching(&mut self, &starts, generations as u64, until_timeout)
                .map_err(unsolved)?;
            drop(span);
            let evolved = solver.population().iter().map(|individual| self.decode(individual.x));
            let timings = evolved.chain(seeds.iter().cloned()).collect();
            let mut scored = self.score(timings);
            self.polish_ends(&ends, &mut scored);
            let (members, collisions) = self.prove_best(&scored)?;
            let may_resume =
                resumptions < MOST_RESUMPTIONS && !collisions.is_empty() && !self.job.deadline.has_passed();
            if !(may_resume && self.watch(collisions)) {
                return if members.is_empty() {
                    self.last_resort(&scored).map(|member| vec![member])
                } else {
                    Ok(members)
                };
            }
            starts = [solver.population().points(), &self.first_guess()].concat();
            (generations, resumptions) = (self.job.request.generations / RESUMED_SHARE, resumptions + 1);
        }
    }

    fn watch_where_any_collides(&mut self, timings: &[Timing]) {
        self.fine.load(timings);
        self.fine.score(true);
        self.fine.screen(|_, _| true);
        let hit = self.fine.slices.iter().filter(|slice| slice.hits.iter().any(|&hits| hits > 0.0));
        self.watch(hit.map(|slice| slice.span).collect::<Vec<_>>());
    }

    fn score(&mut self, timings: Vec<Timing>) -> Vec<Scored> {
        let scores = timings.chunks(WIDE_LANES).flat_map(|timings| {
            self.fine.load(timings);
            self.fine.score(true)
        });
        let scores: Vec<_> = scores.collect();
        timings.into_iter().zip(scores).map(|(timing, score)| Scored { timing, score }).collect()
    }

    /// Polishes the best in each objective, unless it is no better than an end that is polished already.
    /// Polishing is blind to collisions, so timings along its way are offered too.
    fn polish_ends(&mut self, ends: &[Timing], scored: &mut Vec<Scored>) {
        let known = self.score(ends.to_vec());
        for (&axis, end) in self.axes().iter().zip(known) {
            let value = |one: &Scored| one.score.objectives[axis];
            let feasible = scored.iter().filter(|one| one.score.violation == 0.0);
            let Some(best) = feasible.min_by(|a, b| value(a).total_cmp(&value(b))) else { return };
            let is_bettered =
                end.score.violation > 0.0 || value(best) < (1.0 - WORTH_POLISHING) * value(&end);
            if is_bettered && !self.job.deadline.has_passed() {
                let start = self.ranges.scaled(&best.timing, best.score.scale);
                let polished = self.polish(axis, &start);
                let shares = [1.0, 0.98, 0.9, 0.7, 0.5, 0.3, 0.15, 0.05];
                scored.extend(self.score(shares.map(|share| blend(&start, &polished, share)).into()));
            }
        }
    }

    /// Each timing's spline, slowed onto its limits if `slows`.
    fn candidates(&mut self, timings: &[&Timing], slows: bool) -> Result<Vec<Timed>, Failure> {
        let mut candidates = Vec::new();
        for timings in timings.chunks(WIDE_LANES) {
            self.fine.load(timings);
            for (lane, score) in self.fine.score(slows).into_iter().enumerate().take(timings.len()) {
                let (spline, clock) = self.fine.spline(lane)?;
                let (times, segment_seconds) =
                    (self.layout.waypoint_times(&clock), self.layout.segment_seconds);
                let mut candidate = Candidate { spline, times, segment_seconds };
                if score.scale > 1.0 {
                    candidate
                        .slow(score.scale + SPARE)
                        .map_err(|refusal| refusal.failure(&self.fine.checker))?;
                }
                candidates.push((candidate, clock));
            }
        }
        Ok(candidates)
    }

    /// Proves as many undominated timings as the population holds. Gives the spans on which any collided.
    fn prove_best(&mut self, scored: &[Scored]) -> Result<(Vec<FrontMember>, Vec<usize>), Failure> {
        let _span = tracing::info_span!("prove members").entered();
        let feasible: Vec<_> = scored.iter().filter(|one| one.score.violation == 0.0).collect();
        let objectives: Vec<_> = feasible.iter().map(|one| one.score.objectives).collect();
        let kept = select(&objectives, self.job.request.population).map_err(unsolved)?;
        let timings: Vec<_> = kept.into_iter().map(|row| &feasible[row].timing).collect();
        let candidates = self.candidates(&timings, true)?;
        let (job, ends) = (&*self.job, self.layout.ends());
        let prove = |checker: &mut _, (mut candidate, clock): Timed| {
            job.prove_slowing(checker, &mut candidate).map_err(|refusal| {
                matches!(refusal, Refusal::Collision(_)).then(|| span_of(&refusal, &candidate, &clock))
            })
        };
        let outcomes: Vec<_> = candidates.into_par_iter().map_init(|| job.checker(ends), prove).collect();
        let collisions = outcomes.iter().filter_map(|outcome| *outcome.as_ref().err()?).collect();
        Ok((outcomes.into_iter().flatten().collect(), collisions))
    }

    /// The balanced timing, or else why the timing that comes nearest to being feasible is not.
    fn last_resort(&mut self, scored: &[Scored]) -> Result<FrontMember, Failure> {
        self.prove_timing(&self.balanced.clone()).or_else(|failure| {
            let nearest = scored
                .iter()
                .min_by(|a, b| a.score.violation.total_cmp(&b.score.violation))
                .ok_or(failure)?;
            let (candidate, clock) = self.candidates(&[&nearest.timing], false)?.swap_remove(0);
            self.job.prove(&mut self.fine.checker, &candidate).map_err(|refusal| {
                let span = span_of(&refusal, &candidate, &clock);
                let advice =
                    if refusal.is_too_fast() { "; allow it more time in segment_seconds" } else { "" };
                let reason = refusal.timeless_reason(&self.fine.checker);
                self.layout.failure(span, format_args!("in the best timing that was found, {reason}{advice}"))
            })
        })
    }

    pub(super) fn prove_timing(&mut self, timing: &Timing) -> Result<FrontMember, Failure> {
        let (mut candidate, clock) = self.candidates(&[timing], true)?.swap_remove(0);
        self.job.prove_slowing(&mut self.fine.checker, &mut candidate).map_err(|refusal| {
            self.layout
                .failure(span_of(&refusal, &candidate, &clock), refusal.timeless_reason(&self.fine.checker))
        })
    }
}

//! Batches of `ik`, and the ends of `plan`'s pose goals.

use std::time::Instant;

use gpu::{Error, Item, Pass};
use rayon::prelude::*;

use super::tables::{self, Tables, append, whole};
use super::{Backend, Search, finish};
use crate::gpu::{Batch, INVALID};
use crate::ik::SAME_SOLUTION;
use crate::ik::device::Gathering;
use crate::{Cell, IkRequest, IkSolutions};

/// The most solutions that a row hands back.
pub(super) const KEPT: usize = 8;
/// Beyond those that are wanted, in case the certifier refuses some.
const SPARE: usize = 3;
/// Each is a row.
const MOST_GOALS: usize = 1024;
/// Each adds to the registers that a thread needs.
const MOST_POSES: usize = 4;
/// For each wave: its rounds of seeds, and how deep a sphere may be and count as clear, in units of the
/// cover's excess. The spheres stick out, so the first wave is hopeful.
const WAVES: [(usize, f64); 2] = [(1, 0.5), (MOST_ROUNDS, 0.0)];
const MOST_ROUNDS: usize = 6;
/// Ends of a motion that differ by less than this in every joint lead to much the same one.
const SIMILAR_ENDS: f64 = 0.3;

/// What the solutions are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// As many as are wanted, nearest first.
    Answer,
    /// Any, but ideally many, quickest first.
    Ends,
}

pub(super) struct Reaching<'a> {
    cell: &'a Cell,
    tables: Tables,
    seed: u64,
    purpose: Purpose,
    pub(super) gathering: Gathering,
}

impl<'a> Reaching<'a> {
    pub(super) fn new(
        cell: &'a Cell,
        tables: Result<Tables, &'static str>,
        request: &IkRequest,
        purpose: Purpose,
    ) -> Result<Self, &'static str> {
        let gathering = Gathering::new(cell, request).map_err(|_| INVALID)?;
        let (tables, targets) = (tables?, &gathering.targets);
        if request.solutions > KEPT {
            Err("too many solutions")
        } else if targets.len() > MOST_GOALS || targets[0].kind().count() > MOST_POSES {
            Err("too many goals or poses")
        } else if !targets.iter().all(|target| target.is_like(&targets[0])) {
            Err("goals of different kinds")
        } else {
            Ok(Self { cell, tables, seed: request.seed, purpose, gathering })
        }
    }

    fn is_solved(&self) -> bool {
        self.gathering.count() >= if self.purpose == Purpose::Answer { self.gathering.wanted } else { 1 }
    }
}

impl Search for Reaching<'_> {
    const WAVES: usize = WAVES.len();

    fn cell(&self) -> &Cell {
        self.cell
    }

    fn kind(&self) -> Vec<usize> {
        self.gathering.targets[0].kind().collect()
    }

    fn program(&self) -> Result<(String, Vec<Pass>), Error> {
        let (robot, target) = (&*self.cell.robot, &self.gathering.targets[0]);
        let mut source = target.record(robot).map_err(|error| Error::Shader(error.to_string()))?;
        let steps = 1 + usize::from(target.leaves_freedom(robot));
        source.count("KEPT", KEPT);
        source.count("STEPS_PER_ROUND", steps);
        source.numbers("PACES", robot.limits.velocity.iter().map(|limit| 1.0 / limit));
        source.add(include_str!("../shaders/ik.wgsl"));
        let round = ["reach", "judge", "escape", "reach", "judge"][..3 * steps - 1].iter();
        let passes: Vec<_> = round.map(|&entry| Pass { entry, width: 1 }).collect();
        Ok((source.into_text(), passes.repeat(MOST_ROUNDS)))
    }

    fn is_settled(&self) -> bool {
        self.is_solved()
    }

    fn item(&self, wave: usize) -> Item {
        let (robot, Gathering { near, targets, wanted, .. }) = (&*self.cell.robot, &self.gathering);
        let ((rounds, hope), excess) = (WAVES[wave], robot.model.cover_excess());
        let is_for_ends = self.purpose == Purpose::Ends;
        let kept = if wave == 0 { KEPT.min(wanted + SPARE) } else { KEPT };
        let mut own = vec![tables::key(self.seed, wave), whole([rounds, *wanted, kept, is_for_ends.into()])];
        append(&mut own, [if is_for_ends { SIMILAR_ENDS } else { SAME_SOLUTION }, -hope * excess, excess]);
        let ranges = || near.iter().enumerate().map(|(joint, &near)| robot.sampled_range(joint, near, near));
        append(&mut own, near.iter().copied());
        append(&mut own, ranges().map(|(lower, _)| lower));
        append(&mut own, ranges().map(|(lower, upper)| upper - lower));
        for target in targets {
            let fixed_bodies = target.fixed_bodies().fold(0, |bits, body| bits | 1 << body);
            append(&mut own, [target.narrow_threshold(robot), f64::from(fixed_bodies)]);
            append(&mut own, target.aim_numbers());
        }
        Item { common: self.tables.clone(), own, rows: targets.len() as u16 }
    }

    fn take(&mut self, _: usize, outputs: &[f32]) {
        let dof = self.cell.robot.dof();
        let rows = outputs.chunks_exact(1 + KEPT * (1 + dof)).enumerate();
        let mut proposals: Vec<_> = rows
            .flat_map(|(goal, row)| {
                let (scores, solutions) = row[1..].split_at(KEPT);
                let scored = scores.iter().zip(solutions.chunks_exact(dof)).take(row[0] as usize);
                scored.map(move |(&score, q)| (score, goal, q))
            })
            .collect();
        proposals.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.gathering.certify(self.cell, proposals.into_iter().map(|(_, goal, q)| (goal, q)));
    }
}

impl Backend {
    pub(in crate::gpu) fn ik(&self, batch: &[(&Cell, &IkRequest)]) -> Batch<IkSolutions> {
        let began = Instant::now();
        let mut searches: Vec<_> = (batch.par_iter().zip(tables::of_batch(batch)))
            .map(|(&(cell, request), tables)| Reaching::new(cell, tables, request, Purpose::Answer))
            .collect();
        let searched = self.search(searches.iter_mut().flatten());
        let result = |search: Reaching| search.is_solved().then(|| search.gathering.into_solutions());
        let found = searches.into_par_iter().map(|search| search.map(result)).collect();
        finish(began, searched, found, |index| batch[index].0.ik(batch[index].1))
    }
}

//! Batches of `plan`.

use std::time::Instant;

use gpu::{Error, Item, Pass};
use rayon::prelude::*;

use super::ik::{Purpose, Reaching};
use super::source::THREADS;
use super::tables::{self, Tables, whole};
use super::{Backend, Search, finish};
use crate::gpu::{Batch, INVALID};
use crate::optimise::device::{ITERATIONS, record};
use crate::plan::device::Ways;
use crate::{Cell, IkRequest, Plan, Reach, Request};

/// Lengths that the line search tries at once.
const TRIALS: u32 = 4;
/// MPPI's particles and iterations.
const PARTICLES: u32 = 16;
const SAMPLINGS: usize = 5;
/// Ends that IK looks for, and the most that an item has courses to.
const ENDS: usize = 4;
/// A motion that takes more than this many times its floor is worth another wave, and then the CPU.
const FAR_OFF: f64 = 1.4;

/// How hard one wave works on a task.
struct Wave {
    /// The quickest ends that it goes to.
    ends: usize,
    /// Whether each of those has a seed that is the straight line.
    is_straight: bool,
    /// Seeds that come from MPPI, shared among the ends.
    sampled: usize,
}

const WAVES: [Wave; 2] =
    [Wave { ends: 2, is_straight: true, sampled: 0 }, Wave { ends: ENDS, is_straight: false, sampled: 8 }];

pub(super) struct Planning<'a> {
    cell: &'a Cell,
    tables: Tables,
    seed: u64,
    /// The search for the ends of a pose goal.
    reaching: Option<Reaching<'a>>,
    pub(super) ways: Ways<'a>,
}

impl<'a> Planning<'a> {
    pub(super) fn new(
        cell: &'a Cell,
        tables: Result<Tables, &'static str>,
        request: &'a Request,
    ) -> Result<Self, &'static str> {
        let plain = Request { speed_scale: None, duration: None, running: None, ..request.clone() };
        if let Some(key) = plain.key_that_needs_timing() {
            return Err(key);
        }
        if request.goals.len() > 1 {
            return Err("a list of goals");
        }
        let ways = Ways::new(cell, request).map_err(|_| INVALID)?;
        let Request { goals, start, seed, .. } = plain;
        let is_pose = matches!(goals[0].reach, Reach::Poses(_));
        let ends = IkRequest { goals, start: Some(start), solutions: ENDS, seed, timeout: None };
        let reaching =
            is_pose.then(|| Reaching::new(cell, tables.clone(), &ends, Purpose::Ends)).transpose()?;
        Ok(Self { cell, tables: tables?, seed, reaching, ways })
    }
}

impl Search for Planning<'_> {
    const WAVES: usize = WAVES.len();

    fn cell(&self) -> &Cell {
        self.cell
    }

    fn kind(&self) -> Vec<usize> {
        Vec::new()
    }

    fn program(&self) -> Result<(String, Vec<Pass>), Error> {
        let mut source = record(&self.cell.robot);
        source.count("TRIALS", TRIALS as usize);
        source.count("PARTICLES", PARTICLES as usize);
        source.count("SAMPLINGS", SAMPLINGS);
        source.add(include_str!("../shaders/trajectory.wgsl"));
        source.add(include_str!("../shaders/mppi.wgsl"));
        source.add(include_str!("../shaders/lbfgs.wgsl"));
        let pass = |entry, width| Pass { entry, width };
        let passes = [
            vec![pass("begin", 1)],
            [pass("evaluate", PARTICLES), pass("recentre", 1)].repeat(SAMPLINGS),
            // A round first evaluates where it stands, with its own weights.
            [pass("evaluate", TRIALS), pass("descend", 1)]
                .repeat(ITERATIONS.iter().map(|most| most + 1).sum()),
        ];
        Ok((source.into_text(), passes.concat()))
    }

    fn is_settled(&self) -> bool {
        self.ways.end_count() == 0 || self.ways.is_within(FAR_OFF)
    }

    fn item(&self, wave: usize) -> Item {
        let Wave { ends, is_straight, sampled } = WAVES[wave];
        let ends = self.ways.end_count().min(ends);
        let straight = if is_straight { ends } else { 0 };
        let mut own = vec![tables::key(self.seed, wave), whole([ends, straight, 0, 0]), [0.0; 4]];
        for end in 0..ends {
            own[2][end] = own.len() as f32;
            self.ways.lay_out(end, &mut own);
        }
        Item { common: self.tables.clone(), own, rows: (straight + sampled) as u16 }
    }

    fn take(&mut self, wave: usize, outputs: &[f32]) {
        let ends = self.ways.end_count().min(WAVES[wave].ends);
        let rows = outputs.chunks_exact(1 + THREADS * self.cell.robot.dof()).zip((0..ends).cycle());
        let mut rows: Vec<_> = rows.filter(|(row, _)| row[0].is_finite()).collect();
        rows.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        self.ways.certify(rows.into_iter().map(|(row, end)| (end, &row[1..])));
    }
}

impl Backend {
    pub(in crate::gpu) fn plan(&self, batch: &[(&Cell, &Request)]) -> Batch<Plan> {
        let began = Instant::now();
        let mut searches: Vec<_> = (batch.par_iter().zip(tables::of_batch(batch)))
            .map(|(&(cell, request), tables)| Planning::new(cell, tables, request))
            .collect();
        let reaching = searches.iter_mut().flatten().filter_map(|search| search.reaching.as_mut());
        let searched = self.search(reaching).and_then(|()| {
            searches.par_iter_mut().flatten().for_each(|search| {
                if let Some(reaching) = search.reaching.take() {
                    let (relax, solutions) =
                        (reaching.gathering.is_relaxed, reaching.gathering.into_solutions());
                    search.ways.end_at(solutions.solutions, relax);
                }
            });
            self.search(searches.iter_mut().flatten())
        });
        let found = searches
            .into_par_iter()
            .map(|search| search.map(|search| search.ways.into_plan(FAR_OFF)))
            .collect();
        finish(began, searched, found, |index| batch[index].0.plan(batch[index].1))
    }
}

//! LM and then L-BFGS, against either alone, for IK among obstacles.

use anyhow::Result;
use lm_lbfgs::{Lbfgs, LbfgsSettings, Lm, LmSettings};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::ik_solvers::CLOSE_ENOUGH;
use super::runs::Runs;
use super::{Claim, Plot, Report};
use crate::scenarios::{Scenario, random_state};
use crate::suites::built_in::{ROBOTS, Setting};
use crate::table::{Table, Unit};
use crate::timing::timed_once;

const POSES_PER_SUITE: usize = 100;
const STARTS_PER_POSE: usize = 8;
const LM_ITERATIONS: u64 = 50;
const LBFGS_ITERATIONS: u64 = 200;

#[derive(Clone, Copy)]
enum Stage {
    /// On the pose alone.
    Lm,
    /// On the pose and the collision penalty.
    Lbfgs,
}

const PIPELINES: [(&str, &[Stage]); 5] = [
    ("LM", &[Stage::Lm]),
    ("L-BFGS", &[Stage::Lbfgs]),
    ("LM, L-BFGS", &[Stage::Lm, Stage::Lbfgs]),
    ("L-BFGS, LM", &[Stage::Lbfgs, Stage::Lm]),
    ("LM, L-BFGS, LM", &[Stage::Lm, Stage::Lbfgs, Stage::Lm]),
];

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let mut lm = Lm::new(LmSettings { cost_threshold: 0.5 * CLOSE_ENOUGH.powi(2), ..LmSettings::default() });
    let mut lbfgs = Lbfgs::new(LbfgsSettings {
        gradient_tolerance: CLOSE_ENOUGH,
        progress_tolerance: 1e-3,
        cost_noise: f32::EPSILON.into(),
        ..LbfgsSettings::default()
    });
    let header = ["scene", "stages", "certified", "L-BFGS iterations", "median time", "time per solution"];
    let mut table = Table::new("Collision-free IK from one random start", header);
    let mut totals: [Runs; PIPELINES.len()] = Default::default();
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for setting in Setting::ALL {
        let mut results: [Runs; PIPELINES.len()] = Default::default();
        for robot in ROBOTS {
            for scenario in Scenario::suite(robot, setting, POSES_PER_SUITE)? {
                let mut problem = scenario.ik_problem()?;
                for _ in 0..STARTS_PER_POSE {
                    let start = random_state(scenario.cell.robot(), &mut random);
                    for ((_, stages), runs) in PIPELINES.iter().zip(&mut results) {
                        let mut q = start.clone();
                        let run = |stage: &Stage| match stage {
                            Stage::Lm => lm.minimize(&mut problem, &mut q, LM_ITERATIONS).map(|_| 0),
                            Stage::Lbfgs => lbfgs
                                .minimize(&mut problem, &mut q, LBFGS_ITERATIONS)
                                .map(|outcome| outcome.iterations),
                        };
                        let (seconds, iterations) =
                            timed_once(|| stages.iter().map(run).sum::<Result<u64, _>>());
                        runs.push(seconds, problem.certify(&q).is_ok().then_some(iterations? as f64));
                    }
                }
            }
        }
        for (((name, _), runs), total) in PIPELINES.iter().zip(&results).zip(&mut totals) {
            total.append(runs);
            table.row([
                setting.name().into(),
                name.to_string(),
                Unit::Share.show(runs.share_solved()),
                format!("{:.1}", runs.mean_figure()),
                Unit::Latency.show(runs.seconds_at(50.0)),
                Unit::Latency.show(runs.seconds_per_solution()),
            ]);
        }
    }
    table.note(format!(
        "{POSES_PER_SUITE} poses each for {}, and {STARTS_PER_POSE} starts for each. Iterations are the mean over \
         the certified. Times leave out the certificate, and the solvers are the scalar ones.",
        ROBOTS.join(" and ")
    ));
    table.note(
        "LM ignores collisions. L-BFGS trades pose error against clearance, which a last LM stage undoes.",
    );
    report.table(table);
    let mut plot =
        Plot::new("Collision-free IK from one random start", "time, in ms", "share certified").log_x();
    PIPELINES.iter().zip(&totals).for_each(|((name, _), runs)| plot.line(name, runs.solved_by_time()));
    report.plot(plot);

    let [lm, lbfgs, both, _, polished] = &totals;
    for (published, runs) in
        [("LM, then L-BFGS, beats either alone", both), ("The same, with a last LM stage", polished)]
    {
        let [ours, first, second] = [runs, lm, lbfgs].map(|runs| Unit::Share.show(runs.share_solved()));
        let claim = Claim { published, holds_if: "certifies clearly more than each" };
        let holds = runs.solves_clearly_more(lm) && runs.solves_clearly_more(lbfgs);
        report.claim(claim, format!("{ours}; LM {first}, L-BFGS {second}"), holds);
    }
    let claim = Claim {
        published: "After LM, L-BFGS needs only small adjustments",
        holds_if: "at most half its iterations from scratch",
    };
    let ratio = both.figure_over(lbfgs);
    report.claim(claim, Unit::Ratio.show(ratio), ratio <= 0.5);
    Ok(())
}

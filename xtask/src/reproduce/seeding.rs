//! Whole plans, with the first guess from MPPI against that from search.

use anyhow::Result;
use planner::{Request, Seeding};

use super::runs::Runs;
use super::{Claim, Plot, Report};
use crate::scenarios::Scenario;
use crate::suites::built_in::{ROBOTS, Setting};
use crate::table::{Table, Unit};
use crate::timing::timed_once;

const TASKS_PER_SUITE: usize = 100;
const SEEDINGS: [(&str, Seeding); 2] = [("search", Seeding::Search), ("MPPI", Seeding::Mppi)];

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let header = ["suite", "seeding", "solved", "median", "95th percentile", "motion time", "over search"];
    let mut table = Table::new("`plan`, by where its first guess comes from", header);
    let mut totals: [Runs; SEEDINGS.len()] = Default::default();
    for robot in ROBOTS {
        for setting in Setting::ALL {
            let mut results: [Runs; SEEDINGS.len()] = Default::default();
            let suite = Scenario::suite(robot, setting, TASKS_PER_SUITE)?;
            // One seeding after the other, or the second would find each task warm in the cache.
            for (&(_, seeding), runs) in SEEDINGS.iter().zip(&mut results) {
                for scenario in &suite {
                    let request = Request { seeding, ..scenario.request() };
                    let (seconds, plan) = timed_once(|| scenario.cell.plan(&request));
                    runs.push(seconds, plan.ok().map(|plan| plan.motion.duration()));
                }
            }
            for (((name, _), runs), total) in SEEDINGS.iter().zip(&results).zip(&mut totals) {
                total.append(runs);
                table.row([
                    format!("{robot}/{}", setting.name()),
                    name.to_string(),
                    Unit::Share.show(runs.share_solved()),
                    Unit::Latency.show(runs.seconds_at(50.0)),
                    Unit::Latency.show(runs.seconds_at(95.0)),
                    Unit::Motion.show(runs.mean_figure()),
                    Unit::Ratio.show(runs.figure_over(&results[0])),
                ]);
            }
        }
    }
    table.note(format!("{TASKS_PER_SUITE} joint goals in each suite. Times include the certificate."));
    table.note(
        "Where MPPI's guess leads to no certified motion, `plan` goes on with search, and both are timed.",
    );
    report.table(table);
    let mut plot = Plot::new("Whole plans, by their first guess", "time, in ms", "share solved").log_x();
    SEEDINGS.iter().zip(&totals).for_each(|((name, _), runs)| plot.line(name, runs.solved_by_time()));
    report.plot(plot);

    let [search, mppi] = &totals;
    let (latency, motion) = (mppi.seconds_at(50.0) / search.seconds_at(50.0), mppi.figure_over(search));
    let claim = Claim {
        published: "MPPI can seed in place of a graph planner",
        holds_if: "as many solved; ≤ 1.5× latency, ≤ 1.02× motion",
    };
    let measured = format!(
        "{} against {}; latency {}, motion {}",
        Unit::Share.show(mppi.share_solved()),
        Unit::Share.show(search.share_solved()),
        Unit::Ratio.show(latency),
        Unit::Ratio.show(motion),
    );
    // The very same motions would mean that search found them all.
    let contributes = motion != 1.0;
    let measured = if contributes { measured } else { "none of MPPI's guesses led to a motion".into() };
    report.claim(
        claim,
        measured,
        contributes && !search.solves_clearly_more(mppi) && latency <= 1.5 && motion <= 1.02,
    );
    let claim = Claim {
        published: "A whole plan takes 20 to 50 ms, on a GPU",
        holds_if: "the default's median is 50 ms at most, on a CPU",
    };
    report.claim(claim, Unit::Latency.show(search.seconds_at(50.0)), search.seconds_at(50.0) <= 0.05);
    Ok(())
}

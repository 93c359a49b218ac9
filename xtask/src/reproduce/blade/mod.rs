//! Two arms spray a blade (Chen, Fried and Paternain, arXiv:2604.16670), on an instance of our own.

mod methods;
mod model;

use anyhow::Result;
use planner::{BSpline, FollowRequest, Rounding};

use super::{Claim, Plot, Report};
use crate::bench::follow::example;
use crate::statistics::mean;
use crate::suites::taught::shares;
use crate::table::Table;
use crate::timing::timed_once;
use model::{Blade, JOINTS, Score, arms};

/// The gun's angle at the first point, in radians.
const ANGLES: [f64; 8] = [5.12, 0.0, 1.04, 0.56, 4.76, 1.22, 4.98, 6.01];
const METHODS: [&str; 4] = ["diffusion, as published", "primal-dual baseline", "SQP alone", "`follow`"];
/// The baseline's first step, and its multipliers' rate.
const STEPS: [f64; 4] = [1e-5, 1e-4, 1e-3, 1e-2];
const ASCENTS: [f64; 4] = [1e-4, 1e-3, 1e-2, 1e-1];

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let (blade, (cell, example)) = (Blade::new()?, example("blade")?);
    let first = blade.guess(ANGLES[0])?;
    let grid = STEPS.into_iter().flat_map(|step| ASCENTS.map(|ascent| [step, ascent]));
    let trials = grid.map(|rates| (methods::primal_dual(&blade, &first, rates).squared_time, rates));
    let (_, rates) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the grid is not empty");

    // For each method and angle: the duration, the error in millimetres, and the run time.
    let mut results: [Vec<[f64; 3]>; 4] = Default::default();
    let mut convergence = Plot::new(
        "Diffusion as published, by start angle",
        "samples",
        "best feasible time on the path, in s",
    );
    for angle in ANGLES {
        let guess = blade.guess(angle)?;
        let figures = |score: Score| [score.squared_time.sqrt(), score.error];
        let follow = |skips_diffusion| {
            cell.follow(&FollowRequest {
                points: blade.edge.iter().map(|point| [point.re, point.im, 0.0].into()).collect(),
                rounding: Rounding::None,
                start: Some(guess[..JOINTS].into()),
                pin_start: true,
                ramps: false,
                skips_diffusion,
                ..example.clone()
            })
        };
        let ours = |skips_diffusion| {
            let followed = follow(skips_diffusion)?;
            Ok([followed.motion.duration(), followed.motion.certificate().path_error.unwrap_or(f64::NAN)])
        };
        let runs: [&mut dyn FnMut() -> Result<[f64; 2]>; 4] = [
            &mut || {
                let (score, history) = methods::diffusion(&blade, &guess)?;
                let points = history.iter().map(|best| [best.evaluations as f64, best.cost.sqrt()]);
                convergence.stairs(&format!("{angle:.2}"), points);
                Ok(figures(score))
            },
            &mut || Ok(figures(methods::primal_dual(&blade, &guess, rates))),
            &mut || ours(true),
            &mut || ours(false),
        ];
        if angle == ANGLES[0] {
            plot_motion(report, &blade, follow(false)?.motion.spline());
        }
        for (run, results) in runs.into_iter().zip(&mut results) {
            let (seconds, outcome) = timed_once(run);
            results.push(outcome.map(|[duration, error]| [duration, 1e3 * error, seconds])?);
        }
    }

    report.plot(convergence);
    let mut bars =
        Plot::new("The blade, with its start pinned", "start angle, in rad", "time on the path, in s");
    for (name, results) in METHODS.into_iter().zip(&results) {
        bars.bars(name, ANGLES.iter().zip(results).map(|(angle, row)| (format!("{angle:.2}"), row[0])));
    }
    report.plot(bars);

    let average = |method: usize, figure: usize| mean(results[method].iter().map(|row| row[figure]));
    for (figure, title) in
        ["time on the path, in s", "greatest error, in mm", "run time, in s"].into_iter().enumerate()
    {
        let angles = ANGLES.map(|angle| format!("{angle:.2}"));
        let header = row("start angle", angles.iter().map(String::as_str), ["mean", "deviation"]);
        let mut table = Table::new(&format!("The blade, with its start pinned: {title}"), header);
        for (method, name) in METHODS.into_iter().enumerate() {
            let (values, middle) = (results[method].iter().map(|row| row[figure]), average(method, figure));
            let deviation = mean(values.clone().map(|value| (value - middle).powi(2))).sqrt();
            let show = |value: f64| format!("{value:.3}");
            table.row(row(name.to_owned(), values.map(show), [middle, deviation].map(show)));
        }
        if figure == 2 {
            table.note(
                "The authors' instance is not available, so these times cannot be set beside theirs. The first two \
                 rows use polynomials of degree 9, checked at 500 nodes. The last two use cubic splines, and are proven.",
            );
            table.note(format!(
                "The baseline takes {} steps, which sets its run time. Its step of {:e} and its multipliers' rate of \
                 {:e} are the best of a grid, at the first angle.",
                methods::DESCENT_STEPS, rates[0], rates[1]
            ));
        }
        report.table(table);
    }

    let [duration, error, run_time] = [0, 1, 2].map(|figure| average(0, figure) / average(1, figure));
    for (published, holds_if, ratio, holds) in [
        (
            "Diffusion is 35× faster than the primal-dual method",
            "its run time is at most 1/35",
            run_time,
            run_time <= 1.0 / 35.0,
        ),
        ("Diffusion has 34% less path error", "its error is at most 0.66×", error, error <= 0.66),
        ("Diffusion's motion is only 6% longer", "its duration is at most 1.06×", duration, duration <= 1.06),
    ] {
        report.claim(Claim { published, holds_if }, format!("{ratio:.2}×"), holds);
    }
    Ok(())
}

fn plot_motion(report: &mut Report, blade: &Blade, motion: &BSpline) {
    let mut plot = Plot::new("Both arms along the blade, under `follow`", "x, in m", "y, in m").square();
    let at = |share: f64| arms(&motion.evaluate(share * motion.duration(), 0));
    for (name, share) in [("start", 0.0), ("middle", 0.5), ("end", 1.0)] {
        let [(gun, _), (holder, heading)] = at(share);
        let edge = blade.edge.iter().map(|point| holder[3] + heading * point);
        let gap = [f64::NAN.into()];
        let points = gun.into_iter().chain(gap).chain(holder).chain(gap).chain(edge);
        plot.line(name, points.map(|point| [point.re, point.im]));
    }
    plot.dots("the gun's tip", shares(41).map(|share| at(share)[0].0[3]).map(|tip| [tip.re, tip.im]));
    report.plot(plot);
    report.plot(Plot::joints("The joints' speeds, under `follow`", motion, 1));
}

/// A label, a cell for each angle, and two more.
fn row<T: Default>(label: T, cells: impl Iterator<Item = T>, last: [T; 2]) -> [T; ANGLES.len() + 3] {
    let mut all = [label].into_iter().chain(cells).chain(last);
    std::array::from_fn(|_| all.next().unwrap_or_default())
}

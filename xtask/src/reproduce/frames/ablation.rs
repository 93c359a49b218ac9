//! The same graph with and without its hyperplanes, the two kinds of normal, and what leaks.

use anyhow::{Context, Result};
use hyperframes::{Clearance, Segment};
use planner::{FrameLibrary, FrameOptions, Hyperplanes, Normals, Reach, Request};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::bench::frames::paths;
use crate::reproduce::runs::Runs;
use crate::reproduce::{Claim, Plot, Report};
use crate::statistics::mean;
use crate::suites::cells::{KnownCell, Origin};
use crate::table::{Table, Unit};

const SEEDS: u64 = 2;
/// A use of the hyperplanes pays if it takes this much off the median time or the mean length.
const LESS_TIME: f64 = 0.9;
const LESS_LENGTH: f64 = 0.98;

const NONE: Hyperplanes =
    Hyperplanes { tests: false, crossing_cost: 0.0, corridors: false, guided_sampling: false };
const USES: [(&str, Hyperplanes); 6] = [
    ("none", NONE),
    ("tests", Hyperplanes { tests: true, ..NONE }),
    ("crossing cost", Hyperplanes { crossing_cost: 0.1, ..NONE }),
    ("corridors", Hyperplanes { corridors: true, ..NONE }),
    ("guided sampling", Hyperplanes { guided_sampling: true, ..NONE }),
    ("all", Hyperplanes { tests: true, crossing_cost: 0.1, corridors: true, guided_sampling: true }),
];

/// The share of the library's routes that fail their proof as they are, before any repair.
fn leak_rate(known: &KnownCell, library: &FrameLibrary) -> f64 {
    let (robot, limits) = (known.cell.robot().collision_model(), known.cell.robot().limits());
    let ranges =
        limits.lower.iter().zip(&limits.upper).map(|(lower, upper)| (lower.max(-7.0), upper.min(7.0)));
    let (space, weights) = (robot.search_space(&robot.levers(), ranges), vec![1.0; limits.lower.len()]);
    let leaks = |query: &Request| {
        let (Reach::Joints(goal), mut checker) = (&query.goals[0].reach, known.cell.checker()) else {
            return None;
        };
        let ends = [&query.start, goal];
        ends.iter().try_for_each(|end| checker.admit_end(end, true)).ok()?;
        let [start, goal] = ends.map(|end| end.iter().map(|&value| value as f32).collect::<Vec<_>>());
        let path = library.route(
            &mut checker,
            &space,
            [&start, &goal],
            &weights,
            &mut Pcg64Mcg::seed_from_u64(0),
        )?;
        let states: Vec<Vec<f64>> =
            path.states().map(|state| state.iter().map(|&value| value.into()).collect()).collect();
        let mut fails = |edge: &[Vec<f64>]| {
            checker.prove(&Segment(&edge[0], &edge[1]), &mut Clearance::within(0.0, 0.0)).is_err()
        };
        Some(f64::from(states.windows(2).any(&mut fails)))
    };
    mean(known.queries.iter().filter_map(leaks))
}

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let header =
        ["cell", "hyperplanes", "solved", "median", "95th percentile", "mean length", "routes that leak"];
    let mut uses = Table::new("The same graph, with and without its hyperplanes", header);
    let header =
        ["cell", "normals", "frames", "mean radius", "within tolerance", "coverage", "free side collides"];
    let mut normals = Table::new("Frames, by where their normals come from", header);
    let (mut gains, mut leaks) = (vec![Vec::new(); USES.len()], Vec::new());
    for origin in Origin::all() {
        let known = origin.load()?;
        let library = known.build(&FrameOptions::default())?;
        let by_gradient =
            known.build(&FrameOptions { normals: Normals::Gradient, ..FrameOptions::default() })?;
        for (name, library) in [("PCA", &library), ("gradient", &by_gradient)] {
            let (frames, found) = (library.limbs()[0].frames(), library.limbs()[0].acceptance());
            let radius = format!("{:.0} mm", 1e3 * mean(frames.iter().map(|frame| frame.radius.into())));
            let [within, coverage, leak] = [found.within_tolerance, found.coverage, found.leak_rate]
                .map(|share| Unit::Share.show(share.into()));
            normals.row([
                origin.name(),
                name.into(),
                frames.len().to_string(),
                radius,
                within,
                coverage,
                leak,
            ]);
        }
        let mut row = |name: &str, library: FrameLibrary| -> Result<(Runs, f64)> {
            let leak = leak_rate(&known, &library);
            let runs = paths(&known.cell.clone().with_frames(library)?, &known.queries, SEEDS);
            let [median, slow] = [50.0, 95.0].map(|percent| Unit::Latency.show(runs.seconds_at(percent)));
            let (solved, length) =
                (Unit::Share.show(runs.share_solved()), Unit::Length.show(runs.mean_figure()));
            uses.row([origin.name(), name.into(), solved, median, slow, length, Unit::Share.show(leak)]);
            Ok((runs, leak))
        };
        let results = USES.iter().map(|&(name, uses)| row(name, library.clone().with_hyperplanes(uses)?));
        let results = results.collect::<Result<Vec<_>>>()?;
        let (without, leak) = &results[0];
        for (gains, (with, _)) in gains.iter_mut().zip(&results) {
            gains.push([with.seconds_at(50.0) / without.seconds_at(50.0), with.figure_over(without)]);
        }
        leaks.push(*leak);
        if library.limbs()[0].joints().len() == 7 && library.limbs().len() == 1 {
            // Of seven joints in a row, the third turns the elbow about the line from the shoulder to the wrist.
            let fixed_joint = Some((2, known.hints.first().context("there is no hint")?.start[2]));
            row(
                "none; third joint fixed",
                known.build(&FrameOptions { fixed_joint, ..FrameOptions::default() })?,
            )?;
        }
    }
    uses.note("Times are for proven paths. A route leaks if it fails its proof as the library gives it; `plan` then repairs it.");
    normals.note("Of the first limb. Coverage is of the boundary near the graph.");
    report.table(uses);
    report.table(normals);

    let mut plot =
        Plot::new("What the hyperplanes add, as a mean over the cells", "use", "over the graph without them");
    for (figure, name) in ["median time", "mean length"].into_iter().enumerate() {
        plot.bars(
            name,
            USES.iter()
                .zip(&gains)
                .map(|((name, _), gains)| (name, mean(gains.iter().map(|gain| gain[figure])))),
        );
    }
    report.plot(plot);

    let means = gains.iter().map(|gains| [0, 1].map(|figure| mean(gains.iter().map(|gain| gain[figure]))));
    let [time, length] =
        means.skip(1).fold([f64::MAX; 2], |best, own| [best[0].min(own[0]), best[1].min(own[1])]);
    let claim = Claim {
        published: "The frames' hyperplanes speed up and smooth a graph search",
        holds_if: "some use gives ≤ 0.9× the median time, or ≤ 0.98× the length",
    };
    let measured = format!("at best {} the time, and {length:.3}× the length", Unit::Ratio.show(time));
    report.claim(claim, measured, time <= LESS_TIME || length <= LESS_LENGTH);
    let claim = Claim {
        published: "Routes from frames leak, and need an exact check",
        holds_if: "any fails its proof",
    };
    let leak = mean(leaks);
    report.claim(claim, format!("{} of routes", Unit::Share.show(leak)), leak > 0.0);
    Ok(())
}

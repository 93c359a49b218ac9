//! A published MATLAB example of degree-7 splines under NSGA-II: its waypoints, limits and settings, on an
//! arm of our own.

use std::fs;
use std::ops::ControlFlow;

use anyhow::Result;
use curves::BSpline;
use nsga2::{Nsga2, Nsga2Settings, Population};
use planner::{Cell, Choice, Front, ParetoProblem, ParetoRequest, Preference, Robot, Scene};
use problem::{Bounds, MultiObjective};

use super::{Claim, Plot, Report};
use crate::bench::pareto::{hypervolume, objectives, reference_beyond};
use crate::statistics::{least, mean};
use crate::table::{BLANK, Table, Unit};
use crate::timing::{on_one_thread, timed_once};

const WAYPOINTS: [[f64; 3]; 5] =
    [[0.0, 0.0, 0.0], [0.5, 0.4, -0.3], [1.0, 0.7, -0.5], [0.8, 1.2, -0.1], [0.2, 1.5, 0.4]];
const ROBOT: &str = "urdf = 'arm.urdf'\nlimits = { acceleration = [5, 4, 5], jerk = [10, 8, 10] }";
const SEEDS: u64 = 5;
/// Counted from 1, which is the first population.
const GENERATIONS: [u64; 7] = [1, 5, 10, 20, 30, 60, 100];
/// The published weight is the middle one.
const PENALTIES: [f64; 3] = [1.0, 1e3, 1e6];

/// Adds the square of the violation to each objective, and has no constraints.
struct Penalised<'p, 'a>(&'p mut ParetoProblem<'a>, f64);

impl MultiObjective for Penalised<'_, '_> {
    fn bounds(&self) -> Bounds<'_> {
        self.0.bounds()
    }

    fn objective_count(&self) -> usize {
        self.0.objective_count()
    }

    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        self.evaluate_batch(x, objectives, &mut [0.0]);
        0.0
    }

    fn evaluate_batch(&mut self, points: &mut [f64], objectives: &mut [f64], violations: &mut [f64]) {
        self.0.evaluate_batch(points, objectives, violations);
        for (row, violation) in objectives.chunks_exact_mut(3).zip(violations) {
            row.iter_mut().for_each(|objective| *objective += self.1 * violation.powi(2));
            *violation = 0.0;
        }
    }
}

struct Example {
    cell: Cell,
    request: ParetoRequest,
    /// What `pareto` finds.
    front: Front,
    reference: [f64; 3],
}

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("arm.urdf"), include_str!("front.urdf"))?;
    fs::write(folder.path().join("arm.toml"), ROBOT)?;
    let cell = Cell::new(Robot::from_file(folder.path().join("arm.toml"))?, Scene::new());
    let request =
        ParetoRequest { segment_seconds: Some([0.5, 3.0]), ..ParetoRequest::new(WAYPOINTS.map(Vec::from)) };
    let (seconds, front) = on_one_thread(|| Ok(timed_once(|| cell.pareto(&request))))?;
    let front = front?;
    let example = Example { reference: reference_beyond(&objectives(&front)), cell, request, front };
    example.members(report, seconds)?;
    example.degrees(report)?;
    example.convergence(report)?;
    example.constraints(report)
}

/// NSGA-II with the published settings, from a Latin hypercube.
fn evolve(
    problem: &mut impl MultiObjective,
    seed: u64,
    mut watch: impl FnMut(u64, &Population),
) -> Result<Population> {
    let settings =
        Nsga2Settings { population: 200, mutation_probability: Some(0.1), seed, ..Nsga2Settings::default() };
    let watch = |generation: u64, population: &Population| {
        watch(generation + 1, population);
        ControlFlow::Continue(())
    };
    Ok(Nsga2::new(settings).minimize_watching(problem, &[], 99, watch)?.front)
}

impl Example {
    fn members(&self, report: &mut Report, seconds: f64) -> Result<()> {
        let mut table = Table::new("A front through five waypoints", ["member", "time", "energy", "jerk"]);
        let rules = [
            ("fastest", Preference::Fastest),
            ("least energy", Preference::LeastEnergy),
            ("knee", Preference::Knee),
            ("smoothest", Preference::Smoothest),
        ];
        let mut plots = [(1, "energy"), (2, "jerk")].map(|(axis, name)| {
            let mut plot = Plot::new(&format!("The front: time and {name}"), "time, in s", name).log_y();
            plot.dots("certified members", objectives(&self.front).chunks(3).map(|row| [row[0], row[axis]]));
            plot
        });
        for (name, prefer) in rules {
            let chosen = Choice { prefer, ..Choice::default() }.pick(&self.front.members)?;
            let [time, energy, jerk] = self.front.members[chosen].objectives();
            table.row([name.into(), Unit::Motion.show(time), format!("{energy:.1}"), format!("{jerk:.1}")]);
            plots.iter_mut().zip([energy, jerk]).for_each(|(plot, value)| plot.marked(name, [[time, value]]));
        }
        plots.into_iter().for_each(|plot| report.plot(plot));
        for order in [0, 3] {
            report.plot(Plot::joints("The fastest member", self.front.members[0].motion.spline(), order));
        }
        table.row(["published, from the middle of its front", "2.8 s", "148.3", "281.7"].map(Into::into));
        table.note(format!(
            "The {} certified members took {}; the published run took 2 minutes. The published arm's masses are not \
             given, so its energy cannot be compared, and any likeness is chance.",
            self.front.members.len(),
            Unit::Latency.show(seconds)
        ));
        report.table(table);
        let fastest = self.front.members[0].motion.duration();
        let claim = Claim {
            published: "A middling member of the five-waypoint front takes 2.8 s",
            holds_if: "a timing of degree 7 within the published limits takes under 2.85 s",
        };
        report.claim(claim, format!("the fastest takes {}", Unit::Motion.show(fastest)), fastest < 2.85);
        Ok(())
    }

    fn degrees(&self, report: &mut Report) -> Result<()> {
        let times = &self.front.members[0].waypoint_times;
        let mut timing: Vec<_> = times.windows(2).map(|pair| (pair[1] - pair[0]).ln()).collect();
        let mut table =
            Table::new("Degrees 3, 5 and 7", ["spline", "jerk at the same times", "its own fastest member"]);
        let free = BSpline::interpolate(3, 3, times, WAYPOINTS.as_flattened(), &[0.0; 3], &[0.0; 3])?;
        let piece = |pair: &[f64]| {
            (pair[1] - pair[0]) * free.evaluate(pair[0], 3).iter().map(|jerk| jerk * jerk).sum::<f64>()
        };
        let mut jerks = vec![times.windows(2).map(piece).sum::<f64>()];
        table.row(["3, with any acceleration at its ends".into(), format!("{:.1}", jerks[0]), BLANK.into()]);
        for (degree, name) in [(3, "3, with two more knots to be at rest"), (5, "5"), (7, "7")] {
            let (request, mut row) = (ParetoRequest { degree, ..self.request.clone() }, [0.0; 3]);
            self.cell.pareto_problem(&request)?.without_slowing().evaluate(&mut timing, &mut row);
            let fastest = self.cell.pareto(&request)?.motion().duration();
            table.row([name.into(), format!("{:.1}", row[2]), Unit::Motion.show(fastest)]);
            jerks.push(row[2]);
        }
        table.note("The times are those of the fastest member of degree 7. That degree buys continuous jerk, and not less of it.");
        report.table(table);
        let [free, resting] = [0, 1].map(|cubic| jerks[cubic] / jerks[3]);
        let claim = Claim {
            published: "At the same times, a cubic has 2.3× the jerk of degree 7",
            holds_if: "either cubic has at least 2×",
        };
        report.claim(
            claim,
            format!("{free:.2}× with free ends, and {resting:.2}× at rest"),
            free.max(resting) >= 2.0,
        );
        Ok(())
    }

    fn convergence(&self, report: &mut Report) -> Result<()> {
        let header =
            ["generation", "hypervolume", "fastest", "hypervolume, with slowing", "fastest, with slowing"];
        let mut table = Table::new("The front by generation", header);
        let posed = || self.cell.pareto_problem(&self.request);
        let mut sums = [[0.0; 4]; GENERATIONS.len()];
        for (mut problem, column) in [(posed()?.without_slowing(), 0), (posed()?, 2)] {
            for seed in 0..SEEDS {
                let mut fronts = Vec::new();
                evolve(&mut problem, seed, |generation, population| {
                    fronts.extend(GENERATIONS.contains(&generation).then(|| population.front()));
                })?;
                for (sum, front) in sums.iter_mut().zip(fronts) {
                    sum[column] += hypervolume(front.objectives(), self.reference)? / SEEDS as f64;
                    sum[column + 1] += least(front.iter().map(|member| member.objectives[0])) / SEEDS as f64;
                }
            }
        }
        for (generation, [plain, plain_time, slowed, slowed_time]) in GENERATIONS.into_iter().zip(sums) {
            let (share, time) = (|value| Unit::Share.show(value), |value| Unit::Motion.show(value));
            table.row([
                generation.to_string(),
                share(plain),
                time(plain_time),
                share(slowed),
                time(slowed_time),
            ]);
        }
        table.note(format!(
            "Means of {SEEDS} seeds, from a Latin hypercube in the logarithms of the times, with no polish. `pareto` \
             reaches {}, and {}.",
            Unit::Share.show(hypervolume(&objectives(&self.front), self.reference)?),
            Unit::Motion.show(self.front.motion().duration()),
        ));
        report.table(table);
        let mut plot = Plot::new("The front by generation", "generation", "hypervolume");
        for (name, column) in [("as published", 0), ("with slowing", 2)] {
            plot.marked(
                name,
                GENERATIONS.iter().zip(sums).map(|(&generation, sum)| [generation as f64, sum[column]]),
            );
        }
        report.plot(plot);
        let share = sums[GENERATIONS.len() - 2][0] / sums[GENERATIONS.len() - 1][0];
        let claim = Claim {
            published: "The front has converged after 60 generations",
            holds_if: "it then has 99.9% of the hypervolume after 100",
        };
        report.claim(claim, Unit::Share.show(share), share >= 0.999);
        Ok(())
    }

    fn constraints(&self, report: &mut Report) -> Result<()> {
        let header = [
            "constraints by",
            "members that break a limit",
            "hypervolume of the rest",
            "fastest of the rest",
        ];
        let mut table = Table::new("Penalties against constrained dominance", header);
        let mut problem = self.cell.pareto_problem(&self.request)?.without_slowing();
        let mut broken = Vec::new();
        for weight in [None].into_iter().chain(PENALTIES.map(Some)) {
            let mut runs = Vec::new();
            for seed in 0..SEEDS {
                let front = match weight {
                    Some(weight) => evolve(&mut Penalised(&mut problem, weight), seed, |_, _| {}),
                    None => evolve(&mut problem, seed, |_, _| {}),
                }?;
                let (mut rows, mut violations) = (front.objectives().to_vec(), vec![0.0; front.len()]);
                problem.evaluate_batch(&mut front.points().to_vec(), &mut rows, &mut violations);
                let feasible =
                    rows.chunks_exact(3).zip(violations).filter(|&(_, violation)| violation == 0.0);
                let feasible: Vec<_> = feasible.flat_map(|(row, _)| row).copied().collect();
                let fastest = least(feasible.iter().step_by(3).copied());
                runs.push([
                    1.0 - feasible.len() as f64 / rows.len() as f64,
                    hypervolume(&feasible, self.reference)?,
                    fastest,
                ]);
            }
            let [share, volume, fastest] = [0, 1, 2].map(|figure| mean(runs.iter().map(|run| run[figure])));
            let name = weight.map_or("constrained dominance".into(), |weight| {
                format!("a penalty of {weight} × violation²")
            });
            table.row([name, Unit::Share.show(share), Unit::Share.show(volume), Unit::Motion.show(fastest)]);
            broken.push(share);
        }
        table.note(format!("Means of {SEEDS} seeds. A violation is the share of time that a timing lacks, plus any overshoot."));
        report.table(table);
        let claim = Claim {
            published: "Constrained dominance keeps to the limits better than a penalty of 1000",
            holds_if: "fewer of its members break one",
        };
        report.claim(
            claim,
            format!("{} against {}", Unit::Share.show(broken[0]), Unit::Share.show(broken[2])),
            broken[0] < broken[2],
        );
        Ok(())
    }
}

//! The three experiments of Fu, Yi and Zhang, with a UR5e in place of their Jaco2.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::Result;
use curves::BSpline;
use fgrad::{DescentSettings, Step};
use planner::nalgebra::{Isometry3, Vector3};
use planner::{AdaptProblem, AdaptRequest, Adapted, Cell, IkRequest, Minimize, PoseGoal, Robot, Scene};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;
use serde_json::json;
use tasks::RobotSpec;

use super::{Claim, Plot, Report};
use crate::statistics::{mean, median};
use crate::suites::taught::{
    Comparison, Plane, bend_plane, block, certified, clear_arm, clear_plane, reach, shares,
};
use crate::table::{Table, Unit};

const CASES: usize = 25;
/// With the elbow up and the tool pointing down.
const HOME: [f64; 6] = [0.0, -1.4, 1.8, -1.97, -1.571, 0.0];

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let spec = RobotSpec::deserialize(json!({ "model": "ur5e", "limits": { "acceleration": 8.0 } }))?;
    let mut scene = Scene::new();
    scene.add(block("table", [1.8, 1.8, 0.04], Vector3::new(0.0, 0.0, -0.025)))?;
    let cell = Cell::new(Arc::new(Robot::from_spec(&spec)?), scene);
    plane(report)?;
    over_a_block(report, &cell)?;
    energy(report, &cell)
}

fn plane(report: &mut Report) -> Result<()> {
    let Comparison { cleared, iterations, change } = Comparison::of((0..CASES as u64).map(clear_plane))?;
    let mut table = Table::new(
        "A planar primitive and two discs",
        ["gradient", "cleared", "iterations", "change of acceleration"],
    );
    for (which, name) in ["plain", "functional"].into_iter().enumerate() {
        let (iterations, change) = (format!("{:.1}", iterations[which]), format!("{:.2}", change[which]));
        table.row([name.into(), Unit::Share.show(cleared[which]), iterations, change]);
    }
    table.note(format!(
        "Means over those of {CASES} random scenes that both clear, at the first iterate that is clear."
    ));
    report.table(table);
    let claim = Claim {
        published: "The functional gradient keeps a path's shape, and the plain one dents it",
        holds_if: "at most half the change of acceleration",
    };
    report.claim(claim, Unit::Ratio.show(change[1] / change[0]), change[1] <= 0.5 * change[0]);

    let Plane { discs, taught, bent } = bend_plane(0)?;
    let mut plot = Plot::new("A planar primitive and two discs: the first scene", "x", "y").square();
    let path = |motion: &BSpline| -> Vec<_> {
        shares(401)
            .map(|share| motion.evaluate(share * motion.duration(), 0))
            .map(|at| [at[0], at[1]])
            .collect()
    };
    plot.line("taught", path(&taught));
    for (name, bent) in ["plain gradient", "functional gradient"].into_iter().zip(&bent) {
        plot.line(name, bent.iter().flat_map(|(_, motion)| path(motion)));
    }
    let outline = |([x, y], radius): ([f64; 2], f64)| {
        let round = shares(65).map(|share| (TAU * share).sin_cos());
        round.map(move |(sin, cos)| [x + radius * cos, y + radius * sin]).chain([[f64::NAN; 2]])
    };
    plot.line("discs", discs.into_iter().flat_map(outline));
    report.plot(plot);
    Ok(())
}

/// The joint values near home that put the tool at a point, facing down.
fn above(cell: &Cell, point: [f64; 3]) -> Result<Vec<f64>> {
    let mut near = HOME.to_vec();
    near[0] = point[1].atan2(point[0]);
    let down = Isometry3::new(point.into(), Vector3::x() * PI);
    let goal = PoseGoal { free_axis: Some(Vector3::z()), ..PoseGoal::pose(down) };
    Ok(cell
        .ik(&IkRequest { start: Some(near), solutions: 4, ..IkRequest::new(goal) })?
        .solutions
        .swap_remove(0))
}

fn over_a_block(report: &mut Report, table_only: &Cell) -> Result<()> {
    let (mut random, searched) = (Pcg64Mcg::seed_from_u64(0), AdaptProblem::descent_settings());
    let steps =
        [("fixed, η = 0.4", DescentSettings { step: Step::Fixed(0.4), ..searched }), ("searched", searched)];
    let mut counts = [(); 3].map(|()| Vec::new());
    for _ in 0..CASES {
        let [start, goal] = [-0.35, 0.35].map(|side| above(table_only, [0.4, side, 0.1]));
        let (request, mut cell) = (reach(&start?, &goal?), table_only.clone());
        let lengths =
            [random.random_range(0.1..0.25), random.random_range(0.05..0.15), random.random_range(0.12..0.2)];
        let centre =
            Vector3::new(random.random_range(0.5..0.56), random.random_range(-0.1..0.1), lengths[2] / 2.0);
        cell.add_object(block("block", lengths, centre))?;
        for ((_, settings), counts) in steps.iter().zip(&mut counts) {
            counts.extend(
                clear_arm(cell.adapt_problem(&request)?, true, *settings)?
                    .map(|cleared| cleared.iterations as f64),
            );
        }
        counts[2].extend(
            cell.adapt(&request)
                .ok()
                .filter(|adapted| !adapted.rerouted)
                .map(|adapted| adapted.iterations as f64),
        );
    }
    let within = |counts: &[f64]| counts.iter().filter(|&&count| count <= 4.0).count();
    let mut table =
        Table::new("A UR5e reaches over a block", ["step", "certified", "median iterations", "within 4"]);
    for (name, counts) in
        [steps[0].0, steps[1].0, "`adapt`, which goes on to settle"].into_iter().zip(&counts)
    {
        let median = Unit::Count.show(median(counts.iter().copied()));
        table.row([
            name.into(),
            format!("{}/{CASES}", counts.len()),
            median,
            format!("{}/{CASES}", within(counts)),
        ]);
    }
    table.note("The block's size and place are random. The first two rows count to the first iterate that is certified.");
    report.table(table);
    let mut plot = Plot::new("A UR5e reaches over a block", "iterations", "blocks certified");
    for ((name, _), counts) in steps.iter().zip(&counts) {
        let point =
            |most| [f64::from(most), counts.iter().filter(|&&count| count <= f64::from(most)).count() as f64];
        plot.marked(name, (0..=20).map(point));
    }
    report.plot(plot);
    let claim = Claim {
        published: "A reach over a block is clear after 4 steps of η = 0.4",
        holds_if: "certified by then, for most blocks",
    };
    let measured =
        format!("{}/{CASES}; with a searched step, {}/{CASES}", within(&counts[0]), within(&counts[1]));
    report.claim(claim, measured, 2 * within(&counts[0]) > CASES);
    Ok(())
}

/// Each joint's share of ∫Στ²dt.
fn joint_shares(robot: &Robot, motion: &BSpline) -> Result<[f64; 6]> {
    let mut sums = [0.0; 6];
    for share in shares(501) {
        let [q, v, a] = [0, 1, 2].map(|order| motion.evaluate(share * motion.duration(), order));
        sums.iter_mut()
            .zip(&robot.tree().torque(&q, &v, &a)?)
            .for_each(|(sum, torque)| *sum += torque * torque);
    }
    Ok(sums.map(|sum| sum / sums.iter().sum::<f64>()))
}

fn saved(adapted: &Adapted) -> f64 {
    adapted.energy_after.zip(adapted.energy_before).map_or(f64::NAN, |(after, before)| 1.0 - after / before)
}

fn energy(report: &mut Report, cell: &Cell) -> Result<()> {
    let (mut random, start) = (Pcg64Mcg::seed_from_u64(1), above(cell, [0.5, 0.0, 0.2])?);
    let target = |_| {
        let (distance, (sin, cos)) =
            (random.random_range(0.3..0.7), random.random_range(-2.0..2.0_f64).sin_cos());
        above(cell, [distance * cos, distance * sin, random.random_range(0.05..0.5)])
    };
    let targets = (0..CASES).map(target).collect::<Result<Vec<_>>>()?;
    let taught = reach(&start, &above(cell, [0.3, 0.4, 0.2])?);
    let header = [
        "cost",
        "saved after 5 iterations",
        "over 20% by then",
        "saved by `adapt`",
        "its iterations",
        "deviation",
    ];
    let mut table = Table::new("One taught reach, sent to 25 random targets", header);
    let mut by_joint =
        Table::new("Each joint's mean share of the energy", ["motion", "1", "2", "3", "4", "5", "6"]);
    let mut savings =
        Plot::new("Energy saved after 5 iterations, by what is lowered", "target", "share saved");
    let mut joints = Plot::new("Each joint's mean share of the energy", "joint", "share");
    let mut add_shares = |name: &str, motions: &mut dyn Iterator<Item = &BSpline>| {
        let all = motions.map(|motion| joint_shares(cell.robot(), motion)).collect::<Result<Vec<_>>>()?;
        let share = |joint: usize| mean(all.iter().map(|shares| shares[joint]));
        by_joint.row(std::array::from_fn(|column| {
            column.checked_sub(1).map_or(name.into(), |joint| Unit::Share.show(share(joint)))
        }));
        joints.bars(name, (0..6).map(|joint| (joint + 1, share(joint))));
        anyhow::Ok(share(1))
    };
    let (mut over, mut second) = (0, f64::NAN);
    for (name, minimize) in [("∫Στ²dt", Minimize::Energy), ("PD input", Minimize::Tracking)] {
        let (mut early, mut whole) = (Vec::new(), Vec::new());
        for target in &targets {
            let request = AdaptRequest { goal: Some(target.clone().into()), minimize, ..taught.clone() };
            let iterates =
                certified(cell.adapt_problem(&request)?, true, AdaptProblem::descent_settings(), 5)?;
            early.push(iterates.last().map_or(0.0, |(_, adapted)| saved(&adapted)));
            whole.push(cell.adapt(&request)?);
        }
        savings.bars(name, (1..).zip(early.iter().copied()));
        over = early.iter().filter(|&&saved| saved > 0.2).count();
        table.row([
            name.into(),
            Unit::Share.show(median(early)),
            format!("{over}/{CASES}"),
            Unit::Share.show(median(whole.iter().map(saved))),
            Unit::Count.show(median(whole.iter().map(|adapted| adapted.iterations as f64))),
            Unit::Length.show(median(whole.iter().map(|adapted| adapted.deviation))),
        ]);
        if minimize == Minimize::Energy {
            second = add_shares("rollout", &mut whole.iter().map(|adapted| &adapted.rollout))?;
        }
        add_shares(&format!("least {name}"), &mut whole.iter().map(|adapted| adapted.motion.spline()))?;
    }
    table.note(
        "Medians of ∫Στ²dt saved by certified motions, against the rollout at the same duration. Most of it is \
         holding the arm up, so the saving depends on how far a motion may leave the taught shape.",
    );
    report.table(table);
    report.table(by_joint);
    report.plot(savings);
    report.plot(joints);
    let claim = Claim {
        published: "Most of 25 targets save over 20% of their energy in under 6 iterations",
        holds_if: "over half do, lowering the PD input",
    };
    report.claim(claim, format!("{over}/{CASES}"), 2 * over > CASES);
    let claim =
        Claim { published: "Joint 2 uses about half of the energy", holds_if: "40% to 60% of the rollouts'" };
    report.claim(claim, Unit::Share.show(second), (0.4..=0.6).contains(&second));
    Ok(())
}

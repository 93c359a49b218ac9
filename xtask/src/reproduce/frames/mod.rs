//! The frame library: its source's figures, what its hyperplanes add, and other planners beside it.

mod ablation;
mod peers;

use std::sync::Arc;

use anyhow::Result;
use planner::FrameOptions;

use super::runs::Runs;
use super::{Claim, Report};
use crate::statistics::median;
use crate::suites::cells::{KnownCell, Origin};
use crate::table::{Table, Unit};
use crate::timing::{on_one_thread, timed_once};

/// The source's robot has six joints.
const SIX_JOINTS: Origin = Origin::BuiltIn("ur5e");
/// With its frames, this makes about the 3000 samples that the source finds enough.
const FEW_LESSONS: usize = 400;
const FEW_FRAMES: usize = 1000;

pub(super) fn measure(report: &mut Report) -> Result<()> {
    on_one_thread(|| {
        let known = SIX_JOINTS.load()?;
        figures(report, &known)?;
        peers::measure(report, &known)
    })
}

pub(super) fn hyperplanes(report: &mut Report) -> Result<()> {
    on_one_thread(|| ablation::measure(report))
}

fn figures(report: &mut Report, known: &KnownCell) -> Result<()> {
    let header =
        ["library", "nodes", "frames", "build", "update", "solved", "median plan", "95th percentile"];
    let mut table = Table::new("A frame library for six joints", header);
    let small = FrameOptions { lessons: FEW_LESSONS, frames: FEW_FRAMES, ..FrameOptions::default() };
    let mut measured = Vec::new();
    for (name, options) in [("the source's size", small), ("default", FrameOptions::default())] {
        let (build, library) = timed_once(|| known.build(&options));
        let (library, mut updates, mut plans) = (Arc::new(library?), Vec::new(), Runs::default());
        for object in 0..known.cell.scene().objects().len() {
            let moved = known.moved(object)?;
            let (seconds, updated) = timed_once(|| moved.with_frames(library.clone()));
            updates.push(updated.map(|_| seconds)?);
        }
        let cell = known.cell.clone().with_frames(library.clone())?;
        for query in &known.queries {
            let (seconds, plan) = timed_once(|| cell.plan(query));
            plans.push(seconds, plan.ok().map(|plan| plan.motion.duration()));
        }
        let (limb, update) = (&library.limbs()[0], median(updates));
        let [build_cell, update_cell, typical, slow] =
            [build, update, plans.seconds_at(50.0), plans.seconds_at(95.0)]
                .map(|seconds| Unit::Latency.show(seconds));
        let (nodes, frames) = (limb.nodes().len().to_string(), limb.frames().len().to_string());
        table.row([
            name.into(),
            nodes,
            frames,
            build_cell,
            update_cell,
            Unit::Share.show(plans.share_solved()),
            typical,
            slow,
        ]);
        measured.push((build, update, plans.seconds_at(95.0)));
    }
    table.note(format!(
        "In `{}`. A plan is a certified trajectory. The update is the median over moving each object 5 cm.",
        SIX_JOINTS.name()
    ));
    report.table(table);

    let (build, update, plan) = measured[0];
    let claim = Claim {
        published: "A plan with frames takes 30 ms",
        holds_if: "the 95th percentile is 30 ms at most",
    };
    report.claim(claim, Unit::Latency.show(plan), plan <= 0.03);
    let claim =
        Claim { published: "Frames take 80 ms to rebuild", holds_if: "at the source's size, 80 ms at most" };
    report.claim(claim, Unit::Latency.show(build), build <= 0.08);
    let claim =
        Claim { published: "Frames take 15 ms to update", holds_if: "at the source's size, 15 ms at most" };
    let share =
        format!("{}, {} as fast as a rebuild", Unit::Latency.show(update), Unit::Ratio.show(build / update));
    report.claim(claim, share, update <= 0.015);
    Ok(())
}

//! Fronts through waypoints, judged by sampling.

mod choosing;
mod repairs;
mod rows;

use std::fs;
use std::time::Duration;

use planner::controller::{Format, Recording};
use planner::problem::MultiObjective;
use planner::{
    BSpline, Cell, CheckRequest, Choice, Encoding, Front, FrontMember, ParetoRequest, PoseGoal, Preference,
    Robot, SavedMember, Scene, State, Waypoint,
};

use crate::certifier::cell;
use crate::common::*;

const LIMITS: &str = "velocity = 2, acceleration = 10, jerk = 60";
const ZIGZAG: [[f64; 2]; 5] = [[-1.0, 0.0], [-0.4, 0.5], [0.3, 0.2], [0.5, 1.0], [1.2, 0.8]];

/// A small search, which is enough for what these tests ask.
fn through<const N: usize>(rows: &[[f64; N]]) -> ParetoRequest {
    ParetoRequest {
        population: 16,
        generations: 8,
        ..ParetoRequest::new(rows.iter().map(|row| row.to_vec()))
    }
}

/// Two slides with a ball between them, and no masses.
fn gantry(objects: impl IntoIterator<Item = planner::Object>) -> Cell {
    let slide = |name, parent, child, axis| {
        format!(
            r#"<joint name="{name}" type="prismatic"><parent link="{parent}"/><child link="{child}"/>
            <axis xyz="{axis}"/><limit lower="-1" upper="1" velocity="1" effort="1"/></joint>"#
        )
    };
    let urdf = format!(
        r#"<robot name="gantry"><link name="frame"/><link name="beam"/><link name="head">
        <collision><geometry><sphere radius="0.02"/></geometry></collision></link>{}{}</robot>"#,
        slide("x", "frame", "beam", "1 0 0"),
        slide("y", "beam", "head", "0 1 0"),
    );
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), Scene::new());
    fs::write(folder.path().join("gantry.urdf"), urdf).unwrap();
    fs::write(folder.path().join("gantry.toml"), "urdf = 'gantry.urdf'\nlimits = { acceleration = 5 }")
        .unwrap();
    objects.into_iter().for_each(|object| scene.add(object).unwrap());
    Cell::new(Robot::from_file(folder.path().join("gantry.toml")).unwrap(), scene)
}

/// ∫Στ²dt and ∫Σj²dt, by the midpoint rule within each piece.
fn integrals(cell: &Cell, spline: &BSpline) -> [f64; 2] {
    let mut sums = [0.0; 2];
    for ends in spline.pieces().breaks().windows(2) {
        let step = (ends[1] - ends[0]) / 300.0;
        for time in (0..300).map(|index| ends[0] + step * (f64::from(index) + 0.5)) {
            let State { position, velocity, acceleration } = State::on(spline, time);
            let torque = cell.robot().tree().torque(&position, &velocity, &acceleration).unwrap();
            sums[0] += step * torque.iter().map(|torque| torque * torque).sum::<f64>();
            sums[1] += step * spline.evaluate(time, 3).iter().map(|jerk| jerk * jerk).sum::<f64>();
        }
    }
    sums
}

/// Solves, and checks the whole front's order and waypoints, and three members in full.
#[track_caller]
fn solved(cell: &Cell, request: &ParetoRequest) -> Front {
    let front = cell.pareto(request).unwrap();
    let (members, [least, most]) = (&front.members, request.segment_seconds.unwrap_or([0.0, f64::INFINITY]));
    assert!(
        members.len() <= request.population && members.is_sorted_by_key(|member| member.motion.duration())
    );
    for member in members {
        let (spline, times, own) = (member.motion.spline(), &member.waypoint_times, member.objectives());
        assert_eq!((spline.degree(), times.len()), (request.degree, request.waypoints.len()));
        assert_eq!([times[0], times[times.len() - 1]], [0.0, spline.duration()]);
        assert!(times.windows(2).all(|pair| (least - 1e-7..=most + 1e-7).contains(&(pair[1] - pair[0]))));
        let is_no_worse =
            |other: &&FrontMember| other.objectives().iter().zip(own).all(|(other, own)| *other <= own);
        assert_eq!(members.iter().filter(is_no_worse).count(), 1);
        for (waypoint, &time) in request.waypoints.iter().zip(times) {
            let q = spline.evaluate(time, 0);
            match waypoint {
                Waypoint::Joints(joints) => assert_close(&q, joints, 1e-7),
                Waypoint::Pose(pose) => {
                    assert!((tool_pose(cell, &q).translation.vector - pose.position).norm() <= 1e-4)
                }
            }
        }
    }
    for member in [0, members.len() / 2, members.len() - 1].map(|index| &members[index]) {
        assert_safe(cell, &member.motion);
        let [energy, jerk] = integrals(cell, member.motion.spline());
        assert_close(&[member.jerk], &[jerk], 1e-3 * jerk);
        assert_close(&[member.energy.unwrap_or(0.0)], &[energy], 1e-3 * energy);
    }
    front
}

/// The greatest share of a limit on a rate or an effort.
fn peak_use(member: &FrontMember) -> f64 {
    let peaks = &member.motion.certificate().peak_use;
    let kinds = [&peaks.velocity, &peaks.acceleration, &peaks.jerk, &peaks.effort];
    kinds.into_iter().flatten().map(|peak| peak.share).fold(0.0, f64::max)
}

/// The chosen member's points are certified as they are read back, and keep to its spline.
#[track_caller]
fn assert_exports(cell: &Cell, front: &Front) {
    let (export, motion) = (cell.export(front.motion()).unwrap(), front.motion());
    let (points, names) = (export.points(), cell.robot().joint_names().collect::<Vec<_>>());
    for (format, text) in [(Format::Yaml, points.to_yaml(&names)), (Format::Csv, points.to_csv(&names))] {
        cell.check(&CheckRequest::default(), &Recording::parse(format, &text).unwrap().motion)
            .unwrap()
            .outcome
            .unwrap();
    }
    let (replay, stretch) = (points.replay().unwrap().position, points.end() / motion.duration());
    assert!((points.end() - motion.duration()).abs() <= 1e-3 * motion.duration().max(1.0), "{stretch}");
    for (time, state) in samples(motion) {
        assert_close(&replay.evaluate(time * stretch, 0), &state.position, 1e-4);
    }
}

fn saved(front: &Front) -> Vec<SavedMember> {
    let save = |member: &FrontMember| SavedMember {
        spline: member.motion.spline().clone(),
        waypoint_times: member.waypoint_times.clone(),
    };
    front.members.iter().map(save).collect()
}

#[test]
fn every_degree_and_encoding_gives_a_front_that_begins_on_the_limits() {
    let cell = cell(LIMITS, []);
    for (degree, encoding) in [3, 5, 7]
        .into_iter()
        .flat_map(|degree| [(degree, Encoding::Segments), (degree, Encoding::Polynomial)])
    {
        let front = solved(&cell, &ParetoRequest { degree, encoding, ..through(&ZIGZAG) });
        let (first, last) = (&front.members[0], &front.members[front.members.len() - 1]);
        assert!(front.members.len() >= 12 && front.chosen == 0 && front.notes.is_empty());
        assert!(peak_use(first) > 0.999 && last.jerk < first.jerk / 100.0);
    }
}

#[test]
fn no_timing_on_a_grid_beats_the_fronts_ends() {
    let (cell, request) =
        (cell(LIMITS, []), ParetoRequest { segment_seconds: Some([0.2, 2.0]), ..through(&ZIGZAG[..3]) });
    let (front, mut problem) = (solved(&cell, &request), cell.pareto_problem(&request).unwrap());
    let best = [0, 1, 2]
        .map(|axis| front.members.iter().map(|member| member.objectives()[axis]).fold(f64::MAX, f64::min));
    let seconds = || (0..=45).map(|step| 0.2 + 0.04 * f64::from(step));
    let grid = seconds().flat_map(|first| seconds().map(move |second| [first.ln(), second.ln()]));
    let members: Vec<_> = grid.filter_map(|timing| problem.certify(&timing).ok()).collect();
    assert!(members.len() > 1000);
    assert!(
        members.iter().all(|member| member
            .objectives()
            .iter()
            .zip(best)
            .all(|(own, best)| best <= 1.001 * own))
    );
}

#[test]
fn two_rows_take_the_time_that_the_polynomial_needs() {
    // The rest-to-rest polynomial of degree 7 peaks at 35/16 of its mean speed.
    let front = solved(&cell("velocity = 1, acceleration = 100", []), &through(&[[-2.5, 0.0], [2.5, 1.0]]));
    assert_close(&[front.motion().duration()], &[5.0 * 35.0 / 16.0], 1e-3);
}

#[test]
fn effort_limits_and_the_reserve_slow_the_front() {
    let [strong, weak] = [20, 15].map(|effort| cell(&format!("acceleration = 100, effort = {effort}"), []));
    let reserved =
        Cell::new(Robot::clone(weak.robot()).with_torque_reserve(0..2, 0.1).unwrap(), Scene::new());
    let fronts = [&strong, &weak, &reserved].map(|cell| solved(cell, &through(&ZIGZAG)));
    assert!(fronts.is_sorted_by(|a, b| 1.01 * a.motion().duration() < b.motion().duration()));
    assert!(assert_within_limits(&reserved, fronts[2].motion()) > 0.99);
    assert_eq!(fronts[2].motion().certificate().torque_reserve, Some(0.1));
}

#[test]
fn a_robot_without_inertias_gets_time_and_jerk() {
    let (cell, request) = (gantry([]), through(&[[0.0, 0.0], [0.5, 0.1], [0.6, 0.7]]));
    let front = solved(&cell, &request);
    assert!(front.members.len() > 10 && front.members.iter().all(|member| member.energy.is_none()));
    assert!(front.notes[0].contains("no inertias"));
    assert_eq!(cell.pareto_problem(&request).unwrap().objective_count(), 2);
    let choose = Choice { prefer: Preference::LeastEnergy, ..Choice::default() };
    assert_invalid(cell.pareto(&ParetoRequest { choose, ..request }), &["no inertias"]);
}

#[test]
fn bounds_on_the_segments_hold_or_the_segment_is_named() {
    let (cell, rows) = (cell(LIMITS, []), [[0.0, 0.0], [0.2, 0.1], [2.4, 0.2], [2.6, 0.3]]);
    let within = |bounds| ParetoRequest { segment_seconds: Some(bounds), ..through(&rows) };
    assert_eq!(solved(&cell, &within([2.0, 2.0])).members.len(), 1);
    assert!(solved(&cell, &within([0.1, 1.6])).members.len() > 1);
    assert_unsolved(cell.pareto(&within([0.1, 1.0])), &["segment 1", "`shoulder`", "segment_seconds"]);
}

#[test]
fn poses_are_met_on_one_branch() {
    let circle = (0..12).map(|index| 0.5 * f64::from(index));
    let poses = circle.map(|angle| from_above([0.45 + 0.1 * angle.cos(), 0.25 * angle.sin(), 0.3]));
    let request = ParetoRequest { population: 8, generations: 4, ..ParetoRequest::new(poses) };
    for start in [None, Some(READY.to_vec())] {
        let front = solved(&empty(), &ParetoRequest { start: start.clone(), ..request.clone() });
        let member = &front.members[0];
        let rows: Vec<_> =
            member.waypoint_times.iter().map(|&time| member.motion.spline().evaluate(time, 0)).collect();
        rows.windows(2).for_each(|pair| assert_close(&pair[0], &pair[1], 0.6));
        start.inspect(|start| assert_close(&rows[0], start, 1.2));
        assert_eq!(empty().choose_again(&request, saved(&front)).unwrap().members, front.members);
    }
    let far = [Waypoint::Joints(READY.into()), PoseGoal::position([3.0, 0.0, 0.0]).into()];
    assert_unsolved(empty().pareto(&ParetoRequest::new(far)), &["waypoints[1]", "out of reach"]);
}

#[test]
fn the_seed_fixes_the_front_on_any_number_of_threads() {
    let cell = gantry([block("post", [0.2, 0.4, 0.2], [0.0; 3])]);
    let request = ParetoRequest { population: 70, ..through(&[[-0.9, 0.3], [-0.5, 0.0], [0.5, 0.0]]) };
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cell.pareto(&ParetoRequest { seed, ..request.clone() }).unwrap())
    };
    assert!(on(1, 5) == on(3, 5) && on(1, 5) != on(1, 6));
}

#[test]
fn a_timeout_still_gives_certified_members() {
    let request = ParetoRequest { timeout: Some(Duration::ZERO), generations: 100_000, ..through(&ZIGZAG) };
    assert!(solved(&cell(LIMITS, []), &request).cut_short);
}

#[test]
fn a_polish_that_has_begun_is_ended_too() {
    let (cell, request) = (cell(LIMITS, []), through(&ZIGZAG));
    let stopping_at = |question: usize| {
        let asked = std::cell::Cell::new(0);
        planner::interruptible(move || asked.replace(asked.get() + 1) >= question, || solved(&cell, &request))
    };
    // Three questions lead to the polish of the fastest timing, so only one within a polish can spoil that.
    let (early, whole) = (stopping_at(4), solved(&cell, &request));
    assert!(early.cut_short && early.motion().duration() > 1.001 * whole.motion().duration());
    assert!((5..15).step_by(3).all(|question| stopping_at(question).cut_short));
}

#[test]
fn the_open_problem_scores_what_it_certifies() {
    let cell = cell(&format!("{LIMITS}, effort = [15, 5]"), []);
    for encoding in [Encoding::Segments, Encoding::Polynomial] {
        let mut problem = cell.pareto_problem(&ParetoRequest { encoding, ..through(&ZIGZAG) }).unwrap();
        let (guess, bounds) =
            (problem.first_guess(), [problem.bounds().lower.to_vec(), problem.bounds().upper.to_vec()]);
        for mut x in [guess.clone(), bounds[0].clone(), bounds[1].clone()] {
            let mut scored = [0.0; 3];
            assert_eq!(problem.evaluate(&mut x, &mut scored), 0.0);
            let proven = problem.certify(&x).unwrap().objectives();
            assert_close(&[0, 1, 2].map(|axis| scored[axis] / proven[axis]), &[1.0; 3], 0.05);
        }
        assert_invalid(problem.certify(&guess[1..]), &["as many"]);
        assert!(problem.without_slowing().evaluate(&mut bounds[0].clone(), &mut [0.0; 3]) > 0.1);
    }
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let (cell, good) = (cell(LIMITS, []), || through(&ZIGZAG));
    let bounded = |bounds| ParetoRequest { segment_seconds: Some(bounds), ..good() };
    let cases: [(ParetoRequest, &[&str]); 12] = [
        (through(&ZIGZAG[..1]), &["waypoints", "not 1"]),
        (through(&[[0.0; 2]; 2001]), &["waypoints", "2000"]),
        (through(&[[0.0; 3]; 2]), &["waypoints[0]", "3 values"]),
        (through(&[[0.0, 0.0], [f64::NAN, 0.0]]), &["waypoints[1]", "`shoulder`"]),
        (through(&[[0.0, 0.0], [0.0, 3.1]]), &["waypoints[1]", "`elbow`", "range"]),
        (ParetoRequest { degree: 4, ..good() }, &["3, 5 or 7"]),
        (ParetoRequest { population: 1, ..good() }, &["population"]),
        (ParetoRequest { population: usize::MAX, ..good() }, &["population"]),
        (ParetoRequest { generations: 0, ..good() }, &["generations"]),
        (bounded([2.0, 1.0]), &["segment_seconds"]),
        (bounded([f64::NAN, 1.0]), &["segment_seconds"]),
        (bounded([0.0, f64::INFINITY]), &["segment_seconds"]),
    ];
    cases.into_iter().for_each(|(request, words)| assert_invalid(cell.pareto(&request), words));
    assert_invalid(crate::certifier::cell("velocity = 1", []).pareto(&good()), &["acceleration"]);
}

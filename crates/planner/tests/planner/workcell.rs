//! A cell that is kept between tasks: its edits, its bytes, its queries, and interruption.

use std::sync::Arc;

use planner::files::{Job, Overrides, Runner, Solution, Workcell};
use planner::{BSpline, Failure, Request, interruptible};
use tasks::{Format, Record, State};

use crate::common::{READY, assert_invalid, assert_unsolved, block, from_above, shelf};

const CELL: &str = r#"
robot = { model = "panda", locked = { panda_finger_joint1 = 0.04 }, torque_reserve = 0.1, friction = true }
scene.objects = [{ name = "table", box = [1, 1, 0.04], position = [0.5, 0, -0.03] }]
"#;
const MOVE: &str = "start = 'ready'\ngoal = { position = [0.4, 0.4, 0.3], rpy = [3.14159, 0, 0] }";

fn record(text: &str) -> Record {
    Record::new("", Format::Toml, text)
}

fn edited() -> Workcell {
    let (mut workcell, _) = Workcell::load(&record(CELL)).unwrap();
    for object in [
        "name = 'post'\ncylinder = { radius = 0.03, length = 0.5 }\nposition = [0.45, 0.2, 0.25]",
        "name = 'part'\nsphere = 0.015\nposition = [0.307, 0, 0.47]\nmass = 1.0\ntouch = ['panda_leftfinger']",
    ] {
        workcell.add(record(object).parse_part().unwrap(), None).unwrap();
    }
    workcell.set_locked(&[("panda_finger_joint1".into(), 0.03)].into()).unwrap();
    workcell.attach("part", None, &State::Named("ready".into())).unwrap();
    workcell.move_object("post", &record("position = [0.5, 0.2, 0.25]").parse_part().unwrap()).unwrap();
    workcell
}

fn runner(workcell: Workcell) -> Runner {
    Runner::new(Job::Plan, Overrides::default()).in_cell(Arc::new(workcell))
}

fn spline(outcome: Result<Solution, Failure>) -> BSpline {
    outcome.unwrap().trajectory().unwrap().spline().clone()
}

#[test]
fn a_task_has_the_same_answer_in_a_kept_cell() {
    let kept = runner(Workcell::load(&record(CELL)).unwrap().0);
    let whole = record(&format!("{MOVE}{CELL}"));
    let alone = Runner::new(Job::Plan, Overrides::default()).answer(&whole);
    assert_eq!(spline(kept.answer(&record(MOVE)).outcome), spline(alone.outcome));
    assert_invalid(kept.answer(&whole).outcome, &["takes no `robot`"]);
}

#[test]
fn bytes_keep_every_edit() {
    let (workcell, bytes) = (edited(), edited().to_bytes());
    let restored = Workcell::from_bytes(&bytes).unwrap();
    assert_eq!(restored.to_bytes(), bytes);
    let [before, after] =
        [workcell, restored].map(|cell| runner(cell).answer(&record(MOVE)).outcome.unwrap());
    assert_eq!(before.trajectory(), after.trajectory());
}

#[test]
fn damaged_bytes_never_panic() {
    let bytes = Workcell::load(&record("robot.model = 'planar'")).unwrap().0.to_bytes();
    for place in (0..bytes.len()).step_by(7) {
        assert_invalid(Workcell::from_bytes(&bytes[..place]), &["cell"]);
        let mut changed = bytes.clone();
        changed[place] ^= 0x41;
        assert!(!matches!(Workcell::from_bytes(&changed), Err(Failure::NoSolution(_))));
    }
}

#[test]
fn a_failed_edit_changes_nothing() {
    let mut workcell = edited();
    let before = workcell.to_bytes();
    for (keys, words) in [
        ("name = 'part'", "already has"),
        ("name = 'new'\nmass = 1e9", "mass"),
        ("name = 'new'\nmass = 1e9\nattached_to = 'panda_hand'", "mass"),
        ("name = 'new'\ntouch = ['tabel']", "did you mean `table`"),
        ("name = 'new'\nattached_to = 'hand'", "unknown link"),
    ] {
        let object = record(&format!("sphere = 0.1\n{keys}")).parse_part().unwrap();
        assert_invalid(workcell.add(object, None), &[words]);
        assert_eq!(workcell.to_bytes(), before);
    }
}

#[test]
fn a_saved_motion_is_proven_and_not_trusted() {
    let mut workcell = edited();
    let saved = spline(runner(workcell.clone()).answer(&record(MOVE)).outcome);
    assert_eq!(spline(runner(workcell.clone()).answer_with(&record(MOVE), &saved, 0).outcome), saved);
    let halfway = saved.evaluate(saved.duration() / 2.0, 0);
    let hand = workcell.cell().robot().tree().link_pose(&halfway, "panda_hand").unwrap().translation;
    let ball = format!("name = 'ball'\nsphere = 0.02\nposition = {:?}", hand.vector.as_slice());
    workcell.add(record(&ball).parse_part().unwrap(), None).unwrap();
    assert_unsolved(runner(workcell).answer_with(&record(MOVE), &saved, 0).outcome, &["`ball`"]);
}

#[test]
fn samples_are_valid_and_fixed_by_their_seed() {
    let mut cell = shelf();
    let states = cell.sample_valid(700, 3).unwrap();
    assert!(cell.are_valid(&states).unwrap().into_iter().all(|is_valid| is_valid));
    assert!(cell.clearances(&states).unwrap().into_iter().all(|distance| distance >= 0.005));
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(alone.install(|| cell.sample_valid(300, 3)).unwrap(), states[..300 * 7]);
    assert_ne!(cell.sample_valid(1, 4).unwrap(), states[..7]);
    assert_invalid(cell.collides(&[&READY[..], &[f64::NAN; 7]].concat()), &["row 1", "panda_joint1"]);
    cell.add_object(block("everywhere", [9.0; 3], [0.0; 3])).unwrap();
    assert_unsolved(cell.sample_valid(1, 0), &["random states"]);
}

#[test]
fn an_interruption_ends_a_job_as_a_timeout_does() {
    let (cell, request) = (shelf(), Request::new(READY, from_above([0.45, 0.3, 0.2])));
    match interruptible(|| true, || cell.plan(&request)) {
        Ok(plan) => assert!(plan.cut_short),
        failure => assert_unsolved(failure, &["timeout"]),
    }
    assert_unsolved(interruptible(|| true, || cell.sample_valid(1000, 0)), &["interrupted"]);
    assert_eq!(interruptible(|| false, || cell.plan(&request)), cell.plan(&request));
}

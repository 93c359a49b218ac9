//! Programs, held objects and changes to a cell.

use std::collections::BTreeMap;

use planner::nalgebra::{Isometry3, UnitQuaternion, Vector3};
use planner::{Cell, Goal, PoseGoal, Program, Request, Step};

use crate::common::*;

const PICK: [f64; 3] = [0.5, -0.25, 0.14];
const PLACE: [f64; 3] = [0.35, 0.4, 0.14];

fn fingers(opening: f64) -> BTreeMap<String, f64> {
    [("panda_finger_joint1".to_owned(), opening)].into()
}

/// A part that stands on a table, and an open gripper.
fn workbench() -> Cell {
    let mut cell = empty();
    cell.set_locked(&fingers(0.04)).unwrap();
    cell.add_object(block("table", [0.6, 1.2, 0.02], [0.55, 0.0, 0.09])).unwrap();
    cell.add_object(block("part", [0.03, 0.03, 0.06], [PICK[0], PICK[1], 0.13])).unwrap();
    cell.set_mass("part", 1.5).unwrap();
    cell
}

fn go(goals: Vec<Goal>) -> Step {
    Step::Move(Request { goals, ..Request::default() })
}

fn grasp(pose: PoseGoal) -> Goal {
    let touch =
        ["table", "panda_leftfinger", "panda_rightfinger"].map(|other| ["part".to_owned(), other.to_owned()]);
    Goal { approach: Some(Vector3::new(0.0, 0.0, 0.08)), touch: touch.into(), ..pose.into() }
}

fn pick_and_place(picks: Vec<Goal>, place: Goal) -> Program {
    let steps = vec![
        go(picks),
        Step::Lock(fingers(0.015)),
        Step::Dwell(0.2),
        Step::Attach { object: "part".into(), link: None },
        go(vec![place]),
        Step::Detach("part".into()),
        Step::Lock(fingers(0.04)),
        go(vec![READY.to_vec().into()]),
    ];
    Program { start: READY.to_vec(), steps, ..Program::default() }
}

fn plain() -> Program {
    pick_and_place(vec![grasp(from_above(PICK))], grasp(from_above(PLACE)))
}

#[test]
fn a_pick_and_place_is_one_trajectory_with_timed_events() {
    let cell = workbench();
    let cycle = cell.plan_program(&plain()).unwrap();
    assert_within_limits(&cell, &cycle.motion);
    let kinds: Vec<_> = cycle.events.iter().map(|event| event.kind).collect();
    assert_eq!(kinds, ["goal", "locked", "dwell", "attach", "goal", "detach", "locked", "goal"]);
    let time = |step: usize| cycle.events[step].time;
    assert!((time(3) - time(0) - 0.2).abs() < 1e-9 && (time(7) - cycle.motion.duration()).abs() < 1e-9);
    for (step, place) in [(0, PICK), (3, PICK), (5, PLACE)] {
        let reached = tool_pose(&cell, &cycle.motion.spline().evaluate(time(step), 0));
        assert_close(reached.translation.vector.as_slice(), &place, 1e-4);
    }
    let scene = cycle.last_cell().scene();
    let part = scene.objects()[scene.index_of("part").unwrap()].pose.translation;
    assert_close(&[part.x, part.y, part.z], &[PLACE[0], PLACE[1], 0.13], 3e-4);
    let on_table = cycle
        .motion
        .certificate()
        .allowed_contacts
        .iter()
        .filter(|allowed| allowed.pair == ["part", "table"]);
    let during: Vec<_> = on_table.map(|allowed| allowed.during).collect();
    assert!(during.len() == 2 && during[0][1] < during[1][0], "{during:?}");
    assert_eq!(cell.plan_program(&plain()).unwrap().motion, cycle.motion);
}

#[test]
fn a_grasp_that_would_strand_the_part_is_passed_over() {
    let mut cell = workbench();
    // Grasped at its near end, which costs less, a long part would come down on the post.
    cell.remove_object("part").unwrap();
    cell.add_object(block("part", [0.16, 0.03, 0.06], [PICK[0], PICK[1], 0.13])).unwrap();
    cell.add_object(block("post", [0.02, 0.02, 0.02], [PLACE[0] + 0.125, PLACE[1], 0.11])).unwrap();
    let picks = [-0.06, 0.06].map(|along| grasp(from_above([PICK[0] + along, PICK[1], PICK[2]])));
    let picks = vec![picks[0].clone(), Goal { cost: 1.0, ..picks[1].clone() }];
    let cycle = cell.plan_program(&pick_and_place(picks.clone(), grasp(from_above(PLACE)))).unwrap();
    assert_eq!(cycle.events[0].goal_index, Some(1));
    let stranded = cell.plan_program(&pick_and_place(picks[..1].to_vec(), grasp(from_above(PLACE))));
    assert_unsolved(stranded, &["steps[4] (goal)", "`part` and `post`"]);
}

#[test]
fn a_failing_step_is_named() {
    let (cell, mut program) = (workbench(), plain());
    program.steps[3] = Step::Attach { object: "widget".into(), link: None };
    assert_invalid(cell.plan_program(&program), &["steps[3] (attach)", "`widget`"]);
    program.steps[1] = Step::Lock(fingers(0.5));
    assert_invalid(cell.plan_program(&program), &["steps[1] (locked)", "panda_finger_joint1"]);
    let far = pick_and_place(vec![grasp(from_above(PICK))], grasp(from_above([2.0, 0.0, 0.14])));
    assert_unsolved(cell.plan_program(&far), &["steps[4] (goal)", "out of reach"]);
}

#[test]
fn fingers_may_not_close_through_something_between_their_two_positions() {
    let mut cell = empty();
    cell.set_locked(&fingers(0.0)).unwrap();
    let beside = tool_pose(&cell, &READY) * Isometry3::translation(0.0, 0.034, 0.0);
    let mut wire = block("wire", [0.05, 0.001, 0.001], [0.0; 3]);
    wire.pose = beside.into();
    cell.add_object(wire).unwrap();
    let open =
        Program { start: READY.to_vec(), steps: vec![Step::Lock(fingers(0.04))], ..Program::default() };
    let mut opened = cell.clone();
    opened.set_locked(&fingers(0.04)).unwrap();
    assert_eq!((cell.checker().contacts(&READY), opened.checker().contacts(&READY)), (vec![], vec![]));
    assert_unsolved(cell.plan_program(&open), &["steps[0] (locked)", "as the joints move", "`wire`"]);
}

#[test]
fn a_held_mass_counts_toward_torque_until_it_is_let_go() {
    let mut cell = workbench();
    let torque = |cell: &Cell| cell.robot().tree().torque(&READY, &[0.0; 7], &[0.0; 7]).unwrap()[1];
    let (bare, tip) = (torque(&cell), tool_pose(&cell, &READY));
    cell.move_object("part", Isometry3::from_parts(tip.translation, UnitQuaternion::identity())).unwrap();
    cell.attach("part", None, &READY).unwrap();
    assert!(((torque(&cell) - bare).abs() - 1.5 * 9.81 * tip.translation.x).abs() < 1e-6);
    cell.set_mass("part", 60.0).unwrap();
    assert_unsolved(cell.plan(&Request::new(READY, from_above([0.4, 0.0, 0.4]))), &["start: gravity alone"]);
    cell.detach("part", &READY).unwrap();
    assert!((torque(&cell) - bare).abs() < 1e-12 && cell.robot().held().count() == 0);
    assert_invalid(cell.detach("part", &READY), &["does not hold"]);
}

#[test]
fn fingers_may_not_close_through_a_part_that_is_held() {
    let mut cell = empty();
    cell.set_locked(&fingers(0.04)).unwrap();
    cell.add_object(block("part", [0.02; 3], tool_pose(&cell, &READY).translation.vector.into())).unwrap();
    let steps = vec![Step::Attach { object: "part".into(), link: None }, Step::Lock(fingers(0.002))];
    let crush = Program { start: READY.to_vec(), steps, ..Program::default() };
    assert_unsolved(cell.plan_program(&crush), &["steps[1] (locked)", "`part`"]);
}

#[test]
fn a_retreat_that_no_move_follows_is_refused() {
    let goal = Goal { retreat: Some(Vector3::new(0.0, 0.0, -0.1)), ..from_above(PLACE).into() };
    let program = Program { start: READY.to_vec(), steps: vec![go(vec![goal])], ..Program::default() };
    assert_invalid(empty().plan_program(&program), &["steps[0]", "`retreat`"]);
}

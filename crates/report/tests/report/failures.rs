//! A failure's page has the configuration at fault, and its pair.

use planner::controller::Motion;
use planner::files::Solution;
use planner::{BSpline, CheckRequest, Object, Pose, Request, Shape};

use super::*;

/// The joint values that a failed task's page shows, and the pair that it highlights.
fn shown(job: Job, changes: Value) -> (Vec<f64>, Value) {
    let task = task_of(&answer(job, &record(&task_with(changes))).1);
    assert_eq!(task["clips"][0]["label"], "The configuration at fault", "{}", task["reason"]);
    (floats(&task["clips"][0]["position"]), task["clips"][0]["marks"][0]["pair"].clone())
}

#[test]
fn an_end_in_collision_or_out_of_range_is_shown() {
    let blocked = turned(0.78);
    for (job, changes) in [
        (Job::Plan, json!({ "start": blocked })),
        (Job::Path, json!({ "goal": { "joints": blocked } })),
        (Job::Pareto, json!({ "start": null, "goal": null, "waypoints": [HOME, blocked, turned(2.0)] })),
    ] {
        let (joints, pair) = shown(job, changes);
        assert_near(&joints, &blocked, 1e-6);
        assert_eq!(pair[1], "ball");
    }
    let (joints, pair) = shown(Job::Plan, json!({ "goal": { "joints": turned(3.5) } }));
    assert_eq!((joints[0], pair), (3.5, Value::Null));
}

#[test]
fn a_pose_in_an_obstacle_shows_joints_at_which_the_pair_does_touch() {
    let mut cell = shelf();
    let pose = Pose::from(planner::nalgebra::Isometry3::translation(0.3, 0.3, 0.5));
    cell.add_object(Object {
        name: "ball".into(),
        shape: Shape::Sphere { radius: 0.15 },
        pose,
        margin: None,
    })
    .unwrap();
    let request = Request::new(turned(-1.0), planner::PoseGoal::position([0.3, 0.3, 0.5]));
    let (outcome, evidence) = Evidence::gather(|| cell.plan(&request).map(Solution::Plan));
    let clip = task_of(&Entry::of_outcome(&cell, outcome, evidence))["clips"][0].take();
    let mut checker = cell.checker();
    let deepest = checker.contacts(&floats(&clip["position"]))[0].pair;
    assert_eq!(clip["marks"][0]["pair"], json!(checker.names(deepest)));
}

#[test]
fn what_is_out_of_reach_shows_the_nearest_attempt() {
    let far = json!({ "points": [[0.4, 0, 0.4], [2, 0, 0.4]], "tolerance": 0.001 });
    for (job, changes) in [
        (Job::Ik, json!({ "goal": { "position": [2, 0, 0.4] } })),
        (Job::Follow, json!({ "goal": null, "follow": far })),
    ] {
        let tip = shelf().robot().tree().link_pose(&shown(job, changes).0, "panda_hand_tcp").unwrap();
        assert!(tip.translation.x > 0.7, "{tip}");
    }
}

#[test]
fn a_step_fails_in_the_cell_that_the_steps_before_it_leave() {
    let rod = json!({ "name": "rod", "box": [0.02, 0.02, 0.2], "position": [0.307, 0, 0.35] });
    let ball = json!({ "name": "ball", "sphere": 0.03, "position": [0, 0.307, 0.3] });
    let steps = json!([{ "attach": "rod" }, { "goal": { "joints": turned(1.57) } }]);
    let task = task_with(json!({ "goal": null, "steps": steps, "scene": { "objects": [rod, ball] } }));
    let data = data_of(&answer(Job::Plan, &record(&task)).1.html());
    let clip = &data["tasks"][0]["clips"][0];
    assert_eq!(clip["marks"][0]["pair"], json!(["rod", "ball"]), "{}", data["tasks"][0]["reason"]);
    assert!(
        parts(&data, &clip["stages"][0]).iter().any(|part| part["name"] == "rod" && part["role"] == "held")
    );
}

#[test]
fn a_step_that_names_no_place_shows_where_it_begins() {
    let rod = json!({ "name": "rod", "box": [0.02, 0.02, 0.2], "position": [0.307, 0, 0.35] });
    for last in [json!({ "goal": { "joints": HOME }, "duration": 0.01 }), json!({ "detach": "nothing" })] {
        let steps = json!([{ "attach": "rod" }, { "goal": { "joints": turned(1.0) } }, last]);
        let task = task_with(json!({ "goal": null, "steps": steps, "scene": { "objects": [rod] } }));
        let data = data_of(&answer(Job::Plan, &record(&task)).1.html());
        let clip = &data["tasks"][0]["clips"][0];
        assert_eq!(clip["label"], "Where the step begins", "{}", data["tasks"][0]["reason"]);
        assert_near(&floats(&clip["position"]), &turned(1.0), 1e-6);
        assert!(parts(&data, &clip["stages"][0]).iter().any(|part| part["role"] == "held"));
    }
}

#[test]
fn a_line_that_cannot_be_followed_shows_where_it_stops() {
    let goal = json!({ "joints": turned(-1.0), "approach": [0, 0, 1.5] });
    let (joints, _) = shown(Job::Plan, json!({ "goal": goal }));
    let tip = shelf().robot().tree().link_pose(&joints, "panda_hand_tcp").unwrap();
    assert!(tip.translation.z > 0.6, "{tip}");
}

#[test]
fn a_speed_that_is_too_high_shows_the_tool_on_the_path() {
    let follow = json!({ "points": [[0.4, -0.1, 0.4], [0.4, 0.1, 0.4]], "tolerance": 0.001, "speed": 20 });
    let (joints, _) = shown(Job::Follow, json!({ "goal": null, "follow": follow }));
    let tip = shelf().robot().tree().link_pose(&joints, "panda_hand_tcp").unwrap().translation;
    assert_near(&[tip.x, tip.z], &[0.4, 0.4], 0.02);
}

#[test]
fn a_saved_front_shows_its_collision_though_other_threads_prove_it() {
    let blocked = task_with(json!({
        "start": null, "goal": null, "waypoints": [HOME, turned(0.1), turned(1.8)],
        "pareto": { "population": 16, "generations": 4 },
    }));
    let mut free = blocked.clone();
    free["scene"]["objects"] = json!([]);
    let (_folder, mut front) = saved(&answer(Job::Pareto, &record(&free)).0);
    let runner = Runner::new(Job::Pareto, Overrides::default());
    let (answer, evidence) = Evidence::gather(|| runner.choose_again(&record(&blocked), front.take()));
    let task = task_of(&Entry::of_answer(answer, evidence));
    assert_eq!(task["clips"][0]["marks"][0]["pair"][1], "ball", "{}", task["reason"]);
}

#[test]
fn a_task_that_cannot_be_read_has_its_reason() {
    let task = task_of(&answer(Job::Plan, &record(&task_with(json!({ "gaol": 1 })))).1);
    assert!(task["reason"].as_str().unwrap().contains("gaol") && list(&task["clips"]).is_empty());
}

/// A sweep through the shelf's side.
pub(super) fn crash() -> Entry {
    let reach = |angle| [angle, 0.6, 0.0, -1.4, 0.0, 2.0, 0.785];
    let points = [[reach(1.5); 3], [reach(-1.5); 3]].concat().concat();
    let spline = BSpline::new(5, [[0.0; 6], [4.0; 6]].concat(), 7, points).unwrap();
    let (verdict, evidence) =
        Evidence::gather(|| shelf().check(&CheckRequest::default(), &Motion::Spline(spline)));
    Entry::of_verdict(&shelf(), verdict.unwrap(), evidence)
}

/// A turn of one second, on a clock that began long before.
pub(super) fn late() -> Entry {
    let points = [HOME.to_vec(), turned(-1.0)].map(|q| q.repeat(3)).concat();
    let spline = BSpline::new(5, [[1e8; 6], [1e8 + 1.0; 6]].concat(), 7, points).unwrap();
    let (verdict, evidence) =
        Evidence::gather(|| shelf().check(&CheckRequest::default(), &Motion::Spline(spline)));
    Entry::of_verdict(&shelf(), verdict.unwrap(), evidence)
}

#[test]
fn a_late_clock_keeps_its_samples_apart() {
    let times = floats(&task_of(&late())["clips"][0]["times"]);
    assert!(times.len() > 100 && times.is_sorted_by(|a, b| a < b), "{times:?}");
}

#[test]
fn a_check_has_a_sample_at_its_fault() {
    let clip = task_of(&crash())["clips"][0].take();
    let (fault, gaps) = (&clip["marks"][0], &clip["gaps"]);
    let at = floats(&gaps["times"])
        .iter()
        .position(|&time| (time - fault["time"].as_f64().unwrap()).abs() < 1e-12)
        .unwrap();
    assert!(floats(&gaps["scene"]["distance"])[at] < 0.0);
    assert_eq!(gaps["pairs"][floats(&gaps["scene"]["pair"])[at] as usize], fault["pair"]);
}

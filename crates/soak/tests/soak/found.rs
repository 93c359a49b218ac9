//! Faults of the planner that random tasks have shown.

use planner::files::Job;
use serde_json::{Value, json};
use soak::{Kind, judge};

use crate::refutes::{answer, folder};

#[test]
fn a_program_that_times_out_names_the_step_of_the_task() {
    let steps =
        json!([{ "goal": { "joints": [1.0, 0.5] }, "dwell": 0.1 }, { "goal": { "position": [9, 0, 0] } }]);
    let folder = folder();
    let result =
        answer(Job::Plan, &mut json!({ "start": [0.0, 0.5], "steps": steps, "timeout": 1e-9 }), &folder);
    let reason = result["reason"].as_str().unwrap();
    assert!(reason.starts_with("steps[1] (goal): the timeout came first; "), "{reason}");
}

#[test]
fn a_vanishing_rate_limit_is_refused() {
    for key in ["velocity", "acceleration", "jerk"] {
        let mut task = json!({ "start": [0.0, 0.5], "goal": { "joints": [1.0, 0.6] } });
        task["robot"]["limits"] = json!({ "acceleration": 2.0 });
        task["robot"]["limits"][key] = json!([1e-320, 1.0]);
        let result = answer(Job::Plan, &mut task, &folder());
        let wanted = format!("the {key} limit of joint `turn` must be at least 1e-9, not 1e-320");
        assert!(result["reason"].as_str().unwrap().ends_with(&wanted), "{result}");
    }
}

/// Moves with a dwell after each.
fn program(moves: u8, dwell: f64) -> Value {
    let step = |index| json!({ "goal": { "joints": [f64::from(index).sin(), 0.5] }, "dwell": dwell });
    json!({ "start": [0.0, 0.6], "steps": (0..moves).map(step).collect::<Value>() })
}

#[test]
fn a_programs_events_are_exactly_at_knots() {
    let result = answer(Job::Plan, &mut program(12, 0.1), &folder());
    let [events, knots] =
        [&result["events"], &result["spline"]["knots"]].map(|list| list.as_array().unwrap());
    assert!(events.iter().all(|event| knots.contains(&event["start"]) && knots.contains(&event["time"])));
    assert_eq!(events[23]["time"], result["duration"]);
}

/// Rounding their knots would take the more abrupt ones past the jerk limit.
#[test]
fn late_and_abrupt_moves_keep_their_limits() {
    let folder = folder();
    for jerk in [1e4, 1e9, 1e13, 1e17] {
        let mut task = program(4, 1e5);
        task["robot"]["limits"] = json!({ "acceleration": jerk / 500.0, "jerk": jerk, "effort": false });
        task["speed_scale"] = json!(0.5);
        let result = answer(Job::Plan, &mut task, &folder);
        assert_eq!(result["status"], "ok", "{jerk}: {}", result["reason"]);
        assert_eq!(judge(Kind::Program, &task, &result, folder.path()), Ok(()));
    }
}

#[test]
fn a_late_and_abrupt_move_back_from_a_path_keeps_its_limits() {
    let (folder, start) = (folder(), json!([1.0, 0.5]));
    let limits = json!({ "acceleration": 2e6, "jerk": 1e9, "effort": false });
    let points = json!([[0.4, 0, 0.5], [0.6, 0, 0.5]]);
    let follow = json!({ "points": points, "tolerance": 0.001, "speed": 1e-6, "to_start": true });
    let mut task = json!({ "robot": { "limits": limits }, "start": start, "follow": follow });
    let result = answer(Job::Follow, &mut task, &folder);
    assert_eq!(result["status"], "ok", "{}", result["reason"]);
    assert_eq!(judge(Kind::Follow, &task, &result, folder.path()), Ok(()));
}

#[test]
fn a_vast_or_vanishing_number_is_told_with_its_exponent() {
    for (key, value, words) in [
        ("start", json!([-1e300, 0.5]), "is at -1e300, and"),
        ("speed_scale", json!(2.5e-300), "and 1, not 2.5e-300"),
        ("speed_scale", json!(2.5), "between 0.0001 and 1, not 2.5"),
    ] {
        let mut task = json!({ "start": [0.0, 0.5], "goal": { "joints": [1.0, 0.6] } });
        task[key] = value;
        let result = answer(Job::Plan, &mut task, &folder());
        assert!(result["reason"].as_str().unwrap().contains(words), "{result}");
    }
}

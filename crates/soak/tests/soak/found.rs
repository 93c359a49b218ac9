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

#[test]
fn late_and_abrupt_moves_are_refused_if_rounding_breaks_a_limit() {
    let folder = folder();
    for (jerk, status) in [(1e4, "ok"), (1e13, "no_solution")] {
        let mut task = program(4, 1e5);
        task["robot"]["limits"] = json!({ "acceleration": jerk / 500.0, "jerk": jerk, "effort": false });
        let result = answer(Job::Plan, &mut task, &folder);
        assert_eq!(result["status"], status, "{:?}", judge(Kind::Program, &task, &result, folder.path()));
        assert!(status == "ok" || result["reason"].as_str().unwrap().contains("times are too coarse"));
    }
}

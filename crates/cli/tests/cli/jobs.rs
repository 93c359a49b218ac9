//! What each command gives for a good task.

use serde_json::{Value, json};

use crate::{Folder, URDF, assert_mentions, task, task_with};

fn rows(value: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(value.clone()).unwrap()
}

fn tip(q: &[f64]) -> [f64; 2] {
    [0.5 * (q[0].cos() + (q[0] + q[1]).cos()), 0.5 * (q[0].sin() + (q[0] + q[1]).sin())]
}

#[track_caller]
fn assert_near(found: &[f64], expected: [f64; 2], tolerance: f64) {
    assert!(
        (found[0] - expected[0]).hypot(found[1] - expected[1]) <= tolerance,
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn plan_gives_a_clamped_spline_from_the_start_to_the_goal() {
    let result = Folder::new().answer("plan", task_with(json!({ "seed": 3, "timeout": 60.5 })), 0);
    let expected = json!({ "name": "swing", "status": "ok", "seed": 3, "timeout": 60.5, "joint_names": ["shoulder", "elbow"] });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&result[key], value);
    }
    let spline = &result["spline"];
    let (points, knots) = (rows(&spline["control_points"]), spline["knots"].as_array().unwrap());
    assert_eq!(knots.len(), points.len() + spline["degree"].as_u64().unwrap() as usize + 1);
    assert_eq!((&knots[0], knots.last().unwrap()), (&json!(0.0), &result["duration"]));
    assert_near(&points[0], [-1.0, 0.0], 1e-6);
    assert_near(points.last().unwrap(), [1.0, 0.0], 1e-6);
    assert!(result["certificate"].is_object() && result["solve_seconds"].is_f64());
    assert!(result.get("goal_index").is_none() && result.get("reason").is_none());
}

#[test]
fn path_only_needs_no_rate_limits_and_takes_joints_by_name() {
    let changes = json!({ "robot": { "urdf": "arm/arm.urdf" }, "start": { "elbow": 0.1, "shoulder": -1.0 } });
    let result = Folder::new().answer("plan --path-only", task_with(changes), 0);
    let waypoints = rows(&result["waypoints"]);
    assert!(waypoints.len() > 2 && result.get("spline").is_none() && result.get("duration").is_none());
    assert_near(&waypoints[0], [-1.0, 0.1], 1e-6);
}

#[test]
fn a_list_of_goals_gives_the_quickest_ones_index() {
    let goal = json!([{ "joints": [2.5, 0] }, { "joints": [-0.8, 0] }]);
    assert_eq!(Folder::new().answer("plan", task_with(json!({ "goal": goal })), 0)["goal_index"], 1);
}

#[test]
fn standing_still_takes_no_time() {
    let result = Folder::new().answer("plan", task_with(json!({ "goal": { "joints": [-1, 0] } })), 0);
    assert_eq!(result["duration"], 0.0);
    assert!(rows(&result["spline"]["control_points"]).iter().all(|point| point == &[-1.0, 0.0]));
}

#[test]
fn ik_gives_both_elbows_nearest_to_the_seed_first() {
    let folder = Folder::new();
    for sign in [-1.0, 1.0] {
        let changes =
            json!({ "start": [1.5 - sign, 2.0 * sign], "goal": { "position": [0, 0.7, 0] }, "solutions": 2 });
        let solutions = rows(&folder.answer("ik", task_with(changes), 0)["solutions"]);
        assert_eq!(solutions.iter().map(|q| q[1].signum()).collect::<Vec<_>>(), [sign, -sign]);
        solutions.iter().for_each(|q| assert_near(&tip(q), [0.0, 0.7], 1e-4));
    }
}

#[test]
fn ik_places_several_links_and_leaves_a_free_axis_free() {
    let all = json!([
        { "link": "fore", "position": [0, 0.5, 0], "rpy": [0, 0, 0.3], "free_axis": [0, 0, 1] },
        { "position": [-0.5, 0.5, 0] },
    ]);
    let result = Folder::new().answer("ik", task_with(json!({ "start": null, "goal": { "all": all } })), 0);
    assert_near(&rows(&result["solutions"])[0], [std::f64::consts::FRAC_PI_2; 2], 1e-3);
}

#[test]
fn an_unreachable_goal_has_a_reason_and_no_trajectory() {
    let result = Folder::new().answer("plan", task_with(json!({ "goal": { "position": [0, 3, 0] } })), 1);
    assert_eq!(result["status"], "no_solution");
    assert!(result["reason"].is_string() && result.get("spline").is_none());
}

#[test]
fn options_replace_the_tasks_values() {
    let folder = Folder::new();
    let task = task_with(json!({ "robot": "missing.toml", "seed": 1, "timeout": 1e-9 }));
    let result = folder.answer("plan --robot arm/robot.toml --seed 9 --timeout 100", task, 0);
    assert_eq!((&result["seed"], &result["timeout"]), (&json!(9), &json!(100.0)));
}

#[test]
fn warnings_and_spans_go_to_standard_error() {
    let folder = Folder::new();
    folder.write("arm/arm.urdf", URDF.replace(r#"upper="3""#, r#"upper="170""#));
    folder.write_lines("batch.jsonl", [task(), task()]);
    let (_, errors) = folder.run("plan batch.jsonl -v", 0);
    assert_eq!(errors.matches("warning: ").count(), 1, "{errors}");
    assert_mentions(&errors, "shoulder");
    assert_mentions(&errors, "time.busy=");
}

#[test]
fn each_demo_runs_without_files_and_as_its_example() {
    let folder = Folder::new();
    assert_mentions(&folder.run("demo", 0).0, "panda: ok");
    for name in ["panda", "ur5e", "tending", "bin-picking"] {
        let (_, warnings) = folder.run(&format!("demo {name} --out demo.json"), 0);
        assert_eq!(warnings, "");
        folder.run(&format!("example {name} new/folder"), 0);
        folder.run(&format!("plan new/folder/{name}.toml --out example.json"), 0);
        assert!(folder.json("demo.json")["duration"].as_f64().unwrap() > 0.0);
        assert_eq!(folder.json("demo.json")["spline"], folder.json("example.json")["spline"]);
    }
}

#[test]
fn an_example_never_overwrites() {
    let folder = Folder::new();
    folder.write("panda.toml", "mine");
    assert_mentions(&folder.run("example panda", 2).1, "exists already");
    assert_eq!(folder.read("panda.toml"), "mine");
    assert_eq!(folder.listing(), ["arm", "panda.toml", "task.json"]);
}

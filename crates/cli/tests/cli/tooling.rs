//! What a bare arm meets in its first cell: a seam from its home, and a part that stands on a table.

use serde_json::json;

use crate::{Folder, assert_mentions};

/// Walls keep the arm from straightening, so its elbow must stay on the side where it starts.
#[test]
fn a_seam_is_run_with_the_elbow_that_home_can_reach() {
    let folder = Folder::new();
    for side in [1.0, -1.0] {
        let limits = json!({ "acceleration": 5, "lower": [-1.3, -2.5], "upper": [1.3, 2.5] });
        let task = json!({
            "robot": { "urdf": "arm/arm.urdf", "limits": limits },
            "scene": { "objects": [
                { "name": "front", "box": [0.4, 2, 0.2], "position": [0.9, 0, 0] },
                { "name": "left", "box": [2, 0.4, 0.2], "position": [0, 0.88, 0] },
                { "name": "right", "box": [2, 0.4, 0.2], "position": [0, -0.88, 0] },
            ] },
            "start": [-0.9 * side, 1.9 * side],
            "follow": {
                "points": [[0.55, 0, 0], [0.62, 0.1, 0]], "tolerance": 0.001, "speed": 0.1,
                "from_start": true, "to_start": true,
            },
        });
        let result = folder.answer("follow", task, 0);
        let rows = result["spline"]["control_points"].as_array().unwrap();
        assert!(rows.iter().all(|row| row[1].as_f64().unwrap() * side > 1.0), "{result}");
    }
}

/// An export and a check relax margins only for the ends of the whole motion.
#[test]
fn moves_keep_the_margin_where_they_meet_a_seam_near_the_work() {
    let task = json!({
        "robot": "arm/robot.toml",
        "scene": { "objects": [{ "name": "work", "box": [0.2, 0.6, 0.2], "position": [0.807, 0, 0] }] },
        "start": [-1.6, 2.0],
        "follow": {
            "points": [[0.7, -0.1, 0], [0.7, 0.1, 0]], "tolerance": 0.0005, "speed": 0.01,
            "from_start": true, "to_start": true,
        },
    });
    let result = Folder::new().answer("follow --out seam.yaml", task, 0);
    assert_eq!(result["certificate"]["relaxed_margins"], json!([]));
    assert!(result["certificate"]["clearance"].as_f64().unwrap() >= 0.005);
}

#[test]
fn one_direction_stands_for_every_point() {
    let folder = Folder::new();
    let answer = |rows: usize, status| {
        let follow = json!({
            "points": [[0.7, -0.1, 0], [0.7, 0, 0], [0.7, 0.1, 0]], "tolerance": 0.001, "speed": 0.1,
            "directions": vec![[1, 1, 0]; rows], "axis": [1, 0, 0], "cone": 0.4,
        });
        folder.answer("follow", json!({ "robot": "arm/robot.toml", "follow": follow }), status)
    };
    assert_eq!(answer(1, 0)["spline"], answer(3, 0)["spline"]);
    assert_mentions(answer(2, 2)["reason"].as_str().unwrap(), "one for each, or one for all");
}

#[test]
fn a_part_that_touches_its_table_is_told_of_touch() {
    let task = json!({
        "robot": "arm/robot.toml",
        "scene": { "objects": [
            { "name": "table", "box": [0.4, 0.4, 0.1], "position": [1.1, 0, -0.1] },
            { "name": "part", "box": [0.1, 0.1, 0.1], "position": [1.1, 0, 0] },
        ] },
        "start": [-1, 0],
        "steps": [{ "goal": { "joints": [0, 0] } }, { "attach": "part" }, { "goal": { "joints": [1, 0] } }],
    });
    let result = Folder::new().answer("plan", task, 1);
    assert_mentions(result["reason"].as_str().unwrap(), "in the `touch` of the goal before");
}

/// The arm's URDF has no inertias, and a gripper's mass must not pass for them.
#[test]
fn a_held_mass_gives_a_bare_arm_no_energy() {
    let gripper = json!({ "name": "gripper", "sphere": 0.02, "attached_to": "tip", "mass": 1.5 });
    let mut task = json!({
        "robot": { "urdf": "arm/arm.urdf", "limits": { "acceleration": 5 } },
        "scene": { "objects": [gripper] },
        "waypoints": [[-1, 0], [0, 0.5], [1, 0]],
        "pareto": { "population": 6, "generations": 2 },
    });
    let folder = Folder::new();
    let result = folder.answer("pareto", task.clone(), 0);
    assert!(result["front"][0]["energy"].is_null(), "{result}");
    assert_mentions(&result["notes"].to_string(), "inertia");
    task["robot"]["limits"]["effort"] = json!(100);
    assert_mentions(
        folder.answer("pareto", task, 2)["reason"].as_str().unwrap(),
        "limits.effort: no moving link",
    );
}

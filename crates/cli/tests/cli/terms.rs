//! Moving starts, stops, straight lines, cones, speeds and held objects.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task_with};

/// The built-in Panda, going from its ready state to a pose that points down.
fn panda(changes: Value) -> Value {
    let mut task = json!({ "robot": { "model": "panda" }, "start": "ready", "goal": down(json!({})) });
    task.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    task
}

fn down(mut keys: Value) -> Value {
    (keys["position"], keys["quat_xyzw"]) = (json!([0.4, 0.35, 0.2]), json!([1, 0, 0, 0]));
    keys
}

fn holding(mut keys: Value) -> Value {
    (keys["name"], keys["box"], keys["attached_to"]) =
        (json!("part"), json!([0.04, 0.04, 0.1]), json!("panda_hand_tcp"));
    keys
}

fn first_row(folder: &Folder, file: &str) -> Vec<f64> {
    folder.read(file).lines().nth(1).unwrap().split(',').map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn each_term_is_planned_exported_and_checked() {
    let folder = Folder::new();
    folder.write(
        "plain.json",
        panda(json!({ "goal": { "position": [0.4, 0.35, 0.2], "rpy": [std::f64::consts::PI, 0, 0] } })),
    );
    folder.run("plan plain.json --out plain.yaml", 0);
    for (keys, fault) in [
        (json!({ "speed_scale": 0.5 }), "limit"),
        (json!({ "duration": 2.5 }), "its `duration` is 2.5 s"),
        (json!({ "tool_speed": 0.25 }), "the tool moves at"),
        (json!({ "keep": { "axis": [0, 0, 1], "direction": [0, 0, -1], "cone": 0.002 } }), "the tool's axis"),
        (json!({ "retreat": [0, 0, -0.05] }), "straight line"),
        (json!({ "goal": down(json!({ "approach": [0, 0, 0.1] })) }), "straight line"),
        (json!({ "start_velocity": { "panda_joint1": -1.0 } }), "off its start velocity"),
        (json!({ "start_acceleration": [2, 0, 0, 0, 0, 0, 0] }), "off its start acceleration"),
    ] {
        folder.answer("plan --out move.yaml", panda(keys), 0);
        folder.run("check task.json result.json", 0);
        folder.run("check task.json move.yaml", 0);
        assert_mentions(&folder.run("check task.json plain.yaml", 1).0, fault);
    }
}

#[test]
fn a_cost_changes_the_choice_of_goal() {
    let folder = Folder::new();
    for (cost, chosen) in [(0, 0), (5, 1)] {
        let goals = json!([{ "joints": [-0.8, 0], "cost": cost }, { "joints": [-2, 0] }]);
        assert_eq!(folder.answer("plan", task_with(json!({ "goal": goals })), 0)["goal_index"], chosen);
    }
}

#[test]
fn a_running_trajectory_is_taken_over_in_any_format_and_never_overwritten() {
    let folder = Folder::new();
    folder.run("plan task.json --out running.json --out running.yaml --out even.csv --rate 10", 0);
    folder.run("plan task.json --out running.csv", 0);
    let row = folder.read("even.csv").lines().nth(5).unwrap().to_owned();
    let wanted: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
    for file in ["running.json", "running.yaml", "running.csv"] {
        for goal in [json!("stop"), json!({ "joints": [-1.5, 0] })] {
            let task = task_with(json!({ "start": { "trajectory": file, "at": wanted[0] }, "goal": goal }));
            folder.answer("plan --out next.csv", task, 0);
            let first = first_row(&folder, "next.csv");
            assert!(
                first[3].abs() > 0.1 && first.iter().zip(&wanted).skip(1).all(|(a, b)| (a - b).abs() < 1e-3)
            );
            folder.run("check task.json next.csv", 0);
        }
        let before = folder.read(file);
        assert_mentions(&folder.run(&format!("plan task.json --out ./{file}"), 2).1, "is an input");
        folder.run(&format!("plan task.json --out {file} --no-such-option"), 2);
        folder.write_lines("batch.jsonl", [json!({ "start": { "trajectory": file, "at": 0 }, "gaol": 1 })]);
        assert_mentions(&folder.run(&format!("plan batch.jsonl --out {file}"), 2).1, "is an input");
        assert_eq!(folder.read(file), before);
    }
    let over = task_with(json!({ "start": { "trajectory": "running.yaml", "at": 99 }, "goal": "stop" }));
    assert_eq!(folder.answer("plan", over, 0)["duration"], 0.0);
}

#[test]
fn an_arm_that_cannot_brake_in_time_says_so() {
    let task = task_with(json!({ "start": [-0.15, 0], "start_velocity": [1.9, 0], "goal": "stop" }));
    assert_mentions(
        Folder::new().answer("plan", task, 1)["reason"].as_str().unwrap(),
        "cannot brake in time",
    );
}

#[test]
fn a_check_needs_no_goal_and_a_plan_does() {
    let folder = Folder::new();
    folder.run("plan task.json --out move.yaml", 0);
    let reason = &folder.answer("plan", task_with(json!({ "goal": null })), 2)["reason"];
    assert_mentions(reason.as_str().unwrap(), "no `goal`");
    folder.run("check task.json move.yaml", 0);
}

#[test]
fn a_held_object_collides_weighs_and_leaves_a_cloud() {
    let folder = Folder::new();
    let answer = |objects: Value, mut keys: Value, status| {
        keys["scene"] = json!({ "objects": objects });
        folder.answer("plan --out move.yaml", panda(keys), status)
    };
    // At the start, the part's lower end is at (0.307, 0, 0.437).
    let stand = json!({ "name": "stand", "box": [0.02, 0.02, 0.02], "position": [0.307, 0, 0.429] });
    let resting = json!([holding(json!({})), stand]);
    assert_mentions(answer(resting.clone(), json!({}), 2)["reason"].as_str().unwrap(), "`part` and `stand`");
    let lifted = answer(resting, json!({ "retreat": [0, 0, -0.05], "touch": [["part", "stand"]] }), 0);
    assert_eq!(lifted["certificate"]["allowed_contacts"][0]["pair"], json!(["part", "stand"]));
    for from in [0.0, 0.02, 0.5] {
        folder.run(&format!("check task.json move.yaml --from {from}"), 0);
    }
    answer(json!([holding(json!({ "touch": ["stand"] })), stand]), json!({}), 0);
    let heavy = answer(json!([holding(json!({ "mass": 40 }))]), json!({}), 1);
    assert_mentions(heavy["reason"].as_str().unwrap(), "gravity alone");

    let header = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header";
    folder.write("scan.ply", format!("{header}\n0.307 0 0.437\n2 0 0\n"));
    let scan = json!({ "name": "scan", "cloud": { "file": "scan.ply", "radius": 0.002 } });
    assert_mentions(
        &answer(json!([scan, holding(json!({}))]), json!({}), 0)["notes"].to_string(),
        "1 removed as within",
    );
}

#[test]
fn a_moveit_scene_may_attach_an_object() {
    let folder = Folder::new();
    let ball = |frame: &str, position: [f64; 3]| {
        let pose = json!({ "position": position, "orientation": [0, 0, 0, 1] });
        let shape = json!({ "type": "sphere", "dimensions": [0.05] });
        json!({ "id": frame, "header": { "frame_id": frame }, "primitives": [shape], "primitive_poses": [pose] })
    };
    let scene = |held: Value, touch: &[&str]| {
        let attached = json!([{ "link_name": "tip", "object": held, "touch_links": touch }]);
        let mut post = ball("world", [1.2, 0.0, 0.0]);
        post["id"] = json!("post");
        json!({ "robot_state": { "attached_collision_objects": attached }, "world": { "collision_objects": [post] } })
    };
    let task = task_with(json!({ "scene": "scene.json", "start": [0, 0] }));
    for mut held in
        [ball("tip", [0.15, 0.0, 0.0]), ball("fore", [0.65, 0.0, 0.0]), ball("world", [1.15, 0.0, 0.0])]
    {
        held["id"] = json!("ball");
        folder.write("scene.json", scene(held.clone(), &["no_such_link"]));
        assert_mentions(
            folder.answer("plan", task.clone(), 2)["reason"].as_str().unwrap(),
            "`ball` and `post` overlap by about 50",
        );
        folder.write("scene.json", scene(held, &["post"]));
        folder.answer("plan", task.clone(), 0);
    }
}

#[test]
fn friction_and_a_reserve_are_in_the_certificate() {
    let robot = json!({ "model": "panda", "friction": true, "torque_reserve": 0.25 });
    let certificate = &Folder::new().answer("plan", panda(json!({ "robot": robot })), 0)["certificate"];
    assert_eq!((&certificate["friction"], &certificate["torque_reserve"]), (&json!(true), &json!(0.25)));
}

#[test]
fn bad_values_are_refused_by_name() {
    let folder = Folder::new();
    folder.write("lines.csv", "time,shoulder,elbow\n0,0,0\n1,1,0\n");
    let object = |keys: Value| {
        let mut object = json!({ "name": "part", "sphere": 0.01, "position": [0, 0, 1] });
        object.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        json!({ "scene": { "objects": [object] } })
    };
    let cases = [
        (json!({ "start_velocity": [9, 0] }), "joint `shoulder` is at 9"),
        (json!({ "start_velocity": [0] }), "start_velocity"),
        (json!({ "start_acceleration": { "elbo": 1 } }), "did you mean `elbow`?"),
        (json!({ "start": { "trajectory": "none.json", "at": 0 } }), "start.trajectory: none.json"),
        (json!({ "start": { "trajectory": "lines.csv", "at": 0.5 } }), "no velocities"),
        (json!({ "speed_scale": 2 }), "speed_scale must be"),
        (json!({ "duration": 1e9 }), "duration must be"),
        (json!({ "keep": { "direction": [0, 0, 0], "cone": 1 } }), "keep.direction"),
        (json!({ "retreat": [0, 0, 0] }), "`retreat` must be from"),
        (json!({ "touch": [["fore", "post"]] }), "needs `retreat`"),
        (
            json!({ "goal": { "joints": [1, 0], "approach": [0.1, 0, 0], "touch": [["fore", "pots"]] } }),
            "`pots`",
        ),
        (json!({ "robot": { "urdf": "arm/arm.urdf", "torque_reserve": 1 } }), "torque_reserve must be"),
        (object(json!({ "attached_to": "tpi" })), "object `part`: attached_to: unknown link"),
        (object(json!({ "touch": ["for"] })), "did you mean `fore`?"),
        (object(json!({ "mass": 1e9 })), "a mass must be"),
    ];
    folder.write_lines("batch.jsonl", cases.iter().map(|(keys, _)| task_with(keys.clone())));
    folder.run("plan batch.jsonl --out results.jsonl", 2);
    for (result, (_, expected)) in folder.json_lines("results.jsonl").iter().zip(cases) {
        assert_eq!(result["status"], "invalid", "{expected}: {result}");
        assert_mentions(result["reason"].as_str().unwrap(), expected);
    }
}

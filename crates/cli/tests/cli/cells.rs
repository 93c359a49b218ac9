//! Several robots, and scenes from meshes, clouds and MoveIt.

use serde_json::{Value, json};

use crate::robot_files::{SRDF, inspect};
use crate::{Folder, MESH, assert_mentions, task, task_with};

fn arm(name: &str, base: Value) -> Value {
    json!({ "name": name, "urdf": "arm/arm.urdf", "base": base, "limits": { "acceleration": 5 } })
}

fn refusal(folder: &Folder, task: Value) -> String {
    folder.answer("plan --path-only", task, 2)["reason"].as_str().unwrap().into()
}

fn waypoints(folder: &Folder, task: Value) -> Vec<Value> {
    folder.answer("plan --path-only", task, 0)["waypoints"].as_array().unwrap().clone()
}

#[test]
fn robots_side_by_side_avoid_each_other() {
    let folder = Folder::new();
    let robots =
        json!([arm("a", json!({})), arm("b", json!({ "position": [1.8, 0, 0], "quat_xyzw": [0, 0, 1, 0] }))]);
    let task = |start: Value| json!({ "robot": robots, "start": start, "goal": { "joints": [1, 0, 1, 0] } });
    let answer = folder.answer("plan", task(json!([-1, 0, -1, 0])), 0);
    assert_eq!(answer["joint_names"], json!(["a/shoulder", "a/elbow", "b/shoulder", "b/elbow"]));
    assert!(waypoints(&folder, task(json!([-1, 0, -1, 0]))).len() > 2);
    let reason =
        refusal(&folder, task(json!({ "a/shoulder": 0, "a/elbow": 0, "b/shoulder": 0, "b/elbow": 0 })));
    assert!(reason.contains("`a/fore`") && reason.contains("`b/fore`"), "{reason}");
}

#[test]
fn a_mounted_robot_is_carried_in_any_order() {
    let folder = Folder::new();
    let mut carrier = arm("a", json!({ "position": [0, 0, 1] }));
    carrier["frames"] = json!({ "plate": { "link": "tip", "position": [0, 0, 0.2] } });
    carrier["locked"] = json!({ "elbow": 0 });
    let rider = |parent: &str| arm("b", json!({ "parent": parent, "position": [0.1, 0, 0] }));
    let task = |parent| json!({ "robot": [rider(parent), carrier], "start": [0, 0, 0], "goal": { "position": [0, 2.1, 1.2] } });
    let turn = folder.answer("ik", task("a/plate"), 0)["solutions"][0][2].as_f64().unwrap();
    assert!((turn - std::f64::consts::FRAC_PI_2).abs() < 0.05, "{turn}");
    assert_mentions(&inspect(&folder, "task.json"), "b/tip moved by b/elbow the tool");
    assert_mentions(&refusal(&folder, task("a/plat")), "did you mean `a/plate`?");
    assert_mentions(&refusal(&folder, task("b/tip")), "mounted on itself");
}

/// The usual post, in a frame that is fixed half a metre out.
const SCENE: &str = "
fixed_frame_transforms:
  - {header: {frame_id: table}, child_frame_id: base, transform: {translation: [0.5, 0, 0], rotation: [0, 0, 0, 1]}}
world:
  collision_objects:
    - id: post
      header: {frame_id: table}
      primitives: [{type: sphere, dimensions: [0.05]}]
      primitive_poses: [{position: [0.4, 0, 0], orientation: [0, 0, 0, 1]}]
";

const REQUEST: &str = "
start_state: {joint_state: {name: [elbow, shoulder], position: [0, -1]}}
goal_constraints: [{joint_constraints: [{joint_name: shoulder, position: 1}]}]
";

fn moveit(folder: &Folder, scene: &str, request: &str) -> Value {
    folder.write("scene.yaml", scene);
    folder.write("request.yaml", request);
    json!({ "robot": "arm/robot.toml", "scene": "scene.yaml", "request": "request.yaml" })
}

#[test]
fn moveit_files_give_the_same_motion_as_the_task() {
    let folder = Folder::new();
    assert_eq!(waypoints(&folder, moveit(&folder, SCENE, REQUEST)), waypoints(&folder, task()));
    let slow = moveit(&folder, "world: {}", &format!("{REQUEST}max_velocity_scaling_factor: 0.1"));
    assert!(folder.answer("plan", slow, 0)["duration"].as_f64().unwrap() >= 10.0);

    let moved = "robot_state: {multi_dof_joint_state: {transforms: [{translation: [1, 0, 0]}]}}";
    for (scene, expected) in [
        (
            &*SCENE.replace("      header: {frame_id: table}", "      header: {frame_id: tabel}"),
            "did you mean `table`?",
        ),
        (
            &SCENE.replace("      header: {frame_id: table}", "      header: {frame_id: tip}"),
            "moves with the robot",
        ),
        (moved, "position = [1.0, 0.0, 0.0]"),
    ] {
        assert_mentions(&refusal(&folder, moveit(&folder, scene, REQUEST)), expected);
    }
}

#[test]
fn a_request_chooses_the_group_and_holds_the_other_joints() {
    let folder = Folder::new();
    folder.write("arm/arm.srdf", SRDF);
    folder.write("arm/robot.toml", "urdf = 'arm.urdf'\nsrdf = 'arm.srdf'");
    // At 0, the shoulder would put the arm in the post.
    let request =
        format!("{}group_name: wrist", REQUEST.replace("joint_name: shoulder", "joint_name: elbow"));
    assert_eq!(waypoints(&folder, moveit(&folder, SCENE, &request)), [json!([0.0]), json!([1.0])]);

    folder.write("arm/robot.toml", "urdf = 'arm.urdf'\nlocked.shoulder = 2");
    let answer = folder.answer("plan --path-only", moveit(&folder, SCENE, &request), 0);
    assert_mentions(&answer["notes"].to_string(), "`shoulder` is given as -1, but stays at 2");
}

#[test]
fn a_mesh_is_an_obstacle_at_its_scale() {
    let folder = Folder::new();
    folder.write("arm/spike.obj", MESH);
    let with_spike = |scale: Value| {
        let spike = json!({ "name": "spike", "mesh": { "file": "spike.obj", "scale": scale }, "position": [1.2, 0, 0] });
        folder.write("arm/scene.json", json!({ "objects": [spike] }));
        task_with(json!({ "scene": "arm/scene.json" }))
    };
    assert_eq!(waypoints(&folder, with_spike(json!(1))).len(), 2);
    assert!(waypoints(&folder, with_spike(json!([-0.6, 1, 1]))).len() > 2);
    let missing = json!({ "scene": { "objects": [{ "name": "a", "mesh": { "file": "spike.obj" } }] } });
    assert_mentions(&refusal(&folder, task_with(missing)), "object `a`: cannot find the mesh `spike.obj`");
}

#[test]
fn a_cloud_loses_the_robots_own_points_and_those_excluded() {
    let folder = Folder::new();
    // In a frame half a metre up: the arm at its start, the usual post, and a missing return.
    let rows = "0.162 -0.252 -0.5\n0.9 0 -0.5\nnan nan nan\n";
    let header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA ascii";
    folder.write("scan.pcd", format!("VERSION 0.7\n{header}\n{rows}"));
    let with_scan = |exclude: Value| {
        let cloud = json!({ "file": "scan.pcd", "radius": 0.02, "exclude": exclude });
        task_with(
            json!({ "scene": { "objects": [{ "name": "scan", "cloud": cloud, "position": [0, 0, 0.5] }] } }),
        )
    };
    let answer = folder.answer("plan --path-only", with_scan(json!([])), 0);
    assert_mentions(answer["notes"][0].as_str().unwrap(), "of 3 points, 1 not finite; 1 removed");
    assert!(answer["waypoints"].as_array().unwrap().len() > 2);
    let around_post = json!([{ "box": [0.1, 0.1, 0.1], "position": [0.9, 0, 0] }]);
    assert_eq!(waypoints(&folder, with_scan(around_post)).len(), 2);
}

/// The usual task, with a scan of one point and these further keys of the cloud.
fn scanning(folder: &Folder, point: &str, mut cloud: Value) -> Value {
    let header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA ascii";
    folder.write("scan.pcd", format!("VERSION 0.7\n{header}\n{point}\n"));
    (cloud["file"], cloud["radius"]) = (json!("scan.pcd"), json!(0.01));
    task_with(json!({ "scene": { "objects": [{ "name": "scan", "cloud": cloud, "margin": 0.1 }] } }))
}

#[test]
fn a_margin_does_not_widen_what_a_scan_loses() {
    let folder = Folder::new();
    // Above the upper link at its start, whose top is at 0.02.
    for (height, count) in [(0.035, 1), (0.037, 0)] {
        let mut task = scanning(&folder, &format!("0.162 -0.252 {height}"), json!({}));
        task["goal"] = json!({ "joints": [-2, 0] });
        let notes = folder.answer("plan", task, 0)["notes"].to_string();
        assert_mentions(&notes, &format!("{count} removed as within 16.0 mm"));
    }
}

#[test]
fn a_scan_loses_the_robot_where_it_was_seen() {
    let folder = Folder::new();
    let scan = |cloud| scanning(&folder, "0.3 0 0", cloud);
    folder.write(
        "move.csv",
        "time,shoulder,elbow,shoulder.velocity,elbow.velocity\n0,-1,0,0,0\n2,0,0,0,0\n4,1,0,0,0\n",
    );
    folder.write("task.json", scan(json!({})));
    assert_mentions(
        &folder.run("check task.json move.csv --from 2", 0).0,
        "1 removed as within 16.0 mm of the robot at 2 s",
    );
    folder.run("check task.json move.csv", 1);
    folder.answer("plan", scan(json!({ "scanned_at": [0, 0] })), 0);
    assert_mentions(&refusal(&folder, scan(json!({ "scanned_at": [0] }))), "scanned_at");

    for (cloud, status) in [(json!({}), 1), (json!({ "scanned_at": { "shoulder": 0, "elbow": 0 } }), 0)] {
        let mut task = scan(cloud);
        (task["start"], task["goal"]) = (json!([0, 0]), json!({ "position": [1, 0, 0] }));
        folder.answer("ik", task, status);
    }
}

#[test]
fn notes_on_a_scene_outlast_a_failure() {
    let folder = Folder::new();
    folder.write("open.obj", MESH.replace("f 3 1 4\n", ""));
    let object =
        json!({ "name": "wall", "mesh": { "file": "open.obj", "scale": 100 }, "position": [5, 0, 0] });
    let task = task_with(json!({ "scene": { "objects": [object] }, "start": [9, 0] }));
    let notes = folder.answer("plan", task, 2)["notes"].to_string();
    for told in [notes, folder.run("plan task.json", 2).0, folder.run("check task.json none.csv", 2).0] {
        assert_mentions(&told, "millimetres");
        assert_mentions(&told, "`wall`: its mesh is not closed");
    }
}

//! Input that breaks a rule gets `invalid`, and a reason that names the cause.

use serde_json::{Value, json};

use crate::{Folder, URDF, assert_mentions, task, task_with};

/// Runs the cases as one batch. Each is a change to the usual task, and part of the reason.
#[track_caller]
fn assert_invalid(folder: &Folder, command: &str, cases: &[(Value, &str)]) {
    folder.write_lines("bad.jsonl", cases.iter().map(|(changes, _)| task_with(changes.clone())));
    folder.run(&format!("{command} bad.jsonl --out results.jsonl"), 2);
    let results = folder.json_lines("results.jsonl");
    assert_eq!(results.len(), cases.len());
    for (result, (changes, expected)) in results.iter().zip(cases) {
        assert!(result["status"] == "invalid" && result.get("spline").is_none(), "{changes} gives {result}");
        assert_mentions(result["reason"].as_str().unwrap(), expected);
    }
}

fn robot(mut keys: Value) -> Value {
    keys.as_object_mut().unwrap().entry("urdf").or_insert("arm/arm.urdf".into());
    json!({ "robot": keys })
}

#[test]
fn bad_starts_and_goals() {
    let cases = [
        (json!({ "start": null }), "`start`"),
        (json!({ "start": [0] }), "start"),
        (json!({ "start": [4, 0] }), "shoulder"),
        (json!({ "start": [1e300, 0] }), "shoulder"),
        (json!({ "start": [0, 0] }), "post"),
        (json!({ "start": { "shoulder": 1 } }), "start: joint `elbow`"),
        (json!({ "start": { "shoulder": 1, "elbw": 0 } }), "did you mean `elbow`?"),
        (json!({ "waypoints": [] }), "give `goal` or `waypoints`, not both"),
        (json!({ "goal": { "joints": [0, 0] } }), "post"),
        (json!({ "goal": { "joints": [1, 0, 0] } }), "goal"),
        (
            json!({ "goal": [{ "joints": [1, 0] }, { "joints": { "wrist": 0 } }] }),
            "goal[1]: unknown joint `wrist`",
        ),
        (json!({ "goal": { "position": [0, 1, 0], "link": "tipp" } }), "did you mean `tip`?"),
        (json!({ "goal": { "position": [0, 1, 0], "quat_xyzw": [0, 0, 0, 0] } }), "norm"),
    ];
    assert_invalid(&Folder::new(), "plan", &cases);
    assert_invalid(&Folder::new(), "ik", &[(json!({}), "needs a `position`")]);
}

#[test]
fn bad_robots() {
    let folder = Folder::new();
    folder.write("arm/typo.toml", "urdf = 'arm.urdf'\n\nmargn = 0");
    folder.write("arm/meshless.urdf", URDF.replace("fore.obj", "package://gone/fore.obj"));
    folder.write("arm/bare.urdf", URDF.replace("collision", "visual"));
    folder.write("arm/cut.urdf", &URDF[..200]);
    let cases = [
        (json!({ "robot": null }), "`robot`"),
        (json!({ "robot": "gone.toml" }), "gone.toml: cannot be read"),
        (json!({ "robot": "arm/arm.urdf" }), "acceleration"),
        (json!({ "robot": "arm/typo.toml" }), "typo.toml:3: margn"),
        (json!({ "robot": { "model": "pandas" } }), "did you mean `panda`?"),
        (robot(json!({})), "acceleration"),
        (robot(json!({ "urdf": "gone.urdf" })), "gone.urdf"),
        (robot(json!({ "urdf": "arm" })), "arm"),
        (robot(json!({ "urdf": "arm/cut.urdf" })), "cut.urdf"),
        (robot(json!({ "urdf": "arm/meshless.urdf" })), "link `fore`: cannot find the mesh"),
        (robot(json!({ "urdf": "arm/bare.urdf" })), "no collision geometry"),
        (robot(json!({ "srdf": "gone.srdf" })), "gone.srdf"),
        (robot(json!({ "group": "arm" })), "needs an `srdf`"),
        (robot(json!({ "joints": ["sholder"] })), "did you mean `shoulder`?"),
        (robot(json!({ "joints": ["mount"] })), "fixed"),
        (robot(json!({ "locked": { "elbow": 9 } })), "elbow"),
        (robot(json!({ "locked": { "elbow": 0, "shoulder": 0 } })), "no joint to plan"),
        (robot(json!({ "tool": "hand" })), "tool: unknown link `hand`"),
        (robot(json!({ "frames": { "a": { "link": "a" } } })), "loop"),
        (robot(json!({ "ignore_pairs": [["upper", "for"]] })), "did you mean `fore`?"),
        (robot(json!({ "margin": 1e300 })), "margin"),
        (robot(json!({ "base": { "position": [1e300, 0, 0] } })), "base"),
        (robot(json!({ "limits": { "lower": 2.7 } })), "`elbow` has no usable value between 2.7 and 2.5"),
        (robot(json!({ "limits": { "jerk": [1] } })), "limits.jerk: 1 values"),
        (robot(json!({ "limits": { "jerk": { "wrist": 1 } } })), "`wrist`"),
        (robot(json!({ "limits": { "effort": 1 } })), "inertia"),
    ];
    assert_invalid(&folder, "plan", &cases);
}

#[test]
fn bad_scenes() {
    let folder = Folder::new();
    folder.write("scene.yaml", "objects:\n  - name: a\n    sphere: -1\n");
    let cases = [
        (json!({ "scene": "gone.yaml" }), "gone.yaml"),
        (json!({ "scene": "scene.yaml" }), "scene.yaml:3: objects[0].sphere"),
        (json!({ "scene": { "objects": [{ "name": "sun", "sphere": 1e30 }] } }), "sun"),
        (
            json!({ "scene": { "objects": [{ "name": "far", "sphere": 1, "position": [1e300, 0, 0] }] } }),
            "far",
        ),
    ];
    assert_invalid(&folder, "plan", &cases);
}

#[test]
fn bad_task_files() {
    let folder = Folder::new();
    folder.write("empty.toml", "");
    folder.write("task.txt", task());
    for name in ["gone.toml", "gone.jsonl", "empty.toml", "task.txt", "arm"] {
        assert_mentions(&folder.run(&format!("plan {name} --out result.jsonl"), 2).0, name);
        assert_eq!(folder.json("result.jsonl")["status"], "invalid");
    }
}

#[test]
fn bad_arguments() {
    let folder = Folder::new();
    for (arguments, expected) in [
        ("plan", "<TASK>"),
        ("plan task.json --threads 0", "--threads"),
        ("plan task.json --timeout -1", "above 0"),
        ("plan task.json --timeout nan", "above 0"),
        ("ik task.json --path-only", "--path-only"),
        ("demo kuka", "panda, ur5e"),
        ("example panda task.json", "cannot be created"),
    ] {
        assert_mentions(&folder.run(arguments, 2).1, expected);
    }
}

//! Good results are spoiled, or held to a stricter task, in each way that the check must catch.

use std::fs;

use planner::files::{Job, Overrides, Runner};
use serde_json::{Value, json};
use soak::{Kind, judge};
use tasks::{Format, Record};
use tempfile::TempDir;

/// A turntable with a slide, which carries 2 kg in a ball of 5 cm radius, 0.5 m up. The slide is its radius.
const CRANE: &str = r#"<robot name="crane">
  <link name="base"><collision><origin xyz="0 0 0.5"/><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="mast"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <link name="hook">
    <inertial><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="turn" type="revolute">
    <parent link="base"/><child link="mast"/><axis xyz="0 0 1"/><limit lower="-3" upper="3" velocity="1" effort="50"/>
  </joint>
  <joint name="slide" type="prismatic">
    <parent link="mast"/><child link="hook"/><origin xyz="0 0 0.5"/><limit lower="0" upper="1" velocity="1" effort="50"/>
    <dynamics damping="100"/>
  </joint>
</robot>"#;
const TETRAHEDRON: &str = "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n";
const POINT: &str = "DATA ascii\n0 0 0\n";

#[derive(Clone)]
struct Solved<'a> {
    kind: Kind,
    task: Value,
    result: Value,
    folder: &'a TempDir,
}

pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("crane.urdf", CRANE), ("tetrahedron.obj", TETRAHEDRON), ("point.pcd", POINT)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Gives the task the crane for its robot, and the planner the task.
pub fn answer(job: Job, task: &mut Value, folder: &TempDir) -> Value {
    task["robot"]["urdf"] = "crane.urdf".into();
    if task["robot"]["limits"].is_null() {
        task["robot"]["limits"] = json!({ "acceleration": 2.0, "jerk": 20.0 });
    }
    let record = Record::new(folder.path().join("task.json"), Format::Json, task.to_string());
    serde_json::to_value(Runner::new(job, Overrides::default()).answer(&record)).unwrap()
}

/// The planner's result, which the check must accept.
fn solve((kind, job): (Kind, Job), mut task: Value, folder: &TempDir) -> Solved<'_> {
    let result = answer(job, &mut task, folder);
    assert_eq!(result["status"], "ok", "{result}");
    assert_eq!(judge(kind, &task, &result, folder.path()), Ok(()));
    Solved { kind, task, result, folder }
}

impl Solved<'_> {
    /// With a value put at a path that begins with `task` or `result`.
    fn with(&self, path: &str, value: Value) -> Self {
        let (mut changed, mut keys) = (self.clone(), path.split('.'));
        let root = if keys.next() == Some("task") { &mut changed.task } else { &mut changed.result };
        *keys.fold(root, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        }) = value;
        changed
    }

    fn verdict(&self) -> Result<(), String> {
        judge(self.kind, &self.task, &self.result, self.folder.path())
    }

    #[track_caller]
    fn refutes(&self, path: &str, value: Value, complaint: &str) {
        let verdict = self.with(path, value).verdict();
        assert!(verdict.as_ref().is_err_and(|found| found.contains(complaint)), "{path}: {verdict:?}");
    }
}

/// The hook swings along an arc of 0.5 m radius, through (0.5, 0, 0.5).
fn swing(job: (Kind, Job), folder: &TempDir) -> Solved<'_> {
    solve(job, json!({ "start": [-1.0, 0.5], "goal": { "joints": [1.0, 0.5] } }), folder)
}

#[test]
fn wrong_ends_and_forms() {
    let folder = folder();
    let plan = swing((Kind::Plan, Job::Plan), &folder);
    let [points, knots] =
        ["control_points", "knots"].map(|key| plan.result["spline"][key].as_array().unwrap());
    plan.refutes("task.start.0", json!(-1.000002), "misses the start");
    plan.refutes("task.start_velocity", json!([0.001, 0.0]), "the start's rates");
    plan.refutes("task.goal.joints.1", json!(0.500002), "misses the goal");
    plan.refutes("task.duration", json!(9.0), "and not 9");
    plan.refutes("result.spline.control_points.2.1", json!(0.501), "the start's rates");
    plan.refutes(
        &format!("result.spline.control_points.{}.1", points.len() - 3),
        json!(0.501),
        "misses rest",
    );
    plan.refutes("result.spline.control_points.4.0", Value::Null, "no number");
    plan.refutes("result.spline.knots.5", knots[4].clone(), "not continuous");
    plan.refutes("result.spline.knots.0", json!(-1.0), "not clamped");
    plan.refutes("result.duration", json!(9.0), "to the duration");
    plan.refutes("result.joint_names", json!(["slide", "turn"]), "joint_names");
}

#[test]
fn broken_limits_and_terms() {
    let folder = folder();
    let plan = swing((Kind::Plan, Job::Plan), &folder);
    plan.refutes("result.certificate.peak_use.velocity.share", json!(0.9), "velocity limit");
    let plan = plan.with("result.certificate.peak_use", Value::Null);
    plan.refutes("task.robot.limits.velocity", json!(0.99), "velocity limit");
    plan.refutes("task.robot.limits.acceleration", json!(1.9), "acceleration limit");
    plan.refutes("task.robot.limits.jerk", json!(15.0), "jerk limit");
    plan.with("task.goal", json!("stop")).refutes(
        "task.robot.limits.upper",
        json!({ "turn": 0.9 }),
        "out of range",
    );
    plan.refutes("task.speed_scale", json!(0.95), "may use 0.95");
    plan.refutes("task.tool_speed", json!(0.49), "tool's speed");
    plan.refutes("task.keep", json!({ "axis": [1, 0, 0], "direction": [1, 0, 0], "cone": 0.99 }), "cone");
    // At 2 rad/s², the turn needs (2 × 0.5² + 0.01) × 2 N m. At 1 rad/s, the slide holds 2 × 0.5 × 1² N.
    let plan = plan.with("task.robot.limits.effort", json!([1.021, 1.001]));
    assert_eq!(plan.verdict(), Ok(()));
    plan.refutes("task.robot.limits.effort.0", json!(0.98), "`turn` uses");
    plan.refutes("task.robot.limits.effort.1", json!(0.98), "`slide` uses");
    plan.refutes("task.robot.torque_reserve", json!(0.1), "effort limit");
    plan.refutes("task.robot.base.rpy", json!([0.1, 0, 0]), "effort limit");
    let load = json!([{ "name": "load", "sphere": 0.01, "attached_to": "hook", "mass": 0.2 }]);
    plan.refutes("task.scene.objects", load, "effort limit");
}

#[test]
fn every_kind_of_contact() {
    let folder = folder();
    for job in [(Kind::Plan, Job::Plan), (Kind::Path, Job::Path)] {
        let plan = swing(job, &folder);
        // Each reaches down to 1 cm below its middle, and the hook up to 0.55 m.
        let shapes = [
            json!({ "box": [0.1, 1e-5, 0.02] }),
            json!({ "sphere": 0.01 }),
            json!({ "cylinder": { "radius": 0.1, "length": 0.02 } }),
            json!({ "capsule": { "radius": 0.005, "length": 0.01 } }),
            json!({ "mesh": { "file": "tetrahedron.obj", "scale": 0.01 } }),
            json!({ "cloud": { "file": "point.pcd", "radius": 0.01 } }),
        ];
        for mut object in shapes {
            (object["name"], object["position"]) = (json!("thing"), json!([0.5, 0.0, 0.5651]));
            let near = plan.with("task.scene.objects", json!([object]));
            assert_eq!(near.verdict(), Ok(()), "{object}");
            near.refutes("task.scene.objects.0.position.2", json!(0.5649), "must keep");
            near.refutes("task.scene.objects.0.margin", json!(0.0052), "must keep");
            near.refutes("result.certificate.clearance", json!(0.0052), "must keep");
            let relaxed =
                near.with("result.certificate.relaxed_margins", json!([{ "pair": ["hook", "thing"] }]));
            relaxed.refutes("task.robot.margin", json!(0.0052), "must keep");
        }
        let around = json!([{ "name": "thing", "mesh": { "file": "tetrahedron.obj", "scale": 9.0 } }]);
        plan.refutes("task.scene.objects", around, "are 0e0 m apart");
        plan.refutes("task.robot.self_margin", json!(0.36), r#"["base", "hook"]"#);
        plan.refutes("result.certificate.always_touching", json!([["base", "hook"]]), "touch in only");
        let held = json!({ "name": "load", "sphere": 0.01, "attached_to": "hook", "position": [0, 0, -0.2] });
        let low = json!({ "name": "thing", "sphere": 0.01, "position": [0.5, 0, 0.3] });
        plan.refutes("task.scene.objects", json!([held, low]), r#"["load", "thing"]"#);
    }
}

#[test]
fn missed_poses_and_crooked_lines() {
    let folder = folder();
    let goal = json!({ "position": [0, 0.5, 0.5], "rpy": [0, 0, std::f64::consts::FRAC_PI_2] });
    let ik = solve((Kind::Ik, Job::Ik), json!({ "goal": goal }), &folder);
    ik.refutes("task.goal.position.2", json!(0.5002), "position is missed");
    ik.refutes("task.goal.rpy.0", json!(0.002), "orientation is missed");
    ik.with("task.goal.free_axis", json!([0, 0, 1])).refutes("task.goal.rpy.1", json!(0.002), "orientation");
    ik.refutes(
        "task.scene.objects",
        json!([{ "name": "thing", "sphere": 0.1, "position": [0, 0.6, 0.5] }]),
        "apart",
    );
    ik.refutes("result.solutions", json!([]), "0 solutions");

    let goal = json!({ "joints": [1.0, 0.5], "approach": [0.05, 0, 0] });
    let plan = solve((Kind::Plan, Job::Plan), json!({ "start": [0.0, 0.5], "goal": goal }), &folder);
    plan.refutes("task.goal.approach", json!([0.05, 0.002, 0]), "off its straight line");
    plan.refutes("task.retreat", json!([0.05, 0, 0]), "off its straight line");
    plan.refutes("task.robot.friction", json!(true), "effort limit");
}

#[test]
fn a_spoiled_program() {
    let folder = folder();
    let part = json!({ "name": "part", "sphere": 0.02, "position": [0.5, 0, 0.44], "touch": ["hook"] });
    let steps =
        json!([{ "attach": "part", "dwell": 0.5 }, { "goal": { "joints": [1.0, 0.5] }, "detach": "part" }]);
    let task = json!({ "start": [0.0, 0.5], "steps": steps, "scene": { "objects": [part] } });
    let program = solve((Kind::Program, Job::Plan), task, &folder);
    program.refutes("task.steps.0.dwell", json!(0.6), "and not 0.6");
    program.refutes("task.steps.1.goal.joints.0", json!(1.1), "misses the goal");
    program.refutes("task.steps.1.speed_scale", json!(0.5), "may use 0.5");
    program.refutes("task.scene.objects.0.touch", Value::Null, r#"["hook", "part"]"#);
    program.refutes("result.events.1.kind", json!("detach"), "is missing");
    // Only the part comes so low.
    let post = json!({ "name": "post", "sphere": 0.02, "position": [0.439, 0.24, 0.41] });
    let program = program.with("result.certificate.clearance", Value::Null);
    program.refutes("task.scene.objects", json!([part, post]), r#"["part", "post"]"#);
}

#[test]
fn a_spoiled_process_path() {
    let folder = folder();
    let points = json!([[0.4, 0, 0.5], [0.6, 0, 0.5], [0.6, 0.2, 0.5]]);
    let spec = json!({ "points": points, "tolerance": 0.002, "corner_radius": 0.05, "speed": 0.1 });
    let follow = solve((Kind::Follow, Job::Follow), json!({ "start": [0.1, 0.4], "follow": spec }), &folder);
    follow.refutes("task.robot.base.position", json!([0, 0, 0.003]), "off its path");
    follow.refutes("task.follow.tolerance", json!(1e-6), "beyond the tolerance");
    follow.refutes("task.follow.corner_radius", json!(0.04), "the speed along the path");
    follow.refutes("task.follow.speed", json!(0.11), "the speed");
    follow.refutes("task.follow.pin_start", json!(true), "pin_start");
    follow.with("task.follow.smooth", json!(true)).refutes("result.path_error", json!(0.002), "at point 1");
    let aimed = follow.with("task.follow.directions", json!([[0, 0.1, 1], [0, 0.1, 1], [0, 0.1, 1]]));
    aimed.refutes("task.follow.cone", json!(0.099), "off its aim");
    let aimed_once = follow.with("task.follow.directions", json!([[0, 0.1, 1]]));
    aimed_once.refutes("task.follow.cone", json!(0.099), "off its aim");
}

#[test]
fn a_spoiled_front_and_a_spoiled_replay() {
    let folder = folder();
    let pareto = json!({ "population": 6, "generations": 2 });
    let task = json!({ "waypoints": [[0, 0.5], [0.5, 0.7], [1, 0.4]], "pareto": pareto });
    let front = solve((Kind::Pareto, Job::Pareto), task, &folder);
    front.refutes("task.waypoints.1.1", json!(0.700002), "misses a waypoint");
    front.refutes("task.pareto.segment_seconds", json!([0, 0.1]), "a segment takes");
    front.refutes("task.robot.limits.velocity", json!(0.1), "velocity limit");
    front.refutes("result.chosen", json!(1), "not the chosen");
    for key in ["energy", "jerk"] {
        let stated = front.result["front"][1][key].as_f64().unwrap();
        front.refutes(&format!("result.front.1.{key}"), json!(stated * 1.002), &format!("its {key} is"));
    }

    let task = json!({ "demonstration": [[0, 0, 0.5], [1, 0.3, 0.6], [2, 0.6, 0.5]] });
    let replay = solve((Kind::Adapt, Job::Adapt), task, &folder);
    replay.refutes("task.demonstration.0.1", json!(0.01), "misses the start");
    replay.refutes("task.demonstration.2.1", json!(0.61), "misses the goal");
    replay.refutes("task.adapt.duration", json!(9.0), "and not 9");
}

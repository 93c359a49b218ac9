//! What valid text means.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use nalgebra::{UnitQuaternion, Vector3};
use tasks::{
    ByJoint, Description, Format, LimitSpec, Planned, ReachSpec, SeedingSpec, ShapeSpec, Source, State,
};

use crate::parse;

pub const TOML: &str = r#"
name = "shelf"
seed = 7
timeout = 2
solutions = 3
seeding = "mppi"
start = { b = 1, a = -0.5 }
goal = [{ joints = [0, 1.5] }, { position = [0.5, 0, 1], rpy = [0, 0, 1], link = "tip", free_axis = [0, 0, 2] }]

[robot]
urdf = "arm.urdf"
srdf = "/robots/arm.srdf"
package_paths = ["../src"]
joints = ["a", "b"]
locked = { finger = 0.04 }
frames = { tip = { link = "hand", position = [0, 0, 0.1] } }
base = { position = [1, 2, 3] }
ignore_pairs = [["upper", "hand"]]
limits = { lower = [-1, -2], velocity = { a = 2 }, acceleration = 15, effort = false }

[[scene.objects]]
name = "table"
box = [1, 1, 0.04]
margin = 0.01

[[scene.objects]]
name = "can"
cylinder = { length = 0.2, radius = 0.03 }
"#;

pub const YAML: &str = "
name: shelf
seed: 7
timeout: 2
solutions: 3.0
seeding: mppi
start: {b: 1, a: -0.5}
goal:
  - joints: [0, 1.5]
  - {position: [0.5, 0, 1], rpy: [0, 0, 1], link: tip, free_axis: [0, 0, 2]}
robot:
  urdf: arm.urdf
  srdf: /robots/arm.srdf
  package_paths: [../src]
  joints: [a, b]
  locked: {finger: 0.04}
  frames: {tip: {link: hand, position: [0, 0, 0.1]}}
  base: {position: [1, 2, 3]}
  ignore_pairs: [[upper, hand]]
  limits: {lower: [-1, -2], velocity: {a: 2}, acceleration: 15, effort: false}
scene:
  objects:
    - {name: table, box: [1, 1, 4e-2], margin: 0.01}
    - {name: can, cylinder: {length: 0.2, radius: 0.03}}
";

pub fn as_json(toml: &str) -> String {
    serde_json::to_string(&toml::from_str::<toml::Table>(toml).unwrap()).unwrap()
}

#[test]
fn the_three_formats_agree_with_or_without_windows_habits() {
    let expected = parse(Format::Toml, TOML).unwrap();
    for (format, text) in [(Format::Toml, TOML), (Format::Yaml, YAML), (Format::Json, &as_json(TOML))] {
        assert_eq!(parse(format, text).unwrap(), expected);
        assert_eq!(parse(format, &format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), expected);
    }
}

#[test]
fn every_key_arrives() {
    let task = parse(Format::Toml, TOML).unwrap();
    assert_eq!(
        (task.name.as_deref(), task.seed, task.timeout),
        (Some("shelf"), Some(7), Some(Duration::from_secs(2)))
    );
    assert_eq!((task.solutions, task.seeding, task.goal_is_list), (3, SeedingSpec::Mppi, true));
    assert_eq!(
        task.start,
        Some(State::Values(ByJoint::Table([("a".into(), -0.5), ("b".into(), 1.0)].into())))
    );
    assert_eq!(task.goals[0].reach, ReachSpec::Joints(State::Values(ByJoint::List(vec![0.0, 1.5]))));
    let ReachSpec::Poses(poses) = &task.goals[1].reach else { panic!("not a pose") };
    assert_eq!((poses[0].link.as_deref(), poses[0].free_axis), (Some("tip"), Some(Vector3::z_axis())));

    let Some(Source::Inline(robots)) = task.robot else { panic!("no robot") };
    let robot = robots.0[0].clone();
    assert_eq!(robot.description, Description::Urdf("cell/arm.urdf".into()));
    assert_eq!(
        (robot.srdf, robot.package_paths),
        (Some("/robots/arm.srdf".into()), vec!["cell/../src".into()])
    );
    assert_eq!(robot.planned, Some(Planned::Joints(vec!["a".into(), "b".into()])));
    assert_eq!((robot.locked["finger"], robot.margin, robot.self_margin), (0.04, 0.005, 0.0));
    assert_eq!((robot.frames["tip"].pose.translation.z, robot.base.translation.y), (0.1, 2.0));
    assert_eq!(robot.ignore_pairs, [("upper".into(), "hand".into())]);
    assert_eq!(robot.limits.lower, Some(LimitSpec::Each(ByJoint::List(vec![-1.0, -2.0]))));
    assert_eq!(
        (robot.limits.acceleration, robot.limits.effort),
        (Some(LimitSpec::All(15.0)), Some(LimitSpec::None))
    );

    let Some(Source::Inline(scene)) = task.scene else { panic!("no scene") };
    assert_eq!(
        (scene.objects[0].shape.clone(), scene.objects[0].margin),
        (ShapeSpec::Box([1.0, 1.0, 0.04]), Some(0.01))
    );
    assert_eq!(scene.objects[1].shape, ShapeSpec::Cylinder { radius: 0.03, length: 0.2 });
}

fn orientation(keys: &str) -> UnitQuaternion<f64> {
    match &parse(Format::Toml, &format!("goal = {{ position = [0, 0, 0], {keys} }}")).unwrap().goals[0].reach
    {
        ReachSpec::Poses(poses) => poses[0].orientation.unwrap(),
        _ => panic!("not a pose"),
    }
}

#[test]
fn orientations_follow_their_names() {
    let turns_x_to_y = |turn: UnitQuaternion<f64>| (turn * Vector3::x() - Vector3::y()).norm() < 1e-12;
    assert!(turns_x_to_y(orientation("quat_xyzw = [0, 0, 0.71, 0.71]")));
    assert!(turns_x_to_y(orientation("quat_wxyz = [0.707, 0, 0, 0.707]")));
    // About fixed axes: the roll comes first and leaves x alone.
    assert!(turns_x_to_y(orientation(&format!("rpy = [1, 0, {FRAC_PI_2}]"))));
}

#[test]
fn all_is_one_goal_of_several_poses() {
    let text =
        "goal.all = [{ link = 'left', position = [0, 1, 0] }, { link = 'right', position = [0, -1, 0] }]";
    let task = parse(Format::Toml, text).unwrap();
    assert!(
        matches!(&task.goals[..], [tasks::GoalSpec { reach: ReachSpec::Poses(poses), .. }] if poses.len() == 2)
    );
    assert!(!task.goal_is_list);
}

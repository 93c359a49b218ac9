//! From descriptions to robots and scenes.

use std::fs;

use planner::files::{LoadedRobot, scene_from_file, shelf_scene};
use planner::{Failure, Robot};
use tempfile::TempDir;

const NONE: f64 = f64::INFINITY;

/// A lift that carries a turning arm with one sliding finger.
const URDF: &str = r#"<robot name="lift">
  <link name="base"/>
  <link name="camera"/>
  <link name="carriage"><collision><geometry><mesh filename="part.obj" scale="0.1 0.1 0.1"/></geometry></collision></link>
  <link name="arm"><collision><geometry><mesh filename="part.obj" scale="0.5 0.1 0.1"/></geometry></collision></link>
  <link name="finger"/>
  <joint name="post" type="fixed"><parent link="base"/><child link="camera"/></joint>
  <joint name="lift" type="prismatic">
    <parent link="base"/><child link="carriage"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="1" velocity="0.5" effort="100"/><safety_controller soft_upper_limit="0.9" k_velocity="1"/>
  </joint>
  <joint name="turn" type="continuous"><parent link="carriage"/><child link="arm"/><axis xyz="0 0 1"/></joint>
  <joint name="grip" type="prismatic">
    <parent link="arm"/><child link="finger"/><limit lower="0" upper="0.1" velocity="0.2" effort="5"/>
  </joint>
</robot>"#;

const SRDF: &str = r#"<robot name="lift">
  <group name="all"><chain base_link="base" tip_link="finger"/></group>
  <disable_collisions link1="arm" link2="ghost"/>
</robot>"#;

fn folder(urdf: &str, keys: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    let robot = format!("urdf = 'lift.urdf'\n{keys}");
    for (name, text) in [("lift.urdf", urdf), ("lift.srdf", SRDF), ("part.obj", mesh), ("robot.toml", &robot)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn robot(urdf: &str, keys: &str) -> Robot {
    Robot::from_file(folder(urdf, keys).path().join("robot.toml")).unwrap()
}

fn warnings(urdf: &str, keys: &str) -> String {
    let folder = folder(urdf, keys);
    LoadedRobot::from_file(folder.path().join("robot.toml")).unwrap().warnings.join("\n")
}

#[test]
fn limits_come_from_the_urdf_and_none_is_invented() {
    let robot = robot(URDF, "");
    let limits = robot.limits();
    assert_eq!((&limits.lower[..], &limits.upper[..]), (&[0.0, -NONE, 0.0][..], &[0.9, NONE, 0.1][..]));
    assert_eq!(limits.velocity, [0.5, NONE, 0.2]);
    assert_eq!([&limits.acceleration, &limits.jerk, &limits.effort], [&[NONE; 3]; 3]);
}

#[test]
fn effort_limits_apply_where_there_are_inertias() {
    let inertial =
        r#"<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>"#;
    let urdf = URDF.replace(r#"<link name="arm">"#, &format!(r#"<link name="arm">{inertial}"#));
    assert_eq!(robot(&urdf, "").limits().effort, [100.0, NONE, 5.0]);
    assert_eq!(robot(&urdf, "limits.effort = false").limits().effort, [NONE; 3]);
}

#[test]
fn each_form_of_limit_replaces_the_urdfs() {
    let keys =
        "joints = ['turn', 'lift']\nlimits = { lower = false, upper = [2, 1], velocity.turn = 3, jerk = 7 }";
    let robot = robot(URDF, keys);
    let limits = robot.limits();
    assert_eq!(
        [&limits.lower, &limits.upper, &limits.velocity, &limits.jerk],
        [&[-NONE; 2], &[2.0, 1.0], &[3.0, 0.5], &[7.0; 2]]
    );
}

#[test]
fn a_group_is_planned_without_its_locked_joints() {
    let robot = robot(URDF, "srdf = 'lift.srdf'\ngroup = 'all'\nlocked.turn = 1");
    assert!(robot.joint_names().eq(["lift", "grip"]));
}

#[test]
fn the_tool_is_guessed_only_where_there_is_no_choice() {
    assert_eq!(robot(URDF, "").tool(), Some("finger"));
    assert_eq!(robot(URDF, "joints = ['lift']").tool(), Some("finger"));
    assert_eq!(
        robot(
            &URDF.replace(
                r#"<parent link="base"/><child link="camera"/>"#,
                r#"<parent link="arm"/><child link="camera"/>"#
            ),
            "joints = ['turn']"
        )
        .tool(),
        None
    );
    let two_branches = URDF.replace(r#"<parent link="arm"/>"#, r#"<parent link="carriage"/>"#);
    assert_eq!(robot(&two_branches, "").tool(), None);
}

#[test]
fn frames_may_build_on_each_other_in_any_order() {
    let keys = "tool = 'a'\nbase.position = [0, 0, 4]\n\
                frames = { a = { link = 'b', position = [1, 0, 0] }, b = { link = 'arm', position = [0, 2, 0] } }";
    let pose = robot(URDF, keys).tree().link_pose(&[0.0; 3], "a").unwrap();
    assert_eq!(pose.translation.vector.as_slice(), [1.0, 2.0, 4.0]);
}

#[test]
fn one_mesh_file_serves_at_two_scales() {
    let cell_with_ball_at = |x: f64| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.yaml");
        fs::write(&path, format!("objects: [{{name: ball, sphere: 0.005, position: [{x}, 0.01, 0.01]}}]"))
            .unwrap();
        planner::Cell::new(robot(URDF, ""), scene_from_file(path).unwrap())
    };
    let stay = planner::Request::new([0.0; 3], vec![0.0; 3]);
    assert!(
        matches!(cell_with_ball_at(0.3).plan_path(&stay), Err(Failure::Invalid(reason)) if reason.contains("`arm`"))
    );
    assert!(cell_with_ball_at(0.6).plan_path(&stay).is_ok());
}

#[test]
fn doubts_become_warnings() {
    assert_eq!(warnings(URDF, ""), "");
    assert!(warnings(URDF, "srdf = 'lift.srdf'").contains("`ghost`"));
    assert!(warnings(&URDF.replace("0.5 0.1 0.1", "500 100 100"), "").contains("millimetres"));
    assert!(warnings(&URDF.replace("collision", "visual"), "").contains("no collision geometry"));
}

#[test]
fn built_in_robots_plan_their_arms() {
    for (name, joints, tool) in [("panda", 7, "panda_hand_tcp"), ("ur5e", 6, "tool0")] {
        let robot = Robot::built_in(name).unwrap();
        assert_eq!((robot.joint_names().count(), robot.tool()), (joints, Some(tool)));
    }
    assert!(shelf_scene().objects().iter().any(|object| object.name == "shelf_top"));
}

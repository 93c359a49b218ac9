//! A vendor's files, and what `inspect` says of them.

use std::process::Command;

use serde_json::json;

use crate::{Folder, MESH, URDF, assert_mentions, task_with};

pub const SRDF: &str = r#"<robot name="planar">
  <group name="wrist"><joint name="elbow"/></group>
  <group_state name="left" group="arm"><joint name="shoulder" value="-1"/><joint name="elbow" value="0.1"/></group_state>
  <group_state name="bent" group="wrist"><joint name="elbow" value="2"/></group_state>
  <group_state name="either" group="arm"><joint name="shoulder" value="0"/><joint name="elbow" value="1"/></group_state>
  <group_state name="either" group="wrist"><joint name="elbow" value="2"/></group_state>
</robot>"#;

/// The report, with single spaces between its columns.
pub fn inspect(folder: &Folder, robot: &str) -> String {
    let (report, _) = folder.run(&format!("inspect {robot}"), 0);
    report.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn inspect_takes_a_urdf_a_robot_file_a_task_or_a_name() {
    let folder = Folder::new();
    let report = inspect(&folder, "arm/arm.urdf");
    assert_mentions(&report, "elbow rad -2.5 (urdf) 2.5 (urdf) 2 (urdf) none none none");
    assert_mentions(&report, "tip moved by elbow the tool");
    assert_mentions(&report, "spheres closed mesh of 4 triangles");
    assert_mentions(&report, "upper fore joined by one moving joint");
    assert_mentions(&inspect(&folder, "arm/robot.toml"), "2 (urdf) 5 (limits)");
    assert_eq!(inspect(&folder, "task.json"), inspect(&folder, "arm/robot.toml"));
    let panda = inspect(&folder, "panda");
    for expected in ["cannot move relative to each other", "panda_finger_joint1 stays at"] {
        assert_mentions(&panda, expected);
    }
    folder.write("arm/fore.obj", MESH.replace("f 3 1 4\n", ""));
    assert_mentions(&inspect(&folder, "arm/arm.urdf"), "open mesh of 3 triangles");
    assert_mentions(&folder.run("inspect missing.urdf", 2).1, "missing.urdf");
}

#[test]
fn a_robot_without_joints_can_be_inspected_but_not_planned() {
    let folder = Folder::new();
    folder.write("arm/arm.urdf", URDF.replace("revolute", "fixed"));
    assert_mentions(&inspect(&folder, "arm/arm.urdf"), "upper fore cannot move");
    assert_mentions(&folder.run("plan task.json", 2).0, "no joint to plan");
}

#[test]
fn each_ignored_pair_is_listed_with_its_reason() {
    let folder = Folder::new();
    let dome =
        r#"<link name="base"><collision><geometry><sphere radius="0.6"/></geometry></collision></link>"#;
    folder.write("arm/arm.urdf", URDF.replace(r#"<link name="base"/>"#, dome));
    assert_mentions(&inspect(&folder, "arm/arm.urdf"), "base fore always touching");
    folder.write("arm/arm.srdf", r#"<robot><disable_collisions link1="fore" link2="base"/></robot>"#);
    for (key, reason) in [
        ("srdf = 'arm.srdf'", "disabled by the SRDF"),
        ("ignore_pairs = [['fore', 'base']]", "in ignore_pairs"),
    ] {
        folder.write("arm/robot.toml", format!("urdf = 'arm.urdf'\n{key}"));
        assert_mentions(&inspect(&folder, "arm/robot.toml"), &format!("base fore {reason}"));
    }
}

#[test]
fn joint_limits_replace_the_urdfs_and_yield_to_the_robots() {
    let folder = Folder::new();
    folder.write(
        "arm/limits.yaml",
        "joint_limits:
           shoulder: {has_velocity_limits: true, max_velocity: !degrees 180, max_position: 1, min_position: -1}
           elbow: {has_velocity_limits: false, max_velocity: 0, has_acceleration_limits: false, max_acceleration: 0.0}
           ghost: {}",
    );
    let keys =
        "urdf = 'arm.urdf'\njoint_limits = 'limits.yaml'\nlimits = { lower.shoulder = -2, upper.elbow = 90 }";
    folder.write("arm/robot.toml", keys);
    let report = inspect(&folder, "arm/robot.toml");
    assert_mentions(&report, "shoulder rad -2 (limits) 1 (joint_limits) 3.1416 (joint_limits) none");
    for expected in
        ["90 (limits) 2 (urdf) none", "looser than the URDF's 2", "no joint `ghost`", "not degrees"]
    {
        assert_mentions(&report, expected);
    }
    assert_mentions(&folder.run("plan task.json", 2).0, "limits = { acceleration = VALUE }");

    folder.write(
        "arm/limits.yaml",
        "joint_limits: {elbow: {has_velocity_limits: true, max_velocity: 1.0e300}}",
    );
    let report = inspect(&folder, "arm/robot.toml");
    assert_mentions(&report, "velocity 1e300 is looser");
    assert!(!report.contains(&"0".repeat(20)), "{report}");
}

#[test]
fn named_states_serve_as_starts_and_goals() {
    let folder = Folder::new();
    folder.write("arm/arm.srdf", SRDF);
    folder.write("arm/robot.toml", "urdf = 'arm.urdf'\nsrdf = 'arm.srdf'");
    let answer = |start, goal, status| {
        folder.answer(
            "plan --path-only",
            task_with(json!({ "start": start, "goal": { "joints": goal } })),
            status,
        )
    };
    assert_eq!(answer("left", "bent", 0)["waypoints"], json!([[-1.0, 0.1], [-1.0, 2.0]]));
    for (start, expected) in
        [("lfet", "did you mean `left`?"), ("bent", "`shoulder` is not given"), ("either", "disagree")]
    {
        assert_mentions(answer(start, "left", 2)["reason"].as_str().unwrap(), expected);
    }
}

#[test]
fn visual_geometry_is_used_only_when_asked_for() {
    let folder = Folder::new();
    folder.write("arm/arm.urdf", URDF.replace("collision", "visual"));
    let (summary, warnings) = folder.run("plan task.json", 2);
    assert_mentions(&summary, "visual_geometry = true");
    assert_mentions(&warnings, "`upper`, `fore`");
    folder.write("arm/robot.toml", "urdf = 'arm.urdf'\nvisual_geometry = true");
    let answer = folder.answer("plan --path-only", task_with(json!({})), 0);
    assert!(answer["waypoints"].as_array().unwrap().len() > 2);
}

/// The planar arm as a package whose folder has another name. Its speed is an argument.
fn xacro_package() -> Folder {
    let folder = Folder::new();
    let root = r#"<robot name="planar" xmlns:xacro="http://www.ros.org/wiki/xacro">"#;
    folder.write("arm/package.xml", "<package><name>planar_description</name></package>");
    let body = URDF
        .replace(r#"<robot name="planar">"#, root)
        .replace(r#"velocity="2""#, r#"velocity="${2 * $(arg speed)}""#);
    folder.write("arm/the body.xacro", body);
    let include = r#"<xacro:include filename="$(find planar_description)/the body.xacro"/>"#;
    folder.write("arm/arm.urdf.xacro", format!("{root}{include}</robot>"));
    folder.write("arm/robot.toml", "urdf = 'arm.urdf.xacro'\nxacro_args.speed = 1.5");
    folder
}

#[test]
fn xacro_is_expanded_by_the_program_or_says_how_to_get_it() {
    let folder = xacro_package();
    let output = folder.command("inspect arm/robot.toml").env("PATH", "").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), "pip install xacro");
    if Command::new("xacro").arg("--help").output().is_err() {
        return;
    }
    assert_mentions(&inspect(&folder, "arm/robot.toml"), "2.5 (urdf) 3 (urdf)");
    assert_mentions(&folder.run("inspect arm/arm.urdf.xacro", 2).1, "speed");
    folder.write("arm/robot.toml", "urdf = 'arm.urdf.xacro'\nxacro_args = { speed = 1, sped = 2 }");
    assert_mentions(&folder.run("inspect arm/robot.toml", 2).1, "mentions `sped`");
    folder.write("arm/package.xml", "<package><name>other</name></package>");
    assert_mentions(
        &folder.run("inspect arm/robot.toml", 2).1,
        "cannot find the package `planar_description`",
    );
}

#[test]
fn kept_covers_change_no_result_even_if_they_are_damaged() {
    let (folder, covers) = (Folder::new(), tempfile::tempdir().unwrap());
    let plan = |cache: &std::path::Path| {
        let status =
            folder.command("plan task.json --out result.json").env("ELBOWROOM_CACHE", cache).output();
        assert!(status.unwrap().status.success());
        ["spline", "certificate"].map(|key| folder.json("result.json")[key].take())
    };
    let (fresh, listing) = (plan("".as_ref()), folder.listing());
    assert_eq!(listing, ["arm", "result.json", "task.json"]);
    assert_eq!(plan(covers.path()), fresh);
    let files: Vec<_> = covers.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let state = |file: &std::path::PathBuf| {
        (std::fs::read(file).unwrap(), file.metadata().unwrap().modified().unwrap())
    };
    let written: Vec<_> = files.iter().map(state).collect();
    assert_eq!((files.len(), plan(covers.path())), (2, fresh.clone()));
    assert_eq!(files.iter().map(state).collect::<Vec<_>>(), written);

    std::fs::write(&files[0], &written[1].0).unwrap();
    std::fs::write(&files[1], &written[1].0[..64]).unwrap();
    assert_eq!(plan(covers.path()), fresh);
    assert!(files.iter().zip(&written).all(|(file, (bytes, _))| state(file).0 == *bytes));
    assert_eq!(plan(&files[0].join("not a folder")), fresh);

    #[cfg(unix)]
    {
        let other = covers.path().join("other");
        std::fs::write(&other, "another program's").unwrap();
        std::fs::remove_file(&files[0]).unwrap();
        std::os::unix::fs::symlink(&other, &files[0]).unwrap();
        assert_eq!(plan(covers.path()), fresh);
        assert_eq!(std::fs::read_to_string(other).unwrap(), "another program's");
    }
}

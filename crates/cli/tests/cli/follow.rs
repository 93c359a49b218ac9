//! `elbowroom follow`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task};

fn seam(points: Value) -> Value {
    json!({ "robot": "arm/robot.toml", "follow": { "link": "tip", "points": points, "tolerance": 0.001, "speed": 0.1 } })
}

#[test]
fn follows_points_from_a_file_and_exports_them() {
    let folder = Folder::new();
    folder.write("seam.csv", "x,y,z\n0.7,-0.2,0\n0.7,0.2,0\n");
    let result = folder.answer("follow", seam(json!("seam.csv")), 0);
    let [begin, end] = [0, 1].map(|end| result["process_window"][end].as_f64().unwrap());
    assert!((end - begin - 4.0).abs() < 1e-9 && result["path_error"].as_f64().unwrap() <= 0.001);
    assert_eq!(folder.read("result.json").matches("\"duration\"").count(), 1);
    folder.run("follow task.json --out seam.yaml", 0);
    assert_mentions(&folder.read("seam.yaml"), "time_from_start");
    // The points are an input.
    folder.run("follow task.json --out seam.csv", 2);
    assert_mentions(&folder.read("seam.csv"), "x,y,z");
}

#[test]
fn a_path_is_never_ignored_and_mistakes_are_named() {
    let (folder, line) = (Folder::new(), seam(json!([[0.7, -0.2, 0], [0.7, 0.2, 0]])));
    folder.write("bad.csv", "0.7,0,0\n0.7,one,0\n");
    let mut coned = line.clone();
    coned["follow"]["cone"] = json!(0.1);
    for (command, task, words) in [
        ("plan", line.clone(), "elbowroom follow"),
        ("follow", task(), "no `follow`"),
        ("follow", seam(json!("bad.csv")), "line 2"),
        ("follow", coned, "needs `directions`"),
    ] {
        assert_mentions(folder.answer(command, task, 2)["reason"].as_str().unwrap(), words);
    }
}

#[test]
fn check_holds_an_export_to_the_path_that_made_it() {
    let (folder, points) = (Folder::new(), json!([[0.7, -0.2, 0], [0.7, 0.1, 0], [0.6, 0.2, 0]]));
    let mut quickest = seam(points.clone());
    quickest["follow"].as_object_mut().unwrap().remove("speed");
    let mut from_home = seam(points.clone());
    from_home["start"] = json!([-1.0, 1.0]);
    (from_home["follow"]["from_start"], from_home["follow"]["to_start"]) = (json!(true), json!(true));
    for task in [quickest, from_home, seam(points.clone())] {
        folder.write("task.json", task);
        folder.run("follow task.json --out result.json --out seam.yaml --out seam.csv", 0);
        for file in ["result.json", "seam.yaml", "seam.csv"] {
            folder.run(&format!("check task.json {file} --out verdict.json"), 0);
            let error = folder.json("verdict.json")["certificate"]["path_error"].as_f64().unwrap();
            assert!(error <= 0.001, "{file}");
        }
    }
    let (moved, mut faster) = (seam(json!([[0.7, -0.2, 0], [0.704, 0.1, 0], [0.6, 0.2, 0]])), seam(points));
    faster["follow"]["speed"] = json!(0.102);
    for task in [moved, faster] {
        folder.write("task.json", task);
        for from in ["", " --from 1", " --from 100"] {
            assert_mentions(&folder.run(&format!("check task.json seam.yaml{from}"), 1).0, "off the path");
        }
    }
    let mut backwards = seam(json!([[0.6, 0.2, 0], [0.7, 0.1, 0], [0.7, -0.2, 0]]));
    for (speed, words) in
        [(json!(0.1), "the path takes 4.414 s"), (json!(null), "first point and later its last")]
    {
        backwards["follow"]["speed"] = speed;
        folder.write("task.json", &backwards);
        assert_mentions(&folder.run("check task.json seam.yaml", 1).0, words);
    }
    let mut at_speed = seam(json!([[0.7, -0.2, 0], [0.7, 0.1, 0]]));
    at_speed["follow"]["ramps"] = json!(false);
    folder.answer("follow", at_speed, 0);
    folder.run("check task.json result.json --from 1", 0);
}

#[test]
fn points_as_people_save_them_give_the_same_motion() {
    let folder = Folder::new();
    let answer = |text: &str, status| {
        folder.write("seam.csv", text);
        folder.answer("follow", seam(json!("seam.csv")), status)
    };
    let clean = answer("0.75,-0.25,0\n0.75,0.25,0\n", 0);
    for text in [
        "X;Y;Z\r\n0,75;-0,25;0\r\n;;\r\n0,75;0,25;0\r\n",
        "Seam\nx (m)\ty (m)\tz (m)\n0.75\t-0.25\t0\n0.75\t0.25\t0\n",
        ",z_mm,y_mm,x_mm\n0,0,-250,750\n1,0,250,750\n",
    ] {
        assert_eq!(answer(text, 0)["spline"], clean["spline"], "{text}");
    }
    for (text, words) in [
        ("x (in),y (in),z (in)\n28,-8,0\n28,8,0\n", "m or mm"),
        ("0,0.7,-0.2,0\n1,0.7,0.2,0\n", "titles"),
        ("x,y,y\n0.7,-0.2,0\n0.7,0.2,0\n", "`y`"),
    ] {
        assert_mentions(answer(text, 2)["reason"].as_str().unwrap(), words);
    }
}

/// A UR5e that keeps its tool pointing down.
fn pointing_down(points: &[[f64; 3]], limits: Value) -> Value {
    let directions = vec![[0, 0, -1]; points.len()];
    json!({
        "robot": { "model": "ur5e", "limits": limits },
        "start": [0.0, -1.7, 1.4, -1.27, -1.571, 0.0],
        "follow": { "points": points, "tolerance": 0.001, "directions": directions, "cone": 0.2 },
    })
}

#[test]
fn ramps_are_as_long_as_the_effort_limits_need() {
    let folder = Folder::new();
    let [tight, loose] = [8.0, 60.0].map(|acceleration| {
        let limits = json!({ "acceleration": acceleration, "effort": [38, 38, 38, 28, 28, 28] });
        let task = pointing_down(&[[0.45, -0.3, 0.2], [0.45, 0.3, 0.2]], limits);
        folder.answer("follow", task, 0)["speed"].as_f64().unwrap()
    });
    assert!(loose > 0.85 * tight, "{loose} m/s, and {tight} m/s with less acceleration");
}

#[test]
fn a_joint_that_winds_far_begins_a_turn_back() {
    let point = |step: u16| {
        let turn = 1.0 + 0.1 * f64::from(step);
        [0.5 * turn.cos(), 0.5 * turn.sin(), 0.3]
    };
    let points: Vec<_> = (0..95).map(point).collect();
    let result = Folder::new().answer("follow", pointing_down(&points, json!({ "acceleration": 8.0 })), 0);
    assert!(result["path_error"].as_f64().unwrap() <= 0.001);
}

#[test]
fn a_rail_runs_from_one_end_stop_to_the_other() {
    let folder = Folder::new();
    folder.write(
        "rail.urdf",
        r#"<robot name="rail"><link name="bed"/><link name="sled"/>
        <joint name="x" type="prismatic"><parent link="bed"/><child link="sled"/><axis xyz="1 0 0"/>
        <limit lower="0" upper="0.3" velocity="0.3" effort="0"/></joint></robot>"#,
    );
    let mut task = json!({
        "robot": { "urdf": "rail.urdf", "tool": "sled", "limits": { "acceleration": 3.0 } },
        "follow": { "points": [[0, 0, 0], [0.3, 0, 0]], "tolerance": 0.0001 },
    });
    assert!(folder.answer("follow", task.clone(), 0)["speed"].as_f64().unwrap() > 0.001);
    task["follow"]["speed"] = json!(0.2);
    assert_mentions(folder.answer("follow", task, 1)["reason"].as_str().unwrap(), "the highest found");
}

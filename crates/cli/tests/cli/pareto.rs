//! `elbowroom pareto`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task};

const ROWS: [[f64; 2]; 3] = [[-1.0, 0.5], [0.0, 1.5], [1.0, 0.25]];

fn through(waypoints: Value) -> Value {
    json!({ "robot": "arm/robot.toml", "waypoints": waypoints, "pareto": { "population": 16, "generations": 8 } })
}

fn chosen(result: &Value) -> &Value {
    &result["front"][result["chosen"].as_u64().unwrap() as usize]
}

#[test]
fn the_example_gives_a_front_and_exports_its_chosen_member() {
    let folder = Folder::new();
    assert_mentions(&folder.run("example inspection", 0).0, "elbowroom pareto");
    let (summary, _) =
        folder.run("pareto inspection.toml --out front.json --out move.csv --out move.yaml", 0);
    assert_mentions(&summary, "certified member");
    let result = folder.json("front.json");
    assert!(result["front"].as_array().unwrap().len() > 50 && result["chosen"] != 0);
    assert_eq!(result["spline"], chosen(&result)["spline"]);
    assert_eq!(chosen(&result)["waypoint_times"].as_array().unwrap().len(), 6);
    let table = folder.read("move.csv");
    let end: f64 = table.lines().last().unwrap().split(',').next().unwrap().parse().unwrap();
    assert!((end / result["duration"].as_f64().unwrap() - 1.0).abs() < 1e-2);
}

#[test]
fn check_holds_an_export_to_its_waypoints_in_order() {
    let (folder, [first, second, last]) = (Folder::new(), ROWS);
    let (other, pose) = ([0.5, 0.3], json!({ "position": [0.6, 0.6, 0.0], "link": "tip" }));
    for degree in [3, 7] {
        let mut task = through(json!([first, second, second, other, pose, last]));
        task["pareto"]["degree"] = json!(degree);
        folder.write("task.json", task);
        folder.run("pareto task.json --out result.json --out move.yaml", 0);
        folder.run("check task.json result.json", 0);
        folder.run("check task.json move.yaml", 0);
    }
    for (rows, words) in [
        (json!([first, other, second, last]), "waypoints[2] is missed"),
        (json!([first, [0.0, 1.5001], [0.5, 0.3001], last]), "is missed"),
        (json!([first, second, other]), "waypoints[2] is missed"),
    ] {
        folder.write("task.json", through(rows));
        assert_mentions(&folder.run("check task.json move.yaml", 1).0, words);
        assert_mentions(&folder.run("check task.json move.yaml --from 0.1", 1).0, words);
    }
}

#[test]
fn check_holds_an_export_to_its_segment_seconds_and_its_caps() {
    let (folder, [first, second, last]) = (Folder::new(), ROWS);
    let pose = json!({ "position": [0.6, 0.6, 0.0], "link": "tip" });
    let mut task = through(json!([first, second, second, pose, last]));
    for degree in [3, 7] {
        (task["pareto"]["degree"], task["pareto"]["segment_seconds"]) = (json!(degree), json!([4, 4]));
        folder.write("task.json", &task);
        folder.run("pareto task.json --out result.json --out move.yaml", 0);
        folder.run("check task.json result.json", 0);
        folder.run("check task.json move.yaml", 0);
    }
    let jerk = chosen(&folder.json("result.json"))["jerk"].as_f64().unwrap();
    for (key, value, code, words) in [
        ("segment_seconds", json!([1, 3.9]), 1, "must take 1 to 3.9 s"),
        ("segment_seconds", json!([4.1, 9]), 1, "must take 4.1 to 9 s"),
        ("choose", json!({ "max_duration": 15.9 }), 1, "`max_duration` is 15.9"),
        ("choose", json!({ "max_jerk": 0.99 * jerk }), 1, "`max_jerk` is"),
        ("choose", json!({ "max_duration": 16.1, "max_jerk": 1.01 * jerk }), 0, "ok"),
    ] {
        let mut task = task.clone();
        task["pareto"][key] = value;
        folder.write("task.json", task);
        assert_mentions(&folder.run("check task.json move.yaml", code).0, words);
    }
}

#[test]
fn a_saved_front_is_chosen_from_again_and_proven_again() {
    let folder = Folder::new();
    let first = folder.answer("pareto", through(json!(ROWS)), 0);
    assert!(first["chosen"] == 0 && first["front"][0].get("energy").is_none());
    let cap = first["front"][5]["duration"].as_f64().unwrap();
    let again = "pareto task.json --front result.json --out again.json";
    folder.run(&format!("{again} --choose smoothest --max-duration {cap}"), 0);
    assert_eq!(folder.json("again.json")["spline"], first["front"][5]["spline"]);
    folder.run(&format!("{again} --max-duration 0.01"), 1);
    assert_mentions(&folder.run(&format!("{again} --choose least-energy"), 2).0, "inertia");
    assert_mentions(&folder.run(&format!("{again} --choose kne"), 2).1, "did you mean `knee`");

    // The saved front is an input, and is not trusted.
    folder.run("pareto task.json --front result.json --out result.json", 2);
    assert_eq!(folder.json("result.json"), first);
    folder.write("task.json", through(json!([ROWS[0], [0.0, 1.4], ROWS[2]])));
    let output = folder.command(again).output().unwrap();
    assert!(!output.status.success() && folder.json("again.json").get("spline").is_none());
}

#[test]
fn waypoints_as_people_save_them_give_the_same_front() {
    let folder = Folder::new();
    let clean = folder.answer("pareto", through(json!(ROWS)), 0);
    let answer = |text: &str, status| {
        folder.write("rows.csv", text);
        folder.answer("pareto", through(json!("rows.csv")), status)
    };
    for text in [
        "-1,0.5\n0,1.5\n1,0.25\n",
        "Stations\r\nElbow (rad);Shoulder (rad)\r\n0,5;-1\r\n;\r\n1,5;0\r\n0,25;1\r\n",
        ",q1,q2,remark\n0,-1,0.5,in\n1,0,1.5,\n2,1,0.25,out\n",
        "time\tshoulder\telbow\n0\t-1\t0.5\n1\t0\t1.5\n2\t1\t0.25\n",
    ] {
        assert_eq!(answer(text, 0)["front"], clean["front"], "{text}");
    }
    for (text, words) in [
        ("-1,0.5,0\n0,1.5,0\n", "3 columns for 2 joints"),
        ("shoulder,elbw\n-1,0.5\n0,1.5\n", "did you mean `elbow`"),
        ("q2,q1\n-1,0.5\n0,1.5\n", "is missing"),
        ("shoulder,elbow\n-1,0.5\n0,\n", "line 3"),
        ("shoulder (deg),elbow (deg)\n-57,28\n0,86\n", "units"),
        ("x,y,z,rx,ry,rz\n0.7,0,0,0,0,0\n0.7,0.2,0,0,0,0\n", "column 4"),
    ] {
        assert_mentions(answer(text, 2)["reason"].as_str().unwrap(), words);
    }
}

#[test]
fn poses_come_as_tables_or_as_columns() {
    let folder = Folder::new();
    folder.write("arm/robot.toml", "urdf = 'arm.urdf'\ntool = 'tip'\nlimits.acceleration = 5");
    folder.write("rows.csv", "x (mm),y (mm),z (mm)\n750,-250,0\n500,0,0\n750,250,0\n");
    let poses = [[0.75, -0.25, 0.0], [0.5, 0.0, 0.0], [0.75, 0.25, 0.0]].map(|at| json!({ "position": at }));
    let [tables, columns] =
        [json!(poses), json!("rows.csv")].map(|rows| folder.answer("pareto", through(rows), 0));
    assert_eq!(tables["front"], columns["front"]);
}

#[test]
fn an_exported_path_is_not_overwritten_by_the_run_that_reads_it() {
    let folder = Folder::new();
    folder.run("plan task.json --path-only --out path.csv", 0);
    let path = folder.read("path.csv");
    folder.answer("pareto", through(json!("path.csv")), 0);
    folder.run("pareto task.json --out path.csv", 2);
    assert_eq!(folder.read("path.csv"), path);
}

#[test]
fn waypoints_are_never_ignored_and_mistakes_are_named() {
    let folder = Folder::new();
    let with = |key: &str, value| {
        let mut task = through(json!(ROWS));
        task[key] = value;
        task
    };
    for (command, task, words) in [
        ("plan", through(json!(ROWS)), "elbowroom pareto"),
        ("pareto", task(), "no `waypoints`"),
        ("pareto", with("start", json!(ROWS[0])), "only a seed"),
        ("pareto", with("speed_scale", json!(0.5)), "none of a move's terms"),
        ("pareto", with("pareto", json!({ "choose": "fast" })), "`fastest`"),
        (
            "pareto",
            with("pareto", json!({ "choose": { "prefer": "knee", "weights": [1, 1, 1] } })),
            "not both",
        ),
        ("pareto", with("waypoints", json!([{ "joints": ROWS[0], "cost": 1 }])), "a waypoint takes no"),
    ] {
        assert_mentions(folder.answer(command, task, 2)["reason"].as_str().unwrap(), words);
    }
}

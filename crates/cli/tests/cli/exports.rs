//! CSV and ROS outputs, and `check`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task, task_with};

fn two_arms() -> Value {
    let arm = |name, x| json!({ "name": name, "urdf": "arm/arm.urdf", "base": { "position": [x, 0, 0] }, "limits": { "acceleration": 5 } });
    json!({ "robot": [arm("left", 0), arm("right", 3)], "start": [0, 0, 0, 0], "goal": { "joints": [1, 0, 0, 0.5] } })
}

fn rows(text: &str) -> Vec<Vec<f64>> {
    text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn every_export_of_a_plan_passes_check() {
    let folder = Folder::new();
    for (arguments, files) in
        [("", &["a.json", "a.csv", "a.yaml"][..]), ("--path-only", &["a.jsonl", "a.csv"])]
    {
        folder.run(&format!("plan task.json {arguments} --out {}", files.join(" --out ")), 0);
        for file in files {
            folder.run(&format!("check task.json {file} --out verdict.json"), 0);
            assert!(folder.json("verdict.json")["certificate"]["clearance"].as_f64().unwrap() >= 0.005);
        }
    }
}

#[test]
fn csv_is_sampled_at_the_rate_and_at_the_end() {
    let folder = Folder::new();
    folder.run("plan task.json --out a.json --out a.csv --rate 50", 0);
    let text = folder.read("a.csv");
    assert!(text.starts_with("time,shoulder,elbow,shoulder.velocity,elbow.velocity,shoulder.acceleration,"));
    let (mut rows, duration) = (rows(&text), folder.json("a.json")["duration"].as_f64().unwrap());
    assert_eq!(rows.pop().unwrap(), [duration, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert!(rows.iter().zip(0..).all(|(row, tick)| row[0] == f64::from(tick) / 50.0));
    assert_eq!(rows.len(), (duration * 50.0).ceil() as usize);
    assert_mentions(&folder.json("a.json")["notes"].to_string(), "quintics through them are not certified");
    folder.run("check task.json a.csv", 1);

    for arguments in
        ["--rate 50", "--rate 0 --out a.csv", "--path-only --out a.yaml", "--path-only --rate 9 --out a.csv"]
    {
        folder.run(&format!("plan task.json {arguments}"), 2);
    }
    assert_eq!(folder.listing(), ["a.json", "arm", "task.json"]);
}

#[test]
fn ik_solutions_are_rows() {
    let folder = Folder::new();
    folder.write(
        "task.json",
        task_with(json!({ "goal": { "link": "tip", "position": [0.3, 0.6, 0] }, "solutions": 2 })),
    );
    folder.run("ik task.json --out a.csv --out a.json", 0);
    let found: Vec<_> = rows(&folder.read("a.csv")).iter().map(|row| row[1..].to_vec()).collect();
    assert_eq!(json!(found), folder.json("a.json")["solutions"]);
}

#[test]
fn each_robot_has_a_file_on_one_clock() {
    let folder = Folder::new();
    folder.write("task.json", two_arms());
    assert_mentions(
        &folder.run("plan task.json --out a.yaml --out a.csv", 0).0,
        "wrote a.left.yaml, a.right.yaml",
    );
    assert_mentions(&folder.read("a.right.yaml"), r#"joint_names: ["shoulder", "elbow"]"#);
    let times = |name| rows(&folder.read(name)).iter().map(|row| row[0]).collect::<Vec<_>>();
    assert_eq!(times("a.left.csv"), times("a.right.csv"));
    folder.write("first.csv", folder.read("a.left.csv"));
    folder.write("second.csv", folder.read("a.right.csv"));
    for (files, status) in [
        ("a.yaml", 0),
        ("a.right.yaml a.left.csv", 0),
        ("first.csv second.csv", 0),
        ("second.csv first.csv", 1),
        ("a.left.yaml", 2),
        ("a.left.yaml a.left.csv", 2),
    ] {
        folder.run(&format!("check task.json {files}"), status);
    }
}

#[test]
fn a_failed_run_leaves_no_earlier_export_and_spares_other_files() {
    let folder = Folder::new();
    folder.write("a.copy.yaml", "joint_names: []\npoints: []");
    for good in [task(), two_arms()] {
        for (bad, arguments) in [(json!({ "typo": 1 }), ""), (task(), "--typo")] {
            folder.write("task.json", &good);
            folder.run("plan task.json --out a.yaml --out a.csv", 0);
            folder.write("task.json", bad);
            folder.run(&format!("plan task.json --out a.yaml --out a.csv {arguments}"), 2);
            assert_eq!(folder.listing(), ["a.copy.yaml", "arm", "task.json"]);
        }
    }
}

#[test]
fn no_export_or_verdict_replaces_an_input() {
    let folder = Folder::new();
    folder.write("cell.yaml", "objects: []");
    assert_mentions(&folder.run("plan task.json --out cell.yaml", 2).1, "left as it is");
    folder.run("plan task.json --out a.json --out a.csv", 0);
    for arguments in ["a.json --out a.json", "a.json --out ./a.json --typo", "a.json --out a.csv"] {
        folder.run(&format!("check task.json {arguments}"), 2);
    }
    folder.write("task.json", two_arms());
    folder.write("b.right.yaml", "objects: []");
    assert_mentions(&folder.run("plan task.json --out b.yaml", 2).1, "b.right.yaml exists");
    assert_eq!(folder.listing(), ["a.csv", "a.json", "arm", "b.right.yaml", "cell.yaml", "task.json"]);
}

#[test]
fn a_batch_is_exported_and_checked_line_for_line() {
    let folder = Folder::new();
    let back = task_with(json!({ "name": "back", "start": [1, 0], "goal": { "joints": [-1, 0] } }));
    folder.write_lines("batch.jsonl", [task(), json!({}), back.clone()]);
    folder.run("plan batch.jsonl --out a.yaml --out a.jsonl --out a.json", 2);
    assert_mentions(&folder.listing().join(" "), "a.1.yaml a.3.yaml a.json");
    for file in ["a.yaml", "a.jsonl", "a.json"] {
        assert_mentions(
            &folder.run(&format!("check batch.jsonl {file} --out v.jsonl"), 2).0,
            "2 ok, 0 not certified, 1 invalid",
        );
        assert_eq!(folder.json_lines("v.jsonl")[2]["name"], "back");
    }
    assert_mentions(&folder.run("check task.json a.jsonl", 2).1, "more results than there are tasks");
    folder.write_lines("batch.jsonl", [back, task(), task(), task()]);
    let (summary, _) = folder.run("check batch.jsonl a.jsonl", 2);
    for part in ["is for `swing`", "its status is `invalid`", "has no result for this task"] {
        assert_mentions(&summary, part);
    }
}

#[test]
fn a_fault_says_when_where_and_by_how_much() {
    let folder = Folder::new();
    let point = |angle, sec| {
        format!("- {{positions: [0, {angle}], velocities: [0, 0], time_from_start: {{secs: {sec}}}}}\n")
    };
    // The controller approaches the only point from the start, straight through the post.
    folder.write("a.yaml", format!("joint_names: [elbow, shoulder]\npoints:\n{}", point(1, 4)));
    assert_mentions(&folder.run("check task.json a.yaml --out v.json", 1).0, "`fore` and `post` overlap");
    let verdict = folder.json("v.json");
    assert_eq!(
        (&verdict["status"], &verdict["faults"][0]["pair"]),
        (&json!("no_solution"), &json!(["fore", "post"]))
    );
    assert!((1.8..2.0).contains(&verdict["faults"][0]["clear_until"].as_f64().unwrap()));
    folder.run("check task.json a.yaml --from 1.5", 1);
    folder.run("check task.json a.yaml --from 2.5", 0);
    folder.run("check task.json a.yaml --from -1", 2);
}

#[test]
fn joints_are_found_by_name() {
    let folder = Folder::new();
    folder.write("a.csv", "Elbow;SHOULDER\n0;-1\n2;-1\n2;1\n0;1\n");
    folder.run("check task.json a.csv", 0);
    for (text, reason) in [
        ("shoulder,elbw\n0,0", "did you mean `elbow`?"),
        ("shoulder\n0", "`elbow` is missing"),
        ("shoulder,elbow,wrist\n0,0,0", "`wrist`"),
    ] {
        folder.write("a.csv", text);
        assert_mentions(&folder.run("check task.json a.csv", 2).0, reason);
    }

    let robot = json!({ "urdf": "arm/arm.urdf", "locked": { "elbow": 2 } });
    folder.write("task.json", task_with(json!({ "robot": robot, "start": [-1], "goal": { "joints": [1] } })));
    for (elbow, status) in [(2, 0), (1, 2)] {
        folder.write("a.csv", format!("shoulder,elbow\n-1,2\n1,{elbow}"));
        folder.run("check task.json a.csv", status);
    }
}

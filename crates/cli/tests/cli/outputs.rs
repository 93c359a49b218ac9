//! What `--out` may and may not touch.

use serde_json::{Value, json};

use crate::{Folder, URDF, assert_mentions, task, task_with};

#[test]
fn a_failed_run_leaves_no_earlier_trajectory() {
    let folder = Folder::new();
    for arguments in [
        "--out result.txt --out result.json",
        "--threads 0 --out result.json",
        "--out=result.json --out task.json --sede 1",
    ] {
        folder.answer("plan", task(), 0);
        folder.run(&format!("plan task.json {arguments}"), 2);
        assert_eq!(folder.listing(), ["arm", "task.json"]);
    }

    folder.answer("plan", task(), 0);
    assert!(folder.answer("plan", task_with(json!({ "start": [0, 0] })), 2).get("spline").is_none());
    folder.write("result.json", "not JSON");
    assert_eq!(folder.answer("plan", task(), 0)["status"], "ok");
}

#[test]
fn an_output_that_cannot_be_made_is_refused_before_any_work() {
    let folder = Folder::new();
    std::fs::create_dir(folder.0.path().join("folder.json")).unwrap();
    for out in ["missing/result.json", "folder.json", "result"] {
        let (summary, errors) = folder.run(&format!("plan task.json --out {out}"), 2);
        assert_mentions(&errors, out);
        assert_eq!(summary, "");
    }
}

#[test]
fn no_input_is_overwritten() {
    let folder = Folder::new();
    let uses = |changes| task_with(changes).to_string();
    for (task, input, contents) in [
        (task().to_string(), "./arm/../batch.jsonl", None),
        (uses(json!({ "robot": "in.json" })), "in.json", Some(r#"{"urdf": "arm/arm.urdf"}"#)),
        (uses(json!({ "robot": "in.json", "typo": 1 })), "in.json", Some(r#"{"urdf": "arm/arm.urdf"}"#)),
        (uses(json!({ "robot": "in.json" })), "in.json", Some(r#"{"urdf": "#)),
        (uses(json!({ "robot": "gone.toml", "scene": "in.json" })), "in.json", Some("{}")),
        (uses(json!({ "robot": { "urdf": "arm/in.json" } })), "arm/in.json", Some(URDF)),
    ] {
        folder.write_lines("batch.jsonl", [crate::task().to_string(), task]);
        contents.inspect(|contents| folder.write(input, contents));
        let before = folder.read(input);
        assert_mentions(&folder.run(&format!("plan batch.jsonl --out {input}"), 2).1, "left as it is");
        assert_eq!(folder.read(input), before);
    }
    assert_eq!(folder.listing(), ["arm", "batch.jsonl", "in.json", "task.json"]);
}

#[test]
fn results_on_standard_output_push_the_summary_aside() {
    let (results, summary) = Folder::new().run("plan task.json --out -", 0);
    assert_eq!(serde_json::from_str::<Value>(&results).unwrap()["status"], "ok");
    assert_mentions(&summary, "swing: ok");
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File};
    use std::io::{BufRead, BufReader, Write, pipe};
    use std::os::unix::fs::symlink;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::MESH;

    #[test]
    fn a_link_is_written_through_unless_it_leads_to_an_input() {
        let folder = Folder::new();
        symlink("arm/real.json", folder.0.path().join("result.json")).unwrap();
        assert_eq!(folder.answer("plan", task(), 0), folder.json("arm/real.json"));
        let mode = |name| fs::metadata(folder.0.path().join(name)).unwrap().permissions();
        assert_eq!(mode("arm/real.json"), mode("task.json"));

        symlink("arm/fore.obj", folder.0.path().join("mesh.json")).unwrap();
        assert_mentions(&folder.run("plan task.json --out mesh.json", 2).1, "an input");
        assert_eq!(folder.read("arm/fore.obj"), MESH);
    }

    #[test]
    fn redirected_standard_output_is_appended_to_and_not_replaced() {
        let folder = Folder::new();
        folder.write("log.jsonl", "1\n");
        let log = File::options().append(true).open(folder.0.path().join("log.jsonl")).unwrap();
        assert!(
            folder.command("plan task.json --out /dev/stdout").stdout(log).output().unwrap().status.success()
        );
        let lines = folder.json_lines("log.jsonl");
        assert_eq!((lines.len(), &lines[1]["status"]), (2, &json!("ok")));
    }

    #[test]
    fn a_closed_pipe_is_quiet_and_spares_the_other_outputs() {
        let folder = Folder::new();
        folder.write_lines("batch.jsonl", vec![task(); 20]);
        for (arguments, status) in [("", 0), ("--out - --out all.jsonl", 0), ("--out -", 1)] {
            let (_, closed) = pipe().unwrap();
            let output =
                folder.command(&format!("plan batch.jsonl {arguments}")).stdout(closed).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{arguments}");
            assert!(!String::from_utf8_lossy(&output.stderr).contains("error"));
        }
        assert_eq!(folder.json_lines("all.jsonl").len(), 20);
    }

    #[test]
    fn results_stream_and_a_killed_run_leaves_none_in_a_file() {
        let folder = Folder::new();
        folder.answer("plan", task(), 0);
        let live = folder.0.path().join("live.jsonl");
        assert!(Command::new("mkfifo").arg(&live).status().unwrap().success());
        let mut child = folder
            .command("plan live.jsonl --out - --out result.json")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut tasks = File::options().write(true).open(live).unwrap();
        writeln!(tasks, "{}", task()).unwrap();
        let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_mentions(&first, r#""status":"ok""#);
        assert!(!folder.listing().contains(&"result.json".into()));
    }
}

#[test]
fn a_failed_run_removes_only_trajectories() {
    let folder = Folder::new();
    folder.write("task.json", task_with(json!({ "scene": "scene.yaml", "typo": 1 })));
    for (name, contents, stays) in [
        ("notes.csv", "my,notes\n1,2\n", true),
        ("settings.yaml", "arm_controller:\n  joints: [j]\n", true),
        ("plot.yaml", "joint_names: [j]\npoints: many\n", true),
        ("scene.yaml", "{world: {collision_objects: []}}\n", true),
        ("other.csv", "time,j\n0,0\n1,1\n", false),
        (
            "other.yaml",
            "{joint_names: [j], points: [{positions: [0], time_from_start: {sec: 1, nanosec: 0}}]}",
            false,
        ),
    ] {
        folder.write(name, contents);
        folder.run(&format!("plan task.json --out {name}"), 2);
        assert_eq!(folder.0.path().join(name).exists(), stays, "{name}");
    }
    folder.write("task.json", task());
    assert_mentions(&folder.run("plan task.json --out scene.yaml", 2).1, "left as it is");
}

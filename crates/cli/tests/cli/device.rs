//! `--device gpu`. The tests named `on_device` need a GPU or lavapipe, and run with `--ignored`.

use serde_json::json;

use crate::{Folder, assert_mentions, task_with};

#[test]
fn with_no_gpu_to_be_had_nothing_is_solved_and_no_earlier_result_is_left() {
    let folder = Folder::new();
    folder.run("plan task.json --device cpu --out result.json", 0);
    assert!(folder.json("result.json").get("device").is_none());
    // No graphics API has this name, so there is no adapter on any machine.
    let output = folder
        .command("plan task.json --device gpu --out result.json")
        .env("WGPU_BACKEND", "none")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_mentions(&errors, "no GPU adapter");
    assert!(!folder.listing().contains(&"result.json".into()));
}

#[test]
fn a_job_without_kernels_is_refused() {
    for command in ["plan task.json --path-only", "follow task.json", "check task.json task.json"] {
        assert_mentions(
            &Folder::new().run(&format!("{command} --device gpu"), 2).1,
            "only for `ik` and timed `plan`",
        );
    }
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn on_device_a_batch_is_answered_line_for_line_and_says_where() {
    let folder = Folder::new();
    let pose = |x: f64| json!({ "goal": { "link": "tip", "position": [x, 0.4, 0] } });
    let steps = json!({ "goal": null, "steps": [{ "goal": { "joints": [-0.5, 0] } }] });
    let short = json!({ "goal": { "joints": [-0.4, 0.5] } });
    folder.write("task.json", task_with(short.clone()));
    let tasks = [short, pose(0.5), pose(5.0), steps, json!({ "sede": 1 })].map(task_with);
    folder.write_lines("tasks.jsonl", tasks);
    let (summary, _) = folder.run("plan tasks.jsonl --device gpu --out results.jsonl --report page.html", 2);
    assert_mentions(&summary, "2 solved on the GPU, 1 retried on the CPU, 1 left to the CPU (invalid input)");
    let places = folder
        .json_lines("results.jsonl")
        .into_iter()
        .map(|line| json!([line["status"], line["device"], line["cpu_reason"]]));
    let expected = [
        json!(["ok", "gpu", null]),
        json!(["ok", "gpu", null]),
        json!(["no_solution", "cpu", "retried"]),
        json!(["ok", "cpu", "steps"]),
        json!(["invalid", "cpu", "invalid input"]),
    ];
    assert_eq!(places.collect::<Vec<_>>(), expected);

    folder.run("plan task.json --device gpu --out result.json", 0);
    assert_eq!(folder.json("result.json")["spline"], folder.json_lines("results.jsonl")[0]["spline"]);
    folder.run("check task.json result.json", 0);
    assert_eq!(folder.answer("ik --device gpu", task_with(pose(0.5)), 0)["device"], "gpu");
}

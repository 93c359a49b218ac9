//! `.jsonl` files.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task, task_with};

#[test]
fn a_batch_is_answered_line_for_line() {
    let folder = Folder::new();
    let unreachable = task_with(json!({ "name": "far", "goal": { "position": [0, 3, 0] } }));
    let misspelt = task_with(json!({ "name": "typo", "sede": 1 }));
    let lines = [
        task().to_string(),
        "{".into(),
        String::new(),
        misspelt.to_string(),
        unreachable.to_string(),
        task().to_string(),
    ];
    folder.write_lines("batch.jsonl", lines);

    let (summary, _) = folder.run("plan batch.jsonl --out all.jsonl --out all.JSON", 2);
    let results = folder.json_lines("all.jsonl");
    let column = |key| results.iter().map(|result| result[key].clone()).collect::<Value>();
    assert_eq!(column("status"), json!(["ok", "invalid", "invalid", "no_solution", "ok"]));
    assert_eq!(column("name"), json!(["swing", null, "typo", "far", "swing"]));
    assert_eq!(folder.json("all.JSON"), json!(results));
    assert_mentions(&summary, "5 tasks: 2 ok, 1 with no solution, 2 invalid");
    assert_mentions(&summary, "batch.jsonl:4: sede");
}

#[test]
fn results_depend_on_neither_the_threads_nor_the_place() {
    let folder = Folder::new();
    folder.write("scene.json", &task()["scene"]);
    let mut tasks: Vec<_> =
        (0..24).map(|seed| task_with(json!({ "seed": seed, "scene": "scene.json" }))).collect();
    let splines = |tasks: &[Value], threads: usize| {
        folder.write_lines("batch.jsonl", tasks);
        folder.run(&format!("plan batch.jsonl --threads {threads} --out all.jsonl"), 0);
        folder
            .json_lines("all.jsonl")
            .into_iter()
            .map(|result| (result["seed"].clone(), result["spline"].clone()))
    };
    let forward: Vec<_> = splines(&tasks, 1).collect();
    tasks.reverse();
    assert!(splines(&tasks, 5).rev().eq(forward));
}

#[test]
fn each_robot_or_its_failure_is_prepared_once() {
    let folder = Folder::new();
    let inline = task_with(json!({ "robot": { "urdf": "arm/arm.urdf" } }));
    let broken = task_with(json!({ "robot": { "urdf": "missing.urdf" } }));
    folder.write_lines("batch.jsonl", [task(), inline, broken].iter().cycle().take(30));
    let (_, spans) = folder.run("plan batch.jsonl --path-only --threads 4 -v", 2);
    let counts = [" robot files: close", " robot: close"].map(|span| spans.matches(span).count());
    assert_eq!(counts, [3, 2], "{spans}");
}

#[test]
fn a_batch_without_tasks_is_not_a_success() {
    let folder = Folder::new();
    folder.write("batch.jsonl", "\n\n");
    assert_mentions(&folder.run("plan batch.jsonl", 2).1, "holds no task");
}

#[test]
fn tasks_that_share_a_scene_file_are_answered_as_if_each_had_its_own() {
    let (folder, mut scene) = (Folder::new(), task()["scene"].take());
    let part = json!({ "name": "part", "sphere": 0.02, "attached_to": "tip", "position": [0.03, 0, 0] });
    scene["objects"].as_array_mut().unwrap().push(part);
    folder.write("scene.json", &scene);
    let tasks = [-1.0, -1.2, 0.0].map(|start| {
        [json!("scene.json"), scene.clone()]
            .map(|scene| task_with(json!({ "scene": scene, "start": [start, 0] })))
    });
    folder.write_lines("batch.jsonl", tasks.as_flattened());
    folder.run("plan batch.jsonl --threads 1 --out all.jsonl", 2);
    let mut results = folder.json_lines("all.jsonl");
    results.iter_mut().for_each(|result| result["solve_seconds"] = json!(0));
    assert!(results[2]["status"] == "ok" && results[4]["status"] == "invalid");
    results.chunks(2).for_each(|pair| assert_eq!(pair[0], pair[1]));
}

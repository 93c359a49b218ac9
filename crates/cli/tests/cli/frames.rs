//! `frames build`, `frames update` and `plan --frames`.

use super::*;

const BUILD: &str = "frames build --lessons 60 --most-frames 40";

fn built() -> Folder {
    let folder = Folder::new();
    let (report, _) = folder.run(&format!("{BUILD} task.json --out cell.frames"), 0);
    for part in [
        "with 1 hint",
        "`shoulder` to `elbow`",
        "coverage",
        "residuals",
        "joint limits",
        "verdict",
        "wrote cell.frames",
    ] {
        assert_mentions(&report, part);
    }
    folder
}

fn with_post_at(y: f64) -> Value {
    task_with(
        json!({ "scene": { "objects": [{ "name": "post", "sphere": 0.05, "position": [0.9, y, 0] }] } }),
    )
}

#[test]
fn a_library_is_built_used_and_updated() {
    let folder = built();
    assert_eq!(folder.run("plan task.json --frames cell.frames --out result.json", 0).1, "");
    folder.run("check task.json result.json", 0);
    folder.write("moved.json", with_post_at(0.2));
    assert_mentions(
        &folder.run("plan moved.json --frames cell.frames --out loaded.json", 0).1,
        "was updated",
    );
    folder.run("frames update cell.frames moved.json --no-hints --out moved.frames", 0);
    assert_eq!(folder.run("plan moved.json --frames moved.frames --out stored.json", 0).1, "");
    assert_eq!(folder.json("loaded.json")["spline"], folder.json("stored.json")["spline"]);
}

#[test]
fn a_task_with_no_goal_gives_the_cell_and_no_hint() {
    let folder = Folder::new();
    folder.write("cell.json", json!({ "robot": task()["robot"], "scene": task()["scene"] }));
    let (report, _) =
        folder.run(&format!("{BUILD} cell.json --fix elbow=2 --normals gradient --out cell.frames"), 0);
    assert_mentions(&report, "with 0 hints");
    folder.run("plan task.json --frames cell.frames --path-only", 0);
    assert_mentions(
        &folder.run(&format!("{BUILD} cell.json --fix elbo=2 --out cell.frames"), 2).1,
        "`elbow`",
    );
}

#[test]
fn each_task_of_a_batch_is_proven_in_its_own_cell() {
    let folder = built();
    let robot = json!({ "urdf": "arm/arm.urdf", "limits": { "acceleration": 5 }, "margin": 0.08 });
    let tasks = [task(), with_post_at(0.3), with_post_at(-0.3), task_with(json!({ "robot": robot }))];
    folder.write_lines("batch.jsonl", &tasks);
    folder.run("plan batch.jsonl --frames cell.frames --out results.jsonl", 0);
    folder.run("check batch.jsonl results.jsonl", 0);
}

#[test]
fn a_tasks_route_does_not_depend_on_its_place_in_a_batch() {
    let folder = built();
    let mut tasks = [task(), with_post_at(0.3), with_post_at(-0.3), with_post_at(0.3)];
    let routes = |tasks: &[Value], threads: usize| {
        folder.write_lines("batch.jsonl", tasks);
        let flags = format!("--path-only --threads {threads} --out results.jsonl");
        let (_, notes) = folder.run(&format!("plan batch.jsonl --frames cell.frames {flags}"), 0);
        assert_eq!(notes.matches("was updated").count(), 1);
        let results = fs::read_to_string(folder.0.path().join("results.jsonl")).unwrap();
        let route = |line| serde_json::from_str::<Value>(line).unwrap()["waypoints"].take();
        results.lines().map(route).collect::<Vec<_>>()
    };
    let mut forward = routes(&tasks, 1);
    assert_eq!(routes(&tasks[2..3], 1), forward[2..3]);
    tasks.reverse();
    forward.reverse();
    assert_eq!(routes(&tasks, 3), forward);
}

#[test]
fn a_damaged_file_and_one_for_another_robot_are_refused() {
    let folder = built();
    let bytes = fs::read(folder.0.path().join("cell.frames")).unwrap();
    fs::write(folder.0.path().join("cut.frames"), &bytes[..bytes.len() - 9]).unwrap();
    for (file, cause) in [("cut.frames", "damaged"), ("task.json", "not a frame library"), ("none", "none: ")]
    {
        assert_mentions(&folder.run(&format!("plan task.json --frames {file}"), 2).1, cause);
    }
    folder.write("arm/arm.urdf", URDF.replace("0.5 0.04 0.04", "0.5 0.05 0.04"));
    let result = folder.answer("plan --frames cell.frames", task(), 2);
    assert_mentions(result["reason"].as_str().unwrap(), "another robot: its link `upper`");
    assert_mentions(
        &folder.run("frames update cell.frames task.json --out new.frames", 2).1,
        "another robot",
    );
}

#[test]
fn a_bad_hint_is_named_by_its_line_and_one_that_cannot_be_used_is_not_counted() {
    let folder = Folder::new();
    let cell = json!({ "robot": task()["robot"], "scene": task()["scene"] });
    folder.write_lines("bad.jsonl", &[cell, task(), task_with(json!({ "start": [9, 0] }))]);
    let (_, error) = folder.run(&format!("{BUILD} bad.jsonl --out cell.frames"), 2);
    assert!(error.contains("bad.jsonl") && error.contains("3: start"), "{error}");
    folder.run(&format!("{BUILD} bad.jsonl --no-hints --out cell.frames"), 0);
    folder.write_lines("far.jsonl", &[task(), task_with(json!({ "goal": { "joints": [9, 0] } }))]);
    assert_mentions(&folder.run(&format!("{BUILD} far.jsonl --out cell.frames"), 0).0, "1 from the hints");
}

#[test]
fn a_build_that_can_come_to_nothing_is_refused() {
    let folder = Folder::new();
    assert_mentions(
        &folder.run(&format!("{BUILD} task.json --out none/cell.frames"), 2).1,
        "cannot be created",
    );
    folder.write("full.json", task_with(json!({ "scene": { "objects": [{ "name": "all", "sphere": 3 }] } })));
    assert_mentions(
        &folder.run(&format!("{BUILD} full.json --out cell.frames"), 2).1,
        "collides in every state",
    );
    assert_eq!(folder.listing(), ["arm", "full.json", "task.json"]);
}

#[test]
fn no_input_is_replaced() {
    let folder = built();
    for out in ["task.json", "arm/fore.obj", "arm"] {
        assert_mentions(&folder.run(&format!("{BUILD} task.json --out {out}"), 2).1, "left as it is");
    }
    assert_mentions(
        &folder.run("frames update cell.frames task.json --out ./cell.frames", 2).1,
        "left as it is",
    );
    folder.run(&format!("{BUILD} task.json --out cell.frames"), 0);
    assert_eq!(folder.listing(), ["arm", "cell.frames", "task.json"]);
}

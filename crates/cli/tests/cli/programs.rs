//! Steps, from a task file to an export and back through `check`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions};

/// A folder with the tending example planned, and that example as JSON.
fn tended() -> (Folder, Value) {
    let folder = Folder::new();
    folder.run("example tending", 0);
    let (summary, _) = folder.run("plan tending.toml --out cycle.json --out cycle.yaml --out cycle.csv", 0);
    assert_mentions(&summary, "steps[1] attach `part`");
    let task = toml::from_str(&folder.read("tending.toml")).unwrap();
    (folder, task)
}

/// The task, with the value at a JSON pointer replaced or added.
fn changed(task: &Value, pointer: &str, value: Value) -> Value {
    let (mut task, (table, key)) = (task.clone(), pointer.rsplit_once('/').unwrap());
    task.pointer_mut(table).unwrap()[key] = value;
    task
}

#[track_caller]
fn check(folder: &Folder, task: Value, arguments: &str, status: i32) -> String {
    folder.write("other.json", task);
    folder.run(&format!("check other.json {arguments}"), status).0
}

#[test]
fn a_program_has_events_under_the_numbers_of_its_tables_on_both_clocks() {
    let (folder, _) = tended();
    let result = folder.json("cycle.json");
    let (events, exported) =
        (result["events"].as_array().unwrap(), result["export_events"].as_array().unwrap());
    let names: Vec<_> =
        events.iter().map(|event| format!("{} {}", event["step"], event["kind"].as_str().unwrap())).collect();
    assert_eq!(
        names.join(", "),
        "0 goal, 1 locked, 1 dwell, 1 attach, 2 goal, 3 locked, 3 dwell, 3 detach, 4 goal"
    );
    assert_eq!((&events[8]["time"], exported.len()), (&result["duration"], 9));
    let table = folder.read("cycle.csv");
    for (event, exported) in events.iter().zip(exported) {
        let time = exported["time"].as_f64().unwrap();
        assert!((time - event["time"].as_f64().unwrap()).abs() < 1e-3);
        let row = table.lines().find(|row| row.starts_with(&format!("{time},"))).unwrap();
        assert!(row.split(',').skip(8).all(|rate| rate == "0.0"), "{row}");
        assert_mentions(&folder.read("cycle.yaml"), &format!("to {time:.9} s"));
    }
    assert_eq!(result["certificate"]["torque_reserve"], 0.1);
}

#[test]
fn a_program_is_checked_in_any_format_and_from_any_time() {
    let (folder, task) = tended();
    let result = folder.json("cycle.json");
    for file in ["cycle.json", "cycle.yaml", "cycle.csv"] {
        folder.run(&format!("check tending.toml {file}"), 0);
    }
    // Standing with the part in the chuck, on the way out of it, beyond that, and after the end.
    let gripped = result["events"][3]["time"].as_f64().unwrap();
    for later in [-0.1, 0.05, 0.6, 100.0] {
        folder.run(&format!("check tending.toml cycle.yaml --from {}", gripped + later), 0);
    }
    let fingers_only = json!([["part", "panda_leftfinger"], ["part", "panda_rightfinger"]]);
    let strict = changed(&task, "/steps/0/goal/touch", fingers_only);
    let verdict = check(&folder, strict.clone(), &format!("cycle.json --from {}", gripped + 0.02), 1);
    assert_mentions(&verdict, "steps[2] (goal): at ");
    assert_mentions(&verdict, "`part` and `chuck`");
    check(&folder, strict, &format!("cycle.json --from {}", gripped + 0.6), 0);

    for (pointer, value, expected) in [
        ("/steps/1/dwell", json!(0.5), "steps[1] (dwell): the robot must stand still until"),
        (
            "/steps/0/goal/position",
            json!([0.74, 0.09, 0.46]),
            "steps[0] (goal): after 0.000 s, the robot never",
        ),
        ("/steps/2/goal/approach", json!([0.05, 0.02, 0]), "off its straight line"),
        ("/steps/4/speed_scale", json!(0.5), "steps[4] (goal): at "),
        ("/steps/4/duration", json!(9), "its `duration` is 9 s"),
        ("/scene/objects/11/mass", json!(30), "steps[1] (attach): gravity alone"),
    ] {
        assert_mentions(&check(&folder, changed(&task, pointer, value), "cycle.yaml", 1), expected);
    }
}

#[test]
fn a_failing_step_is_named_and_nothing_is_exported() {
    let (folder, task) = tended();
    for (pointer, value, status, expected) in [
        ("/steps/2/goal/position", json!([0.1, -2.0, 0.3]), 1, "steps[2] (goal)"),
        ("/steps/3/detach", json!("chuck"), 2, "steps[3] (detach): the robot does not hold `chuck`"),
        ("/steps/1/attach", json!({ "object": "part", "link": "paw" }), 2, "steps[1] (attach)"),
        ("/steps/4/goal", json!("stop"), 2, "steps[4] (goal): a stop cannot be a step"),
        ("/steps/4/goal", json!({ "joints": "redy" }), 2, "steps[4]: goal: unknown SRDF state"),
    ] {
        let result = folder.answer("plan --out cycle.yaml", changed(&task, pointer, value), status);
        assert_mentions(result["reason"].as_str().unwrap(), expected);
        assert!(result.get("events").is_none() && !folder.listing().contains(&"cycle.yaml".into()));
    }
    assert_mentions(&folder.run("plan tending.toml --path-only", 2).0, "needs a timed trajectory");
    assert_mentions(&folder.run("ik tending.toml", 2).0, "ik takes no `steps`");
}

#[test]
fn steps_have_their_own_terms_or_else_the_tasks() {
    let folder = Folder::new();
    let steps = json!([
        { "dwell": 0.25 },
        { "goal": { "joints": [-0.5, 0] }, "duration": 3, "dwell": 0.5 },
        { "goal": { "joints": [-1, 0] } },
        { "goal": { "joints": [-1, 0] } },
        { "goal": [{ "joints": [-2.5, 0] }, { "joints": [-0.5, 0] }], "speed_scale": 1 },
    ]);
    let task = crate::task_with(json!({ "goal": null, "steps": steps, "speed_scale": 0.25 }));
    let events = folder.answer("plan --out cycle.csv", task, 0)["events"].clone();
    let taken =
        |index: usize| events[index]["time"].as_f64().unwrap() - events[index]["start"].as_f64().unwrap();
    assert!((taken(1) - 3.0).abs() < 1e-9 && taken(3) > 1.8 * taken(5), "{events}");
    assert_eq!(events[5]["goal_index"], 1);
    folder.run("check task.json result.json", 0);
    folder.run("check task.json cycle.csv", 0);
    folder.run("plan task.json --out even.csv --rate 100", 0);
}

//! `elbowroom adapt`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task, task_with};

/// Four seconds of a swing in which the elbow folds, in numbers that every spelling keeps exact.
fn rows() -> Vec<[f64; 3]> {
    let row = |step: u8| {
        let share = f64::from(step) / 32.0;
        let progress = share * share * (3.0 - 2.0 * share);
        [4.0 * share, 2.0 * progress - 1.0, 6.0 * progress * (1.0 - progress)]
    };
    (0..=32).map(row).collect()
}

fn table(header: &str, row: impl Fn([f64; 3]) -> String) -> String {
    rows().into_iter().fold(header.into(), |text, values| text + &row(values) + "\n")
}

fn taught(demonstration: Value) -> Value {
    task_with(json!({ "demonstration": demonstration }))
}

#[test]
fn the_example_goes_around_its_jar_and_its_export_passes_a_check() {
    let folder = Folder::new();
    assert_mentions(&folder.run("example wipe", 0).0, "elbowroom adapt");
    assert_mentions(&folder.run("adapt wipe.toml --out result.json --out move.yaml", 0).0, "deviation");
    let result = folder.json("result.json");
    assert!(result["iterations"].as_u64().unwrap() > 0 && result["rerouted"] == false);
    assert!(result["energy_before"].as_f64().unwrap() > 0.0 && result["deviation"].as_f64().unwrap() > 0.01);
    folder.run("check wipe.toml move.yaml", 0);
    // The recording is an input.
    let recording = folder.read("wipe.csv");
    folder.run("adapt wipe.toml --out wipe.csv", 2);
    assert_eq!(folder.read("wipe.csv"), recording);
}

#[test]
fn recordings_as_people_save_them_give_the_same_motion() {
    let folder = Folder::new();
    let clean = folder.answer("adapt", taught(json!(rows())), 0);
    for text in [
        table("", |[t, a, b]| format!("{t},{a},{b}")),
        table("Take 3\nElbow;Shoulder;Time (s)\n", |[t, a, b]| format!("{b};{a};{t}").replace('.', ",")),
        table("timestamp\tq0\tq1\n", |[t, a, b]| format!("{}\t{a}\t{b}", t + 1.8e9)),
        table("t,shoulder,elbow,elbow.effort,grip\n", |[t, a, b]| format!("{t},{a},{b},3,0.04")),
    ] {
        folder.write("taught.csv", &text);
        assert_eq!(
            folder.answer("adapt", taught(json!("taught.csv")), 0)["spline"],
            clean["spline"],
            "{text}"
        );
    }
}

#[test]
fn a_bad_recording_names_its_row_or_its_line() {
    let folder = Folder::new();
    let reason = |demonstration| folder.answer("adapt", taught(demonstration), 2)["reason"].to_string();
    let (mut backwards, mut short) = (rows(), json!(rows()));
    backwards[7][0] = 0.1;
    short[3] = json!([0.375, -0.9]);
    assert_mentions(&reason(json!(backwards)), "demonstration: row 7");
    assert_mentions(&reason(json!([rows(), backwards])), "demonstration[1]: row 7");
    assert_mentions(&reason(short), "row 3: there are 2 values");
    let clean = table("time,shoulder,elbow\n", |[t, a, b]| format!("{t},{a},{b}"));
    for (text, words) in [
        (clean.replace("\n0.875,", "\n0.1,"), "taught.csv: line 9"),
        (clean.replace("\n4,", "\n400,"), "taught.csv: line 34"),
        (clean.replace("2,0,1.5", "2,0"), "line 18"),
        (table("time,shoulder\n", |[t, a, _]| format!("{t},{a}")), "`elbow` is missing"),
        (table("shoulder,elbow\n", |[_, a, b]| format!("{a},{b}")), "`time`"),
    ] {
        folder.write("taught.csv", text);
        assert_mentions(&reason(json!("taught.csv")), words);
    }
}

#[test]
fn an_earlier_result_can_be_the_demonstration_and_is_kept() {
    let folder = Folder::new();
    folder.run("plan task.json --out earlier.json --out earlier.yaml", 0);
    let earlier = folder.read("earlier.json");
    let result = folder.answer("adapt", taught(json!(["earlier.json", "earlier.yaml"])), 0);
    assert!(result["demonstration_index"].as_u64().unwrap() < 2);
    folder.run("adapt task.json --out earlier.json", 2);
    assert_eq!(folder.read("earlier.json"), earlier);
}

#[test]
fn a_demonstration_is_never_ignored_and_mistakes_are_named() {
    let folder = Folder::new();
    let with = |key: &str, value| task_with(json!({ "demonstration": rows(), key: value }));
    for (command, task, words) in [
        ("plan", taught(json!(rows())), "elbowroom adapt"),
        ("adapt", task(), "no `demonstration`"),
        ("adapt", task_with(json!({ "adapt": {} })), "needs a `demonstration`"),
        ("adapt", with("duration", json!(5)), "`adapt` table"),
        ("adapt", with("goal", json!([{ "joints": [1, 0] }])), "not a list"),
        ("adapt", with("adapt", json!({ "minimize": "enrgy" })), "did you mean `energy`"),
        ("adapt", taught(json!([0, 1, 2])), "row 0 is not a list"),
    ] {
        assert_mentions(folder.answer(command, task, 2)["reason"].as_str().unwrap(), words);
    }
}

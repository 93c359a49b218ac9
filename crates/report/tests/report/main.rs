//! What a page holds, and how it behaves in a browser.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod failures;
mod jobs;
mod sizes;

use std::sync::OnceLock;

use base64::Engine;
use planner::files::{Answer, Example, Job, Overrides, Runner, Trajectories, shelf_scene};
use planner::{Cell, Evidence, Robot};
use report::Entry;
use serde_json::{Value, json};
use tasks::{Format, Record};

const HOME: [f64; 7] = [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785];
/// A name that would run a script, or end the page's data, if it were ever read as HTML.
const MARKUP: &str = "</script><img src=x onerror='window.wasRun=1'><b>@@data@@<!--";

fn shelf() -> Cell {
    static CELL: OnceLock<Cell> = OnceLock::new();
    CELL.get_or_init(|| Cell::new(Robot::built_in("panda").unwrap(), shelf_scene())).clone()
}

fn answer(job: Job, record: &Record) -> (Answer, Entry) {
    let (answer, evidence) = Evidence::gather(|| Runner::new(job, Overrides::default()).answer(record));
    (answer.clone(), Entry::of_answer(answer, evidence))
}

fn example(name: &str) -> (Answer, Entry) {
    let example = Example::named(name).unwrap();
    answer(example.job(), &example.unpack().unwrap().record)
}

/// An answer as it is read back from its file.
fn saved(answer: &Answer) -> (tempfile::TempDir, Trajectories) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.json");
    std::fs::write(&path, serde_json::to_vec(answer).unwrap()).unwrap();
    (folder, Trajectories::open(&[path], |_| {}))
}

fn record(task: &Value) -> Record {
    Record::new("task", Format::Json, task.to_string())
}

/// A Panda turns away from a ball, unless the top-level keys of `changes` say otherwise.
fn task_with(changes: Value) -> Value {
    let mut task = json!({
        "robot": { "model": "panda" },
        "scene": { "objects": [{ "name": "ball", "sphere": 0.05, "position": [0.24, 0.24, 0.55] }] },
        "start": HOME,
        "goal": { "joints": turned(-1.0) },
    });
    task.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    task
}

fn turned(angle: f64) -> Vec<f64> {
    [&[angle], &HOME[1..]].concat()
}

fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The only task of an entry's page.
fn task_of(entry: &Entry) -> Value {
    data_of(&entry.html())["tasks"][0].take()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn floats(value: &Value) -> Vec<f64> {
    let bytes = |key| base64::engine::general_purpose::STANDARD.decode(value[key].as_str().unwrap()).unwrap();
    if value["f32"].is_null() {
        return bytes("f64").as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    }
    bytes("f32").as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
}

/// The parts of one of a clip's stages.
fn parts<'a>(data: &'a Value, stage: &Value) -> Vec<&'a Value> {
    let at = |table: &str, index: &Value| &data["world"][table][index.as_u64().unwrap() as usize];
    list(&at("stages", &stage["stage"])["parts"]).iter().map(|part| at("parts", part)).collect()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64], tolerance: f64) {
    let are_near = found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(are_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

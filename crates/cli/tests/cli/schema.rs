//! The JSON Schema.

use serde_json::{Value, json};

use crate::{Folder, task, task_with};

const COMMITTED: &str = include_str!("../../../../docs/task.schema.json");

#[test]
fn the_committed_schema_is_current() {
    let (printed, _) = Folder::new().run("schema", 0);
    assert!(printed.lines().eq(COMMITTED.lines()), "run `cargo run -- schema > docs/task.schema.json`");
}

#[test]
fn the_examples_validate_and_mistakes_do_not() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("task.json", serde_json::from_str(COMMITTED).unwrap()).unwrap();
    let schema = compiler.compile("task.json", &mut schemas).unwrap();
    let is_valid = |task: &Value| schemas.validate(task, schema).is_ok();

    let examples =
        planner::files::EXAMPLES.iter().map(|example| toml::from_str(&example.files()[0].1).unwrap());
    let list =
        json!({ "start": "ready", "robot": [{ "name": "a", "urdf": "a", "limits": { "effort": false } }] });
    for task in examples.chain([task(), task_with(list)]) {
        assert!(is_valid(&task), "{task}");
    }
    for mistake in [
        json!({ "strat": [0] }),
        json!({ "goal": { "position": [0, 0] } }),
        json!({ "robot": { "urdf": "a", "margin": -1 } }),
        json!({ "scene": { "objects": [{ "name": "a", "cylinder": [1, 2] }] } }),
    ] {
        assert!(!is_valid(&task_with(mistake.clone())), "{mistake}");
    }
}

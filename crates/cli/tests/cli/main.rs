//! The binary, from end to end.

mod adapt;
mod bad_input;
mod batches;
mod cells;
mod device;
mod exports;
mod follow;
mod frames;
mod jobs;
mod manual;
mod outputs;
mod pareto;
mod programs;
mod reports;
mod robot_files;
mod schema;
mod terms;
mod tooling;

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Two links of 0.5 m in the horizontal plane. The second is a mesh.
const URDF: &str = r#"<robot name="planar">
  <link name="base"/>
  <link name="upper">
    <collision><origin xyz="0.25 0 0"/><geometry><box size="0.5 0.04 0.04"/></geometry></collision>
  </link>
  <link name="fore"><collision><geometry><mesh filename="fore.obj"/></geometry></collision></link>
  <link name="tip"/>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="2" effort="10"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz="0.5 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="2" effort="10"/>
  </joint>
  <joint name="mount" type="fixed"><parent link="fore"/><child link="tip"/><origin xyz="0.5 0 0"/></joint>
</robot>"#;

const MESH: &str =
    "v 0 -0.02 -0.02\nv 0 0.02 -0.02\nv 0 0 0.02\nv 0.5 0 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

/// A task in which the arm must fold to pass a post.
fn task() -> Value {
    json!({
        "name": "swing",
        "robot": "arm/robot.toml",
        "scene": { "objects": [{ "name": "post", "sphere": 0.05, "position": [0.9, 0, 0] }] },
        "start": [-1.0, 0.0],
        "goal": { "joints": [1.0, 0.0] },
    })
}

/// The usual task, with the top-level keys of `changes` in place of its own.
fn task_with(changes: Value) -> Value {
    let mut task = task();
    task.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    task
}

/// A working folder with the planar arm in `arm/` and the usual task in `task.json`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.0.path().join("arm")).unwrap();
        folder.write("arm/arm.urdf", URDF);
        folder.write("arm/fore.obj", MESH);
        folder.write("arm/robot.toml", "urdf = 'arm.urdf'\nlimits.acceleration = 5");
        folder.write("task.json", task());
        folder
    }

    fn write(&self, name: &str, contents: impl ToString) {
        fs::write(self.0.path().join(name), contents.to_string()).unwrap();
    }

    fn write_lines(&self, name: &str, lines: impl IntoIterator<Item = impl ToString>) {
        self.write(name, lines.into_iter().map(|line| line.to_string() + "\n").collect::<String>());
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn json_lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The names in the folder itself, sorted.
    fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_elbowroom"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs the binary, checks its exit status, and returns its standard output and standard error.
    #[track_caller]
    fn run(&self, arguments: &str, expected_status: i32) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(status.code(), Some(expected_status), "{arguments}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    /// The result of one task under `command`.
    #[track_caller]
    fn answer(&self, command: &str, task: Value, expected_status: i32) -> Value {
        self.write("task.json", task);
        self.run(&format!("{command} task.json --out result.json"), expected_status);
        self.json("result.json")
    }
}

#[track_caller]
fn assert_mentions(text: &str, expected: &str) {
    assert!(text.contains(expected), "`{expected}` is not in: {text}");
}

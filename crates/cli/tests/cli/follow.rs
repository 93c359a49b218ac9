//! `elbowroom follow`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions, task};

fn seam(points: Value) -> Value {
    json!({ "robot": "arm/robot.toml", "follow": { "link": "tip", "points": points, "tolerance": 0.001, "speed": 0.1 } })
}

#[test]
fn follows_points_from_a_file_and_exports_them() {
    let folder = Folder::new();
    folder.write("seam.csv", "x,y,z\n0.7,-0.2,0\n0.7,0.2,0\n");
    let result = folder.answer("follow", seam(json!("seam.csv")), 0);
    let [begin, end] = [0, 1].map(|end| result["process_window"][end].as_f64().unwrap());
    assert!((end - begin - 4.0).abs() < 1e-9 && result["path_error"].as_f64().unwrap() <= 0.001);
    folder.run("follow task.json --out seam.yaml", 0);
    assert_mentions(&folder.read("seam.yaml"), "time_from_start");
    // The points are an input.
    folder.run("follow task.json --out seam.csv", 2);
    assert_mentions(&folder.read("seam.csv"), "x,y,z");
}

#[test]
fn a_path_is_never_ignored_and_mistakes_are_named() {
    let (folder, line) = (Folder::new(), seam(json!([[0.7, -0.2, 0], [0.7, 0.2, 0]])));
    folder.write("bad.csv", "0.7,0,0\n0.7,one,0\n");
    let mut coned = line.clone();
    coned["follow"]["cone"] = json!(0.1);
    for (command, task, words) in [
        ("plan", line.clone(), "elbowroom follow"),
        ("follow", task(), "no `follow`"),
        ("follow", seam(json!("bad.csv")), "line 2"),
        ("follow", coned, "needs `directions`"),
    ] {
        assert_mentions(folder.answer(command, task, 2)["reason"].as_str().unwrap(), words);
    }
    folder.answer("follow", line, 0);
    assert_mentions(&folder.run("check task.json result.json", 2).0, "`follow`");
}

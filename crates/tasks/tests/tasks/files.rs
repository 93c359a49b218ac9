//! Files on disk, and batches.

use std::fs;

use tasks::{Description, MAX_BYTES, Records, RobotSpec, Robots, SceneSpec, Source};

const GOOD: &[u8] = br#"{"name": "good", "robot": "arm/robot.toml", "goal": {"joints": [0]}}"#;

#[test]
fn a_bad_line_does_not_stop_a_batch() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("batch.JSONL");
    let (long, misspelt) = (vec![b' '; MAX_BYTES + 100], br#"{"gaol": 1, "name": "late"}"#);
    let lines: [&[u8]; 8] = [b"\xef\xbb\xbf", GOOD, b"{\"na", b" \t", b"\"\xff\"", &long, misspelt, GOOD];
    fs::write(&path, lines.join(&b"\r\n"[..])).unwrap();

    let records: Vec<_> = Records::open(&path).collect();
    let lines: Vec<_> = records.iter().map(|record| record.origin().line.unwrap()).collect();
    assert_eq!(lines, [2, 3, 5, 6, 7, 8]);
    assert_eq!(records[0].parse().unwrap().robot, Some(Source::File(folder.path().join("arm/robot.toml"))));
    for (record, expected) in
        records[1..].iter().zip(["JSONL:3: ", ":5: not UTF-8", ":6: larger than", ":7: gaol: unknown key"])
    {
        let error = record.parse().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(records[4].name().as_deref(), Some("late"));
    assert_eq!(records[5].parse(), records[0].parse());
}

#[test]
fn an_unusable_file_is_one_refused_record() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("task.txt"), GOOD).unwrap();
    fs::write(folder.path().join("huge.json"), vec![b' '; MAX_BYTES + 1]).unwrap();
    fs::create_dir(folder.path().join("folder.jsonl")).unwrap();
    for (name, expected) in [
        ("missing.toml", "cannot be read"),
        ("missing.jsonl", "cannot be read"),
        ("folder.jsonl", "cannot be read"),
        ("task.txt", "must end in .toml"),
        ("huge.json", "16 MiB"),
    ] {
        let errors: Vec<_> = Records::open(folder.path().join(name))
            .map(|record| record.parse().unwrap_err().to_string())
            .collect();
        assert!(
            matches!(&errors[..], [error] if error.contains(name) && error.contains(expected)),
            "{errors:?}"
        );
    }
}

#[test]
fn robot_and_scene_files_hold_the_tables_keys() {
    let folder = tempfile::tempdir().unwrap();
    let (robot, scene) = (folder.path().join("robot.YML"), folder.path().join("scene.toml"));
    fs::write(&robot, "urdf: urdf/arm.urdf").unwrap();
    fs::write(&scene, "[[objects]]\nname = 'ball'\nsphere = 0.1").unwrap();
    assert_eq!(
        Robots::read(robot).unwrap(),
        Source::Inline(Robots(vec![RobotSpec::new(Description::Urdf(folder.path().join("urdf/arm.urdf")))]))
    );
    assert_eq!(SceneSpec::read(scene).unwrap().objects[0].name, "ball");
}

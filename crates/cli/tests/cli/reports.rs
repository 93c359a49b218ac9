//! `--report`, and shell completions.

use super::*;

/// The status of each task that a page can show.
fn statuses(folder: &Folder, name: &str) -> Vec<String> {
    let page = folder.read(name);
    let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    data["tasks"].as_array().unwrap().iter().map(|task| task["status"].as_str().unwrap().into()).collect()
}

#[test]
fn each_command_writes_a_page_and_says_where() {
    let folder = Folder::new();
    folder.write("pose.json", task_with(json!({ "goal": { "position": [0, 0.8, 0], "link": "tip" } })));
    for command in [
        "plan task.json --out result.json",
        "plan task.json --path-only",
        "ik pose.json",
        "check task.json result.json",
        "inspect arm/robot.toml",
        "frames build task.json --lessons 10 --out arm/a.frames",
        "frames update arm/a.frames task.json --out arm/b.frames",
    ] {
        let (said, _) = folder.run(&format!("{command} --report page.html"), 0);
        assert!(said.trim_end().ends_with("page.html"), "{said}");
        assert_eq!(statuses(&folder, "page.html"), ["ok"], "{command}");
    }
    assert_eq!(folder.listing(), ["arm", "page.html", "pose.json", "result.json", "task.json"]);
}

#[test]
fn a_batch_has_its_failures_first() {
    let folder = Folder::new();
    folder.write_lines("tasks.jsonl", [task(), task_with(json!({ "start": [0, 0] })), json!("no task")]);
    folder.run("plan tasks.jsonl --report page.html", 2);
    assert_eq!(statuses(&folder, "page.html"), ["invalid", "ok"]);
}

#[test]
fn a_failed_run_leaves_no_earlier_page() {
    let folder = Folder::new();
    folder.write("blocked.json", task_with(json!({ "start": [0, 0] })));
    folder.run("plan task.json --report page.html", 0);
    let earlier = folder.read("page.html");
    folder.run("plan blocked.json --report page.html", 2);
    assert_eq!(statuses(&folder, "page.html"), ["invalid"]);
    for arguments in [
        "plan task.json --report page.html --threads 0",
        "plan task.json --report=page.html --bogus",
        "plan task.json --out result.txt --report page.html",
        "inspect missing.urdf --report page.html",
        "frames update missing.frames task.json --out new.frames --report page.html",
    ] {
        folder.write("page.html", &earlier);
        folder.run(arguments, 2);
        assert_eq!(folder.listing(), ["arm", "blocked.json", "task.json"], "{arguments}");
    }
}

#[test]
fn a_page_replaces_no_input() {
    let folder = Folder::new();
    folder.write("arm/arm.html", URDF);
    folder.write("arm/robot.toml", "urdf = 'arm.html'\nlimits.acceleration = 5");
    for command in ["plan task.json", "inspect arm/robot.toml", "inspect arm/arm.html"] {
        assert_mentions(&folder.run(&format!("{command} --report arm/arm.html"), 2).1, "is an input");
        assert_eq!(folder.read("arm/arm.html"), URDF);
    }
    assert_mentions(&folder.run("plan task.json --report page.json", 2).1, "must end in .html");
}

#[test]
fn a_demo_writes_its_page_but_over_no_other_file() {
    let folder = Folder::new();
    assert_mentions(&folder.run("demo", 0).0, "panda-demo.html");
    assert_eq!(statuses(&folder, "panda-demo.html"), ["ok"]);
    folder.write("panda-demo.html", "mine");
    let said = folder.command("demo").env("TMPDIR", folder.0.path()).output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap();
    assert_eq!(statuses(&folder, said.trim_end().rsplit_once("report: ").unwrap().1), ["ok"]);
    assert_eq!(folder.read("panda-demo.html"), "mine");
}

#[test]
fn completions_know_the_commands() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let (script, _) = folder.run(&format!("completions {shell}"), 0);
        ["pareto", "report"].iter().for_each(|word| assert_mentions(&script, word));
    }
    assert_mentions(&folder.run("completions dos", 2).1, "bash");
}

//! The manual's examples run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::Folder;

/// How the commands that are not run here begin, and why each is not.
const NOT_RUN_HERE: [(&str, &str); 8] = [
    ("cargo xtask ", "they take minutes, so xtask's own test only parses them"),
    ("cargo install ", "`cargo xtask install` installs the command"),
    ("pip install ", "`cargo xtask install` installs the package, and `.ci/run` the tools"),
    ("maturin develop ", "it needs a virtual environment; `cargo xtask install` builds with maturin"),
    ("cargo test ", "it is the tests"),
    ("pytest ", "it is the tests"),
    ("sudo apt-get install ", "it changes the machine; `.ci/run` installs the same package"),
    ("elbowroom ik poses.jsonl --device gpu ", "it needs a driver; the `on_device` tests run such a batch"),
];

/// What the manual takes to be the reader's own, besides the arm of every [`Folder`].
const READERS_FILES: [(&str, &str); 4] = [
    ("arm/joint_limits.yaml", "joint_limits: { elbow: { has_velocity_limits: true, max_velocity: 1.5 } }"),
    (
        "cell.pcd",
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\n\
         VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA ascii\n-0.5 0 1.4\n-0.5 0.01 1.4\n",
    ),
    (
        "scene0001.yaml",
        "world:
  collision_objects:
    - { id: post, primitives: [{ type: sphere, dimensions: [0.05] }], primitive_poses: [{ position: [0.9, 0, 0] }] }",
    ),
    (
        "request0001.yaml",
        "start_state: { joint_state: { name: [shoulder, elbow], position: [-1, 0] } }
goal_constraints:
  - joint_constraints: [{ joint_name: shoulder, position: 1 }]",
    ),
];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

#[derive(Default)]
struct Page {
    path: PathBuf,
    /// Each block's language, which is empty if it has none, and its text.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn all() -> Vec<Self> {
        let readmes = entries("crates").map(|folder| folder.join("README.md"));
        let paths = entries(".").chain(entries("docs")).chain(readmes);
        let is_page = |path: &PathBuf| path.extension().is_some_and(|end| end == "md") && path.exists();
        paths.filter(is_page).map(|path| Self::read(&path)).collect()
    }

    fn read(path: &Path) -> Self {
        let source = fs::read_to_string(path).unwrap();
        let (mut page, mut lines) = (Self { path: path.into(), ..Self::default() }, source.lines());
        let mut is_new_paragraph = true;
        while let Some(line) = lines.next() {
            if line.contains("```") || line.contains("~~~") {
                // The tests of Python's and xtask's examples find only this form of fence.
                let language = line.strip_prefix("```").unwrap_or(line);
                let inside = lines.by_ref().take_while(|line| line.trim() != "```");
                page.blocks.push((language.into(), inside.flat_map(|line| [line, "\n"]).collect()));
            } else if is_new_paragraph && (line.starts_with("    ") || line.starts_with('\t')) {
                page.blocks.push((String::new(), line.into()));
            } else if line.starts_with('#') {
                page.anchors.push(anchor(line.trim_start_matches('#').trim()));
            }
            page.links
                .extend(line.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.into())));
            is_new_paragraph = line.trim().is_empty() || line.starts_with('#');
        }
        page
    }

    fn is_doc_test(&self) -> bool {
        entries("crates").map(|folder| folder.join("src")).any(|source| {
            let root = fs::read_to_string(source.join("lib.rs")).unwrap_or_default();
            let mut included =
                root.split("doc = include_str!(\"").skip(1).filter_map(|rest| rest.split('"').next());
            included.any(|path| same_file::is_same_file(source.join(path), &self.path).unwrap_or(false))
        })
    }

    /// Writes its files and runs its commands, in order, and returns what is wrong.
    fn run(&self) -> Result<(), String> {
        let folder = Folder::new();
        READERS_FILES.iter().for_each(|(name, text)| folder.write(name, text));
        let mut unused = Vec::new();
        for (language, text) in &self.blocks {
            match language.as_str() {
                "sh" => {
                    for line in text.replace("\\\n", " ").lines() {
                        mark_used(&mut unused, run_line(&folder, line)?);
                    }
                }
                "toml" | "yaml" | "xml" => {
                    let mut comment = text.lines().next().unwrap_or_default().split_whitespace();
                    let name = comment.nth(1).filter(|name| name.contains('.'));
                    let name = name.ok_or(format!("no comment names this file:\n{text}"))?;
                    folder.write(name, text);
                    unused.push((name, text.as_str()));
                }
                "rust" if self.is_doc_test() => {}
                // `crates/python/tests/test_docs.py` runs these, on every page.
                "python" => {}
                _ => return Err(format!("no test runs this block of `{language}`:\n{text}")),
            }
        }
        unused.first().map_or(Ok(()), |(name, _)| Err(format!("no command uses {name}")))
    }
}

/// A heading's anchor, as GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}

/// Drops the files that `text` names, and those that they name.
fn mark_used(unused: &mut Vec<(&str, &str)>, text: &str) {
    let is_named = |name: &str| text.split([' ', '"']).any(|word| word == name);
    let used: Vec<_> = unused.extract_if(.., |(name, _)| is_named(name)).collect();
    used.iter().for_each(|(_, text)| mark_used(unused, text));
}

/// Runs one line of a shell block, and returns the arguments that it was run with.
fn run_line<'a>(folder: &Folder, line: &'a str) -> Result<&'a str, String> {
    let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
    // Variables may be set before an excused command, but no other command may share its line.
    let sets_variable = command.split(' ').next().is_some_and(|word| word.contains('='));
    let is_excused = !command.contains([';', '&', '|'])
        && NOT_RUN_HERE
            .iter()
            .any(|(start, _)| command.starts_with(start) || sets_variable && command.contains(start));
    if is_excused || command.is_empty() {
        return Ok("");
    }
    let arguments = command.strip_prefix("elbowroom ").or(command.strip_prefix("cargo run --release -- "));
    let arguments = arguments.ok_or(format!("no test runs `{line}`"))?;
    let status = comment.strip_prefix("exit status ").map_or(0, |rest| rest[..1].parse().unwrap());
    let output = folder.command(arguments).output().unwrap();
    if output.status.code() == Some(status) {
        return Ok(arguments);
    }
    let said = [output.stdout, output.stderr].concat();
    Err(format!("`{line}` ended with {}:\n{}", output.status, String::from_utf8_lossy(&said)))
}

#[test]
fn every_example_runs() {
    let pages = Page::all();
    assert!(pages.iter().flat_map(|page| &page.blocks).count() > 50);
    let fault = |page: &Page| page.run().err().map(|fault| format!("{}: {fault}", page.path.display()));
    let faults: Vec<_> = pages.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_example_cannot_escape() {
    let folder = Folder::new();
    for (text, words) in [
        ("```\nelbowroom schema\n```", "no test runs this block"),
        ("Run:\n\n    elbowroom schema\n", "no test runs this block"),
        ("```rust\nlet x = 1;\n```", "no test runs this block"),
        ("- A list:\n  ```python\n  1 / 0\n  ```", "no test runs this block"),
        ("```sh\npip install numpy && elbowroom plan missing.toml\n```", "no test runs `pip"),
        ("```sh\nmake\n```", "no test runs `make`"),
        ("```sh\nelbowroom plan missing.toml\n```", "ended with"),
        ("```toml\nseed = 1\n```", "no comment names"),
        ("```toml\n# idle.toml\nseed = 1\n```", "no command uses idle.toml"),
    ] {
        folder.write("page.md", text);
        crate::assert_mentions(&Page::read(&folder.0.path().join("page.md")).run().unwrap_err(), words);
    }
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_heading = || Page::read(&target).anchors.iter().any(|anchor| anchor == heading);
            if !(target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let links = Page::read(&repository().join("README.md")).links;
    for path in entries("docs").filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let link = format!("docs/{}", path.file_name().unwrap().display());
        assert!(links.contains(&link), "{link}");
    }
}

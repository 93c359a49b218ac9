//! The dependency rules of `docs/architecture.md`, as tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use crate::binary::SELECTION;
use crate::cargo;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// None for a normal one.
    kind: Option<String>,
}

impl Package {
    /// What the table calls it.
    fn folder(&self) -> &str {
        self.manifest_path.parent().unwrap().file_name().unwrap().to_str().unwrap()
    }

    /// With those of its tests, and the optional ones.
    fn direct(&self) -> BTreeSet<&str> {
        self.dependencies.iter().map(|dependency| dependency.name.as_str()).collect()
    }

    /// Those, and all that the workspace's crates among them bring along.
    fn reached<'a>(&'a self, packages: &'a [Package]) -> BTreeSet<&'a str> {
        let (mut found, mut count) = (self.direct(), 0);
        while found.len() > count {
            count = found.len();
            for package in packages {
                if found.contains(package.name.as_str()) {
                    let own = package.dependencies.iter().filter(|dependency| dependency.kind.is_none());
                    found.extend(own.map(|dependency| dependency.name.as_str()));
                }
            }
        }
        found
    }
}

fn ask_cargo(arguments: &[&str]) -> String {
    let output = cargo().args(arguments).arg("--locked").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn packages() -> Vec<Package> {
    serde_json::from_str::<Metadata>(&ask_cargo(&["metadata", "--no-deps", "--format-version=1"]))
        .unwrap()
        .packages
}

/// What each crate must not know, by its folder.
fn rules(page: &str) -> BTreeMap<&str, Vec<&str>> {
    let table = page.lines().skip_while(|line| !line.contains("| must not know |"));
    let rows = table.take_while(|line| line.starts_with('|')).skip(2);
    rows.map(|line| {
        let cells: Vec<_> = line.trim_matches('|').split('|').map(str::trim).collect();
        (cells[0].trim_matches('`'), cells[2].split(", ").filter(|&subject| subject != "-").collect())
    })
    .collect()
}

/// Every way in which the crates break a page's rules.
fn breaches(page: &str, packages: &[Package]) -> Vec<String> {
    const ROBOTS: [&str; 4] = ["kin", "hyperframes", "tasks", "planner"];
    const GEOMETRY: [&str; 6] = ["lanes", "kin", "curves", "solids", "hyperframes", "search"];
    // A solver is known by what it depends on, so that a new one cannot escape the rule by its row.
    let is_solver = |package: &&Package| {
        let reached = package.reached(packages);
        package.name != "testbed" && reached.contains("problem") && !reached.contains("kin")
    };
    let solvers: Vec<_> = packages.iter().filter(is_solver).map(|package| package.name.as_str()).collect();
    let (mut rules, mut found) = (rules(page), Vec::new());
    for package in packages {
        let name = package.folder();
        let Some(subjects) = rules.remove(name) else {
            found.push(format!("`{name}` has no row"));
            continue;
        };
        if is_solver(&package) && !(subjects.contains(&"robots") && subjects.contains(&"other solvers")) {
            found.push(format!("`{name}` is a solver, so it must not know \"robots, other solvers\""));
        }
        for subject in subjects {
            let reached = package.reached(packages);
            let (known, forbidden) = match subject {
                "robots" => (reached, ROBOTS.to_vec()),
                "collisions" => (reached, vec!["solids", "hyperframes", "parry3d-f64"]),
                "curves" => (reached, vec!["curves"]),
                "solvers" | "other solvers" => (reached, solvers.clone()),
                "optimizers" => (reached, [&solvers[..], &["problem", "argmin"]].concat()),
                "terminals" => (reached, vec!["clap", "indicatif", "tracing-subscriber"]),
                "Python" => (reached, vec!["pyo3", "numpy"]),
                // These are reached through `planner` alone.
                "algorithms" => (package.direct(), [&GEOMETRY[..], &solvers, &["problem", "gpu"]].concat()),
                _ => {
                    found.push(format!(
                        "`{name}` must not know \"{subject}\", which this test gives no meaning"
                    ));
                    continue;
                }
            };
            let known = forbidden.into_iter().filter(|other| known.contains(other));
            found.extend(
                known.map(|other| format!("`{name}` must not know {subject}, but depends on `{other}`")),
            );
        }
    }
    found.extend(rules.into_keys().map(|name| format!("`{name}` has a row, but is no crate")));
    found
}

const PAGE: &str = include_str!("../../docs/architecture.md");

#[test]
fn every_crate_has_a_row_and_keeps_to_it() {
    assert_eq!(breaches(PAGE, &packages()), [""; 0]);
}

#[test]
fn a_breach_is_found_even_through_another_crate() {
    for (from, to, expected) in [
        ("fgrad", "nsga2", "`fgrad` must not know other solvers, but depends on `nsga2`"),
        ("lanes", "kin", "`curves` must not know robots, but depends on `kin`"),
        ("cli", "curves", "`cli` must not know algorithms, but depends on `curves`"),
    ] {
        let mut packages = packages();
        let package = packages.iter_mut().find(|package| package.folder() == from).unwrap();
        package.dependencies.push(Dependency { name: to.into(), kind: None });
        assert!(breaches(PAGE, &packages).iter().any(|breach| breach == expected), "{expected}");
    }
    assert!(
        breaches(&PAGE.replace("| `kin` |", "| `kine` |"), &packages()).contains(&"`kin` has no row".into())
    );
}

/// Each package of a build, with its features.
fn built(selection: &[&str]) -> BTreeSet<String> {
    let tree = ["tree", "--edges=normal,build", "--prefix=none", "--format={p} [{f}]"];
    ask_cargo(&[&tree, selection].concat()).lines().map(|line| line.trim_end_matches(" (*)").into()).collect()
}

#[test]
fn only_the_gpu_feature_brings_wgpu() {
    let has_wgpu = |selection: &[&str]| built(selection).iter().any(|package| package.starts_with("wgpu "));
    assert!(!has_wgpu(&["-p", "elbowroom", "-p", "elbowroom-python"]));
    assert!(has_wgpu(&["-p", "elbowroom", "--features", "gpu"]));
}

#[test]
fn what_bench_builds_turns_on_no_feature_that_xtask_lacks() {
    let (alone, together) = (built(&["-p", "xtask"]), built(&SELECTION));
    let rebuilt: Vec<_> = alone.difference(&together).collect();
    assert!(
        rebuilt.is_empty(),
        "these would compile twice, so give them the features in xtask/Cargo.toml: {rebuilt:?}"
    );
}

//! Every form of a mesh's URI.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kin::resolve_mesh;
use tempfile::TempDir;

use crate::assert_refused;

/// A package `arm` in a folder of the given name, and the path of its one mesh.
fn package(folder: &str) -> (TempDir, PathBuf, PathBuf) {
    let workspace = tempfile::tempdir().unwrap();
    let package = workspace.path().canonicalize().unwrap().join(folder);
    for inner in ["urdf", "meshes"] {
        fs::create_dir_all(package.join(inner)).unwrap();
    }
    let mesh = package.join("meshes/a.STL");
    fs::write(&mesh, "").unwrap();
    (workspace, package, mesh)
}

const URI: &str = "package://arm/meshes/a.STL";

#[test]
fn every_form_is_found_from_the_urdfs_folder() {
    let (_workspace, package, mesh) = package("arm");
    for uri in [
        URI,
        "package:///arm/meshes/a.STL",
        "package://meshes/a.STL",
        "$(find arm)/meshes/a.STL",
        "file://$(find arm)/meshes/a.STL",
        "../meshes/a.STL",
        "file://../meshes/a.STL",
        mesh.to_str().unwrap(),
        &format!("file://{}", mesh.display()),
    ] {
        assert_eq!(resolve_mesh(uri, &package.join("urdf"), &[]).unwrap().canonicalize().unwrap(), mesh);
    }
}

#[test]
fn package_paths_hold_or_are_the_package_and_come_first() {
    let ((_one, near, _), (_other, far, mesh)) = (package("arm"), package("arm"));
    for path in [far.parent().unwrap(), &far] {
        assert_eq!(resolve_mesh(URI, &near, &[path.into()]).unwrap(), mesh);
    }
}

#[test]
fn a_renamed_package_is_known_by_its_manifest() {
    let (_workspace, package, mesh) = package("arm-main");
    assert_refused(resolve_mesh(URI, &package, &[]), &[URI, "package paths", "arm-main/arm/meshes/a.STL"]);
    fs::write(package.join("package.xml"), "<package><name> arm </name></package>").unwrap();
    assert_eq!(resolve_mesh(URI, &package.join("urdf"), &[]).unwrap(), mesh);
}

#[test]
fn other_uris_are_refused() {
    let resolve = |uri| resolve_mesh(uri, Path::new(""), &[]);
    assert_refused(resolve("model://arm/a.stl"), &["model://arm/a.stl", "package://"]);
    assert_refused(resolve("package://a.stl"), &["must name a package"]);
    assert_refused(resolve("absent.stl"), &["tried absent.stl"]);
}

/// Runs itself again in a child, since changing the environment is unsafe among threads.
#[test]
fn ros_variables_are_searched() {
    if let Some(expected) = env::var_os("KIN_EXPECTED_MESH") {
        return assert_eq!(resolve_mesh(URI, Path::new(""), &[]).unwrap(), PathBuf::from(expected));
    }
    let (_workspace, package, mesh) = package("share/arm");
    for (variable, levels) in [("ROS_PACKAGE_PATH", 1), ("AMENT_PREFIX_PATH", 2), ("CMAKE_PREFIX_PATH", 2)] {
        let paths = env::join_paths([Path::new("absent"), package.ancestors().nth(levels).unwrap()]).unwrap();
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg("ros_variables_are_searched").env("KIN_EXPECTED_MESH", &mesh).env(variable, paths);
        let report = String::from_utf8(child.output().unwrap().stdout).unwrap();
        assert!(report.contains("ok. 1 passed"), "{variable}: {report}");
    }
}

//! Finding the file that a mesh's URI names, and the folder of a package.

use std::collections::HashSet;
use std::env;
use std::path::{self, Path, PathBuf};

use crate::Error;

pub(crate) const ADD_PACKAGE: &str = "add the folder that holds its package to the package paths";

/// The file for a mesh of a URDF that lies in `folder`.
///
/// - `package://NAME/REST`, and `$(find NAME)/REST` with or without `file://`, are looked for in
///   `package_paths`, then in `folder` and its ancestors, then in `ROS_PACKAGE_PATH`, then in the `share`
///   folders of `AMENT_PREFIX_PATH` and `CMAKE_PREFIX_PATH`. Each of these may hold the package, or be it:
///   by its own name, or by the name in its `package.xml`.
/// - Any other `file://` URI, and a plain path, is absolute or relative to `folder`.
pub fn resolve_mesh(uri: &str, folder: &Path, package_paths: &[PathBuf]) -> Result<PathBuf, Error> {
    let refusal = |advice, tried| Error::Mesh { uri: uri.into(), advice, tried };
    let path = uri.strip_prefix("file://").unwrap_or(uri);
    let package = if let Some(rest) = uri.strip_prefix("package://") {
        Some(rest.trim_start_matches('/').split_once('/'))
    } else {
        path.strip_prefix("$(find ").map(|rest| rest.split_once(')'))
    };
    let (candidates, advice) = match package {
        Some(Some((name, rest))) => {
            (in_package(name.trim(), rest.trim_start_matches('/'), folder, package_paths), ADD_PACKAGE)
        }
        Some(None) => return Err(refusal("it must name a package, and then a file within it", Vec::new())),
        None if path.contains("://") => {
            return Err(refusal("only paths, file:// and package:// are read", Vec::new()));
        }
        None => (vec![folder.join(path)], "there is no such file"),
    };
    match candidates.iter().find(|candidate| candidate.is_file()) {
        Some(file) => Ok(file.clone()),
        None => Err(refusal(advice, candidates)),
    }
}

/// The folder of a package, looked for as in [`resolve_mesh`]. One with a `package.xml` comes first.
pub fn find_package(name: &str, folder: &Path, package_paths: &[PathBuf]) -> Result<PathBuf, Error> {
    let tried = in_package(name, "", folder, package_paths);
    let declared = tried.iter().find(|candidate| declares(candidate, name));
    match declared.or_else(|| tried.iter().find(|candidate| candidate.is_dir())) {
        Some(found) => Ok(found.components().collect()),
        None => Err(Error::Package { name: name.into(), tried }),
    }
}

/// Where `rest` might be in the package `name`, best first.
fn in_package(name: &str, rest: &str, folder: &Path, package_paths: &[PathBuf]) -> Vec<PathBuf> {
    let variable = |key| -> Vec<PathBuf> {
        let value = env::var_os(key).unwrap_or_default();
        env::split_paths(&value).filter(|path| !path.as_os_str().is_empty()).collect()
    };
    // Joining "." turns the empty parent of a bare file name into the working directory.
    let folder = folder.join(".");
    let spellings = [folder.canonicalize(), path::absolute(&folder)];
    let ancestors = spellings.iter().flatten().flat_map(|folder| folder.ancestors()).map(Path::to_path_buf);
    let prefixes = ["AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"].into_iter().flat_map(variable);
    let roots = (package_paths.iter().cloned())
        .chain(ancestors)
        .chain(variable("ROS_PACKAGE_PATH"))
        .chain(prefixes.map(|prefix| prefix.join("share")));

    let mut seen = HashSet::new();
    roots
        .flat_map(|root| [Some(root.join(name).join(rest)), is_package(&root, name).then(|| root.join(rest))])
        .flatten()
        .filter(|candidate| seen.insert(candidate.clone()))
        .collect()
}

fn is_package(folder: &Path, name: &str) -> bool {
    folder.ends_with(name) || declares(folder, name)
}

fn declares(folder: &Path, name: &str) -> bool {
    let declared = |text: &str| {
        let manifest = crate::xml::parse(text)?;
        let element = manifest.root_element().children().find(|child| child.has_tag_name("name"));
        Ok(element.and_then(|element| element.text()).map(|text| text.trim().to_owned()))
    };
    crate::xml::load(&folder.join("package.xml"), declared).is_ok_and(|found| found.as_deref() == Some(name))
}

//! The solids of a URDF's links, with their meshes read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperframes::{Link, Mesh, Shape};
use kin::{Geometry, Model};
use rayon::prelude::*;

use super::{OnInput, invalid_at};
use crate::Failure;

/// A mesh as a URDF names it: its URI, and the bits of its scale.
type MeshKey<'a> = (&'a str, [u64; 3]);

/// Where to look for meshes.
pub(super) struct MeshSearch<'a> {
    /// That of the file that names them.
    pub(super) folder: &'a Path,
    pub(super) package_paths: &'a [PathBuf],
    pub(super) on_input: &'a OnInput,
}

/// The links that have collision geometry.
pub(super) fn links(
    model: &Model,
    search: &MeshSearch,
    warnings: &mut Vec<String>,
) -> Result<Vec<Link>, Failure> {
    let meshes = read_meshes(model, search, warnings)?;
    let shape = |geometry: &Geometry| match *geometry {
        Geometry::Box { size } => Shape::Box { lengths: size.into() },
        Geometry::Sphere { radius } => Shape::Sphere { radius },
        Geometry::Cylinder { radius, length } => Shape::Cylinder { radius, length },
        Geometry::Capsule { radius, length } => Shape::Capsule { radius, length },
        Geometry::Mesh { ref uri, scale } => Shape::Mesh(meshes[&key(uri, scale.into())].clone()),
    };
    let link = |link: &kin::Link| Link {
        name: link.name.clone(),
        robot: 0,
        solids: link.collisions.iter().map(|solid| (shape(&solid.geometry), solid.origin.into())).collect(),
    };
    Ok(model.links.iter().filter(|link| !link.collisions.is_empty()).map(link).collect())
}

fn key(uri: &str, scale: [f64; 3]) -> MeshKey<'_> {
    (uri, scale.map(f64::to_bits))
}

/// Reads each mesh once for each scale, in parallel. Of several faults, the file's first is reported.
fn read_meshes<'a>(
    model: &'a Model,
    search: &MeshSearch,
    warnings: &mut Vec<String>,
) -> Result<HashMap<MeshKey<'a>, Arc<Mesh>>, Failure> {
    let mut seen = std::collections::HashSet::new();
    let wanted: Vec<(&str, &str, [f64; 3])> = (model.links.iter())
        .flat_map(|link| link.collisions.iter().map(move |solid| (link, &solid.geometry)))
        .filter_map(|(link, geometry)| match geometry {
            Geometry::Mesh { uri, scale } => Some((link.name.as_str(), uri.as_str(), (*scale).into())),
            _ => None,
        })
        .filter(|&(_, uri, scale)| seen.insert(key(uri, scale)))
        .collect();
    let read: Vec<_> = wanted.par_iter().map(|&(_, uri, scale)| search.read(uri, scale)).collect();

    let mut meshes = HashMap::new();
    for ((link, uri, scale), mesh) in wanted.into_iter().zip(read) {
        let mesh = mesh.map_err(invalid_at(format_args!("link `{link}`")))?;
        warnings.extend(mesh.warnings().iter().map(|warning| format!("link `{link}`: {warning}")));
        meshes.insert(key(uri, scale), Arc::new(mesh));
    }
    Ok(meshes)
}

impl MeshSearch<'_> {
    pub(super) fn read(
        &self,
        uri: &str,
        scale: [f64; 3],
    ) -> Result<Mesh, Box<dyn std::error::Error + Send + Sync>> {
        let path = kin::resolve_mesh(uri, self.folder, self.package_paths)?;
        (self.on_input)(&path);
        Ok(Mesh::from_file(&path, scale)?)
    }
}

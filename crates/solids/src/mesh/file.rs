//! Reading mesh files. mesh-loader parses STL and OBJ, once rid of what it would skip or misread.

use std::ops::RangeInclusive;
use std::path::Path;

use mesh_loader::Scene;

use super::polygon::triangulate;
use super::{MAX_TRIANGLES, Mesh, collada};
use crate::input::{extension, read_file};
use crate::ply::{self, Item};
use crate::{Error, Point};

/// A mesh whose longest side, in metres, is outside this range is probably in the wrong unit.
const PLAUSIBLE_SIZE: RangeInclusive<f64> = 0.001..=10.0;

/// A binary STL is a header of this many bytes, a 32-bit count, and the triangles.
const STL_HEADER: usize = 80;
const STL_TRIANGLE: u64 = 50;

impl Mesh {
    /// Reads an STL, OBJ, DAE or PLY file, by its extension in any case, and multiplies its
    /// coordinates by `scale`. A negative factor mirrors it. Materials are never read.
    ///
    /// A DAE's unit and node transforms are applied, and its `up_axis` is ignored, as in ROS. Skins,
    /// morphs, splines, polygons with holes and references to other files are refused, as are nodes
    /// nested over 256 deep or expanding to over a million instances.
    ///
    /// A mesh under 1 mm or over 10 m long gets one of the [`warnings`](Self::warnings).
    pub fn from_file(path: &Path, scale: [f64; 3]) -> Result<Self, Error> {
        read(path, scale).map_err(|cause| Error::Mesh { path: path.to_owned(), cause: Box::new(cause) })
    }
}

fn read(path: &Path, scale: [f64; 3]) -> Result<Mesh, Error> {
    if !scale.iter().all(|factor| factor.is_finite() && *factor != 0.0) {
        return Err(Error::Scale(scale));
    }
    let mut warnings = Vec::new();
    let (mut vertices, mut triangles) = match extension(path).as_str() {
        "stl" => merged(parse_stl(read_file(path)?)?),
        "obj" => indexed(parse_obj(read_file(path)?)?),
        "dae" => indexed(collada::read(&read_file(path)?, &mut warnings)?),
        "ply" => indexed(parse_ply(&read_file(path)?)?),
        _ => return Err(Error::MeshFormat),
    };
    for vertex in &mut vertices {
        *vertex = Point::new(vertex.x * scale[0], vertex.y * scale[1], vertex.z * scale[2]);
    }
    // Mirroring turns faces inside out, and with them what is a cavity.
    if scale.iter().product::<f64>().is_sign_negative() {
        triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    let mut mesh = Mesh::new(vertices, triangles)?;
    let size = mesh.bounds.size().to_array().into_iter().fold(0.0, f64::max);
    if size > *PLAUSIBLE_SIZE.end() {
        warnings.push(format!("it is {size:.1} m long; if it is drawn in millimetres, scale it by 0.001"));
    } else if size < *PLAUSIBLE_SIZE.start() {
        warnings.push(format!("it is only {size:.1e} m long; check that it is not scaled twice"));
    }
    mesh.warnings = warnings.iter().map(|warning| format!("mesh {}: {warning}", path.display())).collect();
    Ok(mesh)
}

fn merged(scene: Scene) -> (Vec<Point>, Vec<[u32; 3]>) {
    let mesh = mesh_loader::Mesh::merge(scene.meshes);
    (mesh.vertices.iter().map(|vertex| Point::from_array(vertex.map(f64::from))).collect(), mesh.faces)
}

fn indexed(corners: Vec<[Point; 3]>) -> (Vec<Point>, Vec<[u32; 3]>) {
    let triangles = (0..corners.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    (corners.into_flattened(), triangles)
}

fn parse_ply(bytes: &[u8]) -> Result<Vec<[Point; 3]>, Error> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    ply::read(bytes, |item| {
        match item {
            Item::Vertex(vertex) => vertices.push(Point::from_array(vertex)),
            Item::Face([]) => return Err("it has no `vertex_indices` or `vertex_index`".into()),
            Item::Face(indices) if triangles.len() + indices.len().saturating_sub(2) > MAX_TRIANGLES => {
                return Err(format!("the mesh is over the limit of {MAX_TRIANGLES} triangles"));
            }
            Item::Face(indices) => {
                let corner = |&index: &f64| {
                    let vertex =
                        vertices.get(index as usize).filter(|_| index as usize as f64 == index).copied();
                    vertex.ok_or_else(|| {
                        format!("it names vertex {index:?}, but {} come before it", vertices.len())
                    })
                };
                triangulate(&indices.iter().map(corner).collect::<Result<Vec<_>, _>>()?, &mut triangles);
            }
            Item::Other => return Err("this element is not supported; export the mesh as faces".into()),
        }
        Ok(())
    })?;
    Ok(triangles)
}

/// The loader guesses the kind of STL from its first line, and ignores the count of a binary one.
fn parse_stl(mut bytes: Vec<u8>) -> Result<Scene, Error> {
    let count = bytes.get(STL_HEADER..).and_then(<[u8]>::first_chunk).map_or(0, |&n| u32::from_le_bytes(n));
    let (found, needed) = (bytes.len() as u64, STL_HEADER as u64 + 4 + STL_TRIANGLE * u64::from(count));
    if found >= needed {
        bytes[..STL_HEADER].fill(0);
        return Ok(mesh_loader::stl::from_slice(&bytes)?);
    }
    // Text read as a count asks for gigabytes, and any count within the limit has a zero byte.
    if bytes.contains(&0) {
        return Err(Error::Truncated { found, needed });
    }
    let mut text = String::with_capacity(bytes.len());
    for line in lines(&String::from_utf8_lossy(&bytes).to_ascii_lowercase()) {
        // A name that is missing or not ASCII would make the loader read the text as binary.
        text += match line {
            _ if line.starts_with("solid") => "solid part",
            _ if line.starts_with("endsolid") => "endsolid",
            _ => line,
        };
        text.push('\n');
    }
    if !text.trim_ascii_start().starts_with("solid") {
        return Err(Error::NotStl);
    }
    Ok(mesh_loader::stl::from_slice(text.as_bytes())?)
}

/// The loader skips indented lines, loose edges, points and free-form surfaces, and refuses faces
/// that differ in having normals. It is given only vertices and faces.
fn parse_obj(bytes: Vec<u8>) -> Result<Vec<[Point; 3]>, Error> {
    let (mut text, mut joined) = (String::with_capacity(bytes.len()), String::new());
    // How many triangles the loader makes of each face.
    let mut fans = Vec::new();
    for (line, part) in (1..).zip(lines(&String::from_utf8_lossy(&bytes)).chain([""])) {
        let part = part.split('#').next().unwrap_or_default().trim_ascii_end();
        if let Some(continued) = part.strip_suffix('\\') {
            joined.extend([continued, " "]);
            text.push('\n');
            continue;
        }
        joined += part;
        let statement = joined.trim_ascii();
        let mut words = statement.split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            "v" => text += statement,
            "f" if words.clone().nth(2).is_some() => {
                fans.push(words.count() - 2);
                text += statement;
            }
            keyword @ ("f" | "l" | "p") => {
                let ends: Vec<&str> = words.collect();
                fans.extend(ends.iter().map(|_| 1));
                let collapsed = ends.iter().enumerate().map(|(index, to)| {
                    let from = if keyword == "p" { to } else { ends[index.saturating_sub(1)] };
                    format!("f {from} {to} {to}")
                });
                text += &collapsed.collect::<Vec<_>>().join("\n");
            }
            keyword @ ("surf" | "curv" | "call") => {
                return Err(Error::Statement { line, keyword: keyword.to_owned() });
            }
            _ => {}
        }
        text.push('\n');
        joined.clear();
    }
    Ok(recut(mesh_loader::obj::from_slice(text.as_bytes(), None, |_| Ok([]))?, &fans))
}

/// The loader cuts each polygon into a fan, which would fill a concave one. `fans` has their sizes.
fn recut(scene: Scene, fans: &[usize]) -> Vec<[Point; 3]> {
    let (vertices, faces) = merged(scene);
    let (mut faces, mut triangles, mut ring) = (faces.iter(), Vec::new(), Vec::new());
    for &size in fans {
        ring.clear();
        for face in faces.by_ref().take(size) {
            let new = if ring.is_empty() { &face[..] } else { &face[2..] };
            ring.extend(new.iter().map(|&corner| vertices[corner as usize]));
        }
        triangulate(&ring, &mut triangles);
    }
    triangles
}

/// Trimmed lines, whichever way they end.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim_ascii)
}

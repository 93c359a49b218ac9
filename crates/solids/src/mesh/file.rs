//! Reading STL and OBJ files. mesh-loader parses them, once rid of what it would skip or misread.

use std::fs;
use std::path::Path;

use mesh_loader::Scene;

use super::Mesh;
use crate::{Error, Point};

/// The size of the largest mesh file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A binary STL is a header of this many bytes, a 32-bit count, and the triangles.
const STL_HEADER: usize = 80;
const STL_TRIANGLE: u64 = 50;

impl Mesh {
    /// Reads an STL or OBJ file, by its extension in any case, and multiplies its coordinates by
    /// `scale`. A negative factor mirrors it. Materials are never read.
    pub fn from_file(path: &Path, scale: [f64; 3]) -> Result<Self, Error> {
        read(path, scale).map_err(|cause| Error::File { path: path.to_owned(), cause: Box::new(cause) })
    }
}

fn read(path: &Path, scale: [f64; 3]) -> Result<Mesh, Error> {
    if !scale.iter().all(|factor| factor.is_finite() && *factor != 0.0) {
        return Err(Error::Scale(scale));
    }
    let parse = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl") => parse_stl,
        Some("obj") => parse_obj,
        _ => return Err(Error::Format),
    };
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::NotAFile);
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge(metadata.len()));
    }
    let mesh = mesh_loader::Mesh::merge(parse(fs::read(path)?)?.meshes);
    let vertices = mesh.vertices.iter().map(|vertex| {
        let [x, y, z] = [0, 1, 2].map(|axis| f64::from(vertex[axis]) * scale[axis]);
        Point::new(x, y, z)
    });
    // Mirroring turns faces inside out, and with them what is a cavity.
    let mirrored = scale.iter().product::<f64>().is_sign_negative();
    let triangles = mesh.faces.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
    Mesh::new(vertices.collect(), triangles.collect())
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
fn parse_obj(bytes: Vec<u8>) -> Result<Scene, Error> {
    let mut text = String::with_capacity(bytes.len());
    for (line, statement) in (1..).zip(lines(&String::from_utf8_lossy(&bytes))) {
        let statement = statement.split('#').next().unwrap_or_default().trim_ascii_end();
        let mut words = statement.split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            "v" => text += statement,
            "f" if words.clone().nth(2).is_some() => text += statement,
            keyword @ ("f" | "l" | "p") => {
                let ends: Vec<&str> = words.collect();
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
    }
    Ok(mesh_loader::obj::from_slice(text.as_bytes(), None, |_| Ok([]))?)
}

/// Trimmed lines, whichever way they end.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim_ascii)
}

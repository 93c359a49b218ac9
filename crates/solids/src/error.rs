//! Why a shape, a mesh or a point cloud is refused.

use std::path::PathBuf;

use crate::{MAX_FILE_BYTES, MAX_LENGTH, MAX_POINTS, MAX_TRIANGLES};

/// Why a shape, a mesh or a point cloud is refused.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the {name} is {value}, but must be from 0 to {MAX_LENGTH} m")]
    Dimension { name: &'static str, value: f64 },
    #[error("the vertex {0:?} is not finite, or is over {MAX_LENGTH} m from the origin along an axis")]
    Vertex([f64; 3]),
    #[error("triangle {triangle} names vertex {index}, but there are only {count} vertices")]
    Index { triangle: usize, index: u32, count: usize },
    #[error("the mesh has no triangles")]
    NoTriangles,
    #[error("the mesh has {0} triangles, over the limit of {MAX_TRIANGLES}")]
    TooManyTriangles(usize),
    #[error("the scale is {0:?}, but each factor must be finite and not zero")]
    Scale([f64; 3]),
    #[error("only .stl, .obj, .dae and .ply meshes can be read")]
    MeshFormat,
    #[error("only .pcd and .ply point clouds can be read")]
    CloudFormat,
    #[error("the file declares {0} points, over the limit of {MAX_POINTS}")]
    TooManyPoints(u64),
    #[error("all {0} points are NaN or infinite, so the cloud says nothing about what is free")]
    NoValidPoints(usize),
    #[error("not a regular file")]
    NotAFile,
    #[error("the file has {0} bytes, over the limit of {MAX_FILE_BYTES}")]
    TooLarge(u64),
    #[error("the binary STL is truncated: it has {found} bytes, and needs {needed}")]
    Truncated { found: u64, needed: u64 },
    #[error("not an STL file: it is text that does not begin with `solid`")]
    NotStl,
    #[error("line {line}: the OBJ statement `{keyword}` is not supported; export the mesh as polygons")]
    Statement { line: usize, keyword: String },
    #[error("in the header: {0}")]
    Header(String),
    #[error("in the data: {0}")]
    Data(String),
    #[error("the XML cannot be read: {0}")]
    Xml(String),
    #[error("line {line}: {reason}")]
    Line { line: usize, reason: String },
    /// The file could not be read, or breaks its format's syntax.
    #[error(transparent)]
    Read(#[from] std::io::Error),
    /// Any of the others, with the mesh file that it was found in.
    #[error("mesh {}: {cause}", path.display())]
    Mesh { path: PathBuf, cause: Box<Error> },
    /// Any of the others, with the cloud file that it was found in.
    #[error("point cloud {}: {cause}", path.display())]
    Cloud { path: PathBuf, cause: Box<Error> },
}

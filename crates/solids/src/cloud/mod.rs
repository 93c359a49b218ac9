//! Reading point clouds.

mod pcd;

use std::path::Path;

use crate::input::{extension, read_file};
use crate::ply::{self, Item};
use crate::{Error, MAX_LENGTH};

/// The most rows that a cloud file may have.
pub const MAX_POINTS: usize = 20_000_000;

/// The points of a cloud file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points {
    /// In the order and the frame of the file. Doubles are rounded to the nearest `f32`.
    pub points: Vec<[f32; 3]>,
    /// How many rows had a NaN or infinite coordinate, which is how sensors mark a missing return.
    pub dropped: usize,
    /// What the user should be told. Each names the file.
    pub warnings: Vec<String>,
}

/// Reads a PCD or PLY file, by its extension in any case.
///
/// A cloud may be empty, but one whose every row is dropped is an error. As in PCL, a PCD's
/// `VIEWPOINT` is not applied. Of a PLY with faces only the vertices are read, with a warning.
pub fn read_points(path: &Path) -> Result<Points, Error> {
    read(path).map_err(|cause| Error::Cloud { path: path.to_owned(), cause: Box::new(cause) })
}

fn read(path: &Path) -> Result<Points, Error> {
    let mut cloud = Points::default();
    match extension(path).as_str() {
        "pcd" => pcd::read(&read_file(path)?, &mut cloud)?,
        "ply" => {
            let mut joined = false;
            ply::read(&read_file(path)?, |item| match item {
                Item::Vertex(point) => cloud.add(point),
                Item::Face(_) | Item::Other => {
                    joined = true;
                    Ok(())
                }
            })?;
            if joined {
                cloud.warnings.push(format!(
                    "point cloud {}: only the vertices are read, not the faces; to keep those, load it as a mesh",
                    path.display()
                ));
            }
        }
        _ => return Err(Error::CloudFormat),
    }
    if cloud.points.is_empty() && cloud.dropped > 0 {
        return Err(Error::NoValidPoints(cloud.dropped));
    }
    Ok(cloud)
}

impl Points {
    fn add(&mut self, point: [f64; 3]) -> Result<(), String> {
        if point.iter().all(|value| value.abs() <= MAX_LENGTH) {
            self.points.push(point.map(|value| value as f32));
        } else if point.iter().all(|value| value.is_finite()) {
            return Err(format!("the point {point:?} is over {MAX_LENGTH} m from the origin along an axis"));
        } else {
            self.dropped += 1;
        }
        Ok(())
    }
}

//! Solids as convex pieces, and their distances by parry.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::fs;
use std::path::Path;

use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::details::distance_support_map_support_map;
use parry3d_f64::shape::{Cuboid, Cylinder, Segment, SupportMap, Triangle};
use serde_json::Value;

use crate::json::{Finding, Json, require};

pub(crate) enum Shape {
    Box(Vector),
    Cylinder {
        radius: f64,
        length: f64,
    },
    /// Of length 0, a sphere.
    Capsule {
        radius: f64,
        length: f64,
    },
    Mesh {
        triangles: Vec<[Vector; 3]>,
        is_closed: bool,
    },
    Cloud {
        points: Vec<Vector>,
        radius: f64,
    },
}

pub(crate) fn read_file(path: &Path) -> Finding<String> {
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
}

pub(crate) fn parse_numbers(text: &str) -> Finding<Vec<f64>> {
    let parse = |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite());
    text.split_whitespace().map(|word| parse(word).ok_or_else(|| format!("`{word}` is no number"))).collect()
}

pub(crate) fn parse_vector(text: &str) -> Finding<Vector> {
    parse_numbers(text)?.try_into().map(Vector::from_array).map_err(|_| format!("`{text}` is no vector"))
}

impl Shape {
    /// Of an object of a scene.
    pub fn read(object: &Value, folder: &Path) -> Finding<Self> {
        let round = |table: &Value| Finding::Ok((table["radius"].number()?, table["length"].number()?));
        Ok(if let Some(lengths) = object.vector_at("box")? {
            Self::Box(lengths)
        } else if let Some(radius) = object.number_at("sphere")? {
            Self::Capsule { radius, length: 0.0 }
        } else if let Some((radius, length)) = object.key("cylinder").map(round).transpose()? {
            Self::Cylinder { radius, length }
        } else if let Some((radius, length)) = object.key("capsule").map(round).transpose()? {
            Self::Capsule { radius, length }
        } else if let Some(mesh) = object.key("mesh") {
            let scale = mesh.key("scale").map(|scale| scale.number().map(Vector::splat).or(scale.vector()));
            Self::mesh(&folder.join(mesh["file"].text()?), scale.unwrap_or(Ok(Vector::ONE))?)?
        } else {
            let text = read_file(&folder.join(object["cloud"]["file"].text()?))?;
            let rows = text.lines().skip_while(|line| !line.starts_with("DATA")).skip(1);
            let points = rows.map(parse_vector).collect::<Finding<_>>()?;
            Self::Cloud { points, radius: object["cloud"]["radius"].number()? }
        })
    }

    /// From an OBJ file of triangles.
    pub fn mesh(file: &Path, scale: Vector) -> Finding<Self> {
        let (mut vertices, mut triangles, mut edges) = (Vec::new(), Vec::new(), HashMap::new());
        for line in read_file(file)?.lines() {
            if let Some(vertex) = line.strip_prefix("v ") {
                vertices.push(parse_vector(vertex)? * scale);
            } else if let Some(face) = line.strip_prefix("f ") {
                let [a, b, c] = parse_vector(face)?.to_array().map(|index| index as usize);
                require!(
                    [a, b, c].iter().all(|index| (1..=vertices.len()).contains(index)),
                    "`{line}` is no face"
                );
                triangles.push([a, b, c].map(|index| vertices[index - 1]));
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    *edges.entry((from.min(to), from.max(to))).or_insert(0) += 1;
                }
            }
        }
        Ok(Self::Mesh { triangles, is_closed: edges.values().all(|&count| count == 2) })
    }

    /// The moments of inertia of one kilogram, spread evenly through a primitive.
    pub fn unit_inertia(&self) -> Option<Vector> {
        let tube = |r: f64, length: f64| {
            let across = (3.0 * r * r + length * length) / 12.0;
            Vector::new(across, across, r * r / 2.0)
        };
        match *self {
            Self::Box(lengths) => Some((lengths.length_squared() - lengths * lengths) / 12.0),
            Self::Cylinder { radius, length } => Some(tube(radius, length)),
            Self::Capsule { radius: r, length } => {
                let shift = length * length / 4.0 + 3.0 * length * r / 8.0;
                let caps = 0.4 * r * r + Vector::new(shift, shift, 0.0);
                Some(caps.lerp(tube(r, length), length / (length + 4.0 * r / 3.0)))
            }
            Self::Mesh { .. } | Self::Cloud { .. } => None,
        }
    }
}

/// All that is within `padding` of a convex core. The core holds `pose`'s origin, and is within `extent` of it.
struct Piece {
    core: Box<dyn SupportMap + Send + Sync>,
    pose: Pose,
    extent: f64,
    padding: f64,
}

/// The shapes of one link or object, in its frame.
#[derive(Default)]
pub(crate) struct Solid {
    pieces: Vec<Piece>,
    /// The surfaces of closed meshes.
    shells: Vec<Vec<[Vector; 3]>>,
    /// Of a ball around it all.
    pub centre: Vector,
    pub radius: f64,
}

impl Solid {
    pub fn new(shapes: impl IntoIterator<Item = (Shape, Pose)>) -> Self {
        let mut solid = Self::default();
        shapes.into_iter().for_each(|(shape, pose)| solid.add(shape, pose));
        let centres = solid.pieces.iter().map(|piece| piece.pose.translation);
        solid.centre = centres.sum::<Vector>() / solid.pieces.len().max(1) as f64;
        let reach =
            |piece: &Piece| piece.pose.translation.distance(solid.centre) + piece.extent + piece.padding;
        solid.radius = solid.pieces.iter().map(reach).fold(0.0, f64::max);
        solid
    }

    fn add(&mut self, shape: Shape, pose: Pose) {
        let mut push = |core, pose, extent, padding| self.pieces.push(Piece { core, pose, extent, padding });
        let rod = |length: f64| Box::new(Segment::new(-length / 2.0 * Vector::Z, length / 2.0 * Vector::Z));
        let at = |point| Pose::from_parts(point, Rotation::IDENTITY);
        match shape {
            Shape::Box(lengths) => {
                push(Box::new(Cuboid::new(lengths / 2.0)), pose, lengths.length() / 2.0, 0.0)
            }
            Shape::Cylinder { radius, length } => {
                // Parry's cylinders lie along y.
                let upright = pose * Pose::from_parts(Vector::ZERO, Rotation::from_rotation_x(PI / 2.0));
                push(
                    Box::new(Cylinder { half_height: length / 2.0, radius }),
                    upright,
                    radius.hypot(length / 2.0),
                    0.0,
                );
            }
            Shape::Capsule { radius, length } => push(rod(length), pose, length / 2.0, radius),
            Shape::Cloud { points, radius } => {
                points.iter().for_each(|&point| push(rod(0.0), pose * at(point), 0.0, radius));
            }
            Shape::Mesh { mut triangles, is_closed } => {
                for corners in &mut triangles {
                    *corners = corners.map(|corner| pose.transform_point(corner));
                    let middle = corners.iter().sum::<Vector>() / 3.0;
                    let [a, b, c] = corners.map(|corner| corner - middle);
                    let extent = a.length().max(b.length()).max(c.length());
                    push(Box::new(Triangle::new(a, b, c)), at(middle), extent, 0.0);
                }
                self.shells.extend(is_closed.then_some(triangles));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The distance if it is under `cap`, and otherwise a lower bound that is not. `other` is at `relative`.
    /// A closed mesh counts as its surface: see [`Self::encloses`].
    pub fn distance(&self, other: &Self, relative: &Pose, cap: f64) -> f64 {
        let centre = relative.transform_point(other.centre);
        let apart = centre.distance(self.centre) - self.radius - other.radius;
        if apart >= cap {
            return apart;
        }
        let mut least = f64::INFINITY;
        for theirs in &other.pieces {
            let (middle, reach) =
                (relative.transform_point(theirs.pose.translation), theirs.extent + theirs.padding);
            let apart = middle.distance(self.centre) - self.radius - reach;
            if apart >= cap.min(least) {
                least = least.min(apart);
                continue;
            }
            for ours in &self.pieces {
                let mut apart = middle.distance(ours.pose.translation) - reach - ours.extent - ours.padding;
                if apart < cap.min(least) {
                    let between = ours.pose.inv_mul(&(*relative * theirs.pose));
                    let cores = distance_support_map_support_map(&between, &*ours.core, &*theirs.core);
                    apart = apart.max(cores - ours.padding - theirs.padding);
                }
                least = least.min(apart);
            }
        }
        least.max(0.0)
    }

    /// Whether the middle of any piece of `other` is inside a closed mesh, by its winding number.
    pub fn encloses(&self, other: &Self, relative: &Pose) -> bool {
        let is_inside = |point: Vector, shell: &[[Vector; 3]]| {
            let half_solid_angle = |corners: &[Vector; 3]| {
                let [a, b, c] = corners.map(|corner| (corner - point).normalize());
                a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
            };
            shell.iter().map(half_solid_angle).sum::<f64>().abs() > TAU / 2.0
        };
        self.shells.iter().any(|shell| {
            let points = other.pieces.iter().map(|piece| relative.transform_point(piece.pose.translation));
            points
                .filter(|point| point.distance(self.centre) < self.radius)
                .any(|point| is_inside(point, shell))
        })
    }
}

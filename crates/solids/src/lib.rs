//! The geometry of single solids: primitives, meshes, and spheres that provably enclose them.
//!
//! Lengths are in metres. [`Mesh::from_file`] reads meshes, and [`read_points`] reads point clouds.
//!
//! ```
//! use lanes::{Pose, Vec3};
//! use solids::{Shape, cluster, cover, enclosing_sphere};
//!
//! let bar = Shape::Box { lengths: [0.3, 0.04, 0.04] };
//! let spheres = cover(&[(bar, Pose::identity(()))], 0.01);
//! let corner = Vec3::new(0.15, 0.02, 0.02);
//! assert!(spheres.iter().any(|sphere| sphere.contains(corner)));
//! assert!(cluster(&spheres, 16).iter().any(|group| enclosing_sphere(group).contains(corner)));
//! ```

mod bounds;
mod cloud;
mod cluster;
mod cover;
mod error;
mod input;
mod mesh;
mod ply;
mod shape;
mod sphere;

pub use bounds::Bounds;
pub use cloud::{MAX_POINTS, Points, read_points};
pub use cluster::cluster;
pub use cover::{cover, keep_covers_in};
pub use error::Error;
pub use input::MAX_FILE_BYTES;
pub use mesh::{MAX_TRIANGLES, Mesh};
pub use shape::{MAX_LENGTH, Shape};
pub use sphere::{Sphere, enclosing_sphere};

type Point = lanes::Vec3<f64>;

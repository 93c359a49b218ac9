#![doc = include_str!("../README.md")]

mod batch;
mod build;
mod checked;
mod derivatives;
mod drive;
mod dynamics;
mod error;
mod inertia;
mod kinematics;
mod mesh_path;
mod model;
mod mount;
mod srdf;
mod topology;
mod tree;
mod urdf;
mod xml;

pub use build::{NamedFrame, TreeOptions};
pub use derivatives::TorqueDerivatives;
pub use dynamics::{DynamicsScratch, GRAVITY};
pub use error::Error;
pub use inertia::Inertial;
pub use kinematics::{Twist, Wrench};
pub use mesh_path::{find_package, resolve_mesh};
pub use model::{Collision, Geometry, Joint, JointKind, Limits, Link, Mimic, Model};
pub use srdf::{NamedState, Srdf};
pub use tree::{Body, Frame, PlannedJoint, Tree};
pub use urdf::UrdfOptions;
pub use xml::MAX_DOCUMENT_BYTES;

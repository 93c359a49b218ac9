//! Other crates' types as numbers, text, lists and tuples, bit for bit. Those crates need not know serde.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use hyperframes::{Cloud, CloudOptions, Geometry, Held, Link, Margins, Mesh, Object, Pose, Shape, Vec3};
use kin::{Collision, Inertial, Joint, JointKind, Mimic, Model, NamedFrame, TreeOptions};
use lanes::Mat3;
use nalgebra::{Isometry3, Matrix3, Quaternion, UnitQuaternion, Vector3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::inspect::Provenance;
use crate::files::{JointLimit, LimitSource, Reason};
use crate::{Limits, Member};

/// The meshes that have been met, each once however many solids share it.
#[derive(Default)]
pub(super) struct Meshes {
    pub(super) list: Vec<Arc<Mesh>>,
    places: HashMap<*const Mesh, usize>,
}

pub(super) trait Plain: Sized {
    type Data: Serialize + DeserializeOwned;

    fn to_data(&self, meshes: &mut Meshes) -> Self::Data;

    /// None if the data stands for no value.
    fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self>;
}

/// Each becomes a tuple of its fields. A field that is left out does not compile.
macro_rules! plain_structs {
    (struct $name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        struct $name {
            $($(#[$doc])* $field: $kind,)*
        }
        plain_structs! { $name { $($field: $kind),* } }
    };
    ($($type:ty { $($field:ident: $kind:ty),* })*) => {$(
        impl Plain for $type {
            type Data = ($(<$kind as Plain>::Data,)*);

            fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
                ($(self.$field.to_data(meshes),)*)
            }

            fn restore(($($field,)*): Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
                Some(Self { $($field: Plain::restore($field, meshes)?),* })
            }
        }
    )*};
}
pub(super) use plain_structs;

/// For a type that holds no mesh: its data, and the ways there and back.
macro_rules! plain {
    ($($type:ty as $data:ty: |$value:ident| $to_data:expr, |$given:pat_param| $restore:expr;)*) => {$(
        impl Plain for $type {
            type Data = $data;

            fn to_data(&self, _: &mut Meshes) -> $data {
                let $value = self;
                $to_data
            }

            fn restore($given: $data, _: &[Arc<Mesh>]) -> Option<Self> {
                $restore
            }
        }
    )*};
}

/// Each variant becomes its name. One that is left out does not compile.
macro_rules! plain_enums {
    ($($type:ty { $($variant:ident),* })*) => {$(
        plain! {
            $type as String: |value| match value { $(Self::$variant => stringify!($variant).into()),* },
            |name| match name.as_str() { $(stringify!($variant) => Some(Self::$variant),)* _ => None };
        }
    )*};
}

plain! {
    bool as bool: |value| *value, |value| Some(value);
    usize as usize: |value| *value, |value| Some(value);
    f64 as f64: |value| *value, |value| Some(value);
    String as String: |value| value.clone(), |value| Some(value);
    Vector3<f64> as [f64; 3]: |value| (*value).into(), |value| Some(value.into());
    Matrix3<f64> as [[f64; 3]; 3]: |value| (*value).into(), |value| Some(value.into());
    Isometry3<f64> as ([f64; 3], [f64; 4]): |pose| (pose.translation.into(), pose.rotation.coords.into()),
        |(shift, turn)| Some(Self::from_parts(shift.into(), UnitQuaternion::new_unchecked(Quaternion::from(turn))));
    // The balls of the points that were kept have grown to hold those that were not.
    Arc<Cloud> as (Vec<[f32; 3]>, f64):
        |cloud| (cloud.points().map(|Vec3 { x, y, z }| [x, y, z]).collect(), cloud.radius() + cloud.inflation()),
        |(points, radius)| Cloud::new(&points, &CloudOptions { radius, thinning: Some(0.0), exclude: &[] }).ok().map(Arc::new);
}

plain_enums! {
    JointKind { Revolute, Continuous, Prismatic, Fixed, Floating, Planar }
    LimitSource { Urdf, Soft, Mimic, JointLimits, Robot }
    Reason { Rigid, Adjacent, Srdf, Listed, AlwaysTouching, AlwaysApart }
}

plain_structs! {
    Range<usize> { start: usize, end: usize }
    Vec3<f64> { x: f64, y: f64, z: f64 }
    Mat3<f64> { x: Vec3<f64>, y: Vec3<f64>, z: Vec3<f64> }
    Pose<f64> { rotation: Mat3<f64>, translation: Vec3<f64> }

    Model { name: String, links: Vec<kin::Link>, joints: Vec<Joint>, warnings: Vec<String> }
    kin::Link { name: String, inertial: Option<Inertial>, collisions: Vec<Collision> }
    Inertial { mass: f64, centre: Vector3<f64>, tensor: Matrix3<f64> }
    Collision { origin: Isometry3<f64>, geometry: kin::Geometry }
    Joint {
        name: String, kind: JointKind, parent: String, child: String, origin: Isometry3<f64>, axis: Vector3<f64>,
        limits: kin::Limits, soft_lower: Option<f64>, soft_upper: Option<f64>, mimic: Option<Mimic>,
        damping: f64, friction: f64
    }
    kin::Limits {
        lower: Option<f64>, upper: Option<f64>, velocity: Option<f64>, acceleration: Option<f64>,
        jerk: Option<f64>, effort: Option<f64>
    }
    Mimic { joint: String, multiplier: f64, offset: f64 }
    TreeOptions {
        planned: Option<Vec<String>>, locked: BTreeMap<String, f64>, base: Isometry3<f64>, frames: Vec<NamedFrame>
    }
    NamedFrame { name: String, link: String, pose: Isometry3<f64> }

    Link { name: String, solids: Vec<(Shape, Pose<f64>)>, robot: usize }
    Margins { scene: f64, own: f64 }
    Held { name: String, shape: Shape, link: String, pose: Pose<f64>, touch: Vec<String>, margin: Option<f64> }
    Object<Geometry> { name: String, shape: Geometry, pose: Pose<f64>, margin: Option<f64> }

    Limits {
        lower: Vec<f64>, upper: Vec<f64>, velocity: Vec<f64>, acceleration: Vec<f64>, jerk: Vec<f64>,
        effort: Vec<f64>
    }
    Member { name: String, joints: Range<usize>, joint_names: Vec<String> }
    JointLimit { value: f64, source: LimitSource }
    Provenance {
        model: Model, links: Vec<Link>, limits: Vec<[JointLimit; 6]>, ignored: Vec<(String, String, Reason)>,
        margins: Vec<Margins>
    }
}

/// Any solid of a URDF, a robot or a scene.
#[derive(Serialize, serde::Deserialize)]
pub(super) enum Form {
    Box([f64; 3]),
    Sphere(f64),
    Cylinder(f64, f64),
    Capsule(f64, f64),
    MeshFile(String, [f64; 3]),
    Mesh(usize),
    Cloud((Vec<[f32; 3]>, f64)),
}

plain! {
    kin::Geometry as Form:
        |geometry| match *geometry {
            Self::Box { size } => Form::Box(size.into()),
            Self::Sphere { radius } => Form::Sphere(radius),
            Self::Cylinder { radius, length } => Form::Cylinder(radius, length),
            Self::Capsule { radius, length } => Form::Capsule(radius, length),
            Self::Mesh { ref uri, scale } => Form::MeshFile(uri.clone(), scale.into()),
        },
        |form| Some(match form {
            Form::Box(size) => Self::Box { size: size.into() },
            Form::Sphere(radius) => Self::Sphere { radius },
            Form::Cylinder(radius, length) => Self::Cylinder { radius, length },
            Form::Capsule(radius, length) => Self::Capsule { radius, length },
            Form::MeshFile(uri, scale) => Self::Mesh { uri, scale: scale.into() },
            Form::Mesh(_) | Form::Cloud(_) => return None,
        });
}

impl Plain for Shape {
    type Data = Form;

    fn to_data(&self, meshes: &mut Meshes) -> Form {
        match *self {
            Self::Box { lengths } => Form::Box(lengths),
            Self::Sphere { radius } => Form::Sphere(radius),
            Self::Cylinder { radius, length } => Form::Cylinder(radius, length),
            Self::Capsule { radius, length } => Form::Capsule(radius, length),
            Self::Mesh(ref mesh) => {
                Form::Mesh(*meshes.places.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                    meshes.list.push(mesh.clone());
                    meshes.list.len() - 1
                }))
            }
        }
    }

    fn restore(form: Form, meshes: &[Arc<Mesh>]) -> Option<Self> {
        Some(match form {
            Form::Box(lengths) => Self::Box { lengths },
            Form::Sphere(radius) => Self::Sphere { radius },
            Form::Cylinder(radius, length) => Self::Cylinder { radius, length },
            Form::Capsule(radius, length) => Self::Capsule { radius, length },
            Form::Mesh(place) => Self::Mesh(meshes.get(place)?.clone()),
            Form::MeshFile(..) | Form::Cloud(_) => return None,
        })
    }
}

impl Plain for Geometry {
    type Data = Form;

    fn to_data(&self, meshes: &mut Meshes) -> Form {
        match self {
            Self::Solid(shape) => shape.to_data(meshes),
            Self::Cloud(cloud) => Form::Cloud(cloud.to_data(meshes)),
        }
    }

    fn restore(form: Form, meshes: &[Arc<Mesh>]) -> Option<Self> {
        match form {
            Form::Cloud(cloud) => Plain::restore(cloud, meshes).map(Self::Cloud),
            form => Plain::restore(form, meshes).map(Self::Solid),
        }
    }
}

impl<T: Plain> Plain for Option<T> {
    type Data = Option<T::Data>;

    fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
        self.as_ref().map(|value| value.to_data(meshes))
    }

    fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
        data.map_or(Some(None), |data| T::restore(data, meshes).map(Some))
    }
}

impl<T: Plain> Plain for Vec<T> {
    type Data = Vec<T::Data>;

    fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
        self.iter().map(|value| value.to_data(meshes)).collect()
    }

    fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
        data.into_iter().map(|data| T::restore(data, meshes)).collect()
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    type Data = Vec<T::Data>;

    fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
        self.iter().map(|value| value.to_data(meshes)).collect()
    }

    fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
        Vec::restore(data, meshes)?.try_into().ok()
    }
}

impl<T: Plain> Plain for BTreeMap<String, T> {
    type Data = Vec<(String, T::Data)>;

    fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
        self.iter().map(|(name, value)| (name.clone(), value.to_data(meshes))).collect()
    }

    fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
        data.into_iter().map(|(name, data)| Some((name, T::restore(data, meshes)?))).collect()
    }
}

macro_rules! plain_tuples {
    ($(($($kind:ident $index:tt),*))*) => {$(
        impl<$($kind: Plain),*> Plain for ($($kind,)*) {
            type Data = ($($kind::Data,)*);

            fn to_data(&self, meshes: &mut Meshes) -> Self::Data {
                ($(self.$index.to_data(meshes),)*)
            }

            fn restore(data: Self::Data, meshes: &[Arc<Mesh>]) -> Option<Self> {
                Some(($($kind::restore(data.$index, meshes)?,)*))
            }
        }
    )*};
}

plain_tuples!((A 0, B 1) (A 0, B 1, C 2));

//! Vectors, rotations and rigid poses over any [`Real`].

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Block, Constant, Lanes, Real, Simd};

/// A vector in space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Vec3<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

/// A 3 × 3 matrix, by columns: for a rotation, the turned axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Mat3<T> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

/// A rigid transform from a local frame to its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose<T> {
    /// The local axes, in the parent frame.
    pub rotation: Mat3<T>,
    /// The local origin, in the parent frame.
    pub translation: Vec3<T>,
}

/// Gives a container the conversions that its elements have.
macro_rules! elementwise {
    ($container:ident { $($field:ident: $kind:tt),* }) => {
        impl<T: Copy> $container<T> {
            /// Converts every element. Mark the closure `#[inline(always)]` if it uses lanes.
            #[inline(always)]
            pub fn map<U>(&self, convert: impl Fn(&T) -> U + Copy) -> $container<U> {
                $container { $($field: elementwise!(@$kind self.$field, convert)),* }
            }
        }

        impl<R: Real> $container<R> {
            /// See [`Real::constant`].
            #[inline(always)]
            pub fn constant(token: R::Token, value: &$container<Constant>) -> Self {
                value.map(#[inline(always)] |&element| R::constant(token, element))
            }

            /// See [`Real::load`].
            #[inline(always)]
            pub fn load(token: R::Token, stored: &$container<R::Stored>) -> Self {
                stored.map(#[inline(always)] |element| R::load(token, element))
            }

            /// See [`Real::store`].
            #[inline(always)]
            pub fn store(&self) -> $container<R::Stored> {
                self.map(#[inline(always)] |element| element.store())
            }
        }

        impl<S: Simd> $container<Lanes<S>> {
            /// The same value in every lane.
            #[inline(always)]
            pub fn broadcast(simd: S, value: &$container<f32>) -> Self {
                value.map(#[inline(always)] |&element| Lanes::broadcast(simd, element))
            }
        }

        impl $container<Block> {
            /// The value in one lane.
            #[inline(always)]
            pub fn lane(&self, lane: usize) -> $container<f32> {
                self.map(#[inline(always)] |block| block[lane])
            }
        }

        impl $container<f32> {
            /// The same numbers as `f64`.
            #[inline(always)]
            pub fn widen(&self) -> $container<f64> {
                self.map(#[inline(always)] |&element| element.into())
            }
        }

        impl $container<f64> {
            /// In both precisions, for a model to keep.
            pub fn to_constant(&self) -> $container<Constant> {
                self.map(|&element| Constant::new(element))
            }

            /// Rounded to `f32`.
            #[inline(always)]
            pub fn narrow(&self) -> $container<f32> {
                self.map(|&element| element as f32)
            }
        }
    };
    (@element $value:expr, $convert:ident) => { $convert(&$value) };
    (@container $value:expr, $convert:ident) => { $value.map($convert) };
}

elementwise!(Vec3 { x: element, y: element, z: element });
elementwise!(Mat3 { x: container, y: container, z: container });
elementwise!(Pose { rotation: container, translation: container });

impl<T: Copy> Vec3<T> {
    /// From its components.
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    /// The same value in each component.
    #[inline(always)]
    pub const fn repeat(value: T) -> Self {
        Self::new(value, value, value)
    }

    /// From x, y and z.
    #[inline(always)]
    pub const fn from_array([x, y, z]: [T; 3]) -> Self {
        Self { x, y, z }
    }

    /// As x, y and z.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }
}

impl Vec3<Block> {
    /// Writes one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3<f32>) {
        (self.x[lane], self.y[lane], self.z[lane]) = (value.x, value.y, value.z);
    }
}

impl<R: Real> Vec3<R> {
    /// The zero vector.
    #[inline(always)]
    pub fn zero(token: R::Token) -> Self {
        Self::repeat(R::splat(token, 0.0))
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The squared length.
    #[inline(always)]
    pub fn norm_squared(self) -> R {
        self.dot(self)
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub fn mul_add(self, factor: R, term: Self) -> Self {
        Self::new(
            self.x.mul_add(factor, term.x),
            self.y.mul_add(factor, term.y),
            self.z.mul_add(factor, term.z),
        )
    }
}

impl Vec3<f64> {
    /// The length.
    #[inline(always)]
    pub fn norm(self) -> f64 {
        self.norm_squared().sqrt()
    }
}

impl<R: Real> Add for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<R: Real> Sub for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<R: Real> Neg for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<R: Real> Mul<R> for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<R: Real> Mat3<R> {
    /// No rotation.
    #[inline(always)]
    pub fn identity(token: R::Token) -> Self {
        let (zero, one) = (R::splat(token, 0.0), R::splat(token, 1.0));
        Self { x: Vec3::new(one, zero, zero), y: Vec3::new(zero, one, zero), z: Vec3::new(zero, zero, one) }
    }

    /// The matrix times a vector.
    #[inline(always)]
    pub fn apply(&self, vector: Vec3<R>) -> Vec3<R> {
        self.x.mul_add(vector.x, self.y.mul_add(vector.y, self.z * vector.z))
    }

    /// The transpose times a vector: for a rotation, its inverse.
    #[inline(always)]
    pub fn apply_transposed(&self, vector: Vec3<R>) -> Vec3<R> {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// `self * other`.
    #[inline(always)]
    pub fn compose(&self, other: &Self) -> Self {
        Self { x: self.apply(other.x), y: self.apply(other.y), z: self.apply(other.z) }
    }

    /// The transpose times `other`.
    #[inline(always)]
    pub fn relative(&self, other: &Self) -> Self {
        Self {
            x: self.apply_transposed(other.x),
            y: self.apply_transposed(other.y),
            z: self.apply_transposed(other.z),
        }
    }
}

impl<R: Real> Pose<R> {
    /// No motion.
    #[inline(always)]
    pub fn identity(token: R::Token) -> Self {
        Self { rotation: Mat3::identity(token), translation: Vec3::zero(token) }
    }

    /// A local point, in the parent frame.
    #[inline(always)]
    pub fn apply(&self, point: Vec3<R>) -> Vec3<R> {
        let Mat3 { x, y, z } = self.rotation;
        x.mul_add(point.x, y.mul_add(point.y, z.mul_add(point.z, self.translation)))
    }

    /// A point of the parent frame, in the local one.
    #[inline(always)]
    pub fn apply_inverse(&self, point: Vec3<R>) -> Vec3<R> {
        self.rotation.apply_transposed(point - self.translation)
    }

    /// `self * other`: a local pose, in the parent frame.
    #[inline(always)]
    pub fn compose(&self, other: &Self) -> Self {
        Self { rotation: self.rotation.compose(&other.rotation), translation: self.apply(other.translation) }
    }

    /// `self⁻¹ * other`: a pose of the parent frame, in the local one.
    #[inline(always)]
    pub fn relative(&self, other: &Self) -> Self {
        Self {
            rotation: self.rotation.relative(&other.rotation),
            translation: self.apply_inverse(other.translation),
        }
    }

    /// The transform from the parent frame to the local one.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        self.relative(&Self::identity(self.translation.x.token()))
    }
}

#[cfg(feature = "nalgebra")]
mod convert {
    use nalgebra::{Isometry3, Matrix3, Rotation3, Vector3};

    use super::{Mat3, Pose, Vec3};

    impl From<Vector3<f64>> for Vec3<f64> {
        fn from(vector: Vector3<f64>) -> Self {
            Self::new(vector.x, vector.y, vector.z)
        }
    }

    impl From<Vec3<f64>> for Vector3<f64> {
        fn from(vector: Vec3<f64>) -> Self {
            Self::new(vector.x, vector.y, vector.z)
        }
    }

    impl From<Matrix3<f64>> for Mat3<f64> {
        fn from(matrix: Matrix3<f64>) -> Self {
            let column = |index| matrix.column(index).into_owned().into();
            Self { x: column(0), y: column(1), z: column(2) }
        }
    }

    impl From<Mat3<f64>> for Matrix3<f64> {
        fn from(matrix: Mat3<f64>) -> Self {
            Self::from_columns(&[matrix.x.into(), matrix.y.into(), matrix.z.into()])
        }
    }

    impl From<Isometry3<f64>> for Pose<f64> {
        fn from(pose: Isometry3<f64>) -> Self {
            let rotation = pose.rotation.to_rotation_matrix().into_inner().into();
            Self { rotation, translation: pose.translation.vector.into() }
        }
    }

    impl From<Pose<f64>> for Isometry3<f64> {
        fn from(pose: Pose<f64>) -> Self {
            let rotation = Rotation3::from_matrix_unchecked(pose.rotation.into());
            Self::from_parts(Vector3::from(pose.translation).into(), rotation.into())
        }
    }
}

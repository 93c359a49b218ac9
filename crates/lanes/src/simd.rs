//! The lane types. Their widths are fixed, so results do not depend on the CPU's register width.
//!
//! Without optimisation, each inlined operation keeps stack slots of its own, and a kernel would need
//! megabytes of them. So there the operations stay calls.

use std::ops::{Add, AddAssign, Deref, DerefMut, Div, Mul, Neg, Sub, SubAssign};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x16, f64x8, mask32x16, mask64x8};

use crate::{Constant, Ordered, Real, trig};

/// How many numbers [`Lanes`] holds.
pub const LANES: usize = 16;
/// How many numbers [`Wide`] holds.
pub const WIDE_LANES: usize = 8;

macro_rules! operators {
    ($lanes:ident: $($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for $lanes<S> {
            type Output = Self;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

macro_rules! lane_type {
    ($doc:literal, $lanes:ident, $block:ident, [$element:ident; $count:ident], $vector:ident, $mask:ident,
     $read:path, $sin_cos:expr) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug)]
        pub struct $lanes<S: Simd>($vector<S>);

        #[doc = concat!("The stored form of [`", stringify!($lanes), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align(64))]
        pub struct $block(pub [$element; $count]);

        impl $block {
            /// The same number in every lane.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub const fn splat(value: $element) -> Self {
                Self([value; $count])
            }

            /// Each lane from its index.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn from_fn(lane: impl FnMut(usize) -> $element) -> Self {
                Self(std::array::from_fn(lane))
            }
        }

        impl Deref for $block {
            type Target = [$element; $count];
            #[cfg_attr(not(unoptimised), inline(always))]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $block {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl<S: Simd> $lanes<S> {
            /// The same number in every lane.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn broadcast(simd: S, value: $element) -> Self {
                Self($vector::splat(simd, value))
            }

            /// Reads numbers that need not be aligned.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn from_array(simd: S, values: &[$element; $count]) -> Self {
                Self($vector::load_array_ref(simd, values))
            }

            /// The sum over the lanes.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn sum(self) -> $element {
                self.0.reduce_sum()
            }

            /// The least lane.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn least(self) -> $element {
                self.0.reduce_min()
            }

            /// The greatest lane.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn greatest(self) -> $element {
                self.0.reduce_max()
            }

            /// Each lane takes the value of the one after it; the last takes `fill`.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn following(self, fill: $element) -> Self {
                Self(self.0.shift_elements_left::<1>(fill))
            }

            /// Each lane takes the value of the one before it; the first takes `fill`.
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn preceding(self, fill: $element) -> Self {
                Self(self.0.shift_elements_right::<1>(fill))
            }

            /// The inverse of [`Ordered::bits`].
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn mask(simd: S, bits: u32) -> $mask<S> {
                $mask::from_bitmask(simd, bits.into())
            }
        }

        operators!($lanes: Add add, Sub sub, Mul mul, Div div);

        impl<S: Simd> AddAssign for $lanes<S> {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> SubAssign for $lanes<S> {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl<S: Simd> Neg for $lanes<S> {
            type Output = Self;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl<S: Simd> Real for $lanes<S> {
            type Token = S;
            type Stored = $block;

            #[cfg_attr(not(unoptimised), inline(always))]
            fn token(self) -> S {
                self.0.simd
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn constant(simd: S, value: Constant) -> Self {
                Self::broadcast(simd, $read(value))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn load(simd: S, stored: &$block) -> Self {
                Self::from_array(simd, &stored.0)
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn store(self) -> $block {
                $block(self.0.to_array())
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                Self(self.0.mul_add(factor.0, term.0))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn sin_cos(self) -> (Self, Self) {
                $sin_cos(self)
            }
        }

        impl<S: Simd> Ordered for $lanes<S> {
            type Mask = $mask<S>;

            #[cfg_attr(not(unoptimised), inline(always))]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn copysign(self, sign: Self) -> Self {
                Self(self.0.copysign(sign.0))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn round(self) -> Self {
                Self(self.0.round_ties_even())
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn less(self, other: Self) -> Self::Mask {
                self.0.simd_lt(other.0)
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
                Self(mask.select(yes.0, no.0))
            }
            #[cfg_attr(not(unoptimised), inline(always))]
            fn bits(mask: Self::Mask) -> u32 {
                mask.to_bitmask() as u32
            }
        }
    };
}

lane_type!(
    "Sixteen `f32` numbers that are computed together.",
    Lanes,
    Block,
    [f32; LANES],
    f32x16,
    mask32x16,
    Constant::narrow,
    trig::narrow_sin_cos
);
lane_type!(
    "Eight `f64` numbers that are computed together.",
    Wide,
    WideBlock,
    [f64; WIDE_LANES],
    f64x8,
    mask64x8,
    Constant::get,
    trig::wide_sin_cos
);

/// The indices of a mask's set [`bits`](Ordered::bits), lowest first.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn set_lanes(bits: u32) -> SetLanes {
    SetLanes(bits)
}

/// The iterator of [`set_lanes`].
#[derive(Clone, Debug)]
pub struct SetLanes(u32);

impl Iterator for SetLanes {
    type Item = usize;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        // The remainder changes nothing, and spares the caller's bounds checks.
        let lane = self.0.trailing_zeros() as usize % LANES;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

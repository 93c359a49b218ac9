//! The number that writes down what is done to it.

use std::ops::{Add, Div, Mul, Neg, Sub};

use lanes::{Constant, Ordered, Real};

use crate::Function;

/// A model's number below this is what rounding left of a zero, such as the cosine of a right angle.
const NEGLIGIBLE: f64 = 1e-9;

/// A [`Recorded`] number apart from its function. It means nothing in another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Known now, so that arithmetic on it is done now.
    Known(f64),
    /// Known on the device: the result of the function's step at this index.
    Step(usize),
}

impl Default for Value {
    fn default() -> Self {
        Self::Known(0.0)
    }
}

/// An `f32` of a [`Function`] that is being recorded.
///
/// Products with 0 and 1 and sums with 0 are left out, which specialises a formula to its model.
/// WGSL has no infinity, so one becomes the nearest large number. A formula cannot branch on the
/// device's values, so [`Ordered::bits`] panics on them.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    function: &'a Function,
    value: Value,
}

impl Recorded<'_> {
    fn known(self) -> Option<f64> {
        if let Value::Known(value) = self.value { Some(value) } else { None }
    }

    fn is(self, value: f64) -> bool {
        self.known() == Some(value)
    }

    /// `template` has `$0`, `$1` and so on for the operands. `fold` is the same operation, done now.
    fn apply<const N: usize>(template: &str, operands: [Self; N], fold: impl Fn([f64; N]) -> f64) -> Self {
        let (function, known) = (operands[0].function, operands.map(Self::known));
        let value = if known.contains(&None) {
            function.step(template, &operands.map(Self::store))
        } else {
            Value::Known(fold(known.map(Option::unwrap_or_default)))
        };
        Self { function, value }
    }
}

impl Add for Recorded<'_> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match (self.is(0.0), other.is(0.0)) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::apply("$0 + $1", [self, other], |[a, b]| a + b),
        }
    }
}

impl Sub for Recorded<'_> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        match (self.is(0.0), other.is(0.0)) {
            (_, true) => self,
            (true, _) => -other,
            _ => Self::apply("$0 - $1", [self, other], |[a, b]| a - b),
        }
    }
}

impl Mul for Recorded<'_> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let simplified = |factor: Self, rest: Self| match factor.known()? as f32 {
            0.0 => Some(Self::splat(self.function, 0.0)),
            1.0 => Some(rest),
            -1.0 => Some(-rest),
            _ => None,
        };
        simplified(self, other)
            .or_else(|| simplified(other, self))
            .unwrap_or_else(|| Self::apply("$0 * $1", [self, other], |[a, b]| a * b))
    }
}

impl Div for Recorded<'_> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        Self::apply("$0 / $1", [self, other], |[a, b]| a / b)
    }
}

impl Neg for Recorded<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::apply("-$0", [self], |[a]| -a)
    }
}

impl<'a> Real for Recorded<'a> {
    type Token = &'a Function;
    type Stored = Value;

    fn token(self) -> &'a Function {
        self.function
    }

    fn constant(function: &'a Function, value: Constant) -> Self {
        Self::splat(function, if value.get().abs() < NEGLIGIBLE { 0.0 } else { value.get() })
    }

    fn splat(function: &'a Function, value: f64) -> Self {
        Self { function, value: Value::Known(value) }
    }

    fn load(function: &'a Function, &value: &Value) -> Self {
        Self { function, value }
    }

    fn store(self) -> Value {
        self.value
    }

    // Drivers fuse where that pays, and emulate an explicit `fma` where it does not.
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    // WGSL promises its own sine only to 2⁻¹¹, which is half a millimetre at the end of an arm.
    fn sin_cos(self) -> (Self, Self) {
        lanes::narrow_sin_cos(self)
    }
}

impl Ordered for Recorded<'_> {
    /// A `bool` on the device, or 0 or 1 if it is known.
    type Mask = Self;

    fn abs(self) -> Self {
        Self::apply("abs($0)", [self], |[a]| a.abs())
    }

    fn sqrt(self) -> Self {
        Self::apply("sqrt($0)", [self], |[a]| a.sqrt())
    }

    fn min(self, other: Self) -> Self {
        Self::apply("min($0, $1)", [self, other], |[a, b]| a.min(b))
    }

    fn max(self, other: Self) -> Self {
        Self::apply("max($0, $1)", [self, other], |[a, b]| a.max(b))
    }

    fn copysign(self, sign: Self) -> Self {
        Self::select(sign.less(Self::splat(self.function, 0.0)), -self.abs(), self.abs())
    }

    fn round(self) -> Self {
        Self::apply("round($0)", [self], |[a]| a.round_ties_even())
    }

    fn less(self, other: Self) -> Self {
        Self::apply("$0 < $1", [self, other], |[a, b]| f64::from(a < b))
    }

    fn select(mask: Self, yes: Self, no: Self) -> Self {
        match mask.known() {
            Some(0.0) => no,
            None if yes.value != no.value => {
                let operands = [no.value, yes.value, mask.value];
                Self { value: mask.function.step("select($0, $1, $2)", &operands), ..mask }
            }
            _ => yes,
        }
    }

    fn bits(mask: Self) -> u32 {
        mask.known().expect("a recorded formula cannot branch on the device's values") as u32
    }
}

//! What the swept proof needs to know of a curve.

/// A curve in joint space whose first derivative is continuous.
pub trait Motion {
    /// How many joints it moves.
    fn dof(&self) -> usize;
    /// The parameter runs from 0 to this.
    fn end(&self) -> f64;
    /// Writes the joint values at `t`.
    fn position(&self, t: f64, out: &mut [f64]);
    /// Writes, for each joint, an upper bound on the magnitude of derivative `order` (0, 1 or 2)
    /// between `from` and `to`. The proof is only as sound as these bounds.
    fn bound(&self, from: f64, to: f64, order: usize, out: &mut [f64]);
}

/// The straight line between two configurations, from parameter 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a>(pub &'a [f64], pub &'a [f64]);

impl Motion for Segment<'_> {
    /// Ends of different lengths give no line, and so move no joint.
    fn dof(&self) -> usize {
        if self.0.len() == self.1.len() { self.0.len() } else { 0 }
    }

    fn end(&self) -> f64 {
        1.0
    }

    #[inline]
    fn position(&self, t: f64, out: &mut [f64]) {
        for ((out, first), last) in out.iter_mut().zip(self.0).zip(self.1) {
            *out = first + t * (last - first);
        }
    }

    fn bound(&self, _from: f64, _to: f64, order: usize, out: &mut [f64]) {
        for ((out, first), last) in out.iter_mut().zip(self.0).zip(self.1) {
            *out = match order {
                0 => first.abs().max(last.abs()),
                1 => (last - first).abs(),
                _ => 0.0,
            };
        }
    }
}

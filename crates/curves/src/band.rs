//! The matrix of a least-squares problem on a spline's control points.

/// A symmetric banded matrix, or its Cholesky factor. Row `i` holds the entries from the diagonal rightward.
///
/// It is a kernel for optimizers: its methods panic on an index or a length that does not fit.
#[derive(Clone, Debug)]
pub struct Band {
    width: usize,
    entries: Vec<f64>,
}

impl Band {
    /// Of `size` rows, each with `width` entries.
    pub fn zeros(size: usize, width: usize) -> Self {
        Self { width, entries: vec![0.0; size * width] }
    }

    /// Makes it this multiple of the identity.
    pub fn reset(&mut self, diagonal: f64) {
        self.entries.fill(0.0);
        self.entries.iter_mut().step_by(self.width).for_each(|entry| *entry = diagonal);
    }

    /// One row, from its diagonal on.
    #[inline(always)]
    pub fn row(&mut self, index: usize) -> &mut [f64] {
        &mut self.entries[index * self.width..][..self.width]
    }

    /// Adds `weight` times the outer product of a vector whose entries are `stride` apart from `first`.
    #[inline(always)]
    pub fn add_outer(&mut self, first: usize, stride: usize, values: &[f64], weight: f64) {
        for (index, value) in values.iter().enumerate() {
            let (row, factor) = (self.row(first + index * stride), weight * value);
            for (step, other) in values[index..].iter().enumerate() {
                row[step * stride] += factor * other;
            }
        }
    }

    /// Becomes U, where it was UᵀU. A pivot that is not positive freezes its variable.
    #[inline(always)]
    pub fn factor(&mut self) {
        let width = self.width;
        for start in (0..self.entries.len()).step_by(width) {
            let (row, later) = self.entries[start..].split_at_mut(width);
            let inverse = if row[0] > 0.0 { 1.0 / row[0].sqrt() } else { 0.0 };
            row.iter_mut().for_each(|entry| *entry *= inverse);
            row[0] = inverse;
            for (offset, below) in (1..width).zip(later.chunks_exact_mut(width)) {
                let factor = row[offset];
                below.iter_mut().zip(&row[offset..]).for_each(|(entry, value)| *entry -= factor * value);
            }
        }
    }

    /// Multiplies by U⁻ᵀ.
    #[inline(always)]
    pub fn forward(&self, vector: &mut [f64]) {
        for (index, row) in self.entries.chunks_exact(self.width).enumerate() {
            vector[index] *= row[0];
            let found = vector[index];
            vector[index + 1..].iter_mut().zip(&row[1..]).for_each(|(entry, value)| *entry -= found * value);
        }
    }

    /// Multiplies by U⁻¹.
    #[inline(always)]
    pub fn backward(&self, vector: &mut [f64]) {
        for (index, row) in self.entries.chunks_exact(self.width).enumerate().rev() {
            let later: f64 = vector[index + 1..].iter().zip(&row[1..]).map(|(a, b)| a * b).sum();
            vector[index] = (vector[index] - later) * row[0];
        }
    }
}

//! The Gauss-Newton Hessian of the trajectory cost, which L-BFGS uses as its first guess.
//!
//! The rate limits couple only four neighbouring control points of one joint, and the duration. That
//! is a band for each joint, factored with the joints across lanes, and one border. Contacts couple the
//! joints, but are few, so they enter by Woodbury's identity.

use lanes::{Real, Simd, Wide, WideBlock};

use crate::stencil::DEGREE;

/// The entries of one row of a band: the diagonal, then those to its left.
type BandRow = [WideBlock; DEGREE + 1];

/// A vector of the variables: a block of joints for each control point, group after group, and log T.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables {
    pub(super) blocks: Vec<WideBlock>,
    pub(super) log_time: f64,
}

impl Variables {
    pub(super) fn zeros(length: usize) -> Self {
        Self { blocks: vec![WideBlock::default(); length], log_time: 0.0 }
    }

    #[inline(always)]
    pub(super) fn dot<S: Simd>(&self, simd: S, other: &Self) -> f64 {
        let mut sum = Wide::splat(simd, 0.0);
        for (a, b) in self.blocks.iter().zip(&other.blocks) {
            sum = Wide::load(simd, a).mul_add(Wide::load(simd, b), sum);
        }
        sum.sum() + self.log_time * other.log_time
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, factor: f64, other: &Self) {
        for (sum, block) in self.blocks.iter_mut().zip(&other.blocks) {
            add_to(sum, Wide::load(simd, block), Wide::broadcast(simd, factor));
        }
        self.log_time += factor * other.log_time;
    }
}

/// `sum += value * factor`.
#[inline(always)]
pub(super) fn add_to<S: Simd>(sum: &mut WideBlock, value: Wide<S>, factor: Wide<S>) {
    *sum = value.mul_add(factor, Wide::load(value.token(), sum)).store();
}

/// A symmetric matrix over [`Variables`], and then its factors. The first and last three control
/// points of each group are not variables: their entries are ignored, and their results are zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Metric {
    /// Control points in each group.
    rows: usize,
    /// Once factored, the Cholesky factor with its diagonal inverted.
    pub(super) band: Vec<BandRow>,
    /// The row of log T.
    pub(super) border: Variables,
    /// Each adds its outer product. Only the first `contact_count` are in use.
    contacts: Vec<Variables>,
    contact_count: usize,
    /// The Cholesky factor of the contacts' capacitance matrix, by rows, and a right-hand side.
    capacitance: Vec<f64>,
    weights: Vec<f64>,
}

impl Metric {
    pub(super) fn new(rows: usize, groups: usize) -> Self {
        Self {
            rows,
            band: vec![BandRow::default(); rows * groups],
            border: Variables::zeros(rows * groups),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.band.fill(BandRow::default());
        self.border.blocks.fill(WideBlock::default());
        (self.border.log_time, self.contact_count) = (0.0, 0);
    }

    /// Adds `stiffness` times the outer product of `weights`, on the four control points from `first`.
    #[inline(always)]
    pub(super) fn add_band<S: Simd>(
        &mut self,
        first: usize,
        weights: &[f64; DEGREE + 1],
        stiffness: Wide<S>,
    ) {
        let simd = stiffness.token();
        for (row, entries) in self.band[first..=first + DEGREE].iter_mut().enumerate() {
            let scaled = stiffness * Wide::broadcast(simd, weights[row]);
            for left in 0..=row {
                add_to(&mut entries[left], scaled, Wide::broadcast(simd, weights[row - left]));
            }
        }
    }

    /// A zero vector to fill in, whose outer product is added.
    #[inline(always)]
    pub(super) fn add_contact(&mut self) -> &mut Variables {
        if self.contacts.len() == self.contact_count {
            self.contacts.push(Variables::zeros(self.band.len()));
        }
        let contact = &mut self.contacts[self.contact_count];
        self.contact_count += 1;
        contact.blocks.fill(WideBlock::default());
        contact.log_time = 0.0;
        contact
    }

    /// Accounts for fixed control points that move with log T, at the rates in `moves`.
    #[inline(always)]
    pub(super) fn tie_to_time<S: Simd>(&mut self, simd: S, moves: &Variables) {
        let before = self.border.dot(simd, moves);
        for (row, entries) in self.band.iter().enumerate() {
            for (left, entry) in entries.iter().enumerate().take(row % self.rows + 1) {
                let entry = Wide::load(simd, entry);
                add_to(&mut self.border.blocks[row], entry, Wide::load(simd, &moves.blocks[row - left]));
                if left > 0 {
                    add_to(&mut self.border.blocks[row - left], entry, Wide::load(simd, &moves.blocks[row]));
                }
            }
        }
        self.border.log_time += before + self.border.dot(simd, moves);
        for contact in &mut self.contacts[..self.contact_count] {
            contact.log_time += contact.dot(simd, moves);
        }
    }

    #[inline(always)]
    pub(super) fn factor<S: Simd>(&mut self, simd: S) {
        use lanes::Ordered;
        let zero = Wide::splat(simd, 0.0);
        for band in self.band.chunks_exact_mut(self.rows) {
            band[..DEGREE].fill(BandRow::default());
            for row in DEGREE..self.rows - DEGREE {
                let mut entries = [zero; DEGREE + 1];
                let mut diagonal = Wide::load(simd, &band[row][0]);
                for left in (1..=DEGREE).rev() {
                    let mut entry = Wide::load(simd, &band[row][left]);
                    for farther in left + 1..=DEGREE {
                        entry -= entries[farther] * Wide::load(simd, &band[row - left][farther - left]);
                    }
                    entries[left] = entry * Wide::load(simd, &band[row - left][0]);
                    diagonal -= entries[left] * entries[left];
                }
                entries[0] = Wide::splat(simd, 1.0) / diagonal.max(Wide::splat(simd, 1e-12)).sqrt();
                band[row] = entries.map(
                    #[inline(always)]
                    |entry| entry.store(),
                );
            }
        }
        forward_band(simd, &self.band, self.rows, &mut self.border.blocks);
        let corner = std::mem::take(&mut self.border.log_time);
        self.border.log_time = (corner - self.border.dot(simd, &self.border)).max(1e-9 * corner).sqrt();
        let count = self.contact_count;
        self.capacitance.resize(count * count, 0.0);
        for row in 0..count {
            forward(simd, &self.band, self.rows, &self.border, &mut self.contacts[row]);
            for column in 0..=row {
                let known =
                    self.capacitance[row * count..][..column].iter().zip(&self.capacitance[column * count..]);
                let entry = self.contacts[row].dot(simd, &self.contacts[column])
                    - known.map(|(a, b)| a * b).sum::<f64>();
                self.capacitance[row * count + column] = if row == column {
                    1.0 / (entry.max(0.0) + 1.0).sqrt()
                } else {
                    entry * self.capacitance[column * (count + 1)]
                };
            }
        }
    }

    /// Multiplies by the inverse, once factored.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(&mut self, simd: S, vector: &mut Variables) {
        forward(simd, &self.band, self.rows, &self.border, vector);
        let count = self.contact_count;
        self.weights.clear();
        for row in 0..count {
            let known: f64 =
                self.capacitance[row * count..].iter().zip(&self.weights).map(|(a, b)| a * b).sum();
            self.weights
                .push((self.contacts[row].dot(simd, vector) - known) * self.capacitance[row * (count + 1)]);
        }
        for row in (0..count).rev() {
            let weight = self.weights[row] * self.capacitance[row * (count + 1)];
            self.weights[..row]
                .iter_mut()
                .zip(&self.capacitance[row * count..])
                .for_each(|(earlier, entry)| *earlier -= entry * weight);
            vector.add(simd, -weight, &self.contacts[row]);
        }
        let log_time = vector.log_time / self.border.log_time;
        vector.add(simd, -log_time, &self.border);
        vector.log_time = log_time;
        for (band, blocks) in self.band.chunks_exact(self.rows).zip(vector.blocks.chunks_exact_mut(self.rows))
        {
            for row in (DEGREE..self.rows - DEGREE).rev() {
                let value = Wide::load(simd, &blocks[row]) * Wide::load(simd, &band[row][0]);
                blocks[row] = value.store();
                for left in 1..=DEGREE {
                    add_to(&mut blocks[row - left], Wide::load(simd, &band[row][left]), -value);
                }
            }
        }
    }
}

/// Multiplies by the inverse of the factor of the band and its border.
#[inline(always)]
fn forward<S: Simd>(simd: S, band: &[BandRow], rows: usize, border: &Variables, vector: &mut Variables) {
    forward_band(simd, band, rows, &mut vector.blocks);
    let log_time = std::mem::take(&mut vector.log_time);
    vector.log_time = (log_time - border.dot(simd, vector)) / border.log_time;
}

#[inline(always)]
fn forward_band<S: Simd>(simd: S, band: &[BandRow], rows: usize, blocks: &mut [WideBlock]) {
    for (band, blocks) in band.chunks_exact(rows).zip(blocks.chunks_exact_mut(rows)) {
        let mut earlier = [Wide::splat(simd, 0.0); DEGREE];
        for (entries, block) in band.iter().zip(blocks.iter_mut()).take(rows - DEGREE) {
            let mut value = Wide::load(simd, block);
            for left in (1..=DEGREE).rev() {
                value = Wide::load(simd, &entries[left]).mul_add(-earlier[left - 1], value);
            }
            earlier = [value * Wide::load(simd, &entries[0]), earlier[0], earlier[1]];
            *block = earlier[0].store();
        }
        blocks[rows - DEGREE..].fill(WideBlock::default());
    }
}

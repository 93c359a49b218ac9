//! Signed distances from a mesh, sampled on a grid around it.
//!
//! The squared distance from any set, less the squared length of the position, is concave. So the squares
//! at a cell's corners give a lower bound inside it, whose error is of second order in the cell's size.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, Vec3, set_lanes};

use crate::boxes::Corners;

/// How far the grid reaches beyond the mesh, in metres: a little more than an arm's largest spheres do.
pub(super) const BAND: f32 = 0.14;
/// In metres.
const FINEST_CELL: f32 = 0.02;
/// In cells. It keeps the samples off the faces of a part with round dimensions, where they would have no sign.
const SHIFT: f32 = 0.37;
/// The grid is coarsened to keep its cost in proportion to the mesh's.
const SAMPLES_PER_TRIANGLE: usize = 256;
const FEWEST_SAMPLES: usize = 1 << 15;
const MOST_SAMPLES: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Field {
    low: Vec3<f32>,
    pub(super) cell: f32,
    counts: Vec3<usize>,
    /// By rows along x. No magnitude is above the true distance, and those within the band are tight.
    samples: Vec<f32>,
}

/// Points in units of cells from the first sample, moved onto the grid if they are off it.
struct Located<S: Simd> {
    at: Vec3<Lanes<S>>,
    last: Vec3<Lanes<S>>,
}

/// The samples at the corners of each lane's cell, x fastest, and how far across it the point is.
pub(super) struct Cells<S: Simd> {
    corners: [Lanes<S>; 8],
    shares: Vec3<Lanes<S>>,
}

impl Field {
    /// `distance` is given a point, and the distance up to which it must be tight.
    pub(super) fn new(
        (low, high): Corners,
        triangles: usize,
        mut distance: impl FnMut(Vec3<f32>, f32) -> f32,
        contains: impl Fn(Vec3<f32>) -> bool,
    ) -> Self {
        let size =
            Vec3::new(high.x - low.x, high.y - low.y, high.z - low.z).map(|length| length + 2.0 * BAND);
        let counts = |cell: f32| size.map(|length| (length / cell + SHIFT) as usize + 2);
        let total = |Vec3 { x, y, z }: Vec3<usize>| x.saturating_mul(y).saturating_mul(z);
        let mut cell = FINEST_CELL;
        while total(counts(cell)) > (SAMPLES_PER_TRIANGLE * triangles).clamp(FEWEST_SAMPLES, MOST_SAMPLES) {
            cell *= 1.03;
        }
        let (low, counts) = (low.map(|part| part - BAND - SHIFT * cell), counts(cell));
        // Covers rounding a sample's position, and measuring from it.
        let pad =
            32.0 * f32::EPSILON * (low.x.abs() + low.y.abs() + low.z.abs() + size.x + size.y + size.z + cell);
        let mut samples = Vec::with_capacity(total(counts));
        for (y, z) in (0..counts.z).flat_map(|z| (0..counts.y).map(move |y| (y, z))) {
            // A row can change sides only where the surface may cross it.
            let mut before = 0.0_f32;
            for x in 0..counts.x {
                let point =
                    Vec3::new(low.x + cell * x as f32, low.y + cell * y as f32, low.z + cell * z as f32);
                let length = (distance(point, BAND + 2.0 * cell) - pad).max(0.0);
                let has_not_crossed = before != 0.0 && length + before.abs() > cell;
                let is_inside = if has_not_crossed { before < 0.0 } else { contains(point) };
                before = if is_inside { -length } else { length };
                samples.push(before);
            }
        }
        Self { low, cell, counts, samples }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>) -> Located<S> {
        let at = (points - Vec3::broadcast(simd, &self.low)) * Lanes::broadcast(simd, self.cell.recip());
        let last = Vec3::broadcast(simd, &self.counts.map(|&count| (count as i32 - 1) as f32));
        Located { at: clamp(at, last), last }
    }

    #[inline(always)]
    fn indices<S: Simd>(&self, simd: S, samples: Vec3<Lanes<S>>) -> [u32; LANES] {
        let (row, rows) = (
            Lanes::broadcast(simd, self.counts.x as i32 as f32),
            Lanes::broadcast(simd, self.counts.y as i32 as f32),
        );
        // Added to 2²³, a whole number is the low bits of the sum.
        let sums = (samples.z.mul_add(rows, samples.y).mul_add(row, samples.x)
            + Lanes::splat(simd, 8_388_608.0))
        .store();
        std::array::from_fn(|lane| sums[lane].to_bits() & 0x7f_ffff)
    }

    /// The sample nearest to each point, and how far away that is if the point is on the grid.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>) -> (Lanes<S>, Lanes<S>) {
        let Located { at, .. } = self.locate(simd, points);
        let nearest = Vec3::new(at.x.round(), at.y.round(), at.z.round());
        let mut samples = Block::default();
        if let Some(last) = self.samples.len().checked_sub(1) {
            for (sample, index) in samples.iter_mut().zip(self.indices(simd, nearest)) {
                *sample = self.samples[last.min(index as usize)];
            }
        }
        (
            Lanes::load(simd, &samples),
            (at - nearest).norm_squared().sqrt() * Lanes::broadcast(simd, self.cell),
        )
    }

    /// The cells of some lanes' points. The other lanes have zeros.
    #[inline(always)]
    pub(super) fn cells<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>, lanes: u32) -> Cells<S> {
        let Located { at, last } = self.locate(simd, points);
        let below = at - Vec3::repeat(Lanes::splat(simd, 0.5));
        let first = clamp(
            Vec3::new(below.x.round(), below.y.round(), below.z.round()),
            last - Vec3::repeat(Lanes::splat(simd, 1.0)),
        );
        let (indices, row, layer) = (self.indices(simd, first), self.counts.x, self.counts.x * self.counts.y);
        let mut blocks = [Block::default(); 8];
        for lane in set_lanes(lanes) {
            let cell = &self.samples[indices[lane] as usize..][..layer + row + 2];
            for (corner, offset) in
                [0, 1, row, row + 1, layer, layer + 1, layer + row, layer + row + 1].into_iter().enumerate()
            {
                blocks[corner][lane] = cell[offset];
            }
        }
        let mut corners = [Lanes::splat(simd, 0.0); 8];
        for (corner, block) in corners.iter_mut().zip(&blocks) {
            *corner = Lanes::load(simd, block);
        }
        Cells { corners, shares: at - first }
    }
}

impl<S: Simd> Cells<S> {
    /// A lower bound on each point's squared distance from the solid.
    #[inline(always)]
    pub(super) fn least_square(&self, cell: f32) -> Lanes<S> {
        let simd = self.shares.x.token();
        let mut squares = self.corners;
        for square in &mut squares {
            *square = square.max(Lanes::splat(simd, 0.0)) * *square;
        }
        let spread = self.shares.dot(Vec3::repeat(Lanes::splat(simd, 1.0)) - self.shares);
        // The last terms cover rounding.
        let spread = (spread + Lanes::splat(simd, 1e-5)) * Lanes::broadcast(simd, cell * cell);
        blend(squares, self.shares).0.mul_add(Lanes::splat(simd, 1.0 - 1e-5), -spread)
    }

    /// An estimate of each point's signed distance, which is continuous, and its gradient.
    #[inline(always)]
    pub(super) fn estimate(&self, cell: f32) -> (Lanes<S>, Vec3<Lanes<S>>) {
        let (distance, rises) = blend(self.corners, self.shares);
        (distance, rises * Lanes::broadcast(distance.token(), cell.recip()))
    }
}

/// Trilinear interpolation, and its derivative by each share.
#[inline(always)]
fn blend<R: Real>([a, b, c, d, e, f, g, h]: [R; 8], Vec3 { x, y, z }: Vec3<R>) -> (R, Vec3<R>) {
    let rows = [mix(a, b, x), mix(c, d, x), mix(e, f, x), mix(g, h, x)];
    let (bottom, top) = (mix(rows[0], rows[1], y), mix(rows[2], rows[3], y));
    let by_x = mix(mix(b - a, d - c, y), mix(f - e, h - g, y), z);
    (mix(bottom, top, z), Vec3::new(by_x, mix(rows[1] - rows[0], rows[3] - rows[2], z), top - bottom))
}

#[inline(always)]
fn mix<R: Real>(first: R, second: R, share: R) -> R {
    (second - first).mul_add(share, first)
}

#[inline(always)]
fn clamp<R: Ordered>(point: Vec3<R>, last: Vec3<R>) -> Vec3<R> {
    let zero = R::splat(point.x.token(), 0.0);
    Vec3::new(point.x.max(zero).min(last.x), point.y.max(zero).min(last.y), point.z.max(zero).min(last.z))
}

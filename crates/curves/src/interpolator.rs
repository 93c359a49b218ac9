//! Splines through fixed points for many timings, eight at a time.
//!
//! Each point that is passed through has one free control point. Their collocation matrix is banded and
//! totally positive, so elimination without pivoting is stable, and every lane takes the same steps.

use lanes::{Real, Simd, Wide, WideBlock, dispatch};

use crate::error::{check_count, count_rows};
use crate::{BSpline, Error};

/// How many coefficients a piece has, whatever the degree.
const TERMS: usize = 8;
/// The most entries on either side of the collocation matrix's diagonal.
const BAND: usize = 3;

/// One polynomial of an [`Interpolator`]'s splines.
#[derive(Clone, Copy, Debug)]
struct Piece {
    /// The last copy of the knot that it starts at.
    knot: usize,
    segment: usize,
}

/// A control point: the point that it is an offset from, and if it is free, the piece that starts there.
#[derive(Clone, Copy, Debug)]
struct Row {
    point: usize,
    piece: Option<usize>,
}

/// The splines of degree 3, 5 or 7 through some points, as the time between the points varies.
///
/// They are at rest at both ends and at each stop: with no velocity or acceleration, and at degree 7 with
/// no jerk. For that, a cubic has one more knot on either side of a stop. From one stop straight to the
/// next, a spline keeps to the line between them. Time and memory are linear in the number of points.
///
/// ```
/// use curves::Interpolator;
/// use lanes::WideBlock;
///
/// let mut through = Interpolator::new(7, 1, &[0.0, 1.0, 3.0], &[false; 3])?;
/// through.solve(&[WideBlock::splat(1.0), WideBlock::from_fn(|lane| 1.0 + lane as f64)]);
/// let spline = through.spline(2)?;
/// assert_eq!(spline.duration(), 4.0);
/// assert!((spline.evaluate(1.0, 0)[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), curves::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Interpolator {
    degree: usize,
    dimension: usize,
    points: Vec<f64>,
    /// For each knot, the last point at or before it, and its share of the way to the next.
    places: Vec<(usize, f64)>,
    pieces: Vec<Piece>,
    rows: Vec<Row>,
    knots: Vec<WideBlock>,
    /// At `[i][n]`, one over the time from knot `i` to knot `i + n`.
    rates: Vec<[WideBlock; TERMS]>,
    /// For each piece and degree, the basis functions that are not zero at its start.
    bases: Vec<[[WideBlock; TERMS]; TERMS]>,
    /// The factor's rows after their unit diagonal. Those of fixed control points stay zero.
    factor: Vec<[WideBlock; BAND]>,
    /// Each control point less its row's point, which keeps a coordinate that holds still exact.
    offsets: Vec<WideBlock>,
    /// One coordinate of a derivative's control points.
    differences: Vec<WideBlock>,
    coefficients: Vec<[WideBlock; TERMS]>,
}

impl Interpolator {
    /// For two or more rows of `points`. `stops` has an entry for each; the ends are stops whatever it says.
    pub fn new(degree: usize, dimension: usize, points: &[f64], stops: &[bool]) -> Result<Self, Error> {
        if ![3, 5, 7].contains(&degree) {
            return Err(Error::Value { what: "degree", index: 0, value: degree as f64, rule: "3, 5 or 7" });
        }
        let count = count_rows("points", points, dimension)?;
        check_count("stops", count, stops.len())?;
        if count < 2 {
            return Err(Error::TooFew { what: "points", least: 2, found: count });
        }
        let is_end = |point: usize| point == 0 || point == count - 1;
        let is_stop = |point: usize| is_end(point) || stops[point];
        let still_orders = (degree / 2).max(2);
        let (mut places, mut pieces, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for point in 0..count {
            let (knots, controls, piece) = match (is_end(point), is_stop(point)) {
                (true, _) => (degree + 1, still_orders + 1, None),
                (_, true) => (degree - still_orders, still_orders + 1, None),
                _ => (1, 1, Some(pieces.len())),
            };
            places.extend(std::iter::repeat_n((point, 0.0), knots));
            rows.extend(std::iter::repeat_n(Row { point, piece }, controls));
            if point + 1 < count {
                let added = [point, point + 1].into_iter().filter(|&end| degree == 3 && is_stop(end)).count();
                pieces
                    .extend((0..=added).map(|part| Piece { knot: places.len() - 1 + part, segment: point }));
                places.extend((1..=added).map(|part| (point, part as f64 / (added + 1) as f64)));
            }
        }
        Ok(Self {
            degree,
            dimension,
            points: points.to_vec(),
            knots: vec![Default::default(); places.len()],
            rates: vec![Default::default(); places.len()],
            bases: vec![Default::default(); pieces.len()],
            factor: vec![Default::default(); rows.len()],
            offsets: vec![Default::default(); rows.len() * dimension],
            differences: vec![Default::default(); rows.len()],
            coefficients: vec![Default::default(); pieces.len() * dimension],
            places,
            pieces,
            rows,
        })
    }

    /// For each polynomial piece, the index of the last point at or before its start.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = usize> {
        self.pieces.iter().map(|piece| piece.segment)
    }

    /// Finds a spline in each lane, given the time from each point to the next. A lane with a time that is
    /// not positive and finite gets numbers that mean nothing, and no [`spline`](Self::spline).
    ///
    /// # Panics
    /// If there is not a time for each segment.
    pub fn solve(&mut self, seconds: &[WideBlock]) {
        assert_eq!((seconds.len() + 1) * self.dimension, self.points.len(), "a time for each segment");
        dispatch!(simd => {
            self.place_knots(simd, seconds);
            self.find_bases(simd);
            self.eliminate(simd);
            self.substitute(simd);
            self.expand(simd);
        });
    }

    /// How long a piece lasts.
    #[inline(always)]
    pub fn width<S: Simd>(&self, simd: S, piece: usize) -> Wide<S> {
        let knot = self.pieces[piece].knot;
        Wide::load(simd, &self.knots[knot + 1]) - Wide::load(simd, &self.knots[knot])
    }

    /// For each coordinate, a piece's coefficients by rising power of the share of its width that has passed.
    #[inline(always)]
    pub fn coefficients(&self, piece: usize) -> &[[WideBlock; TERMS]] {
        &self.coefficients[piece * self.dimension..][..self.dimension]
    }

    /// One lane's spline. It meets each point at the running sum of the times before it.
    pub fn spline(&self, lane: usize) -> Result<BSpline, Error> {
        let offsets = self.rows.iter().zip(self.offsets.chunks_exact(self.dimension));
        let controls = offsets.flat_map(|(row, offsets)| {
            let point = &self.points[row.point * self.dimension..];
            offsets.iter().zip(point).map(move |(offset, value)| value + offset[lane])
        });
        let knots: Vec<_> = self.knots.iter().map(|knot| knot[lane]).collect();
        if let Some(piece) = self.pieces.iter().find(|piece| knots[piece.knot + 1] <= knots[piece.knot]) {
            let value = knots[piece.knot + 1] - knots[piece.knot];
            return Err(Error::Value { what: "seconds", index: piece.segment, value, rule: "positive" });
        }
        BSpline::new(self.degree, knots, self.dimension, controls.collect())
    }

    #[inline(always)]
    fn place_knots<S: Simd>(&mut self, simd: S, seconds: &[WideBlock]) {
        let (mut clock, mut reached) = (Wide::splat(simd, 0.0), 0);
        for (knot, &(point, share)) in self.knots.iter_mut().zip(&self.places) {
            if point > reached {
                (clock, reached) = (clock + Wide::load(simd, &seconds[reached]), point);
            }
            *knot = clock.store();
            if share > 0.0 {
                *knot = (clock + Wide::splat(simd, share) * Wide::load(simd, &seconds[point])).store();
            }
        }
        // The rate between two copies of a knot is infinite, and is that of no basis function.
        for (index, rates) in self.rates.iter_mut().enumerate() {
            let from = Wide::load(simd, &self.knots[index]);
            for (rate, to) in rates[1..=self.degree].iter_mut().zip(&self.knots[index + 1..]) {
                *rate = (Wide::splat(simd, 1.0) / (Wide::load(simd, to) - from)).store();
            }
        }
    }

    /// The Cox-de Boor recurrence, keeping every degree.
    #[inline(always)]
    fn find_bases<S: Simd>(&mut self, simd: S) {
        for (basis, piece) in self.bases.iter_mut().zip(&self.pieces) {
            let time = Wide::load(simd, &self.knots[piece.knot]);
            basis[0][0] = WideBlock::splat(1.0);
            for level in 1..=self.degree {
                let mut carried = Wide::splat(simd, 0.0);
                for (index, first) in (piece.knot + 1 - level..=piece.knot).enumerate() {
                    let lower = Wide::load(simd, &basis[level - 1][index]);
                    let share = lower * Wide::load(simd, &self.rates[first][level]);
                    let left = Wide::load(simd, &self.knots[first + level]) - time;
                    basis[level][index] = left.mul_add(share, carried).store();
                    carried = (time - Wide::load(simd, &self.knots[first])) * share;
                }
            }
        }
    }

    /// Leaves the upper factor, and the right-hand sides in `offsets`.
    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, simd: S) {
        let (band, dimension) = (self.degree / 2, self.dimension);
        for (index, row) in self.rows.iter().enumerate() {
            let Some(piece) = row.piece else { continue };
            let (weights, first) = (&self.bases[piece][self.degree][..self.degree], index - band);
            let mut entries = [Wide::splat(simd, 0.0); TERMS];
            for (entry, weight) in entries.iter_mut().zip(weights) {
                *entry = Wide::load(simd, weight);
            }
            for column in 0..band {
                for (later, above) in (column + 1..).zip(&self.factor[first + column][..band]) {
                    entries[later] -= entries[column] * Wide::load(simd, above);
                }
            }
            let scale = Wide::splat(simd, 1.0) / entries[band];
            for (kept, &entry) in self.factor[index][..band].iter_mut().zip(&entries[band + 1..]) {
                *kept = (entry * scale).store();
            }
            for axis in 0..dimension {
                let (own, mut target) = (self.points[row.point * dimension + axis], Wide::splat(simd, 0.0));
                for (weight, other) in weights.iter().zip(&self.rows[first..]) {
                    let gap = own - self.points[other.point * dimension + axis];
                    target = Wide::load(simd, weight).mul_add(Wide::splat(simd, gap), target);
                }
                for (earlier, &entry) in (first..index).zip(&entries) {
                    target -= entry * Wide::load(simd, &self.offsets[earlier * dimension + axis]);
                }
                self.offsets[index * dimension + axis] = (target * scale).store();
            }
        }
    }

    #[inline(always)]
    fn substitute<S: Simd>(&mut self, simd: S) {
        let (band, dimension) = (self.degree / 2, self.dimension);
        for (index, row) in self.rows.iter().enumerate().rev() {
            for axis in 0..if row.piece.is_some() { dimension } else { 0 } {
                let mut offset = Wide::load(simd, &self.offsets[index * dimension + axis]);
                for (later, weight) in (index + 1..).zip(&self.factor[index][..band]) {
                    offset -=
                        Wide::load(simd, weight) * Wide::load(simd, &self.offsets[later * dimension + axis]);
                }
                self.offsets[index * dimension + axis] = offset.store();
            }
        }
    }

    /// Each piece's Taylor series, from the control points of each derivative in turn.
    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S) {
        let (degree, dimension) = (self.degree, self.dimension);
        for axis in 0..dimension {
            for (index, (control, row)) in self.differences.iter_mut().zip(&self.rows).enumerate() {
                let point = Wide::splat(simd, self.points[row.point * dimension + axis]);
                *control = (point + Wide::load(simd, &self.offsets[index * dimension + axis])).store();
            }
            for power in 0..=degree {
                let level = degree - power;
                for (index, (piece, basis)) in self.pieces.iter().zip(&self.bases).enumerate() {
                    let controls = &self.differences[piece.knot - degree..];
                    let mut sum = Wide::splat(simd, 0.0);
                    for (weight, control) in basis[level][..level.max(1)].iter().zip(controls) {
                        sum = Wide::load(simd, weight).mul_add(Wide::load(simd, control), sum);
                    }
                    self.coefficients[index * dimension + axis][power] = sum.store();
                }
                let factor = Wide::splat(simd, level as f64 / (power + 1) as f64);
                let mut earlier = Wide::load(simd, &self.differences[0]);
                for row in 1..if level > 0 { self.rows.len() - power } else { 0 } {
                    let later = Wide::load(simd, &self.differences[row]);
                    let rate = factor * Wide::load(simd, &self.rates[row + power][level]);
                    (self.differences[row - 1], earlier) = (((later - earlier) * rate).store(), later);
                }
            }
        }
        for piece in 0..self.pieces.len() {
            let width = self.width(simd, piece);
            for terms in &mut self.coefficients[piece * dimension..][..dimension] {
                let mut scale = width;
                for term in &mut terms[1..] {
                    (*term, scale) = ((Wide::load(simd, term) * scale).store(), scale * width);
                }
            }
        }
    }
}

//! From a recording to a smooth curve, with as many pieces as its detail needs and its noise allows.

use crate::{BSpline, Band, Error};

/// A primitive has at least this many pieces, so that its weights can shape a detour.
const LEAST_PIECES: usize = 32;
const MOST_PIECES: usize = 4096;
/// Fewer distinct times than this say nothing about noise. They are waypoints, and are passed through.
const FEW_ROWS: usize = 24;
/// Against 1 for a sample, the weights of jerk and of motion at the ends. They decide only what no sample does.
const JERK_WEIGHT: f64 = 1e-3;
const REST_WEIGHT: f64 = 1e-2;
/// Over this many usual steps without a row, a move of this many tolerances is still a pause: it is noise or drift.
const LONG_PAUSE: (f64, f64) = (10.0, 10.0);
/// How often the piece at an end may be halved, so that coming to rest there changes little.
const MOST_HALVINGS: i32 = 2;

/// A recording over phases from 0 to 1.
struct Recording {
    dimension: usize,
    phases: Vec<f64>,
    /// Less the first row, so that a coordinate that holds still is exactly zero.
    offsets: Vec<f64>,
}

/// The weights of a uniform cubic's four coefficients at a phase, with the index of the first.
#[inline]
fn uniform_basis(pieces: usize, phase: f64) -> (usize, [f64; 4]) {
    let along = phase * pieces as f64;
    let piece = (along as usize).min(pieces - 1);
    let (t, u) = (along - piece as f64, 1.0 - (along - piece as f64));
    let middle = |t: f64| 2.0 / 3.0 + t * t * (0.5 * t - 1.0);
    (piece, [u * u * u * (1.0 / 6.0), middle(t), middle(u), t * t * t * (1.0 / 6.0)])
}

/// A uniform cubic that was fitted to a recording.
struct Fit {
    pieces: usize,
    /// A row for each of `pieces + 3` basis functions.
    coefficients: Vec<f64>,
    /// The mean square and the greatest size of the errors.
    variance: f64,
    worst: f64,
}

impl Recording {
    /// Fills the pauses for which no rows were written.
    fn new(dimension: usize, times: &[f64], points: &[f64], tolerance: f64) -> Self {
        let (begin, duration) = (times[0], times[times.len() - 1] - times[0]);
        let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.retain(|&step| step > 0.0);
        let middle = steps.len() / 2;
        let median = *steps.select_nth_unstable_by(middle, f64::total_cmp).1 / duration;
        let usual = median.clamp(0.5 / MOST_PIECES as f64, 0.5 / LEAST_PIECES as f64);
        let (mut phases, mut offsets) = (Vec::with_capacity(times.len()), Vec::with_capacity(points.len()));
        let mut last = (0.0, &points[..dimension]);
        for (time, row) in times.iter().zip(points.chunks_exact(dimension)) {
            let phase = (time - begin) / duration;
            let step = phase - last.0;
            let still = tolerance * if step > LONG_PAUSE.0 * median { LONG_PAUSE.1 } else { 1.0 };
            if step > 4.0 * usual && row.iter().zip(last.1).all(|(a, b)| (a - b).abs() <= still) {
                for back in (1..(step / usual) as usize).rev().map(|left| left as f64 * usual) {
                    let between = row.iter().zip(last.1).map(|(to, from)| to - back / step * (to - from));
                    phases.push(phase - back);
                    offsets.extend(between.zip(points).map(|(value, first)| value - first));
                }
            }
            phases.push(phase);
            offsets.extend(row.iter().zip(points).map(|(value, first)| value - first));
            last = (phase, row);
        }
        Self { dimension, phases, offsets }
    }

    fn rows(&self) -> impl Iterator<Item = (&f64, &[f64])> {
        self.phases.iter().zip(self.offsets.chunks_exact(self.dimension))
    }

    /// The variance of the noise, from how far each row is off the line between its neighbours.
    fn noise(&self) -> f64 {
        let (width, mut sum) = (self.dimension, 0.0);
        for (index, phases) in self.phases.windows(3).enumerate() {
            let span = phases[2] - phases[0];
            let later = if span > 0.0 { (phases[1] - phases[0]) / span } else { 0.5 };
            let (earlier, rows) = (1.0 - later, &self.offsets[index * width..][..3 * width]);
            let error = |at: usize| earlier * rows[at] + later * rows[2 * width + at] - rows[width + at];
            sum += (0..width).map(|at| error(at).powi(2)).sum::<f64>()
                / (1.0 + earlier * earlier + later * later);
        }
        sum / self.offsets.len() as f64
    }

    fn fit(&self, pieces: usize) -> Fit {
        let (size, width) = (pieces + 3, self.dimension);
        let (mut normal, mut coefficients) = (Band::zeros(size, 4), vec![0.0; size * width]);
        for first in 0..pieces {
            normal.add_outer(first, 1, &[-1.0, 3.0, -3.0, 1.0], JERK_WEIGHT);
        }
        for first in [0, 1, pieces, pieces + 1] {
            normal.add_outer(first, 1, &[-1.0, 1.0], REST_WEIGHT);
        }
        for (&phase, row) in self.rows() {
            let (first, weights) = uniform_basis(pieces, phase);
            normal.add_outer(first, 1, &weights, 1.0);
            for (sums, weight) in coefficients[first * width..].chunks_exact_mut(width).zip(weights) {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        normal.factor();
        let mut column = Vec::with_capacity(size);
        for at in 0..width {
            column.clear();
            column.extend(coefficients[at..].iter().step_by(width));
            normal.forward(&mut column);
            normal.backward(&mut column);
            coefficients[at..].iter_mut().step_by(width).zip(&column).for_each(|(out, &value)| *out = value);
        }
        let (mut squares, mut worst) = (0.0, 0.0_f64);
        for (&phase, row) in self.rows() {
            let (first, [a, b, c, d]) = uniform_basis(pieces, phase);
            let near = &coefficients[first * width..][..4 * width];
            let mut square = 0.0;
            for (at, value) in row.iter().enumerate() {
                let fitted =
                    a * near[at] + b * near[width + at] + c * near[2 * width + at] + d * near[3 * width + at];
                square += (fitted - value).powi(2);
            }
            (squares, worst) = (squares + square, worst.max(square));
        }
        Fit { pieces, coefficients, variance: squares / self.offsets.len() as f64, worst: worst.sqrt() }
    }

    /// The first fit that is within the tolerance, or else the best by the Bayesian information criterion.
    fn best_fit(&self, tolerance: f64) -> Fit {
        let (rows, noise) = (self.phases.len() as f64, self.noise());
        let score = |fit: &Fit| {
            let unknowns = (fit.pieces + 3) as f64;
            rows * (fit.variance / (rows - unknowns)).ln() + unknowns * rows.ln() / 2.0
        };
        let mut best = self.fit(8);
        let counts = (2..).flat_map(|power| [3 << power, 4 << power]);
        for pieces in counts.take_while(|&pieces| pieces <= MOST_PIECES && (pieces + 3) as f64 <= 0.8 * rows)
        {
            if best.worst <= tolerance {
                break;
            }
            let fit = self.fit(pieces);
            if fit.worst <= tolerance || score(&fit) < score(&best) {
                best = fit;
            } else if best.variance <= 1.3 * noise {
                break;
            }
        }
        best
    }
}

/// The cubic over phases from 0 to 1 that follows a recording, and is at rest at both ends.
pub(super) fn smooth(
    dimension: usize,
    times: &[f64],
    points: &[f64],
    tolerance: f64,
) -> Result<BSpline, Error> {
    let recording = Recording::new(dimension, times, points, tolerance);
    let is_sparse = times.chunk_by(|a, b| a == b).nth(FEW_ROWS - 1).is_none();
    let fit = if is_sparse { recording.fit(LEAST_PIECES) } else { recording.best_fit(tolerance) };
    let count = fit.pieces as f64;
    let evenly = |pieces: usize| (0..=pieces).map(|knot| knot as f64 / pieces as f64).collect::<Vec<_>>();
    let free = BSpline::along_states(&evenly(fit.pieces), |knot| {
        let rows = &fit.coefficients[knot * dimension..];
        let mix = |[a, b, c]: [f64; 3]| {
            (0..dimension)
                .map(move |at| a * rows[at] + b * rows[dimension + at] + c * rows[2 * dimension + at])
        };
        [
            mix([1.0 / 6.0, 4.0 / 6.0, 1.0 / 6.0])
                .zip(points)
                .map(|(offset, first)| offset + first)
                .collect(),
            mix([-count / 2.0, 0.0, count / 2.0]).collect(),
            mix([1.0, -2.0, 1.0].map(|weight| weight * count * count)).collect(),
        ]
    })?;

    // How far noise may have moved a row.
    let spread = 3.0 * if is_sparse { 0.0 } else { fit.variance.min(recording.noise()).sqrt() };
    let pieces = LEAST_PIECES.next_multiple_of(fit.pieces);
    let mut knots = evenly(pieces);
    for (end, inward) in [(0.0, 1.0), (1.0, -1.0)] {
        let width = |halvings: i32| inward * 0.5_f64.powi(halvings) / pieces as f64;
        let [velocity, acceleration] = [1, 2].map(|order| free.evaluate(end, order));
        // About how far the curve gets within the end piece, which is what resting there takes from it.
        let is_small = |&halvings: &i32| {
            let (width, mut rates) = (width(halvings), velocity.iter().zip(&acceleration));
            rates.all(|(v, a)| (width * (v + a * width / 3.0)).abs() <= 2.0 * tolerance.max(spread))
        };
        // A recording that is cut off at speed gains nothing from a sharper stop.
        let halvings = (0..=MOST_HALVINGS).find(is_small).unwrap_or(0);
        knots.extend((1..=halvings).map(|halvings| end + width(halvings)));
    }
    knots.sort_by(f64::total_cmp);

    // An end is where its row says, unless that is within the noise of where all the rows near it say.
    let at_rest = |phase: f64, row: &[f64]| {
        let fitted = free.evaluate(phase, 0);
        let place = fitted.iter().zip(row).map(|(fitted, row)| fitted.max(row - spread).min(row + spread));
        [place.collect(), vec![0.0; dimension], vec![0.0; dimension]]
    };
    BSpline::along_states(&knots, |knot| match knot {
        0 => at_rest(0.0, &points[..dimension]),
        _ if knot == knots.len() - 1 => at_rest(1.0, &points[points.len() - dimension..]),
        _ => [0, 1, 2].map(|order| free.evaluate(knots[knot], order)),
    })
}

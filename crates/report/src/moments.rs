//! The moments at which a motion is sampled.

use planner::{Moment, Playback};

/// A motion of any length is cut into this many steps, and a long one into this many each second.
const LEAST_STEPS: f64 = 240.0;
const STEPS_PER_SECOND: f64 = 60.0;
/// Steps in each piece, if there is room.
const PIECE_STEPS: usize = 4;

/// About `budget` moments at most, in order, and then each of the `wanted` times. Pieces are sampled at both
/// ends, so that a jump shows as one. If there are too many for that, those nearest to a limit are kept.
pub(crate) fn choose(playback: &Playback, budget: usize, wanted: &[f64]) -> Vec<Moment> {
    let breaks = playback.breaks();
    let (first, last) = (breaks[0], breaks[breaks.len() - 1]);
    if last <= first {
        return vec![playback.moment(first)];
    }
    let steps = (STEPS_PER_SECOND * (last - first)).max(LEAST_STEPS).min(budget as f64 / 2.0);
    let least = (budget / 2 / breaks.len()).clamp(2, PIECE_STEPS);
    let mut moments = Vec::new();
    for (piece, ends) in breaks.windows(2).enumerate() {
        let count = least.max((steps * (ends[1] - ends[0]) / (last - first)) as usize);
        let inner = (0..count).map(|step| ends[0] + (ends[1] - ends[0]) * step as f64 / count as f64);
        moments.extend(inner.chain([ends[1]]).map(|time| Moment { piece, time }));
    }
    if moments.len() > budget {
        moments = most_telling(playback, &moments, budget);
    }
    moments.extend(wanted.iter().map(|time| playback.moment(time.clamp(first, last))));
    moments.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.piece.cmp(&b.piece)));
    moments.dedup();
    moments
}

/// Both ends, and from each run of moments the one that uses most of a rate's limit.
fn most_telling(playback: &Playback, moments: &[Moment], budget: usize) -> Vec<Moment> {
    let limits = playback.limits();
    let strain = |moment: Moment| {
        let rates = [&limits.velocity, &limits.acceleration, &limits.jerk].into_iter().zip(1..);
        let shares = rates.flat_map(|(limits, order)| {
            playback.joints(moment, order).into_iter().zip(limits).map(|(rate, limit)| rate.abs() / limit)
        });
        shares.fold(0.0, f64::max)
    };
    let peaks = moments.chunks(moments.len().div_ceil(budget)).filter_map(|run| {
        let strains = run.iter().map(|&moment| (strain(moment), moment));
        strains.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, moment)| moment)
    });
    peaks.chain([moments[0], moments[moments.len() - 1]]).collect()
}

//! The box that timings lie in, and a first timing. A timing is the logarithm of each span's seconds.

use curves::timing::least_time;
use lanes::{WIDE_LANES, WideBlock};

use super::gauge::Gauge;
use super::layout::Layout;
use super::{LONGEST, SHORTEST};
use crate::Robot;

/// The powers of its length that a span's time is tried in proportion to.
const POWERS: [f64; 4] = [1.0, 0.7, 0.4, 0.1];
/// The times that are tried for getting up to speed from a stop, in spans of the mean length.
/// All but the first few are only for motions of about as many spans.
const RAMPS: [f64; 8] = [0.5, 1.5, 4.0, 12.0, 36.0, 100.0, 300.0, 1000.0];
const USUAL_RAMPS: usize = 4;
/// Until the fastest timing is known, a span may take this many times as long as the longest from rest to rest.
const LOOSE_BOUND: f64 = 1000.0;
/// After that, it may take from and to these multiples of what it takes in the fastest and the first timing.
const TIGHT_BOUNDS: [f64; 2] = [0.5, 4.0];

pub(super) type Timing = Vec<f64>;

#[derive(Clone)]
pub(super) struct Ranges {
    pub(super) lower: Timing,
    pub(super) upper: Timing,
}

impl Ranges {
    /// What the speed limits and `segment_seconds` allow.
    pub(super) fn of(robot: &Robot, layout: &Layout) -> Self {
        let rest_to_rest = layout
            .nodes
            .windows(2)
            .map(|pair| least_time(&pair[0].joints, &pair[1].joints, robot.limits.rate_limits()));
        let loose = (LOOSE_BOUND * rest_to_rest.fold(SHORTEST, f64::max)).min(LONGEST);
        let [least, most] = layout.segment_seconds.unwrap_or([0.0, loose]);
        let lower = layout.segments().flat_map(|spans| {
            let least = if spans.len() == 1 { least } else { 0.0 };
            spans.map(move |span| layout.least_seconds(robot, span).max(least).min(most).ln())
        });
        Self { lower: lower.collect(), upper: vec![most.ln(); layout.spans()] }
    }

    pub(super) fn bounds(&self) -> problem::Bounds<'_> {
        problem::Bounds { lower: &self.lower, upper: &self.upper }
    }

    /// Shrinks the box to the neighbourhood of two timings.
    pub(super) fn tighten(&mut self, first: &[f64], second: &[f64]) {
        for (span, (lower, upper)) in self.lower.iter_mut().zip(&mut self.upper).enumerate() {
            *upper = (first[span].max(second[span]) + TIGHT_BOUNDS[1].ln()).max(*lower);
            *lower = lower.max(first[span].min(second[span]) + TIGHT_BOUNDS[0].ln());
        }
    }

    /// A timing with every span longer by `factor`, as far as the box allows.
    pub(super) fn scaled(&self, timing: &[f64], factor: f64) -> Timing {
        let mut scaled: Timing = timing.iter().map(|span| span + factor.ln()).collect();
        self.bounds().clip(&mut scaled);
        scaled
    }
}

/// The quickest of some timings, once each is on its limits and within the box.
pub(super) fn quickest(gauge: &mut Gauge, ranges: &Ranges, timings: &[Timing]) -> Timing {
    let mut within = Vec::new();
    for timings in timings.chunks(WIDE_LANES) {
        gauge.load(timings);
        let scales: WideBlock = gauge.measure_rates();
        for (timing, scale) in timings.iter().zip(scales.iter()) {
            let scale = scale.max(f64::MIN_POSITIVE);
            within.push(ranges.scaled(timing, scale));
            // Lengthening only the spans that are too short can cost more than slowing them all.
            let lacks = ranges.lower.iter().zip(timing).map(|(lower, own)| (lower - own).exp());
            within.extend(
                lacks.reduce(f64::max).filter(|&lack| lack > scale).map(|lack| ranges.scaled(timing, lack)),
            );
        }
    }
    let mut best = (f64::INFINITY, ranges.upper.clone());
    for timings in within.chunks(WIDE_LANES) {
        gauge.load(timings);
        for (timing, score) in timings.iter().zip(gauge.score(true)) {
            if score.objectives[0] < best.0 {
                best = (score.objectives[0], ranges.scaled(timing, score.scale));
            }
        }
    }
    best.1
}

/// Timings that need no search, at any pace.
pub(super) fn rules_of_thumb(robot: &Robot, layout: &Layout) -> Vec<Timing> {
    let (usual, long) = RAMPS.split_at(USUAL_RAMPS);
    let ramps = || usual.iter().chain(long.iter().filter(|&&ramp| ramp < 2.0 * layout.spans() as f64));
    POWERS
        .iter()
        .flat_map(|&power| ramps().map(move |&ramp| rule_of_thumb(robot, layout, power, ramp)))
        .collect()
}

/// Times in proportion to a power of the spans' lengths, with more near each stop.
fn rule_of_thumb(robot: &Robot, layout: &Layout, power: f64, ramp: f64) -> Timing {
    let length = |span: usize| {
        let squares =
            layout.travel(span).zip(&robot.limits.velocity).map(|(way, speed)| (way / speed).powi(2));
        squares.sum::<f64>().sqrt().max(SHORTEST).powf(power)
    };
    let lengths: Vec<_> = (0..layout.spans()).map(length).collect();
    let (ramp, mut seconds) = (ramp * lengths.iter().sum::<f64>() / lengths.len() as f64, lengths.clone());
    // From a stop, the way grows with the fourth power of time.
    let delay = |way: f64| ramp * (-(-way / ramp).exp_m1()).powf(0.25);
    for is_backward in [false, true] {
        let mut way = 0.0;
        for step in 0..lengths.len() {
            let span = if is_backward { lengths.len() - 1 - step } else { step };
            if layout.nodes[span + usize::from(is_backward)].is_stop {
                way = 0.0;
            }
            seconds[span] += delay(way + lengths[span]) - delay(way);
            way += lengths[span];
        }
    }
    seconds.into_iter().map(f64::ln).collect()
}

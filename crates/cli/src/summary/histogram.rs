//! Quantiles of many times, in constant memory.

use std::collections::BTreeMap;
use std::time::Duration;

/// Counts of durations, in buckets 1% wide.
#[derive(Default)]
pub struct Histogram(BTreeMap<i32, usize>);

impl Histogram {
    const RATIO: f64 = 1.01;

    pub fn add(&mut self, time: Duration) {
        *self.0.entry(time.as_secs_f64().max(1e-9).log(Self::RATIO).round() as i32).or_default() += 1;
    }

    pub fn quantile(&self, share: f64) -> Option<Duration> {
        let (rank, mut passed) = (share * self.0.values().sum::<usize>() as f64, 0);
        let (&bucket, _) = self.0.iter().find(|&(_, count)| {
            passed += count;
            passed as f64 >= rank
        })?;
        Some(Duration::from_secs_f64(Self::RATIO.powi(bucket)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_within_a_percent() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.quantile(0.5), None);
        (1..=1000).for_each(|micros| histogram.add(Duration::from_micros(micros)));
        for share in [0.5, 0.95] {
            assert!((histogram.quantile(share).unwrap().as_secs_f64() / (share * 1e-3) - 1.0).abs() < 0.01);
        }
    }
}

//! Summaries of measurements. Each is NaN if there are none.

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50.0)
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NAN, f64::min)
}

/// Interpolates linearly between the two nearest ranks.
pub fn percentile(values: impl IntoIterator<Item = f64>, percent: f64) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let rank = percent / 100.0 * last as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + rank.fract() * (above - below)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_of_unsorted_values_and_of_none() {
        let values = [40.0, 10.0, 30.0, 100.0];
        assert_eq!([mean(values), median(values), least(values)], [45.0, 35.0, 10.0]);
        assert!((percentile(values, 95.0) - 91.0).abs() < 1e-9);
        assert!([mean([]), median([]), least([])].iter().all(|value| value.is_nan()));
    }
}

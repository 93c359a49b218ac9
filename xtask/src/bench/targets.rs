//! The table that sets each measurement beside its reference and its target.

use super::baseline::{Better, Figure};
use crate::table::{BLANK, Table, Unit};

/// What a measurement must be.
#[derive(Clone, Copy)]
pub enum Target {
    /// The reference is at least this many times as large.
    FasterBy(f64),
    /// At most this many times the reference.
    Within(f64),
    /// No less than the reference.
    AsMany,
    AtMost(f64),
    AtLeast(f64),
    /// It is only shown.
    Unset,
}

/// One of our figures.
pub struct Measured {
    what: String,
    unit: Unit,
    value: f64,
    /// NaN if there is none.
    reference: f64,
    source: String,
}

impl Measured {
    pub fn new(what: impl Into<String>, unit: Unit, value: f64) -> Self {
        Self { what: what.into(), unit, value, reference: f64::NAN, source: String::new() }
    }

    /// Sets it beside a figure from `source`.
    pub fn against(self, reference: f64, source: impl Into<String>) -> Self {
        Self { reference, source: source.into(), ..self }
    }

    /// The ratio, the target in words, and whether it is met. A figure that is NaN meets none.
    fn judge(&self, target: Target) -> (String, String, Option<bool>) {
        let Self { unit, value, reference, .. } = *self;
        let show = |ratio: f64| if ratio.is_nan() { BLANK.into() } else { format!("{ratio:.3}×") };
        let ratio = show(value / reference);
        match target {
            Target::FasterBy(factor) => (
                format!("{} as fast", Unit::Ratio.show(reference / value)),
                format!("≥ {factor}× as fast"),
                Some(reference >= factor * value),
            ),
            Target::Within(factor) => (ratio, format!("≤ {factor}×"), Some(value <= factor * reference)),
            Target::AsMany => (ratio, "as many".into(), Some(value >= reference)),
            Target::AtMost(most) => (ratio, format!("≤ {}", unit.show(most)), Some(value <= most)),
            Target::AtLeast(least) => (ratio, format!("≥ {}", unit.show(least)), Some(value >= least)),
            Target::Unset => (ratio, BLANK.into(), None),
        }
    }
}

pub struct Targets {
    pub table: Table<7>,
    /// Every figure of ours, for a baseline.
    pub figures: Vec<Figure>,
}

impl Targets {
    pub fn new() -> Self {
        Self {
            table: Table::new(
                "Targets",
                ["benchmark", "figure", "measured", "against", "ratio", "target", "met"],
            ),
            figures: Vec::new(),
        }
    }

    /// Keeps a figure for a baseline, without a row.
    pub fn keep(&mut self, benchmark: &str, measured: &Measured, target: Target) {
        let better = match (target, measured.unit) {
            (Target::AsMany | Target::AtLeast(_), _) | (Target::Unset, Unit::Share) => Better::Higher,
            (Target::Unset, Unit::Ratio | Unit::Count | Unit::Number) => Better::Unknown,
            _ => Better::Lower,
        };
        let (what, unit, value) = (measured.what.clone(), measured.unit, Some(measured.value));
        let value = value.filter(|value| value.is_finite());
        self.figures.push(Figure { benchmark: benchmark.into(), what, unit, better, value });
    }

    /// Adds a row, and returns whether it misses its target.
    pub fn add(&mut self, benchmark: &str, measured: Measured, target: Target) -> bool {
        self.keep(benchmark, &measured, target);
        let (ratio, target, met) = measured.judge(target);
        let Measured { what, unit, value, reference, source } = measured;
        let against =
            if source.is_empty() { BLANK.into() } else { format!("{} ({source})", unit.show(reference)) };
        let verdict = met.map_or(BLANK, |met| if met { "yes" } else { "**no**" });
        self.table.row([benchmark.into(), what, unit.show(value), against, ratio, target, verdict.into()]);
        met == Some(false)
    }
}

#[cfg(test)]
mod tests {
    use super::Target::*;
    use super::*;

    #[test]
    fn each_target_is_judged_in_its_own_direction_and_nan_meets_none() {
        let met = |value, target| Measured::new("", Unit::Count, value).against(12.0, "peer").judge(target).2;
        let cases = [
            (FasterBy(3.0), 4.0, 4.1),
            (Within(5.0), 60.0, 61.0),
            (AsMany, 12.0, 11.0),
            (AtMost(2.0), 2.0, 2.1),
            (AtLeast(2.0), 2.0, 1.9),
        ];
        for (target, good, bad) in cases {
            assert_eq!([good, bad, f64::NAN].map(|value| met(value, target)), [true, false, false].map(Some));
        }
    }
}

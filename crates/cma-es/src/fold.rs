//! Folding the whole line into a variable's range, smoothly.
//!
//! Clipping would leave a crease in the cost at each bound, on which CMA-ES stalls. The fold rounds a bound off as a
//! parabola and mirrors what lies beyond, so that a minimum on a bound is a bowl like any other.

/// The identity, but for within `margin` of a bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    lower: f64,
    upper: f64,
    margin: f64,
}

impl Fold {
    pub fn new((lower, upper): (f64, f64), margin: f64) -> Self {
        Self { lower, upper, margin: margin.min((upper - lower) / 2.0) }
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    /// A value in range, for any that is finite.
    pub fn apply(self, free: f64) -> f64 {
        let Self { lower, upper, margin } = self;
        if margin == 0.0 {
            return free.clamp(lower, upper);
        }
        let (least, most) = (lower - margin, upper + margin);
        let mirror = |beyond: f64| {
            let span = most - least;
            if beyond <= span { beyond } else { span - (beyond % (2.0 * span) - span).abs() }
        };
        let folded = match free {
            _ if free < least => least + mirror(least - free),
            _ if free > most => most - mirror(free - most),
            _ => free,
        };
        let bend = |depth: f64| depth / (4.0 * margin) * depth;
        match folded {
            _ if folded < lower + margin => lower + bend(folded - least),
            _ if folded > upper - margin => upper - bend(most - folded),
            _ => folded,
        }
        .clamp(lower, upper)
    }

    /// A value that [`apply`](Self::apply) takes to `x`, which is in range.
    pub fn undo(self, x: f64) -> f64 {
        let Self { lower, upper, margin } = self;
        let unbend = |gap: f64| 2.0 * (margin * gap).sqrt() - margin;
        match x {
            _ if x < lower + margin => lower + unbend(x - lower),
            _ if x > upper - margin => upper - unbend(upper - x),
            _ => x,
        }
    }
}

#[cfg(test)]
#[test]
fn a_fold_is_continuous_keeps_to_its_range_and_can_be_undone() {
    for range in [(-1.0, 2.0), (0.0, 0.1), (1.0, f64::INFINITY), (f64::NEG_INFINITY, 1.0), (2.0, 2.0)] {
        let fold = Fold::new(range, 0.3);
        for free in (-2000..2000).map(|step| f64::from(step) / 100.0) {
            let x = fold.apply(free);
            assert!(
                (range.0..=range.1).contains(&x) && (fold.apply(free + 0.01) - x).abs() < 0.0101,
                "{free}"
            );
            assert!((fold.apply(fold.undo(x)) - x).abs() < 1e-12, "{free}");
        }
    }
}

//! One method's results on a list of problems, and comparisons with another's on the same list.

use crate::statistics::{mean, median, percentile};

pub const CLEARLY: &str = "\"Clearly more\" is a sign test on the problems that only one of two methods solves, \
                           at two standard deviations.";

#[derive(Clone, Default)]
pub struct Runs {
    seconds: Vec<f64>,
    /// A figure of each solution, such as its iterations or its motion time. None where there is no solution.
    figures: Vec<Option<f64>>,
}

impl Runs {
    pub fn push(&mut self, seconds: f64, figure: Option<f64>) {
        self.seconds.push(seconds);
        self.figures.push(figure);
    }

    pub fn append(&mut self, other: &Self) {
        self.seconds.extend(&other.seconds);
        self.figures.extend(&other.figures);
    }

    pub fn count(&self) -> usize {
        self.figures.len()
    }

    pub fn share_solved(&self) -> f64 {
        mean(self.figures.iter().map(|figure| f64::from(figure.is_some())))
    }

    /// Over the solutions.
    pub fn median_figure(&self) -> f64 {
        median(self.figures.iter().flatten().copied())
    }

    /// Over the solutions.
    pub fn mean_figure(&self) -> f64 {
        mean(self.figures.iter().flatten().copied())
    }

    /// Over all runs.
    pub fn seconds_at(&self, percent: f64) -> f64 {
        percentile(self.seconds.iter().copied(), percent)
    }

    /// The time of all runs, shared among those that succeeded.
    pub fn seconds_per_solution(&self) -> f64 {
        mean(self.seconds.iter().copied()) / self.share_solved()
    }

    /// The ratio of the mean figures, on the problems that both solve.
    pub fn figure_over(&self, other: &Self) -> f64 {
        let both = || self.figures.iter().zip(&other.figures).filter_map(|(ours, theirs)| ours.zip(*theirs));
        mean(both().map(|(ours, _)| ours)) / mean(both().map(|(_, theirs)| theirs))
    }

    /// The share solved in no more than each time, in milliseconds.
    pub fn solved_by_time(&self) -> Vec<[f64; 2]> {
        self.rising(
            self.seconds
                .iter()
                .zip(&self.figures)
                .filter_map(|(seconds, figure)| figure.map(|_| 1e3 * seconds)),
        )
    }

    /// The share solved with no more than each figure.
    pub fn solved_by_figure(&self) -> Vec<[f64; 2]> {
        self.rising(self.figures.iter().flatten().copied())
    }

    fn rising(&self, values: impl Iterator<Item = f64>) -> Vec<[f64; 2]> {
        let mut sorted: Vec<_> = values.collect();
        sorted.sort_by(f64::total_cmp);
        (1..).zip(sorted).map(|(rank, value)| [value, f64::from(rank) / self.count() as f64]).collect()
    }

    /// See [`CLEARLY`].
    pub fn solves_clearly_more(&self, other: &Self) -> bool {
        let alone = |first: &Self, second: &Self| {
            first.figures.iter().zip(&second.figures).filter(|(a, b)| a.is_some() && b.is_none()).count()
                as f64
        };
        let (wins, losses) = (alone(self, other), alone(other, self));
        wins - losses > 2.0 * (wins + losses).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comparisons_are_paired() {
        let solving = |count: u32, scale: f64| {
            let mut runs = Runs::default();
            (1..=20).for_each(|index| runs.push(1.0, (index <= count).then_some(scale * f64::from(index))));
            runs
        };
        let (most, more, half) = (solving(16, 3.0), solving(13, 1.0), solving(10, 1.0));
        assert!(most.solves_clearly_more(&half) && !half.solves_clearly_more(&most));
        assert!(!more.solves_clearly_more(&half) && !half.solves_clearly_more(&half));
        assert_eq!(
            [most.figure_over(&half), half.share_solved(), half.seconds_per_solution()],
            [3.0, 0.5, 2.0]
        );
    }
}

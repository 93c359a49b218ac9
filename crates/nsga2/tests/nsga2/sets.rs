//! Sorting, crowding and hypervolume, against slow and plain versions.

use nsga2::{Closure, Nsga2, Nsga2Settings, crowding, hypervolume, non_dominated, thin};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Rows of whole numbers below `levels`, so that ties and copies are common.
fn rows(widths: std::ops::Range<usize>, levels: u32) -> impl Strategy<Value = Vec<Vec<f64>>> {
    widths.prop_flat_map(move |width| vec(vec((0..levels).prop_map(f64::from), width), 2..40))
}

fn no_worse(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b)
}

/// Whether row `a` dominates row `b`, or is an earlier copy of it.
fn beats(rows: &[Vec<f64>], a: usize, b: usize) -> bool {
    no_worse(&rows[a], &rows[b]) && (rows[a] != rows[b] || a < b)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_filter_keeps_what_nothing_beats(rows in rows(1..6, 5)) {
        let mut kept = non_dominated(&rows.concat(), rows[0].len()).unwrap();
        prop_assert!(kept.is_sorted_by_key(|&row| rows[row][0]));
        kept.sort_unstable();
        let all = 0..rows.len();
        prop_assert_eq!(kept, all.clone().filter(|&b| !all.clone().any(|a| beats(&rows, a, b))).collect::<Vec<_>>());
    }

    /// A row is its violation, then its objectives.
    #[test]
    fn a_rank_is_one_more_than_that_of_the_last_to_beat_it(rows in rows(2..7, 4)) {
        let width = rows[0].len();
        let mut problem = Closure::new(vec![0.0; width], vec![4.0; width], width - 1, |x, objectives| {
            objectives.copy_from_slice(&x[1..]);
            x[0] - 2.0
        });
        let mut solver = Nsga2::new(Nsga2Settings { population: rows.len(), ..Default::default() });
        solver.minimize(&mut problem, &rows.concat(), 0).unwrap();
        let members: Vec<_> = solver.population().iter().collect();
        let objectives: Vec<_> = members.iter().map(|member| member.objectives.to_vec()).collect();
        prop_assert_eq!(members.len(), rows.len());
        for (b, member) in members.iter().enumerate() {
            let better = members.iter().enumerate().filter(|&(a, other)| {
                other.violation < member.violation || (other.violation == member.violation && beats(&objectives, a, b))
            });
            prop_assert_eq!(member.rank, better.map(|(_, other)| other.rank + 1).max().unwrap_or(0));
        }
    }

    #[test]
    fn hypervolume_counts_the_cells_that_are_covered(rows in rows(1..6, 6)) {
        let (width, side) = (rows[0].len() as u32, 4_u32);
        let corner = |cell: u32| (0..width).map(|axis| f64::from(cell / side.pow(axis) % side)).collect::<Vec<_>>();
        let covered = (0..side.pow(width)).map(corner).filter(|cell| rows.iter().any(|row| no_worse(row, cell)));
        let volume = hypervolume(&rows.concat(), &vec![side.into(); width as usize]).unwrap();
        prop_assert_eq!(volume, covered.count() as f64);
    }

    #[test]
    fn thinning_drops_the_most_crowded_one_at_a_time(rows in rows(1..5, 1 << 30), keep in 8..30_usize) {
        let (width, mut left) = (rows[0].len(), (0..rows.len()).collect::<Vec<_>>());
        while left.len() > keep {
            let distances = crowding(&left.iter().flat_map(|&row| rows[row].clone()).collect::<Vec<_>>(), width).unwrap();
            left.remove((0..left.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap());
        }
        prop_assert_eq!(thin(&rows.concat(), width, keep).unwrap(), left);
    }
}

#[test]
fn crowding_is_normalised_and_ignores_a_constant_objective() {
    let rows = [[0.0, 800.0, 5.0], [1.0, 400.0, 5.0], [3.0, 200.0, 5.0], [4.0, 0.0, 5.0]];
    assert_eq!(crowding(rows.as_flattened(), 3).unwrap(), [f64::INFINITY, 1.5, 1.25, f64::INFINITY]);
    assert_eq!(crowding(&[f64::MIN, 0.0, f64::MAX], 1).unwrap()[1], 1.0);
}

#[test]
fn rows_that_are_not_finite_count_for_nothing() {
    let rows = [f64::NAN, 0.0, 1.0, 1.0, f64::NEG_INFINITY, 0.0, 0.0, f64::INFINITY];
    assert_eq!((non_dominated(&rows, 2).unwrap(), thin(&rows, 2, 3).unwrap()), (vec![1], vec![1]));
    assert_eq!(crowding(&rows, 2).unwrap(), [0.0, f64::INFINITY, 0.0, 0.0]);
    assert_eq!(hypervolume(&rows, &[3.0, 4.0]).unwrap(), 6.0);
    assert!(thin(&rows, 2, 0).unwrap().is_empty() && non_dominated(&[], 2).unwrap().is_empty());
    assert_eq!(hypervolume(&[], &[1.0]).unwrap(), 0.0);
}

//! Choosing the next generation from parents and children together.

use crate::Population;
use crate::crowding::Crowd;
use crate::sorting::Sorter;

/// Keeps its buffers from one generation to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survival {
    order: Vec<usize>,
    sorter: Sorter,
    crowd: Crowd,
    survivors: Population,
}

impl Survival {
    /// Leaves the best `size` of `population`, ranked. Less violation comes first, dominance decides
    /// between equal violations, and the first front that does not fit is thinned.
    pub fn select(&mut self, population: &mut Population, size: usize) {
        let Self { order, sorter, crowd, survivors } = self;
        let (table, violations) = (population.table(), &population.violations);
        order.clear();
        order.extend(0..violations.len());
        order.sort_unstable_by(|&a, &b| violations[a].total_cmp(&violations[b]));
        survivors.reset(population.dimension(), table.width);
        let mut rank = 0;
        'full: for equals in order.chunk_by_mut(|&a, &b| violations[a] == violations[b]) {
            for front in sorter.sort(table, equals) {
                for (row, crowding) in crowd.thin(table, front, size - survivors.len()) {
                    survivors.push(population.ranked(row, (rank, crowding)));
                }
                if survivors.len() == size {
                    break 'full;
                }
                rank += 1;
            }
        }
        std::mem::swap(population, survivors);
    }
}

//! Crowding distance, and thinning a front by it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use problem::Error;

use crate::table::Table;

/// Each row's crowding distance: the gap between its two neighbours in each objective, as a share of
/// that objective's range, summed. It is infinite at the ends, and 0 for a row that is not finite.
pub fn crowding(objectives: &[f64], objective_count: usize) -> Result<Vec<f64>, Error> {
    let (table, rows) = Table::with_finite_rows(objectives, objective_count)?;
    let mut distances = vec![0.0; objectives.len() / objective_count];
    for (row, distance) in Crowd::default().thin(table, &rows, rows.len()) {
        distances[row] = distance;
    }
    Ok(distances)
}

/// The numbers, rising, of at most `keep` rows that are spread evenly over a front. The most crowded
/// row is dropped, one at a time, and the ends last. Rows that are not finite are never kept.
pub fn thin(objectives: &[f64], objective_count: usize, keep: usize) -> Result<Vec<usize>, Error> {
    let (table, rows) = Table::with_finite_rows(objectives, objective_count)?;
    Ok(Crowd::default().thin(table, &rows, keep).map(|(row, _)| row).collect())
}

const NONE: usize = usize::MAX;

/// A member's place in the order of one objective.
#[derive(Clone, Copy, Debug)]
struct Link {
    /// From 0 at the front's least to 1 at its greatest.
    value: f64,
    before: usize,
    after: usize,
}

/// A front, as a linked list for each objective. Keeps its buffers from one front to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crowd {
    /// One list after another, for the objectives that vary.
    links: Vec<Link>,
    dropped: Vec<bool>,
    order: Vec<(f64, usize)>,
    /// Members by the bits of a distance, which sort as it does.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Crowd {
    /// The `keep` rows that remain, with their distances, when the most crowded is dropped again and
    /// again. Dropping many at once, by their first distances, would leave holes where clusters were.
    pub fn thin(&mut self, table: Table, rows: &[usize], keep: usize) -> impl Iterator<Item = (usize, f64)> {
        self.link(table, rows);
        let mut excess = rows.len().saturating_sub(keep);
        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        if excess > 0 {
            queue.extend((0..rows.len()).map(|member| Reverse((self.distance(member).to_bits(), member))));
        }
        // Distances only grow, so one is brought up to date only when it comes to the top.
        while excess > 0
            && let Some(Reverse((queued, member))) = queue.pop()
        {
            let distance = self.distance(member).to_bits();
            if distance > queued {
                queue.push(Reverse((distance, member)));
            } else {
                self.unlink(member);
                excess -= 1;
            }
        }
        self.queue = queue;
        let kept = rows.iter().enumerate().filter(|&(member, _)| !self.dropped[member]);
        kept.map(|(member, &row)| (row, self.distance(member)))
    }

    fn link(&mut self, table: Table, rows: &[usize]) {
        self.links.clear();
        self.dropped.clear();
        self.dropped.resize(rows.len(), false);
        if rows.len() < 2 {
            return;
        }
        for column in 0..table.width {
            self.order.clear();
            // Halved, so that no range overflows.
            self.order.extend(rows.iter().map(|&row| 0.5 * table.at(row, column)).zip(0..));
            self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let least = self.order[0].0;
            let range = self.order[rows.len() - 1].0 - least;
            if range == 0.0 {
                continue;
            }
            let start = self.links.len();
            self.links.resize(start + rows.len(), Link { value: 0.0, before: NONE, after: NONE });
            let member_at = |place: usize| self.order.get(place).map_or(NONE, |entry| entry.1);
            for (place, &(value, member)) in self.order.iter().enumerate() {
                let (before, after) = (member_at(place.wrapping_sub(1)), member_at(place + 1));
                self.links[start + member] = Link { value: (value - least) / range, before, after };
            }
        }
    }

    #[inline]
    fn distance(&self, member: usize) -> f64 {
        if self.links.is_empty() {
            return f64::INFINITY;
        }
        let gap = |list: &[Link]| match (list.get(list[member].before), list.get(list[member].after)) {
            (Some(before), Some(after)) => (after.value - before.value).abs(),
            _ => f64::INFINITY,
        };
        self.links.chunks_exact(self.dropped.len()).map(gap).sum()
    }

    fn unlink(&mut self, member: usize) {
        self.dropped[member] = true;
        for list in self.links.chunks_exact_mut(self.dropped.len()) {
            let Link { before, after, .. } = list[member];
            if let Some(link) = list.get_mut(before) {
                link.after = after;
            }
            if let Some(link) = list.get_mut(after) {
                link.before = before;
            }
        }
    }
}

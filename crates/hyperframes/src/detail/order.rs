//! Sorting points along a Z-order curve, in linear time.

use lanes::Vec3;

use crate::boxes::{Corners, NOTHING, union};

/// The curve has this many cells along each axis. What one cell holds is sorted again if need be.
const CELLS: usize = 128;
/// Two digits hold a key.
const DIGIT_BITS: u32 = 11;
/// Below this, counting the digits takes longer than comparing.
const FEWEST_TO_COUNT: usize = 400;

/// Each bit of an index, moved to three times its place.
const SPREAD: [u32; CELLS] = {
    let (mut table, mut index) = ([0; CELLS], 1);
    while index < CELLS {
        table[index] = table[index / 2] << 3 | index as u32 & 1;
        index += 1;
    }
    table
};

/// Something at a point, with the point's place on the curve.
#[derive(Clone, Copy, Default)]
pub(super) struct Keyed<T> {
    pub(super) key: u32,
    pub(super) at: Vec3<f32>,
    pub(super) item: T,
}

pub(super) fn bounds<T>(items: &[Keyed<T>]) -> Corners {
    items.iter().fold(NOTHING, |corners, item| union(corners, (item.at, item.at)))
}

/// Sorts along a curve through the cube about a box that holds the points.
pub(super) fn sort<T: Copy + Default>(items: &mut [Keyed<T>], (low, high): Corners) {
    let scale = CELLS as f32 / (high.x - low.x).max(high.y - low.y).max(high.z - low.z).max(1e-9);
    let spread = |value: f32, low: f32| SPREAD[usize::from(((value - low) * scale) as u8).min(CELLS - 1)];
    let key = |at: Vec3<f32>| spread(at.x, low.x) | spread(at.y, low.y) << 1 | spread(at.z, low.z) << 2;
    if items.len() < FEWEST_TO_COUNT {
        items.iter_mut().for_each(|item| item.key = key(item.at));
        return items.sort_unstable_by_key(|item| item.key);
    }
    let digit = |key: u32, place: u32| (key >> (place * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
    let mut counts = [[0_u32; 1 << DIGIT_BITS]; 2];
    for item in items.iter_mut() {
        item.key = key(item.at);
        counts[0][digit(item.key, 0)] += 1;
        counts[1][digit(item.key, 1)] += 1;
    }
    let mut deal = |from: &[Keyed<T>], to: &mut [Keyed<T>], place: u32| {
        let next = &mut counts[place as usize];
        next.iter_mut().fold(0, |first, count| first + std::mem::replace(count, first));
        for item in from {
            let slot = &mut next[digit(item.key, place)];
            to[*slot as usize] = *item;
            *slot += 1;
        }
    };
    let mut halfway = vec![Keyed::default(); items.len()];
    deal(items, &mut halfway, 0);
    deal(&halfway, items, 1);
}

/// Where to cut two or more sorted items: at the widest step of the curve between them.
pub(super) fn cut<T: Copy + Default>(items: &mut [Keyed<T>]) -> usize {
    let differing = |items: &[Keyed<T>]| items[0].key ^ items[items.len() - 1].key;
    if differing(items) == 0 {
        sort(items, bounds(items));
    }
    match differing(items).checked_ilog2() {
        // A short run is about to be read anyway, and reading it in order waits least for memory.
        Some(bit) if items.len() < FEWEST_TO_COUNT => {
            items.iter().take_while(|item| item.key >> bit & 1 == 0).count()
        }
        Some(bit) => items.partition_point(|item| item.key >> bit & 1 == 0),
        None => items.len() / 2,
    }
}

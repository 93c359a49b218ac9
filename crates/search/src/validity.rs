//! What a search asks about states.

use lanes::Block;

/// How much of the verdict on a set of lanes is wanted. Asking for less is quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// Each lane's.
    Each,
    /// The free lanes below the first that is not.
    Prefix,
    /// All the lanes if all are free, else none.
    All,
}

/// Says which states are free. Sets of lanes have a bit for each, with lane 0 lowest.
pub trait Validity {
    /// The states to be judged: a block for each coordinate, a state in each lane.
    fn states(&mut self) -> &mut [Block];

    /// The lanes whose states are free.
    fn each_free(&mut self) -> u32;

    /// Which of the first `count` lanes are free. Free lanes that are not `wanted` may be left out, to save time.
    fn free(&mut self, count: usize, _wanted: Wanted) -> u32 {
        self.each_free() & ((1 << count) - 1)
    }

    /// How many of the first `count` lanes are free before one that is not.
    fn free_prefix(&mut self, count: usize) -> usize {
        self.free(count, Wanted::Prefix).trailing_ones() as usize
    }

    /// Whether the first `count` lanes are all free.
    fn all_free(&mut self, count: usize) -> bool {
        self.free(count, Wanted::All).trailing_ones() as usize == count
    }

    /// Whether all free states lie in a region so thin that random states seldom fall inside it.
    fn is_thin(&self) -> bool {
        false
    }

    /// Moves the states toward the middle of that thin region.
    fn project(&mut self) {}

    /// A cheap guess that an edge is not free, so that others are tried first.
    fn looks_blocked(&mut self, _from: &[f32], _to: &[f32]) -> bool {
        false
    }

    /// Moves a state that is about to be tried off what is guessed to be in the way, near a free state.
    fn steer(&mut self, _near: &[f32], _state: &mut [f32]) {}

    /// The last word on an edge whose samples were all free.
    fn confirm(&mut self, _from: &[f32], _to: &[f32]) -> bool {
        true
    }
}

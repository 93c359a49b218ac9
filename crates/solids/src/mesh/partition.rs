//! Disjoint sets.

/// Disjoint sets of indices, each named by its least member.
pub(super) struct Partition(Vec<u32>);

impl Partition {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn root(&mut self, mut index: u32) -> u32 {
        while self.0[index as usize] != index {
            let grandparent = self.0[self.0[index as usize] as usize];
            self.0[index as usize] = grandparent;
            index = grandparent;
        }
        index
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

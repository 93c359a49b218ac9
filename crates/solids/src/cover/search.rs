//! Set cover by local search with weights: a ball is swapped for one over an uncovered target, and
//! targets gain weight while they stay uncovered. Only samples that were once missed are targets.

use lanes::{LANES, Lanes, Ordered, dispatch, set_lanes};

use super::balls::{Ball, BallTree, Balls, store};
use super::fence::Fence;
use super::propose::Proposer;
use super::samples::missed;

/// One sample of this many blocks is a target from the start.
const FIRST_TARGET_STRIDE: usize = 4;
/// The least distance between targets that are added together, in tolerances.
const TARGET_SPACING: f64 = 1.5;

/// A point that must be covered.
#[derive(Clone)]
struct Target {
    point: Ball,
    weight: f32,
    /// How many balls hold it.
    holders: u32,
    /// The exclusive or of their slots, which names the last one left.
    holder: usize,
}

/// A ball of the current cover.
#[derive(Clone, Copy)]
struct Member {
    ball: Ball,
    /// The weight of the targets that no other ball holds.
    loss: f32,
    /// The step at which it was added.
    added: u32,
}

/// The state of the search for one body.
pub(super) struct Search<'a> {
    proposer: Proposer<'a>,
    samples: &'a BallTree,
    targets: Vec<Target>,
    /// The targets' points.
    points: Vec<Balls>,
    uncovered: Vec<usize>,
    slots: Vec<Option<Member>>,
    steps: u32,
}

impl<'a> Search<'a> {
    pub fn new(fence: &'a Fence, candidates: &'a BallTree, samples: &'a BallTree) -> Self {
        let mut search = Self {
            proposer: Proposer::new(fence, candidates),
            samples,
            targets: Vec::new(),
            points: Vec::new(),
            uncovered: Vec::new(),
            slots: Vec::new(),
            steps: 0,
        };
        for block in samples.blocks.iter().step_by(FIRST_TARGET_STRIDE) {
            search.add_target(block.get(0));
        }
        search
    }

    pub fn balls(&self) -> Vec<Ball> {
        self.slots.iter().flatten().map(|member| member.ball).collect()
    }

    /// Adds balls greedily until all samples are covered, and counts them; none if it takes more than `most`.
    pub fn complete(&mut self, most: usize) -> Option<usize> {
        while !self.is_complete() {
            if self.slots.len() > most {
                return None;
            }
            self.add_best();
        }
        Some(self.balls().len())
    }

    /// From a complete cover, searches for smaller ones and ends on the smallest found.
    pub fn reduce(&mut self, steps: usize) {
        let mut best = self.balls();
        for _ in 0..steps {
            while self.is_complete() {
                best = self.balls();
                if best.len() == 1 {
                    return;
                }
                self.remove_cheapest();
            }
            self.remove_cheapest();
            self.add_best();
            for &target in &self.uncovered {
                self.targets[target].weight += 1.0;
            }
        }
        (0..self.slots.len()).for_each(|slot| self.remove(slot));
        best.into_iter().for_each(|ball| self.add(ball));
    }

    /// Of points that no ball holds, each with its gap, makes targets of the worst in each neighbourhood.
    pub fn require(&mut self, mut missed: Vec<(f32, Ball)>) {
        missed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let first = self.targets.len();
        for (_, point) in missed {
            let is_near = |target: &Target| {
                (target.point.widen().centre - point.widen().centre).norm() < TARGET_SPACING
            };
            if !self.targets[first..].iter().any(is_near) {
                self.add_target(point);
            }
        }
    }

    fn is_complete(&mut self) -> bool {
        if self.uncovered.is_empty() {
            let balls = self.balls();
            self.require(dispatch!(simd => missed(simd, self.samples, &balls)));
        }
        self.uncovered.is_empty()
    }

    fn add_target(&mut self, point: Ball) {
        let index = self.targets.len();
        store(&mut self.points, index, point);
        self.targets.push(Target { point, weight: 1.0, holders: 0, holder: 0 });
        self.uncovered.push(index);
    }

    /// Calls `change` with the index of each point that a ball holds.
    fn for_held(points: &[Balls], ball: Ball, mut change: impl FnMut(usize)) {
        dispatch!(simd => {
            for (block, points) in points.iter().enumerate() {
                for lane in set_lanes(Lanes::bits(points.overlap(simd, ball))) {
                    change(block * LANES + lane);
                }
            }
        });
    }

    fn add(&mut self, ball: Ball) {
        let slot = self.slots.iter().position(Option::is_none).unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let mut loss = 0.0;
        Self::for_held(&self.points, ball, |index| {
            let target = &mut self.targets[index];
            if target.holders == 0 {
                loss += target.weight;
            } else if let (1, Some(Some(holder))) = (target.holders, self.slots.get_mut(target.holder)) {
                holder.loss -= target.weight;
            }
            target.holders += 1;
            target.holder ^= slot;
        });
        self.uncovered.retain(|&target| self.targets[target].holders == 0);
        self.slots[slot] = Some(Member { ball, loss, added: self.steps });
    }

    fn remove(&mut self, slot: usize) {
        let Some(Member { ball, .. }) = self.slots[slot].take() else { return };
        Self::for_held(&self.points, ball, |index| {
            let target = &mut self.targets[index];
            target.holders -= 1;
            target.holder ^= slot;
            if target.holders == 0 {
                self.uncovered.push(index);
            } else if let (1, Some(Some(holder))) = (target.holders, self.slots.get_mut(target.holder)) {
                holder.loss += target.weight;
            }
        });
    }

    /// Removes the ball that is least missed, other than the newest; of equals, the oldest.
    fn remove_cheapest(&mut self) {
        let rank = |member: &Member| {
            let loss = if member.added == self.steps { u32::MAX - 1 } else { member.loss as u32 };
            u64::from(loss) << 32 | u64::from(member.added)
        };
        let ranks = self.slots.iter().map(|member| member.as_ref().map_or(u64::MAX, rank));
        if let Some((slot, _)) = ranks.enumerate().min_by_key(|&(_, rank)| rank) {
            self.remove(slot);
        }
    }

    fn add_best(&mut self) {
        self.steps += 1;
        let targets = self.uncovered.iter().map(|&index| &self.targets[index]);
        let uncovered: Vec<_> = targets.map(|target| (target.point, target.weight)).collect();
        let ball = self.proposer.propose(&uncovered);
        self.add(ball);
    }
}

//! Routes over a roadmap. No edge of it is taken on trust, so it may be out of date.

use rand::Rng;

use crate::edges::distance;
use crate::{Connect, Path, Roadmap, Space, Validity};

/// How many of the nearest nodes an end tries to see, and a new state of its tree chooses one from.
const END_NEIGHBOURS: usize = 12;
const TREE_NEIGHBOURS: usize = 4;
/// What a node's weighted distance from an end adds to the cost of the way through it, for being harder to see.
const REMOTENESS: f32 = 0.5;
/// How often A* is run again around an edge that turns out to be blocked.
const MOST_DETOURS: usize = 4;

/// A way from an end to a node: the states before the node, the end first.
struct Ramp {
    states: Vec<f32>,
    node: u32,
}

impl Roadmap {
    /// A path between two free states, with the detours cut off that are quick to find. An end that sees no
    /// node near it grows a tree until one does, for up to about `batches`.
    pub fn route(
        &self,
        space: &Space,
        [start, goal]: [&[f32]; 2],
        batches: usize,
        validity: &mut impl Validity,
        random: &mut impl Rng,
    ) -> Option<Path> {
        if space.edge_is_free(validity, start, goal) {
            return Some(Path::through(&[start, goal]));
        }
        let near = [start, goal].map(|end| self.nearby.nearest(end, END_NEIGHBOURS));
        let mut ramp = |end: &[f32], near: &[(f32, u32)], toward: u32| {
            let node = self.in_sight(space, end, near, toward, validity);
            let direct = node.map(|node| Ramp { states: end.to_vec(), node });
            direct.or_else(|| self.escape(space, end, toward, batches, validity, random))
        };
        let last = ramp(goal, &near[1], near[0].first()?.1)?;
        let first = ramp(start, &near[0], last.node)?;
        let mut barred = Vec::new();
        while barred.len() <= MOST_DETOURS {
            let nodes = self.way(first.node, last.node, &barred)?;
            let mut states: Vec<_> = first.states.chunks_exact(start.len()).collect();
            let before = states.len();
            states.extend(nodes.iter().map(|&node| self.state(node)));
            states.extend(last.states.chunks_exact(start.len()).rev());
            match pull_taut(space, &states, before..before + nodes.len() - 1, validity) {
                Ok(path) => return Some(path),
                Err(blocked) => barred.push([nodes[blocked - before], nodes[blocked - before + 1]]),
            }
        }
        None
    }

    /// Whether a state sees one of the nodes near it.
    pub fn is_in_sight(&self, space: &Space, state: &[f32], validity: &mut impl Validity) -> bool {
        let near = self.nearby.nearest(state, END_NEIGHBOURS);
        near.first().is_some_and(|first| self.in_sight(space, state, &near, first.1, validity).is_some())
    }

    /// One of the `near` nodes that `end` sees, by preference a near one on the way to `toward`.
    fn in_sight(
        &self,
        space: &Space,
        end: &[f32],
        near: &[(f32, u32)],
        toward: u32,
        validity: &mut impl Validity,
    ) -> Option<u32> {
        if let Some(&(0.0, node)) = near.first() {
            return Some(node);
        }
        let rank = |&(apart, node): &(f32, u32)| {
            let cost = distance(end, self.state(node)) + self.estimate(node, toward);
            (validity.looks_blocked(end, self.state(node)), cost + REMOTENESS * apart, node)
        };
        let mut ranked: Vec<_> = near.iter().map(rank).collect();
        ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        ranked
            .into_iter()
            .map(|rank| rank.2)
            .find(|&node| space.edge_is_free(validity, end, self.state(node)))
    }

    fn escape(
        &self,
        space: &Space,
        end: &[f32],
        toward: u32,
        batches: usize,
        validity: &mut impl Validity,
        random: &mut impl Rng,
    ) -> Option<Ramp> {
        let mut tried = Vec::new();
        let mut tree = Connect::new(space, end, self.state(toward));
        let (path, node) = tree.run_until(validity, random, batches, |validity, state| {
            // A node that has hidden from one state of the tree probably hides from the next too.
            let near = self.nearby.nearest(state, TREE_NEIGHBOURS);
            let node = near.iter().find(|near| !tried.contains(&near.1)).or(near.first())?.1;
            tried.push(node);
            space.edge_is_free(validity, state, self.state(node)).then_some(node)
        })?;
        Some(Ramp { states: path.coordinates, node })
    }
}

/// Joins each state to a far one that it sees. The edges that leave the states `unchecked` are not
/// known to be free, and the error is the first state whose edge is needed and is not.
fn pull_taut(
    space: &Space,
    states: &[&[f32]],
    unchecked: std::ops::Range<usize>,
    validity: &mut impl Validity,
) -> Result<Path, usize> {
    let (mut kept, mut first, goal) = (vec![states[0]], 0, states.len() - 1);
    while first < goal {
        let from = states[first];
        let mut sees = |last: usize| {
            // The straight line has been tried.
            (last == first + 1 && !unchecked.contains(&first))
                || (!(from == states[0] && states[last] == states[goal])
                    && space.edge_is_free(validity, from, states[last]))
        };
        // Bisection, as if all that is seen came before all that is not.
        let (mut seen, mut hidden) = (first, goal + 1);
        let mut next = if first == 0 { goal.div_ceil(2) } else { goal };
        while seen + 1 < hidden {
            *(if sees(next) { &mut seen } else { &mut hidden }) = next;
            next = (seen + hidden).div_ceil(2);
        }
        if seen == first {
            return Err(first);
        }
        first = seen;
        kept.push(states[first]);
    }
    kept.dedup();
    kept.resize(kept.len().max(2), states[goal]);
    Ok(Path::through(&kept))
}

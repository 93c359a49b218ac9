//! A limb's nodes and edges, as they are stored and edited.

use std::collections::HashMap;

use lanes::LANES;
use search::{Roadmap, weighted_distance};
use serde::{Deserialize, Serialize};

use super::WorldBox;
use super::limb_space::LimbSpace;

/// A straight motion between two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// Indices into [`Limb::nodes`](super::Limb::nodes).
    pub nodes: [u32; 2],
    /// Around what the limb sweeps.
    pub workspace_box: WorldBox,
}

impl Edge {
    pub(super) fn new(
        nodes: [u32; 2],
        [from, to]: [&[f32]; 2],
        levers: &[f32],
        limb: &mut LimbSpace,
    ) -> Self {
        let stride = 1.0 / (LANES - 1) as f32;
        search::place(limb, from, to, 0.0, stride);
        Self { nodes, workspace_box: limb.workspace_box(weighted_distance(levers, from, to) * stride / 2.0) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Graph {
    /// Of the nodes, one after another.
    pub(super) states: Vec<f32>,
    pub(super) edges: Vec<Edge>,
    /// The ends of the example tasks, each as often as it was given.
    pub(super) anchors: Vec<Vec<f32>>,
}

/// Tells states apart exactly.
pub(super) fn key(state: &[f32]) -> Vec<u32> {
    state.iter().map(|value| value.to_bits()).collect()
}

impl Graph {
    /// The nodes at anchors, first those that were given most often.
    fn favourites(&self, dimension: usize) -> Vec<u32> {
        let mut counts = HashMap::new();
        self.anchors.iter().for_each(|anchor| *counts.entry(key(anchor)).or_insert(0) += 1);
        let nodes = self.states.chunks_exact(dimension).zip(0..);
        let mut favourites: Vec<_> =
            nodes.filter_map(|(state, node)| Some((*counts.get(&key(state))?, node))).collect();
        favourites.sort_unstable_by(|a, b| b.cmp(a));
        favourites.into_iter().map(|(_, node)| node).collect()
    }

    /// With a `toll` on each edge.
    pub(super) fn roadmap(&self, levers: &[f32], toll: impl Fn([u32; 2]) -> f32) -> Roadmap {
        let edges: Vec<_> = self.edges.iter().map(|edge| (edge.nodes, toll(edge.nodes))).collect();
        Roadmap::new(levers, self.states.clone(), &edges, &self.favourites(levers.len()))
    }

    /// Without the nodes that no route would use.
    pub(super) fn into_main_part(mut self, dimension: usize) -> Self {
        let edges = self.edges.iter().map(|edge| edge.nodes);
        let is_main = search::main_part(self.states.len() / dimension, edges, &self.favourites(dimension));
        self.retain_nodes(dimension, |node| is_main[node as usize]);
        self
    }

    /// Drops the other nodes, with their edges.
    pub(super) fn retain_nodes(&mut self, dimension: usize, keep: impl Fn(u32) -> bool) {
        let (mut states, mut renamed) = (Vec::new(), Vec::new());
        for (state, node) in self.states.chunks_exact(dimension).zip(0..) {
            renamed.push(keep(node).then(|| {
                states.extend_from_slice(state);
                (states.len() / dimension - 1) as u32
            }));
        }
        self.states = states;
        self.edges.retain_mut(|edge| match edge.nodes.map(|node| renamed[node as usize]) {
            [Some(first), Some(second)] => {
                edge.nodes = [first, second];
                true
            }
            _ => false,
        });
    }
}

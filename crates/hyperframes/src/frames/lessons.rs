//! Teaching a graph routes. Each is found with the graph as it stands, shortened with care, and added, so
//! nodes gather where good routes turn, and the ways out of narrow places are searched for only once.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use search::{Connect, Nearby, Path, Roadmap, interpolate, weighted_distance};

use super::graph::{Edge, Graph, key};
use super::limb_space::LimbSpace;
use super::workshop::{Stream, Workshop};

/// A round has this many lessons at first, and then this share of all that came before.
pub(super) const FIRST_ROUND: usize = 32;
const ROUND_SHARE: f32 = 0.3;
/// The batches that lessons may judge on average, and that one end may to find its way out to the graph.
const MEAN_BUDGET: usize = 1000;
const ESCAPE_BUDGET: usize = 1500;
/// An example task may take this many times that.
const EXAMPLE_FACTOR: usize = 10;
/// One lesson in this many is first searched for without the graph, for this many batches. Otherwise every
/// route would take the first way that was found round each obstacle.
const EXPLORING: usize = 24;
const EXPLORING_BUDGET: usize = 5000;
/// How many changes to its corners a route is given.
const POLISH: usize = 150;
/// In units of the cover's excess: the room that those changes keep, which makes proofs quick, and how far
/// from a route's first end it gets a node for others to join it at.
const SLACK: f64 = 2.0;
const ON_RAMP: f32 = 40.0;
/// How many of its nearest nodes each is linked to.
const NEIGHBOURS: usize = 8;

/// A route to be learnt.
pub(super) struct Lesson {
    pub(super) ends: [Vec<f32>; 2],
    /// Whether it is an example task, which gets more work.
    pub(super) is_example: bool,
}

/// A graph that is growing.
pub(super) struct Pupil<'a> {
    workshop: &'a Workshop<'a>,
    graph: Graph,
    nodes: HashMap<Vec<u32>, u32>,
    /// The nodes from this one on have not been linked to their neighbours yet.
    unlinked: u32,
    /// The edges that routes have asked for since.
    wanted: Vec<[u32; 2]>,
}

impl<'a> Pupil<'a> {
    pub(super) fn new(workshop: &'a Workshop<'a>, graph: Graph) -> Self {
        let states = graph.states.chunks_exact(workshop.levers.len());
        let unlinked = states.len() as u32;
        Self { workshop, nodes: states.map(key).zip(0..).collect(), graph, unlinked, wanted: Vec::new() }
    }

    fn count(&self) -> u32 {
        (self.graph.states.len() / self.workshop.levers.len()) as u32
    }

    fn state(&self, node: u32) -> &[f32] {
        let dimension = self.workshop.levers.len();
        &self.graph.states[node as usize * dimension..][..dimension]
    }

    /// The node at a free state, which is added if it is new.
    pub(super) fn node(&mut self, state: &[f32]) -> u32 {
        let next = self.count();
        *self.nodes.entry(key(state)).or_insert_with(|| {
            self.graph.states.extend_from_slice(state);
            next
        })
    }

    /// Works through lessons in rounds, until they or the work that they are allowed run out. Returns the
    /// graph's main part. `known` lessons have been learnt before, and `progress` is told the share that is done.
    pub(super) fn learn(mut self, lessons: &[Lesson], known: usize, progress: impl Fn(f32)) -> Graph {
        let (mut done, mut spent, budget) = (0, 0, MEAN_BUDGET * lessons.len());
        let budget = budget + lessons.iter().filter(|lesson| lesson.is_example).count() * ESCAPE_BUDGET;
        loop {
            self.link(&[]);
            if done == lessons.len() || spent >= budget {
                return self.graph.into_main_part(self.workshop.levers.len());
            }
            let roadmap = self.graph.roadmap(&self.workshop.levers, |_| 0.0);
            let size =
                FIRST_ROUND.max((ROUND_SHARE * (known + done) as f32) as usize).min(lessons.len() - done);
            let learnt: Vec<_> = (done..done + size)
                .into_par_iter()
                .map(|index| {
                    self.workshop
                        .with_limb(|limb| (self.solve(&roadmap, &lessons[index], index, limb), limb.spent))
                })
                .collect();
            for (path, batches) in learnt {
                spent += batches;
                path.iter().for_each(|path| self.add(path));
            }
            done += size;
            progress((done as f32 / lessons.len() as f32).max(spent as f32 / budget as f32).min(1.0));
        }
    }

    fn solve(&self, roadmap: &Roadmap, lesson: &Lesson, index: usize, limb: &mut LimbSpace) -> Option<Path> {
        let (space, random) = (&self.workshop.space, &mut self.workshop.random(Stream::Lesson, index));
        let [from, to] = lesson.ends.each_ref().map(Vec::as_slice);
        let batches = ESCAPE_BUDGET * if lesson.is_example { EXAMPLE_FACTOR } else { 1 };
        let afresh = |limb: &mut LimbSpace, random: &mut _, batches| {
            Connect::new(space, from, to).run(limb, random, batches)
        };
        let explores = index % EXPLORING == EXPLORING - 1;
        let mut path = (explores.then(|| afresh(limb, random, EXPLORING_BUDGET)).flatten())
            .or_else(|| roadmap.route(space, [from, to], batches, limb, random))
            .or_else(|| lesson.is_example.then(|| afresh(limb, random, batches))?)?;
        // Links that are near by design, or a narrow passage, may leave no such room.
        let (found, weights) = (path.clone(), vec![1.0; from.len()]);
        for slack in [SLACK, 0.0] {
            if path == found {
                limb.checker.set_slack(slack * limb.checker.robot.excess);
                search::shorten(&mut path, space, &weights, POLISH, limb, random);
            }
        }
        Some(path)
    }

    /// Adds a path's states and edges. A long first edge gets a node near its beginning too.
    fn add(&mut self, path: &Path) {
        let states: Vec<_> = path.states().collect();
        let step = ON_RAMP * self.workshop.site.robot.excess as f32;
        for (index, pair) in states.windows(2).enumerate() {
            let nodes = [self.node(pair[0]), self.node(pair[1])];
            self.wanted.push(nodes);
            let length = weighted_distance(&self.workshop.levers, pair[0], pair[1]);
            if index == 0 && length > 2.0 * step {
                let mut between = pair[0].to_vec();
                interpolate(pair[0], pair[1], step / length, &mut between);
                let between = self.node(&between);
                self.wanted.extend(nodes.map(|node| [between, node]));
            }
        }
    }

    /// Adds the edges that routes asked for, and those from each new node and each of `again` to its neighbours.
    pub(super) fn link(&mut self, again: &[u32]) {
        let fresh: Vec<_> = again.iter().copied().chain(self.unlinked..self.count()).collect();
        if fresh.is_empty() && self.wanted.is_empty() {
            return;
        }
        let nearby = Nearby::new(&self.workshop.levers, (0..self.count()).collect(), |node| self.state(node));
        let neighbours = |&node: &u32| {
            let near = nearby.nearest(self.state(node), 1 + NEIGHBOURS);
            near.into_iter().map(move |(_, other)| [node, other])
        };
        let mut pairs: Vec<_> = fresh.par_iter().flat_map_iter(neighbours).collect();
        pairs.append(&mut self.wanted);
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.retain(|[first, second]| first != second);
        pairs.sort_unstable();
        pairs.dedup();
        let known = self.graph.edges.iter().filter_map(|edge| pairs.binary_search(&edge.nodes).ok());
        let known: HashSet<_> = known.collect();
        let pairs: Vec<_> = pairs.iter().enumerate().filter(|(index, _)| !known.contains(index)).collect();
        let edges = self.workshop.each(&pairs, |limb, _, &(_, &nodes)| {
            let ends = nodes.map(|node| self.state(node));
            let is_free = self.workshop.space.edge_is_free(limb, ends[0], ends[1]);
            is_free.then(|| Edge::new(nodes, ends, &self.workshop.levers, limb))
        });
        self.graph.edges.extend(edges.into_iter().flatten());
        self.unlinked = self.count();
    }
}

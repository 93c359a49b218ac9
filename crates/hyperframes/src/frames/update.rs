//! Bringing a library up to date with its cell, by redoing only what the changes touch.

use nalgebra::DVector;
use rand::seq::{IndexedRandom, SliceRandom};

use super::fingerprint::Difference;
use super::graph::{Edge, Graph};
use super::lessons::{FIRST_ROUND, Pupil};
use super::workshop::{Stream, Workshop};
use super::{Examples, Fingerprint, Frame, FrameError, FrameLibrary, Limb, Site, WorldBox};
use crate::Scene;
use crate::focus::Focus;

/// The least share of a build's lessons that an update gives, around what has changed.
const LEAST_SHARE: f32 = 0.02;
/// Each update adds nodes. Past this many for each of a build's lessons, which is over twice what a build
/// gives, it first drops one in [`THINNING`].
const MOST_NODES_PER_LESSON: usize = 12;
const THINNING: u32 = 3;

/// How a cell differs from the one that a library was made for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// Whether the robot's ranges, margins, base, locked joints or held objects differ, which touches everything.
    pub in_robot: bool,
    /// Around each object that has come, gone or moved, where it is and where it was.
    pub boxes: Vec<WorldBox>,
}

impl Difference {
    fn touches(&self, [low, high]: &WorldBox) -> bool {
        let overlaps =
            |other: &WorldBox| (0..3).all(|axis| low[axis] <= other[1][axis] && other[0][axis] <= high[axis]);
        self.in_setup || self.boxes.iter().any(overlaps)
    }
}

impl FrameLibrary {
    /// What an update would be for; nothing if the library is up to date.
    pub fn changes(&self, site: Site) -> Result<Option<Changes>, FrameError> {
        self.check_robot(site.robot)?;
        let Difference { in_setup, boxes, .. } = self.fingerprint.difference(&Fingerprint::of(site));
        Ok((in_setup || !boxes.is_empty()).then_some(Changes { in_robot: in_setup, boxes }))
    }

    /// The library for a changed cell. `examples` are best chosen around the [`Self::changes`].
    ///
    /// Edges and frames whose boxes the changes touch are checked again. Nodes that lose an edge are linked to
    /// their neighbours, and frames that no longer fit are fitted again with theirs. Then new routes are
    /// learnt, the more the more was lost, and they use any space that was freed.
    pub fn update(
        &self,
        site: Site,
        examples: &Examples,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, FrameError> {
        let _span = tracing::info_span!("update frames").entered();
        self.check_robot(site.robot)?;
        site.check(examples, &self.options)?;
        let fingerprint = Fingerprint::of(site);
        let difference = self.fingerprint.difference(&fingerprint);
        let mut arrived = Scene::new();
        for &index in &difference.arrived {
            let object = &site.scene.objects()[index];
            let touch = site.scene.touch(index).to_vec();
            let added = arrived.add(object.clone()).and_then(|()| arrived.set_touch(&object.name, touch));
            added.expect("the object is in a scene already");
        }
        let limb = |(index, limb): (usize, &Limb)| {
            let workshop = Workshop::new(site, &self.options, index, limb.joints());
            let progress = |share: f32| progress((index as f32 + share) / self.limbs.len() as f32);
            workshop.update(limb, &difference, &arrived, examples, progress)
        };
        let limbs = self.limbs.iter().enumerate().map(limb).collect();
        Ok(Self { fingerprint, options: self.options.clone(), limbs })
    }
}

impl Workshop<'_> {
    fn update(
        &self,
        old: &Limb,
        difference: &Difference,
        arrived: &Scene,
        examples: &Examples,
        progress: impl Fn(f32),
    ) -> Limb {
        let random = &mut self.random(Stream::Syllabus, old.edges().len());
        let (mut graph, bereaved) = self.recheck(old, difference, arrived);
        let (mut frames, stale) = self.refit(old, difference);
        let lost = 1.0 - graph.edges.len() as f32 / old.edges().len().max(1) as f32;
        let share = (LEAST_SHARE + lost.max(stale.len() as f32 / old.frames().len().max(1) as f32)).min(1.0);
        let count =
            ((share * self.options.lessons as f32) as usize).max(FIRST_ROUND).min(self.options.lessons);

        let (mut lessons, mut ends) = self.sort_out(examples, random);
        lessons.retain(|lesson| lesson.ends.iter().any(|end| !graph.anchors.contains(end)));
        lessons.truncate(self.options.lessons);
        graph.anchors.extend(lessons.iter().flat_map(|lesson| lesson.ends.clone()));
        graph.anchors.drain(..graph.anchors.len().saturating_sub(2 * self.options.lessons));
        let mut anchors = graph.anchors.clone();
        self.with_limb(|limb| anchors.retain(|anchor| limb.is_free(anchor)));
        // Routes are wanted where the graph was cut, and where a boundary has gone.
        let mut cut: Vec<_> = bereaved.iter().chain(&stale).cloned().collect();
        cut.shuffle(random);
        ends.truncate(count.div_ceil(2).max(count.saturating_sub(cut.len())));
        self.with_limb(|limb| {
            ends.extend(cut.into_iter().filter(|end| limb.is_free(end)).take(count - ends.len()))
        });
        ends.extend(self.random_states(count - ends.len(), random));
        let nodes: Vec<_> = graph.states.chunks_exact(self.joints.len()).collect();
        let others: Vec<_> =
            nodes.sample(random, count).map(|node| node.to_vec()).chain(ends.clone()).collect();
        lessons.extend(self.lessons_for(&ends, &others, &anchors, random));

        let mut pupil = Pupil::new(self, graph);
        let again: Vec<_> = bereaved.iter().map(|state| pupil.node(state)).collect();
        pupil.link(&again);
        let graph = pupil.learn(&lessons, self.options.lessons - count, &progress);
        let origins: Vec<_> = ends.iter().map(Vec::as_slice).collect();
        let room = self.options.frames.saturating_sub(frames.len());
        frames.extend(self.frames_around(&origins, room.min((share * self.options.frames as f32) as usize)));
        progress(1.0);
        self.finish(graph, frames, old.stored.held_out.clone())
    }

    /// The graph without what is now blocked, and the nodes that are left with fewer edges.
    fn recheck(&self, old: &Limb, difference: &Difference, arrived: &Scene) -> (Graph, Vec<Vec<f32>>) {
        // While the robot is the same, only what has arrived can be in the way.
        let scene = if difference.in_setup { self.site.scene } else { arrived };
        let against = Workshop::new(Site { scene, ..self.site }, self.options, self.index, self.joints);
        let narrowed = (!difference.in_setup).then(|| Focus::Scene(self.site.robot.branch_of(self.joints)));
        let is_in_range = |state: &[f32]| self.is_in_range(state);
        let is_crowded = old.nodes().len() > MOST_NODES_PER_LESSON * self.options.lessons;
        let is_surplus = |node: u32| is_crowded && node.is_multiple_of(THINNING);
        let edges = against.each(old.edges(), |limb, _, edge| {
            if edge.nodes.into_iter().any(is_surplus) {
                return None;
            }
            if !difference.touches(&edge.workspace_box) {
                return Some(*edge);
            }
            limb.focus = narrowed.unwrap_or(limb.focus);
            let ends = edge.nodes.map(|node| old.roadmap.state(node));
            let is_free =
                ends.into_iter().all(is_in_range) && self.space.edge_is_free(limb, ends[0], ends[1]);
            is_free.then(|| {
                if narrowed.is_some() { *edge } else { Edge::new(edge.nodes, ends, &self.levers, limb) }
            })
        });
        let lost = old.edges().iter().zip(&edges).filter(|(_, kept)| kept.is_none());
        let mut touched: Vec<_> = lost.flat_map(|(edge, _)| edge.nodes).collect();
        touched.sort_unstable();
        touched.dedup();
        let is_free = self.each(&touched, |limb, _, &node| {
            !is_surplus(node) && is_in_range(old.roadmap.state(node)) && limb.is_free(old.roadmap.state(node))
        });
        let Graph { states, anchors, .. } = &old.stored.graph;
        let edges = edges.into_iter().flatten().collect();
        let mut graph = Graph { states: states.clone(), anchors: anchors.clone(), edges };
        graph.retain_nodes(self.joints.len(), |node| {
            touched.binary_search(&node).map_or(true, |at| is_free[at])
        });
        let bereaved = touched.iter().zip(is_free).filter(|(_, is_free)| *is_free);
        (graph, bereaved.map(|(&node, _)| old.roadmap.state(node).to_vec()).collect())
    }

    /// The frames as they are now, and the centres of those that no longer fitted.
    fn refit(&self, old: &Limb, difference: &Difference) -> (Vec<Frame>, Vec<Vec<f32>>) {
        let above = |frame: &Frame| DVector::from_column_slice(&frame.normal) * (frame.radius / 2.0);
        let is_stale = self.each(old.frames(), |limb, _, frame| {
            difference.touches(&frame.workspace_box) && self.fitter(limb).probe(frame) != frame.probes
        });
        let stale: Vec<_> =
            old.frames().iter().zip(&is_stale).filter(|(_, is)| **is).map(|(frame, _)| frame).collect();
        let mut is_redone = is_stale;
        for frame in &stale {
            let neighbours = old.centres.nearest(&frame.centre, 4).into_iter();
            for (apart, index) in neighbours {
                is_redone[index as usize] |= apart < frame.radius + old.frames()[index as usize].radius;
            }
        }
        let frames = self.each(old.frames(), |limb, index, frame| {
            if !is_redone[index] {
                let mut frame = frame.clone();
                // The limb may stand elsewhere or hold more, and later updates go by these boxes.
                if difference.in_setup {
                    (frame.joint_box, frame.workspace_box) =
                        self.fitter(limb).boxes(&frame.centre, frame.radius);
                }
                return Some(frame);
            }
            let (fitter, random) = (&mut self.fitter(limb), &mut self.random(Stream::Refit, index));
            let from = fitter.moved(&frame.centre, &above(frame));
            fitter.limb.is_free(&from).then_some(())?;
            let contact = fitter.cast(&from, &-DVector::from_column_slice(&frame.normal))?;
            fitter.fit(&contact, self.options.normals, random)
        });
        (
            frames.into_iter().flatten().collect(),
            stale.into_iter().map(|frame| frame.centre.clone()).collect(),
        )
    }
}

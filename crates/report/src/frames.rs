//! A frame library, seen at the tool: it lives in joint space, which cannot be drawn.

use std::sync::Arc;

use hyperframes::Vec3;
use planner::{Cell, FrameLibrary, Limb, Playback, ProvenPath, Request};
use serde_json::{Value, json};

use crate::clip::Clip;
use crate::html::floats;
use crate::traces::limb_tip;

const MOST_ROUTES: usize = 8;
/// Of each limb: the frames that the robot can be stood at, and the frames and edges that are drawn.
const MOST_STILLS: usize = 24;
const MOST_FRAMES: usize = 4000;
const MOST_EDGES: usize = 3000;
/// An edge is straight in joint space, and is drawn as this many lines.
const EDGE_STEPS: usize = 6;
/// How far a frame's normal is followed, in metres.
const NORMAL_LENGTH: f32 = 0.04;

/// A library, and some routes that were planned with it.
#[derive(Clone, Debug)]
pub(crate) struct Frames {
    pub(crate) library: Arc<FrameLibrary>,
    routes: Vec<ProvenPath>,
}

/// At most `most` of the items, evenly, with their indices.
fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = (usize, &T)> {
    items.iter().enumerate().step_by(items.len().div_ceil(most).max(1))
}

impl Frames {
    /// Plans a few of the hints, and if there are too few, between nodes of the graph. The cell has the library.
    pub(crate) fn new(cell: &Cell, library: Arc<FrameLibrary>, hints: &[Request]) -> Self {
        let mut frames = Self { library, routes: Vec::new() };
        let across = |index| Request::new(frames.node(cell, index), frames.node(cell, index + MOST_ROUTES));
        let hinted = spread(hints, MOST_ROUTES).map(|(_, hint)| hint.clone());
        let requests: Vec<_> = hinted.chain((0..MOST_ROUTES).map(across)).take(MOST_ROUTES).collect();
        frames
            .routes
            .extend(requests.iter().filter_map(|request| Some(cell.plan_path(request).ok()?.motion)));
        frames
    }

    /// Each limb at one of `2 * MOST_ROUTES` nodes, which are spread over its list.
    fn node(&self, cell: &Cell, index: usize) -> Vec<f64> {
        self.library.limbs().iter().fold(crate::clip::middle(cell), |joints, limb| {
            let node = limb.nodes().nth(index * limb.nodes().len() / (2 * MOST_ROUTES));
            with_limb(&joints, limb, node.unwrap_or_default().iter().copied())
        })
    }

    /// The routes, and then the robot at the centres of some frames. There is at least one.
    pub(crate) fn clips(&self, cell: &Cell) -> Vec<Clip<'_>> {
        let mut clips = Vec::new();
        for (index, route) in self.routes.iter().enumerate() {
            clips.push(Clip::new(format_args!("Route {index}"), Playback::of_path(cell, route), None));
        }
        let rest = self.node(cell, 0);
        for limb in self.library.limbs() {
            for (index, frame) in spread(limb.frames(), MOST_STILLS) {
                let [radius, residual] = [frame.radius, frame.residual].map(|metres| 1e3 * metres);
                let label = format!("Frame {index}: radius {radius:.0} mm, residual {residual:.1} mm");
                clips.push(Clip::still(
                    label,
                    cell,
                    Some(&with_limb(&rest, limb, frame.centre.iter().copied())),
                ));
            }
        }
        clips.extend(clips.is_empty().then(|| Clip::still("The cell", cell, None)));
        clips
    }

    /// Where each limb's tip is at the frames' centres, a little along their normals, and along the edges.
    pub(crate) fn to_json(&self, cell: &Cell) -> Value {
        let (rest, [mut centres, mut normals, mut edges]) = (self.node(cell, 0), [const { Vec::new() }; 3]);
        for limb in self.library.limbs() {
            let (body, point) = limb_tip(cell.robot(), limb.joints());
            let tip = |values: &mut dyn Iterator<Item = f32>| {
                let poses = cell.robot().tree().body_poses(&with_limb(&rest, limb, values));
                poses.map_or(Vec3::repeat(f64::NAN), |poses| poses[body].apply(point))
            };
            for (_, frame) in spread(limb.frames(), MOST_FRAMES) {
                let steps =
                    frame.normal.iter().zip(limb.levers()).map(|(part, lever)| NORMAL_LENGTH * part / lever);
                let centre = tip(&mut frame.centre.iter().copied());
                centres.push(centre);
                normals.extend([
                    centre,
                    tip(&mut frame.centre.iter().zip(steps).map(|(value, step)| value + step)),
                ]);
            }
            let nodes: Vec<_> = limb.nodes().collect();
            for (_, edge) in spread(limb.edges(), MOST_EDGES) {
                let [from, to] = edge.nodes.map(|node| nodes[node as usize]);
                let line: [_; EDGE_STEPS + 1] = std::array::from_fn(|step| {
                    let share = step as f32 / EDGE_STEPS as f32;
                    tip(&mut from.iter().zip(to).map(|(from, to)| from + share * (to - from)))
                });
                edges.extend(line.windows(2).flatten());
            }
        }
        let [centres, normals, edges] = [centres, normals, edges]
            .map(|points| floats(points.into_iter().flat_map(|at| [at.x, at.y, at.z])));
        json!({ "centres": centres, "normals": normals, "edges": edges })
    }
}

fn with_limb(joints: &[f64], limb: &Limb, values: impl Iterator<Item = f32>) -> Vec<f64> {
    let mut joints = joints.to_vec();
    limb.joints().iter().zip(values).for_each(|(&joint, value)| joints[joint] = value.into());
    joints
}

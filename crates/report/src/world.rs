//! Everything that is drawn. What tasks and steps have in common is on the page once.

use std::collections::HashMap;
use std::sync::Arc;

use hyperframes::{Cloud, Geometry, Mesh, Pose, Shape};
use planner::Cell;
use serde_json::{Value, json};

use crate::html::{floats, indices, pose_numbers};
use crate::simplify::{fair_share, simplified};
use crate::sticks::sticks;

/// The most that a page has, which a laptop's graphics draw at the display's rate.
const MOST_TRIANGLES: usize = 300_000;
const MOST_POINTS: usize = 200_000;
/// No mesh is simplified further than this.
const LEAST_TRIANGLES: usize = 100;

#[derive(Default)]
pub(crate) struct World {
    /// Each is a tree of bodies, and a list of parts.
    stages: Distinct,
    /// Links or their sticks, held objects, and the scene's objects.
    parts: Distinct,
    meshes: Shared<Mesh>,
    clouds: Shared<Cloud>,
}

/// Values that differ.
#[derive(Default)]
struct Distinct {
    values: Vec<Value>,
    indices: HashMap<String, usize>,
}

impl Distinct {
    fn add(&mut self, value: Value) -> usize {
        *self.indices.entry(value.to_string()).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

/// Large things, told apart by their address.
struct Shared<T> {
    items: Vec<Use<T>>,
    indices: HashMap<*const T, usize>,
}

struct Use<T> {
    item: Arc<T>,
    /// How often it is drawn in the cell that is being added, and at most in any.
    copies: usize,
    most_copies: usize,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T> Shared<T> {
    fn begin_cell(&mut self) {
        self.items.iter_mut().for_each(|used| used.copies = 0);
    }

    fn add(&mut self, item: &Arc<T>) -> usize {
        let index = *self.indices.entry(Arc::as_ptr(item)).or_insert(self.items.len());
        if index == self.items.len() {
            self.items.push(Use { item: item.clone(), copies: 0, most_copies: 0 });
        }
        let used = &mut self.items[index];
        used.copies += 1;
        used.most_copies = used.most_copies.max(used.copies);
        index
    }

    /// Each item, and the size that it may have if all their copies are to fit in `budget`.
    fn allowances(&self, budget: usize, size: impl Fn(&T) -> usize) -> impl Iterator<Item = (&T, usize)> {
        let share =
            fair_share(self.items.iter().map(|used| used.most_copies * size(&used.item)).collect(), budget);
        self.items.iter().map(move |used| (&*used.item, (share / used.most_copies).max(1)))
    }
}

impl World {
    /// Returns its index among the stages.
    pub(crate) fn add_cell(&mut self, cell: &Cell) -> usize {
        self.meshes.begin_cell();
        self.clouds.begin_cell();
        let (robot, mut parts) = (cell.robot(), Vec::new());
        for (index, link) in robot.collision_model().links().iter().enumerate() {
            let (frame, held) =
                (link.frame(), link.held().map(|held| [(held.shape.clone(), Pose::identity(()))]));
            let solids = if let Some(held) = &held { &held[..] } else { &robot.links()[index].solids };
            let solids: Vec<_> =
                solids.iter().map(|(shape, pose)| self.solid(shape, &frame.pose.compose(pose))).collect();
            let role = if held.is_some() { "held" } else { "link" };
            let part = json!({ "name": link.name(), "role": role, "robot": link.robot(), "body": frame.body, "solids": solids });
            parts.push(self.parts.add(part));
        }
        for (body, shape, pose) in sticks(robot) {
            let solid = self.solid(&shape, &pose);
            parts
                .push(self.parts.add(
                    json!({ "name": "", "role": "stick", "robot": 1, "body": body, "solids": [solid] }),
                ));
        }
        for object in cell.scene().objects() {
            let solid = match &object.shape {
                Geometry::Solid(shape) => self.solid(shape, &object.pose),
                Geometry::Cloud(cloud) => {
                    json!({ "cloud": self.clouds.add(cloud), "pose": pose_numbers(&object.pose) })
                }
            };
            parts.push(
                self.parts
                    .add(json!({ "name": object.name, "role": "object", "body": 0, "solids": [solid] })),
            );
        }
        let bodies = robot.tree().bodies()[1..].iter().map(|body| {
            json!({
                "parent": body.parent, "placement": pose_numbers(&body.placement.map(|entry| entry.get())),
                "slides": body.prismatic, "joint": body.joint,
                "multiplier": body.multiplier.get(), "offset": body.offset.get(),
            })
        });
        self.stages.add(json!({ "bodies": bodies.collect::<Value>(), "parts": parts }))
    }

    /// A unit shape is scaled by `half`, and then its halves are moved `stretch` apart along z.
    fn solid(&mut self, shape: &Shape, pose: &Pose<f64>) -> Value {
        let (shape, half, stretch) = match *shape {
            Shape::Box { lengths } => (json!("box"), lengths.map(|length| length / 2.0), 0.0),
            Shape::Sphere { radius } => (json!("ball"), [radius; 3], 0.0),
            Shape::Capsule { radius, length } => (json!("ball"), [radius; 3], length / 2.0),
            Shape::Cylinder { radius, length } => (json!("cylinder"), [radius, radius, length / 2.0], 0.0),
            Shape::Mesh(ref mesh) => (json!(self.meshes.add(mesh)), [1.0; 3], 0.0),
        };
        json!({ "shape": shape, "half": half, "stretch": stretch, "pose": pose_numbers(pose) })
    }

    pub(crate) fn into_json(self) -> Value {
        let meshes =
            self.meshes.allowances(MOST_TRIANGLES, |mesh| mesh.triangles().len()).map(|(mesh, most)| {
                let (vertices, triangles) = simplified(mesh, most.max(LEAST_TRIANGLES));
                json!({
                    "vertices": floats(vertices.iter().flat_map(|at| [at.x, at.y, at.z])),
                    "triangles": indices(triangles.as_flattened()),
                    "whole": mesh.triangles().len(),
                })
            });
        let clouds = self.clouds.allowances(MOST_POINTS, |cloud| cloud.counts().kept).map(|(cloud, most)| {
            // Neighbours are listed together, so a stride thins evenly.
            let points = cloud.points().step_by(cloud.counts().kept.div_ceil(most).max(1));
            json!({
                "points": floats(points.flat_map(|at| [at.x, at.y, at.z].map(f64::from))),
                "radius": cloud.radius() + cloud.inflation(),
                "whole": cloud.counts().kept,
            })
        });
        let (meshes, clouds): (Value, Value) = (meshes.collect(), clouds.collect());
        json!({ "stages": self.stages.values, "parts": self.parts.values, "meshes": meshes, "clouds": clouds })
    }
}

//! The objects around a robot.

use std::collections::HashSet;

use lanes::{Block, LANES, Pose, Vec3};
use solids::Shape;

use crate::error::{Error, check_margin, check_solid};
use crate::exact::Solid;
use crate::obstacle::Obstacle;

/// One solid, fixed in the world.
#[derive(Clone, Debug)]
pub struct Object {
    /// Unique in its scene.
    pub name: String,
    /// Its geometry.
    pub shape: Shape,
    /// Its frame in the world.
    pub pose: Pose<f64>,
    /// The distance to keep from it in metres, in place of the robot's margin.
    pub margin: Option<f64>,
}

/// World-aligned boxes around up to [`LANES`] objects, one in each lane.
#[derive(Clone, Debug)]
pub(crate) struct Boxes {
    pub(crate) low: Vec3<Block>,
    pub(crate) high: Vec3<Block>,
}

/// A set of objects. It is cheap to make, and does not depend on any robot.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    objects: Vec<Object>,
    names: HashSet<String>,
    pub(crate) solids: Vec<Solid>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) boxes: Vec<Boxes>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// The objects, in the order they were added.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Adds an object, or leaves the scene as it was.
    pub fn add(&mut self, object: Object) -> Result<(), Error> {
        check_solid(&object.name, &object.shape, &object.pose)?;
        check_margin(&object.name, object.margin.unwrap_or(0.0))?;
        if matches!(object.shape, Shape::Mesh(_)) {
            return Err(Error::MeshObstacle(object.name));
        }
        if !self.names.insert(object.name.clone()) {
            return Err(Error::RepeatedObject(object.name));
        }
        let solid = Solid::new(object.shape.clone(), object.pose);
        let obstacle = Obstacle::new(&solid);
        let index = self.objects.len();
        if index.is_multiple_of(LANES) {
            let everywhere = |value| Vec3::repeat(Block::splat(value));
            self.boxes.push(Boxes { low: everywhere(f32::INFINITY), high: everywhere(f32::NEG_INFINITY) });
        }
        let (low, high) = obstacle.world_box(&solid);
        self.boxes[index / LANES].low.set_lane(index % LANES, low);
        self.boxes[index / LANES].high.set_lane(index % LANES, high);
        self.solids.push(solid);
        self.obstacles.push(obstacle);
        self.objects.push(object);
        Ok(())
    }
}

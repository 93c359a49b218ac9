//! The objects around a robot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use lanes::{Block, LANES, Pose, Vec3};
use solids::Shape;

use crate::error::{Error, check_margin, check_pose, check_solid};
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

impl Boxes {
    /// The lowest and highest corner of a box that meets nothing.
    const NOTHING: (Vec3<f32>, Vec3<f32>) = (Vec3::repeat(f32::INFINITY), Vec3::repeat(f32::NEG_INFINITY));

    pub(crate) fn empty() -> Self {
        let (low, high) = Self::NOTHING;
        Self { low: low.map(|&part| Block::splat(part)), high: high.map(|&part| Block::splat(part)) }
    }

    pub(crate) fn set(&mut self, lane: usize, (low, high): (Vec3<f32>, Vec3<f32>)) {
        self.low.set_lane(lane, low);
        self.high.set_lane(lane, high);
    }
}

/// A set of objects. It is cheap to make and to edit, and does not depend on any robot.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    objects: Vec<Object>,
    indices: HashMap<String, usize>,
    /// For each object, the links that may always touch it.
    touch: Vec<Vec<String>>,
    pub(crate) solids: Vec<Solid>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) boxes: Vec<Boxes>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// The objects, in the order they were added. The last takes the place of one that is removed.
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
        let index = self.objects.len();
        match self.indices.entry(object.name.clone()) {
            Entry::Occupied(_) => return Err(Error::RepeatedObject(object.name)),
            Entry::Vacant(entry) => entry.insert(index),
        };
        let solid = Solid::new(&object.shape, object.pose);
        self.obstacles.push(Obstacle::new(&solid));
        self.solids.push(solid);
        self.touch.push(Vec::new());
        self.objects.push(object);
        self.fit_box(index);
        Ok(())
    }

    /// Gives an object a new pose in the world.
    pub fn move_object(&mut self, name: &str, pose: Pose<f64>) -> Result<(), Error> {
        let index = self.known(name)?;
        check_pose(name, &pose)?;
        (self.objects[index].pose, self.solids[index].pose) = (pose, pose);
        self.obstacles[index] = Obstacle::new(&self.solids[index]);
        self.fit_box(index);
        Ok(())
    }

    /// Takes an object out.
    pub fn remove(&mut self, name: &str) -> Result<Object, Error> {
        let index = self.known(name)?;
        self.indices.remove(name);
        self.touch.swap_remove(index);
        self.solids.swap_remove(index);
        self.obstacles.swap_remove(index);
        let object = self.objects.swap_remove(index);
        let last = self.objects.len();
        self.boxes[last / LANES].set(last % LANES, Boxes::NOTHING);
        self.boxes.truncate(last.div_ceil(LANES));
        if let Some(moved) = self.objects.get(index).and_then(|moved| self.indices.get_mut(&moved.name)) {
            *moved = index;
            self.fit_box(index);
        }
        Ok(object)
    }

    /// Sets the links and held objects that may always touch an object. Other names have no effect.
    pub fn set_touch(&mut self, name: &str, links: Vec<String>) -> Result<(), Error> {
        self.known(name).map(|index| self.touch[index] = links)
    }

    /// What may always touch the object at an index.
    pub fn touch(&self, index: usize) -> &[String] {
        &self.touch[index]
    }

    /// An object's place among [`Self::objects`].
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    fn known(&self, name: &str) -> Result<usize, Error> {
        self.index_of(name).ok_or_else(|| Error::UnknownObject(name.into()))
    }

    fn fit_box(&mut self, index: usize) {
        self.boxes.resize_with(self.objects.len().div_ceil(LANES), Boxes::empty);
        self.boxes[index / LANES].set(index % LANES, self.obstacles[index].world_box(&self.solids[index]));
    }
}

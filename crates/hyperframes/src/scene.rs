//! The objects around a robot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use lanes::{LANES, Pose, dispatch, set_lanes};
use solids::Shape;

use crate::boxes::{Boxes, Corners, NOTHING};
use crate::detail::Cloud;
use crate::error::{Error, check_margin, check_pose, check_solid};
use crate::exact::Solid;
use crate::obstacle::Obstacle;

/// What an object of a scene is made of.
#[derive(Clone, Debug)]
pub enum Geometry {
    /// A primitive or a mesh. A mesh is prepared the first time that its `Arc` is added to any scene.
    Solid(Shape),
    /// Spheres at many points.
    Cloud(Arc<Cloud>),
}

impl From<Shape> for Geometry {
    fn from(shape: Shape) -> Self {
        Self::Solid(shape)
    }
}

impl From<Arc<Cloud>> for Geometry {
    fn from(cloud: Arc<Cloud>) -> Self {
        Self::Cloud(cloud)
    }
}

impl From<Cloud> for Geometry {
    fn from(cloud: Cloud) -> Self {
        Self::Cloud(Arc::new(cloud))
    }
}

/// One obstacle, fixed in the world. `G` is a [`Shape`], a [`Cloud`] or a [`Geometry`].
#[derive(Clone, Debug)]
pub struct Object<G = Shape> {
    /// Unique in its scene.
    pub name: String,
    /// Its geometry.
    pub shape: G,
    /// Its frame in the world.
    pub pose: Pose<f64>,
    /// The distance to keep from it in metres, in place of the robot's margin.
    pub margin: Option<f64>,
}

/// A set of objects. It is cheap to make and to edit, and does not depend on any robot.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    objects: Vec<Object<Geometry>>,
    indices: HashMap<String, usize>,
    /// For each object, the links that may always touch it.
    touch: Vec<Vec<String>>,
    pub(crate) solids: Vec<Solid>,
    pub(crate) obstacles: Vec<Obstacle>,
    /// World-aligned, one for each object.
    pub(crate) boxes: Vec<Boxes>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// The objects, in the order they were added. The last takes the place of one that is removed.
    pub fn objects(&self) -> &[Object<Geometry>] {
        &self.objects
    }

    /// Adds an object, or leaves the scene as it was.
    pub fn add(&mut self, object: Object<impl Into<Geometry>>) -> Result<(), Error> {
        let Object { name, shape, pose, margin } = object;
        let object = Object { name, shape: shape.into(), pose, margin };
        match &object.shape {
            Geometry::Solid(shape) => check_solid(&object.name, shape, &pose)?,
            Geometry::Cloud(_) => check_pose(&object.name, &pose)?,
        }
        check_margin(&object.name, margin.unwrap_or(0.0))?;
        let index = self.objects.len();
        match self.indices.entry(object.name.clone()) {
            Entry::Occupied(_) => return Err(Error::RepeatedObject(object.name)),
            Entry::Vacant(entry) => entry.insert(index),
        };
        let solid = Solid::obstacle(&object.shape, object.pose);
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
    pub fn remove(&mut self, name: &str) -> Result<Object<Geometry>, Error> {
        let index = self.known(name)?;
        self.indices.remove(name);
        self.touch.swap_remove(index);
        self.solids.swap_remove(index);
        self.obstacles.swap_remove(index);
        let object = self.objects.swap_remove(index);
        let last = self.objects.len();
        self.boxes[last / LANES].set(last % LANES, NOTHING);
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

    /// The objects whose boxes overlap one that is aligned with the world.
    pub(crate) fn overlapping(&self, corners: Corners) -> impl Iterator<Item = usize> {
        self.boxes.iter().enumerate().flat_map(move |(run, boxes)| {
            set_lanes(dispatch!(simd => boxes.overlapping(simd, &corners)))
                .map(move |lane| run * LANES + lane)
        })
    }

    fn known(&self, name: &str) -> Result<usize, Error> {
        self.index_of(name).ok_or_else(|| Error::UnknownObject(name.into()))
    }

    fn fit_box(&mut self, index: usize) {
        self.boxes.resize_with(self.objects.len().div_ceil(LANES), Boxes::empty);
        self.boxes[index / LANES].set(index % LANES, self.obstacles[index].world_box(&self.solids[index]));
    }
}

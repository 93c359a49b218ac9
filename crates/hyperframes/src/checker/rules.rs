//! The distance that each pair must keep.

use super::{Pair, Relaxed, TOUCHING};
use crate::robot::{Group, RobotModel};
use crate::scene::Scene;

pub(super) struct Rules<'a> {
    robot: &'a RobotModel,
    /// Each object's own margin.
    objects: Vec<Option<f64>>,
    /// For each body, the most that any of its links keeps from any object.
    widest: Vec<f32>,
    pub(super) relaxed: Vec<Relaxed>,
    /// The links and objects that may always touch, and the pairs that may for now. Both are sorted.
    touching: Vec<Pair>,
    allowed: Vec<Pair>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(robot: &'a RobotModel, scene: &Scene) -> Self {
        let objects: Vec<_> = scene.objects().iter().map(|object| object.margin).collect();
        let mut touching = Vec::new();
        for object in 0..objects.len() {
            let links = scene.touch(object).iter().filter_map(|name| robot.link_index(name));
            touching.extend(links.map(|link| Pair::Object(link, object)));
        }
        for (link, covered) in robot.links.iter().enumerate() {
            let names = covered.held().into_iter().flat_map(|held| &held.touch);
            touching.extend(
                names.filter_map(|name| scene.index_of(name)).map(|object| Pair::Object(link, object)),
            );
        }
        touching.sort_unstable();
        let widest = objects.iter().flatten().copied().fold(0.0, f64::max);
        let widest = robot.bodies.iter().map(|body| body.margin.max(widest) as f32).collect();
        Self { robot, objects, widest, relaxed: Vec::new(), touching, allowed: Vec::new() }
    }

    /// The pair as the queries name it: of two links, the one on the later body first.
    pub(super) fn ordered(&self, pair: Pair) -> Pair {
        let body = |link: usize| self.robot.links.get(link).map(|link| link.frame().body);
        match pair {
            Pair::Links(first, second) if body(first) < body(second) => Pair::Links(second, first),
            _ => pair,
        }
    }

    pub(super) fn allow(&mut self, pairs: &[Pair]) {
        self.allowed = pairs.iter().map(|&pair| self.ordered(pair)).collect();
        self.allowed.sort_unstable();
    }

    #[inline(always)]
    pub(super) fn may_touch(&self, pair: Pair) -> bool {
        !(self.touching.is_empty() && self.allowed.is_empty()) && self.is_listed(pair)
    }

    #[cold]
    fn is_listed(&self, pair: Pair) -> bool {
        self.touching.binary_search(&pair).is_ok() || self.allowed.binary_search(&pair).is_ok()
    }

    #[inline(always)]
    pub(super) fn widest(&self, body: usize) -> f32 {
        self.widest[body]
    }

    #[inline(always)]
    pub(super) fn to_object(&self, group: &Group, object: usize) -> f64 {
        group.margins.to_object(self.objects[object])
    }

    pub(super) fn full_margin(&self, pair: Pair) -> f64 {
        let links = &self.robot.links;
        match pair {
            Pair::Object(link, object) => links[link].margins.to_object(self.objects[object]),
            Pair::Links(first, second) => links[first].margins.to_link(links[second].margins),
            Pair::Unplaced => 0.0,
        }
    }

    pub(super) fn margin(&self, pair: Pair) -> f64 {
        let relaxed = self.relaxed.iter().find(|relaxed| relaxed.pair == pair);
        relaxed.map_or(self.full_margin(pair), |relaxed| relaxed.margin).max(TOUCHING)
    }
}

//! The one walk over a robot's spheres that every lane query shares.
//!
//! The two coarse levels, a ball per body and a ball per group, have a configuration in each lane.
//! Few configurations get past them, so the last level turns around: it takes one configuration,
//! and has one of the group's spheres in each lane.

use lanes::{Block, LANES, Lanes, Ordered, Pose, Real, Simd, Vec3, set_lanes};

use crate::boxes;
use crate::detail::Detail;
use crate::focus::Focus;
use crate::obstacle::{Obstacle, Surface};
use crate::robot::{BodyCover, BodyPair, Group, RobotModel};
use crate::scene::Scene;

/// Links that are near by design have balls that meet in most lanes. From this many on, it is quicker to
/// try their spheres with a configuration in each lane first.
const CROWDED_LANES: u32 = 4;

/// A group's spheres near an object, in one configuration.
pub(crate) struct NearObject<'a, S: Simd> {
    pub(crate) lane: usize,
    pub(crate) group: &'a Group,
    pub(crate) object: usize,
    /// The spheres' centres, in the object's frame.
    pub(crate) centres: Vec3<Lanes<S>>,
    /// The distance from each centre to the object's core at which they touch.
    pub(crate) touching: Lanes<S>,
}

/// One sphere near a group of another link, in one configuration.
pub(crate) struct NearLink<'a, S: Simd> {
    pub(crate) lane: usize,
    pub(crate) group: &'a Group,
    pub(crate) sphere: usize,
    pub(crate) other: &'a Group,
    /// From the other group's centres to the sphere's, in the other's body frame.
    pub(crate) offsets: Vec3<Lanes<S>>,
    /// The length of each offset at which the spheres touch.
    pub(crate) touching: Lanes<S>,
}

impl<S: Simd> NearLink<'_, S> {
    /// The full margin between the two links.
    #[inline(always)]
    pub(crate) fn margin(&self) -> f64 {
        self.group.margins.to_link(self.other.margins)
    }
}

/// What a query does with the spheres that come near something. Reaches are gaps in metres: the
/// visitor is shown everything nearer than that.
pub(crate) trait Visitor<S: Simd> {
    /// The lanes that still matter. The walk ends when there are none.
    fn active(&self) -> u32;
    /// The part of the robot to walk. Only a visitor that proves nothing may narrow it.
    #[inline(always)]
    fn focus(&self) -> Focus {
        Focus::All
    }
    /// The reach between a body and the scene. It is asked for every body that has spheres, before
    /// any pair of bodies. `centre` is that of the body's ball, in the world.
    fn scene_reach(
        &mut self,
        simd: S,
        body: usize,
        pose: &Pose<Lanes<S>>,
        centre: Vec3<Lanes<S>>,
    ) -> Lanes<S>;
    /// The reach between two bodies.
    fn pair_reach(&mut self, pair: &BodyPair) -> f32;
    /// A reach that is quicker to find. A pair that is beyond it in every lane is passed over.
    fn rough_reach(&mut self, simd: S, pair: &BodyPair) -> Lanes<S>;
    fn near_object(&mut self, simd: S, near: NearObject<S>, surface: &impl Surface);
    fn near_link(&mut self, simd: S, near: NearLink<S>);
}

/// A robot placed in sixteen configurations.
pub(crate) struct Placed {
    /// One block for each planned joint.
    pub(crate) joints: Vec<Block>,
    pub(crate) poses: Vec<Pose<Block>>,
    centres: Vec<Vec3<Block>>,
}

impl Placed {
    pub(crate) fn new(robot: &RobotModel) -> Self {
        Self {
            joints: vec![Block::default(); robot.tree.dof()],
            poses: vec![Pose::default(); robot.bodies.len()],
            centres: vec![Vec3::default(); robot.bodies.len()],
        }
    }

    /// The lanes in which every joint has a usable value.
    #[inline(always)]
    pub(crate) fn usable_lanes<S: Simd>(&self, simd: S, robot: &RobotModel) -> u32 {
        let largest = Lanes::broadcast(simd, (robot.largest_value as f32).next_up());
        let mut lanes = (1 << LANES) - 1;
        for values in &self.joints {
            lanes &= Lanes::bits(Lanes::load(simd, values).abs().less(largest));
        }
        lanes
    }

    /// Places the robot at `self.joints`, and shows the visitor what comes within its reach.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd>(
        &mut self,
        simd: S,
        robot: &RobotModel,
        scene: &Scene,
        visitor: &mut impl Visitor<S>,
    ) {
        robot.tree.forward::<Lanes<S>>(simd, &self.joints, &mut self.poses);
        let focus = visitor.focus();
        // The far end of an arm is the likeliest to hit something, and so to end the walk.
        for (index, body) in robot.bodies.iter().enumerate().rev().filter(|(_, body)| !body.groups.is_empty())
        {
            let pose = Pose::load(simd, &self.poses[index]);
            let centre = pose.apply(Vec3::broadcast(simd, &body.ball.centre));
            self.centres[index] = centre.store();
            let reach = visitor.scene_reach(simd, index, &pose, centre);
            if index > 0 && !scene.obstacles.is_empty() && focus.has_scene(body) {
                self.body_and_scene(simd, robot, scene, index, reach, visitor);
                if visitor.active() == 0 {
                    return;
                }
            }
        }
        for pair in &robot.pairs {
            if !focus.has_pair(robot, pair) {
                continue;
            }
            let offset =
                Vec3::load(simd, &self.centres[pair.mover]) - Vec3::load(simd, &self.centres[pair.other]);
            let radii = robot.bodies[pair.mover].ball.radius + robot.bodies[pair.other].ball.radius;
            let rough = visitor.rough_reach(simd, pair) + Lanes::broadcast(simd, radii);
            if within(offset.norm_squared(), rough) & visitor.active() != 0 {
                let reach = visitor.pair_reach(pair);
                self.two_bodies(simd, robot, pair, reach, visitor);
                if visitor.active() == 0 {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn body_and_scene<S: Simd>(
        &self,
        simd: S,
        robot: &RobotModel,
        scene: &Scene,
        index: usize,
        reach: Lanes<S>,
        visitor: &mut impl Visitor<S>,
    ) {
        let body = &robot.bodies[index];
        let centre = Vec3::<Lanes<S>>::load(simd, &self.centres[index]);
        let radius = reach + Lanes::broadcast(simd, body.ball.radius);
        // One box around the ball in all lanes, against sixteen objects' boxes at a time.
        let corners = boxes::around(centre, radius);
        for (run, boxes) in scene.boxes.iter().enumerate() {
            for lane in set_lanes(boxes.overlapping(simd, &corners)) {
                let object = run * LANES + lane;
                let obstacle = &scene.obstacles[object];
                let meeting = Meeting { robot, body, pose: &self.poses[index], object, obstacle };
                match &obstacle.primitive {
                    Some(primitive) => meeting.walk(simd, centre, reach, primitive, visitor),
                    None => meeting.walk_detail(simd, &self.centres[index], &reach.store(), scene, visitor),
                }
                if visitor.active() == 0 {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn two_bodies<S: Simd>(
        &self,
        simd: S,
        robot: &RobotModel,
        pair: &BodyPair,
        reach: f32,
        visitor: &mut impl Visitor<S>,
    ) {
        let pose = Pose::<Lanes<S>>::load(simd, &self.poses[pair.other])
            .relative(&Pose::load(simd, &self.poses[pair.mover]));
        let stored = pose.store();
        let whole = robot.bodies[pair.other].ball;
        for (group, others) in &pair.groups {
            let group = &robot.groups[*group];
            let centre = pose.apply(Vec3::broadcast(simd, &group.ball.centre));
            let radius = Lanes::broadcast(simd, group.ball.radius + reach);
            if near_ball(centre, radius, whole.centre, whole.radius) & visitor.active() == 0 {
                continue;
            }
            let radii = Lanes::load(simd, &group.radii) + Lanes::broadcast(simd, reach);
            for &other in others {
                let other = &robot.groups[other];
                let mut lanes =
                    near_ball(centre, radius, other.ball.centre, other.ball.radius) & visitor.active();
                if lanes.count_ones() >= CROWDED_LANES {
                    lanes &= groups_near(&pose, group, other, reach);
                }
                while let Some(lane) = take_lane(&mut lanes, visitor.active()) {
                    let centres =
                        Pose::broadcast(simd, &stored.lane(lane)).apply(Vec3::load(simd, &group.centres));
                    let spheres = near_ball(centres, radii, other.ball.centre, other.ball.radius);
                    let centres = centres.store();
                    for sphere in set_lanes(spheres) {
                        let offsets =
                            Vec3::broadcast(simd, &centres.lane(sphere)) - Vec3::load(simd, &other.centres);
                        let touching =
                            Lanes::load(simd, &other.radii) + Lanes::broadcast(simd, group.radii[sphere]);
                        if within(offsets.norm_squared(), touching + Lanes::broadcast(simd, reach)) != 0 {
                            visitor
                                .near_link(simd, NearLink { lane, group, sphere, other, offsets, touching });
                        }
                    }
                }
            }
        }
    }
}

/// The lanes in which any spheres of two groups are within `reach`. `pose` is of the first's body in the other's.
#[inline(always)]
fn groups_near<S: Simd>(pose: &Pose<Lanes<S>>, group: &Group, other: &Group, reach: f32) -> u32 {
    let (simd, mut lanes) = (pose.translation.x.token(), 0);
    for sphere in set_lanes(group.used) {
        let centre = pose.apply(Vec3::broadcast(simd, &group.centres.lane(sphere)));
        let radius = Lanes::broadcast(simd, group.radii[sphere] + reach);
        if near_ball(centre, radius, other.ball.centre, other.ball.radius) != 0 {
            for near in set_lanes(other.used) {
                lanes |= near_ball(centre, radius, other.centres.lane(near), other.radii[near]);
            }
        }
    }
    lanes
}

/// A body and an object whose boxes overlap.
#[derive(Clone, Copy)]
struct Meeting<'a> {
    robot: &'a RobotModel,
    body: &'a BodyCover,
    pose: &'a Pose<Block>,
    object: usize,
    obstacle: &'a Obstacle,
}

impl Meeting<'_> {
    /// Kept out of line, so that it does not slow the walk over primitives.
    #[cold]
    #[inline(never)]
    fn walk_detail<S: Simd>(
        self,
        simd: S,
        centre: &Vec3<Block>,
        reach: &Block,
        scene: &Scene,
        visitor: &mut impl Visitor<S>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (centre, reach) = (Vec3::load(simd, centre), Lanes::load(simd, reach));
                match scene.solids[self.object].detail() {
                    Some(Detail::Mesh(mesh)) => self.walk(simd, centre, reach, mesh, visitor),
                    Some(Detail::Cloud(cloud)) => self.walk(simd, centre, reach, &**cloud, visitor),
                    None => unreachable!("an obstacle is a primitive or has detail"),
                }
            },
        );
    }

    /// `centre` is that of the body's ball, in the world.
    #[inline(always)]
    fn walk<S: Simd>(
        self,
        simd: S,
        centre: Vec3<Lanes<S>>,
        reach: Lanes<S>,
        surface: &impl Surface,
        visitor: &mut impl Visitor<S>,
    ) {
        let Self { robot, body, object, obstacle, .. } = self;
        let from_world = Pose::broadcast(simd, &obstacle.from_world);
        let rounding = Lanes::broadcast(simd, obstacle.radius);
        let reach = reach + rounding;
        let centre = from_world.apply(centre);
        let near =
            surface.near(simd, centre, reach + Lanes::broadcast(simd, body.ball.radius), visitor.active());
        if near & visitor.active() == 0 {
            return;
        }
        let pose = from_world.compose(&Pose::load(simd, self.pose));
        let stored = pose.store();
        for group in &robot.groups[body.groups.clone()] {
            let centre = pose.apply(Vec3::broadcast(simd, &group.ball.centre));
            let mut lanes = surface.near(
                simd,
                centre,
                reach + Lanes::broadcast(simd, group.ball.radius),
                near & visitor.active(),
            );
            while let Some(lane) = take_lane(&mut lanes, visitor.active()) {
                let centres =
                    Pose::broadcast(simd, &stored.lane(lane)).apply(Vec3::load(simd, &group.centres));
                let touching = Lanes::load(simd, &group.radii) + rounding;
                visitor.near_object(simd, NearObject { lane, group, object, centres, touching }, surface);
            }
        }
    }
}

/// The lanes where a squared distance is less than the square of `limit`.
#[inline(always)]
pub(crate) fn within<S: Simd>(squared: Lanes<S>, limit: Lanes<S>) -> u32 {
    Lanes::bits(squared.less(limit * limit))
}

#[inline(always)]
pub(crate) fn near_ball<S: Simd>(
    centres: Vec3<Lanes<S>>,
    radii: Lanes<S>,
    centre: Vec3<f32>,
    radius: f32,
) -> u32 {
    let simd = radii.token();
    within((centres - Vec3::broadcast(simd, &centre)).norm_squared(), radii + Lanes::broadcast(simd, radius))
}

/// Removes and returns the lowest of `lanes` that is still active.
#[inline(always)]
fn take_lane(lanes: &mut u32, active: u32) -> Option<usize> {
    *lanes &= active;
    let lane = set_lanes(*lanes).next()?;
    *lanes &= *lanes - 1;
    Some(lane)
}

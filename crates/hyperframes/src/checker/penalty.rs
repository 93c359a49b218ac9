//! A smooth cost for coming too near, with its gradient, for optimizers.

use kin::Wrench;
use lanes::{Block, LANES, Lanes, Ordered, Pose, Real, Simd, Vec3, dispatch, set_lanes};

use super::{Checker, Pair, Rules};
use crate::error::usable_reach;
use crate::focus::Focus;
use crate::formulas;
use crate::obstacle::Surface;
use crate::robot::BodyPair;
use crate::traverse::{NearLink, NearObject, Visitor};

/// A group, one of its spheres (or all), and an object or another group.
type Key = (u32, u32, u32);
const ALL_SPHERES: u32 = u32::MAX;

/// The cost Σ depth², over spheres, where depth is how far a sphere comes within its margin plus a cushion.
///
/// An end of a motion cannot be moved, so the depths that are there can be forgiven near it.
#[derive(Clone, Debug)]
pub struct Penalty {
    /// The distance beyond the margin at which the cost begins, in metres.
    cushion: f32,
    pub(crate) focus: Focus,
    /// For the start and the goal, the spheres' depths there.
    forgiven: Vec<(Key, [Block; 2])>,
    pushes: Vec<Push>,
    wrenches: Vec<Wrench<Block>>,
}

impl Penalty {
    /// Links may be near each other by design, so their cushion is this share of the scene's.
    pub const OWN_CUSHION: f32 = 0.5;

    /// A cost that begins `cushion` metres beyond the margins.
    pub fn new(cushion: f64) -> Self {
        Self {
            cushion: usable_reach(cushion) as f32,
            focus: Focus::All,
            forgiven: Vec::new(),
            pushes: Vec::new(),
            wrenches: Vec::new(),
        }
    }

    /// Notes the depths at a motion's start and goal, for [`Self::evaluate`] to forgive.
    pub fn forgive(&mut self, checker: &mut Checker, ends: [&[f64]; 2]) {
        self.forgiven.clear();
        checker.set_all_lanes(ends[0]);
        for (block, &value) in checker.placed.joints.iter_mut().zip(ends[1]) {
            block[1] = value as f32;
        }
        self.walk(checker, 0b11, None, &mut []);
    }

    /// The cost of each of `lanes` of [`Checker::joints_mut`], in m². Writes its gradient by each joint.
    /// A configuration that cannot be placed has an infinite cost.
    ///
    /// `shares` says for each lane how much, from 0 to 1, of the depths at the start and the goal to forgive.
    pub fn evaluate(
        &mut self,
        checker: &mut Checker,
        lanes: u32,
        shares: &[Block; 2],
        gradient: &mut [Block],
    ) -> Block {
        self.walk(checker, lanes, Some(shares), gradient)
    }

    fn walk(
        &mut self,
        checker: &mut Checker,
        lanes: u32,
        shares: Option<&[Block; 2]>,
        gradient: &mut [Block],
    ) -> Block {
        let Checker { robot, scene, rules, placed, .. } = checker;
        self.wrenches.resize(robot.bodies.len(), Wrench::default());
        self.pushes.clear();
        let mut pusher = Pusher {
            lanes,
            excess: robot.excess as f32,
            rules,
            penalty: self,
            shares,
            costs: Block::default(),
        };
        dispatch!(simd => {
            for lane in set_lanes(lanes & !placed.usable_lanes(simd, robot)).take_while(|&lane| lane < LANES) {
                pusher.lanes &= !(1 << lane);
                pusher.costs[lane] = f32::INFINITY;
            }
            placed.traverse(simd, robot, scene, &mut pusher);
            let Penalty { pushes, wrenches, .. } = &mut *pusher.penalty;
            if pushes.is_empty() {
                gradient.fill(Block::default());
            } else {
                wrenches.fill(Wrench::default());
                for push in pushes {
                    push.apply(&placed.poses, scene, wrenches);
                }
                robot.tree.joint_forces::<Lanes<_>>(simd, &placed.poses, wrenches, gradient);
            }
        });
        pusher.costs
    }
}

/// The gradient of one group's cost in one configuration, as a force and a moment in the frame of what it is near.
#[derive(Clone, Debug)]
struct Push {
    lane: usize,
    body: usize,
    from: Source,
    force: Vec3<f32>,
    moment: Vec3<f32>,
}

#[derive(Clone, Debug)]
enum Source {
    Object(usize),
    Body(usize),
}

impl Push {
    #[inline(always)]
    fn new(lane: usize, body: usize, from: Source) -> Self {
        Self { lane, body, from, force: Vec3::default(), moment: Vec3::default() }
    }

    #[inline(always)]
    fn apply(&self, poses: &[Pose<Block>], scene: &crate::Scene, wrenches: &mut [Wrench<Block>]) {
        let (frame, other) = match self.from {
            Source::Object(object) => (scene.obstacles[object].to_world, 0),
            Source::Body(body) => (poses[body].lane(self.lane), body),
        };
        let [force, moment] = formulas::in_parent(&frame.widen(), [self.force.widen(), self.moment.widen()]);
        for (body, sign) in [(self.body, 1.0), (other, -1.0)] {
            let wrench = &mut wrenches[body];
            for (sum, part) in [(&mut wrench.force, force), (&mut wrench.moment, moment)] {
                let before = sum.lane(self.lane).widen();
                sum.set_lane(self.lane, part.mul_add(sign, before).narrow());
            }
        }
    }
}

struct Pusher<'a> {
    lanes: u32,
    /// The cover's.
    excess: f32,
    rules: &'a Rules<'a>,
    penalty: &'a mut Penalty,
    /// Absent while the depths at the ends are being noted, in lanes 0 and 1.
    shares: Option<&'a [Block; 2]>,
    costs: Block,
}

impl Pusher<'_> {
    fn own_reach(&self, margin: f64) -> f32 {
        margin as f32 + Penalty::OWN_CUSHION * self.penalty.cushion
    }

    /// Adds the cost of spheres at `centres`, which get out of `depths` along `normals`.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        key: Key,
        mut push: Push,
        depths: Lanes<S>,
        centres: Vec3<Lanes<S>>,
        normals: Vec3<Lanes<S>>,
    ) {
        let simd = depths.token();
        let zero = Lanes::splat(simd, 0.0);
        let known = self.penalty.forgiven.iter().position(|(known, _)| *known == key);
        let Some(shares) = self.shares else {
            let forgiven = &mut self.penalty.forgiven;
            let index = known.unwrap_or_else(|| {
                forgiven.push((key, Default::default()));
                forgiven.len() - 1
            });
            forgiven[index].1[push.lane] = depths.max(zero).store();
            return;
        };
        let mut depths = depths;
        if let Some(index) = known {
            let [start, goal] = &self.penalty.forgiven[index].1;
            let start = Lanes::load(simd, start) * Lanes::broadcast(simd, shares[0][push.lane]);
            depths -= start.max(Lanes::load(simd, goal) * Lanes::broadcast(simd, shares[1][push.lane]));
        }
        if Lanes::bits(zero.less(depths)) == 0 {
            return;
        }
        let (costs, [forces, moments]) = formulas::push(depths, centres, normals);
        self.costs[push.lane] += costs.sum();
        push.force = forces.map(
            #[inline(always)]
            |part| part.sum(),
        );
        push.moment = moments.map(
            #[inline(always)]
            |part| part.sum(),
        );
        self.penalty.pushes.push(push);
    }
}

impl<S: Simd> Visitor<S> for Pusher<'_> {
    #[inline(always)]
    fn active(&self) -> u32 {
        self.lanes
    }

    #[inline(always)]
    fn focus(&self) -> Focus {
        self.penalty.focus
    }

    #[inline(always)]
    fn scene_reach(&mut self, simd: S, body: usize, _: &Pose<Lanes<S>>, _: Vec3<Lanes<S>>) -> Lanes<S> {
        Lanes::broadcast(simd, self.rules.widest(body) + self.penalty.cushion)
    }

    #[inline(always)]
    fn pair_reach(&mut self, pair: &BodyPair) -> f32 {
        self.own_reach(pair.margin)
    }

    #[inline(always)]
    fn rough_reach(&mut self, simd: S, pair: &BodyPair) -> Lanes<S> {
        Lanes::broadcast(simd, self.own_reach(pair.margin))
    }

    #[inline(always)]
    fn near_object(&mut self, simd: S, near: NearObject<S>, surface: &impl Surface) {
        let free = near.touching
            + Lanes::broadcast(
                simd,
                self.rules.to_object(near.group, near.object) as f32 + self.penalty.cushion,
            );
        let Some((distances, normals)) = surface.signed_distance(simd, near.centres, free, self.excess)
        else {
            return;
        };
        if self.rules.may_touch(Pair::Object(near.group.link, near.object)) {
            return;
        }
        let key = (near.group.index as u32, ALL_SPHERES, near.object as u32);
        let push = Push::new(near.lane, near.group.body, Source::Object(near.object));
        self.push(key, push, free - distances, near.centres, normals);
    }

    #[inline(always)]
    fn near_link(&mut self, simd: S, near: NearLink<S>) {
        if self.rules.may_touch(Pair::Links(near.group.link, near.other.link)) {
            return;
        }
        let (distances, normals) = formulas::separation(near.offsets);
        let depths = near.touching + Lanes::broadcast(simd, self.own_reach(near.margin())) - distances;
        let key = (near.group.index as u32, near.sphere as u32, near.other.index as u32);
        let push = Push::new(near.lane, near.group.body, Source::Body(near.other.body));
        // A force along the line of centres has the same moment at either centre.
        self.push(key, push, depths, Vec3::load(simd, &near.other.centres), normals);
    }
}

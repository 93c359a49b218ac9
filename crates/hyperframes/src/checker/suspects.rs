//! The pairs of solids that the spheres could not clear, and their exact poses.

use lanes::{Block, Pose, Vec3, set_lanes};
use solids::Bounds;

use super::{Pair, Rules, Violation};
use crate::boxes;
use crate::exact::{self, Couple, Solid};
use crate::motion::Motion;
use crate::robot::{Group, RobotModel};
use crate::scene::Scene;

/// What a robot's solid is near.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Other {
    Object(usize),
    Solid(usize),
}

/// Two solids. The first is the robot's, and is placed in the frame of the other.
pub(super) type Solids = (usize, Other);

#[derive(Clone, Copy, Debug)]
pub(super) struct Suspect {
    pub(super) solids: Solids,
    /// The configurations in which they are near.
    pub(super) lanes: u32,
    /// The least gap between their spheres, in metres.
    pub(super) gap: f32,
}

#[derive(Default)]
pub(super) struct Suspects(pub(super) Vec<Suspect>);

impl Suspects {
    fn add(&mut self, solids: Solids, lane: usize, gap: f32) {
        // The walk finishes with one pair before it moves on, so a match is nearly always recent.
        match self.0.iter_mut().rev().take(64).find(|suspect| suspect.solids == solids) {
            Some(suspect) => (suspect.lanes, suspect.gap) = (suspect.lanes | 1 << lane, suspect.gap.min(gap)),
            None => self.0.push(Suspect { solids, lanes: 1 << lane, gap }),
        }
    }
}

/// What the lanes of a gap measure.
#[derive(Clone, Copy)]
pub(super) enum Measured<'a> {
    /// Each sphere of a group, against an object.
    Object(&'a Group, usize),
    /// One sphere of a group, against each sphere of another.
    Link(&'a Group, usize, &'a Group),
}

impl Measured<'_> {
    pub(super) fn pair(self) -> Pair {
        match self {
            Self::Object(group, object) => Pair::Object(group.link, object),
            Self::Link(group, _, other) => Pair::Links(group.link, other.link),
        }
    }

    /// About how much more than the gap the true distance may be.
    pub(super) fn excess(self, scene: &Scene) -> f32 {
        match self {
            Self::Object(group, object) => group.excess + scene.obstacles[object].pad,
            Self::Link(group, _, other) => group.excess + other.excess,
        }
    }

    /// Adds the solids that some of the gaps concern to the suspects in configuration `lane`.
    #[inline]
    pub(super) fn accuse(self, suspects: &mut Suspects, lane: usize, spheres: u32, gaps: &Block) {
        let (Self::Object(in_lanes, _) | Self::Link(_, _, in_lanes)) = self;
        let mut each = set_lanes(spheres).map(|sphere| (in_lanes.owners[sphere], gaps[sphere])).peekable();
        while let Some((mut owners, mut gap)) = each.next() {
            // Neighbouring spheres mostly cover the same solids.
            while let Some((_, next)) = each.next_if(|&(next, _)| owners.absorb(next)) {
                gap = gap.min(next);
            }
            for solid in owners.iter() {
                match self {
                    Self::Object(_, object) => suspects.add((solid, Other::Object(object)), lane, gap),
                    Self::Link(group, sphere, _) => {
                        group.owners[sphere]
                            .iter()
                            .for_each(|first| suspects.add((first, Other::Solid(solid)), lane, gap));
                    }
                }
            }
        }
    }
}

/// The robot in one configuration, in `f64`.
pub(super) struct Exact<'a> {
    robot: &'a RobotModel,
    scene: &'a Scene,
    pub(super) has_meshes: bool,
    pub(super) joints: Vec<f64>,
    pub(super) poses: Vec<Pose<f64>>,
}

impl<'a> Exact<'a> {
    pub(super) fn new(robot: &'a RobotModel, scene: &'a Scene) -> Self {
        Self {
            robot,
            scene,
            has_meshes: robot
                .solids
                .iter()
                .map(|link| &link.solid)
                .chain(&scene.solids)
                .any(|solid| solid.mesh.is_some()),
            joints: vec![0.0; robot.tree.dof()],
            poses: vec![Pose::default(); robot.bodies.len()],
        }
    }

    /// Sets `self.joints` to a motion's at `time`.
    #[inline]
    pub(super) fn follow(&mut self, motion: &impl Motion, time: f64) -> Result<(), Violation> {
        motion.position(time, &mut self.joints);
        if self.robot.can_place(&self.joints) { Ok(()) } else { Err(Violation::Unbounded) }
    }

    /// Places the bodies at `self.joints`.
    pub(super) fn place(&mut self) {
        self.robot.tree.forward::<f64>((), &self.joints, &mut self.poses);
    }

    pub(super) fn pair(&self, (solid, other): Solids) -> Pair {
        let link = self.robot.solids[solid].link;
        match other {
            Other::Object(object) => Pair::Object(link, object),
            Other::Solid(other) => Pair::Links(link, self.robot.solids[other].link),
        }
    }

    /// Every two solids that make up a pair.
    pub(super) fn solids_of(&self, pair: Pair) -> impl Iterator<Item = Solids> + use<> {
        let of_link = |link: usize| self.robot.links[link].solids.clone();
        let (first, second, other): (_, _, fn(usize) -> Other) = match pair {
            Pair::Object(link, object) => (of_link(link), object..object + 1, Other::Object),
            Pair::Links(first, second) => (of_link(first), of_link(second), Other::Solid),
            Pair::Unplaced => (0..0, 0..0, Other::Solid),
        };
        first.flat_map(move |solid| second.clone().map(move |index| (solid, other(index))))
    }

    pub(super) fn couple(&self, (solid, other): Solids) -> Couple<'a> {
        let other = match other {
            Other::Object(object) => &self.scene.solids[object],
            Other::Solid(other) => &self.robot.solids[other].solid,
        };
        Couple::whole(&self.robot.solids[solid].solid, other)
    }

    /// The first solid's pose in the other's frame, given the poses of the bodies.
    pub(super) fn relative(&self, bodies: &[Pose<f64>], (solid, other): Solids) -> Pose<f64> {
        let in_world = |solid: usize| {
            bodies[self.robot.solids[solid].body].compose(&self.robot.solids[solid].solid.pose)
        };
        match other {
            Other::Object(object) => self.scene.solids[object].pose.relative(&in_world(solid)),
            Other::Solid(other) => in_world(other).relative(&in_world(solid)),
        }
    }

    pub(super) fn distance(&self, solids: Solids, goal: exact::Goal) -> f64 {
        exact::distance(self.couple(solids), &self.relative(&self.poses, solids), goal)
    }

    pub(super) fn is_nested(&self, solids: Solids) -> bool {
        let couple = self.couple(solids);
        let centre = |body: usize, solid: &Solid| self.poses[body].apply(solid.pose.apply(solid.centre));
        let other_body = if let Other::Solid(other) = solids.1 { self.robot.solids[other].body } else { 0 };
        let offset =
            centre(self.robot.solids[solids.0].body, couple.mover) - centre(other_body, couple.other);
        offset.norm_squared() <= (couple.mover.extent + couple.other.extent).powi(2)
            && exact::nested(couple, &self.relative(&self.poses, solids))
    }

    /// Every checked pair of solids of which one lies inside the other's mesh. Their surfaces need not
    /// be near, so no distance query finds them.
    pub(super) fn all_nested(&self, rules: &Rules) -> impl Iterator<Item = Solids> {
        let moving =
            self.robot.solids.iter().enumerate().filter(|(_, link)| self.has_meshes && link.body > 0);
        let with_objects = moving.flat_map(|(solid, link)| {
            let Solid { pose, centre, extent, mesh, .. } = &link.solid;
            let centre = self.poses[link.body].apply(pose.apply(*centre));
            let corners = boxes::outward(Bounds::about(centre, Vec3::repeat(*extent)));
            let near = self.scene.overlapping(corners);
            let nestable = near.filter(|&object| mesh.is_some() || self.scene.solids[object].mesh.is_some());
            nestable.map(move |object| (solid, Other::Object(object)))
        });
        let with_links =
            self.robot.pairs.iter().flat_map(|pair| &pair.nestable).map(|&(a, b)| (a, Other::Solid(b)));
        with_objects
            .chain(with_links)
            .filter(|&solids| self.is_nested(solids) && !rules.may_touch(self.pair(solids)))
    }

    pub(super) fn overlap_depth(&self, solids: Solids) -> f64 {
        exact::overlap_depth(self.couple(solids), &self.relative(&self.poses, solids))
    }
}

//! Quick verdicts on sixteen configurations, for search. They prove nothing.

use lanes::{Block, Lanes, Ordered, Pose, Real, Simd, Vec3, dispatch, set_lanes};
use search::Wanted;

use super::suspects::{Measured, Suspects};
use super::{Checker, Pair, Rules};
use crate::error::usable_reach;
use crate::exact::Goal;
use crate::focus::Focus;
use crate::obstacle::Surface;
use crate::robot::BodyPair;
use crate::scene::Scene;
use crate::traverse::{NearLink, NearObject, Visitor, within};

/// The lanes that still matter once `lane` is found to collide.
#[inline(always)]
fn after_hit(wanted: Wanted, active: u32, lane: usize) -> u32 {
    match wanted {
        Wanted::Each => active & !(1 << lane),
        Wanted::Prefix => active & ((1 << lane) - 1),
        Wanted::All => 0,
    }
}

/// A pair whose spheres are too near at an end of the motion, so that its solids must decide.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tight {
    pub(super) pair: Pair,
    /// The distance between the solids that counts as free, in metres.
    pub(super) keep: f32,
    /// A gap between the spheres that is less than this is a collision, without asking the solids.
    pub(super) hopeless: f32,
}

#[derive(Default)]
pub(super) struct Settings {
    pub(super) slack: f32,
    ask_solids: bool,
    ignore_margins: bool,
    pub(super) tight: Vec<Tight>,
}

impl Settings {
    fn keep(&self, rules: &Rules, pair: Pair) -> (f32, Option<&Tight>) {
        let tight = self.tight.iter().find(|tight| tight.pair == pair);
        let margin = if self.ignore_margins { 0.0 } else { rules.full_margin(pair) as f32 };
        (tight.map_or(margin + self.slack, |tight| tight.keep), tight)
    }
}

/// Lists every pair of solids whose spheres are within `margin_factor` margins plus `beyond`.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    pub(super) margin_factor: f32,
    pub(super) beyond: f32,
}

struct Screen<'a> {
    active: u32,
    focus: Focus,
    wanted: Wanted,
    scene: &'a Scene,
    rules: &'a Rules<'a>,
    settings: &'a Settings,
    look: Survey,
    /// The reach between the scene and the body being walked.
    body_reach: f32,
    /// Whether near spheres are only listed, and rule out no lane.
    listing: bool,
    suspects: &'a mut Suspects,
}

impl Screen<'_> {
    #[inline(always)]
    fn reach(&self, margin: f64) -> f32 {
        margin as f32 * self.look.margin_factor + self.look.beyond
    }

    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        lane: usize,
        measured: Measured,
        squared: Lanes<S>,
        touching: Lanes<S>,
        reach: f32,
    ) {
        let spheres = within(squared, touching + Lanes::broadcast(squared.token(), reach));
        if spheres == 0 || self.rules.may_touch(measured.pair()) {
            return;
        }
        if self.listing || self.settings.ask_solids || !self.settings.tight.is_empty() {
            let gaps = squared.sqrt() - touching;
            if !self.is_hopeless(lane, measured, spheres, &gaps.store(), gaps.least()) {
                return;
            }
        }
        self.active = after_hit(self.wanted, self.active, lane);
    }

    /// The gap between spheres that counts as free, and the one below which they mean a collision.
    #[inline]
    fn thresholds(&self, measured: Measured) -> (f32, f32) {
        if self.listing {
            return (f32::INFINITY, f32::NEG_INFINITY);
        }
        let (keep, tight) = self.settings.keep(self.rules, measured.pair());
        let doubt =
            if tight.is_some() || self.settings.ask_solids { measured.excess(self.scene) } else { 0.0 };
        (keep, (keep - doubt).min(tight.filter(|_| doubt > 0.0).map_or(keep, |tight| tight.hopeless)))
    }

    /// Whether near spheres mean a collision. If only the solids can tell, they become suspects.
    fn is_hopeless(
        &mut self,
        lane: usize,
        measured: Measured,
        spheres: u32,
        gaps: &Block,
        least: f32,
    ) -> bool {
        let (keep, hopeless) = self.thresholds(measured);
        if least < hopeless {
            return true;
        }
        let doubtful =
            set_lanes(spheres).fold(0, |bits, sphere| bits | u32::from(gaps[sphere] < keep) << sphere);
        measured.accuse(self.suspects, lane, doubtful, gaps);
        false
    }
}

impl<S: Simd> Visitor<S> for Screen<'_> {
    #[inline(always)]
    fn active(&self) -> u32 {
        self.active
    }

    #[inline(always)]
    fn focus(&self) -> Focus {
        self.focus
    }

    #[inline(always)]
    fn scene_reach(&mut self, simd: S, body: usize, _: &Pose<Lanes<S>>, _: Vec3<Lanes<S>>) -> Lanes<S> {
        self.body_reach = self.reach(self.rules.widest(body).into());
        Lanes::broadcast(simd, self.body_reach)
    }

    #[inline(always)]
    fn pair_reach(&mut self, pair: &BodyPair) -> f32 {
        self.reach(pair.margin)
    }

    #[inline(always)]
    fn rough_reach(&mut self, simd: S, pair: &BodyPair) -> Lanes<S> {
        Lanes::broadcast(simd, self.reach(pair.margin))
    }

    #[inline(always)]
    fn near_object(&mut self, simd: S, near: NearObject<S>, surface: &impl Surface) {
        let (measured, widest) = (Measured::Object(near.group, near.object), self.body_reach);
        let limits = near.touching + Lanes::broadcast(simd, widest);
        let squared =
            surface.squared_distance(simd, near.centres, limits, || widest - self.thresholds(measured).1);
        // Most spheres are clear by the widest margin, which saves looking up their own.
        if within(squared, limits) != 0 {
            let reach = self.reach(self.rules.to_object(near.group, near.object));
            self.measure(near.lane, measured, squared, near.touching, reach);
        }
    }

    #[inline(always)]
    fn near_link(&mut self, _: S, near: NearLink<S>) {
        let measured = Measured::Link(near.group, near.sphere, near.other);
        self.measure(
            near.lane,
            measured,
            near.offsets.norm_squared(),
            near.touching,
            self.reach(near.margin()),
        );
    }
}

impl Checker<'_> {
    /// Makes [`Self::free_lanes`] keep this much more than the margins, in metres, so that what lies
    /// between its samples is likelier to be free too. Set it before [`Self::admit_end`].
    pub fn set_slack(&mut self, slack: f64) {
        self.screening.slack = usable_reach(slack) as f32;
    }

    /// Makes [`Self::free_lanes`] ask the solids wherever the spheres only just meet. That is slower,
    /// and opens the passages that the cover's excess closes.
    pub fn set_ask_solids(&mut self, ask: bool) {
        self.screening.ask_solids = ask;
    }

    /// Makes [`Self::free_lanes`] treat every margin as zero.
    pub fn set_ignore_margins(&mut self, ignore: bool) {
        self.screening.ignore_margins = ignore;
    }

    /// Which of `lanes` (a bit for each) hold a free configuration in [`Self::joints_mut`].
    /// One that cannot be placed is not free.
    pub fn free_lanes(&mut self, lanes: u32, wanted: Wanted) -> u32 {
        self.free_lanes_in(Focus::All, lanes, wanted)
    }

    pub(crate) fn free_lanes_in(&mut self, focus: Focus, lanes: u32, wanted: Wanted) -> u32 {
        let mut free = self.screen_in(focus, lanes, wanted, None);
        if free == 0 || self.suspects.0.is_empty() {
            return free;
        }
        let doubtful = self.suspects.0.iter().fold(0, |lanes, suspect| lanes | suspect.lanes);
        for lane in set_lanes(doubtful & free) {
            if free & 1 << lane == 0 {
                continue;
            }
            for (pose, placed) in self.exact.poses.iter_mut().zip(&self.placed.poses) {
                *pose = placed.lane(lane).widen();
            }
            let hit =
                self.suspects.0.iter().filter(|suspect| suspect.lanes & 1 << lane != 0).any(|suspect| {
                    let keep = f64::from(self.screening.keep(&self.rules, self.exact.pair(suspect.solids)).0);
                    let keep = keep.max(super::TOUCHING);
                    self.exact.distance(suspect.solids, Goal::side_of(keep)) < keep
                        || self.exact.is_nested(suspect.solids)
                });
            if hit {
                free = after_hit(wanted, free, lane);
            }
        }
        free
    }

    /// Walks the spheres, leaving what they cannot decide in `self.suspects`.
    pub(super) fn screen(&mut self, lanes: u32, wanted: Wanted, survey: Option<Survey>) -> u32 {
        self.screen_in(Focus::All, lanes, wanted, survey)
    }

    pub(super) fn screen_in(
        &mut self,
        focus: Focus,
        lanes: u32,
        wanted: Wanted,
        survey: Option<Survey>,
    ) -> u32 {
        self.suspects.0.clear();
        let mut screen = Screen {
            active: lanes,
            focus,
            wanted,
            scene: self.scene,
            rules: &self.rules,
            settings: &self.screening,
            look: survey.unwrap_or(Survey {
                margin_factor: if self.screening.ignore_margins { 0.0 } else { 1.0 },
                beyond: self.screening.slack,
            }),
            body_reach: 0.0,
            listing: survey.is_some(),
            suspects: &mut self.suspects,
        };
        dispatch!(simd => {
            for lane in set_lanes(lanes & !self.placed.usable_lanes(simd, self.robot)) {
                screen.active = after_hit(wanted, screen.active, lane);
            }
            self.placed.traverse(simd, self.robot, self.scene, &mut screen);
        });
        screen.active
    }
}

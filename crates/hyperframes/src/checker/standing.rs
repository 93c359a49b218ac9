//! Exact queries about one configuration.

use search::Wanted;

use super::screen::{Survey, Tight};
use super::suspects::Solids;
use super::{Checker, Pair, Proximity, Relaxed, TOUCHING};
use crate::error::usable_reach;
use crate::exact::Goal;
use crate::focus::Focus;

/// An end this near is in contact: half its distance could not be proven.
const CONTACT: f64 = 2.0 * TOUCHING;

/// A pair's exact distance, and the gap between its spheres.
struct Near {
    solids: Solids,
    pair: Pair,
    distance: f64,
    sphere_gap: f32,
}

impl Checker<'_> {
    /// The pairs that are nearer than `distance` at `q`, nearest first, measured on the solids.
    pub fn within(&mut self, q: &[f64], distance: f64) -> Vec<Proximity> {
        self.within_focus(Focus::All, q, distance)
    }

    /// Of the pairs that are [`within`](Self::within) `distance`, the nearest link and object.
    pub fn nearest_object(&mut self, q: &[f64], distance: f64) -> Option<Proximity> {
        self.within_focus(Focus::Scene(None), q, distance)
            .into_iter()
            .find(|near| !matches!(near.pair, Pair::Links(..)))
    }

    /// Of those pairs, the nearest two links.
    pub fn nearest_links(&mut self, q: &[f64], distance: f64) -> Option<Proximity> {
        self.within_focus(Focus::Links, q, distance)
            .into_iter()
            .find(|near| !matches!(near.pair, Pair::Object(..)))
    }

    /// Solids that are inside one another are listed whatever the focus.
    fn within_focus(&mut self, focus: Focus, q: &[f64], distance: f64) -> Vec<Proximity> {
        if !self.robot.can_place(q) {
            return vec![Proximity::UNPLACED];
        }
        let distance = usable_reach(distance).max(CONTACT);
        let mut near = self.survey(focus, q, Survey { margin_factor: 0.0, beyond: distance as f32 });
        near.retain(|near| near.distance < distance);
        let mut near: Vec<_> = near.iter().map(|near| self.proximity(near)).collect();
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        near
    }

    /// The pairs that touch at `q`, deepest first.
    pub fn contacts(&mut self, q: &[f64]) -> Vec<Proximity> {
        self.within(q, 0.0)
    }

    /// Prepares for a motion that starts or ends at `q`, or returns the deepest contact there.
    ///
    /// With `relax`, a pair that has less than twice its margin at `q` must from now on keep half of
    /// what it has. Without, a pair within its margin counts as a contact.
    /// Where spheres meet at `q` although the solids do not, [`Self::free_lanes`] asks the solids.
    pub fn admit_end(&mut self, q: &[f64], relax: bool) -> Result<(), Proximity> {
        if !self.robot.can_place(q) {
            return Err(Proximity::UNPLACED);
        }
        let slack = self.screening.slack;
        let near =
            self.survey(Focus::All, q, Survey { margin_factor: 2.0, beyond: 2.0 * slack + CONTACT as f32 });
        let least = |pair| if relax { CONTACT } else { self.rules.margin(pair) + TOUCHING };
        let contacts =
            near.iter().filter(|near| near.distance < least(near.pair)).map(|near| self.proximity(near));
        if let Some(deepest) = contacts.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            return Err(deepest);
        }
        for Near { pair, distance, sphere_gap, .. } in near {
            let full = self.rules.full_margin(pair);
            if relax && distance < 2.0 * full && distance / 2.0 < self.rules.margin(pair) {
                self.rules.relaxed.retain(|relaxed| relaxed.pair != pair);
                self.rules.relaxed.push(Relaxed { pair, margin: distance / 2.0 });
            }
            let margin = self.rules.margin(pair);
            let keep = (margin + f64::from(slack).min((distance - margin) / 2.0)) as f32;
            if sphere_gap.min(keep) < full as f32 + slack {
                let hopeless = sphere_gap - (distance as f32 - keep);
                match self.screening.tight.iter_mut().find(|tight| tight.pair == pair) {
                    Some(tight) => {
                        (tight.keep, tight.hopeless) = (tight.keep.min(keep), tight.hopeless.min(hopeless))
                    }
                    None => self.screening.tight.push(Tight { pair, keep, hopeless }),
                }
            }
        }
        Ok(())
    }

    /// Undoes every [`Self::admit_end`].
    pub fn forget_ends(&mut self) {
        self.rules.relaxed.clear();
        self.screening.tight.clear();
    }

    /// Whether two links touch, or would if they were `distance` nearer, where they were last placed exactly.
    pub(crate) fn are_within(&self, (first, second): (usize, usize), distance: f64) -> bool {
        let reach = distance + CONTACT;
        self.exact.solids_of(Pair::Links(first, second)).any(|solids| {
            self.exact.distance(solids, Goal::side_of(reach)) < reach || self.exact.is_nested(solids)
        })
    }

    pub(crate) fn place_exactly(&mut self, q: &[f64]) {
        self.exact.joints.iter_mut().zip(q).for_each(|(joint, &value)| *joint = value);
        self.exact.place();
    }

    fn proximity(&self, near: &Near) -> Proximity {
        let distance =
            if near.distance < CONTACT { -self.exact.overlap_depth(near.solids) } else { near.distance };
        Proximity { pair: near.pair, distance }
    }

    /// The pairs whose spheres are near at `q`, each once. Distances beyond the survey's are cut to it.
    fn survey(&mut self, focus: Focus, q: &[f64], survey: Survey) -> Vec<Near> {
        self.set_all_lanes(q);
        let positions: Vec<_> = q.iter().map(|value| value.abs()).collect();
        let pad = self.rounding_pad(&positions) as f32;
        self.screen_in(focus, 1, Wanted::Each, Some(Survey { beyond: survey.beyond + 2.0 * pad, ..survey }));
        self.place_exactly(q);
        let measured = self.suspects.0.iter().map(|suspect| {
            let pair = self.exact.pair(suspect.solids);
            let above = self.rules.full_margin(pair) * f64::from(survey.margin_factor)
                + f64::from(survey.beyond.next_up());
            let distance = self.exact.distance(suspect.solids, Goal { above, below: CONTACT });
            Near { solids: suspect.solids, pair, distance, sphere_gap: suspect.gap }
        });
        let nested = self.exact.all_nested(&self.rules).map(|solids| Near {
            solids,
            pair: self.exact.pair(solids),
            distance: 0.0,
            sphere_gap: 0.0,
        });
        let mut near: Vec<_> = measured.chain(nested).collect();
        near.sort_by(|a, b| a.pair.cmp(&b.pair).then(a.distance.total_cmp(&b.distance)));
        near.dedup_by(|later, first| {
            let same = later.pair == first.pair;
            if same {
                first.sphere_gap = first.sphere_gap.min(later.sphere_gap);
            }
            same
        });
        near
    }

    /// A bound on the error of any sphere's place in `f32`, while joints stay within `±positions`.
    pub(super) fn rounding_pad(&self, positions: &[f64]) -> f64 {
        self.robot
            .bodies
            .iter()
            .map(|body| body.chain.rounding_pad(positions, self.robot.span))
            .fold(0.0, f64::max)
    }
}

//! Exact verdicts on many configurations, and the distance from one to the scene.

use lanes::{Block, LANES, set_lanes};
use search::Wanted;

use super::screen::Survey;
use super::suspects::Other;
use super::{Checker, Clearance, TOUCHING};
use crate::exact::Goal;
use crate::focus::Focus;

/// How far the scene is looked for at first, in metres, and by how much that grows.
const FIRST_REACH: f64 = 0.05;
const GROWTH: f64 = 3.0;

impl Checker<'_> {
    /// For each row of `states`, whether no two solids touch, and with `margins` whether each pair also keeps
    /// its margin. The solids decide wherever the spheres cannot. A row that cannot be placed is not clear.
    pub fn are_clear(&mut self, states: &[f64], margins: bool) -> Vec<bool> {
        let dof = self.robot.tree().dof().max(1);
        let (mut verdicts, mut rows) = (Vec::with_capacity(states.len() / dof), Vec::with_capacity(LANES));
        for run in states.chunks(dof * LANES) {
            rows.clear();
            rows.extend(run.chunks(dof));
            let usable = (0..rows.len()).filter(|&lane| self.robot.can_place(rows[lane]));
            let clear = self.clear_lanes(&rows, usable.fold(0, |lanes, lane| lanes | 1 << lane), margins);
            verdicts.extend((0..rows.len()).map(|lane| clear & 1 << lane != 0));
        }
        verdicts
    }

    fn clear_lanes(&mut self, rows: &[&[f64]], lanes: u32, margins: bool) -> u32 {
        let mut largest = vec![0.0_f64; self.placed.joints.len()];
        for (joint, block) in self.placed.joints.iter_mut().enumerate() {
            *block = Block::splat(0.0);
            for lane in set_lanes(lanes) {
                block[lane] = rows[lane][joint] as f32;
                largest[joint] = largest[joint].max(rows[lane][joint].abs());
            }
        }
        let beyond = 2.0 * (self.rounding_pad(&largest) + 2.0 * TOUCHING) as f32;
        let mut clear =
            self.screen(lanes, Wanted::Each, Some(Survey { margin_factor: margins.into(), beyond }));
        self.suspects.0.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        // A solid inside a mesh may be near none of its surface, so the spheres do not report it.
        let all = if self.exact.has_meshes { clear } else { 0 };
        let doubtful = self.suspects.0.iter().fold(all, |lanes, suspect| lanes | suspect.lanes);
        for lane in set_lanes(doubtful & clear) {
            self.place_exactly(rows[lane]);
            let mut suspects = self.suspects.0.iter().filter(|suspect| suspect.lanes & 1 << lane != 0);
            let is_too_near = suspects.any(|suspect| {
                let margin =
                    if margins { self.rules.full_margin(self.exact.pair(suspect.solids)) } else { 0.0 };
                let keep = margin.max(TOUCHING) + TOUCHING;
                self.exact.distance(suspect.solids, Goal::side_of(keep)) < keep
            });
            if is_too_near || self.exact.all_nested(&self.rules).next().is_some() {
                clear &= !(1 << lane);
            }
        }
        clear
    }

    /// The distance between the moving links and the scene at `q`, in metres, measured on the solids. It is 0
    /// where they touch or `q` cannot be placed, and infinite if there is nothing to hit.
    pub fn scene_distance(&mut self, q: &[f64]) -> f64 {
        if !self.robot.can_place(q) {
            return 0.0;
        }
        self.set_all_lanes(q);
        self.place_exactly(q);
        if self.exact.all_nested(&self.rules).any(|solids| matches!(solids.1, Other::Object(_))) {
            return 0.0;
        }
        let positions: Vec<_> = q.iter().map(|value| value.abs()).collect();
        let (pad, mut reach) = (2.0 * self.rounding_pad(&positions), FIRST_REACH);
        while reach < Clearance::FARTHEST && !self.scene.objects().is_empty() {
            let survey = Survey { margin_factor: 0.0, beyond: (reach + pad) as f32 };
            self.screen_in(Focus::Scene(None), 1, Wanted::Each, Some(survey));
            self.suspects.0.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
            let mut least = reach;
            for suspect in &self.suspects.0 {
                if least < TOUCHING || f64::from(suspect.gap) - pad >= least {
                    break;
                }
                least =
                    least.min(self.exact.distance(suspect.solids, Goal { above: least, below: TOUCHING }));
            }
            if least < reach {
                return if least < TOUCHING { 0.0 } else { least };
            }
            reach *= GROWTH;
        }
        f64::INFINITY
    }
}

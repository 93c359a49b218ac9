//! Which guesses are improved, in what order, and what is said when none can be certified.

use hyperframes::Violation;

use super::guess::Branch;
use super::polish::Polisher;
use super::shape::Shape;
use super::{Followed, Job, Process, WarmStart};
use crate::certificate::{Demands, Refusal, certify_against};
use crate::evidence::found_at;
use crate::failure::describe;
use crate::ik::seed_in_range;
use crate::pace::{time_scale, torque_time_scale};
use crate::terms::Terms;

/// The most branches that are improved, and the variables that they may have together.
const MOST_BRANCHES: usize = 4;
const VARIABLE_BUDGET: usize = 800;
/// The most SQP steps for a guess, once it has ramps, and for a warm start.
const STEPS: usize = 40;
const RAMP_STEPS: usize = 8;
const WARM_STEPS: usize = 3;
const MOST_RAMP_LAYOUTS: usize = 3;
/// How often a motion that is slightly too fast between samples is slowed.
const MOST_SLOWINGS: i32 = 8;
/// The factors on time that a guess is tried with when all else has failed.
const SLOWER_GUESSES: [f64; 5] = [4.0, 16.0, 64.0, 256.0, 1024.0];

/// Why a shape was not certified.
pub(super) struct Miss {
    pub(super) reason: String,
    /// The progress at which it collides, if it does.
    collision: Option<f64>,
}

impl From<String> for Miss {
    fn from(reason: String) -> Self {
        Self { reason, collision: None }
    }
}

impl Job<'_> {
    pub(super) fn solve(&self) -> Result<Followed, String> {
        let mut notes = Vec::new();
        if let Some(WarmStart(shape)) = &self.request.warm {
            let seconds = self.fixed_seconds.unwrap_or(shape.seconds);
            let mut shape = Shape { seconds, history: Vec::new(), ..shape.clone() };
            self.record(&mut shape, "guess", None);
            let restart = |avoids| self.finish(shape.clone(), avoids, WARM_STEPS).ok();
            if let Some(followed) = [false, true].into_iter().find_map(restart) {
                return Ok(followed);
            }
            notes.push("the warm start could not be repaired, so the search began afresh".to_owned());
        }
        let seed = seed_in_range(self.robot, self.request.start.as_deref());
        let branches = self.branches(&mut self.cell.checker(), &seed)?;
        let best_of = |branches: &[Branch]| match (self.search(branches), self.fixed_seconds) {
            (Err(_), Some(seconds)) => self.slow_the_quickest(branches, seconds),
            (outcome, _) => outcome,
        };
        let nearest = self.quickest_from_start(&branches)?.map(std::slice::from_ref);
        let mut followed =
            nearest.and_then(|only| best_of(only).ok()).map_or_else(|| best_of(&branches), Ok)?;
        followed.notes.extend(notes);
        Ok(followed)
    }

    /// For a speed that was not met directly: finds the highest, and slows that if it is enough.
    pub(super) fn slow_the_quickest(&self, branches: &[Branch], seconds: f64) -> Result<Followed, String> {
        let quickest = Job { fixed_seconds: None, ..self.clone() }.search(branches)?;
        let WarmStart(shape) = quickest.warm;
        if shape.seconds > seconds {
            let (asked, limit) = (self.course.length / seconds, self.bottleneck(&shape).0);
            // Rounded down, so that it can be asked for.
            let highest = (quickest.speed * 1e6).floor() / 1e6;
            return Err(format!(
                "a speed of {asked:.6} m/s is too high: the highest found is {highest} m/s, set by {limit}"
            ));
        }
        let shape = Shape { seconds, history: Vec::new(), ..shape };
        // Slowing stretches the ramps too, so short ones are tried first.
        let relaid = shape.has_ramps().then(|| shape.with_ramps(self.robot).ok()).flatten();
        let prove = |shape: Shape| {
            let eased = self.finish(shape.clone(), false, RAMP_STEPS);
            let plain = eased.or_else(|_| self.certify(shape.clone()));
            plain.or_else(|miss| self.finish(shape, true, 0).map_err(|_| miss.reason))
        };
        relaid.and_then(|shape| prove(shape).ok()).map_or_else(|| prove(shape), Ok)
    }

    /// Obstacles are left out of the optimisation until the certifier objects, since spheres overstate them.
    fn search(&self, branches: &[Branch]) -> Result<Followed, String> {
        let (mut guesses, mut variables) = (Vec::new(), 0);
        for branch in branches.iter().take(MOST_BRANCHES) {
            if variables < VARIABLE_BUDGET {
                let guess = self.shape(branch);
                variables += guess.as_ref().map_or(VARIABLE_BUDGET / 2, |shape| shape.points.len());
                guesses.push(guess);
            }
        }
        let mut reason = guesses[0].as_ref().err().cloned();
        let mut candidates: Vec<_> =
            guesses.iter().flatten().map(|guess| (self.improved(guess, false), guess, false)).collect();
        while let Some(best) = (0..candidates.len())
            .min_by(|&a, &b| self.cost(&candidates[a].0).total_cmp(&self.cost(&candidates[b].0)))
        {
            let (shape, guess, avoids) = candidates.swap_remove(best);
            match self.finish(shape.clone(), avoids, 0) {
                Ok(followed) => return Ok(followed),
                Err(miss) => {
                    match miss.collision {
                        // A speed that was asked for has another way to be met.
                        None if self.fixed_seconds.is_some() => return Err(miss.reason),
                        Some(0.0..=1.0) if !avoids => {
                            candidates.push((self.improved(guess, true), guess, true))
                        }
                        Some(_) if !avoids => candidates.push((shape, guess, true)),
                        _ => {}
                    }
                    reason.get_or_insert(miss.reason);
                }
            }
        }
        // The guesses themselves are slow, but may be clear.
        // Ramps have less room at the end of a joint's range, so the best guess is also tried slower.
        let may_slow = self.request.ramps && self.fixed_seconds.is_none() && branches[0].collision.is_none();
        let slower = guesses.iter().flatten().take(usize::from(may_slow)).flat_map(|guess| {
            SLOWER_GUESSES.map(|factor| Shape { seconds: factor * guess.seconds, ..guess.clone() })
        });
        let mut plain = guesses.iter().flatten().cloned().chain(slower);
        let plain = plain.find_map(|guess| self.finish(guess, true, 0).ok());
        let mut followed =
            plain.ok_or_else(|| branches[0].collision.clone().or(reason).unwrap_or_default())?;
        followed
            .notes
            .push("no optimised motion could be certified, so this one stays near its first guess".into());
        Ok(followed)
    }

    fn improved(&self, guess: &Shape, avoids: bool) -> Shape {
        let mut shape = guess.clone();
        self.record(&mut shape, "guess", None);
        if !avoids && self.fixed_seconds.is_none() {
            self.diffuse(&mut shape);
        }
        let mut polisher = Polisher::new(self, shape, avoids.then(|| self.cell.checker()));
        polisher.improve(STEPS);
        polisher.shape
    }

    /// Adds any ramps that are missing, improves the shape by up to `steps`, makes it feasible and certifies it.
    fn finish(&self, mut shape: Shape, avoids: bool, mut steps: usize) -> Result<Followed, Miss> {
        let lacks_ramps = self.request.ramps && !shape.has_ramps();
        let mut layouts = if lacks_ramps { MOST_RAMP_LAYOUTS } else { 1 };
        let mut polisher = loop {
            if lacks_ramps {
                (shape, steps) = (shape.with_ramps(self.robot)?, RAMP_STEPS);
            }
            let seconds = shape.seconds;
            let mut polisher = Polisher::new(self, shape, avoids.then(|| self.cell.checker()));
            polisher.improve(steps);
            layouts -= 1;
            // A motion that had to slow down can do with shorter ramps.
            if layouts == 0 || polisher.shape.seconds < 1.15 * seconds {
                break polisher;
            }
            shape = polisher.shape;
        };
        polisher.settle();
        self.certify(polisher.shape)
    }

    /// Gives a shape its time, and proves it.
    pub(super) fn certify(&self, mut shape: Shape) -> Result<Followed, Miss> {
        let (robot, mut checker) = (self.robot, self.cell.checker());
        let timed = |shape: &Shape| shape.timed().map_err(|error| error.to_string());
        if self.fixed_seconds.is_none() {
            let (spline, _) = timed(&shape)?;
            let for_effort =
                if robot.limits.has_effort() { torque_time_scale(robot, &spline, 8)? } else { 0.0 };
            shape.seconds *= time_scale(robot, &spline).max(for_effort * 1.001).max(1e-3);
        }
        let mut slowings = 0;
        loop {
            let (spline, window) = timed(&shape)?;
            let has_ramps = self.request.ramps;
            let process =
                Process { course: self.course.clone(), window, entry: self.entry.clone(), has_ramps };
            let terms = Terms { process: Some(process), ..Terms::default() };
            let start = has_ramps.then(|| &shape.points[..shape.dof]);
            let progress = |time: f64| (time - window[0]) / shape.seconds;
            let place = |time: f64| self.course.place(progress(time));
            match certify_against(
                robot,
                &mut checker,
                Demands { start, goals: &[], is_result: true, terms: &terms },
                spline,
            ) {
                Ok(motion) => return Ok(self.result(shape, motion, window)),
                Err(refusal)
                    if refusal.is_too_fast() && self.fixed_seconds.is_none() && slowings < MOST_SLOWINGS =>
                {
                    shape.seconds *= 1.0 + 1e-3 * 2f64.powi(slowings);
                    slowings += 1;
                }
                Err(Refusal::Collision(Violation::TooNear { at, proximity })) => {
                    let reason = format!("near {}, {}", place(at), describe(&checker, proximity));
                    return Err(Miss { reason, collision: Some(progress(at)) });
                }
                Err(refusal) => {
                    let at = if let Refusal::Breaks(fault) = &refusal { fault.at } else { None };
                    let reason = refusal.timeless_reason(&checker);
                    return Err(at
                        .map_or_else(|| reason.clone(), |at| format!("near {}, {reason}", place(at)))
                        .into());
                }
            }
        }
    }

    fn result(&self, shape: Shape, motion: crate::Trajectory, process_window: [f64; 2]) -> Followed {
        let (limit, is_corner) = self.bottleneck(&shape);
        let note = (is_corner && self.fixed_seconds.is_none()).then(|| {
            format!("the speed is set by {limit}; `corner_radius` or a wider tolerance would raise it")
        });
        let speed = self.course.length / shape.seconds;
        Followed {
            motion,
            process_window,
            speed,
            warm: WarmStart(shape),
            cut_short: false,
            notes: note.into_iter().collect(),
        }
    }

    /// The limit that is nearest to being broken, and whether that is at a corner. Of several, a corner's is named.
    fn bottleneck(&self, shape: &Shape) -> (String, bool) {
        let mut demands = shape.demands(self.robot);
        demands.sort_by(|a, b| b.0.total_cmp(&a.0));
        if demands[0].0 < 0.95 * shape.seconds {
            return ("the effort limits".into(), false);
        }
        let mut binding = demands.iter().take_while(|demand| demand.0 > 0.98 * demands[0].0);
        let at_corner = binding
            .find(|(_, stencil, _)| stencil.count > 2 && self.course.corner(shape.middle(stencil)).is_some());
        let (_, stencil, joint) = at_corner.unwrap_or(&demands[0]);
        let (key, name) = (self.robot.limits.rates()[stencil.count - 2].0, self.robot.joint_name(*joint));
        let progress = shape.middle(stencil);
        let words = format!("the {key} limit of joint `{name}` near {}", self.course.place(progress));
        (found_at(&shape.at(progress, 0), words), at_corner.is_some())
    }
}

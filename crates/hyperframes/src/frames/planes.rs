//! The hyperplanes of the frames near a state, as hints to a search.

use search::{Space, weighted_distance};

use super::{Frame, Limb};

/// A state is put this many residuals beyond a hyperplane, and must be as far behind it to count as blocked.
const STANDOFF: f32 = 1.5;

/// The hyperplanes around the state that a search is working at.
pub(super) struct Planes<'a> {
    limb: &'a Limb,
    space: &'a Space,
    pub(super) tests: bool,
    pub(super) steers: bool,
    state: Vec<f32>,
    frames: Vec<&'a Frame>,
}

impl<'a> Planes<'a> {
    pub(super) fn new(limb: &'a Limb, space: &'a Space, tests: bool, steers: bool) -> Self {
        Self { limb, space, tests, steers, state: Vec::new(), frames: Vec::new() }
    }

    /// A frame that has the free state behind its hyperplane is wrong here, and is left out.
    fn look_around(&mut self, free: &[f32]) {
        if self.state != free {
            let levers = self.limb.levers();
            let agrees = |frame: &&Frame| frame.height(levers, free) > -STANDOFF * frame.residual;
            self.frames =
                self.limb.frames_near(free).filter(|frame| frame.is_in_box(free)).filter(agrees).collect();
            free.clone_into(&mut self.state);
        }
    }

    /// Whether an edge from a free state goes through a hyperplane within its frame's reach.
    pub(super) fn block(&mut self, from: &[f32], to: &[f32]) -> bool {
        if !self.tests {
            return false;
        }
        self.look_around(from);
        let levers = self.limb.levers();
        let length = weighted_distance(levers, from, to);
        self.frames.iter().any(|frame| {
            let (first, last) = (frame.height(levers, from), frame.height(levers, to));
            first + (last - first) * (frame.radius / length).min(1.0) < -STANDOFF * frame.residual
        })
    }

    /// Steps a state back along the normal of each hyperplane near a free state that it is behind.
    pub(super) fn project(&mut self, free: &[f32], state: &mut [f32]) {
        if !self.steers {
            return;
        }
        self.look_around(free);
        let (levers, Space { lower, upper, .. }) = (self.limb.levers(), self.space);
        for frame in &self.frames {
            let wanted = frame.height(levers, free).min(STANDOFF * frame.residual);
            let depth = (wanted - frame.height(levers, state)).max(0.0);
            for (joint, value) in state.iter_mut().enumerate() {
                *value = (*value + depth * frame.normal[joint] / levers[joint])
                    .max(lower[joint])
                    .min(upper[joint]);
            }
        }
    }
}

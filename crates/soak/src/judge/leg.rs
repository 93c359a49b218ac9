//! One stretch of a motion in one cell: its limits, its terms and its clearance.

use parry3d_f64::math::{Pose, Vector};
use serde_json::Value;

use super::SLACK;
use super::clearance::Watch;
use super::line::Line;
use crate::json::{Finding, Json, angle, require};
use crate::model::{Loads, RATES, Spline, State, World};

/// The most that all joints together move from one sample to the next, in radians. For a slide, it is a share
/// of the robot's size.
pub const STEP: f64 = 0.004;
/// Each polynomial piece has at least this many steps, and a sample at both of its ends.
const LEAST_STEPS: usize = 8;
/// Only a task with absurd numbers gives a piece so long that this widens the step.
const MOST_STEPS: usize = 20_000;

pub(super) struct Leg<'a> {
    pub world: &'a World,
    pub spline: &'a Spline,
    pub certificate: Option<&'a Value>,
    pub times: [f64; 2],
    pub is_timed: bool,
    /// Whether each end may relax margins.
    pub relaxes: [bool; 2],
    /// The retreat and the approach.
    pub lines: [Option<Line<'a>>; 2],
    /// The pairs that may touch throughout.
    pub touch: Vec<[&'a str; 2]>,
    pub duration: Option<f64>,
    pub speed_scale: f64,
    pub tool_speed: Option<f64>,
    /// The tool's axis, the world's direction, and the half angle.
    pub keep: Option<(Vector, Vector, f64)>,
}

impl<'a> Leg<'a> {
    /// All of a spline, with no terms.
    pub fn new(world: &'a World, spline: &'a Spline, result: &'a Value) -> Self {
        Self {
            world,
            spline,
            certificate: result.key("certificate"),
            times: spline.ends(),
            is_timed: true,
            relaxes: [true; 2],
            lines: [None, None],
            touch: Vec::new(),
            duration: None,
            speed_scale: 1.0,
            tool_speed: None,
            keep: None,
        }
    }

    /// Those that a task or a step has replace the ones so far.
    pub fn take_terms(&mut self, table: &Value) -> Finding {
        self.duration = table.number_at("duration")?;
        self.speed_scale = table.number_at("speed_scale")?.unwrap_or(self.speed_scale);
        self.tool_speed = table.number_at("tool_speed")?.or(self.tool_speed);
        if let Some(keep) = table.key("keep") {
            let axis = keep.vector_at("axis")?.unwrap_or(Vector::Z);
            self.keep =
                Some((axis / axis.abs().max_element(), keep["direction"].vector()?, keep["cone"].number()?));
        }
        Ok(())
    }

    /// Each is a span of the spline, and a time.
    pub fn samples(&self) -> Vec<(usize, f64)> {
        let (mut samples, mut velocity) = (Vec::new(), Vec::new());
        for (span, [from, to]) in self.spline.spans(self.times) {
            let evenly =
                |steps: usize| (0..=steps).map(move |step| from + (to - from) * (step as f64 / steps as f64));
            let speeds = evenly(LEAST_STEPS).map(|time| {
                self.spline.evaluate(span, time, 1, &mut velocity);
                self.world.length(velocity.iter().copied())
            });
            let steps = (speeds.fold(0.0, f64::max) * (to - from) / STEP).ceil() as usize;
            samples.extend(evenly(steps.clamp(LEAST_STEPS, MOST_STEPS)).map(|time| (span, time)));
        }
        if samples.is_empty() {
            samples.push((self.spline.span_at(self.times[0]), self.times[0]));
        }
        samples
    }

    pub fn judge(&self) -> Finding {
        let (world, spline) = (self.world, self.spline);
        require!(spline.control_points()[0].len() == world.planned.len(), "the motion is of other joints");
        if let Some(duration) = self.duration.filter(|_| self.is_timed) {
            let taken = self.times[1] - self.times[0];
            require!((taken - duration).abs() <= SLACK, "the move takes {taken} s, and not {duration}");
        }
        let samples = self.samples();
        let mut on_line = [0, 0];
        for (end, line) in self.lines.iter().enumerate() {
            let Some(line) = line else { continue };
            let inwards = (0..samples.len()).map(|index| samples[[index, samples.len() - 1 - index][end]].1);
            on_line[end] =
                line.count_on(world, inwards.map(|time| world.poses(&spline.position(time))[line.link]))?;
        }
        let ends = (0..2).filter(|&end| self.relaxes[end]);
        let ends: Vec<_> = ends.map(|end| world.poses(&spline.position(self.times[end]))).collect();
        let mut watch = Watch::new(world, &ends, self.certificate)?;
        let has_efforts = self.is_timed && world.planned.iter().any(|joint| joint.rates[3].is_finite());
        let shares = self.allowed_shares()?;
        let (mut state, mut poses, mut loads, mut touch) =
            (State::default(), Vec::new(), Loads::default(), Vec::new());
        for (index, &(span, time)) in samples.iter().enumerate() {
            spline.state_into(span, time, &mut state);
            world.place(&state[0], &mut poses);
            touch.clone_from(&self.touch);
            let is_on = [index < on_line[0], samples.len() - index <= on_line[1]];
            for (line, _) in self.lines.iter().zip(is_on).filter(|(_, is_on)| *is_on) {
                touch.extend(line.iter().flat_map(|line| &line.touch));
            }
            let efforts = if has_efforts { loads.efforts(world, &poses, &state[1], &state[2]) } else { &[] };
            (self.within_limits(&state, efforts, shares))
                .and_then(|()| self.tool_keeps_terms(&state, &poses))
                .and_then(|()| watch.see(&poses, &touch))
                .map_err(|fault| format!("at {time} s, {fault}"))?;
        }
        Ok(())
    }

    /// The share of each of [`RATES`] that the terms allow, and that the certificate says is not passed.
    fn allowed_shares(&self) -> Finding<[f64; 4]> {
        let mut shares = [self.speed_scale, self.speed_scale, self.speed_scale, 1.0];
        for (share, rate) in shares.iter_mut().zip(RATES) {
            let stated = self.certificate.map(|certificate| certificate["peak_use"][rate].number_at("share"));
            // It is stated as a share of what the terms allow.
            *share *= (stated.transpose()?.flatten().unwrap_or(1.0) + SLACK).min(1.0);
        }
        Ok(shares)
    }

    fn within_limits(&self, state: &State, efforts: &[f64], shares: [f64; 4]) -> Finding {
        for (value, joint) in state[0].iter().zip(&self.world.planned) {
            let [lower, upper] = joint.range;
            require!(
                (lower - 1e-9..=upper + 1e-9).contains(value),
                "`{}` is out of range at {value}",
                joint.name
            );
        }
        let rates = [&state[1][..], &state[2], &state[3], efforts];
        for (kind, values) in rates.into_iter().enumerate().filter(|_| self.is_timed) {
            for (value, joint) in values.iter().zip(&self.world.planned) {
                let (share, most) = (value.abs() / joint.rates[kind], shares[kind]);
                require!(
                    share <= most * (1.0 + SLACK),
                    "`{}` uses {share} of its {} limit, and may use {most}",
                    joint.name,
                    RATES[kind]
                );
            }
        }
        Ok(())
    }

    fn tool_keeps_terms(&self, state: &State, poses: &[Pose]) -> Finding {
        let tool = || self.world.link_or_tool(&Value::Null);
        if let Some((axis, direction, cone)) = self.keep {
            let off = angle(poses[tool()?].rotation * axis, direction);
            require!(off <= cone + SLACK, "the tool's axis is {off} rad off, outside its cone");
        }
        if let Some(most) = self.tool_speed.filter(|_| self.is_timed) {
            let speed = self.world.origin_velocity(tool()?, poses, &state[1]).length();
            require!(speed <= most * (1.0 + SLACK), "the tool's speed is {speed} m/s");
        }
        Ok(())
    }
}

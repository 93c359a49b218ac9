//! Timed joint states, as a controller is given them.

use crate::{Error, MAX_POINTS, MAX_SECONDS};

/// The state of every joint at one time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    /// In seconds.
    pub time: f64,
    /// One for each joint.
    pub positions: Vec<f64>,
    /// One for each joint, or none.
    pub velocities: Vec<f64>,
    /// One for each joint, or none. They need velocities.
    pub accelerations: Vec<f64>,
}

impl Point {
    /// Positions, velocities and accelerations.
    pub fn fields(&self) -> [&[f64]; 3] {
        [&self.positions, &self.velocities, &self.accelerations]
    }

    pub(crate) fn from_fields(time: f64, [positions, velocities, accelerations]: [Vec<f64>; 3]) -> Self {
        Self { time, positions, velocities, accelerations }
    }

    fn check(&self, joints: usize, previous: Option<&Self>) -> Result<(), String> {
        for (order, (values, field)) in self.fields().into_iter().zip(FIELDS).enumerate() {
            if values.len() != joints && (order == 0 || !values.is_empty()) {
                return Err(format!("there are {} {field} for {joints} joints", values.len()));
            }
            if let Some(value) = values.iter().find(|value| !value.is_finite()) {
                return Err(format!("{field} must be finite, not {value}"));
            }
        }
        let time = self.time;
        if self.velocities.is_empty() && !self.accelerations.is_empty() {
            Err("there are accelerations but no velocities, which a controller cannot interpolate".into())
        } else if !(0.0..=MAX_SECONDS).contains(&time) {
            Err(format!("the time is {time} s; count it from the start, up to {MAX_SECONDS} s"))
        } else if let Some(last) = previous.filter(|last| nanoseconds(last.time) >= nanoseconds(time)) {
            Err(format!("times must increase, by 1 ns or more, but {time} s follows {} s", last.time))
        } else {
            Ok(())
        }
    }
}

/// What ROS calls [`Point::fields`].
pub(crate) const FIELDS: [&str; 3] = ["positions", "velocities", "accelerations"];

/// One or more finite points for the same joints, whose times increase by a nanosecond or more.
#[derive(Clone, Debug, PartialEq)]
pub struct Points(Vec<Point>);

impl Points {
    /// Checks the points.
    pub fn new(joints: usize, points: Vec<Point>) -> Result<Self, Error> {
        if joints == 0 || points.is_empty() {
            return Err(Error::Other(format!(
                "there are no {}",
                if joints == 0 { "joints" } else { "points" }
            )));
        }
        if points.len() > MAX_POINTS {
            return Err(Error::TooManyPoints);
        }
        for (index, point) in points.iter().enumerate() {
            point.check(joints, points[..index].last()).map_err(|fault| Error::Point { index, fault })?;
        }
        Ok(Self(points))
    }

    /// In order of time.
    pub fn as_slice(&self) -> &[Point] {
        &self.0
    }

    /// The number of joints.
    pub fn joints(&self) -> usize {
        self.0[0].positions.len()
    }

    /// The time of the last point, in seconds.
    pub fn end(&self) -> f64 {
        self.0[self.0.len() - 1].time
    }

    /// With only these joints, in this order. It panics on an index that is not a joint's.
    pub fn select(&self, joints: &[usize]) -> Self {
        let pick = |values: &[f64]| match values {
            [] => Vec::new(),
            _ => joints.iter().map(|&joint| values[joint]).collect(),
        };
        Self(self.0.iter().map(|point| Point::from_fields(point.time, point.fields().map(pick))).collect())
    }

    /// With the joints of `other` after its own. Both must have the same times and fields.
    pub fn beside(mut self, other: &Self) -> Result<Self, Error> {
        let shape = |point: &Point| (nanoseconds(point.time), point.fields().map(<[f64]>::is_empty));
        let differs = |&index: &usize| self.0.get(index).map(shape) != other.0.get(index).map(shape);
        if let Some(index) = (0..self.0.len().max(other.0.len())).find(differs) {
            let fault = "the robots' files must have the same times and fields, but differ here".into();
            return Err(Error::Point { index, fault });
        }
        for (point, more) in self.0.iter_mut().zip(&other.0) {
            point.positions.extend(&more.positions);
            point.velocities.extend(&more.velocities);
            point.accelerations.extend(&more.accelerations);
        }
        Ok(self)
    }

    /// Begun at time 0 from rest at `positions`, as a controller approaches a first point that is later.
    pub fn approached_from(mut self, positions: &[f64]) -> Result<Self, Error> {
        let (joints, rest) = (self.joints(), || vec![0.0; positions.len()]);
        self.0.insert(0, Point::from_fields(0.0, [positions.to_vec(), rest(), rest()]));
        Self::new(joints, self.0)
    }
}

/// The nearest whole number of nanoseconds.
pub(crate) fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round() as i64
}

/// With one rounding, so that it equals the decimal fraction as a parser reads it.
pub(crate) fn seconds(nanoseconds: i64) -> f64 {
    nanoseconds as f64 / 1e9
}

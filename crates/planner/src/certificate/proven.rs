//! What a certificate states.

use serde::Serialize;

use super::{AllowedContact, RelaxedMargin};
use crate::Robot;

/// What was proven, for every instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Certificate {
    /// A lower bound on the distance between the moving links and the scene, in metres.
    /// Absent if there is nothing to collide with.
    pub clearance: Option<f64>,
    /// The link and the object that gave that bound.
    pub nearest_pair: Option<[String; 2]>,
    /// The distance kept from objects without a margin of their own, in metres.
    pub margin: f64,
    /// The distance kept between links, in metres.
    pub self_margin: f64,
    /// The pairs that keep less than their margin, because an end leaves them no more.
    pub relaxed_margins: Vec<RelaxedMargin>,
    /// The pairs of links that are not checked because they always touch.
    pub always_touching: Vec<[String; 2]>,
    /// How much of each kind of limit is used.
    pub peak_use: PeakUses,
    /// The share of the effort limits that is set aside. Peak use is of what is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub torque_reserve: Option<f64>,
    /// Whether efforts include the joints' damping and friction.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub friction: bool,
    /// Where a cone is kept: an upper bound on the tool's angle from its middle, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_angle: Option<f64>,
    /// Where it has a limit: an upper bound on the tool's speed, in m/s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_speed: Option<f64>,
    /// On a process path: an upper bound on the tool's distance from where it should be, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_error: Option<f64>,
    /// As `tool_angle`, for a process path's side axis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side_angle: Option<f64>,
    /// An upper bound on the angle between a process path's direction and straight down, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_angle: Option<f64>,
    /// The pairs that were not checked on a straight retreat or approach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_contacts: Vec<AllowedContact>,
}

/// The peak use of each kind of limit; absent where no joint has such a limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct PeakUses {
    /// From the middle of the range (0) to either end (1).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acceleration: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jerk: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<PeakUse>,
}

/// The joint that comes nearest to one kind of limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PeakUse {
    /// An upper bound on the share of its limit that it uses, from 0 to 1.
    pub share: f64,
    /// Its name.
    pub joint: String,
}

impl PeakUse {
    /// The greatest of each joint's share, among those that have the limit.
    pub(super) fn greatest(robot: &Robot, shares: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let shares = shares.enumerate().filter_map(|(joint, share)| Some((joint, share?)));
        let (joint, share) = shares.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Self { share: share.min(1.0), joint: robot.joint_name(joint).into() })
    }
}

impl Certificate {
    /// What holds over two motions, of which `next` begins `delay` seconds in.
    pub(crate) fn then(mut self, next: Self, delay: f64) -> Self {
        if next.clearance.is_some_and(|next| self.clearance.is_none_or(|own| next < own)) {
            (self.clearance, self.nearest_pair) = (next.clearance, next.nearest_pair);
        }
        for relaxed in next.relaxed_margins {
            match self.relaxed_margins.iter_mut().find(|known| known.pair == relaxed.pair) {
                Some(known) => known.margin = known.margin.min(relaxed.margin),
                None => self.relaxed_margins.push(relaxed),
            }
        }
        self.always_touching.extend(next.always_touching);
        self.always_touching.sort();
        self.always_touching.dedup();
        for mut contact in next.allowed_contacts {
            contact.during = contact.during.map(|time| time + delay);
            let goes_on = |known: &&mut AllowedContact| {
                known.pair == contact.pair && known.during[1] >= contact.during[0] - 1e-9
            };
            match self.allowed_contacts.iter_mut().find(goes_on) {
                Some(known) => known.during[1] = contact.during[1],
                None => self.allowed_contacts.push(contact),
            }
        }
        let PeakUses { position, velocity, acceleration, jerk, effort } = &mut self.peak_use;
        let later = next.peak_use;
        let later = [later.position, later.velocity, later.acceleration, later.jerk, later.effort];
        for (peak, later) in [position, velocity, acceleration, jerk, effort].into_iter().zip(later) {
            *peak = peak.take().into_iter().chain(later).max_by(|a: &PeakUse, b| a.share.total_cmp(&b.share));
        }
        for (peak, later) in [
            (&mut self.tool_angle, next.tool_angle),
            (&mut self.tool_speed, next.tool_speed),
            (&mut self.path_error, next.path_error),
            (&mut self.side_angle, next.side_angle),
            (&mut self.up_angle, next.up_angle),
        ] {
            *peak = peak.iter().copied().chain(later).reduce(f64::max);
        }
        self
    }
}

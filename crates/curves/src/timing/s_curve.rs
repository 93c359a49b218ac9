//! The seven-phase profile of one coordinate.

/// The quickest move of one coordinate from rest to rest.
///
/// Acceleration ramps up, holds and ramps down; the coordinate cruises; and braking mirrors the
/// start. The hold and the cruise may take no time, and so do the ramps if jerk is unlimited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SCurve {
    distance: f64,
    pub(super) ramp: f64,
    pub(super) hold: f64,
    pub(super) cruise: f64,
}

impl SCurve {
    /// The profile over a signed `distance`. The `velocity` and `jerk` limits may be infinite.
    ///
    /// Its times are NaN unless the distance and `acceleration` are finite and each limit is positive.
    #[inline]
    pub fn new(distance: f64, velocity: f64, acceleration: f64, jerk: f64) -> Self {
        let length = distance.abs();
        let profile = |ramp, hold, cruise| Self { distance, ramp, hold, cruise };
        if !(length.is_finite()
            && acceleration.is_finite()
            && velocity > 0.0
            && acceleration > 0.0
            && jerk > 0.0)
        {
            return profile(f64::NAN, f64::NAN, f64::NAN);
        }
        let full_ramp = acceleration / jerk;
        let hold = velocity / acceleration - full_ramp;
        let (ramp, hold) = if hold >= 0.0 { (full_ramp, hold) } else { ((velocity / jerk).sqrt(), 0.0) };
        let cruise = length / velocity - (2.0 * ramp + hold);
        if cruise >= 0.0 {
            return profile(ramp, hold, cruise);
        }
        // Too short for full speed. Solve length = acceleration * (ramp + hold) * (2 ramp + hold).
        let hold = (0.25 * full_ramp * full_ramp + length / acceleration).sqrt() - 1.5 * full_ramp;
        if (0.0..f64::INFINITY).contains(&hold) || full_ramp == 0.0 {
            profile(full_ramp, hold, 0.0)
        } else {
            profile((0.5 * length / jerk).cbrt(), 0.0, 0.0)
        }
    }

    /// The time from rest to rest.
    #[inline]
    pub fn duration(&self) -> f64 {
        2.0 * self.speed_up_time() + self.cruise
    }

    /// The time that one of the four phases of constant jerk takes.
    #[inline]
    pub fn ramp_time(&self) -> f64 {
        self.ramp
    }

    /// The time from rest to the peak velocity.
    #[inline]
    pub fn speed_up_time(&self) -> f64 {
        2.0 * self.ramp + self.hold
    }

    /// The signed distance covered by time `t`: none before 0, and all of it after the duration.
    pub fn position(&self, t: f64) -> f64 {
        let duration = self.duration();
        if t > 0.5 * duration { self.distance - self.first_half(duration - t) } else { self.first_half(t) }
    }

    fn first_half(&self, t: f64) -> f64 {
        if t <= 0.0 {
            return 0.0;
        }
        let speed_up = self.speed_up_time();
        let velocity = self.distance / (speed_up + self.cruise);
        let acceleration = velocity / (self.ramp + self.hold);
        let from_rest = |t: f64| match t {
            ..=0.0 => 0.0,
            _ if t < self.ramp => acceleration * t * t * t / (6.0 * self.ramp),
            _ => acceleration * (0.5 * t * (t - self.ramp) + self.ramp * self.ramp / 6.0),
        };
        // Velocity is symmetric about the middle of the speed-up.
        if t <= 0.5 * speed_up {
            from_rest(t)
        } else {
            velocity * (t - 0.5 * speed_up) + from_rest(speed_up - t)
        }
    }
}

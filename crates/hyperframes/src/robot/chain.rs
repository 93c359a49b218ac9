//! Bounds on how fast the points of one body move in the frame of another.

use kin::Tree;
use lanes::Vec3;

/// One joint between two bodies.
#[derive(Clone, Debug)]
struct Step {
    joint: usize,
    /// The magnitudes of a mimic's multiplier and offset.
    multiplier: f64,
    offset: f64,
    prismatic: bool,
    /// The most that a point of the mover can be from this axis, with the slides between at zero.
    lever: f64,
}

/// The joints between two bodies, from the mover's end to the other's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chain(Vec<Step>);

/// For each joint, bounds on the magnitude of its position, velocity and acceleration.
pub(crate) type JointBounds = [Vec<f64>; 3];

/// Bounds on a point's speed and acceleration, in metres per unit of the curve's parameter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    pub(crate) speed: f64,
    pub(crate) acceleration: f64,
}

impl Pace {
    /// How far a point can stray from the chord between its positions `width` apart.
    pub(crate) fn sag(self, width: f64) -> f64 {
        self.acceleration * width * width / 8.0
    }
}

impl Chain {
    /// `balls` are centres and radii, in the mover's frame, that hold all its points.
    pub(crate) fn new(tree: &Tree, mover: usize, other: usize, mut balls: Vec<(Vec3<f64>, f64)>) -> Self {
        let bodies = tree.bodies();
        let (mut down, mut up) = (Vec::new(), Vec::new());
        let (mut tip, mut base) = (mover, other);
        while tip != base {
            let (body, path) = if tip > base { (&mut tip, &mut down) } else { (&mut base, &mut up) };
            path.push(&bodies[*body]);
            *body = bodies[*body].parent;
        }
        let step = |body: &kin::Body, lever| Step {
            joint: body.joint,
            multiplier: body.multiplier.get().abs(),
            offset: body.offset.get().abs(),
            prismatic: body.prismatic,
            lever,
        };
        let farthest = |balls: &[(Vec3<f64>, f64)], length: fn(Vec3<f64>) -> f64| {
            balls.iter().map(|&(centre, radius)| length(centre) + radius).fold(0.0, f64::max)
        };
        let mut steps = Vec::new();
        for body in down {
            steps.push(step(body, farthest(&balls, |centre| centre.x.hypot(centre.y))));
            // A ball centred on the axis holds every turn of the one it replaces.
            let placement = body.placement.map(|entry| entry.get());
            for (centre, radius) in &mut balls {
                *radius += centre.x.hypot(centre.y);
                *centre = placement.apply(Vec3::new(0.0, 0.0, centre.z));
            }
        }
        let mut lever = farthest(&balls, Vec3::norm);
        for body in up.into_iter().rev() {
            lever += body.placement.translation.map(|entry| entry.get()).norm();
            steps.push(step(body, lever));
        }
        Self(steps)
    }

    /// The second derivative of a point by two joints is at most the lever of the one nearer the
    /// point if the other turns, and zero if it slides.
    #[inline]
    pub(crate) fn pace(&self, [positions, velocities, accelerations]: &JointBounds) -> Pace {
        let mut pace = Pace::default();
        let mut slid = 0.0;
        for step in &self.0 {
            let velocity = step.multiplier * velocities[step.joint];
            let acceleration = step.multiplier * accelerations[step.joint];
            if step.prismatic {
                slid += step.multiplier * positions[step.joint] + step.offset;
                pace.acceleration += acceleration;
                pace.speed += velocity;
            } else {
                let lever = step.lever + slid;
                pace.acceleration += lever * acceleration + velocity * (lever * velocity + 2.0 * pace.speed);
                pace.speed += lever * velocity;
            }
        }
        pace
    }

    /// A bound on the error of the mover's points when placed in `f32`, in metres.
    /// `span` bounds their distance from the world's origin, with the slides at zero.
    pub(crate) fn rounding_pad(&self, positions: &[f64], span: f64) -> f64 {
        let epsilon = f64::from(f32::EPSILON);
        let value = |step: &Step| step.multiplier * positions[step.joint] + step.offset;
        let span = span + self.0.iter().filter(|step| step.prismatic).map(value).sum::<f64>();
        // Each joint turns the rest by the errors of its angle, its sine and cosine, and two matrix
        // products. The last term is for placing a sphere and measuring its distance.
        let turn = |step: &Step| 2.0 * epsilon * value(step) + 2.0 * lanes::SIN_COS_ERROR + 12.0 * epsilon;
        span * (self.0.iter().map(turn).sum::<f64>() + 32.0 * epsilon)
    }
}

//! The margins, at every sample of a motion.

use parry3d_f64::math::Pose;
use serde_json::Value;

use crate::json::{Finding, Json, require};
use crate::model::{Pair, World};

/// The error of a distance, in metres. Solids under 3 µm apart count as touching, so this lets no contact pass.
const PRECISION: f64 = 1e-6;
/// The least share of random states in which a pair must touch, for a result to leave it out.
const BY_DESIGN: f64 = 0.7;
/// Distances are exact up to this share of the robot's size beyond the margin.
const LOOK_AHEAD: f64 = 0.02;

struct Watched {
    pair: Pair,
    least: f64,
    /// How far its two bodies may have travelled in all before it can be too near.
    safe_until: f64,
}

/// Tests every pair at every sample. It skips only what the bodies' travel since the last distance rules out.
pub(super) struct Watch<'a> {
    world: &'a World,
    pairs: Vec<Watched>,
    last: Vec<Pose>,
    travel: Vec<f64>,
}

pub(super) fn is_among<'a>(names: [&str; 2], pairs: impl IntoIterator<Item = &'a [&'a str; 2]>) -> bool {
    pairs.into_iter().any(|&[a, b]| names == [a, b] || names == [b, a])
}

impl<'a> Watch<'a> {
    /// `ends` are the states that may relax a margin. With a certificate, they do so only if it says so, and
    /// its `clearance` must hold too.
    pub fn new(world: &'a World, ends: &[Vec<Pose>], certificate: Option<&Value>) -> Finding<Self> {
        let stated = certificate.unwrap_or(&Value::Null);
        let relaxed = stated["relaxed_margins"].items().iter().map(|entry| &entry["pair"]);
        let relaxed: Vec<_> =
            relaxed.map(|pair| Ok([pair[0].text()?, pair[1].text()?])).collect::<Finding<_>>()?;
        let (left_out, clearance) = (stated["always_touching"].pairs()?, stated.number_at("clearance")?);
        let (mut pairs, mut survey) = (Vec::new(), None);
        for pair in world.pairs() {
            let (names, cap) = (world.names(&pair), 2.0 * pair.margin + 2.0 * PRECISION);
            let at_ends =
                || ends.iter().map(|poses| world.distance(&pair, poses, cap)).fold(f64::INFINITY, f64::min);
            let is_in_scene = pair.bodies.iter().any(|&body| world.bodies[body].is_in_scene());
            if is_among(names, &left_out) || (certificate.is_none() && !is_in_scene && at_ends() <= PRECISION)
            {
                let share = world.share_near(&pair, survey.get_or_insert_with(|| world.survey()), 3e-6);
                require!(
                    share >= BY_DESIGN,
                    "{names:?} are not kept apart, but touch in only {share} of all states"
                );
                continue;
            }
            let may_relax = certificate.is_none() || is_among(names, &relaxed);
            let margin = if may_relax { pair.margin.min(at_ends() / 2.0) } else { pair.margin };
            let least = margin.max(clearance.filter(|_| is_in_scene).unwrap_or(0.0));
            pairs.push(Watched {
                pair,
                least: (least - PRECISION).max(PRECISION),
                safe_until: f64::NEG_INFINITY,
            });
        }
        Ok(Self { world, pairs, last: Vec::new(), travel: vec![0.0; world.bodies.len()] })
    }

    /// The next sample, and the pairs that may touch there.
    pub fn see(&mut self, poses: &[Pose], touch: &[[&str; 2]]) -> Finding {
        let world = self.world;
        for (((travel, body), now), last) in
            self.travel.iter_mut().zip(&world.bodies).zip(poses).zip(&self.last)
        {
            if !body.solid.is_empty() && now != last {
                let (centre, chord) = (body.solid.centre, 2.0 * (now.rotation - last.rotation).length());
                *travel += now.transform_point(centre).distance(last.transform_point(centre))
                    + chord * body.solid.radius;
            }
        }
        poses.clone_into(&mut self.last);
        for Watched { pair, least, safe_until } in &mut self.pairs {
            let travel = self.travel[pair.bodies[0]] + self.travel[pair.bodies[1]];
            if travel <= *safe_until || is_among(world.names(pair), touch) {
                continue;
            }
            // Only at first can one be inside the other without having met its surface.
            let measure = if safe_until.is_finite() { World::gap } else { World::distance };
            let distance = measure(world, pair, poses, *least + LOOK_AHEAD * world.size);
            require!(
                distance >= *least,
                "{:?} are {distance:e} m apart, and must keep {least:e}",
                world.names(pair)
            );
            *safe_until = travel + distance - *least;
        }
        Ok(())
    }
}

//! Spheres that enclose a set of solids.
//!
//! A [`fence`] one tolerance outside the solids limits the spheres, a [`search`] picks few that cover
//! [`samples`] of the surface, and their [`power`] diagram gives the exact points that each must hold.
//! Only that last step has to be right for the cover to enclose.

mod balls;
mod body;
mod capsule;
mod fence;
mod fit;
mod grid;
mod kept;
mod power;
mod propose;
mod samples;
mod search;
mod triangle;

use lanes::Pose;

use crate::{Point, Shape, Sphere};
use balls::Ball;
use body::Body;
use fence::Fence;
use kept::Kept;
pub use kept::keep_covers_in;
use search::Search;

/// About how many spheres a cover may have before its tolerance gives way.
const MOST_SPHERES: usize = 600;
/// The search aims at this share of the tolerance, and leaves the rest for what its samples miss.
const AIM: f64 = 0.9;
/// How far past the fence a finished sphere may reach, in the fence's own tolerances.
const SLACK: f64 = 0.15;
/// Steps of search for each sphere of the greedy cover: at first, and after each round of repairs.
const FIRST_STEPS: usize = 30;
const REPAIR_STEPS: usize = 6;
/// After this many rounds of repairs, spheres are grown as far as it takes.
const REPAIRS: usize = 5;

/// Few spheres whose union encloses the solids, surface and interior. The same input gives the same spheres.
///
/// They stick out of the solids' union by about `tolerance`, and up to twice that in grooves and
/// inside corners. Cavities may be filled, even behind gaps about twice as wide as the tolerance.
/// A [`Shape::Sphere`] is its own cover; those and the covers of capsules come first, in order.
///
/// The tolerance is coarsened if it would take more than about 600 spheres, or if the box around the
/// solids holds more than about two million cubes of that size. An invalid shape, or a pose that is
/// not finite, gives one infinite sphere.
pub fn cover(solids: &[(Shape, Pose<f64>)], tolerance: f64) -> Vec<Sphere> {
    if !solids.iter().all(|(shape, pose)| shape.validate().is_ok() && is_plausible(pose)) {
        return vec![Sphere { centre: Point::default(), radius: f64::INFINITY }];
    }
    let mut spheres = Vec::new();
    for (shape, pose) in solids {
        match *shape {
            Shape::Sphere { radius } => spheres.push(Sphere { centre: pose.translation, radius }),
            Shape::Capsule { radius, length } => {
                spheres.extend(capsule::cover(radius, length, pose, tolerance))
            }
            _ => {}
        }
    }
    let mut unit = AIM * tolerance;
    while let Some(body) = Body::new(solids, unit) {
        if let Some(found) = cover_body(&body) {
            spheres.extend(found.into_iter().map(|sphere| body.restore(sphere)));
            break;
        }
        unit = 1.25 * body.unit;
    }
    spheres
}

fn is_plausible(Pose { rotation, translation }: &Pose<f64>) -> bool {
    let vectors = [rotation.x, rotation.y, rotation.z, *translation];
    vectors.into_iter().flat_map(Point::to_array).all(|value| value.abs() < 1e30)
}

/// In the body's frame; none if it takes too many spheres.
fn cover_body(body: &Body) -> Option<Vec<Sphere>> {
    let kept = Kept::of(body);
    if let Some(sites) = kept.as_ref().and_then(Kept::read) {
        let shares = power::shares(body, &sites.iter().map(|site| site.sphere).collect::<Vec<_>>());
        let spheres = sites.iter().zip(&shares).filter_map(|(site, share)| fit::around(site.centre, share));
        return Some(spheres.collect()).filter(|_| !sites.is_empty());
    }
    let (sites, spheres) = search_body(body).unzip();
    kept.inspect(|kept| kept.write(&sites.unwrap_or_default()));
    spheres
}

/// A sphere of the power diagram, and the centre of the cover's sphere around its share.
struct Site {
    sphere: Sphere,
    centre: Point,
}

/// As [`cover_body`], with the sites that the cover follows from.
fn search_body(body: &Body) -> Option<(Vec<Site>, Vec<Sphere>)> {
    let (fence, candidates) = Fence::new(body);
    let samples = samples::sample(body);
    let mut search = Search::new(&fence, &candidates, &samples);
    // The search sheds about a quarter of a greedy cover.
    let greedy = search.complete(MOST_SPHERES * 4 / 3)?;
    search.reduce(FIRST_STEPS * greedy);
    let mut repairs = 0;
    loop {
        let spheres: Vec<Sphere> = search.balls().into_iter().map(Ball::widen).collect();
        let (mut sites, mut fitted, mut missed) = (Vec::new(), Vec::new(), Vec::new());
        for (&sphere, share) in spheres.iter().zip(power::shares(body, &spheres)) {
            let fit = fit::fit(&fence, sphere, &share);
            sites.push(Site { sphere, centre: fit.map_or(sphere.centre, |(fit, _)| fit.centre) });
            let Some((fit, excess)) = fit else { continue };
            fitted.push(fit);
            if excess > SLACK {
                let gaps = share.iter().map(|&point| ((point - sphere.centre).norm() - sphere.radius, point));
                missed.extend(
                    gaps.filter(|&(gap, _)| gap > SLACK).map(|(gap, at)| (gap as f32, Ball::new(at, 0.0))),
                );
            }
        }
        if missed.is_empty() || repairs == REPAIRS {
            return Some((sites, fitted));
        }
        repairs += 1;
        search.require(missed);
        search.complete(2 * MOST_SPHERES)?;
        search.reduce(REPAIR_STEPS * greedy);
    }
}

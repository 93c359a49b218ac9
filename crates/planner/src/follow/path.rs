//! From a request's points to the straight lines that the tool is held to.

use curves::BSpline;
use lanes::Vec3;

use super::Rounding;

/// The most points that a path may have, as given or once it is rounded.
pub(super) const MOST_POINTS: usize = 500_000;
/// Points nearer than this are one, in metres.
const SAME_POINT: f64 = 1e-9;
/// A turn of more than this goes back the way it came, in radians.
const REVERSAL: f64 = std::f64::consts::PI - 1e-6;

/// A corner of the lines.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: Vec3<f64>,
    /// From the first point along the true curve, in metres.
    pub(super) distance: f64,
    /// Where it is among the given points: 2.5 is halfway from point 2 to point 3.
    pub(super) index: f64,
}

/// Lines through `points`, or within `sag` metres of the curve that rounds them.
pub(super) fn vertices(
    points: &[Vec3<f64>],
    rounding: Rounding,
    closed: bool,
    sag: f64,
) -> Result<Vec<Vertex>, String> {
    let mut given = vec![Vertex { position: points[0], distance: 0.0, index: 0.0 }];
    for (index, &position) in points.iter().enumerate().skip(1) {
        let step = (position - points[index - 1]).norm();
        if step < SAME_POINT {
            return Err(format!("points {} and {index} are the same", index - 1));
        }
        given.push(Vertex { position, distance: given[index - 1].distance + step, index: index as f64 });
    }
    match rounding {
        Rounding::None => Ok(given),
        Rounding::Corners(radius) => round_corners(&given, radius, sag),
        Rounding::Smooth => smooth(&given, closed, sag),
    }
}

/// The angle between two vectors.
pub(super) fn angle(a: Vec3<f64>, b: Vec3<f64>) -> f64 {
    a.cross(b).norm().atan2(a.dot(b))
}

fn heading(from: &Vertex, to: &Vertex) -> Vec3<f64> {
    (to.position - from.position) * (1.0 / (to.distance - from.distance))
}

/// How many chords to add to `lines`, if there is room for them.
fn chords(lines: &[Vertex], wanted: f64) -> Result<usize, String> {
    let count = wanted.ceil().max(1.0);
    (count <= MOST_POINTS.saturating_sub(lines.len()) as f64)
        .then_some(count as usize)
        .ok_or_else(|| format!("rounding this path to its tolerance takes more than {MOST_POINTS} points"))
}

fn round_corners(given: &[Vertex], radius: f64, sag: f64) -> Result<Vec<Vertex>, String> {
    let (mut lines, mut saved, mut last_cut) = (vec![given[0]], 0.0, 0.0);
    for (index, pair) in given.windows(2).enumerate() {
        let (corner, before, length) =
            (pair[1], heading(&pair[0], &pair[1]), pair[1].distance - pair[0].distance);
        let next = given.get(index + 2);
        let after = next.map_or(before, |next| heading(&corner, next));
        let turn = angle(before, after);
        if turn > REVERSAL {
            return Err(format!(
                "the path doubles back at point {}, so corner_radius cannot round it",
                index + 1
            ));
        }
        let cut = radius * (turn / 2.0).tan();
        if last_cut + cut > length + SAME_POINT {
            return Err(format!(
                "corner_radius needs {:.4} m of the line from point {index} to point {}, which is {length:.4} m long",
                last_cut + cut,
                index + 1
            ));
        }
        last_cut = cut;
        let Some(next) = next.filter(|_| cut > SAME_POINT) else {
            lines.push(Vertex { distance: corner.distance - saved, ..corner });
            continue;
        };
        let inward = (after - before * before.dot(after)) * (1.0 / turn.sin());
        let indices = [-cut / length, cut / (next.distance - corner.distance)];
        let count = chords(&lines, turn / (8.0 * sag / radius).sqrt())?;
        for step in 0..=count {
            let share = step as f64 / count as f64;
            let (sin, cos) = (share * turn).sin_cos();
            let distance = corner.distance - saved - cut + radius * share * turn;
            if distance > lines[lines.len() - 1].distance + SAME_POINT {
                let position =
                    corner.position + before * (radius * sin - cut) + inward * (radius * (1.0 - cos));
                let index = corner.index + indices[0] + share * (indices[1] - indices[0]);
                lines.push(Vertex { position, distance, index });
            }
        }
        saved += 2.0 * cut - radius * turn;
    }
    // An arc may end just where the path does.
    lines.dedup_by(|later, earlier| later.distance <= earlier.distance);
    Ok(lines)
}

/// A cubic spline by chord length. If it is closed, its two ends share a tangent.
fn smooth(given: &[Vertex], closed: bool, sag: f64) -> Result<Vec<Vertex>, String> {
    let row = |vector: Vec3<f64>| [vector.x, vector.y, vector.z];
    let last = given.len() - 1;
    let ends = [heading(&given[0], &given[1]), heading(&given[last - 1], &given[last])];
    // The tangent of the parabola through the three points nearest an end, or on either side of it.
    let width = |index: usize| given[index + 1].distance - given[index].distance;
    let [first, end] = if closed {
        [ends[0] + (ends[1] - ends[0]) * (width(0) / (width(0) + width(last - 1))); 2]
    } else if last == 1 {
        ends
    } else {
        [(0, 1, ends[0]), (last - 1, last - 2, ends[1])].map(|(outer, inner, own)| {
            own + (own - heading(&given[inner], &given[inner + 1]))
                * (width(outer) / (width(outer) + width(inner)))
        })
    };
    let times: Vec<_> = given.iter().map(|vertex| vertex.distance).collect();
    let rows: Vec<_> = given.iter().flat_map(|vertex| row(vertex.position)).collect();
    let spline = BSpline::interpolate(3, 3, &times, &rows, &row(first), &row(end))
        .map_err(|error| error.to_string())?;
    let at = |time: f64, order: usize| {
        let mut out = [0.0; 3];
        spline.evaluate_into(time, order, &mut out);
        Vec3::new(out[0], out[1], out[2])
    };
    let mut lines = vec![given[0]];
    for (index, span) in times.windows(2).enumerate() {
        let bend = at(span[0], 2).norm().max(at(span[1], 2).norm());
        let count = chords(&lines, width(index) * (bend / (8.0 * sag)).sqrt())?;
        let step = width(index) / count as f64;
        for part in 1..=count {
            let time = span[0] + step * part as f64;
            // Simpson's rule.
            let [a, b, c] = [1.0, 0.5, 0.0].map(|back| at(time - back * step, 1).norm());
            let distance = lines[lines.len() - 1].distance + step * (a + 4.0 * b + c) / 6.0;
            lines.push(Vertex {
                position: at(time, 0),
                distance,
                index: index as f64 + part as f64 / count as f64,
            });
        }
    }
    Ok(lines)
}

//! Cutting a polygon into triangles.

use crate::Point;

/// Ears are sought in polygons of at most this many corners, for this many turns around them.
const MAX_CORNERS: usize = 1024;
const MAX_TURNS: usize = 16;

/// Appends triangles that cover a polygon and keep its winding and every edge. One or two corners
/// give a triangle of no area.
///
/// Ears are cut first, so that a concave polygon stays concave. What is left becomes a fan, which
/// may cover more than the polygon, but never less.
pub fn triangulate(corners: &[Point], triangles: &mut Vec<[Point; 3]>) {
    match *corners {
        [] => {}
        [a] => triangles.push([a; 3]),
        [a, b] => triangles.push([a, b, b]),
        [a, b, c] => triangles.push([a, b, c]),
        _ => {
            let mut ring = corners.to_vec();
            if ring.len() <= MAX_CORNERS {
                cut_ears(&mut ring, triangles);
            }
            triangles.extend(fan(&ring));
        }
    }
}

pub fn fan(corners: &[Point]) -> impl Iterator<Item = [Point; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

fn cut_ears(ring: &mut Vec<Point>, triangles: &mut Vec<[Point; 3]>) {
    let area = |[a, b, c]: [Point; 3]| (b - a).cross(c - a);
    let normal = fan(ring).map(area).fold(Point::repeat(0.0), |sum, part| sum + part);
    let turn = |corners| area(corners).dot(normal);
    if fan(ring).all(|corners| turn(corners) >= 0.0) {
        return;
    }
    let mut at = 0;
    for _ in 0..MAX_TURNS * ring.len() {
        if ring.len() == 3 {
            return;
        }
        at = (at + 1) % ring.len();
        let ear @ [a, b, c] = [ring.len() - 1, 0, 1].map(|step| ring[(at + step) % ring.len()]);
        let intrudes = |&point: &Point| {
            ear.iter().all(|&corner| (corner - point).norm_squared() > 0.0)
                && [[a, b, point], [b, c, point], [c, a, point]].into_iter().all(|side| turn(side) >= 0.0)
        };
        if turn(ear) > 0.0 && !ring.iter().any(intrudes) {
            triangles.push(ear);
            ring.remove(at);
        }
    }
}

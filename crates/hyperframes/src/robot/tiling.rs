//! Covers of a box and a cylinder in closed form: cut it into cells, and put a sphere around each.

use std::f64::consts::PI;

use lanes::Vec3;
use solids::Sphere;

/// The tolerance gives way if it would take more spheres than this.
const MOST_SPHERES: f64 = 96.0;

/// The spheres, and how far they stick out in metres.
type Tiling = (Vec<Sphere>, f64);

/// Tries ever smaller cells, as long as there are few enough of them.
fn refine(size: f64, tolerance: f64, count: impl Fn(f64) -> f64, tile: impl Fn(f64) -> Tiling) -> Tiling {
    let mut cell = size.max(1e-9);
    let mut best = tile(cell);
    while best.1 > tolerance && count(0.9 * cell) <= MOST_SPHERES {
        cell *= 0.9;
        best = std::cmp::min_by(best, tile(cell), |a, b| a.1.total_cmp(&b.1));
    }
    best
}

fn parts(length: f64, cell: f64) -> f64 {
    (length / cell).ceil().max(1.0)
}

/// The middles of the equal parts of a length about zero.
fn middles(length: f64, parts: f64) -> impl Iterator<Item = f64> {
    (0..parts as u32).map(move |part| length * ((f64::from(part) + 0.5) / parts - 0.5))
}

pub(super) fn of_box(lengths: [f64; 3], tolerance: f64) -> Tiling {
    let counts = |cell| lengths.map(|length| parts(length, cell));
    let tile = |cell| {
        let counts = counts(cell);
        let [x, y, z] = [0, 1, 2].map(|axis| lengths[axis] / counts[axis] / 2.0);
        let radius = Vec3::new(x, y, z).norm();
        let along = |axis: usize| middles(lengths[axis], counts[axis]);
        let centres =
            along(0).flat_map(|x| along(1).flat_map(move |y| along(2).map(move |z| Vec3::new(x, y, z))));
        (centres.map(|centre| Sphere { centre, radius }).collect(), radius - x.min(y).min(z))
    };
    refine(lengths.into_iter().fold(0.0, f64::max), tolerance, |cell| counts(cell).iter().product(), tile)
}

/// Each layer is a disc, and rings of sectors around it.
pub(super) fn of_cylinder(radius: f64, length: f64, tolerance: f64) -> Tiling {
    let rings = |cell: f64| parts(radius + cell / 2.0, cell);
    let sectors = |ring: f64| (6.0 * ring).max(1.0);
    let tile = |cell| {
        let (layers, rings) = (parts(length, cell), rings(cell));
        let (half_height, width) = (length / layers / 2.0, radius / (rings - 0.5));
        let (mut spheres, mut excess) = (Vec::new(), 0.0_f64);
        for ring in (0..rings as u32).map(f64::from) {
            // The farthest points of a sector from a point on its bisector are its corners.
            let (sin, cos) = (PI / sectors(ring)).sin_cos();
            let middle = ring * width;
            let reach = |corner: f64| Vec3::new(corner * cos - middle, corner * sin, half_height).norm();
            let reach = reach(middle + width / 2.0).max(reach((middle - width / 2.0).max(0.0)));
            excess = excess.max(reach - half_height.min(radius - middle));
            for (sin, cos) in middles(2.0 * PI, sectors(ring)).map(f64::sin_cos) {
                let sphere = |z| Sphere { centre: Vec3::new(middle * cos, middle * sin, z), radius: reach };
                spheres.extend(middles(length, layers).map(sphere));
            }
        }
        (spheres, excess)
    };
    let count = |cell| parts(length, cell) * (1.0 + 3.0 * rings(cell) * (rings(cell) - 1.0));
    refine(length.max(2.0 * radius), tolerance, count, tile)
}

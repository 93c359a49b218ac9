//! A point cloud as an obstacle.

use lanes::{Block, LANES, Lanes, Ordered, Pose, Real, Simd, Vec3, dispatch, set_lanes};
use solids::{MAX_LENGTH, MAX_POINTS, Shape};

use super::order::{self, Keyed};
use super::{BEYOND, BoxTree, Distances, keep_nearest};
use crate::boxes::{self, Corners};
use crate::error::{Error, FARTHEST, check_solid};
use crate::obstacle::Surface;

/// Unless it is given, the thinning is this share of the radius.
const THINNING_PER_RADIUS: f64 = 0.1;
/// How near to the robot a point's ball may be and still count as the robot's own, in metres. It allows
/// for a sensor's noise. No margin adds to it, or asking for more room would remove real obstacles.
const OWN_GAP: f64 = 0.005;
/// The spacing is measured at about this many points.
const SPACING_SAMPLES: usize = 255;
/// A squared distance times this is below the true one, whatever its rounding.
const ROUNDED_DOWN: f32 = 1.0 - 8.0 * f32::EPSILON;

/// How points become a [`Cloud`]. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct CloudOptions<'a> {
    /// Of the sphere at each point.
    pub radius: f64,
    /// A point may be dropped if one that is kept is within this; by default, a tenth of the radius.
    pub thinning: Option<f64>,
    /// The points in these boxes are removed. Each has its full lengths, and its pose in the points' frame.
    pub exclude: &'a [([f64; 3], Pose<f64>)],
}

impl CloudOptions<'_> {
    /// The padding for [`RobotModel::remove_own_points`](crate::RobotModel::remove_own_points) that leaves
    /// 5 mm between the robot and this cloud's spheres, however much thinning grows them.
    pub fn own_padding(&self) -> f64 {
        self.radius + self.thinning() + OWN_GAP
    }

    fn thinning(&self) -> f64 {
        self.thinning.unwrap_or(THINNING_PER_RADIUS * self.radius)
    }
}

/// What became of the points given to a [`Cloud`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CloudCounts {
    /// Those with a NaN or infinite coordinate, which is how sensors mark a missing return.
    pub invalid: usize,
    /// Those in an excluded box.
    pub excluded: usize,
    /// Those whose sphere lies within the inflated sphere of one that is kept.
    pub thinned: usize,
    /// The rest.
    pub kept: usize,
}

/// The union of equal spheres at some points, indexed for queries. Share it between scenes in an `Arc`.
#[derive(Debug)]
pub struct Cloud {
    pub(super) tree: BoxTree,
    /// Spare lanes repeat a leaf's last point.
    pub(super) leaves: Vec<Vec3<Block>>,
    radius: f64,
    inflation: f64,
    counts: CloudCounts,
}

impl Cloud {
    /// Filters, thins and indexes points, in linear time. There may be none.
    ///
    /// The spheres that are kept grow by [`Self::inflation`] and so hold those that are thinned out:
    /// what is proven clear of this cloud is clear of all the points.
    pub fn new(points: &[[f32; 3]], options: &CloudOptions) -> Result<Self, Error> {
        let _span = tracing::info_span!("index cloud").entered();
        let thinning = options.thinning();
        for (name, value) in [("radius", options.radius), ("thinning", thinning)] {
            if !(0.0..=FARTHEST).contains(&value) {
                return Err(Error::CloudLength(name, value));
            }
        }
        for (index, (lengths, pose)) in options.exclude.iter().enumerate() {
            check_solid(&format!("exclude[{index}]"), &Shape::Box { lengths: *lengths }, pose)?;
        }
        if points.len() > MAX_POINTS {
            return Err(Error::Points(solids::Error::TooManyPoints(points.len() as u64)));
        }
        let mut counts = CloudCounts::default();
        let (mut items, corners) = dispatch!(simd => filter(simd, points, options.exclude, &mut counts))?;
        if counts.invalid > 0 && counts.invalid == points.len() {
            return Err(Error::Points(solids::Error::NoValidPoints(counts.invalid)));
        }
        order::sort(&mut items, corners);
        let (valid, inflation) = (items.len(), thin(&mut items, thinning));
        (counts.thinned, counts.kept) = (valid - items.len(), items.len());
        let mut leaves = Vec::with_capacity(items.len() / 8);
        let tree = BoxTree::new(&mut items, |items| {
            let mut leaf = items[items.len() - 1].at.map(|&part| Block::splat(part));
            items.iter().enumerate().for_each(|(lane, item)| leaf.set_lane(lane, item.at));
            leaves.push(leaf);
            order::bounds(items)
        });
        Ok(Self { tree, leaves, radius: options.radius, inflation, counts })
    }

    /// The points that were kept, in no useful order.
    pub fn points(&self) -> impl Iterator<Item = Vec3<f32>> {
        let leaves = self.leaves.iter().enumerate();
        leaves.flat_map(|(index, leaf)| (0..self.tree.count(index)).map(|lane| leaf.lane(lane)))
    }

    /// The radius that was asked for.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// How much larger the spheres are than that: the farthest that a thinned point is from the one kept for it.
    pub fn inflation(&self) -> f64 {
        self.inflation
    }

    /// What was removed, and what was kept.
    pub fn counts(&self) -> CloudCounts {
        self.counts
    }

    /// The median distance from a point to its nearest neighbour, over a sample; none without two distinct points.
    pub fn spacing(&self) -> Option<f64> {
        let sample = self.leaves.iter().enumerate().step_by(self.leaves.len() / SPACING_SAMPLES + 1);
        let to_neighbour = |(index, leaf): (usize, &Vec3<Block>)| {
            let (point, mut least) = (leaf.lane(index % self.tree.count(index)), f32::INFINITY);
            dispatch!(simd => self.tree.nearest(simd, point, &mut least, #[inline(always)] |leaf, _, least: &mut f32| {
                let squares = self.offsets(simd, leaf, point).norm_squared();
                let others = Lanes::select(Lanes::splat(simd, 0.0).less(squares), squares, Lanes::broadcast(simd, *least));
                *least = least.min(others.least());
            }));
            least.is_finite().then(|| f64::from(least).sqrt())
        };
        let mut distances: Vec<_> = sample.filter_map(to_neighbour).collect();
        distances.sort_by(f64::total_cmp);
        distances.get(distances.len() / 2).copied()
    }

    /// What to tell the user if neighbouring spheres do not meet, so that a surface has holes.
    pub fn gap_warning(&self) -> Option<String> {
        let spacing = self.spacing().filter(|&spacing| spacing > 2.0 * self.radius)?;
        Some(format!(
            "the points are about {spacing:.4} m apart, over twice the radius of {} m, so a thin part could pass \
             between them; a radius of {:.4} m would close the gaps",
            self.radius,
            spacing * std::f64::consts::FRAC_1_SQRT_2,
        ))
    }

    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S, leaf: usize, point: Vec3<f32>) -> Vec3<Lanes<S>> {
        Vec3::broadcast(simd, &point) - Vec3::load(simd, &self.leaves[leaf])
    }

    /// The offset of a point from the cloud's nearest, and its square, if that is within `limit`.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, point: Vec3<f32>, limit: f32) -> Option<(Vec3<f32>, f32)> {
        let (mut least, mut offset) = (limit * limit / ROUNDED_DOWN, None);
        self.tree.nearest(
            simd,
            point,
            &mut least,
            #[inline(always)]
            |leaf, _, least: &mut f32| {
                keep_nearest(self.offsets(simd, leaf, point), least, &mut offset);
            },
        );
        Some((offset?, least * ROUNDED_DOWN))
    }
}

/// Up to sixteen points, and the lanes that hold them.
#[inline(always)]
pub(crate) fn load_points<S: Simd>(simd: S, points: &[[f32; 3]]) -> (Vec3<Lanes<S>>, u32) {
    let mut padded = [[0.0; 3]; LANES];
    let whole = points.first_chunk::<LANES>().unwrap_or_else(|| {
        padded[..points.len()].copy_from_slice(points);
        &padded
    });
    let mut blocks = Vec3::<Block>::default();
    for (lane, &[x, y, z]) in whole.iter().enumerate() {
        blocks.set_lane(lane, Vec3::new(x, y, z));
    }
    (Vec3::load(simd, &blocks), (1 << points.len().min(LANES)) - 1)
}

/// The points that are finite and not excluded, and a box around them.
#[inline(always)]
fn filter<S: Simd>(
    simd: S,
    points: &[[f32; 3]],
    exclude: &[([f64; 3], Pose<f64>)],
    counts: &mut CloudCounts,
) -> Result<(Vec<Keyed<()>>, Corners), Error> {
    let narrow = |&(lengths, pose): &([f64; 3], Pose<f64>)| {
        ((Vec3::from_array(lengths) * 0.5).narrow(), pose.inverse().narrow())
    };
    let exclude: Vec<_> = exclude.iter().map(narrow).collect();
    let (mut items, mut corners) = (Vec::with_capacity(points.len()), boxes::NOTHING);
    for chunk in points.chunks(LANES) {
        let (at, given) = load_points(simd, chunk);
        let mut kept = given & below(at, Vec3::broadcast(simd, &Vec3::repeat(MAX_LENGTH as f32)));
        for lane in set_lanes(given & !kept) {
            if chunk[lane].iter().all(|value| value.is_finite()) {
                return Err(Error::FarPoint(chunk[lane]));
            }
            counts.invalid += 1;
        }
        for (half, to_box) in &exclude {
            let inside = kept & below(Pose::broadcast(simd, to_box).apply(at), Vec3::broadcast(simd, half));
            counts.excluded += inside.count_ones() as usize;
            kept &= !inside;
        }
        let keyed = |&point: &[f32; 3]| Keyed { key: 0, at: Vec3::from_array(point), item: () };
        if kept == given {
            items.extend(chunk.iter().map(keyed));
        } else {
            items.extend(set_lanes(kept).map(|lane| keyed(&chunk[lane])));
        }
        if let Some(first) = set_lanes(kept).next() {
            let (mask, first) = (Lanes::mask(simd, kept), Vec3::broadcast(simd, &keyed(&chunk[first]).at));
            let at = Vec3::new(
                Lanes::select(mask, at.x, first.x),
                Lanes::select(mask, at.y, first.y),
                Lanes::select(mask, at.z, first.z),
            );
            corners = boxes::union(corners, boxes::around(at, Lanes::splat(simd, 0.0)));
        }
    }
    Ok((items, corners))
}

/// The lanes whose point is strictly inside a box about the origin.
#[inline(always)]
fn below<S: Simd>(points: Vec3<Lanes<S>>, half: Vec3<Lanes<S>>) -> u32 {
    Lanes::bits(points.x.abs().less(half.x))
        & Lanes::bits(points.y.abs().less(half.y))
        & Lanes::bits(points.z.abs().less(half.z))
}

/// Drops each point that is within `distance` of the last one kept. Returns the farthest that one was.
fn thin(items: &mut Vec<Keyed<()>>, distance: f64) -> f64 {
    let (limit, mut farthest) = ((distance * distance) as f32 * ROUNDED_DOWN * ROUNDED_DOWN, 0.0);
    items.dedup_by(|next, kept| {
        let (x, y, z) = (next.at.x - kept.at.x, next.at.y - kept.at.y, next.at.z - kept.at.z);
        let square = x * x + y * y + z * z;
        if square <= limit && square > farthest {
            farthest = square;
        }
        square <= limit
    });
    f64::from(farthest / ROUNDED_DOWN).sqrt()
}

impl Surface for Cloud {
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, centres: Vec3<Lanes<S>>, radii: Lanes<S>, lanes: u32) -> u32 {
        self.tree.meeting(centres, radii * Lanes::broadcast(simd, ROUNDED_DOWN.recip()), lanes)
    }

    #[inline(always)]
    fn squared_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        deep_enough: impl Fn() -> f32,
    ) -> Lanes<S> {
        let lanes = self.near(simd, points, limits, u32::MAX);
        let (points, limits, mut squares) = (points.store(), limits.store(), Block::splat(BEYOND));
        for lane in set_lanes(lanes) {
            if let Some((_, square)) = self.nearest(simd, points.lane(lane), limits[lane]) {
                squares[lane] = square;
                if square.sqrt() < limits[lane] - deep_enough() {
                    break;
                }
            }
        }
        Lanes::load(simd, &squares)
    }

    #[inline(always)]
    fn signed_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        _: f32,
    ) -> Option<(Lanes<S>, Vec3<Lanes<S>>)> {
        let lanes = self.near(simd, points, limits, u32::MAX);
        let (points, limits, mut distances) = (points.store(), limits.store(), Distances::new());
        for lane in set_lanes(lanes) {
            if let Some((offset, _)) = self.nearest(simd, points.lane(lane), limits[lane]) {
                distances.set(lane, offset, 1.0);
            }
        }
        distances.load(simd)
    }
}

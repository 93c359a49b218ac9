//! A mesh as an obstacle.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use lanes::{LANES, Lanes, Ordered, Real, Simd, Vec3, dispatch, set_lanes};
use solids::{Bounds, Mesh};

use super::field::{BAND, Field};
use super::order::{self, Keyed};
use super::triangles::Triangles;
use super::{BEYOND, BoxTree, Distances, Part};
use crate::boxes;
use crate::obstacle::Surface;
use crate::traverse::within;

/// The field stands in for the mesh in a penalty if its cells are within this many times the cover's excess.
const COARSEST_CELL: f32 = 7.0;

/// A mesh, with what has been prepared for it.
#[derive(Clone, Debug)]
pub(crate) struct MeshObstacle {
    mesh: Arc<Mesh>,
    prepared: Arc<Prepared>,
}

#[derive(Debug)]
struct Prepared {
    skin: Skin,
    field: Field,
}

/// The triangles.
#[derive(Debug)]
pub(crate) struct Skin {
    tree: BoxTree,
    /// For each leaf, its triangles for the lanes, and where they start in `exact` and their vertices in `vertices`.
    leaves: Vec<Triangles>,
    starts: Vec<(usize, usize)>,
    exact: Vec<[Vec3<f64>; 3]>,
    vertices: Vec<Vec3<f64>>,
}

impl MeshObstacle {
    /// Prepares a mesh once, however many scenes it is put in. What a dropped mesh leaves behind is freed
    /// when the next new one comes.
    pub(crate) fn new(mesh: &Arc<Mesh>) -> Self {
        /// The weak pointer keeps another mesh from getting the address.
        type Entry = (Weak<Mesh>, Arc<OnceLock<Arc<Prepared>>>);
        static BY_ADDRESS: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());
        let (mut known, address) =
            (BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner), Arc::as_ptr(mesh).addr());
        if !known.contains_key(&address) {
            known.retain(|_, (mesh, _)| mesh.strong_count() > 0);
        }
        let slot = known.entry(address).or_insert_with(|| (Arc::downgrade(mesh), Arc::default())).1.clone();
        drop(known);
        Self { mesh: mesh.clone(), prepared: slot.get_or_init(|| Arc::new(Prepared::new(mesh))).clone() }
    }

    pub(super) fn tree(&self) -> &BoxTree {
        &self.prepared.skin.tree
    }

    pub(super) fn corners(&self, part: Part) -> &[Vec3<f64>] {
        let Skin { starts, exact, vertices, .. } = &self.prepared.skin;
        match part {
            Part::Node(_) => &[],
            Part::Leaf(leaf) => &vertices[starts[leaf].1..starts[leaf + 1].1],
            Part::Item(leaf, lane) => &exact[starts[leaf].0 + lane],
        }
    }

    /// As [`Mesh::contains`], but quick away from the surface.
    pub(crate) fn contains(&self, point: Vec3<f64>) -> bool {
        let (sample, apart) = dispatch!(simd => {
            let (samples, apart) = self.prepared.field.nearest(simd, Vec3::broadcast(simd, &point.narrow()));
            (samples.store()[0], apart.store()[0])
        });
        if sample.abs() > apart + 0.01 * self.prepared.field.cell {
            sample < 0.0
        } else {
            self.mesh.contains(point)
        }
    }

    /// From the nearest point of the surface to a lane's point, if that is within `limit`; and whether the
    /// point is inside. `sample` and `apart` are the field's nearest for it.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        point: Vec3<f32>,
        limit: f32,
        (sample, apart): (f32, f32),
    ) -> (Option<Vec3<f32>>, f32, bool) {
        let (offset, square) = self.prepared.skin.nearest(simd, point, limit * limit, f32::INFINITY);
        // The two are on one side if the balls that the surface leaves free around them meet.
        let is_inside = if sample != 0.0 && sample.abs() + square.sqrt() > apart {
            sample < 0.0
        } else {
            self.mesh.contains(point.widen())
        };
        (offset, square, is_inside)
    }
}

impl Prepared {
    fn new(mesh: &Mesh) -> Self {
        let _span = tracing::info_span!("index mesh").entered();
        let skin = Skin::new(mesh);
        let distance = |point, tight: f32| dispatch!(simd => skin.nearest(simd, point, f32::INFINITY, tight * tight).1.sqrt());
        let contains = |point: Vec3<f32>| mesh.contains(point.widen());
        Self { field: Field::new(skin.tree.corners, mesh.triangles().len(), distance, contains), skin }
    }
}

impl Skin {
    pub(crate) fn new(mesh: &Mesh) -> Self {
        let corners = |triangle: [u32; 3]| triangle.map(|index| mesh.vertices()[index as usize]);
        let keyed =
            |&item: &[u32; 3]| Keyed { key: 0, at: Bounds::of(corners(item)).centre().narrow(), item };
        let mut items: Vec<_> = mesh.triangles().iter().map(keyed).collect();
        let all = order::bounds(&items);
        order::sort(&mut items, all);
        let (mut leaves, mut starts, mut exact, mut vertices) =
            (Vec::new(), vec![(0, 0)], Vec::new(), Vec::new());
        let tree = BoxTree::new(&mut items, |items| {
            let mut leaf = Triangles::default();
            items
                .iter()
                .cycle()
                .take(LANES)
                .enumerate()
                .for_each(|(lane, keyed)| leaf.set(lane, corners(keyed.item)));
            leaves.push(leaf);
            let mut indices: Vec<_> = items.iter().flat_map(|keyed| keyed.item).collect();
            indices.sort_unstable();
            indices.dedup();
            let distinct = indices.iter().map(|&index| mesh.vertices()[index as usize]);
            vertices.extend(distinct.clone());
            exact.extend(items.iter().map(|keyed| corners(keyed.item)));
            starts.push((exact.len(), vertices.len()));
            boxes::outward(Bounds::of(distinct))
        });
        Self { tree, leaves, starts, exact, vertices }
    }

    /// The squared distance from a point to the surface, at most `limit`; or 0 as soon as it is under `enough`.
    #[inline(always)]
    pub(crate) fn square_between<S: Simd>(
        &self,
        simd: S,
        point: Vec3<f32>,
        enough: f32,
        mut limit: f32,
    ) -> f32 {
        self.tree.nearest(
            simd,
            point,
            &mut limit,
            #[inline(always)]
            |leaf, _, least: &mut f32| {
                let square = self.leaves[leaf].offsets(simd, point).norm_squared().least();
                *least = if square < enough { 0.0 } else { least.min(square) };
            },
        );
        limit
    }

    /// The offset of a point from the surface, if its square is under `least`, and the lesser of those squares.
    /// Beyond the square `tight`, the boxes of the leaves stand in for their triangles.
    #[inline(always)]
    fn nearest<S: Simd>(
        &self,
        simd: S,
        point: Vec3<f32>,
        mut least: f32,
        tight: f32,
    ) -> (Option<Vec3<f32>>, f32) {
        let mut offset = None;
        self.tree.nearest(
            simd,
            point,
            &mut least,
            #[inline(always)]
            |leaf, to_box, least: &mut f32| {
                if to_box > tight {
                    *least = to_box;
                } else {
                    super::keep_nearest(self.leaves[leaf].offsets(simd, point), least, &mut offset);
                }
            },
        );
        (offset, least)
    }
}

impl Surface for MeshObstacle {
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, centres: Vec3<Lanes<S>>, radii: Lanes<S>, lanes: u32) -> u32 {
        let lanes = lanes & boxes::near(&self.tree().corners, centres, radii);
        if lanes == 0 {
            return 0;
        }
        let (samples, apart) = self.prepared.field.nearest(simd, centres);
        lanes & Lanes::bits((samples - apart).less(radii))
    }

    #[inline(always)]
    fn squared_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        deep_enough: impl Fn() -> f32,
    ) -> Lanes<S> {
        let (field, beyond) = (&self.prepared.field, Lanes::broadcast(simd, BEYOND));
        let (samples, apart) = field.nearest(simd, points);
        let mut lanes =
            boxes::near(&self.tree().corners, points, limits) & Lanes::bits((samples - apart).less(limits));
        if lanes != 0 {
            lanes &= within(field.cells(simd, points, lanes).least_square(field.cell), limits);
        }
        if lanes == 0 {
            return beyond;
        }
        let enough = (limits - Lanes::broadcast(simd, deep_enough())).max(Lanes::splat(simd, 0.0));
        let farthest = (samples + apart).max(Lanes::splat(simd, 0.0));
        let tight = Lanes::bits(samples.less(Lanes::broadcast(simd, BAND - field.cell)));
        if lanes & tight & within(farthest * farthest, enough) != 0 {
            return Lanes::select(Lanes::mask(simd, lanes & tight), farthest * farthest, beyond);
        }
        let (points, limits, samples, apart) =
            (points.store(), limits.store(), samples.store(), apart.store());
        let (enough, mut squares) = (enough.store(), beyond.store());
        for lane in set_lanes(lanes) {
            let (offset, square, is_inside) =
                self.measure(simd, points.lane(lane), limits[lane], (samples[lane], apart[lane]));
            if is_inside || offset.is_some() {
                squares[lane] = if is_inside { 0.0 } else { square };
                if squares[lane] < enough[lane] * enough[lane] {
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
        excess: f32,
    ) -> Option<(Lanes<S>, Vec3<Lanes<S>>)> {
        let field = &self.prepared.field;
        let (samples, apart) = field.nearest(simd, points);
        // The estimate can fall as fast along each axis as the distance does in one direction.
        let lowest = apart.mul_add(Lanes::splat(simd, -1.75), samples);
        let lanes = boxes::near(&self.tree().corners, points, limits) & Lanes::bits(lowest.less(limits));
        if lanes == 0 {
            return None;
        }
        if field.cell <= COARSEST_CELL * excess && limits.greatest() <= BAND {
            let (distances, gradients) = field.cells(simd, points, lanes).estimate(field.cell);
            return Some((Lanes::select(Lanes::mask(simd, lanes), distances, limits), gradients));
        }
        let (points, limits, samples, apart) =
            (points.store(), limits.store(), samples.store(), apart.store());
        let mut distances = Distances::new();
        for lane in set_lanes(lanes) {
            let point = points.lane(lane);
            let (mut offset, _, is_inside) =
                self.measure(simd, point, limits[lane], (samples[lane], apart[lane]));
            if is_inside && offset.is_none() {
                offset = self.prepared.skin.nearest(simd, point, f32::INFINITY, f32::INFINITY).0;
            }
            if let Some(offset) = offset {
                distances.set(lane, offset, if is_inside { -1.0 } else { 1.0 });
            }
        }
        distances.load(simd)
    }
}

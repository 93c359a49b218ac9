//! A tree of boxes with sixteen children to a node, and up to sixteen items to a leaf.

use lanes::{LANES, Lanes, Ordered, Pose, Real, Simd, Vec3, dispatch, set_lanes};

use super::lane_of;
use super::order::{self, Keyed};
use crate::boxes::{self, Boxes, Corners, NOTHING};
use crate::exact::Piece;

/// The rounding of a gap between two boxes, as a share of their coordinates.
const ROUNDING: f64 = 32.0 * f32::EPSILON as f64;

/// What a piece of the exact tier stands for. The root is node 0, and so the whole.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Node(usize),
    Leaf(usize),
    /// A leaf, and a lane of it.
    Item(usize, usize),
}

impl Part {
    const LEAF: Piece = 1 << 30;
    const ITEM: Piece = 1 << 31;

    #[inline(always)]
    pub(crate) fn of(piece: Piece) -> Self {
        let index = (piece % Self::LEAF) as usize;
        match piece {
            ..Self::LEAF => Self::Node(index),
            Self::LEAF..Self::ITEM => Self::Leaf(index),
            Self::ITEM.. => Self::Item(index / LANES, index % LANES),
        }
    }

    pub(super) fn piece(self) -> Piece {
        match self {
            Self::Node(node) => node as Piece,
            Self::Leaf(leaf) => Self::LEAF | leaf as Piece,
            Self::Item(leaf, lane) => Self::ITEM | (leaf * LANES + lane) as Piece,
        }
    }
}

#[derive(Debug)]
struct Node {
    boxes: Boxes,
    children: [Piece; LANES],
    /// The lanes that have a child.
    used: u32,
}

#[derive(Debug)]
pub(crate) struct BoxTree {
    nodes: Vec<Node>,
    /// How many items each leaf has.
    counts: Vec<u8>,
    pub(crate) corners: Corners,
}

impl BoxTree {
    /// `items` are sorted. `leaf` is given the items of each leaf in turn, and returns a box around them.
    pub(super) fn new<T: Copy + Default>(
        items: &mut [Keyed<T>],
        mut leaf: impl FnMut(&[Keyed<T>]) -> Corners,
    ) -> Self {
        let mut tree = Self { nodes: Vec::new(), counts: Vec::new(), corners: NOTHING };
        tree.corners = tree.push_node(items, &mut leaf);
        tree
    }

    fn push_node<T: Copy + Default>(
        &mut self,
        items: &mut [Keyed<T>],
        leaf: &mut impl FnMut(&[Keyed<T>]) -> Corners,
    ) -> Corners {
        let (mut runs, mut count) = ([(0, 0); LANES], usize::from(!items.is_empty()));
        runs[0].1 = items.len();
        while count < LANES {
            let Some(longest) = runs[..count].iter_mut().max_by_key(|(start, end)| end - start) else {
                break;
            };
            let (start, end) = *longest;
            if end - start <= LANES {
                break;
            }
            longest.1 = start + order::cut(&mut items[start..end]);
            runs[count] = (longest.1, end);
            count += 1;
        }
        let (index, mut all) = (self.nodes.len(), NOTHING);
        self.nodes.push(Node { boxes: Boxes::empty(), children: [0; LANES], used: (1 << count) - 1 });
        for (lane, &(start, end)) in runs[..count].iter().enumerate() {
            let (child, corners) = if end - start <= LANES {
                self.counts.push((end - start) as u8);
                (Part::Leaf(self.counts.len() - 1), leaf(&items[start..end]))
            } else {
                (Part::Node(self.nodes.len()), self.push_node(&mut items[start..end], leaf))
            };
            self.nodes[index].children[lane] = child.piece();
            self.nodes[index].boxes.set(lane, corners);
            all = boxes::union(all, corners);
        }
        all
    }

    pub(super) fn count(&self, leaf: usize) -> usize {
        self.counts[leaf].into()
    }

    /// Which of `lanes` have a ball that meets the box of a leaf.
    #[inline(always)]
    pub(super) fn meeting<S: Simd>(&self, centres: Vec3<Lanes<S>>, radii: Lanes<S>, lanes: u32) -> u32 {
        let (simd, lanes) = (radii.token(), lanes & boxes::near(&self.corners, centres, radii));
        if lanes == 0 {
            return 0;
        }
        let used = Lanes::select(Lanes::mask(simd, lanes), radii, Lanes::broadcast(simd, f32::MIN));
        let balls = Balls { centres, radii, corners: boxes::around(centres, used) };
        self.meet(0, &balls, lanes)
    }

    fn meet<S: Simd>(&self, node: usize, balls: &Balls<S>, lanes: u32) -> u32 {
        let (simd, node) = (balls.radii.token(), &self.nodes[node]);
        simd.vectorize(
            #[inline(always)]
            || {
                let mut open = lanes;
                for lane in set_lanes(node.boxes.overlapping(simd, &balls.corners)) {
                    let near = open & boxes::near(&node.boxes.get(lane), balls.centres, balls.radii);
                    if near != 0 {
                        open &= !match Part::of(node.children[lane]) {
                            Part::Node(child) => self.meet(child, balls, near),
                            _ => near,
                        };
                        if open == 0 {
                            break;
                        }
                    }
                }
                lanes & !open
            },
        )
    }

    /// Searches for the item nearest to a point, within the squared distance `least`. `leaf` is given each
    /// leaf whose box is nearer than that, with the box's squared distance, and may lower it.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(
        &self,
        simd: S,
        point: Vec3<f32>,
        least: &mut f32,
        mut leaf: impl FnMut(usize, f32, &mut f32),
    ) {
        self.descend(simd, 0, &point, least, &mut leaf);
    }

    fn descend<S: Simd>(
        &self,
        simd: S,
        node: usize,
        point: &Vec3<f32>,
        least: &mut f32,
        leaf: &mut impl FnMut(usize, f32, &mut f32),
    ) {
        let Node { boxes, children, .. } = &self.nodes[node];
        simd.vectorize(
            #[inline(always)]
            || {
                let (low, high) = (Vec3::load(simd, &boxes.low), Vec3::load(simd, &boxes.high));
                let squares = boxes::squared_distance(low, high, Vec3::broadcast(simd, point));
                let (stored, mut open) = (squares.store(), u32::MAX);
                loop {
                    open &= Lanes::bits(squares.less(Lanes::broadcast(simd, *least)));
                    let lane = match open.count_ones() {
                        0 => return,
                        1 => open.trailing_zeros() as usize % LANES,
                        _ => {
                            let left = Lanes::select(
                                Lanes::mask(simd, open),
                                squares,
                                Lanes::broadcast(simd, f32::INFINITY),
                            );
                            lane_of(left, left.least())
                        }
                    };
                    open &= !(1 << lane);
                    match Part::of(children[lane]) {
                        Part::Node(child) => self.descend(simd, child, point, least, leaf),
                        Part::Leaf(index) | Part::Item(index, _) => leaf(index, stored[lane], least),
                    }
                }
            },
        );
    }

    /// The children of a node that may be within `distance` of a box with a pose and half lengths, likely
    /// nearest first. Each comes with a lower bound on its distance.
    pub(crate) fn near_box(
        &self,
        node: usize,
        pose: &Pose<f64>,
        half: Vec3<f64>,
        distance: f64,
    ) -> impl Iterator<Item = (f64, Piece)> + use<'_> {
        let node = &self.nodes[node];
        let (near, gaps, ranks) = dispatch!(simd => {
            let (gaps, apart) = gaps_to_box(simd, &node.boxes, pose, half);
            let near = node.used & !Lanes::bits(Lanes::broadcast(simd, (distance as f32).next_up()).less(gaps));
            (near, gaps.store(), apart.mul_add(Lanes::splat(simd, 0.25), gaps).store())
        });
        let mut left = near;
        std::iter::from_fn(move || {
            let lane = set_lanes(left).reduce(|a, b| if ranks[b] < ranks[a] { b } else { a })?;
            left &= !(1 << lane);
            Some((gaps[lane].into(), node.children[lane]))
        })
    }
}

/// A ball in each lane, and a box around those that matter.
struct Balls<S: Simd> {
    centres: Vec3<Lanes<S>>,
    radii: Lanes<S>,
    corners: Corners,
}

/// Lower bounds on the distances from each lane's box to a turned one, and those between their centres.
#[inline(always)]
fn gaps_to_box<S: Simd>(simd: S, boxes: &Boxes, pose: &Pose<f64>, half: Vec3<f64>) -> (Lanes<S>, Lanes<S>) {
    let (low, high) = (Vec3::load(simd, &boxes.low), Vec3::load(simd, &boxes.high));
    let own_half = (high - low) * Lanes::splat(simd, 0.5);
    let offset = low + own_half - Vec3::broadcast(simd, &pose.translation.narrow());
    let magnitudes = pose.rotation.map(|entry| entry.abs());
    let along_own = beyond(offset, own_half + Vec3::broadcast(simd, &magnitudes.apply(half).narrow()));
    let spread = lanes::Mat3::broadcast(simd, &magnitudes.narrow()).apply_transposed(own_half);
    let turned = lanes::Mat3::broadcast(simd, &pose.rotation.narrow()).apply_transposed(offset);
    let along_turned = beyond(turned, spread + Vec3::broadcast(simd, &half.narrow()));
    let apart = offset.norm_squared().sqrt();
    let size = apart
        + own_half.x
        + own_half.y
        + own_half.z
        + Lanes::splat(simd, pose.translation.norm() + half.norm());
    (size.mul_add(Lanes::splat(simd, -ROUNDING), along_own.max(along_turned).sqrt()), apart)
}

/// The squared distance from a point to a box about the origin.
#[inline(always)]
fn beyond<S: Simd>(point: Vec3<Lanes<S>>, half: Vec3<Lanes<S>>) -> Lanes<S> {
    boxes::squared_distance(-half, half, point)
}

//! Parting limbs that meet on their way, by pushing the path out where they overlap most.

use lanes::{Block, LANES, set_lanes};
use search::{Space, Validity, interpolate, place};

use super::limb_space::LimbSpace;
use crate::Penalty;
use crate::focus::Focus;

const MOST_PUSHES: usize = 14;
/// A corner is pushed, and no new one made, if the overlap is within this share of an edge from it.
const NEAR_CORNER: f32 = 0.3;
/// Limbs are pushed apart from this distance on, in units of the cover's excess.
const CUSHION: f64 = 3.0;
/// A push looks this many samples far. It goes up to this many lanes past the first that is free, or
/// else as far as the last of these.
const FARTHEST: f32 = 7.0;
const OVERSHOOT: usize = 3;
const BLIND_LANE: usize = 6;

/// Tries to make a path free by moving and adding states. Each limb's part of it is free on its own.
pub(super) fn dodge(
    mut states: Vec<Vec<f32>>,
    space: &Space,
    whole: &mut LimbSpace,
) -> Option<Vec<Vec<f32>>> {
    // For each edge, what has yet to be checked on it.
    let mut doubts = vec![Some(Focus::Between); states.len() - 1];
    let mut pushes = MOST_PUSHES;
    while let Some((edge, focus)) =
        doubts.iter().enumerate().find_map(|(edge, doubt)| Some((edge, (*doubt)?)))
    {
        whole.focus = focus;
        if space.edge_is_free(whole, &states[edge], &states[edge + 1]) {
            doubts[edge] = None;
            continue;
        }
        pushes = pushes.checked_sub(1)?;
        let (share, descent) = deepest(&states[edge], &states[edge + 1], space, whole)?;
        let corner = match share {
            _ if share < NEAR_CORNER && edge > 0 => edge,
            _ if share > 1.0 - NEAR_CORNER && edge + 2 < states.len() => edge + 1,
            _ => {
                let mut between = states[edge].clone();
                interpolate(&states[edge], &states[edge + 1], share, &mut between);
                states.insert(edge + 1, between);
                doubts.insert(edge, None);
                edge + 1
            }
        };
        whole.focus = Focus::All;
        push(&mut states[corner], &descent, space, whole);
        doubts[corner - 1..=corner].fill(Some(Focus::All));
    }
    Some(states)
}

/// The share of an edge at which the overlap is deepest, and the way out of it, one sample long.
fn deepest(from: &[f32], to: &[f32], space: &Space, whole: &mut LimbSpace) -> Option<(f32, Vec<f32>)> {
    let stride = 1.0 / LANES as f32;
    place(whole, from, to, stride, stride);
    whole.load();
    let mut penalty = Penalty::new(CUSHION * whole.checker.robot.excess);
    penalty.focus = whole.focus;
    let mut slopes = vec![Block::default(); from.len()];
    let costs = penalty.evaluate(whole.checker, (1 << LANES) - 1, &Default::default(), &mut slopes);
    let lane = (0..LANES).max_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
    let mut descent: Vec<_> = slopes.iter().map(|slopes| -slopes.iter().sum::<f32>()).collect();
    let length = descent.iter().zip(&space.density).map(|(a, b)| (a * b).powi(2)).sum::<f32>().sqrt();
    descent.iter_mut().for_each(|part| *part /= length);
    length.is_normal().then_some(((lane + 1) as f32 * stride, descent))
}

/// Moves a state along a direction, to well within the first stretch that is free.
fn push(state: &mut [f32], direction: &[f32], space: &Space, whole: &mut LimbSpace) {
    let stride = FARTHEST / LANES as f32;
    for (joint, values) in whole.states().iter_mut().enumerate() {
        let moved = |lane: usize| state[joint] + (lane + 1) as f32 * stride * direction[joint];
        *values = Block::from_fn(|lane| moved(lane).max(space.lower[joint]).min(space.upper[joint]));
    }
    let free = whole.each_free();
    let lane = set_lanes(free).next().map_or(BLIND_LANE, |first| {
        let width = (free >> first).trailing_ones() as usize;
        first + (width / 2).min(OVERSHOOT)
    });
    state.iter_mut().zip(whole.states()).for_each(|(value, values)| *value = values[lane]);
}

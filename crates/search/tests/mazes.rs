//! Search and shortening in the plane, where the answers are known.

use lanes::{Block, LANES};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use search::{Connect, Nearby, Path, Roadmap, Space, Validity, shorten, weighted_distance};

/// A wall at x = 0, with a door of this half width at y = 0.8.
struct Wall {
    door: f32,
    states: [Block; 2],
}

impl Wall {
    fn is_free(&self, x: f32, y: f32) -> bool {
        x.abs() > 0.1 || (y - 0.8).abs() < self.door
    }
}

impl Validity for Wall {
    fn states(&mut self) -> &mut [Block] {
        &mut self.states
    }

    fn each_free(&mut self) -> u32 {
        (0..LANES)
            .map(|lane| u32::from(self.is_free(self.states[0][lane], self.states[1][lane])) << lane)
            .sum()
    }

    fn confirm(&mut self, from: &[f32], to: &[f32]) -> bool {
        let at = |share: f32, axis: usize| from[axis] + share * (to[axis] - from[axis]);
        (0..=2000_u16)
            .map(|step| f32::from(step) / 2000.0)
            .all(|share| self.is_free(at(share, 0), at(share, 1)))
    }
}

const ENDS: [[f32; 2]; 2] = [[-0.8, -0.5], [0.8, -0.5]];

fn space() -> Space {
    Space { lower: vec![-1.0; 2], upper: vec![1.0; 2], density: vec![40.0; 2] }
}

fn solve(door: f32, seed: u64) -> Option<Path> {
    let (space, mut wall, mut random) =
        (space(), Wall { door, states: Default::default() }, Pcg64Mcg::seed_from_u64(seed));
    let mut path = Connect::new(&space, &ENDS[0], &ENDS[1]).run(&mut wall, &mut random, 20_000)?;
    shorten(&mut path, &space, &[1.0; 2], 200, &mut wall, &mut random);
    Some(path)
}

#[test]
fn a_path_goes_through_a_narrow_door_and_is_nearly_the_shortest() {
    let shortest = 2.0 * 0.7_f32.hypot(1.27) + 0.2;
    for seed in 0..20 {
        let path = solve(0.03, seed).unwrap();
        let states: Vec<_> = path.states().collect();
        assert_eq!([states[0], states[states.len() - 1]], ENDS.each_ref().map(|end| &end[..]));
        let mut wider = Wall { door: 0.031, states: Default::default() };
        assert!(states.windows(2).all(|edge| wider.confirm(edge[0], edge[1])), "seed {seed}");
        assert!((0.999 * shortest..1.12 * shortest).contains(&path.length(&[1.0; 2])), "seed {seed}");
        assert_eq!(solve(0.03, seed), Some(path));
    }
}

#[test]
fn a_closed_wall_ends_the_search_with_its_nearest_miss() {
    let (space, mut wall) = (space(), Wall { door: 0.0, states: Default::default() });
    let mut connect = Connect::new(&space, &ENDS[0], &ENDS[1]);
    assert!(connect.run(&mut wall, &mut Pcg64Mcg::seed_from_u64(0), 2000).is_none());
    assert!((2000..2100).contains(&connect.spent()));
    let [near, far] = connect.nearest_miss();
    assert!(near[0] < -0.1 && far[0] > 0.1 && far[0] - near[0] < 0.35, "{near:?} and {far:?}");
}

#[test]
fn the_nearest_states_are_those_that_brute_force_finds() {
    let (random, weights) = (&mut Pcg64Mcg::seed_from_u64(0), [1.0, 3.0, 0.2]);
    for count in [0, 1, 16, 17, 700] {
        let states: Vec<[f32; 3]> = (0..count).map(|_| random.random()).collect();
        let nearby = Nearby::new(&weights, (0..count).collect(), |id| &states[id as usize]);
        for wanted in [0, 1, 5, 40] {
            let state: [f32; 3] = random.random();
            let mut all: Vec<u32> = (0..count).collect();
            all.sort_by_key(|&id| weighted_distance(&weights, &states[id as usize], &state).to_bits());
            all.truncate(wanted);
            assert_eq!(nearby.nearest(&state, wanted).iter().map(|near| near.1).collect::<Vec<_>>(), all);
        }
    }
}

#[test]
fn a_roadmap_leads_through_the_door_and_none_of_its_edges_is_trusted() {
    // The edge from 0 to 3 goes through the wall, and node 4 is joined to nothing.
    let states = [[-0.3, -0.5], [-0.3, 0.8], [0.3, 0.8], [0.3, -0.5], ENDS[0]].concat();
    let edges = [[0, 1], [1, 2], [2, 3], [0, 3]].map(|nodes| (nodes, 0.0));
    let roadmap = Roadmap::new(&[1.0; 2], states, &edges, &[]);
    let route = |door| {
        let (wall, random) =
            (&mut Wall { door, states: Default::default() }, &mut Pcg64Mcg::seed_from_u64(0));
        roadmap.route(&space(), [&ENDS[0], &ENDS[1]], 100, wall, random)
    };
    assert_eq!(route(0.03), Some(Path::through(&[ENDS[0], [-0.3, 0.8], [0.3, 0.8], ENDS[1]])));
    assert_eq!(route(0.0), None);
}

#[test]
fn an_end_that_sees_no_node_grows_a_tree_until_it_does() {
    let roadmap = Roadmap::new(&[1.0; 2], vec![0.5, 0.0, 0.5, -0.5], &[([0, 1], 0.0)], &[]);
    let (wall, random) =
        (&mut Wall { door: 0.1, states: Default::default() }, &mut Pcg64Mcg::seed_from_u64(0));
    assert!(!roadmap.is_in_sight(&space(), &ENDS[0], wall));
    let path = roadmap.route(&space(), [&ENDS[0], &ENDS[1]], 20_000, wall, random).unwrap();
    assert!(path.states().zip(path.states().skip(1)).all(|(from, to)| wall.confirm(from, to)));
}

//! The crates below the robot: numbers, curves, solids and search.

use std::hint::black_box;

use curves::{BSpline, Dmp};
use lanes::{Block, LANES, Lanes, Pose, Real, dispatch};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use search::{Connect, Space, Validity};
use solids::Shape;

use crate::Group;

pub fn lanes(group: &mut Group) {
    let angles = Block::from_fn(|lane| lane as f32 - 8.0);
    group.throughput(criterion::Throughput::Elements(LANES as u64)).bench_function(
        "sine and cosine",
        |bencher| {
            bencher.iter(|| {
                dispatch!(simd => {
                    let (sine, cosine) = Lanes::load(simd, black_box(&angles)).sin_cos();
                    (sine + cosine).store()
                })
            });
        },
    );
}

pub fn curves(group: &mut Group, spline: &BSpline) {
    group.bench_function("bounds of a spline", |bencher| {
        bencher.iter(|| {
            let pieces = black_box(spline).pieces();
            [0, 1, 2, 3].map(|order| pieces.range(order))
        });
    });
    let times: Vec<_> = (0..=200).map(|row| spline.duration() * f64::from(row) / 200.0).collect();
    let rows: Vec<_> = times.iter().flat_map(|&time| spline.evaluate(time, 0)).collect();
    group.bench_function("fit a primitive", |bencher| {
        bencher.iter(|| {
            Dmp::fit(spline.dimension(), &times, black_box(&rows), 2e-3).expect("the rows are sound")
        });
    });
}

pub fn solids(group: &mut Group) {
    let link = [(Shape::Cylinder { radius: 0.06, length: 0.3 }, Pose::identity(()))];
    group
        .bench_function("cover a cylinder", |bencher| bencher.iter(|| solids::cover(black_box(&link), 0.01)));
}

/// A unit cube with a wall across its first axis, which is open at one corner.
struct Wall([Block; 6]);

impl Validity for Wall {
    fn states(&mut self) -> &mut [Block] {
        &mut self.0
    }

    fn each_free(&mut self) -> u32 {
        let [x, y, z, ..] = &self.0;
        let is_free = |lane: usize| (x.0[lane] - 0.5).abs() > 0.05 || y.0[lane].min(z.0[lane]) > 0.7;
        (0..LANES).map(|lane| u32::from(is_free(lane)) << lane).sum()
    }
}

pub fn search(group: &mut Group) {
    let space = Space { lower: vec![0.0; 6], upper: vec![1.0; 6], density: vec![50.0; 6] };
    let (start, goal) = ([0.1; 6], [0.9, 0.1, 0.1, 0.9, 0.9, 0.9]);
    group.bench_function("connect through a wall", |bencher| {
        bencher.iter(|| {
            let (mut wall, mut random) = (Wall(Default::default()), Pcg64Mcg::seed_from_u64(0));
            Connect::new(&space, &start, &goal).run(&mut wall, &mut random, 100_000).expect("there is a way")
        });
    });
}

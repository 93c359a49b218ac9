//! Each crate's kernels, in a group of that crate's name. `cargo xtask bench criterion/` runs them, and so does
//! `cargo bench -p benches`, where a filter such as `^kin/` chooses one group.
//!
//! Throughput is in states. Lanes that are not several times faster than `f64` have lost their inlining.

mod geometry;
mod optimizers;
mod robot;

use std::cell::LazyCell;

use criterion::Criterion;

type Group<'a> = criterion::BenchmarkGroup<'a, criterion::measurement::WallTime>;
type Measure<'a> = &'a dyn Fn(&mut Group);

fn main() {
    // Preparing the robot takes longer than most groups do, so it waits until one needs it.
    let (mut criterion, reach) =
        (Criterion::default().configure_from_args(), LazyCell::new(robot::Reach::new));
    let groups: [(&str, Measure); _] = [
        ("lanes", &geometry::lanes),
        ("kin", &|group| reach.kin(group)),
        ("curves", &|group| geometry::curves(group, &reach.spline)),
        ("solids", &geometry::solids),
        ("hyperframes", &|group| reach.hyperframes(group)),
        ("search", &geometry::search),
        ("lm-lbfgs", &optimizers::lm_lbfgs),
        ("diffusion-opt", &optimizers::diffusion_opt),
        ("nsga2", &optimizers::nsga2),
        ("fgrad", &optimizers::fgrad),
        ("cma-es", &optimizers::cma_es),
        ("planner", &|group| reach.planner(group)),
    ];
    let only = std::env::args().find_map(|word| Some(word.strip_prefix('^')?.strip_suffix('/')?.to_owned()));
    for (name, measure) in
        groups.into_iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only == name))
    {
        measure(&mut criterion.benchmark_group(name));
    }
    criterion.final_summary();
}

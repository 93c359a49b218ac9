//! Trades the mass of a steel cantilever against the sag of its tip, within a limit on stress.

use nsga2::{Error, Nsga2};

/// In SI units, as all below.
const LENGTH: f64 = 1.0;
const LOAD: f64 = 1e3;
const DENSITY: f64 = 7850.0;
const STIFFNESS: f64 = 210e9;
const MOST_STRESS: f64 = 200e6;

fn main() -> Result<(), Error> {
    // The variables are the width and the height of the section.
    let mass = |x: &[f64]| DENSITY * LENGTH * x[0] * x[1];
    let sag = |x: &[f64]| 4.0 * LOAD * LENGTH.powi(3) / (STIFFNESS * x[0] * x[1].powi(3));
    let stress = |x: &[f64]| 6.0 * LOAD * LENGTH / (x[0] * x[1].powi(2));
    let mut beam = nsga2::from_fn([0.005; 2], [0.1; 2], |x| [mass(x), sag(x)])
        // A section over four times as high as it is wide might buckle sideways.
        .with_constraints(|x| [stress(x) / MOST_STRESS - 1.0, x[1] / (4.0 * x[0]) - 1.0]);
    let front = Nsga2::default().minimize(&mut beam, &[], 100)?.front;

    println!("width mm  height mm  mass kg  sag mm");
    for member in nsga2::thin(front.objectives(), 2, 8)?.into_iter().filter_map(|index| front.get(index)) {
        let (x, f) = (member.x, member.objectives);
        println!("{:8.1} {:10.1} {:8.2} {:7.2}", 1e3 * x[0], 1e3 * x[1], f[0], 1e3 * f[1]);
    }
    Ok(())
}

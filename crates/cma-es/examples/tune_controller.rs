//! Tunes a PID controller on a simulation, whose saturation and peak leave no useful gradient.

use cma_es::{CmaEs, CmaEsSettings, Error, problem};

const TICK: f64 = 1e-3;

/// A unit mass lifts its own weight by 1 m. The cost is the time-weighted error, plus the overshoot.
fn step_response([proportional, integral, derivative]: [f64; 3]) -> f64 {
    let (mut height, mut speed, mut summed, mut cost, mut peak) = (0.0, 0.0, 0.0, 0.0, 1.0_f64);
    for tick in 0..3000 {
        let error: f64 = 1.0 - height;
        summed += TICK * error;
        let force = (proportional * error + integral * summed - derivative * speed).clamp(-30.0, 30.0);
        speed += TICK * (force - 9.81);
        height += TICK * speed;
        cost += TICK * f64::from(tick) * TICK * error.abs();
        peak = peak.max(height);
    }
    cost + peak - 1.0
}

fn main() -> Result<(), Error> {
    // The variables are the gains' logarithms, so that one noise suits them all.
    let mut simulation = problem::from_fn(3, |x, _| step_response([x[0], x[1], x[2]].map(f64::exp)))
        .with_bounds([0.0; 3], [6.0; 3]);
    let mut x = [1.0; 3];
    let settings =
        CmaEsSettings { noise: 2.0, restarts: 2, max_evaluations: 3000, ..CmaEsSettings::default() };
    println!("{:?}", CmaEs::new(settings).minimize(&mut simulation, &mut x, u64::MAX)?);
    println!("gains: {:.1?}", x.map(f64::exp));
    Ok(())
}

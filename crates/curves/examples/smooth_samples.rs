//! Fits a quintic to samples of a circle, then bounds its derivatives at every instant.

use std::f64::consts::TAU;

use curves::{BSpline, Error};

fn main() -> Result<(), Error> {
    let times: Vec<f64> = (0..=200).map(|sample| f64::from(sample) / 200.0).collect();
    let points: Vec<f64> = times.iter().flat_map(|t| [(TAU * t).cos(), (TAU * t).sin()]).collect();
    let knots = (-5..=17).map(|knot| f64::from(knot.clamp(0, 12)) / 12.0).collect();
    let pieces = BSpline::fit(5, knots, 2, &times, &points)?.pieces();

    for (order, name) in ["position", "velocity", "acceleration"].into_iter().enumerate() {
        let x = pieces.range(order)[0];
        println!(
            "{name} of x: {:.5} at {:.3} s to {:.5} at {:.3} s",
            x.min, x.time_of_min, x.max, x.time_of_max
        );
    }
    Ok(())
}

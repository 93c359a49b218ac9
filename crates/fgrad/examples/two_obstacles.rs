//! Bends a planar wave around two discs, by the plain gradient and under two other metrics.

use std::f64::consts::TAU;

use fgrad::{Affine, Descent, DescentSettings, Error, Functional, Metric, problem};

const POINTS: usize = 61;
/// Each disc's centre and radius, and the room beyond it at which the cost begins.
const DISCS: [([f64; 2], f64); 2] = [([0.3, 0.12], 0.08), ([0.7, -0.11], 0.08)];
const BUFFER: f64 = 0.02;

fn wave(height: f64) -> Vec<f64> {
    let along = (0..POINTS).map(|point| point as f64 / (POINTS - 1) as f64);
    along.flat_map(|x| [x, height * (TAU * x).sin()]).collect()
}

/// The sum of each point's squared depth in the buffers.
fn nearness(path: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.fill(0.0);
    let mut cost = 0.0;
    for (point, slope) in path.chunks(2).zip(gradient.chunks_mut(2)) {
        for ([x, y], radius) in DISCS {
            let (x, y) = (point[0] - x, point[1] - y);
            let depth = (radius + BUFFER - x.hypot(y)).max(0.0);
            cost += depth * depth;
            slope[0] -= 2.0 * depth * x / x.hypot(y);
            slope[1] -= 2.0 * depth * y / x.hypot(y);
        }
    }
    cost
}

fn main() -> Result<(), Error> {
    let taught = wave(0.15);
    let metrics = [
        ("identity", Metric::identity(POINTS)?),
        ("smoothness", Metric::smoothness(POINTS, 2)?),
        ("Fisher", Metric::fisher(&[&wave(0.12), &taught, &wave(0.2)], 2, 0.01)?),
    ];
    println!("metric      iterations  change of acceleration");
    for (name, metric) in metrics {
        let ends = Affine::of_points(2, POINTS)?.pinned(0, &[0.0, 0.0])?.pinned(POINTS - 1, &[1.0, 0.0])?;
        let mut functional = Functional::new(ends, &metric, problem::from_fn(2 * POINTS, nearness))?;
        // Below this cost, no point is in a disc.
        let settings = DescentSettings { cost_threshold: BUFFER * BUFFER, ..Default::default() };
        let mut path = taught.clone();
        let outcome = Descent::new(settings).minimize(&mut functional, &mut path, 1000)?;

        let change: Vec<_> = path.iter().zip(&taught).map(|(new, old)| new - old).collect();
        let bends = change.windows(5).map(|near| (near[0] - 2.0 * near[2] + near[4]).powi(2));
        let size = (bends.sum::<f64>() * (POINTS as f64 - 1.0).powi(3)).sqrt();
        println!("{name:<11} {:>10}  {size:.2}", outcome.iterations);
    }
    Ok(())
}

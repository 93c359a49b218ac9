//! Bends a straight path around a disc that is known only by whether points are inside it.

use diffusion_opt::problem::Objective;
use diffusion_opt::{Error, Mppi, MppiSettings};

const POINTS: usize = 19;
const RADIUS: f64 = 0.3;

/// The variables are the heights of evenly spaced points from (−1, 0) to (1, 0).
struct Detour;

fn along(index: usize) -> f64 {
    2.0 * (index + 1) as f64 / (POINTS + 1) as f64 - 1.0
}

impl Objective for Detour {
    fn dimension(&self) -> usize {
        POINTS
    }

    fn evaluate(&mut self, heights: &[f64], _gradient: &mut [f64]) -> f64 {
        let inside = heights.iter().enumerate().filter(|&(i, y)| along(i).hypot(*y) < RADIUS).count();
        let (starts, ends) = ([0.0].iter().chain(heights), heights.iter().chain(&[0.0]));
        let length: f64 = starts.zip(ends).map(|(from, to)| (along(1) - along(0)).hypot(to - from)).sum();
        length + inside as f64
    }

    /// A random walk that comes back to zero, so that neighbours move together.
    fn shape_noise(&mut self, noise: &mut [f64]) {
        let mut height = 0.0;
        for value in noise.iter_mut() {
            height += *value;
            *value = height;
        }
        for (i, value) in noise.iter_mut().enumerate() {
            *value -= height * (along(i) + 1.0) / 2.0;
        }
    }
}

fn main() -> Result<(), Error> {
    let mut heights = [0.0; POINTS];
    let mut mppi = Mppi::new(MppiSettings { noise: 0.1, ..MppiSettings::default() });
    println!("{:?}", mppi.minimize(&mut Detour, &mut heights, 80)?);
    println!("heights: {heights:.2?}");
    Ok(())
}

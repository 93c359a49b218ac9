//! Fits `height * exp(-rate * t)` to readings, with both numbers kept from going negative.

use lm_lbfgs::problem::{Bounds, LeastSquares};
use lm_lbfgs::{Error, Lm};

/// Readings at t = 0, 1, 2 and so on.
struct Decay([f64; 6]);

impl LeastSquares for Decay {
    fn dimension(&self) -> usize {
        2
    }

    fn residual_count(&self) -> usize {
        self.0.len()
    }

    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        let (height, rate) = (x[0], x[1]);
        for (i, row) in jacobian.chunks_exact_mut(2).enumerate() {
            let (time, left) = (i as f64, (-rate * i as f64).exp());
            residuals[i] = height * left - self.0[i];
            row.copy_from_slice(&[left, -time * height * left]);
        }
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &[0.0; 2], upper: &[f64::INFINITY; 2] })
    }
}

fn main() -> Result<(), Error> {
    let mut x = [1.0, 1.0];
    let outcome = Lm::default().minimize(&mut Decay([5.1, 3.0, 1.9, 1.1, 0.7, 0.4]), &mut x, 50)?;
    println!("height {:.3}, rate {:.3}: {outcome:?}", x[0], x[1]);
    Ok(())
}

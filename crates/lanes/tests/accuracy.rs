//! The stated error bounds, which the certifier relies on.

use lanes::{Block, Enclosure, Lanes, Real, SIN_COS_ERROR, Wide, WideBlock, dispatch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn narrow_sine_and_cosine_keep_their_stated_error() {
    for (step, count) in [(1e-5, 50_000), (0.0125, 50_000)] {
        for block in -count..count {
            let angles = Block::from_fn(|lane| (block * 16 + lane as i32) as f32 * step);
            let (sin, cos) = dispatch!(simd => {
                let (sin, cos) = Lanes::load(simd, &angles).sin_cos();
                (sin.store(), cos.store())
            });
            for (lane, &angle) in angles.iter().enumerate() {
                let exact = f64::from(angle).sin_cos();
                let error =
                    (f64::from(sin[lane]) - exact.0).abs().max((f64::from(cos[lane]) - exact.1).abs());
                assert!(error < SIN_COS_ERROR, "{error} at {angle}");
            }
        }
    }
}

#[test]
fn wide_sine_and_cosine_match_the_standard_library() {
    for block in -20_000..20_000 {
        let angles = WideBlock::from_fn(|lane| f64::from(block * 8 + lane as i32) * 0.00731);
        let (sin, cos) = dispatch!(simd => {
            let (sin, cos) = Wide::load(simd, &angles).sin_cos();
            (sin.store(), cos.store())
        });
        for (lane, angle) in angles.iter().enumerate() {
            assert!((sin[lane] - angle.sin()).abs() < 2e-15 && (cos[lane] - angle.cos()).abs() < 2e-15);
        }
    }
}

fn formula<R: Real>(a: R, b: R) -> R {
    let (sin, cos) = (a * b).sin_cos();
    sin.mul_add(a, -cos * cos) - b * b * a
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_enclosure_holds_every_value(
        [a, b, slope_a, slope_b] in [-3.0..3.0, -3.0..3.0, -0.5..0.5, -0.5..0.5f64],
        [s, off] in [-1.0..1.0, -0.01..0.01f64],
    ) {
        let enclose = |centre, slope| Enclosure { centre, slope, error: off.abs() };
        let bound = formula(enclose(a, slope_a), enclose(b, slope_b));
        let value = formula(a + slope_a * s + off, b + slope_b * s - off);
        prop_assert!((value - bound.centre - bound.slope * s).abs() <= bound.error + 1e-12);
    }
}

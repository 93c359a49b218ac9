use lm_lbfgs::problem::from_fn;
use lm_lbfgs::{Error, Lbfgs, LbfgsSettings, LineSearch, Lm};

#[test]
fn bad_bounds_are_named_and_leave_the_point_alone() {
    for (lower, upper, expected) in [
        (&[0.0][..], &[1.0, 1.0][..], "the lower bound has 1 numbers, but the problem has 2 variables"),
        (&[0.0, 2.0], &[1.0, 1.0], "variable 1 has bounds [2, 1], which hold no finite number"),
        (&[f64::NAN, 0.0], &[1.0, 1.0], "variable 0 has bounds [NaN, 1], which hold no finite number"),
        (
            &[0.0, f64::INFINITY],
            &[1.0, f64::INFINITY],
            "variable 1 has bounds [inf, inf], which hold no finite number",
        ),
    ] {
        let mut x = [5.0; 2];
        let result =
            Lbfgs::default().minimize(&mut from_fn(2, |_, _| 0.0).with_bounds(lower, upper), &mut x, 1);
        assert_eq!((result.unwrap_err().to_string().as_str(), x), (expected, [5.0; 2]));
    }
}

#[test]
fn bad_settings_are_named() {
    let usual = LbfgsSettings::default();
    for (settings, expected) in [
        (LbfgsSettings { history: usize::MAX, ..usual }, "`history`"),
        (LbfgsSettings { max_step: f64::NAN, ..usual }, "`max_step`"),
        (LbfgsSettings { gradient_tolerance: -1.0, ..usual }, "`gradient_tolerance`"),
        (LbfgsSettings { progress_window: 0, ..usual }, "progress window"),
        (LbfgsSettings { line_search: LineSearch::Batch(0), ..usual }, "batch"),
    ] {
        let error = Lbfgs::new(settings).minimize(&mut from_fn(1, |_, _| 0.0), &mut [0.0], 1).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let mut solver = Lm::default();
    solver.settings.damping.factor = 1.0;
    let result = solver.minimize(&mut testbed::case("beale").unwrap(), &mut [0.0; 2], 1);
    assert!(matches!(result, Err(Error::Setting { name: "damping.factor", .. })));
}

#[test]
fn empty_problems_are_refused() {
    assert_eq!(
        Lbfgs::default().minimize(&mut from_fn(0, |_, _| 0.0), &mut [], 1),
        Err(Error::Empty { what: "variables" })
    );
    let result = Lm::default().minimize(&mut testbed::case("hs5").unwrap(), &mut [0.0; 2], 1);
    assert_eq!(result, Err(Error::Empty { what: "residuals" }));
}

#[test]
fn a_cost_without_a_floor_ends_at_a_finite_point() {
    let mut slope = from_fn(1, |x, gradient| {
        assert!(x[0].is_finite());
        gradient[0] = 1.0;
        x[0]
    });
    let outcome = Lbfgs::default().minimize(&mut slope, &mut [0.0], 5000).unwrap();
    assert!(outcome.cost.is_finite() && outcome.cost < -1e300, "{outcome:?}");
}

//! The problems with several objectives, and their conformance check.

use problem::{MultiObjective, Outcome, Stop};
use testbed::{FrontConformance, front_cases};

/// The figures are pymoo 0.6.2's mean objectives and violation, over the same points.
#[test]
fn values_match_pymoo() {
    const POINTS: u32 = 200;
    let theirs: [(&str, &[f64]); 16] = [
        ("zdt1", &[0.508, 3.90932376, 0.0]),
        ("zdt2", &[0.508, 5.42595916, 0.0]),
        ("zdt3", &[0.508, 3.940667769, 0.0]),
        ("zdt4", &[0.508, 157.3349977, 0.0]),
        ("zdt6", &[0.924466913, 8.452220427, 0.0]),
        ("dtlz1", &[59.25159706, 78.11871143, 134.0051915, 0.0]),
        ("dtlz2", &[0.6679638543, 0.78961427, 1.15555739, 0.0]),
        ("dtlz3", &[397.8221525, 464.7442721, 684.711155, 0.0]),
        ("dtlz4", &[1.818981408, 0.01808371743, 0.02354524532, 0.0]),
        ("dtlz5", &[0.7776706763, 0.8407705749, 1.15555739, 0.0]),
        ("dtlz6", &[3.84823482, 4.379583719, 6.363503625, 0.0]),
        ("dtlz7", &[0.5, 0.498, 18.25991451, 0.0]),
        ("bnh", &[45.219856, 21.364964, 0.0062994072]),
        ("srn", &[273.1248, -134.4336, 92.908536]),
        ("tnk", &[std::f64::consts::FRAC_PI_2, 1.564513141, 6.840716248]),
        ("osy", &[-462.243904, 132.036704, 2.010523813]),
    ];
    assert_eq!(front_cases().len(), theirs.len());
    for (case, (name, expected)) in front_cases().into_iter().zip(theirs) {
        assert_eq!((case.name, case.objective_count() + 1), (name, expected.len()));
        let mut shares = (1..).map(|step| (0.618 * f64::from(step)).fract());
        let (mut means, mut objectives) = (vec![0.0; expected.len()], case.reference.clone());
        for _ in 0..POINTS {
            let ranges = case.bounds().lower.iter().zip(case.bounds().upper);
            let x: Vec<_> =
                ranges.zip(&mut shares).map(|((low, high), share)| low + (high - low) * share).collect();
            let violation = case.values(&x, &mut objectives);
            for (mean, value) in means.iter_mut().zip(objectives.iter().chain([&violation])) {
                *mean += value / f64::from(POINTS);
            }
        }
        let agree =
            means.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() <= 1e-9 * theirs.abs());
        assert!(agree, "{name} has {means:?}");
    }
}

#[test]
fn landmarks_are_feasible_and_within_the_reference() {
    for case in front_cases() {
        for x in &case.landmarks {
            let mut objectives = case.reference.clone();
            assert_eq!(
                (x.len(), case.values(x, &mut objectives)),
                (case.bounds().lower.len(), 0.0),
                "{}",
                case.name
            );
            assert!(
                objectives.iter().zip(&case.reference).all(|(value, limit)| value < limit),
                "{}",
                case.name
            );
        }
    }
}

#[test]
fn conformance_catches_each_broken_promise() {
    let conformance = FrontConformance { cases: front_cases(), max_iterations: 5, tolerance: 0.1 };
    let faults = |front: fn(&dyn MultiObjective) -> Vec<Vec<f64>>, evaluations| {
        let outcome = Outcome { cost: 0.0, iterations: 0, evaluations, stop: Stop::Budget };
        let failures = conformance.check(|problem, _| Ok((front(problem), outcome)));
        failures.iter().map(ToString::to_string).collect::<String>()
    };
    let idle = faults(|_| Vec::new(), 0);
    assert!(
        ["missed the front", "lost the repairs", "took an upper bound"]
            .iter()
            .all(|fault| idle.contains(fault))
    );
    assert!(faults(|_| Vec::new(), 1).contains("reported 1 evaluations, but made 0"));
    assert!(faults(|problem| vec![vec![99.0; problem.bounds().lower.len()]], 0).contains("out of bounds"));
    let corners = faults(|problem| vec![problem.bounds().lower.to_vec(), problem.bounds().upper.to_vec()], 0);
    assert!(corners.contains("not feasible") && corners.contains("dominates it"));
}

//! Rows that repeat, crowd, or lie on a limit.

use proptest::prelude::*;

use super::*;
use crate::certifier::seeded;

#[test]
fn awkward_rows_are_ordinary_input() {
    let cell = cell(LIMITS, []);
    let cases: [&[[f64; 2]]; 9] = [
        &[[0.0, 0.0], [1.0, 0.0], [0.0, 0.0]],
        &[[0.0, 0.0], [0.5, 0.4], [0.5, 0.4], [0.5 + 1e-5, 0.4], [1.0, 0.0]],
        &[[0.0, 0.0], [0.0, 0.0], [0.5, 0.4], [0.5, 0.4]],
        &[[1.0, 1.0], [1.0 + 5e-6, 1.0]],
        &[[0.0, 0.0], [3.0, 0.3], [3.0, 0.6], [0.0, 0.0]],
        &[[0.0, 0.0], [2.999, 0.3], [2.999, 0.6], [0.0, 0.0]],
        &[[-3.0, -3.0], [3.0, 3.0]],
        &[[-3.0, 0.0], [-2.99, 0.3], [1.0, 1.0], [3.0, 1.0]],
        &[[0.0, 0.0], [1e-3, 0.0], [2.0, 1.0], [2.001, 1.002], [-2.0, -1.0], [-2.0, -1.01]],
    ];
    for (rows, degree) in cases.into_iter().flat_map(|rows| [3, 5, 7].map(|degree| (rows, degree))) {
        for segment_seconds in [None, Some([0.3, 10.0])] {
            println!("{rows:?} {degree} {segment_seconds:?}");
            assert_exports(
                &cell,
                &solved(&cell, &ParetoRequest { degree, segment_seconds, ..through(rows) }),
            );
        }
    }
}

#[test]
fn rows_that_jitter_on_one_spot_are_exported() {
    let cell = cell(LIMITS, []);
    for size in [2e-8, 4e-8, 1e-7] {
        let jitter = (0..12).map(|row| [2.4, 1.7].map(|rate| 0.5 + size * (rate * f64::from(row)).sin()));
        let rows: Vec<_> = jitter.chain([[1.0, 0.8], [1.5, 0.2]]).collect();
        assert_exports(&cell, &solved(&cell, &through(&rows)));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_rows_in_range_have_a_front(
        steps in prop::collection::vec(([-1.0..1.0, -1.0..1.0], -4.0..0.7_f64), 2..14),
        half in 1..4_usize,
        effort in prop_oneof![Just(1e6), 14.0..25.0],
    ) {
        let walk = |at: &mut [f64; 2], (way, digits): &([f64; 2], f64)| {
            *at = [0, 1].map(|joint| (at[joint] + way[joint] * 10f64.powf(*digits)).clamp(-3.0, 3.0));
            Some(*at)
        };
        let rows: Vec<_> = steps.iter().scan([2.0, 0.0], walk).collect();
        let cell = cell(&format!("{LIMITS}, effort = {effort:e}"), []);
        let front = solved(&cell, &ParetoRequest { degree: 2 * half + 1, ..through(&rows) });
        prop_assert!(peak_use(&front.members[0]) > 0.99 || front.motion().duration() < 0.02);
        assert_exports(&cell, &front);
    }
}

#[test]
fn repeated_rows_take_no_time_unless_every_segment_must() {
    let (cell, request) = (cell(LIMITS, []), through(&[[0.0, 0.0], [0.5, 0.4], [0.5, 0.4], [1.0, 0.9]]));
    let member = &solved(&cell, &request).members[0];
    assert_eq!(member.waypoint_times[1], member.waypoint_times[2]);
    assert!(member.motion.spline().evaluate(member.waypoint_times[1], 1)[0] > 0.5);
    let member = &solved(&cell, &ParetoRequest { segment_seconds: Some([0.25, 3.0]), ..request }).members[0];
    assert_close(&[member.waypoint_times[2] - member.waypoint_times[1]], &[0.25], 1e-3);
    assert_eq!(member.motion.spline().evaluate(member.waypoint_times[1] + 0.1, 0), [0.5, 0.4]);

    let still = solved(&cell, &through(&[[0.5, 0.4]; 3]));
    assert_eq!((still.members.len(), still.members[0].objectives()), (1, [0.0; 3]));
    assert_eq!(cell.export(still.motion()).unwrap().points().end(), 0.0);
}

#[test]
fn a_joint_that_rests_on_its_limit_stops_nothing() {
    let front = solved(&cell(LIMITS, []), &through(&[[0.0, 3.0], [0.5, 3.0], [1.0, 3.0], [1.2, 3.0]]));
    assert!(front.notes.is_empty());
    let front = solved(&cell(LIMITS, []), &through(&[[0.0, 2.0], [0.5, 3.0], [1.0, 2.5]]));
    assert_eq!(front.notes, ["waypoints[1]: the robot stops here"]);
}

#[test]
fn denser_rows_on_one_curve_cost_no_time() {
    let fastest = |limits: &str, spans: u32, curve: fn(f64) -> [f64; 2]| {
        let rows: Vec<_> = (0..=spans).map(|row| curve(f64::from(row) / f64::from(spans))).collect();
        solved(&cell(limits, []), &through(&rows)).motion().duration()
    };
    // Low limits make the way up to speed as long as many rows.
    let gentle = "velocity = 3, acceleration = 4, jerk = 20";
    let wave: fn(f64) -> [f64; 2] = |along| [(4.0 * along).sin(), (2.8 * along).cos()];
    let line: fn(f64) -> [f64; 2] = |along| [along, 0.0];
    let there_and_back: fn(f64) -> [f64; 2] = |along| [(4.0 * along).sin(), 0.5];
    for (limits, curve) in [(LIMITS, wave), (gentle, wave), (gentle, line), (gentle, there_and_back)] {
        let (sparse, dense) = (fastest(limits, 14, curve), fastest(limits, 200, curve));
        assert!(dense < 1.05 * sparse, "{dense} s against {sparse} s");
    }
    // Dense rows leave no room to round a corner, but it costs no more than a stop.
    let corner = fastest(gentle, 200, |along| [2.0 * along.min(0.5), 2.0 * along.max(0.5) - 1.0]);
    assert!(corner < 2.0 * 1.02 * fastest(gentle, 14, line), "{corner} s");
}

//! Ways that an obstacle or gravity bars.

use std::f64::consts::FRAC_PI_2;

use super::*;

#[test]
fn a_way_that_gravity_bars_is_gone_round_or_named() {
    // Held straight out, the arm needs 12.3 N·m at the shoulder. Folded, it needs 7.4.
    let request = through(&[[-FRAC_PI_2, 0.0], [FRAC_PI_2, 0.0]]);
    let front = solved(&cell(&format!("{LIMITS}, effort = 10.5"), []), &request);
    assert!(front.notes.iter().any(|note| note.starts_with("segment 0")));
    let feeble = cell(&format!("{LIMITS}, effort = 5"), []);
    assert_unsolved(feeble.pareto(&request), &["segment 0"]);
    assert_unsolved(
        feeble.pareto(&through(&[[-FRAC_PI_2, 0.0], [0.0, 0.0]])),
        &["waypoints[1]", "gravity", "shoulder"],
    );
}

#[test]
fn a_curve_that_swings_into_something_is_repaired() {
    let rows = [[-0.5, 0.0], [0.5, 0.0], [0.5, 0.8]];
    let free = solved(&gantry([]), &through(&rows));
    assert!(free.motion().spline().pieces().range(0)[1].min < -0.02);
    // The first wall leaves the line 1 cm more than its margin, and the second 0.1 mm.
    for gap in [0.01, 1e-4] {
        let cell = gantry([block("wall", [0.9, 0.2, 0.2], [0.05, -0.125 - gap, 0.0])]);
        let front = solved(&cell, &through(&rows));
        assert!(front.members.len() > 10 && front.notes.len() > 1);
        assert_exports(&cell, &front);
    }
}

#[test]
fn an_obstacle_between_waypoints_is_gone_round_or_its_segment_named() {
    let request = ParetoRequest {
        segment_seconds: Some([0.2, 8.0]),
        ..through(&[[-0.9, 0.3], [-0.5, 0.0], [0.5, 0.0]])
    };
    let front = solved(&gantry([block("post", [0.2, 0.4, 0.2], [0.0; 3])]), &request);
    assert!(front.members.len() > 10 && front.notes.iter().any(|note| note.starts_with("segment 1")));
    assert_unsolved(
        gantry([block("wall", [1e-3, 3.0, 0.2], [0.0; 3])]).pareto(&request),
        &["segment 1", "`wall`"],
    );
    assert_invalid(
        gantry([block("post", [0.1; 3], [-0.5, 0.0, 0.0])]).pareto(&request),
        &["waypoints[1]", "`post`"],
    );
}

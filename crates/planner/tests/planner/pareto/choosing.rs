//! Choosing a member, from a new front or a saved one.

use super::*;

#[test]
fn each_rule_chooses_its_member() {
    let mut front = solved(&cell(LIMITS, []), &ParetoRequest { population: 60, ..through(&ZIGZAG) });
    let all: Vec<_> = front.members.iter().map(FrontMember::objectives).collect();
    let least = |axis: usize, within: f64| {
        all.iter().filter(|row| row[0] <= within).map(|row| row[axis]).fold(f64::MAX, f64::min)
    };
    let mut choose = |prefer, max_duration| {
        front.choose(&Choice { prefer, max_duration, ..Choice::default() }).map(FrontMember::objectives)
    };
    for (axis, prefer) in
        [Preference::Fastest, Preference::LeastEnergy, Preference::Smoothest].into_iter().enumerate()
    {
        let weights = Preference::Weights(std::array::from_fn(|other| f64::from(other == axis)));
        assert_eq!(choose(prefer, None).unwrap()[axis], least(axis, f64::MAX));
        assert_eq!(choose(weights, Some(3.0)).unwrap()[axis], least(axis, 3.0));
    }
    let ([time, _, jerk], slowest) = (choose(Preference::Knee, None).unwrap(), all[all.len() - 1]);
    assert!(all[0][0] < time && time < slowest[0] / 2.0 && jerk < all[0][2] / 3.0);
    assert_unsolved(choose(Preference::Knee, Some(0.5)), &["max_duration = 0.5", "least is"]);
    assert_invalid(choose(Preference::Weights([0.0; 3]), None), &["weights"]);
    assert_invalid(choose(Preference::Fastest, Some(f64::NAN)), &["max_duration"]);
    assert_invalid(Choice::default().pick(&[]), &["no members"]);
    let gentle = Choice { max_jerk: Some(jerk), max_energy: Some(f64::INFINITY), ..Choice::default() };
    assert!(front.choose(&gentle).unwrap().jerk <= jerk && front.motion().duration() <= time);
}

#[test]
fn a_saved_front_is_proven_again_and_not_trusted() {
    let (cell, request) = (cell(LIMITS, []), through(&ZIGZAG));
    let (front, choose) =
        (solved(&cell, &request), Choice { prefer: Preference::Smoothest, ..Choice::default() });
    let again = cell.choose_again(&ParetoRequest { choose, ..request.clone() }, saved(&front)).unwrap();
    assert_eq!((&again.members, again.chosen), (&front.members, choose.pick(&front.members).unwrap()));

    let slower = crate::certifier::cell("velocity = 1, acceleration = 10", [])
        .choose_again(&request, saved(&front))
        .unwrap();
    assert!(slower.members.len() < front.members.len() && slower.notes[0].contains("front[0]"));

    let tampered = |tamper: fn(&mut SavedMember)| {
        let mut members = saved(&front);
        members.iter_mut().for_each(tamper);
        cell.choose_again(&request, members)
    };
    assert_unsolved(tampered(|member| member.waypoint_times[2] += 1e-3), &["waypoints[2] is missed"]);
    assert_unsolved(tampered(|member| member.waypoint_times[2] = f64::NAN), &["waypoints[1]"]);
    assert_unsolved(tampered(|member| member.waypoint_times[4] -= 1e-4), &["do not run from"]);
    assert_invalid(tampered(|member| member.waypoint_times.truncate(2)), &["front[0]", "2 waypoint times"]);
    let hurry = |member: &mut SavedMember| {
        member.spline.scale_time(0.1).unwrap();
        member.waypoint_times.iter_mut().for_each(|time| *time *= 0.1);
    };
    assert_unsolved(tampered(hurry), &["velocity limit"]);
    let mut elsewhere = request.clone();
    elsewhere.waypoints[0] = vec![-1.0, 1e-5].into();
    assert_unsolved(cell.choose_again(&elsewhere, saved(&front)), &["waypoints[0] is missed", "`elbow`"]);
    let bounded = ParetoRequest { segment_seconds: Some([0.0, 0.01]), ..request.clone() };
    assert_unsolved(cell.choose_again(&bounded, saved(&front)), &["must take 0 to 0.01 s"]);
    assert_invalid(cell.choose_again(&request, Vec::new()), &["saved front"]);
}

//! What the public interface cannot reach: derivatives, enclosures, and the certifier's refusals.

use std::sync::LazyLock;

use nalgebra::Vector3;

use super::*;
use crate::certificate::{Demands, certify_against};
use crate::files::{Example, Overrides, Runner};
use crate::terms::Terms;

/// The blade example.
static TWO_ARMS: LazyLock<(Cell, FollowRequest)> = LazyLock::new(|| {
    let task = Example::named("blade").unwrap().unpack().unwrap().record.parse().unwrap();
    Runner::new(crate::files::Job::Follow, Overrides::default()).follow_request(task).unwrap()
});

/// With cones too, whose directions turn sharply.
fn aimed_course() -> Course {
    let (cell, request) = &*TWO_ARMS;
    let turn =
        |index: usize| Vector3::new((index as f64).cos(), (index as f64).sin(), 0.3) * (1 + index % 3) as f64;
    let aim =
        Aim { axis: Vector3::x(), directions: (0..request.points.len()).map(turn).collect(), cone: 0.3 };
    let request =
        FollowRequest { aim: Some(aim), up_cone: Some(0.5), rounding: Rounding::None, ..request.clone() };
    Course::new(cell.robot(), &request).unwrap()
}

#[test]
fn slopes_match_finite_differences() {
    let (course, q) = (aimed_course(), [0.3, -1.0, 0.5, 1.1, -0.4, 0.2]);
    let mut gauge = Gauge::new(TWO_ARMS.0.robot().tree(), &course);
    for track in &course.tracks {
        gauge.place(&q);
        for (joint, slope) in gauge.slopes(track).collect::<Vec<_>>().into_iter().enumerate() {
            let [after, before] = [1e-6, -1e-6].map(|nudge| {
                let mut q = q;
                q[joint] += nudge;
                gauge.place(&q);
                gauge.offset(track, 0.4)
            });
            assert!(((after - before) * 5e5 - slope).norm() < 1e-5, "{:?}, joint {joint}", track.kind);
        }
    }
}

#[test]
fn enclosures_hold_the_path_and_its_directions() {
    let course = aimed_course();
    for (from, to) in [(0.0, 1.0), (0.1, 0.11), (0.3, 0.42), (0.5, 0.5), (0.97, 1.0)] {
        for (track, step) in course.tracks.iter().flat_map(|track| (0..=200).map(move |step| (track, step))) {
            let (share, bound) = (f64::from(step) / 200.0, course.enclose(track, from, to));
            let value = course.wanted(track, from + share * (to - from));
            for (bound, value) in [(bound.x, value.x), (bound.y, value.y), (bound.z, value.z)] {
                assert!(
                    (bound.centre + bound.slope * (2.0 * share - 1.0) - value).abs() <= bound.error + 1e-12
                );
            }
        }
    }
}

#[test]
fn the_certifier_refuses_what_leaves_the_path() {
    let (cell, request) = &*TWO_ARMS;
    let followed = cell.follow(request).unwrap();
    let (spline, process) = (followed.motion.spline(), followed.motion.terms.process.clone().unwrap());
    let refusal = |process: Process| {
        let (terms, mut checker) = (Terms { process: Some(process), ..Terms::default() }, cell.checker());
        let demands = Demands { start: None, goals: &[], is_result: true, terms: &terms };
        certify_against(cell.robot(), &mut checker, demands, spline.clone())
            .err()
            .map(|refusal| refusal.reason(&checker))
    };
    assert_eq!(refusal(process.clone()), None);

    // A spike a few millimetres wide, which samples would miss.
    let mut points: Vec<_> = (0..=2000)
        .map(|step| {
            let q = spline.evaluate(
                process.window[0] + (process.window[1] - process.window[0]) * f64::from(step) / 2000.0,
                0,
            );
            let pose = |name| {
                cell.robot()
                    .frame(Some(name))
                    .map(|frame| {
                        crate::tool::body_pose(cell.robot().tree(), frame.body, &q).compose(&frame.pose)
                    })
                    .unwrap()
            };
            let point = pose("holder/blade").apply_inverse(pose("gun/nozzle").translation);
            Vector3::new(point.x, point.y, point.z)
        })
        .collect();
    let through = |points: &[Vector3<f64>]| {
        let request = FollowRequest { points: points.to_vec(), rounding: Rounding::None, ..request.clone() };
        let mut course = Course::new(cell.robot(), &request).unwrap();
        course.progress = (0..=2000).map(|step| f64::from(step) / 2000.0).collect();
        Process { course: course.into(), ..process.clone() }
    };
    assert_eq!(refusal(through(&points)), None);
    points[777].z += 0.00501;
    let [begin, end] = process.window;
    for (wrong, words) in [
        (through(&points), "off the path"),
        (Process { window: [begin + 0.01, end + 0.01], ..process.clone() }, "off the path"),
        (Process { window: [begin, 99.0], ..process.clone() }, "and the motion ends"),
        (Process { entry: Some(vec![0.0; 6]), ..process.clone() }, "off its start"),
    ] {
        assert!(refusal(wrong).is_some_and(|reason| reason.contains(words)), "{words}");
    }
}

/// Slowing the quickest motion to this speed would stretch its ramps to many seconds.
#[test]
fn a_slowed_motion_gets_ramps_for_its_own_speed() {
    let (cell, request) = &*TWO_ARMS;
    let request = FollowRequest { speed: Some(1e-3), ramps: true, ..request.clone() };
    let job = Job::new(cell, &request, &mut Vec::new()).unwrap();
    let seed = crate::ik::seed_in_range(job.robot, request.start.as_deref());
    let branches = job.branches(&mut cell.checker(), &seed).unwrap();
    let followed = job.slow_the_quickest(&branches[..1], job.fixed_seconds.unwrap()).unwrap();
    let ([begin, end], duration) = (followed.process_window, followed.motion.duration());
    assert!((followed.speed - 1e-3).abs() < 1e-12);
    assert!(begin < 1.0 && duration - end < 1.0, "{begin} s, and {} s", duration - end);
}

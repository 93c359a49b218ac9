//! Each job's page agrees with its result.

use planner::files::Solution;

use super::*;

fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MIN, f64::max)
}

#[test]
fn a_plans_samples_agree_with_its_certificate() {
    let (answer, entry) = example("panda");
    let (solution, task) = (answer.outcome.unwrap(), task_of(&entry));
    let (proven, clip) = (solution.certificate().unwrap(), &task["clips"][0]);
    assert_near(&floats(&clip["position"])[..7], &HOME, 1e-6);
    let peaks = &proven.peak_use;
    for (key, peak) in [
        ("velocity", &peaks.velocity),
        ("acceleration", &peaks.acceleration),
        ("jerk", &peaks.jerk),
        ("torque", &peaks.effort),
    ] {
        let limits = list(&clip["limits"][key]).iter().map(|limit| limit.as_f64().unwrap());
        let sampled =
            greatest(floats(&clip[key]).iter().zip(limits.cycle()).map(|(value, limit)| value.abs() / limit));
        let bound = peak.as_ref().unwrap().share;
        assert!((bound - 0.03..bound + 1e-6).contains(&sampled), "{key}: {sampled} against {bound}");
    }
    let least = -greatest(floats(&clip["gaps"]["scene"]["distance"]).iter().map(|distance| -distance));
    assert!((0.0..0.005).contains(&(least - proven.clearance.unwrap())), "{least}");
    let trace = floats(&clip["traces"][0]["points"]);
    assert_near(&trace[trace.len() - 3..], &floats(&task["goals"][0]["pose"])[9..], 2e-4);
}

#[test]
fn evidence_leaves_the_result_as_it_is() {
    let record = Example::named("panda").unwrap().unpack().unwrap().record;
    let plain = Runner::new(Job::Plan, Overrides::default()).answer(&record).outcome.unwrap();
    assert_eq!(plain.trajectory(), answer(Job::Plan, &record).0.outcome.unwrap().trajectory());
}

#[test]
fn limits_are_those_that_the_motion_was_given() {
    let clip = |changes| task_of(&answer(Job::Plan, &record(&task_with(changes))).1)["clips"][0].take();
    let [full, half] = [json!({}), json!({ "speed_scale": 0.5 })].map(clip);
    assert_eq!(half["limits"]["velocity"][0], full["limits"]["velocity"][0].as_f64().unwrap() / 2.0);
}

#[test]
fn a_checked_program_has_its_moves_limits_and_says_what_was_judged() {
    let steps = json!([{ "goal": { "joints": turned(-1.0) }, "speed_scale": 0.5 }]);
    let record = record(&task_with(json!({ "goal": null, "steps": steps })));
    let (answer, planned) = answer(Job::Plan, &record);
    let (_folder, mut saved) = saved(&answer);
    let runner = Runner::new(Job::Plan, Overrides::default());
    let (verdict, evidence) = Evidence::gather(|| runner.check(&record, saved.take(), Some(0.25)));
    let checked = task_of(&Entry::of_check(verdict, evidence));
    assert_eq!(checked["clips"][0]["limits"], task_of(&planned)["clips"][0]["limits"]);
    assert_eq!(checked["facts"][0]["value"], "0.250 s");
}

#[test]
fn a_program_carries_its_part_and_leaves_it() {
    let data = data_of(&example("tending").1.html());
    let clip = &data["tasks"][0]["clips"][0];
    let part = |stage| parts(&data, stage).into_iter().find(|part| part["name"] == "part").unwrap();
    let mut roles: Vec<_> = list(&clip["stages"]).iter().map(|stage| &part(stage)["role"]).collect();
    roles.dedup();
    assert_eq!(roles, ["object", "held", "object"]);
    // The fingers close on the part, which the program allows.
    assert!(
        floats(&clip["gaps"]["scene"]["distance"])
            .iter()
            .all(|distance| distance.is_nan() || *distance > 0.0)
    );
    assert!(list(&clip["marks"]).iter().any(|mark| mark["text"].as_str().unwrap().contains("attach `part`")));
}

#[test]
fn a_path_has_no_rates_and_each_ik_solution_stands_still() {
    let path = task_of(&answer(Job::Path, &record(&task_with(json!({})))).1);
    assert!(path["clips"][0]["velocity"].is_null() && floats(&path["clips"][0]["times"]).len() > 100);
    let (answer, entry) =
        answer(Job::Ik, &record(&task_with(json!({ "goal": { "position": [0.4, 0, 0.4] } }))));
    let (Ok(Solution::Ik(found)), task) = (answer.outcome, task_of(&entry)) else {
        panic!("there is no solution")
    };
    assert_eq!(list(&task["clips"]).len(), found.solutions.len());
    for (clip, joints) in list(&task["clips"]).iter().zip(&found.solutions) {
        assert_near(&floats(&clip["position"]), joints, 1e-6);
    }
}

#[test]
fn follow_has_its_error_and_its_convergence() {
    let (answer, entry) = example("blade");
    let (Ok(Solution::Follow(followed)), task) = (answer.outcome, task_of(&entry)) else {
        panic!("it failed")
    };
    let (error, bound) =
        (&task["clips"][0]["errors"][0], 1e3 * followed.motion.certificate().path_error.unwrap());
    assert!((0.8 * bound..=bound).contains(&greatest(floats(&error["values"]))));
    assert!(bound <= error["tolerance"].as_f64().unwrap());
    let objectives: Vec<_> =
        list(&task["convergence"]).iter().map(|at| at["objective"].as_f64().unwrap()).collect();
    let ([begin, end], last) = (followed.process_window, objectives[objectives.len() - 1]);
    assert!(last < objectives[0] && (last / (end - begin) - 1.0).abs() < 0.1, "{objectives:?}");
}

#[test]
fn only_arms_without_solids_are_sticks_and_have_no_clearance() {
    for (name, bodies) in [("blade", 6), ("panda", 0)] {
        let data = data_of(&example(name).1.html());
        let sticks = list(&data["world"]["parts"]).iter().filter(|part| part["role"] == "stick");
        let drawn: std::collections::BTreeSet<_> = sticks.map(|part| part["body"].as_u64()).collect();
        assert_eq!((drawn.len(), data["tasks"][0]["clips"][0]["gaps"].is_null()), (bodies, bodies > 0));
    }
}

#[test]
fn a_front_has_a_clip_for_each_member() {
    let (answer, entry) = example("inspection");
    let (Ok(Solution::Front(front)), task) = (answer.outcome, task_of(&entry)) else { panic!("it failed") };
    assert_eq!((list(&task["clips"]).len(), &task["chosen"]), (front.members.len(), &json!(front.chosen)));
    for (clip, member) in list(&task["clips"]).iter().zip(&front.members) {
        assert_near(&[greatest(floats(&clip["times"]))], &[member.motion.duration()], 1e-4);
    }
}

#[test]
fn adapt_has_the_collision_before_and_none_after() {
    let task = task_of(&example("wipe").1);
    let collides =
        |clip: &Value| floats(&clip["gaps"]["scene"]["distance"]).iter().any(|&distance| distance <= 0.0);
    assert_eq!(list(&task["clips"]).iter().map(collides).collect::<Vec<_>>(), [false, true]);
}

/// A small library for the shelf, with one hint.
pub(super) fn library() -> (usize, Entry) {
    let (cell, hints) = (shelf(), [planner::Request::new(turned(-1.0), turned(1.0))]);
    let options = planner::FrameOptions { lessons: 20, frames: 50, ..planner::FrameOptions::default() };
    let library = cell.build_frames(&hints, &options, |_| {}).unwrap();
    (library.limbs()[0].frames().len(), Entry::of_frames(&cell, library.into(), &hints))
}

#[test]
fn a_library_has_its_frames_and_the_routes_of_its_hints() {
    let (frames, entry) = library();
    let task = task_of(&entry);
    assert!(frames > 0 && !floats(&task["library"]["edges"]).is_empty());
    assert_eq!(floats(&task["library"]["centres"]).len(), 3 * frames);
    let route = floats(&task["clips"][0]["position"]);
    assert_near(&[route[0], route[route.len() - 7]], &[-1.0, 1.0], 1e-6);
}

#[test]
fn a_robots_cover_has_every_sphere() {
    let robot = shelf().robot().clone();
    let task = task_of(&Entry::of_robot(robot.clone()));
    let counts = list(&task["cover"]).iter().map(|link| floats(&link["spheres"]).len() / 4);
    assert!(counts.eq(robot.collision_model().links().iter().map(|link| link.spheres().count())));
}

#[test]
fn names_are_only_ever_data() {
    let scene = json!({ "objects": [{ "name": MARKUP, "sphere": 0.05, "position": [0.3, 0.3, 0.5] }] });
    let page = answer(Job::Plan, &record(&task_with(json!({ "name": MARKUP, "scene": scene })))).1.html();
    assert!(!page.contains("<img src=x") && !page.contains("<!--"));
    assert_eq!(page.matches("</script>").count(), 3);
    assert_eq!(data_of(&page)["title"], MARKUP);
}

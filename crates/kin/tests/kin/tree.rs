//! Choosing joints, deriving limits, and merging links.

use kin::{GRAVITY, Inertial, Joint, Limits, Link, Model, NamedFrame, Tree, TreeOptions};
use nalgebra::{Isometry3, Vector3};

use crate::{assert_close, assert_refused, assert_warned, branches, chain};

fn options(planned: Option<&[&str]>, locked: &[(&str, f64)]) -> TreeOptions {
    TreeOptions {
        planned: planned.map(|names| names.iter().map(|&name| name.into()).collect()),
        locked: locked.iter().map(|&(name, value)| (name.into(), value)).collect(),
        ..Default::default()
    }
}

fn whole(model: &Model) -> Tree {
    Tree::new(model, &TreeOptions::default()).unwrap()
}

#[test]
fn free_joints_are_planned_in_file_order_unless_locked() {
    let tree = Tree::new(&branches(), &options(None, &[("lift", 0.5), ("balance", -0.4)])).unwrap();
    let names: Vec<_> = tree.joints().iter().map(|joint| joint.name.as_str()).collect();
    assert_eq!(names, ["wrist", "turn", "reach", "feed"]);
    // The world, four planned joints, and the two that follow the wrist.
    assert_eq!(tree.bodies().len(), 7);
    assert!(tree.bodies().iter().enumerate().skip(1).all(|(index, body)| body.parent < index));
    assert_eq!(["arm", "bracket", "weight"].map(|link| tree.frame(link).unwrap().body), [1; 3]);
}

#[test]
fn other_joints_rest_at_the_limit_nearest_zero() {
    let model = chain(&[
        ("prismatic", "<limit lower='0.2' upper='1'/>"),
        ("prismatic", "<mimic joint='j1' offset='1'/>"),
    ]);
    let tree = Tree::new(&model, &options(Some(&[]), &[])).unwrap();
    assert_close(tree.link_pose(&[], "l2").unwrap().translation.vector.as_slice(), &[1.4, 0.0, 0.0], 1e-15);
}

#[test]
fn bad_choices_of_joints_are_refused_by_name() {
    let tree = |planned, locked| Tree::new(&branches(), &options(planned, locked));
    assert_refused(tree(Some(&["elbow"]), &[]), &["`elbow`", "not in the robot"]);
    assert_refused(tree(Some(&["turn", "turn"]), &[]), &["`turn`", "twice"]);
    assert_refused(tree(Some(&["mount"]), &[]), &["`mount`", "fixed"]);
    assert_refused(tree(Some(&["curl"]), &[]), &["`curl`", "mimics `wrist`"]);
    assert_refused(tree(Some(&["turn"]), &[("turn", 0.0)]), &["`turn`", "both"]);
    assert_refused(tree(None, &[("elbow", 0.0)]), &["`elbow`", "not in the robot"]);
    assert_refused(tree(None, &[("mount", 0.0)]), &["`mount`", "cannot be locked"]);
    assert_refused(tree(None, &[("lift", 2.5)]), &["`lift`", "2.5", "-2 to 2"]);
    assert_refused(tree(None, &[("turn", f64::INFINITY)]), &["`turn`", "finite"]);
    assert_refused(tree(None, &[("balance", 0.1)]), &["`balance`", "planned `lift`"]);
    assert_refused(tree(None, &[("lift", 1.0), ("balance", 0.1)]), &["`balance`", "-0.9"]);
}

#[test]
fn floating_and_planar_joints_are_held_and_cannot_be_planned() {
    for kind in ["floating", "planar"] {
        let model = chain(&[(kind, "<origin xyz='0 0 1'/>"), ("continuous", "")]);
        assert_warned(&model.warnings, "held at its origin");
        assert_eq!(whole(&model).link_pose(&[0.0], "l2").unwrap().translation.z, 1.0);
        assert_refused(Tree::new(&model, &options(Some(&["j1"]), &[])), &["`j1`", kind]);
    }
}

#[test]
fn only_the_soft_limits_that_are_given_narrow_the_range() {
    let tree = |soft: &str| {
        whole(&chain(&[("revolute", &format!("<limit lower='-2' upper='2'/><safety_controller {soft}/>"))]))
    };
    assert_eq!(tree("soft_upper_limit='1.5'").joints()[0].limits.range(), (-2.0, 1.5));
    assert_eq!(tree("soft_lower_limit='-1' soft_upper_limit='3'").joints()[0].limits.range(), (-1.0, 2.0));
    let apart = tree("soft_lower_limit='3'");
    assert_eq!(apart.joints()[0].limits.range(), (-2.0, 2.0));
    assert_warned(apart.warnings(), "soft limits");
}

#[test]
fn a_followers_limits_bind_its_source() {
    let source = "<limit lower='-2' upper='2' velocity='3' jerk='10' effort='7'/>";
    let tree = |follower| whole(&chain(&[("revolute", source), ("revolute", follower)]));
    let bound = tree(
        "<limit lower='-1' upper='9' velocity='4' acceleration='6' jerk='100' effort='1'/>\
         <mimic joint='j1' multiplier='-2' offset='1'/><dynamics damping='1' friction='1'/>",
    );
    let joint = &bound.joints()[0];
    let [lower, upper, velocity, acceleration, jerk, effort] = [-2.0, 1.0, 2.0, 3.0, 10.0, 7.0].map(Some);
    assert_eq!(joint.limits, Limits { lower, upper, velocity, acceleration, jerk, effort });
    assert_eq!((joint.damping, joint.friction), (4.0, 2.0));
    assert_warned(bound.warnings(), "narrow the range of `j1`");

    assert_warned(
        tree("<limit lower='5' upper='6'/><mimic joint='j1'/>").warnings(),
        "outside the range of `j1`",
    );
    assert_eq!(tree("<mimic joint='j1' multiplier='0'/>").bodies().len(), 2);
}

#[test]
fn a_joint_is_continuous_only_if_its_followers_come_round_with_it() {
    for (multiplier, continuous) in [(-2.0, true), (0.5, false)] {
        let mimic = format!("<mimic joint='j1' multiplier='{multiplier}'/>");
        assert_eq!(
            whole(&chain(&[("continuous", ""), ("continuous", &mimic)])).joints()[0].continuous,
            continuous
        );
    }
}

#[test]
fn states_are_mapped_by_name() {
    let tree = Tree::new(&branches(), &options(Some(&["lift", "turn"]), &[("feed", 0.1)])).unwrap();
    let with =
        |extra: &[(&'static str, f64)]| tree.configuration([&[("turn", 2.0), ("lift", 1.0)], extra].concat());
    assert_eq!(with(&[("balance", -0.9), ("feed", 0.1)]).unwrap(), [1.0, 2.0]);
    assert_refused(with(&[("balance", 0.9)]), &["`balance`", "-0.9"]);
    assert_refused(with(&[("feed", f64::NAN)]), &["`feed`", "0.1"]);
    assert_refused(with(&[("turn", 2.0)]), &["`turn`", "twice"]);
    assert_refused(with(&[("elbow", 0.0)]), &["`elbow`"]);
    assert_refused(tree.configuration([("turn", 2.0)]), &["`lift`", "not given"]);
}

#[test]
fn named_frames_act_as_links() {
    let pose = Isometry3::new(Vector3::new(0.1, 0.2, 0.3), Vector3::y());
    let frame = |name: &str, link: &str| NamedFrame { name: name.into(), link: link.into(), pose };
    let with = |frames| Tree::new(&branches(), &TreeOptions { frames, ..Default::default() });
    let tree = with(vec![frame("tool", "ram"), frame("tip", "tool")]).unwrap();
    let [ram, tip] = ["ram", "tip"].map(|link| tree.link_pose(&[0.3; 5], link).unwrap());
    assert_close(tip.to_homogeneous().as_slice(), (ram * pose * pose).to_homogeneous().as_slice(), 1e-14);
    assert_eq!(tree.frame_names().last(), Some("tip"));
    assert_refused(with(vec![frame("tip", "hand")]), &["`hand`"]);
    assert_refused(with(vec![frame("ram", "arm")]), &["`ram`", "exists"]);
}

#[test]
fn a_payload_weighs_on_a_massless_arm() {
    let tree = whole(&chain(&[("continuous", "<axis xyz='0 -1 0'/>"), ("fixed", "<origin xyz='0.5 0 0'/>")]));
    assert!(!tree.has_inertia());
    let payload = Inertial { mass: 2.0, centre: Vector3::x(), ..Default::default() };
    assert_refused(tree.clone().with_payload("l2", &Inertial { mass: -1.0, ..payload }), &["`l2`", "-1"]);
    let tree = tree.with_payload("l2", &payload).unwrap();
    assert!(tree.has_inertia());
    assert_close(tree.torque(&[0.0], &[5.0], &[1.0]).unwrap().as_slice(), &[3.0 * GRAVITY + 4.5], 1e-12);
}

#[test]
fn edited_models_are_checked_again() {
    let mut model = branches();
    model.links.push(Link { name: "stand".into(), ..Default::default() });
    assert_refused(Tree::new(&model, &TreeOptions::default()), &["`stand`", "one root"]);
    model.joints.push(Joint::fixed("bolts", "stand", "base", Isometry3::translation(0.0, 0.0, 1.0)));
    assert_eq!(model.root().unwrap().name, "stand");
    assert_eq!(whole(&model).frame("base").unwrap().pose.translation.z, 1.0);

    let nowhere = Isometry3::translation(f64::NAN, 0.0, 0.0);
    assert_refused(Tree::new(&model, &TreeOptions { base: nowhere, ..Default::default() }), &["base"]);
    model.joints[0].limits.velocity = Some(f64::NAN);
    assert_refused(Tree::new(&model, &TreeOptions::default()), &["`wrist`", "NaN"]);
}

#[test]
fn a_very_long_chain_of_mimics_loads() {
    let mimics: Vec<_> = (2..=20_000).map(|next| format!("<mimic joint='j{next}' offset='1'/>")).collect();
    let joints: Vec<_> =
        mimics.iter().map(String::as_str).chain([""]).map(|inner| ("prismatic", inner)).collect();
    let tree = whole(&chain(&joints));
    assert_eq!(tree.link_pose(&[1.0], "l20000").unwrap().translation.x, 20_000.0 * 20_001.0 / 2.0);
}

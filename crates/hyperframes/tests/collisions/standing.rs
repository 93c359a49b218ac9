//! Distances in one configuration, and which pairs are checked.

use hyperframes::{Checker, Pair, RobotModel, Scene};
use nalgebra::Isometry3;

use crate::robots::{ARM, HOLDERS, MARGINS, MESHES, Rig, TWINS, gantry, link, tree};
use crate::shapes::{at, ball, block, object, scene, seeded};

fn compare_distances(rig: &Rig, cases: u64) {
    const RANGE: f64 = 0.15;
    let (mut apart, mut touching) = (0, 0);
    for seed in 0..cases {
        let random = &mut seeded(seed);
        let q = rig.random_state(random);
        let scene = scene((0..18).map(|_| rig.object_near(random, &q, 0.3)));
        let mut checker = Checker::new(&rig.robot, &scene);
        let (near, contacts) = (checker.within(&q, RANGE), checker.contacts(&q));
        assert!(
            near.is_sorted_by_key(|near| near.distance) && contacts.is_sorted_by_key(|near| near.distance)
        );
        let mut expected = 0;
        for pair in rig.reference.all_pairs(18) {
            let distance = rig.reference.distance(pair, scene.objects(), &q);
            let found = near.iter().find(|near| near.pair == pair).map_or(RANGE, |near| near.distance);
            let error = found.max(0.0) - distance.min(RANGE);
            assert!(error.abs() < 1e-6, "seed {seed}, {pair:?}: {found} for {distance}");
            assert_eq!(
                contacts.iter().any(|near| near.pair == pair),
                distance < 6e-6,
                "seed {seed}, {pair:?}"
            );
            expected += usize::from(distance < RANGE);
        }
        assert_eq!(near.len(), expected, "seed {seed}");
        (apart, touching) = (apart + near.len() - contacts.len(), touching + contacts.len());
    }
    assert!(apart > 100 && touching > 20, "{apart} apart, {touching} touching");
}

#[test]
fn distances_between_primitives_match() {
    compare_distances(&ARM, 200);
    compare_distances(&TWINS, 100);
}

#[test]
fn distances_to_meshes_match() {
    compare_distances(&MESHES, 40);
}

#[test]
fn distances_to_held_objects_match() {
    HOLDERS.iter().for_each(|rig| compare_distances(rig, 40));
}

#[test]
fn a_contact_has_its_depth_and_its_names() {
    let floor = scene([object(block(1.0, 1.0, 0.2), at(0.0, 0.0, -0.1), None)]);
    for shape in [ball(0.05), block(0.1, 0.1, 0.1)] {
        let rig = gantry(shape, None);
        let mut checker = Checker::new(&rig.robot, &floor);
        let contact = checker.contacts(&[0.1, 0.2, 0.03])[0];
        assert!((contact.distance + 0.02).abs() < 1e-6, "{contact:?}");
        assert_eq!(checker.names(contact.pair), ("tool", "object 0"));
    }
}

#[test]
fn only_ignored_and_always_touching_pairs_are_left_out() {
    let joints =
        [["a", "base", "revolute", "0 0 0", "0 0 1", ""], ["b", "a", "prismatic", "0 0 0", "1 0 0", ""]];
    let robot = |ignored: &[(String, String)], travel: f64| {
        let links = ["base", "a", "b"].map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0))).to_vec();
        let ranges = [(-3.0, 3.0), (0.0, travel)];
        RobotModel::new(tree(&joints, Isometry3::identity()), links, ignored, MARGINS, &ranges).unwrap()
    };
    let contacts = |robot: &RobotModel| -> Vec<Pair> {
        Checker::new(robot, &Scene::new()).contacts(&[0.0; 2]).iter().map(|near| near.pair).collect()
    };
    let (stuck, parting, ignoring) =
        (robot(&[], 0.19), robot(&[], 0.21), robot(&[("base".into(), "b".into())], 0.19));
    assert_eq!(stuck.always_touching().collect::<Vec<_>>(), [("b", "base")]);
    assert_eq!(parting.always_touching().chain(ignoring.always_touching()).count(), 0);
    assert_eq!([&stuck, &parting, &ignoring].map(contacts), [vec![], vec![Pair::Links(2, 0)], vec![]]);
}

#[test]
fn only_a_joints_own_links_are_exempt_among_neighbours() {
    let joints = [
        ["pillar", "base", "fixed", "0.7 0 0", "0 0 1", ""],
        ["stand", "base", "fixed", "0 0 0", "0 0 1", ""],
        ["collar", "stand", "fixed", "0 0 0", "0 0 1", ""],
        ["plate", "stand", "fixed", "0 0 0", "0 0 1", ""],
        ["hub", "plate", "revolute", "0 0 0", "0 0 1", ""],
        ["arm", "hub", "fixed", "0 0 0", "0 0 1", ""],
        ["tool", "arm", "fixed", "0 0.89 0", "0 0 1", ""],
    ];
    let robot = |without: &str| {
        let mut links = ["pillar", "stand", "collar", "tool"]
            .map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0)))
            .to_vec();
        links.push(link("arm", block(1.0, 0.05, 0.05), at(0.5, 0.0, 0.0)));
        links.retain(|link| link.name != without);
        RobotModel::new(tree(&joints, Isometry3::identity()), links, &[], MARGINS, &[(-3.0, 3.0)]).unwrap()
    };
    let whole = robot("");
    assert_eq!(whole.always_touching().collect::<Vec<_>>(), [("arm", "collar")]);
    let mut checked: Vec<_> = whole.checked_pairs().collect();
    checked.sort_unstable();
    assert_eq!(checked, [("arm", "pillar"), ("tool", "pillar")]);
    assert_eq!(whole.always_apart().collect::<Vec<_>>(), [("tool", "stand"), ("tool", "collar")]);
    // The pillar is in the way at zero, and never stands in for a missing parent.
    for robot in [whole, robot("stand")] {
        assert_eq!(Checker::new(&robot, &Scene::new()).contacts(&[0.0]).len(), 1);
    }
}

#[test]
fn a_vast_range_leaves_no_pair_out() {
    let joints = [
        ["pillar", "base", "fixed", "0.7 0 0", "0 0 1", ""],
        ["cart", "base", "prismatic", "0 0 0", "1 0 0", ""],
    ];
    let links = ["pillar", "cart"].map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0))).to_vec();
    let robot =
        RobotModel::new(tree(&joints, Isometry3::identity()), links, &[], MARGINS, &[(f64::MIN, f64::MAX)])
            .unwrap();
    assert_eq!(robot.checked_pairs().collect::<Vec<_>>(), [("cart", "pillar")]);
}

#[test]
fn two_robots_always_touch_only_if_one_carries_the_other() {
    for (footing, left_out) in [("base", 0), ("a", 1)] {
        let joints = [
            ["a", "base", "revolute", "0 0 0", "0 0 1", ""],
            ["b", footing, "revolute", "0.1 0 0", "0 0 1", ""],
        ];
        let mut links = ["a", "b"].map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0))).to_vec();
        links[1].robot = 1;
        let robot =
            RobotModel::new(tree(&joints, Isometry3::identity()), links, &[], [MARGINS; 2], &[]).unwrap();
        assert_eq!(
            (robot.always_touching().count(), robot.checked_pairs().count()),
            (left_out, 1 - left_out)
        );
    }
}

#[test]
fn a_pair_is_always_apart_only_while_a_whole_turn_keeps_its_margin() {
    let placed = |gap: f64| {
        let origin = format!("{} 0 0", 0.3 + gap);
        let joints = [
            ["stop", "base", "fixed", "0.06 -0.08 0", "0 0 1", ""],
            ["hub", "base", "revolute", "0 0 0", "0 0 1", ""],
            ["tool", "hub", "fixed", &origin, "0 0 1", ""],
        ];
        tree(&joints, Isometry3::identity())
    };
    let links = ["stop", "tool"].map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0))).to_vec();
    let mut robot = RobotModel::new(placed(0.1), links, &[], MARGINS, &[]).unwrap();
    for (gap, apart) in [(0.1, 1), (0.9 * MARGINS.own, 0), (0.01, 1), (-0.001, 0)] {
        robot = robot.with_tree(placed(gap)).unwrap();
        assert_eq!(
            (robot.always_apart().count(), robot.checked_pairs().count()),
            (apart, 1 - apart),
            "{gap}"
        );
    }
}

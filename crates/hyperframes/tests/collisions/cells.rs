//! Several robots in one tree, held objects, allowed contacts and edited scenes.

use hyperframes::{
    Block, Checker, Clearance, Held, Link, Margins, Pair, Penalty, RobotModel, Scene, Segment, Shape, Vec3,
    Wanted,
};
use nalgebra::Isometry3;
use rand::RngExt;

use crate::robots::{ARM, MARGINS, gantry, link, tree};
use crate::screening::load;
use crate::shapes::{at, ball, block, cup, drum, object, scene, seeded};

/// Whether `q` is clear by the proof, by `admit_end`, by the lanes and by the penalty.
pub fn verdicts(checker: &mut Checker, q: &[f64]) -> [bool; 4] {
    let proven = checker.prove(&Segment(q, q), &mut Clearance::within(0.0, 0.0)).is_ok();
    let admitted = checker.admit_end(q, false).is_ok();
    checker.forget_ends();
    load(checker, &[q.to_vec()]);
    let mut gradient = vec![Block::default(); q.len()];
    let cost = Penalty::new(0.0).evaluate(checker, 1, &Default::default(), &mut gradient)[0];
    [proven, admitted, checker.free_lanes(1, Wanted::Each) == 1, cost == 0.0]
}

pub fn held(shape: Shape, link: &str) -> Held {
    Held {
        name: "part".into(),
        shape,
        link: link.into(),
        pose: at(0.0, 0.0, 0.0),
        touch: Vec::new(),
        margin: None,
    }
}

/// Two robots, each a ball that slides along x over a stand that is 1 m to its side.
fn two_sliders(margins: &[Margins]) -> Result<RobotModel, hyperframes::Error> {
    let joints = [
        ["left_stand", "base", "fixed", "0 1 0", "1 0 0", ""],
        ["left", "left_stand", "prismatic", "0 -1 0", "1 0 0", ""],
        ["right_stand", "base", "fixed", "-5 0 0", "1 0 0", ""],
        ["right", "right_stand", "prismatic", "5 0 0", "1 0 0", ""],
    ];
    let links = [("left_stand", 0), ("left", 0), ("right_stand", 1), ("right", 1)]
        .map(|(name, robot)| Link { robot, ..link(name, ball(0.1), at(0.0, 0.0, 0.0)) });
    RobotModel::new(tree(&joints, Isometry3::identity()), links.to_vec(), &[], margins, &[(-9.0, 9.0); 2])
}

#[test]
fn each_robot_keeps_its_margin_and_two_keep_the_greater() {
    let margins = [0.01, 0.03].map(|scene| Margins { scene, own: 0.0 });
    let robot = two_sliders(&margins).unwrap();
    let rock = scene([object(ball(0.1), at(3.0, 0.0, 0.0), None)]);
    let mut checker = Checker::new(&robot, &rock);
    for off in [-1e-3, 1e-3] {
        for q in [[2.79 - off, 0.0], [0.0, 2.77 - off], [0.0, 0.23 + off], [-4.77 + off, 0.0]] {
            assert_eq!(verdicts(&mut checker, &q), [off > 0.0; 4], "{q:?}");
        }
    }
    let mut pairs: Vec<_> = robot.checked_pairs().collect();
    pairs.sort_unstable();
    assert_eq!(pairs, [("left", "right_stand"), ("right", "left"), ("right", "left_stand")]);
    assert!(two_sliders(&margins[..1]).unwrap_err().to_string().contains("`right_stand` belongs to robot 1"));
}

#[test]
fn a_link_tells_of_its_cover() {
    for shape in [cup(0.05, 0.05), drum(0.05, 0.05)] {
        let robot = gantry(shape, None).robot;
        let tool = &robot.links()[robot.link_index("tool").unwrap()];
        assert_eq!(tool.name(), "tool");
        assert!(tool.spheres().any(|sphere| sphere.contains(Vec3::new(0.05, 0.0, 0.05))));
        assert_eq!(tool.excess(), robot.cover_excess());
    }
}

#[test]
fn a_held_primitive_is_enclosed_within_its_excess() {
    for seed in 0..200 {
        let random = &mut seeded(seed);
        let [x, y, z] =
            [(); 3].map(|()| [0.0, 0.01, 0.1, 2.0][random.random_range(0..4)] * random.random::<f64>());
        let is_box = seed % 2 == 0;
        let shape = if is_box { block(x, y, z) } else { Shape::Cylinder { radius: x, length: z } };
        let robot = ARM.robot.holding(held(shape, "wrist")).unwrap();
        let part = robot.links().last().unwrap();
        for _ in 0..200 {
            let [a, b, c] = [(); 3].map(|()| random.random_range(-0.8..0.8_f64).clamp(-0.5, 0.5));
            let (sin, cos) = random.random_range(0.0..7.0_f64).sin_cos();
            let radial = x * (a + 0.5);
            let point = if is_box {
                Vec3::new(a * x, b * y, c * z)
            } else {
                Vec3::new(radial * cos, radial * sin, c * z)
            };
            assert!(
                part.spheres().any(|sphere| (sphere.centre - point).norm() <= sphere.radius + 1e-12),
                "seed {seed}"
            );
        }
        assert!(
            part.spheres()
                .all(|sphere| sphere.centre.z.abs() + sphere.radius <= z / 2.0 + part.excess() + 1e-12)
        );
    }
}

#[test]
fn a_held_object_keeps_margins_until_it_is_released() {
    let bare = gantry(ball(0.01), None).robot;
    for (own, walls, kept) in [
        (None, None, 0.005),
        (Some(0.02), None, 0.02),
        (None, Some(0.001), 0.001),
        (Some(0.02), Some(0.001), 0.02),
    ] {
        let robot =
            bare.holding(Held { margin: own, pose: at(0.2, 0.0, 0.0), ..held(ball(0.1), "tool") }).unwrap();
        let wall = scene([object(block(0.0, 1.0, 1.0), at(0.3, 0.0, 0.0), walls)]);
        for off in [-3e-4, 3e-4] {
            assert_eq!(verdicts(&mut Checker::new(&robot, &wall), &[-kept - off, 0.0, 0.0]), [off > 0.0; 4]);
        }
        assert_eq!(
            verdicts(&mut Checker::new(&robot.releasing("part").unwrap(), &wall), &[0.0; 3]),
            [true; 4]
        );
    }
}

#[test]
fn a_held_object_meets_the_next_body_unless_it_may_touch() {
    let joints = [["arm", "base", "revolute", "0 0 0", "0 0 1", ""]];
    let links = ["base", "arm"].map(|name| link(name, ball(0.05), at(0.0, 0.0, 0.0))).to_vec();
    let bare = RobotModel::new(tree(&joints, Isometry3::identity()), links, &[], MARGINS, &[]).unwrap();
    let empty = Scene::new();
    for (carrier, other) in [("arm", "base"), ("base", "arm")] {
        let robot = bare
            .holding(held(ball(0.01), carrier))
            .unwrap()
            .with_tree(tree(&joints, Isometry3::translation(1.0, 0.0, 0.0)))
            .unwrap();
        let mut checker = Checker::new(&robot, &empty);
        assert_eq!(verdicts(&mut checker, &[0.0]), [false; 4]);
        checker.allow_contact(&[checker.pair(other, "part").unwrap()]);
        assert_eq!(verdicts(&mut checker, &[0.0]), [true; 4]);
        let robot = bare.holding(Held { touch: vec![other.into()], ..held(ball(0.01), carrier) }).unwrap();
        assert_eq!(verdicts(&mut Checker::new(&robot, &empty), &[0.0]), [true; 4]);
    }
}

#[test]
fn only_the_named_contacts_are_allowed() {
    let bare = gantry(drum(0.1, 0.1), None).robot;
    let robot = bare.holding(held(ball(0.05), "tool")).unwrap();
    let mut rocks = scene([0.0, 1.0].map(|x| object(ball(0.01), at(x, 0.0, 0.0), None)));
    let mut checker = Checker::new(&robot, &rocks);
    let pairs = [checker.pair("tool", "object 0").unwrap(), checker.pair("object 0", "part").unwrap()];
    assert_eq!((pairs, checker.pair("tool", "nothing")), ([Pair::Object(1, 0), Pair::Object(2, 0)], None));
    for count in [1, 2] {
        checker.allow_contact(&pairs[..count]);
        assert_eq!(verdicts(&mut checker, &[0.0; 3]), [count == 2; 4]);
        assert_eq!(verdicts(&mut checker, &[1.0, 0.0, 0.0]), [false; 4]);
    }
    checker.forbid_contact();
    assert_eq!(verdicts(&mut checker, &[0.0; 3]), [false; 4]);

    rocks.set_touch("object 1", vec!["tool".into()]).unwrap();
    assert_eq!(Checker::new(&robot, &rocks).contacts(&[1.0, 0.0, 0.0]).len(), 1);
    rocks.remove("object 0").unwrap();
    let robot = bare.holding(Held { touch: vec!["object 1".into()], ..held(ball(0.05), "tool") }).unwrap();
    assert_eq!(verdicts(&mut Checker::new(&robot, &rocks), &[1.0, 0.0, 0.0]), [true; 4]);
}

#[test]
fn another_tree_moves_the_links_and_what_they_hold() {
    let opened = |origin| {
        let joints = [
            ["a", "base", "revolute", "0 0 0", "0 0 1", ""],
            ["b", "a", "revolute", "0 0 0", "0 0 1", ""],
            ["finger", "b", "fixed", origin, "0 0 1", ""],
        ];
        tree(&joints, Isometry3::identity())
    };
    let links = ["base", "finger"].map(|name| link(name, ball(0.1), at(0.0, 0.0, 0.0))).to_vec();
    let closed = RobotModel::new(opened("0 0 0"), links, &[], MARGINS, &[]).unwrap();
    let closed = closed.holding(Held { pose: at(0.0, 0.0, 1.0), ..held(ball(0.1), "finger") }).unwrap();
    let open = closed.with_tree(opened("0.5 0 0")).unwrap();
    let again = open.with_tree(opened("0 0 0")).unwrap();
    assert_eq!([&closed, &open, &again].map(|robot| robot.always_touching().count()), [1, 0, 1]);
    for z in [0.0, 1.0] {
        let rock = scene([object(ball(0.01), at(0.55, 0.0, z), None)]);
        for (robot, clear) in [(&closed, true), (&open, false), (&again, true)] {
            assert_eq!(verdicts(&mut Checker::new(robot, &rock), &[0.0; 2]), [clear; 4]);
        }
    }
    let slid =
        [["b", "base", "prismatic", "0 0 0", "1 0 0", ""], ["finger", "b", "fixed", "0 0 0", "0 0 1", ""]];
    let sliding = open.with_other_joints(tree(&slid, Isometry3::identity())).unwrap();
    let rock = scene([object(ball(0.01), at(2.0, 0.0, 1.0), None)]);
    assert_eq!(
        [1.0, 2.0].map(|x| verdicts(&mut Checker::new(&sliding, &rock), &[x])),
        [[true; 4], [false; 4]]
    );
    let faults = [
        (open.with_tree(ARM.robot.tree().clone()), "the same planned joints"),
        (open.holding(held(ball(0.1), "b")), "named `part`"),
        (open.holding(held(ball(0.1), "hand")), "no link `hand`"),
        (open.holding(held(ball(f64::NAN), "b")), "radius is NaN"),
        (open.releasing("finger"), "does not hold `finger`"),
    ];
    for (result, cause) in faults {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn an_edited_scene_answers_like_a_new_one() {
    let (rig, random, mut edited) = (&*ARM, &mut seeded(0), Scene::new());
    let q = rig.random_state(random);
    let mut expected = std::collections::BTreeMap::new();
    for _ in 0..600 {
        let name = format!("object {}", random.random_range(0..50));
        let new = hyperframes::Object { name: name.clone(), ..rig.object_near(random, &q, 0.4) };
        match expected.remove(&name) {
            None => {
                assert!(edited.remove(&name).is_err() && edited.move_object(&name, new.pose).is_err());
                edited.add(new.clone()).unwrap();
                expected.insert(name, new);
            }
            Some(old) if random.random() => {
                assert!(edited.move_object(&name, at(f64::NAN, 0.0, 0.0)).is_err());
                edited.move_object(&name, new.pose).unwrap();
                expected.insert(name, hyperframes::Object { pose: new.pose, ..old });
            }
            Some(_) => assert_eq!(edited.remove(&name).unwrap().name, name),
        }
        let mut fresh = Scene::new();
        expected.values().for_each(|object| fresh.add(object.clone()).unwrap());
        let [found, wanted] = [&edited, &fresh].map(|scene| {
            let mut checker = Checker::new(&rig.robot, scene);
            let mut names: Vec<_> =
                checker.within(&q, 0.05).iter().map(|near| checker.names(near.pair)).collect();
            names.sort_unstable();
            names
        });
        assert_eq!(found, wanted);
    }
}

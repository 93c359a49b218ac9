//! The frame library, on two planar arms. Only the first reaches the posts.

use std::sync::LazyLock;

use hyperframes::frames::{
    Examples, FORMAT_VERSION, FrameError, FrameLibrary, FrameOptions, Hyperplanes, Normals, Path, Site,
};
use hyperframes::{Checker, Link, Margins, Object, Pose, RobotModel, Scene, Shape, Vec3};
use kin::{Model, Tree, TreeOptions};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

const RANGES: [(f64, f64); 4] = [(-2.8, 2.8); 4];
/// The first arm must fold to pass the post.
const ENDS: [[f64; 4]; 2] = [[-1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.5, 0.5]];

fn at(x: f64, y: f64) -> Pose<f64> {
    Pose { translation: Vec3::new(x, y, 0.0), ..Pose::identity(()) }
}

/// Two arms of two links, `apart` metres from each other.
fn arms(forearm: f64, apart: f64, margin: f64) -> RobotModel {
    arms_with(forearm, apart, margin, &TreeOptions::default())
}

fn arms_with(forearm: f64, apart: f64, margin: f64, options: &TreeOptions) -> RobotModel {
    let arm = |name: &str, x: f64| {
        format!(
            r#"<link name="{name}_upper"/><link name="{name}_fore"/>
            <joint name="{name}_shoulder" type="continuous">
              <parent link="base"/><child link="{name}_upper"/><origin xyz="{x} 0 0"/><axis xyz="0 0 1"/></joint>
            <joint name="{name}_elbow" type="continuous">
              <parent link="{name}_upper"/><child link="{name}_fore"/><origin xyz="0.5 0 0"/><axis xyz="0 0 1"/></joint>"#
        )
    };
    let urdf =
        format!(r#"<robot name="pair"><link name="base"/>{}{}</robot>"#, arm("a", 0.0), arm("b", -apart));
    let tree = Tree::new(&Model::from_urdf(&urdf).unwrap(), options).unwrap();
    let link = |(name, length): (&str, f64)| Link {
        name: name.into(),
        solids: vec![(Shape::Box { lengths: [length, 0.04, 0.04] }, at(length / 2.0, 0.0))],
        robot: 0,
    };
    let links = [("a_upper", 0.5), ("a_fore", forearm), ("b_upper", 0.5), ("b_fore", 0.5)].map(link);
    RobotModel::new(tree, links.into(), &[], Margins { scene: margin, own: 0.0 }, &RANGES).unwrap()
}

static ROBOT: LazyLock<RobotModel> = LazyLock::new(|| arms(0.5, 3.0, 0.005));
static LIBRARY: LazyLock<FrameLibrary> = LazyLock::new(|| build(&ROBOT, &posts(&[(0.85, 0.0)]), &options()));

fn options() -> FrameOptions {
    FrameOptions { lessons: 200, frames: 150, ..FrameOptions::default() }
}

fn posts(places: &[(f64, f64)]) -> Scene {
    let mut scene = Scene::new();
    for (index, &(x, y)) in places.iter().enumerate() {
        let shape = Shape::Cylinder { radius: 0.1, length: 1.0 };
        scene.add(Object { name: format!("post {index}"), shape, pose: at(x, y), margin: None }).unwrap();
    }
    scene
}

fn site<'a>(robot: &'a RobotModel, scene: &'a Scene) -> Site<'a> {
    Site { robot, scene, ranges: &RANGES }
}

fn build(robot: &RobotModel, scene: &Scene, options: &FrameOptions) -> FrameLibrary {
    let examples = Examples { motions: vec![ENDS.map(Vec::from)], ends: Vec::new() };
    FrameLibrary::build(site(robot, scene), &examples, options, &|_| {}).unwrap()
}

fn update(library: &FrameLibrary, scene: &Scene) -> FrameLibrary {
    library.update(site(&ROBOT, scene), &Examples::default(), &|_| {}).unwrap()
}

/// Asserts that nothing overlaps by more than can hide between samples.
fn assert_free(checker: &mut Checker, from: &[f32], to: &[f32]) {
    for share in (0..=40).map(|step| step as f32 / 40.0) {
        let q: Vec<f64> = from.iter().zip(to).map(|(a, b)| (a + share * (b - a)).into()).collect();
        assert!(checker.contacts(&q).iter().all(|contact| contact.distance > -0.01), "{q:?}");
    }
}

fn route(library: &FrameLibrary, robot: &RobotModel, scene: &Scene, ends: [[f64; 4]; 2]) -> Option<Path> {
    let (mut checker, ends) = (Checker::new(robot, scene), ends.map(|end| end.map(|value| value as f32)));
    let space = robot.search_space(&robot.levers(), RANGES.into_iter());
    let random = &mut Pcg64Mcg::seed_from_u64(0);
    let path = library.route(&mut checker, &space, [&ends[0], &ends[1]], &[1.0; 4], random)?;
    let states: Vec<_> = path.states().collect();
    states.windows(2).for_each(|edge| assert_free(&mut checker, edge[0], edge[1]));
    for (state, end) in [states[0], states[states.len() - 1]].iter().zip(ends) {
        assert!(state.iter().zip(end).all(|(a, b)| (a - b).abs() < 1e-5));
    }
    Some(path)
}

/// Asserts that the first limb's edges are free, and its frames at the boundary with their normals outward.
fn assert_fits(library: &FrameLibrary, scene: &Scene) {
    let (limb, mut checker) = (&library.limbs()[0], Checker::new(&ROBOT, scene));
    let nodes: Vec<_> = limb.nodes().map(|node| [node[0], node[1], 0.0, 0.0]).collect();
    for edge in limb.edges().iter().step_by(5) {
        assert_free(&mut checker, &nodes[edge.nodes[0] as usize], &nodes[edge.nodes[1] as usize]);
    }
    let mut clearance = |frame: &hyperframes::frames::Frame, height: f32| {
        let value = |joint: usize| frame.centre[joint] + height * frame.normal[joint] / limb.levers()[joint];
        let near = checker.within(&[value(0).into(), value(1).into(), 0.0, 0.0], 0.1);
        near.first().map_or(0.1, |near| near.distance)
    };
    let fitting = limb.frames().iter().filter(|frame| {
        let (below, on, above) = (clearance(frame, -0.01), clearance(frame, 0.0), clearance(frame, 0.01));
        (-0.005..0.02).contains(&on) && below < above
    });
    let (fitting, all) = (fitting.count(), limb.frames().len());
    assert!(all >= 30 && fitting >= all * 9 / 10, "{fitting} of {all}");
}

#[test]
fn frames_lie_on_the_boundary_with_either_kind_of_normal() {
    let scene = posts(&[(0.85, 0.0)]);
    let by_gradient = build(&ROBOT, &scene, &FrameOptions { normals: Normals::Gradient, ..options() });
    for library in [&*LIBRARY, &by_gradient] {
        assert_fits(library, &scene);
        let [near, far] = library.limbs() else { panic!("each arm is a limb") };
        assert_eq!([near.joints(), far.joints()], [[0, 1], [2, 3]]);
        for frame in near.frames() {
            let dot = |a: &[f32], b: &[f32]| a[0] * b[0] + a[1] * b[1];
            assert!(
                dot(&frame.normal, &frame.axes).abs() < 1e-3
                    && (dot(&frame.axes, &frame.axes) - 1.0).abs() < 1e-3
            );
            assert!(frame.workspace_box[0][0] < 0.85 && 0.75 < frame.workspace_box[1][0]);
            assert!(near.frames_at(&frame.centre).any(|found| found.centre == frame.centre));
        }
        let report = near.acceptance();
        assert!(
            report.is_covered() && report.within_tolerance > 0.7 && report.ends_in_sight > 0.95,
            "{report:?}"
        );
        assert!(
            report.leak_rate < 0.2 && report.bare_limits().count() == 0 && report.limit_regions.len() == 4
        );
        assert!(far.frames().is_empty() && far.acceptance().is_covered());
    }
}

#[test]
fn the_number_of_threads_does_not_change_a_library() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let again = pool.install(|| build(&ROBOT, &posts(&[(0.85, 0.0)]), &options()));
    assert!(again.to_bytes() == LIBRARY.to_bytes());
}

#[test]
fn every_use_of_the_hyperplanes_gives_a_free_route() {
    let all = Hyperplanes { tests: true, crossing_cost: 0.05, corridors: true, guided_sampling: true };
    for uses in [Hyperplanes::default(), all] {
        let library = LIBRARY.clone().with_hyperplanes(uses).unwrap();
        for shift in [0.0, 0.3, 0.6] {
            let ends = [[-1.0 + shift, 0.1, 0.0, 0.0], [1.0 - shift, -0.1, 0.5, 0.5]];
            assert!(route(&library, &ROBOT, &posts(&[(0.85, 0.0)]), ends).unwrap().states().len() > 2);
        }
    }
}

#[test]
fn limbs_that_would_meet_are_kept_apart() {
    let (robot, scene) = (arms(0.5, 1.4, 0.005), Scene::new());
    let library = build(&robot, &scene, &options());
    // Stretched out, the arms would pass through each other.
    let ends = [[2.0, 0.0, -1.0, 0.0], [2.8, 0.6, 1.0, 0.0]];
    assert!(route(&library, &robot, &scene, ends).unwrap().states().len() > 2);
}

#[test]
fn an_update_drops_what_is_blocked_and_keeps_what_is_untouched() {
    let scene = posts(&[(0.85, 0.0), (0.0, 0.8)]);
    assert_eq!(LIBRARY.changes(site(&ROBOT, &posts(&[(0.85, 0.0)]))).unwrap(), None);
    assert_eq!(LIBRARY.changes(site(&ROBOT, &scene)).unwrap().unwrap().boxes.len(), 1);
    let updated = update(&LIBRARY, &scene);
    assert_fits(&updated, &scene);
    assert_eq!(updated.changes(site(&ROBOT, &scene)).unwrap(), None);
    let (before, after) = (LIBRARY.limbs()[0].frames(), updated.limbs()[0].frames());
    assert!(before.iter().filter(|frame| after.contains(frame)).count() > before.len() * 3 / 4);
    assert!(after.iter().any(|frame| frame.centre[0] > 1.2), "the new post has frames");
    // Even the old library gives only free routes.
    let ends = [[-1.0, 0.0, 0.0, 0.0], [2.5, 0.0, 0.0, 0.0]];
    route(&LIBRARY, &ROBOT, &scene, ends);
    route(&updated, &ROBOT, &scene, ends).unwrap();
}

#[test]
fn space_that_was_freed_is_used_again() {
    // A post beside the shoulder cuts the first arm's space in two.
    let (cut, open) = (posts(&[(0.85, 0.0), (-0.1, 0.35)]), posts(&[(0.85, 0.0)]));
    let library = build(&ROBOT, &cut, &options());
    let beyond = |library: &FrameLibrary| library.limbs()[0].nodes().filter(|node| node[0] > 1.6).count();
    assert_eq!(beyond(&library), 0);
    let updated = update(&library, &open);
    assert!(beyond(&updated) >= 5);
    assert_fits(&updated, &open);
}

#[test]
fn many_updates_do_not_make_a_library_grow_without_end() {
    let mut library =
        build(&ROBOT, &posts(&[(0.85, 0.0)]), &FrameOptions { lessons: 40, frames: 20, ..options() });
    for step in 0..40 {
        library = update(&library, &posts(&[(0.85, 0.01 * f64::from(step % 3))]));
        assert!(library.limbs().iter().all(|limb| limb.nodes().len() < 800 && limb.frames().len() <= 20));
    }
    route(&library, &ROBOT, &posts(&[(0.85, 0.0)]), ENDS).unwrap();
}

#[test]
fn a_wider_margin_is_a_change_of_the_robot_and_not_another_robot() {
    let (wider, scene) = (arms(0.5, 3.0, 0.1), posts(&[(0.85, 0.0)]));
    assert!(LIBRARY.changes(site(&wider, &scene)).unwrap().unwrap().in_robot);
    let updated = LIBRARY.update(site(&wider, &scene), &Examples::default(), &|_| {}).unwrap();
    let mut checker = Checker::new(&wider, &scene);
    let mut nodes = updated.limbs()[0].nodes();
    assert!(nodes.all(|node| checker.within(&[node[0].into(), node[1].into(), 0.0, 0.0], 0.095).is_empty()));
    let refusal = LIBRARY.check_robot(&arms(0.6, 3.0, 0.005)).unwrap_err().to_string();
    assert!(refusal.contains("another robot") && refusal.contains("`a_fore`"), "{refusal}");
}

#[test]
fn the_boxes_of_frames_that_are_kept_follow_the_base() {
    let base = nalgebra::Isometry3::translation(0.0, 5.0, 0.0);
    let (robot, scene) =
        (arms_with(0.5, 3.0, 0.005, &TreeOptions { base, ..Default::default() }), posts(&[(0.85, 5.0)]));
    let updated = LIBRARY.update(site(&robot, &scene), &Examples::default(), &|_| {}).unwrap();
    let (before, after) = (LIBRARY.limbs()[0].frames(), updated.limbs()[0].frames());
    assert!(after.iter().filter(|frame| before.iter().any(|old| old.centre == frame.centre)).count() > 30);
    assert!(after.iter().all(|frame| (frame.workspace_box[0][1]..frame.workspace_box[1][1]).contains(&5.0)));
}

#[test]
fn an_update_is_tested_on_the_ends_that_the_build_held_out() {
    // A post beside the shoulder cuts off a part of the first arm's space, and some ends with it.
    let (cut, open) = (posts(&[(0.85, 0.0), (-0.1, 0.35)]), posts(&[(0.85, 0.0)]));
    let ends = (0..640)
        .map(|step| (0, vec![if step % 2 == 0 { -2.0 } else { 2.6 }, 1e-3 * f64::from(step), 0.0, 0.0]));
    let examples = Examples { motions: vec![ENDS.map(Vec::from)], ends: ends.collect() };
    let library = FrameLibrary::build(site(&ROBOT, &open), &examples, &options(), &|_| {}).unwrap();
    let in_sight = |library: &FrameLibrary| library.limbs()[0].acceptance().ends_in_sight;
    assert!(in_sight(&library) == 1.0 && library.limbs()[0].acceptance().is_accepted());
    let library = FrameLibrary::from_bytes(&library.to_bytes()).unwrap();
    let easy = Examples { ends: vec![(0, vec![-2.0, 0.0, 0.0, 0.0]); 32], ..Default::default() };
    let updated = library.update(site(&ROBOT, &cut), &easy, &|_| {}).unwrap();
    assert!((0.2..0.8).contains(&in_sight(&updated)), "{}", in_sight(&updated));
    assert!(!updated.limbs()[0].acceptance().is_accepted());
}

#[test]
fn a_cell_with_no_room_is_refused_and_a_limb_with_none_falls_short() {
    let (first, both) = (posts(&[(0.0, 0.0)]), posts(&[(0.0, 0.0), (-3.0, 0.0)]));
    let refusal = FrameLibrary::build(site(&ROBOT, &both), &Examples::default(), &options(), &|_| {});
    assert!(matches!(refusal, Err(FrameError::NoRoom)));
    let library = build(&ROBOT, &first, &options());
    let covered: Vec<_> = library.limbs().iter().map(|limb| limb.acceptance().is_covered()).collect();
    assert_eq!(covered, [false, true]);
}

#[test]
fn a_fixed_joint_is_held_throughout_the_graph() {
    let scene = posts(&[(0.85, 0.0)]);
    let library = build(&ROBOT, &scene, &FrameOptions { fixed_joint: Some((1, 2.0)), ..options() });
    assert!(library.limbs()[0].nodes().all(|node| node[1] == 2.0));
    route(&library, &ROBOT, &scene, [[-1.2, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]).unwrap();
}

#[test]
fn bad_options_and_requests_are_refused() {
    let scene = Scene::new();
    let refusal = |examples: Examples, options| {
        FrameLibrary::build(site(&ROBOT, &scene), &examples, &options, &|_| {}).unwrap_err().to_string()
    };
    for (options, cause) in [
        (FrameOptions { lessons: 0, ..options() }, "lessons"),
        (FrameOptions { frames: usize::MAX, ..options() }, "frames"),
        (FrameOptions { fixed_joint: Some((4, 0.0)), ..options() }, "below 4"),
        (FrameOptions { fixed_joint: Some((1, f64::NAN)), ..options() }, "`a_elbow`"),
    ] {
        assert!(refusal(Examples::default(), options).contains(cause));
    }
    assert!(
        refusal(Examples { ends: vec![(0, vec![0.0])], ..Default::default() }, options())
            .contains("4 joint values")
    );
    assert_eq!(route(&LIBRARY, &ROBOT, &scene, [[f64::NAN; 4], ENDS[1]]), None);
}

#[test]
fn a_file_is_read_back_as_it_was_and_damage_is_named() {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), LIBRARY.to_bytes());
    let path = folder.path().join("cell.frames");
    (0..2).for_each(|_| LIBRARY.save(&path).unwrap());
    assert!(FrameLibrary::load(&path).unwrap().to_bytes() == bytes);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert!(LIBRARY.save(folder.path()).is_err());
    let scan = folder.path().join("scan.pcd");
    std::fs::File::create(&scan).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(matches!(FrameLibrary::load(&scan), Err(FrameError::NotALibrary)));

    let changed = |index: usize| {
        let mut bytes = bytes.clone();
        bytes[index] ^= 2;
        FrameLibrary::from_bytes(&bytes).unwrap_err()
    };
    assert!(matches!(changed(0), FrameError::NotALibrary));
    assert!(matches!(changed(8), FrameError::Version(version) if version == FORMAT_VERSION ^ 2));
    assert!(changed(bytes.len() / 2).to_string().contains("checksum"));
    for length in [0, 10, 20, bytes.len() - 1] {
        assert!(FrameLibrary::from_bytes(&bytes[..length]).is_err());
    }
}

const STORED: &[u8] = include_bytes!("../data/version-1.frames");

/// This file is never to be written again: a release must open what the earlier ones wrote.
#[test]
fn a_file_of_version_1_opens_and_is_up_to_date() {
    let (library, scene) = (FrameLibrary::from_bytes(STORED).unwrap(), posts(&[(0.85, 0.0)]));
    assert_eq!(library.changes(site(&ROBOT, &scene)).unwrap(), None);
    assert!(!library.limbs()[0].frames().is_empty());
    assert!(route(&library, &ROBOT, &scene, ENDS).unwrap().states().len() > 2);
}

#[test]
fn wrong_contents_under_a_right_checksum_give_no_panic_and_no_blocked_route() {
    let (scene, mut opened) = (posts(&[(0.85, 0.0)]), 0);
    for index in (20..STORED.len()).step_by(11) {
        let mut bytes = STORED.to_vec();
        bytes[index] ^= [0x7f, 0x80, 0x01][index % 3];
        let checksum = crc32fast::hash(&bytes[20..]);
        bytes[16..20].copy_from_slice(&checksum.to_le_bytes());
        let Some(library) =
            FrameLibrary::from_bytes(&bytes).ok().filter(|read| read.check_robot(&ROBOT).is_ok())
        else {
            continue;
        };
        route(&library, &ROBOT, &scene, ENDS);
        opened += 1;
        if opened % 40 == 0 {
            drop(library.update(site(&ROBOT, &posts(&[(0.8, 0.1)])), &Examples::default(), &|_| {}));
        }
    }
    assert!(opened > 100);
}

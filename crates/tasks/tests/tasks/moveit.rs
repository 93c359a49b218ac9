//! MoveIt's planning scenes, motion requests and joint limits.

use std::f64::consts::PI;
use std::path::Path;

use nalgebra::Vector3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tasks::{
    Error, JointLimits, JointLimitsFile, MeshSpec, MotionRequest, ReachSpec, SceneSpec, ShapeSpec, State,
};

/// As `ros2 topic echo` prints it.
const DUMP: &str = r#"name: (noname)
robot_state:
  joint_state:
    header: {stamp: {sec: 0, nanosec: 0}, frame_id: world}
    name: [a, b]
    position: [0.5, 1.0]
    velocity: []
    effort: []
  attached_collision_objects: []
  is_diff: false
allowed_collision_matrix:
  entry_names: [hand, wrist]
  entry_values:
  - enabled: [False, True]
  - enabled: [true, false]
link_padding: [{link_name: hand, padding: 0.01}]
link_scale: [{link_name: hand, scale: 1.0}]
world:
  collision_objects:
  - header: {frame_id: /world}
    pose:
      position: {x: 1.0, y: 0.0, z: 0.0}
      orientation: {x: 0.0, y: 0.0, z: 2.0, w: 2.0}
    id: can
    type: {key: '', db: ''}
    primitives:
    - {type: 3, dimensions: [0.2, 0.03], polygon: {points: []}}
    primitive_poses:
    - position: {x: 0.5, y: 0.0, z: 0.0}
      orientation: {x: 0.0, y: 0.0, z: 0.0, w: 1.0}
    meshes: []
    operation: "\0"
  octomap: {octomap: {binary: false, id: '', resolution: 0.0, data: []}}
is_diff: false
---
"#;

const REQUEST: &str = "
start_state: {joint_state: {name: [a, b], position: [0, 1]}}
group_name: arm
max_velocity_scaling_factor: 0.5
max_acceleration_scaling_factor: 0
goal_constraints:
  - joint_constraints: [{joint_name: b, position: 2, tolerance_above: 0.1}]
  - position_constraints:
      - link_name: hand
        target_point_offset: [0, 0, 0.1]
        constraint_region:
          primitives: [{type: sphere, dimensions: [0.01]}]
          primitive_poses: [{position: [1, 2, 3], orientation: [0, 0, 0, 1]}]
    orientation_constraints:
      - {link_name: hand, orientation: [1, 0, 0, 0], absolute_x_axis_tolerance: 0.1,
         absolute_y_axis_tolerance: 0.0001, absolute_z_axis_tolerance: 3.15}
";

const LIMITS: &str = "
default_velocity_scaling_factor: 0.1
joint_limits:
  a: &big
    has_velocity_limits: true
    max_velocity: !degrees 180
    min_position: !radians -1
    has_acceleration_limits: true
    max_acceleration: 5
    has_deceleration_limits: true
    max_deceleration: -4
  b: *big
  c: {has_acceleration_limits: false, max_acceleration: 0.0, max_jerk: 9}
";

fn read<T>(text: impl AsRef<[u8]>, reader: impl Fn(&Path) -> Result<T, Error>) -> Result<T, String> {
    let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    reader(file.path()).map_err(|error| error.to_string())
}

fn scene(text: &str) -> Result<SceneSpec, String> {
    read(text, |path| SceneSpec::read(path))
}

fn world(objects: &str) -> Result<SceneSpec, String> {
    scene(&format!("world: {{collision_objects: [{objects}]}}"))
}

fn request(text: &str) -> Result<MotionRequest, String> {
    read(text, |path| MotionRequest::read(path))
}

fn limits(text: &str) -> Result<JointLimitsFile, String> {
    read(text, |path| JointLimitsFile::read(path))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, String>, expected: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_dump_composes_the_objects_pose_with_the_shapes() {
    for text in [DUMP.to_owned(), format!("\u{feff}{}", DUMP.replace('\n', "\r\n"))] {
        let SceneSpec { objects, context } = scene(&text).unwrap();
        assert_eq!(objects[0].shape, ShapeSpec::Cylinder { radius: 0.03, length: 0.2 });
        assert!((objects[0].pose.translation.vector - Vector3::new(1.0, 0.5, 0.0)).norm() < 1e-12);
        assert_eq!(objects[0].frame.as_deref(), Some("world"));
        assert_eq!(context.allowed_pairs, [("hand".into(), "wrist".into())]);
        assert_eq!((context.state.positions["b"], context.padding, context.warnings.len()), (1.0, 0.01, 0));
    }
}

#[test]
fn an_omitted_orientation_and_a_cone_are_converted_with_warnings() {
    let object =
        "{id: 7, primitives: [{type: cone, dimensions: [2, 1]}], primitive_poses: [{position: [1, 0, 0]}]}";
    let SceneSpec { objects, context } = world(object).unwrap();
    assert_eq!((&*objects[0].name, objects[0].pose.rotation.angle()), ("7", 0.0));
    assert_eq!(objects[0].shape, ShapeSpec::Cylinder { radius: 1.0, length: 2.0 });
    assert!(context.warnings[0].contains("cone") && context.warnings[1].contains("no orientation"));
}

#[test]
fn operations_apply_in_order() {
    let ball = |id, radius, operation| {
        format!("{{id: {id}, operation: {operation}, primitives: [{{type: 2, dimensions: [{radius}]}}]}},")
    };
    let steps =
        [ball("a", 1, "0"), ball("b", 2, "add"), ball("a", 3, "0"), ball("a", 4, "2"), ball("b", 5, "1")];
    let objects = world(&steps.concat()).unwrap().objects;
    let found: Vec<_> = objects.iter().map(|object| (object.name.as_str(), &object.shape)).collect();
    assert_eq!(found, [("a", &ShapeSpec::Sphere(3.0)), ("a#2", &ShapeSpec::Sphere(4.0))]);
}

#[test]
fn a_mesh_has_triangles_in_either_form() {
    let mesh =
        "{vertices: [[0, 0, 0], {x: 1}, [0, 1, 0]], triangles: [[0, 1, 2], {vertex_indices: [2, 1, 0]}]}";
    let objects = world(&format!("{{id: a, meshes: [{mesh}]}}")).unwrap().objects;
    let ShapeSpec::Mesh(MeshSpec::Inline { vertices, triangles }) = &objects[0].shape else {
        panic!("no mesh")
    };
    assert_eq!((vertices[1], &triangles[..]), ([1.0, 0.0, 0.0], &[[0, 1, 2], [2, 1, 0]][..]));
}

#[test]
fn an_attached_object_is_held_by_its_link() {
    let text =
        "robot_state: {attached_collision_objects: [{link_name: hand, touch_links: [finger], weight: 2,
        object: {id: can, header: {frame_id: hand}, primitives: [{type: sphere, dimensions: [1]}]}}]}";
    let can = &scene(text).unwrap().objects[0];
    assert_eq!((can.attached_to.as_deref(), &can.frame, can.mass), (Some("hand"), &None, Some(2.0)));
    assert_eq!(can.touch, ["finger", "hand"]);
}

#[test]
fn nothing_that_could_collide_is_skipped() {
    for (object, expected) in [
        ("{id: a, planes: [{coef: [0, 0, 1, 0]}]}", "object `a`: a plane"),
        ("{id: a, primitives: [{type: 5, dimensions: [1]}]}", "prism"),
        ("{id: a, primitives: [{type: 9, dimensions: [1]}]}", "unknown type `9`"),
        ("{id: a, primitives: [{type: box, dimensions: [1, 1]}]}", "[x, y, z], but 2"),
        ("{id: a, primitives: [{type: 2, dimensions: [1]}], primitive_poses: [{}, {}]}", "2 poses for 1"),
        ("{id: a, primitve_poses: []}", "did you mean `primitive_poses`?"),
        ("{id: a, pose: {position: [1, 2, 3, 4]}}", "pose.position: expected `x`, `y`, `z`"),
        ("{id: a, meshes: [{vertices: [[0, 0, 0]]}]}", "a mesh has"),
        ("{id: a}", "a primitive or a mesh"),
        ("{id: a, operation: 3}", "MOVE"),
    ] {
        assert_refused(world(object), expected);
    }
    for (from, to, expected) in [
        ("data: []", "data: [1]", "octomap"),
        ("scale: 1.0", "scale: 1.1", "`link_scale` scales `hand`"),
        ("[true, false]", "[false, false]", "not symmetric"),
        ("[true, false]", "[true]", "not a square"),
        ("[0.5, 1.0]", "[0.5]", "2 names and 1 positions"),
        ("[0.2, 0.03]", "[0.2, '...']", ":27: world.collision_objects[0].primitives[0].dimensions[1]"),
    ] {
        assert_refused(scene(&DUMP.replace(from, to)), expected);
    }
}

#[test]
fn a_request_has_joint_and_pose_goals() {
    let read = request(REQUEST).unwrap();
    assert_eq!((read.start.positions["b"], read.group.as_deref()), (1.0, Some("arm")));
    assert_eq!(read.scaling, [Some(0.5), None]);
    assert_eq!(read.goals[0], ReachSpec::Joints(State::Partial([("b".into(), 2.0)].into())));
    let ReachSpec::Poses(poses) = &read.goals[1] else { panic!("not a pose") };
    assert!((poses[0].position - Vector3::new(1.0, 2.0, 3.1)).norm() < 1e-12);
    assert_eq!((poses[0].free_axis, poses[0].angle_tolerance), (None, Some(0.00005)));

    let centred = request(&REQUEST.replace("[0, 0, 0.1]", "[0, 0, 0]")).unwrap();
    assert!(
        matches!(&centred.goals[1], ReachSpec::Poses(poses) if poses[0].free_axis == Some(Vector3::z_axis()))
    );
}

#[test]
fn a_request_that_cannot_be_kept_is_refused() {
    for (from, to, expected) in [
        (
            "group_name: arm",
            "path_constraints: {joint_constraints: [{}]}",
            "`path_constraints` is not supported",
        ),
        ("position: [0, 1]", "position: [0, 1], velocity: [0, 1]", "with a velocity"),
        ("factor: 0.5", "factor: 50", "at most 1"),
        (" position: 2,", "", "joint `b` has no `position`"),
        ("{link_name: hand, o", "{link_name: wrist, o", "needs an orientation"),
        ("{link_name: hand, o", "{link_name: hand, header: {frame_id: x}, o", "different frames"),
        ("  - position_c", "    position_c", "goal_constraints[0]: give joint constraints alone"),
    ] {
        assert_refused(request(&REQUEST.replace(from, to)), expected);
    }
}

#[test]
fn joint_limits_follow_their_tags_and_flags() {
    let JointLimitsFile { joints, warnings } = limits(LIMITS).unwrap();
    let expected = JointLimits {
        lower: Some(-1.0),
        velocity: Some(PI),
        acceleration: Some(4.0),
        ..JointLimits::default()
    };
    assert_eq!([joints["a"], joints["b"], joints["c"]], [expected, expected, JointLimits::default()]);
    assert!(warnings[0].contains("`max_jerk` is not applied") && warnings[1].contains("0.1` is not applied"));

    assert_refused(limits(&LIMITS.replace("!degrees", "!grads")), "grads");
    assert_refused(limits(&LIMITS.replace("false", "true")), "joint `c`: `has_acceleration_limits` is true");
    assert_refused(limits(&LIMITS.replace("max_jerk", "max_jrek")), ":13: joint_limits.c.max_jrek");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn damaged_messages_are_read_or_refused_by_name(which in 0..3usize, edits in prop::collection::vec((any::<prop::sample::Index>(), "[ 0-9e.,:#\\[\\]{}\n-]"), 1..4)) {
        let mut text = [DUMP, REQUEST, LIMITS][which].to_owned();
        for (place, character) in edits {
            let at = place.index(text.len());
            text.replace_range(at..=at, &character);
        }
        let error = match which {
            0 => scene(&text).err(),
            1 => request(&text).err(),
            _ => limits(&text).err(),
        };
        prop_assert!(error.is_none_or(|error| error.contains(".yaml")));
    }
}

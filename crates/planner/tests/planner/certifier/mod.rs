//! Certifying motion from elsewhere, and exporting it.

mod attacks;
mod check;
mod export;

use std::fs;

use planner::nalgebra::Isometry3;
use planner::{BSpline, Cell, Object, Request, Robot, Scene, Shape};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The radius of the ball at the tip, which is the arm's only solid.
const BALL: f64 = 0.01;

/// Two links of 0.5 m that swing in the vertical plane. At zero, the tip is at x = 1.
const URDF: &str = r#"<robot name="pendulum">
  <link name="base"/>
  <link name="upper"><inertial>
    <origin xyz="0.25 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.04" izz="0.04" ixy="0" ixz="0" iyz="0"/>
  </inertial></link>
  <link name="fore">
    <collision><origin xyz="0.5 0 0"/><geometry><sphere radius="0.01"/></geometry></collision>
    <inertial>
      <origin xyz="0.25 0 0"/><mass value="1"/><inertia ixx="0.01" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><axis xyz="0 -1 0"/>
    <limit lower="-3" upper="3" velocity="1000" effort="1e6"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz="0.5 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-3" upper="3" velocity="1000" effort="1e6"/>
  </joint>
</robot>"#;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// `limits` are the entries of that table. The margin is 5 mm.
pub fn cell(limits: &str, objects: impl IntoIterator<Item = Object>) -> Cell {
    cell_of(URDF, &format!("limits = {{ {limits} }}"), objects)
}

/// `keys` are those of the robot's file.
fn cell_of(urdf: &str, keys: &str, objects: impl IntoIterator<Item = Object>) -> Cell {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("arm.urdf"), urdf).unwrap();
    fs::write(folder.path().join("arm.toml"), format!("urdf = 'arm.urdf'\n{keys}")).unwrap();
    let mut scene = Scene::new();
    objects.into_iter().for_each(|object| scene.add(object).unwrap());
    Cell::new(Robot::from_file(folder.path().join("arm.toml")).unwrap(), scene)
}

/// A blade 0.1 mm thick, which the straight arm's tip passes at `gap` when the shoulder is at `angle`.
fn blade(angle: f64, gap: f64) -> Object {
    let pose =
        Isometry3::rotation([0.0, -angle, 0.0].into()) * Isometry3::translation(1.05 + BALL + gap, 0.0, 0.0);
    Object {
        name: "blade".into(),
        shape: Shape::Box { lengths: [0.1, 0.1, 1e-4] },
        pose: pose.into(),
        margin: None,
    }
}

/// From rest to rest through some control points, with pieces of equal length.
fn spline(degree: usize, seconds: f64, rows: &[[f64; 2]]) -> BSpline {
    let (first, last) = (rows[0], rows[rows.len() - 1]);
    let rows = [&[first; 2], rows, &[last; 2]].concat();
    let pieces = rows.len() - degree;
    let knot = |index: usize| seconds * index.saturating_sub(degree).min(pieces) as f64 / pieces as f64;
    BSpline::new(degree, (0..rows.len() + degree + 1).map(knot).collect(), 2, rows.concat()).unwrap()
}

/// The straight arm's swing from -1 to 1, in two seconds.
fn swing() -> BSpline {
    spline(3, 2.0, &[[-1.0, 0.0], [1.0, 0.0]])
}

fn splines(degree: usize) -> impl Strategy<Value = BSpline> {
    (0.5..3.0, vec([-2.0..2.0, -2.0..2.0], 5..9))
        .prop_map(move |(seconds, rows)| spline(degree, seconds, &rows))
}

/// The request that a spline answers.
fn request(spline: &BSpline) -> Request {
    Request::new(spline.evaluate(0.0, 0), spline.evaluate(spline.duration(), 0))
}

/// The greatest value at many even times, and when it comes.
fn peak(spline: &BSpline, value: impl Fn(f64) -> f64) -> (f64, f64) {
    let times = (0..=4000)
        .map(|step| spline.duration() * f64::from(step) / 4000.0)
        .chain(spline.knots().iter().copied());
    times.map(|time| (value(time), time)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

#[track_caller]
fn assert_mentions(text: impl ToString, expected: &str) {
    assert!(text.to_string().contains(expected), "`{expected}` is not in: {}", text.to_string());
}

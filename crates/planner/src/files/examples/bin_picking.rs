//! What a camera and a grasp planner would give the `bin-picking` example, made up from a fixed seed.

use std::f64::consts::PI;
use std::fmt::Write;

use nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Half of each side of a part, and of the bin's inside, in metres. The bin's floor is at z = 0.
const PART: [f64; 3] = [0.03, 0.0125, 0.0175];
const BIN: [f64; 2] = [0.17, 0.22];
const BIN_MIDDLE: f64 = 0.5;
/// The camera looks straight down from this height over the bin's middle, and its image just covers the floor.
const CAMERA_HEIGHT: f64 = 0.9;
const IMAGE: [u32; 2] = [120, 160];
const DEPTH_NOISE: f64 = 5e-4;

/// The text of the grasps, as `[[goal]]` tables, and of the cloud, as a PCD file in the world's frame.
pub(super) fn generate() -> (String, String) {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut jitter = |most: f64| random.random_range(-most..most);
    let parts: Vec<_> = (0..20)
        .map(|index| {
            let (x, y) = (0.08 * (f64::from(index % 4) - 1.5), 0.084 * (f64::from(index / 4) - 2.0));
            let place = Vector3::new(BIN_MIDDLE + x + jitter(0.007), y + jitter(0.009), PART[2]);
            Isometry3::new(place, Vector3::z() * jitter(PI))
        })
        .collect();
    (grasps(&parts, &mut jitter), scan(&parts, &mut jitter))
}

/// Ten for each part: across it at five places, with the hand either way round and a little tilted.
fn grasps(parts: &[Isometry3<f64>], jitter: &mut impl FnMut(f64) -> f64) -> String {
    let mut text = String::new();
    for (part, index) in parts.iter().flat_map(|part| (0..10).map(move |index| (part, index))) {
        let along = 0.008 * (f64::from(index / 2) - 2.0);
        let turn = UnitQuaternion::from_euler_angles(PI, jitter(0.25), PI * f64::from(index % 2));
        let grasp = part * Translation3::new(along, 0.0, 0.008) * turn;
        let (position, (roll, pitch, yaw)) = (grasp.translation.vector, grasp.rotation.euler_angles());
        let _ = write!(
            text,
            "\n[[goal]]\nposition = {:.4?}\nrpy = {:.4?}\napproach = [0, 0, 0.08]\ncost = {:.2}\n",
            position.as_slice(),
            [roll, pitch, yaw],
            5.0 * along.abs()
        );
    }
    text
}

fn scan(parts: &[Isometry3<f64>], jitter: &mut impl FnMut(f64) -> f64) -> String {
    let ([width, height], camera) = (IMAGE, Point3::new(BIN_MIDDLE, 0.0, CAMERA_HEIGHT));
    let mut text = format!(
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH {width}\nHEIGHT {height}\n\
         VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {}\nDATA ascii\n",
        width * height
    );
    for pixel in 0..width * height {
        let across = |index: u32, count: u32| (2.0 * f64::from(index) + 1.0) / f64::from(count) - 1.0;
        let to_floor = Vector3::new(
            BIN[0] * across(pixel % width, width),
            BIN[1] * across(pixel / width, height),
            -CAMERA_HEIGHT,
        );
        let share = parts.iter().filter_map(|part| entry(part, camera, to_floor)).fold(1.0, f64::min);
        let point = camera + to_floor * (share + jitter(DEPTH_NOISE) / CAMERA_HEIGHT);
        let _ = writeln!(text, "{:.4} {:.4} {:.4}", point.x, point.y, point.z);
    }
    text
}

/// The multiple of `ray` at which it enters a part, if it does.
fn entry(part: &Isometry3<f64>, origin: Point3<f64>, ray: Vector3<f64>) -> Option<f64> {
    let (origin, ray) = (part.inverse_transform_point(&origin), part.inverse_transform_vector(&ray));
    let (enters, leaves) = (0..3).fold((f64::MIN, f64::MAX), |(enters, leaves), axis| {
        let [one, other] = [-PART[axis], PART[axis]].map(|side| (side - origin[axis]) / ray[axis]);
        (enters.max(one.min(other)), leaves.min(one.max(other)))
    });
    (enters <= leaves).then_some(enters)
}

//! The meshes and clouds that robots and scenes draw on. Each fits in a cube of side 1.

use std::f64::consts::TAU;
use std::fmt::Write;

use parry3d_f64::math::Vector;

use crate::dice::Dice;

pub(super) const CLOSED_MESHES: [&str; 2] = ["star.obj", "bar.obj"];
pub(super) const MESHES: [&str; 3] = ["star.obj", "bar.obj", "cup.obj"];
pub(super) const CLOUD: &str = "patch.pcd";

/// A polygon drawn out along z, with a floor, and a lid if it is closed. Its corners are `radii` from the axis.
fn prism(radii: &[f64], is_closed: bool) -> String {
    let (mut text, count) = (String::from("v 0 0 -0.5\n"), radii.len());
    for (index, radius) in radii.iter().enumerate() {
        let (sin, cos) = (TAU * index as f64 / count as f64).sin_cos();
        // Readers of meshes keep single precision, in which these are exact.
        let [x, y] = [cos, sin].map(|part| (part * radius * 256.0).round() / 256.0);
        let _ = writeln!(text, "v {x} {y} -0.5\nv {x} {y} 0.5");
    }
    text += if is_closed { "v 0 0 0.5\n" } else { "" };
    for index in 0..count {
        let (a, b) = (2 + 2 * index, 2 + 2 * ((index + 1) % count));
        let _ = writeln!(text, "f 1 {b} {a}\nf {a} {b} {}\nf {a} {} {}", b + 1, b + 1, a + 1);
        if is_closed {
            let _ = writeln!(text, "f {} {} {}", 2 + 2 * count, a + 1, b + 1);
        }
    }
    text
}

/// A rough sheet of points, `size` metres wide.
fn cloud(dice: &mut Dice, size: f64) -> String {
    const SIDE: usize = 6;
    let count = SIDE * SIDE;
    let mut text = format!(
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH {count}\nHEIGHT 1\n\
         VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {count}\nDATA ascii\n"
    );
    for index in 0..count {
        let cell =
            Vector::new((index / SIDE) as f64 - 2.5, (index % SIDE) as f64 - 2.5, 0.0) + dice.vector(0.3);
        let [x, y, z] = (cell * size / SIDE as f64).to_array().map(|part| f64::from(part as f32));
        let _ = writeln!(text, "{x} {y} {z}");
    }
    text
}

pub(super) fn meshes(dice: &mut Dice) -> Vec<(String, String)> {
    let star: Vec<_> =
        (0..6).map(|corner| if corner % 2 == 0 { 0.5 } else { dice.between(0.1, 0.3) }).collect();
    let texts = [prism(&star, true), prism(&[0.5; 3], true), prism(&[0.5; 4], false)];
    MESHES.into_iter().map(Into::into).zip(texts).collect()
}

/// For a robot of this size.
pub(super) fn cloud_file(dice: &mut Dice, size: f64) -> (String, String) {
    (CLOUD.into(), cloud(dice, 0.3 * size))
}

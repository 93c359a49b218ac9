//! Tests of `kin`, through its public interface.

mod kernels;
mod mesh_path;
mod reference;
mod srdf;
mod tree;
mod urdf;

use std::fmt::Debug;

use kin::{Error, Model};

fn branches() -> Model {
    Model::from_urdf(include_str!("../data/branches.urdf")).unwrap()
}

/// A URDF whose joints `j1`, `j2`... join the links `l0`, `l1`... in a chain. Each is a type and its
/// inner XML, and joint `n` is on line `n + 1`.
fn chain_urdf(joints: &[(&str, &str)]) -> String {
    let mut text = String::from("<robot name='chain'><link name='l0'/>\n");
    for (parent, (kind, inner)) in joints.iter().enumerate() {
        let child = parent + 1;
        text += &format!(
            "<link name='l{child}'/><joint name='j{child}' type='{kind}'>\
             <parent link='l{parent}'/><child link='l{child}'/>{inner}</joint>\n"
        );
    }
    text + "</robot>"
}

fn chain(joints: &[(&str, &str)]) -> Model {
    Model::from_urdf(&chain_urdf(joints)).unwrap()
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} is not in: {message}");
}

#[track_caller]
fn assert_warned(warnings: &[String], part: &str) {
    assert!(warnings.iter().any(|warning| warning.contains(part)), "{part:?} is not in {warnings:?}");
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

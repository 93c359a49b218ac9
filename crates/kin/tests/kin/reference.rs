//! Against values from Pinocchio, which `data/reference.py` writes.

use std::collections::BTreeMap;

use kin::{Tree, TreeOptions};
use nalgebra::{Isometry3, UnitQuaternion};
use serde::Deserialize;

use crate::{assert_close, branches};

#[derive(Deserialize)]
struct Case {
    planned: Vec<String>,
    locked: BTreeMap<String, f64>,
    base: [f64; 6],
    q: Vec<f64>,
    v: Vec<f64>,
    a: Vec<f64>,
    torque: Vec<f64>,
    links: BTreeMap<String, Link>,
}

#[derive(Deserialize)]
struct Link {
    pose: Vec<f64>,
    jacobian: Vec<f64>,
}

#[test]
fn poses_jacobians_and_torques_match_pinocchio() {
    let cases: [Case; 4] = serde_json::from_str(include_str!("../data/reference.json")).unwrap();
    for Case { planned, locked, base: [x, y, z, roll, pitch, yaw], q, v, a, torque, links } in cases {
        let base =
            Isometry3::from_parts([x, y, z].into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw));
        let options = TreeOptions { planned: Some(planned), locked, base, ..Default::default() };
        let tree = Tree::new(&branches(), &options).unwrap();
        assert_close(tree.torque(&q, &v, &a).unwrap().as_slice(), &torque, 1e-10);
        for (name, link) in links {
            let pose = tree.link_pose(&q, &name).unwrap().to_homogeneous().transpose();
            assert_close(&pose.as_slice()[..12], &link.pose, 1e-11);
            assert_close(
                tree.link_jacobian(&q, &name).unwrap().transpose().as_slice(),
                &link.jacobian,
                1e-11,
            );
        }
    }
}

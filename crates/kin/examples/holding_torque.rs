//! Prints the effort that holds each joint of a robot still, and where its links are.
//!
//! `cargo run -p kin --example holding_torque -- ROBOT.urdf`; with no file, an arm of one link.

use kin::{Error, Model, Tree, TreeOptions};

/// Two kilograms, half a metre from the shoulder.
const ARM: &str = r#"<robot name="arm">
  <link name="base"/>
  <link name="arm">
    <inertial>
      <origin xyz="0.5 0 0"/>
      <mass value="2"/>
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.17" iyz="0" izz="0.17"/>
    </inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/>
    <child link="arm"/>
    <origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="2" effort="50"/>
  </joint>
</robot>"#;

fn main() -> Result<(), Error> {
    let model = match std::env::args_os().nth(1) {
        Some(path) => Model::from_file(path)?,
        None => Model::from_urdf(ARM)?,
    };
    let tree = Tree::new(&model, &TreeOptions::default())?;
    for warning in model.warnings.iter().chain(tree.warnings()) {
        eprintln!("warning: {warning}");
    }

    let ranges = tree.joints().iter().map(|joint| joint.limits.range());
    let q: Vec<f64> = ranges.map(|(lower, upper)| 0f64.clamp(lower, upper)).collect();
    let still = vec![0.0; tree.dof()];
    for (joint, effort) in tree.joints().iter().zip(&tree.torque(&q, &still, &still)?) {
        println!("{:<30} {effort:8.3} {}", joint.name, if joint.prismatic { "N" } else { "N m" });
    }
    for link in tree.frame_names() {
        println!("{link:<30} {:.3?} m", tree.link_pose(&q, link)?.translation.vector.as_slice());
    }
    Ok(())
}

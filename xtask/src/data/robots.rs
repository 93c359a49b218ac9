//! The four robots: their descriptions, their collision meshes and their robot files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kin::{Geometry, Model};

/// MotionBenchMaker times nothing, so these limits are ours.
const COMMON_LIMITS: &str = "acceleration = 15.0\njerk = 500.0\neffort = false\n";

/// How one of the package's robots is set up.
pub struct Setup {
    pub name: &'static str,
    /// The planned ones, in VAMP's order, with spaces between.
    joints: &'static str,
    tool: &'static str,
    /// Lines of `[limits]` besides the common ones.
    limits: &'static str,
    /// Whether one tool's pose can stand for a goal.
    pub has_one_arm: bool,
}

pub const ALL: [Setup; 4] = [
    Setup {
        name: "panda",
        joints: "panda_joint1 panda_joint2 panda_joint3 panda_joint4 panda_joint5 panda_joint6 panda_joint7",
        tool: "panda_hand",
        limits: "# The URDF's hard limits: some goals lie outside its safety_controller's soft ones.\n\
                 lower = [-2.9671, -1.8326, -2.9671, -3.1416, -2.9671, -0.0873, -2.9671]\n\
                 upper = [2.9671, 1.8326, 2.9671, 0.0873, 2.9671, 3.8223, 2.9671]\n",
        has_one_arm: true,
    },
    Setup {
        name: "ur5",
        joints: "shoulder_pan_joint shoulder_lift_joint elbow_joint wrist_1_joint wrist_2_joint wrist_3_joint",
        tool: "robotiq_85_base_link",
        limits: "velocity = 3.14\n",
        has_one_arm: true,
    },
    Setup {
        name: "fetch",
        joints: "torso_lift_joint shoulder_pan_joint shoulder_lift_joint upperarm_roll_joint elbow_flex_joint \
                 forearm_roll_joint wrist_flex_joint wrist_roll_joint",
        tool: "gripper_link",
        limits: "",
        has_one_arm: true,
    },
    Setup {
        name: "baxter",
        joints: "left_s0 left_s1 left_e0 left_e1 left_w0 left_w1 left_w2 \
                 right_s0 right_s1 right_e0 right_e1 right_w0 right_w1 right_w2",
        tool: "right_gripper",
        limits: "",
        has_one_arm: false,
    },
];

impl Setup {
    /// Writes `robot.toml` for the meshes and `spheres.toml` for VAMP's spheres, with every file that they need.
    pub fn write(&self, source: &Path, folder: &Path) -> Result<()> {
        let copy = |file: &str| {
            let (from, to) = (source.join(file), folder.join(file));
            fs::create_dir_all(to.parent().unwrap_or(folder))?;
            fs::copy(&from, to).with_context(|| from.display().to_string())
        };
        let Self { name, tool, limits, .. } = self;
        let (srdf, joints) = (format!("{name}.srdf"), self.joints.split(' ').collect::<Vec<_>>());
        copy(&srdf)?;
        for (file, urdf) in
            [("robot.toml", format!("{name}.urdf")), ("spheres.toml", format!("{name}_spherized.urdf"))]
        {
            copy(&urdf)?;
            let model = Model::from_file(folder.join(&urdf))?;
            for collision in model.links.iter().flat_map(|link| &link.collisions) {
                if let Geometry::Mesh { uri, .. } = &collision.geometry {
                    let mesh = uri.trim_start_matches("package://");
                    ensure!(
                        mesh.starts_with("meshes/") && !mesh.contains(".."),
                        "{urdf}: `{uri}` is not in meshes/"
                    );
                    copy(mesh)?;
                }
            }
            let text = format!(
                "urdf = {urdf:?}\nsrdf = {srdf:?}\njoints = {joints:?}\ntool = {tool:?}\nmargin = 0.0\n\n\
                 [limits]\n{limits}{COMMON_LIMITS}"
            );
            fs::write(folder.join(file), text)?;
        }
        Ok(())
    }
}

//! Small robots, each kept with the links that it was made from.

use std::sync::LazyLock;

use hyperframes::{Error, Held, Link, Margins, Pose, RobotModel, Shape};
use kin::{Model, Tree, TreeOptions};
use nalgebra::Isometry3;
use rand::RngExt;

use crate::reference::Reference;
use crate::shapes::{
    Object, Random, at, ball, block, cup, drum, hollow_drum, random_object, ring, tube, turned,
};

pub const MARGINS: Margins = Margins { scene: 0.005, own: 0.002 };

/// A child link, its parent, and its joint's type, origin, axis and further elements.
pub type Joint<'a> = [&'a str; 6];

/// The root link is `base`, and each joint has its child's name.
pub fn tree(joints: &[Joint], base: Isometry3<f64>) -> Tree {
    let element = |[child, parent, kind, origin, axis, more]: &Joint| {
        format!(
            r#"<link name="{child}"/>
            <joint name="{child}" type="{kind}">
              <parent link="{parent}"/> <child link="{child}"/> <origin xyz="{origin}"/> <axis xyz="{axis}"/>
              <limit lower="-50" upper="50" velocity="1" effort="1"/> {more}
            </joint>"#
        )
    };
    let elements: String = joints.iter().map(element).collect();
    let model = Model::from_urdf(&format!(r#"<robot name="test"><link name="base"/>{elements}</robot>"#));
    Tree::new(&model.unwrap(), &TreeOptions { base, ..Default::default() }).unwrap()
}

pub fn link(name: &str, shape: Shape, pose: Pose<f64>) -> Link {
    Link { name: name.into(), solids: vec![(shape, pose)], robot: 0 }
}

pub struct Rig {
    pub robot: RobotModel,
    pub reference: Reference,
    links: Vec<Link>,
}

impl Rig {
    pub fn new(tree: Tree, links: Vec<Link>, margins: Margins) -> Result<Self, Error> {
        let robot = RobotModel::new(tree.clone(), links.clone(), &[], margins, &ranges(&tree))?;
        Ok(Self { robot, reference: Reference::new(tree, &links), links })
    }

    pub fn with_own_margin(&self, own: f64) -> Self {
        Self::new(self.robot.tree().clone(), self.links.clone(), Margins { own, ..MARGINS }).unwrap()
    }

    /// The same with a part in `link`.
    fn holding(&self, shape: Shape, link: &str, pose: Pose<f64>) -> Self {
        let held = Held { pose, ..crate::cells::held(shape.clone(), link) };
        let links = [self.links.clone(), vec![self::link(link, shape, pose); 4]].concat();
        Self { reference: self.reference.holding(&held), robot: self.robot.holding(held).unwrap(), links }
    }

    pub fn random_state(&self, random: &mut Random) -> Vec<f64> {
        ranges(self.robot.tree()).into_iter().map(|(low, high)| random.random_range(low..high)).collect()
    }

    /// Whether a point of the world is inside a solid at `q`. The reference sees only a mesh's surface.
    pub fn contains(&self, q: &[f64], point: hyperframes::Vec3<f64>) -> bool {
        self.links.iter().any(|link| {
            let pose: Pose<f64> = self.robot.tree().link_pose(q, &link.name).unwrap().into();
            link.solids
                .iter()
                .any(|(shape, on_link)| shape.contains(pose.compose(on_link).apply_inverse(point)))
        })
    }

    /// An object within about `spread` of one of the moving links at `q`.
    pub fn object_near(&self, random: &mut Random, q: &[f64], spread: f64) -> Object {
        let link = &self.links[random.random_range(1..self.links.len())];
        let pose: Pose<f64> = self.robot.tree().link_pose(q, &link.name).unwrap().into();
        random_object(random, pose.apply(link.solids[0].1.translation), spread)
    }
}

fn ranges(tree: &Tree) -> Vec<(f64, f64)> {
    tree.joints().iter().map(|joint| if joint.prismatic { (-0.05, 0.3) } else { (-2.5, 2.5) }).collect()
}

const ALONG_X: [f64; 3] = [0.0, std::f64::consts::FRAC_PI_2, 0.0];

fn rod(name: &str, radius: f64, from: f64, to: f64) -> Link {
    link(name, Shape::Capsule { radius, length: to - from }, turned([(from + to) / 2.0, 0.0, 0.0], ALONG_X))
}

/// One chain with a slide and a mimic, made of every primitive.
pub static ARM: LazyLock<Rig> = LazyLock::new(|| {
    let joints = [
        ["turret", "base", "revolute", "0 0 0.2", "0 0 1", ""],
        ["upper", "turret", "revolute", "0 0.02 0.15", "0 1 0", ""],
        ["slide", "upper", "prismatic", "0.3 0 0", "1 0 0.2", ""],
        ["wrist", "slide", "revolute", "0.2 0 0", "0 1 1", ""],
        [
            "finger",
            "wrist",
            "revolute",
            "0.15 0 0",
            "0 0 1",
            r#"<mimic joint="upper" multiplier="-2" offset="0.4"/>"#,
        ],
    ];
    let mut wrist = link("wrist", ball(0.03), at(0.06, 0.0, 0.0));
    wrist.solids.push((block(0.04, 0.08, 0.02), at(0.1, 0.0, 0.0)));
    let links = vec![
        link("base", block(0.2, 0.2, 0.1), at(0.0, 0.0, 0.05)),
        link("turret", Shape::Cylinder { radius: 0.04, length: 0.1 }, at(0.0, 0.0, 0.03)),
        rod("upper", 0.025, 0.05, 0.22),
        link("slide", block(0.14, 0.04, 0.03), at(0.07, 0.0, 0.0)),
        wrist,
        link("finger", Shape::Cylinder { radius: 0.01, length: 0.1 }, turned([0.08, 0.0, 0.0], ALONG_X)),
    ];
    Rig::new(tree(&joints, Isometry3::identity()), links, MARGINS).unwrap()
});

/// Two thin branches on a waist, each with a slide; one slide is a mimic.
pub fn twins(base: Isometry3<f64>) -> Rig {
    let mimic = r#"<mimic joint="left_slide" multiplier="-1.5" offset="0.45"/>"#;
    let joints = [
        ["waist", "base", "revolute", "0 0 0.3", "0 0 1", ""],
        ["left", "waist", "revolute", "0 0.25 0", "0 0.2 1", ""],
        ["left_slide", "left", "prismatic", "0.1 0 0", "1 0 0", ""],
        ["left_hand", "left_slide", "revolute", "0.1 0 0", "0 1 0", ""],
        ["right", "waist", "revolute", "0 -0.25 0.05", "0.2 0 1", ""],
        ["right_slide", "right", "prismatic", "0.1 0 0", "1 0 0", mimic],
        ["right_hand", "right_slide", "revolute", "0.1 0 0", "1 1 0", ""],
    ];
    let links = vec![
        link("base", ball(0.05), at(0.0, 0.0, 0.0)),
        link("left_slide", ball(0.01), at(0.0, 0.0, 0.0)),
        rod("left_hand", 0.003, 0.02, 0.25),
        link("right_slide", ball(0.02), at(0.0, 0.0, 0.0)),
        rod("right_hand", 0.008, 0.02, 0.25),
    ];
    Rig::new(tree(&joints, base), links, MARGINS).unwrap()
}

pub static TWINS: LazyLock<Rig> = LazyLock::new(|| twins(Isometry3::identity()));

/// A robot with each kind of shape in its hand. Most objects are put near that.
pub static HOLDERS: LazyLock<[Rig; 5]> = LazyLock::new(|| {
    let (radius, length) = (0.02, 0.08);
    [
        block(0.03, 0.05, 0.07),
        ball(0.03),
        Shape::Cylinder { radius, length },
        Shape::Capsule { radius, length },
        tube(0.02, 0.03, 0.03),
    ]
    .map(|shape| TWINS.holding(shape, "left_hand", turned([0.3, 0.0, 0.0], [0.3, 0.5, 0.7])))
});

/// One chain of convex, hollow, concave, open and dense meshes.
pub static MESHES: LazyLock<Rig> = LazyLock::new(|| {
    let joints = [
        ["turret", "base", "revolute", "0 0 0.25", "0 0 1", ""],
        ["upper", "turret", "revolute", "0 0 0.15", "0 1 0", ""],
        ["slide", "upper", "prismatic", "0.35 0 0", "1 0 0", ""],
        ["wrist", "slide", "revolute", "0.15 0 0", "0 1 0.3", ""],
    ];
    let links = vec![
        link("base", drum(0.05, 0.04), at(0.0, 0.0, 0.0)),
        link("turret", hollow_drum(0.04, 0.04), at(0.0, 0.0, 0.0)),
        link("upper", tube(0.03, 0.04, 0.08), turned([0.15, 0.0, 0.0], ALONG_X)),
        link("slide", cup(0.04, 0.04), at(0.03, 0.0, 0.0)),
        link("wrist", ring(0.06, 0.015), at(0.14, 0.0, 0.0)),
    ];
    Rig::new(tree(&joints, Isometry3::identity()), links, MARGINS).unwrap()
});

/// One solid that slides along the world's x, y and z, and another, if any, that stays at the origin.
pub fn gantry(tool: Shape, fixed: Option<Shape>) -> Rig {
    let joints = [
        ["x", "base", "prismatic", "0 0 0", "1 0 0", ""],
        // These offsets cancel. They give it a long reach, and so a coarse cover that is quick to make.
        ["y", "x", "prismatic", "0 0 3", "0 1 0", ""],
        ["tool", "y", "prismatic", "0 0 -3", "0 0 1", ""],
    ];
    let origin = at(0.0, 0.0, 0.0);
    let base = Link {
        name: "base".into(),
        solids: fixed.into_iter().map(|shape| (shape, origin)).collect(),
        robot: 0,
    };
    Rig::new(tree(&joints, Isometry3::identity()), vec![base, link("tool", tool, origin)], MARGINS).unwrap()
}

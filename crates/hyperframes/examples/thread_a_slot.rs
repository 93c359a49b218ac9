//! Swings a blade through ever narrower slots, until the proof refuses.

use hyperframes::kin::{Model, Tree, TreeOptions};
use hyperframes::{
    Checker, Clearance, Link, Margins, Object, Pose, RobotModel, Scene, Segment, Shape, Vec3, Violation,
};

const URDF: &str = r#"
<robot name="cutter">
  <link name="stand"/> <link name="blade"/>
  <joint name="swing" type="continuous">
    <parent link="stand"/> <child link="blade"/> <axis xyz="0 0 1"/>
  </joint>
</robot>"#;

fn at(x: f64, y: f64, z: f64) -> Pose<f64> {
    Pose { translation: Vec3::new(x, y, z), ..Pose::identity(()) }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tree = Tree::new(&Model::from_urdf(URDF)?, &TreeOptions::default())?;
    let blade = (Shape::Box { lengths: [0.6, 0.05, 0.01] }, at(0.3, 0.0, 0.0));
    let links = vec![Link { name: "blade".into(), solids: vec![blade], robot: 0 }];
    let robot = RobotModel::new(tree, links, &[], Margins { scene: 0.001, own: 0.0 }, &[(0.0, 3.0)])?;

    println!("A blade 10 mm thick must keep 1 mm from each jaw.");
    for millimetres in [40.0, 20.0, 13.0, 12.02, 11.98] {
        let mut scene = Scene::new();
        for (name, side) in [("upper jaw", 1.0), ("lower jaw", -1.0)] {
            let pose = at(0.0, 0.4, side * (0.05 + millimetres / 2000.0));
            scene.add(Object {
                name: name.into(),
                shape: Shape::Box { lengths: [0.1; 3] },
                pose,
                margin: None,
            })?;
        }
        let mut checker = Checker::new(&robot, &scene);
        let mut clearance = Clearance::within(0.1, 0.01);
        print!("{millimetres:5.2} mm slot: ");
        match checker.prove(&Segment(&[0.0], &[3.0]), &mut clearance) {
            Ok(()) => println!("clear by at least {:.3} mm", 1000.0 * clearance.distance),
            Err(Violation::TooNear { at, proximity }) => {
                let (link, object) = checker.names(proximity.pair);
                println!("the {link} is too near the {object}, {:.0}% of the way", 100.0 * at);
            }
            Err(other) => println!("not proven: {other:?}"),
        }
    }
    Ok(())
}

//! What the URDF reader accepts, warns of, and refuses.

use kin::{Error, Geometry, Limits, MAX_DOCUMENT_BYTES, Model};
use nalgebra::{Matrix3, Vector3};

use crate::{assert_close, assert_refused, assert_warned, chain, chain_urdf};

fn link(inner: &str) -> Result<Model, Error> {
    Model::from_urdf(&format!(
        "<robot name='one' xmlns:xacro='http://www.ros.org/wiki/xacro'><link name='part'>\n{inner}</link></robot>"
    ))
}

fn shape(shape: &str) -> Result<Model, Error> {
    link(&format!("<collision><geometry>{shape}</geometry></collision>"))
}

fn inertial(origin: &str, mass: f64, [xx, yy, zz]: [f64; 3]) -> Result<Model, Error> {
    link(&format!(
        "<inertial>{origin}<mass value='{mass}'/>\
         <inertia ixx='{xx}' iyy='{yy}' izz='{zz}' ixy='0' ixz='0' iyz='0'/></inertial>"
    ))
}

fn limits(kind: &str, attributes: &str) -> Limits {
    chain(&[(kind, &format!("<limit {attributes}/>"))]).joints[0].limits
}

#[test]
fn every_collision_is_kept_whatever_the_visuals_hold() {
    let shapes = [
        "<box size='1 2 3'/>",
        "<sphere radius='1'/>",
        "<cylinder radius='1' length='2'/>",
        "<capsule radius='1' length='2'/>",
        "<mesh filename='file://$(find arm)/a.STL' scale='1 -1 0.001'/>",
    ];
    let solids = shapes.map(|shape| format!("<collision><geometry>{shape}</geometry></collision>")).concat();
    let model = link(&format!("<visual><origin xyz='${{x}}'/><geometry><cone/></geometry></visual>{solids}"))
        .unwrap();
    let found: Vec<_> =
        model.link("part").unwrap().collisions.iter().map(|solid| solid.geometry.clone()).collect();
    let expected = [
        Geometry::Box { size: Vector3::new(1.0, 2.0, 3.0) },
        Geometry::Sphere { radius: 1.0 },
        Geometry::Cylinder { radius: 1.0, length: 2.0 },
        Geometry::Capsule { radius: 1.0, length: 2.0 },
        Geometry::Mesh { uri: "file://$(find arm)/a.STL".into(), scale: Vector3::new(1.0, -1.0, 0.001) },
    ];
    assert_eq!((found, model.warnings), (expected.to_vec(), Vec::new()));
}

#[test]
fn a_scalar_scale_is_uniform() {
    let model = shape("<mesh filename='a.stl' scale='0.001'/>").unwrap();
    let expected = Geometry::Mesh { uri: "a.stl".into(), scale: Vector3::repeat(0.001) };
    assert_eq!(model.links[0].collisions[0].geometry, expected);
    assert_warned(&model.warnings, "link `part`: `scale`");
}

#[test]
fn a_solid_that_cannot_be_built_is_never_skipped() {
    assert_refused(shape("<cone radius='1'/>"), &["line 2", "<cone> of link `part`"]);
    assert_refused(shape(""), &["exactly one shape"]);
    assert_refused(shape("<sphere radius='1'/><sphere radius='2'/>"), &["exactly one shape"]);
    assert_refused(shape("<cylinder radius='1'/>"), &["`length` is missing"]);
    assert_refused(shape("<sphere radius='-1'/>"), &["`part`", "negative"]);
    assert_refused(shape("<box size='1 2'/>"), &["2 numbers, not 3"]);
    assert_refused(shape("<mesh filename='a.stl' scale='1 0 1'/>"), &["a.stl", "zero"]);
    assert_refused(link("<collision/>"), &["<geometry> is missing"]);
    for number in ["0,9", "0.9m", "nan", "1e999"] {
        assert_refused(shape(&format!("<sphere radius='{number}'/>")), &["`radius`", number]);
    }
}

#[test]
fn inertia_is_turned_into_the_links_axes() {
    let model = inertial("<origin xyz='1 2 3' rpy='0 0 1.5707963267948966'/>", 1.0, [1.0, 2.0, 2.5]).unwrap();
    let expected = Matrix3::from_diagonal(&Vector3::new(2.0, 1.0, 2.5));
    assert_close(model.links[0].inertial.unwrap().tensor.as_slice(), expected.as_slice(), 1e-14);
}

#[test]
fn absent_zero_and_impossible_inertias_differ() {
    assert_eq!(link("").unwrap().links[0].inertial, None);
    assert_eq!(inertial("", 0.0, [0.0; 3]).unwrap().links[0].inertial, Some(Default::default()));
    assert_warned(&inertial("", 1.0, [1.0, 1.0, 3.0]).unwrap().warnings, "exceeds the sum");
    assert_warned(&inertial("", 1.0, [1.0, 1.0, -1.0]).unwrap().warnings, "negative");
    assert_refused(inertial("", -1.0, [1.0; 3]), &["`part`", "mass of -1"]);
    assert_refused(link("<inertial><mass value='1'/></inertial>"), &["<inertia> is missing"]);
}

#[test]
fn missing_and_zero_limits_are_unspecified() {
    let range = Limits { lower: Some(-1.0), upper: Some(2.0), ..Limits::default() };
    assert_eq!(limits("revolute", "lower='-1' upper='2'"), range);
    assert_eq!(limits("prismatic", "lower='-1' upper='2' velocity='0' effort='0'"), range);
    assert_eq!(limits("continuous", "lower='-1' upper='2'"), Limits::default());
    assert_eq!(limits("revolute", "velocity='-3'"), Limits { velocity: Some(3.0), ..Limits::default() });
    assert_warned(&chain(&[("revolute", "")]).warnings, "joint `j1`: lacks");
    assert_warned(&chain(&[("revolute", "<limit lower='-90' upper='90'/>")]).warnings, "degrees");
}

#[test]
fn a_lone_end_defaults_to_zero_before_version_1_2() {
    let text = chain_urdf(&[("revolute", "<limit upper='1'/>")]);
    let version = |number| Model::from_urdf(&text.replace("<robot", &format!("<robot version='{number}'")));
    assert_eq!(version("1.1").unwrap().joint("j1").unwrap().limits.lower, Some(0.0));
    assert_eq!(version("1.2").unwrap().joint("j1").unwrap().limits.lower, None);
    assert_refused(version("2.0"), &["version 2.0"]);
}

#[test]
fn the_lesser_of_acceleration_and_deceleration_counts() {
    let found = limits("continuous", "acceleration='5' deceleration='4' jerk='60'");
    assert_eq!((found.acceleration, found.jerk), (Some(4.0), Some(60.0)));
}

#[test]
fn quaternions_are_xyzw() {
    let rotation = |origin| chain(&[("fixed", origin)]).joints[0].origin.rotation;
    assert!(
        rotation("<origin quat_xyzw='0 0.7071 0 0.7071'/>")
            .angle_to(&rotation("<origin rpy='0 1.5707963 0'/>"))
            < 1e-6
    );
}

#[test]
fn axes_default_to_x_and_keep_their_sign() {
    let axis = |inner| chain(&[("prismatic", inner)]).joints[0].axis;
    assert_eq!(axis(""), Vector3::x());
    assert_eq!(axis("<axis xyz='0 0 -2'/>"), -Vector3::z());
    assert_eq!(axis("<axis xyz='0 1e300 0'/>"), Vector3::y());
}

#[test]
fn faulty_joints_are_refused_with_their_line() {
    for (kind, inner, reason) in [
        ("hinge", "", "`hinge`"),
        ("revolute", "<axis xyz='0 0 0'/>", "no direction"),
        ("revolute", "<limit lower='1' upper='-1'/>", "above its upper limit"),
        ("revolute", "<mimic joint='j9'/>", "unknown joint `j9`"),
        ("revolute", "<mimic joint='j2'/>", "cycle"),
        ("fixed", "<origin/><origin/>", "only once"),
        ("fixed", "<origin rpy='0 0 0' quat_xyzw='0 0 0 1'/>", "both"),
        ("fixed", "<origin quat_xyzw='0 0 0 0'/>", "norm of 0"),
        ("fixed", "<origin xyz='0 0 ${h / 2}'/>", "xacro"),
        ("fixed", "<origin xyz='0 0 $(arg h)'/>", "xacro"),
    ] {
        assert_refused(
            Model::from_urdf(&chain_urdf(&[("fixed", ""), (kind, inner)])),
            &["line 3", "`j2`", reason],
        );
    }
    let cycle = [2, 3, 2].map(|source| format!("<mimic joint='j{source}'/>"));
    assert_refused(
        Model::from_urdf(&chain_urdf(&cycle.each_ref().map(|inner| ("revolute", inner.as_str())))),
        &["cycle"],
    );
}

#[test]
fn the_links_must_form_one_tree() {
    let edited = |from, to| Model::from_urdf(&chain_urdf(&[("fixed", ""); 2]).replace(from, to));
    assert_refused(edited("name='l2'", "name='l1'"), &["line 3", "link `l1`", "twice"]);
    assert_refused(edited("name='j2'", "name='j1'"), &["line 3", "joint `j1`", "twice"]);
    assert_refused(edited("parent link='l1'", "parent link='l7'"), &["`j2`", "unknown link `l7`"]);
    assert_refused(edited("child link='l2'", "child link='l1'"), &["`j2`", "`j1`", "shares"]);
    assert_refused(edited("parent link='l0'", "parent link='l2'"), &["loop"]);
    assert_refused(edited("</robot>", "<link name='stray'/></robot>"), &["line 4", "`stray`"]);
    assert_refused(Model::from_urdf("<robot/>"), &["no links"]);
    assert_refused(Model::from_urdf("<sdf/>"), &["<robot>"]);
    assert_refused(Model::from_urdf(""), &["XML"]);
}

#[test]
fn macros_are_refused_and_extensions_skipped() {
    assert_refused(link("<xacro:solid/>"), &["line 2", "`xacro` program"]);
    assert_refused(link("<collision><xacro:insert_block name='origin'/></collision>"), &["`xacro` program"]);
    assert_refused(Model::from_urdf("<robot><xacro:arm/></robot>"), &["`xacro` program"]);

    let plain = chain_urdf(&[("continuous", "")]);
    let extensions = "<transmission><joint name='j1'/></transmission><gazebo><link name='${x}'/></gazebo>\
                      <sim:link xmlns:sim='urn:sim'/><!-- ${x} --></robot>";
    let extended = format!("\u{feff}<?xml version='1.0'?>\n{}", plain.replace("</robot>", extensions));
    assert_eq!(Model::from_urdf(&extended.replace('\n', "\r\n")).unwrap(), Model::from_urdf(&plain).unwrap());
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("arm.urdf");
    let load = |bytes: &[u8]| std::fs::write(&path, bytes).map(|()| Model::from_file(&path)).unwrap();
    assert_refused(Model::from_file(&path), &["cannot read", "arm.urdf"]);
    assert_refused(load(chain_urdf(&[("hinge", "")]).as_bytes()), &["arm.urdf:2: joint `j1`"]);
    assert_refused(load(b"<robot name='\xff'/>"), &["arm.urdf", "utf-8"]);
    assert_refused(load(&vec![b' '; MAX_DOCUMENT_BYTES + 1]), &["arm.urdf", "8 MiB"]);
}

#[test]
fn costly_xml_is_refused_and_deep_xml_is_harmless() {
    let attributes: String = (0..1000).map(|number| format!(" a{number}=''")).collect();
    assert_refused(link(&format!("<extra{attributes}/>")), &["256 attributes"]);
    assert_refused(link(&"<extra xmlns:a='b'/>".repeat(5000)), &["4096 namespaces"]);
    assert_refused(Model::from_urdf("<!DOCTYPE robot [<!ENTITY a 'b'>]><robot/>"), &["DTD"]);
    assert_eq!(link(&("<a>".repeat(100_000) + &"</a>".repeat(100_000))).unwrap().links.len(), 1);
}

#[test]
fn visual_geometry_stands_in_only_when_asked_for() {
    let solid = |tag, radius| format!("<{tag}><geometry><sphere radius='{radius}'/></geometry></{tag}>");
    assert_warned(&link(&solid("visual", 1)).unwrap().warnings, "only visual geometry");
    for (inner, radius) in [(solid("visual", 1), 1.0), (solid("visual", 1) + &solid("collision", 2), 2.0)] {
        let text = format!("<robot><link name='part'>{inner}</link></robot>");
        let model = kin::UrdfOptions { visual_geometry: true }.parse(&text).unwrap();
        let shapes: Vec<_> = model.links[0].collisions.iter().map(|solid| &solid.geometry).collect();
        assert_eq!((shapes, model.warnings.len()), (vec![&Geometry::Sphere { radius }], 0));
    }
}

//! Awkward COLLADA files.

use solids::{Error, Mesh};

use crate::files::{assert_unit_cube, load, load_scaled};
use crate::meshes::{CUBE_CORNERS, CUBE_QUADS};
use crate::{Point, assert_refused, point};

pub const PLACE: &str = "<instance_geometry url='#cube'/>";
/// Three inputs on two offsets, of which the vertex has the second.
const INPUTS: &str = "<input semantic='NORMAL' source='#n' offset='0'/>\
    <input semantic='VERTEX' source='#v' offset='1'/><input semantic='TEXCOORD' source='#t' offset='0'/>";

/// The given corners of each of the cube's quads, as indices.
fn faces(corners: &[usize]) -> [String; 6] {
    CUBE_QUADS.map(|quad| corners.iter().map(|&corner| format!("99 {} ", quad[corner])).collect())
}

pub fn primitive(kind: &str) -> String {
    let lists = |corners| faces(corners).map(|face| format!("<p>{face}</p>")).concat();
    let (count, data) = match kind {
        "triangles" => (12, format!("<p>{}</p>", faces(&[0, 1, 2, 0, 2, 3]).join("<!-- 1 -->"))),
        "polylist" => (6, format!("<vcount>4 4 4 4 4 4</vcount><p>{}</p>", faces(&[0, 1, 2, 3]).concat())),
        "tristrips" => (6, lists(&[0, 1, 3, 2])),
        _ => (6, lists(&[0, 1, 2, 3])),
    };
    format!("<{kind} count='{count}'>{INPUTS}{data}</{kind}>")
}

/// The accessor starts at an offset, and steps over a value in each point.
pub fn file(primitives: &str, library: &str, node: &str) -> String {
    let numbers = CUBE_CORNERS.map(|[x, y, z]| format!("{x} 50 {y} {z} ")).concat();
    format!(
        "<?xml version='1.0'?><COLLADA xmlns='http://www.collada.org/2005/11/COLLADASchema'>
        <asset><unit meter='1'/><up_axis>Z_UP</up_axis></asset>
        <library_geometries><geometry id='cube'><mesh><source id='s'>
        <float_array id='a' count='34'>60 70 {numbers}</float_array><technique_common>
        <accessor source='#a' count='8' offset='2' stride='4'><param name='X'/><param/><param name='Y'/><param name='Z'/>
        </accessor></technique_common></source><vertices id='v'><input semantic='POSITION' source='#s'/></vertices>
        {primitives}</mesh></geometry></library_geometries>
        <library_nodes>{library}</library_nodes>
        <library_visual_scenes><visual_scene id='w'><node id='cube'>{node}</node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url='#w'/></scene></COLLADA>"
    )
}

fn cube() -> String {
    file(&primitive("polylist"), "", PLACE)
}

fn scene(library: &str, node: &str) -> Result<Mesh, Error> {
    load("a.dae", file(&primitive("triangles"), library, node))
}

#[track_caller]
fn assert_spans(mesh: &Mesh, low: [f64; 3], high: [f64; 3]) {
    let extreme = |pick: fn(f64, f64) -> f64| {
        let each = |a: Point, b: Point| point([pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z)]);
        mesh.vertices().iter().copied().reduce(each).unwrap()
    };
    let (least, most) = (extreme(f64::min), extreme(f64::max));
    assert!((least - point(low)).norm() + (most - point(high)).norm() < 1e-12, "{least:?} {most:?}");
}

#[test]
fn every_kind_of_face_with_offsets_and_strides() {
    for kind in ["triangles", "polylist", "polygons", "tristrips", "trifans"] {
        assert_unit_cube("a.DAE", file(&primitive(kind), "", PLACE));
    }
}

#[test]
fn lines_are_kept() {
    for (kind, edges) in [("lines", 2), ("linestrips", 3)] {
        let lines = format!("<{kind}>{INPUTS}<p>0 0 0 1 0 2 0 6</p></{kind}>");
        assert_eq!(load("a.dae", file(&lines, "", PLACE)).unwrap().triangles().len(), edges);
    }
}

#[test]
fn unit_is_applied_once() {
    let text =
        file(&primitive("triangles"), "", &format!("<node><translate>1 0 0</translate>{PLACE}</node>"));
    let mesh = load_scaled("a.dae", text.replace("meter='1'", "meter='0.01'"), [2.0; 3]).unwrap();
    assert_spans(&mesh, [0.02, 0.0, 0.0], [0.04, 0.02, 0.02]);
    assert!(matches!(mesh.warnings(), [warning] if warning.contains("a.dae: its unit of 0.01 m")));
}

#[test]
fn unit_of_one_node_is_reported() {
    let mesh = scene("", &format!("<asset><unit meter='0.5'/></asset>{PLACE}")).unwrap();
    assert!(mesh.warnings()[0].contains("line 9: <unit>: it is ignored"));
}

#[test]
fn up_axis_is_ignored() {
    for axis in ["X_UP", "Y_UP", "Z_UP"] {
        let mesh = load("a.dae", cube().replace("Z_UP", axis)).unwrap();
        assert_spans(&mesh, [0.0; 3], [1.0; 3]);
        assert!(mesh.warnings().is_empty());
    }
}

#[test]
fn byte_order_mark_and_crlf() {
    assert_unit_cube("a.dae", format!("\u{feff}{}", cube().replace('\n', "\r\n")));
}

#[test]
fn transforms_compose_in_document_order() {
    for steps in [
        "<translate>5 0 1</translate><rotate>0 0 2 90</rotate><rotate>0 0 0 0</rotate><scale>2 3 4</scale>",
        "<matrix>0 -3 0 5  2 0 0 0  0 0 4 1  0 0 0 1</matrix>",
    ] {
        assert_spans(&scene("", &format!("{steps}{PLACE}")).unwrap(), [2.0, 0.0, 1.0], [5.0, 2.0, 5.0]);
    }
}

#[test]
fn every_instance_is_placed_under_its_parent() {
    let part = format!("<node id='part'><translate>1 0 0</translate>{PLACE}</node>");
    let twice = "<instance_node url='#part'/><node><scale>3 1 1</scale><instance_node url='#part'/></node>";
    let mesh = scene(&part, twice).unwrap();
    assert_spans(&mesh, [1.0, 0.0, 0.0], [6.0, 1.0, 1.0]);
    assert_eq!(mesh.part_points().len(), 2);
}

#[test]
fn mirrored_node_is_not_a_cavity() {
    let inner = format!("<node><translate>0.7 0.3 0.3</translate><scale>-0.4 0.4 0.4</scale>{PLACE}</node>");
    assert!(scene("", &format!("{PLACE}{inner}")).unwrap().contains(point([0.5, 0.45, 0.55])));
}

#[test]
fn cameras_may_be_placed_in_any_way() {
    let camera = "<node><lookat>1 1 1 0 0 0 0 0 1</lookat><instance_camera url='#c'/></node>";
    assert_spans(&scene("", &format!("{PLACE}{camera}")).unwrap(), [0.0; 3], [1.0; 3]);
}

#[test]
fn geometry_outside_the_scene_is_reported() {
    let text = cube().replace("</library_geometries>", "<geometry id='spare'/></library_geometries>");
    assert!(load("a.dae", text).unwrap().warnings()[0].contains("does not place 1"));
}

#[test]
fn instance_cycle() {
    assert_refused(
        scene("", "<instance_node url='#cube'/>"),
        "line 9: <node>: it contains an instance of itself",
    );
}

#[test]
fn instances_that_double_at_every_level() {
    let level =
        |at| format!("<node id='n{at}'>{}</node>", format!("<instance_node url='#n{}'/>", at + 1).repeat(2));
    let library = (0..100).map(level).collect::<String>() + &format!("<node id='n100'>{PLACE}</node>");
    assert_refused(scene(&library, "<instance_node url='#n0'/>"), "expands beyond the limit");
}

#[test]
fn nesting_within_and_beyond_the_limit() {
    let nested = |depth| scene("", &["<node>".repeat(depth), PLACE.into(), "</node>".repeat(depth)].concat());
    assert!(nested(250).is_ok());
    assert_refused(nested(50_000), "nested beyond the limit");
}

#[test]
fn nothing_is_skipped_silently() {
    for (from, to, expected) in [
        (PLACE, "<instance_controller url='#skin'/>", "line 9: <instance_controller>: skins"),
        (PLACE, "<instance_node url='other.dae#cube'/>", "names no <node> in this file"),
        (PLACE, &format!("<skew>45 0 1 0 1 0 0</skew>{PLACE}"), "<skew>: this transform"),
        (PLACE, &format!("<matrix>1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1</matrix>{PLACE}"), "last row"),
        ("mesh>", "spline>", "line 3: <spline>"),
        ("</p>", "</p><ph/>", "line 7: <ph>"),
        ("</library_geometries>", "<geometry id='cube'/></library_geometries>", "more than one"),
    ] {
        assert_refused(load("a.dae", cube().replace(from, to)), expected);
    }
}

#[test]
fn numbers_that_cannot_be_right() {
    for (from, to, expected) in [
        ("meter='1'", "meter='0,01'", "line 2: <unit>: meter: `0,01`"),
        ("meter='1'", "meter='0'", "must be positive"),
        ("60 70", "60", "line 4: <float_array>: it has 33 numbers"),
        ("count='8'", "count='18446744073709551615'", "line 5: <accessor>"),
        ("count='6'", "count='7'", "holds only 6"),
        ("<vcount>4", "<vcount>3", "does not add up"),
        ("99 7", "99 8", "line 7: <p>: it names vertex 8"),
        ("</COLLADA>", "", "XML cannot be read"),
    ] {
        assert_refused(load("a.dae", cube().replace(from, to)), expected);
    }
}

#[test]
fn too_many_attributes() {
    let attributes: String = (0..300).map(|at| format!(" a{at}=''")).collect();
    assert_refused(scene("", &format!("<node{attributes}/>")), "256 attributes");
}

//! Awkward PLY files, as clouds and as meshes.

use crate::clouds::{self, POINTS};
use crate::files::{self, assert_unit_cube};
use crate::meshes::{CUBE_CORNERS, CUBE_QUADS};
use crate::{assert_refused, point};

pub const ENCODINGS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// With doubles, and extra properties around the ones that matter. The data begins with a byte that is LF.
pub fn file(encoding: &str, newline: &str, points: &[[f32; 3]], list: &str, faces: &[&[u8]]) -> Vec<u8> {
    let header = format!(
        "ply\nformat {encoding} 1.0\ncomment pièce\nelement vertex {}\nproperty uchar red\nproperty double x\n\
        property double y\nproperty double z\nelement face {}\nproperty list uchar uchar {list}\n\
        property uchar flags\nend_header\n",
        points.len(),
        faces.len()
    );
    let mut bytes = header.replace('\n', newline).into_bytes();
    for at @ [x, y, z] in points {
        let doubles = at.map(f64::from).into_iter();
        match encoding {
            "ascii" => bytes.extend(format!("10 {x} {y} {z}{newline}").bytes()),
            "binary_big_endian" => bytes.extend([10].into_iter().chain(doubles.flat_map(f64::to_be_bytes))),
            _ => bytes.extend([10].into_iter().chain(doubles.flat_map(f64::to_le_bytes))),
        }
    }
    for face in faces {
        let row = [&[face.len() as u8], *face, &[1]].concat();
        let text = row.iter().map(|value| format!("{value} ")).collect::<String>() + newline;
        bytes.extend(if encoding == "ascii" { text.into_bytes() } else { row });
    }
    bytes
}

pub fn cube(encoding: &str, list: &str) -> Vec<u8> {
    file(encoding, "\n", &CUBE_CORNERS, list, &CUBE_QUADS.each_ref().map(|quad| &quad[..]))
}

fn edited_cube(from: &str, to: &str) -> String {
    String::from_utf8(cube("ascii", "vertex_indices")).unwrap().replacen(from, to, 1)
}

#[test]
fn crlf_header() {
    for encoding in ENCODINGS {
        let file = file(encoding, "\r\n", &POINTS, "vertex_indices", &[]);
        assert_eq!(clouds::load("a.ply", file).unwrap().points, POINTS);
    }
}

#[test]
fn either_name_for_indices_with_doubles_and_extra_properties() {
    for encoding in ENCODINGS {
        assert_unit_cube("a.ply", cube(encoding, "vertex_index"));
        assert_unit_cube("a.ply", cube(encoding, "vertex_indices"));
        assert_refused(files::load("a.ply", cube(encoding, "corners")), "no `vertex_indices`");
    }
}

#[test]
fn mesh_read_as_a_cloud() {
    let cloud = clouds::load("a.ply", cube("ascii", "vertex_index")).unwrap();
    assert_eq!(cloud.points, CUBE_CORNERS);
    assert!(cloud.warnings[0].contains("a.ply: only the vertices"));
}

#[test]
fn concave_face_stays_concave() {
    let outline = [[2., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 0.], [2., 0.]].map(|[x, y]| [x, y, 0.0]);
    let mesh =
        files::load("a.ply", file("ascii", "\n", &outline, "vertex_index", &[&[0, 1, 2, 3, 4, 5]])).unwrap();
    let areas = mesh.triangles().iter().map(|corners| {
        let [a, b, c] = corners.map(|index| mesh.vertices()[index as usize]);
        (b - a).cross(c - a).dot(point([0.0, 0.0, 0.5])).abs()
    });
    assert_eq!(areas.sum::<f64>(), 3.0);
}

#[test]
fn face_with_a_missing_vertex() {
    for index in ["8", "-1", "0.5"] {
        assert_refused(
            files::load("a.ply", edited_cube("4 0 ", &format!("4 {index} "))),
            "line 21: `face`: it names",
        );
    }
}

#[test]
fn strips_are_not_skipped() {
    assert_refused(files::load("a.ply", edited_cube("element face", "element tristrips")), "not supported");
}

#[test]
fn header_that_cannot_be_right() {
    let refusal = |from, to, expected| assert_refused(clouds::load("a.ply", edited_cube(from, to)), expected);
    refusal("uchar red", "uchar x", "declared twice");
    refusal("double z", "double w", "x, y and z");
    refusal("double z", "real z", "Line 8");
    refusal("vertex 8", "vertex 99999999999", "over the limit");
}

#[test]
fn countless_rows_without_properties() {
    assert_unit_cube("a.ply", edited_cube("element face", "element none 999999999999999\nelement face"));
}

#[test]
fn loose_edges_are_kept() {
    let edge = "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header";
    let mesh = files::load("a.ply", edited_cube("end_header", edge) + "0 6\n").unwrap();
    assert_eq!(mesh.triangles().len(), 13);
}

//! Awkward STL and OBJ files.

use std::fs;

use solids::{Error, MAX_FILE_BYTES, Mesh};

use crate::meshes::{cube, inverted};
use crate::{Point, point};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn binary(header: &str, faces: &[[Point; 3]]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend((faces.len() as u32).to_le_bytes());
    for corners in faces {
        bytes.extend([0; 12]);
        bytes.extend(
            corners.iter().flat_map(|at| [at.x, at.y, at.z]).flat_map(|at| (at as f32).to_le_bytes()),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

fn ascii(name: &str, faces: &[[Point; 3]]) -> String {
    let facet = |corners: &[Point; 3]| {
        let vertices = corners.map(|at| format!("  vertex {:e} {} {}\n", at.x, at.y, at.z)).concat();
        format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!("solid{name}\n{}endsolid{name}\n", faces.iter().map(facet).collect::<String>())
}

/// The mesh, or the cause of an error that is checked to name the file.
pub fn load_scaled(name: &str, contents: impl AsRef<[u8]>, scale: [f64; 3]) -> Result<Mesh, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, contents).unwrap();
    Mesh::from_file(&path, scale).map_err(|error| cause(name, error))
}

fn cause(name: &str, error: Error) -> Error {
    assert!(error.to_string().contains(name), "{error}");
    let Error::Mesh { cause, .. } = error else { panic!("{error}") };
    *cause
}

pub fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Mesh, Error> {
    load_scaled(name, contents, [1.0; 3])
}

pub fn assert_unit_cube(name: &str, contents: impl AsRef<[u8]>) {
    let mesh = load(name, contents).unwrap();
    assert_eq!((mesh.vertices().len(), mesh.triangles().len()), (8, 12));
    assert!(mesh.is_closed() && mesh.contains(Point::repeat(0.9)) && !mesh.contains(Point::repeat(1.1)));
}

#[test]
fn upper_case_extension() {
    assert_unit_cube("Part.STL", binary("", &cube(0.0, 1.0)));
    assert!(load("Part.Obj", TRIANGLE).is_ok());
}

#[test]
fn binary_stl_that_starts_with_solid() {
    assert_unit_cube("a.stl", binary("solid part\nfacet normal", &cube(0.0, 1.0)));
}

#[test]
fn binary_stl_with_a_final_newline() {
    assert_unit_cube("a.stl", [binary("", &cube(0.0, 1.0)), b"\r\n".to_vec()].concat());
}

#[test]
fn binary_stl_that_counts_too_few() {
    let mut bytes = binary("", &cube(0.0, 1.0));
    bytes[80] = 0;
    assert_unit_cube("a.stl", bytes);
}

#[test]
fn binary_stl_cut_between_triangles() {
    let result = load("a.stl", &binary("solid a", &cube(0.0, 1.0))[..634]);
    assert!(matches!(result, Err(Error::Truncated { found: 634, needed: 684 })));
}

#[test]
fn ascii_stl_with_any_name_case_and_line_ending() {
    for name in ["", " part one", " pièce"] {
        let text = ascii(name, &cube(0.0, 1.0));
        assert_unit_cube("a.stl", text.to_uppercase());
        assert_unit_cube("a.stl", text.replace('\n', "\r"));
        assert_unit_cube("a.stl", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
}

#[test]
fn ascii_stl_of_several_solids() {
    let faces = cube(0.0, 1.0);
    assert_unit_cube(
        "a.stl",
        [ascii(" a", &faces[..5]), ascii(" b", &[]), ascii(" c", &faces[5..])].concat(),
    );
}

#[test]
fn ascii_stl_cut_between_facets() {
    let text = ascii(" a", &cube(0.0, 1.0)).replace("endsolid a\n", "");
    assert!(matches!(load("a.stl", text), Err(Error::Read(_))));
}

#[test]
fn text_that_is_not_stl() {
    for text in ["", "version 1\nsize 684\n", &"x".repeat(134)] {
        assert!(matches!(load("a.stl", text), Err(Error::NotStl)));
    }
}

#[test]
fn no_triangles() {
    for result in
        [load("a.stl", binary("", &[])), load("a.stl", ascii(" a", &[])), load("a.obj", "v 0 0 0\n")]
    {
        assert!(matches!(result, Err(Error::NoTriangles)));
    }
}

#[test]
fn vertex_that_is_not_a_number() {
    assert!(matches!(load("a.stl", binary("", &cube(0.0, f64::NAN))), Err(Error::Vertex(_))));
}

#[test]
fn mirrored_millimetre_mesh_stays_hollow() {
    let hollow = binary("", &[cube(0.0, 900.0), inverted(cube(300.0, 600.0))].concat());
    let mesh = load_scaled("a.stl", hollow, [-0.001, 0.001, 0.001]).unwrap();
    assert!(mesh.contains(point([-0.1, 0.1, 0.1])) && !mesh.contains(point([-0.4, 0.4, 0.4])));
}

#[test]
fn millimetre_mesh_without_a_scale_or_scaled_twice() {
    let part = binary("", &cube(0.0, 80.0));
    let warnings = |scale| load_scaled("a.stl", &part, [scale; 3]).unwrap().warnings().concat();
    assert!(warnings(1.0).contains("a.stl: it is 80.0 m long"));
    assert_eq!(warnings(1e-3), "");
    assert!(warnings(1e-6).contains("scaled twice"));
}

#[test]
fn scale_that_is_zero_or_not_a_number() {
    for factor in [0.0, f64::NAN] {
        assert!(matches!(load_scaled("a.obj", TRIANGLE, [1.0, factor, 1.0]), Err(Error::Scale(_))));
    }
}

#[test]
fn obj_with_missing_materials_groups_quads_and_mixed_normals() {
    let text = "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n\
        vn 0 0 1\ng a\nusemtl red\nf 1//1 4//1 3//1 2//1\nf -4 -3 -2 -1\ng b\nf 1 2 6 5\nf 2 3 7 6\n\
        o c\nusemtl blue\nf 3 4 8 7\nf 4 1 5 8";
    assert_unit_cube("a.obj", text);
}

#[test]
fn obj_with_indented_lines_and_comments() {
    let mesh = load("a.obj", format!("{TRIANGLE}  v 0 0 1 # apex\n\tf 1 2 4 # side\n")).unwrap();
    assert_eq!(mesh.triangles().len(), 2);
}

#[test]
fn obj_with_a_concave_face_over_several_lines() {
    let corners = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 \\\n3 0\n";
    let mesh =
        load("a.obj", format!("# C:\\parts\\\n{corners}l 1 2\nf 1 2 3 \\\r\n 4 5\\\n6 7 8 \\")).unwrap();
    let area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| mesh.vertices()[corner as usize]);
        (b - a).cross(c - a).norm() / 2.0
    };
    assert_eq!(mesh.triangles().iter().map(area).sum::<f64>(), 7.0);
}

#[test]
fn obj_with_loose_edges_and_points() {
    let mesh = load("a.obj", format!("{TRIANGLE}v 5 0 0\nv 6 0 0\nv 7 0 0\nl 1 2\nl 4 5\np 6\n")).unwrap();
    assert_eq!((mesh.vertices().len(), mesh.part_points().len()), (6, 3));
}

#[test]
fn obj_with_a_free_form_surface() {
    let result = load("a.obj", format!("{TRIANGLE}surf 0 1 0 1 1 2 3 1\n"));
    assert!(matches!(result, Err(Error::Statement { line: 5, .. })));
}

#[test]
fn obj_face_with_a_missing_vertex() {
    for face in ["f 1 2 9", "f 0 1 2", "f -9 1 2"] {
        assert!(matches!(load("a.obj", format!("{TRIANGLE}{face}\n")), Err(Error::Read(_))));
    }
}

#[test]
fn other_format() {
    assert!(matches!(load("a.fbx", ""), Err(Error::MeshFormat)));
}

#[test]
fn missing_file_folder_and_oversized_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.stl")).unwrap();
    fs::File::create(folder.path().join("large.stl")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    let error = |name| cause(name, Mesh::from_file(&folder.path().join(name), [1.0; 3]).unwrap_err());
    assert!(matches!(error("absent.stl"), Error::Read(_)));
    assert!(matches!(error("folder.stl"), Error::NotAFile));
    assert!(matches!(error("large.stl"), Error::TooLarge(_)));
}

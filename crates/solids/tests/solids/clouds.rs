//! What holds for clouds in every encoding.

use solids::{Error, Points, read_points};

use crate::{assert_refused, pcd, ply};

pub const POINTS: [[f32; 3]; 2] = [[1.0, -2.0, 3.5], [0.25, 5.0, -6.0]];

/// The cloud, or an error that is checked to name the file.
pub fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Points, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    read_points(&path).inspect_err(|error| assert!(error.to_string().contains(name), "{error}"))
}

pub fn encodings(points: &[[f32; 3]]) -> Vec<(&'static str, Vec<u8>)> {
    let pcds = pcd::ENCODINGS.map(|encoding| ("a.PCD", pcd::file(encoding, &pcd::XYZ, points)));
    let plys =
        ply::ENCODINGS.map(|encoding| ("a.PLY", ply::file(encoding, "\n", points, "vertex_indices", &[])));
    [pcds, plys].concat()
}

#[test]
fn clouds_of_zero_one_and_two_points() {
    for points in [&[], &POINTS[..1], &POINTS] {
        for (name, file) in encodings(points) {
            assert_eq!(load(name, file).unwrap(), Points { points: points.to_vec(), ..Points::default() });
        }
    }
}

#[test]
fn nan_points_are_dropped_and_counted() {
    for (name, file) in encodings(&[[f32::NAN; 3], POINTS[0], [0.0, f32::INFINITY, 0.0], POINTS[1]]) {
        let cloud = load(name, file).unwrap();
        assert_eq!((cloud.points, cloud.dropped), (POINTS.to_vec(), 2));
    }
}

#[test]
fn all_nan_cloud() {
    for (name, file) in encodings(&[[f32::NAN; 3]; 3]) {
        assert_refused(load(name, file), "all 3 points are NaN");
    }
}

#[test]
fn point_beyond_the_length_limit() {
    for (name, file) in encodings(&[[0.0, 1e9, 0.0]]) {
        assert_refused(load(name, file), "from the origin");
    }
}

#[test]
fn byte_order_mark() {
    for (name, file) in encodings(&POINTS) {
        assert_eq!(load(name, ["\u{feff}".as_bytes(), &file].concat()).unwrap().points, POINTS);
    }
}

#[test]
fn more_data_than_declared() {
    for (name, file) in encodings(&POINTS) {
        assert_refused(load(name, [&file[..], b"7 8 9\n"].concat()), "than the header declares");
    }
}

#[test]
fn less_data_than_declared() {
    for (name, file) in encodings(&POINTS) {
        let last_line = file[..file.len() - 1].iter().rposition(|&byte| byte == b'\n').unwrap();
        assert_refused(load(name, &file[..=last_line]), "truncated");
    }
}

#[test]
fn other_format_and_empty_file() {
    assert_refused(load("a.las", ""), "only .pcd and .ply");
    assert_refused(load("a.pcd", ""), "`DATA` line");
    assert_refused(load("a.ply", ""), "`end_header` line");
}

//! Awkward PCD files.

use crate::assert_refused;
use crate::clouds::{POINTS, load};

/// A name, a size and a count.
type Field = (&'static str, usize, usize);

pub const ENCODINGS: [&str; 3] = ["ascii", "binary", "binary_compressed"];
pub const XYZ: [Field; 3] = [("x", 4, 1), ("y", 4, 1), ("z", 4, 1)];
pub const PADDED: [Field; 6] =
    [("_", 1, 4), ("z", 4, 1), ("bins", 4, 5), ("x", 8, 1), ("_", 1, 3), ("y", 4, 1)];

fn header(encoding: &str, fields: &[Field], rows: usize) -> String {
    let row = |cell: fn(&Field) -> String| fields.iter().map(cell).collect::<Vec<_>>().join(" ");
    format!(
        "# .PCD\nVERSION 0.7\nFIELDS {}\nSIZE {}\nTYPE {}\nCOUNT {}\nWIDTH {rows}\nHEIGHT 1\n\
        VIEWPOINT 9 9 9 0 1 0 0\nPOINTS {rows}\nDATA {encoding}\n",
        row(|field| field.0.into()),
        row(|field| field.1.to_string()),
        row(|field| if field.1 < 4 { "U" } else { "F" }.into()),
        row(|field| field.2.to_string()),
    )
}

fn body(encoding: &str, fields: &[Field], points: &[[f32; 3]]) -> Vec<u8> {
    let cell = |&(name, size, count): &Field, point: &[f32; 3]| {
        let value = "xyz".find(name).map_or(7.0, |axis| point[axis]);
        match size {
            _ if encoding == "ascii" => format!("{value} ").to_lowercase().into_bytes(),
            4 => value.to_le_bytes().to_vec(),
            8 => f64::from(value).to_le_bytes().to_vec(),
            _ => vec![7; size],
        }
        .repeat(count)
    };
    if encoding == "binary_compressed" {
        let plain: Vec<u8> =
            fields.iter().flat_map(|field| points.iter().flat_map(|at| cell(field, at))).collect();
        let literals: Vec<u8> =
            plain.chunks(32).flat_map(|run| [&[run.len() as u8 - 1], run].concat()).collect();
        return block(&literals, plain.len());
    }
    let end = (encoding == "ascii").then_some(b'\n');
    points.iter().flat_map(|at| fields.iter().flat_map(|field| cell(field, at)).chain(end)).collect()
}

fn block(packed: &[u8], size: usize) -> Vec<u8> {
    [&(packed.len() as u32).to_le_bytes(), &(size as u32).to_le_bytes(), packed].concat()
}

pub fn file(encoding: &str, fields: &[Field], points: &[[f32; 3]]) -> Vec<u8> {
    [header(encoding, fields, points.len()).into_bytes(), body(encoding, fields, points)].concat()
}

fn assert_read(header: impl Fn(&str) -> String, stored: &[Field]) {
    for encoding in ENCODINGS {
        let file = [header(encoding).into_bytes(), body(encoding, stored, &POINTS)].concat();
        assert_eq!(load("a.pcd", file).unwrap().points, POINTS, "{encoding}");
    }
}

fn compressed(rows: usize, packed: &[u8], size: usize) -> Vec<u8> {
    [header("binary_compressed", &XYZ, rows).into_bytes(), block(packed, size)].concat()
}

#[test]
fn repeated_padding_doubles_and_count_above_one() {
    assert_read(|encoding| header(encoding, &PADDED, 2), &PADDED);
}

#[test]
fn padding_with_count_zero() {
    assert_read(|encoding| header(encoding, &[XYZ[0], ("_", 1, 0), XYZ[1], XYZ[2]], 2), &XYZ);
}

#[test]
fn padding_that_is_declared_but_not_stored() {
    for encoding in ["ascii", "binary_compressed"] {
        let header = header(encoding, &[XYZ[0], ("_", 1, 4), XYZ[1], XYZ[2]], 2);
        assert_eq!(
            load("a.pcd", [header.into_bytes(), body(encoding, &XYZ, &POINTS)].concat()).unwrap().points,
            POINTS
        );
    }
}

#[test]
fn organised_cloud_whose_viewpoint_is_not_applied() {
    assert_read(|encoding| header(encoding, &XYZ, 2).replace("WIDTH 2\nHEIGHT 1", "WIDTH 1\nHEIGHT 2"), &XYZ);
}

#[test]
fn crlf_header_without_counts() {
    assert_read(
        |encoding| header(encoding, &XYZ, 2).replace("COUNT 1 1 1\n", "").replace('\n', "\r\n"),
        &XYZ,
    );
}

#[test]
fn binary_padded_to_a_page() {
    assert_eq!(
        load("a.pcd", [file("binary", &XYZ, &POINTS), vec![0; 3900]].concat()).unwrap().points,
        POINTS
    );
}

#[test]
fn compressed_with_back_references() {
    let ones = [3, 0, 0, 0x80, 0x3f, 0xe0, 11, 3];
    assert_eq!(load("a.pcd", compressed(2, &ones, 24)).unwrap().points, [[1.0; 3]; 2]);
}

#[test]
fn compressed_but_stored_as_it_was() {
    assert_refused(load("a.pcd", compressed(2, &body("binary", &XYZ, &POINTS), 24)), "not an LZF block");
}

#[test]
fn compressed_sizes_that_cannot_be_right() {
    assert_refused(load("a.pcd", compressed(2, &[0, 0], 1)), "the header declares 24");
    assert_refused(load("a.pcd", compressed(10_000_000, &[0, 0], 120_000_000)), "cannot hold");
}

#[test]
fn header_that_cannot_be_right() {
    let refusal = |header: String, expected| assert_refused(load("a.pcd", header), expected);
    refusal(header("binary", &XYZ, usize::MAX), "over the limit");
    refusal(header("binary", &[("x", 8, usize::MAX)], 2), "SIZE and COUNT");
    refusal(header("binary", &XYZ[..2], 0), "must have `z`");
    refusal(header("binary", &XYZ, 2).replace("HEIGHT 1", "HEIGHT 2"), "HEIGHT is 2");
}

#[test]
fn text_row_with_a_decimal_comma_or_a_missing_value() {
    let text = |row| header("ascii", &XYZ, 2) + "1 2 3\n\n" + row;
    assert_refused(load("a.pcd", text("0,9 1 1")), "line 14: `0,9` is not a number");
    assert_refused(load("a.pcd", text("1 1")), "line 14: the row has 2 values");
}

//! Damaged files are refused or read, and never cause a panic. `PROPTEST_CASES` makes a run longer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use solids::MAX_LENGTH;

use crate::clouds::{self, POINTS};
use crate::{collada, files, pcd, ply, seeded};

const WORDS: [&str; 12] =
    ["", "0", "1", "3", "-1", "nan", "1e308", "65535", "4294967295", "18446744073709551615", "\n", "é"];

/// One of the files, after a few bytes, words or lines are changed, or its end is cut off.
fn damaged(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edit = (0..8, any::<Index>(), any::<u8>(), select(&WORDS[..]));
    (select(files), prop::collection::vec(edit, 1..4)).prop_map(|(mut bytes, edits)| {
        for (kind, at, byte, word) in edits {
            let at = at.index(bytes.len() + 1);
            let find = |from: usize, wanted: fn(&u8) -> bool| {
                from + bytes[from..].iter().take_while(|it| !wanted(it)).count()
            };
            let number = find(at, u8::is_ascii_digit);
            let line = at..(find(at, |&byte| byte == b'\n') + 1).min(bytes.len());
            let (range, with) = match kind {
                0 => (at..bytes.len(), Vec::new()),
                1 => (line.clone(), bytes[line].repeat(usize::from(byte % 3))),
                2 | 3 => (at..(at + 1).min(bytes.len()), vec![byte]),
                _ => (number..find(number, |byte| !byte.is_ascii_digit()), word.into()),
            };
            bytes.splice(range, with);
        }
        bytes
    })
}

fn collada_files() -> Vec<Vec<u8>> {
    let part =
        format!("<node id='n'><matrix>0 -3 0 5 2 0 0 0 0 0 4 1 0 0 0 1</matrix>{}</node>", collada::PLACE);
    let node =
        "<translate>1 2 3</translate><rotate>0 1 0 30</rotate><scale>1 2 1</scale><instance_node url='#n'/>";
    ["triangles", "polylist", "polygons", "tristrips", "trifans", "linestrips"]
        .map(|kind| collada::file(&collada::primitive(kind), &part, node).into_bytes())
        .into()
}

fn check_cloud(name: &str, bytes: &[u8]) {
    if let Ok(cloud) = clouds::load(name, bytes) {
        assert!(cloud.points.as_flattened().iter().all(|&value| f64::from(value).abs() <= MAX_LENGTH));
        assert!(cloud.dropped == 0 || !cloud.points.is_empty());
    }
}

fn check_mesh(name: &str, bytes: &[u8]) {
    if let Ok(mesh) = files::load(name, bytes) {
        assert!(
            !mesh.triangles().is_empty() && mesh.vertices().iter().all(|at| at.norm() <= 2.0 * MAX_LENGTH)
        );
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_pcd(bytes in damaged(pcd::ENCODINGS.map(|it| pcd::file(it, &pcd::PADDED, &POINTS)).into())) {
        check_cloud("a.pcd", &bytes);
    }

    #[test]
    fn damaged_ply(bytes in damaged(ply::ENCODINGS.map(|it| ply::cube(it, "vertex_indices")).into())) {
        check_cloud("a.ply", &bytes);
        check_mesh("a.ply", &bytes);
    }

    #[test]
    fn damaged_collada(bytes in damaged(collada_files())) {
        check_mesh("a.dae", &bytes);
    }
}

//! Mutated files are refused, or give a motion that keeps the promises of its type.

use proptest::collection::vec;
use proptest::sample::{Index, select};

use super::documents::{RESULT, ROS_1};
use super::*;

const CSV: &str = "Title\n#x\ntime (s);a;\"b\";a.vel;b.vel\n0;0,5;1;0;0\n\n1,5;-2;3e0;0;0\n2;1;1;0;0\n";
const SPLINTERS: [&str; 24] = [
    "",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\"",
    "#",
    "'",
    "-",
    "1e308",
    "nan",
    "0",
    "é",
    "\u{feff}",
    "[",
    "]",
    "(",
    ".",
    "[]",
    "{",
    ": ",
    "99999999999999999999",
    "&a ",
];

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn no_mutation_panics(
        (format, text) in select(vec![(Format::Csv, CSV), (Format::Csv, CSV), (Format::Yaml, ROS_1), (Format::Json, RESULT)]),
        edits in vec((any::<Index>(), 0..6_usize, select(&SPLINTERS[..])), 1..5),
    ) {
        let mut letters: Vec<_> = text.chars().collect();
        for (at, cut, splinter) in edits {
            let at = at.index(letters.len());
            letters.splice(at..(at + cut).min(letters.len()), splinter.chars());
        }
        let Ok(recording) = Recording::parse(format, &letters.into_iter().collect::<String>()) else { return Ok(()) };
        let joints = match &recording.motion {
            Motion::Spline(spline) => spline.dimension(),
            Motion::Path(rows) => rows[0].len(),
            Motion::Points(points) => points.replay().map_or(points.joints(), |replay| replay.position.dimension()),
        };
        prop_assert!(joints > 0 && recording.joint_names.is_none_or(|names| names.len() == joints));
    }
}

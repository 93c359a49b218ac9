//! The `[follow]` table: a process path.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::forms::deserialize_by_form;
use crate::numbers::{Numbers, Positive};
use crate::schema::describe;
use crate::source::anchor;
use crate::table::{Table, at_most_one, deserialize_as_table};

/// A path for a link to run along. Each field is the key of that name.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct FollowSpec {
    pub points: Vectors,
    pub tolerance: f64,
    pub link: Option<String>,
    pub frame: Option<String>,
    pub corner_radius: Option<f64>,
    pub smooth: bool,
    pub closed: bool,
    /// `axis`, `directions` and `cone`; then `side_axis`, `side_directions` and `cone`.
    pub aims: [Option<([f64; 3], Vectors, f64)>; 2],
    pub up_cone: Option<f64>,
    pub speed: Option<f64>,
    pub ramps: bool,
    pub pin_start: bool,
    pub from_start: bool,
    pub to_start: bool,
}

/// Rows of x, y and z.
#[derive(Clone, Debug, PartialEq)]
pub enum Vectors {
    /// Written in the task, or read already.
    Rows(Vec<[f64; 3]>),
    /// A CSV file of three columns, or with columns titled x, y and z.
    File(PathBuf),
}

deserialize_by_form!(Vectors, "rows of three numbers, or the name of a CSV file", {
    text(path) => Ok(Vectors::File(path.into())),
    list(rows) => Ok(Vectors::Rows(Vec::<Numbers<3>>::deserialize(rows)?.iter().map(|row| row.0).collect())),
});

describe!([] Vectors, |generator| { "anyOf": [generator.subschema_for::<Vec<Numbers<3>>>(), { "type": "string" }] });

impl FollowSpec {
    /// The points, and any directions.
    pub fn vectors_mut(&mut self) -> impl Iterator<Item = &mut Vectors> {
        [&mut self.points].into_iter().chain(self.aims.iter_mut().flatten().map(|aim| &mut aim.1))
    }

    pub(crate) fn anchor(&mut self, file: &Path) {
        for vectors in self.vectors_mut() {
            if let Vectors::File(path) = vectors {
                anchor(path, file);
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct FollowKeys {
    /// Rows of [x, y, z] in metres, or a CSV file of them.
    points: Vectors,
    /// How far the link may be from where it should be at that instant, in metres.
    tolerance: Positive,
    /// The link or named frame that follows the path; by default, the robot's tool.
    link: Option<String>,
    /// The link that the points are fixed to; by default, the world.
    frame: Option<String>,
    /// Joins the lines with arcs of this radius, in metres.
    corner_radius: Option<Positive>,
    /// A spline through the points, in place of lines.
    smooth: Option<bool>,
    /// Ends at the first point.
    closed: Option<bool>,
    /// Where `axis` points, at each point.
    directions: Option<Vectors>,
    /// In the link's frame; z by default.
    axis: Option<Numbers<3>>,
    /// Where `side_axis` points, at each point. With `directions`, it fixes the whole orientation.
    side_directions: Option<Vectors>,
    /// In the link's frame; x by default.
    side_axis: Option<Numbers<3>>,
    /// The greatest angle between an axis and its direction, in radians.
    cone: Option<Positive>,
    /// For a part that moves: the greatest angle between `directions` and straight down, in radians.
    up_cone: Option<Positive>,
    /// Along the path, in m/s; by default, as fast as the limits allow.
    speed: Option<Positive>,
    /// Runs in from rest and out to rest; true by default.
    ramps: Option<bool>,
    /// The joints are exactly at `start` on the first point.
    pin_start: Option<bool>,
    /// Plans a move from `start` to the path.
    from_start: Option<bool>,
    /// Plans a move from the path back to `start`.
    to_start: Option<bool>,
}

impl Table for FollowSpec {
    type Keys = FollowKeys;
    const EXPECTED: &str = "a table with `points` and `tolerance`";

    fn from_keys(keys: FollowKeys) -> Result<Self, String> {
        let (has_aim, has_side) = (keys.directions.is_some(), keys.side_directions.is_some());
        for (key, is_given, needed, is_there) in [
            ("directions", has_aim, "cone", keys.cone.is_some()),
            ("cone", keys.cone.is_some(), "directions", has_aim),
            ("axis", keys.axis.is_some(), "directions", has_aim),
            ("side_directions", has_side, "directions", has_aim),
            ("side_axis", keys.side_axis.is_some(), "side_directions", has_side),
        ] {
            if is_given && !is_there {
                return Err(format!("`{key}` needs `{needed}`"));
            }
        }
        let smooth = keys.smooth.unwrap_or_default();
        at_most_one([("corner_radius", keys.corner_radius.map(drop)), ("smooth", smooth.then_some(()))])?;
        let aims = [
            (keys.axis, [0.0, 0.0, 1.0], keys.directions),
            (keys.side_axis, [1.0, 0.0, 0.0], keys.side_directions),
        ];
        Ok(Self {
            points: keys.points,
            tolerance: keys.tolerance.into(),
            link: keys.link,
            frame: keys.frame,
            corner_radius: keys.corner_radius.map(f64::from),
            smooth,
            closed: keys.closed.unwrap_or_default(),
            aims: aims.map(|(axis, usual, rows)| {
                Some((axis.map_or(usual, |axis| axis.0), rows?, keys.cone?.into()))
            }),
            up_cone: keys.up_cone.map(f64::from),
            speed: keys.speed.map(f64::from),
            ramps: keys.ramps.unwrap_or(true),
            pin_start: keys.pin_start.unwrap_or_default(),
            from_start: keys.from_start.unwrap_or_default(),
            to_start: keys.to_start.unwrap_or_default(),
        })
    }
}
deserialize_as_table!(FollowSpec);

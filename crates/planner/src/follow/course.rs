//! What the tool must do along a path, checked against the robot. Progress runs from 0 to 1.

use std::f64::consts::PI;

use kin::Frame;
use lanes::{Enclosure, Pose, Real, Vec3};
use nalgebra::Vector3;

use super::path::{self, MOST_POINTS, Vertex, angle};
use super::{FollowRequest, Rounding};
use crate::limits::LARGEST_VALUE;
use crate::terms::{NamedLink, unit};
use crate::tool::{angle_of, chord_of};
use crate::{ProcessPath, Robot};

/// The share of the tolerance that is set aside for the chords of a rounded path. They sag by half of it.
const CHORD_SHARE: f64 = 0.005;

/// What is held to a process path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrackKind {
    /// The tool's origin.
    Position,
    /// The tool's axis.
    Direction,
    /// Its side axis.
    Side,
    /// The path's direction, which stays near straight down.
    Up,
}

/// A point or a unit vector of one body, which stays within `radius` of values that are fixed to the part.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    pub(crate) kind: TrackKind,
    pub(super) body: usize,
    pub(super) own: Vec3<f64>,
    /// At each vertex, in the frame of the part's body. Directions are made unit after they are interpolated.
    pub(super) values: Vec<Vec3<f64>>,
    /// In metres, or the chord of a cone's half angle.
    pub(crate) radius: f64,
}

/// A path, and the tracks along it. The first is the position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Course {
    /// The progress at each vertex.
    pub(super) progress: Vec<f64>,
    /// The progress at each given point, and its number. A closed path comes to point 0 twice.
    pub(super) points: Vec<(f64, usize)>,
    /// In metres.
    pub(super) length: f64,
    /// The body that the path is fixed to.
    pub(super) part: usize,
    pub(crate) tracks: Vec<Track>,
    /// The link that follows it, and any that it is fixed to.
    pub(crate) links: Vec<NamedLink>,
    /// How far the lines may be from the curve that they stand for, in metres.
    slack: f64,
}

impl Track {
    /// The share of its radius that nodes leave for what lies between them. A wide cone needs little.
    pub(super) fn reserve(&self) -> f64 {
        if self.kind == TrackKind::Position { 0.03 } else { (0.0015 / self.radius).clamp(0.004, 0.03) }
    }

    fn shaped(&self, value: Vec3<f64>) -> Vec3<f64> {
        if self.kind == TrackKind::Position { value } else { value * (1.0 / value.norm()) }
    }
}

impl Course {
    pub(super) fn new(robot: &Robot, request: &FollowRequest) -> Result<Self, String> {
        let FollowRequest { points, tolerance, rounding, .. } = request;
        if !(2..=MOST_POINTS).contains(&points.len()) {
            return Err(format!("there must be from 2 to {MOST_POINTS} points, not {}", points.len()));
        }
        if let Some(index) = points.iter().position(|point| !(0.0..=LARGEST_VALUE).contains(&point.norm())) {
            return Err(format!("point {index} must be finite, and within {LARGEST_VALUE} m"));
        }
        let radius =
            if let Rounding::Corners(radius) = rounding { Some(("corner_radius", radius)) } else { None };
        for (key, value) in [("tolerance", tolerance)].into_iter().chain(radius) {
            if !(1e-6..=LARGEST_VALUE).contains(value) {
                return Err(format!("{key} must be from 1e-6 to {LARGEST_VALUE} m, not {value}"));
            }
        }
        let tool = robot.frame(request.link.as_deref())?;
        let part = request.frame.as_deref().map_or(Ok(Frame::default()), |name| robot.frame(Some(name)))?;
        if tool.body == part.body {
            return Err("no planned joint moves the link along the path".into());
        }
        let mut links = vec![(request.link.clone(), tool)];
        links.extend(request.frame.clone().map(|name| (Some(name), part)));
        let needs_closing = request.closed && (points[0] - points[points.len() - 1]).norm() > 1e-9;
        let rows = |rows: &[Vector3<f64>]| -> Vec<Vec3<f64>> {
            rows.iter().chain(needs_closing.then(|| &rows[0])).map(|&row| row.into()).collect()
        };
        let slack = if *rounding == Rounding::None { 0.0 } else { CHORD_SHARE * tolerance };
        let vertices = path::vertices(&rows(points), *rounding, request.closed, slack / 2.0)?;
        // A tool that need not move has no highest speed.
        let extent = points.iter().fold(points[0], |most, point| most.sup(point))
            - points.iter().fold(points[0], |least, point| least.inf(point));
        if request.speed.is_none() && extent.max() <= 2.0 * tolerance {
            return Err(format!(
                "the whole path is about within its tolerance of {tolerance} m of one spot; give a `speed`"
            ));
        }
        let mut tracks = vec![Track {
            kind: TrackKind::Position,
            body: tool.body,
            own: tool.pose.translation,
            values: vertices.iter().map(|vertex| part.pose.apply(vertex.position)).collect(),
            radius: tolerance - slack,
        }];
        for (kind, key, aim) in [
            (TrackKind::Direction, "directions", &request.aim),
            (TrackKind::Side, "side_directions", &request.side),
        ] {
            let Some(aim) = aim else { continue };
            let given = match aim.directions[..] {
                [only] => vec![only; points.len()],
                ref each if each.len() == points.len() => each.to_vec(),
                ref other => {
                    let (rows, points) = (other.len(), points.len());
                    return Err(format!(
                        "there are {rows} {key} for {points} points; give one for each, or one for all"
                    ));
                }
            };
            let values = directions(key, &rows(&given), &vertices, &part)?;
            let own = tool.pose.rotation.apply(unit("an axis", aim.axis)?);
            tracks.push(Track { kind, body: tool.body, own, values, radius: chord("cone", aim.cone)? });
        }
        if let Some(cone) = request.up_cone {
            let aimed =
                tracks.iter().find(|track| track.kind == TrackKind::Direction).filter(|_| part.body != 0);
            let values = aimed.ok_or("up_cone needs `directions`, and a `frame` that moves")?.values.clone();
            let (own, radius) = (Vec3::new(0.0, 0.0, -1.0), chord("up_cone", cone)?);
            tracks.push(Track { kind: TrackKind::Up, body: 0, own, values, radius });
        }
        let length = vertices[vertices.len() - 1].distance;
        let station = |point: usize| {
            let vertex = vertices.partition_point(|vertex| vertex.index < point as f64);
            (vertices[vertex.min(vertices.len() - 1)].distance / length, point % points.len())
        };
        Ok(Self {
            progress: vertices.iter().map(|vertex| vertex.distance / length).collect(),
            points: (0..points.len() + usize::from(needs_closing)).map(station).collect(),
            length,
            part: part.body,
            tracks,
            links,
            slack,
        })
    }

    /// The line that holds `progress`, by its first vertex.
    pub(super) fn line(&self, progress: f64) -> usize {
        self.progress[1..self.progress.len() - 1].partition_point(|&start| start <= progress)
    }

    fn interpolated(&self, track: &Track, line: usize, progress: f64) -> Vec3<f64> {
        let share = (progress - self.progress[line]) / (self.progress[line + 1] - self.progress[line]);
        track.values[line] + (track.values[line + 1] - track.values[line]) * share
    }

    /// Where a track should be.
    pub(super) fn wanted(&self, track: &Track, progress: f64) -> Vec3<f64> {
        track.shaped(self.interpolated(track, self.line(progress), progress))
    }

    /// As [`Self::wanted`], over a whole interval.
    pub(crate) fn enclose(&self, track: &Track, from: f64, to: f64) -> Vec3<Enclosure<f64>> {
        let [first, last] = [from, to].map(|progress| self.wanted(track, progress));
        // The farthest from the chord that a vertex is, and that a unit vector bulges between two of them.
        let (mut apart, mut bulge) = (0.0_f64, 0.0_f64);
        for line in self.line(from)..=self.line(to) {
            let ends = [from.max(self.progress[line]), to.min(self.progress[line + 1])];
            let [a, b] = ends.map(|progress| self.interpolated(track, line, progress));
            if ends[0] > from && to > from {
                apart = apart.max(
                    (track.shaped(a) - first - (last - first) * ((ends[0] - from) / (to - from))).norm(),
                );
            }
            if track.kind != TrackKind::Position {
                // The second derivative of d / |d| is at most 3 |d′|² / |d|².
                let (change, least) = ((b - a).norm(), ((a + b).norm() - (b - a).norm()) / 2.0);
                bulge =
                    bulge.max(if least > 0.0 { (0.375 * (change / least).powi(2)).min(2.0) } else { 2.0 });
            }
        }
        let part =
            |a: f64, b: f64| Enclosure { centre: (a + b) / 2.0, slope: (b - a) / 2.0, error: apart + bulge };
        Vec3::new(part(first.x, last.x), part(first.y, last.y), part(first.z, last.z))
    }

    /// How far a track is from `wanted`, in the part's axes and in units of its radius.
    #[inline(always)]
    pub(crate) fn offset<R: Real>(
        &self,
        track: &Track,
        poses: &[Pose<R::Stored>],
        wanted: Vec3<R>,
    ) -> Vec3<R> {
        let token = wanted.x.token();
        let (body, part) =
            (Pose::<R>::load(token, &poses[track.body]), Pose::<R>::load(token, &poses[self.part]));
        let own = Vec3::constant(token, &track.own.to_constant());
        let found = match track.kind {
            TrackKind::Position => part.apply_inverse(body.apply(own)),
            _ => part.rotation.apply_transposed(body.rotation.apply(own)),
        };
        (found - wanted) * R::splat(token, 1.0 / track.radius)
    }

    /// An offset's length in metres, or its angle in radians.
    pub(crate) fn amount(&self, track: &Track, share: f64) -> f64 {
        if track.kind == TrackKind::Position {
            share * track.radius + self.slack
        } else {
            angle_of(share * track.radius)
        }
    }

    pub(crate) fn path(&self) -> ProcessPath {
        let Track { body, own, values, .. } = &self.tracks[0];
        ProcessPath { part: self.part, points: values.clone(), tool: (*body, *own) }
    }
}

fn chord(key: &str, cone: f64) -> Result<f64, String> {
    let chord = (1e-4..=PI).contains(&cone).then(|| chord_of(cone));
    chord.ok_or_else(|| format!("{key} is a half angle between 0.0001 and π radians, not {cone}"))
}

/// The direction at each vertex, in the frame of the part's body.
fn directions(
    key: &str,
    given: &[Vec3<f64>],
    vertices: &[Vertex],
    part: &Frame,
) -> Result<Vec<Vec3<f64>>, String> {
    if let Some(index) = given.iter().position(|row| !(1e-6..=1e6).contains(&row.norm())) {
        return Err(format!("{key}[{index}] must be finite and not zero"));
    }
    if let Some(index) = given.windows(2).position(|pair| angle(pair[0], pair[1]) > 0.99 * PI) {
        return Err(format!("{key}[{index}] is opposite to the next, so nothing lies between them"));
    }
    let at = |vertex: &Vertex| {
        let before = (vertex.index as usize).min(given.len() - 2);
        part.pose
            .rotation
            .apply(given[before] + (given[before + 1] - given[before]) * (vertex.index - before as f64))
    };
    Ok(vertices.iter().map(at).collect())
}

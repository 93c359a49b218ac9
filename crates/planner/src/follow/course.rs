//! What the tool must do along a path, checked against the robot. Progress runs from 0 to 1.

use std::f64::consts::PI;

use kin::{Frame, Tree, Twist};
use lanes::{Enclosure, Pose, Real, Vec3};
use nalgebra::Vector3;

use super::path::{self, MOST_POINTS, Vertex, angle};
use super::{FollowRequest, Rounding};
use crate::limits::LARGEST_VALUE;
use crate::terms::unit;
use crate::tool::angle_of;
use crate::{PathError, ProcessPath, Robot};

/// The share of the tolerance that is set aside for the chords of a rounded path. They sag by half of it.
const CHORD_SHARE: f64 = 0.005;
/// A turn of more than this is called a corner, in radians.
const CORNER: f64 = 0.15;
/// A place this near a given point is called by that point's name, in metres.
const AT_POINT: f64 = 0.01;

/// What is held to a process path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    pub(crate) kind: Kind,
    body: usize,
    own: Vec3<f64>,
    /// At each vertex, in the frame of the part's body. Directions are made unit after they are interpolated.
    values: Vec<Vec3<f64>>,
    /// In metres, or the chord of a cone's half angle.
    pub(crate) radius: f64,
}

/// A path, and the tracks along it. The first is the position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Course {
    /// The progress at each vertex.
    pub(super) progress: Vec<f64>,
    /// The progress at each given point, and its number. A closed path comes to point 0 twice.
    points: Vec<(f64, usize)>,
    /// In metres.
    pub(super) length: f64,
    /// The body that the path is fixed to.
    part: usize,
    pub(crate) tracks: Vec<Track>,
    /// How far the lines may be from the curve that they stand for, in metres.
    slack: f64,
}

impl Track {
    /// The share of its radius that nodes leave for what lies between them. A wide cone needs little.
    pub(super) fn reserve(&self) -> f64 {
        if self.kind == Kind::Position { 0.03 } else { (0.0015 / self.radius).clamp(0.004, 0.03) }
    }

    fn shaped(&self, value: Vec3<f64>) -> Vec3<f64> {
        if self.kind == Kind::Position { value } else { value * (1.0 / value.norm()) }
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
            kind: Kind::Position,
            body: tool.body,
            own: tool.pose.translation,
            values: vertices.iter().map(|vertex| part.pose.apply(vertex.position)).collect(),
            radius: tolerance - slack,
        }];
        for (kind, key, aim) in
            [(Kind::Direction, "directions", &request.aim), (Kind::Side, "side_directions", &request.side)]
        {
            let Some(aim) = aim else { continue };
            if aim.directions.len() != points.len() {
                return Err(format!("there are {} {key} for {} points", aim.directions.len(), points.len()));
            }
            let values = directions(key, &rows(&aim.directions), &vertices, &part)?;
            let own = tool.pose.rotation.apply(unit("an axis", aim.axis)?);
            tracks.push(Track { kind, body: tool.body, own, values, radius: chord("cone", aim.cone)? });
        }
        if let Some(cone) = request.up_cone {
            let aimed = tracks.iter().find(|track| track.kind == Kind::Direction).filter(|_| part.body != 0);
            let values = aimed.ok_or("up_cone needs `directions`, and a `frame` that moves")?.values.clone();
            let (own, radius) = (Vec3::new(0.0, 0.0, -1.0), chord("up_cone", cone)?);
            tracks.push(Track { kind: Kind::Up, body: 0, own, values, radius });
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
            slack,
        })
    }

    /// The line that holds `progress`, by its first vertex.
    fn line(&self, progress: f64) -> usize {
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
            if track.kind != Kind::Position {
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
            Kind::Position => part.apply_inverse(body.apply(own)),
            _ => part.rotation.apply_transposed(body.rotation.apply(own)),
        };
        (found - wanted) * R::splat(token, 1.0 / track.radius)
    }

    /// An offset's length in metres, or its angle in radians.
    pub(crate) fn amount(&self, track: &Track, share: f64) -> f64 {
        if track.kind == Kind::Position {
            share * track.radius + self.slack
        } else {
            angle_of(share * track.radius)
        }
    }

    pub(crate) fn path(&self) -> ProcessPath {
        let Track { body, own, values, .. } = &self.tracks[0];
        ProcessPath { part: self.part, points: values.clone(), tool: (*body, *own) }
    }

    /// How far off each track is at `q`.
    pub(crate) fn errors(&self, tree: &Tree, q: &[f64], progress: f64) -> Vec<PathError> {
        let mut gauge = Gauge::new(tree, self);
        gauge.place(q);
        let error = |track: &Track| PathError {
            kind: track.kind,
            error: self.amount(track, gauge.offset(track, progress).norm()),
            tolerance: self.amount(track, 1.0),
        };
        self.tracks.iter().map(error).collect()
    }

    /// Says how far off a track is.
    pub(crate) fn miss(&self, track: &Track, share: f64) -> String {
        let [found, most] = [share, 1.0].map(|share| self.amount(track, share));
        let what = match track.kind {
            Kind::Position => {
                let (found, most) = (found * 1e3, most * 1e3);
                return format!("the tool is {found:.3} mm off the path, and the tolerance is {most:.3} mm");
            }
            Kind::Direction => "the tool's axis is off its direction",
            Kind::Side => "the tool's side axis is off its direction",
            Kind::Up => "the direction is off straight down",
        };
        format!("{what} by {found:.4} rad, and the cone is {most:.4} rad")
    }

    /// The given point that is nearest, and how far past it `progress` is, in metres.
    fn nearest_point(&self, progress: f64) -> (usize, f64) {
        let next = self.points.partition_point(|point| point.0 < progress).clamp(1, self.points.len() - 1);
        let (before, after) = (self.points[next - 1], self.points[next]);
        let (at, point) = if 2.0 * progress > before.0 + after.0 { after } else { before };
        (point, (progress - at) * self.length)
    }

    /// The sharpest corner within a few tolerances: its point, and its turn.
    pub(super) fn corner(&self, progress: f64) -> Option<(usize, f64)> {
        let (reach, at) = (8.0 * self.tracks[0].radius / self.length, &self.tracks[0].values);
        let turn = |vertex: usize| (vertex, angle(at[vertex] - at[vertex - 1], at[vertex + 1] - at[vertex]));
        let near = self.line(progress - reach) + 1..=self.line(progress + reach);
        let (vertex, turn) =
            near.map(turn).filter(|corner| corner.1 > CORNER).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((self.nearest_point(self.progress[vertex]).0, turn))
    }

    /// Such as "point 12", "point 3 (a corner of 90°)", or "the spot 40 mm after point 5".
    pub(crate) fn place(&self, progress: f64) -> String {
        let (nearest, past) = self.nearest_point(progress);
        match self.corner(progress) {
            _ if progress < 0.0 => "the run-in before point 0".into(),
            _ if progress > 1.0 => "the run-out after the last point".into(),
            Some((point, turn)) => format!("point {point} (a corner of {:.0}°)", turn.to_degrees()),
            None if past.abs() < AT_POINT => format!("point {nearest}"),
            None => {
                let side = if past > 0.0 { "after" } else { "before" };
                format!("the spot {:.0} mm {side} point {nearest}", past.abs() * 1e3)
            }
        }
    }
}

fn chord(key: &str, cone: f64) -> Result<f64, String> {
    let chord = (1e-4..=PI).contains(&cone).then(|| 2.0 * (cone / 2.0).sin());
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

/// The tracks' offsets in one configuration, and their derivatives.
pub(super) struct Gauge<'a> {
    tree: &'a Tree,
    course: &'a Course,
    poses: Vec<Pose<f64>>,
    /// Of the track's body and of the part.
    twists: [Vec<Twist<f64>>; 2],
}

impl<'a> Gauge<'a> {
    pub(super) fn new(tree: &'a Tree, course: &'a Course) -> Self {
        let twists = [0, 1].map(|_| vec![Twist::default(); tree.dof()]);
        Self { tree, course, poses: vec![Pose::default(); tree.bodies().len()], twists }
    }

    pub(super) fn place(&mut self, q: &[f64]) {
        self.tree.forward::<f64>((), q, &mut self.poses);
    }

    pub(super) fn offset(&self, track: &Track, progress: f64) -> Vec3<f64> {
        self.course.offset(track, &self.poses, self.course.wanted(track, progress))
    }

    /// The longest offset, and its track.
    pub(super) fn worst(&self, progress: f64) -> (f64, &'a Track) {
        let shares = self.course.tracks.iter().map(|track| (self.offset(track, progress).norm(), track));
        shares.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a position")
    }

    /// The offset's derivative by each joint.
    pub(super) fn slopes(&mut self, track: &Track) -> impl Iterator<Item = Vec3<f64>> {
        let (body, part) = (self.poses[track.body], self.poses[self.course.part].rotation);
        for (index, twists) in [track.body, self.course.part].into_iter().zip(&mut self.twists) {
            self.tree.jacobian::<f64>((), &self.poses, index, body.apply(track.own), twists);
        }
        let axis = body.rotation.apply(track.own);
        self.twists[0].iter().zip(&self.twists[1]).map(move |(own, other)| {
            let rate = match track.kind {
                Kind::Position => own.linear - other.linear,
                _ => (own.angular - other.angular).cross(axis),
            };
            part.apply_transposed(rate) * (1.0 / track.radius)
        })
    }
}

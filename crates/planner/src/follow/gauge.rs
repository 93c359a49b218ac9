//! Measuring a configuration against a course.

use kin::{Tree, Twist};
use lanes::{Pose, Vec3};

use super::course::{Course, Track, TrackKind};
use crate::PathError;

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
                TrackKind::Position => own.linear - other.linear,
                _ => (own.angular - other.angular).cross(axis),
            };
            part.apply_transposed(rate) * (1.0 / track.radius)
        })
    }
}

impl Course {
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
}

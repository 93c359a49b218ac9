//! Naming places along a course, and what is wrong there.

use super::course::{Course, Track, TrackKind};
use super::path::angle;

/// A turn of more than this is called a corner, in radians.
const CORNER: f64 = 0.15;
/// A place this near a given point is called by that point's name, in metres.
const AT_POINT: f64 = 0.01;

impl Course {
    /// Says how far off a track is.
    pub(crate) fn miss(&self, track: &Track, share: f64) -> String {
        let [found, most] = [share, 1.0].map(|share| self.amount(track, share));
        let what = match track.kind {
            TrackKind::Position => {
                let (found, most) = (found * 1e3, most * 1e3);
                return format!("the tool is {found:.3} mm off the path, and the tolerance is {most:.3} mm");
            }
            TrackKind::Direction => "the tool's axis is off its direction",
            TrackKind::Side => "the tool's side axis is off its direction",
            TrackKind::Up => "the direction is off straight down",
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

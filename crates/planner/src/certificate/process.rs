//! On a process path, the tool keeps its tolerance and its cones at every instant.

use std::borrow::Cow;

use super::tool::{Enclosed, fault, prove_short};
use super::{Case, Fault, Refusal};
use crate::follow::TrackKind;

pub(super) fn on_path(case: &mut Case) -> Result<(), Refusal> {
    let Some(process) = &case.demands.terms.process else { return Ok(()) };
    let (curve, course, [begin, end]) = (case.curve, &*process.course, process.window);
    if !(curve.breaks()[0] <= begin && begin < end && end <= curve.end()) {
        let reason = if end > curve.end() {
            let (takes, left) = (end - begin, curve.end() - begin);
            format!(
                "the path takes {takes:.3} s at its speed, and the motion ends {left:.3} s after its first point"
            )
        } else {
            "the motion does not pass the path's first point and later its last".into()
        };
        return Err(Fault::new("path", reason).into());
    }
    if let Some(entry) = &process.entry {
        let first = curve.joints_at(begin);
        case.demands.same(case.robot, "start", "enters the path off its start by", &first, entry)?;
    }
    // A window that was found from the motion says nothing unless all of it is proven.
    let mut whole = Cow::Borrowed(curve);
    if begin < curve.start() {
        whole.to_mut().skip_to(begin);
    }
    for track in &course.tracks {
        let offset = |state: Enclosed| {
            let [from, to] = state.times.map(|time| (time - begin) / (end - begin));
            [course.offset(track, state.poses, course.enclose(track, from, to))]
        };
        let share = prove_short(case.robot, &whole, process.window, offset).map_err(|(at, _, share)| {
            let excess = course.amount(track, share) - course.amount(track, 1.0);
            fault("path", curve, at, excess, course.miss(track, share))
        })?;
        let certificate = &mut case.certificate;
        *match track.kind {
            TrackKind::Position => &mut certificate.path_error,
            TrackKind::Direction => &mut certificate.tool_angle,
            TrackKind::Side => &mut certificate.side_angle,
            TrackKind::Up => &mut certificate.up_angle,
        } = Some(course.amount(track, share));
    }
    Ok(())
}

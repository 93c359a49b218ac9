//! A process path: where the tool is at each instant, against where it should be.

use parry3d_f64::math::{Pose, Rotation, Vector};
use serde_json::Value;

use super::{Leg, SLACK, at_rest, same, trajectory};
use crate::json::{Finding, Json, angle, require};
use crate::model::World;

/// Even steps along the path. Its corners are sampled too.
const STEPS: usize = 1000;

/// A straight line, or with a `spin`, an arc that turns by that vector in each metre.
struct Stretch {
    from: Vector,
    heading: Vector,
    spin: Vector,
    length: f64,
}

impl Stretch {
    fn at(&self, distance: f64) -> Vector {
        if self.spin == Vector::ZERO {
            return self.from + self.heading * distance;
        }
        let inward = self.spin.cross(self.heading) / self.spin.length_squared();
        self.from + inward - Rotation::from_scaled_axis(self.spin * distance) * inward
    }
}

fn stretches(points: &[Vector], radius: f64) -> Vec<Stretch> {
    let (mut stretches, mut from) = (Vec::new(), points[0]);
    for (index, pair) in points.windows(2).enumerate() {
        let heading = (pair[1] - pair[0]).normalize();
        let next = points.get(index + 2).map_or(heading, |&next| (next - pair[1]).normalize());
        let turn = angle(heading, next);
        let cut = Some(radius * (turn / 2.0).tan()).filter(|&cut| cut > 1e-9).unwrap_or(0.0);
        let end = pair[1] - heading * cut;
        stretches.push(Stretch { from, heading, spin: Vector::ZERO, length: from.distance(end) });
        if cut > 0.0 {
            let spin = heading.cross(next).normalize() / radius;
            stretches.push(Stretch { from: end, heading, spin, length: radius * turn });
        }
        from = pair[1] + next * cut;
    }
    stretches
}

/// A row for each point, with the first again if the path is closed.
fn vectors(spec: &Value, key: &str, closes: bool) -> Finding<Vec<Vector>> {
    let rows = spec[key].items();
    rows.iter().chain(rows.first().filter(|_| closes)).map(Json::vector).collect()
}

pub(super) fn judge(world: &World, task: &Value, result: &Value) -> Finding {
    let (spec, spline) = (&task["follow"], trajectory(result)?);
    let ([begin, end], [_, duration]) = (result["process_window"].array()?, spline.ends());
    require!(
        0.0 <= begin && begin < end && end <= duration + SLACK,
        "the process window is not within the motion"
    );
    if spec["ramps"] != false {
        [0.0, duration].iter().try_for_each(|&time| at_rest(&spline.state(time)[1..3]))?;
    }
    for (key, time) in [("from_start", 0.0), ("pin_start", begin), ("to_start", duration)] {
        if spec[key] == true {
            let start = serde_json::json!({ "joints": task["start"] });
            super::goal::reached(world, &start, &spline.position(time))
                .map_err(|fault| format!("{key}: {fault}"))?;
        }
    }
    // Only an end that is at `start` may relax a margin.
    let relaxes = ["from_start", "to_start"].map(|key| spec[key] == true);
    Leg { relaxes, ..Leg::new(world, &spline, result) }.judge()?;

    let link = world.link_or_tool(&spec["link"])?;
    let frame = spec.key("frame").map(|name| world.index(name.text()?)).transpose()?;
    let tool_at = |share: f64| -> Pose {
        let poses = world.poses(&spline.position(begin + (end - begin) * share));
        frame.map_or(poses[link], |frame| poses[frame].inv_mul(&poses[link]))
    };
    let closes = spec["closed"] == true && spec["points"].items().first() != spec["points"].items().last();
    let points = vectors(spec, "points", closes)?;
    require!(points.len() > 1, "the path has no line");
    let (tolerance, speed) = (spec["tolerance"].number()?, result["speed"].number()?);
    let stated = result["path_error"].number()?;
    require!(stated <= tolerance, "the stated path error is beyond the tolerance");
    if let Some(wanted) = spec.number_at("speed")? {
        same(&[speed / wanted], &[1.0], SLACK, "the speed")?;
    }
    let even = (0..=STEPS).map(|step| step as f64 / STEPS as f64);
    if spec["smooth"] == true {
        // Which spline it is, is not promised: only that it passes through the points in order.
        let (mut tools, near) = (even.map(tool_at).peekable(), stated + speed * (end - begin) / STEPS as f64);
        for (index, point) in points.iter().enumerate() {
            while tools.next_if(|tool| tool.translation.distance(*point) > near).is_some() {}
            require!(tools.peek().is_some(), "the tool is off its path at point {index}");
        }
        return Ok(());
    }
    let stretches = stretches(&points, spec.number_at("corner_radius")?.unwrap_or(0.0));
    let mut marks = vec![0.0];
    stretches.iter().for_each(|stretch| marks.push(marks[marks.len() - 1] + stretch.length));
    let length = marks[stretches.len()];
    same(&[speed * (end - begin) / length], &[1.0], SLACK, "the speed along the path")?;
    let aims = [("directions", "axis", Vector::Z), ("side_directions", "side_axis", Vector::X)];
    let aims = aims.map(|(rows, axis, default)| {
        Ok((vectors(spec, rows, closes)?, spec.vector_at(axis)?.unwrap_or(default)))
    });
    let mut aims: Vec<_> = aims.into_iter().collect::<Finding<_>>()?;
    // How directions are spread over an arc is not promised, so there only constant ones are judged.
    let is_sharp = stretches.len() + 1 == points.len();
    aims.retain(|(rows, _)| !rows.is_empty() && (is_sharp || rows.iter().all(|row| *row == rows[0])));
    for (rows, _) in &mut aims {
        if rows.len() == 1 + usize::from(closes) {
            rows.resize(points.len(), rows[0]);
        }
        require!(rows.len() == points.len(), "there is neither one direction, nor one for each point");
    }
    for distance in even.map(|share| share * length).chain(marks.clone()) {
        let index = marks.partition_point(|&mark| mark <= distance).min(stretches.len()) - 1;
        let (tool, stretch, along) = (tool_at(distance / length), &stretches[index], distance - marks[index]);
        let error = tool.translation.distance(stretch.at(along));
        require!(
            error <= stated + 1e-9,
            "after {distance} m, the tool is {error:e} m off its path, not {stated:e}"
        );
        for (rows, axis) in &aims {
            let wanted =
                if is_sharp { rows[index].lerp(rows[index + 1], along / stretch.length) } else { rows[0] };
            let off = angle(tool.rotation * (*axis / axis.abs().max_element()), wanted);
            require!(
                off <= spec["cone"].number()? + SLACK,
                "after {distance} m, the tool is {off} rad off its aim"
            );
        }
    }
    Ok(())
}

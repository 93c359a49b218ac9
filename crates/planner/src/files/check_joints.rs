//! From the joints that trajectory files name to the robot's, in its order.

use std::path::PathBuf;

use controller::{Motion, Point, Recording, loose_name};
use curves::BSpline;
use tasks::unknown_name;

use super::export::{file_tag, moving_members};
use super::{invalid, invalid_at};
use crate::{Failure, Robot};

/// One recording from one file, or from one for each robot, and what to call it.
pub(super) fn side_by_side(
    robot: &Robot,
    files: Vec<(PathBuf, Recording)>,
) -> Result<(String, Recording), Failure> {
    let members: Vec<_> = moving_members(robot).map(|(_, member)| member).collect();
    let (count, mut whole) = (files.len(), None::<(String, Recording)>);
    let wrong_count =
        || invalid(format_args!("there are {count} trajectory files for {} robot(s)", members.len()));
    if count > 1 && count != members.len() {
        return Err(wrong_count());
    }
    for (index, (path, mut part)) in files.into_iter().enumerate() {
        if count > 1 {
            // `move.left.yaml` or `left.yaml` is the left robot's wherever it comes in the list.
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let named =
                members.iter().find(|member| stem.rsplit('.').next() == Some(&file_tag(&member.name)));
            let member = named.unwrap_or(&members[index]);
            let prefix = format!("{}/", member.name);
            for name in part.joint_names.get_or_insert_with(|| member.joint_names.clone()) {
                if !name.starts_with(&prefix) {
                    name.insert_str(0, &prefix);
                }
            }
        }
        whole = Some(match whole {
            None => (path.display().to_string(), part),
            Some((files, whole)) => {
                let files = format!("{files}, {}", path.display());
                let whole = beside(whole, part).map_err(invalid_at(&files))?;
                (files, whole)
            }
        });
    }
    whole.ok_or_else(wrong_count)
}

fn beside(mut whole: Recording, part: Recording) -> Result<Recording, String> {
    whole.joint_names.get_or_insert_default().extend(part.joint_names.unwrap_or_default());
    whole.motion = match (whole.motion, part.motion) {
        (Motion::Points(first), Motion::Points(second)) => {
            Motion::Points(first.beside(&second).map_err(|error| error.to_string())?)
        }
        (Motion::Path(first), Motion::Path(second)) if first.len() == second.len() => Motion::Path(
            first.into_iter().zip(second).map(|(first, second)| [first, second].concat()).collect(),
        ),
        _ => return Err("the robots' files must all have timed points, or all as many waypoints".into()),
    };
    Ok(whole)
}

/// Locked and mimic joints may be there too, if they move as the robot says.
pub(super) fn in_robot_order(robot: &Robot, recording: Recording) -> Result<Motion, String> {
    let names = recording.joint_names.filter(|names| !robot.joint_names().eq(names));
    Ok(match (recording.motion, names) {
        (Motion::Spline(spline), names) => Motion::Spline(spline_in_robot_order(robot, names, spline)?),
        (motion, None) => motion,
        (Motion::Path(rows), Some(names)) => {
            let columns =
                agreeing_columns(robot, names, |agrees| rows.iter().try_for_each(|row| agrees(row)))?;
            Motion::Path(rows.iter().map(|row| columns.iter().map(|&column| row[column]).collect()).collect())
        }
        (Motion::Points(points), Some(names)) => {
            let check =
                |agrees: &Agrees| points.as_slice().iter().try_for_each(|point| point_agrees(point, agrees));
            Motion::Points(points.select(&agreeing_columns(robot, names, check)?))
        }
    })
}

/// As [`in_robot_order`].
pub(super) fn spline_in_robot_order(
    robot: &Robot,
    names: Option<Vec<String>>,
    spline: BSpline,
) -> Result<BSpline, String> {
    let Some(names) = names else { return Ok(spline) };
    let columns = agreeing_columns(robot, names, |agrees| spline.rows().try_for_each(agrees))?;
    let points = spline.rows().flat_map(|row| columns.iter().map(|&column| row[column])).collect();
    BSpline::new(spline.degree(), spline.knots().into(), columns.len(), points)
        .map_err(|error| error.to_string())
}

/// Refuses a row in which a joint that is not planned is not where the robot has it.
type Agrees<'a> = dyn Fn(&[f64]) -> Result<(), String> + 'a;

/// As [`find_columns`]. If there are other joints too, `check` puts each row to the test that it is given.
fn agreeing_columns(
    robot: &Robot,
    mut names: Vec<String>,
    check: impl FnOnce(&Agrees) -> Result<(), String>,
) -> Result<Vec<usize>, String> {
    let columns = find_columns(robot, &mut names)?;
    if names.len() > columns.len() {
        check(&|row| {
            let named = names.iter().map(String::as_str).zip(row.iter().copied());
            robot.tree().configuration(named).map(drop).map_err(|error| error.to_string())
        })?;
    }
    Ok(columns)
}

/// The place in `names` of each planned joint. Those names are respelt as the robot's.
pub(super) fn find_columns(robot: &Robot, names: &mut [String]) -> Result<Vec<usize>, String> {
    let full: Vec<_> = robot.joint_names().collect();
    let own = robot.members().iter().flat_map(|member| &member.joint_names);
    let spellings: Vec<_> =
        full.iter().zip(own).map(|(full, own)| [loose_name(full), loose_name(own)]).collect();
    let (mut columns, mut stray) = (vec![None; full.len()], None);
    for (column, name) in names.iter_mut().enumerate() {
        let loose = loose_name(name);
        let mut alike = (0..full.len()).filter(|&joint| spellings[joint].contains(&loose));
        let joint = match (full.iter().position(|full| full == name), alike.next(), alike.next()) {
            (Some(joint), ..) | (None, Some(joint), None) => joint,
            (None, Some(first), Some(second)) => {
                let (first, second) = (full[first], full[second]);
                return Err(format!(
                    "`{name}` may be `{first}` or `{second}`; give full names, or a file for each robot"
                ));
            }
            (None, None, _) => {
                stray.get_or_insert_with(|| name.clone());
                continue;
            }
        };
        if columns[joint].replace(column).is_some() {
            return Err(format!("joint `{}` is given twice", full[joint]));
        }
        *name = full[joint].into();
    }
    let missing: Vec<_> =
        (0..full.len()).filter(|&joint| columns[joint].is_none()).map(|joint| full[joint]).collect();
    match (missing.first(), stray) {
        (None, _) => Ok(columns.into_iter().flatten().collect()),
        (Some(first), None) => Err(format!("joint `{first}` is missing")),
        (Some(first), Some(stray)) => {
            Err(format!("joint `{first}` is missing: {}", unknown_name("joint", &stray, &missing)))
        }
    }
}

fn point_agrees(point: &Point, agrees: &Agrees) -> Result<(), String> {
    // The couplings are affine, so a rate agrees if the position plus that rate does.
    let moved =
        |rates: &[f64]| point.positions.iter().zip(rates).map(|(q, rate)| q + rate).collect::<Vec<_>>();
    let at = |what: &str, fault| format!("at {} s, {what}{fault}", point.time);
    agrees(&point.positions).map_err(|fault| at("", fault))?;
    let mut rates = point.fields().into_iter().skip(1).filter(|rates| !rates.is_empty());
    rates.try_for_each(|rates| agrees(&moved(rates))).map_err(|fault| at("with its rate added, ", fault))
}

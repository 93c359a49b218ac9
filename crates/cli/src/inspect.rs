//! The `inspect` command: what was made of a robot's files.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};
use std::io;
use std::path::Path;
use std::process::ExitCode;

use planner::files::{Inspection, JointLimit, LIMIT_KEYS, LimitSource, Reason, is_built_in_robot};
use planner::{Link, Shape};
use report::Entry;
use tasks::{Description, RobotSpec, Robots, Source};

use crate::error::{Error, INVALID};
use crate::output::Page;
use crate::tell;

pub fn run(robot: &Path, report: Option<&Path>) -> Result<ExitCode, Error> {
    let (page, guard) = Page::alone(report, &[robot])?;
    let label = robot.file_name().unwrap_or_default().to_string_lossy();
    let source = match robot.to_str().filter(|name| is_built_in_robot(name)) {
        Some(name) => Source::Inline(Robots(vec![RobotSpec::new(Description::Model(name.into()))])),
        None => Source::File(robot.into()),
    };
    let inspection = Inspection::read(&source, guard.listener());
    guard.check()?;
    match inspection {
        Ok(robot) => {
            let entry =
                || Entry::of_robot(robot.robot().clone()).labelled(label).with_notes(robot.warnings());
            let written = Page::write(page, entry)?;
            let sections = [planned_joints, other_joints, frames, solids, ignored_pairs, warnings];
            let text = fmt::from_fn(|out| sections.iter().try_for_each(|section| section(out, &robot)));
            tell(io::stdout(), format!("{text}{written}").trim());
            Ok(ExitCode::SUCCESS)
        }
        Err(failure) => {
            tell(io::stderr(), format_args!("error: {failure}"));
            Ok(ExitCode::from(INVALID))
        }
    }
}

/// A heading and aligned columns, or nothing if there are no rows.
fn table(out: &mut Formatter, heading: &str, rows: impl IntoIterator<Item = Vec<String>>) -> fmt::Result {
    let rows: Vec<_> = rows.into_iter().collect();
    let Some(columns) = rows.iter().map(Vec::len).max() else { return Ok(()) };
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    // The formatter panics at a width beyond 16 bits.
    let widths: Vec<_> = (0..columns).map(|column| width(column).unwrap_or(0).min(80)).collect();
    writeln!(out, "\n{heading}")?;
    for row in &rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// To four decimals, without trailing zeros.
fn number(value: f64) -> String {
    if value.abs() < 1e12 { ((value * 1e4).round() / 1e4 + 0.0).to_string() } else { format!("{value:e}") }
}

fn planned_joints(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    let limit = |&JointLimit { value, source }: &JointLimit| {
        let source = match source {
            LimitSource::Urdf => "urdf",
            LimitSource::Soft => "soft",
            LimitSource::Mimic => "mimic",
            LimitSource::JointLimits => "joint_limits",
            LimitSource::Robot => "limits",
        };
        if value.is_finite() { format!("{} ({source})", number(value)) } else { "none".into() }
    };
    let rows =
        robot.collision_model().tree().joints().iter().zip(robot.joint_limits()).map(|(joint, limits)| {
            let unit = if joint.prismatic { "m" } else { "rad" };
            [joint.name.clone(), unit.into()].into_iter().chain(limits.iter().map(limit)).collect()
        });
    let header = ["joint", "unit"].into_iter().chain(LIMIT_KEYS).map(String::from).collect();
    table(out, "Planned joints, with the source of each limit", [header].into_iter().chain(rows))
}

fn other_joints(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    let rows = robot.model().joints.iter().filter_map(|joint| {
        let role = match (robot.collision_model().tree().locked_value(&joint.name), &joint.mimic) {
            (Some(position), _) => format!("stays at {}", number(position)),
            (None, Some(mimic)) => format!("{} × {} + {}", mimic.multiplier, mimic.joint, mimic.offset),
            (None, None) => return None,
        };
        Some(vec![joint.name.clone(), role])
    });
    table(out, "Other joints", rows)?;
    table(out, "Named states", robot.state_names().map(|name| vec![name.into()]))
}

fn frames(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    let (tree, tool) = (robot.collision_model().tree(), robot.tool());
    let rows = tree.frame_names().map(|name| {
        let carrier = match tree.frame(name).map_or(0, |frame| frame.body) {
            0 => "fixed".into(),
            body => format!("moved by {}", tree.joints()[tree.bodies()[body].joint].name),
        };
        vec![name.into(), carrier, if tool == Some(name) { "the tool" } else { "" }.into()]
    });
    table(
        out,
        if tool.is_some() { "Frames" } else { "Frames (there is no `tool`, so a pose goal needs a `link`)" },
        rows,
    )
}

fn solids(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    let model = robot.collision_model();
    let rows = robot.links().iter().zip(model.links()).map(|(link, covered)| {
        vec![link.name.clone(), format!("{:4} spheres", covered.spheres().count()), shapes(link)]
    });
    let excess = model.cover_excess() * 1e3;
    table(out, &format!("Solids, and the spheres that cover them to within about {excess:.1} mm"), rows)
}

fn shapes(link: &Link) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    for (shape, _) in &link.solids {
        let name = match shape {
            Shape::Box { .. } => "box".into(),
            Shape::Sphere { .. } => "sphere".into(),
            Shape::Cylinder { .. } => "cylinder".into(),
            Shape::Capsule { .. } => "capsule".into(),
            Shape::Mesh(mesh) if mesh.is_closed() => {
                format!("closed mesh of {} triangles", mesh.triangles().len())
            }
            Shape::Mesh(mesh) => {
                format!("open mesh of {} triangles (a surface, not a solid)", mesh.triangles().len())
            }
        };
        *counts.entry(name).or_default() += 1;
    }
    let counted = |(name, count)| if count == 1 { name } else { format!("{count} × {name}") };
    counts.into_iter().map(counted).collect::<Vec<_>>().join(", ")
}

fn ignored_pairs(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    let pairs = robot.ignored_pairs();
    let checked = robot.collision_model().checked_pairs().count();
    let heading =
        format!("Pairs of links that are not checked: {} of {}", pairs.len(), pairs.len() + checked);
    let rows = pairs.into_iter().map(|(one, other, reason)| {
        let reason = match reason {
            Reason::Rigid => "cannot move relative to each other",
            Reason::Adjacent => "joined by one moving joint",
            Reason::Srdf => "disabled by the SRDF",
            Reason::Listed => "in ignore_pairs",
            Reason::AlwaysTouching => "always touching",
            Reason::AlwaysApart => "proven apart through their joint's whole turn",
        };
        vec![one.into(), other.into(), reason.into()]
    });
    table(out, &heading, rows)
}

fn warnings(out: &mut Formatter, robot: &Inspection) -> fmt::Result {
    table(out, "Warnings", robot.warnings().iter().map(|warning| vec![warning.clone()]))
}

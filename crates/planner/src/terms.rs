//! What a request demands of a motion besides its two ends, checked against the cell.

use hyperframes::{Checker, Pair};
use kin::Frame;
use lanes::Vec3;
use nalgebra::Vector3;

use crate::certificate::Via;
use crate::follow::Process;
use crate::limits::check_values;
use crate::tool::{Cone, ToolLimits, angle_of, body_pose, chord_of};
use crate::{Goal, Keep, Reach, Request, Robot, State};

/// The shortest and the longest straight line, in metres.
const LINE_LENGTHS: std::ops::RangeInclusive<f64> = 1e-3..=100.0;

/// A link's name, or none for the tool, and where the robot of a motion's request had it.
pub(crate) type NamedLink = (Option<String>, Frame);

/// Links and objects that may touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contacts {
    names: Vec<[String; 2]>,
    /// They count the links and objects of one cell, so any edit of it makes them stale.
    pub(crate) pairs: Vec<Pair>,
}

impl Contacts {
    /// Two objects at rest make no pair. They may once one of them is held.
    pub(crate) fn new(checker: &Checker, names: &[[String; 2]]) -> Self {
        let pairs = names.iter().filter_map(|[first, second]| checker.pair(first, second)).collect();
        Self { names: names.to_vec(), pairs }
    }
}

/// A straight line that a link runs along at one end of a motion, without turning.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    /// The link, or the tool if absent.
    pub(crate) link: Option<String>,
    pub(crate) frame: Frame,
    /// From the motion's end to the line's other end, in the link's frame there.
    pub(crate) away: Vec3<f64>,
    /// The pairs that may touch on it.
    pub(crate) contacts: Contacts,
}

impl Line {
    /// The line's first point and its vector in the world, for a motion that ends at `q`.
    pub(crate) fn placed(&self, robot: &Robot, q: &[f64]) -> (lanes::Pose<f64>, Vec3<f64>) {
        let pose = body_pose(robot.tree(), self.frame.body, q).compose(&self.frame.pose);
        (pose, pose.rotation.apply(self.away))
    }

    /// Whether the link is held to its orientation. One that three joints or fewer carry may have to turn.
    pub(crate) fn keeps_orientation(&self, robot: &Robot) -> bool {
        let bodies = robot.tree().bodies();
        std::iter::successors(Some(self.frame.body), |&body| Some(bodies[body].parent))
            .take_while(|&body| body > 0)
            .count()
            > 3
    }
}

/// The link whose frame a goal's lines are in: the tool, unless the goal's pose is of another body.
pub(crate) fn line_link(robot: &Robot, goal: &Goal) -> Option<String> {
    let Reach::Poses(poses) = &goal.reach else { return None };
    let body = |link: Option<&str>| robot.frame(link).ok().map(|frame| frame.body);
    poses.first()?.link.clone().filter(|link| body(Some(link)) != body(None))
}

/// The conditions on one motion that come from its request.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terms {
    /// The first state, if it is not at rest.
    pub(crate) moving_start: Option<State>,
    pub(crate) tool: Option<ToolLimits>,
    /// The share of the rate limits that the robot was left.
    pub(crate) speed_scale: Option<f64>,
    /// The retreat from the start, and the approach to the goal.
    pub(crate) lines: [Option<Line>; 2],
    /// The pairs that may touch throughout, if the robot stands still.
    pub(crate) standing_contacts: Contacts,
    /// The path that the tool follows.
    pub(crate) process: Option<Process>,
    /// The waypoints that it passes through.
    pub(crate) via: Option<Via>,
}

impl Terms {
    /// For the same motion in the checker's cell, which may have been edited since. The terms count bodies,
    /// so `robot` must have each link that they bear on just where the first robot had it.
    pub(crate) fn in_cell(&self, robot: &Robot, checker: &Checker) -> Result<Self, String> {
        let mut links = (self.tool.iter().map(|tool| (&None, &tool.frame)))
            .chain(self.lines.iter().flatten().map(|line| (&line.link, &line.frame)))
            .chain(
                (self.process.iter().flat_map(|process| &process.course.links))
                    .chain(self.via.iter().flat_map(|via| &*via.links))
                    .map(|(name, frame)| (name, frame)),
            );
        if let Some((name, _)) = links.find(|(name, frame)| robot.frame(name.as_deref()) != Ok(**frame)) {
            let link = name.as_ref().map_or("the tool".into(), |name| format!("`{name}`"));
            return Err(format!(
                "the trajectory was made for another robot: its request bears on {link}, which this robot \
                 lacks or has elsewhere"
            ));
        }
        let mut terms = self.clone();
        let of_lines = terms.lines.iter_mut().flatten().map(|line| &mut line.contacts);
        for contacts in of_lines.chain([&mut terms.standing_contacts]) {
            *contacts = Contacts::new(checker, &contacts.names);
        }
        Ok(terms)
    }

    /// For the same motion, slowed a little by `factor` for a controller's sake. That may pass a bound on time.
    pub(crate) fn stretched(&self, factor: f64) -> Self {
        let mut terms = self.clone();
        if let Some(process) = &mut terms.process {
            process.window = process.window.map(|time| time * factor);
        }
        if let Some(via) = &mut terms.via {
            via.times.iter_mut().for_each(|time| *time *= factor);
            via.segment_seconds = None;
        }
        terms
    }

    /// Only a process path without ramps does not.
    pub(crate) fn ends_at_rest(&self) -> bool {
        self.process.as_ref().is_none_or(|process| process.has_ramps)
    }

    /// Those that hold whichever goal is chosen. `start` is the request's, moved into range.
    pub(crate) fn of(
        robot: &Robot,
        checker: &Checker,
        request: &Request,
        start: &[f64],
    ) -> Result<Self, String> {
        let moving_start = Some(start_state(robot, request, start)?).filter(State::is_moving);
        if moving_start.is_some() && request.retreat.is_some() {
            return Err("`retreat` leaves a start that is at rest, and this one is moving".into());
        }
        let retreat =
            line(robot, checker, ("retreat", request.retreat), request.retreat_link.clone(), &request.touch)?;
        Ok(Self {
            moving_start,
            tool: tool_limits(robot, request)?,
            speed_scale: request.speed_scale,
            lines: [retreat, None],
            ..Self::default()
        })
    }

    /// The approach to one goal.
    pub(crate) fn approach(robot: &Robot, checker: &Checker, goal: &Goal) -> Result<Option<Line>, String> {
        if goal.retreat.is_some() {
            return Err("a goal's `retreat` is for the next step of a program; to leave the start in a line, put `retreat` beside `start`".into());
        }
        if goal.reach == Reach::Stop && goal.approach.is_some() {
            return Err("a stop cannot have an `approach`".into());
        }
        let link = line_link(robot, goal);
        line(robot, checker, ("approach", goal.approach.map(|vector| -vector)), link, &goal.touch)
    }

    /// Lets the pairs of the line at one end (0 or 1) touch, and no others.
    pub(crate) fn allow_contact(&self, checker: &mut Checker, end: usize) {
        let contacts = self.lines[end].as_ref().map_or(&self.standing_contacts, |line| &line.contacts);
        checker.allow_contact(&contacts.pairs);
    }

    /// Gives the checker the margins that a motion's two ends leave. An end in contact relaxes nothing,
    /// and the proof finds that contact.
    pub(crate) fn admit_ends(&self, checker: &mut Checker, ends: [&[f64]; 2]) {
        checker.forget_ends();
        for (end, q) in ends.into_iter().enumerate() {
            self.allow_contact(checker, end);
            let _ = checker.admit_end(q, true);
        }
        checker.forbid_contact();
    }

    /// Says how `q` is outside the cone, if it is.
    pub(crate) fn outside_cone(&self, robot: &Robot, q: &[f64]) -> Option<String> {
        let tool = self.tool.as_ref()?;
        let (cone, pose) = (tool.cone?, tool.body_pose(robot.tree(), q));
        let (angle, most) = (angle_of(cone.offset(&pose).norm()), angle_of(cone.chord));
        (angle >= most).then(|| {
            let words = format!(
                "the tool's axis is {angle:.4} rad from `keep.direction`, and the cone is {most:.4} rad"
            );
            crate::evidence::found_at(q, words)
        })
    }
}

fn start_state(robot: &Robot, request: &Request, start: &[f64]) -> Result<State, String> {
    let mut state = State::at_rest(start);
    let given = [
        (&request.start_velocity, &mut state.velocity),
        (&request.start_acceleration, &mut state.acceleration),
    ];
    for ((given, rates), (key, limits)) in given.into_iter().zip(robot.limits.rates()) {
        let Some(given) = given else { continue };
        check_values(robot.tree(), &format!("start_{key}"), given).map_err(|failure| failure.to_string())?;
        if let Some(joint) = given.iter().zip(limits).position(|(rate, limit)| rate.abs() > *limit) {
            let (name, rate, limit) = (robot.joint_name(joint), given[joint], limits[joint]);
            return Err(format!("start_{key}: joint `{name}` is at {rate}, beyond its limit of {limit}"));
        }
        rates.copy_from_slice(given);
    }
    Ok(state)
}

fn tool_limits(robot: &Robot, request: &Request) -> Result<Option<ToolLimits>, String> {
    if request.keep.is_none() && request.tool_speed.is_none() {
        return Ok(None);
    }
    let frame = robot.frame(None).map_err(|_| "`keep` and `tool_speed` need the robot to have a `tool`")?;
    if let Some(speed) = request.tool_speed.filter(|speed| !(1e-6..=1e6).contains(speed)) {
        return Err(format!("tool_speed must be between 1e-6 and 1e6 m/s, not {speed}"));
    }
    let cone = |&Keep { axis, direction, cone }: &Keep| {
        if !(1e-3..=std::f64::consts::PI).contains(&cone) {
            return Err(format!("keep.cone is a half angle between 0.001 and π radians, not {cone}"));
        }
        let axis = frame.pose.rotation.apply(unit("keep.axis", axis)?).to_constant();
        Ok(Cone { axis, direction: unit("keep.direction", direction)?.to_constant(), chord: chord_of(cone) })
    };
    Ok(Some(ToolLimits {
        frame,
        cone: request.keep.as_ref().map(cone).transpose()?,
        speed: request.tool_speed,
    }))
}

pub(crate) fn unit(key: &str, vector: Vector3<f64>) -> Result<Vec3<f64>, String> {
    let unit = vector.try_normalize(1e-9).filter(|unit| unit.norm() > 0.5);
    unit.map(Vec3::from).ok_or_else(|| format!("{key} must be finite and not zero"))
}

fn line(
    robot: &Robot,
    checker: &Checker,
    (key, away): (&str, Option<Vector3<f64>>),
    link: Option<String>,
    touch: &[[String; 2]],
) -> Result<Option<Line>, String> {
    let Some(away) = away else {
        return if touch.is_empty() {
            Ok(None)
        } else {
            Err(format!("`touch` allows contact only on a straight line, so it needs `{key}`"))
        };
    };
    if !LINE_LENGTHS.contains(&away.norm()) {
        return Err(format!(
            "`{key}` must be from {} to {} m long, not {}",
            LINE_LENGTHS.start(),
            LINE_LENGTHS.end(),
            away.norm()
        ));
    }
    let frame = robot
        .frame(link.as_deref())
        .map_err(|_| format!("`{key}` is in the tool's frame, and the robot has no `tool`"))?;
    let is_object = |name: &String| checker.scene().objects().iter().any(|object| object.name == *name);
    let known = |name: &&String| is_object(name) || robot.tree().frame(name).is_some() || robot.holds(name);
    if let Some(unknown) = touch.iter().flatten().find(|name| !known(name)) {
        return Err(format!("touch: there is no link or object `{unknown}`"));
    }
    let contacts = Contacts::new(checker, touch);
    Ok(Some(Line { link, frame, away: away.into(), contacts }))
}

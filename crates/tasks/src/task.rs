//! One task: a robot, a scene, and what to do.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::adapt::Demonstrations;
use crate::goal::Goals;
use crate::numbers::{Finite, Positive, Whole};
use crate::source::{anchor, anchor_source};
use crate::start::Start;
use crate::step::hand_down;
use crate::table::{Table, at_most_one, deserialize_as_table, named_options};
use crate::terms::keys_with_terms;
use crate::{
    AdaptSpec, ByJoint, DemonstrationSpec, FollowSpec, GoalSpec, ParetoSpec, Robots, SceneSpec, Source,
    State, StepSpec, Takeover, TermsSpec, Waypoints,
};

/// The most solutions that an `ik` task may ask for.
const MAX_SOLUTIONS: u64 = 1000;

/// A task file, or one line of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// Copied to the result.
    pub name: Option<String>,
    /// Fixes the random choices.
    pub seed: Option<u64>,
    /// Cuts the search short.
    pub timeout: Option<Duration>,
    /// May be left out where the caller supplies the robot.
    pub robot: Option<Source<Robots>>,
    /// Left out, there are no obstacles.
    pub scene: Option<Source<SceneSpec>>,
    /// Where `plan` begins, and the optional seed of `ik`.
    pub start: Option<State>,
    /// In place of `start` and its rates.
    pub takeover: Option<Takeover>,
    /// At rest if absent.
    pub start_velocity: Option<ByJoint>,
    /// Zero if absent.
    pub start_acceleration: Option<ByJoint>,
    /// Any one of these will do. There are none beside `steps` or a `request`, and a check needs none.
    pub goals: Vec<GoalSpec>,
    /// Of the move to a goal. A program's are in its steps.
    pub terms: TermsSpec,
    /// A program, if there are any.
    pub steps: Vec<StepSpec>,
    /// A MoveIt motion request, which has the goals, and the start unless that is given.
    pub request: Option<PathBuf>,
    /// Whether `goal` was written as a list, even of one.
    pub goal_is_list: bool,
    /// How many solutions `ik` looks for.
    pub solutions: usize,
    /// Where `plan` gets its first path.
    pub seeding: SeedingSpec,
    /// The path of a `follow` task, which has no goals.
    pub follow: Option<FollowSpec>,
    /// Those of a `pareto` task, which has no goals.
    pub waypoints: Option<Waypoints>,
    /// Its settings.
    pub pareto: ParetoSpec,
    /// Those of an `adapt` task, which has at most one goal.
    pub demonstrations: Vec<DemonstrationSpec>,
    /// Its settings.
    pub adapt: AdaptSpec,
}

named_options! {
    /// The stage that finds a first path.
    SeedingSpec, "seeding" {
        /// Tree search.
        Search = "search",
        /// Model predictive path integral sampling.
        Mppi = "mppi",
    }
}

/// A timeout, or the rule that `seconds` breaks.
pub fn timeout_from_seconds(seconds: f64) -> Result<Duration, String> {
    // Far beyond any use, and small enough to add to any clock.
    const LONGEST: f64 = 1e9;
    if seconds > 0.0 && seconds <= LONGEST {
        Ok(Duration::from_secs_f64(seconds))
    } else {
        Err(format!("`timeout` must be above 0 and at most {LONGEST:e} seconds, not {seconds:?}"))
    }
}

impl Task {
    pub(crate) fn anchor(&mut self, file: &Path) {
        self.robot.iter_mut().for_each(|robot| anchor_source(robot, file));
        self.scene.iter_mut().for_each(|scene| anchor_source(scene, file));
        self.takeover.iter_mut().for_each(|takeover| anchor(&mut takeover.trajectory, file));
        self.follow.iter_mut().for_each(|follow| follow.anchor(file));
        self.request.iter_mut().for_each(|request| anchor(request, file));
        if let Some(Waypoints::File(path)) = &mut self.waypoints {
            anchor(path, file);
        }
        for demonstration in &mut self.demonstrations {
            if let DemonstrationSpec::File(path) = demonstration {
                anchor(path, file);
            }
        }
    }
}

keys_with_terms!(TaskKeys {
    /// Copied to the result.
    name: Option<String>,
    /// With the task, it fixes the result.
    seed: Option<Whole>,
    /// Seconds after which to settle for the best certified result so far.
    timeout: Option<Positive>,
    /// A robot, a list of named robots, or a file with either.
    robot: Option<Source<Robots>>,
    /// The obstacles, or a file with them, which may be a MoveIt planning scene.
    scene: Option<Source<SceneSpec>>,
    /// A list, a table by joint name, or the name of an SRDF state; or a running `trajectory` and a time `at`.
    start: Option<Start>,
    /// A list, or a table by joint name; at rest by default.
    start_velocity: Option<ByJoint<Finite>>,
    /// A list, or a table by joint name; zero by default.
    start_acceleration: Option<ByJoint<Finite>>,
    /// A goal, or a list from which the quickest to reach is chosen, or "stop".
    goal: Option<Goals>,
    /// A program, in place of `goal`.
    steps: Option<Vec<StepSpec>>,
    /// A MoveIt motion request file, in place of `goal`.
    request: Option<PathBuf>,
    /// How many solutions `ik` looks for.
    solutions: Option<Whole>,
    /// Where `plan` gets its first path.
    seeding: Option<SeedingSpec>,
    /// A process path, in place of `goal`.
    follow: Option<FollowSpec>,
    /// For `pareto`, in place of `goal`: rows of joint values or poses, or a CSV file of them.
    waypoints: Option<Waypoints>,
    /// The settings of `pareto`.
    pareto: Option<ParetoSpec>,
    /// For `adapt`: rows of a time and joint values, or a file of them; or a list of such recordings.
    demonstration: Option<Demonstrations>,
    /// The settings of `adapt`.
    adapt: Option<AdaptSpec>,
});

impl TaskKeys {
    /// Refuses a key that the job which the other keys call for would not use.
    fn check_job(&self, terms: &TermsSpec) -> Result<(), String> {
        let [goal, request, steps, follow, waypoints, demonstration] = [
            ("goal", self.goal.is_some()),
            ("request", self.request.is_some()),
            ("steps", self.steps.is_some()),
            ("follow", self.follow.is_some()),
            ("waypoints", self.waypoints.is_some()),
            ("demonstration", self.demonstration.is_some()),
        ]
        .map(|(key, is_given)| (key, is_given.then_some(key)));
        at_most_one([goal, request, steps, follow, waypoints])?;
        let other_job = at_most_one([follow, waypoints, demonstration])?;
        at_most_one([request, steps, demonstration])?;
        if self.pareto.is_some() && self.waypoints.is_none() {
            return Err("`pareto` needs `waypoints`".into());
        }
        if self.adapt.is_some() && self.demonstration.is_none() {
            return Err("`adapt` needs a `demonstration`".into());
        }
        let Some(key) = other_job else { return Ok(()) };
        if self.goal.as_ref().is_some_and(|goal| goal.is_list) {
            return Err(format!("`{key}` takes one goal, not a list"));
        }
        if key == "demonstration" && terms.duration.is_some() {
            return Err("the `duration` of a task with a `demonstration` goes in the `adapt` table".into());
        }
        if self.has_rates() || matches!(self.start, Some(Start::On(_))) || *terms != TermsSpec::default() {
            return Err(format!(
                "`{key}` takes no moving start, and none of a move's terms, such as `speed_scale` or `keep`"
            ));
        }
        if self.solutions.is_some() || self.seeding.is_some() {
            return Err(format!("`{key}` takes no `solutions` or `seeding`"));
        }
        Ok(())
    }

    fn has_rates(&self) -> bool {
        self.start_velocity.is_some() || self.start_acceleration.is_some()
    }
}

impl Table for Task {
    type Keys = TaskKeys;
    const EXPECTED: &str = "one task, as a table (a batch is a .jsonl file)";

    fn from_keys(mut keys: TaskKeys) -> Result<Self, String> {
        let mut terms = keys.take_terms()?;
        keys.check_job(&terms)?;
        let has_rates = keys.has_rates();
        if let Some(steps) = &mut keys.steps {
            hand_down(std::mem::take(&mut terms), steps)?;
        }
        let (start, takeover) = match keys.start {
            None => (None, None),
            Some(Start::At(state)) => (Some(state), None),
            Some(Start::On(_)) if has_rates => {
                return Err("`start.trajectory` gives the start's rates; leave out `start_velocity` and `start_acceleration`".into());
            }
            Some(Start::On(takeover)) => (None, Some(takeover)),
        };
        let Goals { goals, is_list } = keys.goal.unwrap_or(Goals { goals: Vec::new(), is_list: false });
        let solutions = keys.solutions.map_or(1, |count| count.0);
        if !(1..=MAX_SOLUTIONS).contains(&solutions) {
            return Err(format!("`solutions` must be from 1 to {MAX_SOLUTIONS}, not {solutions}"));
        }
        Ok(Self {
            name: keys.name,
            seed: keys.seed.map(|seed| seed.0),
            timeout: keys.timeout.map(|seconds| timeout_from_seconds(seconds.into())).transpose()?,
            robot: keys.robot,
            scene: keys.scene,
            start,
            takeover,
            start_velocity: keys.start_velocity.map(ByJoint::into_plain),
            start_acceleration: keys.start_acceleration.map(ByJoint::into_plain),
            terms,
            steps: keys.steps.unwrap_or_default(),
            request: keys.request,
            goals,
            goal_is_list: is_list,
            solutions: solutions as usize,
            seeding: keys.seeding.unwrap_or(SeedingSpec::Search),
            follow: keys.follow,
            waypoints: keys.waypoints,
            pareto: keys.pareto.unwrap_or_default(),
            demonstrations: keys.demonstration.map_or_else(Vec::new, |all| all.0),
            adapt: keys.adapt.unwrap_or_default(),
        })
    }
}
deserialize_as_table!(Task);

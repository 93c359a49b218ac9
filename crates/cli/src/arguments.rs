//! The commands and their options.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use planner::files::{EXAMPLES, Example, Overrides};
use tasks::{ChoiceSpec, PreferenceSpec};

/// Proven, near time-optimal motion for robot arms.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 if every task is ok, 2 if any is invalid, otherwise 1.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Plan a timed, collision-free trajectory from a start to a goal, or through a program of steps
    Plan {
        /// A .toml, .yaml or .json task, or a .jsonl batch
        task: PathBuf,
        /// Give proven straight segments, with no timing
        #[arg(long)]
        path_only: bool,
        /// Use a library from `frames build`; if the cell has changed, it is updated as it loads
        #[arg(long, value_name = "FILE")]
        frames: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Find collision-free joint values that reach a pose
    Ik {
        /// A .toml, .yaml or .json task, or a .jsonl batch
        task: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Run the tool along a path at constant speed, within a tolerance
    Follow {
        /// A task with a `follow` table, or a .jsonl batch of them
        task: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Find the trade-offs of time, energy and jerk through waypoints, and choose one
    Pareto {
        /// A task with `waypoints`, or a .jsonl batch of them
        task: PathBuf,
        #[command(flatten)]
        choosing: Choosing,
        #[command(flatten)]
        options: Options,
    },
    /// Replay a taught motion between new ends, and around new obstacles
    Adapt {
        /// A task with a `demonstration`, or a .jsonl batch of them
        task: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Build or update a frame library, which makes `plan` quick and repeatable in a known cell
    #[command(subcommand)]
    Frames(crate::frames::Frames),
    /// Show a robot's joints, limits, frames, solids and ignored pairs
    Inspect {
        /// A URDF, a xacro file, a robot file, a task, or a built-in robot's name
        robot: PathBuf,
        /// Write a page that shows the robot with its sphere cover
        #[arg(long, value_name = "FILE.html")]
        report: Option<PathBuf>,
    },
    /// Print the JSON Schema of a task
    Schema,
    /// Print a script that completes these commands in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Certify a trajectory from any planner, or say when, where and by how much it fails
    Check {
        /// A task or a batch, for its robot and scene, and any start, goal, steps, path or waypoints
        task: PathBuf,
        /// Results (.json, .jsonl), a ROS JointTrajectory (.yaml) or a table (.csv); or one for each robot
        #[arg(required = true)]
        trajectory: Vec<PathBuf>,
        /// Judge only the rest of the trajectory, from this time on
        #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
        from: Option<f64>,
        #[command(flatten)]
        options: Options,
    },
    /// Run a built-in example, and write its report; needs no files
    Demo {
        /// Which example
        #[arg(value_parser = example(), default_value = EXAMPLES[0].name)]
        name: &'static Example,
        /// Give proven straight segments, with no timing
        #[arg(long)]
        path_only: bool,
        #[command(flatten)]
        options: Options,
    },
    /// Write a built-in example's files, to start from
    Example {
        /// Which example
        #[arg(value_parser = example())]
        name: &'static Example,
        /// The folder to write in
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
}

/// What every job accepts.
#[derive(Args)]
pub struct Options {
    /// Write the results to a .json, .jsonl, .csv or .yaml (ROS) file, or to standard output with `-`; may repeat
    #[arg(long, value_name = "FILE")]
    pub out: Vec<PathBuf>,
    /// Write one page that works offline, and plays the result in 3-D beside its plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Sample a .csv output evenly, at this rate [default: the points of a .yaml output]
    #[arg(long, value_name = "HZ", value_parser = rate, allow_negative_numbers = true)]
    pub rate: Option<f64>,
    /// A robot file that replaces each task's robot
    #[arg(long, value_name = "FILE")]
    pub robot: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Where `ik` and `plan` search; a GPU is for thousands of tasks, and needs a build with the `gpu` feature
    #[arg(long, value_enum, default_value_t)]
    pub device: Device,
    /// Replaces each task's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Replaces each task's timeout
    #[arg(long, value_name = "SECONDS", value_parser = timeout, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// Show each stage, with its time, on standard error
    #[arg(short, long)]
    pub verbose: bool,
    /// Only `plan` takes one.
    #[arg(skip)]
    pub frames: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Device {
    #[default]
    Cpu,
    Gpu,
}

impl Options {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            robot: self.robot.clone(),
            seed: self.seed,
            timeout: self.timeout,
            ..Overrides::default()
        }
    }
}

/// How `pareto` chooses the member to run. Each option replaces that key of the task's `choose`.
#[derive(Args, Default)]
pub struct Choosing {
    /// Choose from the front in this earlier result, with no search
    #[arg(long, value_name = "FILE")]
    pub front: Option<PathBuf>,
    /// fastest, smoothest, least-energy, knee, or weights of duration, energy and jerk, such as 2,1,0
    #[arg(long, value_name = "RULE")]
    choose: Option<PreferenceSpec>,
    /// Choose among the members that take no longer
    #[arg(long, value_name = "SECONDS")]
    max_duration: Option<f64>,
    /// Choose among the members with no more energy
    #[arg(long, value_name = "ENERGY")]
    max_energy: Option<f64>,
    /// Choose among the members with no more jerk
    #[arg(long, value_name = "JERK")]
    max_jerk: Option<f64>,
}

impl Choosing {
    pub fn choice(&self) -> ChoiceSpec {
        let Self { choose: prefer, max_duration, max_energy, max_jerk, .. } = *self;
        ChoiceSpec { prefer, max_duration, max_energy, max_jerk }
    }
}

/// Each `--out` and `--report`, from arguments that cannot be parsed as a whole.
pub fn named_outputs() -> Vec<PathBuf> {
    let words: Vec<_> = std::env::args_os().collect();
    let output = |pair: &[OsString]| match pair {
        [flag, path] if is_output_flag(flag) => Some(path.into()),
        _ => pair[1]
            .to_str()?
            .split_once('=')
            .filter(|(flag, _)| is_output_flag(flag))
            .map(|(_, path)| path.into()),
    };
    words.windows(2).filter_map(output).collect()
}

pub fn is_output_flag(word: &(impl AsRef<OsStr> + ?Sized)) -> bool {
    ["--out", "--report"].map(OsStr::new).contains(&word.as_ref())
}

fn example() -> impl TypedValueParser<Value = &'static Example> {
    PossibleValuesParser::new(
        EXAMPLES.iter().map(|example| PossibleValue::new(example.name).help(example.about)),
    )
    .try_map(|name| Example::named(&name))
}

fn rate(text: &str) -> Result<f64, String> {
    let most = planner::controller::MAX_RATE;
    let rate = text.parse().ok().filter(|&rate| rate > 0.0 && rate <= most);
    rate.ok_or_else(|| format!("expected a number of hertz, above 0 and at most {most}"))
}

fn timeout(text: &str) -> Result<Duration, String> {
    tasks::timeout_from_seconds(text.parse().map_err(|_| "expected a number of seconds")?)
}

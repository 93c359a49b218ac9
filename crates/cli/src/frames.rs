//! `frames build` and `frames update`, and the library of `plan --frames`.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Once};
use std::time::Instant;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use indicatif::ProgressBar;
use planner::files::{Job, Overrides, Runner, read_frames};
use planner::{Cell, Failure, FrameError, FrameLibrary, FrameOptions, Limb, Normals, Request};
use report::Entry;
use tasks::Records;

use crate::error::Error;
use crate::output::{Guard, Page, follow_links, is_same_file, temporary_beside};
use crate::session::{bar_of, start_threads};
use crate::tell;

const BAR_STEPS: u64 = 1000;

#[derive(Subcommand)]
pub enum Frames {
    /// Build a library for a task's robot and scene
    Build {
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        settings: Settings,
    },
    /// Bring a library up to date with a task's scene, by redoing only what has changed
    Update {
        /// The library as it was
        file: PathBuf,
        #[command(flatten)]
        shared: Shared,
    },
}

#[derive(Args)]
pub struct Shared {
    /// A task, or a .jsonl batch whose first task gives the cell. Starts and goals are hints of what will be asked
    task: PathBuf,
    /// Where to write the library
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write a page that shows the library's frames and routes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Use only the robot and the scene
    #[arg(long)]
    no_hints: bool,
    /// A robot file that replaces each task's robot
    #[arg(long, value_name = "FILE")]
    robot: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show each stage, with its time, on standard error
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Args)]
pub struct Settings {
    /// How many routes to learn for each limb
    #[arg(long, value_name = "N", default_value_t = FrameOptions::default().lessons)]
    lessons: usize,
    /// The most frames for each limb
    #[arg(long, value_name = "N", default_value_t = FrameOptions::default().frames)]
    most_frames: usize,
    /// Where the frames' normals come from [default: what measures best]
    #[arg(long, value_name = "METHOD")]
    normals: Option<Method>,
    /// Hold a redundant joint at a value during search, and free it for smoothing
    #[arg(long, value_name = "JOINT=VALUE", value_parser = fixed_joint)]
    fix: Option<(String, f64)>,
    /// With the cell and the hints, it fixes the library
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Pca,
    Gradient,
}

fn fixed_joint(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parts.ok_or("expected a joint's name, `=` and a number")
}

impl Settings {
    fn options(&self, cell: &Cell) -> Result<FrameOptions, Failure> {
        let names = || cell.robot().joint_names();
        let index = |(name, value): &(String, f64)| {
            let unknown = || {
                Failure::Invalid(format!("--fix: {}", tasks::unknown_name("planned joint", name, names())))
            };
            names().position(|known| known == name).map(|joint| (joint, *value)).ok_or_else(unknown)
        };
        Ok(FrameOptions {
            lessons: self.lessons,
            frames: self.most_frames,
            normals: self.normals.map_or_else(Normals::default, |method| match method {
                Method::Pca => Normals::Pca,
                Method::Gradient => Normals::Gradient,
            }),
            fixed_joint: self.fix.as_ref().map(index).transpose()?,
            seed: self.seed,
            ..FrameOptions::default()
        })
    }
}

pub fn run(command: Frames) -> Result<ExitCode, Error> {
    match command {
        Frames::Build { shared, settings } => {
            shared.make("built", shared.page(None)?, |cell, hints, progress| {
                cell.build_frames(hints, &settings.options(cell)?, progress).map(Arc::new)
            })
        }
        Frames::Update { file, shared } => {
            let page = shared.page(Some(&file))?;
            if is_same_file(&file, &shared.out) {
                return Err(Error::IsInput(shared.out));
            }
            let library = read_frames(&file).map_err(Error::Frames)?;
            shared.make("updated", page, |cell, hints, progress| cell.update_frames(library, hints, progress))
        }
    }
}

impl Shared {
    /// Where `--out` leads. Whether it may be written is best known before the work.
    fn target(&self) -> Result<PathBuf, Error> {
        let (target, cannot_create) =
            (follow_links(&self.out), |cause| Error::Create { path: self.out.clone(), cause });
        // No task, robot, scene or mesh is a library, so this also keeps each of them from being replaced.
        if target.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0) {
            match FrameLibrary::load(&target) {
                Err(FrameError::NotALibrary) => return Err(Error::NotALibrary(self.out.clone())),
                Err(FrameError::Io(cause)) => return Err(cannot_create(cause)),
                _ => {}
            }
        }
        temporary_beside(&target).map_err(cannot_create)?;
        Ok(target)
    }

    /// The report, if there is one. It replaces neither the `stored` library nor the new one.
    fn page(&self, stored: Option<&Path>) -> Result<(Option<Page>, Arc<Guard>), Error> {
        let named = [Some(&*self.task), Some(&*self.out), self.robot.as_deref(), stored];
        Page::alone(self.report.as_deref(), &named.into_iter().flatten().collect::<Vec<_>>())
    }

    fn make(
        &self,
        verb: &str,
        (page, guard): (Option<Page>, Arc<Guard>),
        make: impl FnOnce(&Cell, &[Request], &(dyn Fn(f32) + Sync)) -> Result<Arc<FrameLibrary>, Failure>,
    ) -> Result<ExitCode, Error> {
        let target = self.target()?;
        start_threads(self.threads, self.verbose)?;
        let runner = Runner::new(Job::Plan, Overrides { robot: self.robot.clone(), ..Overrides::default() })
            .on_input(guard.listener());
        let mut records =
            Records::open(&self.task).take(if self.no_hints { 1 } else { usize::MAX }).peekable();
        records.peek().ok_or_else(|| Error::NoTasks(self.task.clone()))?;
        let (cell, mut hints) = runner.load_hints(records).map_err(Error::Frames)?;
        guard.check()?;
        hints.retain(|_| !self.no_hints);
        let began = Instant::now();
        let library =
            with_bar(self.verbose, |progress| make(&cell, &hints, progress)).map_err(Error::Frames)?;
        let seconds = began.elapsed().as_secs_f64();
        library
            .save(target)
            .map_err(|cause| Error::Write { path: self.out.clone(), cause: io::Error::other(cause) })?;
        let megabytes = self.out.metadata().map_or(0, |file| file.len()) as f64 / 1e6;
        let (count, out) = (hints.len(), self.out.display());
        tell(
            io::stdout(),
            format_args!("{verb} in {seconds:.2} s, with {count} hint{}", if count == 1 { "" } else { "s" }),
        );
        let names: Vec<_> = library.joint_names().collect();
        library.limbs().iter().for_each(|limb| tell(io::stdout(), Report { limb, names: &names }));
        let label = self.out.file_name().unwrap_or_default().to_string_lossy();
        let written = Page::write(page, || Entry::of_frames(&cell, library, &hints).labelled(label))?;
        tell(io::stdout(), format_args!("wrote {out} ({megabytes:.1} MB){written}"));
        Ok(ExitCode::SUCCESS)
    }
}

/// Has `runner` plan with the library in a file, and say once if that is out of date.
pub fn lend(runner: Runner, path: &Path) -> Result<Runner, Error> {
    let library = read_frames(path).map_err(Error::Frames)?;
    let advice = "was updated for this run; `elbowroom frames update` writes that to a file";
    let (note, once) = (format!("note: the cell has changed, so {} {advice}", path.display()), Once::new());
    Ok(runner.with_frames(library, move || once.call_once(|| tell(io::stderr(), &note))))
}

fn with_bar<T>(verbose: bool, work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T) -> T {
    let bar = if verbose { ProgressBar::hidden() } else { bar_of(BAR_STEPS) };
    work(&|share| bar.set_position((share * BAR_STEPS as f32) as u64))
}

/// One limb's acceptance report.
struct Report<'a> {
    limb: &'a Limb,
    names: &'a [&'a str],
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (limb, report, name) = (self.limb, self.limb.acceptance(), |joint: usize| self.names[joint]);
        let verdict = |holds| if holds { "full" } else { "partial" };
        let (joints, guarded) =
            (limb.joints(), limb.frames().iter().filter(|frame| frame.is_guarded).count());
        writeln!(out, "limb `{}` to `{}`", name(joints[0]), name(joints[joints.len() - 1]))?;
        writeln!(out, "  examples      {} from the hints", limb.anchors().len() / 2)?;
        let (nodes, edges, in_sight) = (limb.nodes().len(), limb.edges().len(), 100.0 * report.ends_in_sight);
        writeln!(out, "  graph         {nodes} nodes and {edges} edges")?;
        let (frames, leaks) = (limb.frames().len(), 100.0 * report.leak_rate);
        writeln!(
            out,
            "  frames        {frames}, of which {guarded} needed the guard; {leaks:.1}% of their free side collides"
        )?;
        let (covered, coverage) = (verdict(report.is_covered()), 100.0 * report.coverage);
        writeln!(out, "  coverage      {covered}: {coverage:.0}% of the boundary near the graph")?;
        let [median, worst, tolerance] =
            [report.median_residual, report.worst_residual, report.tolerance].map(|metres| 1e3 * metres);
        let (accurate, within) = (verdict(report.is_accurate()), 100.0 * report.within_tolerance);
        writeln!(
            out,
            "  residuals     {accurate}: {within:.0}% within {tolerance:.1} mm; median {median:.1} mm, worst {worst:.1} mm"
        )?;
        let end = |is_upper| if is_upper { "upper" } else { "lower" };
        let bare: Vec<_> = report
            .bare_limits()
            .map(|region| format!("{} `{}`", end(region.is_upper), name(region.joint)))
            .collect();
        if bare.is_empty() {
            writeln!(out, "  joint limits  full: each that has a boundary near it has frames")?;
        } else {
            writeln!(out, "  joint limits  partial: no frames at the {}", bare.join(", "))?;
        }
        let (word, advice) =
            if report.is_accepted() { ("ok", "") } else { ("short", "; give more hints or --lessons") };
        write!(out, "  verdict       {word}: {in_sight:.0}% of likely ends see the graph{advice}")
    }
}

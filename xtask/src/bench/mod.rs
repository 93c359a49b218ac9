//! `cargo xtask bench`: the list of benchmarks.

mod adapt;
mod baseline;
mod bin_picking;
mod command;
mod criterion;
mod demands;
pub mod follow;
pub mod footprint;
pub mod frames;
mod goal_lists;
mod gpu;
mod ik;
mod interfaces;
mod kernels;
mod nsga2;
mod obstacles;
pub mod pareto;
pub mod peers;
mod planning;
mod processes;
mod session;
mod targets;
mod tending;
mod vamp;

use anyhow::Result;

use crate::data_folder;
use crate::suites::built_in::{self, Setting};
use crate::suites::{Kind, Task, cells, mbm};
pub use command::{Options, run};
use demands::Demand;
use obstacles::Form;
use session::Session;

/// Tasks in each built-in planning suite.
const BUILT_IN_TASKS: usize = 500;

/// The crate that a suite measures, by the start of its name. All others measure `planner`.
const CRATES: &[(&str, &str)] = &[
    ("kernels/", "kin"),
    ("adapt/fit", "curves"),
    ("adapt/metrics", "fgrad"),
    ("obstacles/", "hyperframes"),
    ("growth/", "hyperframes"),
    ("frames/", "hyperframes"),
    ("nsga2/", "nsga2"),
    ("gpu/", "gpu"),
    ("batches/", "cli"),
    ("interfaces/python", "python"),
];

/// Is given the session, and its own name.
type Measure<'a> = Box<dyn Fn(&mut Session, &str) -> Result<()> + 'a>;

/// Where the Panda's tasks with joint goals come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    BuiltIn(Setting),
    Mbm(&'a mbm::Folder),
}

impl Source<'_> {
    fn name(self) -> &'static str {
        match self {
            Self::BuiltIn(setting) => setting.name(),
            Self::Mbm(_) => "mbm",
        }
    }

    /// At most `most`, from all over the suite.
    fn tasks(self, session: &Session, most: Option<usize>) -> Result<Vec<Task>> {
        let all = match self {
            Self::BuiltIn(setting) => obstacles::panda_tasks(setting, BUILT_IN_TASKS)?,
            Self::Mbm(folder) => folder.tasks(Kind::Joints, 1)?,
        };
        let stride = all.len().div_ceil(session.thin(most.unwrap_or(all.len())));
        Ok(all.into_iter().step_by(stride).collect())
    }
}

fn crate_of(benchmark: &str) -> &str {
    let listed = CRATES.iter().find(|(start, _)| benchmark.starts_with(start)).map(|&(_, name)| name);
    benchmark.strip_prefix("criterion/").or(listed).unwrap_or("planner")
}

fn benchmarks(folders: &[mbm::Folder]) -> Vec<(String, Measure<'_>)> {
    let mut all: Vec<(String, Measure)> = Vec::new();
    for name in criterion::GROUPS {
        all.push((format!("criterion/{name}"), Box::new(criterion::measure)));
    }
    for robot in built_in::ROBOTS {
        for setting in Setting::ALL {
            for kind in Kind::ALL {
                let measure = move |session: &mut Session, name: &str| {
                    let tasks = built_in::planning(robot, setting, kind, session.thin(BUILT_IN_TASKS))?;
                    session.suite(name, kind.job(), &tasks).map(drop)
                };
                all.push((format!("built-in/{robot}/{}/{}", setting.name(), kind.name()), Box::new(measure)));
            }
        }
    }
    all.push(("built-in/panda/goal-lists".into(), Box::new(goal_lists::built_in)));
    all.push(("built-in/panda/ik".into(), Box::new(ik::measure)));
    for folder in folders {
        let name = |last: &str| format!("mbm/{}/{last}", folder.robot);
        for kind in Kind::ALL.into_iter().filter(|&kind| folder.has(kind)) {
            all.push((
                name(kind.name()),
                Box::new(move |session, name| planning::measure(session, name, folder, kind)),
            ));
        }
        if folder.robot == "panda" {
            all.push((name("goal-lists"), Box::new(|session, name| goal_lists::mbm(session, name, folder))));
        }
        if let Some(limit) = processes::cold_limit(folder.robot) {
            all.push((
                name("cold"),
                Box::new(move |session, name| processes::cold(session, name, folder, limit)),
            ));
        }
    }
    let panda = folders.iter().find(|folder| folder.robot == "panda");
    let sources = Setting::ALL.map(Source::BuiltIn).into_iter().chain(panda.map(Source::Mbm));
    for source in sources {
        let clouds = move |session: &mut Session, name: &str| {
            obstacles::clouds(session, name, &source.tasks(session, Some(obstacles::TASKS))?)
        };
        all.push((format!("obstacles/cloud/{}", source.name()), Box::new(clouds)));
        for demand in Demand::ALL {
            let measure = move |session: &mut Session, name: &str| {
                let is_mbm = matches!(source, Source::Mbm(_));
                demand.measure(session, name, &source.tasks(session, None)?, is_mbm)
            };
            all.push((format!("demands/{}/{}", demand.name(), source.name()), Box::new(measure)));
        }
    }
    for setting in Setting::ALL {
        let measure = move |session: &mut Session, name: &str| obstacles::mesh(session, name, setting);
        all.push((format!("obstacles/mesh/{}", setting.name()), Box::new(measure)));
    }
    for form in [Form::Cloud, Form::Mesh, Form::Objects] {
        let measure = move |session: &mut Session, name: &str| obstacles::growth(session, name, form);
        all.push((format!("growth/{}", form.things()), Box::new(measure)));
    }
    all.push(("growth/edits".into(), Box::new(footprint::edits)));
    all.push(("jobs/tending".into(), Box::new(tending::measure)));
    all.push(("jobs/bin-picking".into(), Box::new(bin_picking::measure)));
    for origin in cells::Origin::all() {
        let name = format!("frames/{}", origin.name());
        all.push((name, Box::new(move |session, name| frames::measure(session, name, &origin))));
    }
    all.push(("follow/spray".into(), Box::new(follow::spray)));
    all.push(("follow/growth".into(), Box::new(follow::growth)));
    if let Some(folder) = data_folder("blade") {
        all.push((
            "follow/blade".into(),
            Box::new(move |session, name| follow::blade(session, name, &folder)),
        ));
    }
    for (name, family) in nsga2::FAMILIES {
        all.push((
            format!("nsga2/{name}"),
            Box::new(move |session, name| nsga2::measure(session, name, family)),
        ));
    }
    all.push(("nsga2/growth".into(), Box::new(nsga2::growth)));
    all.push(("pareto/inspection".into(), Box::new(pareto::example)));
    for (folder, task) in pareto::TASKS.into_iter().filter_map(|task| Some((data_folder("waypoints")?, task)))
    {
        let measure = move |session: &mut Session, name: &str| pareto::recorded(session, name, &folder, task);
        all.push((format!("pareto/{task}"), Box::new(measure)));
    }
    all.push(("pareto/growth".into(), Box::new(pareto::growth)));
    for source in Setting::ALL.map(Source::BuiltIn).into_iter().chain(panda.map(Source::Mbm)) {
        let measure = move |session: &mut Session, name: &str| adapt::reaches(session, name, source);
        all.push((format!("adapt/reaches/{}", source.name()), Box::new(measure)));
    }
    all.push(("adapt/curves".into(), Box::new(adapt::curves)));
    all.push(("adapt/metrics".into(), Box::new(adapt::metrics)));
    all.push(("adapt/fit".into(), Box::new(adapt::fit)));
    all.push(("kernels/kinematics".into(), Box::new(kernels::kinematics)));
    all.push(("kernels/dynamics".into(), Box::new(kernels::dynamics)));
    let source = panda.map_or(Source::BuiltIn(Setting::Shelf), Source::Mbm);
    for work in gpu::Work::ALL {
        let measure = move |session: &mut Session, name: &str| gpu::measure(session, name, work, source);
        all.push((format!("gpu/{}/{}", work.name(), source.name()), Box::new(measure)));
    }
    all.push(("batches/threads".into(), Box::new(processes::threads)));
    all.push(("batches/stream".into(), Box::new(processes::stream)));
    all.push(("interfaces/features".into(), Box::new(interfaces::measure)));
    all.push(("interfaces/python".into(), Box::new(interfaces::overhead::measure)));
    all
}

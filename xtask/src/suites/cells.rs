//! Fixed cells with narrow places, each with hints to build a frame library from and queries to judge it on.

use std::path::PathBuf;

use anyhow::{Result, bail};
use planner::files::{Job, Overrides, Runner, Work};
use planner::nalgebra::Isometry3;
use planner::{Cell, FrameLibrary, FrameOptions, IkRequest, Object, PoseGoal, Request, Scene, Shape};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tasks::Records;

use super::built_in::{ROBOTS, load_example};

const HINTS: usize = 20;
const QUERIES: usize = 100;
const MOST_DRAWS: u64 = 2000;

/// A cage on a table, with a window toward the robot: each part's name, lengths and centre, in metres.
const CAGE: [(&str, [f64; 3], [f64; 3]); 8] = [
    ("part", [0.06, 0.06, 0.06], [0.65, 0.0, 0.04]),
    ("table", [2.0, 2.0, 0.04], [0.0, 0.0, -0.025]),
    ("sill", [0.02, 0.7, 0.24], [0.42, 0.0, 0.12]),
    ("lintel", [0.02, 0.7, 0.2], [0.42, 0.0, 0.65]),
    ("left", [0.5, 0.02, 0.75], [0.67, 0.35, 0.375]),
    ("right", [0.5, 0.02, 0.75], [0.67, -0.35, 0.375]),
    ("back", [0.02, 0.7, 0.75], [0.92, 0.0, 0.375]),
    ("roof", [0.5, 0.7, 0.02], [0.67, 0.0, 0.75]),
];

/// Where a cell comes from.
#[derive(Clone)]
pub enum Origin {
    /// A built-in robot at the cage.
    BuiltIn(&'static str),
    /// The files `NAME.hints.jsonl` and `NAME.queries.jsonl` of a folder.
    Data(PathBuf, String),
}

/// Every request is a move to a joint goal.
pub struct KnownCell {
    pub cell: Cell,
    pub hints: Vec<Request>,
    pub queries: Vec<Request>,
}

impl Origin {
    /// The built-in cells, and those in the `cells` folder of `$ELBOWROOM_DATA`.
    pub fn all() -> Vec<Self> {
        let folder = crate::data_folder("cells");
        let files = folder.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let name = |file: std::fs::DirEntry| {
            Some(file.file_name().to_str()?.strip_suffix(".hints.jsonl")?.to_owned())
        };
        let mut names: Vec<_> = files.filter_map(name).collect();
        names.sort();
        let data = names.into_iter().filter_map(|name| Some(Self::Data(folder.clone()?, name)));
        ROBOTS.into_iter().map(Self::BuiltIn).chain(data).collect()
    }

    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(robot) => format!("{robot}-cage"),
            Self::Data(_, name) => name.clone(),
        }
    }

    pub fn load(&self) -> Result<KnownCell> {
        let (folder, name) = match self {
            Self::BuiltIn(robot) => return cage(robot),
            Self::Data(folder, name) => (folder, name),
        };
        let runner = Runner::new(Job::Path, Overrides::default());
        let read = |part: &str| runner.load_hints(Records::open(folder.join(format!("{name}.{part}.jsonl"))));
        let (cell, hints) = read("hints")?;
        Ok(KnownCell { cell, hints, queries: read("queries")?.1 })
    }
}

impl KnownCell {
    /// From its hints.
    pub fn build(&self, options: &FrameOptions) -> Result<FrameLibrary> {
        Ok(self.cell.build_frames(&self.hints, options, |_| {})?)
    }

    /// The cell with one object moved 5 cm along y.
    pub fn moved(&self, object: usize) -> Result<Cell> {
        let (mut cell, object) = (self.cell.clone(), &self.cell.scene().objects()[object]);
        cell.move_object(
            &object.name,
            Isometry3::translation(0.0, 0.05, 0.0) * Isometry3::from(object.pose),
        )?;
        Ok(cell)
    }
}

/// The tool goes to random places low in the cage: from home, and from the place before, in turn. Only moves
/// that search from scratch solves are kept.
fn cage(robot: &str) -> Result<KnownCell> {
    let (example, Work::Move(Request { start: mut home, .. })) = load_example(robot)? else {
        bail!("the `{robot}` example is not a move");
    };
    // Turned away from the cage.
    home[0] = -1.5;
    let mut cell = Cell::new(example.robot().clone(), Scene::new());
    for (name, lengths, [x, y, z]) in CAGE {
        let pose = Isometry3::translation(x, y, z).into();
        cell.add_object(Object { name: name.into(), shape: Shape::Box { lengths }, pose, margin: None })?;
    }
    let (mut random, mut moves, mut before) = (Pcg64Mcg::seed_from_u64(0), Vec::new(), home.clone());
    for seed in 0..MOST_DRAWS {
        let position = [0.55..0.75, -0.2..0.2, 0.12..0.3].map(|range| random.random_range(range));
        let wanted =
            IkRequest { seed, start: Some(home.clone()), ..IkRequest::new(PoseGoal::position(position)) };
        let Ok(mut found) = cell.ik(&wanted) else { continue };
        let end = found.solutions.swap_remove(0);
        let request = Request::new(if moves.len() % 2 == 0 { &home } else { &before }.clone(), end.clone());
        if cell.plan_path(&request).is_ok() {
            before = end;
            moves.push(request);
        }
        if moves.len() == HINTS + QUERIES {
            let queries = moves.split_off(HINTS);
            return Ok(KnownCell { cell, hints: moves, queries });
        }
    }
    bail!("only {} of {MOST_DRAWS} places in the cage can be reached", moves.len())
}

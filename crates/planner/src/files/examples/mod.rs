//! The example tasks, which need no files.

mod bin_picking;
mod wiping;

use hyperframes::Scene;
use tasks::{Format, Record, Source, unknown_name};
use tempfile::TempDir;

use super::{Job, invalid, invalid_at, scene_from_spec};
use crate::Failure;

/// A task to run as a demonstration, or to start one's own from.
#[derive(Debug)]
pub struct Example {
    /// What the command line calls it.
    pub name: &'static str,
    /// What happens in it, in a few words.
    pub about: &'static str,
    /// The text of its task file, in TOML, but for any tables that are generated.
    pub task: &'static str,
    /// The extension of the one file that the task names, and what makes its text.
    generate: Option<(&'static str, Generate)>,
}

/// Gives more tables for a task, and the text of the file that it names.
type Generate = fn() -> (String, String);

/// An example's task, for a [`Runner`](super::Runner). The files that it names last as long as this does.
#[derive(Debug)]
pub struct Unpacked {
    /// The task.
    pub record: Record,
    _folder: Option<TempDir>,
}

/// Every example. The first is the default.
pub const EXAMPLES: &[Example] = &[
    Example {
        name: "panda",
        about: "A Panda reaches into a shelf, to a pose goal",
        task: include_str!("../../../assets/panda.toml"),
        generate: None,
    },
    Example {
        name: "ur5e",
        about: "A UR5e moves over a wall, to the quicker of two poses",
        task: include_str!("../../../assets/ur5e.toml"),
        generate: None,
    },
    Example {
        name: "tending",
        about: "A Panda takes a part from a lathe's chuck and stands it on a table, as one program",
        task: include_str!("../../../assets/tending.toml"),
        generate: None,
    },
    Example {
        name: "bin-picking",
        about: "A Panda chooses among 200 grasps in a bin that it sees as a depth cloud",
        task: include_str!("../../../assets/bin-picking.toml"),
        generate: Some(("pcd", bin_picking::generate)),
    },
    Example {
        name: "blade",
        about: "One planar arm sprays the edge of a blade that another holds",
        task: include_str!("../../../assets/blade.toml"),
        generate: None,
    },
    Example {
        name: "spray",
        about: "Two UR5e arms spray a 3-D edge, as fast as they can",
        task: include_str!("../../../assets/spray.toml"),
        generate: None,
    },
    Example {
        name: "weld",
        about: "A UR5e and a positioner weld a closed seam, kept flat, at 12 mm/s",
        task: include_str!("../../../assets/weld.toml"),
        generate: None,
    },
    Example {
        name: "inspection",
        about: "A UR5e passes through six stations, trading time against energy and jerk",
        task: include_str!("../../../assets/inspection.toml"),
        generate: None,
    },
    Example {
        name: "wipe",
        about: "A Panda replays a taught wiping motion between new ends, and around a jar",
        task: include_str!("../../../assets/wipe.toml"),
        generate: Some(("csv", || (String::new(), wiping::recording()))),
    },
];

impl Example {
    /// One of [`EXAMPLES`].
    pub fn named(name: &str) -> Result<&'static Self, Failure> {
        let unknown = || invalid(unknown_name("example", name, EXAMPLES.iter().map(|example| example.name)));
        EXAMPLES.iter().find(|example| example.name == name).ok_or_else(unknown)
    }

    /// The job that it is for.
    pub fn job(&self) -> Job {
        Record::new(self.name, Format::Toml, self.task).parse().map_or(Job::Plan, |task| Job::of(&task))
    }

    /// The name and the text of each of its files. The task is the first.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = vec![(format!("{}.toml", self.name), self.task.to_owned())];
        if let Some((extension, generate)) = self.generate {
            let (tables, text) = generate();
            files[0].1 += &tables;
            files.push((format!("{}.{extension}", self.name), text));
        }
        files
    }

    /// Its task. Any other file goes to a temporary folder.
    pub fn unpack(&self) -> Result<Unpacked, Failure> {
        let mut files = self.files();
        let (name, task) = files.remove(0);
        if files.is_empty() {
            return Ok(Unpacked { record: Record::new(name, Format::Toml, task), _folder: None });
        }
        let folder = tempfile::tempdir().map_err(invalid_at("the example's temporary folder"))?;
        for (name, text) in files {
            std::fs::write(folder.path().join(&name), text).map_err(invalid_at(name))?;
        }
        Ok(Unpacked {
            record: Record::new(folder.path().join(name), Format::Toml, task),
            _folder: Some(folder),
        })
    }
}

/// The table, shelf and cans of the `panda` example, for a robot at the origin.
pub fn shelf_scene() -> Scene {
    let Ok(Some(Source::Inline(spec))) =
        Record::new("", Format::Toml, EXAMPLES[0].task).parse().map(|task| task.scene)
    else {
        unreachable!("the first example holds its scene");
    };
    scene_from_spec(&spec).expect("the built-in scene is valid")
}

//! The `elbowroom` command: arguments, files and the terminal. The work is done in `planner`.

mod arguments;
mod check;
mod device;
mod error;
mod example;
mod frames;
mod inspect;
mod output;
mod run;
mod session;
mod summary;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use planner::files::{Job, keep_covers_in, usual_cover_folder};

use arguments::{Arguments, Command};
use run::{Input, run, run_choosing};

fn main() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| {
        // Refused arguments are a failed run too; a request for help is not.
        if error.use_stderr() {
            arguments::named_outputs().iter().for_each(|path| output::remove_results(path));
        }
        error.exit()
    });
    keep_covers_in(usual_cover_folder());
    let outcome = match arguments.command {
        Command::Plan { task, path_only, frames, mut options } => {
            options.frames = frames;
            run(Input::File(task), if path_only { Job::Path } else { Job::Plan }, options)
        }
        Command::Ik { task, options } => run(Input::File(task), Job::Ik, options),
        Command::Follow { task, options } => run(Input::File(task), Job::Follow, options),
        Command::Pareto { task, choosing, options } => {
            run_choosing(Input::File(task), Job::Pareto, options, choosing)
        }
        Command::Adapt { task, options } => run(Input::File(task), Job::Adapt, options),
        Command::Check { task, trajectory, from, options } => check::run(&task, &trajectory, from, options),
        Command::Demo { name, path_only, options } => {
            run(Input::Example(name), if path_only { Job::Path } else { name.job() }, options)
        }
        Command::Frames(command) => frames::run(command),
        Command::Example { name, dir } => example::write(name, &dir).map(|()| ExitCode::SUCCESS),
        Command::Inspect { robot, report } => inspect::run(&robot, report.as_deref()),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, as on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "elbowroom", &mut script);
            tell(io::stdout(), String::from_utf8_lossy(&script).trim_end());
            Ok(ExitCode::SUCCESS)
        }
        Command::Schema => {
            tell(io::stdout(), tasks::json_schema());
            Ok(ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| {
        tell(io::stderr(), format_args!("error: {error}"));
        error.exit_code()
    })
}

/// Writes a line for people. Unlike `println!`, it does not panic if nobody is listening.
fn tell(mut stream: impl Write, text: impl std::fmt::Display) {
    let _ = writeln!(stream, "{text}");
}

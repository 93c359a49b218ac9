//! `cargo xtask install`: gets Elbowroom in each way that users do, outside the checkout, and runs it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::{python, repository};

/// The crates that are useful alone.
const CRATES: [&str; 9] =
    ["planner", "kin", "curves", "hyperframes", "lm-lbfgs", "diffusion-opt", "nsga2", "fgrad", "cma-es"];

/// It fails unless the motion is certified, and the types and a report's script came along.
const PYTHON_JOB: &str = "
import pathlib, elbowroom
move = elbowroom.run(elbowroom.write_example('panda'))
assert move.ok and len(move.sample(0.01).time) > 1
assert move.report('move.html').stat().st_size > 1e6
package = pathlib.Path(elbowroom.__file__).parent
assert (package / 'py.typed').exists() and (package / '_core.pyi').exists()
print(move)
";

#[derive(clap::Args)]
#[command(after_help = "\
The wheel is built from the working tree, and all else from the last commit. It needs git, the package
registries, and a Python with venv, which ELBOWROOM_PYTHON may name.")]
pub struct Options {
    /// Run only these checks: `command`, `wheel`, `pip`, or a crate's name
    #[arg(value_name = "CHECK")]
    only: Vec<String>,
    /// Keep the build products that the checks share here, for the next run
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
}

/// Where one check gets the source, and where it works.
struct Site<'a> {
    url: &'a str,
    commit: &'a str,
    target: &'a Path,
    folder: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let mut checks = [&["command", "wheel", "pip"][..], &CRATES].concat();
    for name in &options.only {
        ensure!(
            checks.contains(&name.as_str()),
            "there is no check `{name}`. There are {}",
            checks.join(", ")
        );
    }
    checks.retain(|check| options.only.is_empty() || options.only.iter().any(|name| name == check));

    let scratch = tempfile::tempdir()?;
    let target = std::path::absolute(options.target_dir.clone().unwrap_or(scratch.path().join("target")))?;
    let commit = output(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(repository()))?;
    let url = file_url(repository());
    let mut failures = 0;
    for &check in &checks {
        let site =
            Site { url: &url, commit: commit.trim(), target: &target, folder: scratch.path().join(check) };
        fs::create_dir(&site.folder)?;
        let began = Instant::now();
        let outcome = match check {
            "command" => site.command(),
            "wheel" => site.wheel(),
            "pip" => site.python_job(format!("git+{url}@{}#subdirectory=crates/python", site.commit)),
            name => site.only_dependency(name),
        };
        let verdict = outcome.as_ref().map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".into());
        println!("{check:<14} {:4} s  {verdict}", began.elapsed().as_secs());
        failures += usize::from(outcome.is_err());
    }
    ensure!(failures == 0, "{failures} of {} checks failed", checks.len());
    Ok(())
}

impl Site<'_> {
    fn start(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", self.target);
        // Nothing of the checkout's own set-up may help.
        command.env_remove("PYO3_BUILD_EXTENSION_MODULE").env_remove("PYTHONPATH");
        command
    }

    fn command(&self) -> Result<()> {
        let source = ["--git", self.url, "--rev", self.commit, "elbowroom"];
        output(self.start("cargo").args(["install", "--quiet", "--root", "."]).args(source))?;
        let elbowroom = self.folder.join("bin/elbowroom");
        output(self.start(&elbowroom).args(["example", "panda"]))?;
        let result = output(self.start(&elbowroom).args(["plan", "panda.toml", "--out", "-"]))?;
        ensure!(serde_json::from_str::<serde_json::Value>(&result)?["status"] == "ok", "it gave {result}");
        Ok(())
    }

    fn wheel(&self) -> Result<()> {
        let build = ["wheel", "--no-deps", "--wheel-dir", "wheels"];
        output(self.pip(&self.environment("builder")?).args(build).arg(repository().join("crates/python")))?;
        let wheels: Vec<_> = fs::read_dir(self.folder.join("wheels"))?.collect::<Result<_, _>>()?;
        let is_abi3 = |wheel: &fs::DirEntry| wheel.file_name().to_string_lossy().contains("-abi3-");
        ensure!(wheels.len() == 1 && is_abi3(&wheels[0]), "expected one abi3 wheel, not {wheels:?}");
        self.python_job(wheels[0].path())
    }

    /// Installs `requirement` in a new environment, and plans there.
    fn python_job(&self, requirement: impl AsRef<OsStr>) -> Result<()> {
        let python = self.environment("user")?;
        output(self.pip(&python).arg("install").arg(requirement))?;
        output(self.start(&python).args(["-c", PYTHON_JOB])).map(drop)
    }

    /// Makes a virtual environment, and returns its Python.
    fn environment(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        output(Command::new(python()).args(["-m", "venv"]).arg(&folder))?;
        Ok(folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" }))
    }

    /// pip would keep the wheel of a commit, and build nothing on a second run.
    fn pip(&self, python: &Path) -> Command {
        let mut command = self.start(python);
        command.args(["-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]);
        command
    }

    /// Runs each of a crate's examples in a new project. It is a release build, since unoptimised
    /// lane kernels take minutes.
    fn only_dependency(&self, name: &str) -> Result<()> {
        output(self.start("cargo").args([
            "init",
            "--quiet",
            "--vcs",
            "none",
            "--name",
            &format!("uses-{name}"),
        ]))?;
        output(self.start("cargo").args(["add", "--quiet", name, "--git", self.url, "--rev", self.commit]))?;
        let git = |words: &[&str]| output(Command::new("git").args(words).current_dir(repository()));
        let examples = git(&["ls-tree", "--name-only", self.commit, &format!("crates/{name}/examples/")])?;
        ensure!(!examples.is_empty(), "it has no example");
        for example in examples.lines() {
            fs::write(
                self.folder.join("src/main.rs"),
                git(&["show", &format!("{}:{example}", self.commit)])?,
            )?;
            let printed = output(self.start("cargo").args(["run", "--release", "--quiet"]))
                .context(example.to_owned())?;
            ensure!(!printed.is_empty(), "{example} printed nothing");
        }
        Ok(())
    }
}

/// What a command prints, if it succeeds. Its complaints go to the terminal.
fn output(command: &mut Command) -> Result<String> {
    let name = format!("`{}`", command.get_program().display());
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("starting {name}"))?;
    ensure!(output.status.success(), "{name} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn file_url(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' if cfg!(windows) => "/".into(),
        _ if byte.is_ascii_alphanumeric() || b"/-._:".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(escape).collect();
    format!("file:///{}", escaped.trim_start_matches('/'))
}

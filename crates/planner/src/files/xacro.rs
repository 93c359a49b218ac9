//! Expands xacro with the real program, whose expressions are Python. It needs no ROS.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use super::OnInput;

/// More packages than any description draws on.
const MAX_PACKAGES: usize = 64;
const VARIABLE: &str = "ELBOWROOM_PACKAGE_";

/// Stands in for the module through which xacro resolves `$(find NAME)`, and which only ROS installs.
/// It fails with the name of any variable that it lacks, so that the package is looked for here, by the
/// same rules as for meshes.
const FINDER: &str = "import os
def get_package_share_directory(name):
    return os.environ['ELBOWROOM_PACKAGE_' + name]
";

type Fault = Box<dyn Error + Send + Sync>;

pub(super) fn is_xacro(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xacro"))
}

/// Runs of the program for one robot.
pub(super) struct Xacro<'a> {
    arguments: &'a BTreeMap<String, String>,
    package_paths: &'a [PathBuf],
    on_input: &'a OnInput,
    packages: BTreeMap<String, PathBuf>,
    /// The arguments that no file has mentioned yet. The program would ignore them in silence.
    pub(super) unused: Vec<&'a String>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Xacro<'a> {
    pub(super) fn new(spec: &'a tasks::RobotSpec, on_input: &'a OnInput) -> Self {
        Self {
            arguments: &spec.xacro_args,
            package_paths: &spec.package_paths,
            on_input,
            packages: BTreeMap::new(),
            unused: spec.xacro_args.keys().collect(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn expand(&mut self, file: &Path) -> Result<String, Fault> {
        fs::metadata(file).map_err(|cause| format!("cannot be read: {cause}"))?;
        let file = path::absolute(file)?;
        let modules = tempfile::tempdir()?;
        let finder = modules.path().join("ament_index_python");
        fs::create_dir(&finder)?;
        fs::write(finder.join("__init__.py"), "")?;
        fs::write(finder.join("packages.py"), FINDER)?;

        let listed = String::from_utf8(self.run(&file, &["--deps"], modules.path())?.stdout)?;
        for included in split_paths(&listed).chain([file.clone()]) {
            (self.on_input)(&included);
            let text = fs::read_to_string(included).unwrap_or_default();
            self.unused.retain(|name| !mentions_argument(&text, name));
        }
        let Output { stdout, stderr, .. } = self.run(&file, &[], modules.path())?;
        self.warnings
            .extend((!stderr.trim_ascii().is_empty()).then(|| format!("xacro: {}", summary(&stderr))));
        Ok(String::from_utf8(stdout)?)
    }

    /// Runs the program again for each package that it turns out to need.
    fn run(&mut self, file: &Path, options: &[&str], modules: &Path) -> Result<Output, Fault> {
        let inherited = env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
        let python_path =
            env::join_paths([modules.into()].into_iter().chain(inherited.iter().flat_map(env::split_paths)))?;
        loop {
            let output = Command::new("xacro")
                .args(options)
                .arg(file)
                .args(self.arguments.iter().map(|(name, value)| format!("{name}:={value}")))
                .env("PYTHONPATH", &python_path)
                .env("PYTHONUTF8", "1")
                .envs(self.packages.iter().map(|(name, folder)| (format!("{VARIABLE}{name}"), folder)))
                .output()
                .map_err(|cause| match cause.kind() {
                    ErrorKind::NotFound => "this is xacro, and the `xacro` program is not on the PATH; \
                        install it with `pip install xacro`, or source a ROS setup file"
                        .to_owned(),
                    _ => format!("the `xacro` program cannot be run: {cause}"),
                })?;
            if output.status.success() {
                return Ok(output);
            }
            let complaint = summary(&output.stderr);
            let wanted = complaint.split_once(VARIABLE).and_then(|(_, rest)| rest.split(['\'', '"']).next());
            match wanted
                .filter(|&name| !self.packages.contains_key(name) && self.packages.len() < MAX_PACKAGES)
            {
                Some(name) => {
                    let folder = kin::find_package(name, file.parent().unwrap_or(file), self.package_paths)?;
                    self.packages.insert(name.into(), path::absolute(folder)?);
                }
                None if complaint.contains("Undefined substitution argument") => {
                    return Err(
                        format!("xacro failed: {complaint}; give it in a robot file's `xacro_args`").into()
                    );
                }
                None => return Err(format!("xacro failed: {complaint}").into()),
            }
        }
    }
}

/// Whether a file declares an argument in a `xacro:arg`, or reads it as `$(arg NAME)` or `arg('NAME')`.
fn mentions_argument(text: &str, name: &str) -> bool {
    let is_mark = |letter: char| letter.is_whitespace() || "\"'(=/".contains(letter);
    let words = |after: &str, end: char| -> Vec<String> {
        let inside = after.split([end, '<']).next().unwrap_or_default();
        inside.split(is_mark).filter(|word| !word.is_empty()).map(String::from).collect()
    };
    let mut declarations = text.split(":arg").skip(1);
    let mut uses = text.split("$(arg").skip(1).chain(text.split("arg(").skip(1));
    declarations.any(|after| words(after, '>').windows(2).any(|pair| pair == ["name", name]))
        || uses.any(|after| words(after, ')') == [name])
}

/// `--deps` joins absolute paths with spaces, which they may hold too.
fn split_paths(listed: &str) -> impl Iterator<Item = PathBuf> {
    let words: Vec<_> = listed.trim().split(' ').collect();
    let paths: Vec<_> =
        words.chunk_by(|_, next| !Path::new(next).is_absolute()).map(|path| path.join(" ")).collect();
    paths.into_iter().filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The first lines of what the program said, as one.
fn summary(stderr: &[u8]) -> String {
    const MOST_LINES: usize = 12;
    let text = String::from_utf8_lossy(stderr);
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LINES).collect();
    lines.join("; ")
}

#[cfg(test)]
mod tests {
    use super::mentions_argument;

    #[test]
    fn only_a_declaration_or_a_use_mentions_an_argument() {
        let text = r#"<xacro:arg default="1" name = "length"/> <link name="len" a="$(arg speed)" b="${xacro.arg('mass')}"/>"#;
        let found =
            ["length", "speed", "mass", "len", "default", "link"].map(|name| mentions_argument(text, name));
        assert_eq!(found, [true, true, true, false, false, false]);
    }
}

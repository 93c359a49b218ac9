//! Bad text is refused with its place and its cause.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tasks::{Format, MAX_DEPTH, Record};

use crate::parse;
use crate::schema::{TOML, YAML, as_json};

/// Each case is tried as TOML, as JSON, and as that JSON read as YAML.
fn assert_refused(cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        let goal =
            if line.starts_with("goal") || line.starts_with("steps") { "" } else { "goal.joints = [0]" };
        let toml = format!("{goal}\n{line}");
        let json = as_json(&toml);
        for (format, text) in [(Format::Toml, &toml), (Format::Json, &json), (Format::Yaml, &json)] {
            let error = parse(format, text).expect_err(line).to_string();
            assert!(error.contains(expected), "{format:?} gives: {error}");
        }
    }
}

#[test]
fn unknown_keys_suggest_known_ones() {
    assert_refused(&[
        ("strat = [0]", "unknown key `strat`; did you mean `start`?"),
        ("Robot = 'a.toml'", "did you mean `robot`?"),
        (
            "robot = { model = 'a', limits.accel = 1 }",
            "robot.limits.accel: unknown key `accel`; did you mean `acceleration`?",
        ),
        (
            "scene.objects = [{ name = 'a', xyz = 1 }]",
            "scene.objects[0].xyz: unknown key `xyz`; expected one of `name`, `box`",
        ),
        ("seeding = 'mpi'", "did you mean `mppi`?"),
    ]);
}

#[test]
fn a_moveit_scene_within_a_task_is_sent_to_its_own_file() {
    assert_refused(&[("scene.world = {}", "MoveIt planning scene; put that in a file of its own")]);
}

#[test]
fn bad_starts_terms_and_steps_are_refused() {
    assert_refused(&[
        ("start.trajectory = 'a.json'", "needs `at`"),
        ("start = { trajectory = 'a.json', at = -1 }", "`at` must be 0 or more"),
        ("start = { trajectory = 'a.json', time = 1 }", "unknown key `time`"),
        ("start = { trajectory = 'a.json', at = 1 }\nstart_velocity = [0]", "leave out `start_velocity`"),
        ("speed_scale = 0", "speed_scale: expected a finite number above 0"),
        ("keep = { direction = [0, 0, 1] }", "`cone`"),
        ("touch = [['a']]", "not two names"),
        ("goal = 'halt'", "or \"stop\""),
        ("goal.all = [{ position = [0, 0, 0], cost = 1 }]", "go beside `all`"),
        ("steps = []", "`steps` is empty"),
        ("steps = [{}]", "steps[0]: give `goal`, `attach`"),
        ("steps = [{ dwell = 1 }]\ngoal = 'stop'", "give `goal` or `steps`, not both"),
        ("steps = [{ dwell = 1 }]\nduration = 1", "give it in a step"),
        ("steps = [{ attach = 'a', duration = 1 }]", "to wait, give `dwell`"),
        ("steps = [{ attach = { name = 'a' } }]", "steps[0].attach.name: unknown key"),
        ("steps = [{ attach = 'a', retreat = [0, 0, 1] }]", "no step with a `goal` follows"),
    ]);
}

#[test]
fn bad_goals_are_refused() {
    assert_refused(&[
        ("goal = []", "goal: the list is empty"),
        ("goal = {}", "give `joints`, `position` or `all`"),
        ("goal = { joints = [0], link = 'a' }", "give `joints` or `link`, not both"),
        ("goal.rpy = [0, 0, 0]", "needs `position`"),
        ("goal.position = [0, 0]", "goal.position: expected 3 numbers, found 2"),
        ("goal.position = [0, 0, 0, 1]", "goal.position: expected 3 numbers, found 4"),
        ("goal = { position = [0, 0, 0], quat_xyzw = [0, 0, 0, 0] }", "`quat_xyzw` has norm 0"),
        ("goal = { position = [0, 0, 0], quat_wxyz = [1, 0, 0, 1] }", "`quat_wxyz` has norm 1.41"),
        ("goal = { position = [0, 0, 0], rpy = [0, 0, 0], quat_wxyz = [1, 0, 0, 0] }", "not both"),
        ("goal = { position = [0, 0, 0], free_axis = [0, 0, 1] }", "needs an orientation"),
        ("goal = { position = [0, 0, 0], rpy = [0, 0, 0], free_axis = [0, 0, 0] }", "must not be zero"),
        (
            "goal = { position = [0, 0, 0], position_tolerance = 0 }",
            "goal.position_tolerance: expected a finite number above 0",
        ),
        ("goal.all = []", "`all` is empty"),
        ("goal.all = [{ joints = [0] }]", "takes poses"),
    ]);
}

#[test]
fn bad_robots_scenes_and_settings_are_refused() {
    assert_refused(&[
        ("robot = []", "from 1 to 64 robots"),
        ("robot = [{ model = 'a' }]", "needs a `name`"),
        ("robot = [{ model = 'a', name = 'x/y' }]", "has no `/`"),
        ("robot = [{ model = 'a', name = 'x' }, { model = 'b', name = 'x' }]", "robot `x` is named twice"),
        ("robot = { model = 'a', base.parent = 'b/c' }", "for the robots of a list"),
        ("robot = { model = 'a', xacro_args.b = [1] }", "robot.xacro_args.b: expected text"),
        ("request = 'a.yaml'", "give `goal` or `request`, not both"),
        ("scene.objects = [{ name = 'a', cloud.file = 'a.pcd' }]", "`radius`"),
        ("scene.objects = [{ name = 'a', mesh = { file = 'a.stl', scale = [1, 1] } }]", "expected 3 numbers"),
        ("robot = {}", "give `urdf`"),
        ("robot = { urdf = 'a', model = 'b' }", "not both"),
        ("robot = { model = 'a', joints = ['j'], group = 'g' }", "not both"),
        ("robot = { model = 'a', joints = ['j', 'j'] }", "joint `j` is named twice"),
        ("robot = { model = 'a', joints = ['j'], locked.j = 0 }", "both `joints` and `locked`"),
        ("robot = { model = 'a', ignore_pairs = [['a', 'b', 'c']] }", "not two names"),
        (
            "robot = { model = 'a', margin = -1 }",
            "robot.margin: expected a finite number that is not negative",
        ),
        ("robot = { model = 'a', limits.velocity = [1, 0] }", "robot.limits.velocity[1]: expected"),
        ("robot = { model = 'a', limits.jerk = true }", "`false` for none"),
        ("scene.objects = [{ name = 'a' }]", "give a shape"),
        ("scene.objects = [{ sphere = 1 }]", "`name`"),
        ("scene.objects = [{ name = 'a', sphere = 1, box = [1, 1, 1] }]", "not both"),
        ("scene.objects = [{ name = 'a', box = [1, -1, 1] }]", "scene.objects[0].box[1]: expected"),
        ("scene.objects = [{ name = 'a', cylinder = [1, 2] }]", "a table with `radius` and `length`"),
        (
            "scene.objects = [{ name = 'a', sphere = 1 }, { name = 'a', sphere = 2 }]",
            "object `a` is named twice",
        ),
        ("timeout = 1e300", "`timeout` must be"),
        ("solutions = 0", "`solutions` must be"),
        ("seed = -1", "seed: "),
        ("seed = 1.5", "expected a whole number"),
        ("start = ['1']", "start[0]: "),
    ]);
}

#[test]
fn each_formats_own_traps_are_refused() {
    for (format, text, expected) in [
        (Format::Toml, "goal.joints = [nan]", "found NaN"),
        (Format::Yaml, "goal: {joints: [.inf]}", "found inf"),
        (Format::Json, r#"{"goal": {"joints": [1e999]}}"#, "out of range"),
        (Format::Json, r#"{"goal": {"joints": {"a": 1, "a": 2}}}"#, "`a` is named twice"),
        (Format::Json, r#"{"seed": 1, "seed": 2}"#, "duplicate"),
        (Format::Json, r#"{"goal": {"joints": [0]}} {}"#, "trailing"),
        (Format::Json, "[]", "a batch is a .jsonl file"),
        (Format::Yaml, "goal: {joints: [!degrees 90]}", "degrees"),
        (Format::Yaml, "goal: {joints: [0]}\n---\ngoal: {joints: [1]}", "document"),
    ] {
        let error = parse(format, text).expect_err(text).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn errors_give_the_line() {
    for (format, text) in [
        (Format::Toml, "name = 'a'\n[goal]\njoint = [0]\n\n"),
        (Format::Toml, "name = 'a'\n[goal]\njoints = [0, 'x']\n\n"),
        (Format::Toml, "name = 'a'\n[goal]\njoints = = 1\n\n"),
        (Format::Yaml, "name: a\ngoal:\n  joint: [0]\nseed: 1\n"),
        (Format::Yaml, "name: a\ngoal:\n  joints: [.nan]\nseed: 1\n"),
        (Format::Toml, "name = 'a'\nseed = 1\n[[scene.objects]]\nname = 'shapeless'\n\n"),
        (Format::Toml, "[robot]\nurdf = 'a'\nlimits.jerk = [1, 0]\nbase = {}\n"),
        (Format::Yaml, "scene:\n  objects:\n    - name: shapeless\n      margin: 0\nseed: 1\n"),
        (Format::Yaml, "start:\n  - 0\n  - x\n  - 1\nseed: 1\n"),
        (Format::Json, "{\"start\": [\n0,\n\"x\",\n1]}"),
        (Format::Json, "{\n\"goal\": {\n\"joint\": [0]\n}\n}"),
    ] {
        assert_eq!(parse(format, text).unwrap_err().origin.line, Some(3), "{text}");
    }
}

#[test]
fn nesting_is_bounded() {
    let nested = |depth| {
        format!(
            r#"{{"goal": {}{{"position": [0, 0, 0]}}{}}}"#,
            r#"{"all": ["#.repeat(depth),
            "]}".repeat(depth)
        )
    };
    for format in [Format::Json, Format::Yaml] {
        assert!(parse(format, &nested(MAX_DEPTH / 2 - 2)).is_ok());
        assert!(parse(format, &nested(100_000)).is_err());
    }
    assert!(parse(Format::Toml, &format!("start = {}", "[".repeat(100_000))).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn damaged_text_is_read_or_refused_by_name(which in 0..3usize, edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let (format, text) = [(Format::Toml, TOML.into()), (Format::Yaml, YAML.into()), (Format::Json, as_json(TOML))][which].clone();
        let mut bytes = String::into_bytes(text);
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        match Record::new("damaged", format, bytes).parse() {
            Ok(task) => prop_assert!(task.solutions > 0),
            Err(error) => prop_assert!(error.to_string().starts_with("damaged") && !error.message.is_empty()),
        }
    }
}

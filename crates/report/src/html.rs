//! The page: its own files, Plotly's script, and the data.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyperframes::Pose;
use planner::Moment;
use serde_json::{Value, json};

use crate::world::World;
use crate::{Entry, task};

/// The samples that the motions of one page have together, about.
const SAMPLES: usize = 24_000;

const TEMPLATE: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/style.css");
/// They share one scope, and each needs only those before it.
const SCRIPTS: [&str; 14] = [
    include_str!("../page/data.js"),
    include_str!("../page/dom.js"),
    include_str!("../page/poses.js"),
    include_str!("../page/shapes.js"),
    include_str!("../page/shaders.js"),
    include_str!("../page/renderer.js"),
    include_str!("../page/framing.js"),
    include_str!("../page/camera.js"),
    include_str!("../page/view.js"),
    include_str!("../page/player.js"),
    include_str!("../page/charts.js"),
    include_str!("../page/plots.js"),
    include_str!("../page/panels.js"),
    include_str!("../page/main.js"),
];

/// Whether a file that begins with these bytes is a report. The first kilobyte is enough to tell.
pub fn is_report(start: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&start[..start.len().min(1024)]);
    head.contains(r#"<meta name="generator" content="Elbowroom">"#)
}

pub(crate) fn page(title: &str, entries: &[&Entry], batch: Option<Value>) -> String {
    let mut world = World::default();
    let tasks: Value =
        entries.iter().map(|entry| task::to_json(entry, SAMPLES / entries.len(), &mut world)).collect();
    let data = json!({ "title": title, "batch": batch, "tasks": tasks, "world": world.into_json() });
    // Users' text is nowhere else in the page. Without a `<`, it cannot end its element.
    let data = data.to_string().replace('<', "\\u003c");
    // Plotly's script is followed by MathJax, which is of no use here.
    let libraries = plotly::Plot::offline_js_sources();
    let plotly = libraries.split_inclusive("</script>").next().unwrap_or_default();
    let fill = |piece| match piece {
        "style" => STYLE.into(),
        "data" => data.clone(),
        "plotly" => plotly.into(),
        "scripts" => SCRIPTS.join("\n"),
        text => String::from(text),
    };
    TEMPLATE.split("@@").map(fill).collect()
}

/// The page reads this as a `Float32Array`.
pub(crate) fn floats(values: impl IntoIterator<Item = f64>) -> Value {
    let bytes: Vec<_> = values.into_iter().flat_map(|value| (value as f32).to_le_bytes()).collect();
    json!({ "f32": STANDARD.encode(bytes) })
}

/// The page reads this as a `Float64Array`. A recording's clock may be far from zero.
pub(crate) fn times(moments: &[Moment]) -> Value {
    let bytes: Vec<_> = moments.iter().flat_map(|moment| moment.time.to_le_bytes()).collect();
    json!({ "f64": STANDARD.encode(bytes) })
}

/// The page reads this as a `Uint32Array`.
pub(crate) fn indices(values: &[u32]) -> Value {
    let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    json!({ "u32": STANDARD.encode(bytes) })
}

/// The three turned axes, and then the origin.
pub(crate) fn pose_numbers(Pose { rotation, translation }: &Pose<f64>) -> Value {
    floats([rotation.x, rotation.y, rotation.z, *translation].into_iter().flat_map(|at| [at.x, at.y, at.z]))
}

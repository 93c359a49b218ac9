//! Plots, and one page of them that works offline.

use std::fmt::Display;

use planner::BSpline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::suites::taught::shares;

/// A figure, as Plotly takes it. A point that is NaN breaks a line.
#[derive(Serialize)]
pub struct Plot {
    data: Vec<Value>,
    layout: Value,
}

impl Plot {
    pub fn new(title: &str, x: &str, y: &str) -> Self {
        let titled = |text: &str| json!({ "title": { "text": text.replace('`', "") } });
        let mut layout = titled(title);
        (layout["xaxis"], layout["yaxis"]) = (titled(x), titled(y));
        layout["legend"] = json!({ "orientation": "h", "y": -0.2 });
        layout["margin"] = json!({ "t": 50, "r": 40 });
        layout["modebar"] = json!({ "orientation": "v" });
        Self { data: Vec::new(), layout }
    }

    /// A derivative of each joint, over time.
    pub fn joints(title: &str, motion: &BSpline, order: usize) -> Self {
        let quantity =
            ["position, in rad", "velocity, in rad/s", "acceleration, in rad/s²", "jerk, in rad/s³"];
        let mut plot = Self::new(title, "time, in s", quantity[order]);
        for joint in 0..motion.dimension() {
            let times = shares(301).map(|share| share * motion.duration());
            plot.line(
                &format!("joint {}", joint + 1),
                times.map(|time| [time, motion.evaluate(time, order)[joint]]),
            );
        }
        plot
    }

    pub fn log_x(mut self) -> Self {
        self.layout["xaxis"]["type"] = json!("log");
        self
    }

    pub fn log_y(mut self) -> Self {
        self.layout["yaxis"]["type"] = json!("log");
        self.layout["yaxis"]["exponentformat"] = json!("power");
        self
    }

    /// Gives both axes the same scale.
    pub fn square(mut self) -> Self {
        self.layout["yaxis"]["scaleanchor"] = json!("x");
        self
    }

    pub fn line(&mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) {
        self.scatter(name, points.into_iter().collect(), "lines", 0);
    }

    /// A line with a mark at each point.
    pub fn marked(&mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) {
        self.scatter(name, points.into_iter().collect(), "lines+markers", 7);
    }

    /// Values that each hold until the next point.
    pub fn stairs(&mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) {
        self.scatter(name, points.into_iter().collect(), "lines+markers", 3)["line"] =
            json!({ "shape": "hv" });
    }

    pub fn dots(&mut self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) {
        self.scatter(name, points.into_iter().collect(), "markers", 3);
    }

    pub fn bars(&mut self, name: &str, bars: impl IntoIterator<Item = (impl Display, f64)>) {
        let (x, y): (Vec<_>, Vec<_>) =
            bars.into_iter().map(|(label, value)| (label.to_string(), value)).unzip();
        self.layout["xaxis"]["type"] = json!("category");
        self.data.push(json!({ "type": "bar", "name": name.replace('`', ""), "x": x, "y": y }));
    }

    fn scatter(&mut self, name: &str, points: Vec<[f64; 2]>, mode: &str, size: u32) -> &mut Value {
        let (x, y): (Vec<_>, Vec<_>) = points.into_iter().map(|[x, y]| (x, y)).unzip();
        let name = name.replace('`', "");
        self.data.push_mut(json!({ "name": name, "x": x, "y": y, "mode": mode, "marker": { "size": size } }))
    }
}

/// The plots of each experiment, under its name.
pub fn page(sections: &[(&str, Vec<Plot>)]) -> String {
    // Plotly's script is followed by MathJax, which is of no use here.
    let libraries = plotly::Plot::offline_js_sources();
    let plotly = libraries.split_inclusive("</script>").next().unwrap_or_default();
    let sections = json!(sections).to_string().replace('<', "\\u003c");
    format!(include_str!("plots.html"), plotly = plotly, sections = sections)
}

//! The page in headless Chromium: `cargo test -p report -- --ignored`.

use super::chromium::Chromium;
use super::*;

/// The share of the 3-D view's pixels for which a condition on `r`, `g`, `b` and `a` holds.
fn share_of_view(browser: &mut Chromium, condition: &str) -> f64 {
    // A canvas keeps its pixels only until they are shown, so they are drawn anew.
    let script = format!(
        "(() => {{
            drawFrame(player.time);
            const {{ gl }} = view.renderer, {{ width, height }} = gl.canvas, pixels = new Uint8Array(4 * width * height);
            gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
            return rowsOf(pixels, 4).filter(([r, g, b, a]) => {condition}).length / (width * height);
        }})()"
    );
    browser.value(&script).as_f64().unwrap()
}

const RED: &str = "r > 140 && g < 75 && b < 75";
const BLUE: &str = "a > 0 && b > r + 45";
/// Whether the page's own kinematics put the tool's trace at a fixed point of the last body.
const TRACE_IS_ON_TOOL: &str = "(() => {
    const { times, position, traces, stages } = shown.clip;
    const offsets = [0, times.at(-1) / 2, times.at(-1)].map((time) => {
        const pose = bodyPoses(stageAt(shown.clip, time), rowAt(times, position, time)).at(-1);
        const away = plus(rowAt(times, traces[0].points, time), originOf(pose), -1);
        return [0, 1, 2].map((axis) => dot(axisOf(pose, axis), away));
    });
    return offsets.every((offset) => Math.hypot(...plus(offset, offsets[0], -1)) < 1e-4);
})()";

#[test]
#[ignore = "needs Chromium"]
fn pages_work_in_a_browser() {
    let mut browser = Chromium::start();
    for scenario in [
        a_plan_plays,
        a_fault_is_highlighted,
        a_late_motion_fills_the_scrubber,
        each_job_has_its_own_panel,
        a_robot_can_be_posed,
        names_stay_text,
    ] {
        scenario(&mut browser);
    }
}

fn a_plan_plays(browser: &mut Chromium) {
    browser.open(&example("panda").1.html());
    let titles =
        browser.value("[...document.querySelectorAll('#plots h2')].map((title) => title.firstChild.data)");
    assert_eq!(titles, json!(["Position", "Velocity", "Acceleration", "Jerk", "Torque", "Clearance"]));
    assert!(share_of_view(browser, "a == 255") > 0.1);
    assert!(share_of_view(browser, RED) < 0.001);
    browser.assert(TRACE_IS_ON_TOOL);

    browser.click("#scrubber");
    browser.assert("Math.abs(player.time / endOf(shown.clip) - 0.5) < 0.02 && view.poses[1][1] !== 0");
    // The cursor is in the middle of the area that Plotly gave the curves.
    browser.assert(
        "Math.abs(['.cursor', '.nsewdrag'].map((part) => document.querySelector(part).getBoundingClientRect())
            .map(({ x, width }) => x + width / 2).reduce((a, b) => a - b)) < 5",
    );
    browser.drag("#plots .plot", 60.0);
    browser.assert("plots.range[0] > 0 && plots.charts.every(({ plot }) => plot.layout.xaxis.range[0] === plots.range[0])");
    browser.assert("Math.abs(player.time - plots.range[0]) < 0.02");

    browser.drag("#canvas", 50.0);
    browser.assert("view.camera.azimuth < view.camera.home.azimuth");

    // Playing moves the clock, but neither uploads geometry nor makes Plotly draw.
    browser.value(
        "(window.work = 0, window.before = player.time, view.renderer.gl.bufferData = () => work++,
            plots.charts.forEach(({ plot }) => plot.on('plotly_afterplot', () => work++)))",
    );
    browser.click("#play");
    browser.assert("player.isPlaying");
    browser.value("new Promise((done) => (function wait() { player.time === before ? requestAnimationFrame(wait) : done() })())");
    browser.assert("work === 0");
}

fn a_fault_is_highlighted(browser: &mut Chromium) {
    browser.open(&failures::crash().html());
    browser
        .assert("player.time === shown.clip.marks[0].time && byId('caption').textContent.includes('shelf_')");
    assert!(share_of_view(browser, RED) > 0.001);
}

fn a_late_motion_fills_the_scrubber(browser: &mut Chromium) {
    browser.open(&failures::late().html());
    browser.click("#scrubber");
    browser.assert(
        "plots.range[1] - plots.range[0] === 1 && Math.abs(player.time - plots.range[0] - 0.5) < 0.02",
    );
}

fn each_job_has_its_own_panel(browser: &mut Chromium) {
    browser.open(&example("inspection").1.html());
    browser.click("#front .point:last-child");
    browser.assert("endOf(shown.clip) > endOf(shown.task.clips[shown.task.chosen]) && player.isPlaying");

    browser.open(&example("blade").1.html());
    browser.assert("byId('plots').textContent.includes('Path error') && document.querySelectorAll('#convergence .point').length > 4");

    browser.open(&example("wipe").1.html());
    browser.assert("view.dressed.ghost.length > 0 && plots.charts[0].plot.data.length === 2 + 2 * 7");
    browser.assert("byId('status').textContent === 'certified' && plots.charts.at(-1).plot.data[0].y.some((gap) => gap < 0)");
    browser.assert("(showClip(1), byId('status').textContent === 'not certified')");

    browser.open(&jobs::library().1.html());
    browser.click("#graph");
    browser.assert("view.dressed.lines.length === view.lines.length + 1 && byId('clips').textContent.includes('Frame 0')");

    browser.open(&sizes::crowded().html());
    browser.assert(
        "byId('notes').textContent.includes('in place of 1,000,000') && view.dressed.clouds[0].points.length === 600000",
    );
}

fn a_robot_can_be_posed(browser: &mut Chromium) {
    browser.open(&Entry::of_robot(shelf().robot().clone()).html());
    let covered = share_of_view(browser, BLUE);
    browser.click("#cover");
    assert!(covered > 0.02 && share_of_view(browser, BLUE) < covered / 10.0);
    browser.drag("#joints input", 20.0);
    browser.assert("Number(document.querySelector('#joints output').value) > 0.5");
}

fn names_stay_text(browser: &mut Chromium) {
    let is_text = format!(
        "!window.wasRun && !document.querySelector('img') && document.title.includes({0}) && document.querySelector('main').textContent.includes({0})",
        json!(MARKUP)
    );
    let folder = tempfile::tempdir().unwrap();
    let (urdf, name) = (folder.path().join("arm.urdf"), MARKUP.replace('<', "&lt;"));
    let text = format!(
        r#"<robot name="arm"><link name="base"/>
        <link name="{name}"><collision><origin xyz="0.3 0 0"/><geometry><sphere radius="0.05"/></geometry></collision></link>
        <joint name="{name}" type="revolute"><parent link="base"/><child link="{name}"/><axis xyz="0 0 1"/>
        <limit lower="-3" upper="3" velocity="2" effort="10"/></joint></robot>"#
    );
    std::fs::write(&urdf, text).unwrap();
    let task = json!({
        "name": MARKUP, "robot": { "urdf": urdf, "limits": { "acceleration": 5 } }, "start": [0], "goal": { "joints": [1] },
        "scene": { "objects": [{ "name": format!("<i>{MARKUP}"), "sphere": 0.05, "position": [0.45, 0, 0] }] },
    });
    browser.open(&answer(Job::Plan, &record(&task)).1.html());
    browser.assert(&is_text);
    browser.assert("plots.charts.at(-1).readout.textContent.includes('<i></script>')");

    browser.open(&sizes::batch(6).html());
    browser.assert(&is_text);
    browser.click("#batch tbody tr:last-child");
    browser
        .assert("byId('title').textContent === 'task 4' && !byId('plots').hidden && byId('reason').hidden");
}

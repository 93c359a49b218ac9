// Chooses the task and the clip, and ties the page's parts to the player's clock.

/** What is shown. `pair` is the names that are highlighted. */
const shown = { task: null, clip: null, pair: null, ringMember: null, updateJoints: null };

const FAULT_COLOURS = PAINT.fault.map((colour) => `color(srgb ${colour.slice(0, 3).join(" ")})`);
const VIEW_OPTIONS = ["see-through", "cover", "frames", "graph"];

const redraw = () => player.redraw();
const player = new Player(drawFrame);
const view = new View(byId("canvas"), redraw);
const plots = new Plots((time) => (time === undefined ? redraw() : player.seek(time)));
const markTask = showBatch(report.batch, showTask);

function drawFrame(time) {
  const { clip, pair } = shown;
  const [seeThrough, cover, frames, graph] = VIEW_OPTIONS.map((id) => byId(id).checked);
  const options = { pair, seeThrough, cover, frames, graph };
  view.draw(time, rowAt(clip.times, clip.position, time), options);
  plots.draw(time);
  shown.updateJoints(time);
}

function highlight(pair) {
  shown.pair = pair;
  const names = pair?.flatMap((name, index) => [index ? " and " : "", element("span", {}, swatch(FAULT_COLOURS[index]), name)]);
  const label = !moves(shown.clip) && shown.task.reason ? [shown.clip.label, names ? ": " : ""] : [];
  fill("caption", ...label, ...(names ?? []));
  redraw();
}

function goTo(mark) {
  if (mark.time !== null) player.seek(mark.time);
  highlight(mark.pair);
}

function showClip(index) {
  const { task } = shown;
  const clip = (shown.clip = task.clips[index]);
  byId("clips").value = index;
  showHeading(task, clip);
  showMarks(task, clip, goTo);
  shown.updateJoints = showJoints(task, clip, redraw);
  shown.ringMember(index);
  player.load(clip);
  view.show(task, clip);
  plots.show(task, clip);
  const faults = clip.marks.filter(({ isFault }) => isFault);
  const fault = faults.find(({ pair }) => pair) ?? faults[0];
  highlight(null);
  if (fault) goTo(fault);
  else player.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}

function showTask(index) {
  const task = (shown.task = report.tasks[index]);
  markTask(index);
  showHeading(task);
  showNotes(task);
  byId("viewer").hidden = task.clips.length === 0;
  if (task.clips.length === 0) return;
  fill("clips", ...task.clips.map(({ label }, value) => element("option", { value }, label)));
  byId("clips").hidden = task.clips.length === 1;
  const offered = [!task.cover, task.cover, task.library, task.library];
  VIEW_OPTIONS.forEach((id, at) => (byId(id).parentElement.hidden = !offered[at]));
  showCover(task, (name) => highlight([name]));
  showConvergence(task);
  shown.ringMember = showFront(task, (member) => {
    showClip(member);
    player.play(true);
  });
  showClip(task.chosen);
}

document.title = `${report.title} · Elbowroom`;
byId("clips").onchange = (event) => showClip(Number(event.target.value));
VIEW_OPTIONS.forEach((id) => (byId(id).onchange = redraw));
byId("reset-view").onclick = () => view.camera.reset();
if (report.tasks.length > 0) {
  showTask(0);
} else {
  showHeading({ label: report.title, facts: [] });
  byId("viewer").hidden = true;
}

// The heading, the tables and the notes.

function badge({ status, wording }) {
  return element("span", { className: `badge ${status}` }, wording);
}

function showHeading(task, clip) {
  byId("title").textContent = task.label;
  // A certified task may show another motion beside its result.
  const verdict = clip?.isTimed && !clip.isCertified ? { status: "unproven", wording: "not certified" } : task;
  fill("status", ...(verdict.wording ? [badge(verdict)] : []));
  fill("reason", ...(task.reason ? [prose(task.reason)] : []));
  const tile = ({ label, value, detail, share }) => {
    const meter = share === null ? "" : element("i", { className: "meter", style: `--share: ${100 * share}%` });
    const parts = [element("span", {}, label), element("b", {}, value, meter), element("span", { title: detail }, detail)];
    return element("div", { className: "fact" }, ...parts);
  };
  fill("facts", ...[...(clip?.facts ?? []), ...task.facts].map(tile));
}

function showNotes(task) {
  const { meshes, clouds } = report.world;
  const thinned = (items, shown, what) => {
    const [drawn, whole] = [shown, (item) => item.whole].map((count) => items.reduce((sum, item) => sum + count(item), 0));
    const [some, all] = [drawn, whole].map((count) => count.toLocaleString("en"));
    return drawn < whole ? [`the view draws ${some} ${what} in place of ${all}; every figure is of the full geometry`] : [];
  };
  const notes = [
    ...task.notes,
    ...(report.world.parts.some(({ role }) => role === "stick") ? ["an arm with no solids is drawn as sticks, and is not checked for collisions"] : []),
    ...thinned(meshes, ({ triangles }) => triangles.length / 3, "triangles"),
    ...thinned(clouds, ({ points }) => points.length / 3, "points"),
  ];
  const list = element("ul", {}, ...notes.map((note) => element("li", {}, prose(note))));
  fill("notes", ...(notes.length ? [element("h2", {}, "Notes"), list] : []));
}

/** Returns a function that marks the task which is shown. */
function showBatch(batch, onChoose) {
  if (!batch) return () => {};
  const [ok, failed, invalid] = batch.counts;
  const rows = batch.rows.map((row) => {
    const figures = row.reason ? [prose(row.reason)] : [row.duration, row.clearance, row.solveTime];
    const made = tableRow([row.label, badge(row), ...figures], row.task === undefined ? null : () => onChoose(row.task));
    if (row.reason) made.lastChild.colSpan = 3;
    return made;
  });
  const total = ok + failed + invalid;
  const listed = rows.length < total ? ` · ${rows.length} are listed` : "";
  const summary = `${ok} ok, ${failed} failed, ${invalid} invalid${listed}${report.tasks.length ? " · click a blue one to see it" : ""}`;
  const headings = ["Task", "Result", "Duration", "Clearance", "Computed in"];
  fill("batch", element("h2", {}, `${total} ${total === 1 ? "task" : "tasks"} `, faint(summary)), scrolling(table(headings, rows)));
  byId("batch").classList.toggle("alone", report.tasks.length === 0);
  return (task) => markCurrent(rows, rows[batch.rows.findIndex((row) => row.task === task)]);
}

/** A program's steps, or a check's faults. */
function showMarks(task, clip, onChoose) {
  if (task.reason || clip.marks.length === 0) return fill("marks");
  const areFaults = clip.marks[0].isFault;
  const rows = clip.marks.map((mark, index) => {
    const when = mark.time === null ? "" : clip.isTimed ? `${mark.time.toFixed(3)} s` : mark.time.toFixed(2);
    return tableRow([when, prose(mark.text)], () => {
      markCurrent(rows, rows[index]);
      onChoose(mark);
    });
  });
  const heading = element("h2", {}, areFaults ? "Faults " : "Steps ", faint("click one to go there"));
  fill("marks", heading, scrolling(table(areFaults ? ["At", "Fault"] : ["Done at", "Step"], rows)));
}

/** The joints' values. A robot on its own has sliders, which change `clip`. Returns a function that updates them. */
function showJoints(task, clip, onChange) {
  const keys = task.cover ? ["position"] : quantitiesOf(clip);
  const outputs = task.joints.map(() => keys.map(() => element("output", {})));
  const range = (joint) => {
    const [low, high] = boundsOf(clip, "position", joint);
    const text = `${low?.toFixed(3) ?? "−∞"} to ${high?.toFixed(3) ?? "∞"}`;
    if (!task.cover) return [text];
    const oninput = (event) => {
      clip.position[joint] = event.target.valueAsNumber;
      onChange();
    };
    const [min, max] = [low ?? Math.min(0, high) - Math.PI, high ?? Math.max(0, low) + Math.PI];
    const ariaLabel = task.joints[joint].name;
    return [text, element("input", { type: "range", step: "any", min, max, value: clip.position[joint], oninput, ariaLabel })];
  };
  const rows = task.joints.map(({ name }, joint) =>
    tableRow([element("span", {}, swatch(jointColour(joint)), name), ...outputs[joint], ...(moves(clip) ? [] : range(joint))]));
  const headings = keys.map((key) => `${QUANTITIES[key].title}, ${unitOf(key, task.joints)}`);
  const more = moves(clip) ? [] : task.cover ? ["Range", "Move it"] : ["Range"];
  fill("joints", ...(rows.length ? [table(["Joint", ...headings, ...more], rows)] : []));
  return (time) =>
    keys.forEach((key, column) => {
      const values = rowAt(clip.times, clip[key], time);
      outputs.forEach((row, joint) => {
        const [value, [low, high]] = [values[joint], boundsOf(clip, key, joint)];
        // The samples have seven digits, so one that is on its limit may round to just beyond it.
        const rounding = 1e-6 * Math.abs(value);
        row[column].value = value.toFixed(3).replace(/^-(0\.0+)$/, "$1");
        row[column].className = value + rounding < (low ?? -Infinity) || value - rounding > (high ?? Infinity) ? "beyond" : "";
      });
    });
}

/** Each link's share of the sphere cover. */
function showCover({ cover }, onChoose) {
  if (!cover) return fill("table");
  const rows = cover.map(({ name, spheres, excess }, index) =>
    tableRow([name, `${spheres.length / 4}`, `${(1000 * excess).toFixed(1)} mm`], () => {
      markCurrent(rows, rows[index]);
      onChoose(name);
    }));
  fill("table", element("h2", {}, "Sphere cover ", faint("click a link to find it")), scrolling(table(["Link", "Spheres", "They stick out by about"], rows)));
}

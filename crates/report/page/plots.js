// The plots against time. Their cursors are plain elements, so playing never makes Plotly draw.

const DOTTED = { dash: "dot", width: 1 };

class Plots {
  constructor(onSeek) {
    Object.assign(this, { onSeek, charts: [] });
    byId("units").onchange = () => this.show(this.task, this.clip);
  }

  show(task, clip) {
    if (task !== this.task) this.only = null;
    const versus = task.clips[clip.versus];
    const span = [startOf(clip), Math.max(endOf(clip), endOf(versus ?? clip))];
    Object.assign(this, { task, clip, versus, span, charts: [], range: span });
    clearCharts(byId("time-plots"));
    byId("plots").hidden = !moves(clip);
    if (!moves(clip)) return;
    this.showLegend();
    clip.errors.forEach((error) => this.addError(error));
    quantitiesOf(clip).forEach((key) => this.addJoints(key));
    if (clip.gaps) this.addClearance();
    this.onSeek();
  }

  showLegend() {
    const button = ({ name }, joint) => {
      const onclick = () => {
        this.only = this.only === joint ? null : joint;
        this.show(this.task, this.clip);
      };
      const className = (this.only ?? joint) === joint ? "" : "muted";
      return element("button", { onclick, className, title: "Show this joint alone, or all" }, swatch(jointColour(joint)), name);
    };
    const { versus } = this;
    fill("legend", ...this.task.joints.map(button), ...(versus ? [element("small", {}, faint(`Dotted · ${versus.label}`))] : []));
  }

  /** `describe` gives the readout at a time. */
  add(title, unit, traces, yaxis, describe) {
    const xaxis = { range: [...this.range], ticksuffix: this.clip.isTimed ? " s" : "", nticks: startOf(this.clip) < 100 ? 7 : 3, zeroline: false };
    const { chart, plot, heading } = addChart(byId("time-plots"), title, unit, traces, { xaxis, yaxis: { fixedrange: true, ...yaxis } });
    const readout = element("div", { className: "readout" });
    const made = { plot, readout, describe, cursor: element("div", { className: "cursor" }), width: 0 };
    chart.append(made.cursor, readout);
    this.charts.push(made);
    new ResizeObserver(() => {
      made.width = plot.clientWidth - MARGIN.l - MARGIN.r;
      this.onSeek();
    }).observe(plot);
    plot.onpointerdown = (event) => {
      const share = (event.clientX - plot.getBoundingClientRect().left - MARGIN.l) / made.width;
      this.onSeek(this.range[0] + share * (this.range[1] - this.range[0]));
    };
    plot.on("plotly_relayout", () => this.zoom(plot.layout.xaxis.range));
    return heading;
  }

  zoom(range) {
    if (range.every((end, index) => end === this.range[index])) return;
    this.range = [...range];
    this.charts.forEach(({ plot }) => Plotly.relayout(plot, { "xaxis.range": [...range] }));
    this.onSeek();
  }

  /** As shares of their limits, all joints have the same two lines to stay between. */
  addJoints(key) {
    const { task, clip, versus, span, only } = this;
    const joints = task.joints.map((_, joint) => joint).filter((joint) => (only ?? joint) === joint);
    const bounds = (joint) => boundsOf(clip, key, joint);
    const asShares = !byId("units").checked && joints.map(bounds).every(([low, high]) => low !== null && high !== null && low < high);
    const curveOf = (source, line) => (joint) => {
      const [low, high] = bounds(joint);
      const values = columnOf(source.times, source[key], joint);
      return curve(source.times, asShares ? values.map((value) => (100 * (2 * value - low - high)) / (high - low)) : values, jointColour(joint), line);
    };
    const limitsOf = (joint) => bounds(joint).filter((level) => level !== null).map((level) => limitLine(span, level, jointColour(joint)));
    const traces = [
      ...(asShares ? [-100, 100].map((level) => limitLine(span, level)) : joints.flatMap(limitsOf)),
      ...(versus?.[key] ? joints.map(curveOf(versus, DOTTED)) : []),
      ...joints.map(curveOf(clip)),
    ];
    const unit = asShares ? `% of ${key === "position" ? "range, from its middle" : "limit"}` : unitOf(key, joints.map((joint) => task.joints[joint]));
    this.add(QUANTITIES[key].title, unit, traces);
  }

  addError({ title, unit, tolerance, values }) {
    const { times } = this.clip;
    const describe = (time) => {
      const [error] = rowAt(times, values, time);
      return isNaN(error) ? "" : `${error.toFixed(3)} ${unit}`;
    };
    this.add(title, unit, [limitLine(this.span, tolerance), curve(times, values, "#1c2430")], { range: [0, 1.2 * tolerance] }, describe);
  }

  addClearance() {
    const { times, horizon, pairs, scene, links } = this.clip.gaps;
    const millimetres = (values) => values.map((value) => 1000 * value);
    const kinds = [[scene, "#1c2430", "scene"], [links, "#a3adba", "links"]].filter(([{ distance }]) => !distance.every(isNaN));
    const traces = kinds.flatMap(([{ distance, margin }, colour]) => [
      curve(times, millimetres(margin), LIMIT_COLOUR, { width: 1, dash: "4px,3px", shape: "hv" }),
      curve(times, millimetres(distance), colour),
    ]);
    const other = this.versus?.gaps;
    if (other) traces.unshift(curve(other.times, millimetres(other.scene.distance), "#1c2430", DOTTED));
    const describe = (time) => {
      const at = sampleAt(times, time);
      const room = ({ distance, margin }) => distance[at] - margin[at];
      const [nearest] = [scene, links].filter((kind) => !isNaN(room(kind))).sort((a, b) => room(a) - room(b));
      return nearest ? `${(1000 * nearest.distance[at]).toFixed(1)} mm, ${pairs[nearest.pair[at]].join(" to ")}` : `over ${1000 * horizon} mm`;
    };
    const levels = traces.flatMap(({ y }) => y).filter((level) => !isNaN(level));
    const [low, high] = [Math.min(0, ...levels), levels.length ? Math.max(1, ...levels) : 1000 * horizon];
    const heading = this.add("Clearance", "mm", traces, { range: [low - 0.04 * (high - low), high + 0.15 * (high - low)] }, describe);
    heading.append(...kinds.map(([, colour, name]) => keyOf(colour, name)));
  }

  draw(time) {
    const share = (time - this.range[0]) / (this.range[1] - this.range[0]);
    for (const { cursor, width, readout, describe } of this.charts) {
      cursor.style.transform = `translateX(${MARGIN.l + share * width}px)`;
      cursor.style.opacity = share >= 0 && share <= 1 ? 0.6 : 0;
      if (describe) readout.textContent = describe(time);
    }
  }
}

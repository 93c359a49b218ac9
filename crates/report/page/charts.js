// Plotly's charts, in one style. It reads markup in labels, so it is given numbers and our own words only.

const MARGIN = { l: 44, r: 8, t: 4, b: 22 };
/** In pixels. */
const CLICK_REACH = 24;
const [INK, LIMIT_COLOUR] = ["#66717f", "#c9282d"];

/** Adds a titled chart, which follows the size of its element. */
function addChart(parent, title, unit, traces, { xaxis, yaxis, ...layout } = {}) {
  const plot = element("div", { className: "plot" });
  const heading = element("h2", {}, title, " ", faint(unit));
  const chart = element("div", { className: "chart" }, heading, plot);
  parent.append(chart);
  const axis = { gridcolor: "#edf0f4", zerolinecolor: "#d5dae2", automargin: false };
  const font = { family: getComputedStyle(parent).fontFamily, size: 10, color: INK };
  Plotly.newPlot(
    plot,
    traces,
    { margin: MARGIN, font, showlegend: false, hovermode: false, xaxis: { ...axis, ...xaxis }, yaxis: { ...axis, ...yaxis }, ...layout },
    { displayModeBar: false, showTips: false, doubleClick: "reset" },
  );
  const size = () => `${plot.clientWidth} ${plot.clientHeight}`;
  let drawn = size();
  new ResizeObserver(() => {
    if (plot.clientWidth > 0 && size() !== drawn) Plotly.Plots.resize(plot);
    drawn = size();
  }).observe(plot);
  return { chart, plot, heading };
}

function clearCharts(parent) {
  parent.querySelectorAll(".plot").forEach((plot) => Plotly.purge(plot));
  parent.replaceChildren();
}

const keyOf = (colour, text) => element("small", { className: "faint key" }, swatch(colour), text);
const curve = (x, y, color, line) => ({ x: [...x], y: [...y], mode: "lines", line: { color, width: 1.5, ...line } });
const limitLine = (span, level, colour = LIMIT_COLOUR) => curve(span, [level, level], colour, { width: 1, dash: "4px,3px" });

/** How `follow` came to its result. */
function showConvergence({ convergence = [] }) {
  const parent = byId("convergence");
  clearCharts(parent);
  parent.hidden = convergence.length === 0;
  if (parent.hidden) return;
  const colours = { guess: INK, diffusion: jointColour(1), SQP: jointColour(0) };
  const history = (value) => [{
    y: convergence.map(value),
    text: convergence.map(({ source }) => source),
    hovertemplate: "%{text}: %{y:.4g}<extra></extra>",
    mode: "lines+markers",
    line: { color: jointColour(0), width: 1.5 },
    marker: { size: 6, color: convergence.map(({ source }) => colours[source]) },
  }];
  const layout = { hovermode: "closest", xaxis: { range: [-0.5, convergence.length - 0.5] } };
  const { heading } = addChart(parent, "Objective", "by step", history(({ objective }) => objective), layout);
  for (const source of new Set(convergence.map(({ source }) => source))) heading.append(keyOf(colours[source], source));
  const violations = history(({ violation }) => (violation === null ? null : 100 * violation));
  addChart(parent, "Violation", "% of a tolerance or limit, by step", violations, layout);
}

function distanceTo(target, { clientX, clientY }) {
  const { x, y, width, height } = target.getBoundingClientRect();
  return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
}

/** A Pareto front, as each other objective against duration. Returns a function that rings the member shown. */
function showFront({ front, chosen }, onChoose) {
  const parent = byId("front");
  clearCharts(parent);
  parent.hidden = !front;
  if (!front) return () => {};
  const objectives = [["energy", "Energy", "∫Στ²dt", "linear"], ["jerk", "Jerk", "∫Σj²dt", "log"]].filter(([key]) => front[0][key] !== null);
  const words = (member) =>
    [`${member.duration.toFixed(3)} s`, ...objectives.map(([key]) => `${key} ${member[key].toPrecision(4)}`)].join("<br>");
  const x = front.map(({ duration }) => duration);
  const rings = objectives.map(([key, title, unit, type]) => {
    const y = front.map((member) => member[key]);
    const single = (marker) => ({ x: [x[chosen]], y: [y[chosen]], mode: "markers", hoverinfo: "skip", marker });
    const traces = [
      { x, y, mode: "markers", text: front.map(words), hoverinfo: "text", marker: { size: 6, opacity: 0.7, color: jointColour(0) } },
      single({ size: 10, color: jointColour(1) }),
      single({ symbol: "circle-open", size: 17, color: "#1c2430", line: { width: 2 } }),
    ];
    const yaxis = { type, ...(type === "log" && { dtick: Math.max(...y) > 100 * Math.min(...y) ? 1 : "D2" }) };
    const layout = { hovermode: "closest", dragmode: false, xaxis: { ticksuffix: " s" }, yaxis };
    const { plot } = addChart(parent, title, `${unit}, against duration`, traces, layout);
    // Plotly's own click is lost unless the pointer has first rested on a point.
    plot.onclick = (event) => {
      const distances = [...plot.querySelector(".points").children].map((point) => distanceTo(point, event));
      const least = Math.min(...distances);
      if (least < CLICK_REACH) onChoose(distances.indexOf(least));
    };
    return (index) => Plotly.restyle(plot, { x: [[x[index]]], y: [[y[index]]] }, 2);
  });
  parent.prepend(element("h2", { className: "wide" }, "The front ", faint("click a member to play it"), keyOf(jointColour(1), "chosen")));
  return (index) => rings.forEach((ring) => ring(index));
}

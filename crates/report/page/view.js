// The 3-D view: what is drawn, and in which colours.

const PAINT = {
  robots: [[0.97, 0.97, 0.98, 1], [0.74, 0.84, 0.97, 1], [0.86, 0.8, 0.96, 1]],
  /** Every other body is darkened by this, so that the joints can be told. */
  alternate: [0.66, 0.7, 0.76, 1],
  held: [1, 0.74, 0.2, 1],
  /** Objects that are large, and small, beside the motion. */
  objects: [[0.78, 0.83, 0.9, 1], [0.45, 0.74, 0.7, 1]],
  cloud: [0.42, 0.66, 0.72, 1],
  fault: [[1, 0.22, 0.2, 1], [1, 0.55, 0.15, 0.7]],
  cover: [0.15, 0.5, 1, 0.22],
  ghost: [0.55, 0.42, 0.9, 0.25],
  trace: [0.96, 0.42, 0.05, 1],
  otherTrace: [0.5, 0.36, 0.85, 0.9],
  path: [0.05, 0.6, 0.35, 1],
  route: [0.12, 0.38, 0.84, 0.9],
  graph: [0.2, 0.3, 0.5, 0.14],
  frame: [0.75, 0.2, 0.55, 1],
  floor: [0.45, 0.52, 0.62, 0.22],
  axes: [[0.88, 0.2, 0.2, 1], [0.1, 0.66, 0.3, 1], [0.12, 0.38, 0.92, 1]],
};
const SEE_THROUGH = 0.3;

/** Gathers solids, each with a body and a colour, into the renderer's batches. */
function batchesOf(solids) {
  const batches = new Map();
  for (const { body, shape, pose, half, stretch, colour } of solids) {
    const key = `${body} ${shape}`;
    if (!batches.has(key)) batches.set(key, { body, shape: UNIT_SHAPES[shape] ?? report.world.meshes[shape], copies: [] });
    batches.get(key).copies.push(...pose, ...half, stretch, ...colour);
  }
  return [...batches.values()].map((batch) => ({ ...batch, copies: new Float32Array(batch.copies) }));
}

const painted = (part, colour) => part.solids.map((solid) => ({ ...solid, body: part.body, colour }));
const coverSphere = (body, [x, y, z, radius]) =>
  ({ body, shape: "ball", pose: shifted([x, y, z]), half: Array(3).fill(ENCLOSING * radius), stretch: 0, colour: PAINT.cover });
const dotsAt = (points, radius, colour) => ({ points, pose: IDENTITY, radius, colour });
const pairs = (points, width, colour) => ({ body: 0, points, arePairs: true, width, colour });
const segments = (ends, width, colour) => pairs(new Float32Array(ends.flat()), width, colour);

function floorOf({ centre, radius, bottom }) {
  const step = 10 ** Math.round(Math.log10(radius / 5));
  const count = Math.ceil((1.5 * radius) / step);
  const at = (x, y) => [x, y].map((index, axis) => step * (Math.round(centre[axis] / step) + index)).concat(bottom);
  const lines = Array.from({ length: 2 * count + 1 }, (_, index) => index - count);
  return [segments(lines.flatMap((line) => [at(line, -count), at(line, count), at(-count, line), at(count, line)]), 1, PAINT.floor)];
}

class View {
  constructor(canvas, onChange) {
    const gl = canvas.getContext("webgl2");
    if (!gl) byId("hint").textContent = "The 3-D view needs WebGL 2, which this browser does not offer.";
    Object.assign(this, { canvas, renderer: gl && new Renderer(gl), camera: new Camera(canvas, onChange) });
    new ResizeObserver(onChange).observe(canvas);
  }

  /** The camera stays where it is among the clips of one task. */
  show(task, clip) {
    if (task !== this.task) {
      this.camera.frame(homeOf(task, clip));
      byId("see-through").checked = task.status !== "ok" || this.camera.home.isBlocked;
    }
    const { home } = this.camera;
    const versus = task.clips[clip.versus];
    const oriented = task.goals.filter(({ isOriented }) => isOriented);
    const size = home.radius * (task.goals.length > 8 ? 0.025 : 0.08);
    const arrows = (axis) => oriented.flatMap(({ pose }) => [originOf(pose), plus(originOf(pose), axisOf(pose, axis), size)]);
    const lines = [
      ...(task.library ? task.clips : []).flatMap(({ traces }) => traces.map((trace) => ({ ...trace, width: 2, colour: PAINT.route }))),
      ...(task.path ? [{ ...task.path, width: 5, colour: PAINT.path }] : []),
      ...(versus?.traces ?? []).map((trace) => ({ ...trace, width: 2, colour: PAINT.otherTrace })),
      ...clip.traces.map((trace) => ({ ...trace, width: 2.5, colour: PAINT.trace })),
      ...PAINT.axes.map((colour, axis) => segments(arrows(axis), task.goals.length > 8 ? 1.2 : 2.5, colour)),
    ];
    const chosen = task.clips[task.chosen];
    const waypoints = [...(task.waypointTimes ?? [])].flatMap((time) => chosen.traces.map(({ points }) => rowAt(chosen.times, points, time)));
    const targets = dotsAt(new Float32Array([...task.goals.map(({ pose }) => originOf(pose)), ...waypoints].flat()), 0.18 * size, PAINT.path);
    Object.assign(this, { task, clip, versus, lines, targets, floor: floorOf(home), dressed: null });
  }

  /** The batches of a stage. They are kept until it or the options change. */
  dress(stage, options) {
    const { pair, seeThrough, cover, frames, graph } = options;
    const key = JSON.stringify(options);
    if (this.dressed?.stage === stage && this.dressed.key === key) return this.dressed;
    const isSmall = (solid) => solid.shape in UNIT_SHAPES && sizeOf(solid) < 0.2 * this.camera.home.radius;
    const colourOf = ({ name, role, robot, body, solids: [solid] }) => {
      if (pair?.[0] === name && role !== "object") return PAINT.fault[0];
      if (pair?.[1] === name) return PAINT.fault[1];
      if (role === "object") return PAINT.objects[Number(isSmall(solid))].with(3, seeThrough ? SEE_THROUGH : 1);
      if (role === "held") return PAINT.held;
      return PAINT.robots[robot % PAINT.robots.length].map((part, at) => (body % 2 ? part : part * PAINT.alternate[at]));
    };
    const all = partsOf(stage).flatMap((part) => painted(part, colourOf(part)));
    const solids = all.filter(({ cloud }) => cloud === undefined);
    const spheres = (cover ? this.task.cover ?? [] : []).flatMap(({ body, spheres }) => rowsOf(spheres, 4).map((row) => coverSphere(body, row)));
    const ghost = partsOf(stage).filter(({ body }) => this.versus && body > 0).flatMap((part) => painted(part, PAINT.ghost));
    const cloudOf = ({ cloud, pose, colour }) =>
      ({ ...report.world.clouds[cloud], pose, colour: colour === PAINT.fault[1] ? colour.with(3, 1) : PAINT.cloud });
    const { library } = this.task;
    const dots = library && frames ? [dotsAt(library.centres, 0.007 * this.camera.home.radius, PAINT.frame)] : [];
    return (this.dressed = {
      stage,
      key,
      opaque: batchesOf(solids.filter(({ colour }) => colour[3] === 1)),
      // Each layer hides those after it, so the ones that matter more come first.
      layers: [spheres, ...[PAINT.fault[1][3], SEE_THROUGH].map((alpha) => solids.filter(({ colour }) => colour[3] === alpha))].map(batchesOf),
      ghost: batchesOf(ghost),
      clouds: all.filter(({ cloud }) => cloud !== undefined).map(cloudOf).concat(this.targets, dots),
      lines: [
        ...(library && graph ? [pairs(library.edges, 1, PAINT.graph)] : []),
        ...(library && frames ? [pairs(library.normals, 1, PAINT.frame)] : []),
        ...this.lines,
      ],
    });
  }

  draw(time, joints, options) {
    const { canvas, versus, floor } = this;
    const stage = stageAt(this.clip, time);
    const poses = (this.poses = bodyPoses(stage, joints));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) => Math.round(length * devicePixelRatio));
    if (!this.renderer || width * height === 0) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const { opaque, layers, ghost, clouds, lines } = this.dress(stage, options);
    const translucent = layers.map((batches) => ({ batches, poses }));
    if (versus) translucent.unshift({ batches: ghost, poses: bodyPoses(stage, rowAt(versus.times, versus.position, time)) });
    this.renderer.draw(this.camera.lens(), { opaque: { batches: opaque, poses }, translucent, clouds, floor, lines });
  }
}

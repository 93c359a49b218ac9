// Where the camera begins: all of the motion is in sight, from a side that the scene does not block.

const ELEVATION = 0.42;
/** The bearing from the robot's base to its tip, plus this, looks over its shoulder. */
const SHOULDER = -2.2;
/** Only this many objects, the largest, are asked whether they block the view. */
const MOST_BLOCKERS = 200;

/** Points of the robot throughout a clip, and what it is to reach. The last is at its tip. */
function pointsOfInterest(task, clip) {
  const points = task.goals.map(({ pose }) => originOf(pose));
  if (task.path?.body === 0) points.push(...rowsOf(task.path.points, 3).filter((_, index) => index % 16 === 0));
  if (task.library) points.push(...rowsOf(task.library.centres, 3).slice(0, 200));
  for (let step = moves(clip) ? 0 : 16; step <= 16; step++) {
    const time = timeAt(clip, step / 16);
    const stage = stageAt(clip, time);
    const poses = bodyPoses(stage, rowAt(clip.times, clip.position, time));
    for (const { role, body, solids } of partsOf(stage)) {
      if (role !== "object") solids.slice(0, 8).forEach(({ pose }) => points.push(place(poses[body], originOf(pose))));
    }
    for (const { body, spheres } of task.cover ?? []) rowsOf(spheres, 4).forEach((centre) => points.push(place(poses[body], centre)));
    for (const trace of clip.traces) points.push(place(poses[trace.body], rowAt(clip.times, trace.points, time)));
    points.push(...poses.slice(Math.min(1, poses.length - 1)).map(originOf));
  }
  // A motion that is checked may hold any numbers.
  const finite = points.filter((point) => point.every(Number.isFinite));
  return finite.length > 0 ? finite : [[0, 0, 0]];
}

/** Whether a ray meets the box around a primitive. */
function meets({ pose, half, stretch }, from, direction) {
  let [enter, leave] = [0, Infinity];
  for (const index of [0, 1, 2]) {
    const axis = axisOf(pose, index);
    const [at, rate] = [dot(axis, plus(from, originOf(pose), -1)), dot(axis, direction)];
    const reach = half[index] + (index === 2 ? stretch : 0);
    const ends = [(-reach - at) / rate, (reach - at) / rate];
    [enter, leave] = [Math.max(enter, Math.min(...ends)), Math.min(leave, Math.max(...ends))];
  }
  return enter < leave;
}

const sizeOf = ({ half, stretch }) => Math.max(half[0], half[1], half[2] + stretch);

function homeOf(task, clip) {
  const [points, stage] = [pointsOfInterest(task, clip), stageAt(clip, startOf(clip))];
  const blockers = partsOf(stage)
    .flatMap(({ role, solids }) => (role === "object" && solids[0].shape in UNIT_SHAPES ? solids : []))
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, MOST_BLOCKERS);
  const [x, y] = plus(points.at(-1), originOf(stage.bodies[0]?.placement ?? IDENTITY), -1);
  const bearings = Array.from({ length: 13 }, (_, index) => {
    const turn = (index - 6) * (Math.PI / 6);
    const azimuth = Math.atan2(y, x) + SHOULDER + turn;
    const back = axesOf(azimuth, ELEVATION)[2];
    const hidden = points.filter((point) => blockers.some((solid) => meets(solid, point, back))).length / points.length;
    // A failure opens with its scene seen through.
    return { azimuth, hidden, cost: (task.status === "ok" ? hidden : 0) + 0.04 * Math.abs(turn) };
  });
  const { azimuth, hidden } = bearings.reduce((best, other) => (other.cost < best.cost ? other : best));
  const axes = axesOf(azimuth, ELEVATION);
  const extreme = (axis, pick) => points.map((point) => dot(axis, point)).reduce((a, b) => pick(a, b));
  const spans = axes.map((axis) => [extreme(axis, Math.min), extreme(axis, Math.max)]);
  const centre = axes.reduce((sum, axis, index) => plus(sum, axis, (spans[index][0] + spans[index][1]) / 2), [0, 0, 0]);
  const [wide, high, deep] = spans.map(([low, top]) => (top - low) / 2);
  const radius = 1.35 * Math.max(wide, high) + 0.3 * deep || 0.5;
  return { centre, radius, azimuth, isBlocked: hidden > 0.3, bottom: Math.min(0, extreme([0, 0, 1], Math.min)) };
}

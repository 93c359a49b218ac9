// Vectors, poses and forward kinematics. A pose is twelve numbers: its three axes, and then its origin.

const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];

const plus = (a, b, factor = 1) => [0, 1, 2].map((axis) => a[axis] + factor * b[axis]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const axisOf = (pose, index) => [pose[3 * index], pose[3 * index + 1], pose[3 * index + 2]];
const originOf = (pose) => axisOf(pose, 3);
const shifted = (origin) => [...IDENTITY.slice(0, 9), ...origin];

const turn = (pose, [x, y, z]) => [0, 1, 2].map((row) => pose[row] * x + pose[3 + row] * y + pose[6 + row] * z);
const place = (pose, point) => plus(turn(pose, point), originOf(pose));

function compose(first, second) {
  const axes = [0, 1, 2].flatMap((index) => turn(first, axisOf(second, index)));
  return [...axes, ...place(first, originOf(second))];
}

/** The axes of something that looks back along a bearing: right, up, and toward itself. */
function axesOf(azimuth, elevation) {
  const [x, y, level, z] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
  return [[-y, x, 0], [-x * z, -y * z, level], [x * level, y * level, z]];
}

/** The pose of each body of a stage. The first is the world. */
function bodyPoses(stage, joints) {
  const poses = [IDENTITY];
  for (const { parent, placement, slides, joint, multiplier, offset } of stage.bodies) {
    const value = multiplier * joints[joint] + offset;
    const [cos, sin] = [Math.cos(value), Math.sin(value)];
    const motion = slides ? shifted([0, 0, value]) : [cos, sin, 0, -sin, cos, 0, 0, 0, 1, 0, 0, 0];
    poses.push(compose(compose(poses[parent], placement), motion));
  }
  return poses;
}

// The report's data, and values between its samples.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}

const report = JSON.parse(document.getElementById("data").textContent, (_, value) => {
  if (value?.f32 !== undefined) return new Float32Array(bytesOf(value.f32));
  if (value?.f64 !== undefined) return new Float64Array(bytesOf(value.f64));
  if (value?.u32 !== undefined) return new Uint32Array(bytesOf(value.u32));
  return value;
});

/** The last sample at or before a time, or the first. */
function sampleAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The row at a time, from a table that has one for each of `times`. */
function rowAt(times, table, time) {
  const width = table.length / times.length;
  const before = sampleAt(times, time);
  const after = Math.min(before + 1, times.length - 1);
  const share = Math.max(0, (time - times[before]) / (times[after] - times[before] || Infinity));
  return Array.from({ length: width }, (_, column) => {
    const [from, to] = [table[before * width + column], table[after * width + column]];
    return share > 0 ? from + share * (to - from) : from;
  });
}

/** One column of a table that has a row for each of `times`. */
function columnOf(times, table, column) {
  const width = table.length / times.length;
  return Array.from(times, (_, row) => table[row * width + column]);
}

function rowsOf(table, width) {
  return Array.from({ length: table.length / width }, (_, row) => [...table.subarray(width * row, width * (row + 1))]);
}

const partsOf = (stage) => stage.parts.map((index) => report.world.parts[index]);
const startOf = (clip) => clip.times[0];
const endOf = (clip) => clip.times.at(-1);
const timeAt = (clip, share) => startOf(clip) + share * (endOf(clip) - startOf(clip));
const moves = (clip) => clip.times.length > 1;
const stageAt = (clip, time) =>
  report.world.stages[(clip.stages.findLast(({ from }) => from <= time) ?? clip.stages[0]).stage];

const QUANTITIES = {
  position: { title: "Position", units: ["rad", "m"] },
  velocity: { title: "Velocity", units: ["rad/s", "m/s"] },
  acceleration: { title: "Acceleration", units: ["rad/s²", "m/s²"] },
  jerk: { title: "Jerk", units: ["rad/s³", "m/s³"] },
  torque: { title: "Torque", units: ["N·m", "N"] },
};

const quantitiesOf = (clip) => Object.keys(QUANTITIES).filter((key) => clip[key]);

/** The least and the most that a joint's quantity may be. Either is null if there is no limit. */
function boundsOf({ limits }, key, joint) {
  if (key === "position") return [limits.lower[joint], limits.upper[joint]];
  const limit = limits[key][joint];
  return [limit === null ? null : -limit, limit];
}

function unitOf(key, joints) {
  return [...new Set(joints.map(({ slides }) => QUANTITIES[key].units[Number(slides)]))].join(", ");
}

// What both kernels use. The host puts the robot's sizes and the recorded functions before this.
// A workgroup is one row. Whole numbers come as floats, and places are counted in quads.

var<private> thread: u32;
var<workgroup> agreed: u32;

// Thread 0's value, in a form that may decide whether a barrier is reached.
fn uniformly(value: u32) -> u32 {
    if thread == 0u { agreed = value; }
    return workgroupUniformLoad(&agreed);
}

fn pose_at(at: u32) -> mat4x3f {
    return mat4x3f(input[at].xyz, input[at + 1u].xyz, input[at + 2u].xyz, input[at + 3u].xyz);
}

// Random numbers are hashes of a task's seed and of what they are for, never of its place in the batch.
fn branch(key: u32, index: u32) -> u32 {
    let state = (key ^ (index * 0x9e3779b9u)) * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// An item begins with its key, in halves.
fn key_of(row: Row) -> u32 {
    let halves = vec4u(input[row.own_at]);
    return branch(branch(halves.x | (halves.y << 16u), halves.z | (halves.w << 16u)), row.ordinal);
}

// From 0 to 1.
fn share_of(key: u32) -> f32 {
    return f32(key >> 8u) / 16777216.0;
}

// The trajectory problem. A row is one seed: a cubic B-spline and the logarithm of its duration.
// Each thread owns one control point of every vector, and one sample in each run of THREADS samples.
// The last thread owns log T, as its first joint.

const TIME = THREADS - 1u;
const DEGREE = 3u;
const DONE = 2u;
// A factor on the CPU's weights of depth. That begins on a free route, and is sent back to mend what still collides.
const INSISTENCE = 5.0;

alias Vector = array<Joints, THREADS>;
// For each joint, the heights of the three half waves that MPPI adds to the first guess.
alias Detour = array<vec3f, DOF>;

struct Control {
    // Iterations of MPPI that have passed, and whether this row takes part in them.
    samplings: u32,
    is_sampling: u32,
    // The round of weights, up to DONE, and its iterations so far.
    round: u32,
    iteration: u32,
    // Iterations in a row that have gained little.
    stalls: u32,
    cost: f32,
    // What the line search's lengths are shares of.
    length: f32,
    // Pairs that L-BFGS has learnt, and for each slot of its ring one over the curvature.
    taught: u32,
    inverses: array<f32, HISTORY>,
}

struct State {
    control: Control,
    mean: Detour,
    best: Detour,
    // Of each particle or trial: the whole cost, and that of its contacts.
    costs: array<vec2f, PARTICLES>,
    // At the current point and then at each trial: the gradient, and the contacts' part of the Hessian's diagonal.
    gradients: array<Vector, 1u + TRIALS>,
    stiffnesses: array<Vector, 1u + TRIALS>,
    direction: Vector,
    moves: array<Vector, HISTORY>,
    changes: array<Vector, HISTORY>,
}

// The current point.
struct Output { cost: f32, x: Vector }

// One way from the start to an end, as `optimise/device.rs` lays it out.
struct Course {
    points: u32,
    sample_count: u32,
    log_time: f32,
    cushion: f32,
    // For each round, the weights of rates and of depth.
    weights: vec4f,
    // Five joint vectors: one over each of the three rate limits, the squared levers, and the units of noise.
    joints: u32,
    end_poses: u32,
    table: u32,
    samples: u32,
}

// A control point's entry in the table: three rates as weights on four points, their widths, its waves, itself.
const ENTRY_QUADS = 5u + JOINT_QUADS;

var<private> course: Course;
var<workgroup> points: Vector;
// For each rate or sample, two vectors that the threads hand to each other.
var<workgroup> firsts: Vector;
var<workgroup> seconds: Vector;
var<workgroup> parts: array<f32, THREADS>;

// The item has its number of courses, how many rows leave out MPPI, and where each course begins.
fn enter(row: Row, index: u32) -> Course {
    thread = index;
    let at = row.own_at + u32(input[row.own_at + 2u][row.ordinal % u32(input[row.own_at + 1u].x)]);
    let sizes = input[at];
    let end_poses = at + 2u + 5u * JOINT_QUADS;
    let table = end_poses + 8u * BODIES;
    let count = u32(sizes.x);
    let found = Course(count, u32(sizes.y), sizes.z, sizes.w, input[at + 1u], at + 2u, end_poses, table, table + count * ENTRY_QUADS);
    course = found;
    return found;
}

fn entry(point: u32, part: u32) -> vec4f { return input[course.table + point * ENTRY_QUADS + part]; }

// Three control points at each end hold it at rest.
fn is_free() -> bool { return thread >= DEGREE && thread + DEGREE < course.points; }

fn total(part: f32) -> f32 {
    parts[thread] = part;
    workgroupBarrier();
    var sum = 0.0;
    for (var index = 0u; index < THREADS; index++) { sum += parts[index]; }
    workgroupBarrier();
    return sum;
}

fn combine(first: u32, weights: vec4f) -> Joints {
    var sum = add_scaled(points[first], weights.x, Joints());
    sum = add_scaled(points[first + 1u], weights.y, sum);
    sum = add_scaled(points[first + 2u], weights.z, sum);
    return add_scaled(points[first + 3u], weights.w, sum);
}

// What turns this thread's rate of one order into shares of the limits.
fn rate_scales(order: u32) -> Joints {
    return add_scaled(joints_at(course.joints + order * JOINT_QUADS), exp(-f32(order + 1u) * points[TIME][0]), Joints());
}

fn along_direction(row: u32, length: f32) -> Joints {
    let moved = add_scaled(states[row].direction[thread], -length, outputs[row].x[thread]);
    if is_free() { return clip(moved); }
    return moved;
}

var<workgroup> first_points: array<u32, THREADS>;

// One workgroup for each particle of MPPI, or for each length of the line search.
@compute @workgroup_size(THREADS)
fn evaluate(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let sample_count = enter(rows[id.x], index).sample_count;
    let state = &states[id.x];
    let control = (*state).control;
    let is_particle = control.samplings < SAMPLINGS;
    let is_trial = control.round != DONE && (control.iteration > 0u || id.y == 0u);
    if uniformly(u32(select(is_trial, control.is_sampling != 0u, is_particle))) == 0u { return; }
    if is_particle && thread < DOF { detour[thread] = heights(id.x, id.y); }
    workgroupBarrier();
    if is_particle {
        points[thread] = with_detour(id.x);
    } else {
        points[thread] = along_direction(id.x, control.length * LENGTHS[id.y]);
    }
    workgroupBarrier();

    // MPPI looks for a corridor, so it has the low weight on rates and the high one on depth.
    let rate_weight = course.weights[2u * control.round];
    let depth_weight = INSISTENCE * course.weights[select(2u * control.round + 1u, 3u, is_particle)];
    var gradient = Joints();
    var stiffness = Joints();
    var contact = 0.0;
    for (var run = 0u; run < sample_count; run += THREADS) {
        first_points[thread] = THREADS;
        if run + thread < sample_count {
            let at = course.samples + 2u * (run + thread);
            let place = input[at + 1u];
            let end_poses = course.end_poses + 4u * BODIES * u32(place.y);
            let query = Query(rows[id.x].common_at, course.cushion, 0u, end_poses, place.z);
            let depth = collide(combine(u32(place.x), input[at]), query);
            if depth.cost > 0.0 {
                contact += depth_weight * depth.cost;
                first_points[thread] = u32(place.x);
                firsts[thread] = depth.gradient;
                seconds[thread] = contact_stiffness(depth.cost, depth.gradient, joints_at(course.joints + 3u * JOINT_QUADS));
            }
        }
        workgroupBarrier();
        for (var near = 0u; near < THREADS && !is_particle; near++) {
            let place = thread - first_points[near];
            if place <= DEGREE {
                let weight = depth_weight * input[course.samples + 2u * (run + near)][place];
                gradient = add_scaled(firsts[near], weight, gradient);
                stiffness = add_scaled(seconds[near], weight, stiffness);
            }
        }
        workgroupBarrier();
    }

    var cost = contact;
    var by_time = 0.0;
    for (var order = 0u; order < DEGREE; order++) {
        firsts[thread] = Joints();
        if thread + DEGREE < course.points {
            let width = entry(thread, 3u)[order];
            let rate = combine(thread, entry(thread, order));
            let term = rate_cost(rate, rate_scales(order), rate_weight * width, SMOOTHING[order] * width);
            firsts[thread] = term[0];
            cost += term[1][0];
            by_time -= f32(order + 1u) * term[2][0];
        }
        workgroupBarrier();
        for (var back = 0u; back <= DEGREE && is_free(); back++) {
            gradient = add_scaled(firsts[thread - back], entry(thread - back, order)[back], gradient);
        }
        workgroupBarrier();
    }

    let costs = vec2f(points[TIME][0] + total(cost), total(contact));
    by_time = 1.0 + total(by_time);
    if !is_free() { gradient = Joints(); }
    if thread == TIME {
        gradient[0] = by_time;
        (*state).costs[id.y] = costs;
    }
    if !is_particle {
        (*state).gradients[1u + id.y][thread] = gradient;
        (*state).stiffnesses[1u + id.y][thread] = stiffness;
    }
}

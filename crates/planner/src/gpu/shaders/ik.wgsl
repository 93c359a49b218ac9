// Collision-free inverse kinematics. A row is one goal, and each of its threads is a seed.
// A round is `reach` and `judge`; then, if the robot has freedom to spare, `escape`, `reach` and `judge`.

const HISTORY = 4u;
const CANDIDATES = THREADS + KEPT;
// The score of a seed that is off the pose. Those that are clear score below 1.
const USELESS = 1e30;

struct State {
    // How often `judge` has run.
    steps: u32,
    is_done: u32,
    // Whether a seed is at the pose, and has not been judged clear.
    is_open: array<u32, THREADS>,
    seeds: array<Joints, THREADS>,
}

// The best distinct solutions so far, best first.
struct Output { count: f32, scores: array<f32, KEPT>, solutions: array<Joints, KEPT> }

// The item, as `backend/ik.rs` lays it out.
struct Task {
    rounds: u32,
    wanted: u32,
    kept: u32,
    ranks_by_time: bool,
    // Solutions that differ by less than this in every joint count as one.
    same: f32,
    judge_cushion: f32,
    escape_cushion: f32,
    // Three joint vectors: what solutions should be near, and the low ends and widths of the seeds' ranges.
    near: u32,
    threshold: f32,
    fixed_bodies: u32,
    aim: u32,
}

fn task_of(row: Row) -> Task {
    let counts = vec4u(input[row.own_at + 1u]);
    let sizes = input[row.own_at + 2u];
    let near = row.own_at + 3u;
    let goal = near + 3u * JOINT_QUADS + row.ordinal * (1u + AIM_QUADS);
    return Task(
        counts.x, counts.y, counts.z, counts.w != 0u, sizes.x, sizes.y, sizes.z,
        near, input[goal].x, u32(input[goal].y), goal + 1u,
    );
}

// Levenberg-Marquardt onto the pose: from new seeds, or from where `escape` has left the open ones.
@compute @workgroup_size(THREADS)
fn reach(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) seed: u32) {
    let state = &states[id.x];
    let steps = (*state).steps;
    let is_returning = steps % STEPS_PER_ROUND != 0u;
    if (*state).is_done != 0u || (is_returning && (*state).is_open[seed] == 0u) { return; }
    let task = task_of(rows[id.x]);
    let near = joints_at(task.near);
    var q = (*state).seeds[seed];
    if !is_returning {
        let key = branch(branch(key_of(rows[id.x]), steps), seed);
        for (var joint = 0u; joint < DOF; joint++) { q[joint] = share_of(branch(key, joint)); }
        let anywhere = add_scaled(product(q, joints_at(task.near + 2u * JOINT_QUADS)), 1.0, joints_at(task.near + JOINT_QUADS));
        // The first round leans toward the task's own seed, which has thread 0 to itself.
        let spread = select(1.0, min(2.0 * f32(seed) / f32(THREADS), 1.0), steps == 0u);
        q = add_scaled(add_scaled(near, -1.0, anywhere), spread, near);
    }
    let aim = aim_at(task.aim);
    var lm = lm_begin(q);
    let iterations = select(ITERATIONS, RETURN_ITERATIONS, is_returning);
    for (var done = 0u; done <= iterations && lm[DOF] > task.threshold; done++) { lm = lm_step(lm, aim); }
    (*state).seeds[seed] = lm_end(lm, near);
    (*state).is_open[seed] = u32(lm[DOF] <= task.threshold);
}

var<workgroup> scores: array<f32, CANDIDATES>;
var<workgroup> candidates: array<Joints, CANDIDATES>;

// Merges the seeds into the solutions: those that are clear by their distance, and then the rest by their depth.
@compute @workgroup_size(THREADS)
fn judge(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) seed: u32) {
    thread = seed;
    let state = &states[id.x];
    let output = &outputs[id.x];
    if uniformly((*state).is_done) != 0u { return; }
    let task = task_of(rows[id.x]);
    let q = (*state).seeds[seed];
    var score = USELESS;
    if (*state).is_open[seed] != 0u {
        let depth = collide(q, Query(rows[id.x].common_at, task.judge_cushion, task.fixed_bodies, 0u, 0.0)).cost;
        let way = add_scaled(joints_at(task.near), -1.0, q);
        let far = select(inner(way, way), largest(product(way, PACES)), task.ranks_by_time);
        score = select(1.0 + sqrt(depth), far / (2.0 + far), depth == 0.0);
        (*state).is_open[seed] = u32(depth > 0.0);
    }
    scores[seed] = score;
    candidates[seed] = q;
    if seed < KEPT {
        scores[THREADS + seed] = select(USELESS, (*output).scores[seed], f32(seed) < (*output).count);
        candidates[THREADS + seed] = (*output).solutions[seed];
    }
    storageBarrier();
    var count = 0u;
    var clear = 0u;
    for (var place = 0u; place < task.kept; place++) {
        workgroupBarrier();
        var best = 0u;
        var least = USELESS;
        for (var index = 0u; index < CANDIDATES; index++) {
            if scores[index] < least { best = index; least = scores[index]; }
        }
        workgroupBarrier();
        count += u32(least < USELESS);
        clear += u32(least < 1.0);
        let chosen = candidates[best];
        for (var index = seed; index < CANDIDATES; index += THREADS) {
            if largest(add_scaled(chosen, -1.0, candidates[index])) < task.same { scores[index] = USELESS; }
        }
        if seed == 0u {
            (*output).scores[place] = least;
            (*output).solutions[place] = chosen;
        }
    }
    if seed == 0u {
        (*output).count = f32(count);
        (*state).steps++;
        (*state).is_done = u32(clear >= task.wanted || (*state).steps == task.rounds * STEPS_PER_ROUND);
    }
}

// L-BFGS out of collision, along the pose. An iteration is one evaluation, so no thread waits for another.
@compute @workgroup_size(THREADS)
fn escape(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) seed: u32) {
    let state = &states[id.x];
    if (*state).is_done != 0u || (*state).is_open[seed] == 0u { return; }
    let task = task_of(rows[id.x]);
    let query = Query(rows[id.x].common_at, task.escape_cushion, task.fixed_bodies, 0u, 0.0);
    var x = (*state).seeds[seed];
    var here = Sloped(USELESS, Joints());
    var direction = Joints();
    var length = 0.0;
    // The pose's own curvature is the first guess at all of it.
    var scale = 0.5 / POSE_WEIGHT;
    // A ring of steps, their changes of gradient, and one over their products.
    var moves: array<Joints, HISTORY>;
    var changes: array<Joints, HISTORY>;
    var inverses: array<f32, HISTORY>;
    var taught = 0u;
    for (var done = 0u; done <= ESCAPE_ITERATIONS; done++) {
        let trial = clip(add_scaled(direction, -length, x));
        let contact = collide(trial, query);
        let there = with_pose_cost(trial, aim_at(task.aim), contact);
        if !(there.cost < here.cost) {
            length *= 0.25;
            continue;
        }
        let moved = add_scaled(x, -1.0, trial);
        let change = add_scaled(here.gradient, -1.0, there.gradient);
        let curvature = inner(moved, change);
        x = trial;
        here = there;
        if contact.cost == 0.0 { break; }
        if curvature > 1e-14 {
            moves[taught % HISTORY] = moved;
            changes[taught % HISTORY] = change;
            inverses[taught % HISTORY] = 1.0 / curvature;
            scale = curvature / inner(change, change);
            taught++;
        }
        var weights: array<f32, HISTORY>;
        direction = here.gradient;
        for (var age = 1u; age <= HISTORY; age++) {
            let slot = (taught + HISTORY - age) % HISTORY;
            weights[slot] = inverses[slot] * inner(moves[slot], direction);
            direction = add_scaled(changes[slot], -weights[slot], direction);
        }
        direction = add_scaled(direction, scale, Joints());
        for (var age = 0u; age < HISTORY; age++) {
            let slot = (taught + age) % HISTORY;
            direction = add_scaled(moves[slot], weights[slot] - inverses[slot] * inner(changes[slot], direction), direction);
        }
        length = 1.0;
    }
    (*state).seeds[seed] = x;
}

fn with_pose_cost(q: Joints, aim: Aim, contact: Sloped) -> Sloped {
    let both = add_pose_cost(q, aim, contact.cost, contact.gradient);
    return Sloped(both[1][0], both[0]);
}

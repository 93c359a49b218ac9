// L-BFGS on the trajectory. `evaluate` has tried all lengths of the line search at once, and `descend` takes
// the best. The first inverse Hessian is that of Gauss-Newton, without what couples the joints: a band for
// each joint, and one border for log T.

const HISTORY = 4u;
const LENGTHS = array<f32, TRIALS>(1.6, 0.8, 0.3, 0.08);
// The most that a variable moves for a length of 1.
const LONGEST_STEP = 0.25;
// A round ends after this many iterations in a row that gain less than this.
const PATIENCE = 3u;
const LEAST_GAIN = 3e-4;

// Each control point's entries: the diagonal, then those to its left. They become the Cholesky factor,
// with its diagonal inverted.
var<workgroup> band: array<Vector, DEGREE + 1u>;

// Fills `band`, and puts the border in `seconds`. Returns this thread's part of the corner.
fn stiffen(rate_weight: f32, diagonal: Joints) -> f32 {
    var own = diagonal;
    var left = array<Joints, DEGREE>();
    var border = Joints();
    var corner = 0.0;
    for (var order = 0u; order < DEGREE; order++) {
        firsts[thread] = Joints();
        seconds[thread] = Joints();
        let by_time = -f32(order + 1u);
        if thread + DEGREE < course.points {
            let rate = combine(thread, entry(thread, order));
            let always = SMOOTHING[order] + DAMPING[order];
            let term = rate_stiffness(rate, rate_scales(order), rate_weight, always, entry(thread, 3u)[order]);
            firsts[thread] = term[0];
            seconds[thread] = term[1];
            corner += by_time * by_time * term[2][0];
        }
        workgroupBarrier();
        for (var back = 0u; back <= DEGREE && is_free(); back++) {
            let weights = entry(thread - back, order);
            let scaled = add_scaled(firsts[thread - back], weights[back], Joints());
            own = add_scaled(scaled, weights[back], own);
            if back >= 1u { left[0] = add_scaled(scaled, weights[back - 1u], left[0]); }
            if back >= 2u { left[1] = add_scaled(scaled, weights[back - 2u], left[1]); }
            if back >= 3u { left[2] = add_scaled(scaled, weights[0], left[2]); }
            border = add_scaled(seconds[thread - back], by_time * weights[back], border);
        }
        workgroupBarrier();
    }
    band[0][thread] = own;
    band[1][thread] = left[0];
    band[2][thread] = left[1];
    band[3][thread] = left[2];
    seconds[thread] = border;
    return corner;
}

// Multiplies by the inverse of what `stiffen` has made. Here a thread has a joint, and goes along its band.
fn solve(vector: Joints, corner_part: f32) -> Joints {
    firsts[thread] = vector;
    workgroupBarrier();
    let end = select(0u, course.points - DEGREE, thread < DOF);
    // The factor's last three rows, and the last three entries of the vector and of the border.
    var above = mat3x4f();
    var earlier = mat2x3f();
    var products = vec2f();
    for (var point = DEGREE; point < end; point++) {
        let third = band[3][point][thread] * above[2].x;
        let second = (band[2][point][thread] - third * above[1].y) * above[1].x;
        let first = (band[1][point][thread] - second * above[0].y - third * above[0].z) * above[0].x;
        let left = vec3f(first, second, third);
        let diagonal = band[0][point][thread];
        let inverse = inverseSqrt(max(diagonal - dot(left, left), 1e-6 * diagonal));
        let solved = (vec2f(firsts[point][thread], seconds[point][thread]) - left * earlier) * inverse;
        above = mat3x4f(vec4f(inverse, left), above[0], above[1]);
        earlier = mat2x3f(vec3f(solved.x, earlier[0].xy), vec3f(solved.y, earlier[1].xy));
        products += solved * solved.y;
        band[0][point][thread] = inverse;
        band[1][point][thread] = first;
        band[2][point][thread] = second;
        band[3][point][thread] = third;
        firsts[point][thread] = solved.x;
        seconds[point][thread] = solved.y;
    }
    let corner = total(corner_part);
    let log_time = (firsts[TIME][0] - total(products.x)) / max(corner - total(products.y), 1e-5 * corner);
    var owed = vec3f();
    for (var after = end; after > DEGREE; after--) {
        let point = after - 1u;
        let value = (firsts[point][thread] - log_time * seconds[point][thread] - owed.x) * band[0][point][thread];
        owed = vec3f(owed.yz, 0.0) + value * vec3f(band[1][point][thread], band[2][point][thread], band[3][point][thread]);
        firsts[point][thread] = value;
    }
    workgroupBarrier();
    var result = firsts[thread];
    if thread == TIME { result[0] = log_time; }
    return result;
}

// Moves to the best trial if it is better, and learns from that. Ends the round if it is time to.
fn take_best(row: u32, before: Control) -> Control {
    let state = &states[row];
    var control = before;
    let is_first = control.iteration == 0u;
    var best = 0u;
    for (var trial = 1u; trial < TRIALS && !is_first; trial++) {
        if (*state).costs[trial].x < (*state).costs[best].x { best = trial; }
    }
    let cost = (*state).costs[best].x;
    let x = along_direction(row, control.length * LENGTHS[best]);
    let moved = add_scaled(outputs[row].x[thread], -1.0, x);
    let gradient = (*state).gradients[1u + best][thread];
    let change = add_scaled((*state).gradients[0][thread], -1.0, gradient);
    let curvature = total(inner(moved, change));
    control.stalls = select(control.stalls + 1u, 0u, is_first || cost < control.cost - LEAST_GAIN);
    if is_first || cost < control.cost {
        control.cost = cost;
        control.length = 1.0;
        outputs[row].x[thread] = x;
        (*state).gradients[0][thread] = gradient;
        (*state).stiffnesses[0][thread] = (*state).stiffnesses[1u + best][thread];
        if !is_first && curvature > 1e-9 {
            let slot = control.taught % HISTORY;
            (*state).moves[slot][thread] = moved;
            (*state).changes[slot][thread] = change;
            control.inverses[slot] = 1.0 / curvature;
            control.taught++;
        }
    } else {
        control.length *= 0.1;
        control.inverses = array<f32, HISTORY>();
    }
    control.iteration++;
    if control.stalls == PATIENCE || f32(control.iteration) > ROUND_ITERATIONS[control.round] {
        control = Control(control.samplings, 0u, control.round + 1u, 0u, 0u, control.cost, 0.0, 0u, array<f32, HISTORY>());
    }
    return control;
}

@compute @workgroup_size(THREADS)
fn descend(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    _ = enter(rows[id.x], index);
    let state = &states[id.x];
    if uniformly((*state).control.round) == DONE { return; }
    var control = take_best(id.x, (*state).control);
    storageBarrier();
    if thread == 0u {
        (*state).control = control;
        outputs[id.x].cost = control.cost;
    }
    if uniformly(control.iteration) == 0u { return; }

    let x = outputs[id.x].x[thread];
    var direction = (*state).gradients[0][thread];
    points[thread] = x;
    workgroupBarrier();
    let diagonal = add_scaled(walls(x, direction), 1.0, (*state).stiffnesses[0][thread]);
    let corner = stiffen(course.weights[2u * control.round], diagonal);
    var weights: array<f32, HISTORY>;
    for (var age = 1u; age <= HISTORY; age++) {
        let slot = (control.taught + HISTORY - age) % HISTORY;
        weights[slot] = control.inverses[slot] * total(inner((*state).moves[slot][thread], direction));
        direction = add_scaled((*state).changes[slot][thread], -weights[slot], direction);
    }
    direction = solve(direction, corner);
    for (var age = 0u; age < HISTORY; age++) {
        let slot = (control.taught + age) % HISTORY;
        let known = control.inverses[slot] * total(inner((*state).changes[slot][thread], direction));
        direction = add_scaled((*state).moves[slot][thread], weights[slot] - known, direction);
    }
    parts[thread] = largest(direction);
    workgroupBarrier();
    var longest = LONGEST_STEP;
    for (var other = 0u; other < THREADS; other++) { longest = max(longest, parts[other]); }
    (*state).direction[thread] = add_scaled(direction, LONGEST_STEP / longest, Joints());
}

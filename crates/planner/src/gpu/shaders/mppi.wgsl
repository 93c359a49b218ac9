// MPPI, which bends a seed's straight line into some corridor. Particles are drawn again wherever they
// are needed, so they take no memory.

const NOISE = 0.6;
const NOISE_DECAY = 0.75;
// Of the mean excess of the particles' costs.
const TEMPERATURE = 0.1;

var<workgroup> detour: Detour;

// Nearly normal, with unit variance.
fn bell(key: u32) -> f32 {
    return (dot(unpack4x8unorm(key), vec4f(1.0)) - 2.0) * sqrt(3.0);
}

// This thread's joint of a particle. Particle 0 is the mean.
fn heights(row: u32, particle: u32) -> vec3f {
    let samplings = states[row].control.samplings;
    let key = branch(branch(branch(key_of(rows[row]), samplings), particle), thread);
    let unit = input[course.joints + 4u * JOINT_QUADS + thread / 4u][thread % 4u];
    let size = select(unit * NOISE * pow(NOISE_DECAY, f32(samplings)), 0.0, particle == 0u);
    return states[row].mean[thread] + size * vec3f(bell(branch(key, 0u)), bell(branch(key, 1u)), bell(branch(key, 2u)));
}

// This thread's point of the first guess, plus `detour`.
fn with_detour(row: u32) -> Joints {
    let point = outputs[row].x[thread];
    if !is_free() { return point; }
    return clip(add_waves(point, detour, entry(thread, 4u).xyz));
}

@compute @workgroup_size(THREADS)
fn begin(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let row = rows[id.x];
    _ = enter(row, index);
    if thread < course.points {
        outputs[id.x].x[thread] = joints_at(course.table + thread * ENTRY_QUADS + 5u);
    }
    if thread == TIME {
        outputs[id.x].x[TIME][0] = course.log_time;
        states[id.x].control.is_sampling = u32(f32(row.ordinal) >= input[row.own_at + 1u].y);
        states[id.x].control.cost = 1e30;
    }
}

// Moves the mean to the particles' average under a softmax of their costs. The best of all is the result.
@compute @workgroup_size(THREADS)
fn recentre(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    _ = enter(rows[id.x], index);
    let state = &states[id.x];
    var control = (*state).control;
    if control.is_sampling != 0u && thread < DOF {
        var best = 0u;
        var sum = 0.0;
        for (var particle = 0u; particle < PARTICLES; particle++) {
            sum += (*state).costs[particle].x;
            if (*state).costs[particle].x < (*state).costs[best].x { best = particle; }
        }
        let least = (*state).costs[best].x;
        if least < control.cost {
            control.cost = least;
            (*state).best[thread] = heights(id.x, best);
        }
        let scale = max(TEMPERATURE * (sum / f32(PARTICLES) - least), 1e-9);
        var weighted = vec4f();
        for (var particle = 0u; particle < PARTICLES; particle++) {
            weighted += vec4f(heights(id.x, particle), 1.0) * exp((least - (*state).costs[particle].x) / scale);
        }
        (*state).mean[thread] = weighted.xyz / weighted.w;
        detour[thread] = (*state).best[thread];
    }
    workgroupBarrier();
    storageBarrier();
    control.samplings++;
    if control.samplings == SAMPLINGS && control.is_sampling != 0u { outputs[id.x].x[thread] = with_detour(id.x); }
    if thread == 0u { (*state).control = control; }
}

// The walk over a robot's spheres: a ball per body, a ball per group, and then the spheres.
// It adds up hyperframes' penalty. `tables.rs` lays out the robot and the scene.

struct Query {
    // Where the robot and the scene begin.
    tables: vec2u,
    // How far beyond the margins the cost begins.
    cushion: f32,
    // A bit for each body that is not checked against the scene.
    skipped: u32,
    // The bodies' poses at an end of the motion, and the share of the depths there that is forgiven.
    end_poses: u32,
    forgiven: f32,
}

struct Sloped { cost: f32, gradient: Joints }

var<private> poses: array<mat4x3f, BODIES>;
var<private> centres: array<vec3f, BODIES>;
var<private> wrenches: array<mat2x3f, BODIES>;

fn of_robot(query: Query, at: u32) -> vec4f { return input[query.tables.x + at]; }

fn body_ball(query: Query, body: u32) -> vec4f { return of_robot(query, 1u + 2u * body); }

fn is_within(squared: f32, reach: f32) -> bool { return reach > 0.0 && squared < reach * reach; }

fn are_near(centre: vec3f, reach: f32, ball: vec4f) -> bool {
    return is_within(dot(centre - ball.xyz, centre - ball.xyz), reach + ball.w);
}

// A core is its half lengths, and whether it is round.
fn is_near_core(core: vec4f, centre: vec3f, reach: f32) -> bool {
    if core.w > 0.0 { return is_within(cylinder_squared(core.xyz, centre), reach); }
    return is_within(box_squared(core.xyz, centre), reach);
}

// The normal, and the signed distance.
fn leave_core(core: vec4f, centre: vec3f) -> vec4f {
    if core.w > 0.0 { return cylinder_signed(core.xyz, centre); }
    return box_signed(core.xyz, centre);
}

// Like `push`, this returns a force, a moment and a cost, in the object's frame.
fn body_and_object(query: Query, body: u32, object: u32, from_world: mat4x3f) -> mat3x3f {
    let core = input[object + 4u];
    let pose = compose(from_world, poses[body]);
    let groups = vec4u(of_robot(query, 2u + 2u * body));
    var sum = mat3x3f();
    for (var group = groups.x; group < groups.y; group += 2u) {
        let ball = of_robot(query, group);
        let spheres = vec4u(of_robot(query, group + 1u));
        let reach = input[object + 5u + spheres.z / 4u][spheres.z % 4u] + query.cushion;
        if !is_near_core(core, apply(pose, ball.xyz), reach + ball.w) { continue; }
        for (var at = spheres.x; at < spheres.y; at++) {
            let sphere = of_robot(query, at);
            let centre = apply(pose, sphere.xyz);
            if !is_near_core(core, centre, reach + sphere.w) { continue; }
            let way = leave_core(core, centre);
            var depth = reach + sphere.w - way.w;
            if query.forgiven > 0.0 {
                let at_end = apply(from_world, apply(pose_at(query.end_poses + 4u * body), sphere.xyz));
                depth -= query.forgiven * max(reach + sphere.w - leave_core(core, at_end).w, 0.0);
            }
            sum += push(depth, centre, way.xyz);
        }
    }
    return sum;
}

// The same for two bodies, in the frame of the second.
fn two_bodies(query: Query, pair: vec4u) -> mat3x3f {
    let pose = relative(poses[pair.y], poses[pair.x]);
    let whole = body_ball(query, pair.y);
    var sum = mat3x3f();
    for (var at = pair.z; at < pair.w; at++) {
        let check = vec4u(of_robot(query, at));
        let reach = of_robot(query, at).w + OWN_CUSHION * query.cushion;
        let ball = of_robot(query, check.x);
        let middle = apply(pose, ball.xyz);
        if !are_near(middle, reach + ball.w, whole) { continue; }
        let spheres = vec4u(of_robot(query, check.x + 1u));
        for (var other = check.y; other < check.z; other += 2u) {
            let other_ball = of_robot(query, other);
            if !are_near(middle, reach + ball.w, other_ball) { continue; }
            let others = vec4u(of_robot(query, other + 1u));
            for (var own = spheres.x; own < spheres.y; own++) {
                let sphere = of_robot(query, own);
                let centre = apply(pose, sphere.xyz);
                if !are_near(centre, reach + sphere.w, other_ball) { continue; }
                for (var facing = others.x; facing < others.y; facing++) {
                    let near = of_robot(query, facing);
                    if !are_near(centre, reach + sphere.w, near) { continue; }
                    let way = separation(centre - near.xyz);
                    let free = reach + sphere.w + near.w;
                    var depth = free - way.w;
                    if query.forgiven > 0.0 {
                        let first = apply(pose_at(query.end_poses + 4u * pair.x), sphere.xyz);
                        let second = apply(pose_at(query.end_poses + 4u * pair.y), near.xyz);
                        depth -= query.forgiven * max(free - separation(first - second).w, 0.0);
                    }
                    sum += push(depth, near.xyz, way.xyz);
                }
            }
        }
    }
    return sum;
}

// The sum of the spheres' squared depths.
fn collide(q: Joints, query: Query) -> Sloped {
    poses = forward(q);
    wrenches = array<mat2x3f, BODIES>();
    for (var body = 0u; body < BODIES; body++) { centres[body] = apply(poses[body], body_ball(query, body).xyz); }
    var cost = 0.0;
    let scene = vec4u(input[query.tables.y]);
    for (var index = 0u; index < scene.x; index++) {
        let object = query.tables.y + 1u + index * scene.y;
        let from_world = pose_at(object);
        let core = input[object + 4u];
        let widest = input[object].w + query.cushion;
        for (var body = 1u; body < BODIES; body++) {
            let is_checked = (query.skipped & (1u << body)) == 0u;
            if is_checked && is_near_core(core, apply(from_world, centres[body]), widest + body_ball(query, body).w) {
                let sum = body_and_object(query, body, object, from_world);
                if sum[2].x > 0.0 {
                    cost += sum[2].x;
                    wrenches[body] += in_parent(invert(from_world), sum);
                }
            }
        }
    }
    let pairs = vec4u(of_robot(query, 0u));
    for (var at = pairs.x; at < pairs.y; at += 2u) {
        let pair = vec4u(of_robot(query, at));
        let reach = of_robot(query, at + 1u).x + OWN_CUSHION * query.cushion + body_ball(query, pair.x).w;
        if are_near(centres[pair.x], reach, vec4f(centres[pair.y], body_ball(query, pair.y).w)) {
            let sum = two_bodies(query, pair);
            if sum[2].x > 0.0 {
                cost += sum[2].x;
                let wrench = in_parent(poses[pair.y], sum);
                wrenches[pair.x] += wrench;
                wrenches[pair.y] -= wrench;
            }
        }
    }
    if cost == 0.0 { return Sloped(); }
    return Sloped(cost, joint_forces(poses, wrenches));
}

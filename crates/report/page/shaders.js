// The programs that draw: a vertex shader and a fragment shader each.

const SHADER_HEAD = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
uniform mat4 projection, sunProjection;
uniform mat4x3 body;
uniform vec3 eye, sun;
uniform vec2 viewport;
uniform float focal;
`;

const SOLID_VERTEX = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 normalAndSide;
layout(location = 2) in mat4x3 pose;
layout(location = 6) in vec4 halfAndStretch;
layout(location = 7) in vec4 colour;
out vec3 point, normal;
out vec4 paint;
void main() {
  vec3 local = position * halfAndStretch.xyz + vec3(0, 0, normalAndSide.w * halfAndStretch.w);
  point = body * vec4(pose * vec4(local, 1), 1);
  normal = mat3(body) * mat3(pose) * normalAndSide.xyz;
  paint = colour;
  gl_Position = projection * vec4(point, 1);
}`;

const SOLID_FRAGMENT = `
uniform sampler2DShadow shadows;
uniform float shadowTexel;
in vec3 point, normal;
in vec4 paint;
out vec4 pixel;
float sunlight(vec3 at) {
  vec3 seen = (sunProjection * vec4(at, 1)).xyz;
  if (max(abs(seen.x), abs(seen.y)) > 0.99 || seen.z > 1.0) return 1.0;
  float lit = 0.0, step = 0.7 / float(textureSize(shadows, 0).x);
  for (int corner = 0; corner < 4; corner++) {
    lit += textureLod(shadows, seen * 0.5 + 0.5 + step * vec3(2 * (corner & 1) - 1, (corner & 2) - 1, 0), 0.0);
  }
  return lit / 4.0;
}
void main() {
  vec3 toEye = normalize(eye - point), face = cross(dFdx(point), dFdy(point));
  vec3 facing = dot(normal, normal) > 0.01 ? normalize(normal) : normalize(face / max(length(face), 1e-30));
  float direct = max(dot(facing, sun), 0.0) * sunlight(point + 2.5 * shadowTexel * facing);
  float light = 0.5 + 0.12 * facing.z + 0.24 * abs(dot(facing, toEye)) + 0.25 * direct;
  float gloss = 0.16 * direct * pow(max(dot(facing, normalize(sun + toEye)), 0.0), 40.0);
  // Like a bubble, a round translucent shape shows most at its rim.
  float rim = length(normal) * pow(1.0 - min(abs(dot(facing, toEye)), 1.0), 2.0);
  pixel = vec4(min(paint.rgb * light + gloss, 1.0), 1) * min(paint.a + rim, 1.0);
}`;

// Each segment is a quad of constant width on the screen, since WebGL's own lines are one pixel wide.
const LINE_VERTEX = `
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
uniform float width;
void main() {
  vec4 a = projection * vec4(body * vec4(from, 1), 1), b = projection * vec4(body * vec4(to, 1), 1);
  vec2 along = (b.xy / b.w - a.xy / a.w) * viewport;
  along /= max(length(along), 1e-9);
  gl_Position = gl_VertexID < 2 ? a : b;
  gl_Position.xy += vec2(-along.y, along.x) * float(2 * (gl_VertexID & 1) - 1) * width / viewport * gl_Position.w;
}`;

const LINE_FRAGMENT = `
uniform vec4 colour;
out vec4 pixel;
void main() { pixel = vec4(colour.rgb, 1) * colour.a; }`;

const POINT_VERTEX = `
layout(location = 0) in vec3 position;
uniform float radius;
out float height;
void main() {
  vec3 point = body * vec4(position, 1);
  height = point.z;
  gl_Position = projection * vec4(point, 1);
  gl_PointSize = clamp(radius * focal * viewport.y / gl_Position.w, 2.0, 48.0);
}`;

// Bands of height give a cloud the relief that lighting gives a solid.
const POINT_FRAGMENT = `
uniform vec4 colour;
in float height;
out vec4 pixel;
void main() {
  vec2 off = 2.0 * gl_PointCoord - 1.0;
  if (dot(off, off) > 1.0) discard;
  float light = (0.85 + 0.15 * sin(25.0 * height)) * (0.6 + 0.4 * sqrt(1.0 - dot(off, off)) - 0.15 * off.y);
  pixel = vec4(colour.rgb * light, 1) * colour.a;
}`;

const SHADERS = {
  solid: [SOLID_VERTEX, SOLID_FRAGMENT],
  depth: [SOLID_VERTEX, "void main() {}"],
  line: [LINE_VERTEX, LINE_FRAGMENT],
  point: [POINT_VERTEX, POINT_FRAGMENT],
};

// Triangles for unit shapes. A vertex is a position, a normal, and its side of the shape: -1 or 1 along z.

/** Turns a profile about z. Each of its points is a radius, a height, the normal's two parts, and a side. */
function lathe(profile, segments) {
  const [vertices, triangles] = [[], []];
  profile.forEach(([radius, height, outward, upward, side], ring) => {
    for (let step = 0; step < segments; step++) {
      const [x, y] = [Math.cos, Math.sin].map((wave) => wave((2 * Math.PI * step) / segments));
      vertices.push(radius * x, radius * y, height, outward * x, outward * y, upward, side);
      const [own, next] = [step, (step + 1) % segments].map((at) => ring * segments + at);
      if (ring > 0) triangles.push(own - segments, next - segments, next, own - segments, next, own);
    }
  });
  return { vertices: new Float32Array(vertices), triangles: new Uint32Array(triangles), stride: 7 };
}

/** Its halves have an equator each, so that it can be stretched into a capsule. */
function ball(rings) {
  const half = (side) =>
    Array.from({ length: rings + 1 }, (_, ring) => {
      const latitude = (Math.PI / 2) * (ring / rings + (side - 1) / 2);
      const [across, up] = [Math.cos(latitude), Math.sin(latitude)];
      return [across, up, across, up, side];
    });
  return lathe([...half(-1), ...half(1)], 4 * rings);
}

const CYLINDER_PROFILE = [
  [0, -1, 0, -1, 0], [1, -1, 0, -1, 0], [1, -1, 1, 0, 0], [1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [0, 1, 0, 1, 0],
];

/** Without normals, as for a mesh, each triangle is shaded flat. */
const BOX = {
  vertices: new Float32Array([0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => [1, 2, 4].map((bit) => (corner & bit ? 1 : -1)))),
  triangles: new Uint32Array([
    0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5,
  ]),
};

const UNIT_SHAPES = { box: BOX, ball: ball(6), cylinder: lathe(CYLINDER_PROFILE, 24) };

/** A ball's triangles cut inside its sphere. At this size they enclose it instead. */
const ENCLOSING = 1 / Math.cos(Math.PI / 24) ** 2;

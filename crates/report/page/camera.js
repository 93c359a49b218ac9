// Where the view is seen from and lit from, and the pointer's control of that. Up is z.

const FOCAL = 1 / Math.tan((32 / 2) * (Math.PI / 180));

/** A matrix by columns. Each row is the factor times the distance along an axis from `origin`, plus a constant. */
function matrixOf(origin, rows) {
  const full = rows.map(([axis, factor, constant]) => [...axis.map((part) => factor * part), constant - factor * dot(axis, origin)]);
  return [0, 1, 2, 3].flatMap((column) => full.map((row) => row[column]));
}

class Camera {
  constructor(canvas, onChange) {
    Object.assign(this, { canvas, onChange });
    const pointers = new Map();
    const spread = () => {
      const [a, b] = pointers.values();
      return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      const before = pointers.size > 1 && spread();
      pointers.set(event.pointerId, event);
      if (before) this.zoom(before / spread());
      if (before || event.buttons > 1 || event.shiftKey) this.pan(right / pointers.size, down / pointers.size);
      else this.orbit(right, down);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0012)));
    };
  }

  /** Takes in a ball, from a bearing. */
  frame(home) {
    this.home = home;
    this.reset();
  }

  reset() {
    const { centre, radius, azimuth } = this.home;
    Object.assign(this, { centre, azimuth, elevation: ELEVATION, distance: FOCAL * radius });
    this.onChange();
  }

  orbit(right, down) {
    this.azimuth -= 0.008 * right;
    this.elevation = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.elevation + 0.008 * down));
    this.onChange();
  }

  pan(right, down) {
    const [across, up] = axesOf(this.azimuth, this.elevation);
    const step = (2 * this.distance) / FOCAL / Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    this.centre = plus(plus(this.centre, across, -step * right), up, step * down);
    this.onChange();
  }

  zoom(factor) {
    this.distance = Math.max(0.02 * this.home.radius, Math.min(100 * this.home.radius, this.distance * factor));
    this.onChange();
  }

  /** The shaders' uniforms. */
  lens() {
    const { width, height } = this.canvas;
    const [right, up, back] = axesOf(this.azimuth, this.elevation);
    const eye = plus(this.centre, back, this.distance);
    const [near, far] = [0.03 * this.distance, 10 * this.distance + 30 * this.home.radius];
    const zoom = FOCAL * Math.min(width, height);
    const [sunRight, sunUp, sun] = axesOf(this.home.azimuth - 0.5, 0.9);
    const lit = 2 * this.home.radius;
    return {
      eye,
      sun,
      viewport: [width, height],
      focal: zoom / height,
      shadowTexel: (2 * lit) / SHADOW_PIXELS,
      projection: matrixOf(eye, [
        [right, zoom / width, 0],
        [up, zoom / height, 0],
        [back, (far + near) / (near - far), (2 * far * near) / (near - far)],
        [back, -1, 0],
      ]),
      sunProjection: matrixOf(this.home.centre, [[sunRight, 1 / lit, 0], [sunUp, 1 / lit, 0], [sun, -0.5 / lit, 0], [sun, 0, 1]]),
    };
  }
}

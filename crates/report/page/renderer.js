// WebGL. Geometry is uploaded once, so a frame costs one pose for each body however large the meshes are.

const SHADOW_PIXELS = 2048;

class Renderer {
  constructor(gl) {
    this.gl = gl;
    this.programs = Object.fromEntries(Object.entries(SHADERS).map(([name, pair]) => [name, this.link(pair)]));
    this.buffers = new WeakMap();
    this.shadows = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.shadows);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadowFrame = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowFrame);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadows, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  link(sources) {
    const { gl } = this;
    const program = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, index) => {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, SHADER_HEAD + sources[index]);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    const setters = {
      [gl.FLOAT]: (at, value) => gl.uniform1f(at, value),
      [gl.FLOAT_VEC2]: (at, value) => gl.uniform2fv(at, value),
      [gl.FLOAT_VEC3]: (at, value) => gl.uniform3fv(at, value),
      [gl.FLOAT_VEC4]: (at, value) => gl.uniform4fv(at, value),
      [gl.FLOAT_MAT4]: (at, value) => gl.uniformMatrix4fv(at, false, value),
      [gl.FLOAT_MAT4x3]: (at, value) => gl.uniformMatrix4x3fv(at, false, value),
    };
    const uniforms = {};
    for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
      const { name, type } = gl.getActiveUniform(program, index);
      uniforms[name] = setters[type]?.bind(null, gl.getUniformLocation(program, name));
    }
    return { program, uniforms };
  }

  use(name, values) {
    this.current = this.programs[name];
    this.gl.useProgram(this.current.program);
    this.set(values);
  }

  set(values) {
    for (const name in values) this.current.uniforms[name]?.(values[name]);
  }

  /** Binds an array's buffer, which lasts as long as the array does. */
  bind(target, array) {
    const { gl } = this;
    const isNew = !this.buffers.has(array);
    if (isNew) this.buffers.set(array, gl.createBuffer());
    gl.bindBuffer(target, this.buffers.get(array));
    if (isNew) gl.bufferData(target, array, gl.STATIC_DRAW);
  }

  /** Feeds the attributes from `first` on. Sizes and the stride count floats. */
  feed(array, first, sizes, stride, divisor) {
    const { gl } = this;
    this.bind(gl.ARRAY_BUFFER, array);
    let offset = 0;
    sizes.forEach((size, index) => {
      gl.enableVertexAttribArray(first + index);
      gl.vertexAttribPointer(first + index, size, gl.FLOAT, false, 4 * stride, 4 * offset);
      gl.vertexAttribDivisor(first + index, divisor);
      offset += size;
    });
  }

  /** Binds an item's vertex array, which `prepare` fills the first time. */
  select(item, prepare) {
    const isNew = !item.vertexArray;
    this.gl.bindVertexArray((item.vertexArray ??= this.gl.createVertexArray()));
    if (isNew) prepare();
  }

  /** A batch is copies of one shape on one body: a pose, half lengths, a stretch and a colour for each. */
  drawSolids(layers) {
    const { gl } = this;
    for (const { batches, poses } of layers) {
      for (const batch of batches) {
        const { vertices, triangles, stride = 3 } = batch.shape;
        this.select(batch, () => {
          this.feed(vertices, 0, stride === 3 ? [3] : [3, 4], stride, 0);
          this.feed(batch.copies, 2, [3, 3, 3, 3, 4, 4], 20, 1);
          this.bind(gl.ELEMENT_ARRAY_BUFFER, triangles);
        });
        this.set({ body: poses[batch.body] });
        gl.drawElementsInstanced(gl.TRIANGLES, triangles.length, gl.UNSIGNED_INT, 0, batch.copies.length / 20);
      }
    }
  }

  /** A line runs through its points, unless they are `arePairs` of ends. */
  drawLines(lines, poses, opacity) {
    for (const line of lines) {
      const { points, arePairs, width, colour } = line;
      const count = arePairs ? points.length / 6 : points.length / 3 - 1;
      if (count < 1) continue;
      this.select(line, () => this.feed(points, 0, [3, 3], arePairs ? 6 : 3, 1));
      this.set({ body: poses[line.body], width: width * devicePixelRatio, colour: colour.with(3, colour[3] * opacity) });
      this.gl.drawArraysInstanced(this.gl.TRIANGLE_STRIP, 0, 4, count);
    }
  }

  /** `opaque` and each of `translucent` have batches, and the poses of their bodies. */
  draw(lens, { opaque, translucent, clouds, floor, lines }) {
    const { gl } = this;
    gl.depthMask(true);
    gl.depthFunc(gl.LEQUAL);
    gl.disable(gl.BLEND);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowFrame);
    gl.viewport(0, 0, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.use("depth", { projection: lens.sunProjection });
    this.drawSolids([opaque]);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, ...lens.viewport);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    // The floor's grid hides nothing, so that it never shows through a table at the same height.
    gl.depthMask(false);
    this.use("line", lens);
    this.drawLines(floor, opaque.poses, 1);
    gl.depthMask(true);
    this.use("solid", lens);
    this.drawSolids([opaque]);
    gl.enable(gl.BLEND);
    this.use("point", lens);
    for (const cloud of clouds.filter(({ points }) => points.length > 0)) {
      this.select(cloud, () => this.feed(cloud.points, 0, [3], 3, 0));
      this.set({ body: cloud.pose, radius: cloud.radius, colour: cloud.colour });
      gl.drawArrays(gl.POINTS, 0, cloud.points.length / 3);
    }
    gl.depthMask(false);
    this.use("line", {});
    // What is hidden of a line still shows faintly.
    for (const [test, opacity] of [[gl.GREATER, 0.22], [gl.LEQUAL, 1]]) {
      gl.depthFunc(test);
      this.drawLines(lines, opaque.poses, opacity);
    }
    // Depth goes first, so that only a layer's nearest surface is blended, and nothing need be sorted.
    gl.depthMask(true);
    for (const layer of translucent) {
      for (const paints of [false, true]) {
        gl.colorMask(paints, paints, paints, paints);
        this.use("solid", {});
        this.drawSolids([layer]);
      }
    }
  }
}

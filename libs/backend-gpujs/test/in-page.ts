// What browser.test.ts runs inside Chromium.
import gpujs from 'gpu.js';
import { arrayView, extent, index, parallelForEach } from 'tessamp';
import { gpujsAccelerator } from '../src/index.js';
import { SCENARIOS, SHARED_ROUTINE_SCENARIOS } from './scenarios.js';

const { GPU, WebGL2Kernel, WebGLKernel } = gpujs;

export function runScenarios(mode, seed) {
  const gpu = new GPU({ mode });
  const accelerator = gpujsAccelerator({ gpu });
  const scenarios = mode === 'webgl' ? SCENARIOS : { ...SCENARIOS, ...SHARED_ROUTINE_SCENARIOS };
  const failures = Object.entries(scenarios).flatMap(([name, scenario]) => {
    try {
      scenario(accelerator.defaultView, seed);
      return [];
    } catch (error) {
      return `${name}: ${error}`;
    }
  });
  const Kernel = mode === 'webgl2' ? WebGL2Kernel : WebGLKernel;
  const ranItsClass = gpu.kernels.length > 0 && gpu.kernels.every((kernel) => kernel.constructor === Kernel);
  accelerator.dispose();
  return { failures, ranItsClass };
}

export function bestMode() {
  return gpujsAccelerator().description;
}

function addOne(on, from, to) {
  parallelForEach(on, to.extent, () => [[from, to], (i) => to.set(i, from.get(i) + 1)]);
}

/** Steps the interior of a grid back and forth on a shared instance, watching its context. */
export function pingPong() {
  const gpu = new GPU({ mode: 'webgl2' });
  const own = gpu.createKernel('function () { return this.thread.x; }', { output: [3] });
  own();
  const gl = gpu.context;
  const [textures, transfers] = [new Set(), []];
  const watch = (name, notice) => {
    const original = gl[name].bind(gl);
    gl[name] = (...args) => {
      const result = original(...args);
      notice(args, result);
      return result;
    };
  };
  watch('createTexture', (_, texture) => textures.add(texture));
  watch('deleteTexture', ([texture]) => textures.delete(texture));
  watch('readPixels', () => transfers.push('read'));
  watch('texImage2D', (args) => args.at(-1) && transfers.push('write'));

  const accelerator = gpujsAccelerator({ gpu });
  // Results in small views come back unasked, so these are large.
  const grids = [0, 1].map(() => arrayView(extent(160, 120), new Float32Array(19_200)));
  const [a, b] = grids.map((grid) => grid.section(index(1, 1), extent(158, 118)));
  const step = () => [
    addOne(accelerator.defaultView, a, b),
    addOne(accelerator.defaultView, b, a),
    accelerator.defaultView.wait(),
  ];
  step();
  step();
  const [transfersBefore, texturesBefore] = [transfers.length, textures.size];
  for (let k = 0; k < 20; k++) step();
  const steady = { transfers: transfers.length - transfersBefore, moreTextures: textures.size - texturesBefore };
  const values = [grids[0].get(0, 0), grids[0].get(5, 5)];
  accelerator.dispose();
  return { ...steady, values, texturesLeft: textures.size, kernelsLeft: gpu.kernels.length, own: [...own()] };
}

/** Gives the error from reading a result after the context is lost, and the result of a launch after that. */
export function loseContext() {
  const { getContext } = HTMLCanvasElement.prototype;
  let gl;
  HTMLCanvasElement.prototype.getContext = function (...args) {
    return (gl = getContext.apply(this, args));
  };
  void GPU.isWebGL2Supported;
  const on = gpujsAccelerator({ mode: 'webgl2' }).defaultView;
  HTMLCanvasElement.prototype.getContext = getContext;
  const [source, lost, later] = [1, 0, 0].map((value) => arrayView(new Float32Array(20_000).fill(value)));
  addOne(on, source, lost);
  on.wait();
  gl.getExtension('WEBGL_lose_context').loseContext();
  let error;
  try {
    lost.synchronize();
  } catch ({ name }) {
    error = name;
  }
  addOne(on, source, later);
  return { error, later: later.get(0) };
}

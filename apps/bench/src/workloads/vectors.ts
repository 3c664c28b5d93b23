// `nbody` and `sepia` again, written with vectors, structs and textures, to show what those cost.
import {
  arrayView,
  copy,
  copyAsync,
  dot,
  extent,
  float3,
  parallelForEach,
  struct,
  type Texture,
  texture,
  unorm4,
} from 'tessamp';
import type { Operand, Workload } from '../workload.js';
import { sepiaLoop } from './grids.js';
import { nbodyLoop } from './maps.js';

const Body = struct({ position: float3, mass: 'f32' });

export const nbodyStruct: Workload = {
  name: 'nbody_struct',
  prepare(inputs) {
    const count = 4096;
    const [x, y, z, mass] = [inputs.floats(count), inputs.floats(count), inputs.floats(count), inputs.floats(count)];
    const bodies = arrayView(extent(count), Body, new ArrayBuffer(count * Body.byteLength));
    for (let k = 0; k < count; k++) bodies.set(k, { position: float3(x[k]!, y[k]!, z[k]!), mass: mass[k]! });
    const pulls = new Float32Array(count * 3);
    const out = arrayView(bodies.extent, float3, pulls);
    return {
      inputs: [bodies],
      output: out,
      launch: (on) =>
        parallelForEach(on, bodies.extent, () => [
          [bodies, out, count, float3, dot],
          (i) => {
            const own = bodies.get(i).position;
            let pull = float3();
            for (let k = 0; k < count; k++) {
              const other = bodies.get(k);
              const apart = other.position.sub(own);
              const inverse = 1 / Math.sqrt(dot(apart, apart) + 0.01);
              pull = pull.add(apart.mul(other.mass * inverse * inverse * inverse));
            }
            out.set(i, pull);
          },
        ]),
      javascript: () => nbodyLoop(out.data() as Float32Array, x, y, z, mass),
    };
  },
};

/** A texture and its pixels on the host. A texture moves only when it is copied. */
function image(height: number, width: number, pixels: Uint8ClampedArray): [Texture<typeof unorm4, 2>, Operand] {
  const texels = texture({ data: pixels, width, height });
  const operand: Operand = {
    data: () => pixels,
    refresh: () => copy(pixels, texels),
    discardData() {},
    synchronizeAsync: () => copyAsync(texels, pixels),
    dispose: () => texels.dispose(),
  };
  return [texels, operand];
}

export const sepiaTexture: Workload = {
  name: 'sepia_texture',
  prepare(inputs) {
    const [height, width] = [1080, 1921];
    const [before, after] = [
      new Uint8ClampedArray(inputs.words(height * width * 4, 8)),
      new Uint8ClampedArray(height * width * 4),
    ];
    const [pixels, input] = image(height, width, before);
    const [out, output] = image(height, width, after);
    return {
      inputs: [input],
      output,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [pixels, out, unorm4],
          (i) => {
            const [red, green, blue, alpha] = pixels.get(i);
            const toned = unorm4(
              0.393 * red + 0.769 * green + 0.189 * blue,
              0.349 * red + 0.686 * green + 0.168 * blue,
              0.272 * red + 0.534 * green + 0.131 * blue,
              alpha,
            );
            out.set(i, toned);
          },
        ]),
      javascript: () => sepiaLoop(after, before),
    };
  },
};

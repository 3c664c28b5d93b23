// Kernels as people write them, chosen for what tools do to them. Each gives the numbers that it computed.
import { cbrt } from '@tessamp/math-precise';
import { type AcceleratorView, arrayView, extent, f32, f64, fastMath, i32, parallelForEach } from 'tessamp';
import { preciseMath, u32 } from 'tessamp';
import clamp, { distance, HALF, OFFSET, PRIMES, settings, triple, twicePlusOne } from './helpers.js';
import * as helpers from './helpers.js';
import { Tally } from './tally.js';
import { bucketOf, scramble } from './vendor/hash.js';

export type Example = (on: AcceleratorView) => Promise<Iterable<number>>;

export const imports: Example = (on) => {
  const out = arrayView(new Float32Array(6));
  parallelForEach(on, out.extent, () => [
    [
      out,
      triple,
      OFFSET,
      HALF,
      PRIMES,
      settings,
      clamp,
      twicePlusOne,
      distance,
      helpers.triple,
      helpers.settings.gain,
      f32,
    ],
    ([k]) => {
      switch (k) {
        case 0:
          return out.set(k, triple(k + 2) + OFFSET);
        case 1:
          return out.set(k, helpers.triple(k) * helpers.settings.gain + HALF);
        case 2:
          return out.set(k, PRIMES[k]! * settings.gain + settings.window.width);
        case 3:
          return out.set(k, twicePlusOne(k));
        case 4:
          return out.set(k, Math.round(distance(k - 1, f32(k))));
        default:
          return out.set(k, clamp(k * k, 0) + clamp(-k, -1, 1));
      }
    },
  ]);
  return out.toArrayAsync();
};

/** Coverage tools count its branches and initialisers, and minifiers make its loop one expression. */
export const escapeTimes: Example = (on) => {
  const points = arrayView(extent(4, 2), Float32Array.of(0, 0, 1, 0, 2, 2, 0.5, 0.5));
  const counts = arrayView(new Int32Array(4));
  parallelForEach(on, counts.extent, () => [
    [points, counts],
    ([k]) => {
      const point = { real: points.get(k, 0), imaginary: points.get(k, 1) };
      let [x, y, steps] = [0.0, 0.0, 0];
      while (steps < 100 && x * x + y * y <= 4) {
        const next = x * x - y * y + point.real;
        y = 2 * x * y + point.imaginary;
        x = next;
        steps++;
      }
      counts.set(k, steps);
    },
  ]);
  return counts.toArrayAsync();
};

/** Minifiers spell these with `&&`, `!0`, `void 0` and `1 / 0`, and `keepNames` wraps the local functions. */
export const statements: Example = (on) => {
  const source = arrayView(Float32Array.of(-1, 2, -3, 0.25));
  const out = arrayView(Float32Array.of(9, 9, 9, 9));
  parallelForEach(on, out.extent, () => [
    [source, out],
    ([k]) => {
      const size = (x: number): number => (x < 0 ? -x : x);
      const rules = { isOther: (j: number): boolean => j !== k };
      function lesser(a: number, b: number = Infinity): number {
        return b < a ? b : a;
      }
      let isLargest = true;
      let least = Infinity;
      for (let j = 0; j < 4; j++) {
        if (!rules.isOther(j)) continue;
        if (source.get(j) > source.get(k)) isLargest = false;
        least = lesser(least, lesser(size(source.get(j))));
      }
      if (isLargest) return undefined;
      out.set(k, least);
      if (source.get(k) < -2) out.set(k, 0);
    },
  ]);
  return out.toArrayAsync();
};

/** Each result differs from what it would be if a tool dropped the cast. */
export const casts: Example = (on) => {
  const given = arrayView(Int32Array.of(2 ** 24 + 1, -1, 7));
  const out = arrayView(new Uint32Array(5));
  parallelForEach(on, out.extent, () => [
    [given, out, f32, i32, u32, scramble, bucketOf],
    ([k]) => {
      if (k === 0) out.set(k, f32(given.get(0)));
      else if (k === 1) out.set(k, Math.floor(u32(given.get(1)) / 3));
      else if (k === 2) out.set(k, i32(given.get(2) / 2) * 2);
      else out.set(k, k === 3 ? scramble(1) : bucketOf(scramble(k - 1), 1000));
    },
  ]);
  return out.toArrayAsync();
};

export const privateFields: Example = (on) => {
  const [tally, values] = [new Tally(), arrayView(Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8))];
  tally.add(on, values);
  tally.add(on, values);
  return tally.totals();
};

/** In hundredths, which every device's own functions get right. */
export const fast: Example = (on) => {
  const out = arrayView(Float32Array.of(1, 2));
  parallelForEach(on, out.extent, () => [
    [out, fastMath],
    (i) => {
      const { sin, cos } = fastMath.sincos(out.get(i));
      out.set(i, fastMath.round(100 * (fastMath.exp(out.get(i)) + sin - cos)));
    },
  ]);
  return out.toArrayAsync();
};

export const precise: Example = (on) => {
  const [ten, out] = [arrayView(Float32Array.of(10)), arrayView(new Float64Array(3))];
  parallelForEach(on, out.extent, () => [
    [ten, out, f64, cbrt, preciseMath],
    ([k]) => {
      const x = ten.get(0);
      out.set(k, k === 0 ? f64(x) / 3 : k === 1 ? cbrt(x * x * x) : preciseMath.log(x));
    },
  ]);
  return out.toArrayAsync();
};

// Standard workloads in which each work-item computes its own element: saxpy, blur, mandelbrot, nbody, blackscholes.
// The plain JavaScript loops have their sizes as constants, which suits V8 best. The kernels get theirs at run time.
import { type AcceleratorView, type ArrayView, arrayView, extent, parallelForEach } from 'tessamp';
import type { Workload } from '../workload.js';

type Vector = ArrayView<'f32', 1>;

export function launchSaxpy(on: AcceleratorView, out: Vector, scale: number, x: Vector, y: Vector): void {
  parallelForEach(on, out.extent, () => [[out, scale, x, y], (i) => out.set(i, scale * x.get(i) + y.get(i))]);
}

function saxpyLoop(out: Float32Array, x: Float32Array, y: Float32Array): void {
  for (let i = 0; i < out.length; i++) out[i] = 2.5 * x[i]! + y[i]!;
}

export const saxpy: Workload = {
  name: 'saxpy',
  prepare(inputs) {
    const length = 2 ** 22;
    const x = arrayView(inputs.floats(length));
    const y = arrayView(inputs.floats(length));
    const out = arrayView(new Float32Array(length));
    return {
      inputs: [x, y],
      output: out,
      launch: (on) => launchSaxpy(on, out, 2.5, x, y),
      javascript: () => saxpyLoop(out.data(), x.data(), y.data()),
    };
  },
};

function blurLoop(out: Float32Array, image: Float32Array): void {
  const side = 2048;
  for (let row = 0; row < side; row++) {
    for (let col = 0; col < side; col++) {
      let total = 0;
      for (let down = -2; down <= 2; down++) {
        const start = side * Math.min(Math.max(row + down, 0), side - 1);
        for (let across = -2; across <= 2; across++) {
          total += image[start + Math.min(Math.max(col + across, 0), side - 1)]!;
        }
      }
      out[row * side + col] = total * 0.04;
    }
  }
}

export const blur: Workload = {
  name: 'blur',
  prepare(inputs) {
    const [height, width] = [2048, 2048];
    const image = arrayView(extent(height, width), inputs.floats(height * width));
    const out = arrayView(image.extent, new Float32Array(height * width));
    return {
      inputs: [image],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [image, out, height, width],
          ([row, col]) => {
            let total = 0;
            for (let down = -2; down <= 2; down++) {
              const y = Math.min(Math.max(row + down, 0), height - 1);
              for (let across = -2; across <= 2; across++) {
                total += image.get(y, Math.min(Math.max(col + across, 0), width - 1));
              }
            }
            out.set(row, col, total * 0.04);
          },
        ]),
      javascript: () => blurLoop(out.data(), image.data()),
    };
  },
};

function mandelbrotLoop(out: Uint32Array): void {
  const side = 1024;
  for (let row = 0; row < side; row++) {
    const imaginary = -1.5 + (3 * row) / side;
    for (let col = 0; col < side; col++) {
      const real = -2 + (3 * col) / side;
      let x = 0;
      let y = 0;
      let steps = 0;
      while (steps < 256 && x * x + y * y <= 4) {
        const nextX = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = nextX;
        steps++;
      }
      out[row * side + col] = steps;
    }
  }
}

export const mandelbrot: Workload = {
  name: 'mandelbrot',
  prepare() {
    const [side, limit] = [1024, 256];
    const out = arrayView(extent(side, side), new Uint32Array(side * side));
    return {
      inputs: [],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [out, side, limit],
          ([row, col]) => {
            const real = -2 + (3 * col) / side;
            const imaginary = -1.5 + (3 * row) / side;
            let x = 0;
            let y = 0;
            let steps = 0;
            while (steps < limit && x * x + y * y <= 4) {
              const nextX = x * x - y * y + real;
              y = 2 * x * y + imaginary;
              x = nextX;
              steps++;
            }
            out.set(row, col, steps);
          },
        ]),
      javascript: () => mandelbrotLoop(out.data()),
    };
  },
};

export function nbodyLoop(
  out: Float32Array,
  x: Float32Array,
  y: Float32Array,
  z: Float32Array,
  mass: Float32Array,
): void {
  const count = 4096;
  for (let body = 0; body < count; body++) {
    const ownX = x[body]!;
    const ownY = y[body]!;
    const ownZ = z[body]!;
    let pullX = 0;
    let pullY = 0;
    let pullZ = 0;
    for (let other = 0; other < count; other++) {
      const dx = x[other]! - ownX;
      const dy = y[other]! - ownY;
      const dz = z[other]! - ownZ;
      const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
      const strength = mass[other]! * inverse * inverse * inverse;
      pullX += dx * strength;
      pullY += dy * strength;
      pullZ += dz * strength;
    }
    out[3 * body] = pullX;
    out[3 * body + 1] = pullY;
    out[3 * body + 2] = pullZ;
  }
}

export const nbody: Workload = {
  name: 'nbody',
  prepare(inputs) {
    const count = 4096;
    const x = arrayView(inputs.floats(count));
    const y = arrayView(inputs.floats(count));
    const z = arrayView(inputs.floats(count));
    const mass = arrayView(inputs.floats(count));
    const out = arrayView(extent(count, 3), new Float32Array(count * 3));
    return {
      inputs: [x, y, z, mass],
      output: out,
      launch: (on) =>
        parallelForEach(on, mass.extent, () => [
          [x, y, z, mass, out, count],
          ([body]) => {
            const ownX = x.get(body);
            const ownY = y.get(body);
            const ownZ = z.get(body);
            let pullX = 0;
            let pullY = 0;
            let pullZ = 0;
            for (let other = 0; other < count; other++) {
              const dx = x.get(other) - ownX;
              const dy = y.get(other) - ownY;
              const dz = z.get(other) - ownZ;
              const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
              const strength = mass.get(other) * inverse * inverse * inverse;
              pullX += dx * strength;
              pullY += dy * strength;
              pullZ += dz * strength;
            }
            out.set(body, 0, pullX);
            out.set(body, 1, pullY);
            out.set(body, 2, pullZ);
          },
        ]),
      javascript: () => nbodyLoop(out.data(), x.data(), y.data(), z.data(), mass.data()),
    };
  },
};

/** Abramowitz and Stegun, formula 26.2.17. */
function normalCdf(x: number): number {
  const t = 1 / (1 + 0.2316419 * Math.abs(x));
  const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  const upperTail = 0.39894228 * Math.exp(-0.5 * x * x) * series;
  return x > 0 ? 1 - upperTail : upperTail;
}

function blackScholesLoop(out: Float32Array, spot: Float32Array, strike: Float32Array, years: Float32Array): void {
  const rate = 0.02;
  const volatility = 0.3;
  for (let i = 0; i < out.length; i++) {
    const price = spot[i]!;
    const exercise = strike[i]!;
    const time = years[i]!;
    const spread = volatility * Math.sqrt(time);
    const d1 = (Math.log(price / exercise) + (rate + 0.5 * volatility * volatility) * time) / spread;
    out[i] = price * normalCdf(d1) - exercise * Math.exp(-rate * time) * normalCdf(d1 - spread);
  }
}

export const blackScholes: Workload = {
  name: 'blackscholes',
  prepare(inputs) {
    const [length, rate, volatility] = [2 ** 20, 0.02, 0.3];
    const spot = arrayView(inputs.floats(length, 5, 25));
    const strike = arrayView(inputs.floats(length, 1, 99));
    const years = arrayView(inputs.floats(length, 0.25, 9.75));
    const out = arrayView(new Float32Array(length));
    return {
      inputs: [spot, strike, years],
      output: out,
      launch: (on) =>
        parallelForEach(on, out.extent, () => [
          [spot, strike, years, out, rate, volatility, normalCdf],
          (i) => {
            const price = spot.get(i);
            const exercise = strike.get(i);
            const time = years.get(i);
            const spread = volatility * Math.sqrt(time);
            const d1 = (Math.log(price / exercise) + (rate + 0.5 * volatility * volatility) * time) / spread;
            out.set(i, price * normalCdf(d1) - exercise * Math.exp(-rate * time) * normalCdf(d1 - spread));
          },
        ]),
      javascript: () => blackScholesLoop(out.data(), spot.data(), strike.data(), years.data()),
    };
  },
};

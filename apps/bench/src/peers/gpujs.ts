// The standard workloads written by hand for gpu.js, where it can express them. Its times include its own copies.
import type { IGPUKernelSettings, IGPUSettings } from 'gpu.js';
import type { Contender } from '../contenders.js';

interface Program {
  /** gpu.js's own type leaves out two things that it takes. */
  readonly settings: { output: number[]; loopMaxIterations?: number; functions?: string[] };
  /** Set where the inputs are matrices, which gpu.js takes as arrays of rows. */
  readonly width?: number;
  /** Text, since gpu.js parses what a transpiler would rewrite. */
  readonly source: string;
}

const PROGRAMS: Readonly<Record<string, Program>> = {
  saxpy: {
    settings: { output: [2 ** 22] },
    source: 'function (x, y) { const i = this.thread.x; return 2.5 * x[i] + y[i]; }',
  },
  matmul: {
    settings: { output: [512, 512] },
    width: 512,
    source: `function (left, right) {
      let cell = 0;
      for (let k = 0; k < 512; k++) cell += left[this.thread.y][k] * right[k][this.thread.x];
      return cell;
    }`,
  },
  blur: {
    settings: { output: [2048, 2048] },
    width: 2048,
    source: `function (image) {
      let total = 0;
      for (let down = -2; down <= 2; down++) {
        const row = Math.min(Math.max(this.thread.y + down, 0), 2047);
        for (let across = -2; across <= 2; across++) {
          const col = Math.min(Math.max(this.thread.x + across, 0), 2047);
          total += image[row][col];
        }
      }
      return total * 0.04;
    }`,
  },
  mandelbrot: {
    settings: { output: [1024, 1024] },
    source: `function () {
      const real = this.thread.x * ${3 / 1024} - 2;
      const imaginary = this.thread.y * ${3 / 1024} - 1.5;
      let x = 0;
      let y = 0;
      let steps = 0;
      for (let turn = 0; turn < 256; turn++) {
        if (x * x + y * y > 4) break;
        const nextX = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = nextX;
        steps++;
      }
      return steps;
    }`,
  },
  nbody: {
    settings: { output: [4096], loopMaxIterations: 4096 },
    source: `function (x, y, z, mass) {
      const ownX = x[this.thread.x];
      const ownY = y[this.thread.x];
      const ownZ = z[this.thread.x];
      let pullX = 0;
      let pullY = 0;
      let pullZ = 0;
      for (let other = 0; other < 4096; other++) {
        const dx = x[other] - ownX;
        const dy = y[other] - ownY;
        const dz = z[other] - ownZ;
        const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
        const strength = mass[other] * inverse * inverse * inverse;
        pullX += dx * strength;
        pullY += dy * strength;
        pullZ += dz * strength;
      }
      return [pullX, pullY, pullZ];
    }`,
  },
  blackscholes: {
    settings: {
      output: [2 ** 20],
      functions: [
        `function normalCdf(x) {
          const t = 1 / (1 + 0.2316419 * Math.abs(x));
          const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
          const upperTail = 0.39894228 * Math.exp(-0.5 * x * x) * series;
          return x > 0 ? 1 - upperTail : upperTail;
        }`,
      ],
    },
    source: `function (spot, strike, years) {
      const price = spot[this.thread.x];
      const exercise = strike[this.thread.x];
      const time = years[this.thread.x];
      const spread = 0.3 * Math.sqrt(time);
      const d1 = (Math.log(price / exercise) + 0.065 * time) / spread;
      return price * normalCdf(d1) - exercise * Math.exp(-0.02 * time) * normalCdf(d1 - spread);
    }`,
  },
  reduce: {
    settings: { output: [2 ** 14] },
    source: `function (values) {
      let total = 0;
      for (let k = 0; k < 256; k++) total += values[this.thread.x * 256 + k];
      return total;
    }`,
  },
};

type Output = Float32Array | Float32Array[];

/** gpu.js in one of its modes. `threads` asks `webasm` for its workers. */
export function gpujsContender(mode: NonNullable<IGPUSettings['mode']>, threads: boolean = false): Contender {
  return {
    name: `gpujs-${mode}${threads ? '-threads' : ''}`,
    async enter(job, { name }) {
      const program = PROGRAMS[name];
      if (!program) return undefined;
      const { GPU } = (await import('gpu.js')).default;
      const gpu = new GPU({ mode });
      const settings = { ...program.settings, asyncMode: threads } as IGPUKernelSettings;
      const kernel = gpu.createKernel(program.source, settings);
      const args = job.inputs.map((input) => asArgument(input.data() as Float32Array, program.width));
      let output: Output;
      return {
        run: async () => (output = (await kernel(...args)) as Output),
        result() {
          // It changes mode without a word where it cannot compile a kernel.
          const used = (kernel.kernel.constructor as { mode?: string }).mode;
          if (used !== mode) throw new Error(`gpu.js ran in mode ${used}, not ${mode}.`);
          return output instanceof Float32Array ? output : output.flatMap((row) => Array.from(row));
        },
        close: () => gpu.destroy(),
      };
    },
  };
}

function asArgument(values: Float32Array, width: number | undefined): Output {
  if (width === undefined) return values;
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** Its three modes that run on the CPU. */
export const gpujsContenders: readonly Contender[] = [
  gpujsContender('cpu'),
  gpujsContender('webasm'),
  gpujsContender('webasm', true),
];

// The seven rules that give numbers their types. Each case uses values on which a wrong type gives a wrong answer.
import { AmpError, f32, f64, i32, kernelFunction, parallelForEach, u32 } from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, edges, ELEMENT_TYPES, floats, given, INT_MAX, ints, table, UINT_MAX } from '../data.js';
import { maps, tabulates, withDoubles } from '../kernels.js';

const { fround } = Math;
/** The first integer that `f32` cannot hold. */
const ODD = 16777217;
const STORED = [
  0,
  0.5,
  1.5,
  2.5,
  -0.5,
  -1.75,
  127,
  128,
  254.5,
  255.5,
  256,
  -129,
  32768,
  65537,
  -70000,
  3e9,
  -3e9,
  1e20,
  NaN,
  Infinity,
];

function stores(): Requirement['cases'] {
  const entries = ELEMENT_TYPES.flatMap((to) =>
    (['i32', 'u32', 'f32', 'f64'] as const).map((from): [string, Requirement['cases'][string]] => {
      const run: Check = maps(given(from, STORED), to, (a) => a, { gpuError: from[0] === 'f' ? 0 : 2 ** -23 });
      return [`${from}-to-${to}`, from === 'f64' || to === 'f64' ? withDoubles(run) : run];
    }),
  );
  return Object.fromEntries(entries);
}

export const numberRequirements: readonly Requirement[] = [
  {
    id: 'NUM-01',
    statement:
      'Literals and captured numbers are combined as JavaScript does. A whole result is an integer, and a cast pins a type.',
    cases: {
      'whole-however-spelled': tabulates(given('i32', [ODD, -ODD]), 'i32', (a, _, put) => {
        put(0, a * 1.0);
        put(1, a + 6 / 2);
        put(2, a + 0.25 * 8);
        put(3, a + (2 ** 40 + 1 - 2 ** 40));
      }),
      'captured-numbers-fold-in-double-precision': async ({ on }) => {
        const out = floats(1);
        for (const big of [1e12, 1e12 + 0.5]) {
          parallelForEach(on, out.extent, () => [[out, big], (i) => out.set(i, (big + 0.25 - 1e12) * 4)]);
          await contains(out, [(big + 0.25 - 1e12) * 4]);
        }
      },
      'captured-whole-number': async ({ on }) => {
        const [data, out] = [ints([ODD]), ints(1)];
        for (const step of [2, -4, 3e9]) {
          parallelForEach(on, out.extent, () => [[data, out, step], (i) => out.set(i, data.get(i) + step)]);
          await contains(out, [(ODD + step) | 0]);
        }
      },
      'casts-convert-the-exact-value': async ({ on }) => {
        const [out, seed, odd] = [ints(3), 2 ** 40 + 5, ODD];
        parallelForEach(on, out.extent, () => [
          [out, seed, odd, u32, i32, f32],
          ([k]) => out.set(k, k === 0 ? u32(seed) : k === 1 ? i32(-seed - 0.5) : i32(f32(odd))),
        ]);
        await contains(out, [5, -5, ODD - 1]);
      },
    },
  },
  {
    id: 'NUM-02',
    statement: 'Integers are signed or unsigned by where they come from. They wrap at 32 bits and have no -0.',
    cases: {
      'signed-wraps': maps(given('i32', [INT_MAX, 5]), 'i32', (a) => (a + 1 < 0 ? 1 : 0), {
        means: (a) => +(a === INT_MAX),
      }),
      'constant-takes-the-signedness': maps(given('u32', [0, 5]), 'i32', (a) => (a - 1 > 9 ? 1 : 0), {
        means: (a) => +(a === 0),
      }),
      'mixed-is-unsigned': maps(given('i32', [-5, 5], [1, 1], 'u32'), 'i32', (a, b) => (a + b > 9 ? 1 : 0), {
        means: (a) => +(a < 0),
      }),
      'negation-is-signed': maps(given('u32', [0, 5, 70000]), 'f32', (a) => -a, { means: (a) => 0 - a }),
      'bit-operators': tabulates(given('u32', [UINT_MAX - 255, 256]), 'f32', (a, _, put) => {
        put(0, a | 0);
        put(1, (a | 0) >>> 0);
        put(2, Math.imul(a, 1));
        put(3, a ^ 256);
      }),
      'no-negative-zero': maps(
        given('i32', [-4, 0], [2, 2]),
        'i32',
        (a, b) => (1 / (a % b) > 0 && 1 / -(a + 4) !== -Infinity ? 1 : 0),
        {
          means: () => 1,
        },
      ),
    },
  },
  {
    id: 'NUM-03',
    statement: 'Where two types meet, in an operation, a comparison or a join, the narrower takes the wider.',
    cases: {
      'sum-from-zero': maps(given('f32', [0.5, 0.25, -1.125]), 'f32', (a) => {
        let sum = 0;
        for (let k = 0; k < 3; k++) sum += a;
        return sum;
      }),
      join: maps(given('i32', [1, 2, 3], [0.5, 0.25, 0.75], 'f32'), 'f32', (a, b) => {
        let x = a;
        if (a > 1) x = b;
        return x;
      }),
      'widened-late-in-a-loop': maps(given('f32', [0.5, 1.25]), 'f32', (a) => {
        let [x, y, z] = [0, 0, 0];
        for (let k = 0; k < 4; k++) [x, y, z] = [y, z, z + a];
        return x;
      }),
      'integer-meets-f32': maps(given('i32', [ODD + 4, 7], [4, 0.5], 'f32'), 'f32', (a, b) => a - b, {
        means: (a, b) => fround(a) - b,
        gpuError: 2 ** -23,
      }),
      'f32-meets-f64': withDoubles(maps(given('f32', [0.1, 3], [1e-12, 0.1], 'f64'), 'f64', (a, b) => a + b)),
      'integer-meets-f64': withDoubles(maps(edges('u32', 'f64'), 'f64', (a, b) => a + b)),
      'conditional-argument': async ({ on }) => {
        const [whole, real, out] = [ints([ODD, ODD]), floats([2.5, 2.5]), ints(2)];
        parallelForEach(on, out.extent, () => [
          [whole, real, out],
          ([k]) => out.set(k, k === 0 ? whole.get(k) : real.get(k)),
        ]);
        await contains(out, [ODD, 2]);
      },
    },
  },
  {
    id: 'NUM-04',
    statement: '`/` and `**` give reals, but a quotient of integers that is then made an integer is exact.',
    cases: {
      'real-quotient': maps(given('i32', [7, -1, 1], [2, 4, 0]), 'f32', (a, b) => a / b, { gpuError: 2 ** -21 }),
      'real-power': maps(given('i32', [2, 2, 10], [-2, 10, 12]), 'f32', (a, b) => a ** b, {
        error: 2 ** -21,
        gpuError: 2 ** -16,
      }),
      'every-way-to-an-integer': tabulates(
        given('i32', [INT_MAX, -INT_MAX, ODD, -7], [3, 7, 1, 2]),
        'i32',
        kernelFunction(() => [
          [i32],
          (a: number, b: number, put: (row: number, value: number) => void) => {
            const quotient = a / b;
            put(0, (a / b) | 0);
            put(1, ~~(a / b));
            put(2, i32(a / b));
            put(3, a / b);
            put(4, Math.floor(quotient));
            put(5, Math.ceil(quotient));
          },
        ]),
      ),
    },
  },
  {
    id: 'NUM-05',
    statement: 'Integer products that are used as reals are computed as reals, and do not wrap.',
    cases: {
      distance: maps(given('i32', [196608, 3], [262144, 4]), 'f32', (a, b) => Math.sqrt(a * a + b * b), {
        gpuError: 2 ** -21,
      }),
      'stored-as-a-float': maps(given('i32', [1 << 20, -3], [1 << 20, 1 << 30]), 'f32', (a, b) => a * b),
      'through-a-variable': maps(given('i32', [1 << 20], [0.5], 'f32'), 'f32', (a, b) => {
        const square = a * a;
        return square * b;
      }),
      'multiplied-in-a-loop': maps(given('i32', [0, 5, 20, 40]), 'f32', (a) => {
        let power = 1;
        for (let k = 0; k < a; k++) power *= 4;
        return power;
      }),
      'wraps-as-an-integer': maps(given('i32', [INT_MAX, 65537]), 'i32', (a, b) => (a * b) ^ 1, {
        means: (a, b) => Math.imul(a, b) ^ 1,
      }),
    },
  },
  {
    id: 'NUM-06',
    statement:
      'A real with no width takes that of its uses: `f64` if it is made an integer unaided, and otherwise `f32`.',
    cases: {
      'meets-f32': maps(
        given(
          'f32',
          table(50, (k) => k + 1),
        ),
        'f32',
        (a) => a * 0.1,
        { means: (a) => a * fround(0.1) },
      ),
      'needs-no-doubles-to-compare': maps(given('i32', [1, 2, 9], [3, 3, 4]), 'i32', (a, b) => (a / b > 0.5 ? 1 : 0)),
      'stored-in-f64': withDoubles(maps(given('i32', [1, ODD], [3, 10]), 'f64', (a, b) => a / b + 0.1)),
      'meets-a-cast': withDoubles(
        maps(
          given('i32', [ODD]),
          'f32',
          kernelFunction(() => [[f64], (a: number, b: number) => f64(a) + 0.1 - b]),
        ),
      ),
      'integer-square-root': withDoubles(
        maps(given('u32', [65535 ** 2 - 1, 65535 ** 2, 4097 ** 2 - 1, UINT_MAX]), 'i32', (a) =>
          Math.floor(Math.sqrt(a)),
        ),
      ),
      'modulo-two-to-the-32': withDoubles(
        maps(given('u32', [1, 123456789, UINT_MAX]), 'u32', (a) => (a * 1664525 + 1013904223) % 2 ** 32),
      ),
    },
  },
  {
    id: 'NUM-07',
    statement: 'A store converts as a typed array does, and a fractional index is an error.',
    cases: {
      ...stores(),
      'fractional-index': async ({ on }) => {
        const [data, out] = [ints(4), ints(4)];
        await fails(
          async () => {
            parallelForEach(on, out.extent, () => [[data, out], ([k]) => out.set(k, data.get(k / 2))]);
            await out.synchronizeAsync();
          },
          AmpError,
          /index/i,
        );
      },
      'whole-float-index': async ({ on }) => {
        const [data, at, out] = [ints([5, 6, 7]), floats([2.5, 0, 1.25]), ints(3)];
        parallelForEach(on, out.extent, () => [[data, at, out], (i) => out.set(i, data.get(Math.floor(at.get(i))))]);
        await contains(out, [7, 5, 6]);
      },
    },
  },
];

// The number rules. Each case uses values on which a wrong type gives a wrong answer.
import { AmpError, f32, f64, i32, kernelFunction, parallelForEach, u32 } from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, edges, ELEMENT_TYPES, floats, given, INT_MAX, ints, table, UINT_MAX } from '../data.js';
import { computes, maps, tabulates, withDoubles } from '../kernels.js';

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
    statement: 'Literals and captured numbers are combined as JavaScript does, and a cast converts the exact value.',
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
    statement: "A whole number has JavaScript's value, whatever the types of the data that it comes from.",
    cases: {
      'past-the-signed-limit': withDoubles(maps(given('i32', [INT_MAX, 5]), 'i32', (a) => (a + 1 < 0 ? 1 : 0))),
      'unsigned-minus-one': withDoubles(maps(given('u32', [0, 5]), 'i32', (a) => (a - 1 > 9 ? 1 : 0))),
      'signed-plus-unsigned': withDoubles(maps(given('i32', [-5, 5], [1, 1], 'u32'), 'f32', (a, b) => a + b)),
      'unsigned-negated': withDoubles(maps(given('u32', [1, 70000, UINT_MAX - 255]), 'f32', (a) => -a)),
      'product-and-remainder': withDoubles(maps(edges('u32'), 'u32', (a, b) => (a * b) % 1000003)),
      'rounded-past-2-to-the-53': withDoubles(maps(edges('i32'), 'f64', (a, b) => a * b + 1 - a * b)),
      'small-with-an-outlier': withDoubles(
        maps(given('i32', [1, 2, 3, INT_MAX, 5, -INT_MAX], [4, 4, 4, 4, 4, 4]), 'i32', (a, b) => {
          let total = 0;
          for (let k = 0; k < b; k++) total += a * k;
          return total > 1e9 ? 1 : total < -1e9 ? -1 : total;
        }),
      ),
      'infinite-seed': withDoubles(
        maps(given('i32', [ODD, 3], [ODD - 1, 4]), 'i32', (a, b) => {
          let least = Infinity;
          for (let k = 0; k < 2; k++) least = Math.min(least, k ? a : b);
          return least;
        }),
      ),
      'bit-operators': tabulates(given('u32', [UINT_MAX - 255, 256]), 'f32', (a, _, put) => {
        put(0, a | 0);
        put(1, (a | 0) >>> 0);
        put(2, Math.imul(a, 1));
        put(3, a ^ 256);
      }),
      'negative-zero-as-a-divisor': withDoubles(
        maps(given('i32', [-4, 0, 4], [2, 2, 2]), 'i32', (a, b) => +(1 / (a % b) > 0) + 2 * +(1 / -a < 0)),
      ),
    },
  },
  {
    id: 'NUM-03',
    statement: 'A whole number that meets a fraction becomes one, but comparisons go by the values.',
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
      'whole-against-f32': withDoubles(
        maps(
          given('i32', [ODD, ODD - 1, -ODD, INT_MAX], [ODD, ODD, -ODD, INT_MAX], 'f32'),
          'i32',
          (a, b) => +(a < b) + 2 * +(a === b),
        ),
      ),
      'f32-against-a-constant': tabulates(given('f32', [0.7, 0.1, 0.5]), 'i32', (a, _, put) => {
        put(0, +(a >= 0.7));
        put(1, +(a <= 0.1));
        put(2, +(a === 0.1));
        put(3, +(Math.max(a, 0.7) >= 0.7));
        put(4, +((a < 0.3 ? 0.1 : a) === 0.1));
      }),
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
    statement:
      'A quotient or a root of whole numbers gives its binary64 answer where it is compared or made an integer.',
    cases: {
      'real-quotient': maps(given('i32', [7, -1, 1], [2, 4, 0]), 'f32', (a, b) => a / b, { gpuError: 2 ** -21 }),
      'real-power': withDoubles(
        maps(given('i32', [2, 2, 10], [-2, 10, 12]), 'f32', (a, b) => a ** b, { gpuError: 2 ** -16 }),
      ),
      wholeness: withDoubles(
        maps(given('i32', [ODD, ODD + 1, 9], [2, 2, 0]), 'i32', (a, b) => +Number.isInteger(a / b)),
      ),
      'carried-round-a-loop': withDoubles(
        maps(given('i32', [3 * 2 ** 29 + 2, ODD, 48]), 'i32', (a) => {
          let n = a;
          while (n % 2 === 0) n /= 2;
          return n;
        }),
      ),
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
    statement: 'A product of whole numbers wraps only where no more than its low bits are used.',
    cases: {
      distance: withDoubles(
        maps(given('i32', [196608, 3], [262144, 4]), 'f32', (a, b) => Math.sqrt(a * a + b * b), { gpuError: 2 ** -21 }),
      ),
      'stored-as-a-float': withDoubles(maps(given('i32', [1 << 20, -3], [1 << 20, 1 << 30]), 'f32', (a, b) => a * b)),
      'through-a-variable': withDoubles(
        maps(given('i32', [1 << 20], [0.5], 'f32'), 'f32', (a, b) => {
          const square = a * a;
          return square * b;
        }),
      ),
      'multiplied-in-a-loop': withDoubles(
        maps(given('i32', [0, 5, 20, 40]), 'f32', (a) => {
          let power = 1;
          for (let k = 0; k < a; k++) power *= 4;
          return power;
        }),
      ),
      'wraps-as-an-integer': maps(given('i32', [INT_MAX, 65537]), 'i32', (a, b) => (a * b) ^ 1, {
        means: (a, b) => Math.imul(a, b) ^ 1,
      }),
    },
  },
  {
    id: 'NUM-06',
    statement: 'A fraction is binary32, unless an option, its data, its use or a large operand asks for binary64.',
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
      'pixels-need-no-doubles': maps(given('u8', [0, 100, 255], [10, 20, 31]), 'u8c', (a, b) =>
        a / 255 > 0.3 ? (a + b) / 2 : b,
      ),
      'leads-to-an-f64-store': withDoubles(maps(given('f32', [0.1, ODD - 1], [0.2, 1]), 'f64', (a, b) => a * 0.1 + b)),
      'difference-of-large-values': withDoubles(
        maps(given('i32', [1800000030], [1800000000]), 'f32', (a, b) => a / 60 - b / 60, { gpuError: 2 ** -23 }),
      ),
      'constant-beyond-binary32': withDoubles(maps(given('f32', [3, 0.5]), 'f32', (a) => (a * 1e60) / 1e59)),
      'asked-for-by-the-launch': withDoubles(async ({ on }) => {
        const [data, out] = [floats([1, 3]), floats(2)];
        const kernel = (x: number): number => x + 1e-9 - x;
        parallelForEach(on, out.extent, () => [[data, out, kernel], (i) => out.set(i, kernel(data.get(i)))], {
          reals: 'f64',
        });
        await contains(out, Float32Array.of(kernel(1), kernel(3)));
      }),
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
  {
    id: 'NUM-08',
    statement: 'Code that captured values keep from running changes no type, and is no reason to refuse a kernel.',
    cases: {
      'dead-arm-is-a-fraction': computes([{ halve: false }], (a, options) => {
        let x = a + 2 ** 24 + 1;
        if (options.halve) x *= 0.5;
        return x - 2 ** 24;
      }),
      'option-that-is-absent': computes([{} as { weights?: number[]; count?: number }], (a, options) => {
        let sum = a;
        for (let k = 0; k < (options.count ?? 0); k++) sum += options.weights![k]!;
        return options.weights ? sum * options.weights[0]! : sum;
      }),
      'empty-list-of-objects': computes([[] as { size: number }[]], (a, list) =>
        a < list.length ? list[a]!.size : -a,
      ),
      'undefined-on-no-path-taken': computes([], (a) => {
        let x: number | undefined;
        if (a >= 0) x = 2 * a;
        return x! + 1;
      }),
    },
  },
];

// Checks that every mode must pass. They use nothing of Node's or Vitest's, so that a browser can run them too.
// The oracle is plain JavaScript.
import { libraryFunction } from '@tessamp/lang/internal';
import fc from 'fast-check';
import {
  arrayView,
  atomicCompareExchange,
  atomicExchange,
  atomicFetchAdd,
  atomicFetchMax,
  direct3dPrintf,
  extent,
  f32FromBits,
  f32ToBits,
  f64,
  index,
  kernelFunction,
  mulHi,
  parallelForEach,
  preciseMath,
  setDebugSink,
  umulHi,
} from 'tessamp';
import { awkwardPair } from '../../ir/test/support/doubles.js';

function same(actual, expected, what = 'the result') {
  const [a, b] = [Array.from(actual), Array.from(expected)];
  const at = b.findIndex((value, k) => !Object.is(a[k], value));
  if (a.length !== b.length) throw new Error(`${what} has ${a.length} elements, not ${b.length}`);
  if (at >= 0) throw new Error(`${what} has ${a[at]} at ${at}, not ${Object.is(b[at], -0) ? '-0' : b[at]}`);
}

function failure(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('nothing was thrown');
}

const count = (length, f = (k) => k) => Array.from({ length }, (_, k) => f(k));

const EDGES = [0, 1, 2, 3, 7, 15, 16, 17, 31, 32, 255, 256, 32767, 32768, 65535, 65536, 65537]
  .concat([2 ** 20, 2 ** 23 + 1, 2 ** 24 - 1, 2 ** 24, 2 ** 24 + 1, 821892087, 2 ** 31 - 1, 2 ** 31])
  .flatMap((value) => [value, 0 - value]);

/** All pairs of edges within the bounds, and random pairs of every size. */
function pairs(Type, min, max, seed) {
  const inBounds = (value) => value >= min && value <= max;
  const edges = [...new Set(Type.from(EDGES))].filter(inBounds);
  const any = fc.tuple(fc.noBias(fc.integer({ min, max })), fc.nat(31)).map(([value, k]) => Math.trunc(value / 2 ** k));
  const random = fc.sample(fc.tuple(any, any), { numRuns: 1500, seed });
  const all = [...edges.flatMap((a) => edges.map((b) => [a, b])), ...random];
  return [0, 1].map((side) => Type.from(all, (pair) => pair[side]));
}

/** Runs `f` at every index and for every `k`, as a kernel and as JavaScript. */
function compareWithJavaScript(on, f, operations, Out, xs, ys) {
  const [a, b] = [arrayView(xs), arrayView(ys)];
  const out = arrayView(extent(operations, xs.length), new Out(operations * xs.length));
  parallelForEach(on, out.extent, () => [[a, b, out, f], (i) => out.set(i, f(i[0], a.get(i[1]), b.get(i[1])))]);
  const results = out.toArray();
  for (let k = 0; k < operations; k++) {
    const expected = Out.from(xs, (x, i) => f(k, x, ys[i]));
    const at = expected.findIndex((value, i) => !Object.is(results[k * xs.length + i], value));
    if (at >= 0)
      throw new Error(`case ${k} of ${xs[at]}, ${ys[at]} gave ${results[k * xs.length + at]}, not ${expected[at]}`);
  }
}

const INTEGER_OPERATIONS = 22;
const integerOperation = kernelFunction(() => [
  [mulHi, umulHi],
  (k, a, b) => {
    if (k === 0) return (a + b) | 0;
    if (k === 1) return (a - b) | 0;
    if (k === 2) return Math.imul(a, b);
    if (k === 3) return (a / b) | 0;
    if (k === 4) return (a % b) | 0;
    if (k === 5) return a & b;
    if (k === 6) return a | b;
    if (k === 7) return a ^ b;
    if (k === 8) return ~a;
    if (k === 9) return a << b;
    if (k === 10) return a >> b;
    if (k === 11) return (a >>> b) | 0;
    if (k === 12) return Math.min(a, b) | 0;
    if (k === 13) return Math.max(a, b) | 0;
    if (k === 14) return Math.abs(a) | 0;
    if (k === 15) return Math.clz32(a);
    if (k === 16) return mulHi(a, b);
    if (k === 17) return umulHi(a, b) | 0;
    if (k === 18) return (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a === b ? 4 : 0);
    if (k === 19) return ((a / 7) | 0) ^ (b % 1000);
    if (k === 20) return (a & 0xff0ff0) + (b >> 19) + (a << 3);
    return (((a / 16) | 0) + (b % 64)) | 0;
  },
]);

const DOUBLE_OPERATIONS = [
  'a + b',
  'a - b',
  'a * b',
  'a / b',
  'a % b',
  'Math.sqrt(Math.abs(a))',
  'Math.floor(a)',
].concat(['Math.ceil(-a)', 'Math.min(a, b)', 'a <= b ? a : b', 'a | 0']);

function doubles(seed) {
  const all = fc.sample(awkwardPair, { numRuns: 300, seed });
  return [0, 1].map((side) => Float64Array.from(all, (pair) => pair[side]));
}

const FLOATS = [0, 0.25, 0.5, 1, 1.5, 2.5, 3.7, 65535.5, 65536, 8388607.5, 2 ** 24 + 2, 2 ** 31, 2 ** 32 + 512]
  .concat([2 ** 54 + 2 ** 31, 1e30, 3.4028234663852886e38, 2 ** -126, 1e-20, Infinity, NaN])
  .flatMap((value) => [value, -value]);

export const SCENARIOS = {
  ...Object.fromEntries(
    [
      [Int32Array, 0, 65535],
      [Int32Array, -(2 ** 24), 2 ** 24],
      [Int32Array, -(2 ** 31), 2 ** 31 - 1],
      [Uint32Array, 0, 2 ** 32 - 1],
    ].map(([Type, min, max]) => [
      `every integer operation is exact on a ${Type.name} from ${min} to ${max}`,
      (on, seed) =>
        compareWithJavaScript(on, integerOperation, INTEGER_OPERATIONS, Int32Array, ...pairs(Type, min, max, seed)),
    ]),
  ),

  'floats become integers and bits as in JavaScript'(on) {
    const f = kernelFunction(() => [[f32ToBits], (k, x) => (k === 0 ? x | 0 : Number.isNaN(x) ? 0 : f32ToBits(x) | 0)]);
    compareWithJavaScript(on, f, 2, Int32Array, Float32Array.from(FLOATS), Float32Array.from(FLOATS));
  },

  'integers and bits become floats as in JavaScript'(on, seed) {
    const f = kernelFunction(() => [[f32FromBits], (k, a) => (k === 0 ? Math.fround(a) : f32FromBits(a | 0x800000))]);
    compareWithJavaScript(on, f, 2, Float32Array, ...pairs(Int32Array, -(2 ** 31), 2 ** 31 - 1, seed));
    compareWithJavaScript(on, f, 2, Float32Array, ...pairs(Uint32Array, 0, 2 ** 32 - 1, seed));
  },

  'NaN, the infinities and -0 behave in min, max and rounding'(on) {
    const f = (k, x, y) => {
      if (k < 2) return k === 0 ? Math.min(x, y) : Math.max(x, y);
      if (k < 4) return k === 2 ? Math.round(x) : Math.trunc(x);
      if (k < 6) return k === 4 ? Math.max(x, 0) : Math.min(x, 1);
      return x < y ? -Infinity : x > y ? NaN : -0;
    };
    const xs = Float32Array.from(FLOATS.flatMap((x) => FLOATS.map(() => x)));
    compareWithJavaScript(on, f, 7, Float32Array, xs, Float32Array.from(FLOATS.flatMap(() => FLOATS)));
  },

  'every step of a float sum is rounded to binary32'(on) {
    const [out, steps] = [arrayView(Float32Array.of(2 ** 24 - 2)), 10];
    parallelForEach(on, out.extent, () => [
      [out, steps],
      (i) => {
        let sum = out.get(i);
        for (let k = 0; k < steps; k++) sum += 1;
        out.set(i, sum);
      },
    ]);
    same(out.toArray(), [2 ** 24]);
  },

  'a padded launch over a section leaves the rest of the buffer alone'(on) {
    for (const Type of [Float32Array, Int32Array, Int8Array]) {
      const data = Type.from(count(9 * 11, (k) => k * 40_000_003));
      const isInside = (k) => k >= 22 && k < 77 && k % 11 >= 3 && k % 11 < 9 && k % 11 !== 4;
      const expected = data.map((value, k) => (isInside(k) ? 100 * (Math.floor(k / 11) - 2) + (k % 11) - 3 : value));
      const whole = arrayView(extent(9, 11), data);
      const part = whole.section(index(2, 3), extent(5, 6));
      parallelForEach(on, part.extent.tile(4, 4).pad(), () => [
        [part],
        (t) => {
          if (part.extent.contains(t.global) && t.global[1] !== 1) part.set(t.global, 100 * t.global[0] + t.global[1]);
        },
      ]);
      same(whole.toArray(), expected, Type.name);
    }
  },

  'results feed the next launch while they outgrow one float'(on) {
    let [from, to] = [arrayView(Int32Array.from(count(10))), arrayView(new Int32Array(10))];
    let expected = from.toArray();
    for (let step = 0; step < 8; step++, [from, to] = [to, from]) {
      parallelForEach(on, to.extent, () => [
        [from, to],
        ([i]) => to.set(i, Math.imul(from.get(i), 97) - from.get(9 - i)),
      ]);
      expected = expected.map((value, i, all) => Math.imul(value, 97) - all[9 - i]);
    }
    same(from.toArray(), expected);
  },

  'counters are exact on both sides of 2^24'(on, seed) {
    const near = fc.oneof(fc.integer({ min: -40, max: 40 }), fc.integer({ min: 2 ** 24 - 40, max: 2 ** 24 + 40 }));
    const f = (first, reach, step, i) => {
      let [sum, best, falling] = [first, 0, 0 - first];
      for (let j = i - reach; j <= i + reach; j++) {
        for (let k = 0; k < 3; k += 2) sum += step;
        if ((j & 1) === 0) falling -= 3;
        else best = sum;
      }
      return (sum ^ (best << 1) ^ (falling << 2)) | 0;
    };
    const property = fc.property(near, fc.nat(9), fc.integer({ min: -3, max: 3 }), (first, reach, step) => {
      const out = arrayView(new Int32Array(4));
      parallelForEach(on, out.extent, () => [
        [out, f, first, reach, step],
        ([i]) => out.set(i, f(first, reach, step, i)),
      ]);
      same(
        out.toArray(),
        count(4, (i) => f(first, reach, step, i)),
      );
    });
    fc.assert(property, { seed, numRuns: 20 });
  },

  'a counter that wraps puts no bound on its loop'(on) {
    const f = (_, start) => {
      let steps = 2 ** 24 - 8;
      for (let hash = start | 0; (hash = (hash + 0x61c88647) | 0) < 2_140_000_000;) steps++;
      return steps;
    };
    compareWithJavaScript(on, f, 1, Int32Array, Int32Array.from(count(4)), new Int32Array(4));
  },

  'a loop runs past every cap'(on) {
    const out = arrayView(Int32Array.of(1001, 70_000, 200_000));
    parallelForEach(on, out.extent, () => [
      [out],
      (i) => {
        let steps = 0;
        for (let left = out.get(i); left > 0; left--) steps += 2;
        out.set(i, steps);
      },
    ]);
    same(out.toArray(), [2002, 140_000, 400_000]);
  },

  'a work-item writes without a bound, and reads back what it wrote'(on) {
    const [out, length] = [arrayView(extent(3, 700), new Uint32Array(2100)), 700];
    parallelForEach(on, extent(3), () => [
      [out, length],
      ([row]) => {
        for (let k = 0; k < length; k++) out.set(row, k, row + k);
        for (let k = 1; k < 20 + row; k++) out.set(row, k, Math.imul(out.get(row, k - 1), 1664525) + 1);
      },
    ]);
    const expected = Uint32Array.from(count(2100, (k) => Math.floor(k / 700) + (k % 700)));
    for (let row = 0; row < 3; row++) {
      for (let k = 700 * row + 1; k < 701 * row + 20; k++) expected[k] = Math.imul(expected[k - 1], 1664525) + 1;
    }
    same(out.toArray(), expected);
  },

  'a scan keeps its variables across barriers in a loop in a helper'(on) {
    const values = count(96, (k) => Math.imul(k, 0x9e3779b9));
    const data = arrayView(Int32Array.from(values));
    const scan = (t, shared) => {
      for (let gap = 1; gap < 24; gap *= 2) {
        t.barrier.wait();
        const left = t.local[0] >= gap ? shared.get(t.local[0] - gap) : 0;
        t.barrier.wait();
        shared.set(t.local, shared.get(t.local) + left);
      }
    };
    parallelForEach(on, data.extent.tile(24), () => [
      [data, scan],
      (t) => {
        const shared = t.tileStatic('i32', 24);
        const own = data.get(t);
        shared.set(t.local, own);
        scan(t, shared);
        data.set(t, shared.get(t.local) - own);
      },
    ]);
    same(
      data.toArray(),
      count(96, (k) => values.slice(k - (k % 24), k).reduce((a, b) => (a + b) | 0, 0)),
    );
  },

  'a tile waits for a work-item that needs more passes'(on) {
    const out = arrayView(new Int32Array(16));
    parallelForEach(on, out.extent.tile(8), () => [
      [out, atomicFetchAdd],
      (t) => {
        const total = t.tileStatic('i32', 1);
        if (t.local[0] === 0) total.set(0, 0);
        t.barrier.wait();
        for (let k = 0; k < t.global[0]; k++) if (atomicFetchAdd(total.ref(0), 1) < 0) break;
        t.barrier.wait();
        out.set(t, total.get(0));
      },
    ]);
    same(
      out.toArray(),
      count(16, (k) => (k < 8 ? 28 : 92)),
    );
  },

  'atomics hand out every ticket once'(on) {
    const [counters, owners] = [arrayView(Uint32Array.of(2 ** 32 - 100, 0)), arrayView(new Int32Array(1000))];
    parallelForEach(on, owners.extent, () => [
      [counters, owners, atomicFetchAdd, atomicFetchMax],
      ([i]) => {
        owners.set((atomicFetchAdd(counters.ref(0), 1) + 100) | 0, i);
        atomicFetchMax(counters.ref(1), (i << 22) >>> 0);
      },
    ]);
    same(owners.toArray().sort(), count(1000));
    same(counters.toArray(), [900, 999 * 2 ** 22]);
  },

  'a lock guards a plain update'(on) {
    const cells = arrayView(new Int32Array(2));
    parallelForEach(on, extent(40), () => [
      [cells, atomicCompareExchange, atomicExchange],
      ([i]) => {
        while (!atomicCompareExchange(cells.ref(0), { value: 0 }, 1));
        cells.set(1, cells.get(1) + i);
        atomicExchange(cells.ref(0), 0);
      },
    ]);
    same(cells.toArray(), [0, 780]);
  },

  'local arrays work in variables and in memory'(on) {
    for (const length of [6, 300]) {
      const out = arrayView(new Int32Array(5));
      const walk = kernelFunction(() => [
        [length],
        (start) => {
          const marks = new Int16Array(length);
          for (let k = 0; k < 9; k++) marks[(start * k * k) % length] += 9000 * k;
          return marks[0] + 3 * marks[start];
        },
      ]);
      parallelForEach(on, out.extent, () => [[out, walk], ([i]) => out.set(i, walk(i))]);
      same(out.toArray(), count(5, walk));
    }
  },

  'a gather out of range names its index, and the next launch works'(on) {
    const [table, out] = [arrayView(Float32Array.of(5, 6, 7)), () => arrayView(new Float32Array(4))];
    const gather = (positions, target) => {
      parallelForEach(on, target.extent, () => [
        [table, positions, target],
        (i) => target.set(i, table.get(positions.get(i))),
      ]);
      return target.toArray();
    };
    const error = failure(() => gather(arrayView(Int32Array.of(0, 1, -2000000001, 2)), out()));
    same(
      [error.code, /Index \(-2000000001\) .* `table\d*`, whose extent is \(3\)/.test(error.message)],
      ['out-of-range', true],
    );
    same(gather(arrayView(Int32Array.of(2, 0, 1, 2)), out()), [7, 5, 6, 7]);
  },

  'nothing runs after every work-item has failed'(on) {
    const [grid, line, row] = [
      arrayView(extent(2, 8), new Float32Array(16)),
      arrayView(new Float32Array(8)),
      16_000_000,
    ];
    const out = arrayView(new Float32Array(8));
    const error = failure(() => {
      parallelForEach(on, out.extent, () => [
        [grid, line, out, row],
        ([i]) =>
          out.set(7 - i, grid.get((line.get(0) | 0) + row, i + (line.get(i) | 0)) + line.get((line.get(0) | 0) + row)),
      ]);
      out.synchronize();
    });
    same([error.code], ['out-of-range']);
  },

  'printing gives every value exactly'(on) {
    const [lines, values] = [[], arrayView(Uint32Array.of(4294967295, 16777217))];
    const previous = setDebugSink((text) => lines.push(text));
    try {
      parallelForEach(on, values.extent, () => [
        [values, direct3dPrintf],
        ([i]) => {
          for (let k = 0; k < 2; k++) direct3dPrintf('%d %u %g', i - k, values.get(i), k + 0.5);
        },
      ]);
      on.wait();
    } finally {
      setDebugSink(previous);
    }
    same(lines.sort(), ['-1 4294967295 1.5', '0 16777217 1.5', '0 4294967295 0.5', '1 16777217 0.5']);
  },

  'a kernel reads more arrays than a GPU has texture units'(on) {
    const views = Object.fromEntries(count(20, (k) => [`v${k}`, arrayView(Int32Array.of(k << 24, k))]));
    const out = arrayView(new Int32Array(2));
    const sum = Object.keys(views)
      .map((name) => `views.${name}.get(i)`)
      .join(' + ');
    parallelForEach(
      on,
      out.extent,
      new Function('views', 'out', `return () => [[views, out], (i) => out.set(i, ${sum})]`)(views, out),
    );
    same(out.toArray(), [190 << 24, 190]);
  },

  'each binary64 operation has the bits that JavaScript gives'(on, seed) {
    for (const operation of DOUBLE_OPERATIONS) {
      compareWithJavaScript(on, new Function('k', 'a', 'b', `return ${operation}`), 1, Float64Array, ...doubles(seed));
    }
  },

  'the math functions keep their special cases'(on) {
    const f = (k, x, y) =>
      k === 0 ? Math.tanh(x) : k === 1 ? Math.log(x) : k === 2 ? Math.exp(x) : k === 3 ? x ** y : x % y;
    const [xs, ys] = [Float32Array.of(0, -1000, Infinity, -Infinity, NaN), Float32Array.of(0, 2, 1, 3, 1)];
    compareWithJavaScript(on, f, 5, Float32Array, xs, ys);
  },
};

/** These have binary64 routines inside a loop, which in WebGL 1 takes SwiftShader up to a minute to compile. */
export const SHARED_ROUTINE_SCENARIOS = {
  'binary64 operations that share their routines keep their bits'(on, seed) {
    const cases = DOUBLE_OPERATIONS.map((operation, k) => `if (k === ${k}) return ${operation};`).join(' ');
    const f = new Function('k', 'a', 'b', `${cases} return 0;`);
    compareWithJavaScript(on, f, DOUBLE_OPERATIONS.length, Float64Array, ...doubles(seed));
  },

  'a math function may have local arrays and any integer operation'(on, seed) {
    const mixed = libraryFunction('test.mixed', ['i32', 'i32', 'i32'], () => [
      [integerOperation, f64],
      (k, a, b) => {
        const words = new Float64Array(3);
        for (let j = 0; j < 3; j++) words[j] = f64(integerOperation(k, a, b)) / (j + 3);
        return words[k & 1] + words[2];
      },
    ]);
    const [xs, ys] = pairs(Int32Array, -(2 ** 31), 2 ** 31 - 1, seed).map((all) => all.slice(-6));
    compareWithJavaScript(on, mixed, INTEGER_OPERATIONS, Float64Array, xs, ys);
  },

  'binary64 passes through parameters, a math function, tile and local memory, and a print'(on) {
    const [values, scale, { log }] = [Float64Array.from(count(8, (k) => (k + 1) / 7)), Math.PI, preciseMath];
    const [input, out, lines] = [arrayView(values), arrayView(new Float64Array(8)), []];
    const previous = setDebugSink((line) => lines.push(line));
    try {
      parallelForEach(on, out.extent.tile(4), () => [
        [input, out, scale, log, direct3dPrintf],
        (t) => {
          const [shared, own] = [t.tileStatic('f64', 4), new Float64Array(2)];
          const x = input.get(t.global);
          own[t.local[0] & 1] = x;
          shared.set(t.local, log(x * scale));
          t.barrier.wait();
          out.set(t.global[0] ^ 4, shared.get(t.local[0] ^ 1) + own[t.local[0] & 1]);
          if (t.global[0] === 0) direct3dPrintf('%.17g', x);
        },
      ]);
      same(
        out.toArray(),
        count(8, (k) => log(values[k ^ 5] * scale) + values[k ^ 4]),
      );
    } finally {
      setDebugSink(previous);
    }
    same(lines, [values[0].toPrecision(17)]);
  },
};

// Faults that users of other kernel libraries have reported, each with the rest of its kind.
import {
  array,
  arrayView,
  atomicFetchInc,
  type CompileError,
  extent,
  kernelFunction,
  OutOfMemoryError,
  parallelForEach,
} from 'tessamp';
import { check, fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, counting, edges, floats, given, ints, specials, table, UINT_MAX } from '../data.js';
import { type Formula, kernelOf, maps, mapsVerbatim, refuses, tabulates, verbatim } from '../kernels.js';

const answers = (...pairs: [number, number][]): { means: Formula } => ({ means: (a) => new Map(pairs).get(a)! });

export const fieldRequirements: readonly Requirement[] = [
  {
    id: 'FIELD-01',
    statement: 'A kernel means the same after a minifier has rewritten it.',
    cases: {
      'loop-body-as-one-comma-expression': mapsVerbatim(
        given('f32', [0, 1, -1, 2, 0.5, -2, 0], [0, 0, 0, 2, 0.5, 0, 1]),
        'i32',
        '(e,t)=>{let n=0,r=0,o=0,i;for(;o<100&&n*n+r*r<=4;)i=n*n-r*r+e,r=2*n*r+t,n=i,o++;return o}',
      ),
      'logical-operators-as-statements': async ({ on }) => {
        const [v, w] = [ints([-1, 2, -3]), ints([-1, 2, -3])];
        parallelForEach(
          on,
          v.extent,
          kernelOf('i=>{let x=v.get(i);x<0&&v.set(i,0),x<0||w.set(i,9),x<-2?w.set(i,7):void 0}', { v, w }),
        );
        await contains(v, [0, 2, 0]);
        await contains(w, [-1, 9, 7]);
      },
      'short-booleans': mapsVerbatim(
        counting(),
        'i32',
        '(e,t)=>{let n=!1,r=!0;for(let o=2;o<t;o++)e%o||(n=!0,r=!r);return n?r?1:2:+!!t}',
      ),
      'return-void': async ({ on }) => {
        const v = ints(4);
        parallelForEach(
          on,
          v.extent,
          kernelOf('([e])=>{if(1&e)return void 0;if(e)return void v.set(e,5);v.set(e,6)}', { v }),
        );
        await contains(v, [6, 0, 5, 0]);
      },
      'infinity-as-a-quotient': mapsVerbatim(
        counting('f32'),
        'f32',
        '(e,t)=>{let n=1/0,r=-1/0;for(let o=0;o<t;o++)n=Math.min(n,e-o),e+o>r&&(r=e+o);return t&&n+r||n}',
      ),
      'nameless-helpers': async ({ on }) => {
        const out = ints([3]);
        const outer = verbatim('((e)=>k(()=>[[e],t=>e(t)+1]))([t=>2*t][0])', { k: kernelFunction });
        parallelForEach(on, out.extent, kernelOf('t=>out.set(t,(0,e.f)(out.get(t)))', { out, e: { f: outer } }));
        await contains(out, [7]);
      },
      'variable-reused-for-another-type': mapsVerbatim(
        given('i32', [16777217, 3], [0.5, 1.25], 'f32'),
        'i32',
        '(e,t)=>{var n=4*t,r=0|n;return n=e,n+=r,n}',
      ),
      'inlined-calls': mapsVerbatim(
        counting(),
        'i32',
        '(e,t)=>function(e,n){for(;n--;)e+=n;return e}(e,t)+((e)=>e*e)(t)',
      ),
    },
  },
  {
    id: 'FIELD-02',
    statement: 'A cached kernel never keeps an earlier launch’s captures.',
    cases: {
      'whole-then-fractional': async ({ on }) => {
        for (const gain of [3, 2.5, -1, 3e9, 0, 3]) {
          const data = floats([1, 2]);
          parallelForEach(on, data.extent, () => [[data, gain], (i) => data.set(i, data.get(i) * gain)]);
          await contains(data, [gain, 2 * gain]);
        }
      },
      'one-factory-two-functions': async ({ on }) => {
        for (const operation of [(x: number) => -x, (x: number) => ~x]) {
          const data = ints([1, 2]);
          parallelForEach(on, data.extent, () => [[data, operation], (i) => data.set(i, operation(data.get(i)))]);
          await contains(data, [operation(1), operation(2)]);
        }
      },
      'one-helper-two-closures': async ({ on }) => {
        const adder = (step: number): ((x: number) => number) =>
          kernelFunction(() => [[step], (x: number) => x + step]);
        const [data, first, second] = [ints([0]), adder(1), adder(20)];
        for (const [f, g] of [
          [first, second],
          [second, second],
          [first, first],
        ] as const) {
          parallelForEach(on, data.extent, () => [[data, f, g], (i) => data.set(i, g(f(data.get(i))))]);
        }
        await contains(data, [63]);
      },
      'another-element-type': async ({ on }) => {
        for (const host of [Int32Array.of(-3), Float32Array.of(1.25), Uint8Array.of(200)]) {
          const [data, expected] = [arrayView(host), host.map((x) => x * 2)];
          parallelForEach(on, data.extent, () => [[data], (i) => data.set(i, data.get(i) * 2)]);
          await contains(data, expected);
        }
      },
      'same-view-then-different-views': async ({ on }) => {
        const [a, b] = [ints([1]), ints([10])];
        for (const [x, y] of [
          [a, a],
          [a, b],
          [b, b],
        ] as const) {
          parallelForEach(on, x.extent, () => [
            [x, y],
            (i) => {
              x.set(i, x.get(i) + 1);
              y.set(i, y.get(i) * 2);
            },
          ]);
        }
        same([...(await a.toArrayAsync()), ...(await b.toArrayAsync())], [5, 42]);
      },
      'assigning-to-a-capture': refuses(
        [
          '(i) => { gain = 2; out.set(i, gain); }',
          '(i) => out.set(i, gain++)',
          '(i) => { config.gain += 1; }',
          '(i) => { lookup[0] = 1; }',
        ],
        { gain: 1, config: { gain: 1 }, lookup: new Int32Array(2) },
      ),
    },
  },
  {
    id: 'FIELD-03',
    statement: 'Integers never pass through a float.',
    cases: {
      doubling: maps(given('i32', [821892087]), 'i32', (a) => a * 2, answers([821892087, 1643784174])),
      'murmur-finaliser': maps(
        given('u32', [1, 2, 3]),
        'u32',
        (h) => {
          h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
          h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
          return h ^ (h >>> 16);
        },
        answers([1, 1364076727], [2, 821347078], [3, 2247144487]),
      ),
      'xorshift-in-a-loop': maps(edges('u32'), 'u32', (state) => {
        for (let round = 0; round < 10; round++) {
          state ^= state << 13;
          state ^= state >>> 17;
          state ^= state << 5;
        }
        return state;
      }),
      'counter-past-two-to-the-24': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let k = 16777210 + a; k < 16777220 + a + b; k++) sum += k;
        return sum;
      }),
    },
  },
  {
    id: 'FIELD-04',
    statement: 'A multiple of a divisor leaves no remainder, and a remainder takes the sign of the dividend.',
    cases: {
      multiples: async ({ on }) => {
        const out = arrayView(extent(255, 40), 'i32');
        parallelForEach(on, out.extent, () => [
          [out],
          ([row, k]) => out.set(row, k, ((k * 1641 * (row + 1)) % (row + 1)) + 1),
        ]);
        await contains(out, new Int32Array(255 * 40).fill(1));
      },
      signs: maps(given('i32', [-7, 7], [3, -3]), 'i32', (a, b) => a % b, answers([-7, -1], [7, 1])),
      'float-multiples': maps(
        given(
          'f32',
          table(255, (k) => 7 * (k + 1)),
          table(255, (k) => k + 1),
        ),
        'f32',
        (a, b) => (a % b) + 1,
      ),
    },
  },
  {
    id: 'FIELD-05',
    statement: 'The floor of an integer quotient is never one off.',
    cases: {
      'large-dividends': maps(
        given('u32', [UINT_MAX, 16777217], [3, 1]),
        'u32',
        (a, b) => Math.floor(a / b),
        answers([UINT_MAX, 1431655765], [16777217, 16777217]),
      ),
      'around-each-multiple': async ({ on }) => {
        const out = arrayView(extent(255, 3), 'i32');
        parallelForEach(on, out.extent, () => [
          [out],
          ([row, k]) => out.set(row, k, Math.floor((4099 * (row + 2) + k - 1) / (row + 2))),
        ]);
        await contains(
          out,
          table(765, (k) => (k % 3 === 0 ? 4098 : 4099)),
        );
      },
    },
  },
  {
    id: 'FIELD-06',
    statement: 'How a literal is spelled never decides its type.',
    cases: {
      'sum-from-zero': async ({ on }) => {
        for (const zero of ['0.0', '0']) {
          const [data, out] = [floats([0.5, 0.25]), floats(1)];
          const text = `(i) => { let sum = ${zero}; for (let k = 0; k < 2; k++) sum += data.get(k); out.set(i, sum); }`;
          parallelForEach(on, out.extent, kernelOf(text, { data, out }));
          await contains(out, [0.75]);
        }
      },
      'one-fifth': mapsVerbatim(given('f32', [0]), 'f32', '() => 1 / 5'),
      'other-spellings': tabulates(given('f32', [1]), 'f32', (a, _, put) => {
        put(0, a * 1e21);
        put(1, a * 1e-7);
        put(2, a * -0b11 - -0o17);
        put(3, a * Math.PI);
        put(4, a * 3.4028234e38);
        put(5, a + NaN);
        put(6, a - Infinity);
      }),
    },
  },
  {
    id: 'FIELD-07',
    statement: 'A long loop is never cut short.',
    cases: {
      'captured-count': async ({ on }) => {
        for (const count of [5000, 200000]) {
          const out = ints(3);
          parallelForEach(on, out.extent, () => [
            [out, count],
            ([k]) => {
              let steps = 0;
              while (steps < count + k) steps++;
              out.set(k, steps);
            },
          ]);
          await contains(out, [count, count + 1, count + 2]);
        }
      },
      'nested-with-work': maps(
        () => [Int32Array.of(300, 1), Int32Array.of(300, 70000)],
        'i32',
        (a, b) => {
          let hash = 1;
          for (let i = 0; i < a; i++) for (let j = 0; j < b; j++) hash = (hash << 5) ^ (hash >>> 3) ^ j;
          return hash;
        },
      ),
    },
  },
  {
    id: 'FIELD-08',
    statement:
      'When part of a tile leaves before a barrier, the result is a `CompileError` at that barrier and never a hang.',
    cases: {
      'half-returns': async ({ on }) => {
        const out = ints(8);
        const kernel = kernelOf('(t) => {\nif (t.local[0] < 2) return;\nt.barrier.wait();\nout.set(t, 1);\n}', { out });
        const { location } = (await fails(
          () => parallelForEach(on, out.extent.tile(4), kernel),
          'compile',
        )) as CompileError;
        check(
          location?.excerpt.includes('t.barrier.wait()') === true,
          `the error points at the barrier: ${location?.excerpt}`,
        );
      },
      'half-returns-after-the-last': async ({ on }) => {
        const out = ints(8);
        parallelForEach(on, out.extent.tile(4), () => [
          [out],
          (t) => {
            t.barrier.wait();
            if (t.local[0] < 2) return;
            out.set(t, 1);
          },
        ]);
        await contains(out, [0, 0, 1, 1, 0, 0, 1, 1]);
      },
    },
  },
  {
    id: 'FIELD-09',
    statement: 'Work past a device’s limits gives the right result, or an error that names the limit.',
    cases: {
      'more-work-items-than-one-dispatch': async ({ on }) => {
        const count = 65536 * 64 + 1;
        const [out, first] = [ints(table(70, () => -1)), count - 6];
        parallelForEach(on, extent(count), () => [
          [out, first],
          ([k]) => {
            if (k >= first) out.set(k - first, k);
          },
        ]);
        await contains(
          out,
          table(70, (k) => (k < 6 ? first + k : -1)),
        );
      },
      'no-work-item-runs-twice': async ({ on }) => {
        const counts = ints(1);
        parallelForEach(on, extent(70001, 3), () => [
          [counts, atomicFetchInc],
          ([row]) => row % 1000 === 0 && atomicFetchInc(counts.ref(0)),
        ]);
        await contains(counts, [71 * 3]);
      },
      'array-over-the-allocation-limit': async ({ on, capabilities: { maxAllocationBytes } }) => {
        // Where a device declares no lower limit, the model's own 2^32 - 1 elements is met.
        const rows = Math.min(Math.floor(maxAllocationBytes / 65536) + 1, 2 ** 18);
        const error = await fails(async () => {
          const huge = array(extent(rows, 16384), 'f32', on);
          parallelForEach(on, extent(1), () => [[huge], ([k]) => huge.set(k, k, 1)]);
          await on.createMarker();
        });
        check(
          error instanceof OutOfMemoryError || /limit|at most/.test(error.message),
          `the error names the limit: ${error.message}`,
        );
      },
    },
  },
  {
    id: 'FIELD-10',
    statement: '`Math` keeps JavaScript’s special cases where a GPU’s built-ins give NaN.',
    cases: {
      'tanh-saturates': maps(given('f32', [1000, -1000, 89, -45, 1e30, Infinity]), 'f32', (a) => Math.tanh(a)),
      'negative-base': maps(given('f32', [-2, -2, -2, -1, -8], [3, 2, -1, 101, 0.5]), 'f32', (a, b) => a ** b, {
        gpuError: 2 ** -18,
      }),
      'constant-exponent': maps(given('f32', [-2, 3, -0.5]), 'f32', (a) => a ** 3),
      'special-powers': maps(specials('f32'), 'f32', (a, b) => Math.pow(a, b), { error: 2 ** -21, gpuError: 2 ** -18 }),
      'special-angles': maps(specials('f32'), 'f32', (a, b) => Math.atan2(a, b), {
        error: 2 ** -21,
        gpuError: 2 ** -11,
      }),
      'ends-of-the-range': tabulates(
        given('f32', [0, -1000, Infinity, -Infinity, NaN]),
        'f32',
        (a, _, put) => {
          put(0, Math.exp(a));
          put(1, Math.log(a));
          put(2, Math.sinh(a));
          put(3, Math.cosh(a));
        },
        { gpuError: 2 ** -20, gpuFloor: 1 },
      ),
      'halves-round-up': maps(
        given('f32', [2.5, -2.5, 0.5, 3.5]),
        'f32',
        (a) => Math.round(a),
        answers([2.5, 3], [-2.5, -2], [0.5, 1], [3.5, 4]),
      ),
    },
  },
];

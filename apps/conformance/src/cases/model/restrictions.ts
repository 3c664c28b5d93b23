// What a kernel may not contain: C++ AMP's restrict(amp).
import { kernelFunction, parallelForEach } from 'tessamp';
import { same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, counting, given, ints } from '../data.js';
import { maps, mapsVerbatim, refuses } from '../kernels.js';

export const restrictionRequirements: readonly Requirement[] = [
  {
    id: 'RES-01',
    statement:
      'A kernel calls only functions that keep the kernel restrictions, and the host cannot call kernel-only ones.',
    deviation: 'Nothing is annotated or overloaded. Any function in the kernel language can be called from both sides.',
    cases: {
      'one-helper-on-both-sides': async (context) => {
        const step = 3;
        const helper = kernelFunction(() => [[step], (a: number, b: number) => a * step + b]);
        same(helper(2, 1), 7);
        await maps(counting(), 'i32', helper)(context);
      },
      'host-only-functions': refuses(
        ['(i) => out.set(i, now())', '(i) => out.set(i, parse(1))', '(i) => { console.log(i); }'],
        {
          now: Date.now,
          parse: (x: number) => JSON.parse(`${x}`) as number,
        },
      ),
    },
  },
  {
    id: 'RES-02',
    statement: 'Kernel scalars are booleans, 32-bit integers, `f32` and `f64`.',
    deviation:
      'The 8- and 16-bit types exist for storage, whole numbers are exact past 32 bits, and kernels have bigints.',
    cases: {
      'large-literal': maps(given('f32', [1, -0.5]), 'f32', (a) => a * 8589934592),
      bigint: maps(given('i32', [7, -9]), 'i32', (a) => Number((BigInt(a) << 40n) / 3n ** 20n)),
    },
  },
  {
    id: 'RES-03',
    statement: 'Aggregates of kernel types are allowed: objects and fixed arrays, nested in each other.',
    deviation: 'Plain objects are locals and captures. In arrays and views, an aggregate is declared with `struct`.',
    cases: {
      nested: maps(counting(), 'i32', (a, b) => {
        const particle = { at: [a, b], charge: { sign: a > b } };
        particle.at[b & 1]! += 100;
        return particle.charge.sign ? particle.at[0]! : particle.at[1]!;
      }),
      'no-accessors-or-new-fields': refuses([
        '(i) => { const point = { get x() { return 1; } }; out.set(i, point.x); }',
        '(i) => { const point = { x: 1 }; delete point.x; }',
      ]),
    },
  },
  {
    id: 'RES-04',
    statement:
      'References live in locals, parameters and results. They are never stored in memory or turned into integers.',
    cases: {
      'views-as-locals-and-results': async ({ on }) => {
        const out = ints(6);
        parallelForEach(on, out.extent.div(2), () => [
          [out],
          (i) => {
            const upperHalf = (view: typeof out): typeof out => view.section([3]);
            const half = upperHalf(out);
            half.set(i, 1);
          },
        ]);
        await contains(out, [0, 0, 0, 1, 1, 1]);
      },
      refused: refuses(['(i) => out.set(i, out)', '(i) => out.set(i, out.ref(i) + 1)', '(i) => out.set(i, () => 1)']),
    },
  },
  {
    id: 'RES-05',
    statement: 'Recursion, exceptions and run-time reflection are refused.',
    deviation: 'Labels are allowed, since JavaScript has no `goto`.',
    cases: {
      recursion: refuses([
        '([k]) => { const down = (n) => (n > 0 ? down(n - 1) : 0); out.set(k, down(k)); }',
        '([k]) => { function a(n) { return n > 0 ? b(n - 1) : 0; } function b(n) { return a(n); } out.set(k, a(k)); }',
      ]),
      exceptions: refuses(['(i) => { throw 1; }', '(i) => { try { out.set(i, 1); } catch {} }']),
      'reflection-and-suspension': refuses([
        '(i) => out.set(i, i instanceof Array ? 1 : 0)',
        '(i) => { for (const key in i) out.set(i, 1); }',
        "(i) => out.set(i, eval('1'))",
        'async (i) => out.set(i, 1)',
        'function* (i) { yield 1; }',
      ]),
    },
  },
  {
    id: 'RES-06',
    statement:
      'A kernel names only its parameters, its locals, its captures and built-in constants. It has no strings.',
    cases: {
      'built-ins-need-no-capture': mapsVerbatim(
        given('f32', [1]),
        'f32',
        '(a) => Math.min(a * Math.E, Infinity, Number.MAX_SAFE_INTEGER)',
      ),
      globals: refuses(['(i) => out.set(i, unlisted)', '(i) => out.set(i, globalThis.count)']),
      strings: refuses(["([k]) => out.set(k, 'a' + k)", '([k]) => out.set(k, `${k}`.length)']),
    },
  },
  {
    id: 'RES-07',
    statement:
      'A function written inside a kernel is kernel code, and nothing on the host is captured by reference but arrays and views.',
    cases: {
      'inner-function-is-checked': refuses(['(i) => { const inner = () => { throw 1; }; inner(); }']),
      'captured-object-is-read-only': refuses(
        ['(i) => { const bump = (counter) => { counter.count++; }; bump(state); }'],
        { state: { count: 0 } },
      ),
    },
  },
  {
    id: 'RES-08',
    statement: 'Every step of `f32` arithmetic is rounded to `f32`, never kept wider.',
    cases: {
      sum: maps(given('f32', [16777216], [1]), 'f32', (a, b) => a + b + b, { means: () => 16777216 }),
      'in-a-loop': maps(
        given('f32', [16777210], [20]),
        'f32',
        (a, b) => {
          for (let k = 0; k < b; k++) a += 1;
          return a;
        },
        { means: () => 16777216 },
      ),
      'no-fused-multiply-add': maps(
        given('f32', [1 + 2 ** -12], [1 + 2 ** -11]),
        'f32',
        (a, b) => a * a - b + 2 ** -20,
        {
          means: () => 2 ** -20,
          gpuError: 2 ** -24,
          gpuFloor: 1,
        },
      ),
    },
  },
];

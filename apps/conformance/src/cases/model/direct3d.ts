// The `direct3d` functions. Each is checked on the host and in a kernel, against a definition that shares no code with it.
import { direct3d, type ElementType, kernelFunction, uint2, uint4 } from 'tessamp';
import { check, same } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { edges, given, INT_MIN, type Operands, table, total, typed, UINT_MAX } from '../data.js';
import { type Expectation, type Formula, maps, verbatim, withDoubles } from '../kernels.js';

/** `call` is source text with `a`, `b` and the namespace as `d`. */
function agrees(
  operands: Operands,
  to: ElementType,
  call: string,
  means: Formula,
  allowed: Expectation<Formula> = {},
): Check {
  return async (context) => {
    const formula: Formula = verbatim(`kernelFunction(() => [[d, uint2, uint4], (a, b) => d.${call}])`, {
      d: direct3d,
      uint2,
      uint4,
      kernelFunction,
    });
    const [a, b] = operands(context);
    const [host, wanted] = [formula, means].map((f) =>
      typed(
        to,
        table(a.length, (k) => f(a[k]!, b[k]!)),
      ),
    );
    const isClose = (got: number, k: number): boolean =>
      Object.is(got, wanted![k]) || Math.abs(got - wanted![k]!) <= (allowed.error ?? -1) * Math.abs(wanted![k]!);
    check(host!.every(isClose), `the host's \`${call}\` is right`);
    await maps(operands, to, formula, { ...allowed, means })(context);
  };
}

const digits = (x: number): string[] => [...(x >>> 0).toString(2).padStart(32, '0')].reverse();
const limited = (x: number, low: number, high: number): number =>
  Math.min(Number.isNaN(x) ? low : Math.max(x, low), high);
const ALL_POSITIONS = table(96, (k) => (k < 32 ? 1 << k : k < 64 ? -1 << k : ~(-1 << k)));
const positions = given('i32', ALL_POSITIONS, ALL_POSITIONS);
const fractions = given(
  'f32',
  [-3.5, -1, 0.25, 0.75, 1, 7.5, Infinity, -Infinity, NaN],
  [2, -1, 0.5, 0.75, 3, 4, 1, 1, 1],
);
const sweep = given(
  'f32',
  table(200, (k) => (k - 100) / 16),
  table(200),
);

export const direct3dRequirements: readonly Requirement[] = [
  {
    id: 'MATH-12',
    statement: 'The optional `direct3d` namespace adds HLSL helpers such as `clamp`, `countbits` and `smoothstep`.',
    cases: {
      names() {
        const names = `abs clamp countbits firstbithigh firstbitlow imax imin mad msad4 noise radians rcp reversebits
          saturate sign smoothstep step umax umin`;
        same(Object.keys(direct3d).sort(), names.split(/\s+/), 'The functions');
        check(Object.isFrozen(direct3d), 'the namespace is frozen');
      },
      'on-the-host': {
        deviation: 'The functions also run on the host, so that a kernel can be run as plain JavaScript.',
        run: agrees(given('i32', [0xf0f0], [5]), 'i32', 'clamp(d.countbits(a), 0, b)', () => 5),
      },
    },
  },
  {
    id: 'D3D-01',
    statement:
      '`abs` and `sign` take integers. `imin` and `imax` compare as signed, and `umin` and `umax` as unsigned.',
    cases: {
      abs: agrees(edges('i32'), 'i32', 'abs(a)', (a) => (a < 0 ? -a : a)),
      sign: agrees(edges('i32'), 'i32', 'sign(a)', Math.sign),
      signed: agrees(
        edges('u32'),
        'i32',
        'imin(a, b) ^ ~d.imax(a, 7)',
        (a, b) => ((a | 0) < (b | 0) ? a : b) ^ ~((a | 0) > 7 ? a : 7),
      ),
      unsigned: agrees(
        edges('i32'),
        'u32',
        'umin(a, b) ^ ~d.umax(a, 7)',
        (a, b) => (a >>> 0 < b >>> 0 ? a : b) ^ ~(a >>> 0 > 7 ? a : 7),
      ),
      fractions: {
        deviation: '`abs` and `sign` keep a fraction as it is, since JavaScript cannot refuse one by its type.',
        run: agrees(
          given('f32', [-0.5, 2.25], [0.25, -0.25]),
          'f32',
          'abs(a) * d.sign(b)',
          (a, b) => Math.abs(a) * Math.sign(b),
        ),
      },
    },
  },
  {
    id: 'D3D-02',
    statement:
      '`clamp` limits an integer or a float to a range, and `saturate` limits a float to the range from 0 to 1.',
    cases: {
      integers: agrees(edges('i32'), 'i32', 'clamp(a, b, 16777217)', (a, b) => limited(a, b, 16777217)),
      floats: agrees(fractions, 'f32', 'clamp(a, b, 2.5)', (a, b) => limited(a, b, 2.5)),
      saturate: agrees(fractions, 'f32', 'saturate(a)', (a) => limited(a, 0, 1)),
    },
  },
  {
    id: 'D3D-03',
    statement: '`countbits` counts the ones in a word, and `reversebits` turns its 32 bits round.',
    cases: {
      countbits: agrees(
        edges('u32'),
        'u32',
        'countbits(a ^ b)',
        (a, b) => digits(a ^ b).filter((bit) => bit === '1').length,
      ),
      reversebits: agrees(edges('u32'), 'u32', 'reversebits(a ^ b)', (a, b) => parseInt(digits(a ^ b).join(''), 2)),
    },
  },
  {
    id: 'D3D-04',
    statement: '`firstbitlow` gives the position of the lowest set bit, or -1 for zero.',
    cases: { positions: agrees(positions, 'i32', 'firstbitlow(a)', (a) => digits(a).indexOf('1')) },
  },
  {
    id: 'D3D-05',
    statement: '`firstbithigh` gives the position of the highest bit that differs from the sign, or -1 if none does.',
    cases: { positions: agrees(positions, 'i32', 'firstbithigh(a)', (a) => digits(a).lastIndexOf(a < 0 ? '0' : '1')) },
  },
  {
    id: 'D3D-06',
    statement: '`mad` multiplies and adds. Its integers wrap, and its floats may be rounded once or twice.',
    cases: {
      floats: agrees(sweep, 'f32', 'mad(a, b, 0.5)', (a, b) => a * b + 0.5),
      doubles: withDoubles(agrees(given('f64', [0.1, 1e200], [0.7, 3]), 'f64', 'mad(a, b, a)', (a, b) => a * b + a)),
      integers: {
        deviation: 'Whole numbers are exact, so it is the cast or the store that wraps them.',
        run: agrees(
          given('u32', [UINT_MAX, -INT_MIN, 7], [3, 2, 6]),
          'u32',
          'mad(a, b, 5)',
          (a, b) => Math.imul(a, b) + 5,
        ),
      },
    },
  },
  {
    id: 'D3D-07',
    statement: '`radians` converts from degrees, and `rcp` approximates a reciprocal.',
    cases: {
      radians: agrees(sweep, 'f32', 'radians(a * 64)', (a) => (a * 64 * Math.PI) / 180, { error: 2 ** -22 }),
      rcp: agrees(sweep, 'f32', 'rcp(a)', (a) => 1 / a, { error: 2 ** -21 }),
      'rcp-edges': agrees(given('f32', [-0, 1e-38, -1e-38, Infinity], [0, 0, 0, 0]), 'f32', 'rcp(a)', (a) =>
        a === Infinity ? 0 : a > 0 ? Infinity : -Infinity,
      ),
    },
  },
  {
    id: 'D3D-08',
    statement: '`step` and `smoothstep` rise from 0 to 1 at an edge or between two, and `noise` is Perlin noise.',
    cases: {
      step: agrees(fractions, 'f32', 'step(b, a)', (a, b) => (a >= b ? 1 : 0)),
      smoothstep: agrees(sweep, 'f32', 'smoothstep(-1, 3, a)', (a) => {
        const t = limited((a + 1) / 4, 0, 1);
        return 3 * t ** 2 - 2 * t ** 3;
      }),
      async noise(context) {
        const values = table(4000, (k) => direct3d.noise(k / 32 - 60));
        check(
          values.every((value, k) => Math.abs(value) <= 1 && (k % 32 > 0 || value === 0)),
          'it is bounded, and 0 at whole numbers',
        );
        check(
          values.every((value, k) => k === 0 || Math.abs(value - values[k - 1]!) < 0.1),
          'it is smooth',
        );
        check(Math.min(...values) < -0.5 && Math.max(...values) > 0.5, 'it uses its range');
        await agrees(sweep, 'f32', 'noise(a)', direct3d.noise, { gpuError: 1e-5, gpuFloor: 1 })(context);
      },
    },
  },
  {
    id: 'D3D-09',
    statement: '`msad4` accumulates four masked sums of absolute differences between bytes.',
    cases: {
      example() {
        const sums = direct3d.msad4(0x04000201, uint2(0x04030201, 0x08070605), uint4(0, 10, 20, 30));
        same(sums, [0, 13, 26, 39]);
      },
      bytes: agrees(edges('u32'), 'u32', 'msad4(a, uint2(b, a ^ ~b), uint4(1, 2, 3, 4))[(a >>> 1) & 3]', (a, b) => {
        const bytes = new Uint8Array(Uint32Array.of(a, b, a ^ ~b).buffer);
        const k = (a >>> 1) & 3;
        return k + 1 + total(table(4, (j) => bytes[j]! && Math.abs(bytes[j]! - bytes[4 + j + k]!)));
      }),
    },
  },
  {
    id: 'D3D-10',
    statement: 'Devices, buffers, textures and samplers can be shared with Direct3D.',
    notImplemented: 'tessamp has no Direct3D accelerator. On WebGPU, `gpuBufferOf` shares data with a renderer.',
    cases: {},
  },
];

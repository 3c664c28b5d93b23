// `norm`, `unorm` and the short vectors.
import * as tessamp from 'tessamp';
import {
  arrayView,
  atomicFetchAdd,
  double3,
  extent,
  float2,
  float3,
  float4,
  int2,
  norm,
  parallelForEach,
  unorm,
  unorm4,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, table } from '../data.js';
import { gives, rejects } from '../expressions.js';
import { refuses, withDoubles } from '../kernels.js';

const NO_OPERATORS = 'JavaScript cannot overload operators, so';
const COMPONENTS = ['int', 'uint', 'float', 'double', 'norm', 'unorm'] as const;
const LENGTHS = [2, 3, 4] as const;

function constructions(components: readonly string[]): Record<string, number[]> {
  const rows = components.flatMap((component) =>
    LENGTHS.flatMap((length): [string, number[]][] => {
      const bits = [1, 0, 1, 1].slice(0, length);
      return [
        [`${component}${length}()`, table(length, () => 0)],
        [`${component}${length}(1)`, table(length, () => 1)],
        [`${component}${length}(${bits.join(', ')})`, bits],
        [`${component}${length}(float${length}(${bits.join(', ')}))`, bits],
      ];
    }),
  );
  return Object.fromEntries(rows);
}

export const vectorRequirements: readonly Requirement[] = [
  {
    id: 'NORM-01',
    statement: 'A `norm` or a `unorm` is one binary32 value, zero by default, and constants name its bounds.',
    cases: {
      values: gives({
        '[norm(), unorm()]': [0, 0],
        '[norm(-0.3), unorm(0.3)]': [-0.3, 0.3],
        '[NORM_MIN, NORM_MAX, NORM_ZERO, UNORM_MIN, UNORM_MAX, UNORM_ZERO]': [-1, 1, 0, 0, 1, 0],
      }),
      binary32: () => same([norm(-0.3), unorm(0.3)], [Math.fround(-0.3), Math.fround(0.3)]),
    },
  },
  {
    id: 'NORM-02',
    statement: 'Making one from any other number clamps it, even from an infinity.',
    cases: {
      clamps: gives({
        '[norm(-3), norm(4294967295), norm(-Infinity), norm(Infinity), norm(NaN)]': [-1, 1, -1, 1, 0],
        '[unorm(-3), unorm(1.5), unorm(-Infinity), unorm(Infinity), unorm(NaN)]': [0, 1, 0, 1, 0],
        '[unorm(norm(-0.5)), norm(unorm(0.5))]': [0, 0.5],
      }),
      async elements({ on }) {
        const [signed, unsigned] = [arrayView(extent(5), norm), arrayView(extent(5), unorm)];
        parallelForEach(on, signed.extent, () => [
          [signed, unsigned],
          ([k]) => {
            signed.set(k, (k - 2) * 0.75);
            unsigned.set(k, (k - 2) * 0.75);
          },
        ]);
        same(await signed.toArrayAsync(), [-1, -0.75, 0, 0.75, 1]);
        same(await unsigned.toArrayAsync(), [0, 0, 0, 0.75, 1]);
      },
      'laid-over-floats': gives({ '[singles.get(0), singles.get(1)]': [1, -1], 'quads.get(0)': [1, 0, 0, 0.5] }, () => {
        const data = Float32Array.of(7, -7, NaN, 0.5);
        return { singles: arrayView(extent(4), norm, data), quads: arrayView(extent(1), unorm4, data) };
      }),
    },
  },
  {
    id: 'NORM-03',
    statement: 'Arithmetic between two of the same type clamps after every operation. They compare as floats.',
    deviation: `${NO_OPERATORS} a lone value is a number, which a call of \`norm\` or \`unorm\` clamps again. Vectors clamp by themselves.`,
    cases: {
      steps: gives({
        'unorm(unorm(0.75 + 0.5) - 0.5)': 0.5,
        'unorm2(0.75, 0.25).add(0.5).sub(0.5)': [0.5, 0.25],
        'norm2(-0.75, 0.5).div(0.25).mul(0.5).neg()': [0.5, -0.5],
        'unorm(0.25) < unorm(7)': true,
      }),
    },
  },
  {
    id: 'NORM-04',
    statement: 'Arithmetic with an ordinary number gives a float, which is not clamped.',
    cases: { unclamped: gives({ 'unorm(0.75) + 0.5': 1.25, '-unorm(0.5)': -0.5, 'unorm2(0.75).x * 2': 1.5 }) },
  },
  {
    id: 'VEC-01',
    statement: '`norm` stays within -1 to 1 and `unorm` within 0 to 1, and both read as floats.',
    cases: {
      bounds: gives({
        'norm3(-0.5, 0.5, 0).sub(0.75).sub(norm3(0, -1, 0))': [-1, 0.75, -0.75],
        'unorm3(0.5, 0, 1).div(unorm3(0, 0, 0.5))': [1, 0, 1],
        'norm2(0.5, -0.5).y / 4': -0.125,
      }),
    },
  },
  {
    id: 'VEC-02',
    statement:
      'Six component types come in lengths 2, 3 and 4. A vector is made from nothing, a scalar, components or a vector.',
    cases: {
      integers: gives(constructions(['int', 'uint'])),
      floats: gives(constructions(['float', 'norm', 'unorm'])),
      doubles: withDoubles(gives(constructions(['double']))),
    },
  },
  {
    id: 'VEC-03',
    statement:
      'Arithmetic goes component by component, and equality gives one boolean. Only integer vectors have bit operators.',
    deviation: `${NO_OPERATORS} they are methods. Every type has \`neg\`, which wraps a \`uint\` and clamps a \`unorm\`.`,
    cases: {
      arithmetic: gives({
        'float3(1, 2, 3).add(float3(0.5, -4, 8))': [1.5, -2, 11],
        'float3(1, 2, 3).sub(float3(0.5, -4, 8))': [0.5, 6, -5],
        'float3(1, 2, 3).mul(float3(0.5, -4, 8))': [0.5, -8, 24],
        'float3(1, 2, 3).div(float3(0.5, -4, 8)).neg()': [-2, 0.5, -0.375],
        'int2(12, -1).and(int2(10, 5))': [8, 5],
        'int2(12, -8).or(int2(10, 5))': [14, -3],
        'uint2(12, 1).xor(uint2(10, 4294967295))': [6, 4294967294],
        'int2(3, 1).shl(int2(2, 31))': [12, -2147483648],
        'uint2(1, 0).neg()': [4294967295, 0],
      }),
      doubles: withDoubles(
        gives({ 'double2(1, 2).div(3).add(double2(1, 16777216))': [1 / 3 + 1, 2 / 3 + 16777216] }, undefined, 'f64'),
      ),
      'integers-only': rejects({ 'float2(1).mod(2)': /`mod`.*float2/, 'unorm4().not()': /`not`.*unorm4/ }),
    },
  },
  {
    id: 'VEC-04',
    statement: 'Components have the names `xyzw` or `rgba`, which combine into swizzles.',
    deviation: 'A vector is an array, so that it destructures, and so it has subscripts too.',
    cases: {
      names: gives(
        {
          '[v.x, v.y, v.z, v.w, v.r, v.g, v.b, v.a]': [1, 2, 3, 4, 1, 2, 3, 4],
          'v.wzyx': [4, 3, 2, 1],
          'v.bgr': [3, 2, 1],
          'v.zxw.yz': [1, 4],
          '(([x, , z]) => x + z)(v)': 4,
          'v[0 + 2]': 3,
          'float4(...v.map((x) => x * x))': [1, 4, 9, 16],
        },
        () => ({ v: float4(1, 2, 3, 4) }),
      ),
      'too-short': rejects({ 'float2(1).z': /`z`.*float2/, 'int3(1).rgba': /`rgba`.*int3/ }),
    },
  },
  {
    id: 'VEC-05',
    statement: 'A vector is a value, on the host and in kernels, and tells its length and its component type.',
    deviation: 'Vectors are immutable, since JavaScript would share a mutable one between its copies.',
    cases: {
      members: gives({ '[float3.size, uint2(5).length]': [3, 2], "unorm4.valueType === 'unorm'": true }),
      async immutable(context) {
        await fails(() => Object.assign(float2(1, 2), { x: 3 }), TypeError);
        await refuses(['() => { const v = float2(1, 2); v.x = 3; }'], { float2 })(context);
      },
      async 'through-control-flow'({ on }) {
        const out = arrayView(extent(6), int2);
        const walk = (start: tessamp.Int2, steps: number): tessamp.Int2 => {
          let pair = start;
          for (let k = 0; k < steps; k++) pair = k % 3 === 2 ? pair.neg() : pair.yx.add(pair.with('x', 0));
          return pair.add(start);
        };
        for (const start of [int2(1, 1), int2(-5, 2147483647)]) {
          parallelForEach(on, out.extent, () => [[out, walk, start], ([k]) => out.set(k, walk(start, k))]);
          same(
            await out.toArrayAsync(),
            table(6).map((k) => walk(start, k)),
          );
        }
      },
    },
  },
  {
    id: 'VEC-06',
    statement:
      'Constructors keep the length. Those of `norm` and `unorm` vectors clamp the floats that they are given.',
    deviation: 'Constructors also join shorter vectors, as those of shading languages do.',
    cases: {
      joins: gives({
        'float4(float3(1, 2, 3), 4)': [1, 2, 3, 4],
        'int4(0, float2(1.5, 2.5), 3)': [0, 1, 2, 3],
        'norm3(-2, 0.5, 2)': [-1, 0.5, 1],
        'unorm2(-2, 2)': [0, 1],
      }),
      lengths: rejects({ 'float3(float4())': /3 components, got 4/, 'int3(1, 2)': /3 components, got 2/ }),
    },
  },
  {
    id: 'VEC-07',
    statement: 'Converting a vector casts each component, and scales none.',
    cases: {
      casts: gives({
        'int2(float2(1.9, -1.9))': [1, -1],
        'uint2(int2(-1, 2))': [4294967295, 2],
        'unorm2(int2(-3, 7))': [0, 1],
        'int2(float2(int2(16777217, 3)))': [16777216, 3],
        'float2(uint2(4294967295, 1)).mul(0.25)': [2 ** 30, 0.25],
      }),
    },
  },
  {
    id: 'VEC-08',
    statement: 'A scalar on either side of an operator stands for a vector of its copies.',
    deviation: 'A scalar on the left needs a constructor around it. One on the right is cast to the component type.',
    cases: {
      scalars: gives({
        'int2(10).sub(int2(1, 2))': [9, 8],
        'int2(1, 2).mul(2.5)': [2, 4],
        'unorm2(0.25).mul(3)': [0.25, 0.25],
      }),
      'one-type': rejects({ 'float2().add(int2())': /float2.*int2/, 'float2().mul(float3())': /float2.*float3/ }),
    },
  },
  {
    id: 'VEC-09',
    statement: 'Each component obeys the rules of its scalar type, for division, shifts, wrapping and clamping.',
    cases: {
      integers: gives({
        'int2(-7, 7).div(2)': [-3, 3],
        'int2(-7, 7).mod(2)': [-1, 1],
        'int2(-7, 7).shr(1)': [-4, 3],
        'int2(-7, 7).not()': [6, -8],
        'int2(-2147483648, 7).div(int2(-1, 0))': [-2147483648, 0],
        'int2(2147483647, 65537).mul(int2(2147483647, 65537)).add(2147483647)': [-2147483648, -2147352576],
        'uint2(0, 4294967295).sub(1)': [4294967295, 4294967294],
        'uint2(4294967295, 2147483648).shr(uint2(1, 33))': [2147483647, 1073741824],
        'uint2(4294967295, 7).div(uint2(2, 4294967295))': [2147483647, 0],
        'uint2(4294967295, 7).mod(uint2(10, 0))': [5, 0],
      }),
      'rounds-each-step': gives({ 'float2(16777216, 1).add(1).sub(float2(16777216, 1))': [0, 1] }),
    },
  },
  {
    id: 'VEC-10',
    statement: 'Vectors are equal when all their components are, so one that holds NaN equals nothing.',
    deviation: 'There are geometric functions as well, which C++ AMP lacks.',
    cases: {
      equality: gives({
        'int3(1, 2, 3).equals(int3(1, 2, 3))': true,
        'int3(1, 2, 3).equals(int3(1, 2, 4))': false,
        '((v) => v.equals(v))(float2(1, NaN))': false,
      }),
      geometry: gives({
        'dot(float3(1, 2, 3), float3(4, -5, 6))': 12,
        'dot(unorm2(1), unorm2(1))': 2,
        'cross(int3(1, 2, 3), int3(4, 5, 6))': [-3, 6, -3],
        'length(float2(3, -4))': 5,
        'distance(uint2(1, 1), uint2(4, 5))': 5,
        'normalize(float3(0, 3, -4))': [0, 0.6, -0.8],
        'mix(float2(0, 8), float2(4, 0), 0.25)': [1, 6],
        'mix(2, 4, 1.5)': 5,
      }),
      'wrong-operands': rejects({
        'cross(float2(), float2())': /three components.*float2/,
        'dot(float2(), int2())': /float2.*int2/,
        'normalize(int2())': /fractions.*int2/,
        'length(1)': /`length` expected a vector/,
      }),
    },
  },
  {
    id: 'VEC-11',
    statement: 'Reading a swizzle makes a copy. Assigning to one reads the whole source before it writes.',
    deviation: '`with` gives a changed copy, in the place of an assignment.',
    cases: {
      assignment: gives(
        {
          'v.wx': [4, 1],
          "v.with('zx', int2(8, 9))": [9, 2, 8, 4],
          "v.with('yx', v.xy)": [2, 1, 3, 4],
          "v.with('a', 7.5)": [1, 2, 3, 7],
        },
        () => ({ v: tessamp.int4(1, 2, 3, 4) }),
      ),
      'no-such-swizzle': rejects({
        'int4().xx': /`xx`/,
        'int4().xg': /`xg`/,
        "int4().with('xx', 1)": /`xx`/,
        "int4().with('xy', int3())": /int2.*int3/,
      }),
    },
  },
  {
    id: 'VEC-12',
    statement: 'Components and swizzles have accessors, and a reference to a component works with atomics.',
    deviation: "Properties and `with` are the accessors, and `view.field('x').ref(i)` is the reference.",
    cases: {
      async atomics({ on }) {
        const sums = arrayView(extent(2), int2, new Int32Array(4));
        const xs = sums.field('x');
        parallelForEach(on, extent(10), () => [
          [sums, xs, atomicFetchAdd],
          ([k]) => {
            atomicFetchAdd(xs.ref(k % 2), k);
            atomicFetchAdd(sums.field('g').ref(k % 2), -1);
          },
        ]);
        same(await sums.toArrayAsync(), [int2(20, -5), int2(25, -5)]);
        await fails(() => sums.field(illTyped('z')), 'invalid-argument', /int2.*"z"/);
      },
    },
  },
  {
    id: 'VEC-13',
    statement: 'Traits lead from a component type and a length to the vector type, and back.',
    deviation:
      '`Vector<C, N>` and `VectorType<C, N>` do that for `tsc`, for lengths from 2 to 4. At run time a type tells its own.',
    cases: {
      traits() {
        for (const component of COMPONENTS) {
          for (const length of LENGTHS) {
            const { size, valueType } = tessamp[`${component}${length}`];
            same([size, valueType], [length, component]);
          }
        }
        same([norm.size, unorm.valueType], [1, 'unorm']);
      },
    },
  },
  {
    id: 'VEC-14',
    statement: 'Components are stored in order, without padding.',
    cases: {
      async packed({ on }) {
        same([float3.byteLength, double3.byteLength, unorm4.byteLength], [12, 24, 16]);
        const data = new Float32Array(15);
        const points = arrayView(extent(5), float3, data);
        parallelForEach(on, points.extent, () => [
          [points, float3],
          ([k]) => points.set(k, float3(0, 1, 2).add(3 * k)),
        ]);
        await contains(points.reinterpretAs('f32'), Float32Array.from(table(15)));
        await points.synchronizeAsync();
        check(data[14] === 14, 'the results reach the host’s bytes');
      },
    },
  },
];

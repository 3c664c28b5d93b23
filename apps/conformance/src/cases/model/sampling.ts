// Samplers, filtering and gathering.
import {
  arrayView,
  copy,
  extent,
  type Extent,
  float2,
  float3,
  float4,
  parallelForEach,
  type ReadonlyTextureView,
  sampler,
  type Texture,
  texture,
  textureView,
  unorm2,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { noise, table } from '../data.js';
import { evaluate, gives, rejects } from '../expressions.js';

const MODES = ['wrap', 'mirror', 'clamp', 'border'] as const;
type Mode = (typeof MODES)[number];

function floats<N extends number>(shape: Extent<N>, values: readonly number[]): ReadonlyTextureView<'f32', N> {
  return texture(illTyped(shape), 'f32', { data: Float32Array.from(values) }).asReadonly() as ReadonlyTextureView<
    'f32',
    N
  >;
}

/** Rows (1, 2) and (3, 4), with a second level that holds 9. */
function square(): { image: ReadonlyTextureView<'f32', 2>; whole: Texture<'f32', 2> } {
  const whole = texture(extent(2, 2), 'f32', { mipLevels: 2, data: [1, 2, 3, 4] });
  copy([9], textureView(whole, { level: 1 }));
  return { image: textureView(whole).asReadonly(), whole };
}

const SAMPLERS = { point: /*#__PURE__*/ sampler({ filter: 'point' }), linear: /*#__PURE__*/ sampler() };
const withSquare = (): Record<string, unknown> => ({ ...square(), ...SAMPLERS });

/** `results` are for the points -0.375, 0, 0.3125, 1 and 1.375 of the texels (10, 20, 30, 40), with the border 100. */
function addresses(address: Mode, point: readonly number[], linear: readonly number[]): Check {
  const row = (name: string): string =>
    `[${[-0.375, 0, 0.3125, 1, 1.375].map((u) => `line.sample(${name}, ${u})`).join(', ')}]`;
  return gives({ [row('point')]: point, [row('linear')]: linear }, () => ({
    line: floats(extent(4), [10, 20, 30, 40]),
    point: sampler({ filter: 'point', address, border: float4(100) }),
    linear: sampler({ address, border: float4(100) }),
  }));
}

/** Linear filtering as the requirements state it, in binary64. `point` is in the order of an index. */
function filtered(
  values: readonly number[],
  lengths: readonly number[],
  address: Mode,
  point: readonly number[],
): number {
  const from = (d: number, position: number): number => {
    if (d === lengths.length) return values[position]!;
    const n = lengths[d]!;
    const at = (i: number): number => {
      const m = ((i % (2 * n)) + 2 * n) % (2 * n);
      const mapped = {
        wrap: m % n,
        mirror: m < n ? m : 2 * n - 1 - m,
        clamp: Math.min(Math.max(i, 0), n - 1),
        border: i,
      }[address];
      return mapped < 0 || mapped >= n ? -7 : from(d + 1, position * n + mapped);
    };
    const p = point[d]! * n - 0.5;
    const f = p - Math.floor(p);
    return (1 - f) * at(Math.floor(p)) + f * at(Math.floor(p) + 1);
  };
  return from(0, 0);
}

function followsTheFormula(address: Mode): Check {
  return async ({ on, seed }) => {
    const [values, count] = [noise(seed, 30, -100, 100), 64];
    const volume = floats(extent(2, 3, 5), values);
    const coordinates = Float32Array.from(noise(seed + 1, 3 * count, -2500, 3500), (n) => n / 1000);
    const points = arrayView(extent(count), float3, coordinates);
    const [out, how] = [arrayView(extent(count), 'f32'), sampler({ address, border: float4(-7) })];
    parallelForEach(on, out.extent, () => [
      [volume, points, out, how],
      (i) => out.set(i, volume.sample(how, points.get(i))),
    ]);
    (await out.toArrayAsync()).forEach((got, k) => {
      const point = [...coordinates.subarray(3 * k, 3 * k + 3)].reverse();
      const wanted = filtered(values, [2, 3, 5], address, point);
      check(Math.abs(got - wanted) < 1e-3, `the sample at (${point.join(', ')}) is ${wanted}, got ${got}`);
    });
  };
}

export const samplingRequirements: readonly Requirement[] = [
  {
    id: 'SMP-01',
    statement: 'A sampler is a fixed choice of filter, address mode and border colour.',
    cases: {
      members: gives(
        {
          "plain.filter === 'linear' && plain.address === 'clamp'": true,
          'plain.border': [0, 0, 0, 0],
          "own.filter === 'point' && own.address === 'mirror'": true,
          'own.border': [1, 2, 3, 4],
        },
        () => ({ plain: sampler(), own: sampler({ filter: 'point', address: 'mirror', border: float4(1, 2, 3, 4) }) }),
      ),
      async 'other-modes'() {
        await fails(() => sampler({ filter: illTyped('cubic') }), 'invalid-argument', /`filter`.*"cubic"/);
        await fails(() => sampler({ address: illTyped('repeat') }), 'invalid-argument', /`address`.*"repeat"/);
        await fails(() => sampler(illTyped({ adress: 'wrap' })), 'invalid-argument', /`adress`/);
        await fails(() => Object.assign(sampler(), { filter: 'point' }), TypeError);
      },
      async 'each-launch'({ on }) {
        const [line, out] = [floats(extent(2), [10, 20]), arrayView(extent(1), 'f32')];
        const samplers = [
          sampler({ address: 'wrap' }),
          sampler({ address: 'border', border: float4(1) }),
          sampler({ address: 'border', border: float4(2.5) }),
        ];
        for (const [k, how] of samplers.entries()) {
          parallelForEach(on, out.extent, () => [[line, out, how], (i) => out.set(i, line.sample(how, -0.25))]);
          same(await out.toArrayAsync(), [[20, 1, 2.5][k]]);
        }
      },
    },
  },
  {
    id: 'SMP-02',
    statement: '`sample` takes a sampler, coordinates and a level of detail, on textures of floats, `norm` or `unorm`.',
    deviation: 'Options written in the sampler’s place stand for the template arguments.',
    cases: {
      forms: gives(
        {
          'image.sample(float2(1, 0.5))': 3,
          'image.sample(float2(1, 0.5), 1)': 9,
          "image.sample({ filter: 'point', address: 'wrap' }, float2(1.25, 0.75))": 3,
          "image.sample({ address: 'border' }, float2(1, 0.25))": 1,
          'pairs.sample(linear, 0.5)': [0.5, 1],
        },
        () => ({
          ...withSquare(),
          pairs: texture(extent(2), unorm2, { bits: 8, data: Uint8Array.of(0, 255, 255, 255) }).asReadonly(),
        }),
      ),
      refusals: rejects(
        {
          'counts.sample(linear, 0.5)': /float, norm or unorm.*i32/,
          'whole.sample(linear, float2())': /read-only view/,
          'image.sample(linear, 0.5)': /float2/,
        },
        () => ({ ...withSquare(), counts: texture(extent(2), 'i32').asReadonly() }),
      ),
    },
  },
  {
    id: 'SMP-03',
    statement: 'Coordinates run from 0 to 1 along each axis, with x along the last dimension.',
    cases: {
      order: gives(
        { 'image.sample(point, float2(0.75, 0.25))': 2, 'volume.sample(linear, float3(0.875, 0.25, 0.75))': 11 },
        () => ({ ...withSquare(), volume: floats(extent(2, 2, 4), table(16)) }),
      ),
    },
  },
  {
    id: 'SMP-04',
    statement:
      'Point filtering takes the texel under the coordinates, and linear filtering weighs the nearest on each axis.',
    cases: {
      weights: gives(
        { 'image.sample(linear, float2(0.375, 0.625))': 2.75, 'image.sample(point, float2(0.375, 0.625))': 3 },
        withSquare,
      ),
      'infinite-texels': gives(
        {
          '[line.sample(0.125), line.sample(0.25), line.sample(0.375), line.sample(0.75)]': [1, Infinity, Infinity, 0],
        },
        () => ({
          line: floats(extent(4), [1, Infinity, -3e38, 3e38]),
        }),
      ),
      ...Object.fromEntries(MODES.map((mode) => [`volume-${mode}`, followsTheFormula(mode)])),
    },
  },
  {
    id: 'SMP-05',
    statement: 'The address mode clamps, wraps or mirrors each texel’s index, or gives the border colour.',
    cases: {
      wrap: addresses('wrap', [30, 10, 20, 10, 20], [30, 25, 17.5, 25, 20]),
      mirror: addresses('mirror', [20, 10, 20, 40, 30], [20, 10, 17.5, 40, 30]),
      clamp: addresses('clamp', [10, 10, 20, 40, 40], [10, 10, 17.5, 40, 40]),
      border: addresses('border', [100, 10, 20, 100, 100], [100, 55, 17.5, 70, 100]),
      'clamped-border': gives({ 'pairs.sample(how, -1)': [1, 0] }, () => ({
        pairs: texture(extent(2), unorm2, { bits: 16 }).asReadonly(),
        how: sampler({ address: 'border', border: float4(5, -5, 0, 0) }),
      })),
      'far-away': gives(
        {
          "[line.sample(1e30), line.sample(-Infinity), line.sample({ address: 'wrap' }, 1e30), line.sample({ address: 'mirror' }, NaN)]":
            [20, 10, 15, 10],
        },
        () => ({ line: floats(extent(2), [10, 20]) }),
      ),
    },
  },
  {
    id: 'SMP-06',
    statement: 'The level of detail picks the nearest mipmap level, or blends two.',
    cases: {
      async levels(context) {
        const row = (name: string): string =>
          `[${[-1, 0.25, 0.5, 7].map((lod) => `image.sample(${name}, float2(0.25), ${lod})`).join(', ')}]`;
        await evaluate(context, { [row('linear')]: [1, 3, 5, 9], [row('point')]: [1, 1, 9, 9] }, withSquare());
      },
      'own-sizes': gives(
        { 'rest.sample(0.375, 0)': 2, 'rest.sample(0.375, 0.5)': 6, 'all.sample(0.375, 0.5)': 1 },
        () => {
          const line = texture(extent(4), 'f32', { mipLevels: 0 });
          copy([0, 8], textureView(line, { level: 1 }));
          copy([10], textureView(line, { level: 2 }));
          return { all: line.asReadonly(), rest: textureView(line, { level: 1, levels: 2 }).asReadonly() };
        },
      ),
    },
  },
  {
    id: 'SMP-07',
    statement: 'Positions between texels and between levels are resolved to at least 8 bits.',
    cases: {
      async precision({ on }) {
        const [ramp, out] = [
          floats(
            extent(16384),
            table(16384, (k) => 256 * (k & 1)),
          ),
          arrayView(extent(256), 'f32'),
        ];
        parallelForEach(on, out.extent, () => [
          [ramp, out],
          ([k]) => out.set(k, ramp.sample((16382.5 + k / 256) / 16384)),
        ]);
        same(await out.toArrayAsync(), table(256));
      },
    },
  },
  {
    id: 'SMP-08',
    statement: 'The four gather functions work on the first level of a texture of rank 2, whatever the filter.',
    cases: {
      components: gives(
        Object.fromEntries(
          ['Red', 'Green', 'Blue', 'Alpha'].map((name, k) => [
            `image.gather${name}(point, float2(0.5))`,
            [8 + k, 12 + k, 4 + k, k],
          ]),
        ),
        () => ({
          ...SAMPLERS,
          image: texture(extent(2, 2), float4, { mipLevels: 2, data: Float32Array.from(table(16)) }).asReadonly(),
        }),
      ),
      refusals: rejects(
        { 'image.gatherGreen(linear, float2())': /2 or more components/, 'line.gatherRed(linear, 0.5)': /rank 2/ },
        () => ({
          ...withSquare(),
          line: floats(extent(1), [1]),
        }),
      ),
    },
  },
  {
    id: 'SMP-09',
    statement: 'A gather gives one component of each of the four texels that linear filtering would weigh.',
    cases: {
      order: gives(
        {
          'image.gatherRed(float2(0.5))': [3, 4, 2, 1],
          'image.gatherRed(linear, corner)': [1, 1, 1, 1],
          "image.gatherRed({ address: 'wrap' }, float2(0))": [2, 1, 3, 4],
          "image.gatherRed({ address: 'border', border: float4(7) }, float2(0))": [7, 1, 7, 7],
        },
        () => ({ ...withSquare(), corner: float2() }),
      ),
    },
  },
];

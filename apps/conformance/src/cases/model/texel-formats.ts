// The formats of texels, and how values are stored in each.
import * as tessamp from 'tessamp';
import {
  arrayView,
  double2,
  extent,
  float2,
  float3,
  norm,
  parallelForEach,
  struct,
  type TexelType,
  type Texture,
  texture,
  type TypedArray,
  unorm,
  unorm4,
} from 'tessamp';
import { fails, illTyped, same } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, floats, table } from '../data.js';
import { withDoubles } from '../kernels.js';

function line(type: TexelType, length: number, options: object): Texture<'f32', 1> {
  return texture(extent(length), illTyped(type) as 'f32', options);
}

/** Storing `values`, in a kernel and on the host, leaves `codes`. */
function stores(type: TexelType, bits: number, values: TypedArray, codes: readonly number[]): Check {
  return async ({ on }) => {
    const [given, inKernel, onHost] = [
      arrayView(values),
      line(type, codes.length, { bits }),
      line(type, codes.length, { bits }),
    ];
    parallelForEach(on, inKernel.extent, () => [[given, inKernel], (i) => inKernel.set(i, given.get(i))]);
    values.forEach((value, k) => onHost.set(k, value));
    same(await inKernel.toArrayAsync(), codes, 'In a kernel');
    same(onHost.toArray(), codes, 'On the host');
  };
}

/** Loading `codes`, on the host and in a kernel, gives `values`. */
function loads(type: TexelType, codes: TypedArray, values: readonly number[]): Check {
  return async ({ on }) => {
    const [source, out] = [
      line(type, codes.length, { bits: 8 * codes.BYTES_PER_ELEMENT, data: codes }),
      floats(codes.length),
    ];
    const wanted = Float32Array.from(values);
    same(
      table(codes.length, (k) => source.get(k)),
      wanted,
      'On the host',
    );
    parallelForEach(on, out.extent, () => [[source, out], (i) => out.set(i, source.get(i))]);
    await contains(out, wanted);
  };
}

/** Each format of these component types keeps its bytes when a kernel moves its texels, reversing their components. */
function roundTrips(formats: Readonly<Record<string, readonly number[]>>): Check {
  return async ({ on }) => {
    for (const [component, widths] of Object.entries(formats)) {
      for (const bits of widths) {
        const pairs = [2, 3, 4].map((length) => {
          const type = (tessamp as Record<string, unknown>)[component + length] as typeof float2;
          // No byte is 0x80 or above, so none makes a NaN or the second code for -1.
          const data = Uint8Array.from(table((3 * length * bits) / 8, (k) => 17 + ((37 * k) % 97)));
          return {
            data,
            from: texture(extent(3), type, illTyped({ bits, data })),
            to: texture(extent(3), type, illTyped({ bits })),
          };
        });
        const textures = pairs.map(({ from, to }) => ({ from, to }));
        parallelForEach(on, extent(3), () => [
          [textures],
          ([k]) => {
            for (const { from, to } of [textures[0]!, textures[1]!, textures[2]!])
              to.set(k, from.get(k).with('yx', from.get(k).xy));
          },
        ]);
        for (const { data, to } of pairs) {
          const [size, texel] = [bits / 8, data.length / 3];
          const swapped = data.map((_, k) => data[k % texel < size ? k + size : k % texel < 2 * size ? k - size : k]!);
          same(new Uint8Array((await to.toArrayAsync()).buffer), swapped, `${bits}-bit ${component}${texel / size}`);
        }
      }
    }
  };
}

export const formatRequirements: readonly Requirement[] = [
  {
    id: 'TEX-02',
    statement: 'Each texel type allows certain numbers of bits for a component.',
    deviation: 'Vectors of three components take the same widths as the others, and doubles come in every length.',
    cases: {
      integers: roundTrips({ int: [8, 16, 32], uint: [8, 16, 32] }),
      fractions: roundTrips({ float: [16, 32], norm: [8, 16], unorm: [8, 16] }),
      doubles: withDoubles(roundTrips({ double: [64] })),
      async defaults() {
        same(
          [line('u32', 1, {}), line(float3, 1, {}), line(double2, 1, {})].map((one) => one.bitsPerScalarElement),
          [32, 32, 64],
        );
        await fails(() => line(unorm4, 1, {}), 'invalid-argument', /unorm4 has 8 or 16 bits/);
        await fails(() => line(illTyped('u8'), 1, {}), 'invalid-argument', /texel type.*"u8"/);
        await fails(() => line(illTyped(struct({ a: 'f32' })), 1, {}), 'invalid-argument', /texel type.*a: f32/);
      },
    },
  },
  {
    id: 'TEX-03',
    statement: 'A number of bits that the texel type does not allow is an error.',
    cases: {
      async errors() {
        for (const [type, bits] of [
          ['i32', 12],
          ['f32', 64],
          ['f64', 32],
          [unorm, 0],
        ] as const)
          await fails(() => line(type, 1, { bits }), 'invalid-argument', new RegExp(`got ${bits}`));
        for (const [type, bits] of [
          ['f32', 8],
          [unorm4, 32],
          [norm, 32],
        ] as const)
          await fails(() => line(type, 1, { bits }), tessamp.UnsupportedFeatureError, new RegExp(`got ${bits}`));
      },
    },
  },
  {
    id: 'TEX-12',
    statement: 'Integer texels saturate when stored, and are extended by their signedness when loaded.',
    cases: {
      'store-signed': stores('i32', 8, Int32Array.of(200, -200, -5), [127, -128, -5]),
      'store-unsigned': stores('u32', 16, Uint32Array.of(70000, 4294967295, 300), [65535, 65535, 300]),
      'store-whole-words': stores('u32', 32, Uint32Array.of(4294967295, 16777217), [4294967295, 16777217]),
      'load-signed': loads('i32', Uint8Array.of(0xff, 0x7f), [-1, 127]),
      'load-unsigned': loads('u32', Uint8Array.of(0xff, 0x7f), [255, 127]),
    },
  },
  {
    id: 'TEX-13',
    statement: 'A `unorm` is stored as the nearest code, and the largest code loads as 1.',
    cases: {
      store: stores(unorm, 8, Float32Array.of(0.5, 0.25, 1, 7, -1, NaN), [128, 64, 255, 255, 0, 0]),
      'load-8': loads(
        unorm,
        Uint8Array.from(table(256)),
        table(256, (code) => code / 255),
      ),
      'load-16': loads(
        unorm,
        Uint16Array.from(table(256, (k) => 65535 - k * k)),
        table(256, (k) => (65535 - k * k) / 65535),
      ),
    },
  },
  {
    id: 'TEX-14',
    statement: 'A `norm` is stored as the nearest signed code, and the two lowest codes load as -1.',
    cases: {
      store: stores(norm, 8, Float32Array.of(-0.5, 0.5, -1, -7, 1, NaN), [-64, 64, -127, -127, 127, 0]),
      load: loads(
        norm,
        Int8Array.from(table(256, (k) => k - 128)),
        table(256, (k) => Math.max((k - 128) / 127, -1)),
      ),
    },
  },
  {
    id: 'TEX-15',
    statement: 'A 16-bit float is stored by rounding towards zero, and loads exactly.',
    cases: {
      store: stores(
        'f32',
        16,
        Float32Array.of(0.3, -0.3, 1e6, -Infinity, NaN, 2 ** -24 * 3.9, 2 ** -14, -1e-9),
        [0x34cc, 0xb4cc, 0x7bff, 0xfc00, 0x7e00, 3, 0x400, 0x8000],
      ),
      load: loads('f32', Uint16Array.of(0x34cc, 0xfbff, 0x7c00, 0x7e01, 0x83ff, 1), [
        0.2998046875,
        -65504,
        Infinity,
        NaN,
        -1023 * 2 ** -24,
        2 ** -24,
      ]),
    },
  },
];

// Textures, their views, their levels and their copies.
import {
  array,
  copy,
  copyAsync,
  extent,
  float2,
  index,
  int2,
  parallelForEach,
  type Texture,
  texture,
  textureView,
  uint4,
  unorm,
  unorm4,
  writeonlyTextureView,
} from 'tessamp';
import { check, fails, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { floats, ints, table } from '../data.js';
import { anotherView, cpuView } from '../devices.js';
import { gives, rejects } from '../expressions.js';

const ONLY_DIRECT3D = 'Only Direct3D needed that restriction.';

/** Counts up from zero. */
function grid(rows: number, columns: number, options: object = {}): Texture<'i32', 2> {
  return texture(extent(rows, columns), 'i32', { ...options, data: Int32Array.from(table(rows * columns)) });
}

export const textureRequirements: readonly Requirement[] = [
  {
    id: 'TEX-01',
    statement: 'A texture has rank 1 to 3, and its lengths and its size are limited.',
    cases: {
      async ranks({ on }) {
        const volume = texture(extent(2, 3, 4), 'u32', { view: on });
        parallelForEach(volume.extent, () => [[volume], (i) => volume.set(i, 12 * i[0] + 4 * i[1] + i[2])]);
        same(await volume.toArrayAsync(), table(24));
        same([volume.rank, texture(extent(16384), 'f32').rank], [3, 1]);
      },
      async limits() {
        await fails(() => texture(illTyped(extent(1, 1, 1, 1)), 'f32'), 'invalid-argument', /rank 1, 2 or 3/);
        for (const shape of [extent(0), extent(2, -1), extent(16385, 1), extent(1, 2049, 1)])
          await fails(() => texture(illTyped(shape), 'f32'), 'invalid-argument');
        await fails(() => texture(extent(16384, 16384), uint4), 'invalid-argument', /4294967295 bytes/);
      },
    },
  },
  {
    id: 'TEX-04',
    statement: 'A texture is made from an extent, from host data or from another texture, and a copy is deep.',
    cases: {
      async sources({ on }) {
        same(await texture(extent(3), 'i32', { view: on }).toArrayAsync(), [0, 0, 0]);
        same(
          await texture(extent(2), int2, { data: new Set([int2(1, 2), int2(3, 4)]), view: on }).toArrayAsync(),
          [1, 2, 3, 4],
        );
        const image = texture({ width: 2, height: 1, data: Uint8ClampedArray.of(255, 0, 0, 255, 0, 0, 255, 0) });
        same([image.extent, image.bitsPerScalarElement, image.get(0, 1)], [[1, 2], 8, [0, 0, 1, 0]]);
      },
      async deep({ on }) {
        const original = texture(extent(2), 'u32', { bits: 8, mipLevels: 2, data: Uint8Array.of(1, 2), view: on });
        copy(Uint8Array.of(3), textureView(original, { level: 1 }));
        const twin = texture(original);
        parallelForEach(original.extent, () => [[original], (i) => original.set(i, 9)]);
        await twin.synchronizeAsync();
        same([twin.get(0), twin.get(1), twin.get(0, 1), twin.bitsPerScalarElement], [1, 2, 3, 8]);
        check(twin.acceleratorView === on, 'the copy is where the original is');
      },
    },
  },
  {
    id: 'TEX-05',
    statement: 'Only kernels read and write texels, a whole one at a time. A texture never moves by itself.',
    deviation:
      'The host can read and write texels too, a bad index is an error, and a launch on another accelerator gets the data as it would a view’s.',
    cases: {
      indices: gives({ '[cells.get(1, 2), cells.get(index(0, 1))]': [5, 1] }, () => ({ cells: grid(2, 3) })),
      async 'out-of-range'({ on }) {
        const [pixels, out] = [texture(extent(2, 3), unorm4, { bits: 16 }), floats(4)];
        await fails(() => pixels.get(2, 0), 'out-of-range', /\(2, 0\).*\(2, 3\)/);
        await fails(
          async () => {
            parallelForEach(on, out.extent, () => [[pixels, out], ([k]) => out.set(k, pixels.get(1, k).a)]);
            await out.synchronizeAsync();
          },
          'out-of-range',
          /Index \(1, 3\).*pixels.*\(2, 3\)\./,
        );
      },
      'wrong-arguments': rejects({ 'pixels.get(1)': /rank 2/, 'pixels.set(0, 0, float4())': /unorm4.*float4/ }, () => ({
        pixels: texture(extent(1, 1), unorm4, { bits: 8 }),
      })),
      async disposed() {
        const cells = grid(1, 1);
        const view = cells.asReadonly();
        cells.dispose();
        await fails(() => view.get(0, 0), 'disposed');
        await fails(() => textureView(cells).toArray(), 'disposed');
      },
    },
  },
  {
    id: 'TEX-06',
    statement:
      'Any texture can be read, but only one with a single 32-bit component can be read and written in one kernel.',
    deviation: `Every format can be read and written in one kernel. ${ONLY_DIRECT3D}`,
    cases: {
      async 'in-place'({ on }) {
        const bytes = texture(extent(7), 'u32', { bits: 8, data: Uint8Array.from(table(7)) });
        parallelForEach(on, bytes.extent, () => [[bytes], (i) => bytes.set(i, 2 * bytes.get(i))]);
        same(
          await bytes.toArrayAsync(),
          table(7, (k) => 2 * k),
        );
      },
    },
  },
  {
    id: 'TEX-07',
    statement: 'A writable view writes one mipmap level, in any format.',
    cases: {
      async levels({ on }) {
        const chain = texture(extent(4), int2, { bits: 16, mipLevels: 0 });
        for (const view of [
          writeonlyTextureView(chain),
          textureView(chain, { level: 1 }),
          textureView(chain, { level: 2 }),
        ])
          parallelForEach(on, view.extent, () => [[view, int2], ([k]) => view.set(k, int2(view.extent[0], -k))]);
        await chain.synchronizeAsync();
        same(
          [chain.get(3), chain.get(1, 1), chain.get(0, 2)],
          [
            [4, -3],
            [2, -1],
            [1, 0],
          ],
        );
      },
      'write-only': rejects({ 'view.get(0, 0)': /only writes/, 'view.asReadonly()': /only writes/ }, () => ({
        view: writeonlyTextureView(grid(1, 1)),
      })),
    },
  },
  {
    id: 'TEX-08',
    statement: 'A read-only view covers a range of levels, and only it can be sampled.',
    cases: {
      ranges: gives(
        {
          '[all.mipmapLevels, tail.mipmapLevels, last.mipmapLevels]': [3, 2, 1],
          '[all.get(index(0, 0), 2), tail.get(0, 0, 1), last.get(0, 0)]': [7, 7, 7],
        },
        () => {
          const cells = grid(4, 4, { mipLevels: 0 });
          copy([7], textureView(cells, { level: 2 }));
          const all = textureView(cells).asReadonly();
          const tail = textureView(all, { level: 1, levels: 2 });
          return { all, tail, last: textureView(tail, { level: 1 }) };
        },
      ),
      async 'bad-ranges'({ on }) {
        const all = grid(4, 4, { mipLevels: 2 }).asReadonly();
        for (const options of [
          { levels: 0 },
          { level: 1, levels: 2 },
          { level: -1 },
          { level: 0.5 },
          illTyped({ first: 1 }),
        ])
          await fails(() => textureView(all, options), 'invalid-argument');
        for (const [column, level, message] of [
          [0, 2, /level 2/],
          [2, 1, /\(0, 2\).*\(2, 2\)/],
        ] as const) {
          const out = ints(1);
          await fails(() => all.get(0, column, level), 'out-of-range', message);
          await fails(
            async () => {
              parallelForEach(on, out.extent, () => [
                [all, out, column, level],
                ([k]) => out.set(k, all.get(k, column, level + k)),
              ]);
              await out.synchronizeAsync();
            },
            'out-of-range',
            message,
          );
        }
      },
      'read-only': rejects(
        {
          'view.set(0, 0, 1)': /read-only/,
          'textureView(view).set(0, 0, 1)': /read-only/,
          'writeonlyTextureView(view)': /read-only/,
        },
        () => ({
          view: grid(1, 1).asReadonly(),
        }),
      ),
    },
  },
  {
    id: 'TEX-09',
    statement: 'A view shares the texture’s texels, and its extent is that of its first level.',
    deviation: `A kernel can make a view of any format. ${ONLY_DIRECT3D}`,
    cases: {
      async 'made-in-a-kernel'({ on }) {
        const chain = texture(extent(2, 4), unorm, {
          bits: 8,
          mipLevels: 2,
          data: Uint8Array.of(0, 0, 255, 255, 0, 0, 255, 51),
        });
        const half = textureView(chain, { level: 1 });
        parallelForEach(on, half.extent, () => [
          [chain, textureView, float2],
          (i) => textureView(chain, { level: 1 }).set(i, chain.asReadonly().sample(float2((i[1] + 0.5) / 2, 0.5))),
        ]);
        same(
          [half.extent, await half.toArrayAsync()],
          [
            [1, 2],
            [0, 204],
          ],
        );
      },
    },
  },
  {
    id: 'TEX-10',
    statement: 'Each mipmap level halves the lengths of the one before, down to 1. The program fills the levels.',
    cases: {
      extents: gives(
        {
          'cells.getMipmapExtent(1)': [1, 6],
          'cells.getMipmapExtent(3)': [1, 1],
          '[cells.mipmapLevels, plain.mipmapLevels, cells.get(0, 5, 1)]': [4, 1, 0],
        },
        () => ({ cells: grid(3, 12, { mipLevels: 0 }), plain: grid(3, 12) }),
      ),
      async 'too-many'() {
        await fails(() => grid(3, 12, { mipLevels: 5 }), 'invalid-argument', /1 to 4 mipmap levels, got 5/);
        await fails(() => grid(3, 12).getMipmapExtent(1), 'out-of-range');
      },
    },
  },
  {
    id: 'TEX-11',
    statement: 'A texture tells its extent, its levels, its bits, its accelerator view and the bytes that it takes.',
    cases: {
      members({ on }) {
        const image = texture(extent(3, 12), unorm4, { bits: 8, mipLevels: 0, view: on });
        same([image.extent, image.mipmapLevels, image.bitsPerScalarElement, image.dataLength], [[3, 12], 4, 8, 184]);
        same(textureView(image, { level: 1, levels: 2 }).dataLength, 36);
        check(image.acceleratorView === on && image.elementType === unorm4, 'it tells its view and its type');
      },
    },
  },
  {
    id: 'TEX-16',
    statement: 'Copies move a texture or a part of one as packed bytes, and convert nothing.',
    deviation: '`section` names the part, in the place of the offset and extent arguments.',
    cases: {
      async sections({ on }) {
        const cells = grid(3, 4, { view: on });
        await copyAsync([-1, -2], cells.section(index(1, 1), extent(2, 1)));
        const list: number[] = [];
        await copyAsync(cells.section([1, 0], [2, 2]), list);
        same(list, [4, -1, 8, -2]);
      },
      async 'kept-sections'({ on }) {
        const cells = grid(2, 4, { view: on });
        const columns = table(4).map((column) => cells.section([0, column], [2, 1]));
        await Promise.all([1, 2, 3].map((k) => copyAsync(columns[k]!, columns[k - 1]!)));
        same(await cells.toArrayAsync(), [1, 2, 3, 3, 5, 6, 7, 7]);
        cells.dispose();
        await fails(() => columns[0]!.toArray(), 'disposed');
      },
      async bytes({ on }) {
        const pairs = texture(extent(2), int2, { bits: 16, view: on });
        copy(Uint8Array.of(9, 1, 0, 254, 255, 0, 1, 0, 128).subarray(1), pairs);
        await pairs.synchronizeAsync();
        same(
          [pairs.get(0), pairs.get(1)],
          [
            [1, -2],
            [256, -32768],
          ],
        );
      },
      async refusals() {
        await fails(() => copy(illTyped(array(extent(1, 1), 'i32')), grid(1, 1)), 'invalid-argument', /in a kernel/);
        await fails(() => copy([1], illTyped(grid(1, 1).asReadonly())), 'invalid-operation', /read-only/);
        await fails(() => copy(Float32Array.of(1), grid(1, 1)), 'invalid-argument', /do not convert.*Int32Array/);
      },
    },
  },
  {
    id: 'TEX-17',
    statement: 'A copy with the host throws for too little data, a section out of range or several levels.',
    cases: {
      async errors() {
        const cells = grid(2, 2);
        await fails(() => copy(new Int32Array(3), cells), 'invalid-argument', /16 bytes.*has 12/);
        await fails(() => copy([1, 2, 3], cells), 'invalid-argument', /4 texels.*has 3/);
        await fails(() => copy(cells, new Int32Array(3)), 'invalid-argument');
        await fails(() => cells.section([1, 1], [2, 1]), 'invalid-argument');
        await fails(() => grid(2, 2, { mipLevels: 2 }).toArray(), 'invalid-operation', /one mipmap level/);
        await fails(() => texture(extent(1), unorm, { bits: 8, data: [1] }), 'invalid-argument', /Uint8Array/);
        same(cells.toArray(), table(4), 'After the refusals');
        copy(
          table(9, (k) => -k),
          cells,
        );
        same(cells.toArray(), [0, -1, -2, -3]);
      },
    },
  },
  {
    id: 'TEX-18',
    statement:
      'A copy between textures needs matching formats, may cross accelerators, and cannot stay within one level.',
    deviation: 'A copy may stay within one level, and then acts as if its source were read first.',
    cases: {
      async between({ on }) {
        const [from, to] = [grid(2, 3, { view: on }), texture(extent(3, 3), 'i32', { view: anotherView(on) })];
        await copyAsync(from, to.section([1, 0]));
        await copyAsync(to.section([1, 0], [2, 2]), to.section([1, 1]));
        same(await to.toArrayAsync(), [0, 0, 0, 0, 0, 1, 3, 3, 4]);
      },
      async mismatches() {
        const others = [
          texture(extent(2, 2), 'u32'),
          texture(extent(2, 2), 'i32', { bits: 16 }),
          grid(2, 3),
          grid(2, 2, { mipLevels: 2 }),
        ];
        for (const other of others)
          await fails(() => grid(2, 2).copyTo(illTyped(other)), 'invalid-argument', /Cannot copy/);
      },
    },
  },
  {
    id: 'TEX-19',
    statement: 'A staging texture gives the host its bytes, with a pitch for rows and one for slices.',
    deviation: `A staging texture may have views and levels, and every texture has pitches. ${ONLY_DIRECT3D}`,
    cases: {
      async staging({ on }) {
        const staging = texture(extent(2, 3, 4), int2, { bits: 8, view: cpuView(), associatedView: on });
        staging.data()![staging.depthPitch + 2 * staging.rowPitch + 3 * 2 + 1] = 7;
        const resident = texture(staging, { view: on });
        await resident.synchronizeAsync();
        same([resident.get(1, 2, 3), resident.data()], [[0, 7], null]);
        check(staging.associatedAcceleratorView === on, 'it tells the view that it serves');
        await fails(() => grid(1, 1).depthPitch, 'invalid-operation');
      },
    },
  },
  {
    id: 'TEX-20',
    statement: 'Capturing a texture twice does not lift the limits on reading and writing it in one kernel.',
    deviation: `There are no such limits, and two captures see each other’s writes. ${ONLY_DIRECT3D}`,
    cases: {
      async aliases({ on }) {
        const pairs = texture(extent(3), int2, { bits: 8 });
        const [reader, writer] = [pairs.asReadonly(), writeonlyTextureView(pairs)];
        parallelForEach(on, pairs.extent, () => [
          [reader, writer, int2],
          ([k]) => {
            writer.set(k, int2(k, 1));
            writer.set(k, reader.get(k).yx);
          },
        ]);
        same(await pairs.toArrayAsync(), [1, 0, 1, 1, 1, 2]);
      },
    },
  },
];

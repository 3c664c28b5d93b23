// The memory of one texture: an array that holds its levels end to end, and the views of it that kernels use. Texture
// views share these, so making one allocates nothing and needs no disposal.
import { array, type ArrayView, type DeviceArray, type Placement } from '@tessamp/array';
import { shapeOf } from '@tessamp/array/internal';
import { type Extent, extent } from '@tessamp/extent';
import { AmpError, type DataType } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Format } from './formats.js';

/** Coordinates are binary32, which still resolves 1/512 of a texel at this length. */
const MAX_LENGTH = 16384;
const MAX_LENGTH_AT_RANK_3 = 2048;
const MAX_BYTES = 2 ** 32 - 1;
/** An index is an `i32`. */
const MAX_TEXELS = 2 ** 31 - 1;
/** The two sides of one copy. */
const MAX_TEMPORARIES = 2;

export type Cells = ArrayView<DataType>;

function checkedExtent(given: unknown): Extent {
  const shape = shapeOf(given);
  const limit = shape.rank === 3 ? MAX_LENGTH_AT_RANK_3 : MAX_LENGTH;
  if (shape.rank > 3) throw new AmpError(`A texture has rank 1, 2 or 3, got the extent ${shape}. Use an \`array\`.`);
  if (shape.every((length) => length >= 1 && length <= limit)) return shape;
  throw new AmpError(
    `A texture of rank ${shape.rank} has lengths from 1 to ${limit}, got ${shape}. An \`array\` has no such limits.`,
  );
}

function extentsOf(shape: Extent, levels: unknown): Extent[] {
  const most = 32 - Math.clz32(Math.max(...shape));
  if (!Number.isInteger(levels) || (levels as number) < 0 || (levels as number) > most) {
    throw new AmpError(
      `A texture of extent ${shape} has from 1 to ${most} mipmap levels, got ${describeValue(levels)}. Pass 0 as \`mipLevels\` for all of them.`,
    );
  }
  return Array.from({ length: (levels as number) || most }, (_, k) =>
    extent(shape.map((length) => Math.max(1, length >> k))),
  );
}

export class Mipmaps {
  readonly format: Format;
  readonly extents: readonly Extent[];
  /** Where each level starts, in texels, and last where the array ends. */
  readonly starts: readonly number[];
  readonly array: DeviceArray<DataType, 1>;
  readonly #views = new Map<string, Cells>();
  readonly #temporaries: Cells[] = [];

  constructor(
    shape: unknown,
    format: Format,
    levels: unknown,
    view: Placement | undefined,
    associated: Placement | undefined,
  ) {
    this.format = format;
    this.extents = extentsOf(checkedExtent(shape), levels);
    let size = 0;
    this.starts = [0, ...this.extents.map((level) => (size += level.size))];
    if (size * format.byteLength > MAX_BYTES || size > MAX_TEXELS) {
      throw new AmpError(
        `A texture holds at most ${MAX_BYTES} bytes and ${MAX_TEXELS} texels, and this one needs ${size * format.byteLength} and ${size}. Split it.`,
      );
    }
    this.array = array(extent(size), format.cell, view, associated);
  }

  /** Some levels end to end, at rank 1. */
  chain(first: number, count: number): Cells {
    const [start, end] = [this.starts[first]!, this.starts[first + count]!];
    return this.#view(`${first}+${count}`, () => this.array.section([start], [end - start]));
  }

  level(level: number): Cells {
    return this.#view(`${level}`, () => this.chain(level, 1).viewAs(this.extents[level]!));
  }

  /** Takes charge of a view that serves one copy, so that it neither piles up nor keeps the array from being freed. */
  temporary(view: Cells): Cells {
    this.#temporaries.push(view);
    if (this.#temporaries.length > MAX_TEMPORARIES) this.#temporaries.shift()!.dispose();
    return view;
  }

  dispose(): void {
    for (const view of [...this.#views.values(), ...this.#temporaries]) view.dispose();
    this.array.dispose();
  }

  #view(key: string, make: () => Cells): Cells {
    if (!this.#views.has(key)) this.#views.set(key, make());
    return this.#views.get(key)!;
  }
}

// Copies to, from and between textures. Each becomes a copy of array elements, and none converts anything.
import { arrayView, copy, copyAsync } from '@tessamp/array';
import { layoutOf, resolveType, typedArrayIn } from '@tessamp/array/internal';
import type { Extent } from '@tessamp/extent';
import { AmpError, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, elementTypeOf, flatTypeOf } from '@tessamp/lang/internal';
import { type Format, formatNamed } from './formats.js';
import type { Cells } from './mipmaps.js';

export type Access = 'read' | 'write' | 'readWrite';

/** What can be copied: a texture, a view, or a section of one. */
export abstract class Region {
  /** The name of a `Format`. */
  abstract readonly format: string;
  abstract readonly access: Access;
  abstract readonly extent: Extent;
  abstract readonly mipmapLevels: number;
  /** The first level. */
  abstract readonly texels: Cells;
  /** All levels. */
  abstract readonly chain: Cells;

  /** `copy` asks this of whichever side is a texture. */
  copyOperands(source: unknown, destination: unknown): [unknown, unknown] {
    if (destination instanceof Region && destination.access === 'read')
      throw new AmpError('This texture view is read-only. Copy to the one it came from.', 'invalid-operation');
    if (!(source instanceof Region)) return [hostSide(this, source, false), this.texels];
    if (!(destination instanceof Region)) return [source.texels, hostSide(source, destination, true)];
    const [from, to] = [source, destination].map(
      ({ format, extent, mipmapLevels }) => `${format} of extent ${extent} with ${mipmapLevels} level(s)`,
    );
    if (from !== to) {
      throw new AmpError(
        `Cannot copy ${from} to ${to}. Make them agree with \`section\` or \`textureView\`, or convert in a kernel.`,
      );
    }
    return source.mipmapLevels > 1 ? [source.chain, destination.chain] : [source.texels, destination.texels];
  }

  copyTo(destination: unknown): void {
    copy(this as never, destination as never);
  }

  toArray(): TypedArray {
    const result = this.#newArray();
    this.copyTo(result);
    return result;
  }

  async toArrayAsync(): Promise<TypedArray> {
    const result = this.#newArray();
    await copyAsync(this as never, result);
    return result;
  }

  #newArray(): TypedArray {
    const { scalar, length } = formatNamed(this.format);
    expectOneLevel(this, 'A copy to the host');
    return new ELEMENT_ARRAYS[scalar](this.extent.size * length);
  }
}

export class Section extends Region {
  readonly format: string;
  readonly access: Access;
  readonly extent: Extent;
  readonly mipmapLevels: number = 1;
  readonly #open: () => Cells;

  /** `open` makes a view that lasts for one copy. */
  constructor(whole: Region, open: () => Cells) {
    super();
    this.format = whole.format;
    this.access = whole.access;
    this.extent = open().extent;
    this.#open = open;
  }

  get texels(): Cells {
    return this.#open();
  }

  get chain(): Cells {
    return this.#open();
  }
}

export function expectOneLevel({ mipmapLevels }: Region, what: string): void {
  if (mipmapLevels === 1) return;
  throw new AmpError(
    `${what} needs one mipmap level, got ${mipmapLevels}. Name one with \`textureView(texture, { level })\`.`,
    'invalid-operation',
  );
}

/** Whether a typed array's numbers can be meant as a format's bytes, its scalars, or its texels as whole words. */
function suits(data: TypedArray, format: Format): boolean {
  const [type, size] = [elementTypeOf(data)!, data.BYTES_PER_ELEMENT];
  if (size === 1 || type === format.scalar) return true;
  return type[0] !== 'f' && format.scalar[0] !== 'f' && (size === format.bits / 8 || size === format.byteLength);
}

/** Host data as the array package must see it to copy exactly the region's texels, unchanged. */
function hostSide(region: Region, given: unknown, isWritten: boolean): unknown {
  expectOneLevel(region, 'A copy to or from the host');
  const format = formatNamed(region.format);
  const { size } = region.extent;
  const tooLittle = (count: number, needed: number, unit: string): AmpError =>
    new AmpError(
      `The extent ${region.extent} of ${format.name} needs ${needed} ${unit}, and the host data has ${count}.`,
    );
  const data = typedArrayIn(given);
  if (data) {
    if (!suits(data, format)) {
      throw new AmpError(
        `Copies do not convert, so ${format.name} needs bytes or a ${ELEMENT_ARRAYS[format.scalar].name}, got ${describeValue(data)}. Convert in a kernel.`,
      );
    }
    const byteLength = size * format.byteLength;
    if (data.byteLength < byteLength) throw tooLittle(data.byteLength, byteLength, 'bytes');
    const Words = ELEMENT_ARRAYS[flatTypeOf(resolveType(format.cell))];
    const { BYTES_PER_ELEMENT: wordSize } = Words;
    if (data.byteOffset % wordSize === 0) return new Words(data.buffer, data.byteOffset, byteLength / wordSize);
    if (isWritten)
      throw new AmpError(
        `The destination must start at a multiple of ${wordSize} bytes in its buffer, got ${data.byteOffset}.`,
      );
    const aligned = new Words(byteLength / wordSize);
    copyBytes(new Uint8Array(data.buffer, data.byteOffset, byteLength), aligned.buffer);
    return aligned;
  }
  if (layoutOf(given) || typeof given !== 'object' || given === null || !(Symbol.iterator in given)) {
    throw new AmpError(
      `Expected a texture, a typed array, a buffer, ImageData or a list of texels, got ${describeValue(given)}. ` +
        'Between a texture and an array, copy in a kernel.',
    );
  }
  if (format.isPacked)
    throw new AmpError(
      `Copies do not convert, so ${format.name} needs a ${ELEMENT_ARRAYS[format.scalar].name}, got a list.`,
    );
  if (isWritten) return given;
  const texels: unknown[] = [];
  for (const texel of given as Iterable<unknown>) if (texels.push(texel) === size) return texels;
  throw tooLittle(texels.length, size, 'texels');
}

/** Through a view, since another view of the source may have results that have yet to arrive. */
function copyBytes(source: Uint8Array, destination: ArrayBufferLike): void {
  copy(arrayView(source), destination);
}

// A buffer's bytes, and the arrays of floats that kernels read it through.
import { intersect, isWithin, type Range, rangeOf, TYPE_RANGES } from '@tessamp/ir/internal';
import { type ElementType, OutOfMemoryError, type TypedArray } from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { type Cells, type Device, Texture } from './device.js';
import { cellCount } from './lower/cells.js';
import { EXACT_LIMIT } from './lower/wholes.js';

/** The buffer as one element type: a float for each element, or its halves if it needs them. */
export interface Plane {
  readonly element: ElementType;
  readonly range: Range;
  readonly cells: Cells;
}

/** Ranges of data are rounded up to one of three, so that few kernels are compiled. */
export function rangeClass(element: ElementType, range: Range): Range {
  const all = TYPE_RANGES[element];
  if (element !== 'i32' && element !== 'u32') return all;
  const classes = [TYPE_RANGES.u16, intersect(all, rangeOf(-EXACT_LIMIT, EXACT_LIMIT))];
  return classes.find((one) => isWithin(range, one)) ?? all;
}

export class Memory {
  readonly size: number;
  /** Absent while `#result` is newer, and before the first use. */
  #bytes: Uint8Array | undefined;
  /** What a launch left. It is among `#planes`. */
  #result: Plane | undefined;
  readonly #planes = new Map<ElementType, Plane>();

  constructor(size: number) {
    this.size = size;
  }

  /** Whole elements. */
  length(element: ElementType): number {
    return Math.floor(this.size / elementSize(element));
  }

  /** Call `changed` after writing to them. */
  bytes(): Uint8Array {
    if (this.#result) {
      this.#bytes = encode(this.#result, this.size);
      this.#result = undefined;
    }
    // gpu.js cannot take an empty array.
    return (this.#bytes ??= allocate(Uint8Array, Math.max(4, this.size)));
  }

  view(element: ElementType): TypedArray {
    const { buffer, byteOffset } = this.bytes();
    return new ELEMENT_ARRAYS[element](buffer, byteOffset, Math.max(1, this.length(element)));
  }

  clear(offset: number, bytes: number): void {
    // Bytes that do not exist yet will be zero when they do.
    if (bytes === this.size) this.#bytes = undefined;
    else if (this.#bytes || this.#result) this.bytes().fill(0, offset, offset + bytes);
    this.changed();
  }

  /** Drops everything but the bytes. */
  changed(): void {
    for (const { cells } of this.#planes.values()) if (cells instanceof Texture) cells.release();
    this.#planes.clear();
    this.#result = undefined;
  }

  /** Makes `plane`, which covers the buffer, its contents. */
  replace(plane: Plane): void {
    this.changed();
    this.#bytes = undefined;
    this.#result = plane;
    this.#planes.set(plane.element, plane);
  }

  /** With `anyValue`, the plane has the form that can hold every value of its type. */
  plane(device: Device, element: ElementType, anyValue: boolean = false): Plane {
    const all = TYPE_RANGES[element];
    const old = this.#planes.get(element);
    const isUsable = old && !(old.cells instanceof Texture && old.cells.device !== device);
    if (isUsable && (!anyValue || isWithin(all, old.range))) return old;
    const view = this.view(element);
    const range = anyValue || (element !== 'i32' && element !== 'u32') ? all : rangeClass(element, scan(view));
    const plane = { element, range, cells: device.upload(decode(view, cellCount(element, range) > 1)) };
    if (old?.cells instanceof Texture) old.cells.release();
    this.#planes.set(element, plane);
    return plane;
  }
}

function allocate<T>(type: new (length: number) => T, length: number): T {
  try {
    return new type(length);
  } catch (cause) {
    throw new OutOfMemoryError(
      `There is no memory for ${length} more values. Dispose of arrays that are no longer needed.`,
      { cause },
    );
  }
}

function scan(view: TypedArray): Range {
  let [min, max] = [0, 0];
  for (let k = 0; k < view.length && max <= EXACT_LIMIT; k++) {
    const value = view[k]!;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
}

function decode(view: TypedArray, asHalves: boolean): Float32Array {
  if (view instanceof Float32Array) return view;
  const values = asHalves ? new Uint16Array(view.buffer, view.byteOffset, view.byteLength / 2) : view;
  const cells = allocate(Float32Array, values.length);
  cells.set(values);
  return cells;
}

function encode({ element, range, cells }: Plane, size: number): Uint8Array {
  const floats = cells instanceof Texture ? cells.device.download(cells) : cells;
  if (element === 'f32') return new Uint8Array(floats.buffer, floats.byteOffset, size);
  const bytes = allocate(Uint8Array, Math.max(4, size));
  new ELEMENT_ARRAYS[cellCount(element, range) > 1 ? 'u16' : element](bytes.buffer, 0, floats.length).set(floats);
  return bytes;
}

// The geometry of a view: which elements of its storage it shows, and the layouts that derive from it.
import { type Extent, extent } from '@tessamp/extent';
import { AmpError, type ElementType, KernelError } from '@tessamp/lang';
import { type Composite, COORDINATES, describeValue, elementSize, VIEW, type ViewLayout } from '@tessamp/lang/internal';
import { alignmentOf, nameOf, type Resolved, resolveType, sizeOfType, widthOf } from './element-types.js';
import { ListHost } from './memory/host.js';
import { NOTHING, type Ranges } from './ranges.js';
import type { Storage } from './storage.js';

const MAX_ELEMENTS = 2 ** 32 - 1;

function kindOf(value: unknown): unknown {
  return (value as { [COORDINATES]?: unknown } | undefined)?.[COORDINATES];
}

/** Checks the shape of an array or a view. A tiled extent loses its tiles. */
export function shapeOf(given: unknown): Extent {
  if (!Array.isArray(given)) {
    throw new AmpError(`Expected an extent, such as \`extent(rows, columns)\`, got ${describeValue(given)}.`);
  }
  const shape = kindOf(given) === 'extent' ? (given as unknown as Extent) : extent(given as number[]);
  for (let k = 0; k < shape.length; k++) {
    if (shape[k]! < 0) throw new AmpError(`No length may be negative, got ${shape[k]} in dimension ${k} of ${shape}.`);
  }
  if (shape.size > MAX_ELEMENTS) {
    throw new AmpError(
      `The extent ${shape} has ${shape.size} elements, and the limit is ${MAX_ELEMENTS}. Split the data.`,
    );
  }
  return shape;
}

function denseStrides(lengths: readonly number[], pitch: number): number[] {
  const strides: number[] = [];
  for (let k = 0; k < lengths.length; k++) strides.push(pitch);
  for (let k = lengths.length - 1; k > 0; k--) strides[k - 1] = strides[k]! * lengths[k]!;
  return strides;
}

export class Layout implements ViewLayout {
  readonly storage: Storage;
  readonly type: Resolved;
  readonly elementType: ElementType;
  readonly composite: Composite | undefined;
  readonly lengths: readonly number[];
  readonly strides: readonly number[];
  readonly offset: number;
  readonly readonly: boolean;
  /** True for an array itself, and false for views, even those over an array. */
  isArray = false;
  /** While a launch reads its captures, this view's place in a storage that it shares with overlapping ones. */
  substitute: Layout | undefined = undefined;
  private shape: Extent | undefined = undefined;
  private bytes: Ranges | undefined = undefined;

  constructor(
    storage: Storage,
    type: Resolved,
    lengths: readonly number[],
    readonly: boolean = false,
    offset: number = 0,
    strides: readonly number[] = denseStrides(lengths, widthOf(type)),
  ) {
    this.storage = storage;
    this.type = type;
    this.composite = typeof type === 'string' ? undefined : type;
    this.elementType = typeof type === 'string' ? type : type.unit;
    // A plain copy, since element access is quicker on that than on a frozen extent.
    const plain: number[] = [];
    for (let k = 0; k < lengths.length; k++) plain.push(lengths[k]!);
    this.lengths = plain;
    this.strides = strides;
    this.offset = offset;
    this.readonly = readonly;
    if (kindOf(lengths) === 'extent') this.shape = lengths as Extent;
  }

  get extent(): Extent {
    return (this.shape ??= extent(this.lengths));
  }

  /**
   * The bytes that the view shows, as its storage's directory counts them. A view of one field takes the fields between
   * as well, since a range for each element would cost more to track than those cost to move.
   */
  get region(): Ranges {
    return (this.bytes ??= this.findRegion(this.pitch));
  }

  /** As `region`, without other fields: for whatever replaces the bytes. */
  get ownBytes(): Ranges {
    return this.isField ? this.findRegion(widthOf(this.type)) : this.region;
  }

  /** Whether other fields lie between the elements. */
  get isField(): boolean {
    return this.pitch !== widthOf(this.type);
  }

  /** The bytes of the elements, once they are packed. */
  get byteLength(): number {
    return this.extent.size * sizeOfType(this.type);
  }

  private get pitch(): number {
    return this.strides[this.strides.length - 1]!;
  }

  /** The element of the storage at the first `count` of `at`: an index, a tiled index, or one number a dimension. */
  locate(at: readonly unknown[], count: number): number {
    const { lengths, strides } = this;
    let point = at;
    if (count === 1 && typeof at[0] === 'object') {
      point = coordinatesOf(at[0]);
      count = point.length;
    }
    if (count !== lengths.length) {
      throw new AmpError(
        `Expected ${lengths.length} coordinate(s) for the extent ${this.extent}, got ${count}. ` +
          'Use `project` for a view of lower rank.',
      );
    }
    let element = this.offset;
    for (let k = 0; k < count; k++) {
      const value = point[k] as number;
      if (typeof value !== 'number' || value >>> 0 !== value || value >= lengths[k]!) {
        throw this.badIndex(point.slice(0, count));
      }
      element += value * strides[k]!;
    }
    return element;
  }

  copy(readonly: boolean): Layout {
    return new Layout(this.storage, this.type, this.shape ?? this.lengths, readonly, this.offset, this.strides);
  }

  section(first: unknown, second: unknown): Layout {
    const startsAtZero = second === undefined && (kindOf(first) === 'extent' || kindOf(first) === 'tiledExtent');
    const origin = startsAtZero ? this.lengths.map(() => 0) : this.integers(first, 'origin');
    const size = startsAtZero ? first : second;
    const lengths = size === undefined ? this.lengths.map((all, k) => all - origin[k]!) : this.integers(size, 'extent');
    let { offset } = this;
    for (let k = 0; k < lengths.length; k++) {
      if (origin[k]! < 0 || lengths[k]! < 0 || origin[k]! + lengths[k]! > this.lengths[k]!) {
        throw new AmpError(
          `A section of extent (${lengths.join(', ')}) at (${origin.join(', ')}) does not fit the extent ` +
            `${this.extent} in dimension ${k}. It must lie inside its parent, and have no negative length.`,
        );
      }
      offset += origin[k]! * this.strides[k]!;
    }
    return new Layout(this.storage, this.type, lengths, this.readonly, offset, this.strides);
  }

  project(row: number): Layout {
    const { storage, type, lengths, strides } = this;
    if (lengths.length === 1)
      throw new AmpError('Only a view of rank 2 or more can be projected. Use `get` at rank 1.');
    if (!Number.isInteger(row) || row < 0 || row >= lengths[0]!) {
      if (lengths[0] === 0) throw new AmpError(`A view of extent ${this.extent} has no row to project on.`);
      throw new AmpError(`Expected an integer from 0 to ${lengths[0]! - 1} to project on, got ${describeValue(row)}.`);
    }
    const offset = this.offset + row * strides[0]!;
    return new Layout(storage, type, lengths.slice(1), this.readonly, offset, strides.slice(1));
  }

  viewAs(given: unknown): Layout {
    const shape = shapeOf(given);
    this.checkRowsAdjoin('viewAs');
    if (shape.size > this.extent.size) {
      throw new AmpError(`The extent ${shape} needs ${shape.size} elements, and the view has ${this.extent.size}.`);
    }
    return new Layout(this.storage, this.type, shape, this.readonly, this.offset, denseStrides(shape, this.pitch));
  }

  field(name: unknown): Layout {
    const field = typeof name === 'string' ? this.composite?.field(name) : undefined;
    if (!field) {
      throw new AmpError(`The type \`${nameOf(this.type)}\` has no field ${describeValue(name)}. Check the spelling.`);
    }
    const size = sizeOfType(field.type) / widthOf(field.type);
    const ratio = elementSize(this.elementType) / size;
    const strides = this.strides.map((stride) => stride * ratio);
    return new Layout(
      this.storage,
      field.type,
      this.lengths,
      this.readonly,
      this.offset * ratio + field.offset / size,
      strides,
    );
  }

  reinterpretAs(given: unknown): Layout {
    const type = resolveType(given);
    const name = nameOf(type);
    this.checkContiguous('reinterpretAs');
    const { host } = this.storage.directory;
    if (type !== this.elementType && (host instanceof ListHost || this.storage.hasRows))
      this.checkTyped('reinterpretAs');
    const size = sizeOfType(type);
    const unit = size / widthOf(type);
    const start = this.offset * elementSize(this.elementType);
    const end = start + this.byteLength;
    if ((end - start) % size !== 0) {
      throw new AmpError(`The view's ${end - start} bytes are not a whole number of ${size}-byte '${name}' elements.`);
    }
    const alignment = alignmentOf(type);
    if (start % alignment !== 0 || this.storage.start % alignment !== 0) {
      throw new AmpError(
        `To be read as '${name}', a view and the data that it descends from must both start at a multiple of ` +
          `${alignment} bytes. Copy the bytes to a new array first.`,
      );
    }
    return new Layout(this.storage, type, shapeOf([(end - start) / size]), this.readonly, start / unit);
  }

  /** Moves this field out of the bytes of `region`, laid end to end, into packed elements, or the other way. */
  moveField(whole: Uint8Array, packed: Uint8Array, direction: 'in' | 'out'): void {
    const { region } = this;
    const [size, pitch] = [sizeOfType(this.type), this.pitch * elementSize(this.elementType)];
    for (let k = 0, start = 0, next = 0; k < region.length; k += 2) {
      const end = start + region[k + 1]! - region[k]!;
      for (let at = start; at < end && next < packed.length; at += pitch) {
        if (direction === 'in') for (let b = 0; b < size; b++) whole[at + b] = packed[next++]!;
        else for (let b = 0; b < size; b++) packed[next++] = whole[at + b]!;
      }
      start = end;
    }
  }

  checkContiguous(method: string): void {
    this.checkRowsAdjoin(method);
    if (!this.isField) return;
    throw new AmpError(
      `\`${method}\` needs a contiguous view, and other fields lie between the elements of this one. ` +
        'Copy it first, with `toArray()` or `array(view)`.',
      'invalid-operation',
    );
  }

  private checkRowsAdjoin(method: string): void {
    if (this.region.length <= 2) return;
    throw new AmpError(
      `\`${method}\` needs a contiguous view, and the rows of this ${this.extent} section have gaps between them. ` +
        'Copy it first, with `toArray()` or `array(view)`.',
      'invalid-operation',
    );
  }

  checkTyped(method: string): void {
    if (this.storage.directory.host.isBuffer) return;
    throw new AmpError(
      `\`${method}\` needs a view over one typed array, and this one is over a plain array. Use \`toArray()\`.`,
      'invalid-operation',
    );
  }

  checkWritable(): void {
    if (this.readonly)
      throw new AmpError(
        'This view is read-only. Write through the one it came from, or if that is a frozen array, make a view of a copy.',
        'invalid-operation',
      );
  }

  private integers(given: unknown, what: string): readonly number[] {
    const values = (given as { global?: unknown } | undefined)?.global ?? given;
    if (Array.isArray(values) && values.length === this.lengths.length && [...values].every(Number.isInteger)) {
      return values;
    }
    throw new AmpError(
      `Expected ${this.lengths.length} integer(s) as a section's ${what}, got ${describeValue(values)}.`,
    );
  }

  private badIndex(point: readonly unknown[]): AmpError {
    const text = `(${Array.from(point, describeValue).join(', ')})`;
    if (![...point].every(Number.isInteger)) return new AmpError(`Expected integers as an index, got ${text}.`);
    return new KernelError(
      `Index ${text} is out of range for this '${nameOf(this.type)}' view, whose extent is ${this.extent}.`,
      'out-of-range',
    );
  }

  /** Elements that are `step` apart count as adjacent. */
  private findRegion(step: number): Ranges {
    const { lengths, strides } = this;
    if (lengths.includes(0)) return NOTHING;
    const size = elementSize(this.elementType);
    const base = this.storage.start;
    // The dimensions from `outer` on form one run of adjacent elements.
    let outer = lengths.length;
    let run = step;
    const overhang = step - widthOf(this.type);
    while (outer > 0 && (strides[outer - 1] === run || lengths[outer - 1] === 1)) run *= lengths[--outer]!;
    const bounds: number[] = [];
    const visit = (dimension: number, start: number): void => {
      if (dimension === outer) bounds.push(base + start * size, base + (start + run - overhang) * size);
      else for (let k = 0; k < lengths[dimension]!; k++) visit(dimension + 1, start + k * strides[dimension]!);
    };
    visit(0, this.offset);
    return bounds;
  }
}

/** The layout of an array or a view that is still usable, and `undefined` for anything else. */
export function layoutOf(value: unknown): Layout | undefined {
  const layout = (value as { [VIEW]?: Layout } | null | undefined)?.[VIEW];
  layout?.storage.check();
  return layout;
}

function coordinatesOf(value: unknown): readonly unknown[] {
  const point = (value as { global?: unknown } | null)?.global ?? value;
  if (Array.isArray(point)) return point;
  throw new AmpError(`Expected an index or integers, got ${describeValue(value)}.`);
}

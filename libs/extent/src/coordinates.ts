// Indices and extents on the host. They are real arrays, because only an array type destructures into plain
// numbers under `noUncheckedIndexedAccess`. In a kernel, the compiler implements the same members itself.
import { AmpError } from '@tessamp/lang';
import { COORDINATES, type CoordinatesKind, describeValue, intrinsic } from '@tessamp/lang/internal';
import type { Extent, Index } from './types.js';

const MAX_RANK = 128;

function integer(value: unknown, what: string): number {
  if (typeof value === 'number' && (value | 0) === value) return value | 0;
  throw new AmpError(`Expected a signed 32-bit integer as ${what}, got ${describeValue(value)}.`);
}

function components(given: readonly unknown[], what: string): number[] {
  const list = given.length === 1 && Array.isArray(given[0]) ? (given[0] as unknown[]) : given;
  if (list.length < 1 || list.length > MAX_RANK) {
    throw new AmpError(`Expected a rank from 1 to ${MAX_RANK}, got ${list.length}.`);
  }
  const values: number[] = [];
  for (const value of list) values.push(integer(value, what));
  return values;
}

function create<C extends Coordinates>(Class: new () => C, values: readonly number[]): C {
  const result = new Class();
  for (let k = 0; k < values.length; k++) result[k] = values[k]!;
  return Object.freeze(result) as C;
}

abstract class Coordinates extends Array<number> {
  /** `map`, `slice` and their like give plain arrays. */
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  protected abstract like(values: readonly number[]): Coordinates;

  get rank(): number {
    return this.length;
  }

  equals(other: unknown): boolean {
    const values = this.operand(other);
    return this.every((value, k) => value === values[k]);
  }

  add(other: unknown): Coordinates {
    return this.offset(other, 1);
  }

  sub(other: unknown): Coordinates {
    return this.offset(other, -1);
  }

  mul(factor: number): Coordinates {
    return this.scale(factor, Math.imul);
  }

  div(divisor: number): Coordinates {
    return this.scale(divisor, (a, b) => a / b);
  }

  mod(divisor: number): Coordinates {
    return this.scale(divisor, (a, b) => a % b);
  }

  override toString(): string {
    return `(${this.join(', ')})`;
  }

  protected operand(other: unknown): number[] {
    const values = (other as { global?: unknown } | undefined)?.global ?? other;
    if (Array.isArray(values) && values.length === this.length) return components(values, 'a component');
    throw new AmpError(`Expected coordinates of rank ${this.length}, got ${describeValue(values)}.`);
  }

  private offset(other: unknown, sign: number): Coordinates {
    if (typeof other === 'number') return this.scale(other, (a, b) => a + sign * b);
    const values = this.operand(other);
    return this.like(this.map((value, k) => (value + sign * values[k]!) | 0));
  }

  private scale(operand: number, apply: (a: number, b: number) => number): Coordinates {
    integer(operand, 'the operand');
    return this.like(this.map((value) => apply(value, operand) | 0));
  }
}

class Point extends Coordinates {
  get [COORDINATES](): CoordinatesKind {
    return 'index';
  }

  protected like(values: readonly number[]): Point {
    return create(Point, values);
  }
}

class Shape extends Coordinates {
  get [COORDINATES](): CoordinatesKind {
    return 'extent';
  }

  protected like(values: readonly number[]): Shape {
    return create(Shape, values);
  }

  get size(): number {
    let size = 1;
    for (let k = 0; k < this.length; k++) size *= this[k]!;
    return size || 0;
  }

  get origin(): Point {
    return create(Point, Array<number>(this.length).fill(0));
  }

  contains(point: unknown): boolean {
    return this.operand(point).every((value, k) => value >= 0 && value < this[k]!);
  }

  *indices(): IterableIterator<Point> {
    if (this.some((length) => length <= 0)) return;
    const at = [...this.origin];
    for (let k = 0; k >= 0;) {
      yield create(Point, at);
      for (k = at.length - 1; k >= 0 && ++at[k]! === this[k]; k--) at[k] = 0;
    }
  }

  tile(...lengths: number[]): TiledShape {
    if (this.length > 3) throw new AmpError(`Only ranks 1 to 3 can be tiled, got rank ${this.length}.`);
    const tileExtent = create(Shape, components(lengths, 'a tile length'));
    if (tileExtent.length !== this.length || tileExtent.some((length) => length <= 0)) {
      throw new AmpError(`Expected ${this.length} positive tile length(s), got ${tileExtent}.`);
    }
    return new TiledShape(this, tileExtent);
  }
}

class TiledShape extends Shape {
  readonly #tileExtent: Shape;

  constructor(lengths: readonly number[], tileExtent: Shape) {
    super();
    this.#tileExtent = tileExtent;
    for (let k = 0; k < lengths.length; k++) this[k] = lengths[k]!;
    Object.freeze(this);
  }

  override get [COORDINATES](): CoordinatesKind {
    return 'tiledExtent';
  }

  get tileExtent(): Shape {
    return this.#tileExtent;
  }

  pad(): TiledShape {
    return this.round(Math.ceil);
  }

  truncate(): TiledShape {
    return this.round(Math.trunc);
  }

  private round(toWhole: (tiles: number) => number): TiledShape {
    const tile = this.#tileExtent;
    return new TiledShape(
      this.map((length, k) => (toWhole(length / tile[k]!) * tile[k]!) | 0),
      tile,
    );
  }
}

/** Makes an index from its components, most significant first: `index(row, column)`. The host may pass one list. */
export const index: {
  <A extends number[]>(...components: A): Index<A['length']>;
  <const A extends readonly number[]>(components: A): Index<A['length']>;
} = /*#__PURE__*/ intrinsic(
  'index',
  (...given: unknown[]) => create(Point, components(given, 'a component of an index')) as never,
);

/**
 * Makes an extent from its lengths, most significant first: `extent(rows, columns)`. The host may pass one list.
 * A length may be zero. A negative one fails only when the extent is used for an array, a view or a launch.
 */
export const extent: {
  <A extends number[]>(...lengths: A): Extent<A['length']>;
  <const A extends readonly number[]>(lengths: A): Extent<A['length']>;
} = /*#__PURE__*/ intrinsic(
  'extent',
  (...given: unknown[]) => create(Shape, components(given, 'a length of an extent')) as never,
);

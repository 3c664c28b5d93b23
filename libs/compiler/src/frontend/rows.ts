// What the host does at each launch to turn a captured list into columns: it sorts the rows by kind, takes one member
// of each, and lays nested lists end to end. Nothing here knows of terms.
import {
  type AnyFunction,
  brandOf,
  COMPOSITE,
  COORDINATES,
  elementTypeOf,
  isClass,
  textOf,
  VECTOR,
  VIEW,
  wideTypeOf,
} from '@tessamp/lang/internal';
import { MAX_ROW_KINDS } from '../limits.js';
import type { Compute, Slot } from './recorder.js';

/** A `single` kind has one value, such as a string, a function or a view. */
export type RowKind = 'number' | 'boolean' | 'bigint' | 'list' | 'object' | 'coordinates' | 'vector' | 'single';

export interface Split {
  readonly kinds: readonly RowKind[];
  /** For each kind, all the rows, with one of that kind in the place of each that is not. */
  readonly parts: readonly (readonly unknown[])[];
  /** Each row's kind, if there are several. */
  readonly tags: readonly number[];
}

export function kindOf(value: unknown): RowKind {
  const type = typeof value;
  if (type === 'number' || type === 'boolean' || type === 'bigint') return type;
  if (typeof value !== 'object' || value === null || value === Math || VIEW in value || COMPOSITE in value)
    return 'single';
  if (COORDINATES in value) return 'coordinates';
  if (VECTOR in value) return 'vector';
  return Array.isArray(value) || elementTypeOf(value) || wideTypeOf(value) ? 'list' : 'object';
}

/** Equal for two values that compile to the same code. */
function signatureOf(value: unknown): unknown {
  const kind = kindOf(value);
  if (kind === 'object' || kind === 'list') return Object.getPrototypeOf(value) ?? Object.prototype;
  if (kind === 'vector') return (value as Vector)[VECTOR];
  if (kind === 'coordinates') return `${(value as Coordinates)[COORDINATES]} ${(value as Coordinates).rank}`;
  if (kind !== 'single') return kind;
  if (typeof value === 'string') return `'${value}`;
  const isPlain = typeof value === 'function' && !brandOf(value as AnyFunction) && !isClass(value);
  return isPlain ? `=>${textOf(value as AnyFunction)}` : value;
}

interface Vector {
  readonly [VECTOR]: object;
}

interface Coordinates {
  readonly [COORDINATES]: string;
  readonly rank: number;
}

/** Orders the kinds, so that shuffling a list compiles nothing. */
function labelOf(value: unknown): string {
  const isObject = typeof value === 'object' && value !== null;
  return isObject ? `object ${value.constructor?.name}` : kindOf(value) === 'single' ? String(value) : typeof value;
}

/** The usual case, which must cost little more than reading the rows. */
function isUniform(rows: readonly unknown[], kind: RowKind): boolean {
  const [first] = rows;
  let k = 1;
  if (kind === 'number') while (k < rows.length && typeof rows[k] === 'number') k++;
  else if (kind === 'vector')
    while (k < rows.length && (rows[k] as Vector | undefined)?.[VECTOR] === (first as Vector)[VECTOR]) k++;
  else if (kind !== 'object' && kind !== 'list') while (k < rows.length && rows[k] === first) k++;
  else {
    const prototype: unknown = Object.getPrototypeOf(first);
    while (k < rows.length && rows[k] && Object.getPrototypeOf(rows[k]) === prototype) k++;
  }
  return k >= rows.length;
}

/** It gives up once there are too many kinds. */
function split(rows: readonly unknown[]): Split | undefined {
  if (rows.length === 0) return { kinds: [], parts: [], tags: [] };
  const kind = kindOf(rows[0]);
  if (isUniform(rows, kind)) return { kinds: [kind], parts: [rows], tags: [] };
  const samples = new Map<unknown, unknown>();
  const signatures: unknown[] = [];
  for (const row of rows) {
    const signature = signatureOf(row);
    signatures.push(signature);
    if (!samples.has(signature) && samples.set(signature, row).size > MAX_ROW_KINDS) return undefined;
  }
  const order = [...samples.keys()].sort((a, b) => {
    const [x, y] = [labelOf(samples.get(a)), labelOf(samples.get(b))];
    return +(x > y) - +(x < y);
  });
  const tags = signatures.map((signature) => order.indexOf(signature));
  const kinds = order.map((signature) => kindOf(samples.get(signature)));
  const parts = order.map((signature, tag) => {
    const sample = samples.get(signature);
    return kinds[tag] === 'single' ? [sample] : tags.map((own, k) => (own === tag ? rows[k] : sample));
  });
  return { kinds, parts, tags };
}

export function splitting(rows: Slot): Compute {
  return (values) => split(values[rows] as unknown[]);
}

export function kindsOf(made: Split | undefined): string | undefined {
  return made?.kinds.join();
}

export function takingPart(made: Slot, tag: number): Compute {
  return (values) => (values[made] as Split).parts[tag];
}

export function takingTags(made: Slot): Compute {
  return (values) => (values[made] as Split).tags;
}

export function takingMember(rows: Slot, key: string | number): Compute {
  return (values) => (values[rows] as Record<string, unknown>[]).map((row) => row[key]);
}

export function mapping<T>(rows: Slot, part: (row: T) => unknown): Compute {
  return (values) => (values[rows] as T[]).map(part);
}

/** The elements of every row end to end, and where each row starts. A list that rows share is laid out once. */
export function flattening(rows: Slot): Compute {
  return (values) => {
    const elements: unknown[] = [];
    const placed = new Map<unknown, number>();
    const starts = (values[rows] as ArrayLike<unknown>[]).map((row) => {
      let start = placed.get(row);
      if (start === undefined) {
        placed.set(row, (start = elements.length));
        for (let k = 0; k < row.length; k++) elements.push(row[k]);
      }
      return start;
    });
    return { elements, starts };
  };
}

export function takingStarts(flat: Slot): Compute {
  return (values) => (values[flat] as { starts: number[] }).starts;
}

/** The length that all the rows have, or -1. */
export function commonLength(rows: readonly ArrayLike<unknown>[]): number {
  const { length } = rows[0]!;
  return rows.every((row) => row.length === length) ? length : -1;
}

// A long captured list, indexed at run time or looped over. Its code does not grow with its length: an element is a row
// number, and each number that the kernel reads from the rows is sent as a column.
import { MAX_ROW_KINDS } from '../limits.js';
import { arithmetic, truthy, wholeNumber } from './arithmetic.js';
import { exactly, PARTS } from './bigint/values.js';
import { alongRows, lookUp, numberIn } from './columns.js';
import type { Context } from './context.js';
import type { Node } from './graph.js';
import type { Slot } from './recorder.js';
import * as host from './rows.js';
import {
  boolean,
  type CapturedObject,
  type Coordinates,
  number,
  type Scalar,
  type Term,
  UNREACHED,
  type Vector,
} from './terms.js';

/** A loop over more elements than this is a real loop. */
export const MAX_UNROLLED = 16;
/** Instances bring methods, and each unrolled element has its own copy of those. */
const MAX_UNROLLED_INSTANCES = 4;
/** When a kernel has been refused, it may have needed its elements as constants, as for the length of a local array. */
const MAX_UNROLLED_ON_RETRY = 64;

function isLong(list: readonly unknown[]): boolean {
  const [first] = list;
  const isInstance = host.kindOf(first) === 'object' && Object.getPrototypeOf(first) !== Object.prototype;
  return list.length > (isInstance ? MAX_UNROLLED_INSTANCES : MAX_UNROLLED);
}

function isVeryLong(list: readonly unknown[]): boolean {
  return list.length > MAX_UNROLLED_ON_RETRY;
}

/** Whether a list's elements are rows. Those of a list inside a row always are. */
export function isTable(cx: Context, list: Term): list is CapturedObject & { readonly isArray: true } {
  if (list.kind !== 'captured' || !list.isArray || cx.environment.isLibrary) return false;
  return !!list.index || cx.recorder.guard(list.slot, 'long', cx.environment.dropsDeadCode ? isVeryLong : isLong);
}

export function tableLength(cx: Context, list: CapturedObject): Node {
  if (list.index) return (rowMember(cx, list, 'length') as Scalar).node;
  return numberIn(cx, cx.recorder.member(list.slot, 'length'), `${list.name}.length`);
}

/** The length of a list inside a row, if it is the same in every row. */
export function sharedLength(cx: Context, list: CapturedObject): number | undefined {
  const length = cx.recorder.guard(list.slot, 'common length', host.commonLength);
  return length < 0 ? undefined : length;
}

/** `index` is whole and in range. */
export function tableElement(cx: Context, list: CapturedObject, index: Node): Term {
  const name = `${list.name}[…]`;
  if (!list.index) return termInRow(cx, list.slot, index, name);
  const flat = cx.recorder.derive(`flat ${list.slot}`, host.flattening(list.slot));
  const start = lookUp(cx, alongRows(cx, list.slot, 'starts', host.takingStarts(flat)), list.index, list.name);
  return termInRow(cx, cx.recorder.member(flat, 'elements'), arithmetic(cx, 'add', start, index), name);
}

export function rowMember(
  cx: Context,
  row: CapturedObject,
  key: string | number,
  capture?: (slot: Slot) => Term,
): Term {
  const members = alongRows(cx, row.slot, `.${key}`, host.takingMember(row.slot, key));
  return termInRow(cx, members, row.index!, row.name + (typeof key === 'number' ? `[${key}]` : `.${key}`), capture);
}

/** The value at `index` among `rows`. Rows of several kinds give a choice, which a column of tags decides. */
export function termInRow(
  cx: Context,
  rows: Slot,
  index: Node,
  name: string,
  capture: (slot: Slot) => Term = (slot) => cx.capture(slot, name),
): Term {
  const { recorder } = cx;
  const split = recorder.derive(`split ${rows}`, host.splitting(rows));
  if (recorder.guard(split, 'kinds', host.kindsOf) === undefined) {
    cx.fail(
      `\`${name}\` has more than ${MAX_ROW_KINDS} different classes, strings, functions or views, which is the limit.`,
      'Tell the elements apart by a number, and keep their data in one view.',
    );
  }
  const options = recorder.valueOf<host.Split>(split).kinds.map((kind, tag): Term => {
    const slot = alongRows(cx, rows, `part ${tag}`, host.takingPart(split, tag));
    const row = { kind: 'captured', slot, name, isArray: kind === 'list', index } as const;
    switch (kind) {
      case 'number':
        return number(lookUp(cx, slot, index, name));
      case 'boolean':
        return boolean(truthy(cx, lookUp(cx, slot, index, name)));
      case 'bigint': {
        const part = (key: keyof typeof PARTS): Node =>
          lookUp(cx, alongRows(cx, slot, key, host.mapping(slot, PARTS[key])), index, name);
        const words = { low: part('low'), high: part('high') };
        return { ...exactly(words, truthy(cx, part('negative'))), fits: truthy(cx, part('fits')) };
      }
      case 'list':
        cx.nestedLists.add(slot);
        return row;
      case 'object':
        return row;
      case 'single':
        return capture(recorder.member(slot, 0));
      case 'coordinates':
      case 'vector': {
        const sample = cx.capture(recorder.member(slot, 0), name) as Coordinates | Vector;
        const components = sample.components.map((_, d) => (rowMember(cx, row, d) as Scalar).node);
        if (sample.kind === 'vector') return { ...sample, components };
        if (sample.tile.length > 0) cx.fail(`\`${name}\` is a tiled extent.`, 'Put plain extents in the list.');
        return { ...sample, components: components.map((node) => wholeNumber(cx, node, name)) };
      }
    }
  });
  if (options.length < 2) return options[0] ?? UNREACHED;
  const selector = lookUp(cx, alongRows(cx, rows, 'tags', host.takingTags(split)), index, `the kind of ${name}`);
  return { kind: 'choice', selector, options };
}

// The first half of compiling a kernel: from its syntax and one launch's captures to a flow graph, with the guards that
// tell which other launches it serves. Numbers have no types yet.
import { elementSize, type ViewLayout } from '@tessamp/lang/internal';
import type { Position, TiledParameter } from '@tessamp/ir';
import { pitchOf } from './frontend/builtins/memory.js';
import { kernelArgument } from './frontend/builtins/tiles.js';
import { invoke } from './frontend/calls.js';
import { closureOf } from './frontend/captures.js';
import type { Context } from './frontend/context.js';
import { createContext } from './frontend/create-context.js';
import { type CapturedBuffer, forEachStatement, type List, type Node, type OperatorNode } from './frontend/graph.js';
import type { ParsedFunction } from './frontend/parse.js';
import { CaptureRecorder, type Slot, type Step } from './frontend/recorder.js';
import type { View } from './frontend/terms.js';
import { routineOf } from './library.js';
import type { Storages } from './lowering/bindings.js';

export interface Shape {
  readonly rank: number;
  readonly tile: readonly number[] | undefined;
}

/** It holds no captured value, so a cache may keep it. */
export interface Trace extends Shape {
  readonly list: List;
  readonly position: Position;
  readonly tiledParameters: readonly TiledParameter[];
  readonly steps: readonly Step[];
  /** How many the steps fill. */
  readonly slots: number;
  readonly storages: Storages;
  /** The stores that would fill a captured view, if every work-item ran them. */
  readonly filling: ReadonlySet<Node>;
  /** The slots of the tables whose rows are arrays. */
  readonly nestedLists: readonly Slot[];
}

/** `captures` is what the function's capture list gave, if it has one. Also gives the slots' values in this launch. */
export function trace(
  parsed: ParsedFunction,
  captures: unknown,
  { rank, tile }: Shape,
  dropsDeadCode: boolean,
): [Trace, unknown[]] {
  const recorder = new CaptureRecorder(captures);
  const cx: Context = createContext(parsed, recorder, { isLibrary: false, dropsDeadCode, library: routineOf });
  const closure = closureOf(cx, parsed, parsed.list ? 0 : undefined);
  cx.visit(closure.scope, closure.node);
  if (closure.node.params.filter(({ type }) => type !== 'AssignmentPattern').length > 1) {
    cx.fail('A kernel takes one argument, its index.', 'Destructure it, as in `([row, column]) => …`.');
  }
  invoke(cx, closure, [kernelArgument(cx, rank, tile)]);

  const buffers = new Map<Slot, CapturedBuffer>();
  const filling = new Set<Node>();
  forEachStatement(cx.list, (access) => {
    if (access.kind !== 'node' || !('place' in access) || access.place.root.buffer.space !== 'global') return;
    const { buffer } = access.place.root;
    buffers.set(buffer.slot, buffer);
    if (storesAtOwnIndex(access, cx.captured.get(buffer.slot) as View, rank)) filling.add(access);
  });
  const layouts = [...buffers.values()].map(({ layout }) => layout);
  const storageOf = (k: number): number =>
    k === 0 ? 0 : recorder.pin(recorder.derive(`storage ${k}`, findStorage(layouts, k)));
  const storages = new Map([...buffers.keys()].map((slot, k) => [slot, storageOf(k)]));
  const made = {
    rank,
    tile: tile && [...tile],
    list: cx.list,
    position: cx.at,
    tiledParameters: cx.spellings.tiledParameters,
    steps: recorder.steps,
    slots: recorder.values.length,
    storages,
    filling,
    nestedLists: [...cx.nestedLists],
  };
  return [made, recorder.values];
}

/** The first of the layouts that has the same storage as the one at `index`. */
function findStorage(layouts: readonly Slot[], index: number): (values: unknown[]) => number {
  return (values) => {
    const { storage } = values[layouts[index]!] as ViewLayout;
    let k = 0;
    while ((values[layouts[k]!] as ViewLayout).storage !== storage) k++;
    return k;
  };
}

/** Whether it stores to the view itself, and not to one derived from it, at the work-item's own index. */
function storesAtOwnIndex(store: OperatorNode, view: View, rank: number): boolean {
  const { offset, lengths, element, composite } = view;
  if (store.op !== 'store' || lengths.length !== rank || store.place.element !== element) return false;
  const { partOf, inElement, rank: dimensions } = store.place;
  if (dimensions !== rank + (inElement ? 1 : 0) || partOf?.name !== composite?.name) return false;
  // The stores leave padding and other fields as they were.
  const stored = composite?.scalars.reduce((size, [type]) => size + elementSize(type), 0) ?? elementSize(element);
  if (stored !== pitchOf(view) * elementSize(element)) return false;
  const isOwn = (node: Node, d: number): boolean =>
    node.op === 'builtin' && node.name === 'global' && node.dimension === d;
  const isWhole = store.args[0] === offset && lengths.every((length, d) => store.args[1 + dimensions + d] === length);
  return isWhole && store.args.slice(1, 1 + rank).every(isOwn);
}

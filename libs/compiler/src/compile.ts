// The front end from end to end: a parsed function and one launch's captures in, a kernel and its guards out.
import { buffersOf, contains, describePosition, rewrite, walk } from '@tessamp/ir';
import type { Body, Kernel, KernelView, MemoryInstruction } from '@tessamp/ir';
import { analyseDivergence } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import { compileError } from './errors.js';
import { checkLocalBytes } from './frontend/builtins/memory.js';
import { kernelArgument } from './frontend/builtins/tiles.js';
import { invoke } from './frontend/calls.js';
import { closureOf } from './frontend/captures.js';
import { Context } from './frontend/context.js';
import { createContext } from './frontend/create-context.js';
import type { Node } from './frontend/graph.js';
import type { ParsedFunction } from './frontend/parse.js';
import { CaptureRecorder, type Slot, type Step } from './frontend/recorder.js';
import type { View } from './frontend/terms.js';
import { routineOf } from './library.js';
import type { BoundParameter, BoundView } from './lowering/bindings.js';
import { type Lowered, Lowering } from './lowering/lowering.js';
import type { MathLibrary } from './math.js';

/** A kernel compiled for certain captured types. */
export interface Specialisation {
  readonly kernel: Kernel;
  readonly steps: readonly Step[];
  readonly parameters: readonly BoundParameter[];
  /** The slot of each of the kernel's views. */
  readonly views: readonly Slot[];
}

/** `captures` is what the function's capture list gave, if it has one. */
export function specialise(
  parsed: ParsedFunction,
  captures: unknown,
  { rank, tile }: Pick<Kernel, 'rank' | 'tile'>,
  math: MathLibrary | undefined,
): Specialisation & { readonly values: readonly unknown[] } {
  const recorder = new CaptureRecorder(captures);
  const cx: Context = createContext(parsed, recorder, { isLibrary: false, library: routineOf });
  const closure = closureOf(cx, parsed, parsed.list ? 0 : undefined);
  cx.visit(closure.scope, closure.node);
  if (closure.node.params.filter(({ type }) => type !== 'AssignmentPattern').length > 1) {
    cx.fail('A kernel takes one argument, its index.', 'Destructure it, as in `([row, column]) => …`.');
  }
  invoke(cx, closure, [kernelArgument(cx, rank, tile)]);

  const lowered = new Lowering(cx, [], math).run([]);
  const body = resolveBarriers(lowered);
  const localBytes = buffersOf(body).reduce(
    (sum, b) => sum + (b.space === 'private' ? b.length * elementSize(b.element) : 0),
    0,
  );
  checkLocalBytes(localBytes, (...text) => cx.fail(...text));
  const { parameters, views, buffers } = lowered.bindings;
  const kernel: Kernel = {
    rank,
    tile: tile && [...tile],
    parameters: parameters.map(({ name, type }) => ({ name, type })),
    buffers,
    views: describeViews(body, views, filledViews(cx, rank)),
    doubles: lowered.doubles,
    body,
  };
  return { kernel, steps: recorder.steps, values: recorder.values, parameters, views: views.map(({ slot }) => slot) };
}

/** Refuses a barrier that only part of a tile may reach, and makes a barrier of each fence that all of it does. */
function resolveBarriers({ body, branches }: Lowered): Body {
  if (!contains(body, ({ kind }) => kind === 'barrier' || kind === 'fence')) return body;
  const uniformity = analyseDivergence(body);
  return rewrite(body, (instruction) => {
    if (instruction.kind !== 'barrier' && instruction.kind !== 'fence') return instruction;
    const cause = uniformity.divergenceAt(instruction);
    if (!cause) return { ...instruction, kind: 'barrier' };
    if (instruction.kind === 'fence') return instruction;
    throw compileError(
      instruction.position,
      'This barrier is in divergent code: some work-items of a tile may reach it and others not.',
      `It depends on this condition, which is not uniform across the tile,\n${describePosition(branches.get(cause)!)}\n` +
        'Move the barrier out of the branch or loop, and guard only the work around it. A condition around a barrier ' +
        'may use literals, captures, `tile`, and memory that has not been written since the last barrier, but no ' +
        'view that the kernel updates atomically.',
    );
  });
}

/** The captured views, whole and not derived, that every work-item stores to at its own index. */
function filledViews(cx: Context, rank: number): Slot[] {
  return cx.list.flatMap((store) => {
    if (store.kind !== 'node' || store.op !== 'store' || store.place.root.buffer.space !== 'global') return [];
    const { slot } = store.place.root.buffer;
    const { offset, lengths, element } = cx.captured.get(slot) as View;
    const isOwn = (node: Node, d: number): boolean =>
      node.op === 'builtin' && node.name === 'global' && node.dimension === d;
    const isWhole = store.args[0] === offset && lengths.every((length, d) => store.args[1 + rank + d] === length);
    const matches = store.place.rank === rank && lengths.length === rank && store.place.element === element;
    return matches && isWhole && store.args.slice(1, 1 + rank).every(isOwn) ? [slot] : [];
  });
}

function describeViews(body: Body, views: readonly BoundView[], filled: readonly Slot[]): KernelView[] {
  const accesses: MemoryInstruction[] = [];
  walk(body, (instruction) => 'access' in instruction && accesses.push(instruction));
  return views.map(({ name, buffer, slot }, view) => {
    const own = accesses.filter(({ access }) => access.view === view);
    return {
      name,
      buffer,
      reads: own.some(({ kind }) => kind !== 'store'),
      writes: own.some(
        (instruction) => instruction.kind === 'store' || (instruction.kind === 'atomic' && instruction.op !== 'load'),
      ),
      fills:
        accesses.every(({ kind, access }) => access.buffer !== buffer || kind === 'store') && filled.includes(slot),
    };
  });
}

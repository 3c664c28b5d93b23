// The second half of compiling a kernel: from its flow graph and the facts of a launch to typed IR.
import { buffersOf, contains, describePosition, rewrite, walk } from '@tessamp/ir';
import type {
  Body,
  Collective,
  If,
  Instruction,
  Kernel,
  KernelView,
  MemoryInstruction,
  Synchronization,
} from '@tessamp/ir';
import {
  analyseDivergence,
  describeFold,
  findUnwrittenReads,
  type FoldTest,
  foldTest,
  type RacingStoreTest,
  racingStoreTest,
  showTotal,
  zeroTileMemory,
} from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import { slotOf, storedRanges, testedLoads, testedRanges, type WordRange } from './data-ranges.js';
import { compileError } from './errors.js';
import { checkLocalBytes } from './frontend/builtins/memory.js';
import type { OperatorNode, Statement } from './frontend/graph.js';
import type { Slot } from './frontend/recorder.js';
import { routineOf } from './library.js';
import { Bindings, type BoundParameter, type BoundView } from './lowering/bindings.js';
import { type Lowered, Lowering, type MathFunctions, type Path } from './lowering/lowering.js';
import type { MathLibrary } from './math.js';
import { describeNumbers, type Note, whyDoubles } from './notes.js';
import type { Facts } from './numbers/facts.js';
import { inferNumbers, type Numbers } from './numbers/numbers.js';
import { chooseGuards, placeTests } from './numbers/speculation.js';
import type { Trace } from './trace.js';

export interface Compiled {
  readonly kernel: Kernel;
  readonly parameters: readonly BoundParameter[];
  /** Where each of the kernel's views comes from. */
  readonly views: readonly BoundView['source'][];
  readonly notes: readonly Note[];
  /** Both are by view. */
  readonly tested: readonly (WordRange | undefined)[] | undefined;
  readonly stored: readonly (WordRange | undefined)[];
  /** Throws if every work-item of a launch would store to one element, or a collective is given a fold. Most kernels need no such check. */
  readonly checkLaunch: ((domain: readonly number[], parameters: readonly number[]) => void) | undefined;
}

export function compile(trace: Trace, facts: Facts, library: MathLibrary | undefined): Compiled {
  const { list, rank, tile } = trace;
  const math: MathFunctions = (type, name) => {
    const fn = library?.[type][name];
    return fn && routineOf(fn).callee;
  };
  const numbers = inferNumbers({ list, results: [], tile, isLibrary: false }, facts);
  const bindings = new Bindings(trace.storages);
  const lower = (path?: Path): Lowered => new Lowering(numbers, bindings, math, path).run([]);
  const lowered = lower();
  let body = resolveBarriers([...bindings.prologue, ...lowered.body], lowered.branches);
  const localBytes = buffersOf(body).reduce(
    (sum, b) => sum + (b.space === 'private' ? b.length * elementSize(b.element) : 0),
    0,
  );
  checkLocalBytes(localBytes, (...text) => {
    throw compileError(trace.position, ...text);
  });
  const views = describeViews(body, bindings.views, filledViews(trace, numbers));
  const racingStore = racingStoreTest({ body, rank, tile });
  const fold = tile && foldTest(body);
  const checks = [racingStore && refuseRace(racingStore), fold && refuseFold(fold)].filter((check) => !!check);
  const toZero = tile ? findUnwrittenReads(body, tile) : [];

  const wide = new Set([...lowered.wide].flatMap(([node, form]) => (form === 'f64' ? [node] : [])));
  const isCommit = commitTest(numbers, trace);
  const guarded = chooseGuards(numbers, wide, isCommit);
  const tested = guarded && testedLoads(guarded, trace.storages);
  if (guarded) {
    const guards = new Map([...guarded.guards].filter(([node]) => !tested!.has(node) || !facts.trustsData));
    const speculation = placeTests(guarded, guards, isCommit);
    const fast = lower({ speculation, isFast: true });
    const redo = (): If => {
      const mayDiffer = lowered.signedZeros.some((node) => guarded.dependsOnGuards(node));
      const exact = mayDiffer ? lower({ speculation, isFast: false }) : lowered;
      return { kind: 'if', condition: fast.results[0]!, then: exact.body, else: [], rare: true };
    };
    const paths = guards.size > 0 ? [...fast.body, redo()] : fast.body;
    body = [...bindings.prologue, ...paths];
  }
  if (tile) body = zeroTileMemory(body, tile, toZero);
  const { parameters, buffers } = bindings;
  const kernel: Kernel = {
    rank,
    tile,
    parameters: parameters.map(({ name, type }) => ({ name, type })),
    buffers,
    views,
    doubles: whyDoubles(numbers, lowered.doubles),
    ...(tile && { tiledParameters: trace.tiledParameters }),
    body,
  };
  const notes = describeNumbers(numbers, lowered.wide, lowered.doubles, guarded?.guards);
  const sources = bindings.views.map(({ source }) => source);
  const slots = sources.map((source) => (typeof source === 'number' ? source : -1));
  return {
    kernel,
    parameters,
    views: sources,
    notes,
    tested: tested?.size ? testedRanges(tested, slots) : undefined,
    stored: storedRanges(numbers, slots),
    checkLaunch: checks.length > 1 ? (...launch) => checks.forEach((check) => check(...launch)) : checks[0],
  };
}

function refuseRace(findRacingStore: RacingStoreTest): NonNullable<Compiled['checkLaunch']> {
  return (domain, parameters) => {
    const found = findRacingStore(domain, parameters);
    if (!found) return;
    const value = found.dependsOn === 'element' ? 'a value computed from that element' : 'a value of its own';
    throw compileError(
      found.access.position,
      `Every work-item stores to the same element of \`${found.access.name}\`, with ${value}. They run at the same ` +
        'time, so all but one of those stores may be lost.',
      `Capture an atomic function and combine the values with it, as in \`atomicFetchAdd(${found.access.name}.ref(…), …)\`, ` +
        'or use `reduce` from `@tessamp/algorithms`. Otherwise give each work-item an element of its own, or let only one of them store.',
    );
  };
}

/** An operation that passes once is not tried again, since that takes longer than most launches. */
function refuseFold(findFold: FoldTest): NonNullable<Compiled['checkLaunch']> {
  let hasPassed = false;
  return (_domain, parameters) => {
    const fold = hasPassed ? undefined : findFold(parameters);
    if (fold)
      throw compileError(
        fold.collective.position,
        ...describeFold(fold.collective, fold.counterexample.map(showTotal)),
      );
    hasPassed = true;
  };
}

/** Tells the effects that a work-item could not repeat: output, atomics, and stores to memory that the kernel reads. */
function commitTest({ graph }: Numbers, { storages }: Trace): (statement: Statement) => boolean {
  const storageOf = (node: OperatorNode): number | undefined => storages.get(slotOf(node)!);
  const read = new Set(
    graph.nodes.map((node) => (node.op === 'load' || node.op === 'atomic' ? storageOf(node) : undefined)),
  );
  read.delete(undefined);
  return (statement) => {
    if (statement.kind !== 'node') return false;
    if (statement.op === 'report') return statement.severity !== 'fault';
    return statement.op === 'atomic' || (statement.op === 'store' && read.has(storageOf(statement)));
  };
}

function waits(instruction: Instruction): instruction is Synchronization | Collective {
  return instruction.kind === 'barrier' || instruction.kind === 'fence' || instruction.kind === 'collective';
}

/** Refuses a barrier that only part of a tile may reach, and makes a barrier of each fence that all of it does. */
function resolveBarriers(body: Body, branches: Lowered['branches']): Body {
  if (!contains(body, waits)) return body;
  const uniformity = analyseDivergence(body);
  return rewrite(body, (instruction, _, original) => {
    if (!waits(instruction)) return instruction;
    const cause = uniformity.divergenceAt(original);
    if (!cause) return instruction.kind === 'fence' ? { ...instruction, kind: 'barrier' } : instruction;
    if (instruction.kind === 'fence') return instruction;
    throw compileError(
      instruction.position,
      `This ${instruction.kind === 'collective' ? `\`${instruction.op}\`, like any barrier,` : 'barrier'} is in divergent code: some work-items of a tile may reach it and others not.`,
      `It depends on this condition, which is not uniform across the tile,\n${describePosition(branches.get(cause)!)}\n` +
        'Move the barrier out of the branch or loop, and guard only the work around it. A condition around a barrier ' +
        'may use literals, captures, `tile`, and memory that has not been written since the last barrier, but no ' +
        'view that the kernel updates atomically.',
    );
  });
}

/** The captured views that every work-item stores to at its own index. */
function filledViews({ filling }: Trace, { graph }: Numbers): Slot[] {
  return graph.list.flatMap((store) =>
    store.kind === 'node' && store.op === 'store' && filling.has(store) && store.place.root.buffer.space === 'global'
      ? [store.place.root.buffer.slot]
      : [],
  );
}

function describeViews(body: Body, views: readonly BoundView[], filled: readonly Slot[]): KernelView[] {
  const accesses: MemoryInstruction[] = [];
  walk(body, (instruction) => 'access' in instruction && accesses.push(instruction));
  return views.map(({ name, buffer, source }, view) => {
    const own = accesses.filter(({ access }) => access.view === view);
    return {
      name,
      buffer,
      reads: own.some(({ kind }) => kind !== 'store'),
      writes: own.some(
        (instruction) => instruction.kind === 'store' || (instruction.kind === 'atomic' && instruction.op !== 'load'),
      ),
      fills:
        accesses.every(({ kind, access }) => access.buffer !== buffer || kind === 'store') &&
        filled.includes(source as Slot),
    };
  });
}

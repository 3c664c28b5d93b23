// Makes tile memory read as zero. A kernel starts by clearing each tile array, unless every element that it can read
// is provably written first. The proof follows each work-item's local index through the addresses of its stores.
import { type Known, KnownValues } from '../analysis/known-values.js';
import { analyseLoop } from '../analysis/loops.js';
import { Builder, constant, elementAt } from '../builder.js';
import { valueType } from '../scalars.js';
import { NOWHERE } from '../source.js';
import type { Body, If, Instruction, Label, LocalBuffer, MemoryInstruction, Region, Value } from '../types.js';
import { verified } from '../verify.js';
import { buffersOf, contains, definitionsOf } from '../walk.js';

/** For each element: a work-item that has certainly written it since the last barrier, or one of these two. */
type Writers = Int16Array;
const [NOBODY, VISIBLE] = [-1, -2];

/** What holds on every path to a point. It is `undefined` where control cannot come. */
type State = Map<LocalBuffer, Writers> | undefined;
type Mask = readonly boolean[];

/** A loop is followed step by step for at most this many iterations of all work-items together. */
const MAX_STEPS = 2 ** 15;

function copy(state: State): State {
  return state && new Map([...state].map(([buffer, writers]) => [buffer, writers.slice()]));
}

function meet(a: State, b: State): State {
  if (!a || !b) return a ?? b;
  for (const [buffer, writers] of a) {
    const others = b.get(buffer)!;
    // An element that all can see is one that any work-item can.
    const join = (x: number, y: number): number => (x === y || y === VISIBLE ? x : x === VISIBLE ? y : NOBODY);
    for (let k = 0; k < writers.length; k++) writers[k] = join(writers[k]!, others[k]!);
  }
  return a;
}

/** The tile arrays of which some work-item may read an element before anything has written it. */
export function findUnwrittenReads(body: Body, tile: readonly number[]): LocalBuffer[] {
  const buffers = buffersOf(body).filter((buffer): buffer is LocalBuffer => buffer.space === 'tile');
  if (buffers.length === 0) return [];
  const size = tile.reduce((all, length) => all * length);
  const values = new KnownValues(size);
  const definitions = definitionsOf(body);
  const exits = new Map<Label, State>();
  const unproven = new Set<LocalBuffer>();
  const isOpen = (state: State, buffer: LocalBuffer): boolean =>
    !unproven.has(buffer) && !!state?.get(buffer)?.some((writer) => writer !== VISIBLE);
  const isDecided = (known: Known, active: Mask): boolean => known.every((x, k) => !active[k] || !Number.isNaN(x));

  function access(instruction: MemoryInstruction, state: NonNullable<State>, active: Mask): void {
    const buffer = instruction.access.buffer as LocalBuffer;
    if (!isOpen(state, buffer)) return;
    const writers = state.get(buffer)!;
    for (const [item, element] of values.address(instruction.access).entries()) {
      if (!active[item] || writers[element] === VISIBLE) continue;
      if (instruction.kind === 'store') writers[element] = item;
      else if (writers[element] !== item) return void unproven.add(buffer);
    }
  }

  function visitIf(branch: If, state: State, active: Mask): State {
    const condition = values.of(branch.condition);
    if (isDecided(condition, active)) {
      // Each work-item takes one arm, so what the first arm's have written still holds in the second.
      let reachesEnd = false;
      for (const [arm, taken] of [
        [branch.then, 1],
        [branch.else, 0],
      ] as const) {
        const mask = active.map((isActive, k) => isActive && condition[k] === taken);
        const end = mask.includes(true) ? visit(arm, copy(state), mask) : undefined;
        reachesEnd ||= end !== undefined;
        state = end ?? state;
      }
      return reachesEnd ? state : undefined;
    }
    const [first, second] = [branch.then, branch.else].map((arm) => {
      const end = visit(arm, copy(state), active);
      values.forget(branch);
      return end;
    });
    return meet(first, second);
  }

  /** Follows a loop such as `for (k = local; k < n; k += size)` for as long as its test is known. Says if it ended. */
  function follow(loop: Region, state: State, active: Mask): boolean {
    const { spine, exit } = analyseLoop(loop, definitions);
    const rest = spine.filter((line) => line !== exit?.branch);
    const isFlat = !contains(
      rest,
      ({ kind }) => kind === 'break' || kind === 'barrier' || kind === 'collective' || kind === 'loop',
    );
    if (!exit || !isFlat || contains(exit.branch.else, (line) => 'access' in line)) return false;
    const fills = (line: Instruction): boolean =>
      line.kind === 'store' && isOpen(state, line.access.buffer as LocalBuffer);
    if (!contains(rest, fills)) return false;
    for (let steps = 0; steps < MAX_STEPS; steps += size) {
      for (const line of spine) {
        if (line !== exit.branch) {
          for (const [buffer, writers] of visit([line], state, active)!) state!.set(buffer, writers);
          continue;
        }
        const condition = values.of(line.condition);
        if (!isDecided(condition, active)) return false;
        active = active.map((isActive, k) => isActive && condition[k] === 1);
        if (!active.includes(true)) return true;
      }
    }
    return false;
  }

  function visitRegion(region: Region, state: State, active: Mask): State {
    const hasEnded = region.kind === 'loop' && follow(region, state, active);
    if (region.kind === 'loop') values.forget(region);
    if (hasEnded) return state;
    // What is written only grows, so an iteration with its variables unknown stands for all of them.
    exits.delete(region.label);
    const end = visit(region.body, state, active);
    values.forget(region);
    return meet(exits.get(region.label), region.kind === 'block' ? end : undefined);
  }

  function visit(list: Body, state: State, active: Mask): State {
    for (const line of list) {
      if (!state) break;
      if (line.kind === 'if') state = visitIf(line, state, active);
      else if (line.kind === 'break') state = void exits.set(line.label, meet(state, exits.get(line.label)));
      else if ('body' in line) state = visitRegion(line, state, active);
      else if ('access' in line) access(line, state, active);
      else if (line.kind === 'collective' || (line.kind === 'barrier' && line.memory !== 'global')) {
        if (line.kind === 'collective') visit(line.combine, copy(state), active);
        for (const writers of state.values()) writers.set(writers.map((writer) => (writer >= 0 ? VISIBLE : writer)));
      } else if (line.kind === 'builtin' && line.name === 'local') {
        const below = tile.slice(line.dimension + 1).reduce((all, length) => all * length, 1);
        values.define(
          line.result,
          active.map((_, item) => Math.floor(item / below) % tile[line.dimension]!),
        );
      } else values.step(line, active);
    }
    return state;
  }

  visit(
    body,
    new Map(buffers.map((buffer) => [buffer, new Int16Array(buffer.length).fill(NOBODY)])),
    Array(size).fill(true),
  );
  return buffers.filter((buffer) => unproven.has(buffer));
}

/** `buffers` are those to clear: what `findUnwrittenReads` gave. */
export function zeroTileMemory(body: Body, tile: readonly number[], buffers: readonly LocalBuffer[]): Body {
  if (buffers.length === 0) return body;
  const size = tile.reduce((all, length) => all * length);
  const b = new Builder();
  const local = tile
    .map((_, d): Value => b.builtin('local', d))
    .reduce((flat, index, d) => b.op('add', b.op('mul', flat, tile[d]!), index));
  for (const buffer of buffers) {
    const { element, length, name } = buffer;
    const clear = (index: Value): void => {
      const access = elementAt(buffer, element, index, { lengths: [constant('i32', length)], name });
      b.emit({ kind: 'store', access, value: constant(valueType(element), 0) });
    };
    // The work-items clear consecutive elements, in as many whole rounds as fit and then one for the rest.
    const whole = length - (length % size);
    if (whole === size) clear(local);
    else if (whole > 0) {
      const start = { type: 'i32' } as const;
      b.set(start, constant('i32', 0));
      b.region('loop', (exit) => {
        const current = b.get(start);
        b.if(
          b.op('lt', current, whole),
          () => {},
          () => b.break(exit),
        );
        clear(b.op('add', current, local));
        b.set(start, b.op('add', current, size));
      });
    }
    if (whole < length) b.if(b.op('lt', local, length - whole), () => clear(b.op('add', local, whole)));
  }
  b.emit({ kind: 'barrier', memory: 'tile', position: NOWHERE });
  return verified('zeroTileMemory', body, [...b.body, ...body]);
}

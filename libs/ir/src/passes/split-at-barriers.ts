// Lets one thread run a whole tile. The body becomes code that runs once for the tile, around phases that run once
// for each work-item. A barrier is then only the gap between two phases.
import { breaksTo, escapingLabels, variablesSetIn } from '../analysis/effects.js';
import { Builder, constant, label } from '../builder.js';
import { childrenOf, effectOf, isSourceOfDivergence, mapChildren, operandsOf, resultsOf } from '../kinds.js';
import { redirectBreaks, rewrite, type Rule } from '../rewrite.js';
import type { Body, If, Instruction, Label, Region, Value, Variable } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf, walk } from '../walk.js';
import { connectPhases } from './connect-phases.js';

/** Limits a phase to the work-items whose local index is at least `from`, or less than `to`, in one dimension. */
export interface PhaseBound {
  readonly dimension: number;
  readonly side: 'from' | 'to';
  /** The bound is `value + excess`, without wrapping. `value` is an `i32` of the tile's own code. */
  readonly value: Value;
  readonly excess: 0 | 1;
}

export interface TileProgram {
  /** It has no barrier, and outside its phases nothing that differs between work-items. */
  readonly body: Body;
  /** The blocks that are phases. No `break` leaves one, and it shares no variable with code outside it. */
  readonly phases: ReadonlyMap<Label, readonly PhaseBound[]>;
}

const isBarrier = (instruction: Instruction): boolean => instruction.kind === 'barrier';
/** Whether each work-item must run it for itself, even on uniform operands. */
const acts = (instruction: Instruction): boolean =>
  !['none', 'reads', 'nests', 'jumps'].includes(effectOf(instruction));
const hasBarrier = (instruction: Instruction): boolean => contains([instruction], isBarrier);

export function splitAtBarriers(original: Body, tile: readonly number[]): TileProgram {
  const body = rewrite(original, (instruction) =>
    instruction.kind === 'block' && hasBarrier(instruction) ? confineLateBreaks(instruction) : instruction,
  );
  const { hoisted, shared } = findTileCode(body);
  const definitions = definitionsOf(body);
  const phases = new Map<Label, readonly PhaseBound[]>();
  const builder = new Builder();

  /** The bounds that a condition implies, and whether they are all that it says. */
  function boundsOf(condition: Value): { bounds: PhaseBound[]; exact: boolean } {
    const test = definitions.get(condition);
    if (test?.kind === 'op' && test.op === 'and') {
      const both = test.args.map(boundsOf);
      return { bounds: both.flatMap(({ bounds }) => bounds), exact: both.every(({ exact }) => exact) };
    }
    if (test?.kind === 'op' && ['lt', 'le', 'eq'].includes(test.op)) {
      for (const left of [true, false]) {
        const [id, value] = [definitions.get(test.args[+!left]!), test.args[+left]!];
        if (id?.kind !== 'builtin' || id.name !== 'local' || !(value.kind === 'constant' || shared.has(value)))
          continue;
        const bound = (side: 'from' | 'to', excess: 0 | 1): PhaseBound => ({
          dimension: id.dimension,
          side,
          value,
          excess,
        });
        if (test.op === 'eq') return { bounds: [bound('from', 0), bound('to', 1)], exact: true };
        return { bounds: [bound(left ? 'to' : 'from', (test.op === 'le') === left ? 1 : 0)], exact: true };
      }
    }
    return { bounds: [], exact: false };
  }

  /** A break out of a phase is taken by every work-item or none, so it waits for the phase's end. */
  function emitPhase(instructions: Body, bounds: readonly PhaseBound[]): void {
    if (instructions.length === 0) return;
    const phase = label();
    const flags = new Map<Label, Variable>(escapingLabels(instructions).map((target) => [target, { type: 'bool' }]));
    const inner = redirectBreaks(instructions, [...flags.keys()], phase, (target) => [setFlag(flags.get(target)!, 1)]);
    phases.set(phase, bounds);
    builder.emit({
      kind: 'block',
      label: phase,
      body: [...[...flags.values()].map((flag) => setFlag(flag, 0)), ...inner],
    });
    for (const [target, flag] of flags) builder.if(builder.get(flag), () => builder.break(target));
  }

  /** Reads the tile's variables before the phase, at the point where the instruction stood. */
  function withTileReads(instruction: Instruction): Instruction {
    const read: Rule = (inner) =>
      inner.kind === 'get' && shared.has(inner.variable) ? builder.get(inner.variable) : undefined;
    return rewrite([instruction], read)[0]!;
  }

  function split(list: Body): Body {
    return builder.collect(() => {
      let pending: Instruction[] = [];
      const flush = (): void => {
        emitPhase(pending, []);
        pending = [];
      };
      for (const instruction of withLateBarrier(list)) {
        if (hasBarrier(instruction)) {
          flush();
          if (!isBarrier(instruction)) builder.emit(mapChildren(instruction, split));
        } else if (hoisted.has(instruction)) {
          if (mustFollow(instruction, pending)) flush();
          builder.emit(instruction);
        } else {
          const own = withTileReads(instruction);
          const guard = own.kind === 'if' && own.else.length === 0 && escapingLabels([own]).length === 0;
          const { bounds, exact } = guard ? boundsOf(own.condition) : { bounds: [], exact: false };
          if (bounds.length === 0) pending.push(own);
          else {
            flush();
            // The `if` stays even so, to show that some work-items skip what it sets.
            emitPhase([exact ? { ...(own as If), condition: constant('bool', 1) } : own], bounds);
          }
        }
      }
      flush();
    });
  }

  return { body: verified('splitAtBarriers', original, connectPhases(split(body), phases, tile)), phases };
}

/** A loop's variables are set at its end, after its last barrier. Setting them before it saves a phase that only copies. */
function withLateBarrier(list: Body): Body {
  const at = list.findLastIndex(({ kind }) => kind !== 'op' && kind !== 'get' && kind !== 'set');
  return at >= 0 && isBarrier(list[at]!) ? [...list.toSpliced(at, 1), list[at]!] : list;
}

function setFlag(variable: Variable, value: number): Instruction {
  return { kind: 'set', variable, value: constant('bool', value) };
}

/** Whether moving the tile's instruction ahead of the work-items' pending ones could change what happens. */
function mustFollow(instruction: Instruction, pending: Body): boolean {
  if (escapingLabels([instruction]).length > 0) return true;
  const disturbs = (other: Instruction, load: Instruction): boolean =>
    other.kind === 'store' ? load.kind === 'load' && other.access.buffer === load.access.buffer : acts(other);
  return contains(
    [instruction],
    (inner) => (inner.kind === 'load' || inner.kind === 'loop') && contains(pending, (other) => disturbs(other, inner)),
  );
}

/**
 * After a block's last barrier, work-items may leave it one by one, as in `if (local > 0) return`. Such breaks
 * become a flag, so that every break that crosses phases is taken by the whole tile.
 */
function confineLateBreaks(block: Region): Body {
  const left: Variable = { type: 'bool' };
  let used = false;
  const confine = (list: Body): Body => {
    const at = list.findLastIndex(hasBarrier);
    const [last, head, tail] = [list[at], list.slice(0, at + 1), list.slice(at + 1)];
    const usedBefore = used;
    used = false;
    if (last && last.kind !== 'loop') head[at] = mapChildren(last, confine);
    const builder = new Builder();
    const emitTail = (): void => {
      if (!breaksTo(tail, block.label)) return tail.forEach((instruction) => builder.emit(instruction));
      const exit = label();
      builder.emit({
        kind: 'block',
        label: exit,
        body: redirectBreaks(tail, [block.label], exit, () => [setFlag(left, 1)]),
      });
      used = true;
    };
    if (used) builder.if(builder.op('not', builder.get(left)), emitTail);
    else emitTail();
    used ||= usedBefore;
    return [...head, ...builder.body];
  };
  const body = confine(block.body);
  return used ? [setFlag(left, 0), { ...block, body }] : [block];
}

/** The instructions that can run once for the tile, and the temps and variables that they own. */
function findTileCode(body: Body): { hoisted: Set<Instruction>; shared: Set<Value | Variable> } {
  const outline = (list: Body): Instruction[] =>
    list.flatMap((instruction) => (hasBarrier(instruction) ? childrenOf(instruction).flatMap(outline) : instruction));
  const candidates = outline(body);
  const perItem = new Set<Value | Variable>();
  const hoisted = new Set(candidates);
  const needsItem = (instruction: Instruction): boolean =>
    isSourceOfDivergence(instruction) ||
    acts(instruction) ||
    ('variable' in instruction && perItem.has(instruction.variable)) ||
    operandsOf(instruction).some((value) => perItem.has(value));
  for (let size = -1; size !== hoisted.size;) {
    size = hoisted.size;
    for (const instruction of hoisted) {
      if (!contains([instruction], needsItem)) continue;
      hoisted.delete(instruction);
      const sets = instruction.kind === 'set' ? [instruction.variable] : variablesSetIn(instruction);
      for (const changed of [...resultsOf(instruction), ...sets]) perItem.add(changed);
    }
  }
  const shared = new Set<Value | Variable>([...hoisted].flatMap(resultsOf));
  walk(
    body,
    (instruction) =>
      'variable' in instruction && !perItem.has(instruction.variable) && shared.add(instruction.variable),
  );
  return { hoisted, shared };
}

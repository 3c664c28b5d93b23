// The one divergence analysis: which values differ within a group of work-items, and which instructions the group does
// not reach together. A value is uniform if it is the same for those of the group that reach it together.
import { effectOf, isSourceOfDivergence, type Leaf, operandsOf, resultsOf } from '../kinds.js';
import { isInteger } from '../scalars.js';
import type { Body, Buffer, If, Instruction, Label, Operation, Region, SetVariable, Value } from '../types.js';
import type { Variable } from '../types.js';
import { walk } from '../walk.js';
import { analyseLiveness } from './liveness.js';

/** The work-items to compare. By default they are a tile, whose work-items run in any order between barriers. */
export interface Group {
  /** The lanes of a vector instead, which run in lock step under masks, and are consecutive along this dimension. */
  readonly along?: number;
  /**
   * A tile as a shader compiler sees it, which is more coarsely: whatever is assigned in divergent code varies, and so
   * do the results that `varies` names. It is told that the branches in `uniform` do not diverge.
   */
  readonly shader?: { readonly varies: (instruction: Instruction) => boolean; readonly uniform: ReadonlySet<If> };
}

export interface Divergence {
  /**
   * What a value gains from one lane to the next, modulo 2^32: 0 if it is uniform, and NaN if it follows no such rule.
   * A temp from outside the body is uniform.
   */
  stepOf(value: Value | Variable): number;
  /** The branch that keeps part of the group from an instruction, if any does. */
  divergenceAt(instruction: Instruction): If | undefined;
  /** Whether some of the group may leave a region while others stay in it. */
  splits(region: Label): boolean;
  /** Whether a `set` needs a mask, because work-items that are not running may yet read the variable. */
  isMasked(set: Instruction): boolean;
  /** Whether the whole group, idle lanes too, takes the break that ends a spreading branch. */
  leavesTogether(branch: If): boolean;
  /** Whether any branch diverges. */
  readonly diverges: boolean;
}

/** An open arm of an `if`, or an open region. */
interface Frame {
  readonly region?: Region;
  /** The branch that has parted the group inside it so far. */
  cause: If | undefined;
  /** The variables that are live where the absent work-items will resume, if there are any such. */
  readonly waiting: ReadonlySet<Variable> | undefined;
  /** The buffers that the paths out of a region may have written since the last barrier. */
  readonly dirtyAtExit?: Set<Buffer>;
}

export function analyseDivergence(body: Body, { along, shader }: Group = {}): Divergence {
  const isTile = along === undefined && !shader;
  const { before, after } = analyseLiveness(body);
  const steps = new Map<Value | Variable, number>();
  const divergent = new Map<Instruction, If>();
  const [split, masked] = [new Set<Label>(), new Set<Instruction>()];
  /** What holds from the start of a region, since an earlier iteration or a mask has it so: splits, and writes. */
  const carried = new Map<Region, { splits: Map<Region | undefined, If>; dirty: Set<Buffer> }>();
  const together = new Set<If>();
  const frames: Frame[] = [];
  const stepOf = (value: Value | Variable): number => steps.get(value) ?? 0;
  let [changed, diverges] = [true, false];

  // Other tiles may update these at any moment, so even a load just after a barrier varies.
  const contended = new Set<Buffer>();
  if (isTile)
    walk(
      body,
      (line) => line.kind === 'atomic' && line.access.buffer.space === 'global' && contended.add(line.access.buffer),
    );

  function resultStep(instruction: Instruction, dirty: ReadonlySet<Buffer>): number {
    if (instruction.kind === 'get') return stepOf(instruction.variable);
    if (isSourceOfDivergence(instruction)) {
      return instruction.kind === 'builtin' && along !== undefined ? +(instruction.dimension === along) : NaN;
    }
    if (instruction.kind === 'collective') return instruction.source && stepOf(instruction.source) !== 0 ? NaN : 0;
    const isRacy =
      instruction.kind === 'load' && (dirty.has(instruction.access.buffer) || contended.has(instruction.access.buffer));
    if (isRacy || shader?.varies(instruction)) return NaN;
    if (operandsOf(instruction).every((value) => stepOf(value) === 0)) return 0;
    return instruction.kind === 'op' ? linearStep(instruction, instruction.args.map(stepOf)) : NaN;
  }

  function assign(set: SetVariable): void {
    const { variable, value } = set;
    if (frames.some(({ waiting }) => waiting && (shader || waiting.has(variable)))) masked.add(set);
    const known = steps.get(variable);
    const step = masked.has(set) || (known ?? stepOf(value)) !== stepOf(value) ? NaN : stepOf(value);
    changed ||= !Object.is(step, known);
    steps.set(variable, step);
  }

  function leave(label: Label, dirty: Set<Buffer>): void {
    const depth = frames.findLastIndex(({ region }) => region?.label === label);
    if (depth < 0) return;
    const crossed = frames.slice(depth);
    for (const buffer of dirty) crossed[0]!.dirtyAtExit!.add(buffer);
    dirty.clear();
    const cause = crossed.find((frame, k) => k > 0 && frame.cause)?.cause;
    if (!cause) return;
    // A tile is parted from this break on, and from the top of the loops around it. A mask covers each region whole.
    for (const target of isTile ? crossed.slice(0, 1) : crossed.filter(({ region }) => region)) {
      target.cause ??= cause;
      changed ||= !split.has(target.region!.label);
      split.add(target.region!.label);
      for (const { region } of isTile ? crossed.filter(({ region }) => region?.kind === 'loop') : [target]) {
        const { splits } = carried.get(region!)!;
        if (!splits.has(target.region)) changed = !!splits.set(target.region, cause);
      }
    }
  }

  function visitIf(branch: If, dirty: Set<Buffer>): Set<Buffer> {
    const staysTogether = shader ? shader.uniform.has(branch) : !isTile && branch.spreads;
    const exit = along !== undefined && branch.spreads ? branch.then.at(-1) : undefined;
    const depth = exit?.kind === 'break' ? frames.findLastIndex(({ region }) => region?.label === exit.label) : -1;
    together.delete(branch);
    if (depth >= 0 && !frames.slice(0, depth).some(({ cause }) => cause)) {
      together.add(branch);
      const inner = frames.splice(depth);
      inside({ cause: undefined, waiting: undefined }, branch.then, dirty);
      frames.push(...inner);
      return inside({ cause: undefined, waiting: undefined }, branch.else, dirty);
    }
    const cause = stepOf(branch.condition) !== 0 && !staysTogether ? branch : undefined;
    diverges ||= !!cause;
    // What is live before the `if` includes all that its second arm reads or passes on.
    const then = inside({ cause, waiting: cause && before.get(branch) }, branch.then, new Set(dirty));
    return new Set([...then, ...inside({ cause, waiting: cause && after.get(branch) }, branch.else, dirty)]);
  }

  function visitRegion(region: Region, dirty: Set<Buffer>): Set<Buffer> {
    const start = carried.get(region) ?? carried.set(region, { splits: new Map(), dirty: new Set() }).get(region)!;
    for (const open of frames) open.cause ??= start.splits.get(open.region);
    const [waiting, dirtyAtExit] = [split.has(region.label) ? after.get(region) : undefined, new Set<Buffer>()];
    const frame = { region, cause: start.splits.get(region), waiting, dirtyAtExit };
    for (const buffer of inside(frame, region.body, new Set([...dirty, ...start.dirty]))) {
      if (region.kind === 'block') dirtyAtExit.add(buffer);
      else if (!start.dirty.has(buffer)) changed = !!start.dirty.add(buffer);
    }
    return dirtyAtExit;
  }

  /** `dirty` holds the buffers that a tile may have written since its last barrier. Gives those at the list's end. */
  function inside(frame: Frame, list: Body, dirty: Set<Buffer>): Set<Buffer> {
    frames.push(frame);
    for (const instruction of list) {
      const cause = frames.findLast((open) => open.cause)?.cause;
      if (cause && !divergent.has(instruction)) divergent.set(instruction, cause);
      for (const result of resultsOf(instruction)) steps.set(result, resultStep(instruction, dirty));
      if (instruction.kind === 'get') continue;
      else if (instruction.kind === 'set') assign(instruction);
      else if (instruction.kind === 'if') dirty = visitIf(instruction, dirty);
      else if (instruction.kind === 'break') leave(instruction.label, dirty);
      else if ('body' in instruction) dirty = visitRegion(instruction, dirty);
      else if ('memory' in instruction || instruction.kind === 'collective') {
        const memory = 'memory' in instruction ? instruction.memory : 'tile';
        // A fence in divergent code does not wait, so it settles nothing.
        for (const buffer of cause ? [] : dirty) if ([buffer.space, 'all'].includes(memory)) dirty.delete(buffer);
      } else if (isTile && effectOf(instruction satisfies Leaf) === 'writes' && 'access' in instruction) {
        dirty.add(instruction.access.buffer);
      }
    }
    frames.pop();
    return dirty;
  }

  while (changed) {
    changed = false;
    inside({ cause: undefined, waiting: undefined }, body, new Set());
  }
  const divergenceAt: Divergence['divergenceAt'] = (instruction) => divergent.get(instruction);
  return {
    stepOf,
    divergenceAt,
    leavesTogether: (branch) => together.has(branch),
    splits: (region) => split.has(region),
    isMasked: (set) => masked.has(set),
    diverges,
  };
}

function linearStep({ op, args, result }: Operation, [a = NaN, b = 0]: number[]): number {
  if (!isInteger(result.type) || !isInteger(args[0]!.type) || Number.isNaN(a + b)) return NaN;
  if (op === 'add') return (a + b) | 0;
  if (op === 'sub') return (a - b) | 0;
  if (op === 'neg') return -a | 0;
  if (op === 'convert') return a;
  if (args[1]?.kind !== 'constant') return NaN;
  return op === 'mul' ? Math.imul(a, args[1].value) : op === 'shl' ? a << args[1].value : NaN;
}

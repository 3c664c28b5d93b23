// Which values differ, and which instructions are not reached together, within a group of work-items: a tile, or
// the lanes of a vector. A value is uniform if it is the same for those of the group that reach it together.
import { operandsOf, resultsOf } from '../kinds.js';
import type { Body, Buffer, If, Instruction, Label, ReadBuiltin, Region, Value, Variable } from '../types.js';
import { walk } from '../walk.js';
import { variablesSetIn } from './effects.js';
import { analyseLiveness } from './liveness.js';

export interface UniformityOptions {
  /** Whether a built-in differs within the group. By default `global` and `local` do, as in a tile. */
  readonly varies?: (builtin: ReadBuiltin) => boolean;
  /** Temps from outside the body that differ, such as a function's parameters. */
  readonly varyingInputs?: Iterable<Value>;
}

export interface Uniformity {
  isVarying(value: Value | Variable): boolean;
  /** The branch that keeps part of the group from an instruction, if any does. */
  divergenceAt(instruction: Instruction): If | undefined;
  /** Whether the group may leave a region at different points or iterations. */
  splits(region: Label): boolean;
}

/** An open `if` or region, and the branch that has split the group inside it so far. */
interface Frame {
  readonly owner: If | Region;
  cause: If | undefined;
  /** Buffers written since the last barrier, on the paths that have broken out. */
  readonly dirtyAtExit: Set<Buffer>;
}

export function analyseUniformity(body: Body, options: UniformityOptions = {}): Uniformity {
  const { varies = ({ name }) => name === 'global' || name === 'local' } = options;
  const liveness = analyseLiveness(body);
  const varying = new Set<Value | Variable>(options.varyingInputs);
  const divergence = new Map<Instruction, If>();
  const splitRegions = new Set<Label>();
  /** What one iteration of a loop leaves for the next: the regions it split, and the buffers it wrote. */
  const carried = new Map<Region, { splits: Map<If | Region, If>; dirty: Set<Buffer> }>();
  const frames: Frame[] = [];
  let facts = 0;

  // Other tiles may update these at any moment, so not even a barrier steadies them.
  const contended = new Set<Buffer>();
  walk(body, (instruction) => {
    if (instruction.kind === 'atomic' && instruction.access.buffer.space === 'global') {
      contended.add(instruction.access.buffer);
    }
  });

  function note<T>(set: Set<T>, item: T): void {
    if (!set.has(item)) facts++;
    set.add(item);
  }

  /** Work-items that parted at `owner` meet again with different values in what it set. */
  function rejoin(owner: If | Region): void {
    for (const variable of variablesSetIn(owner)) {
      const readByOtherArm = owner.kind === 'if' && liveness.before.get(owner)!.has(variable);
      if (readByOtherArm || liveness.after.get(owner)!.has(variable)) note(varying, variable);
    }
  }

  function resultVaries(instruction: Instruction, dirty: Set<Buffer>): boolean {
    if (instruction.kind === 'builtin') return varies(instruction);
    if (instruction.kind === 'get') return varying.has(instruction.variable);
    if (instruction.kind === 'atomic') return true;
    if (instruction.kind === 'load') {
      const { buffer } = instruction.access;
      if (buffer.space === 'private' || dirty.has(buffer) || contended.has(buffer)) return true;
    }
    return operandsOf(instruction).some((value) => varying.has(value));
  }

  function leave(label: Label, dirty: Set<Buffer>): void {
    const depth = frames.findLastIndex(({ owner }) => owner.kind !== 'if' && owner.label === label);
    const target = frames[depth];
    if (!target) return;
    dirty.forEach((buffer) => target.dirtyAtExit.add(buffer));
    dirty.clear();
    const cause = frames.find((frame, k) => k > depth && frame.cause)?.cause;
    if (!cause) return;
    target.cause ??= cause;
    note(splitRegions, label);
    rejoin(target.owner);
    for (const { owner } of frames.slice(depth)) {
      const splits = owner.kind === 'loop' ? carried.get(owner)!.splits : undefined;
      if (splits && !splits.has(target.owner)) facts += splits.set(target.owner, cause).size;
    }
  }

  function visitRegion(region: Region, dirty: Set<Buffer>): Set<Buffer> {
    const frame: Frame = { owner: region, cause: undefined, dirtyAtExit: new Set() };
    frames.push(frame);
    if (region.kind === 'block') {
      visit(region.body, dirty).forEach((buffer) => frame.dirtyAtExit.add(buffer));
    } else {
      const next = carried.get(region) ?? { splits: new Map<If | Region, If>(), dirty: new Set<Buffer>() };
      carried.set(region, next);
      for (const open of frames) open.cause ??= next.splits.get(open.owner);
      visit(region.body, new Set([...dirty, ...next.dirty])).forEach((buffer) => note(next.dirty, buffer));
    }
    frames.pop();
    return frame.dirtyAtExit;
  }

  function visitIf(branch: If, dirty: Set<Buffer>): Set<Buffer> {
    const cause = varying.has(branch.condition) ? branch : undefined;
    if (cause) rejoin(branch);
    frames.push({ owner: branch, cause, dirtyAtExit: new Set() });
    const joined = new Set([...visit(branch.then, new Set(dirty)), ...visit(branch.else, dirty)]);
    frames.pop();
    return joined;
  }

  /** `dirty` holds the buffers that may have been written since the last barrier. Gives those at the list's end. */
  function visit(list: Body, dirty: Set<Buffer>): Set<Buffer> {
    for (const instruction of list) {
      const cause = frames.findLast((frame) => frame.cause)?.cause;
      if (cause && !divergence.has(instruction)) facts += divergence.set(instruction, cause).size;
      const results = resultsOf(instruction);
      if (results.length > 0 && resultVaries(instruction, dirty)) results.forEach((result) => note(varying, result));
      switch (instruction.kind) {
        case 'set':
          if (varying.has(instruction.value)) note(varying, instruction.variable);
          break;
        case 'store':
        case 'atomic':
          dirty.add(instruction.access.buffer);
          break;
        case 'barrier':
        case 'fence':
          for (const buffer of cause ? [] : dirty) {
            if (instruction.memory === 'all' || instruction.memory === buffer.space) dirty.delete(buffer);
          }
          break;
        case 'break':
          leave(instruction.label, dirty);
          break;
        case 'if':
          dirty = visitIf(instruction, dirty);
          break;
        case 'loop':
        case 'block':
          dirty = visitRegion(instruction, dirty);
      }
    }
    return dirty;
  }

  for (let known = -1; known !== facts;) {
    known = facts;
    visit(body, new Set());
  }
  return {
    isVarying: (value) => varying.has(value),
    divergenceAt: (instruction) => divergence.get(instruction),
    splits: (region) => splitRegions.has(region),
  };
}

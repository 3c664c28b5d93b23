// Makes barriers acceptable to WGSL, and no stronger than they need to be. WGSL takes everything read from writable
// memory to differ between work-items, even just after a barrier, and rejects a barrier that such a value controls.
// There the tile takes the first work-item's word for the condition, through `workgroupUniformLoad`.
import { childrenOf, contains, operandsOf, resultsOf, temp } from '@tessamp/ir';
import type { Body, Buffer, If, Instruction, IrFunction, Label, Value, Variable } from '@tessamp/ir';
import { mapChildren, writtenBuffers } from '@tessamp/ir/internal';
import { REPORT_BUFFER } from './failures.js';

const ballot: Value = { kind: 'temp', type: 'bool' };
/** Gives its argument, in a way that WGSL knows to be uniform. The printer supplies it. */
export const VOTE: IrFunction = { id: 'wgsl.vote', parameters: [ballot], body: [], results: [ballot] };

/** The branches that decide whether a barrier is reached. */
function barrierBranches(body: Body): Set<If> {
  const branches = new Set<If>();
  const synchronizes = (instruction: Instruction, ahead: ReadonlySet<Label>): boolean =>
    contains([instruction], (inner) => inner.kind === 'barrier' || (inner.kind === 'break' && ahead.has(inner.label)));

  /** `ahead` are those of the `open` regions that a break would leave with a barrier still to come. */
  function visit(list: Body, open: ReadonlySet<Label>, ahead: ReadonlySet<Label>): void {
    for (const instruction of list.toReversed()) {
      if (!synchronizes(instruction, ahead)) continue;
      if (instruction.kind === 'if') branches.add(instruction);
      const region = instruction.kind === 'loop' || instruction.kind === 'block';
      const inside = region ? new Set([...open, instruction.label]) : open;
      for (const child of childrenOf(instruction)) visit(child, inside, instruction.kind === 'loop' ? inside : ahead);
      ahead = open;
    }
  }
  visit(body, new Set(), new Set());
  return branches;
}

/** Everything that WGSL may take to differ between work-items, once the conditions of `settled` do not. */
function suspects(body: Body, settled: ReadonlySet<If>, isReadOnly: (buffer: Buffer) => boolean): Set<object> {
  const found = new Set<Value | Variable | Label>();
  const differs = (instruction: Instruction): boolean =>
    instruction.kind === 'atomic' ||
    (instruction.kind === 'builtin' && (instruction.name === 'global' || instruction.name === 'local')) ||
    (instruction.kind === 'load' && !isReadOnly(instruction.access.buffer)) ||
    (instruction.kind === 'call' && contains(instruction.callee.body, ({ kind }) => kind === 'load')) ||
    (instruction.kind === 'get' && found.has(instruction.variable)) ||
    operandsOf(instruction).some((value) => found.has(value));

  function visit(list: Body, divergent: boolean): void {
    for (const instruction of list) {
      if (divergent || differs(instruction)) {
        for (const result of resultsOf(instruction)) found.add(result);
        if (instruction.kind === 'set') found.add(instruction.variable);
      }
      if (instruction.kind === 'break' && divergent) found.add(instruction.label);
      const splits =
        instruction.kind === 'if'
          ? !settled.has(instruction) && found.has(instruction.condition)
          : 'label' in instruction && found.has(instruction.label);
      for (const child of childrenOf(instruction)) visit(child, divergent || splits);
    }
  }
  for (let size = -1; size !== found.size;) {
    size = found.size;
    visit(body, false);
  }
  return found;
}

export function voteOnConditions(body: Body, isReadOnly: (buffer: Buffer) => boolean): Body {
  const branches = barrierBranches(body);
  if (branches.size === 0) return body;
  const doubted = suspects(body, branches, isReadOnly);
  const visit = (list: Body): Body =>
    list.flatMap((original): Body => {
      const instruction = mapChildren(original, visit);
      if (instruction.kind !== 'if' || !branches.has(original as If) || !doubted.has(instruction.condition)) {
        return [instruction];
      }
      const condition = temp('bool');
      return [
        { kind: 'call', callee: VOTE, args: [instruction.condition], results: [condition] },
        { ...instruction, condition },
      ];
    });
  return visit(body);
}

/** A barrier on global memory costs far more, so it is kept only between two uses of a buffer that is written. */
export function weakenBarriers(body: Body): Body {
  const written = writtenBuffers(body);
  written.delete(REPORT_BUFFER);
  const spans = new Map<Buffer, { first: number; last: number }>();
  const places = new Map<Instruction, number>();
  let place = 0;
  // A loop is one place, since each part of it comes both before and after every other.
  function number(list: Body, looping: boolean): void {
    for (const instruction of list) {
      if (!looping) place++;
      places.set(instruction, place);
      const buffer = 'access' in instruction ? instruction.access.buffer : undefined;
      if (buffer?.space === 'global' && written.has(buffer)) {
        spans.set(buffer, { first: spans.get(buffer)?.first ?? place, last: place });
      }
      for (const child of childrenOf(instruction)) number(child, looping || instruction.kind === 'loop');
    }
  }
  number(body, false);
  const separates = (at: number): boolean => [...spans.values()].some(({ first, last }) => first <= at && at <= last);
  const visit = (list: Body): Body =>
    list.map((instruction) =>
      instruction.kind === 'barrier' && !separates(places.get(instruction)!)
        ? { ...instruction, memory: 'tile' }
        : mapChildren(instruction, visit),
    );
  return visit(body);
}

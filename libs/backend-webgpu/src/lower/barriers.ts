// Makes barriers acceptable to WGSL, and no stronger than they need to be. WGSL takes everything read from writable
// memory to differ between work-items, even just after a barrier, and rejects a barrier that such a value controls.
// There the tile takes the first work-item's word for the condition, through `workgroupUniformLoad`.
import { childrenOf, contains, operandsOf, resultsOf, rewrite } from '@tessamp/ir';
import type { Body, Buffer, If, Instruction, Label, Value, Variable } from '@tessamp/ir';
import { neverEnds, verified, writtenBuffers } from '@tessamp/ir/internal';
import { REPORT_BUFFER } from './failures.js';

/** `legalize` leaves a block as a loop that never repeats. */
const repeats = (instruction: Instruction): boolean => instruction.kind === 'loop' && !neverEnds(instruction.body);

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
      const inside = instruction.kind === 'loop' ? new Set([...open, instruction.label]) : open;
      for (const child of childrenOf(instruction)) visit(child, inside, repeats(instruction) ? inside : ahead);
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
  const varying = suspects(body, branches, isReadOnly);
  const voted = rewrite(body, (branch, b, original) =>
    branch.kind === 'if' && branches.has(original as If) && varying.has(branch.condition)
      ? { ...branch, condition: b.intrinsic('vote', 'bool', [branch.condition], { effect: 'synchronizes' }) }
      : undefined,
  );
  return verified('voteOnConditions', body, voted);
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
      for (const child of childrenOf(instruction)) number(child, looping || repeats(instruction));
    }
  }
  number(body, false);
  const separates = (at: number): boolean => [...spans.values()].some(({ first, last }) => first <= at && at <= last);
  return rewrite(body, (line) =>
    line.kind === 'barrier' && !separates(places.get(line)!) ? { ...line, memory: 'tile' } : undefined,
  );
}

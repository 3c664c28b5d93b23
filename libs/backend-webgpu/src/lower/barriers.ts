// Makes barriers acceptable to WGSL, and no stronger than they need to be. WGSL takes everything read from writable
// memory to differ between work-items, even just after a barrier, and rejects a barrier that such a value controls.
// There the whole tile uses the first work-item's value of the condition, through `workgroupUniformLoad`.
import { childrenOf, contains, rewrite } from '@tessamp/ir';
import type { Body, Buffer, If, Instruction, Label } from '@tessamp/ir';
import { analyseDivergence, neverEnds, verified, writtenBuffers } from '@tessamp/ir/internal';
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

export function voteOnConditions(body: Body, isReadOnly: (buffer: Buffer) => boolean): Body {
  const branches = barrierBranches(body);
  if (branches.size === 0) return body;
  const varies = (line: Instruction): boolean =>
    line.kind === 'load'
      ? !isReadOnly(line.access.buffer)
      : line.kind === 'call' && contains(line.callee.body, ({ kind }) => kind === 'load');
  const { stepOf } = analyseDivergence(body, { shader: { varies, uniform: branches } });
  const voted = rewrite(body, (branch, b, original) =>
    branch.kind === 'if' && branches.has(original as If) && stepOf(branch.condition) !== 0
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

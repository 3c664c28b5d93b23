// Spells out the test that a checked access implies, as a branch to a fault.
import { type Builder, constant } from '../builder.js';
import { outOfRangeReport } from '../reports.js';
import { rewrite } from '../rewrite.js';
import type { Access, Body, Value } from '../types.js';
import { verified } from '../verify.js';

export function expandBoundsChecks(body: Body): Body {
  const expanded = rewrite(body, (instruction, b) => {
    if (!('access' in instruction) || !instruction.access.checked) return undefined;
    const { access } = instruction;
    b.emit({ kind: 'if', condition: isInRange(b, access), then: [], else: [outOfRangeReport(access)] });
    return { ...instruction, access: { ...access, checked: false } };
  });
  return verified('expandBoundsChecks', body, expanded);
}

/** Unlike `Builder.inRange`, it compares signed values, so a range analysis can drop either half. */
export function isInRange(b: Builder, { indices, lengths }: Access): Value {
  return indices
    .flatMap((index, d) => [b.op('le', 0, index), b.op('lt', index, lengths[d]!)])
    .reduce((all, one) => b.op('and', all, one), constant('bool', 1));
}

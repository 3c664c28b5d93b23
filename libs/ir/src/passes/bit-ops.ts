// Spells out the bit counts and the reversal that a target lacks, as shifts and masks.
import type { Builder } from '../builder.js';
import type { BitOp } from '../ops.js';
import { mapCallees, rewrite } from '../rewrite.js';
import type { Body, Instruction, Value } from '../types.js';
import { verified } from '../verify.js';
import { contains, functionsOf } from '../walk.js';

/** Each takes and gives a `u32`. */
const EXPANSIONS: Readonly<Record<BitOp, (b: Builder, x: Value) => Value>> = {
  ctz: (b, x) => b.op('sub', 32, b.op('clz', b.op('and', b.op('not', x), b.op('sub', x, 1)))),
  popcnt: (b, x) => [1, 2, 4, 8, 16].reduce((sums, width) => b.op('add', ...neighbours(b, sums, width)), x),
  reverse: (b, x) =>
    [1, 2, 4, 8, 16].reduce((bits, width) => {
      const [low, high] = neighbours(b, bits, width);
      return b.op('or', b.op('shl', low, width), high);
    }, x),
};

/** The even and the odd fields of this width, both in the places of the even ones. */
function neighbours(b: Builder, x: Value, width: number): [Value, Value] {
  const mask = 0xffffffff / (2 ** width + 1);
  return [b.op('and', x, mask), b.op('and', b.op('shr', x, width), mask)];
}

export function expandBitOps(body: Body, native: readonly BitOp[]): Body {
  const isLacking = (line: Instruction): boolean =>
    line.kind === 'op' && line.op in EXPANSIONS && !native.includes(line.op as BitOp);
  const lacks = (list: Body): boolean =>
    contains(list, isLacking) || functionsOf(list).some((callee) => contains(callee.body, isLacking));
  const expand = (list: Body): Body =>
    rewrite(
      mapCallees(list, (callee) => (lacks(callee.body) ? { ...callee, body: expand(callee.body) } : callee)),
      (line, b) => {
        if (line.kind !== 'op' || !isLacking(line)) return undefined;
        const word = EXPANSIONS[line.op as BitOp](b, b.convert(line.args[0]!, 'u32'));
        // A function may give this temp as its result, so the temp stays.
        return { ...line, op: 'or', args: Array<Value>(2).fill(b.convert(word, line.result.type)) };
      },
    );
  return lacks(body) ? verified('expandBitOps', body, expand(body)) : body;
}

// Runs a counted loop several iterations at a time, and then one at a time for what is left. Accesses that follow the
// counter then lie a constant apart in one body, where a target can join them.
import { analyseLoop, strideOf } from '../analysis/loops.js';
import { breaksTo } from '../analysis/effects.js';
import { constant } from '../builder.js';
import { cloneBody, rewrite } from '../rewrite.js';
import type { Body, Region, Value } from '../types.js';
import { verified } from '../verify.js';
import { contains, definitionsOf } from '../walk.js';

/**
 * It takes innermost loops that start by testing `counter < limit`, add 1 to the counter, and have no other exit. The
 * batched loop keeps the label. Gives the body itself if nothing changed. Otherwise it wants simplifying.
 */
export function batchLoops(body: Body, size: number, wanted: (loop: Region, counter: Value) => boolean): Body {
  const definitions = definitionsOf(body);
  let changed = false;
  const batched = rewrite(body, (_, b, loop) => {
    if (loop.kind !== 'loop' || contains(loop.body, ({ kind }) => kind === 'loop')) return undefined;
    const { exit, inductions, variableOf } = analyseLoop(loop, definitions);
    const guard = loop.body.findIndex(({ kind }) => kind !== 'get' && kind !== 'op');
    if (!exit || exit.branch !== loop.body[guard] || exit.branch.then.length > 0 || exit.branch.else.length > 1)
      return undefined;
    const [counter, limit] = exit.test.args as [Value, Value];
    const induction = inductions.get(variableOf(counter)!);
    const iteration = loop.body.toSpliced(guard, 1);
    const isCounted = exit.test.op === 'lt' && counter.type === 'i32' && strideOf(induction) === 1;
    if (!isCounted || induction!.current !== counter || definitionsOf(loop.body).has(limit)) return undefined;
    if (breaksTo(iteration, loop.label) || iteration.at(-1)!.kind === 'break' || !wanted(loop, counter))
      return undefined;

    changed = true;
    // The subtraction must not wrap.
    const batchLimit = b.op('sub', b.op('max', limit, constant('i32', size - 1 - 2 ** 31)), size - 1);
    const test = b.collect(() => {
      const condition = b.op('lt', b.get(induction!.variable), batchLimit);
      b.emit({ ...exit.branch, condition });
    });
    const copies = Array.from({ length: size }, () => cloneBody(iteration));
    return [{ ...loop, body: [...test, ...copies.flat()] }, ...cloneBody([loop])];
  });
  return changed ? verified('batchLoops', body, batched) : body;
}

// Whether a condition holds in any lane of a gang. The guards of a kernel's fast path ask that in its hottest code, so
// their usual form, `word & bits`, is tested once for the whole gang.
import type { Code, Node } from '../graph/code.js';
import type { Mask } from './context.js';
import { isWords } from './vector-unit.js';

export function anyLane(code: Code, vectors: readonly Node[]): Node {
  return code.op('vec.any_true', either(code, vectors));
}

function either(code: Code, vectors: readonly Node[]): Node {
  return vectors.reduce((a, b) => code.op('vec.or', a, b));
}

/** `truth` has the vectors of each row in turn. */
export function anyRunningLane(code: Code, truth: readonly Node[], mask: Mask): Node {
  const running = (words: readonly Node[]): Node[] =>
    words.map((lanes, k) => (mask ? code.op('vec.and', lanes, mask[k % mask.length]!) : lanes));
  const tested = truth.map(({ op, args }) =>
    op.family[0] === 'i' && op.member === 'ne' && isWords(args[1]!, 0) ? args[0] : undefined,
  );
  const bits = tested[0]?.args[1];
  if (!tested.every((word) => word?.op.name === 'vec.and' && word.args[1] === bits))
    return anyLane(code, running(truth));
  const flags = either(code, running(tested.map((word) => word!.args[0]!)));
  return anyLane(code, [code.op('vec.and', flags, bits!)]);
}

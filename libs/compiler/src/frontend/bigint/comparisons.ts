// Comparisons of a bigint with a bigint or a number, which go by the exact values.
import { arithmetic } from '../arithmetic.js';
import type { Context } from '../context.js';
import type { Node } from '../graph.js';
import type { Bigint } from '../terms.js';
import { ensureKept, fromRounded, hostNode, whole } from './values.js';
import { all, any, below, equal, is, not, ZERO } from './words.js';

type Relation = 'lt' | 'le' | 'eq';
type Numeric = bigint | number;

const ON_HOST: Readonly<Record<Relation, (a: Numeric, b: Numeric) => boolean>> = {
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  eq: (a, b) => a <= b && a >= b,
};

const isBigint = (side: Bigint | Node): side is Bigint => 'kind' in side && side.kind === 'bigint';

/** Either side may be a number. */
export function compare(cx: Context, relation: Relation, left: Bigint | Node, right: Bigint | Node): Node {
  const sides = [left, right];
  const [x, y] = sides.map((side) => (isBigint(side) ? side.constant : side.op === 'constant' ? side : undefined));
  if (x && y) return hostNode<Numeric>(cx, relation, ON_HOST[relation], x, y);
  const conditions: Node[] = [];
  // Where a constant or a number does not fit, its sign decides.
  const [a, b] = sides.map((side, k): Bigint => {
    if (isBigint(side)) return side.constant ? side : whole(cx, side);
    const rounded = arithmetic(cx, (relation === 'lt') === (k === 0) ? 'floor' : 'ceil', side);
    conditions.push(is(cx, relation === 'eq' ? rounded : side, 'eq', side));
    return fromRounded(cx, rounded);
  }) as [Bigint, Bigint];
  const ordered = all(cx, ...conditions);
  ensureKept(cx, any(cx, a.fits, b.fits, not(cx, ordered)));
  if (relation === 'lt') return all(cx, ordered, less(cx, a, b));
  if (relation === 'le') return all(cx, ordered, not(cx, less(cx, b, a)));
  const sameSign = [any(cx, a.negative, not(cx, b.negative)), any(cx, b.negative, not(cx, a.negative))];
  return all(cx, ordered, a.fits, b.fits, ...sameSign, equal(cx, a, b));
}

function less(cx: Context, a: Bigint, b: Bigint): Node {
  const [under, over] = [all(cx, a.negative, not(cx, b.negative)), all(cx, b.negative, not(cx, a.negative))];
  const within = all(cx, a.fits, b.fits, any(cx, under, all(cx, not(cx, over), below(cx, a, b))));
  return any(cx, within, all(cx, not(cx, a.fits), a.negative), all(cx, not(cx, b.fits), not(cx, b.negative)));
}

export function isNonzero(cx: Context, a: Bigint): Node {
  if (a.constant) return hostNode(cx, 'Boolean', Boolean, a.constant);
  return any(cx, whole(cx, a).negative, not(cx, equal(cx, a, ZERO)));
}

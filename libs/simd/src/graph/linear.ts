// Scalar integers as sums of terms, modulo 2^32. Adding the terms up only when a value is needed, outermost first,
// lets the part of an address that a loop does not change be computed outside it.
import { type Code, constantOf, type Node } from './code.js';

interface Term {
  readonly node: Node;
  readonly factor: number;
}

export interface Linear {
  /** Ordered by the depth of their lists. Values that differ by a constant share this array. */
  readonly terms: readonly Term[];
  readonly constant: number;
}

/** Longer sums are arithmetic, not addresses, and spreading a factor over them would add work. */
const MAX_TERMS = 8;
const NO_TERMS: readonly Term[] = [];

export function fixed(constant: number): Linear {
  return { terms: NO_TERMS, constant: constant | 0 };
}

export function linear(node: Node): Linear {
  const constant = constantOf(node);
  return constant === undefined ? { terms: [{ node, factor: 1 }], constant: 0 } : fixed(constant);
}

export function isFixed(value: Linear, constant: number): boolean {
  return value.terms.length === 0 && value.constant === constant;
}

export function plus(a: Linear, b: Linear | number): Linear {
  if (typeof b === 'number') return { terms: a.terms, constant: (a.constant + b) | 0 };
  if (a.terms.length === 0) return plus(b, a.constant);
  if (b.terms.length === 0) return plus(a, b.constant);
  const terms: Term[] = [];
  for (let i = 0, j = 0; i < a.terms.length || j < b.terms.length;) {
    const x = a.terms[i];
    const y = b.terms[j];
    const order = !x ? 1 : !y ? -1 : x.node.scope.depth - y.node.scope.depth || x.node.id - y.node.id;
    const term = order < 0 ? x! : order > 0 ? y! : { node: x!.node, factor: (x!.factor + y!.factor) | 0 };
    if (term.factor !== 0) terms.push(term);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return { terms, constant: (a.constant + b.constant) | 0 };
}

export function scaled(value: Linear, by: number): Linear {
  if (by === 1) return value;
  if (by === 0 || value.terms.length === 0) return fixed(Math.imul(value.constant, by));
  const terms = value.terms.map(({ node, factor }) => ({ node, factor: Math.imul(factor, by) }));
  return { terms: terms.filter(({ factor }) => factor !== 0), constant: Math.imul(value.constant, by) };
}

export function times(code: Code, a: Linear, b: Linear): Linear {
  if (a.terms.length === 0) return scaled(b, a.constant);
  if (b.terms.length === 0) return scaled(a, b.constant);
  const x = plus(a, -a.constant);
  // A lone term's factor stays outside the product, where an addressing mode may take it.
  const [y] = b.terms.length === 1 ? b.terms : [{ node: sum(code, plus(b, -b.constant)), factor: 1 }];
  // One product for each term of a short sum, so that `(row + k) * stride` keeps `row * stride` out of the loop.
  return (x.terms.length <= 2 ? x.terms : [{ node: sum(code, x), factor: 1 }]).reduce(
    (all, { node, factor }) =>
      plus(all, scaled(linear(code.op('i32.mul', node, y!.node)), Math.imul(factor, y!.factor))),
    plus(scaled(b, a.constant), scaled(x, b.constant)),
  );
}

export function shortened(code: Code, value: Linear): Linear {
  return value.terms.length > MAX_TERMS ? linear(sum(code, value)) : value;
}

export function sum(code: Code, { terms, constant }: Linear): Node {
  let total: Node | undefined;
  const innermost = terms.at(-1)?.node.scope.loopDepth;
  for (const { node, factor } of terms) {
    if (constant !== 0 && total && node.scope.loopDepth === innermost && total.scope.loopDepth < innermost) {
      total = code.op('i32.add', total, constant);
      constant = 0;
    }
    const size = total && factor < 0 ? -factor : factor;
    const isPower = size > 0 && (size & (size - 1)) === 0;
    const term =
      size === 1 ? node : isPower ? code.op('i32.shl', node, 31 - Math.clz32(size)) : code.op('i32.mul', node, size);
    total = total ? code.op(size === factor ? 'i32.add' : 'i32.sub', total, term) : term;
  }
  return total && constant !== 0 ? code.op('i32.add', total, constant) : (total ?? code.int(constant));
}

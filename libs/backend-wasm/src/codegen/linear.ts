// Scalar integers as sums of terms, modulo 2^32. Adding the terms up only when a value is needed, outermost first,
// lets the part of an address that a loop does not change be computed outside it.
import { type Code, constantOf, type Node } from '../wasm/code.js';

export interface Linear {
  /** Values and their factors, ordered by the depth of their lists. */
  readonly terms: readonly (readonly [Node, number])[];
  readonly constant: number;
}

/** Longer sums are arithmetic, not addresses, and spreading a factor over them would add work. */
const MAX_TERMS = 8;

export function fixed(constant: number): Linear {
  return { terms: [], constant: constant | 0 };
}

export function linear(node: Node): Linear {
  const constant = constantOf(node);
  return constant === undefined ? { terms: [[node, 1]], constant: 0 } : fixed(constant);
}

export function isFixed(value: Linear, constant: number): boolean {
  return value.terms.length === 0 && value.constant === constant;
}

export function plus(a: Linear, b: Linear | number): Linear {
  if (typeof b === 'number') return { terms: a.terms, constant: (a.constant + b) | 0 };
  if (a.terms.length === 0) return plus(b, a.constant);
  if (b.terms.length === 0) return plus(a, b.constant);
  const factors = new Map(a.terms);
  for (const [node, factor] of b.terms) factors.set(node, ((factors.get(node) ?? 0) + factor) | 0);
  const terms = [...factors].filter(([, factor]) => factor !== 0);
  terms.sort(([x], [y]) => x.scope.depth - y.scope.depth || x.id - y.id);
  return { terms, constant: (a.constant + b.constant) | 0 };
}

export function scaled(value: Linear, by: number): Linear {
  if (by === 1) return value;
  const terms = value.terms.map(([node, factor]) => [node, Math.imul(factor, by)] as const);
  return { terms: terms.filter(([, factor]) => factor !== 0), constant: Math.imul(value.constant, by) };
}

export function times(code: Code, a: Linear, b: Linear): Linear {
  if (a.terms.length === 0) return scaled(b, a.constant);
  if (b.terms.length === 0) return scaled(a, b.constant);
  const [x, y] = [plus(a, -a.constant), plus(b, -b.constant)];
  // One product for each term of a short sum, so that `(row + k) * stride` keeps `row * stride` out of the loop.
  const factors = x.terms.length <= 2 ? x.terms : [[sum(code, x), 1] as const];
  const products = factors.map(([node, factor]) => scaled(linear(code.op('i32.mul', node, sum(code, y))), factor));
  return products.reduce(plus, plus(scaled(b, a.constant), scaled(x, b.constant)));
}

export function shortened(code: Code, value: Linear): Linear {
  return value.terms.length > MAX_TERMS ? linear(sum(code, value)) : value;
}

export function sum(code: Code, { terms, constant }: Linear): Node {
  let total: Node | undefined;
  const innermost = terms.at(-1)?.[0].scope.loopDepth;
  for (const [k, [node, factor]] of terms.entries()) {
    if (constant !== 0 && total && node.scope.loopDepth === innermost && terms[k - 1]![0].scope.loopDepth < innermost) {
      [total, constant] = [code.op('i32.add', total, constant), 0];
    }
    const size = total && factor < 0 ? -factor : factor;
    const isPower = size > 0 && (size & (size - 1)) === 0;
    const term =
      size === 1 ? node : isPower ? code.op('i32.shl', node, 31 - Math.clz32(size)) : code.op('i32.mul', node, size);
    total = total ? code.op(size === factor ? 'i32.add' : 'i32.sub', total, term) : term;
  }
  return total && constant !== 0 ? code.op('i32.add', total, constant) : (total ?? code.int(constant));
}

/** A base and an offset for a memory instruction. The offset is added without wrapping, so it is kept small. */
export function addressing(code: Code, address: Linear): [base: Node, offset: number] {
  const offset = address.constant & 0x7fff;
  return [sum(code, plus(address, -offset)), offset];
}

// Which values are whole numbers and which are fractions. That flows forwards, from constants, elements and casts.
import { isFloat, type ScalarType, valueType } from '@tessamp/ir';
import { type ComputedNode, isComparison, isRounding, type Node } from '../frontend/graph.js';
import type { Facts } from './facts.js';
import { type LiveGraph, reachable } from './live.js';

/**
 * A `whole` value has JavaScript's value. Besides integers, it may be infinite or NaN, or a quotient that a loop
 * carries back to its own operand. A `float` is a fraction that meets an `f32` or an `f64`, and a `fraction` is any other.
 */
export type Kind = 'bool' | 'whole' | 'fraction' | 'float';

const ROOTS_AND_LOGARITHMS = ['cbrt', 'hypot', 'log', 'log2', 'log10', 'log1p'];

/** The type of a node that has one whatever its operands are, such as a load or a cast. */
export function declaredType(node: Node): ScalarType | undefined {
  if ('type' in node) return node.type;
  if ('place' in node) return valueType(node.place.element);
  if (node.op === 'input') return node.temp.type;
  if (node.op === 'builtin' || node.op === 'index' || node.op === 'clamp') return 'i32';
  const hasNoNumber = node.op === 'call' || node.op === 'report' || 'memory' in node;
  const isTest = node.op === 'truthy' || isComparison(node) || (node.op === 'phi' && node.isBoolean);
  return hasNoNumber || isTest ? 'bool' : undefined;
}

export class Kinds {
  readonly #graph: LiveGraph;
  readonly #facts: Facts;
  readonly #floats: ReadonlySet<Node>;
  readonly #fractions: ReadonlySet<Node>;

  constructor(graph: LiveGraph, facts: Facts) {
    this.#graph = graph;
    this.#facts = facts;
    this.#floats = this.downstream(graph.nodes.filter((node) => isFloat(declaredType(node) ?? 'bool')));
    const open = graph.nodes.filter((node) => this.carries(node) && !this.#floats.has(node));
    const inexact = open.filter((node) => this.#dividesOrRoots(node));
    const others = open.filter(
      (node) =>
        (node.op === 'math' && !this.#dividesOrRoots(node)) ||
        this.operandsOf(node).some((arg) => arg.op === 'constant' && !facts.isWhole(arg)),
    );
    const carried = inexact.length > 0 ? this.#findCarried(inexact, this.downstream(others)) : new Set<Node>();
    this.#fractions = this.downstream([...others, ...inexact.filter((node) => !carried.has(node))]);
  }

  of(node: Node): Kind {
    if (node.op === 'constant') return this.#facts.isWhole(node) ? 'whole' : 'fraction';
    if (this.#floats.has(node)) return 'float';
    return this.#fractions.has(node) ? 'fraction' : declaredType(node) === 'bool' ? 'bool' : 'whole';
  }

  /** Whether a computed node is a fraction of either kind. */
  isFractional(node: Node): boolean {
    return this.#floats.has(node) || this.#fractions.has(node);
  }

  /** A quotient, root or logarithm of whole numbers, which some uses ask for in binary64. */
  isQuotient(node: Node): boolean {
    if (this.of(node) !== 'fraction' || !this.#dividesOrRoots(node)) return false;
    const operands = this.operandsOf(node);
    // `n ** 0.5` is a root.
    const isRoot = node.op === 'pow' && operands[1]!.op === 'constant';
    return operands.slice(0, isRoot ? 1 : undefined).every((arg) => this.of(arg) === 'whole');
  }

  /** Whether a fraction among its operands makes the node one. */
  carries(node: Node): node is ComputedNode {
    return node.op !== 'constant' && !declaredType(node) && !isRounding(node) && node.op !== 'sign';
  }

  /** The operands that a node's value is made of, which leaves out the selector of a `pick`. */
  operandsOf(node: Node): readonly Node[] {
    const args = this.#graph.argsOf(node);
    return node.op === 'pick' ? args.slice(1) : args;
  }

  /** The seeds, and the nodes that they flow into without being converted. */
  downstream(seeds: Iterable<Node>): Set<Node> {
    return reachable(seeds, (node) => this.#graph.usersOf(node).filter((user) => this.carries(user)));
  }

  #dividesOrRoots(node: Node): boolean {
    if (node.op === 'math') return ROOTS_AND_LOGARITHMS.includes(node.name);
    if (node.op !== 'pow') return node.op === 'div' || node.op === 'sqrt';
    const exponent = this.operandsOf(node)[1]!;
    if (exponent.op !== 'constant') return false;
    const { min, max } = this.#facts.range(exponent);
    return min < 0 || (!this.#facts.isWhole(exponent) && max <= 1);
  }

  /** The quotients that reach their own operand round a loop, as in `n /= 2`, and those that feed such a one. */
  #findCarried(quotients: readonly Node[], spoiled: ReadonlySet<Node>): Set<Node> {
    const exact = (node: Node): node is ComputedNode =>
      this.carries(node) && !spoiled.has(node) && !this.#floats.has(node);
    const candidates = this.downstream(quotients.filter(exact));
    const cyclic = this.#graph.nodes.flatMap((phi) => {
      if (phi.op !== 'phi' || !phi.isLoop || !candidates.has(phi) || !exact(phi)) return [];
      // A cycle is found from the first of its phis, so nothing older than that one can be on it.
      const before = reachable<Node>([phi], (node) =>
        this.operandsOf(node).filter((arg) => exact(arg) && arg.id >= phi.id),
      );
      const cycle = reachable<Node>([phi], (node) => this.#graph.usersOf(node).filter((user) => before.has(user)));
      return [...cycle].filter((node) => this.#dividesOrRoots(node));
    });
    return reachable(cyclic, (node) => this.operandsOf(node).filter(exact));
  }
}

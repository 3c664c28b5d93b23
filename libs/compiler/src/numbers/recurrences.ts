// Bounds what a loop's variables can reach, from how far one pass moves them and how many passes there can be.
// Widening alone would take every sum to infinity.
import { type ComputedNode, isStatic, type Node, type PhiNode } from '../frontend/graph.js';
import * as interval from './intervals.js';
import { add, between, EMPTY, exactly, hasFinite, magnitude, negate, type Range, unite } from './intervals.js';
import type { Refinement } from './refinements.js';

/** A phi at the head of a loop, and the positions of its operands. One that is absent is -1. */
export interface Head {
  readonly phi: PhiNode;
  readonly entry: number;
  readonly back: number;
  /** All the heads of its loop. */
  readonly loop: readonly Head[];
}

/** Ranges that are already sound, though perhaps too wide. */
export interface Known {
  argsOf(node: Node): readonly Node[];
  of(node: Node): Range;
  at(user: ComputedNode, k: number): Range;
  isWhole(node: Node): boolean;
  headOf(node: Node): Head | undefined;
  /** What the loop's conditions say of a head when a pass ends. */
  atBackEdge(phi: PhiNode): Refinement | undefined;
}

/** A value is its loop's head plus one of `steps`, or else one of `resets`. */
interface Offset {
  readonly steps: Range;
  readonly resets: Range;
}

/** Past this depth a value is taken to have no known relation to the head, which keeps the stack short. */
const MAX_DEPTH = 400;
/** A sum stops growing once its terms are rounded away, so no loop counts for more passes than this. */
const MAX_PASSES = 2 ** 54;
const MAX_TERMS = 16;

export class Recurrences {
  readonly #known: Known;
  readonly #offsets = new Map<Head, Offset>();
  readonly #passes = new Map<readonly Head[], number>();

  constructor(known: Known) {
    this.#known = known;
  }

  /** Bounds the finite values of a whole-number head. */
  reach(head: Head): Range {
    const start = head.entry < 0 ? EMPTY : this.#known.at(head.phi, head.entry);
    return add(unite(start, this.#offsetAtBackEdge(head).resets), this.#drift(head));
  }

  /** How far all of a loop's passes together can move a head. */
  #drift(head: Head): Range {
    const { steps } = this.#offsetAtBackEdge(head);
    if (!hasFinite(steps)) return exactly(0);
    const total = interval.multiply(steps, between(0, this.#passesOf(head.loop)));
    // A rounded addition moves a value by at most twice its term.
    const isExact = magnitude(this.#known.of(head.phi)) < 2 ** 53 || this.#staysExact(head, total);
    return isExact ? total : interval.multiply(total, between(0, 2));
  }

  #staysExact(head: Head, total: Range): boolean {
    const start = unite(
      head.entry < 0 ? EMPTY : this.#known.at(head.phi, head.entry),
      this.#offsetAtBackEdge(head).resets,
    );
    return !((total.may | start.may) & interval.FRACTION) && magnitude(start) + magnitude(total) < 2 ** 52;
  }

  #offsetAtBackEdge(head: Head): Offset {
    let offset = this.#offsets.get(head);
    if (!offset) {
      offset =
        head.back < 0 ? { steps: EMPTY, resets: EMPTY } : this.#offsetOf(head, head.phi, head.back, new Map(), 0);
      this.#offsets.set(head, offset);
    }
    return offset;
  }

  /** The offset of a user's operand. */
  #offsetOf(head: Head, user: ComputedNode, k: number, seen: Map<Node, Offset>, depth: number): Offset {
    const node = this.#known.argsOf(user)[k]!;
    if (node === head.phi) return { steps: exactly(0), resets: EMPTY };
    let offset = seen.get(node);
    if (!offset && node.op !== 'constant' && node.id > head.phi.id && depth < MAX_DEPTH && this.#known.isWhole(node)) {
      offset = this.#derive(head, node, (j) => this.#offsetOf(head, node, j, seen, depth + 1));
      seen.set(node, offset ?? { steps: EMPTY, resets: EMPTY });
    }
    return offset && hasFinite(offset.steps) ? offset : { steps: EMPTY, resets: this.#known.at(user, k) };
  }

  #derive(head: Head, node: ComputedNode, operand: (k: number) => Offset): Offset | undefined {
    const known = this.#known;
    const shifted = ({ steps, resets }: Offset, by: Range): Offset => ({
      steps: add(steps, by),
      resets: add(resets, by),
    });
    const inner = known.headOf(node);
    if (inner) {
      if (inner.loop === head.loop || inner.entry < 0) return undefined;
      const { steps, resets } = operand(inner.entry);
      return shifted({ steps, resets: unite(resets, this.#offsetAtBackEdge(inner).resets) }, this.#drift(inner));
    }
    // A collective's values come from other work-items, whose heads are their own.
    if (node.op === 'phi' && node.shared) return undefined;
    if (this.#isIdentity(node)) return operand(0);
    if (node.op === 'phi' || node.op === 'min' || node.op === 'max') {
      const arms = known.argsOf(node).map((_, k) => operand(k));
      return {
        steps: arms.map((arm) => arm.steps).reduce(unite, EMPTY),
        resets: arms.map((arm) => arm.resets).reduce(unite, EMPTY),
      };
    }
    if ((node.op !== 'add' && node.op !== 'sub') || known.at(node, 0).may & interval.FRACTION) return undefined;
    if (node.op === 'sub') return shifted(operand(0), negate(known.at(node, 1)));
    const first = operand(0);
    return hasFinite(first.steps) ? shifted(first, known.at(node, 1)) : shifted(operand(1), known.at(node, 0));
  }

  /** A conversion, or `| 0`, of a value that it does not change. */
  #isIdentity(node: ComputedNode): boolean {
    const [, second] = this.#known.argsOf(node);
    const converts =
      node.op === 'cast' ||
      (node.op === 'primitive' && ['or', 'shr'].includes(node.name) && magnitude(this.#known.of(second!)) === 0);
    return converts && interval.fits(this.#known.at(node, 0), node.type === 'u32' ? interval.UINT32 : interval.INT32);
  }

  /** A bound on the passes that reach the end of a loop's body. */
  #passesOf(loop: readonly Head[]): number {
    let passes = this.#passes.get(loop);
    if (passes === undefined) {
      const counters = loop.filter(({ phi, back }) => back >= 0 && this.#known.isWhole(phi));
      passes = counters.reduce(
        (least, head) => Math.min(least, this.#countedBy(head), this.#scaledBy(head)),
        MAX_PASSES,
      );
      this.#passes.set(loop, passes);
    }
    return passes;
  }

  /** For a head that every pass moves the same way. */
  #countedBy(head: Head): number {
    const { steps, resets } = this.#offsetAtBackEdge(head);
    const values = this.#known.at(head.phi, head.back);
    const step = Math.max(steps.min, -steps.max);
    const isFinite = !(values.may & interval.NOT_FINITE) && magnitude(values) < 2 ** 53;
    if (!hasFinite(steps) || step < 1 || !interval.isEmpty(resets) || !isFinite) return Infinity;
    const start = this.#known.argsOf(head.phi)[head.entry];
    const { upper, lower } = this.#known.atBackEdge(head.phi) ?? {};
    const [high, low] = steps.min > 0 ? [upper, start] : [start, lower];
    const span = Math.min(values.max - values.min, high && low ? this.#distance(high, low, head, 0) : Infinity);
    return Math.max(Math.floor(span / step) + 1, 0);
  }

  /** For a positive head that every pass at least halves or doubles. */
  #scaledBy({ phi, back }: Head): number {
    const known = this.#known;
    const skip = (node: Node): Node => (node.op === 'cast' && this.#isIdentity(node) ? known.argsOf(node)[0]! : node);
    let next = known.argsOf(phi)[back]!;
    if ((next.op === 'floor' || next.op === 'trunc') && known.argsOf(next)[0]!.op === 'div')
      next = known.argsOf(next)[0]!;
    if (next.op === 'constant' || known.argsOf(next).length !== 2 || skip(known.argsOf(next)[0]!) !== phi)
      return Infinity;
    const [value, by] = [known.at(next, 0), known.at(next, 1)];
    const shifts = next.op === 'primitive' && next.name === 'shr' && by.min >= 1 && by.max < 32;
    const scales = shifts || ((next.op === 'mul' || next.op === 'div') && by.min >= 2);
    return scales && value.min >= 1 && !((value.may | by.may) & interval.NOT_FINITE)
      ? Math.log2(value.max) + 1
      : Infinity;
  }

  /** A bound on `high - low` in which common terms cancel, as they do from `row - 1` to `row + 1`. */
  #distance(high: Node, low: Node, head: Head, depth: number): number {
    const known = this.#known;
    if (depth < 2 && high.op === 'min')
      return Math.min(...known.argsOf(high).map((arm) => this.#distance(arm, low, head, depth + 1)));
    if (depth < 2 && low.op === 'max')
      return Math.min(...known.argsOf(low).map((arm) => this.#distance(high, arm, head, depth + 1)));
    const terms = new Map<Node | number, { node: Node; factor: number }>();
    const pending: [Node, number][] = [
      [high, 1],
      [low, -1],
    ];
    for (const [node, sign] of pending) {
      const isExact = node.op !== 'constant' && known.isWhole(node) && interval.fits32(known.of(node));
      if ((node.op === 'add' || node.op === 'sub') && isExact && pending.length < MAX_TERMS) {
        const [a, b] = known.argsOf(node) as [Node, Node];
        pending.push([a, sign], [b, node.op === 'add' ? sign : -sign]);
      } else {
        const key = node.op === 'constant' && !isStatic(node) ? node.slot! : node;
        terms.set(key, { node, factor: (terms.get(key)?.factor ?? 0) + sign });
      }
    }
    let total = exactly(0);
    for (const { node, factor } of terms.values()) {
      // A term that changes from pass to pass does not cancel the one that the loop started from.
      const varies = node.op !== 'constant' && node.id >= Math.min(...head.loop.map(({ phi }) => phi.id));
      if (varies || !interval.fits32(known.of(node))) return Infinity;
      total = add(total, interval.multiply(known.of(node), exactly(factor)));
    }
    return total.max;
  }
}

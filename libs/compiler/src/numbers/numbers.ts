// The number rules applied to one flow graph, as the answers that lowering needs: what each value is, and which of
// the cheaper forms hold it exactly.
import { isFloat } from '@tessamp/ir';
import {
  type ComputedNode,
  isJoin,
  isRounding,
  isSelection,
  isSumOrProduct,
  type List,
  type Node,
} from '../frontend/graph.js';
import type { Facts } from './facts.js';
import { fits32, FRACTION, isWithin, magnitude, MINUS_ZERO, NOT_FINITE, type Range } from './intervals.js';
import { declaredType, Kinds } from './kinds.js';
import { LiveGraph, reachable } from './live.js';
import { type Guards, type RangeInputs, Ranges } from './ranges.js';
import { findWidths, type Widths } from './widths.js';

/** A node as one user sees it, with what the conditions around that user add to its range. */
export interface Use {
  readonly node: Node;
  readonly refined?: Range | undefined;
}

export interface NumberSource {
  readonly list: List;
  /** What a library function returns. */
  readonly results: readonly Node[];
  readonly tile: readonly number[] | undefined;
  readonly isLibrary: boolean;
}

/**
 * Code that captured values keep from running is not judged. It is still compiled where the rest has the same types
 * either way, so that flipping a flag costs nothing.
 */
export function inferNumbers(source: NumberSource, facts: Facts): Numbers {
  const infer = (graph: LiveGraph): Numbers =>
    new Numbers({ graph, facts, tile: source.tile, kinds: new Kinds(graph, facts) }, source.isLibrary);
  const specialised = infer(new LiveGraph(source.list, source.results, (node) => facts.isTrue(node)));
  if (!specialised.graph.isSpecialised) return specialised;
  const general = infer(new LiveGraph(source.list, source.results));
  const typeOf = (numbers: Numbers, node: Node): string =>
    numbers.kinds.isFractional(node) ? `${numbers.widthOf(node)} ${numbers.kinds.isQuotient(node)}` : 'whole';
  const hasDoubles = (numbers: Numbers): boolean =>
    numbers.graph.nodes.some((node) => typeOf(numbers, node).startsWith('f64'));
  const agree = specialised.graph.nodes.every((node) => typeOf(specialised, node) === typeOf(general, node));
  return agree && (hasDoubles(specialised) || !hasDoubles(general) || !facts.emulatesDoubles) ? general : specialised;
}

export class Numbers implements RangeInputs {
  readonly graph: LiveGraph;
  readonly kinds: Kinds;
  readonly facts: Facts;
  readonly tile: readonly number[] | undefined;
  readonly isLibrary: boolean;
  readonly guards: Guards;
  readonly widths: Widths;
  readonly #ranges: Ranges;
  /** The numbers that hold without guards. */
  readonly #exact: Numbers;
  readonly #sets = new Map<string, ReadonlySet<Node>>();

  constructor(inputs: RangeInputs, isLibrary: boolean, guards: Guards = new Map(), exact?: Numbers) {
    ({ graph: this.graph, kinds: this.kinds, facts: this.facts, tile: this.tile } = inputs);
    this.isLibrary = isLibrary;
    this.guards = guards;
    this.#ranges = new Ranges(inputs, guards);
    this.#exact = exact ?? this;
    this.widths = exact?.widths ?? findWidths(inputs, this.#ranges);
  }

  /** The same numbers, for work-items that pass these guards. Fractions keep their widths, so results do not change. */
  assuming(guards: Guards): Numbers {
    return new Numbers(this, this.isLibrary, guards, this.#exact);
  }

  usesOf(user: ComputedNode): Use[] {
    return this.graph.argsOf(user).map((node, k) => ({ node, refined: this.#ranges.refinedAt(user, k) }));
  }

  /** The uses that a node's value is made of, which leaves out the selector of a `pick`. */
  operandsOf(user: ComputedNode): Use[] {
    return this.usesOf(user).slice(user.op === 'pick' ? 1 : 0);
  }

  rangeOf({ node, refined }: Use): Range {
    return refined ?? this.#ranges.of(node);
  }

  isWhole(node: Node): boolean {
    return !this.kinds.isFractional(node) && (node.op !== 'constant' || this.facts.isWhole(node));
  }

  /** The type that a fraction is computed in. */
  widthOf(node: Node): 'f32' | 'f64' {
    return declaredType(node) === 'f64' || this.widths.wide.has(node) ? 'f64' : 'f32';
  }

  /** Whether it is a whole number that `i32` or `u32` holds. */
  isSmall(use: Use): boolean {
    return this.isWhole(use.node) && fits32(this.rangeOf(use));
  }

  /** Whether it is a whole number that binary32 holds exactly, such as a small one, an infinity or a rounded `f32`. */
  isSingle(use: Use): boolean {
    if (fitsSingle(this.rangeOf(use))) return true;
    const rounds = (node: ComputedNode): boolean => {
      const arg = this.graph.argsOf(node)[0]!;
      return isRounding(node) && this.kinds.isFractional(arg) && this.widthOf(arg) === 'f32' && !this.hasExactForm(arg);
    };
    const candidates = (node: ComputedNode): boolean => isSelection(node) || rounds(node);
    const holds = (operand: Use, user: ComputedNode): boolean => rounds(user) || fitsSingle(this.rangeOf(operand));
    return this.#largestSet('single', candidates, holds).has(use.node);
  }

  /** Whether it is a whole number below 2^53 that two 32-bit words can be computed for, with no float on the way. */
  isPair(use: Use): boolean {
    const isExact = (operand: Use): boolean => {
      const range = this.rangeOf(operand);
      return !(range.may & (NOT_FINITE | FRACTION)) && magnitude(range) < 2 ** 53 && !this.isRounded(operand.node);
    };
    const isLeaf = (operand: Use): boolean =>
      isExact(operand) && (operand.node.op === 'constant' || this.isSmall(operand));
    const candidates = (node: ComputedNode): boolean =>
      (isSumOrProduct(node) || isSelection(node)) && isExact({ node });
    return isLeaf(use) || this.#largestSet('pair', candidates, isLeaf).has(use.node);
  }

  /** Whether a sum or a product on the way may have passed 2^53, so that the value's low bits are not the true ones. */
  isRounded(node: Node): boolean {
    const composes = (user: Node): boolean => (isSumOrProduct(user) || isJoin(user)) && this.isWhole(user);
    const rounds = (user: Node): boolean =>
      isSumOrProduct(user) && composes(user) && user.op !== 'neg' && magnitude(this.rangeOf({ node: user })) >= 2 ** 53;
    return this.#cached('rounded', () =>
      reachable<Node>(this.graph.nodes.filter(rounds), (from) => this.graph.usersOf(from).filter(composes)),
    ).has(node);
  }

  /** Whether a whole number may be -0 where that shows. */
  keepsSign(node: Node): boolean {
    return this.#cached('sign', () => {
      const mayBeMinusZero = (use: Use): boolean =>
        this.kinds.isFractional(use.node) || !!(this.rangeOf(use).may & MINUS_ZERO);
      const sources = (uses: readonly Use[]): Node[] => uses.filter(mayBeMinusZero).map((use) => use.node);
      const computed = (from: ComputedNode): Use[] =>
        this.operandsOf(from).filter((use) => use.node.op !== 'constant' || this.isWhole(from));
      const seeds = this.graph.nodes.flatMap((user) => sources(this.#showingSign(user)));
      const results = sources(this.graph.results.map((result) => ({ node: result })));
      const inherited = (from: Node): boolean => this.kinds.isFractional(from) && this.#exact.keepsSign(from);
      const fractions = this.#exact === this ? [] : this.graph.nodes.filter(inherited);
      return reachable<Node>([...seeds, ...results, ...fractions], (from) =>
        from.op === 'constant' || (declaredType(from) && (from.op !== 'cast' || !isFloat(from.type)))
          ? []
          : sources(computed(from)),
      );
    }).has(node);
  }

  /** Whether a whole number is a fraction's floor, sign or the like, which is computed in that fraction's type. */
  roundsFloat(node: ComputedNode): boolean {
    const [arg] = this.graph.argsOf(node);
    return (isRounding(node) || node.op === 'sign') && !this.isWhole(arg!) && !this.hasExactForm(arg!);
  }

  /** Whether the guards may change which parts of a whole number are computed as integers, which have no -0. */
  dependsOnGuards(node: Node): boolean {
    return this.#cached('guarded', () => {
      const exact = this.#exact;
      const isComputed = (user: ComputedNode): boolean =>
        this.isWhole(user) && !declaredType(user) && !(this.roundsFloat(user) && exact.roundsFloat(user));
      const rangesAt = (numbers: Numbers, user: ComputedNode): Range[] =>
        [{ node: user }, ...numbers.usesOf(user)].map((use) => numbers.rangeOf(use));
      const differs = (user: ComputedNode): boolean => {
        const [narrow, wide] = [rangesAt(this, user), rangesAt(exact, user)];
        const isSame = wide.every((range, k) => isWithin(range, narrow[k]!) && isWithin(narrow[k]!, range));
        return !isSame || this.keepsSign(user) !== exact.keepsSign(user);
      };
      // How a quotient is rounded depends on the ranges of its operands, which are one step further away.
      const seeds = this.graph.nodes.filter((user) => isComputed(user) && (differs(user) || isRounding(user)));
      return reachable<Node>(seeds, (from) => this.graph.usersOf(from).filter(isComputed));
    }).has(node);
  }

  /** Whether `user` may be given 0 for a whole number that is -0. The answer is the same under any guards. */
  ignoresSign(user: ComputedNode, { node }: Use): boolean {
    const exact = this.#exact;
    const passesOn = exact.keepsSign(user) && (!declaredType(user) || user.op === 'cast');
    return !passesOn && !exact.#showingSign(user).some((use) => use.node === node);
  }

  /**
   * Whether it is a binary32 fraction that some uses need in binary64: a quotient, a join that rounds an arm, or a
   * selection such as `Math.max` from a whole number, or a quotient of them, that binary32 cannot hold.
   */
  hasExactForm(node: Node): boolean {
    if (this.kinds.isQuotient(node) || this.#selecting('join', isJoin, this.#isInexact).has(node)) return true;
    const isLong = (use: Use): boolean => {
      const { node: arm } = use;
      if (arm.op === 'constant' || isRounding(arm)) return false;
      return this.kinds.isQuotient(arm) ? this.usesOf(arm).some(isLong) : this.isWhole(arm) && this.#isInexact(use);
    };
    return this.#selecting('long', isSelection, isLong).has(node);
  }

  /** Whether it selects among values of which binary32 rounds some, such as the constant in `Math.max(x, 0.7)`. */
  roundsAnArm(node: Node): boolean {
    return this.#selecting('selection', isSelection, this.#isInexact).has(node);
  }

  /** The operands of a node whose sign it tells even when they are zero. */
  #showingSign(node: ComputedNode): Use[] {
    const isMinusZero = ({ node: arm }: Use): boolean =>
      arm.op === 'constant' && arm.slot === undefined && Object.is(arm.value, -0);
    if (node.op === 'phi') return !node.isLoop && this.usesOf(node).some(isMinusZero) ? [{ node }] : [];
    if (node.op === 'div')
      return this.usesOf(node)
        .slice(1)
        .filter((use) => use.node.op !== 'constant' || this.kinds.isQuotient(node));
    if (node.op === 'pow') {
      const exact = this.kinds.isFractional(node) ? this.#exact : this;
      return exact.rangeOf(exact.usesOf(node)[1]!).min < 0 ? this.usesOf(node).slice(0, 1) : [];
    }
    // A library function gives the bits that it gives on the host.
    const shows =
      node.op === 'call' ||
      (node.op === 'math' && node.name === 'atan2') ||
      (this.isLibrary && node.op === 'cast' && isFloat(node.type));
    return shows ? this.usesOf(node).filter((use) => use.node.op !== 'constant') : [];
  }

  /** The binary32 fractions that `selects` which may take their value from such an arm. */
  #selecting(key: string, selects: (node: Node) => boolean, isSuch: (arm: Use) => boolean): ReadonlySet<Node> {
    return this.#cached(key, () => {
      const isNarrow = (node: Node): boolean =>
        selects(node) && this.kinds.isFractional(node) && this.widthOf(node) === 'f32';
      const seeds = this.graph.nodes.filter((node) => isNarrow(node) && this.operandsOf(node).some(isSuch));
      return reachable<Node>(seeds, (node) => this.graph.usersOf(node).filter(isNarrow));
    });
  }

  /** Whether binary32 may not hold a value that is known more exactly. */
  readonly #isInexact = (use: Use): boolean => {
    const { node } = use;
    if (node.op === 'constant') return node.slot !== undefined || !Object.is(Math.fround(node.value), node.value);
    return this.isWhole(node) ? !fitsSingle(this.rangeOf(use)) : this.kinds.isQuotient(node);
  };

  /** The largest set of whole `candidates` in which every operand either `holds` or is a member too. */
  #largestSet(
    key: string,
    candidates: (node: ComputedNode) => boolean,
    holds: (operand: Use, user: ComputedNode) => boolean,
  ): ReadonlySet<Node> {
    return this.#cached(key, () => {
      const pending = this.graph.nodes.filter((node) => this.isWhole(node) && candidates(node));
      const members = new Set<Node>(pending);
      for (const node of pending) {
        if (!members.has(node) || this.operandsOf(node).every((use) => members.has(use.node) || holds(use, node)))
          continue;
        members.delete(node);
        pending.push(...this.graph.usersOf(node));
      }
      return members;
    });
  }

  #cached(key: string, find: () => ReadonlySet<Node>): ReadonlySet<Node> {
    let set = this.#sets.get(key);
    if (!set) this.#sets.set(key, (set = find()));
    return set;
  }
}

function fitsSingle(range: Range): boolean {
  return range.min === range.max
    ? Math.fround(range.min) === range.min
    : !(range.may & FRACTION) && magnitude(range) <= 2 ** 24;
}

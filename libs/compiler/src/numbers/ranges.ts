// The range of every number in a flow graph, where it is defined and where it is used: an abstract interpretation that
// learns from conditions, from indices that did not fault, and from the facts of the launch.
import { isFloat, type Label } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import {
  type ComputedNode,
  type Edge,
  isComparison,
  type List,
  type Node,
  type OperatorNode,
} from '../frontend/graph.js';
import type { ComparisonOp, PhiNode, Region, Statement } from '../frontend/graph.js';
import type { Facts } from './facts.js';
import * as interval from './intervals.js';
import { between, EMPTY, INT32, intersect, isEmpty, isWithin, type Range, UINT32, unite } from './intervals.js';
import { declaredType, type Kinds } from './kinds.js';
import { type LiveGraph, reachable } from './live.js';
import { type Head, Recurrences } from './recurrences.js';
import { common, nonzero, refineComparison, type Refinement, Refinements, type Snapshot } from './refinements.js';

/**
 * What a kernel's fast path tests at run time, and so may assume. A load, a rounded fraction or a loop's phi is within
 * its limit. A division or a remainder, whose limit is 0, has a divisor that is not zero.
 */
export type Guards = ReadonlyMap<Node, number>;

export interface RangeInputs {
  readonly graph: LiveGraph;
  readonly kinds: Kinds;
  readonly facts: Facts;
  readonly tile: readonly number[] | undefined;
}

const ELEMENTS: Readonly<Record<ElementType, Range>> = {
  i8: /*#__PURE__*/ between(-128, 127),
  u8: /*#__PURE__*/ between(0, 255),
  u8c: /*#__PURE__*/ between(0, 255),
  i16: /*#__PURE__*/ between(-32768, 32767),
  u16: /*#__PURE__*/ between(0, 65535),
  i32: INT32,
  u32: UINT32,
  f32: /*#__PURE__*/ interval.anyUpTo(interval.MAX_BINARY32),
  f64: /*#__PURE__*/ interval.anyUpTo(Number.MAX_VALUE),
};
const VALID_INDEX = /*#__PURE__*/ between(0, 2 ** 31 - 2, interval.ZERO | interval.MINUS_ZERO);
/** Where a growing end stops. Sums of 32-bit terms settle at 2^100, since it rounds them away. */
const THRESHOLDS = [0, 2 ** 31 - 1, 2 ** 32 - 1, 2 ** 100, Infinity];
/** After this many passes over a loop, whatever still grows is taken to be unbounded. */
const MAX_WIDENING_PASSES = 12;
const MAX_NARROWING_PASSES = 4;
const MAX_CONDITION_DEPTH = 6;

export class Ranges {
  readonly #inputs: RangeInputs;
  readonly #guards: Guards;
  /** Floats are analysed only where a whole number is made of them, so most captured fractions are never probed. */
  readonly #tracked: ReadonlySet<Node>;
  #feedingTracked: ReadonlySet<Node> | undefined;
  readonly #defined = new Map<Node, Range>();
  /** Operands that a condition narrowed. For a phi, all that have arrived. */
  readonly #used = new Map<Node, (Range | undefined)[]>();
  readonly #feeds = new Map<Edge, [PhiNode, number][]>();
  readonly #snapshots = new Map<Edge, Snapshot>();
  readonly #loops = new Map<Statement, readonly Head[]>();
  readonly #heads = new Map<Node, Head>();
  readonly #atBackEdge = new Map<Node, Refinement | undefined>();
  readonly #exits = new Map<Label, { readonly mark: number; readonly paths: Snapshot[] }>();
  readonly #known = new Refinements();
  /** The state of the search for the outermost loop's fixed point. Absent outside loops. */
  #search: Search | undefined;

  constructor(inputs: RangeInputs, guards: Guards = new Map()) {
    const { graph, kinds } = (this.#inputs = inputs);
    this.#guards = guards;
    const computes = (node: Node): boolean => kinds.of(node) !== 'bool' && !('place' in node) && node.op !== 'result';
    const seeds = graph.nodes.filter((node) => computes(node) && node.op !== 'cast' && kinds.of(node) !== 'float');
    this.#tracked = reachable<Node>(seeds, (node) =>
      graph.argsOf(node).filter((arg) => arg.op !== 'constant' && computes(arg)),
    );
    for (const phi of graph.nodes) {
      if (phi.op !== 'phi') continue;
      graph
        .edgesOf(phi)
        .forEach((edge, k) => this.#feeds.get(edge)?.push([phi, k]) ?? this.#feeds.set(edge, [[phi, k]]));
    }
    this.#visit(graph.list);
  }

  /** It is empty for code that cannot run. */
  of(node: Node): Range {
    if (node.op === 'constant') return this.#inputs.facts.range(node);
    if (node.op === 'builtin') return this.#builtin(node);
    if (!this.#tracked.has(node)) return this.#guarded(node, this.#anyValueOf(node));
    if (node.op === 'phi' && !node.isLoop && !this.#defined.has(node)) this.#defined.set(node, this.#arrivals(node));
    return this.#defined.get(node) ?? EMPTY;
  }

  /** The range of a node's operand there. */
  at(user: ComputedNode, k: number): Range {
    return (
      this.refinedAt(user, k) ??
      (user.op === 'phi' && this.#tracked.has(user) ? EMPTY : this.of(this.#inputs.graph.argsOf(user)[k]!))
    );
  }

  /** As `at`, if more is known there than where the operand is defined. */
  refinedAt(user: ComputedNode, k: number): Range | undefined {
    return this.#used.get(user)?.[k];
  }

  #anyValueOf(node: ComputedNode): Range {
    const type = 'place' in node ? node.place.element : (declaredType(node) ?? 'f64');
    return type === 'bool' ? between(0, 1) : ELEMENTS[type];
  }

  #builtin({ name, dimension }: OperatorNode & { op: 'builtin' }): Range {
    const { facts, tile } = this.#inputs;
    const length = tile?.[dimension] ?? 1;
    if (name === 'local') return between(0, length - 1);
    const last = Math.min(facts.domainBound(dimension), INT32.max) - 1;
    return between(0, name === 'tile' ? last / length : last + +(name === 'domain'));
  }

  #guarded(node: Node, range: Range): Range {
    const limit = this.#guards.get(node);
    return limit ? intersect(range, between(-limit, limit, interval.ZERO | interval.MINUS_ZERO)) : range;
  }

  #here(node: Node): Range {
    return this.#known.get(node)?.range ?? this.of(node);
  }

  #arrivals(phi: PhiNode): Range {
    return (this.#used.get(phi) ?? []).reduce<Range>((all, range) => unite(all, range ?? EMPTY), EMPTY);
  }

  /** Says whether control can reach the end of the list. */
  #visit(list: List): boolean {
    return list.every((statement, k) => {
      switch (statement.kind) {
        case 'node':
          return this.#evaluate(statement);
        case 'edge':
          return (this.#leave(statement), true);
        case 'break': {
          const { mark, paths } = this.#exits.get(statement.label)!;
          return (paths.push(this.#known.snapshot(mark)), false);
        }
        case 'if':
          return this.#join(
            [true, false].map(
              (truth) => () =>
                this.#assume(statement.condition, truth, MAX_CONDITION_DEPTH) &&
                this.#visit(truth ? statement.then : statement.else),
            ),
          );
        case 'block':
          return this.#region(statement.label, () => this.#visit(statement.body));
        case 'loop':
          if (statement.collective) return this.#collective(statement, list[k - 1] as Edge);
          return this.#loop(statement, list[k - 1] as Edge);
      }
    });
  }

  /** Follows each path from here, and keeps what holds on all that get through. */
  #join(paths: readonly (() => boolean)[], arrivals: Snapshot[] = []): boolean {
    const mark = this.#known.mark();
    for (const follow of paths) {
      if (follow()) arrivals.push(this.#known.snapshot(mark));
      this.#known.undo(mark);
    }
    return arrivals.length > 0 && this.#apply(common(arrivals));
  }

  #region(label: Label, body: () => boolean): boolean {
    const paths: Snapshot[] = [];
    this.#exits.set(label, { mark: this.#known.mark(), paths });
    return this.#join([body], paths);
  }

  #apply(snapshot: Snapshot): boolean {
    return [...snapshot].every(([node, refinement]) => this.#refine(node, refinement));
  }

  /** Says whether the node can have such a value. */
  #refine(node: Node, { range, upper, lower }: Refinement): boolean {
    if (node.op === 'constant') return !isEmpty(range);
    const [earlier, known] = [this.#known.get(node), this.#here(node)];
    const narrowed = intersect(interval.withOverflow(known), range);
    if (upper || lower || !isWithin(known, narrowed)) {
      this.#known.set(node, { range: narrowed, upper: upper ?? earlier?.upper, lower: lower ?? earlier?.lower });
    }
    return !isEmpty(narrowed);
  }

  /** Says whether the condition can have this answer. */
  #assume(condition: Node, truth: boolean, depth: number): boolean {
    if (condition.op === 'constant') return condition.slot !== undefined || !!condition.value === truth;
    if (depth === 0) return true;
    const { graph } = this.#inputs;
    const args = graph.argsOf(condition);
    if (isComparison(condition)) return this.#assumeComparison(condition.op as ComparisonOp, truth, args[0]!, args[1]!);
    if (condition.op === 'truthy') {
      if (!this.#isRefinable(args[0]!)) return true;
      const range = interval.withOverflow(this.#here(args[0]!));
      const falsy = between(0, 0, interval.NAN | interval.ZERO | interval.MINUS_ZERO);
      return this.#refine(args[0]!, { range: truth ? nonzero({ ...range, may: range.may & ~interval.NAN }) : falsy });
    }
    if (condition.op === 'primitive') {
      if (condition.name === 'not') return this.#assume(args[0]!, !truth, depth - 1);
      return (condition.name === 'and') !== truth || args.every((arg) => this.#assume(arg, truth, depth - 1));
    }
    if (condition.op !== 'phi' || condition.isLoop || args.length > MAX_CONDITION_DEPTH) return true;
    // `a && b` is a phi. Only the paths on which it can have this answer count, with what was known along them.
    const paths = graph.edgesOf(condition).map((edge, k) => (): boolean => {
      const snapshot = this.#snapshots.get(edge);
      return !!snapshot && this.#assume(args[k]!, truth, depth >> 1) && this.#apply(snapshot);
    });
    return this.#join(paths);
  }

  #isRefinable(node: Node): boolean {
    const { kinds, graph } = this.#inputs;
    if (node.op === 'constant') return false;
    if (this.#tracked.has(node) || kinds.of(node) === 'whole') return true;
    // One value may be compared thousands of times, and each comparison is a user.
    this.#feedingTracked ??= new Set([...this.#tracked].flatMap((user) => graph.argsOf(user)));
    return this.#feedingTracked.has(node);
  }

  #assumeComparison(op: ComparisonOp, truth: boolean, a: Node, b: Node): boolean {
    if (!this.#isRefinable(a) && !this.#isRefinable(b)) return true;
    const { kinds } = this.#inputs;
    const [first, second] = [this.#here(a), this.#here(b)];
    // Two fractions are compared as they were rounded, and a quotient may be used in binary64 afterwards.
    if (kinds.isFractional(a) && kinds.isFractional(b)) return true;
    const [x, y] = refineComparison(op, truth, first, second);
    const isOrdered = (op === 'lt' || op === 'le') && (truth || !((x.may | y.may) & interval.NAN));
    const side = (node: Node, range: Range, other: Node, isBelow: boolean): boolean =>
      this.#refine(
        node,
        isOrdered && this.#heads.has(node) ? { range, [isBelow ? 'upper' : 'lower']: other } : { range },
      ) && this.#assumeSquare(node, range);
    return side(a, x, b, truth) && side(b, y, a, !truth);
  }

  /** `d * d <= n` bounds `d`. */
  #assumeSquare(node: Node, { max, may }: Range): boolean {
    const [a, b] = this.#inputs.graph.argsOf(node);
    if (node.op !== 'mul' || a !== b || may & interval.NOT_FINITE || this.#inputs.kinds.of(node) !== 'whole')
      return true;
    const root = Math.sqrt(max) + 1;
    return this.#refine(a!, { range: between(-root, root, ~interval.NOT_FINITE) });
  }

  #evaluate(node: OperatorNode): boolean {
    const { graph } = this.#inputs;
    const args = graph.argsOf(node);
    if (node.op === 'report' && (node.severity === 'fault' || node.severity === 'abort')) {
      this.#used.delete(node);
      return false;
    }
    const refined = args.map((arg) => this.#known.get(arg)?.range);
    if (this.#guards.get(node) === 0) refined[1] = nonzero(this.#here(args[1]!));
    this.#used.set(node, refined);
    if (this.#tracked.has(node) && node.op !== 'builtin') {
      this.#defined.set(
        node,
        this.#guarded(
          node,
          this.#transfer(
            node,
            args.map((arg, k) => refined[k] ?? this.of(arg)),
          ),
        ),
      );
    }
    if (!('place' in node)) return true;
    // A work-item goes on only if its indices were in range.
    const indices = args.slice(1, 1 + node.place.rank).filter(({ op }) => op === 'index');
    const operands = indices
      .map((index) => graph.argsOf(index)[0]!)
      .filter((arg) => this.#inputs.kinds.of(arg) === 'whole');
    return operands.every((arg) => arg.op === 'constant' || this.#refine(arg, { range: VALID_INDEX }));
  }

  #transfer(node: OperatorNode, operands: readonly Range[]): Range {
    const { kinds, graph } = this.#inputs;
    const [a, b] = operands as [Range, Range];
    const all = this.#anyValueOf(node);
    if (node.op === 'pick') return operands.slice(1).reduce(unite);
    if (node.op === 'clamp') return ELEMENTS.u8c;
    if (node.op === 'index') return intersect(a, all);
    if (node.op === 'cast' && isFloat(node.type)) return interval.loosened(a);
    if (node.op === 'cast') {
      const whole = interval.arithmeticRange('trunc', a);
      const range = unite(
        between(whole.min, whole.max, whole.may & interval.ZERO),
        whole.may & interval.NOT_FINITE ? between(0, 0) : EMPTY,
      );
      return interval.fits(range, all) ? range : all;
    }
    if (node.op === 'primitive') {
      const range =
        isFloat(node.operand) || operands.some(isEmpty) ? undefined : interval.bitwiseRange(node.name, a, b);
      return range && !isFloat(node.type) && interval.fits(range, all) ? range : all;
    }
    if (declaredType(node)) return all;
    const [first, second] = graph.argsOf(node);
    const isExact = kinds.of(node) === 'whole' || kinds.isQuotient(node);
    const given = isExact ? operands : operands.map(interval.loosened);
    let range: Range;
    if (node.op === 'math') range = interval.mathRange(node.name, given);
    else if (node.op === 'mul' && first === second) range = interval.square(given[0]!);
    else range = interval.arithmeticRange(node.op as 'add', given[0]!, given[1]);
    return isExact && node.op !== 'math' && !(node.op === 'pow' && range.may & interval.FRACTION)
      ? range
      : interval.loosened(range);
  }

  #leave(edge: Edge): void {
    this.#visit(edge.nodes);
    for (const [phi, k] of this.#feeds.get(edge) ?? []) {
      if (phi.isBoolean) this.#snapshots.set(edge, this.#known.snapshot());
      if (!this.#tracked.has(phi)) continue;
      const arrivals = this.#used.get(phi) ?? [];
      arrivals[k] = this.#here(this.#inputs.graph.argsOf(phi)[k]!);
      this.#used.set(phi, arrivals);
      if (phi.isLoop) this.#atBackEdge.set(phi, this.#known.get(phi));
      else this.#defined.delete(phi);
    }
  }

  /**
   * A pass goes once through a loop and all the loops inside it, so nesting adds passes and does not multiply them.
   * Ranges grow until they hold what every back edge brings. Each pass after that is sound, and shrinks them.
   */
  #loop(loop: Statement & { body: List; label: Label }, entry: Edge): boolean {
    const heads = this.#headsOf(loop, entry);
    if (this.#search) return this.#pass(loop, heads);
    const search: Search = (this.#search = { pass: 0, changed: true, narrowing: undefined });
    const mark = this.#known.mark();
    let goesOn = true;
    const repeat = (): void => {
      this.#known.undo(mark);
      search.changed = false;
      goesOn = this.#pass(loop, heads);
    };
    for (; search.changed; search.pass++) repeat();
    // One pass is enough if nothing had to be widened.
    search.changed = search.pass > 1;
    for (let pass = 0; pass < MAX_NARROWING_PASSES && search.changed; pass++) {
      search.narrowing = new Recurrences({
        argsOf: (node) => this.#inputs.graph.argsOf(node),
        of: (node) => this.of(node),
        at: (user, k) => this.at(user, k),
        isWhole: (node) => this.#inputs.kinds.of(node) === 'whole',
        headOf: (node) => this.#heads.get(node),
        atBackEdge: (phi) => this.#atBackEdge.get(phi),
      });
      repeat();
    }
    this.#search = undefined;
    return goesOn;
  }

  /** Each pass doubles the values that a total covers. The last is for a tree whose operands cover nearly all. */
  #collective({ body, collective }: Region, entry: Edge): boolean {
    const feeds = this.#feeds.get(entry)?.filter(([phi]) => this.#tracked.has(phi)) ?? [];
    for (const [phi, k] of feeds) this.#defined.set(phi, this.at(phi, k));
    const mark = this.#known.mark();
    for (let [pass, grows] = [0, true]; grows; pass++) {
      this.#visit(body);
      this.#known.undo(mark);
      grows = pass < collective!.depth && feeds.some(([phi]) => !isWithin(this.#arrivals(phi), this.of(phi)));
      if (grows) for (const [phi] of feeds) this.#defined.set(phi, unite(this.of(phi), this.#arrivals(phi)));
    }
    return true;
  }

  #pass({ label, body }: { body: List; label: Label }, heads: readonly Head[]): boolean {
    const search = this.#search!;
    const bounds = heads.map((head) => {
      const [known, arrived] = [this.of(head.phi), this.#guarded(head.phi, this.#arrivals(head.phi))];
      if (!search.narrowing)
        return unite(known, this.#guarded(head.phi, head.entry < 0 ? EMPTY : this.at(head.phi, head.entry)));
      const narrowed = intersect(known, arrived);
      const isWhole = this.#inputs.kinds.of(head.phi) === 'whole';
      const range = isWhole ? intersect(narrowed, { ...search.narrowing.reach(head), may: ~0 }) : narrowed;
      search.changed ||= !isWithin(known, range);
      return range;
    });
    heads.forEach(({ phi }, k) => this.#defined.set(phi, bounds[k]!));
    const goesOn = this.#region(label, () => (this.#visit(body), false));
    for (const { phi } of search.narrowing ? [] : heads) {
      const [known, arrived] = [this.of(phi), this.#guarded(phi, this.#arrivals(phi))];
      if (isWithin(arrived, known)) continue;
      this.#defined.set(phi, this.#guarded(phi, widen(known, arrived, search.pass >= MAX_WIDENING_PASSES)));
      search.changed = true;
    }
    return goesOn;
  }

  #headsOf(loop: Statement & { body: List }, entry: Edge): readonly Head[] {
    if (!this.#loops.has(loop)) {
      const last = loop.body.at(-1);
      const feeds = [entry, last].map((edge) => new Map(edge?.kind === 'edge' ? this.#feeds.get(edge) : []));
      const phis = new Set(
        [...feeds[0]!.keys(), ...feeds[1]!.keys()].filter((phi) => phi.isLoop && this.#tracked.has(phi)),
      );
      const heads: Head[] = [];
      for (const phi of phis)
        heads.push({ phi, entry: feeds[0]!.get(phi) ?? -1, back: feeds[1]!.get(phi) ?? -1, loop: heads });
      for (const head of heads) this.#heads.set(head.phi, head);
      this.#loops.set(loop, heads);
    }
    return this.#loops.get(loop)!;
  }
}

interface Search {
  pass: number;
  changed: boolean;
  narrowing: Recurrences | undefined;
}

function widen(known: Range, arrived: Range, atOnce: boolean): Range {
  if (atOnce) return interval.anyUpTo(Infinity);
  const stop = (end: number): number => THRESHOLDS.find((threshold) => threshold >= end)!;
  // A falling end stops at 1 first, since a counter that stays positive may be a divisor.
  const min =
    arrived.min >= known.min
      ? known.min
      : arrived.min >= 1
        ? 1
        : arrived.min >= INT32.min && arrived.min < 0
          ? INT32.min
          : -stop(-arrived.min);
  const all = unite(known, arrived);
  return between(min, arrived.max <= known.max ? known.max : stop(arrived.max), all.may);
}

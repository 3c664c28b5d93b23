// Whole numbers that ranges cannot bound are usually small all the same. This chooses run-time guards under which a
// kernel can use 32 bits, and the places where a work-item that fails one must stop and start again on the exact path.
import type { Label } from '@tessamp/ir';
import {
  type ComputedNode,
  type Edge,
  forEachStatement,
  isRounding,
  type List,
  type Node,
  type Statement,
} from '../frontend/graph.js';
import { FRACTION, hasFinite, magnitude, NOT_FINITE, ZERO } from './intervals.js';
import { declaredType } from './kinds.js';
import { hasEffect, reachable } from './live.js';
import type { Numbers } from './numbers.js';
import type { Guards } from './ranges.js';

/** Limits to try for inputs: enough room for a short sum, a long one, a product, and a long sum of products. */
const INPUT_LIMITS = [2 ** 26, 2 ** 20, 2 ** 14, 2 ** 10];
/** Limits to try for a loop's variables. */
const CARRIED_LIMITS = [2 ** 30, 2 ** 29, 2 ** 26, 2 ** 20, 2 ** 15];
/** With binary64 in hardware, fewer wide operations than this cost less than the guards would. */
const WORTHWHILE = 6;
const LOOP_WEIGHT = 8;
/** A second copy of a kernel that is larger than this would cost more to compile than it could save. */
const MAX_NODES = 2000;

export interface Speculation {
  readonly numbers: Numbers;
  /** Those of its guards that have to be tested. */
  readonly guards: Guards;
  /**
   * The statements before which a work-item that has failed a guard starts again. Each says whether any other that gets
   * there could do so too.
   */
  readonly tests: ReadonlyMap<Statement, boolean>;
}

/** Gives the numbers of the fast path, if one is worth having. `wide` has the whole numbers that the exact path computes in binary64. */
export function chooseGuards(
  numbers: Numbers,
  wide: ReadonlySet<ComputedNode>,
  isCommit: (statement: Statement) => boolean,
): Numbers | undefined {
  const { graph } = numbers;
  if (wide.size === 0 || graph.nodes.length > MAX_NODES || graph.nodes.some(isShared)) return undefined;
  const weights = weigh(numbers, isCommit);
  const costIn = (other: Numbers): number =>
    [...wide].reduce(
      (sum, node) => sum + (other.isSmall({ node }) && !other.isRounded(node) ? 0 : (weights.get(node) ?? 1)),
      0,
    );
  const cost = costIn(numbers);
  if (cost < (numbers.facts.emulatesDoubles ? 1 : WORTHWHILE) || [...wide].some((node) => expectsWide(numbers, node)))
    return undefined;

  const best = (from: Numbers, nodes: readonly ComputedNode[], limits: readonly number[]): Numbers => {
    let [chosen, least] = [from, Infinity];
    for (const limit of nodes.length > 0 ? limits : []) {
      const guards = nodes.map((node) => [node, node.op === 'div' || node.op === 'rem' ? 0 : limit] as const);
      const tried = numbers.assuming(new Map([...from.guards, ...guards]));
      if (costIn(tried) < least) [chosen, least] = [tried, costIn(tried)];
      if (least === 0) break;
    }
    return chosen;
  };
  const passesOn = (node: Node): boolean =>
    node.op !== 'constant' && !declaredType(node) && (numbers.isWhole(node) || numbers.kinds.isQuotient(node));
  const cone = reachable<Node>(wide, (node) =>
    passesOn(node) && (!numbers.isSmall({ node }) || wide.has(node as ComputedNode))
      ? numbers.kinds.operandsOf(node)
      : [],
  );
  const restartable = graph.nodes.filter((node) => cone.has(node) && weights.has(node));
  const withInputs = best(
    numbers,
    restartable.filter((node) => isUnboundedInput(numbers, node)),
    INPUT_LIMITS,
  );
  const fast = best(
    withInputs,
    restartable.filter((node) => wide.has(node) && isUnboundedVariable(withInputs, node)),
    CARRIED_LIMITS,
  );
  return costIn(fast) <= cost / 2 ? fast : undefined;
}

/** A work-item cannot start again on its own once it works with the rest of its tile. */
function isShared(node: Node): boolean {
  return 'memory' in node || ('place' in node && node.place.root.buffer.space === 'tile');
}

/** A large modulus shows that the programmer expects large values. */
function expectsWide(numbers: Numbers, node: ComputedNode): boolean {
  if (node.op !== 'rem') return false;
  const [dividend, divisor] = numbers.usesOf(node);
  return (
    dividend!.node.op !== 'phi' && divisor!.node.op === 'constant' && magnitude(numbers.rangeOf(divisor!)) > 2 ** 16
  );
}

function isUnboundedInput(numbers: Numbers, node: ComputedNode): boolean {
  const [first, second] = numbers.usesOf(node);
  if (node.op === 'div' || node.op === 'rem')
    return !!(numbers.rangeOf(second!).may & ZERO) && second!.node.op !== 'constant';
  if (node.op === 'load') return node.place.element === 'i32' || node.place.element === 'u32';
  return (
    isRounding(node) &&
    !numbers.isWhole(first!.node) &&
    !numbers.hasExactForm(first!.node) &&
    !numbers.isSmall({ node })
  );
}

/** A sum with a known bound is left wide, since its guard would fail just where the bound is approached. */
function isUnboundedVariable(numbers: Numbers, node: ComputedNode): boolean {
  if (node.op !== 'phi' || !node.isLoop) return false;
  const range = numbers.rangeOf({ node });
  const startsSmall = numbers.usesOf(node).every((use) => {
    const given = numbers.rangeOf(use);
    return use.node.op !== 'constant' || (hasFinite(given) && magnitude(given) <= 2 ** 15);
  });
  return startsSmall && !(range.may & FRACTION) && (magnitude(range) >= 2 ** 53 || !!(range.may & NOT_FINITE));
}

/** About how often each node runs, for those that come before every effect that must not be repeated. */
function weigh({ graph }: Numbers, isCommit: (statement: Statement) => boolean): Map<Node, number> {
  const weights = new Map<Node, number>();
  const edges = new Map<Edge, number>();
  const visit = (list: List, weight: number): boolean =>
    list.every((statement) => {
      if (isCommit(statement) || (statement.kind === 'loop' && holds(statement.body, isCommit))) return false;
      if (statement.kind === 'if') return visit(statement.then, weight) && visit(statement.else, weight);
      if ('body' in statement) return visit(statement.body, statement.kind === 'loop' ? weight * LOOP_WEIGHT : weight);
      if (statement.kind === 'edge') edges.set(statement, weight);
      else if (statement.kind === 'node') weights.set(statement, weight);
      return true;
    });
  visit(graph.list, 1);
  for (const phi of graph.nodes) {
    const arrivals = phi.op === 'phi' ? graph.edgesOf(phi).map((edge) => edges.get(edge) ?? NaN) : [NaN];
    if (!arrivals.includes(NaN)) weights.set(phi, phi.op === 'phi' && phi.isLoop ? arrivals.at(-1)! : 0);
  }
  return weights;
}

function holds(list: List, test: (statement: Statement) => boolean): boolean {
  let found = false;
  forEachStatement(list, (statement) => (found ||= test(statement)));
  return found;
}

/**
 * A failed guard on an input only sets a flag, and the work-item goes on with wrong values until they could show: in an access, a
 * report, or the path that it takes. Tests are so few that their cost is small beside the guards'.
 */
export function placeTests(numbers: Numbers, guards: Guards, isCommit: (statement: Statement) => boolean): Speculation {
  const { graph } = numbers;
  const fed = new Map<Statement, ComputedNode[]>();
  for (const phi of graph.nodes) {
    for (const edge of phi.op === 'phi' ? graph.edgesOf(phi) : []) fed.set(edge, [...(fed.get(edge) ?? []), phi]);
  }
  const sets = (statement: Statement): boolean => statement.kind === 'node' && guards.has(statement);
  const shows = (statement: Statement): boolean =>
    statement.kind === 'node'
      ? hasEffect(statement) || statement.op === 'index'
      : statement.kind === 'break' || statement.kind === 'loop';
  /** Branches that only choose between values, which are then as wrong as the condition. */
  const choices = new Map<Node, ComputedNode[]>();
  const harmless = new Set<Statement>();
  forEachStatement(graph.list, (branch) => {
    if (branch.kind !== 'if' || holds([branch], shows)) return;
    harmless.add(branch);
    const phis = choices.get(branch.condition) ?? [];
    forEachStatement([branch], (inner) => phis.push(...(fed.get(inner) ?? [])));
    choices.set(branch.condition, phis);
  });
  const suspect = reachable<Node>(
    [...guards.keys()].filter(({ op }) => op !== 'phi'),
    (node) => [...graph.usersOf(node), ...(choices.get(node) ?? [])],
  );

  const tests = new Map<Statement, boolean>();
  const flaggedExits = new Set<Label>();
  let isCommitted = false;
  /** `flagged` says whether a guard may have failed since the last test. Gives that for the end of the list. */
  const visit = (list: List, flagged: boolean): boolean => {
    for (const statement of list) {
      const commits = isCommit(statement) || (statement.kind === 'loop' && holds(statement.body, isCommit));
      const isExposed =
        statement.kind === 'if'
          ? suspect.has(statement.condition) && !harmless.has(statement)
          : statement.kind === 'node' && shows(statement) && graph.argsOf(statement).some((arg) => suspect.has(arg));
      if (flagged && (isExposed || commits)) {
        tests.set(statement, !isCommitted);
        flagged = false;
      }
      isCommitted ||= commits;
      if (statement.kind === 'if') {
        flagged = [visit(statement.then, flagged), visit(statement.else, flagged)].includes(true);
      } else if (statement.kind === 'break') {
        if (flagged) flaggedExits.add(statement.label);
        return false;
      } else if ('body' in statement) {
        const isLoop = statement.kind === 'loop';
        const atEnd = visit(statement.body, flagged || (isLoop && holds(statement.body, sets)));
        flagged = (atEnd && !isLoop) || flaggedExits.has(statement.label);
      } else flagged ||= sets(statement);
    }
    return flagged;
  };
  visit(graph.list, false);
  return { numbers, guards, tests };
}

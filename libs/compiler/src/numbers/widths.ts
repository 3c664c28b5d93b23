// Which fractions are binary64, and why: rules 4 and 5 of docs/kernel-language.md.
import { isInteger } from '@tessamp/ir';
import { type ComputedNode, isComparison, isJoin, isRounding, type Node } from '../frontend/graph.js';
import { magnitude, MAX_BINARY32 } from './intervals.js';
import { declaredType } from './kinds.js';
import { reachable } from './live.js';
import type { RangeInputs, Ranges } from './ranges.js';

/** Binary32 has only 8 bits left for the fraction of a value above this. */
export const LARGE: number = 2 ** 16;

const REASONS = {
  option: "the launch has the option `{ reals: 'f64' }`",
  meets: 'it meets an f64',
  constant: "it meets a constant beyond binary32's range",
  converted: 'it ends in an f64',
  data: 'the kernel has f64 data',
  large: 'it depends on the last digits of a value that may exceed 2^16',
  overflow: "it is made of a whole number that may exceed binary32's range",
  integer: 'it is made an integer',
} as const;

export interface Widths {
  readonly wide: ReadonlySet<Node>;
  /** The fractions that asked for binary64. The others in `wide` share a width with one of these. */
  readonly reasons: ReadonlyMap<ComputedNode, string>;
}

export function findWidths(inputs: RangeInputs, ranges: Ranges): Widths {
  const { graph, kinds, facts } = inputs;
  /** A fraction whose width is still open. Loads and casts have their own. */
  const isOpen = (node: Node): node is ComputedNode => kinds.carries(node) && kinds.isFractional(node);
  const isDouble = (node: Node): boolean => declaredType(node) === 'f64';
  const armsOf = (nodes: readonly Node[]): Set<Node> =>
    reachable(nodes, (node) => (isJoin(node) && isOpen(node) ? kinds.operandsOf(node) : []));
  const open = graph.nodes.filter(isOpen);
  const reasons = new Map<ComputedNode, string>();
  const ask = (nodes: readonly Node[], reason: keyof typeof REASONS): void => {
    for (const node of nodes) if (isOpen(node) && !reasons.has(node)) reasons.set(node, REASONS[reason]);
  };
  if (open.length > 0 && facts.asksForDoubles) ask(open, 'option');
  for (const node of graph.nodes) {
    const operands = kinds.operandsOf(node);
    if (isComparison(node) && operands.some(isDouble)) ask(operands, 'meets');
    else if (node.op === 'cast' && isDouble(node)) ask(operands, 'converted');
    else if (!isOpen(node)) continue;
    else if (operands.some(isDouble)) ask([node], 'meets');
    else if (operands.some((arg) => arg.op === 'constant' && facts.isBeyondBinary32(arg))) ask([node], 'constant');
  }

  const pure = open.filter((node) => kinds.of(node) === 'fraction');
  if (pure.length > 0 && hasDoubleData(inputs)) {
    const singles = graph.nodes.filter((node) => declaredType(node) === 'f32');
    const feeders = reachable<Node>(kinds.downstream(singles), (node) =>
      node.op === 'cast' || isOpen(node) ? kinds.operandsOf(node).filter(isOpen) : [],
    );
    ask(
      pure.filter((node) => !feeders.has(node)),
      'data',
    );
  }

  const large = findLarge(inputs, ranges, pure);
  ask(
    pure.filter((node) => cancels(node) && large.hasLargeOperand(node)),
    'large',
  );
  // A small quotient of large numbers has more digits than binary32, and its fractional part shows them.
  const hasLongQuotient = (node: Node): boolean =>
    [...armsOf([kinds.operandsOf(node)[0]!])].some(
      (arm) => isOpen(arm) && kinds.isQuotient(arm) && large.hasLargeOperand(arm),
    );
  ask(
    pure.filter((node) => takesFractionalPart(node) && hasLongQuotient(node)),
    'large',
  );
  const overflows = (node: ComputedNode): boolean =>
    graph.argsOf(node).some((arg, k) => kinds.of(arg) === 'whole' && magnitude(ranges.at(node, k)) > 2 * MAX_BINARY32);
  ask(pure.filter(overflows), 'overflow');

  const madeInteger = graph.nodes.filter(makesInteger).map((node) => graph.argsOf(node)[0]!);
  const arms = [...armsOf(madeInteger)];
  const asking = arms.filter(
    (arm) => isOpen(arm) && !isJoin(arm) && kinds.of(arm) === 'fraction' && !kinds.isQuotient(arm),
  );
  if (asking.length > 0) {
    const fromLarge = facts.emulatesDoubles ? kinds.downstream(pure.filter(large.hasLargeOperand)) : undefined;
    ask(
      asking.filter((node) => fromLarge?.has(node) ?? true),
      'integer',
    );
  }

  const wide = reachable<Node>(reasons.keys(), (node) => {
    const users = graph.usersOf(node);
    return [...kinds.operandsOf(node), ...users, ...users.filter(isComparison).flatMap(({ args }) => args)].filter(
      isOpen,
    );
  });
  return { wide, reasons };
}

/** A load counts only if its value is used, since a minifier may drop one that is not. */
function hasDoubleData({ graph }: RangeInputs): boolean {
  return graph.nodes.some(
    (node) => 'place' in node && node.place.element === 'f64' && (node.op !== 'load' || graph.usersOf(node).length > 0),
  );
}

/** The operations that can leave nothing of a large operand but its last digits. */
function cancels(node: Node): boolean {
  return node.op === 'math' ? ['sin', 'cos', 'tan'].includes(node.name) : ['add', 'sub', 'rem'].includes(node.op);
}

/** As in `q % 1` and `q - Math.floor(q)`. */
function takesFractionalPart({ op, args: [first, second] }: Node): boolean {
  return op === 'rem' || (op === 'sub' && isRounding(second!) && second!.args[0] === first);
}

function makesInteger(node: Node): boolean {
  return node.op === 'cast' ? isInteger(node.type) : node.op === 'clamp' || node.op === 'index' || isRounding(node);
}

/** A value is large if its range passes 2^16, and it is whole, a constant, or computed from a large value. */
function findLarge(
  { graph, kinds }: RangeInputs,
  ranges: Ranges,
  pure: readonly ComputedNode[],
): { hasLargeOperand(node: ComputedNode): boolean } {
  const large = new Set<Node>();
  const hasLargeOperand = (node: ComputedNode): boolean =>
    graph.argsOf(node).some((arg, k) => {
      const isSelector = node.op === 'pick' && k === 0;
      return !isSelector && (!kinds.isFractional(arg) || large.has(arg)) && magnitude(ranges.at(node, k)) > LARGE;
    });
  const pending = [...pure];
  for (const node of pending) {
    if (large.has(node) || magnitude(ranges.of(node)) <= LARGE || !hasLargeOperand(node)) continue;
    large.add(node);
    pending.push(...graph.usersOf(node).filter((user) => kinds.of(user) === 'fraction'));
  }
  return { hasLargeOperand };
}

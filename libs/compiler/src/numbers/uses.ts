// What flows backwards from a number's uses: rules 5 and 6 of docs/kernel-language.md, and whether wrapping is meant.
import { isInteger } from '@tessamp/ir';
import type { Node } from '../frontend/graph.js';
import { classOf } from './classes.js';
import { isComparison, isRounding, isSumOrProduct, meetingOperands, type Typing } from './typing.js';

/** `seeds`, and everything that `next` leads to from them. */
export function reachable(seeds: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const found = new Set(seeds);
  for (const node of found) for (const other of next(node)) found.add(other);
  return found;
}

function treeOperands(node: Node): readonly Node[] {
  return isSumOrProduct(node) || node.op === 'phi' ? node.args : [];
}

/** The arms of a conditional argument, or else the node alone. */
function armsOf(node: Node): Node[] {
  return node.op === 'phi' && node.armByArm ? node.args.flatMap(armsOf) : [node];
}

/** What a node turns into an integer. */
function madeInteger(node: Node): Node[] {
  const converts = node.op === 'cast' ? isInteger(node.type) : node.op === 'clamp';
  if (converts) return armsOf(node.args[0]!);
  return node.op === 'index' || isRounding(node) ? [node.args[0]!] : [];
}

/** Rule 5: integer trees that hold a product, and so are computed as reals where they are used as reals. */
export function findProducts(types: Typing): Set<Node> {
  const products = new Set<Node>();
  for (const node of types.nodes) {
    const inTree = isSumOrProduct(node) || (node.op === 'phi' && !node.isLoop);
    if (inTree && types.isInteger(node) && (node.op === 'mul' || node.args.some((arg) => products.has(arg)))) {
      products.add(node);
    }
  }
  return products;
}

/** Rule 5: integer variables that a loop multiplies, and that are used only as reals. */
export function findRealLoops(types: Typing): Node[] {
  const integerOperands = (node: Node): readonly Node[] => {
    const made = madeInteger(node).flatMap((arg) => (types.isQuotient(arg) && node.op !== 'round' ? arg.args : [arg]));
    if (made.length > 0 || treeOperands(node).length > 0 || node.op === 'cast') return made;
    const staysInteger = isComparison(node) ? node.args.every((arg) => types.isInteger(arg)) : types.isInteger(node);
    return staysInteger || meetingOperands(node).length === 0 ? node.args : [];
  };
  const inTree = (node: Node): readonly Node[] => (types.isInteger(node) ? treeOperands(node) : []);
  const usedAsIntegers = reachable(types.nodes.flatMap(integerOperands), inTree);
  return types.nodes.filter((phi) => {
    if (phi.op !== 'phi' || !phi.isLoop || !types.isInteger(phi) || usedAsIntegers.has(phi)) return false;
    const products = [...reachable([phi], inTree)].filter(({ op }) => op === 'mul');
    return reachable(products, inTree).has(phi);
  });
}

/** Reals that can only be whole numbers, such as `h * 31` against `2 ** 32`. */
function findWholeReals(types: Typing): (node: Node) => boolean {
  const fractional = new Set<Node>();
  const isWhole = (node: Node): boolean =>
    node.op === 'constant' ? classOf(node.value) !== 'real' : !fractional.has(node);
  for (let known = -1; known !== fractional.size;) {
    known = fractional.size;
    for (const node of types.nodes) {
      if (types.of(node) !== 'real' || isRounding(node)) continue;
      if (node.op === 'div' || node.op === 'sqrt' || node.op === 'math' || !node.args.every(isWhole))
        fractional.add(node);
    }
  }
  return isWhole;
}

/** Rule 6: the reals with no width that become `f64`. Those that flow into one another share a width. */
export function findWideReals(types: Typing): Set<Node> {
  const isReal = (node: Node): boolean => node.op !== 'constant' && types.of(node) === 'real';
  const isWhole = findWholeReals(types);
  const neighbours = new Map<Node, Node[]>();
  const connect = (from: Node, to: Node): void => {
    if (!neighbours.get(from)?.push(to)) neighbours.set(from, [to]);
  };
  const seeds: Node[] = [];
  for (const node of types.nodes) {
    const operands = meetingOperands(node);
    const meetsDouble = operands.some((arg) => types.of(arg) === 'f64');
    if (meetsDouble) seeds.push(...operands.flatMap(armsOf));
    if (node.op === 'cast' && node.type === 'f64') seeds.push(...armsOf(node.args[0]!));
    seeds.push(...madeInteger(node).filter((arg) => node.op === 'round' || !types.isQuotient(arg)));
    if (node.op === 'rem' && node.args.every(isWhole)) seeds.push(node);
    if (!isReal(node) && !isComparison(node)) continue;
    for (const operand of operands.filter(isReal)) {
      connect(node, operand);
      connect(operand, node);
    }
  }
  return reachable(seeds.filter(isReal), (node) => neighbours.get(node) ?? []);
}

/** Integer arithmetic that a bit operator, `Math.imul` or a cast shows to be meant to wrap. */
export function findMeantWrapping(types: Typing): Set<Node> {
  const isImul = (node: Node): boolean => node.op === 'primitive' && node.name === 'mul';
  const seeds = types.nodes.flatMap((node) => {
    if (node.op === 'cast' && node.meant && isInteger(node.type)) return node.args;
    return isSumOrProduct(node) && node.args.some(isImul) ? [node] : [];
  });
  return reachable(seeds, treeOperands);
}

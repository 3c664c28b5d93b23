// Comparisons, which go by the values whatever the two types are.
import type { Builder, Value } from '@tessamp/ir';
import { type ComparisonOp, type ComputedNode, type ConstantNode, isJoin } from '../frontend/graph.js';
import { arithmeticRange, fits32, magnitude, NOT_FINITE } from '../numbers/intervals.js';
import type { Use } from '../numbers/numbers.js';
import { LARGE } from '../numbers/widths.js';
import type { Emitter } from './emitter.js';
import { compareIntegers, type Integer } from './integers.js';
import { comparePairs, usesPair } from './pairs.js';
import {
  hostComparison,
  integerThresholds,
  MIRRORED,
  type Relation,
  type Rising,
  singleThreshold,
} from './thresholds.js';
import { asInteger, smallWhole } from './wholes.js';

/** A constant, or its negation if `sign` is -1. */
interface Bound {
  readonly node: ConstantNode;
  readonly sign: number;
}

export function compare(l: Emitter, op: ComparisonOp, x: Use, y: Use): Value {
  if (y.node.op === 'constant') return withConstant(l, op, x, { node: y.node, sign: 1 });
  if (x.node.op === 'constant') return withConstant(l, MIRRORED[op], y, { node: x.node, sign: 1 });
  const { numbers } = l;
  if (numbers.isWhole(y.node)) return withWhole(l, op, x, y);
  if (numbers.isWhole(x.node)) return withWhole(l, MIRRORED[op], y, x);
  // Binary32 would take two quotients of large numbers for equal, where their order is what the kernel asks.
  if ([x, y].every(({ node }) => numbers.kinds.isQuotient(node)) && [x, y].some((side) => hasLargeOperand(l, side))) {
    return l.b.op(op, l.exact(x), l.exact(y));
  }
  const type = [x, y].some(({ node }) => numbers.widthOf(node) === 'f64') ? 'f64' : 'f32';
  if (type === 'f32' && (choosesConstant(l, x) || choosesConstant(l, y))) {
    const [relation, value, choice] = choosesConstant(l, y) ? [op, x, y] : [MIRRORED[op], y, x];
    // Where the other side rounds a constant too, both are left rounded, so that equal ones stay equal.
    if (!numbers.roundsAnArm(value.node)) {
      const moved = (arm: Use): Value => l.hosted('f32', singleThreshold(relation, 1), arm.node as ConstantNode);
      const threshold = l.joined(choice.node as ComputedNode, `threshold ${relation}`, 'f32', moved);
      return relateValues(l.b, relation, l.float(value, type), threshold);
    }
  }
  return l.b.op(op, l.float(x, type), l.float(y, type));
}

function hasLargeOperand({ numbers }: Emitter, { node }: Use): boolean {
  return numbers
    .usesOf(node as ComputedNode)
    .some((use) => use.node.op !== 'constant' && magnitude(numbers.rangeOf(use)) > LARGE);
}

/** Whether a fraction is one of several constants, as an element of a captured list is. */
function choosesConstant({ numbers }: Emitter, { node }: Use): boolean {
  return (
    isJoin(node) && numbers.roundsAnArm(node) && numbers.kinds.operandsOf(node).every(({ op }) => op === 'constant')
  );
}

/** Applies a comparison of the IR's, which has no `gt` or `ge`. */
function relate<T>(relation: Relation, x: T, y: T, by: (op: ComparisonOp, x: T, y: T) => Value): Value {
  return relation === 'gt' || relation === 'ge' ? by(relation === 'gt' ? 'lt' : 'le', y, x) : by(relation, x, y);
}

function relateValues(b: Builder, relation: Relation, x: Value, y: Value): Value {
  return relate(relation, x, y, (...args) => b.op(...args));
}

function relateIntegers(b: Builder, relation: Relation, x: Integer, y: Integer): Value {
  return relate(relation, x, y, (...args) => compareIntegers(b, ...args));
}

/** Makes `eq` and `ne` of two inequalities. */
function byOrder(b: Builder, relation: Relation, test: (inequality: Relation) => Value): Value {
  if (relation !== 'eq' && relation !== 'ne') return test(relation);
  const equal = b.op('and', test('le'), test('ge'));
  return relation === 'eq' ? equal : b.op('not', equal);
}

function withWhole(l: Emitter, relation: Relation, x: Use, whole: Use): Value {
  const { b, numbers } = l;
  const inFloat = (type: 'f32' | 'f64'): Value =>
    relateValues(b, relation, type === 'f64' ? l.exact(x) : l.float(x, type), l.float(whole, type));
  const isSmall = numbers.isSmall(whole);
  if (numbers.isWhole(x.node)) {
    if (isSmall && numbers.isSmall(x)) return relateIntegers(b, relation, smallWhole(l, x), smallWhole(l, whole));
    if (numbers.isSingle(x) && numbers.isSingle(whole)) return inFloat('f32');
    if (usesPair(l, x) && usesPair(l, whole)) return relate(relation, x, whole, (...args) => comparePairs(l, ...args));
    if (!numbers.isSingle(x))
      return numbers.isSmall(x) && numbers.isSingle(whole)
        ? withWhole(l, MIRRORED[relation], whole, x)
        : inFloat('f64');
  } else if (numbers.hasExactForm(x.node)) {
    return (isSmall && l.avoidsDoubles && byRounding(l, relation, x, smallWhole(l, whole))) || inFloat('f64');
  } else if (numbers.widthOf(x.node) === 'f64' || numbers.isSingle(whole)) {
    return inFloat(numbers.widthOf(x.node));
  }
  if (!isSmall || !l.avoidsDoubles) return inFloat('f64');
  // Both parts of the integer fit binary32, and the difference is exact wherever it decides the answer.
  const { value } = smallWhole(l, whole);
  const low = b.op('rem', value, 256);
  const rest = b.op('sub', l.float(x, 'f32'), b.convert(b.op('sub', value, low), 'f32'));
  return relateValues(b, relation, rest, b.convert(low, 'f32'));
}

/** A quotient is below an integer just if its floor is, and above one just if its ceiling is. */
function byRounding(l: Emitter, relation: Relation, x: Use, whole: Integer): Value | undefined {
  const ranges = {
    floor: arithmeticRange('floor', l.numbers.rangeOf(x)),
    ceil: arithmeticRange('ceil', l.numbers.rangeOf(x)),
  };
  if (!fits32(ranges.floor) || !fits32(ranges.ceil)) return undefined;
  return byOrder(l.b, relation, (inequality) => {
    const mode = inequality === 'lt' || inequality === 'ge' ? 'floor' : 'ceil';
    return relateIntegers(l.b, inequality, asInteger(l, l.integer(x, mode), ranges[mode]), whole);
  });
}

function withConstant(l: Emitter, relation: Relation, x: Use, bound: Bound): Value {
  const { b, numbers } = l;
  const { node } = x;
  const { sign } = bound;
  const c: Use = { node: bound.node };
  if (node.op === 'constant') {
    return l.hosted('bool', hostComparison(relation, sign), node, bound.node);
  }
  const inSingle = (): Value =>
    relateValues(b, relation, l.float(x, 'f32'), l.hosted('f32', singleThreshold(relation, sign), bound.node));
  const inDouble = (): Value => {
    const threshold = l.constant('f64', bound.node);
    return relateValues(b, relation, l.exact(x), sign < 0 ? b.op('neg', threshold) : threshold);
  };
  const isSmall = (): boolean => sign > 0 && numbers.isSmall(c);
  if (numbers.isWhole(node)) {
    if (numbers.isSmall(x))
      return isSmall() ? withWhole(l, relation, x, c) : inIntegers(l, relation, smallWhole(l, x), [bound.node], sign);
    if (numbers.isSingle(x)) return inSingle();
    return sign > 0 && numbers.isWhole(bound.node) ? withWhole(l, relation, x, c) : inDouble();
  }
  if (numbers.kinds.isQuotient(node)) {
    const rising = risingFunction(l, node);
    if (rising)
      return inIntegers(l, relation, smallWhole(l, rising.of), [bound.node, ...rising.parameters], sign, rising.f);
    return isSmall() ? withWhole(l, relation, x, c) : inDouble();
  }
  if (numbers.roundsAnArm(node)) return armByArm(l, relation, node, bound);
  return numbers.widthOf(node) === 'f32' ? inSingle() : inDouble();
}

/** Compares `f(x)`, or `x` itself, with a constant, by the integers that the host finds to pass. */
function inIntegers(
  l: Emitter,
  relation: Relation,
  { value }: Integer,
  constants: ConstantNode[],
  sign: number,
  f?: Rising,
): Value {
  const { b } = l;
  const type = value.type as 'i32' | 'u32';
  const { first, last, any } = integerThresholds(relation, type, sign, f);
  let passes = l.hosted('bool', any, ...constants);
  if (relation[0] !== 'l' || (f && f.least > -Infinity))
    passes = b.op('and', passes, b.op('le', l.hosted(type, first, ...constants), value));
  if (relation[0] !== 'g') passes = b.op('and', passes, b.op('le', value, l.hosted(type, last, ...constants)));
  return relation === 'ne' ? b.op('not', passes) : passes;
}

/** A quotient, a root or a logarithm as a function of one small whole number. The host's search costs a microsecond. */
function risingFunction(
  l: Emitter,
  node: ComputedNode,
): { f: Rising; of: Use; parameters: ConstantNode[] } | undefined {
  const { numbers } = l;
  const [of, divisor] = numbers.usesOf(node) as [Use, Use?];
  if (!numbers.isSmall(of) || of.node.op === 'constant' || !l.avoidsDoubles) return undefined;
  if (node.op === 'sqrt') return { f: { name: 'sqrt', least: 0, apply: Math.sqrt }, of, parameters: [] };
  if (node.op === 'math' && ['log', 'log2', 'log10'].includes(node.name)) {
    return { f: { name: node.name, least: 0, apply: Math[node.name as 'log'] }, of, parameters: [] };
  }
  if (node.op !== 'div' || divisor?.node.op !== 'constant') return undefined;
  const { min, may } = numbers.rangeOf(divisor);
  return min > 0 && !(may & NOT_FINITE)
    ? { f: { name: 'div', least: -Infinity, apply: quotient }, of, parameters: [divisor.node] }
    : undefined;
}

function quotient(x: number, y: number): number {
  return x / y;
}

/** Compares each value that a binary32 selection may have taken, as it was before it was rounded. */
function armByArm(l: Emitter, relation: Relation, node: ComputedNode, bound: Bound): Value {
  const { b } = l;
  const { slot, value } = bound.node;
  const key = `${relation} ${bound.sign} ${slot === undefined ? value : `@${slot}`}`;
  if (isJoin(node)) return l.joined(node, key, 'bool', (arm) => withConstant(l, relation, arm, bound));
  const [x, y] = l.numbers.usesOf(node) as [Use, Use];
  const negated = (test: Relation): Value => withConstant(l, MIRRORED[test], x, { ...bound, sign: -bound.sign });
  return l.form(node, key, 'bool', () =>
    byOrder(b, relation, (inequality) => {
      if (node.op === 'neg') return negated(inequality);
      const tests = [
        withConstant(l, inequality, x, bound),
        node.op === 'abs' ? negated(inequality) : withConstant(l, inequality, y, bound),
      ];
      if ((node.op === 'min') !== (inequality[0] === 'l')) return b.op('and', ...tests);
      const own = l.own(node);
      return b.op('and', b.op('or', ...tests), b.op('eq', own, own));
    }),
  );
}

// Finds the work-items whose result the number rules do not take from JavaScript, by running an instrumented copy of
// the program. That copy never supplies an expected value.
import { type AnyNode, parseExpressionAt } from 'acorn';
import type { Program } from '../generate/program.js';
import { type Observer, type PlainView, runPlain, wraps } from './plain.js';

export interface Discard {
  readonly launch: number;
  readonly slot: number;
  readonly workItem: number;
  /**
   * `low bits` is the rules' one departure: a `+ - *` tree was rounded, and its low bits are then used. `power` is a
   * power above the square that binary64 cannot hold, which ECMAScript lets each engine round in its own way.
   */
  readonly reason: 'low bits' | 'power';
}

/** A result of `+ - *` that was rounded, or has such an operand. It passes through variables, joins and calls. */
class Rounded {
  readonly #value: number;

  constructor(value: number) {
    this.#value = value;
  }

  [Symbol.toPrimitive](): number {
    return this.#value;
  }
}

type Value = number | Rounded;
type Operator = <T extends number | bigint>(a: T, b: T) => T;

function watched(operator: (a: number, b: number) => number): (a: Value, b: Value) => Value {
  const exact = operator as Operator;
  const isSpecial = (value: Value): boolean => typeof value === 'number' && !Number.isFinite(value);
  return (a, b) => {
    const result = operator(+a, +b);
    if (isSpecial(a) || isSpecial(b)) return result;
    if (a instanceof Rounded || b instanceof Rounded) return new Rounded(result);
    if (Math.abs(result) < 2 ** 53) return result;
    return Number.isFinite(result) && BigInt(result) === exact(BigInt(a), BigInt(b)) ? result : new Rounded(result);
  };
}

const ARITHMETIC: Readonly<Record<string, string>> = { '+': 'add', '-': 'subtract', '*': 'multiply', '**': 'power' };
const BIT_OPERATORS = new Set(['&', '|', '^', '<<', '>>', '>>>']);

function operation(operator: string, left: string, right: string): string {
  if (ARITHMETIC[operator]) return `watch.${ARITHMETIC[operator]}(${left}, ${right})`;
  if (BIT_OPERATORS.has(operator)) return `(watch.low(${left}) ${operator} watch.low(${right}))`;
  return `(+(${left}) ${operator} +(${right}))`;
}

/** The target may be evaluated twice, which is safe since no expression in these programs has a side effect. */
function instrument(source: string): string {
  const assign = (target: AnyNode, value: string): string =>
    target.type === 'MemberExpression' && target.computed
      ? `(${text(target)} = watch.stored(${text(target.object)}, ${value}))`
      : `(${text(target)} = ${value})`;
  const copy = (node: AnyNode, write: (child: AnyNode, key: string) => string): string => {
    const children: [AnyNode, string][] = [];
    for (const [key, value] of Object.entries(node)) {
      if (typeof value !== 'object' || value === null) continue;
      for (const child of Array.isArray(value) ? value : [value]) children.push([child as AnyNode, key]);
    }
    let [result, at] = ['', node.start];
    for (const [child, key] of children.sort(([a], [b]) => a.start - b.start)) {
      // A shorthand property has one name as both its key and its value.
      if (child.start >= at) result += source.slice(at, child.start) + write(child, key);
      at = child.end;
    }
    return result + source.slice(at, node.end);
  };
  const text = (node: AnyNode): string => {
    switch (node.type) {
      case 'Identifier':
      case 'Literal':
        return source.slice(node.start, node.end);
      case 'BinaryExpression':
        return operation(node.operator, text(node.left), text(node.right));
      case 'LogicalExpression':
        return `watch.${node.operator === '&&' ? 'and' : 'or'}(${text(node.left)}, () => ${text(node.right)})`;
      case 'UnaryExpression':
        if (node.operator === '~') return `(~watch.low(${text(node.argument)}))`;
        if (node.operator === '!') return `(!+(${text(node.argument)}))`;
        return `watch.multiply(${node.operator}1, ${text(node.argument)})`;
      case 'UpdateExpression':
        // The generator never uses the value of a postfix update.
        return assign(node.argument, operation(node.operator[0]!, text(node.argument), '1'));
      case 'AssignmentExpression':
        if (node.operator === '=') return assign(node.left, text(node.right));
        return assign(node.left, operation(node.operator.slice(0, -1), text(node.left), text(node.right)));
      case 'CallExpression': {
        const callee = text(node.callee);
        const wrapper = callee === 'Math.imul' ? 'watch.low' : callee.startsWith('Number.') ? '+' : '';
        return copy(node, (child, key) => (key === 'callee' ? callee : `${wrapper}(${text(child)})`));
      }
      case 'LabeledStatement':
        return `watch.enter(${node.label.name.replace('program', '')}); ${node.label.name}: ${text(node.body)}`;
      default:
        return copy(node, (child, key) =>
          key === 'test' || key === 'discriminant' ? `+(${text(child)})` : text(child),
        );
    }
  };
  return text(parseExpressionAt(source, 0, { ecmaVersion: 'latest' }));
}

/** Also gives the copy's results, which must be the program's own. */
export function findDiscards(program: Program): { discards: Discard[]; views: PlainView[][] } {
  const discards = new Map<string, Discard>();
  const slots: number[] = [];
  let [launch, workItem] = [0, 0];
  const discard = (reason: Discard['reason']): void => {
    const slot = slots[workItem]!;
    discards.set(`${launch} ${slot} ${workItem}`, { launch, slot, workItem, reason });
  };
  const low = (value: Value): number => (value instanceof Rounded && discard('low bits'), +value);
  const watch = {
    low,
    add: watched((a, b) => a + b),
    subtract: watched((a, b) => a - b),
    multiply: watched((a, b) => a * b),
    power(a: Value, b: Value): number {
      const result = (+a) ** +b;
      if (+b > 2 && Number.isFinite(result) && BigInt(result) !== BigInt(+a) ** BigInt(+b)) discard('power');
      return result;
    },
    and: (a: Value, b: () => Value): Value => (+a ? b() : a),
    or: (a: Value, b: () => Value): Value => (+a ? a : b()),
    stored: (array: unknown, value: Value): Value => (wraps(array) ? low(value) : value),
    enter: (slot: number): void => void (slots[workItem] = slot),
  };
  const observer: Observer = { watch, low, resume: (...now) => void ([launch, workItem] = now) };
  const views = runPlain({ ...program, source: instrument(program.source) }, observer);
  return { discards: [...discards.values()], views };
}

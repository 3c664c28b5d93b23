// The types that flow forwards from constants, elements and casts: rules 1 to 4 of docs/kernel-language.md.
import { isInteger, type ScalarType, valueType } from '@tessamp/ir';
import { type ConstantNode, isStatic, type Node } from '../frontend/graph.js';
import { classOf } from './classes.js';

/** `real` is a real with no width yet. */
export type FlowType = ScalarType | 'real';

export type ComputedNode = Exclude<Node, ConstantNode>;

const NARROW_TO_WIDE: readonly FlowType[] = ['i32', 'u32', 'real', 'f32', 'f64'];

export function widest(types: readonly FlowType[]): FlowType {
  return NARROW_TO_WIDE[types.reduce((rank, type) => Math.max(rank, NARROW_TO_WIDE.indexOf(type)), 0)]!;
}

export function isRounding({ op }: Node): boolean {
  return op === 'floor' || op === 'ceil' || op === 'trunc' || op === 'round';
}

export function isComparison({ op }: Node): boolean {
  return op === 'lt' || op === 'le' || op === 'eq' || op === 'ne';
}

/** The operators of rule 5's trees. */
export function isSumOrProduct({ op }: Node): boolean {
  return op === 'add' || op === 'sub' || op === 'mul' || op === 'neg';
}

export function isNaturalConstant(node: Node): boolean {
  return node.op === 'constant' && classOf(node.value) === 'natural';
}

/** The operands that meet in a node, and so share its type. */
export function meetingOperands(node: Node): readonly Node[] {
  if (node.op === 'pick') return node.args.slice(1);
  const converts = [
    'cast',
    'clamp',
    'index',
    'primitive',
    'truthy',
    'load',
    'store',
    'atomic',
    'call',
    'result',
    'report',
  ];
  return converts.includes(node.op) ? [] : node.args;
}

export class Typing {
  readonly #types = new Map<Node, FlowType>();
  readonly #realLoops = new Set<Node>();
  /** Operands before their users. */
  readonly nodes: readonly ComputedNode[];

  constructor(nodes: readonly ComputedNode[]) {
    this.nodes = nodes;
    this.#settle();
  }

  of(node: Node): FlowType {
    if (node.op !== 'constant') return this.#types.get(node) ?? 'i32';
    const kind = classOf(node.value);
    return kind === 'large' ? 'u32' : kind === 'huge' || kind === 'real' ? 'real' : 'i32';
  }

  isInteger(node: Node): boolean {
    const type = this.of(node);
    return type !== 'real' && isInteger(type);
  }

  /** A division of two integers, which is exact once it is made an integer. */
  isQuotient(node: Node): boolean {
    return node.op === 'div' && node.args.every((arg) => this.isInteger(arg));
  }

  /** The type of `a % b`, and of the exact `a / b`, for two integers. */
  dividendType([a, b]: readonly Node[]): FlowType {
    return this.of(isNaturalConstant(a!) ? b! : a!);
  }

  /** Makes these loop variables reals, and with them whatever they flow into. */
  makeReal(phis: readonly Node[]): void {
    for (const phi of phis) this.#realLoops.add(phi);
    this.#settle();
  }

  /** Types only widen, so this ends after about one sweep for each level of loops. */
  #settle(): void {
    for (let changed = true; changed;) {
      changed = false;
      for (const node of this.nodes) {
        const type = this.#derive(node);
        changed ||= node.op === 'phi' && type !== this.#types.get(node);
        this.#types.set(node, type);
      }
    }
  }

  #derive(node: ComputedNode): FlowType {
    if ('type' in node) return node.type;
    if ('place' in node) return valueType(node.place.element);
    if (node.op === 'input') return node.temp.type;
    if (node.op === 'truthy' || isComparison(node) || (node.op === 'phi' && node.isBoolean)) return 'bool';
    const { args } = node;
    const met = widest(meetingOperands(node).map((arg) => this.of(arg)));
    const real = widest([met, 'real']);
    const areIntegers = met === 'i32' || met === 'u32';
    switch (node.op) {
      case 'div':
      case 'pow':
      case 'sqrt':
      case 'math':
        return real;
      case 'floor':
      case 'ceil':
      case 'trunc':
        return this.isQuotient(args[0]!) ? this.dividendType(args[0]!.args) : met;
      case 'rem':
        return areIntegers ? this.dividendType(args) : met;
      case 'neg':
      case 'sign':
        return areIntegers ? 'i32' : met;
      case 'min':
        // The lesser of an `i32` and a `u32` always fits `i32`.
        return areIntegers && args.some((arg) => this.of(arg) === 'i32' && !isNaturalConstant(arg)) ? 'i32' : met;
      case 'phi': {
        const keepsMinusZero = !node.isLoop && args.some((arg) => isStatic(arg) && Object.is(arg.value, -0));
        return keepsMinusZero || this.#realLoops.has(node) ? real : met;
      }
      default:
        return met;
    }
  }
}

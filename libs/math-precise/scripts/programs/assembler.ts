// Turns a formula over balls, written as ordinary calls, into a program for the machines in src/accurate.
import { CONSTANT, OP } from '../../src/accurate/instructions.js';
import { expansion } from '../fit.js';
import { abs, fixed, type Fixed, toNumber } from '../fixed.js';

interface Instruction {
  readonly op: number;
  d?: Ball;
  readonly a?: Ball | undefined;
  readonly b?: Ball | undefined;
  operand: number;
}

export type Operand = Ball | number;

/** Emits a jump that is taken if the condition holds. */
export type Condition = () => Instruction;

/** An instruction has four bits for each. */
const REGISTERS = 16;

/** The program that `assemble` is building. */
let code: Instruction[] = [];
let numbers: number[] = [];

function emit(op: number, a?: Operand, b?: Operand, operand: number = 0): Instruction {
  // An operand that is left out is register 0, which holds zero.
  const [left, right] = [a, b].map((value) => (value ? ball(value) : undefined));
  code.push({ op, a: left, b: right, operand });
  return code.at(-1)!;
}

function compute(op: number, a?: Operand, b?: Operand, operand?: number): Ball {
  return (emit(op, a, b, operand).d = new Ball());
}

/** Whether the last instruction writes the value, and no other does. */
const isLastResult = (value: Ball): boolean => code.findIndex(({ d }) => d === value) === code.length - 1;

/** A value of the program. The operations are those of `OP`. */
export class Ball {
  plus = (other: Operand): Ball => compute(OP.add, this, other);
  minus = (other: Operand): Ball => compute(OP.subtract, this, other);
  negated = (): Ball => compute(OP.subtract, 0, this);
  times = (other: Operand): Ball => compute(OP.multiply, this, other);
  overWhole = (divisor: Operand): Ball => compute(OP.divide, this, divisor);
  widenedBy = (error: Operand): Ball => compute(OP.widen, this, error);
  nearWhole = (): Ball => compute(OP.round, this);
  nearInverse = (): Ball => compute(OP.inverse, this);
  nearOctave = (): Ball => compute(OP.octave, this);
  twoTo = (): Ball => compute(OP.twoTo, this);
  copy = (): Ball => this.plus(0);

  /** Assigns the result of the operation just before, which must not be used under its own name. */
  set(value: Ball): void {
    if (!isLastResult(value)) throw new Error('Expected the result of the last operation. Assign a `copy()`.');
    code.at(-1)!.d = this;
  }
}

function addressOf(values: readonly number[]): number {
  const known = numbers.findIndex((_, start) => values.every((value, k) => numbers[start + k] === value));
  return known >= 0 ? known : numbers.push(...values) - values.length;
}

export const ball = (value: Operand): Ball => (typeof value === 'number' ? numberAt([value], 0) : value);
export const numberAt = (list: readonly number[], index: Operand): Ball =>
  compute(OP.number, index, undefined, addressOf(list));

/** A real number as the machines read it, to within `tolerance`. */
export function constantOf(value: Fixed, tolerance: number = Math.abs(toNumber(value)) * 2 ** -305): number[] {
  const place = Math.floor(Math.log2(Math.abs(toNumber(value))) / 24);
  let rest = value;
  const digits = Array.from({ length: CONSTANT.end - CONSTANT.digits }, (_, k) => {
    const unit = 2 ** (24 * (place - k));
    const digit = abs(rest) > fixed(tolerance) ? Math.round(toNumber(rest) / unit) : 0;
    rest -= BigInt(digit) * fixed(unit);
    return digit + 0;
  });
  const radius = Number((2 * toNumber(abs(rest)) + 2 ** -380).toPrecision(1));
  return [...expansion(value - rest, 2), radius, place, ...digits];
}

export const constantAt = (list: readonly number[], offset: Operand): Ball =>
  compute(OP.constant, offset, undefined, addressOf(list));
export const constant = (value: Fixed): Ball => constantAt(constantOf(value), 0);

const argument = (position: number): Ball => compute(OP.argument, undefined, undefined, position);
export const x = (): Ball => argument(0);
export const y = (): Ball => argument(1);
export const tie = (): Ball => argument(2).plus(argument(3)).times(argument(4).twoTo());
/** The size at which a series that starts with 1 may stop. */
export const tolerance = (): Ball => argument(5);

export function above(a: Operand, b: Operand): Condition {
  return () => emit(OP.jumpIfAbove, a, b);
}

export function larger(a: Operand, b: Operand): Condition {
  return () => emit(OP.jumpIfLarger, a, b);
}

export function branch(condition: Condition, then: () => void, otherwise: () => void = () => {}): void {
  const toThen = condition();
  otherwise();
  const toEnd = above(1, 0)();
  toThen.operand = code.length;
  then();
  toEnd.operand = code.length;
}

export function choose(condition: Condition, then: () => Operand, otherwise: () => Operand): Ball {
  const result = new Ball();
  const assign = (arm: () => Operand) => () => {
    const start = code.length;
    const value = ball(arm());
    result.set(code.length > start && isLastResult(value) ? value : value.copy());
  };
  branch(condition, assign(then), assign(otherwise));
  return result;
}

/** Runs `body` once, and again while the condition that it returns holds. */
export function repeat(body: () => Condition): void {
  const start = code.length;
  body()().operand = start;
}

/** Linear scan. A value that enters a loop lives to the end of the loop. */
function allocateRegisters(): Map<Ball, number> {
  const lives = new Map<Ball, { from: number; to: number }>();
  code.forEach(({ op, d, a, b, operand }, at) => {
    for (const value of [a, b, d]) if (value) lives.set(value, { from: lives.get(value)?.from ?? at, to: at });
    if (op !== OP.jumpIfAbove && op !== OP.jumpIfLarger) return;
    for (const life of lives.values()) if (life.from < operand && life.to >= operand) life.to = at;
  });
  const freeFrom = Array.from({ length: REGISTERS }, (_, register) => (register === 0 ? Infinity : 0));
  return new Map(
    [...lives].map(([value, { from, to }]) => {
      const register = freeFrom.findIndex((at) => at <= from);
      if (register < 0) throw new Error(`The formula needs more than ${REGISTERS} registers.`);
      freeFrom[register] = to;
      return [value, register];
    }),
  );
}

export function assemble(residual: () => Ball): { code: number[]; numbers: number[]; registers: number } {
  [code, numbers] = [[], []];
  emit(OP.end, residual());
  const registers = allocateRegisters();
  const field = (value: Ball | undefined): number => (value ? registers.get(value)! : 0);
  const words = code.map(
    ({ op, d, a, b, operand }) => op | (field(d) << 4) | (field(a) << 8) | (field(b) << 12) | (operand << 16),
  );
  return { code: words, numbers, registers: Math.max(...registers.values()) + 1 };
}

// The form in which a kernel runs here: a flat list of steps over numbered registers.
import { evaluator } from '@tessamp/ir';
import type { Buffer, Call, Kernel, MemoryInstruction, Operation } from '@tessamp/ir';
import type { ReadBuiltin, Report, Synchronization } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';

export type Evaluate = ReturnType<typeof evaluator>;

// What a step does. `a`, `b`, `c` and `result` are registers, unless a comment says otherwise.
export const MOVE = 0;
export const EVALUATE = 1;
/** Follows an audited operation. `a` is an index into `audits`. */
export const AUDIT = 2;
/** `a` is an index into `sites`. */
export const ACCESS = 3;
/** Goes to step `a`. */
export const JUMP = 4;
/** Goes to step `a` if `b` is false. */
export const JUMP_UNLESS = 5;
/** Goes to step `a`, and leaves the way back in `result`. No function recurses, so each has its own registers. */
export const CALL = 6;
export const RETURN = 7;
/** `a` is an index into `synchronizations`. */
export const BARRIER = 8;
export const FENCE = 9;
/** `a` is an index into `reports`. */
export const REPORT = 10;
export const END = 11;

/**
 * The commonest operations have steps of their own, since calling an evaluator costs several times what they do.
 * Each is one JavaScript operator. A key without a type holds for every type.
 */
export const SHORTCUTS = {
  'add f64': 12,
  'sub f64': 13,
  'mul f64': 14,
  'add f32': 15,
  'sub f32': 16,
  'mul f32': 17,
  'add i32': 18,
  eq: 19,
  lt: 20,
  le: 21,
  select: 22,
} as const;

export interface Step {
  readonly code: number;
  readonly result: number;
  a: number;
  readonly b: number;
  readonly c: number;
  readonly evaluate: Evaluate | undefined;
}

/** What decides whether two accesses can race. */
export type AccessKind = 'load' | 'store' | 'atomicLoad' | 'atomicUpdate';

/** A load, store or atomic, with its operands as registers. */
export interface Site {
  readonly instruction: MemoryInstruction;
  readonly kind: AccessKind;
  /** An index into `buffers`. */
  readonly buffer: number;
  readonly element: ElementType;
  readonly size: number;
  readonly offset: number;
  readonly indices: readonly number[];
  readonly lengths: readonly number[];
  readonly strides: readonly number[];
  readonly args: readonly number[];
  readonly result: number;
  /** The second result of an atomic on a 64-bit integer, whose `size` is two elements. */
  readonly high: number | undefined;
  /** How an arithmetic atomic combines the element with its operand. */
  readonly combine: Evaluate | undefined;
  /** Whether anything depends on what the element held. */
  reads: boolean;
}

export interface BufferUse {
  readonly buffer: Buffer;
  /** The smallest element accessed, in bytes. */
  grain: number;
  /** The highest rank of any access. */
  rank: number;
  /** A race needs a plain store, or a plain load and an atomic update. */
  readonly accesses: Set<AccessKind>;
}

/** An instruction that is rarely looked at, and the registers of its operands. */
export interface Bound<I> {
  readonly instruction: I;
  readonly args: readonly number[];
}

/** From one step to another. `to` is an object, since a loop's end is known only later. */
export interface Span {
  from: number;
  to: { at: number };
}

export interface Program {
  readonly kernel: Kernel;
  readonly steps: Step[];
  /** The registers' first values. The parameters come first, then the built-ins. */
  readonly registers: number[];
  /** The registers that a work-item may have to keep while it waits at a barrier, and between which steps. */
  readonly preserved: Map<number, Span>;
  readonly sites: Site[];
  readonly buffers: BufferUse[];
  readonly audits: Bound<Operation | Call>[];
  readonly reports: Bound<Report>[];
  readonly synchronizations: Synchronization[];
}

export const BUILTINS: readonly ReadBuiltin['name'][] = ['global', 'local', 'tile', 'domain'];

/** The register of a built-in's first dimension. The others follow it. */
export function builtinRegister(kernel: Kernel, name: ReadBuiltin['name']): number {
  return kernel.parameters.length + BUILTINS.indexOf(name) * kernel.rank;
}

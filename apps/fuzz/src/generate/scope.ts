// What the code being written may use at one point, and what each profile of kernel may contain.
import type { ElementType } from 'tessamp';
import type { Dice } from '../dice.js';

/**
 * An expression of the first five types has the same value in a kernel and in JavaScript. An `any` mixes numbers
 * freely, so only the compiler knows its type.
 */
export type Type = 'i32' | 'u32' | 'f32' | 'f64' | 'bool' | 'any';

export interface Traits {
  readonly doubles: boolean;
  /** Calls of `fastMath` and `preciseMath`. */
  readonly library: boolean;
  /** Each `f32` that is used again is a multiple of 1/4 from -256 to 256, so no device has anything to round. */
  readonly dyadic: boolean;
  /** It has the type `any`. */
  readonly loose: boolean;
}

export type Profile = 'exact' | 'loose' | 'single' | 'gpu';

export const PROFILES: Readonly<Record<Profile, Traits>> = {
  exact: { doubles: true, library: true, dyadic: false, loose: false },
  loose: { doubles: true, library: true, dyadic: false, loose: true },
  single: { doubles: false, library: false, dyadic: false, loose: false },
  gpu: { doubles: true, library: false, dyadic: true, loose: false },
};

export interface Variable {
  /** An identifier, or a path such as `o1.x`. */
  readonly name: string;
  readonly type: Type;
  readonly mutable?: boolean;
  /** An `i32` so far from the limits that sums and small multiples of it fit 32 bits. */
  readonly small?: boolean;
  /** The same throughout a tile. */
  readonly uniform?: boolean;
}

export interface Dimension {
  readonly length: string;
  /** The least that `length` is in any launch. */
  readonly least: number;
  /** A coordinate that is in range here, even with `slack` added. */
  readonly coordinate?: string;
  readonly slack?: number;
}

export interface Memory {
  readonly name: string;
  readonly element: ElementType;
  /** One with a coordinate belongs, in an output, to that work-item alone. */
  readonly dimensions: readonly Dimension[];
  /** A typed array or a tuple. */
  readonly subscripted?: boolean;
  /** Another view of the same element type and extent. */
  readonly twin?: string;
  /** A condition around a barrier may read it. */
  readonly uniform?: boolean;
}

/** Memory that work-items share through one family of atomic operations, whose order does not matter. */
export interface Bins extends Memory {
  readonly family: 'Add' | 'Min' | 'Max' | 'And' | 'Or' | 'Xor';
}

export interface Callee {
  readonly name: string;
  readonly parameters: readonly Type[];
  readonly result: Type;
}

/** What the generator cannot rule out, and the words of the `CompileError` for each. */
export const REFUSALS: Readonly<Record<'aliasing' | 'a constant index' | 'contended memory', RegExp>> = {
  aliasing: /aliasing cannot be resolved/,
  // A view that has atomics is never taken to be uniform, even where only this tile updates it.
  'contended memory': /barrier is in divergent code/,
  // A minifier can fold an index that strays from a tuple, and the fault is then found before the launch.
  'a constant index': /Expected a number, got (undefined|.*depending on the path)/,
};

export type Refusal = keyof typeof REFUSALS;

/** What writing the kernel has found out about it. */
export interface Notes {
  /** The reasons for which the compiler may refuse it. */
  readonly refusals: Set<Refusal>;
  /** How many more accesses may be out of range. */
  strays: number;
  /** JavaScript cannot say what it does. */
  beyondJavaScript: boolean;
}

export interface Scope {
  readonly dice: Dice;
  readonly traits: Traits;
  readonly notes: Notes;
  /** The number types of this kernel, the commoner ones repeated. */
  readonly types: readonly Type[];
  readonly variables: Variable[];
  readonly inputs: Memory[];
  readonly outputs: Memory[];
  readonly bins: readonly Bins[];
  readonly callees: Callee[];
  /** The names of the work-item's coordinates, where they are visible. */
  readonly coordinates: readonly string[];
  /** Statements that leave from here, such as `continue loop3;`. */
  readonly jumps: readonly string[];
  readonly returning: ((scope: Scope) => string) | undefined;
  /** How much deeper statements may nest. */
  readonly depth: number;
  /** The least `depth` at which a loop may run along a whole dimension. */
  readonly sweepDepth: number;
}

/** A scope whose declarations the outer one does not see. */
export function inner(scope: Scope, changes: Partial<Scope> = {}): Scope {
  const { variables, inputs, outputs, callees } = { ...scope, ...changes };
  const copies = { variables: [...variables], inputs: [...inputs], outputs: [...outputs], callees: [...callees] };
  return { ...scope, depth: scope.depth - 1, ...changes, ...copies };
}

/** Only what is the same throughout a tile. */
export function uniformPart(scope: Scope): Scope {
  const variables = scope.variables.filter(({ uniform }) => uniform);
  const inputs = scope.inputs.filter(({ uniform }) => uniform);
  return { ...scope, variables, inputs, outputs: [], callees: [], coordinates: [] };
}

export function typeOf(element: ElementType): Type {
  return element === 'u32' || element === 'f32' || element === 'f64' ? element : 'i32';
}

export function elementType({ dice, types }: Scope): ElementType {
  const type = dice.pick(types);
  if (type === 'u32' || type === 'f32' || type === 'f64') return type;
  return dice.pick(['i32', 'i32', 'i32', 'i32', 'i8', 'u8', 'u8c', 'i16', 'u16']);
}

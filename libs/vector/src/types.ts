// The public types of vectors. Component type, length and swizzles are all in them, so a wrong one fails in `tsc`.
import type { CompositeType } from '@tessamp/lang';

/** What a vector's components are. */
export type Component = 'int' | 'uint' | 'float' | 'double' | 'norm' | 'unorm';
/** The component types that have fractions. */
export type Fractional = Exclude<Component, 'int' | 'uint'>;
/** How many components a vector has. */
export type Length = 2 | 3 | 4;

interface Tuples {
  2: readonly [number, number];
  3: readonly [number, number, number];
  4: readonly [number, number, number, number];
}

interface Positions {
  2: 'x' | 'y';
  3: 'x' | 'y' | 'z';
  4: 'x' | 'y' | 'z' | 'w';
}

interface Colours {
  2: 'r' | 'g';
  3: 'r' | 'g' | 'b';
  4: 'r' | 'g' | 'b' | 'a';
}

type Prefixed<Letters extends string, Each extends string = Letters> = Each extends string
  ? {
      2: `${Each}${Exclude<Letters, Each>}`;
      3: `${Each}${Words<Exclude<Letters, Each>, 2>}`;
      4: `${Each}${Words<Exclude<Letters, Each>, 3>}`;
    }
  : never;
/** The words of `M` distinct letters. */
type Words<Letters extends string, M extends Length> = [Letters] extends [never] ? never : Prefixed<Letters>[M];

type Letter<N extends Length> = Positions[N] | Colours[N];
type Swizzle<N extends Length, M extends Length> = Words<Positions[N], M> | Words<Colours[N], M>;

type Swizzles<C extends Component, N extends Length> = { readonly [K in Letter<N>]: number } & {
  readonly [K in Swizzle<N, 2>]: Vector<C, 2>;
} & { readonly [K in Swizzle<N, 3>]: Vector<C, 3> } & { readonly [K in Swizzle<N, 4>]: Vector<C, 4> };

/** What every vector has. A number as an operand is repeated. Operands and results are cast to the component type. */
export interface VectorMembers<C extends Component, N extends Length> {
  /** Only `tsc` sees this. */
  readonly '~vector': readonly [C, N];
  /** Adds, component by component. */
  add(other: Operand<C, N>): Vector<C, N>;
  /** Subtracts, component by component. */
  sub(other: Operand<C, N>): Vector<C, N>;
  /** Multiplies, component by component. */
  mul(other: Operand<C, N>): Vector<C, N>;
  /** Divides, component by component. Integers truncate toward zero, and give 0 for a divisor of zero. */
  div(other: Operand<C, N>): Vector<C, N>;
  /** Negates every component. A `uint` wraps, and a `unorm` clamps to 0. */
  neg(): Vector<C, N>;
  /** Whether every component matches. A vector with a NaN does not equal itself. */
  equals(other: Operand<C, N>): boolean;
  /** A copy with one component replaced, or with several replaced by one number. */
  with(swizzle: Letter<N> | Swizzle<N, Length>, value: number): Vector<C, N>;
  /** A copy with two components replaced: `v.with('zx', int2(8, 9))`. */
  with(swizzle: Swizzle<N, 2>, value: Typed<C, 2>): Vector<C, N>;
  /** A copy with three components replaced. */
  with(swizzle: Swizzle<N, 3>, value: Typed<C, 3>): Vector<C, N>;
  /** A copy with all four components replaced. */
  with(swizzle: Swizzle<N, 4>, value: Typed<C, 4>): Vector<C, N>;
}

/** What `int` and `uint` vectors have as well. */
export interface IntegerMembers<C extends Component, N extends Length> {
  /** The remainders of `div`, each with its component's sign. */
  mod(other: Operand<C, N>): Vector<C, N>;
  /** Bitwise and. */
  and(other: Operand<C, N>): Vector<C, N>;
  /** Bitwise or. */
  or(other: Operand<C, N>): Vector<C, N>;
  /** Bitwise exclusive or. */
  xor(other: Operand<C, N>): Vector<C, N>;
  /** Inverts every bit. */
  not(): Vector<C, N>;
  /** Shifts left, by the low five bits of the count. */
  shl(count: Operand<C, N>): Vector<C, N>;
  /** Shifts right, by the low five bits of the count. An `int` keeps its sign. */
  shr(count: Operand<C, N>): Vector<C, N>;
}

/** A vector as an argument. `tsc` infers from this one member far more quickly than from all of a `Vector`. */
export interface Typed<out C extends Component, out N extends Length> {
  /** Only `tsc` sees this. */
  readonly '~vector': readonly [C, N];
}

type Operand<C extends Component, N extends Length> = Typed<C, N> | number;

/** An immutable vector of `N` components of the type `C`. */
export type Vector<C extends Component, N extends Length> = VectorMembers<C, N> &
  (C extends Fractional ? unknown : IntegerMembers<C, N>) &
  Swizzles<C, N> &
  Tuples[N];

interface Joins {
  2: [number, number] | [Tuples[2]];
  3: [number, number, number] | [Tuples[2], number] | [number, Tuples[2]] | [Tuples[3]];
  4:
    | [number, number, number, number]
    | [Tuples[2], number, number]
    | [number, Tuples[2], number]
    | [number, number, Tuples[2]]
    | [Tuples[2], Tuples[2]]
    | [Tuples[3], number]
    | [number, Tuples[3]]
    | [Tuples[4]];
}

interface ComponentTypes {
  int: 'i32';
  uint: 'u32';
  float: 'f32';
  double: 'f64';
  norm: ClampedType<'norm'>;
  unorm: ClampedType<'unorm'>;
}

/** A vector type, such as `float3`: both a constructor and an element type. */
export interface VectorType<C extends Component, N extends Length> extends CompositeType<
  Vector<C, N>,
  { readonly [K in Letter<N>]: ComponentTypes[C] }
> {
  /** Repeats one number, which is 0 by default. */
  (value?: number): Vector<C, N>;
  /** Joins numbers and vectors of any type, and converts each component. */
  (...parts: Joins[N]): Vector<C, N>;
  /** The number of components. */
  readonly size: N;
  /** What the components are. */
  readonly valueType: C;
}

/** `norm` or `unorm`: both a function that clamps and an element type whose stores clamp. */
export interface ClampedType<C extends 'norm' | 'unorm'> extends CompositeType<number> {
  (value?: number): number;
  /** The number of components. */
  readonly size: 1;
  /** Which of the two it is. */
  readonly valueType: C;
}

/** What `int2` makes. */
export type Int2 = Vector<'int', 2>;
/** What `int3` makes. */
export type Int3 = Vector<'int', 3>;
/** What `int4` makes. */
export type Int4 = Vector<'int', 4>;
/** What `uint2` makes. */
export type Uint2 = Vector<'uint', 2>;
/** What `uint3` makes. */
export type Uint3 = Vector<'uint', 3>;
/** What `uint4` makes. */
export type Uint4 = Vector<'uint', 4>;
/** What `float2` makes. */
export type Float2 = Vector<'float', 2>;
/** What `float3` makes. */
export type Float3 = Vector<'float', 3>;
/** What `float4` makes. */
export type Float4 = Vector<'float', 4>;
/** What `double2` makes. */
export type Double2 = Vector<'double', 2>;
/** What `double3` makes. */
export type Double3 = Vector<'double', 3>;
/** What `double4` makes. */
export type Double4 = Vector<'double', 4>;
/** What `norm2` makes. */
export type Norm2 = Vector<'norm', 2>;
/** What `norm3` makes. */
export type Norm3 = Vector<'norm', 3>;
/** What `norm4` makes. */
export type Norm4 = Vector<'norm', 4>;
/** What `unorm2` makes. */
export type Unorm2 = Vector<'unorm', 2>;
/** What `unorm3` makes. */
export type Unorm3 = Vector<'unorm', 3>;
/** What `unorm4` makes. */
export type Unorm4 = Vector<'unorm', 4>;

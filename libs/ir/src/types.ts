// The typed IR. Instructions are flat: each operand is a constant or a temp. A temp is defined once and is in
// scope for the rest of the list that defines it, nested lists included; whatever leaves a list goes through a
// variable. Temps, variables, labels and buffers are known by identity. Passes copy, and never mutate.
import type { ElementType } from '@tessamp/lang';
import type { OpName } from './ops.js';
import type { ScalarType } from './scalars.js';
import type { Position } from './source.js';

/** `value` is exactly representable in `type`. A `bool` is 0 or 1. */
export interface Constant {
  readonly kind: 'constant';
  readonly type: ScalarType;
  readonly value: number;
}

/** The result of one instruction. */
export interface Temp {
  readonly kind: 'temp';
  readonly type: ScalarType;
}

/** An operand. */
export type Value = Constant | Temp;

/** Mutable and private to a work-item, for a whole kernel or function. No result depends on it before its first `set`. */
export interface Variable {
  readonly type: ScalarType;
}

/** Names a region, for a `break`. */
export interface Label {
  readonly kind: 'label';
}

/** Memory. Two buffers never overlap: views that alias share one buffer. Names are users' text, for messages only. */
export type Buffer = GlobalBuffer | LocalBuffer | ConstantBuffer;

/** Bound at launch. Accesses to it may differ in element type. */
export interface GlobalBuffer {
  readonly space: 'global';
  readonly binding: number;
}

/** One instance for each tile or for each work-item. Its contents start undefined: the compiler clears what must read as zero. */
export interface LocalBuffer {
  readonly space: 'tile' | 'private';
  readonly name: string;
  readonly element: ElementType;
  readonly length: number;
}

/** A table that is part of the code. */
export interface ConstantBuffer {
  readonly space: 'constant';
  readonly name: string;
  readonly element: ElementType;
  readonly data: ArrayLike<number>;
}

/**
 * Element `offset + Σ indices[d] * strides[d]` of a buffer, modulo 2^32 and in units of `element`. All are `i32`.
 * It is in range when `0 <= indices[d] < lengths[d]` for every `d`, and then it lies inside the buffer. Otherwise
 * it touches no memory and the work-item fails (see `Report`) with `outOfRangeError`.
 */
export interface Access {
  readonly buffer: Buffer;
  /** Only a global buffer is accessed with an element type other than its own. */
  readonly element: ElementType;
  readonly offset: Value;
  readonly indices: readonly Value[];
  readonly lengths: readonly Value[];
  /** The last is the constant 1. */
  readonly strides: readonly Value[];
  /** The last dimension picks a scalar inside a vector or a struct. The user wrote no such index, so messages omit it. */
  readonly inElement?: true;
  /** False where the indices are known to be in range. */
  readonly checked: boolean;
  /** For a global buffer, which of `Kernel.views` this access descends from. */
  readonly view?: number;
  /** The view as the source spells it. */
  readonly name: string;
  readonly position: Position;
}

/** A pure operation from the table in ops.ts. None can fail. */
export interface Operation {
  readonly kind: 'op';
  readonly result: Temp;
  readonly op: OpName;
  readonly args: readonly Value[];
  /** Where the user wrote this `f32` arithmetic. Only a checking back end looks at it, for overflow and underflow. */
  readonly audit?: Position | undefined;
}

/** Gives one of `Kernel.parameters`. */
export interface ReadParameter {
  readonly kind: 'parameter';
  readonly result: Temp;
  readonly index: number;
}

/** An `i32`. `domain` is the launch's length. `local` and `tile` exist in tiled kernels only. */
export interface ReadBuiltin {
  readonly kind: 'builtin';
  readonly result: Temp;
  readonly name: 'global' | 'local' | 'tile' | 'domain';
  readonly dimension: number;
}

/** Gives what a variable holds. */
export interface GetVariable {
  readonly kind: 'get';
  readonly result: Temp;
  readonly variable: Variable;
}

/** Assigns to a variable. */
export interface SetVariable {
  readonly kind: 'set';
  readonly variable: Variable;
  readonly value: Value;
}

/** The result's type is `valueType(access.element)`. */
export interface Load {
  readonly kind: 'load';
  readonly result: Temp;
  readonly access: Access;
}

/** The value's type is `valueType(access.element)`. Narrow elements take its low bits: `u8c` is already clamped. */
export interface Store {
  readonly kind: 'store';
  readonly access: Access;
  readonly value: Value;
}

/** What an atomic does to its element. */
export type AtomicOp = 'load' | 'exchange' | 'compareExchange' | 'add' | 'sub' | 'min' | 'max' | 'and' | 'or' | 'xor';

/**
 * On `i32` or `u32` elements of global or tile memory; `load`, `exchange`, `add`, `sub`, `min` and `max` also on floats.
 * It computes as the operation of the same name does. `args` is `[]` for `load`, `[expected, value]` for
 * `compareExchange`, which never fails spuriously, and `[value]` otherwise.
 */
export interface Atomic {
  readonly kind: 'atomic';
  /** The element's previous value. `simplify` drops it where nothing reads it. */
  readonly result: Temp | undefined;
  readonly op: AtomicOp;
  /**
   * It works on the 64-bit integer whose low word is the `u32` that `access` names, at a multiple of 8 bytes. Each operand
   * is then two words, low first, and so is the previous value: `result` and `high`.
   */
  readonly wide?: 'i64' | 'u64' | undefined;
  readonly high?: Temp | undefined;
  readonly access: Access;
  readonly args: readonly Value[];
}

/** The memory whose accesses a barrier or a fence orders. */
export type MemoryScope = 'all' | 'global' | 'tile';

/** A `barrier` is always in tile-uniform control flow. A `fence` is in divergent flow, and does not wait. */
export interface Synchronization {
  readonly kind: 'barrier' | 'fence';
  readonly memory: MemoryScope;
  readonly position: Position;
}

/** What a collective gives each work-item. */
export type CollectiveOp = 'reduce' | 'inclusiveScan' | 'exclusiveScan' | 'broadcast';

/**
 * Combines the `args` of a tile's work-items, in row-major order: of all, of those up to this one, or of those before it,
 * which gives the first work-item some other's. It is in tile-uniform control flow, and is also a barrier for tile
 * memory. `expandCollectives` replaces it, before any other pass.
 */
export interface Collective {
  readonly kind: 'collective';
  readonly op: CollectiveOp;
  /** One for each of `args`, of its type. */
  readonly results: readonly Temp[];
  readonly args: readonly Value[];
  /** For a `broadcast`, the row-major position in the tile of the work-item whose `args` it gives. It is in range. */
  readonly source?: Value | undefined;
  /** `combine` finds the earlier operand in `left` and the later in `right`, and leaves their combination in `left`. */
  readonly left: readonly Variable[];
  readonly right: readonly Variable[];
  /** It is associative, and writes nothing that other code reads. Any work-item may run it, any number of times. */
  readonly combine: Body;
  /** Its author has tried `combine` on the data already, so no check of associativity is wanted. */
  readonly tried?: boolean | undefined;
  readonly position: Position;
}

/** Runs a function. No function is recursive. */
export interface Call {
  readonly kind: 'call';
  readonly results: readonly Temp[];
  readonly callee: IrFunction;
  readonly args: readonly Value[];
  /** As an operation's, for a function whose result is 0 or infinite only by underflow or overflow, or from such an argument. */
  readonly audit?: Position | undefined;
}

/**
 * What an instruction does besides giving results, which decides what a pass may do with it.
 * - `none`: it uses only temps and variables, so it may also run where it is not needed.
 * - `reads`: it may be dropped if its results are unused, unless it is a checked access.
 * - `writes` memory, `synchronizes` with other work-items, `reports` to the host, or `exits` the work-item: it stays.
 * - `nests`: it has only the effects of its lists. `jumps`: it leaves a region, or may never end.
 */
export type Effect = 'none' | 'reads' | 'writes' | 'synchronizes' | 'reports' | 'exits' | 'nests' | 'jumps';

/**
 * A built-in of one target. Only a back end makes one, for its own code generator, and shared passes know nothing of it
 * but its effect.
 */
export interface Intrinsic {
  readonly kind: 'intrinsic';
  readonly result: Temp | undefined;
  readonly name: string;
  /** A number that is part of the instruction, such as which array it reads. */
  readonly immediate: number;
  readonly effect: Extract<Effect, 'reads' | 'synchronizes' | 'reports' | 'exits'>;
  readonly args: readonly Value[];
}

/**
 * A message for the host, which `deliverReport` turns into output and an error. After an `abort` or a `fault` the
 * work-item has failed: it reports nothing more, what the launch wrote is unspecified, and the launch must still
 * end, even if this work-item would now loop for ever. A back end may stop the other work-items too.
 */
export interface Report {
  readonly kind: 'report';
  readonly severity: 'print' | 'error' | 'abort' | 'fault';
  /** A `printf` format. It is users' text, and never belongs in generated code. */
  readonly format: string;
  readonly args: readonly Value[];
  /** Ends a fault's message, after its position. */
  readonly remedy?: string;
  readonly position: Position;
}

/** Runs one of two lists. The condition is a `bool`. */
export interface If {
  readonly kind: 'if';
  readonly condition: Value;
  readonly then: Body;
  readonly else: Body;
  /** Few work-items take `then`, so it need not be fast. */
  readonly rare?: boolean;
  /**
   * Any work-item may take `then`, so the lanes of a vector all do if one must, and need no masks. Where `then` breaks
   * out of a region, that holds for all that entered the region, wherever in it they are.
   */
  readonly spreads?: boolean;
}

/** A `loop` repeats its body until a `break` leaves it. A `block` runs its body once. */
export interface Region {
  readonly kind: 'loop' | 'block';
  readonly label: Label;
  readonly body: Body;
}

/** Goes on after the enclosing region that has this label. It is the last instruction of its list. */
export interface Break {
  readonly kind: 'break';
  readonly label: Label;
}

/** An instruction that has an `Access`. */
export type MemoryInstruction = Load | Store | Atomic;

/** One step of a work-item. */
export type Instruction =
  | Operation
  | ReadParameter
  | ReadBuiltin
  | GetVariable
  | SetVariable
  | MemoryInstruction
  | Synchronization
  | Collective
  | Call
  | Intrinsic
  | Report
  | If
  | Region
  | Break;

/** Instructions that run in order. */
export type Body = readonly Instruction[];

/**
 * A pure function of scalars, shared between kernels. It uses only private and constant buffers, unchecked: a back
 * end need not test their indices, and has nothing to report from inside it.
 */
export interface IrFunction {
  /** The library's id, such as `fast.sin`. A GPU may put its own built-in in the place of a `fast.` function. */
  readonly id: string;
  readonly parameters: readonly Temp[];
  readonly body: Body;
  /** In scope at the end of the body. A returned object's fields are in the alphabetical order of their names. */
  readonly results: readonly Value[];
  /** Few work-items call it, so it is not worth inlining. */
  readonly rare?: boolean;
}

/** A captured array, view or constant table, and what the kernel may do to it. */
export interface KernelView {
  readonly name: string;
  readonly buffer: GlobalBuffer;
  readonly reads: boolean;
  readonly writes: boolean;
  /** Every work-item stores at its own global index and nothing reads the buffer, so a domain of the view's extent replaces all of it. */
  readonly fills: boolean;
}

/** A function's parameter that holds the tiled index. */
export interface TiledParameter {
  /** As the source spells it: a name, or a pattern such as `{ local, barrier }`. It is empty if the kernel has none. */
  readonly name: string;
  /** The whole function. */
  readonly position: Position;
}

/** A compiled kernel: its typed IR, and what a launch must give it. */
export interface Kernel {
  readonly rank: number;
  /** The tile's lengths, for a tiled launch. */
  readonly tile: readonly number[] | undefined;
  /** Values that are the same for a whole launch: captured numbers and the layouts of views. */
  readonly parameters: readonly { readonly name: string; readonly type: ScalarType }[];
  /** In the order of their bindings. */
  readonly buffers: readonly GlobalBuffer[];
  readonly views: readonly KernelView[];
  /** The first thing that needs double precision, if anything does. */
  readonly doubles: { readonly reason: string; readonly position: Position } | undefined;
  /** The kernel's and then its helpers', so that a remedy can spell the barrier as the user must. */
  readonly tiledParameters?: readonly TiledParameter[] | undefined;
  readonly body: Body;
}

// The flow graph: a kernel once helpers, objects and views are resolved, and before its numbers have types.
// Each node is one value or effect, and every place where values meet has a phi, so types can follow the flow.
import type { OpName, Position } from '@tessamp/ir';
import type { ElementType } from '@tessamp/lang';
import type { Composite } from '@tessamp/lang/internal';
import type * as ir from '@tessamp/ir';
import type { Slot } from './recorder.js';

/** A number, or a boolean as 0 or 1, that the host evaluates: at each launch if it has a slot. It is in no list. */
export interface ConstantNode {
  readonly op: 'constant';
  readonly args: readonly [];
  /** With a slot, this holds only for the launch being compiled. */
  readonly value: number;
  readonly slot?: Slot;
  readonly name?: string;
  /** Its slot holds a `Float64Array`, a value for each row of a table. It is the one arm of a `pick` of the row. */
  readonly column?: { readonly length: ConstantNode };
}

/** Operations whose types the number rules decide. */
export type ArithmeticOp =
  'add' | 'sub' | 'mul' | 'neg' | 'div' | 'rem' | 'pow' | 'min' | 'max' | 'abs' | 'sign' | 'sqrt' | RoundingOp;
export type RoundingOp = 'floor' | 'ceil' | 'trunc' | 'round';
export type ComparisonOp = 'lt' | 'le' | 'eq' | 'ne';

/** What a view is a view of. */
export interface Root {
  /** From the same clock as cells. Captured memory has 0. */
  readonly born: number;
  name: string;
  readonly buffer: ir.LocalBuffer | ir.ConstantBuffer | CapturedBuffer;
}

export interface CapturedBuffer {
  readonly space: 'global';
  /** Holds the array, view or typed array. */
  readonly slot: Slot;
  /** Holds its `ViewLayout`. */
  readonly layout: Slot;
}

/** A memory node's `args` are the offset, `rank` each of indices, lengths and strides, and then its operands. */
export interface Place {
  readonly root: Root;
  readonly element: ElementType;
  readonly rank: number;
  readonly name: string;
  /** As in `ir.Access`. */
  readonly inElement?: true;
  /** It is one of the accesses that together read or write a value of this type. */
  readonly partOf?: Composite;
  /** What the loads of one such value have in common. */
  readonly get?: object;
}

export type Operator =
  | { readonly op: ArithmeticOp | ComparisonOp | 'truthy' }
  | { readonly op: 'builtin'; readonly name: ir.ReadBuiltin['name']; readonly dimension: number }
  /** A transcendental function of `Math`, at the width that its operands and uses give it. */
  | { readonly op: 'math'; readonly name: string }
  /** Converts as a typed array does. */
  | { readonly op: 'cast'; readonly type: ir.ScalarType }
  /** Bits 32 to 63 of a whole number. */
  | { readonly op: 'highWord'; readonly type: 'u32' }
  /** Rounds and clamps as a `Uint8ClampedArray` does. */
  | { readonly op: 'clamp' }
  /** The operand as an `i32` index: a fault unless it is a whole number. */
  | { readonly op: 'index'; readonly of: string }
  /** An IR operation on operands that are cast already. */
  | { readonly op: 'primitive'; readonly name: OpName; readonly operand: ir.ScalarType; readonly type: ir.ScalarType }
  /** `args[1 + args[0]]`, or row `args[0]` of a column. */
  | { readonly op: 'pick' }
  | { readonly op: 'load' | 'store'; readonly place: Place }
  | { readonly op: 'atomic'; readonly place: Place; readonly name: ir.AtomicOp; readonly wide?: ir.Atomic['wide'] }
  | { readonly op: 'call'; readonly callee: ir.IrFunction }
  | { readonly op: 'result'; readonly index: number; readonly type: ir.ScalarType }
  /** A library function's parameter. */
  | { readonly op: 'input'; readonly temp: ir.Temp }
  | { readonly op: 'barrier' | 'fence'; readonly memory: ir.MemoryScope }
  /** Stands before the loop that is its operation. The operand of a `broadcast` is the position that it reads. */
  | {
      readonly op: 'collective';
      readonly name: ir.CollectiveOp;
      readonly memory: 'tile';
      readonly tried?: boolean | undefined;
    }
  | { readonly op: 'report'; readonly severity: ir.Report['severity']; readonly format: string };

interface Placed {
  readonly kind: 'node';
  /** Operands have smaller ids, except along a loop's back edge. */
  readonly id: number;
  readonly position: Position;
}

export type OperatorNode = Operator & Placed & { readonly args: readonly Node[] };

/** Takes `args[k]` when control comes along `edges[k]`. It is in no list. */
export interface PhiNode extends Placed {
  readonly op: 'phi';
  readonly args: Node[];
  readonly edges: Edge[];
  readonly isBoolean: boolean;
  readonly isLoop: boolean;
  /** In a collective, three phis with the same arms stand for each component. `left` is the first of them. */
  readonly shared?: { readonly collective: Node; readonly role: 'left' | 'right' | 'result'; readonly left: PhiNode };
}

/**
 * A `loop` with `collective` has no exit, and its body is the operation. Its phis are a work-item's own values, or
 * combinations of at most 2^depth of those.
 */
export interface Region {
  readonly kind: 'loop' | 'block';
  readonly label: ir.Label;
  readonly body: List;
  readonly collective?: { readonly node: OperatorNode & { readonly op: 'collective' }; readonly depth: number };
}

export type ComputedNode = OperatorNode | PhiNode;
export type Node = ConstantNode | ComputedNode;

/** The point where a path hands its values to phis. */
export interface Edge {
  readonly kind: 'edge';
  /** What only its phis need. A join adds these late, when the edge's list may have been merged into another. */
  readonly nodes: List;
}

export interface Branch {
  readonly kind: 'if';
  readonly condition: Node;
  readonly then: List;
  readonly else: List;
  readonly position: Position;
}

export type Statement = OperatorNode | Edge | Branch | Region | ir.Break;

export type List = Statement[];

export function constantNode(value: number): ConstantNode {
  return { op: 'constant', args: [], value };
}

/** Whether a node is a constant that no launch can change. */
export function isStatic(node: Node): node is ConstantNode & { readonly slot: undefined } {
  return node.op === 'constant' && node.slot === undefined;
}

export function isRounding(node: Node): boolean {
  return node.op === 'floor' || node.op === 'ceil' || node.op === 'trunc' || node.op === 'round';
}

export function isComparison({ op }: Node): boolean {
  return op === 'lt' || op === 'le' || op === 'eq' || op === 'ne';
}

/** The operators whose low bits depend only on their operands' low bits. */
export function isSumOrProduct({ op }: Node): boolean {
  return op === 'add' || op === 'sub' || op === 'mul' || op === 'neg';
}

/** Its value is that of one of its arms. */
export function isJoin({ op }: Node): boolean {
  return op === 'phi' || op === 'pick';
}

/** Its value is that of one of its operands, but for the sign, so it never rounds. */
export function isSelection(node: Node): boolean {
  return isJoin(node) || node.op === 'min' || node.op === 'max' || node.op === 'abs' || node.op === 'neg';
}

export function sameNode(a: Node, b: Node): boolean {
  return a === b || (a.op === 'constant' && b.op === 'constant' && a.slot === b.slot && Object.is(a.value, b.value));
}

export function forEachStatement(list: List, visit: (statement: Statement) => void): void {
  for (const statement of list) {
    visit(statement);
    if (statement.kind === 'if') for (const arm of [statement.then, statement.else]) forEachStatement(arm, visit);
    else if ('body' in statement) forEachStatement(statement.body, visit);
  }
}

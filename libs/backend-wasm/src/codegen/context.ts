// What the parts of the code generator share.
import type { Buffer, ConstantBuffer, IrFunction, Kernel, Label, LocalBuffer, Report } from '@tessamp/ir';
import type { Node, Scope } from '../wasm/code.js';
import type { Gang, Parts } from './gang.js';

/** What every module of one kernel is generated against. */
export interface Environment {
  readonly kernel: Kernel;
  readonly logRecordBytes: number;
  /** The number by which generated code names a report to the host. */
  siteNumber(site: Report): number;
  tableAddress(table: ConstantBuffer): number;
}

export interface ModuleContext extends Environment {
  readonly shortLoops: ReadonlySet<Label>;
  /** Global buffers whose atomic operations other threads may be running too. */
  readonly contended: ReadonlySet<Buffer>;
  /** Where an array lies in the thread's frame. The elements of its `copies` are interleaved. */
  arrayOffset(array: LocalBuffer, copies: number): number;
  reserveFailure(values: number): void;
  functionIndex(callee: IrFunction): number;
}

export interface FunctionContext {
  readonly module: ModuleContext;
  readonly frame: Node;
  /** The thread's number, and the list whose end stops the launch. A library function has neither. */
  readonly launch?: { readonly thread: Node; readonly failed: Scope };
}

/** For each vector of a row, the lanes that are running. At least one is. Without a mask, all are. */
export type Mask = readonly Node[] | undefined;

export interface GangContext extends FunctionContext {
  readonly gang: Gang;
  /** How many copies each private array has, and which is each work-item's. */
  readonly privateCopies: number;
  readonly privateCopy: Parts;
}

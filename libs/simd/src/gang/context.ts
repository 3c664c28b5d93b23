// What the parts of the code generator share.
import type { Buffer, ConstantBuffer, IrFunction, Kernel, Label, LocalBuffer, Report } from '@tessamp/ir';
import type { Node, Scope } from '../graph/code.js';
import type { Target } from '../target.js';
import type { Gang, Parts } from './gang.js';

/** A report as generated code makes it. A failure's has the layout of its record. */
export interface Site {
  readonly report: Report;
  /** For each argument and each part of the gang: where its lanes start, and their bytes, or 0 if they share a value. */
  readonly args?: readonly (readonly (readonly [offset: number, laneBytes: number])[])[];
  /** The lanes of a part. */
  readonly width?: number;
}

/** What every module of one kernel is generated against. */
export interface Environment {
  readonly kernel: Kernel;
  readonly target: Target;
  readonly logRecordBytes: number;
  /** The number by which generated code names a report to the host. */
  siteNumber(site: Site): number;
  /** Where a table lies: from `FRAME.tables`, or with 32-bit pointers from address 0. */
  tableOffset(table: ConstantBuffer): number;
}

export interface ModuleContext extends Environment {
  readonly shortLoops: ReadonlySet<Label>;
  /** Global buffers whose atomic operations other threads may be running too. */
  readonly contended: ReadonlySet<Buffer>;
  /** Tile memory is then `scratch`: memory with the frame's offsets that nothing outside the function sees. */
  readonly isWrittenOut: boolean;
  /** Where an array lies in the thread's frame. The elements of its `copies` are interleaved. */
  arrayOffset(array: LocalBuffer, copies: number): number;
  /** The offset in the frame of bytes that nothing else uses. */
  reserve(bytes: number): number;
  reserveFailure(bytes: number): void;
  functionIndex(callee: IrFunction): number;
}

export interface FunctionContext {
  readonly module: ModuleContext;
  readonly frame: Node;
  /** The control block, the thread's number, and the list whose end stops the launch. A library function has none. */
  readonly launch?: { readonly control: Node; readonly thread: Node; readonly failed: Scope };
}

/** For each vector of a row, the lanes that are running. At least one is. Without a mask, all are. */
export type Mask = readonly Node[] | undefined;

export interface GangContext extends FunctionContext {
  readonly gang: Gang;
  /** How many copies each private array has, and which is each work-item's. */
  readonly privateCopies: number;
  readonly privateCopy: Parts;
}

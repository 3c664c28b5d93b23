// Reads what work-items logged in a pass, and carries it out: stores, atomics and debug output.
import { deliverReport, evaluator, isFloat, MAX_PRINTED_LINES, reportDropped, valueType } from '@tessamp/ir';
import type { Atomic, Buffer, Report, Store } from '@tessamp/ir';
import type { KernelError, TypedArray } from '@tessamp/lang';
import { readCells } from '../lower/cells.js';
import type { Encoding } from '../lower/lower.js';
import type { Memory } from '../memory.js';
import { reportOf } from '../plan/prepare.js';
import type { ResumablePlan } from '../plan/resumable.js';

/** Reads a marker's arguments from one lane's column of cells, and gives the position after them. */
export function decode(
  encodings: readonly Encoding[],
  cells: Float32Array,
  start: number,
  width: number,
  values: number[],
): number {
  let at = start;
  for (let k = 0; k < encodings.length; k++) {
    const { type, cells: count, constant } = encodings[k]!;
    const bits = constant ?? readCells(cells, at, count, width);
    values[k] = isFloat(type) ? bits : type === 'u32' ? bits >>> 0 : bits | 0;
    at += count * width;
  }
  return at;
}

type Action = (values: readonly number[], lane: number) => void;

export class Log {
  /** From the first `direct3dErrorf`. The launch goes on, and fails at its end. */
  error: KernelError | undefined;
  readonly #plan: ResumablePlan;
  readonly #encodings: ReadonlyMap<number, readonly Encoding[]>;
  readonly #memoryOf: (buffer: Buffer) => Memory;
  readonly #actions: Action[] = [];
  readonly #touched = new Set<Memory>();
  /** The sites that have acted in this pass. */
  readonly #used: Uint8Array;
  readonly #values: number[] = [];
  #lines = 0;

  constructor(
    plan: ResumablePlan,
    encodings: ReadonlyMap<number, readonly Encoding[]>,
    memoryOf: (buffer: Buffer) => Memory,
  ) {
    this.#plan = plan;
    this.#encodings = encodings;
    this.#memoryOf = memoryOf;
    this.#used = new Uint8Array(plan.sites.length);
  }

  /** A lane's log runs down its column from `start`, to the first 0 in the place of a site. Gives its rows. */
  apply(cells: Float32Array, start: number, width: number, lane: number): number {
    let at = start + lane;
    while (at < cells.length && cells[at] !== 0) {
      const site = cells[at]! - 1;
      at = decode(this.#encodings.get(site)!, cells, at + width, width, this.#values);
      if (!this.#used[site]) this.#begin(site);
      this.#actions[site]!(this.#values, lane);
    }
    return (at - start - lane) / width;
  }

  /** Lets the next pass see what this one wrote. */
  endPass(): void {
    this.#touched.forEach((memory) => memory.changed());
    this.#touched.clear();
    this.#used.fill(0);
  }

  endLaunch(): void {
    reportDropped(this.#lines - MAX_PRINTED_LINES);
  }

  #begin(number: number): void {
    const site = this.#plan.sites[number]!;
    this.#used[number] = 1;
    if (site.kind === 'write') this.#actions[number] = this.#writer(site.instruction);
    else if (site.kind === 'print') this.#actions[number] = (values) => this.#print(reportOf(site, values), values);
  }

  #print(report: Report, values: readonly number[]): void {
    const isFirstError = report.severity === 'error' && !this.error;
    if (!isFirstError && ++this.#lines > MAX_PRINTED_LINES) return;
    const error = deliverReport(report, values.slice(0, report.args.length));
    this.error ??= error;
  }

  #writer(instruction: Store | Atomic): Action {
    const { buffer, element } = instruction.access;
    const writable = (target: Buffer): TypedArray => {
      const memory = this.#memoryOf(target);
      this.#touched.add(memory);
      // The IR has clamped already, and wants the low bits.
      return memory.view(element === 'u8c' ? 'u8' : element);
    };
    const view = writable(buffer);
    if (instruction.kind === 'store') return (values) => void (view[values[0]!] = values[1]!);
    const update = updater(instruction);
    const replies = instruction.result && writable(this.#plan.replies.get(element)!);
    return (values, lane) => {
      const old = view[values[0]!]!;
      if (replies) replies[lane] = old;
      view[values[0]!] = update(old, values[1]!, values[2]!);
    };
  }
}

/** An element's new value, from its old one and the atomic's operands. */
function updater({ op, access }: Atomic): (old: number, first: number, second: number) => number {
  if (op === 'load') return (old) => old;
  if (op === 'exchange') return (_, value) => value;
  if (op === 'compareExchange') return (old, expected, value) => (old === expected ? value : old);
  const type = valueType(access.element);
  return evaluator(op, type, type);
}

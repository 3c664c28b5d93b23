// The work of one submission: how it is encoded, and how each task learns its own outcome.
import { AmpError } from '@tessamp/lang';
import type { Resource } from './connection.js';
import type { Memory } from './memory.js';

export interface Task {
  readonly memories: readonly Memory[];
  readonly pipeline?: Resource;
  /** The shader's block of numbers. Tasks that give the same array share one copy. */
  readonly uniforms?: Uint32Array;
  /** Zeroed before the task runs, and read back. */
  readonly reportBytes?: number;
  readonly readbackBytes?: number;
  /** About how many instructions the device runs. */
  readonly work?: number;
  /** Gets the task's share of the time that the device took for its batch. */
  readonly timed?: ((milliseconds: number) => void) | undefined;
  /** Memory whose contents are lost if the task fails. */
  readonly fills?: Memory | undefined;
  encode(encoder: Encoder, ticket: Ticket): void;
  /** Gets the task's report or read-back bytes, which are valid only during the call. */
  finish?(bytes: Uint8Array): AmpError | undefined;
}

/** A task's place in a batch. The offsets are its shares of the batch's buffers, in bytes. */
export interface Ticket {
  readonly task: Task;
  readonly batch: Batch;
  readonly uniformOffset: number;
  readonly reportOffset: number;
  readonly readbackOffset: number;
  failure: AmpError | undefined;
}

/** The buffers that a batch's tasks have shares of. */
export interface BatchBuffers {
  readonly uniforms: Memory;
  /** What `uniforms` holds once the batch is submitted. */
  readonly uniformWords: Uint32Array<ArrayBuffer>;
  readonly reports: Memory;
  readonly readback: Memory | undefined;
}

/** Every device accepts this alignment of a dynamic offset. */
const UNIFORM_ALIGNMENT = 256;

/** Records commands, and leaves out those that would change nothing: each costs a microsecond or more. */
export class Encoder {
  readonly buffers: BatchBuffers;
  readonly commands: GPUCommandEncoder;
  /** Whether `uniformWords` differs from what the device has. */
  uniformsChanged = false;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #group: GPUBindGroup | undefined;
  #offset = 0;

  constructor(device: GPUDevice, buffers: BatchBuffers) {
    this.buffers = buffers;
    this.commands = device.createCommandEncoder();
  }

  setUniforms(offset: number, words: Uint32Array): void {
    const { uniformWords } = this.buffers;
    for (let k = 0, at = offset / 4; k < words.length; k++, at++) {
      this.uniformsChanged ||= uniformWords[at] !== words[k];
      uniformWords[at] = words[k]!;
    }
  }

  dispatch(pipeline: GPUComputePipeline, group: GPUBindGroup, offset: number, counts: readonly number[]): void {
    const pass = (this.#pass ??= this.commands.beginComputePass());
    if (pipeline !== this.#pipeline) pass.setPipeline((this.#pipeline = pipeline));
    if (group !== this.#group || offset !== this.#offset)
      pass.setBindGroup(0, (this.#group = group), [(this.#offset = offset)]);
    pass.dispatchWorkgroups(counts[0]!, counts[1] ?? 1, counts[2] ?? 1);
  }

  /** Offsets and size are multiples of four. */
  copy(source: Memory, from: number, destination: Memory, to: number, bytes: number): void {
    this.endPass();
    this.commands.copyBufferToBuffer(source.buffer!, from, destination.buffer!, to, bytes);
  }

  /** Offset and size are multiples of four. */
  clear(memory: Memory, offset: number, bytes: number): void {
    this.endPass();
    this.commands.clearBuffer(memory.buffer!, offset, bytes);
  }

  endPass(): void {
    this.#pass?.end();
    this.#pass = this.#pipeline = this.#group = undefined;
  }
}

export class Batch {
  readonly number: number;
  /** Written before any of the tasks runs. */
  readonly uploads: { memory: Memory; offset: number; data: Uint8Array<ArrayBuffer> }[] = [];
  readonly tickets: Ticket[] = [];
  /** The verdicts on its resources that are not in yet. */
  readonly awaited: Set<Promise<void>> = new Set();
  readonly afterSubmit: (() => void)[] = [];
  /** The slices of a long launch, which run before the batch's one task, each as a submission of its own. */
  slices: Iterable<Task> | undefined;
  uniformBytes = 0;
  reportBytes = 0;
  readbackBytes = 0;
  work = 0;
  finish!: () => void;
  readonly finished: Promise<void> = new Promise((resolve) => (this.finish = resolve));
  readonly #uniformOffsets = new Map<Uint32Array, number>();

  constructor(number: number) {
    this.number = number;
  }

  add(task: Task): Ticket {
    const { uniforms, reportBytes = 0, readbackBytes = 0, work = 0 } = task;
    const shared = uniforms && this.#uniformOffsets.get(uniforms);
    const ticket: Ticket = {
      task,
      batch: this,
      uniformOffset: shared ?? this.uniformBytes,
      reportOffset: this.reportBytes,
      readbackOffset: this.readbackBytes,
      failure: undefined,
    };
    this.tickets.push(ticket);
    if (uniforms && shared === undefined) {
      this.#uniformOffsets.set(uniforms, this.uniformBytes);
      this.uniformBytes += Math.ceil(uniforms.byteLength / UNIFORM_ALIGNMENT) * UNIFORM_ALIGNMENT;
    }
    this.reportBytes += reportBytes;
    this.readbackBytes += readbackBytes;
    this.work += work;
    return ticket;
  }

  /** Leaves out the tasks that are cancelled, or whose resources have failed. */
  submit(device: GPUDevice, buffers: BatchBuffers): void {
    const { uniforms, uniformWords, reports, readback } = buffers;
    const { queue } = device;
    for (const { memory, offset, data } of this.uploads)
      if (!memory.failure) queue.writeBuffer(memory.buffer!, offset, data);
    const encoder = new Encoder(device, buffers);
    if (this.reportBytes > 0) encoder.commands.clearBuffer(reports.buffer!, 0, this.reportBytes);
    try {
      for (const ticket of this.tickets) {
        const { task } = ticket;
        ticket.failure ??= task.pipeline?.failure ?? task.memories.find((memory) => memory.failure)?.failure;
        if (!ticket.failure) task.encode(encoder, ticket);
        else if (task.fills) task.fills.failure ??= ticket.failure;
      }
    } finally {
      if (encoder.uniformsChanged) queue.writeBuffer(uniforms.buffer!, 0, uniformWords.buffer, 0, this.uniformBytes);
    }
    if (this.reportBytes > 0) encoder.copy(reports, 0, readback!, this.readbackBytes, this.reportBytes);
    encoder.endPass();
    queue.submit([encoder.commands.finish()]);
  }

  shareTime(milliseconds: number): void {
    for (const { task, failure } of this.tickets) if (!failure) task.timed?.((milliseconds * task.work!) / this.work);
  }

  /** `outcome` is what was read back, with the reports last, or else why the whole batch failed. */
  deliver(outcome: Uint8Array | AmpError): void {
    const failed = outcome instanceof AmpError;
    if (failed) for (const { memory } of this.uploads) memory.failure ??= outcome;
    for (const ticket of this.tickets) {
      const { task } = ticket;
      const bytes = task.reportBytes || task.readbackBytes;
      if (failed) {
        ticket.failure ??= outcome;
        if (task.fills) task.fills.failure ??= outcome;
      } else if (bytes && !ticket.failure) {
        const start = task.reportBytes ? this.readbackBytes + ticket.reportOffset : ticket.readbackOffset;
        try {
          ticket.failure = task.finish?.(outcome.subarray(start, start + bytes));
        } catch (cause) {
          // The user's debug sink threw, or the destination was detached meanwhile.
          ticket.failure = new AmpError(`A result could not be delivered: ${cause}`, 'backend-failure', { cause });
        }
      }
    }
    // A ticket keeps its batch alive, and the runtime may keep a ticket for long.
    this.uploads.length = this.tickets.length = 0;
    this.#uniformOffsets.clear();
  }
}

// One shader on one device: its pipeline, its tables and its bind groups, and the task that runs it.
import { type AmpError, UnsupportedFeatureError } from '@tessamp/lang';
import type { Launch } from '@tessamp/runtime';
import { type Choice, sameItems } from '../program.js';
import { readReports } from '../reports.js';
import type { Shader } from '../shader.js';
import type { Source } from '../wgsl/bindings.js';
import type { Encoder, Ticket } from './batch.js';
import { backendFailure, type Resource } from './connection.js';
import { type Memory, roundUp } from './memory.js';
import type { Queue } from './queue.js';

const COMPUTE_STAGE = 4;
const MAX_BIND_GROUPS = 32;
const NO_SCRATCH: Gathering = { scratch: undefined, parts: [] };

export type Job = Omit<Launch<Memory>, 'background'>;

/** The buffers that share the last binding, and their places in it. */
interface Gathering {
  readonly scratch: Memory | undefined;
  readonly parts: readonly { memory: Memory; written: boolean; base: number; bytes: number }[];
}

export class Pipeline implements Resource {
  pending: Promise<void> | undefined;
  failure: AmpError | undefined;
  readonly #queue: Queue;
  readonly #shader: Shader;
  readonly #tables: Memory | undefined;
  /** The newest first. */
  readonly #bindGroups: { bound: readonly Memory[]; group: GPUBindGroup }[] = [];
  #previous: { job: Job; words: Uint32Array } | undefined;
  #layout!: GPUBindGroupLayout;
  #pipeline!: GPUComputePipeline;

  constructor(queue: Queue, shader: Shader) {
    this.#queue = queue;
    this.#shader = shader;
    if (shader.bindings.some(({ members }) => members.some(({ source }) => source === 'tables'))) {
      this.#tables = queue.arrays.take(shader.tables.length);
      queue.upload(this.#tables, 0, shader.tables);
    }
    queue.connection.prepare(this, (device) => this.#create(device));
  }

  release(): void {
    if (this.#tables) this.#queue.arrays.give(this.#tables);
  }

  launch(job: Job, { grid, work }: Choice, fills?: Memory): Ticket {
    const { bindings, reports, uniforms } = this.#shader;
    const { buffers, domain, parameters } = job;
    const { scratch, parts } = this.#gather(job);
    // Launches with the same numbers share a block, but each has reports of its own.
    const previous = reports || scratch ? undefined : this.#previous;
    const repeats =
      previous && sameItems(previous.job.parameters, parameters) && sameItems(previous.job.domain, domain);
    const words = repeats
      ? previous.words
      : uniforms.encode({ parameters, domain, bases: parts.map(({ base }) => base), lastGroup: grid.lastGroup });
    if (!repeats) this.#previous = { job, words };
    const ticket = this.#queue.add({
      memories: this.#tables || scratch ? buffers.concat(this.#tables ?? [], scratch ?? []) : buffers,
      pipeline: this,
      fills,
      work,
      uniforms: words,
      reportBytes: reports?.bytes ?? 0,
      encode: (encoder, { uniformOffset, reportOffset }) => {
        if (reports) words[uniforms.reportWord] = reportOffset / 4;
        encoder.setUniforms(uniformOffset, words);
        for (const { memory, base, bytes } of parts) encoder.copy(memory, 0, scratch!, base, bytes);
        const bound = bindings.map(({ members }) => {
          const { source } = members[0]!;
          return members.length > 1
            ? scratch!
            : source === 'reports'
              ? encoder.buffers.reports
              : this.#memoryOf(source, job);
        });
        encoder.dispatch(this.#pipeline, this.#bindGroup(encoder, bound), uniformOffset, grid.counts);
        for (const { memory, written, base, bytes } of parts)
          if (written) encoder.copy(scratch!, base, memory, 0, bytes);
      },
      finish: (bytes) => readReports(reports!, bytes, parameters),
    });
    if (scratch) this.#queue.arrays.give(scratch);
    return ticket;
  }

  #memoryOf(source: Source, { buffers }: Job): Memory {
    return (typeof source === 'number' ? buffers[source] : this.#tables)!;
  }

  #gather(job: Job): Gathering {
    const members = this.#shader.bindings.at(-1)?.members;
    if (!members || members.length === 1) return NO_SCRATCH;
    let end = 0;
    const parts = members.map(({ source, written }) => {
      const memory = this.#memoryOf(source, job);
      const bytes = roundUp(memory.bytes, 8);
      return { memory, written, base: (end += bytes) - bytes, bytes };
    });
    const { arrays } = this.#queue;
    if (end > arrays.largest) {
      throw new UnsupportedFeatureError(
        `The kernel uses more buffers than this device's maxStorageBuffersPerShaderStage of ` +
          `${this.#shader.bindings.length}, and the ${members.length} that would share a binding hold ${end} bytes, ` +
          `over its maxStorageBufferBindingSize of ${arrays.largest}. Split the kernel, or use sections of one array.`,
      );
    }
    return { scratch: arrays.take(end), parts };
  }

  #bindGroup({ buffers }: Encoder, bound: readonly Memory[]): GPUBindGroup {
    const known = this.#bindGroups.find((entry) => sameItems(entry.bound, bound));
    if (known) return known.group;
    const resources = [
      { buffer: buffers.uniforms.buffer!, size: this.#shader.uniforms.bytes },
      ...bound.map((memory) => ({ buffer: memory.buffer! })),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = this.#queue.connection.device.createBindGroup({ layout: this.#layout, entries });
    if (this.#bindGroups.unshift({ bound, group }) > MAX_BIND_GROUPS) this.#bindGroups.pop();
    return group;
  }

  async #create(device: GPUDevice): Promise<AmpError | undefined> {
    const { code, bindings } = this.#shader;
    const buffers: GPUBufferBindingLayout[] = [
      { type: 'uniform', hasDynamicOffset: true },
      ...bindings.map(({ written }) => ({ type: written ? 'storage' : 'read-only-storage' }) as const),
    ];
    let created: Promise<AmpError | undefined> | undefined;
    const rejected = this.#queue.connection.guard('to compile a kernel', () => {
      const entries = buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer }));
      this.#layout = device.createBindGroupLayout({ entries });
      const layout = device.createPipelineLayout({ bindGroupLayouts: [this.#layout] });
      created = device
        .createComputePipelineAsync({ layout, compute: { module: device.createShaderModule({ code }) } })
        .then(
          (pipeline) => void (this.#pipeline = pipeline),
          (error: Error) => backendFailure('to compile a kernel', error),
        );
    });
    return (await rejected) ?? created;
  }
}

// One shader on one device: its pipeline, its tables and its bind groups, and the task that runs it.
import { type AmpError, UnsupportedFeatureError } from '@tessamp/lang';
import type { Launch } from '@tessamp/runtime';
import { product } from '../grid.js';
import { type Choice, sameItems } from '../program.js';
import { ReportReader } from '../reports.js';
import type { Shader } from '../shader.js';
import type { Pace, Slice } from '../slices.js';
import type { Source } from '../wgsl/bindings.js';
import type { Encoder, Task, Ticket } from './batch.js';
import { backendFailure, type Resource } from './connection.js';
import { type Memory, roundUp } from './memory.js';
import type { Queue } from './queue.js';
import { withoutSpinning } from './waiting.js';

const COMPUTE_STAGE = 4;
const MAX_BIND_GROUPS = 32;
/** A launch whose local arrays would spill more than this runs in slices, which use the same bytes in turn. */
const SPILL_BYTES = 2 ** 27;
const NO_SCRATCH: Gathering = { scratch: undefined, parts: [] };

export type Job = Omit<Launch<Memory>, 'background'>;

/** The buffers that share the last binding, and their places in it. */
interface Gathering {
  readonly scratch: Memory | undefined;
  readonly parts: readonly { memory: Memory; written: boolean; base: number; bytes: number }[];
}

/** A slice, or a whole launch. */
type Part = Pick<Slice, 'first' | 'counts'> & { readonly work: number; readonly timed: Task['timed'] };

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

  launch(job: Job, { grid, work }: Choice, pace: Pace, fills?: Memory): Ticket {
    const { bindings, reports, uniforms, sliced, spillBytes } = this.#shader;
    const { buffers, domain, parameters } = job;
    const groups = product(grid.counts);
    const mostGroups = spillBytes > 0 ? Math.min(groups, this.#groupsThatSpill()) : groups;
    const { scratch, parts } = this.#gather(job);
    const spill = spillBytes > 0 ? this.#queue.arrays.take(mostGroups * spillBytes) : undefined;
    const own = this.#tables || scratch || spill;
    const memories = own ? buffers.concat(this.#tables ?? [], scratch ?? [], spill ?? []) : buffers;
    const reader = reports && new ReportReader(reports, parameters);
    const encode = (slice?: Slice): Uint32Array =>
      uniforms.encode({ parameters, domain, bases: parts.map(({ base }) => base), lastGroup: grid.lastGroup, slice });
    const taskFor = (words: Uint32Array, part: Part): Task => ({
      memories,
      pipeline: this,
      fills,
      work: part.work,
      timed: part.timed,
      uniforms: words,
      reportBytes: reports?.bytes ?? 0,
      encode: (encoder, { uniformOffset, reportOffset }) => {
        if (reports) words[uniforms.reportWord] = reportOffset / 4;
        encoder.setUniforms(uniformOffset, words);
        for (const { memory, base, bytes } of parts) encoder.copy(memory, 0, scratch!, base, bytes);
        const bound = bindings.map(({ members }) => {
          const { source } = members[0]!;
          if (members.length > 1) return scratch!;
          return source === 'reports'
            ? encoder.buffers.reports
            : source === 'spill'
              ? spill!
              : this.#memoryOf(source, job);
        });
        encoder.dispatch(this.#pipeline, this.#bindGroup(encoder, bound), uniformOffset, part.counts);
        for (const { memory, written, base, bytes } of parts)
          if (written) encoder.copy(scratch!, base, memory, 0, bytes);
      },
      finish: (bytes) => reader!.read(bytes, part.first + product(part.counts) === groups),
    });
    function* slices(): Generator<Task> {
      for (const slice of pace.slices(grid.counts, work, mostGroups)) yield taskFor(encode(slice), slice);
    }
    let ticket: Ticket;
    if (sliced && (mostGroups < groups || !pace.allows(work, groups))) {
      const whole = { memories, pipeline: this, fills, reportBytes: reports?.bytes ?? 0, encode: (): void => {} };
      ticket = this.#queue.addSliced(whole, slices());
    } else {
      // Launches with the same numbers share a block, but each has reports of its own.
      const previous = reports || scratch ? undefined : this.#previous;
      const repeats =
        previous && sameItems(previous.job.parameters, parameters) && sameItems(previous.job.domain, domain);
      const words = repeats ? previous.words : encode();
      if (!repeats) this.#previous = { job, words };
      ticket = this.#queue.add(taskFor(words, { first: 0, counts: grid.counts, work, timed: pace.timer(work) }));
    }
    if (scratch) this.#queue.arrays.give(scratch);
    if (spill) this.#queue.arrays.give(spill);
    return ticket;
  }

  /** How many workgroups' local arrays fit in one buffer. */
  #groupsThatSpill(): number {
    const [{ spillBytes }, { largest }] = [this.#shader, this.#queue.arrays];
    if (spillBytes <= largest) return Math.max(1, Math.floor(Math.min(SPILL_BYTES, largest) / spillBytes));
    throw new UnsupportedFeatureError(
      `The variables of one tile's work-items take ${spillBytes} bytes, over this device's ` +
        `maxStorageBufferBindingSize of ${largest}. Use a smaller tile.`,
    );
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
      const compute = { module: device.createShaderModule({ code }) };
      created = withoutSpinning(device.createComputePipelineAsync({ layout, compute })).then(
        (pipeline) => void (this.#pipeline = pipeline),
        (error: Error) => backendFailure('to compile a kernel', error),
      );
    });
    return (await rejected) ?? created;
  }
}

// One shader on one device: its pipeline, its tables and its bind groups, and the task that runs it.
import { UnsupportedFeatureError } from '@tessamp/lang';
import type { AmpError } from '@tessamp/lang';
import type { Launch } from '@tessamp/runtime';
import type { Grid } from '../grid.js';
import { readReports } from '../reports.js';
import type { Shader } from '../shader.js';
import type { Source } from '../wgsl/bindings.js';
import { backendFailure, type Resource } from './connection.js';
import { type Memory, roundUp } from './memory.js';
import type { Encoding, Queue, Ticket } from './queue.js';

const COMPUTE_STAGE = 4;
const MAX_BIND_GROUPS = 64;

export class Pipeline implements Resource {
  pending: Promise<void> | undefined;
  failure: AmpError | undefined;
  readonly #queue: Queue;
  readonly #shader: Shader;
  readonly #tables: Memory | undefined;
  readonly #bindGroups = new Map<string, GPUBindGroup>();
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

  launch({ buffers, domain, parameters }: Omit<Launch<Memory>, 'background'>, grid: Grid, fills?: Memory): Ticket {
    const { bindings, reports, uniforms } = this.#shader;
    const memoryOf = (source: Source): Memory => (typeof source === 'number' ? buffers[source] : this.#tables)!;
    const last = bindings.at(-1)?.members ?? [];
    const { scratch, parts } = this.#gather(last.length > 1 ? last.map(({ source }) => memoryOf(source)) : []);
    const ticket = this.#queue.add({
      memories: [...buffers, ...[this.#tables, scratch].filter((memory) => memory !== undefined)],
      pipeline: this,
      fills,
      uniformBytes: uniforms.bytes,
      reportBytes: reports?.bytes ?? 0,
      encode: (encoding, { uniformOffset, reportOffset }) => {
        const bases = parts.map(({ base }) => base);
        const numbers = { parameters: [...parameters, reportOffset / 4], domain, bases, lastGroup: grid.lastGroup };
        uniforms.write(encoding.uniformData, uniformOffset, numbers);
        for (const { memory, base, bytes } of parts) encoding.copy(memory, 0, scratch!, base, bytes);
        const bound = bindings.map(({ members: [first, second] }) =>
          second ? scratch! : first!.source === 'reports' ? encoding.reports : memoryOf(first!.source),
        );
        const pass = encoding.pass();
        pass.setPipeline(this.#pipeline);
        pass.setBindGroup(0, this.#bindGroup(encoding, bound), [uniformOffset]);
        pass.dispatchWorkgroups(grid.counts[0]!, grid.counts[1] ?? 1, grid.counts[2] ?? 1);
        parts.forEach(
          ({ memory, base, bytes }, k) => last[k]!.written && encoding.copy(scratch!, base, memory, 0, bytes),
        );
      },
      finish: (bytes) => reports && readReports(reports, bytes, parameters),
    });
    if (scratch) this.#queue.arrays.give(scratch);
    return ticket;
  }

  /** Lays out the buffers that share the last binding. */
  #gather(members: readonly Memory[]): { scratch?: Memory; parts: { memory: Memory; base: number; bytes: number }[] } {
    if (members.length === 0) return { parts: [] };
    let end = 0;
    const parts = members.map((memory) => {
      const bytes = roundUp(memory.bytes, 8);
      return { memory, base: (end += bytes) - bytes, bytes };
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

  #bindGroup({ uniforms }: Encoding, bound: readonly Memory[]): GPUBindGroup {
    const key = bound.map(({ id }) => id).join();
    let group = this.#bindGroups.get(key);
    if (!group) {
      const resources = [
        { buffer: uniforms.buffer!, size: this.#shader.uniforms.bytes },
        ...bound.map((memory) => ({ buffer: memory.buffer! })),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      group = this.#queue.connection.device.createBindGroup({ layout: this.#layout, entries });
      if (this.#bindGroups.size >= MAX_BIND_GROUPS) this.#bindGroups.clear();
      this.#bindGroups.set(key, group);
    }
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

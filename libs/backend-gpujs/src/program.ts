// A kernel's two plans, and the choice between them at each launch.
import type { Buffer, ConstantBuffer, Kernel } from '@tessamp/ir';
import { TYPE_RANGES } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import type { Launch } from '@tessamp/runtime';
import type { Device } from './device.js';
import type { Dialect } from './dialect.js';
import type { Inputs } from './lower/lower.js';
import { Memory } from './memory.js';
import { type DirectPlan, planDirect } from './plan/direct.js';
import { prepare, type Prepared } from './plan/prepare.js';
import { planResumable, type ResumablePlan } from './plan/resumable.js';
import { commit } from './run/commit.js';
import { computeOutputs, directVariant } from './run/direct.js';
import type { Job, Sizes, Steps } from './run/job.js';
import { resumableVariant, runResumable } from './run/resumable.js';

export class Program {
  readonly #kernel: Kernel;
  readonly #dialect: Dialect;
  readonly #prepared: Prepared;
  /** Or why there is none. */
  readonly #direct: DirectPlan | string;
  #resumable: ResumablePlan | undefined;
  readonly #tables = new Map<Buffer, Memory>();

  constructor(kernel: Kernel, dialect: Dialect) {
    this.#kernel = kernel;
    this.#dialect = dialect;
    this.#prepared = prepare(kernel, dialect);
    this.#direct = planDirect(kernel, this.#prepared, dialect);
  }

  *run(device: Device, { domain, parameters, buffers, background }: Launch<Memory>): Steps {
    const memoryOf = (buffer: Buffer): Memory =>
      buffer.space === 'global' ? buffers[buffer.binding]! : this.#table(buffer as ConstantBuffer);
    const job: Job = { device, dialect: this.#dialect, domain, parameters, background, memoryOf };
    const direct = this.#direct;
    if (typeof direct !== 'string') {
      const planes = computeOutputs(direct, job);
      if (planes) return direct.outputs.forEach((output, k) => commit(output, planes[k]!, job));
      yield;
    }
    yield* runResumable(this.#resumablePlan(), job);
  }

  release(): void {
    this.#tables.forEach((memory) => memory.changed());
  }

  /** It sees no data, so it takes integers in arrays to have any value. */
  explain(sizes: Sizes): { remarks: string[]; code: string } {
    const direct = this.#direct;
    const anyValue: Inputs['elements'] = (_, element) => TYPE_RANGES[element];
    if (typeof direct === 'string') {
      const { pass, stateRows, logRows } = resumableVariant(this.#resumablePlan(), sizes, anyValue).machine(false);
      const remarks = [
        `It runs in resumable passes, because ${direct}.`,
        `A pass takes at least ${stateRows + logRows} gpu.js threads for each work-item.`,
      ];
      return { remarks, code: pass.text };
    }
    const variant = directVariant(direct, sizes, anyValue);
    const passes = direct.outputs.map((_, k) => variant.output(k));
    const remarks = ['It writes only at its own index, so it is one gpu.js kernel for each output.'];
    if (variant.mayFail) {
      passes.unshift(variant.check(false));
      remarks.push('One more kernel runs first, since the sizes of the launch do not show that no work-item can fail.');
    }
    return { remarks, code: passes.map(({ text }) => text).join('\n\n') };
  }

  #table(table: ConstantBuffer): Memory {
    let memory = this.#tables.get(table);
    if (!memory) {
      this.#tables.set(table, (memory = new Memory(table.data.length * elementSize(table.element))));
      memory.view(table.element).set(table.data);
    }
    return memory;
  }

  #resumablePlan(): ResumablePlan {
    return (this.#resumable ??= planResumable(this.#kernel, this.#prepared, this.#dialect));
  }
}

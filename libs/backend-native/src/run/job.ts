// A plan whose variants are built, in the form that the pool reads.
import { alignUp, type AtomicUse, FRAME_MARGIN, type Plan, type Program, regionBytes } from '@tessamp/simd';
import type { Executable } from './loaded-program.js';
import type { Block } from './memory.js';
import { JOB_FIELDS, MERGES } from './pool-source.js';
import { type Address, addressOf } from './runtime.js';

const FRAMES = JOB_FIELDS.indexOf('frames');
const COPIES = JOB_FIELDS.indexOf('copies');

export class Job {
  readonly address: Address;
  /** From one thread's frame to the next. */
  readonly frameBytes: number;
  /** One thread's copies of the buffers that the kernel accumulates into. */
  readonly copiesBytes: number = 0;
  readonly #numbers: Float64Array;

  /** A plan is for one size of each copied buffer, so any launch's `buffers` will do. */
  constructor({ kernel }: Program, plan: Plan, executables: readonly Executable[], buffers: readonly Block[]) {
    this.frameBytes = alignUp(Math.max(...executables.map(({ frameBytes }) => frameBytes))) + 2 * FRAME_MARGIN;
    const regions = plan.regions.map(({ chunksToEnd }, k) => [executables[k]!.run, chunksToEnd]);
    const copies: number[][] = [];
    for (const use of plan.sharing.copied) {
      const { bytes } = buffers[use.buffer.binding]!;
      copies.push([use.buffer.binding, this.copiesBytes, bytes >>> 2, mergeNumber(use)]);
      // A spare line, since processors fetch them in pairs.
      this.copiesBytes += alignUp(bytes) + 64;
    }
    const fields: Record<(typeof JOB_FIELDS)[number], number> = {
      frames: 0,
      frameBytes: this.frameBytes,
      bindings: kernel.buffers.length,
      regionBytes: regionBytes(kernel.rank),
      regionCount: regions.length,
      copies: 0,
      copiesBytes: this.copiesBytes,
      copyCount: copies.length,
    };
    this.#numbers = Float64Array.from([...JOB_FIELDS.map((name) => fields[name]), ...regions.flat(), ...copies.flat()]);
    this.address = addressOf(new DataView(this.#numbers.buffer));
  }

  place(frames: Address, copies: Address): void {
    this.#numbers[FRAMES] = frames;
    this.#numbers[COPIES] = copies;
  }
}

function mergeNumber({ merge }: AtomicUse): number {
  const { combiner, type } = merge!;
  const name: keyof typeof MERGES =
    combiner === 'min' || combiner === 'max' ? `${combiner} ${type === 'i32' ? 'i32' : 'u32'}` : combiner;
  return Object.keys(MERGES).indexOf(name);
}

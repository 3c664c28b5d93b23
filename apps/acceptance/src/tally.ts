// A class whose kernel reaches private fields and a private method, which transpilers turn into calls of their helpers.
import { type AcceleratorView, allMemoryFence, type ArrayView, arrayView, atomicFetchAdd } from 'tessamp';
import { parallelForEach, tileStaticMemoryFence } from 'tessamp';

export class Tally {
  static readonly #TILE = 4;
  readonly #totals = arrayView(new Int32Array(4));
  #weight = 1;
  readonly bias: number = 100;

  #square(x: number): number {
    return x * x;
  }

  /** Adds the square of its mirror image in the tile to each position's total. It needs both fences to wait. */
  add(on: AcceleratorView, values: ArrayView<'i32', 1>): void {
    parallelForEach(on, values.extent.tile(Tally.#TILE), () => [
      [
        values,
        Tally.#TILE,
        this.#totals,
        this.#weight,
        this.#square,
        this.bias,
        atomicFetchAdd,
        allMemoryFence,
        tileStaticMemoryFence,
      ],
      (t) => {
        const block = t.tileStatic('i32', Tally.#TILE);
        const [own] = t.local;
        block.set(own, values.get(t));
        tileStaticMemoryFence(t.barrier);
        const mirrored = block.get(Tally.#TILE - 1 - own);
        allMemoryFence(t.barrier);
        block.set(own, this.#square(mirrored));
        atomicFetchAdd(this.#totals.ref(own), this.#weight * block.get(own) + this.bias);
      },
    ]);
    this.#weight += 9;
  }

  totals(): Promise<Int32Array> {
    return this.#totals.toArrayAsync();
  }
}

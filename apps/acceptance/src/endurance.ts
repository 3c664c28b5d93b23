// A long-lived script on the accelerator that its argument names. It prints what it measured, and disposes of
// nothing at the end. Run it with --expose-gc.
import { setTimeout as pause } from 'node:timers/promises';
import { type AcceleratorName, array, arrayView, extent, openAccelerator } from 'tessamp';
import { parallelForEach, parallelForEachAsync, type Writable } from 'tessamp';

const ROUNDS = 10_000;
const WARM_ROUNDS = 2000;
const LONGEST = 97;

async function main(): Promise<void> {
  const accelerator = await openAccelerator(process.argv[2] as AcceleratorName);
  const on = accelerator.defaultView;

  function add(target: Writable<'i32', 1>, length: number, amount: number): void {
    parallelForEach(on, extent(length), () => [[target, amount], (i) => target.set(i, target.get(i) + amount)]);
  }

  async function footprint(): Promise<number[]> {
    await on.createMarker();
    // Array buffers are swept after the collection that finds them.
    for (let k = 0; k < 2; k++) await pause(0, gc!());
    const { heapUsed, external } = process.memoryUsage();
    const { programs, residentBytes } = accelerator.statistics;
    return [heapUsed + external, programs, residentBytes];
  }

  /** What grew once the caches were warm. */
  async function growth(round: (k: number) => unknown): Promise<Record<string, number | undefined>> {
    let before: number[] = [];
    for (let k = 0; k < ROUNDS; k++) {
      if (k === WARM_ROUNDS) before = await footprint();
      await round(k);
    }
    const [bytes, programs, residentBytes] = (await footprint()).map((after, k) => after - before[k]!);
    return { bytes, programs, residentBytes };
  }

  const counts = arrayView(new Int32Array(LONGEST));
  const launches = await growth((k) => add(counts, 1 + (k % LONGEST), 1));

  let total = 0;
  const rounds = await growth(async (k) => {
    const owned = array(extent(LONGEST), new Int32Array(LONGEST), on);
    add(owned, LONGEST, k);
    total += (await owned.toArrayAsync()).at(-1)!;
    owned.dispose();
  });

  const large = arrayView(new Float32Array(200_000));
  await parallelForEachAsync(on, large.extent, () => [[large], ([k]) => large.set(k, k)]);
  const last = (await large.toArrayAsync()).at(-1);
  console.log(JSON.stringify({ launches, rounds, counts: [...(await counts.toArrayAsync())], total, last }));
}

void main();

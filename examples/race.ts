// Finds a race with the reference accelerator, and then checks the cure: npx tsx examples/race.ts
import { arrayView, atomicFetchInc, KernelError, openAccelerator, parallelForEach } from 'tessamp';

const checker = (await openAccelerator('reference')).defaultView;
const rolls = arrayView(Int32Array.of(3, 1, 4, 1, 5, 2, 6, 5, 3, 5));

// Two work-items with the same roll may both read the old count. On a small input, that seldom shows.
const racy = arrayView(new Int32Array(6));
try {
  parallelForEach(checker, rolls.extent, () => [
    [rolls, racy],
    (i) => {
      const face = rolls.get(i) - 1;
      racy.set(face, racy.get(face) + 1);
    },
  ]);
  await racy.synchronizeAsync();
} catch (error) {
  if (!(error instanceof KernelError)) throw error;
  console.log(error.message);
}

const counts = arrayView(new Int32Array(6));
parallelForEach(checker, rolls.extent, () => [
  [rolls, counts, atomicFetchInc],
  (i) => atomicFetchInc(counts.ref(rolls.get(i) - 1)),
]);
console.log(`\nWith an atomic, the checker is content, and the counts are ${(await counts.toArrayAsync()).join(' ')}.`);

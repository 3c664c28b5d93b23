// What any install of tessamp must do. It prints what became of each optional accelerator.
import assert from 'node:assert/strict';
import { arrayView, openAccelerator, parallelForEach, parallelForEachAsync, preciseMath } from 'tessamp';
import required from './required.cjs';

const threads = await openAccelerator('wasm', { threads: 2 });
const sines = arrayView(new Float64Array(100_000));
await parallelForEachAsync(threads.defaultView, sines.extent, () => [
  [sines, preciseMath],
  ([i]) => sines.set(i, preciseMath.sin(i)),
]);
assert.match(threads.description, /2 threads/);
assert.equal(sines.get(99_999), preciseMath.sin(99_999));

const checker = (await openAccelerator('reference')).defaultView;
assert.throws(
  () => {
    parallelForEach(checker, sines.section([0], [4]).extent, () => [[sines], ([i]) => sines.set(i >> 1, i)]);
    checker.wait();
  },
  { code: 'race' },
);

assert.equal(required.parallelForEach, parallelForEach);

const outcomes = {};
for (const name of ['gpujs', 'native', 'webgpu']) {
  try {
    const { defaultView } = await openAccelerator(name);
    const squares = arrayView(new Int32Array(4));
    parallelForEach(defaultView, squares.extent, () => [[squares], ([i]) => squares.set(i, i * i)]);
    outcomes[name] = (await squares.toArrayAsync()).join();
  } catch (error) {
    outcomes[name] = error.message;
  }
}
console.log(JSON.stringify(outcomes));

// Compiled both as an ES module and as CommonJS, in a project that has nothing but tessamp.
import { type ArrayView, arrayView, extent, fastMath, parallelForEach } from 'tessamp';

const roots: ArrayView<'f32', 2> = arrayView(extent(2, 2), Float32Array.of(1, 4, 9, 16));
parallelForEach(roots.extent, () => [[roots, fastMath], (i) => roots.set(i, fastMath.sqrt(roots.get(i)))]);
console.log(roots.toArray().join());

export function wrongRank(): number {
  // @ts-expect-error The types are there, and are not `any`.
  return roots.get(1, 2, 3);
}

// The exports that can reach the default accelerator. They are the runtime's own objects. Each passes through a pure
// call that names the stock accelerators, so a bundle holds the back ends exactly when it uses one of these, and
// nothing is made or registered until a program first needs an accelerator.
import * as arrays from '@tessamp/array';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import * as graphics from '@tessamp/graphics';
import * as runtime from '@tessamp/runtime';
import { offerAccelerators } from '@tessamp/runtime/internal';

/** The build defines it, for the `browser` export condition. */
declare const BROWSER_BUILD: true | undefined;

function stockedWithChecker<T>(value: T): T {
  offerAccelerators({ wasm: wasmAccelerator, reference: referenceAccelerator });
  return value;
}

/** A page has no `TESSAMP_ACCELERATOR`, so it can reach the checker only through `Accelerator`. */
function stocked<T>(value: T): T {
  if (typeof BROWSER_BUILD === 'undefined') return stockedWithChecker(value);
  offerAccelerators({ wasm: wasmAccelerator });
  return value;
}

/** A device that holds data and runs kernels. `wasm` and `reference` are always available, and `wasm` is the default. */
export const Accelerator: typeof runtime.Accelerator = /*#__PURE__*/ stockedWithChecker(runtime.Accelerator);
/** A device that holds data and runs kernels. */
export type Accelerator = runtime.Accelerator;
/** Makes an array: dense storage that stays on one accelerator. */
export const array: typeof arrays.array = /*#__PURE__*/ stocked(arrays.array);
/** Makes a view of host memory, of an array or of nothing, without copying. */
export const arrayView: typeof arrays.arrayView = /*#__PURE__*/ stocked(arrays.arrayView);
/** Compiles a kernel as `parallelForEach` would, and says how it would run. */
export const explain: typeof runtime.explain = /*#__PURE__*/ stocked(runtime.explain);
/** Runs a kernel once for each index of a domain: `parallelForEach([acceleratorView,] domain, kernel)`. */
export const parallelForEach: typeof runtime.parallelForEach = /*#__PURE__*/ stocked(runtime.parallelForEach);
/** As `parallelForEach`, leaving the event loop free. It takes `{ signal }` last, and gives a future. */
export const parallelForEachAsync: typeof runtime.parallelForEachAsync = /*#__PURE__*/ stocked(
  runtime.parallelForEachAsync,
);
/** Makes a texture: texels in one of the packed formats, which kernels can read, write and sample. */
export const texture: typeof graphics.texture = /*#__PURE__*/ stocked(graphics.texture);

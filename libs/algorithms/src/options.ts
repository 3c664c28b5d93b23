// Checks the arguments that hold no data, and chooses the accelerator.
import { layoutOf } from '@tessamp/array/internal';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { Accelerator, type AcceleratorView } from '@tessamp/runtime';
import { offerAccelerators } from '@tessamp/runtime/internal';
import type { Operand } from './operands.js';

/** The options that every algorithm takes last. */
export interface AlgorithmOptions {
  /** Where to run. The default is where the arrays among the operands live, or else the default accelerator. */
  readonly accelerator?: Accelerator | AcceleratorView | undefined;
  /** Aborting it rejects the call with an `AbortError`. What the destination then holds is unspecified. */
  readonly signal?: AbortSignal | undefined;
  /** With `'f64'`, every fraction that the algorithm computes is binary64. The default is `'f32'`. */
  readonly reals?: 'f32' | 'f64' | undefined;
}

/** The default for a call that may be short, which then has nothing to check. */
export const NO_OPTIONS: AlgorithmOptions = {};

export function checkOptions(options: unknown, ...ownNames: string[]): void {
  if (options === NO_OPTIONS) return;
  const names = ['accelerator', 'signal', 'reals', ...ownNames];
  if (Object.prototype.toString.call(options) !== '[object Object]' || acceleratorViewOf(options)) {
    throw new AmpError(`Expected options such as \`{ accelerator }\` last, got ${describeValue(options)}.`);
  }
  const unknown = Object.keys(options as object).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new AmpError(`There is no option \`${unknown}\`. There are: ${names.join(', ')}.`);
  const { reals } = options as AlgorithmOptions;
  if (reals !== undefined && reals !== 'f32' && reals !== 'f64')
    throw new AmpError(`Expected 'f32' or 'f64' as \`reals\`, got ${describeValue(reals)}.`);
}

export function checkFlag(name: string, given: unknown): boolean {
  if (given === undefined || typeof given === 'boolean') return !!given;
  throw new AmpError(`Expected true or false as \`${name}\`, got ${describeValue(given)}.`);
}

export function checkNumber(name: string, given: unknown): void {
  if (typeof given !== 'number') throw new AmpError(`Expected a number as \`${name}\`, got ${describeValue(given)}.`);
}

export function chooseAcceleratorView(given: unknown, operands: readonly Operand[]): AcceleratorView {
  const view = acceleratorViewOf(given);
  if (view && !view.isAutoSelection) return view;
  if (!view && given !== undefined) {
    throw new AmpError(
      `Expected an accelerator or an accelerator view as \`accelerator\`, got ${describeValue(given)}. ` +
        `Get one with \`await openAccelerator('${typeof given === 'string' ? given : 'wasm'}')\`.`,
    );
  }
  for (const { data } of operands) {
    const home = layoutOf(data)?.storage.home;
    if (home?.device) return home.view;
  }
  // Only `cpu` exists where `tessamp` is absent, or was bundled away, and the program has registered nothing.
  if (Accelerator.getAll().length === 1) offerAccelerators({ wasm: wasmAccelerator, reference: referenceAccelerator });
  return Accelerator.getAutoSelectionView().memorySpace().view;
}

function acceleratorViewOf(given: unknown): AcceleratorView | undefined {
  const view = ((given as Partial<Accelerator> | undefined)?.defaultView ?? given) as AcceleratorView | undefined;
  return typeof view?.memorySpace === 'function' ? view : undefined;
}

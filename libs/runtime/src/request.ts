// From the arguments of a launch to what will run and where, with every check that needs no memory.
import {
  fetchLists,
  fetchRows,
  type Layout,
  layoutOf,
  overlap,
  substitutesFor,
  withSubstitutes,
} from '@tessamp/array/internal';
import type { Invocation, LaunchContext } from '@tessamp/compiler';
import { AmpError } from '@tessamp/lang';
import type { Accelerator } from './accelerator.js';
import { type AcceleratorView, type Target, targetOf } from './accelerator-view.js';
import type { Engine } from './engine.js';
import { resolveKernel } from './kernels.js';
import { checkDomain } from './limits.js';
import { type LaunchOptions, parseOptions } from './options.js';

export interface Request {
  readonly target: Target;
  readonly engine: Engine;
  readonly domain: readonly number[];
  readonly invocation: Invocation;
  /** One for each of the kernel's views, and `undefined` for a constant table. */
  readonly layouts: readonly (Layout | undefined)[];
  readonly options: LaunchOptions;
  /** Whether it is one step of a library's call, whose user asked for a result and not for a launch in the background. */
  readonly isStep: boolean;
}

export function makeRequest(
  view: unknown,
  domain: unknown,
  kernel: unknown,
  given: unknown,
  findDefault: () => Accelerator,
  isStep: boolean = false,
): Request {
  const options = parseOptions(given);
  const explicit = view === undefined || (view as AcceleratorView | null)?.isAutoSelection ? undefined : targetOf(view);
  const checked = checkDomain(domain);
  const targetFor = (layouts: Request['layouts']): Target =>
    explicit ?? homeOf(layouts) ?? targetOf(findDefault().defaultView);
  const context: LaunchContext = {
    domain: checked.lengths,
    reals: options.reals,
    emulatesDoubles(views) {
      const capabilities = targetFor(views.map(layoutOf)).engine?.backend.capabilities;
      return !!capabilities && (capabilities.emulatesDoublePrecision ?? !capabilities.supportsDoublePrecision);
    },
  };
  const [invocation, layouts] = bindCaptures(() => resolveKernel(kernel, checked, context));
  const target = targetFor(layouts);
  const { engine } = target;
  if (!engine) {
    throw new AmpError(
      'The "cpu" accelerator only holds data, and runs no kernels. Launch on another, such as "wasm", and capture ' +
        '`arrayView(array)` in the place of an array that is on "cpu".',
      'invalid-operation',
    );
  }
  checkArrays(invocation, layouts, target);
  return { target, engine, domain: checked.lengths, invocation, layouts, options, isStep };
}

/** Reads the captures, and again in the rare launch whose data turns out to need fetching or sharing first. */
function bindCaptures(resolve: () => Invocation): [Invocation, Request['layouts']] {
  let invocation = resolve();
  const hadStaleRows = invocation.rows.length > 0 && invocation.rows.map(fetchRows).includes(true);
  if (fetchLists(invocation.captured) || hadStaleRows) invocation = resolve();
  const layouts = invocation.views.map(layoutOf);
  checkRows(invocation, layouts);
  const substitutes = substitutesFor(layouts, invocation.kernel.views);
  if (!substitutes) return [invocation, layouts];
  return withSubstitutes(substitutes, () => {
    const shared = resolve();
    return [shared, shared.views.map(layoutOf)];
  });
}

/** Where the captured arrays are, or failing that, the arrays under the captured views. */
function homeOf(layouts: Request['layouts']): Target | undefined {
  let underView: Target | undefined;
  for (const layout of layouts) {
    const home = layout?.storage.home as Target | undefined;
    if (home && layout!.isArray) return home;
    if (home?.engine) underView ??= home;
  }
  return underView;
}

function checkArrays({ kernel }: Invocation, layouts: Request['layouts'], target: Target): void {
  for (let k = 0; k < layouts.length; k++) {
    const home = layouts[k]?.isArray ? layouts[k]!.storage.home : undefined;
    if (!home || home === target) continue;
    const [from, to] = [home, target].map(({ view }) => view.accelerator.devicePath);
    const { name } = kernel.views[k]!;
    throw new AmpError(
      `The array \`${name}\` is on a view of "${from}", and the launch is on another view, of "${to}". ` +
        `Launch on \`${name}.acceleratorView\`, copy the array, or capture \`arrayView(${name})\`, which moves as needed.`,
      'invalid-operation',
    );
  }
}

/** Rows are laid end to end on a device, so they cannot share a buffer with a view that has them in another order. */
function checkRows({ kernel: { views } }: Invocation, layouts: Request['layouts']): void {
  if (!layouts.some((layout) => layout?.storage.hasRows)) return;
  for (const [w, written] of layouts.entries()) {
    if (!written || !views[w]!.writes) continue;
    for (const [k, other] of layouts.entries()) {
      if (!other || other.storage.directory === written.storage.directory || !overlap(written, other)) continue;
      throw new AmpError(
        `The kernel writes \`${views[w]!.name}\`, which is the same memory as a part of \`${views[k]!.name}\`, and only ` +
          'one of them is a view of those rows. Take the other from it, with `project` or `section`.',
      );
    }
  }
}

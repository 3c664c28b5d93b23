// From the arguments of a launch to what will run and where, with every check that needs no memory.
import { type Layout, layoutOf, overlap } from '@tessamp/array/internal';
import type { Invocation } from '@tessamp/compiler';
import { AmpError } from '@tessamp/lang';
import type { Accelerator } from './accelerator.js';
import { type AcceleratorView, type Site, siteFor } from './accelerator-view.js';
import type { Engine } from './engine.js';
import { resolveKernel } from './kernels.js';
import { checkDomain } from './limits.js';
import { type LaunchOptions, parseOptions } from './options.js';

export interface Request {
  readonly site: Site;
  readonly engine: Engine;
  readonly domain: readonly number[];
  readonly invocation: Invocation;
  /** One for each of the kernel's views, and `undefined` for a constant table. */
  readonly layouts: readonly (Layout | undefined)[];
  readonly options: LaunchOptions;
}

export function makeRequest(
  view: unknown,
  domain: unknown,
  kernel: unknown,
  given: unknown,
  findDefault: () => Accelerator,
): Request {
  const options = parseOptions(given);
  const explicit = view === undefined || (view as AcceleratorView | null)?.isAutoSelection ? undefined : siteFor(view);
  const checked = checkDomain(domain);
  const siteOf = (layouts: Request['layouts']): Site =>
    explicit ?? homeOf(layouts) ?? siteFor(findDefault().defaultView);
  const invocation = resolveKernel(kernel, checked, {
    domain: checked.lengths,
    reals: options.reals,
    emulatesDoubles(views) {
      const capabilities = siteOf(views.map(layoutOf)).engine?.backend.capabilities;
      return !!capabilities && (capabilities.emulatesDoublePrecision ?? !capabilities.supportsDoublePrecision);
    },
  });
  const layouts = invocation.views.map(layoutOf);
  checkAliasing(invocation, layouts);
  const site = siteOf(layouts);
  const { engine } = site;
  if (!engine) {
    throw new AmpError(
      'The "cpu" accelerator only holds data, and runs no kernels. Launch on another, such as "wasm", and capture ' +
        '`arrayView(array)` in the place of an array that is on "cpu".',
      'invalid-operation',
    );
  }
  checkArrays(invocation, layouts, site);
  return { site, engine, domain: checked.lengths, invocation, layouts, options };
}

/** Where the captured arrays are, or failing that, the arrays under the captured views. */
function homeOf(layouts: Request['layouts']): Site | undefined {
  let underView: Site | undefined;
  for (const layout of layouts) {
    const home = layout?.storage.home as Site | undefined;
    if (home && layout!.isArray) return home;
    if (home?.engine) underView ??= home;
  }
  return underView;
}

function checkArrays({ kernel }: Invocation, layouts: Request['layouts'], target: Site): void {
  for (let k = 0; k < layouts.length; k++) {
    const home = layouts[k]?.isArray ? layouts[k]!.storage.home : undefined;
    if (!home || home === target) continue;
    const [from, to] = [home, target].map(({ view }) => view.accelerator.devicePath);
    throw new AmpError(
      `The array \`${kernel.views[k]!.name}\` is on a view of "${from}", and the launch is on another view, of "${to}". ` +
        'Launch on `array.acceleratorView`, copy the array, or capture `arrayView(array)`, which moves as needed.',
      'invalid-operation',
    );
  }
}

function checkAliasing({ kernel: { views } }: Invocation, layouts: Request['layouts']): void {
  for (let w = 0; w < layouts.length; w++) {
    const written = layouts[w];
    if (!written || !views[w]!.writes) continue;
    for (let k = 0; k < layouts.length; k++) {
      const other = layouts[k];
      if (!other || other.storage === written.storage || !overlap(written, other)) continue;
      throw new AmpError(
        `The kernel writes \`${views[w]!.name}\`, which overlaps \`${views[k]!.name}\` in host memory, and the two views ` +
          'are unrelated. Make one view of that memory, and derive the other with `section`, `viewAs` or `asReadonly`.',
      );
    }
  }
}

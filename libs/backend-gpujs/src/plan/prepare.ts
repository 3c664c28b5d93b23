// What both ways of running a kernel start with: the kernel legalized for gpu.js, with its reports as markers.
import { buffersOf, contains, effectOf, expandCollectives, legalize, rewrite } from '@tessamp/ir';
import type { Atomic, Body, Features, IrFunction, Kernel, Report, SoftFloatOptions, Store } from '@tessamp/ir';
import { countInstructions, reachFor, simplifyUnlessHuge } from '@tessamp/ir/internal';
import type { Dialect } from '../dialect.js';
import { builtInFor } from '../lower/floats.js';
import { suitsGlsl } from '../lower/glsl.js';
import { marker } from '../lower/primitives.js';
import { isPrintable } from '../lower/print.js';

export interface ReportSite {
  readonly kind: 'failure' | 'print';
  readonly report: Report;
  /** The site stands for all of these, and its last argument says which. */
  readonly reports?: readonly Report[];
}

/** The report that a marker with these values makes. */
export function reportOf({ report, reports }: ReportSite, values: readonly number[]): Report {
  return reports?.[values[report.args.length]!] ?? report;
}

/** What a marker means. A write's arguments are the address and then the instruction's own. */
export type Site = ReportSite | { readonly kind: 'write'; readonly instruction: Store | Atomic };

export interface Prepared {
  /** Its accesses are all unchecked. */
  readonly body: Body;
  readonly sites: readonly Site[];
}

/** gpu.js calls a function once for each SIMD lane, so small ones are better inlined. */
const SMALL_FUNCTION = 16;
/**
 * A function of this size that gpu.js cannot call is still kept apart until it is printed. It is then lowered once for
 * all launches, its variables take no rows in a resumable pass, and its loops use no fuel.
 */
const LARGE_FUNCTION = 400;

function staysACall(fn: IrFunction, dialect: Dialect): boolean {
  const hidesLoops = dialect.loopLimit < Infinity && contains(fn.body, ({ kind }) => kind === 'loop');
  if (!hidesLoops && suitsGlsl(fn, dialect)) return true;
  if (hidesLoops || buffersOf(fn.body).some(({ space }) => space !== 'constant')) return false;
  return countInstructions(fn.body) > (isPrintable(fn) ? SMALL_FUNCTION : LARGE_FUNCTION);
}

function featuresOf(dialect: Dialect): Required<Features> {
  return {
    binary64: false,
    calls: (fn) => builtInFor(fn.id, dialect) !== undefined || staysACall(fn, dialect),
    boundsChecks: false,
    bitOps: [],
    wideAtomics: false,
    // gpu.js has no local arrays past four elements, and one in memory costs a pass for each read after a write.
    fastArrays: false,
    // The state machine adds labels of its own, so the printer has them all removed.
    labels: true,
  };
}

/** The most instructions that gpu.js is ever given to compile. `webasm` mode needs about 700 MB for them. */
export const LONGEST: number = 20_000;

/** Once a plan has routed its accesses, an array is memory that the host writes, and must not become variables. */
export function legalizeFor(body: Body, dialect: Dialect, { isRouted }: { isRouted: boolean }): Body {
  const hasIntegers = dialect.mode === 'webgl2' && dialect.loopLimit === Infinity;
  const softFloat: SoftFloatOptions = hasIntegers
    ? { registers: 'function' }
    : { registers: 'variables', copies: 'none' };
  return legalize({ body }, { ...featuresOf(dialect), fastArrays: isRouted }, softFloat).body;
}

export function prepare(kernel: Kernel, dialect: Dialect): Prepared {
  const sites: Site[] = [];
  const expanded = expandCollectives(kernel).body;
  const simple = simplifyUnlessHuge(expanded, reachFor(expanded, featuresOf(dialect)));
  // Bytecode needs only one copy of each routine and function, so a kernel that is sure to be that keeps its calls.
  const legal =
    countInstructions(simple) > LONGEST
      ? legalize({ body: simple }, { ...featuresOf(dialect), binary64: true, calls: true }).body
      : legalizeFor(simple, dialect, { isRouted: false });
  const body = rewrite(legal, (report) => {
    // A work-item's writes reach memory in order, so a fence has nothing to do.
    if (report.kind !== 'report') return report.kind === 'fence' ? [] : undefined;
    const fails = effectOf(report) === 'exits';
    return marker(
      fails ? 'fail' : 'record',
      sites.push({ kind: fails ? 'failure' : 'print', report }) - 1,
      report.args,
    );
  });
  return { body, sites };
}

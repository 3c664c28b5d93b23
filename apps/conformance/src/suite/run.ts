// Runs cases on accelerators, one at a time, and collects the report.
import { backendOf } from '@tessamp/runtime/internal';
import { type Accelerator, AcceleratorViewRemovedError, AmpError, ampUninitialize, setDebugSink } from 'tessamp';
import { requirements } from '../cases/index.js';
import { type AcceleratorReport, type CaseResult, type Report, REPORT_FORMAT } from '../report/report.js';
import { CaseFailure } from './expect.js';
import { type Case, type Context, type Requirement, shortfall, statementOf } from './requirement.js';
import { select } from './select.js';
import { namedTarget, type Target } from './target.js';

/** Where a run has got to. */
export interface Progress {
  readonly target: string;
  /** The case that is about to run, or has just run. */
  readonly id: string;
  /** Present once the case has run. */
  readonly result?: CaseResult;
  /** Cases finished, and cases in all, on this target. */
  readonly done: number;
  readonly total: number;
}

/** Options of `runSuite`. */
export interface RunOptions {
  /** Groups (`VIEW`), requirements (`VIEW-13`) or cases, with `*` for any text. The default is everything. */
  readonly patterns?: readonly string[];
  /** Seeds generated inputs, and the order of work-items on `reference`. The default is 1. */
  readonly seed?: number;
  /** A case that is still waiting after this long fails. The default is 120. */
  readonly timeoutSeconds?: number;
  /** Called before and after each case. */
  readonly onProgress?: (progress: Progress) => void;
}

/** The accelerators that promise the same bits as each other, and as IEEE 754. */
export const EXACT_FLOATS: readonly string[] = ['wasm', 'native', 'reference'];
/** How long cases may keep the event loop before a page gets a chance to paint. */
const BUSY_MILLISECONDS = 100;

/**
 * Runs the suite on each target: a name such as `wasm` or `gpujs:webasm`, or a `Target`. It rejects only when a
 * pattern matches nothing or a target cannot be opened. Some cases call `ampUninitialize`, so accelerators and arrays
 * that the caller made before the run must be made again after it.
 */
export async function runSuite(targets: readonly (string | Target)[], options: RunOptions = {}): Promise<Report> {
  const { patterns = [], seed = 1 } = options;
  const selected = select(requirements, patterns);
  const resolved = targets.map((target) => (typeof target === 'string' ? namedTarget(target) : target));
  const repeated = resolved.find((target, k) => resolved.findIndex(({ name }) => name === target.name) < k);
  if (repeated) throw new AmpError(`"${repeated.name}" is named twice. Name each accelerator once.`);
  // A target that cannot be opened should stop the run at once, not after the others have had their turn.
  for (const target of resolved.slice(1)) await target.open(seed);

  const accelerators: AcceleratorReport[] = [];
  for (const target of resolved) accelerators.push(await runTarget(target, selected, seed, options));
  return {
    ...REPORT_FORMAT,
    createdAt: new Date().toISOString(),
    environment: environment(),
    seed,
    requirements: selected.map(statementOf),
    accelerators,
  };
}

async function runTarget(
  target: Target,
  selected: readonly Requirement[],
  seed: number,
  { timeoutSeconds = 120, onProgress }: RunOptions,
): Promise<AcceleratorReport> {
  const { name, options = ['--accelerator', name] } = target;
  const reopen = async (): Promise<Accelerator> => target.open(seed);
  let accelerator = await reopen();
  const { devicePath, description, ...limits } = accelerator.capabilities;
  const cases = selected.flatMap(({ id, cases }) =>
    Object.entries(cases).map(([key, one]) => ({
      id: `${id}/${key}`,
      ...(typeof one === 'function' ? { run: one } : one),
    })),
  );

  const results: CaseResult[] = [];
  let rested = performance.now();
  for (const one of cases) {
    const progress = { target: name, id: one.id, done: results.length, total: cases.length };
    onProgress?.(progress);
    const started = performance.now();
    const { reopens, ...outcome } = await runCase(one, { accelerator, seed, reopen }, timeoutSeconds);
    const result = { id: one.id, ...outcome, milliseconds: Math.round(performance.now() - started) };
    if (reopens) {
      ampUninitialize();
      accelerator = await reopen();
    }
    results.push(result);
    onProgress?.({ ...progress, result, done: results.length });
    if (performance.now() - rested > BUSY_MILLISECONDS) {
      await nextTurn();
      rested = performance.now();
    }
  }
  return { name, options, devicePath, description, capabilities: limits, results };
}

async function runCase(
  { needs = {}, restarts, run }: Case,
  given: Pick<Context, 'accelerator' | 'seed' | 'reopen'>,
  timeoutSeconds: number,
): Promise<Pick<CaseResult, 'status' | 'message'> & { readonly reopens: boolean }> {
  const { capabilities, defaultView: on } = given.accelerator;
  const lacking = shortfall(needs, capabilities);
  if (lacking) return { status: 'unsupported', message: lacking, reopens: false };

  const printed: string[] = [];
  const exactFloats = EXACT_FLOATS.includes(capabilities.devicePath);
  const inPlace = capabilities.canBlock && backendOf(given.accelerator).borrow !== undefined;
  const outerSink = setDebugSink((text, kind) => kind === 'output' && printed.push(text));
  // A failure that is still on its way belongs to this case, and must not land on the next.
  const drain = async (): Promise<void> => void (restarts || (await on.createMarker()));
  const attempt = async (): Promise<void> => {
    try {
      await run({ ...given, on, capabilities, exactFloats, inPlace, printed });
    } catch (error) {
      await drain().catch(() => undefined);
      throw error;
    }
    await drain();
  };
  try {
    await supervised(attempt, timeoutSeconds);
    return { status: 'pass', reopens: restarts === true };
  } catch (error) {
    const wrecked = error instanceof Timeout || error instanceof AcceleratorViewRemovedError;
    return { status: 'fail', message: describeFailure(error), reopens: restarts ?? wrecked };
  } finally {
    setDebugSink(outerSink);
  }
}

class Timeout extends CaseFailure {}

/** Also rejects when time is up, or for a future that failed unwatched, which would otherwise end a Node process. */
async function supervised(action: () => Promise<void>, seconds: number): Promise<void> {
  let interrupt!: (reason: unknown) => void;
  const interrupted = new Promise((_, reject) => (interrupt = reject));
  const timer = setTimeout(() => interrupt(new Timeout(`No result after ${seconds} s.`)), seconds * 1000);
  globalThis.process?.on?.('unhandledRejection', interrupt);
  try {
    await Promise.race([action(), interrupted]);
  } catch (error) {
    // Node reports the case's other failed futures only once this turn of the event loop is over.
    await nextTurn();
    throw error;
  } finally {
    clearTimeout(timer);
    globalThis.process?.off?.('unhandledRejection', interrupt);
  }
}

function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** An error from outside the model is a crash, and its stack is what its author needs. */
function describeFailure(error: unknown): string {
  if (error instanceof CaseFailure) return error.message;
  if (!(error instanceof Error) || error instanceof AmpError) return String(error);
  const frames = (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line));
  return [String(error), ...frames.slice(0, 5)].join('\n');
}

export function environment(): string {
  const node = globalThis.process;
  return node?.versions?.node ? `Node ${node.versions.node} on ${node.platform} ${node.arch}` : navigator.userAgent;
}

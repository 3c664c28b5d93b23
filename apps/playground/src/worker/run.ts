// Runs the editor's program with the chosen accelerator as its default, and times it.
import * as algorithms from '@tessamp/algorithms';
import { readOrigin } from '@tessamp/lang/internal';
import * as tessamp from 'tessamp';
import type { Events, Measure, Problem, Task } from '../messages.js';
import { deviceOf } from './devices.js';
import { GpuGuard } from './gpu-guard.js';
import { Marker } from './marks.js';
import { explainName } from './names.js';
import { Output } from './output.js';
import { readPicture } from './picture.js';
import { link, moduleUrl, withoutTypes } from './program.js';

/** A program that launches for ever must not bury the page in messages. */
const MAX_KERNELS = 16;
/** A program is run again for its warm time if it was this quick, and until this much is spent. */
const REPEAT_MILLISECONDS = 1500;
const MAX_REPEATS = 5;

const TOO_LONG =
  'A GPU cannot be interrupted, so the playground ends a work-item that would hold it for more than a second or two. ' +
  'Make the loop end sooner, or choose wasm, which runs until you press Stop.';

type Emit = (event: Events['run']) => void;
type Launcher = (...given: unknown[]) => unknown;

interface Execution {
  readonly measure: Measure;
  readonly paint: (() => ImageData) | undefined;
}

export const run: Task<'run'> = async ({ accelerator, source }, emit) => {
  const [marker, guard] = [new Marker(source), new GpuGuard()];
  const output = new Output((text, isWarning) =>
    emit({ type: 'output', text, marks: isWarning ? marker.inText(text) : [] }),
  );
  const openAccelerator = async (...given: Parameters<typeof tessamp.openAccelerator>): Promise<tessamp.Accelerator> =>
    guard.watch(await tessamp.openAccelerator(...given));
  const packages = { tessamp: { ...tessamp, ...explaining(emit), openAccelerator }, '@tessamp/algorithms': algorithms };
  let declared: ReadonlySet<string> = new Set();

  // A launch that nothing awaited, or a timer, may fail too.
  let failStray: (error: unknown) => void;
  addEventListener('unhandledrejection', (event) => (event.preventDefault(), failStray?.(event.reason)));
  addEventListener('error', (event) => (event.preventDefault(), failStray?.(event.error)));
  const attempt = (code: string): Promise<Execution> =>
    Promise.race([execute(code), new Promise<never>((_, reject) => (failStray = reject))]);

  /** Starts again for as long as a launch runs out of steps and the GPU can spare more. */
  async function firstRun(code: string): Promise<Execution> {
    for (;;) {
      const start = performance.now();
      const execution = attempt(code);
      // What is still queued may run out too, and must not fail the next attempt.
      await execution.catch(drain);
      if (!guard.failure) return execution;
      if (!guard.allowMore(performance.now() - start)) throw guard.failure;
      output.restart();
      emit({ type: 'again' });
    }
  }

  try {
    marker.stripped = await withoutTypes(source);
    const linked = link(marker.stripped, packages, output.console);
    declared = linked.declared;
    const chosen = await openAccelerator(accelerator);
    tessamp.Accelerator.setDefault(chosen);
    emit({ type: 'opened', device: deviceOf(chosen) });

    const { measure, paint } = await firstRun(linked.code);
    emit({ type: 'ran', measure, picture: paint?.() });
    output.silence();

    if (measure.launches === 0 || measure.milliseconds > REPEAT_MILLISECONDS) return undefined;
    const times: number[] = [];
    for (const end = performance.now() + REPEAT_MILLISECONDS; times.length < MAX_REPEATS && performance.now() < end;) {
      times.push((await attempt(linked.code)).measure.milliseconds);
    }
    emit({ type: 'repeated', milliseconds: Math.min(...times), runs: times.length });
    return undefined;
  } catch (error) {
    return guard.failure
      ? tooLong(marker.problem(guard.failure))
      : explainName(marker.problem(error), source, declared, packages);
  }
};

function tooLong({ message, marks }: Problem): Problem {
  return {
    title: 'The kernel ran too long',
    message: `${marks.length > 0 ? message : message.split('\n')[0]}\n${TOO_LONG}`,
    marks,
  };
}

function launchers(): tessamp.Accelerator[] {
  return tessamp.Accelerator.getAll().filter(({ devicePath }) => devicePath !== 'cpu');
}

/** Rejections that nothing handled are announced only after the current turn. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

async function drain(): Promise<void> {
  const queued = launchers().filter(({ devicePath }) => devicePath === 'webgpu');
  await Promise.allSettled(queued.map(async ({ defaultView }) => defaultView.createMarker()));
  await nextTurn();
}

async function execute(code: string): Promise<Execution> {
  for (const accelerator of launchers()) accelerator.resetStatistics();
  const start = performance.now();
  const exports = (await import(/* @vite-ignore */ moduleUrl(code))) as { default?: unknown };
  const paint = 'default' in exports ? await readPicture(exports.default) : undefined;
  const used = launchers().filter(({ statistics }) => statistics.launches > 0);
  for (const accelerator of used) await accelerator.defaultView.createMarker();
  const milliseconds = performance.now() - start;
  await nextTurn();
  const total = (key: keyof tessamp.Statistics): number => used.reduce((sum, one) => sum + one.statistics[key], 0);
  const measure = {
    milliseconds,
    devices: used.map(deviceOf),
    launches: total('launches'),
    compilations: total('compilations'),
    bytesUploaded: total('bytesUploaded'),
    bytesDownloaded: total('bytesDownloaded'),
  };
  return { measure, paint };
}

/** The launch functions, but that each kernel is explained before its first launch. */
function explaining(emit: Emit): object {
  const seen = new Set<string>();
  const wrap =
    (launch: Launcher): Launcher =>
    (...given) => {
      const text = String(given.find((argument) => typeof argument === 'function'));
      if (seen.size < MAX_KERNELS && !seen.has(text)) {
        seen.add(text);
        try {
          const { remarks, ir, code } = (tessamp.explain as Launcher)(...given) as tessamp.Explanation;
          emit({ type: 'kernel', kernel: { line: readOrigin(text)?.line, remarks, ir, code } });
        } catch {
          // The launch fails for the same reason, and in its own way.
        }
      }
      return launch(...given);
    };
  return {
    parallelForEach: wrap(tessamp.parallelForEach as Launcher),
    parallelForEachAsync: wrap(tessamp.parallelForEachAsync as Launcher),
  };
}

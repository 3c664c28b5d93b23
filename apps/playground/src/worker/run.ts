// Runs the editor's program with the chosen accelerator as its default, and times it.
import * as algorithms from '@tessamp/algorithms';
import { readOrigin } from '@tessamp/lang/internal';
import * as tessamp from 'tessamp';
import type { Events, Measure, Problem, Task } from '../messages.js';
import { deviceOf } from './devices.js';
import { Marker } from './marks.js';
import { readPicture } from './picture.js';
import { link, moduleUrl, withoutTypes } from './program.js';

/** A program that prints or launches for ever must not bury the page in messages. */
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 2000;
const MAX_KERNELS = 16;
/** A program is run again for its warm time if it was this quick, and until this much is spent. */
const REPEAT_MILLISECONDS = 1500;
const MAX_REPEATS = 5;

type Emit = (event: Events['run']) => void;
type Launcher = (...given: unknown[]) => unknown;

export const run: Task<'run'> = ({ accelerator, source }, emit) => {
  const marker = new Marker(source);
  // A launch that nothing awaited, or a timer, may fail too.
  const stray = new Promise<never>((_, reject) => {
    addEventListener('unhandledrejection', (event) => (event.preventDefault(), reject(event.reason)));
    addEventListener('error', (event) => (event.preventDefault(), reject(event.error)));
  });

  async function attempt(): Promise<undefined> {
    marker.stripped = withoutTypes(source);
    const code = link(marker.stripped, { tessamp: explaining(emit), '@tessamp/algorithms': algorithms });
    const chosen = await tessamp.openAccelerator(accelerator);
    tessamp.Accelerator.setDefault(chosen);
    emit({ type: 'opened', device: deviceOf(chosen) });

    const silence = captureOutput((text, isWarning) =>
      emit({ type: 'output', text, marks: isWarning ? marker.inText(text) : [] }),
    );
    const { measure, paint } = await execute(code);
    emit({ type: 'ran', measure, picture: paint?.() });
    silence();

    if (measure.launches === 0 || measure.milliseconds > REPEAT_MILLISECONDS) return;
    const times: number[] = [];
    for (const end = performance.now() + REPEAT_MILLISECONDS; times.length < MAX_REPEATS && performance.now() < end;) {
      times.push((await execute(code)).measure.milliseconds);
    }
    emit({ type: 'repeated', milliseconds: Math.min(...times), runs: times.length });
  }
  return Promise.race([attempt(), stray]).catch((error: unknown): Problem => marker.problem(error));
};

function launchers(): tessamp.Accelerator[] {
  return tessamp.Accelerator.getAll().filter(({ devicePath }) => devicePath !== 'cpu');
}

async function execute(code: string): Promise<{ measure: Measure; paint: (() => ImageData) | undefined }> {
  for (const accelerator of launchers()) accelerator.resetStatistics();
  const start = performance.now();
  const exports = (await import(/* @vite-ignore */ moduleUrl(code))) as { default?: unknown };
  const paint = 'default' in exports ? await readPicture(exports.default) : undefined;
  const used = launchers().filter(({ statistics }) => statistics.launches > 0);
  for (const accelerator of used) await accelerator.defaultView.createMarker();
  const milliseconds = performance.now() - start;
  // Rejections that nothing handled are announced only after this turn.
  await new Promise((resolve) => setTimeout(resolve));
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

/** `tessamp`, but that each kernel is explained before its first launch. */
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
  const { parallelForEach, parallelForEachAsync } = tessamp;
  return {
    ...tessamp,
    parallelForEach: wrap(parallelForEach as Launcher),
    parallelForEachAsync: wrap(parallelForEachAsync as Launcher),
  };
}

/** Takes over the console, where kernels' output and the checker's warnings go too. Gives the way to silence it. */
function captureOutput(print: (text: string, isWarning: boolean) => void): () => void {
  let lines = 0;
  for (const level of ['log', 'info', 'debug', 'warn', 'error'] as const) {
    console[level] = (...values: unknown[]): void => {
      if (++lines === MAX_LINES + 1) print(`Output past ${MAX_LINES} lines is left out.`, false);
      if (lines > MAX_LINES) return;
      // tessamp prints through '%s', so that a console never reads a kernel's text as a format.
      const text = values
        .slice(values[0] === '%s' ? 1 : 0)
        .map(show)
        .join(' ');
      print(text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text, level === 'warn');
    };
  }
  return () => void (lines = Infinity);
}

function show(value: unknown): string {
  const prototype: unknown = typeof value === 'object' && value && Object.getPrototypeOf(value);
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (prototype !== Object.prototype) return String(value);
  return `{ ${Object.entries(value as object).map(([key, member]) => `${key}: ${show(member)}`).join(', ')} }`; // prettier-ignore
}

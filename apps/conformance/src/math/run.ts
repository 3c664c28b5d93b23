// Carries out the math command: picks the functions and their inputs, measures them, and writes the reports.
import { type Format, type Range, sampleInputs } from '@tessamp/ulp';
import { type Accelerator, AmpError, ampUninitialize } from 'tessamp';
import { indented, outputFile } from '../cli/io.js';
import { environment, EXACT_FLOATS } from '../suite/run.js';
import { namedTarget } from '../suite/target.js';
import { mathHtml } from './html.js';
import { isLibrary, LIBRARIES, type Subject } from './libraries.js';
import { type Inputs, measureSubject, remembering } from './measure.js';
import { COLUMNS, type MathReport, type Measured, reportJson, type Result } from './results.js';
import { chooseSubjects } from './subjects.js';
import { canSweep, type Shard, sweep } from './sweep/index.js';
import { printResult, printRow, summarise, sweepProgress } from './terminal.js';
import { disagreements, readVectors, type VectorFile } from './vectors.js';

interface Options {
  readonly as?: string;
  readonly format?: Format;
  readonly maxUlp?: number;
  readonly range?: Range;
  readonly accelerator?: string;
  readonly samples: number;
  readonly seed: number;
  readonly vectors?: string;
  readonly exhaustive?: true;
  readonly shard?: Shard;
  readonly json?: string;
  readonly html?: string;
}

async function sweepable(words: string[], options: Options): Promise<Subject[]> {
  const { format = 'f32' } = options;
  if (format !== 'f32') throw new AmpError('--exhaustive sweeps binary32 only. Leave out --format, or sample instead.');
  const subjects = await chooseSubjects(words, { ...options, format, byDefault: ['precise'] });
  const isWholeLibrary = words.every(isLibrary);
  const misfit = subjects.find((subject) => !canSweep(subject));
  if (misfit && !isWholeLibrary) {
    throw new AmpError(`--exhaustive needs a binary32 function of one real, and ${misfit.name} is not one.`);
  }
  return subjects.filter(canSweep);
}

/** Applies the options. The fast library's bounds are for the CPU, within its own ranges. */
function limited(subject: Subject, { maxUlp, range = subject.range }: Options, accelerator?: Accelerator): Subject {
  const isOnGpu =
    subject.source === 'fast' && accelerator !== undefined && !EXACT_FLOATS.includes(accelerator.devicePath);
  const [low, high] = subject.range ?? [-Infinity, Infinity];
  const isPromised = !isOnGpu && (!range || (range[0] >= low && range[1] <= high));
  return { ...subject, range, maxUlp: maxUlp ?? (isPromised ? subject.maxUlp : undefined) };
}

function inputsFor({ oracle, format, range }: Subject, options: Options, file: VectorFile | undefined): Inputs {
  const inRange = (x: number): boolean => !range || (x >= range[0] && x <= range[1]);
  if (file) return file.rows.map(({ args }) => args).filter((args) => args.every(inRange));
  try {
    return sampleInputs(oracle, { format, range, samples: options.samples, seed: options.seed });
  } catch (error) {
    throw new AmpError((error as Error).message);
  }
}

/** The engine's `Math` on the inputs that a group's plot shows, unless it is in the group already. */
async function besideMath(group: readonly Measured[], { name, format, oracle }: Subject): Promise<Measured[]> {
  const engine = LIBRARIES.Math().find((one) => one.name === name && one.format === format);
  const inputs = group[0]!.samples.map(({ args }) => args);
  if (!engine || inputs.length === 0 || group.some(({ result }) => result.source === 'Math')) return [];
  return [
    await measureSubject({ ...engine, oracle }, inputs, group[0]!.result.method === 'vectors' ? 'vectors' : 'sampled'),
  ];
}

export async function runMath(words: string[], options: Options): Promise<void> {
  const { exhaustive, shard = { index: 1, count: 1 }, seed } = options;
  if (options.shard && !exhaustive) throw new AmpError('--shard needs --exhaustive.');
  const [writeJson, writeHtml] = [options.json, options.html].map((path) =>
    path === undefined ? path : outputFile(path),
  );
  const files = options.vectors === undefined ? undefined : readVectors(options.vectors);
  const fileFor = ({ oracle, format }: Subject): VectorFile | undefined =>
    files?.find((file) => file.oracle.name === oracle.name && file.format === format);

  const chosen = await (exhaustive
    ? sweepable(words, options)
    : chooseSubjects(words, { ...options, byDefault: ['precise', 'fast'] }));
  const subjects = chosen.filter((subject) => !files || fileFor(subject));
  const device = options.accelerator === 'host' ? undefined : options.accelerator;
  const opened = device ?? (exhaustive && 'wasm');
  const accelerator = opened ? await namedTarget(opened).open(seed) : undefined;

  const measureOne = async (subject: Subject): Promise<Measured | undefined> => {
    if (exhaustive) {
      const onHost = options.accelerator ? !device : !['precise', 'fast'].includes(subject.source);
      return sweep(subject, { accelerator: accelerator!, shard, onHost, onProgress: sweepProgress(subject) });
    }
    const inputs = inputsFor(subject, options, fileFor(subject));
    return inputs.length > 0 ? measureSubject(subject, inputs, files ? 'vectors' : 'sampled', accelerator) : undefined;
  };

  const [results, plots]: [Result[], Measured[][]] = [[], []];
  const differences = new Map<VectorFile, string[]>();
  const keyOf = ({ oracle, name, format }: Subject): string => `${name} ${oracle.name} ${format}`;
  try {
    for (const key of new Set(subjects.map(keyOf))) {
      const members = subjects.filter((subject) => keyOf(subject) === key);
      const oracle = exhaustive ? members[0]!.oracle : remembering(members[0]!.oracle);
      const group: Measured[] = [];
      for (const subject of members) {
        const measured = await measureOne(limited({ ...subject, oracle }, options, accelerator));
        if (!measured) continue;
        if (results.push(measured.result) === 1) printRow(COLUMNS);
        printResult(measured.result);
        group.push(measured);
      }
      const file = fileFor(members[0]!);
      if (file && !differences.has(file)) differences.set(file, disagreements(file, oracle));
      if (writeHtml && group.length > 0)
        plots.push([...group, ...(await besideMath(group, { ...members[0]!, oracle }))]);
    }
  } finally {
    // A device left open may keep the process alive.
    ampUninitialize();
  }
  if (results.length === 0) throw new AmpError(`${options.vectors} has no rows for these functions.`);

  const rows = [...differences.keys()].reduce((sum, file) => sum + file.rows.length, 0);
  const vectors = files && { rows, disagreements: [...differences.values()].flat() };
  const createdAt = new Date().toISOString();
  const report: MathReport = {
    format: 'tessamp-math',
    version: 1,
    createdAt,
    environment: environment(),
    seed,
    results,
    vectors,
  };
  for (const line of vectors?.disagreements.slice(0, 20) ?? []) console.log(indented(`FAIL ${line}`, 0));
  console.log(`\n${indented(summarise(report), 0)}`);
  writeJson?.(reportJson(report));
  writeHtml?.(mathHtml(report, summarise(report), plots));
  if (results.every(({ status }) => status === 'unsupported')) throw new AmpError(results[0]!.message!);
  if (vectors?.disagreements.length || results.some(({ status }) => status === 'fail')) process.exitCode = 1;
}

// `run`: the suite on named accelerators and on back ends from modules, with its reports.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { Accelerator, AmpError, ampUninitialize, type Backend } from 'tessamp';
import { htmlReport } from '../report/html.js';
import { junitReport } from '../report/junit.js';
import { type CaseResult, describeRequirements, describeTally, replayCommand, type Report } from '../report/report.js';
import { type Progress, runSuite } from '../suite/run.js';
import { groupOf } from '../suite/select.js';
import type { Target } from '../suite/target.js';
import { indented, outputFile, showProgress, wholeNumber } from './io.js';

interface Options {
  readonly accelerator?: string[];
  readonly backend?: string[];
  readonly seed: number;
  readonly timeout: number;
  readonly json?: string;
  readonly junit?: string;
  readonly html?: string;
}

const FORMATS = {
  json: (report: Report): string => `${JSON.stringify(report, null, 2)}\n`,
  junit: junitReport,
  html: htmlReport,
};

export function runCommand(): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return new Command('run')
    .description('run cases on one or more accelerators')
    .argument('[patterns...]', 'groups (VIEW), requirements (VIEW-13) or cases; * is any text')
    .option(
      '-a, --accelerator <name>',
      'wasm (the default), wasm:THREADS, native, native:THREADS, reference, gpujs, gpujs:MODE, webgpu or best; repeatable',
      collect,
    )
    .option('-b, --backend <module>', 'a module whose default export is a back end or makes one; repeatable', collect)
    .option('--seed <n>', 'seeds the generated inputs', wholeNumber(0, 2 ** 31 - 1), 1)
    .option('--timeout <seconds>', 'fails a case that waits longer', wholeNumber(1, 86_400), 120)
    .option('--json <file>', 'write the report as JSON')
    .option('--junit <file>', 'write it as JUnit XML')
    .option('--html <file>', 'write it as one HTML page')
    .action(run);
}

async function run(patterns: string[], options: Options): Promise<void> {
  const { backend = [], accelerator = backend.length > 0 ? [] : ['wasm'], seed, timeout } = options;
  const outputs = (['json', 'junit', 'html'] as const).flatMap((format) => {
    const path = options[format];
    return path === undefined ? [] : [{ format, path: resolve(path), write: outputFile(path) }];
  });
  if (new Set(outputs.map(({ path }) => path)).size < outputs.length) {
    throw new AmpError('Two reports would go to the same file. Give each its own.');
  }
  const targets = [...accelerator, ...backend.map(moduleTarget)];
  const report = await runSuite(targets, { patterns, seed, timeoutSeconds: timeout, onProgress: progressPrinter() });
  printSummary(report);
  for (const { format, write } of outputs) write(FORMATS[format](report));
  if (report.accelerators.some(({ results }) => results.some(({ status }) => status === 'fail'))) process.exitCode = 1;
  // A device left open may keep the process alive.
  ampUninitialize();
}

function moduleTarget(path: string): Target {
  const open = async (): Promise<Accelerator> => {
    try {
      if (!existsSync(path)) throw new Error('There is no such file.');
      const { default: exported } = (await import(pathToFileURL(path).href)) as { default?: unknown };
      // An accelerator ends with `ampUninitialize`, so only a function can supply one for a whole run.
      const made: unknown = typeof exported === 'function' ? await exported() : exported;
      if (made instanceof Accelerator && made !== exported) return made;
      if (typeof made === 'object' && !(made instanceof Accelerator)) return new Accelerator(made as Backend);
      throw new Error('Its default export must be a back end, or a function that makes a back end or an Accelerator.');
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error);
      throw new AmpError(`Cannot open the back end ${path}. ${reason}`, 'accelerator-unavailable');
    }
  };
  return { name: path, options: ['--backend', path], open };
}

/** A bar on a terminal, and a line for each finished group in a log. */
function progressPrinter(): (progress: Progress) => void {
  let group: CaseResult[] = [];
  return ({ target, id, result, done, total }) => {
    if (process.stderr.isTTY)
      return showProgress(done < total ? done / total : undefined, `${done}/${total} ${target} ${id}`);
    if (result) group.push(result);
    if (group[0] && (done === total || groupOf(id) !== groupOf(group[0].id))) {
      console.error(`${target} ${done}/${total} ${groupOf(group[0].id)}: ${describeTally(group)}`);
      group = [];
    }
  };
}

/** These come before the failures, which should be the last thing on the screen. */
function printGaps({ requirements }: Report): void {
  const deviations = requirements.flatMap(({ id, deviation, caseDeviations = {} }) =>
    Object.entries({ ...(deviation && { [id]: deviation }), ...caseDeviations }),
  );
  if (deviations.length > 0) console.log('\nDeviations from C++ AMP');
  for (const [id, reason] of deviations) console.log(indented(`${id}: ${reason}`, 4));
  for (const reason of new Set(requirements.flatMap(({ notImplemented }) => notImplemented ?? []))) {
    const ids = requirements.filter(({ notImplemented }) => notImplemented === reason).map(({ id }) => id);
    console.log(`\nNot implemented: ${reason}\n${indented(ids.join(' '), 4)}`);
  }
}

function printSummary(report: Report): void {
  printGaps(report);
  for (const accelerator of report.accelerators) {
    for (const { id, status, message = '' } of accelerator.results) {
      if (status !== 'fail') continue;
      console.log(`\nFAIL ${id} on ${accelerator.name}`);
      console.log(indented(`${message}\nReplay: ${replayCommand(report, accelerator, id)}`, 4));
    }
  }
  for (const { name, description, results } of report.accelerators) {
    const seconds = results.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000;
    console.log(`\n${name}: ${describeTally(results)} in ${seconds.toFixed(1)} s\n${indented(description, 4)}`);
    const unsupported = results.filter(({ status }) => status === 'unsupported');
    for (const reason of new Set(unsupported.map(({ message }) => message))) {
      console.log(
        indented(`${unsupported.filter(({ message }) => message === reason).length} unsupported: ${reason}`, 4),
      );
    }
  }
  console.log(`\n${describeRequirements(report)}. Seed ${report.seed}.`);
}

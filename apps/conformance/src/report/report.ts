// The report of a run, and its stored form. Every version that was ever written must still open.
import { AmpError } from 'tessamp';
import * as v from 'valibot';
import type { Statement } from '../suite/requirement.js';

/** `unsupported` means that a declared capability rules the case out. It is neither a pass nor a failure. */
export type Status = 'pass' | 'fail' | 'unsupported';

/** One case on one accelerator. */
export interface CaseResult {
  /** The case's address, such as `VIEW-13/between-accelerators`. */
  readonly id: string;
  readonly status: Status;
  /** What went wrong, or which capability is missing. */
  readonly message?: string | undefined;
  readonly milliseconds: number;
}

/** Every case on one accelerator. */
export interface AcceleratorReport {
  /** The accelerator as it was asked for, such as `gpujs:webasm`. */
  readonly name: string;
  /** The command-line options that choose it. */
  readonly options: readonly string[];
  /** `devicePath` and `description` are the device's own account of what really ran. */
  readonly devicePath: string;
  readonly description: string;
  readonly capabilities: Readonly<Record<string, unknown>>;
  readonly results: readonly CaseResult[];
}

/** The outcome of a run. `JSON.stringify` stores it and `parseReport` reads it back. */
export interface Report {
  readonly format: 'tessamp-conformance';
  readonly version: 1;
  readonly createdAt: string;
  /** The JavaScript engine and the system. */
  readonly environment: string;
  readonly seed: number;
  readonly requirements: readonly Statement[];
  readonly accelerators: readonly AcceleratorReport[];
}

export const REPORT_FORMAT = { format: 'tessamp-conformance', version: 1 } as const;
export const STATUSES = ['pass', 'fail', 'unsupported'] as const;

/** A repeated entry would hide its twin from `compareReports`. */
function distinct<T>(item: v.GenericSchema<T>, key: keyof T & string): v.GenericSchema<T[]> {
  const isDistinct = (items: T[]): boolean => new Set(items.map((one) => one[key])).size === items.length;
  return v.pipe(v.array(item), v.check(isDistinct, `One ${key} is there twice`));
}

function schema(): v.GenericSchema<Report> {
  const note = v.optional(v.string());
  const result = v.object({ id: v.string(), status: v.picklist(STATUSES), message: note, milliseconds: v.number() });
  const requirement = v.object({
    id: v.string(),
    statement: v.string(),
    section: note,
    deviation: note,
    caseDeviations: v.optional(v.record(v.string(), v.string())),
    notApplicable: note,
    notImplemented: note,
  });
  const accelerator = v.object({
    name: v.string(),
    options: v.array(v.string()),
    devicePath: v.string(),
    description: v.string(),
    capabilities: v.record(v.string(), v.unknown()),
    results: distinct(result, 'id'),
  });
  return v.object({
    format: v.literal(REPORT_FORMAT.format),
    version: v.literal(REPORT_FORMAT.version),
    createdAt: v.string(),
    environment: v.string(),
    seed: v.number(),
    requirements: v.array(requirement),
    accelerators: distinct(accelerator, 'name'),
  });
}

/** Reads a stored report. Anything else is an `AmpError` that starts with `name` and says what is wrong. */
export function parseReport(text: string, name: string = 'The report'): Report {
  const remedy = 'Write one with `tessamp-conformance run --json FILE`.';
  let data: Partial<Record<keyof Report, unknown>> | null;
  try {
    // Trimming drops the byte-order mark that `readFileSync` keeps.
    data = JSON.parse(text.trimStart()) as typeof data;
  } catch (error) {
    throw new AmpError(`${name} is not JSON: ${(error as Error).message}. ${remedy}`);
  }
  if (data?.format !== REPORT_FORMAT.format) throw new AmpError(`${name} is not a conformance report. ${remedy}`);
  if (typeof data.version === 'number' && data.version > REPORT_FORMAT.version) {
    throw new AmpError(
      `${name} has version ${data.version}, and this release reads up to ${REPORT_FORMAT.version}. Update @tessamp/conformance.`,
    );
  }
  const parsed = v.safeParse(schema(), data, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw new AmpError(`${name} is damaged at ${v.getDotPath(parsed.issues[0])}. ${parsed.issues[0].message}.`);
}

/** How many of these results have each status. */
export function tally(results: readonly CaseResult[]): Record<Status, number> {
  const counts = { pass: 0, fail: 0, unsupported: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

export function describeTally(results: readonly CaseResult[]): string {
  const { pass, fail, unsupported } = tally(results);
  return `${pass} passed, ${fail} failed, ${unsupported} unsupported`;
}

export function describeRequirements({ requirements }: Report): string {
  const count = (...keys: (keyof Statement)[]): number =>
    requirements.filter((one) => keys.some((key) => one[key])).length;
  return (
    `${requirements.length} requirement(s): ${count('deviation', 'caseDeviations')} with a stated deviation, ` +
    `${count('notApplicable')} not applicable, ${count('notImplemented')} not implemented`
  );
}

/** The shell command that runs one case again, with the same inputs. */
export function replayCommand({ seed }: Report, { options }: AcceleratorReport, id: string): string {
  const quote = (word: string): string => (/^[\w@:=,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ['tessamp-conformance', 'run', id, ...options, '--seed', String(seed)].map(quote).join(' ');
}

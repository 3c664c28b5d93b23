// Reads folders of test vectors, and checks the oracles against them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Format, Oracle } from '@tessamp/ulp';
import { type Info, parse } from 'csv-parse/sync';
import { AmpError } from 'tessamp';
import { readText } from '../cli/io.js';
import { show } from '../suite/expect.js';
import { oracleNamed } from './libraries.js';

export interface Row {
  readonly line: number;
  readonly args: readonly number[];
  /** `undefined` is a result that C leaves open. */
  readonly results: readonly (number | undefined)[];
}

export interface VectorFile {
  readonly path: string;
  readonly oracle: Oracle;
  readonly format: Format;
  readonly rows: readonly Row[];
}

const TAGS = ['special', 'range', 'nasty', 'hard'];

function readRecords(path: string): { record: string[]; info: Info }[] {
  const text = readText(path).replace(/\r\n?/g, '\n');
  const options = { delimiter: '\t', relax_column_count: true, skip_records_with_empty_values: true, info: true };
  try {
    return parse(text, options) as unknown as ReturnType<typeof readRecords>;
  } catch (error) {
    const { lines, message } = error as Info & Error;
    throw new AmpError(`${path}:${lines}: ${message}.`);
  }
}

function readFile(path: string, oracle: Oracle, format: Format): VectorFile {
  const { name, parameters, outputs } = oracle;
  const argumentNames = parameters.map(({ integer }, k) => (integer ? 'n' : (name === 'atan2' ? 'yx' : 'xyz')[k]!));
  const width = 1 + parameters.length + outputs.length;
  const digits = format === 'f32' ? 8 : 16;
  const rows: Row[] = [];

  for (const [position, { record, info }] of readRecords(path).entries()) {
    const refuse = (expected: string, got: string): never => {
      throw new AmpError(`${path}:${info.lines}: expected ${expected}, got ${JSON.stringify(got.slice(0, 80))}.`);
    };
    const read = (cell: string, isInteger: boolean | undefined): number => {
      if (isInteger)
        return /^[+-]?\d+$/.test(cell) && +cell === (+cell | 0) ? +cell | 0 : refuse('a 32-bit integer', cell);
      if (cell.length !== digits || /[^0-9a-f]/.test(cell)) refuse(`${digits} hexadecimal digits`, cell);
      return Buffer.from(cell, 'hex')[format === 'f32' ? 'readFloatBE' : 'readDoubleBE']();
    };
    const cells = record.map((cell) => cell.trim().toLowerCase());
    while (cells.at(-1) === '') cells.pop();
    const [tag = '', ...values] = cells;

    if (position === 0) {
      const heads = ['tag', ...argumentNames];
      if (cells.length === width && heads.every((head, k) => cells[k] === head)) continue;
      refuse(`a tab-separated header of ${heads.join(', ')} and ${outputs.length} result(s)`, record.join('\t'));
    }
    if (cells.length !== width) refuse(`${width} tab-separated columns`, record.join('\t'));
    if (!TAGS.includes(tag)) refuse(`one of the tags ${TAGS.join(', ')}`, tag);
    const results = values.splice(parameters.length);
    rows.push({
      line: info.lines,
      args: values.map((cell, k) => read(cell, parameters[k]!.integer)),
      results: results.map((cell, k) => (cell === '*' ? undefined : read(cell, outputs[k]!.discrete))),
    });
  }
  if (rows.length === 0) throw new AmpError(`${path} has no rows.`);
  return { path, oracle, format, rows };
}

/** Every `NAME.f32.tsv` and `NAME.f64.tsv` of a folder. A malformed row is an error with its file and line. */
export function readVectors(folder: string): VectorFile[] {
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => /^[^.].*\.tsv$/i.test(name));
  } catch (error) {
    throw new AmpError(`Cannot read the folder ${folder}: ${(error as Error).message}.`);
  }
  if (names.length === 0) throw new AmpError(`${folder} has no vectors. Expected files such as sin.f32.tsv.`);
  return names.sort().map((name) => {
    const [, stem = '', format] = /^(\w+)\.(f32|f64)\.tsv$/.exec(name.toLowerCase()) ?? [];
    const oracle = oracleNamed(stem);
    if (oracle) return readFile(join(folder, name), oracle, format as Format);
    throw new AmpError(`${join(folder, name)}: expected a function's name and a format, such as sin.f32.tsv.`);
  });
}

/** A message for each result on which the file and the oracle differ. */
export function disagreements({ path, format, rows }: VectorFile, oracle: Oracle): string[] {
  return rows.flatMap(({ line, args, results }) =>
    oracle.expected(args, format).flatMap((expected, k) => {
      if (expected === undefined || results[k] === undefined || Object.is(expected.value, results[k])) return [];
      const call = `${oracle.name}(${args.map(show).join(', ')})`;
      return [
        `${path}:${line}: ${call} is ${show(results[k])} in the file, and ${show(expected.value)} by the oracle.`,
      ];
    }),
  );
}

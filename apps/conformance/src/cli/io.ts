// What the commands share: files, numeric options and the progress line. Each failure names its cause.
import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { AmpError } from 'tessamp';

function onFile<T>(verb: string, path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new AmpError(`Cannot ${verb} ${path}: ${(error as Error).message}.`);
  }
}

/** A UTF-8 file's text, without its byte-order mark. */
export function readText(path: string): string {
  return onFile('read', path, () => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
}

/** Checks now that a file can be written, so that a long run is not lost at its end, and gives the writer. */
export function outputFile(path: string): (text: string) => void {
  onFile('write', path, () => {
    mkdirSync(dirname(path), { recursive: true });
    if (existsSync(path) && statSync(path).isDirectory()) throw new Error('it is a folder');
    accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  });
  return (text) => onFile('write', path, () => writeFileSync(path, text));
}

/** A parser for an option that takes a whole number. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
  };
}

/** Redraws the progress line on a terminal. With no arguments, clears it. */
export function showProgress(fraction?: number, label: string = ''): void {
  if (!process.stderr.isTTY) return;
  const bar = fraction === undefined ? '' : `[${'#'.repeat(Math.round(fraction * 20)).padEnd(20, '.')}] ${label}`;
  process.stderr.write(`\r\x1b[K${bar.slice(0, (process.stderr.columns || 80) - 1)}`);
}

/** Indents text for the terminal, and defuses the control characters that a report or a back end may have put in it. */
export function indented(text: string, spaces: number): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '\ufffd').replace(/^/gm, ' '.repeat(spaces));
}

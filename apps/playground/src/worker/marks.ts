// Finds the places in the program that an error or a warning speaks of.
import { AmpError, KernelError } from 'tessamp';
import type { Mark, Problem } from '../messages.js';
import { FILE } from './program.js';

const PLACE = `${RegExp(FILE).source}:(\\d+):(\\d+)`;
/** A position in one of tessamp's messages: the line before it, and the excerpt with its marker. A race has two. */
const EXCERPT = RegExp(`(.*)\\n *at ${PLACE}:\\n.*\\n *(\\^+)`, 'g');
/** These end a message. The mark takes the first one's place, and the second would name the playground's own wrapper. */
const PARSERS_PLACE = / \(\d+:\d+\)$/;
const LAUNCH_PLACE = /\nThe kernel was (first )?launched at .*$/;

type Parsed = Error & { loc?: { line: number } };

export class Marker {
  /** The program as it ran. Removing types moves columns, so a line that had any is marked whole. */
  stripped = '';
  readonly #lines: readonly string[];

  constructor(source: string) {
    this.#lines = source.split('\n');
  }

  inText(text: string): Mark[] {
    const [headline] = text.split('\n');
    return [...text.matchAll(EXCERPT)].map(([, before, line, column, marker]) => {
      const mark = { line: Number(line), message: [...new Set([headline, before])].join('\n') };
      const from = Number(column) - 1;
      const isUnchanged = this.#lines[mark.line - 1] === this.stripped.split('\n')[mark.line - 1];
      return isUnchanged ? { ...mark, columns: [from, from + marker!.length] } : mark;
    });
  }

  problem(thrown: unknown): Problem {
    const error = thrown instanceof Error ? thrown : new Error(`The program threw ${String(thrown)}.`);
    const { name, loc } = error as Parsed;
    const message = error.message.replace(loc ? PARSERS_PLACE : LAUNCH_PLACE, '');
    const title = error instanceof AmpError && error.code !== 'compile' ? `${name}: ${error.code}` : name;
    const marks = this.inText(message);
    // A program that ends too soon fails past its last line, where a mark would not show.
    let line = lineOf(error);
    while (line !== undefined && line > 1 && !this.#lines[line - 1]?.trim()) line--;
    return { title, message, marks: marks.length > 0 || line === undefined ? marks : [{ line, message }] };
  }
}

function lineOf(error: Parsed): number | undefined {
  if (error instanceof KernelError && error.location?.file === FILE) return error.location.line;
  const [, line] = RegExp(PLACE).exec(error.stack ?? '') ?? [];
  return error.loc?.line ?? (line === undefined ? undefined : Number(line));
}

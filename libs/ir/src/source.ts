// Source positions, and the excerpts that errors show.
import type { SourceLocation } from '@tessamp/lang';
import { readOrigin } from '@tessamp/lang/internal';

/** The text of one function, from `toString` or from the build plugin. */
export interface Source {
  readonly text: string;
}

/** A stretch of a function's text, by character. */
export interface Position {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

/** The position of an instruction that a pass adds. */
export const NOWHERE: Position = { source: { text: '' }, start: 0, end: 0 };

/** Characters shown on each side of a position: a minified kernel is one long line. */
const CONTEXT = 60;

/** A position as the line, column and excerpt that errors carry. */
export function locate({ source, start, end }: Position): SourceLocation {
  const lines = source.text.slice(0, start).split('\n');
  const before = lines.at(-1)!;
  const lineText = before + /^.*/.exec(source.text.slice(start))![0];
  const at = before.length;
  const origin = readOrigin(source.text);
  const place = origin
    ? { file: origin.file, line: origin.line + Math.max(lines.length - 3, 0) }
    : { line: lines.length };
  const left = (at > CONTEXT ? '…' : '') + lineText.slice(Math.max(0, at - CONTEXT), at).trimStart();
  const right = lineText.slice(at, at + CONTEXT) + (lineText.length > at + CONTEXT ? '…' : '');
  const marker = '^'.repeat(Math.max(1, Math.min(end - start, right.length)));
  return { ...place, column: at + 1, excerpt: `${left}${right}\n${' '.repeat(left.length)}${marker}` };
}

/** The line, the column and the excerpt, indented to follow a message's first line. */
export function describePosition(position: Position): string {
  const { file, line, column, excerpt } = locate(position);
  const place = file === undefined ? `line ${line}, column ${column} of the function` : `${file}:${line}:${column}`;
  return `  at ${place}:\n${excerpt.replace(/^/gm, '    ')}`;
}

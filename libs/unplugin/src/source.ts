// The text that the compiler reads for a function or a class: the user's own, without types, on the same lines.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';
import { transformSync } from '@swc/wasm-typescript';
import { writeOrigin } from '@tessamp/lang/internal';
import MagicString from 'magic-string';
import { parameterName } from './captures.js';
import type { CodePath } from './kernels.js';
import type { Module } from './parse.js';

/** `list` is absent if the code is a hand-written capture list. `omitted` are members that only the host can run. */
export function sourceOf(
  module: Module,
  code: CodePath,
  list: string | undefined,
  omitted: readonly NodePath[],
): string {
  const { start, end, loc } = code.node;
  const { line, column } = loc!.start;
  const text = new MagicString(module.code).snip(start!, end!);
  let hasTypes = module.isTypeScript;
  code.traverse({
    enter(path) {
      if (omitted.includes(path)) {
        blank(text, path.node.start!, path.node.end!, ';');
        return path.skip();
      }
      hasTypes ||= path.isFlow();
      if (path.isClassMethod({ kind: 'constructor' })) assignParameterProperties(text, path);
    },
  });
  // A method becomes a function without a name, since its key is no variable.
  const { node } = code as NodePath;
  if (node.type === 'ObjectMethod') blank(text, node.key.start!, node.key.end!);
  // An abstract class is no expression until its types are gone.
  const isStatement = code.isClassDeclaration() && !!code.node.id;
  const placed = `${node.type === 'ObjectMethod' ? 'function' : ''}\n${' '.repeat(column)}${text.toString()}\n`;
  const plain = !hasTypes ? placed : isStatement ? withoutTypes(placed) : withoutTypes(`(${placed})`).slice(1, -1);
  const written = list === undefined ? `(${plain})` : `() => [${list.replace(/\s+/g, ' ')},${plain}]`;
  return `${writeOrigin({ file: module.file, line })}\n${written}`;
}

/** Types become spaces, so every position stays as it was. */
function withoutTypes(text: string): string {
  return transformSync(text, { mode: 'strip-only' }).code;
}

/** Keeps the line breaks, and the columns of what follows. */
function blank(text: MagicString, start: number, end: number, first: string = ' '): void {
  const spaces = text.original.slice(start + 1, end).replace(/[^\n]/g, ' ');
  text.update(start, end, first + spaces.replace(/ +\n/g, '\n'));
}

/** Rewrites `constructor(readonly x) {}`, which is more than types, as an assignment. */
function assignParameterProperties(text: MagicString, { node: { params, body } }: NodePath<t.ClassMethod>): void {
  const isSuperCall = (statement: t.Statement): boolean =>
    statement.type === 'ExpressionStatement' &&
    statement.expression.type === 'CallExpression' &&
    statement.expression.callee.type === 'Super';
  const place = body.body.find(isSuperCall)?.end ?? body.start! + 1;
  for (const property of params) {
    if (property.type !== 'TSParameterProperty') continue;
    const name = parameterName(property);
    blank(text, property.start!, property.parameter.start!);
    text.appendLeft(place, `;this.${name} = ${name};`);
  }
}

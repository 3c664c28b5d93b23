// From a function's text to its syntax tree, and from `() => [[list], body]` to its list and its body.
import type { Position, Source } from '@tessamp/ir';
import {
  type AnyNode,
  type ArrayExpression,
  type Identifier,
  type Class as ClassNode,
  type Expression,
  type Function as FunctionNode,
  parseExpressionAt,
} from 'acorn';
import { MAX_SOURCE_LENGTH } from '../limits.js';
import { compileError } from '../errors.js';

export interface ParsedFunction {
  readonly source: Source;
  readonly node: FunctionNode;
  /** Present when the function has the form of a capture list. */
  readonly list?: { readonly entries: readonly Expression[]; readonly body: FunctionNode };
}

export interface ParsedClass {
  readonly source: Source;
  readonly body: ClassNode;
  /** Those of its capture list, if it has one. */
  readonly entries: readonly Expression[];
  /** The variables that a transpiler gave it to, as in `(_a = class {…}, _a.k = 1, _a)`. */
  readonly aliases: readonly string[];
}

type Refuse = (problem: string, remedy: string) => never;

export function positionOf(source: Source, node: { start: number; end: number }): Position {
  return { source, start: node.start, end: node.end };
}

export function isFunctionNode(node: AnyNode | null | undefined): node is AnyNode & FunctionNode {
  return node?.type === 'ArrowFunctionExpression' || node?.type === 'FunctionExpression';
}

/** Looks through what a comma expression only passes on, as in `(0, m.f)` or behind a coverage counter. */
export function lastOf(node: AnyNode): AnyNode {
  return node.type === 'SequenceExpression' ? lastOf(node.expressions.at(-1)!) : node;
}

const OPTIONS = {
  ecmaVersion: 'latest',
  checkPrivateFields: false,
  allowSuperOutsideMethod: true,
  allowImportExportEverywhere: true,
} as const;

function checkLength(text: string, refuse: Refuse): void {
  if (text.length > MAX_SOURCE_LENGTH) {
    refuse(`has ${text.length} characters of source, and the limit is ${MAX_SOURCE_LENGTH}.`, 'Move data into a view.');
  }
}

/** The text of a class, or of a capture list around one. */
export function parseClass(text: string, refuse: Refuse): ParsedClass {
  checkLength(text, refuse);
  const [source, node] = [{ text }, tryParse(text)];
  const pair = isFunctionNode(node) ? listAndBody(node) : undefined;
  const written = pair?.body ?? node;
  const [first] = written?.type === 'SequenceExpression' ? written.expressions : [written];
  const alias = first?.type === 'AssignmentExpression' && first.left.type === 'Identifier' ? first : undefined;
  const body = alias?.right ?? (written && lastOf(written));
  // esbuild's `__name(class {…}, "C")`.
  const inner = body?.type === 'CallExpression' ? body.arguments[0] : body;
  if (inner?.type !== 'ClassExpression')
    refuse('is not written in place in its capture list.', 'Write `() => [[…], class … {…}]`.');
  const aliases = alias ? [(alias.left as Identifier).name] : [];
  return { source, body: inner, entries: pair ? entriesOf(source, pair.list) : [], aliases };
}

/** `refuse` gets the end of a sentence that starts with the function's name. */
export function parseFunction(text: string, refuse: Refuse): ParsedFunction {
  checkLength(text, refuse);
  if (/^function[^(]*\(\)\s*\{\s*\[native code\]\s*\}$/.test(text)) {
    refuse(
      'is a native or bound function, so it has no source to compile.',
      'Call it on the host and capture the result, or write your own as an arrow function.',
    );
  }
  const plain = tryParse(text);
  // A method's text is an expression only inside an object literal.
  const source = { text: isFunctionNode(plain) ? text : `{${text.replace(/^#/, '')}}` };
  const node = isFunctionNode(plain) ? plain : methodOf(tryParse(source.text));
  if (!isFunctionNode(node)) refuse('is neither a plain nor an arrow function.', 'Write it as an arrow function.');
  const list = captureList(source, node);
  return list ? { source, node, list } : { source, node };
}

function methodOf(object: AnyNode | undefined): AnyNode | undefined {
  const property = object?.type === 'ObjectExpression' ? object.properties[0] : undefined;
  return property?.type === 'Property' ? property.value : undefined;
}

function tryParse(text: string): AnyNode | undefined {
  try {
    return parseExpressionAt(text, 0, OPTIONS);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // acorn reports its own stack overflow as bad syntax.
    if (error.message.startsWith('Not enough stack space')) throw new RangeError(error.message, { cause: error });
    return undefined;
  }
}

function listAndBody(node: FunctionNode): { list: ArrayExpression; body: AnyNode } | undefined {
  if (node.params.length > 0 || node.async || node.generator) return undefined;
  const last =
    node.body.type === 'BlockStatement' ? node.body.body.findLast((s) => s.type === 'ReturnStatement') : null;
  const returned = node.body.type === 'BlockStatement' ? last?.argument : node.body;
  const pair = returned && lastOf(returned);
  if (pair?.type !== 'ArrayExpression' || pair.elements.length < 2) return undefined;
  const [list, body] = pair.elements.map((element) => element && lastOf(element));
  if (list?.type !== 'ArrayExpression' || !body || body.type === 'ArrayExpression') return undefined;
  return { list, body: pair.elements[1]! };
}

function captureList(source: Source, node: FunctionNode): ParsedFunction['list'] {
  const pair = listAndBody(node);
  if (!pair) return undefined;
  const body = lastOf(pair.body);
  if (!isFunctionNode(body)) {
    throw compileError(
      positionOf(source, body),
      'The body of a capture list must be written in place, since a minifier renames each scope separately.',
      `Put the text of ${body.type === 'Identifier' ? `\`${body.name}\`` : 'the function'} here, as in \`() => [[…], (…) => …]\`.`,
    );
  }
  return { entries: entriesOf(source, pair.list), body };
}

function entriesOf(source: Source, list: ArrayExpression): Expression[] {
  return list.elements.map((entry) => {
    if (entry && entry.type !== 'SpreadElement') return entry;
    throw compileError(
      positionOf(source, entry ?? list),
      'A capture list cannot have a spread or a hole.',
      'Name each captured variable.',
    );
  });
}

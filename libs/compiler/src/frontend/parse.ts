// From a function's text to its syntax tree, and from `() => [[list], body]` to its list and its body.
import type { Position, Source } from '@tessamp/ir';
import { type AnyNode, type Expression, type Function as FunctionNode, parseExpressionAt } from 'acorn';
import { MAX_SOURCE_LENGTH } from '../limits.js';
import { compileError } from '../errors.js';

export interface ParsedFunction {
  readonly source: Source;
  readonly node: FunctionNode;
  /** Present when the function has the form of a capture list. */
  readonly list?: { readonly entries: readonly Expression[]; readonly body: FunctionNode };
}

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

/** `refuse` gets the end of a sentence that starts with the function's name. */
export function parseFunction(text: string, refuse: (problem: string, remedy: string) => never): ParsedFunction {
  if (text.length > MAX_SOURCE_LENGTH) {
    refuse(`has ${text.length} characters of source, and the limit is ${MAX_SOURCE_LENGTH}.`, 'Move data into a view.');
  }
  if (/^function[^(]*\(\)\s*\{\s*\[native code\]\s*\}$/.test(text)) {
    refuse('is a native or bound function, so it has no source to compile.', 'Write it as an arrow function.');
  }
  const plain = tryParse(text);
  // A method's text is an expression only inside an object literal.
  const source = { text: isFunctionNode(plain) ? text : `{${text.replace(/^#/, '')}}` };
  const node = isFunctionNode(plain) ? plain : methodOf(tryParse(source.text));
  if (!isFunctionNode(node))
    refuse('is neither a plain nor an arrow function.', 'Kernels have no classes: use functions and plain objects.');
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

function captureList(source: Source, node: FunctionNode): ParsedFunction['list'] {
  if (node.params.length > 0 || node.async || node.generator) return undefined;
  const last =
    node.body.type === 'BlockStatement' ? node.body.body.findLast((s) => s.type === 'ReturnStatement') : null;
  const returned = node.body.type === 'BlockStatement' ? last?.argument : node.body;
  const pair = returned && lastOf(returned);
  if (pair?.type !== 'ArrayExpression' || pair.elements.length < 2) return undefined;
  const [list, body] = pair.elements.map((element) => element && lastOf(element));
  if (list?.type !== 'ArrayExpression' || !body || body.type === 'ArrayExpression') return undefined;
  if (!isFunctionNode(body)) {
    throw compileError(
      positionOf(source, body),
      'The body of a capture list must be written in place, since a minifier renames each scope separately.',
      'Write `() => [[a, helper], (i) => helper(a, i)]`.',
    );
  }
  const entries = list.elements.map((entry) => {
    if (entry && entry.type !== 'SpreadElement') return entry;
    throw compileError(
      positionOf(source, entry ?? list),
      'A capture list cannot have a spread or a hole.',
      'Name each captured variable.',
    );
  });
  return { entries, body };
}

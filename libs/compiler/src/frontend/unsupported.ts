// JavaScript that is outside the kernel language, and what to write in its place.
import type { AnyNode } from 'acorn';
import type { Context } from './context.js';

const NO_EXCEPTIONS = ['exceptions', 'Fail the launch with `direct3dErrorf` or `direct3dAbort`.'] as const;
const NO_STRINGS = [
  'strings that are built at run time',
  'Pass the values to `direct3dPrintf` with a format.',
] as const;

const REFUSALS: Partial<Record<AnyNode['type'], readonly [string, string]>> = {
  ThrowStatement: NO_EXCEPTIONS,
  TryStatement: NO_EXCEPTIONS,
  Super: ['`super` outside a class, or as the target of an assignment', 'Use `this`.'],
  TemplateLiteral: NO_STRINGS,
  TaggedTemplateExpression: NO_STRINGS,
  ForInStatement: ['`for…in`', 'Use `for…of` over an array, or a counted loop.'],
};

export function refuse(cx: Context, node: AnyNode): never {
  const [feature, remedy] = REFUSALS[node.type] ?? [node.type, 'Do this on the host, and capture the result.'];
  return cx.fail(`The kernel language has no ${feature}.`, remedy);
}

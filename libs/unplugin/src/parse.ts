// From a module's id and text to its syntax tree.
import { relative, sep } from 'node:path';
import { parse, type ParserPlugin } from '@babel/parser';
import babelTraverse, { type NodePath } from '@babel/traverse';
import type * as t from '@babel/types';

// Node gives a CommonJS module's whole `exports` as the default import, where bundlers give its `default`.
const traverse = ((babelTraverse as { default?: unknown }).default ?? babelTraverse) as typeof babelTraverse.default;

export interface Module {
  readonly code: string;
  /** The name that errors show. */
  readonly file: string;
  readonly isTypeScript: boolean;
  readonly program: NodePath<t.Program>;
}

const PROPOSALS: readonly ParserPlugin[] = [
  'decorators',
  'decoratorAutoAccessors',
  'deferredImportEvaluation',
  'sourcePhaseImports',
];

/** Gives nothing for text that does not parse. Whether that is an error is for the build's own tools to say. */
export function parseModule(code: string, id: string, root: string): Module | undefined {
  const path = id.replace(/\?.*/s, '');
  // Vue and Svelte name a block's language in the query, as in `App.vue?vue&type=script&lang.ts`.
  const extension = /[?&]lang[.=](\w+)/.exec(id)?.[1] ?? path.replace(/.*\./s, '');
  const isTypeScript = /^[cm]?tsx?$/.test(extension);
  const dialect: ParserPlugin[] = !isTypeScript
    ? ['flow', 'jsx']
    : extension === 'tsx'
      ? ['typescript', 'jsx']
      : ['typescript'];
  let program: NodePath<t.Program> | undefined;
  try {
    const ast = parse(code, { sourceType: 'unambiguous', errorRecovery: true, plugins: [...PROPOSALS, ...dialect] });
    traverse(ast, { Program: (found) => void (program = found).skip() });
  } catch {
    return undefined;
  }
  return { code, file: relative(root, path).replaceAll(sep, '/'), isTypeScript, program: program! };
}

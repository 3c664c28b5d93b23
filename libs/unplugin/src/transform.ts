// Rewrites one module. Each kernel, and each helper that it reaches, is branded with a capture list and with its own
// source as the user wrote it. The compiler reads that source, so no later build step can change names or positions.
import { parse } from '@babel/parser';
import babelTraverse, { type NodePath } from '@babel/traverse';
import { transformSync } from '@swc/wasm-typescript';
import { FUNCTION, PROTOCOL_VERSION, writeOrigin } from '@tessamp/lang/internal';
import MagicString, { type SourceMap } from 'magic-string';
import { capturesOf } from './captures.js';
import { type FunctionPath, functionsBehind, handWrittenList, takesKernels } from './kernels.js';

const ATTACH = '__tessampAttach';

// Node gives a CommonJS module's whole `exports` as the default import, where bundlers give its `default`.
const traverse = ((babelTraverse as { default?: unknown }).default ?? babelTraverse) as typeof babelTraverse.default;

/** Written into the module, so that nothing need resolve from there. Type checkers that run later accept it too. */
function attachFunction(typed: boolean): string {
  const signature = typed
    ? '<F extends object>(fn: F, source: string, captures: unknown = fn): F'
    : '(fn, source, captures = fn)';
  const brand = `{ protocol: ${PROTOCOL_VERSION}, kind: 'helper', captures, source }`;
  return `\nfunction ${ATTACH}${signature} { return Object.assign(fn, { [Symbol.for('${FUNCTION.description}')]: ${brand} }); }\n`;
}

/** `file` is the name that errors will show. Gives nothing for a module without kernels. */
export function transform(code: string, file: string): { code: string; map: SourceMap } | undefined {
  const typed = /\.[cm]?tsx?$/.test(file);
  const ast = parse(code, {
    sourceType: 'unambiguous',
    sourceFilename: file,
    errorRecovery: true,
    plugins: [
      'decorators',
      'decoratorAutoAccessors',
      ...(typed ? (['typescript'] as const) : []),
      ...(/\.[cm]?ts$/.test(file) ? [] : (['jsx'] as const)),
    ],
  });
  const functions = new Set<FunctionPath>();
  const add = (path: Parameters<typeof functionsBehind>[0]): void =>
    functionsBehind(path).forEach((fn) => functions.add(fn));
  traverse(ast, {
    CallExpression(call) {
      if (takesKernels(call))
        for (const argument of call.get('arguments')) if (!argument.isObjectExpression()) add(argument);
    },
  });
  if (functions.size === 0) return undefined;

  const output = new MagicString(code);
  const textOf = ({ node }: NodePath): string => code.slice(node.start!, node.end!);
  for (const fn of functions) {
    const listed = handWrittenList(fn);
    const captures = listed ? [] : capturesOf(fn);
    (listed ?? captures).forEach(add);
    const list = `[${[...new Set(captures.map(textOf))].join(', ')}]`;
    const { line, column } = fn.node.loc!.start;
    const placed = `\n${' '.repeat(column)}${textOf(fn)}\n`;
    const written = listed ? `(${placed})` : `() => [${list.replace(/\s+/g, ' ')},${placed}]`;
    const source = `${writeOrigin({ file, line })}\n${typed ? withoutTypes(written, file, line) : written}`;
    brand(output, fn, JSON.stringify(source) + (listed ? '' : `, () => [${list}]`));
  }
  output.append(attachFunction(typed));
  return {
    code: output.toString(),
    map: output.generateMap({ hires: 'boundary', source: file, includeContent: true }),
  };
}

/** Types become spaces, so every position stays as it was. */
function withoutTypes(text: string, file: string, line: number): string {
  try {
    return transformSync(text, { mode: 'strip-only' }).code;
  } catch (cause) {
    throw new Error(`${file}:${line}: a kernel cannot use this TypeScript. ${(cause as Error).message}`, { cause });
  }
}

function brand(output: MagicString, fn: FunctionPath, args: string): void {
  if (!fn.isFunctionDeclaration()) {
    output.prependRight(fn.node.start!, `${ATTACH}(`).appendLeft(fn.node.end!, `, ${args})`);
    return;
  }
  // A declaration is hoisted, so its brand goes to the top of its block too.
  const statement = fn.parentPath.isExportDeclaration() ? fn.parentPath : fn;
  const first = statement.inList ? statement.getSibling(0) : statement;
  output.appendLeft(first.node.start!, `;${ATTACH}(${fn.node.id!.name}, ${args}); `);
}

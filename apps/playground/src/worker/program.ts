// Turns the editor's text into a module that the worker can import. Every line stays where it was.
import { writeOrigin } from '@tessamp/lang/internal';
import { type AnyNode, type ClassDeclaration, type Function as FunctionNode, type Identifier, parse } from 'acorn';
import { fullAncestor, simple, type SimpleVisitors } from 'acorn-walk';
import MagicString from 'magic-string';
import { transform } from 'sucrase';
import { type Packages, remedyForImport } from './names.js';

/** The program's name in tessamp's messages and in stack traces. */
export const FILE = 'program.ts';

const LOCATE = '__playgroundLocate';
const EXPORTS = Symbol.for('tessamp.playground');
const CONSOLE = Symbol.for('tessamp.playground.console');

export interface Linked {
  readonly code: string;
  /** The names that the program declares or imports, in any scope. */
  readonly declared: ReadonlySet<string>;
}

/** It has its line where the parsers' own errors have theirs. */
function syntaxError(message: string, node: AnyNode): SyntaxError {
  return Object.assign(new SyntaxError(message), { loc: { line: node.loc!.start.line } });
}

export async function withoutTypes(source: string): Promise<string> {
  try {
    return transform(source, { transforms: ['typescript'], disableESTransforms: true }).code;
  } catch (error) {
    // Sucrase backtracks out of an arrow function that holds a mistake, and blames its first line. Babel does not.
    (await import('@babel/parser')).parse(source, { sourceType: 'module', plugins: ['typescript'] });
    throw error;
  }
}

export function moduleUrl(code: string): string {
  return URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
}

/** Import maps do not reach workers, so each package gets a module that hands it on. So does the program's console. */
export function link(code: string, packages: Packages, console: object): Linked {
  Object.assign(globalThis, { [EXPORTS]: packages, [CONSOLE]: console });
  const declared = new Set<string>();
  const output = new MagicString(code);
  const options = { ecmaVersion: 'latest', sourceType: 'module', locations: true } as const;
  const program = parse(code, options);
  // The walker's own name for an identifier that is declared or assigned to.
  simple(program, { VariablePattern: ({ name }: Identifier) => declared.add(name) } as SimpleVisitors<unknown>);
  fullAncestor(program, (node, _, ancestors) => {
    if ('local' in node && node.local.type === 'Identifier') declared.add(node.local.name);
    if ('source' in node && node.source?.type === 'Literal') {
      const name = String(node.source.value);
      checkImport(node, name, packages);
      const names = Object.keys(packages[name]!).join();
      const url = moduleUrl(`export const {${names}} = globalThis[Symbol.for('${EXPORTS.description}')]['${name}'];`);
      output.update(node.source.start, node.source.end, JSON.stringify(url));
    } else if (/Function|ClassDeclaration/.test(node.type)) {
      locate(output, node as FunctionNode | ClassDeclaration, ancestors.at(-2)!);
    }
  });
  const toString = "Object.defineProperty(fn, 'toString', { value: () => text, configurable: true })";
  const own = moduleUrl(`export default globalThis[Symbol.for('${CONSOLE.description}')];`);
  if (!declared.has('console')) output.append(`\nimport console from '${own}';`);
  output.append(`\nfunction ${LOCATE}(fn, text) { return ${toString}; }\n//# sourceURL=${FILE}`);
  return { code: output.toString(), declared };
}

function checkImport(node: AnyNode, name: string, packages: Packages): void {
  if (!Object.hasOwn(packages, name)) {
    throw syntaxError(`A program here can import ${Object.keys(packages).join(' and ')}, but not "${name}".`, node);
  }
  for (const specifier of node.type === 'ImportDeclaration' ? node.specifiers : []) {
    if (specifier.type === 'ImportNamespaceSpecifier') continue;
    const imported = specifier.type === 'ImportSpecifier' ? specifier.imported : { value: 'default' };
    const wanted = 'name' in imported ? imported.name : String(imported.value);
    if (!Object.hasOwn(packages[name]!, wanted))
      throw syntaxError(`${name} has no export \`${wanted}\`. ${remedyForImport(wanted, name, packages)}`, specifier);
  }
}

/** The compiler reads a function's `toString`. With an origin in that text, its messages give the program's lines. */
function locate(output: MagicString, fn: FunctionNode | ClassDeclaration, parent: AnyNode): void {
  const isMethod = parent.type === 'Property' ? parent.method || parent.kind !== 'init' : parent.type === 'MethodDefinition'; // prettier-ignore
  if (isMethod) return;
  const { line, column } = fn.loc!.start;
  const source = output.original.slice(fn.start, fn.end);
  const text = JSON.stringify(`${writeOrigin({ file: FILE, line })}\n\n${' '.repeat(column)}${source}`);
  if (fn.type === 'ClassDeclaration') {
    if (fn.id) output.appendLeft(fn.end, ` ${LOCATE}(${fn.id.name}, ${text});`);
  } else if (fn.type !== 'FunctionDeclaration') {
    output.prependRight(fn.start, `(${LOCATE}(`).appendLeft(fn.end, `, ${text}))`);
  } else if (parent.type === 'Program' || parent.type === 'BlockStatement') {
    // A declaration is hoisted, so this goes to the top of its block too.
    output.appendLeft(parent.body[0]!.start, `${LOCATE}(${fn.id!.name}, ${text}); `);
  }
}

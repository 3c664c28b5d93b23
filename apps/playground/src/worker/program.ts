// Turns the editor's text into a module that the worker can import. Every line stays where it was.
import { writeOrigin } from '@tessamp/lang/internal';
import { type AnyNode, type ClassDeclaration, type Function as FunctionNode, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import MagicString from 'magic-string';
import { transform } from 'sucrase';

/** The program's name in tessamp's messages and in stack traces. */
export const FILE = 'program.ts';

const LOCATE = '__playgroundLocate';
const EXPORTS = Symbol.for('tessamp.playground');

/** The exports of each package that a program may import. */
export type Packages = Readonly<Record<string, object>>;

/** It has its line where the parsers' own errors have theirs. */
function syntaxError(message: string, node: AnyNode): SyntaxError {
  return Object.assign(new SyntaxError(message), { loc: node.loc!.start });
}

export function withoutTypes(source: string): string {
  return transform(source, { transforms: ['typescript'], disableESTransforms: true }).code;
}

export function moduleUrl(code: string): string {
  return URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
}

/** Gives the module's text. Import maps do not reach workers, so each package gets a module that hands it on. */
export function link(code: string, packages: Packages): string {
  Object.assign(globalThis, { [EXPORTS]: packages });
  const output = new MagicString(code);
  const options = { ecmaVersion: 'latest', sourceType: 'module', locations: true } as const;
  fullAncestor(parse(code, options), (node, _, ancestors) => {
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
  return `${output.toString()}\nfunction ${LOCATE}(fn, text) { return ${toString}; }\n//# sourceURL=${FILE}`;
}

function checkImport(node: AnyNode, name: string, packages: Packages): void {
  if (!Object.hasOwn(packages, name)) {
    throw syntaxError(`A program here can import ${Object.keys(packages).join(' and ')}, but not "${name}".`, node);
  }
  for (const specifier of node.type === 'ImportDeclaration' ? node.specifiers : []) {
    if (specifier.type === 'ImportNamespaceSpecifier') continue;
    const imported = specifier.type === 'ImportSpecifier' ? specifier.imported : { value: 'default' };
    const wanted = 'name' in imported ? imported.name : String(imported.value);
    if (!Object.hasOwn(packages[name]!, wanted)) throw syntaxError(`${name} has no export \`${wanted}\`.`, specifier);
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

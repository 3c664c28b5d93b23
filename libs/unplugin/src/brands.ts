// Writes the code that gives a function or a class its brand. Type checkers that run later accept it too. None of it
// is a statement that names shared code from outside, so bundlers still drop what is unused.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';
import { DESCRIBE, FUNCTION, PROTOCOL_VERSION } from '@tessamp/lang/internal';
import MagicString from 'magic-string';
import type { FunctionPath } from './kernels.js';
import type { Module } from './parse.js';

const ATTACH = '__tessampAttach';
const FIELDS = `protocol: ${PROTOCOL_VERSION}, kind: 'helper'`;

/** `captures` is absent for a function that is a capture list itself. */
export interface Brand {
  readonly source: string;
  readonly captures: string | undefined;
}

export class Brands {
  readonly #output: MagicString;
  readonly #isTypeScript: boolean;
  #attaches = false;

  constructor({ code, isTypeScript }: Module) {
    this.#output = new MagicString(code);
    this.#isTypeScript = isTypeScript;
  }

  /** For a function expression, or for a declaration that this module's own kernels use. */
  attach(fn: NodePath<Exclude<FunctionPath['node'], t.ObjectMethod>>, { source, captures }: Brand): void {
    this.#attaches = true;
    const name = fn.node.type === 'ArrowFunctionExpression' || !fn.node.id ? inferredName(fn) : '';
    const args = [JSON.stringify(name), JSON.stringify(source), ...(captures ? [captures] : [])].join(', ');
    if (!fn.isFunctionDeclaration()) {
      this.#output.prependRight(fn.node.start!, `/*#__PURE__*/ ${ATTACH}(`).appendLeft(fn.node.end!, `, ${args})`);
      return;
    }
    // A declaration is hoisted, so its brand goes to the top of its block too.
    const statement = fn.parentPath.isExportDeclaration() ? fn.parentPath : fn;
    const first = statement.inList ? statement.getSibling(0) : statement;
    this.#output.appendLeft(first.node.start!, `;${ATTACH}(${fn.node.id!.name}, ${args}); `);
  }

  /** A declaration stays one, and so stays hoisted, which modules that import each other may rely on. */
  describeFunction({ node }: NodePath<t.FunctionDeclaration | t.ObjectMethod>, { source, captures }: Brand): void {
    // Minifiers inline no function that uses `this`, where they would move a `new.target` out of its function.
    const test = `${this.#typed('\n// @ts-ignore\n')} if (this === Symbol)`;
    const brand = `{ ${FIELDS}, by: '${DESCRIBE} ${node.params.length}', source: ${JSON.stringify(source)}, captures: ${captures} }`;
    this.#output.appendLeft(node.body.start! + 1, `${test} return ${brand}${this.#typed(' as never')};`);
  }

  /** `privates` are the names of its private fields, with their `#`. */
  describeClass({ node }: NodePath<t.Class>, { source, captures }: Brand, privates: readonly string[]): void {
    const readers = privates.map(
      (name) => `'${name}': (o${this.#typed(': any')}) => (${name} in o ? o.${name} : undefined)`,
    );
    const brand = `{ ${FIELDS}, source: ${JSON.stringify(source)}, captures: ${captures}, privates: { ${readers.join(', ')} } }`;
    // Under `noImplicitOverride`, the method would need `override` just if the base class has been given one too.
    const method = `\n;${this.#typed('// @ts-ignore')}\nstatic '${DESCRIBE}'()${this.#typed(': unknown')} { return ${brand}; }\n`;
    this.#output.prependRight(node.body.end! - 1, method);
  }

  /** The helper is written into the module, so that nothing need resolve from there. */
  finish(): MagicString {
    if (!this.#attaches) return this.#output;
    const signature = this.#isTypeScript
      ? '<F extends object>(fn: F, name: string, source: string, captures: unknown = fn): F'
      : '(fn, name, source, captures = fn)';
    const naming = "if (name) Object.defineProperty(fn, 'name', { value: name });";
    const brand = `{ value: { ${FIELDS}, captures, source }, configurable: true, writable: true }`;
    const branding = `return Object.defineProperty(fn, Symbol.for('${FUNCTION.description}'), ${brand});`;
    return this.#output.append(`\nfunction ${ATTACH}${signature} { ${naming} ${branding} }\n`);
  }

  #typed(text: string): string {
    return this.#isTypeScript ? text : '';
  }
}

/** The name that JavaScript gives an anonymous function, and would not give one that is passed to a call. */
function inferredName(fn: NodePath): string {
  const { node } = fn.findParent((outer) => !/^TS(As|Satisfies|NonNull)Expression$/.test(outer.type))!;
  if (node.type === 'ExportDefaultDeclaration') return 'default';
  const target =
    node.type === 'VariableDeclarator'
      ? node.id
      : node.type === 'AssignmentExpression'
        ? node.left
        : node.type === 'ObjectProperty' && !node.computed
          ? node.key
          : undefined;
  return target?.type === 'Identifier' ? target.name : target?.type === 'StringLiteral' ? target.value : '';
}

// Finds what a kernel in another module might use. A bundler may ask for this module before it has seen that kernel,
// and an instance may bring its class along unnamed, so the choice is made from this module's text alone.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';
import { type CodePath, functionsBehind, handWrittenList, takesKernels } from './kernels.js';

/** Syntax that no kernel has. `throw` is not here, since a kernel may never reach it. */
const HOST_SYNTAX: ReadonlySet<string> = new Set([
  'JSXElement',
  'JSXFragment',
  'TryStatement',
  'RegExpLiteral',
  'TaggedTemplateExpression',
  'ForInStatement',
  'MetaProperty',
  'Import',
  'Directive',
  'Decorator',
]);

const KERNEL_GLOBALS = /^(Math|Number|BigInt|Array|Object|NaN|Infinity|undefined|\w+\d+(Clamped)?Array)$/;
const HOST_GLOBALS = /^(window|document|navigator|self|location|localStorage|require|module|exports)$/;

/** React's tools examine the functions that call hooks. */
function isHook(callee: t.Node): boolean {
  const name = callee.type === 'MemberExpression' ? callee.property : callee;
  return name.type === 'Identifier' && /^use[A-Z]/.test(name.name);
}

/** Whether nothing in a function or a class's member rules out its running in a kernel. */
export function mayRunInKernel(code: NodePath): boolean {
  const rulesOut = (path: NodePath): boolean => {
    if (path.isMetaProperty() && path.node.meta.name === 'new') return false;
    if (HOST_SYNTAX.has(path.type)) return true;
    if (path.isFunction()) return !!(path.node.async || path.node.generator);
    if (path.isTemplateLiteral()) return path.node.expressions.length > 0;
    if (path.isCallExpression()) return takesKernels(path) || isHook(path.node.callee);
    if (!path.isReferencedIdentifier() || path.scope.getBinding(path.node.name)) return false;
    const { name } = path.node;
    return !KERNEL_GLOBALS.test(name) && (name in globalThis || HOST_GLOBALS.test(name));
  };
  let isPossible = !rulesOut(code);
  code.traverse({
    enter(path) {
      if (!isPossible || path.isThrowStatement() || path.isTSType() || path.isFlow()) path.skip();
      else if (rulesOut(path)) isPossible = false;
    },
  });
  return isPossible;
}

/** Whether it runs once, as the module loads. Branding a closure each time that it is made would slow host code. */
export function isModuleLevel(path: NodePath): boolean {
  return !path.findParent((outer) => outer.isFunction() || outer.isClass() || outer.isLoop());
}

export function isCandidate(code: CodePath): boolean {
  if (!code.isClass()) {
    const fn = code as Exclude<CodePath, NodePath<t.Class>>;
    return isModuleLevel(fn) && !handWrittenList(fn) && mayRunInKernel(fn);
  }
  let isDecorated = false;
  code.traverse({ Decorator: () => void (isDecorated = true) });
  return !isDecorated && !(code.node as t.ClassDeclaration).declare;
}

/** The module's classes, and the functions that it exports. */
export function sharedCode(program: NodePath<t.Program>): CodePath[] {
  const found: CodePath[] = [];
  const add = (path: NodePath<t.Node | null | undefined>): void => void found.push(...functionsBehind(path));
  program.traverse({
    Class: add,
    ExportDefaultDeclaration: (path) => add(path.get('declaration')),
    ExportNamedDeclaration(path) {
      const declaration = path.get('declaration');
      (declaration.isVariableDeclaration() ? declaration.get('declarations') : [declaration]).forEach(add);
      if (path.node.source) return;
      for (const specifier of path.get('specifiers')) if (specifier.isExportSpecifier()) add(specifier.get('local'));
    },
    AssignmentExpression(path) {
      const left = path.get('left');
      if (left.matchesPattern('module.exports', true) || left.matchesPattern('exports', true)) add(path.get('right'));
    },
  });
  return found;
}

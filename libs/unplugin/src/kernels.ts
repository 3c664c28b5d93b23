// Finds the functions that a module hands to tessamp.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';

export type FunctionPath = NodePath<
  t.ArrowFunctionExpression | t.FunctionExpression | t.FunctionDeclaration | t.ObjectMethod
>;
export type CodePath = FunctionPath | NodePath<t.Class>;

const ALGORITHMS = '@tessamp/algorithms';

/** These are known by name, wherever they are imported from, so that they may pass through a user's own module. */
const TAKE_KERNELS: ReadonlySet<string> = new Set(['parallelForEach', 'parallelForEachAsync', 'kernelFunction']);

/** Where a callee was imported from, and under which name. */
function originOf(callee: NodePath): { module?: string | undefined; name?: string } {
  if (callee.isMemberExpression({ computed: false })) {
    return { module: originOf(callee.get('object')).module, name: (callee.node.property as t.Identifier).name };
  }
  if (!callee.isIdentifier()) return {};
  const declaration = callee.scope.getBinding(callee.node.name)?.path;
  const module = (declaration?.parent as t.ImportDeclaration | undefined)?.source?.value;
  const imported = declaration?.isImportSpecifier() ? declaration.node.imported : callee.node;
  return { module, name: imported.type === 'Identifier' ? imported.name : imported.value };
}

export function takesKernels(call: NodePath<t.CallExpression>): boolean {
  const { module = '', name = '' } = originOf(call.get('callee'));
  return TAKE_KERNELS.has(name) || module === ALGORITHMS || (name === 'explain' && /^@?tessamp\b/.test(module));
}

/** The functions and classes of this module that an expression may stand for. */
export function functionsBehind(path: NodePath<t.Node | null | undefined>, seen: Set<t.Node> = new Set()): CodePath[] {
  if (!path.node || seen.has(path.node)) return [];
  seen.add(path.node);
  const follow = (next: NodePath<t.Node | null | undefined>): CodePath[] => functionsBehind(next, seen);
  if (path.isArrowFunctionExpression() || path.isFunctionExpression() || path.isFunctionDeclaration()) return [path];
  if (path.isClass() || path.isObjectMethod({ kind: 'method', computed: false })) return [path];
  if (path.isArrayExpression()) return path.get('elements').flatMap(follow);
  if (path.isNewExpression()) return follow(path.get('callee'));
  if (path.isConditionalExpression()) return [path.get('consequent'), path.get('alternate')].flatMap(follow);
  if (path.isVariableDeclarator()) return path.node.id.type === 'Identifier' ? follow(path.get('init')) : [];
  if (path.isObjectExpression())
    return path.get('properties').flatMap((p) => (p.isObjectProperty() ? follow(p.get('value')) : follow(p)));
  if (path.isMemberExpression({ computed: false }))
    return memberOf(path.get('object'), path.node.property).flatMap(follow);
  if (path.isTSAsExpression() || path.isTSSatisfiesExpression() || path.isTSNonNullExpression()) {
    return follow(path.get('expression') as NodePath);
  }
  const binding = path.isIdentifier() ? path.scope.getBinding(path.node.name) : undefined;
  if (!binding || binding.kind === 'param') return [];
  const assigned = binding.constantViolations.flatMap((change) =>
    change.isAssignmentExpression() ? [change.get('right')] : [],
  );
  return [binding.path, ...assigned].flatMap(follow);
}

/** The value of `object.key`, where `object` names an object literal. */
function memberOf(object: NodePath, key: t.Node): NodePath[] {
  const declaration = object.isIdentifier() ? object.scope.getBinding(object.node.name)?.path : undefined;
  const literal = declaration?.isVariableDeclarator() ? declaration.get('init') : undefined;
  if (!literal?.isObjectExpression() || key.type !== 'Identifier') return [];
  return literal
    .get('properties')
    .flatMap((p) => (p.isObjectProperty() && p.get('key').isIdentifier({ name: key.name }) ? [p.get('value')] : []));
}

/** The entries of a hand-written `() => [[entries], body]`, if the function has that form. */
export function handWrittenList(fn: FunctionPath): NodePath<t.Node | null>[] | undefined {
  const body = fn.get('body') as NodePath;
  const last = body.isBlockStatement() ? body.get('body').at(-1) : body;
  const pair = last?.isReturnStatement() ? last.get('argument') : last;
  const expression = pair?.isTSAsExpression() ? pair.get('expression') : pair;
  if (fn.node.params.length > 0 || !expression?.isArrayExpression()) return undefined;
  const [list, inner] = expression.get('elements');
  return list?.isArrayExpression() && inner && !inner.isArrayExpression() ? list.get('elements') : undefined;
}

// What a function takes from outside itself: C++'s `[=]`.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';
import type { CodePath } from './kernels.js';

function isInType(path: NodePath): boolean {
  return (
    path.findParent(
      (outer) =>
        outer.isTSType() ||
        (outer.isFlow() && !outer.isTypeCastExpression()) ||
        outer.isTSDeclareMethod() ||
        outer.isTSDeclareFunction() ||
        outer.isTSIndexSignature() ||
        outer.isTSInterfaceDeclaration() ||
        outer.isTSTypeAliasDeclaration(),
    ) !== null
  );
}

/** Babel does not count `constructor(readonly x) {}` as declaring `x`. */
function isParameterProperty(path: NodePath<t.Identifier>): boolean {
  const declares = (given: t.Node): boolean =>
    given.type === 'TSParameterProperty' && parameterName(given) === path.node.name;
  return !!path.findParent((outer) => outer.isClassMethod() && outer.node.params.some(declares));
}

export function parameterName({ parameter }: t.TSParameterProperty): string {
  return ((parameter.type === 'AssignmentPattern' ? parameter.left : parameter) as t.Identifier).name;
}

/** The member of a reference that must be listed in its place, since the reference alone would not do. */
function narrowed(reference: NodePath, onlyThroughMembers: boolean, fn: CodePath): NodePath {
  let entry = reference;
  for (let path = reference; path.key === 'object' && path.parentPath?.isMemberExpression({ computed: false });) {
    path = path.parentPath;
    const isPrivate = !fn.isClass() && (path.node as t.MemberExpression).property.type === 'PrivateName';
    if (isPrivate || (onlyThroughMembers && entry === reference)) entry = path;
  }
  return entry;
}

/** The expressions to list, one for each use outside `omitted`. */
export function capturesOf(fn: CodePath, omitted: readonly NodePath[]): NodePath[] {
  const entries: NodePath[] = [];
  const isOuter = (path: NodePath): boolean => path !== fn && !path.isDescendant(fn);
  // The compiler takes a captured class's base and static fields from the class itself, so it never runs their text.
  const isSkipped = (path: NodePath): boolean =>
    omitted.includes(path) ||
    (path.key === 'superClass' && path.parentPath === fn) ||
    (path.parentPath?.parentPath === fn &&
      (path.isStaticBlock() || (path.isProperty() && !!(path.node as t.ClassProperty).static)));
  fn.traverse({
    enter: (path) => void (isSkipped(path) && path.skip()),
    Identifier(path) {
      const { name } = path.node;
      const isAssigned = path.key === 'left' && path.parentPath.isAssignmentExpression();
      if (!(isAssigned || (path as NodePath).isReferencedIdentifier()) || isInType(path) || isParameterProperty(path))
        return;
      const declaration = path.scope.getBinding(name)?.path;
      // The compiler knows the globals that kernels may use, and explains the others. Build-time ones are values.
      if (declaration ? !isOuter(declaration) : name in globalThis || name === 'arguments') return;
      // Builds dissolve namespaces and enums, leaving only their members.
      const dissolves = !declaration || declaration.isImportNamespaceSpecifier() || declaration.isTSEnumDeclaration();
      entries.push(narrowed(path, dissolves, fn));
    },
    ThisExpression(path) {
      const owner = path.findParent(
        (outer) => (outer.isFunction() && !outer.isArrowFunctionExpression()) || outer.isClassBody(),
      );
      if (!owner || isOuter(owner)) entries.push(narrowed(path, false, fn));
    },
  });
  return entries;
}

// Rewrites one module. Each kernel, and each helper or class that a kernel may reach, is branded with a capture list and
// with its own source as the user wrote it. The compiler reads that source, so no later build step can change names or
// positions.
import type { NodePath } from '@babel/traverse';
import type * as t from '@babel/types';
import type { SourceMap } from 'magic-string';
import { Brands } from './brands.js';
import { capturesOf } from './captures.js';
import { type CodePath, type FunctionPath, functionsBehind, handWrittenList, takesKernels } from './kernels.js';
import type { Module } from './parse.js';
import { isCandidate, mayRunInKernel, sharedCode } from './shared.js';
import { sourceOf } from './source.js';

/** A function or a class, with what it takes from outside. */
interface Found {
  readonly code: CodePath;
  readonly isListed: boolean;
  readonly captures: readonly NodePath<t.Node | null>[];
  /** The members of a class that only the host can run. */
  readonly omitted: readonly NodePath[];
}

/** Gives nothing for a module in which there is nothing to do. */
export function transform(module: Module): { code: string; map: SourceMap } | undefined {
  const kernels: CodePath[] = [];
  module.program.traverse({
    CallExpression(call) {
      if (!takesKernels(call)) return;
      for (const given of call.get('arguments'))
        if (!given.isObjectExpression()) kernels.push(...functionsBehind(given));
    },
  });
  const used = reach(kernels, (code) => (!code.isClass() && !code.isObjectMethod()) || isCandidate(code));
  const shared = reach(sharedCode(module.program), isCandidate);
  const all = new Map([...shared, ...used]);

  const brands = new Brands(module);
  for (const found of all.values()) {
    const { code } = found;
    if (code.isClass() && code.findParent((outer) => used.has(outer as CodePath) && !outer.isClass())) continue;
    // The compiler can read the rest from the built program.
    if (used.has(code) || found.captures.length > 0 || hasPrivateMembers(code))
      brand(module, brands, found, used.has(code));
  }
  const output = brands.finish();
  if (!output.hasChanged()) return undefined;
  return {
    code: output.toString(),
    map: output.generateMap({ hires: 'boundary', source: module.file, includeContent: true }),
  };
}

/** The roots, and the code of this module that they use, as far as `accepts` lets it in. */
function reach(roots: readonly CodePath[], accepts: (code: CodePath) => boolean): Map<CodePath, Found> {
  const [pending, found] = [new Set(roots), new Map<CodePath, Found>()];
  for (const code of pending) {
    if (!accepts(code)) continue;
    const listed = code.isClass() ? undefined : handWrittenList(code as FunctionPath);
    const members = code.isClass() ? (code as NodePath<t.Class>).get('body').get('body') : [];
    const omitted = members.filter((member) => member.isMethod() && isOptional(member.node) && !mayRunInKernel(member));
    const captures = listed ?? capturesOf(code, omitted);
    found.set(code, { code, isListed: !!listed, captures, omitted });
    for (const capture of captures) for (const next of functionsBehind(capture)) pending.add(next);
  }
  return found;
}

/** Without its constructor or a private method, a class's text would mean something else. */
function isOptional({ kind, key }: t.Method): boolean {
  return kind !== 'constructor' && key.type !== 'PrivateName';
}

function hasPrivateMembers({ node }: CodePath): boolean {
  return node.body.type === 'ClassBody' && node.body.body.some(({ type }) => type.startsWith('ClassPrivate'));
}

function brand(module: Module, brands: Brands, found: Found, isUsed: boolean): void {
  const { code, isListed, omitted } = found;
  // A class may name what only its host code needs, and shared code what no launch reaches. Those may not exist yet.
  const prefix = code.isClass() || code.isObjectMethod() || !isUsed ? '() => ' : '';
  const entries = found.captures.map(({ node }) => prefix + module.code.slice(node!.start!, node!.end!));
  const list = isListed ? undefined : `[${[...new Set(entries)].join(', ')}]`;
  let source: string;
  try {
    source = sourceOf(module, code, list, omitted);
  } catch (cause) {
    if (prefix) return;
    const place = `${module.file}:${code.node.loc!.start.line}`;
    const dialect = module.isTypeScript ? 'TypeScript' : 'Flow syntax';
    throw new Error(`${place}: a kernel cannot use this ${dialect}. ${(cause as Error).message}`, { cause });
  }
  const made = { source, captures: list && `() => [${list}]` };
  const path: NodePath = code;
  if (path.isClass()) {
    const fields = path.node.body.body.filter((member) => member.type === 'ClassPrivateProperty');
    brands.describeClass(
      path,
      made,
      fields.map(({ key }) => `#${key.id.name}`),
    );
  } else if (path.isObjectMethod() || (path.isFunctionDeclaration() && !isUsed)) {
    // The list goes inside the body, where a local variable would hide an outer one that a default uses.
    if (!found.captures.some((capture) => path.scope.hasOwnBinding(/^[\w$]*/.exec(String(capture))![0])))
      brands.describeFunction(path, made);
  } else brands.attach(code as NodePath<t.FunctionExpression>, made);
}

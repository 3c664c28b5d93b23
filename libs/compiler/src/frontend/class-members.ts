// What a class's text declares: its scope, its private names and its methods.
import type * as js from 'acorn';
import type { Context } from './context.js';
import { type Class, type Closure, Scope, type Term } from './terms.js';

/** The name under which a class's scope holds the class, for `super`. No variable can have it. */
export const HOME = 'super';

/** How an object supplies a member, if not as plain data. */
export type Role = 'method' | 'get' | 'set';

/** Two classes may each have an `#x`, so a private key carries the number of its class. */
const PRIVATE_KEY = /^(#.+)@(\d+)$/;

export function privateName(cx: Context, key: string): { owner: Class; name: string } | undefined {
  const [, name, id] = PRIVATE_KEY.exec(key) ?? [];
  const owner = cx.classes[Number(id)];
  return owner && { owner, name: name! };
}

export function privateKey(scope: Scope, { name }: js.PrivateIdentifier): string {
  const term = scope.lookup(`#${name}`)?.cell.term;
  return term?.kind === 'string' ? term.text : `#${name}`;
}

export function bindConstant(cx: Context, scope: Scope, name: string, term: Term): void {
  scope.bindings.set(name, { cell: cx.state.cell(term), isConstant: true });
}

/** `names` are what the class's text may call it, besides its own name. */
export function makeClass(
  cx: Context,
  outer: Scope,
  parts: Pick<Class, 'born' | 'node' | 'base' | 'statics'>,
  names: readonly string[] = [],
): Class {
  const scope = new Scope(outer);
  scope.closeOver();
  const type: Class = { kind: 'class', ...parts, scope, methods: new Map() };
  const id = cx.classes.push(type) - 1;
  const { node } = parts;
  for (const name of [HOME, ...names, ...(node.id ? [node.id.name] : [])]) bindConstant(cx, scope, name, type);
  for (const member of node.body.body) {
    if (member.type === 'StaticBlock' || member.key.type !== 'PrivateIdentifier') continue;
    bindConstant(cx, scope, `#${member.key.name}`, { kind: 'string', text: `#${member.key.name}@${id}` });
  }
  return type;
}

/** A member's key, unless only running its expression would tell. */
export function keyOf(type: Class, { key, computed }: js.MethodDefinition | js.PropertyDefinition): string | undefined {
  if (key.type === 'PrivateIdentifier') return privateKey(type.scope, key);
  if (key.type === 'Literal') return String(key.value);
  return computed ? undefined : (key as js.Identifier).name;
}

/** A method or an accessor in the class's own text. */
export function declaredMethod(
  type: Class,
  key: string,
  role: Role | 'constructor',
  isStatic: boolean,
): Closure | undefined {
  const definition = type.node.body.body.findLast(
    (member): member is js.MethodDefinition =>
      member.type === 'MethodDefinition' &&
      member.kind === role &&
      member.static === isStatic &&
      keyOf(type, member) === key,
  );
  if (!definition) return undefined;
  const node = definition.value;
  if (!type.methods.has(node)) type.methods.set(node, { kind: 'closure', born: type.born, node, scope: type.scope });
  return type.methods.get(node);
}

/** A class and its bases, nearest first. */
export function lineage(type: Class | undefined): Class[] {
  return type ? [type, ...lineage(type.base)] : [];
}

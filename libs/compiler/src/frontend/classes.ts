// Defining classes, making instances, and finding what an instance or a class inherits. An instance is a local object
// that knows its class, so every method is resolved and inlined at compile time.
import type * as js from 'acorn';
import { inheritedProperty, isCapturedInstance, type Property } from './captured-classes.js';
import { capturedMember, sampleOf } from './captured-objects.js';
import { bindConstant, declaredMethod, HOME, keyOf, lineage, makeClass, privateName } from './class-members.js';
import { forEachOption } from './coercions.js';
import type { Context } from './context.js';
import { alternativesOf } from './shapes.js';
import { boolean, type Class, describe, isNullish, isScalar, type LocalObject } from './terms.js';
import { Scope, type Term, UNDEFINED } from './terms.js';

/** What a constructor's scope binds. No variable can have these names. */
export const SUPER_CALL = 'super()';
export const NEW_TARGET = 'new.target';
export const GIVEN_ARGUMENTS = '...arguments';

export function defineClass(cx: Context, scope: Scope, node: js.Class): Class {
  const base = node.superClass ? cx.evaluate(scope, node.superClass) : undefined;
  if (base && base.kind !== 'class')
    cx.fail(`Expected a class to extend, got ${describe(base)}.`, 'Extend one class that is written with `class`.');
  const statics = cx.state.object(false, []);
  const type = makeClass(cx, scope, { born: cx.state.tick(), node, base, statics });
  for (const member of node.body.body) {
    if (member.type === 'StaticBlock') {
      const body: js.BlockStatement = { ...member, type: 'BlockStatement' };
      const fn = { ...member, type: 'FunctionExpression', params: [], body } as unknown as js.Function;
      cx.invoke(cx.closure(type.scope, fn), [], type);
    } else if (member.type === 'PropertyDefinition' && member.static) defineField(cx, type, member, type, statics);
    else knownKey(cx, type, member);
  }
  return type;
}

function knownKey(cx: Context, type: Class, member: js.MethodDefinition | js.PropertyDefinition): string {
  const key = keyOf(type, member);
  if (key !== undefined) return key;
  cx.visit(type.scope, member.key);
  return cx.fail("In a kernel, a class's member cannot have a computed name.", 'Write the name out.');
}

function defineField(cx: Context, type: Class, field: js.PropertyDefinition, self: Term, object: LocalObject): void {
  const scope = new Scope(type.scope);
  bindConstant(cx, scope, 'this', self);
  cx.state.writeField(object, knownKey(cx, type, field), field.value ? cx.evaluate(scope, field.value) : UNDEFINED);
}

export function construct(cx: Context, type: Class, args: readonly Term[]): LocalObject {
  const instance = cx.state.object(false, [], false, type);
  const position = cx.at;
  initialise(cx, type, instance, args);
  cx.at = position;
  return instance;
}

/** Runs one class's constructor, which runs its base's. */
function initialise(cx: Context, type: Class, instance: LocalObject, args: readonly Term[]): void {
  const { node, base } = type;
  if (node.superClass && !base) {
    cx.visit(type.scope, node.superClass);
    cx.fail('A kernel cannot construct this base class.', 'Extend a class of your own that is written with `class`.');
  }
  const start = (given: readonly Term[]): Term => {
    if (base) initialise(cx, base, instance, given);
    for (const member of node.body.body)
      if (member.type === 'PropertyDefinition' && !member.static) defineField(cx, type, member, instance, instance);
    return instance;
  };
  const declared = declaredMethod(type, 'constructor', 'constructor', false);
  if (!declared || !base) start(args);
  if (!declared) return;
  const scope = new Scope(type.scope);
  bindConstant(cx, scope, SUPER_CALL, cx.builtin('`super`', start));
  bindConstant(cx, scope, NEW_TARGET, instance.type!);
  bindConstant(cx, scope, GIVEN_ARGUMENTS, cx.state.tuple(args));
  const returned = cx.invoke({ ...declared, scope, original: declared }, args, instance);
  if (!alternativesOf(returned).every((term) => term === instance || isNullish(term) || isScalar(term)))
    cx.fail('In a kernel, a constructor cannot return another object.', 'Make it a static method.');
}

/** The nearest declaration of a key, in a class or its bases. */
function findProperty(cx: Context, from: Class | undefined, key: string, isStatic: boolean): Property | undefined {
  const owner = privateName(cx, key)?.owner;
  for (const type of lineage(from)) {
    if (type.statics.kind === 'captured' && !owner) return inheritedProperty(cx, type, key, isStatic);
    const field = isStatic && type.statics.kind === 'object' && type.statics.fields.get(key);
    if (field) return { method: cx.read(field) };
    if (key === 'constructor' && !isStatic) return { method: type };
    const [method, get, set] = (['method', 'get', 'set'] as const).map((role) =>
      declaredMethod(type, key, role, isStatic),
    );
    if (method ?? get ?? set) return { method, get, set };
  }
  return undefined;
}

/** A member that `self`, an instance or a class, has through the class `from`. */
export function inherited(cx: Context, from: Class | undefined, key: string, self: Term): Term | undefined {
  const property = findProperty(cx, from, key, self.kind === 'class');
  return property && (property.get ? cx.invoke(property.get, [], self) : (property.method ?? UNDEFINED));
}

/** A member of a class itself. A captured class's getters run on the host, as a captured object's do. */
export function staticMember(cx: Context, type: Class, key: string): Term | undefined {
  const { statics } = type;
  if (statics.kind === 'captured') return capturedMember(cx, statics, key, statics.name, type);
  return inherited(cx, type, key, type) ?? (key in Function.prototype || key === 'prototype' ? undefined : UNDEFINED);
}

export function superMember(cx: Context, scope: Scope, key: Term): { object: Term; member: Term } {
  const [home, self] = [scope.lookup(HOME)?.cell.term, scope.lookup('this')];
  if (home?.kind !== 'class' || !self || key.kind !== 'string')
    cx.fail('In a kernel, `super` works only by name, in a class.', 'Call a method of the base class by its name.');
  const object = cx.read(self.cell);
  return { object, member: inherited(cx, home.base, key.text, object) ?? UNDEFINED };
}

/** Assigns to a member of a local instance or class, through its setter if it has one. */
export function assignMember(cx: Context, self: LocalObject | Class, key: string, value: Term): void {
  const [type, object] = self.kind === 'class' ? [self, self.statics] : [self.type, self];
  if (object.kind !== 'object')
    cx.fail('A kernel cannot assign to a member of a captured class.', 'Write results to a view.');
  const property = object.fields.has(key) ? undefined : findProperty(cx, type, key, self.kind === 'class');
  if (property?.set) cx.invoke(property.set, [value], self);
  else if (property?.get) cx.fail(`\`${key}\` has a getter and no setter.`, 'Add a setter, or assign to a field.');
  else cx.state.writeField(object, key, value);
}

export function instanceOf(cx: Context, value: Term, type: Term): Term {
  return forEachOption(cx, type, (right) => {
    if (right.kind !== 'class')
      cx.fail(`Expected a class after \`instanceof\`, got ${describe(right)}.`, 'Test for a class of your own.');
    if (right.statics.kind === 'captured' && cx.recorder.guard(right.statics.slot, 'hasInstance', hasOwnTest))
      cx.fail('A kernel cannot run `Symbol.hasInstance`.', 'Call a static method in its place.');
    return forEachOption(cx, value, (left) => {
      if (left.kind === 'captured') return boolean(isCapturedInstance(cx, sampleOf(cx, left), right));
      return boolean(left.kind === 'object' && lineage(left.type).includes(right));
    });
  });
}

function hasOwnTest(type: typeof Object): boolean {
  return type[Symbol.hasInstance] !== Object[Symbol.hasInstance];
}

/** `key in object`, for a local object whose fields are all set. */
export function hasMember(cx: Context, key: Term, whole: Term): Term {
  return forEachOption(cx, whole, (object) => {
    const isObject = key.kind === 'string' && object.kind === 'object' && !object.isArray;
    const field = isObject ? object.fields.get(key.text) : undefined;
    // A field that only some paths have added is `undefined` on the others.
    if (!isObject || (field && alternativesOf(field.term).some(({ kind }) => kind === 'undefined'))) {
      cx.fail(
        'In a kernel, `in` works only on a local object, with a fixed name whose field is not `undefined`.',
        'Compare the member with `undefined`, or use `instanceof`.',
      );
    }
    return boolean(!!field || key.text in Object.prototype || !!findProperty(cx, object.type, key.text, false));
  });
}

// Classes that a kernel captures, or reaches through a captured instance. The real prototypes say which function a key
// names, so that patched and decorated methods are honoured. A class's text gives its own methods their scope.
import { type AnyFunction, brandOf, isClass, readOrigin, sourceOf, textOf } from '@tessamp/lang/internal';
import { declaredMethod, makeClass, type Role } from './class-members.js';
import type { Context } from './context.js';
import { parseClass, type ParsedClass } from './parse.js';
import type { Compute, Slot } from './recorder.js';
import type { Class, Scope, Term } from './terms.js';

/** What a prototype or a class has under a key. */
export type Property = Partial<Record<Role, Term | undefined>>;

/** A tool may give a function a `toString` that adds its origin. A class's own `toString` may say anything else. */
export function writtenText(fn: AnyFunction): string {
  const text = fn.toString();
  return fn.toString === Function.prototype.toString || (Object.hasOwn(fn, 'toString') && readOrigin(text))
    ? text
    : textOf(fn);
}

/** One class gives one term, whichever slots it is found in. `scopeOf` gives the scope of its capture list. */
export function captureClass(cx: Context, slot: Slot, name: string, scopeOf: (parsed: ParsedClass) => Scope): Class {
  const { recorder } = cx;
  const known = cx.classes.flatMap(({ statics }) => (statics.kind === 'captured' ? [statics.slot] : []));
  const twin = known[recorder.pin<number>(recorder.derive(`twin ${slot}`, findingAmong(known, slot)))];
  if (twin !== undefined)
    return cx.classes.find(({ statics }) => statics.kind === 'captured' && statics.slot === twin)!;

  const fn = recorder.valueOf<AnyFunction>(slot);
  const brand = brandOf(fn);
  const label = fn.name || name;
  const parsed = parseClass(brand?.kind === 'helper' ? sourceOf(brand) : writtenText(fn), (problem, remedy) =>
    cx.fail(`\`${label}\` ${problem}`, remedy),
  );
  // In `const Point = class {…}`, the class takes its name from the variable that its methods use.
  const inferred = parsed.body.id || brand ? [] : [recorder.guard(slot, 'name', nameOf)];
  const base = classIn(cx, recorder.derive(`base ${slot}`, prototypeOf(slot)));
  const statics = { kind: 'captured', slot, name: label, isArray: false } as const;
  return makeClass(cx, scopeOf(parsed), { born: 0, node: parsed.body, base, statics }, [
    ...inferred,
    ...parsed.aliases,
  ]);
}

function classIn(cx: Context, slot: Slot): Class | undefined {
  if (!cx.recorder.guard(slot, 'class', isClass)) return undefined;
  return cx.capture(slot, cx.recorder.valueOf<AnyFunction>(slot).name || 'a class') as Class;
}

/** The value in `slot`, which was read from the object in `owner`. A method keeps the scope of its class. */
export function captureMember(cx: Context, owner: Slot, key: string, slot: Slot, name: string, role: Role): Term {
  const { recorder } = cx;
  if (!recorder.guard(slot, 'callable', isCallable) || recorder.guard(slot, 'staged', isStaged))
    return cx.capture(slot, name);
  const home = classIn(cx, recorder.derive(`home ${owner} ${slot}`, findingHome(owner, key, slot, role)));
  const method = home && declaredMethod(home, key, role, recorder.guard(owner, 'callable', isCallable));
  return method ?? cx.capture(slot, name);
}

/** What instances of a captured class inherit, or with `isStatic` what the class has itself. */
export function inheritedProperty(cx: Context, type: Class, key: string, isStatic: boolean): Property | undefined {
  const { recorder } = cx;
  const { slot, name } = type.statics as Term & { kind: 'captured' };
  const owner = isStatic ? slot : recorder.member(slot, 'prototype');
  const descriptor = recorder.derive(`descriptor ${owner} ${key}`, describing(owner, key));
  const roles = recorder.guard(descriptor, 'roles', rolesOf);
  if (!roles) return undefined;
  const part = (role: Role, field: string): Term | undefined =>
    roles.includes(role)
      ? captureMember(cx, owner, key, recorder.member(descriptor, field), `${name}.${key}`, role)
      : undefined;
  return { method: part('method', 'value'), get: part('get', 'get'), set: part('set', 'set') };
}

/** Whether the captured value in `slot` is an instance of a class. */
export function isCapturedInstance({ recorder }: Context, slot: Slot, { statics }: Class): boolean {
  if (statics.kind !== 'captured') return false;
  return recorder.pin(recorder.derive(`${slot} instanceof ${statics.slot}`, testingInstance(slot, statics.slot)));
}

/** A slot with the function that reads a private field on the host. Only the build plugin can write one. */
export function privateReader(cx: Context, { statics }: Class, name: string): Slot | undefined {
  if (statics.kind !== 'captured') return undefined;
  const slot = cx.recorder.derive(`reader ${statics.slot} ${name}`, findingReader(statics.slot, name));
  return cx.recorder.guard(slot, 'callable', isCallable) ? slot : undefined;
}

function isCallable(value: unknown): boolean {
  return typeof value === 'function';
}

function nameOf(fn: AnyFunction): string {
  return fn.name;
}

function rolesOf(descriptor: PropertyDescriptor | undefined): string {
  if (!descriptor) return '';
  return 'value' in descriptor ? 'method' : `${descriptor.get ? 'get' : ''} ${descriptor.set ? 'set' : ''}`;
}

function findingAmong(slots: readonly Slot[], slot: Slot): Compute {
  return (values) => slots.findIndex((other) => values[other] === values[slot]);
}

function prototypeOf(slot: Slot): Compute {
  return (values) => Object.getPrototypeOf(values[slot]);
}

function testingInstance(slot: Slot, type: Slot): Compute {
  return (values) => values[slot] instanceof (values[type] as AnyFunction);
}

function findingReader(type: Slot, name: string): Compute {
  return (values) => {
    const brand = brandOf(values[type] as AnyFunction);
    return brand?.kind === 'helper' ? brand.privates?.[name] : undefined;
  };
}

/** The object that has `key` itself, among `object` and its prototypes, short of the built-in ones. */
function holderOf(object: object | null, key: string): object | undefined {
  if (object === null || object === Object.prototype || object === Function.prototype) return undefined;
  return Object.hasOwn(object, key) ? object : holderOf(Object.getPrototypeOf(object) as object | null, key);
}

function describing(owner: Slot, key: string): Compute {
  return (values) => Object.getOwnPropertyDescriptor(holderOf(values[owner] as object, key) ?? {}, key);
}

/** For each method that has been met, the class whose text holds it. */
const homes = /*#__PURE__*/ new WeakMap<AnyFunction, unknown>();

function findingHome(owner: Slot, key: string, slot: Slot, role: Role): Compute {
  const name = role === 'method' ? key : `${role} ${key}`;
  return (values) => {
    const [holder, fn] = [holderOf(values[owner] as object, key), values[slot] as AnyFunction];
    const type: unknown = typeof holder === 'function' ? holder : holder?.constructor;
    if (fn.name !== name || !isClass(type) || (holder !== type && holder !== type.prototype)) return undefined;
    if (!homes.has(fn) && textOf(type).includes(textOf(fn))) homes.set(fn, type);
    return homes.get(fn) === type ? type : undefined;
  };
}

/** A library's method that brings its own kernel-side code, whatever its class's source says. */
function isStaged(method: AnyFunction): boolean {
  return brandOf(method)?.kind === 'staged';
}

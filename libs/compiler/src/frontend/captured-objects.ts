// The members and keys of a captured object, or of a row of a table. The host reads them, so its getters run there.
import { captureMember, privateReader } from './captured-classes.js';
import { declaredMethod, privateName } from './class-members.js';
import type { Context } from './context.js';
import type { Compute, Slot } from './recorder.js';
import { rowMember, termInRow } from './tables.js';
import type { CapturedObject, Term } from './terms.js';

/** The slot of the object itself, or of one row that has the prototype of all. */
export function sampleOf(cx: Context, { slot, index }: CapturedObject): Slot {
  return index ? cx.recorder.member(slot, 0) : slot;
}

/** `spelt` is how the source spells the object. `self` is the class, if the object holds a class's static members. */
export function capturedMember(
  cx: Context,
  object: CapturedObject,
  key: string,
  spelt: string,
  self: Term = object,
): Term {
  if (key.startsWith('#')) return privateMember(cx, object, key, spelt, self);
  const name = `${object.name}.${key}`;
  const capture = (slot: Slot): Term => captureMember(cx, sampleOf(cx, object), key, slot, name, 'method');
  return object.index ? rowMember(cx, object, key, capture) : capture(cx.recorder.member(object.slot, key));
}

function privateMember(cx: Context, object: CapturedObject, key: string, spelt: string, self: Term): Term {
  const { owner, name } =
    privateName(cx, key) ??
    cx.fail(`A private field cannot be read through \`${spelt}\`.`, `List \`${spelt}.${key}\` itself as a capture.`);
  const [method, getter] = (['method', 'get'] as const).map((role) =>
    declaredMethod(owner, key, role, self.kind === 'class'),
  );
  if (method ?? getter) return method ?? cx.invoke(getter!, [], self);
  const reader =
    privateReader(cx, owner, name) ??
    cx.fail(
      `\`${name}\` is a private field of the captured \`${object.name}\`, and JavaScript lets only its class read it.`,
      'Read it through a public getter, make it public, or use the build plugin.',
    );
  const { index } = object;
  const slot = cx.recorder.derive(`${object.slot} private ${reader}`, readingPrivate(object.slot, reader, !!index));
  return index ? termInRow(cx, slot, index, `${object.name}.${name}`) : cx.capture(slot, `${object.name}.${name}`);
}

function readingPrivate(slot: Slot, reader: Slot, isRow: boolean): Compute {
  return (values) => {
    const read = values[reader] as (object: unknown) => unknown;
    return isRow ? (values[slot] as unknown[]).map(read) : read(values[slot]);
  };
}

export function capturedKeys(cx: Context, { slot, index, name }: CapturedObject): string[] {
  const keys = index ? cx.recorder.guard(slot, 'common keys', commonKeys) : cx.recorder.guard(slot, 'keys', ownKeys);
  if (keys === undefined) cx.fail(`The objects in \`${name}\` have different keys.`, 'Name the fields one by one.');
  return JSON.parse(keys) as string[];
}

function ownKeys(object: object): string {
  return JSON.stringify(Object.keys(object));
}

function commonKeys(rows: readonly object[]): string | undefined {
  const keys = Object.keys(rows[0]!);
  const isLike = (own: readonly string[]): boolean =>
    own.length === keys.length && own.every((key) => keys.includes(key));
  return rows.every((row) => isLike(Object.keys(row))) ? JSON.stringify(keys) : undefined;
}

// Vectors and structs as their documentation describes them, with nothing of tessamp's in between. The library's host
// code is also its kernel code, so it cannot be the oracle.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { ElementType } from 'tessamp';

type Cast = (x: number) => number;
type Vector = number[] & { readonly component: string };
type Operand = Vector | number;

const within =
  (low: number): Cast =>
  (x) =>
    Math.fround(x) > low ? Math.min(Math.fround(x), 1) : Number.isNaN(x) ? 0 : low;
const CASTS: Readonly<Record<string, Cast>> = {
  int: (x) => x | 0,
  uint: (x) => x >>> 0,
  float: Math.fround,
  double: (x) => x,
  norm: within(-1),
  unorm: within(0),
};

const isInteger = (component: string): boolean => component.endsWith('int');
const realOf = (component: string): string => (component === 'double' ? component : 'float');
const times = (component: string, a: number, b: number): number =>
  CASTS[component]!(isInteger(component) ? Number(BigInt.asIntN(32, BigInt(a) * BigInt(b))) : a * b);
const positions = (swizzle: string): number[] => Array.from(swizzle, (letter) => 'xyzwrgba'.indexOf(letter) % 4);

function vector(component: string, values: readonly number[]): Vector {
  const own = values.map((x) => CASTS[component]!(x));
  const at = (other: Operand, k: number): number => CASTS[component]!(typeof other === 'number' ? other : other[k]!);
  const each =
    (op: (a: number, b: number) => number) =>
    (other: Operand = 0) =>
      vector(
        component,
        own.map((a, k) => op(a, at(other, k))),
      );
  const members: Record<string, unknown> = {
    component,
    add: each((a, b) => a + b),
    sub: each((a, b) => a - b),
    mul: each((a, b) => times(component, a, b)),
    div: each((a, b) => a / b),
    mod: each((a, b) => a % b),
    neg: each((a) => -a),
    and: each((a, b) => a & b),
    or: each((a, b) => a | b),
    xor: each((a, b) => a ^ b),
    not: each((a) => ~a),
    shl: each((a, b) => a << b),
    shr: each((a, b) => Math.floor(a / 2 ** (b & 31))),
    equals: (other: Operand) => own.every((a, k) => a === at(other, k)),
    with: (swizzle: string, other: Operand) =>
      vector(
        component,
        own.map((a, k) => (positions(swizzle).includes(k) ? at(other, positions(swizzle).indexOf(k)) : a)),
      ),
  };
  return new Proxy(own, {
    get(target, key) {
      if (typeof key === 'string' && Object.hasOwn(members, key)) return members[key];
      if (typeof key !== 'string' || !/^[xyzwrgba]+$/.test(key)) return Reflect.get(target, key) as unknown;
      const picked = positions(key).map((k) => own[k]!);
      return picked.length > 1 ? vector(component, picked) : picked[0];
    },
  }) as Vector;
}

function products(type: string, a: readonly number[], b: readonly number[]): number {
  return a.map((x, k) => times(type, x, b[k]!)).reduce((sum, x) => CASTS[type]!(sum + x));
}

function lengthOf(type: string, values: readonly number[]): number {
  const reals = values.map((x) => CASTS[type]!(x));
  return CASTS[type]!(Math.sqrt(products(type, reals, reals)));
}

const unclamped = ({ component }: Vector): string => (isInteger(component) ? component : realOf(component));

/** A scalar type's name, a vector type or `unorm`, or a struct's fields. */
type Type = string | { readonly component: string; readonly size: number } | { readonly fields: Record<string, Type> };
type Value = number | Vector | { [name: string]: Value };

const fieldType = (type: Type, key: string): Type =>
  typeof type === 'string' ? type : 'fields' in type ? type.fields[key]! : { component: type.component, size: 1 };

/** A copy of a value, as an element of a type holds it. */
function stored(type: Type, value: Value): Value {
  if (typeof type === 'string') return new ELEMENT_ARRAYS[type as ElementType]([value as number])[0]!;
  if (!('fields' in type)) return type.size === 1 ? CASTS[type.component]!(value as number) : value;
  return Object.fromEntries(
    Object.entries(type.fields).map(([key, field]) => [key, stored(field, (value as never)[key])]),
  );
}

function replaced(whole: Value, key: string, part: Value): Value {
  if (!Array.isArray(whole)) return { ...(whole as object), [key]: part };
  return vector(
    whole.component,
    whole.map((x, k) => (k === positions(key)[0] ? (part as number) : x)),
  );
}

function view(type: Type, read: (k: number) => Value, write: (k: number, value: Value) => void): object {
  const position = (at: number | number[] | { global: number[] }): number =>
    typeof at === 'number' ? at : (Array.isArray(at) ? at : at.global)[0]!;
  return {
    get: (at: number) => read(position(at)),
    set: (at: number, value: Value) => write(position(at), stored(type, value)),
    section: ([first]: [number]) =>
      view(
        type,
        (k) => read(first + k),
        (k, value) => write(first + k, value),
      ),
    field: (key: string) =>
      view(
        fieldType(type, key),
        (k) => (read(k) as never)[key],
        (k, part) => write(k, replaced(read(k), key, part)),
      ),
    dispose() {},
  };
}

const constructors = Object.keys(CASTS).flatMap((component) =>
  [2, 3, 4].map((size): [string, unknown] => {
    const make = (...parts: Operand[]): Vector => {
      const values = parts.flatMap((part) => (typeof part === 'number' ? [part] : [...part]));
      return vector(component, values.length === 1 ? Array<number>(size).fill(values[0]!) : values);
    };
    return [component + size, Object.assign(make, { component, size })];
  }),
);

export const MODEL: Readonly<Record<string, unknown>> = {
  ...Object.fromEntries(constructors),
  unorm: { component: 'unorm', size: 1 },
  struct: (fields: Record<string, Type>) => ({ fields }),
  arrayView(_: unknown, type: Type) {
    const values: Value[] = [];
    return view(
      type,
      (k) => values[k]!,
      (k, value) => (values[k] = value),
    );
  },
  dot: (a: Vector, b: Vector) => products(unclamped(a), a, b),
  cross(a: Vector, b: Vector) {
    const term = (j: number, k: number): number => times(unclamped(a), a[j]!, b[k]!);
    return vector(a.component, [term(1, 2) - term(2, 1), term(2, 0) - term(0, 2), term(0, 1) - term(1, 0)]);
  },
  length: (a: Vector) => lengthOf(realOf(a.component), a),
  distance: (a: Vector, b: Vector) =>
    lengthOf(
      realOf(a.component),
      a.map((x, k) => x - b[k]!),
    ),
  normalize: (a: Vector) =>
    vector(
      a.component,
      a.map((x) => x / lengthOf(realOf(a.component), a)),
    ),
  mix(a: Vector, b: Vector, given: Operand) {
    const type = realOf(a.component);
    const weight = (k: number): number => CASTS[a.component]!(typeof given === 'number' ? given : given[k]!);
    return vector(
      a.component,
      a.map((x, k) => products(type, [x, b[k]!], [CASTS[type]!(1 - weight(k)), weight(k)])),
    );
  },
};

// How the compiler recognises the model's functions and objects without importing them. The symbols are
// global, so two installed copies of a package work together as long as they speak one protocol version.
import type { ElementType, NumberType } from './elements.js';
import type { Composite, Staged } from './stage.js';

export const PROTOCOL_VERSION = 1;

/** Key of a function's `FunctionBrand`. */
export const FUNCTION: unique symbol = /*#__PURE__*/ Symbol.for('tessamp.function');
/** Key of an array's or view's `ViewLayout`. Reading it throws once the object is disposed. */
export const VIEW: unique symbol = /*#__PURE__*/ Symbol.for('tessamp.view');
/** Key of a `CoordinatesKind`. Such an object also has `rank` and its components at `[0]`, `[1]`, …. */
export const COORDINATES: unique symbol = /*#__PURE__*/ Symbol.for('tessamp.coordinates');

export type CoordinatesKind = 'index' | 'extent' | 'tiledExtent';

/** Where a view's elements lie. One view always gives the same object. */
export interface ViewLayout {
  /** Identifies the memory: two views alias only if this is the same object. */
  readonly storage: object;
  /** With `composite`, its `unit`. */
  readonly elementType: ElementType;
  readonly composite?: Composite | undefined;
  readonly lengths: readonly number[];
  /** In units of `elementType`. The last is 1, except in a view of vectors, of structs or of one of their fields. */
  readonly strides: readonly number[];
  /** In the same units, from the start of the storage. */
  readonly offset: number;
  readonly readonly: boolean;
}

export type AnyFunction = (...args: never[]) => unknown;

/** `() => [[captures], body]`: its source gives the names and the body, and calling it gives the values. */
export type CaptureList<F> = () => readonly [readonly unknown[], F];

export type FunctionBrand = { readonly protocol: number } & (
  | /** The compiler implements it, by id. */ { readonly kind: 'intrinsic'; readonly id: string }
  | /** Its package implements it, for both sides. */ {
      readonly kind: 'staged';
      readonly id: string;
      readonly body: Staged;
    }
  | /** A user's helper, inlined at each call. */ {
      readonly kind: 'helper';
      readonly captures: CaptureList<unknown>;
      /** Its source is a library's, so errors point at the user's call. */
      readonly isOpaque?: boolean;
      /** From the build plugin: the capture list as the user's file has it, to compile in the place of `captures`. */
      readonly source?: string | undefined;
      /** From the build plugin, for a class: a function that reads each private field, by its name. */
      readonly privates?: Readonly<Record<string, (instance: unknown) => unknown>>;
    }
  | /** Pure, with fixed parameter types and captures that never change, so it is compiled once. */ {
      readonly kind: 'library';
      readonly id: string;
      readonly parameters: readonly NumberType[];
      readonly captures: CaptureList<unknown>;
      readonly rare?: boolean;
    }
);

/**
 * The build plugin cannot brand a class, a method or a function declaration from outside, since bundlers would then keep it even
 * if it is unused. So it gives a class a static method of this name, and starts a function with a statement that holds
 * this text and runs only if `this` is `Symbol`. Both return the brand.
 */
export const DESCRIBE = 'tessamp.describe';

/** A class's text, or a function's, even if it has a `toString` of its own. */
export function textOf(fn: AnyFunction): string {
  return Function.prototype.toString.call(fn);
}

export function isClass(value: unknown): value is AnyFunction {
  // Only a class's `prototype` is read-only, apart from those of built-in constructors and frozen functions.
  if (typeof value !== 'function' || Object.getOwnPropertyDescriptor(value, 'prototype')?.writable !== false)
    return false;
  return textOf(value as AnyFunction).startsWith('class');
}

const descriptions = /*#__PURE__*/ new WeakMap<AnyFunction, FunctionBrand | undefined>();

export function brandOf(value: AnyFunction): FunctionBrand | undefined {
  // A derived class would inherit its base's brand.
  if (Object.hasOwn(value, FUNCTION)) return (value as { [FUNCTION]?: FunctionBrand })[FUNCTION];
  if (!Object.hasOwn(value, DESCRIBE) && !textOf(value).includes(DESCRIBE)) return undefined;
  if (!descriptions.has(value)) descriptions.set(value, describe(value));
  return descriptions.get(value);
}

function describe(fn: AnyFunction): FunctionBrand | undefined {
  if (Object.hasOwn(fn, DESCRIBE)) return (fn as unknown as Record<string, () => FunctionBrand>)[DESCRIBE]!();
  const [, count] = new RegExp(`${DESCRIBE} (\\d+)`).exec(textOf(fn)) ?? [];
  if (count === undefined || isClass(fn)) return undefined;
  // Parameters are bound first, so each gets a value that any pattern can take apart and that runs no default.
  const anything: object = new Proxy(
    {},
    {
      get: (_, key) => (key === Symbol.iterator ? () => Array<object>(64).fill(anything).values() : anything),
    },
  );
  return Reflect.apply(fn, Symbol, Array<object>(Number(count)).fill(anything)) as FunctionBrand;
}

/** The text that a helper is compiled from. */
export function sourceOf(helper: FunctionBrand & { kind: 'helper' }): string {
  return helper.source ?? helper.captures.toString();
}

/** Where a text from the build plugin lies: after the first two, its lines are those of `file` from `line` on. */
export interface Origin {
  readonly file: string;
  readonly line: number;
}

/** The comment that is such a text's first line. Being in the text, it keeps equal kernels in two places apart. */
export function writeOrigin({ file, line }: Origin): string {
  return `//@${encodeURI(file)}:${line}`;
}

export function readOrigin(text: string): Origin | undefined {
  const [, file, line] = /^\/\/@([^\s]*):(\d+)\n/.exec(text) ?? [];
  return file === undefined ? undefined : { file: decodeURI(file), line: Number(line) };
}

export function brand<F extends AnyFunction>(fn: F, value: FunctionBrand): F {
  (fn as { [FUNCTION]?: FunctionBrand })[FUNCTION] = value;
  return fn;
}

/**
 * Marks a function that the compiler implements itself; `host` is what JavaScript runs. Call it with a
 * pure annotation. A bare function would not do: minifiers inline `f64(x)` and delete an empty fence.
 */
export function intrinsic<F extends AnyFunction>(id: string, host: F): F {
  return brand(host, { protocol: PROTOCOL_VERSION, kind: 'intrinsic', id });
}

/**
 * Defines a pure function in the kernel language, such as `fast.sin` or `precise.exp`. Kernels cast its
 * arguments to `parameters` and call one shared copy. It returns a number, a boolean or a flat object of
 * those.
 */
export function libraryFunction<F extends AnyFunction>(
  id: string,
  parameters: readonly NumberType[],
  captures: CaptureList<F>,
  rare: boolean = false,
): F {
  return brand(captures()[1], { protocol: PROTOCOL_VERSION, kind: 'library', id, parameters, captures, rare });
}

/** A `libraryFunction` that few arguments of its callers reach, so that a back end can keep it out of their way. */
export function rareFunction<F extends AnyFunction>(
  id: string,
  parameters: readonly NumberType[],
  captures: CaptureList<F>,
): F {
  return libraryFunction(id, parameters, captures, true);
}

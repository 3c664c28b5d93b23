// From a captured JavaScript value to a term, guarding each fact about it that the compiled kernel depends on.
import type { Source } from '@tessamp/ir';
import type { TypedArray } from '@tessamp/lang';
import {
  brandOf,
  COMPOSITE,
  COORDINATES,
  elementTypeOf,
  isClass,
  PROTOCOL_VERSION,
  sourceOf,
  VECTOR,
  VIEW,
  wideComposite,
  wideTypeOf,
  wordsIn,
} from '@tessamp/lang/internal';
import type { AnyFunction, CoordinatesKind, FunctionBrand, ViewLayout } from '@tessamp/lang/internal';
import type { AnyNode } from 'acorn';
import { constantBigint } from './bigint/values.js';
import { globalNamed, globalNameOf } from './builtins/globals.js';
import { intrinsicNamed, libraryTerm } from './builtins/intrinsics.js';
import { capturedKind, capturedType, stagedTerm } from './builtins/staged.js';
import { captureClass, writtenText } from './captured-classes.js';
import type { Context } from './context.js';
import { type ConstantNode, constantNode, type Node, type Root } from './graph.js';
import { lastOf, type ParsedClass, type ParsedFunction, parseFunction, positionOf } from './parse.js';
import type { Compute, Slot, Step } from './recorder.js';
import { type Closure, coordinates, Scope, type Term, type Unit, type View } from './terms.js';

/** The shape of an expression that a capture list can bind. Names that `isLocal` claims bind nothing. */
export function shapeKey(expression: AnyNode, isLocal: (name: string) => boolean): string | undefined {
  const node = lastOf(expression);
  const join = (open: string, parts: AnyNode[]): string | undefined => {
    const keys: string[] = [];
    for (const part of parts) {
      const key = part.type === 'Literal' ? JSON.stringify(String(part.value)) : shapeKey(part, isLocal);
      if (key === undefined) return undefined;
      keys.push(key);
    }
    return `${open}(${keys.join()})`;
  };
  if (node.type === 'Identifier') return isLocal(node.name) ? undefined : node.name;
  if (node.type === 'ThisExpression') return isLocal('this') ? undefined : 'this';
  if (node.type === 'CallExpression') return join('call', [node.callee, ...node.arguments]);
  if (node.type !== 'MemberExpression') return undefined;
  const { object, property, computed } = node;
  if (computed) return join('member', [object, property]);
  const name = (property.type === 'PrivateIdentifier' ? '#' : '') + (property as { name: string }).name;
  return join('member', [object, { ...property, type: 'Literal', value: name }]);
}

/** What kind of term a value becomes. Every launch asks this of every entry, so the common kinds come first. */
function kindOf(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  if (value === null) return 'null';
  if (VIEW in value) return 'view';
  if (COORDINATES in value) return value[COORDINATES] as CoordinatesKind;
  if (Array.isArray(value)) return VECTOR in value ? 'vector' : 'array';
  if (COMPOSITE in value) return 'type';
  if (value === Math) return 'Math';
  if (elementTypeOf(value)) return 'table';
  if (wideTypeOf(value)) return 'wideTable';
  const marks = value as { [Symbol.toStringTag]?: string; __esModule?: boolean };
  return marks[Symbol.toStringTag] === 'Module' || marks.__esModule === true ? 'module' : 'object';
}

/** The entries of a capture list. `list` holds what calling it gave. */
function entriesOf(cx: Context, source: Source, written: readonly AnyNode[], list: Slot | undefined): Unit['entries'] {
  const { recorder } = cx;
  const entries = new Map<string, { text: string; term: () => Term }>();
  written.forEach((listed, k) => {
    // The build plugin writes `() => x` where `x` may be for host code alone, and so must not be read until it is needed.
    const isLazy = listed.type === 'ArrowFunctionExpression';
    const entry = isLazy ? listed.body : listed;
    const key = shapeKey(entry, () => false);
    if (key === undefined || list === undefined) return;
    const text = source.text.slice(entry.start, entry.end);
    const read = (): Slot => {
      const given = recorder.member(recorder.member(list, 0), k);
      const slot = isLazy ? recorder.derive(`call ${given}`, calling(given)) : given;
      if (recorder.guard(slot, 'kind', kindOf) !== 'module') return slot;
      cx.at = positionOf(source, entry);
      return cx.fail(
        `\`${text}\` is a whole module namespace, which bundlers dissolve.`,
        `List the members that the kernel uses, such as \`${text}.cos\`.`,
      );
    };
    const slot = isLazy ? undefined : read();
    entries.set(key, { text, term: () => capture(cx, slot ?? read(), text) });
  });
  return entries;
}

/** The function of a kernel or a helper. `list` holds what calling its capture list gave, if it has one. */
export function closureOf(
  cx: Context,
  parsed: ParsedFunction,
  list: Slot | undefined,
  helper?: { readonly name: string; readonly original: object; readonly isOpaque?: boolean | undefined },
): Closure {
  const { source } = parsed;
  const entries = entriesOf(cx, source, parsed.list?.entries ?? [], list);
  const body = list === undefined ? parsed.node : parsed.list!.body;
  const scope = new Scope({ source, body, entries, name: helper?.name, isOpaque: helper?.isOpaque });
  return { kind: 'closure', born: 0, node: body, scope, ...(helper && { original: helper.original }) };
}

export function capture(cx: Context, slot: Slot, name: string): Term {
  let term = cx.captured.get(slot);
  if (!term) cx.captured.set(slot, (term = classify(cx, slot, name)));
  return term;
}

export function capturedNumber(cx: Context, slot: Slot, name: string): ConstantNode {
  const node = constantNode(+cx.recorder.valueOf<number>(slot));
  return cx.environment.isLibrary ? node : { ...node, slot, name };
}

function numbers(cx: Context, slot: Slot, count: number, name: string): Node[] {
  return Array.from({ length: count }, (_, d) => capturedNumber(cx, cx.recorder.member(slot, d), `${name}[${d}]`));
}

function classify(cx: Context, slot: Slot, name: string): Term {
  const { recorder } = cx;
  const kind = recorder.guard(slot, 'kind', kindOf);
  switch (kind) {
    case 'number':
    case 'boolean':
      return { kind, node: capturedNumber(cx, slot, name) };
    case 'bigint':
      return constantBigint(cx, { value: recorder.valueOf(slot), ...(!cx.environment.isLibrary && { slot, name }) });
    case 'undefined':
    case 'null':
      return { kind };
    case 'string':
      return { kind, text: recorder.pin(slot) };
    case 'function':
      return captureFunction(cx, slot, name);
    case 'view':
    case 'table':
      return captureView(cx, slot, name, kind === 'table');
    case 'wideTable':
      return captureWideTable(cx, slot, name);
    case 'index':
    case 'extent':
    case 'tiledExtent': {
      const rank = recorder.pin<number>(recorder.member(slot, 'rank'));
      const tile =
        kind === 'tiledExtent' ? numbers(cx, recorder.member(slot, 'tileExtent'), rank, `${name}.tileExtent`) : [];
      return coordinates(kind, numbers(cx, slot, rank, name), tile);
    }
    case 'vector': {
      const type = capturedKind(cx, slot);
      return { kind, type, components: numbers(cx, slot, type.length, name) };
    }
    case 'type':
      return capturedType(cx, slot);
    case 'Math':
      return globalNamed(cx, kind)!;
    case 'array':
    case 'object':
    case 'module':
      return { kind: 'captured', slot, name, isArray: kind === 'array' };
    default:
      return cx.fail(`\`${name}\` is a ${kind}, which a kernel cannot capture.`, 'Convert it to a number first.');
  }
}

/** Lays a typed array out as a view. One typed array is one storage, so two entries for it share a buffer. */
function tableLayout(table: TypedArray): ViewLayout {
  const elementType = elementTypeOf(table)!;
  return { storage: table, elementType, lengths: [table.length], strides: [1], offset: 0, readonly: true };
}

function layoutIn(value: unknown, isTypedArray: boolean): ViewLayout {
  return isTypedArray ? tableLayout(value as TypedArray) : (value as { [VIEW]: ViewLayout })[VIEW];
}

/** Accepts a view of the same kind as `like`. The slots from `first` on get its layout, offset, lengths and strides. */
function unpackingView(first: Slot, slot: Slot, isTypedArray: boolean, like: ViewLayout): Step {
  const { elementType, readonly } = like;
  const [rank, pitch, composite] = [like.lengths.length, like.strides.at(-1), like.composite?.name];
  return (values) => {
    const layout = layoutIn(values[slot], isTypedArray);
    const { lengths, strides } = layout;
    if (layout.elementType !== elementType || lengths.length !== rank || strides[rank - 1] !== pitch) return false;
    if (layout.composite?.name !== composite || layout.readonly !== readonly) return false;
    values[first] = layout;
    values[first + 1] = layout.offset;
    for (let d = 0; d < rank; d++) values[first + 2 + d] = lengths[d];
    for (let d = 0; d < rank - 1; d++) values[first + 2 + rank + d] = strides[d];
    return true;
  };
}

function readingWords(slot: Slot): (values: unknown[]) => TypedArray {
  return (values) => wordsIn(values[slot] as ArrayBufferView);
}

/** A typed array of bigints or of binary16 is sent as a table of its words. */
function captureWideTable(cx: Context, slot: Slot, name: string): View {
  const { recorder } = cx;
  const composite = wideComposite(recorder.guard(slot, 'element', wideTypeOf))!;
  const words = capture(cx, recorder.derive(`words ${slot}`, readingWords(slot)), name) as View;
  const length = capturedNumber(cx, recorder.member(slot, 'length'), `${name}.length`);
  return { ...words, composite, lengths: [length], strides: [constantNode(composite.scalars.length)] };
}

function captureView(cx: Context, slot: Slot, name: string, isTypedArray: boolean): View {
  const { recorder } = cx;
  const like = layoutIn(recorder.valueOf(slot), isTypedArray);
  const { elementType: element, composite, readonly } = like;
  const rank = like.lengths.length;
  const layout = recorder.unpack(2 * rank + 1, (first) => unpackingView(first, slot, isTypedArray, like));
  const numbersFrom = (first: Slot, count: number, part: string): Node[] =>
    Array.from({ length: count }, (_, d) => capturedNumber(cx, first + d, `${name}.${part}[${d}]`));
  const buffer: Root['buffer'] = cx.environment.isLibrary
    ? { space: 'constant', name, element, data: recorder.valueOf<TypedArray>(slot) }
    : { space: 'global', slot, layout };
  return {
    kind: 'view',
    root: { born: 0, name, buffer },
    element,
    composite,
    isTypedArray,
    readonly,
    offset: isTypedArray ? constantNode(0) : capturedNumber(cx, layout + 1, `${name}.offset`),
    fixed: [],
    lengths: numbersFrom(layout + 2, rank, 'extent'),
    strides: [...numbersFrom(layout + 2 + rank, rank - 1, 'stride'), constantNode(like.strides.at(-1)!)],
  };
}

/** Those of the functions that kernels were compiled with. Most launches bring the same ones, whose text need not be read again. */
const identities = /*#__PURE__*/ new WeakMap<AnyFunction, unknown>();

function knownIdentityOf(fn: AnyFunction): unknown {
  return identities.get(fn) ?? identityOf(fn);
}

/** Two functions with one identity compile to the same code, given the same captures. */
function identityOf(fn: AnyFunction): unknown {
  const brand = brandOf(fn);
  if (!brand) return globalNameOf(fn) ? fn : writtenText(fn);
  if (brand.protocol !== PROTOCOL_VERSION) return brand.protocol;
  return brand.kind === 'helper' ? sourceOf(brand) : brand.kind === 'library' ? fn : brand.id;
}

function listing(slot: Slot): Compute {
  return (values) => (brandOf(values[slot] as AnyFunction) as FunctionBrand & { kind: 'helper' }).captures();
}

function calling(slot: Slot): Compute {
  return (values) => (values[slot] as () => unknown)();
}

export function checkProtocol(fn: AnyFunction, name: string): string | undefined {
  const protocol = brandOf(fn)?.protocol ?? PROTOCOL_VERSION;
  if (protocol === PROTOCOL_VERSION) return undefined;
  return `${name} comes from a tessamp package of protocol ${protocol}, and this compiler speaks ${PROTOCOL_VERSION}.`;
}

function captureFunction(cx: Context, slot: Slot, name: string): Term {
  const { recorder } = cx;
  const fn = recorder.valueOf<AnyFunction>(slot);
  identities.set(fn, knownIdentityOf(fn));
  const identity = recorder.guard(slot, 'identity', knownIdentityOf);
  const mismatch = checkProtocol(fn, `\`${name}\``);
  if (mismatch) cx.fail(mismatch, 'Install matching versions of the tessamp packages.');
  const brand = brandOf(fn);
  if (brand?.kind === 'intrinsic') return intrinsicNamed(cx, brand.id);
  if (brand?.kind === 'staged') return stagedTerm(cx, fn, brand.id, brand.body);
  if (brand?.kind === 'library') return libraryTerm(cx, fn, brand.id);
  const global = globalNameOf(fn);
  if (global) return globalNamed(cx, global)!;
  const list = brand && recorder.derive(`list ${slot}`, listing(slot));
  if (isClass(fn)) {
    const scopeOf = ({ source, body, entries }: ParsedClass): Scope =>
      new Scope({ source, body, entries: entriesOf(cx, source, entries, list), name: fn.name || name });
    return captureClass(cx, slot, name, scopeOf);
  }
  const parsed = parseFunction(identity as string, (problem, remedy) => cx.fail(`\`${name}\` ${problem}`, remedy));
  if (!brand) return closureOf(cx, parsed, undefined, { name, original: fn });
  if (!parsed.list)
    cx.fail(`\`${name}\` has a capture list that is not written in place.`, 'Write `() => [[…], (x) => …]`.');
  return closureOf(cx, parsed, list, { name, original: fn, isOpaque: brand.isOpaque });
}

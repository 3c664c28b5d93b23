// Texel formats: which pairs of a type and a bit width exist, and how a texel lies in an array. A texel of 32- or 64-bit
// scalars is an element of its own type. A narrower one is packed into as few words as hold it, and moves as those.
import { struct } from '@tessamp/array';
import { compositeFor } from '@tessamp/array/internal';
import { AmpError, type DataType, type ElementType, UnsupportedFeatureError } from '@tessamp/lang';
import { type Composite, compositeOf, describeValue, type Stage } from '@tessamp/lang/internal';
import type { Component } from '@tessamp/vector';
import { decode, encode } from './codes.js';

const BITS: Readonly<Record<Component, readonly number[]>> = {
  int: [8, 16, 32],
  uint: [8, 16, 32],
  float: [16, 32],
  double: [64],
  norm: [8, 16],
  unorm: [8, 16],
};

const SCALARS: Readonly<Record<string, Component>> = { i32: 'int', u32: 'uint', f32: 'float', f64: 'double' };
const WORDS = { 8: 'u8', 16: 'u16', 32: 'u32' } as const;

const formats = /*#__PURE__*/ new Map<string, Format>();

export class Format {
  /** Names it to kernels, and in errors. */
  readonly name: string;
  readonly type: DataType;
  readonly component: Component;
  /** The number of scalars in a texel. */
  readonly length: number;
  readonly bits: number;
  readonly byteLength: number;
  /** The element type of the array that holds the texels. */
  readonly cell: DataType;
  /** The type of one stored scalar, as the host holds it. */
  readonly scalar: ElementType;
  readonly #composite: Composite;
  /** How many scalars share a word, and how many words a texel has. */
  readonly #perWord: number;
  readonly #words: number;

  constructor(type: DataType, component: Component, bits: number) {
    const composite = (this.#composite = compositeOf(type) ?? compositeFor(type as ElementType));
    this.name = `${bits}-bit ${composite.name}`;
    this.type = type;
    this.component = component;
    this.length = composite.scalars.length;
    this.bits = bits;
    this.byteLength = (this.length * bits) / 8;
    this.#perWord = this.length === 3 ? 1 : Math.min(this.length, Math.ceil(32 / bits));
    this.#words = this.length / this.#perWord;
    const word = WORDS[(this.#perWord * bits) as 8];
    const fields = Array.from({ length: this.#words }, (_, k) => [`word${k}`, word] as const);
    this.cell = !this.isPacked ? type : this.#words === 1 ? word : struct(Object.fromEntries(fields));
    const isSigned = component === 'int' || component === 'norm';
    this.scalar = this.isPacked ? (`${isSigned ? 'i' : 'u'}${bits}` as ElementType) : composite.unit;
  }

  get isPacked(): boolean {
    return this.bits < 32;
  }

  /** A texel from its components, which have their type already. */
  join<V>(stage: Stage<V>, components: readonly V[]): V {
    const { kind } = this.#composite;
    return kind ? stage.vector(kind, components) : components[0]!;
  }

  /** The components of the texel that a cell holds. */
  unpack<V>(stage: Stage<V>, cell: V): readonly V[] {
    if (!this.isPacked) return this.length === 1 ? [cell] : stage.itemsOf(cell)!;
    return Array.from({ length: this.length }, (_, k) => {
      const word = this.#words === 1 ? cell : stage.member(cell, `word${Math.floor(k / this.#perWord)}`)!;
      return decode(stage, this.component, this.bits, word, (k % this.#perWord) * this.bits);
    });
  }

  /** The cell that holds a texel. */
  pack<V>(stage: Stage<V>, texel: V | undefined): V {
    const components: V[] = [];
    this.#composite.store(stage, texel, (_type, _offset, scalar) => void components.push(scalar), 'the texel');
    if (!this.isPacked) return texel!;
    const words: V[] = [];
    components.forEach((component, k) => {
      const code = encode(stage, this.component, this.bits, component);
      const shift = (k % this.#perWord) * this.bits;
      words.push(shift === 0 ? code : stage.apply('|', words.pop()!, stage.apply('<<', code, shift)));
    });
    return this.#words === 1 ? words[0]! : stage.object(words.map((word, k) => [`word${k}`, word]));
  }
}

function componentOf(type: unknown): Component {
  const component =
    typeof type === 'string'
      ? Object.hasOwn(SCALARS, type) && SCALARS[type]
      : compositeOf(type) && (type as { valueType?: Component }).valueType;
  if (component) return component;
  throw new AmpError(
    `Expected a texel type ('i32', 'u32', 'f32', 'f64', norm, unorm or a vector type), got ` +
      `${typeof type === 'string' ? describeValue(type) : (compositeOf(type)?.name ?? describeValue(type))}. ` +
      "For narrow storage, pass `bits`, as in `texture(extent, 'u32', { bits: 8 })`.",
  );
}

/** Checks a type and a bit width that a user gave. */
export function formatOf(type: unknown, given: unknown): Format {
  const component = componentOf(type);
  const typeName = compositeOf(type)?.name ?? String(type);
  const allowed = BITS[component];
  const bits = given ?? allowed.find((width) => width >= 32);
  if (!allowed.includes(bits as number)) {
    const message = `A texture of ${typeName} has ${allowed.join(' or ')} bits for each scalar, got ${describeValue(given)}. Pass one of those as \`bits\`.`;
    const isWidth = component !== 'double' && [8, 16, 32].includes(bits as number);
    throw isWidth ? new UnsupportedFeatureError(message) : new AmpError(message);
  }
  const name = `${bits as number}-bit ${typeName}`;
  if (!formats.has(name)) formats.set(name, new Format(type as DataType, component, bits as number));
  return formats.get(name)!;
}

/** The format of a texture that exists. */
export function formatNamed(name: string): Format {
  return formats.get(name)!;
}

// The block of numbers that a launch hands its shader: its declaration, and its words. After the kernel's own
// parameters comes one more, the word at which the launch's reports start.
import type { Kernel, ScalarType } from '@tessamp/ir';
import { f32ToBits, f64HighBits, f64LowBits, UnsupportedFeatureError } from '@tessamp/lang';
import { wordsOf } from './reports.js';
import type { Slice } from './slices.js';
import { reinterpret } from './wgsl/values.js';

/** WGSL promises a structure only 1,023 members, so parameters past this many words go in an array. */
const MAX_NAMED_WORDS = 768;
/** What every device allows a uniform buffer. */
const MAX_BYTES = 2 ** 16;

export interface LaunchNumbers {
  readonly parameters: readonly number[];
  readonly domain: readonly number[];
  readonly lastGroup: number;
  /** Absent if the launch goes whole. */
  readonly slice: Slice | undefined;
  /** Where each member of the scratch buffer starts, in bytes. */
  readonly bases: readonly number[];
}

export class Uniforms {
  readonly bytes: number;
  /** The word that holds that last parameter. It is known only once the launch has a place in a batch. */
  readonly reportWord: number;
  readonly declaration: string;
  /** Names the parameters `p0`, `p1` and so on. */
  readonly prologue: string[];
  readonly #types: readonly ScalarType[];
  /** The first word after the parameters. */
  readonly #restWord: number;

  constructor(kernel: Kernel, bases: number, zeros: readonly number[] = []) {
    this.#types = [...kernel.parameters.map(({ type }) => type), 'i32'];
    const numbered = (name: string, length: number): string[] => Array.from({ length }, (_, k) => `${name}${k}: u32`);
    const words = this.#types.reduce((sum, type) => sum + wordsOf(type), 0);
    const inArray = words > MAX_NAMED_WORDS;
    const named = (type: ScalarType, k: number): string | string[] =>
      type === 'f64' ? [`low${k}: u32`, `high${k}: u32`] : `p${k}: ${type === 'bool' ? 'u32' : type}`;
    const rest = [
      ...numbered('domain', kernel.rank),
      ...numbered('base', bases),
      'lastGroup: u32',
      'zero: u32',
      'firstGroup: u32',
      ...numbered('origin', 3),
    ];
    this.reportWord = words - 1;
    this.#restWord = inArray ? 4 * Math.ceil(words / 4) : words;
    this.bytes = 16 * Math.ceil((this.#restWord + rest.length) / 4);
    if (this.bytes > MAX_BYTES) {
      throw new UnsupportedFeatureError(
        `The kernel captures ${words} words of numbers, and WebGPU has room for about ${MAX_BYTES / 4}. ` +
          'Pass them in a typed array.',
      );
    }
    const fields = [
      ...(inArray ? [`words: array<vec4u, ${this.#restWord / 4}>`] : this.#types.flatMap(named)),
      ...rest,
    ];
    this.declaration = `struct Launch { ${fields.join(', ')} }\n@group(0) @binding(0) var<uniform> launch: Launch;`;
    let next = 0;
    const word = (): string => `launch.words[${next >> 2}][${next++ & 3}]`;
    this.prologue = this.#types.map((type, k) => {
      const field = inArray
        ? type === 'f64'
          ? `vec2u(${word()}, ${word()})`
          : reinterpret(word(), 'u32', type === 'bool' ? 'u32' : type)
        : type === 'f64'
          ? `vec2u(launch.low${k}, launch.high${k})`
          : `launch.p${k}`;
      return `let p${k} = ${zeros.includes(k) ? '0i' : field}${type === 'bool' ? ' != 0u' : ''};`;
    });
  }

  encode({ parameters, domain, bases, lastGroup, slice }: LaunchNumbers): Uint32Array {
    const words = new Uint32Array(this.bytes / 4);
    let at = 0;
    for (let k = 0; k < parameters.length; k++) {
      const [type, value] = [this.#types[k], parameters[k]!];
      words[at++] = type === 'f64' ? f64LowBits(value) : type === 'f32' ? f32ToBits(value) : value;
      if (type === 'f64') words[at++] = f64HighBits(value);
    }
    words.set([...domain, ...bases, lastGroup, 0, ...(slice ? [slice.first, ...slice.origin] : [])], this.#restWord);
    return words;
  }
}

// The block of numbers that a launch hands its shader: its declaration, and its words. After the kernel's own
// parameters comes one more, the word at which the launch's reports start.
import type { Kernel, ScalarType } from '@tessamp/ir';
import { f32ToBits, f64HighBits, f64LowBits } from '@tessamp/lang';
import { wordsOf } from './reports.js';

export interface LaunchNumbers {
  readonly parameters: readonly number[];
  readonly domain: readonly number[];
  readonly lastGroup: number;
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

  constructor(kernel: Kernel, bases: number, zeros: readonly number[] = []) {
    this.#types = [...kernel.parameters.map(({ type }) => type), 'i32'];
    const numbered = (name: string, length: number): string[] => Array.from({ length }, (_, k) => `${name}${k}: u32`);
    const fields = [
      ...this.#types.flatMap((type, k) =>
        type === 'f64' ? [`low${k}: u32`, `high${k}: u32`] : `p${k}: ${type === 'bool' ? 'u32' : type}`,
      ),
      ...numbered('domain', kernel.rank),
      ...numbered('base', bases),
      'lastGroup: u32',
      'zero: u32',
    ];
    this.bytes = 16 * Math.ceil(fields.length / 4);
    this.reportWord = kernel.parameters.reduce((words, { type }) => words + wordsOf(type), 0);
    this.declaration = `struct Launch { ${fields.join(', ')} }\n@group(0) @binding(0) var<uniform> launch: Launch;`;
    this.prologue = this.#types.map((type, k) => {
      if (zeros.includes(k)) return `let p${k} = 0i;`;
      const field = type === 'f64' ? `vec2u(launch.low${k}, launch.high${k})` : `launch.p${k}`;
      return `let p${k} = ${field}${type === 'bool' ? ' != 0u' : ''};`;
    });
  }

  encode({ parameters, domain, bases, lastGroup }: LaunchNumbers): Uint32Array {
    const words = new Uint32Array(this.bytes / 4);
    let at = 0;
    for (let k = 0; k < parameters.length; k++) {
      const [type, value] = [this.#types[k], parameters[k]!];
      words[at++] = type === 'f64' ? f64LowBits(value) : type === 'f32' ? f32ToBits(value) : value;
      if (type === 'f64') words[at++] = f64HighBits(value);
    }
    words.set([...domain, ...bases, lastGroup], at + 1);
    return words;
  }
}

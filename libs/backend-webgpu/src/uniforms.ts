// The block of numbers that a launch hands its shader: its declaration, and its bytes.
import type { Kernel, ScalarType } from '@tessamp/compiler/internal';
import { SCALAR_ACCESS, wordsOf } from './reports.js';

export interface LaunchNumbers {
  /** The kernel's parameters, and then the word at which the launch's reports start. */
  readonly parameters: readonly number[];
  readonly domain: readonly number[];
  readonly lastGroup: number;
  /** Where each member of the scratch buffer starts, in bytes. */
  readonly bases: readonly number[];
}

export class Uniforms {
  readonly bytes: number;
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
    this.declaration = `struct Launch { ${fields.join(', ')} }\n@group(0) @binding(0) var<uniform> launch: Launch;`;
    this.prologue = this.#types.map((type, k) => {
      if (zeros.includes(k)) return `let p${k} = 0i;`;
      const field = type === 'f64' ? `vec2u(launch.low${k}, launch.high${k})` : `launch.p${k}`;
      return `let p${k} = ${field}${type === 'bool' ? ' != 0u' : ''};`;
    });
  }

  write(data: DataView, start: number, { parameters, domain, bases, lastGroup }: LaunchNumbers): void {
    let offset = start;
    this.#types.forEach((type, k) => {
      data[`set${SCALAR_ACCESS[type]}`](offset, parameters[k]!, true);
      offset += 4 * wordsOf(type);
    });
    for (const word of [...domain, ...bases, lastGroup, 0]) {
      data.setUint32(offset, word, true);
      offset += 4;
    }
  }
}

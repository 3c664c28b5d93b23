// Keeps a gang's variables in locals: one scalar for a value that is uniform or a ramp, and vectors otherwise.
import { isInteger, type Variable } from '@tessamp/ir';
import type { Divergence } from '@tessamp/ir/internal';
import type { Local } from '../graph/code.js';
import type { Mask } from './context.js';
import { type Gang, type Part, type Parts, uniform } from './gang.js';
import { linear } from '../graph/linear.js';
import { machineType } from './scalar-ops.js';
import { blend } from './vector-ops.js';

interface Storage {
  /** NaN where the locals are vectors. */
  readonly step: number;
  /** By row, then by vector, then by half. Rows that agree have one entry. */
  readonly locals: readonly (readonly (readonly Local[])[])[];
}

export class Variables {
  /** The parts last read, while they are sure to be current. */
  known: Map<Variable, Parts> = new Map();
  readonly #gang: Gang;
  readonly #lanes: Divergence | undefined;
  readonly #rows: Divergence | undefined;
  readonly #storage = new Map<Variable, Storage>();

  constructor(gang: Gang, lanes: Divergence | undefined, rows: Divergence | undefined) {
    this.#gang = gang;
    this.#lanes = lanes;
    this.#rows = rows;
  }

  get(variable: Variable): Parts {
    const known = this.known.get(variable);
    if (known) return known;
    const gang = this.#gang;
    const { code, shape } = gang;
    const { step, locals } = this.#storageOf(variable);
    const rows = locals.map((row): Parts => {
      if (Number.isNaN(step))
        return row.map((halves): Part => ({ kind: 'vector', vector: halves.map((half) => code.get(half)) }));
      const first = code.get(row[0]![0]!);
      const parts = isInteger(variable.type)
        ? gang.grid(linear(first), step, 0)
        : gang.all(uniform(variable.type, first));
      return parts.slice(0, shape.vectors);
    });
    const parts = Array.from({ length: shape.rows }, (_, row) => rows[row % rows.length]!).flat();
    this.known.set(variable, parts);
    return parts;
  }

  /** Lanes outside `mask` keep their values. */
  set(variable: Variable, parts: Parts, mask: Mask): void {
    const gang = this.#gang;
    const { code, shape } = gang;
    const { step, locals } = this.#storageOf(variable);
    const old = mask && this.get(variable);
    for (const [r, row] of locals.entries()) {
      for (const [v, halves] of row.entries()) {
        const k = r * shape.vectors + v;
        let value = Number.isNaN(step)
          ? gang.vector(variable.type, parts[k]!)
          : [gang.scalar(variable.type, parts[k]!)];
        if (old) value = blend(gang.unit, mask[v]!, value, old[k]!.vector!);
        halves.forEach((half, h) => code.set(half, value[h]!));
      }
    }
    this.known.delete(variable);
  }

  #storageOf(variable: Variable): Storage {
    let storage = this.#storage.get(variable);
    if (!storage) {
      const { shape, unit } = this.#gang;
      const step = this.#lanes?.stepOf(variable) ?? 0;
      const rows = (this.#rows?.stepOf(variable) ?? 0) === 0 ? 1 : shape.rows;
      const type = unit.typeOf(variable.type);
      const halves = (): Local[] => Array.from({ length: variable.type === 'f64' ? 2 : 1 }, () => ({ type }));
      const row = (): Local[][] =>
        Number.isNaN(step) ? Array.from({ length: shape.vectors }, halves) : [[{ type: machineType(variable.type) }]];
      this.#storage.set(variable, (storage = { step, locals: Array.from({ length: rows }, row) }));
    }
    return storage;
  }
}

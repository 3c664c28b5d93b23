// A compiled kernel: the few shaders that its launches have needed, and the choice among them for the next.
import { type Instruction, type Kernel, simplify } from '@tessamp/compiler/internal';
import { type Folding, Geometry, type Grid } from './grid.js';
import { type Numbers, Prover } from './lower/proofs.js';
import { generateShader, type Shader, type Target } from './shader.js';

/** Past this many, a launch that none of the shaders suits takes the one that checks everything. */
const MAX_SHADERS = 4;
/** Launches whose choice is remembered. */
const MAX_CHOICES = 256;
/** A proof costs more than a small launch, so a kernel whose numbers keep changing stops being given them. */
const MAX_PROOFS = 1024;

interface Variant {
  readonly folding: Folding;
  readonly doubts: ReadonlySet<Instruction>;
  readonly shader: Shader;
}

export interface Choice {
  readonly shader: Shader;
  readonly grid: Grid;
}

export class Program {
  readonly variants: Variant[] = [];
  readonly #kernel: Kernel;
  readonly #target: Target;
  readonly #geometry: Geometry;
  readonly #prover: Prover;
  readonly #choices = new Map<string, Choice>();
  #generalDoubts: ReadonlySet<Instruction> | undefined;
  #latest: Variant | undefined;
  #proofs = 0;

  constructor(kernel: Kernel, target: Target) {
    this.#kernel = { ...kernel, body: simplify(kernel.body) };
    this.#target = target;
    this.#geometry = new Geometry(this.#kernel, target.limits);
    this.#prover = new Prover(this.#kernel.body, kernel.tile);
  }

  choose(numbers: Numbers): Choice {
    const key = `${numbers.domain.join()};${this.#prover.relevant.map((index) => numbers.parameters[index]).join()}`;
    let choice = this.#choices.get(key);
    if (!choice) {
      const grid = this.#geometry.plan(numbers.domain);
      const doubts = this.#proofs++ < MAX_PROOFS ? this.#prover.doubts(numbers) : this.#general();
      choice = { grid, shader: this.#variant(grid.folding, doubts).shader };
      if (this.#choices.size >= MAX_CHOICES) this.#choices.delete(this.#choices.keys().next().value!);
      this.#choices.set(key, choice);
    }
    return choice;
  }

  /** Describes the newest shader or, before any launch, the one that suits them all. */
  explain(): { remarks: string[]; code: string } {
    const { folding, doubts, shader } = this.#latest ?? this.#generate('folded', this.#general());
    const accesses = this.#prover.subjects.filter((subject) => subject.kind !== 'loop');
    const checked = accesses.filter((access) => doubts.has(access)).length;
    const copied = shader.bindings.find(({ members }) => members.length > 1)?.members.length;
    const remarks = [
      `A workgroup has ${this.#geometry.size} work-items, on a ${folding} grid.`,
      this.#latest
        ? `${checked} of ${accesses.length} accesses are checked on the device. The rest were proved in range at launch.`
        : 'Nothing has been launched yet. A launch drops each bounds check that its numbers prove needless.',
      copied && `The device has too few bindings, so ${copied} buffers are copied into one at every launch.`,
      shader.code.includes('workgroupUniformLoad') &&
        'A branch around a barrier depends on data, so the tile votes on it.',
      this.#kernel.doubles && `Binary64 is done in integer arithmetic, for ${this.#kernel.doubles.reason}.`,
    ];
    return { remarks: remarks.filter((remark) => typeof remark === 'string'), code: shader.code };
  }

  #general(): ReadonlySet<Instruction> {
    return (this.#generalDoubts ??= this.#prover.doubts());
  }

  #variant(folding: Folding, needed: ReadonlySet<Instruction>): Variant {
    // Checks that prove needless cost little beside a new pipeline, unless there need be none at all.
    const suits = (variant: Variant): boolean =>
      variant.folding === folding && [...needed].every((subject) => variant.doubts.has(subject));
    const canFail = [...needed].some(({ kind }) => kind !== 'loop');
    const full = this.variants.length >= MAX_SHADERS;
    const [best] = this.variants.filter(suits).sort((a, b) => a.doubts.size - b.doubts.size);
    if (best && (full || canFail || ![...best.doubts].some(({ kind }) => kind !== 'loop'))) return best;
    // A loop needs no guard in a shader that cannot fail, so there the first shader serves for any count.
    const loops = this.#prover.subjects.filter(({ kind }) => kind === 'loop');
    const doubts = full ? new Set([...this.#general(), ...needed]) : canFail ? needed : new Set(loops);
    this.variants.push((this.#latest = this.#generate(folding, doubts)));
    return this.#latest;
  }

  #generate(folding: Folding, doubts: ReadonlySet<Instruction>): Variant {
    return { folding, doubts, shader: generateShader(this.#kernel, this.#geometry, { folding, doubts }, this.#target) };
  }
}

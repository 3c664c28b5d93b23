// A compiled kernel: the few shaders that its launches have needed, and the choice among them for the next.
import {
  type Body,
  expandCollectives,
  type Copies,
  type Instruction,
  type Kernel,
  simplify,
  type Value,
  walk,
} from '@tessamp/ir';
import { gainsFromCopies, splitWideAtomics } from '@tessamp/ir/internal';
import { Geometry, type Grid, product } from './grid.js';
import { type Numbers, Prover } from './lower/proofs.js';
import { generateShader, type Shader, type Target, type Variation } from './shader.js';
import { subgroupsFor } from './wgsl/subgroups.js';

/** Past this many, a launch that none of the shaders suits takes one that suits every launch. */
const MAX_SHADERS = 4;
/** Launches whose choice is remembered. */
const MAX_CHOICES = 256;
/** A proof costs more than a small launch, so a kernel whose numbers keep changing stops being given them. */
const MAX_PROOFS = 1024;
/** From this many work-items, views that start at their buffers' starts, on a whole grid, earn a shader of their own. */
const LARGE_LAUNCH = 2 ** 18;
/** How much longer a work-item with a loop is taken to run. */
const LOOP_WORK = 32;
/**
 * Binary64 operations share their routines, which compiles quickly, until a kernel's launches add up to this many short
 * work-items. On SwiftShader, sharing has by then cost about the time that it saved.
 */
const HOT_WORK = 2 ** 13;

interface Variant extends Variation {
  readonly shader: Shader;
}

export interface Choice extends Variant {
  readonly grid: Grid;
  /** A rough measure of the device's time, in short work-items. It is 0 where the device shares the host's cores. */
  readonly work: number;
}

export function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let k = 0; k < a.length; k++) if (!Object.is(a[k], b[k])) return false;
  return a.length === b.length;
}

function countChecks(unproved: Iterable<Instruction>): number {
  return [...unproved].filter(({ kind }) => kind !== 'loop').length;
}

function offsetParameters(body: Body): number[] {
  const offsets = new Set<Value>();
  const indices = new Set<number>();
  walk(body, (instruction) => 'access' in instruction && offsets.add(instruction.access.offset));
  walk(body, (read) => read.kind === 'parameter' && offsets.has(read.result) && indices.add(read.index));
  return [...indices];
}

export class Program {
  readonly variants: Variant[] = [];
  readonly #kernel: Kernel;
  readonly #target: Target;
  readonly #geometry: Geometry;
  readonly #prover: Prover;
  /** The parameters that say where views start. */
  readonly #offsets: readonly number[];
  readonly #choices = new Map<string, Choice>();
  #neverProved: ReadonlySet<Instruction> | undefined;
  #previous: { numbers: Numbers; choice: Choice } | undefined;
  #proofs = 0;
  readonly #itemWork: number;
  #copies: Copies = 'few';
  /** The work that is left before the kernel gets more copies. */
  #untilHot: number;

  constructor(kernel: Kernel, target: Target) {
    const subgroups = subgroupsFor(product(kernel.tile ?? []), target.subgroups);
    // Proofs and failures are worked out before `legalize` runs, and know only 32-bit atomics.
    this.#kernel = { ...kernel, body: simplify(splitWideAtomics(expandCollectives(kernel, { subgroups }).body)) };
    this.#target = target;
    this.#geometry = new Geometry(this.#kernel, target.limits);
    this.#prover = new Prover(this.#kernel.body, kernel.tile);
    this.#offsets = offsetParameters(this.#kernel.body);
    this.#itemWork = this.#prover.subjects.some(({ kind }) => kind === 'loop') ? LOOP_WORK : 1;
    this.#untilHot = gainsFromCopies(this.#kernel.body) ? HOT_WORK : Infinity;
  }

  choose(numbers: Numbers): Choice {
    const { domain, parameters } = numbers;
    if (this.#untilHot < Infinity) this.#count(domain);
    const previous = this.#previous;
    if (previous && sameItems(previous.numbers.parameters, parameters) && sameItems(previous.numbers.domain, domain))
      return previous.choice;
    const plain = product(domain) >= LARGE_LAUNCH && this.#offsets.every((index) => parameters[index] === 0);
    const key = `${plain};${domain.join()};${this.#prover.relevant.map((index) => parameters[index]).join()}`;
    let choice = this.#choices.get(key);
    if (!choice) {
      const grid = this.#geometry.plan(domain, plain);
      const unproved = this.#proofs++ < MAX_PROOFS ? this.#prover.unproved(numbers) : this.#general();
      const work = this.#target.isEmulated ? 0 : product(domain) * this.#itemWork;
      choice = { ...this.#variant({ folding: grid.folding, unproved, copies: this.#copies }), grid, work };
      if (this.#choices.size >= MAX_CHOICES) this.#choices.delete(this.#choices.keys().next().value!);
      this.#choices.set(key, choice);
    }
    this.#previous = { numbers, choice };
    return choice;
  }

  /** Describes the shader for one launch, or else one that suits them all. */
  explain(numbers?: Numbers): { remarks: string[]; code: string } {
    const { folding, unproved, shader } = numbers
      ? this.choose(numbers)
      : this.#generate({ folding: 'folded', unproved: this.#general(), copies: this.#copies });
    const copied = shader.bindings.find(({ members }) => members.length > 1)?.members.length;
    const remarks = [
      `A workgroup has ${this.#geometry.size} work-items, on a ${folding} grid.`,
      `The device makes ${countChecks(unproved)} of the kernel's ${countChecks(this.#prover.subjects)} range checks. The rest are proved needless.`,
      copied && `The device has too few bindings, so ${copied} buffers are copied into one at every launch.`,
      shader.votes && 'A branch around a barrier depends on data, so the tile votes on it.',
      this.#kernel.doubles && 'Binary64 is done in integer arithmetic.',
    ];
    return { remarks: remarks.filter((remark) => typeof remark === 'string'), code: shader.code };
  }

  #count(domain: readonly number[]): void {
    this.#untilHot -= product(domain) * this.#itemWork;
    if (this.#untilHot > 0) return;
    this.#untilHot = Infinity;
    this.#copies = 'common';
    this.#previous = undefined;
    this.#choices.clear();
  }

  #general(): ReadonlySet<Instruction> {
    return (this.#neverProved ??= this.#prover.unproved());
  }

  #variant({ folding, unproved: needed, copies }: Variation): Variant {
    const suits = (variant: Variant): boolean =>
      variant.folding === folding &&
      variant.copies === copies &&
      [...needed].every((subject) => variant.unproved.has(subject));
    const [best] = this.variants.filter(suits).sort((a, b) => countChecks(a.unproved) - countChecks(b.unproved));
    const full = this.variants.length >= MAX_SHADERS;
    const checks = countChecks(needed) > 0;
    // A needless check costs little beside a new pipeline, unless the launch could have done with none at all.
    if (best && (full || checks || countChecks(best.unproved) === 0)) return best;
    // A loop gets no guard in a shader that cannot fail, so leaving them all unproved lets that one serve for any count.
    const loops = this.#prover.subjects.filter(({ kind }) => kind === 'loop');
    const unproved = new Set([...needed, ...(full ? this.#general() : checks ? [] : loops)]);
    this.variants.push(this.#generate({ folding, unproved, copies }));
    return this.variants.at(-1)!;
  }

  #generate(variation: Variation): Variant {
    const zeros = variation.folding === 'whole' ? this.#offsets : [];
    return {
      ...variation,
      shader: generateShader(this.#kernel, this.#geometry, { ...variation, zeros }, this.#target),
    };
  }
}

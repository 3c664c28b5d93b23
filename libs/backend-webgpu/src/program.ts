// A compiled kernel: the few shaders that its launches have needed, and the choice among them for the next.
import {
  type Body,
  expandCollectives,
  type Copies,
  type Instruction,
  type Kernel,
  type Subgroups,
  type Value,
  walk,
} from '@tessamp/ir';
import { gainsFromCopies, simplifyUnlessHuge, splitWideAtomics } from '@tessamp/ir/internal';
import { sizeOf } from './costs.js';
import { Geometry, type Grid, product } from './grid.js';
import type { SizeLimits } from './lower/fit.js';
import { type Numbers, type Proof, Prover } from './lower/proofs.js';
import { generateShader, type Shader, type Target, type Variation } from './shader.js';
import { Pace } from './slices.js';
import { subgroupsFor, usesSubgroups } from './wgsl/subgroups.js';

/** Past this many, a launch that none of the shaders suits takes one that suits every launch. */
const MAX_SHADERS = 4;
/** Launches whose choice is remembered. */
const MAX_CHOICES = 256;
/** A proof costs more than a small launch, so a kernel whose numbers keep changing stops being given them. */
const MAX_PROOFS = 1024;
/** From this many work-items, views that start at their buffers' starts earn a shader of their own. */
const LARGE_LAUNCH = 2 ** 18;
/** The most instructions of a work-item that is taken to be short. */
const SHORT_ITEM = 512;
const NONE: readonly number[] = [];
/** How much longer a work-item with a loop is taken to run. */
const LOOP_WORK = 32;
/**
 * Binary64 operations share their routines, which compiles quickly, until a kernel's launches add up to this many short
 * work-items. On SwiftShader, sharing has by then cost about the time that it saved.
 */
const HOT_WORK = 2 ** 13;
/** The size that is always compiled. SwiftShader takes about two seconds for it. */
const SMALL_SHADER = 8000;
/**
 * A larger kernel starts as bytecode. It is compiled once it has run `patience` instructions for each unit of its size,
 * by when that would have paid, unless it is past `largest`. There a software driver's compiler nears a gigabyte.
 */
const COMPILERS = {
  software: { largest: 20_000, patience: 2 ** 13 },
  hardware: { largest: 60_000, patience: 2 ** 20 },
};

type Wanted = Pick<Variation, 'folding' | 'unproved' | 'sliced' | 'zeros'>;

interface Variant extends Variation {
  readonly shader: Shader;
}

export interface Choice extends Variant {
  readonly grid: Grid;
  /** About how many instructions the whole launch runs. */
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
  readonly pace: Pace;
  readonly #kernel: Kernel;
  readonly #target: Target;
  readonly #geometry: Geometry;
  readonly #prover: Prover;
  /** The parameters that say where views start. */
  readonly #offsets: readonly number[];
  readonly #choices = new Map<string, Choice>();
  #neverProved: Proof | undefined;
  #previous: { numbers: Numbers; choice: Choice } | undefined;
  #proofs = 0;
  readonly #itemWork: number;
  #copies: Copies = 'few';
  /** The work that is left before the kernel gets more copies. */
  #untilHot: number;
  /** The work of the launches that have run as bytecode. */
  #interpreted = 0;

  constructor(kernel: Kernel, target: Target) {
    const subgroups = subgroupsFor(product(kernel.tile ?? []), target.subgroups);
    // Proofs and failures are worked out before `legalize` runs, and know only 32-bit atomics.
    const prepare = (options: { subgroups?: Subgroups | undefined }): Body =>
      simplifyUnlessHuge(splitWideAtomics(expandCollectives(kernel, options).body));
    const body = prepare({ subgroups });
    // Work-items that interpret bytecode are not in step, so a kernel that may become bytecode has no subgroups.
    const isLarge = usesSubgroups(body) && 2 * sizeOf(body) > SMALL_SHADER;
    this.#kernel = { ...kernel, body: isLarge ? prepare({}) : body };
    this.#target = target;
    this.#geometry = new Geometry(this.#kernel, target.limits);
    this.pace = new Pace(target.isEmulated, this.#geometry.size);
    this.#prover = new Prover(this.#kernel.body, kernel.tile);
    this.#offsets = offsetParameters(this.#kernel.body);
    this.#itemWork = this.#prover.subjects.some(({ kind }) => kind === 'loop') ? LOOP_WORK : 1;
    this.#untilHot = gainsFromCopies(this.#kernel.body) ? HOT_WORK : Infinity;
  }

  choose(numbers: Numbers): Choice {
    if (this.#untilHot < Infinity) this.#count(numbers.domain);
    const choice = this.#lookUp(numbers);
    const { compiledSize } = choice.shader;
    if (compiledSize === undefined) return choice;
    this.#interpreted += choice.work;
    if (compiledSize > this.#sizes().now) return choice;
    this.#forgetChoices();
    return this.#lookUp(numbers);
  }

  /** Describes the shader for one launch, or else one that suits them all. */
  explain(numbers?: Numbers): { remarks: string[]; code: string } {
    const { folding, unproved, shader } = numbers
      ? this.choose(numbers)
      : this.#generate({ folding: 'folded', unproved: this.#general().unproved, sliced: true, zeros: NONE });
    const copied = shader.bindings.find(({ members }) => members.length > 1)?.members.length;
    const remarks = [
      `A workgroup has ${this.#geometry.size} work-items, on a ${folding} grid.`,
      `The device makes ${countChecks(unproved)} of the kernel's ${countChecks(this.#prover.subjects)} range checks. The rest are proved needless.`,
      copied && `The device has too few bindings, so ${copied} buffers are copied into one at every launch.`,
      shader.votes && 'A branch around a barrier depends on data, so the tile votes on it.',
      shader.compiledSize !== undefined &&
        'The kernel is too large to compile quickly, so the shader interprets it as bytecode' +
          (shader.compiledSize < Infinity ? ', until its launches add up to enough work.' : '.'),
      shader.spillBytes > 0 && 'Local arrays that do not fit in 8,192 bytes are kept in a storage buffer.',
      this.#kernel.doubles && 'Binary64 is done in integer arithmetic.',
    ];
    return { remarks: remarks.filter((remark) => typeof remark === 'string'), code: shader.code };
  }

  #lookUp(numbers: Numbers): Choice {
    const { domain, parameters } = numbers;
    const previous = this.#previous;
    if (previous && sameItems(previous.numbers.parameters, parameters) && sameItems(previous.numbers.domain, domain))
      return previous.choice;
    const plain = product(domain) >= LARGE_LAUNCH && this.#offsets.every((index) => parameters[index] === 0);
    const key = `${plain};${domain.join()};${this.#prover.relevant.map((index) => parameters[index]).join()}`;
    let choice = this.#choices.get(key);
    if (!choice) {
      const grid = this.#geometry.plan(domain, plain);
      const { unproved, itemWork } = this.#proofs++ < MAX_PROOFS ? this.#prover.prove(numbers) : this.#general();
      const work = product(domain) * itemWork;
      // Finding a slice's place costs a software driver a sixth of a short work-item, so only a long launch can be cut.
      const sliced = grid.folding === 'folded' || itemWork > SHORT_ITEM || work > this.pace.firstBudget;
      const zeros = plain && grid.folding !== 'folded' ? this.#offsets : NONE;
      choice = { ...this.#variant({ folding: grid.folding, unproved, sliced, zeros }), grid, work };
      if (this.#choices.size >= MAX_CHOICES) this.#choices.delete(this.#choices.keys().next().value!);
      this.#choices.set(key, choice);
    }
    this.#previous = { numbers, choice };
    return choice;
  }

  #sizes(): SizeLimits {
    const { largest, patience } = COMPILERS[this.#target.isEmulated ? 'software' : 'hardware'];
    return { now: Math.min(largest, Math.max(SMALL_SHADER, this.#interpreted / patience)), ever: largest };
  }

  #count(domain: readonly number[]): void {
    this.#untilHot -= product(domain) * this.#itemWork;
    if (this.#untilHot > 0) return;
    this.#untilHot = Infinity;
    this.#copies = 'common';
    this.#forgetChoices();
  }

  #forgetChoices(): void {
    this.#previous = undefined;
    this.#choices.clear();
  }

  #general(): Proof {
    return (this.#neverProved ??= this.#prover.prove());
  }

  #variant({ folding, unproved: needed, sliced, zeros }: Wanted): Variant {
    const suits = (variant: Variant): boolean =>
      variant.folding === folding &&
      variant.zeros === zeros &&
      variant.copies === this.#copies &&
      (variant.sliced || !sliced) &&
      (variant.shader.compiledSize ?? Infinity) > this.#sizes().now &&
      [...needed].every((subject) => variant.unproved.has(subject));
    const [best] = this.variants.filter(suits).sort((a, b) => countChecks(a.unproved) - countChecks(b.unproved));
    const full = this.variants.length >= MAX_SHADERS;
    const checks = countChecks(needed) > 0;
    // A needless check costs little beside a new pipeline, unless the launch could have done with none at all.
    if (best && (full || checks || countChecks(best.unproved) === 0)) return best;
    // A loop gets no guard in a shader that cannot fail, so leaving them all unproved lets that one serve for any count.
    const loops = this.#prover.subjects.filter(({ kind }) => kind === 'loop');
    const unproved = new Set([...needed, ...(full ? this.#general().unproved : checks ? [] : loops)]);
    this.variants.push(this.#generate({ folding, unproved, sliced, zeros }));
    return this.variants.at(-1)!;
  }

  #generate(wanted: Wanted): Variant {
    const variation = { ...wanted, copies: this.#copies, sizes: this.#sizes() };
    return { ...variation, shader: generateShader(this.#kernel, this.#geometry, variation, this.#target) };
  }
}

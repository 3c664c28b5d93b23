// A kernel, and the variants of it that launches have needed. A variant assumes some facts and runs gangs of one
// shape, and is compiled when a plan first names it.
import { contains, effectOf, walk } from '@tessamp/ir';
import type { Body, ConstantBuffer, GlobalBuffer, Instruction, Kernel } from '@tessamp/ir';
import { assumeFacts, findFacts } from '@tessamp/ir/internal';
import type { FactFinder } from '@tessamp/ir/internal';
import { UnsupportedFeatureError } from '@tessamp/lang';
import type { Environment, Site } from '../gang/context.js';
import type { GangShape } from '../gang/gang.js';
import { type Finish, generate, type Generated, type Schedule } from '../gang/module.js';
import { MAX_PARAMETERS } from '../layout.js';
import type { Target } from '../target.js';
import { implies } from './boxes.js';
import { tuneLoops } from './loops.js';
import { prepareBody } from './prepare.js';
import { type AtomicUse, findAtomicUses } from './sharing.js';
import { classify, type Size } from './size.js';
import { type Phased, schedulePhases } from './tiles.js';

export interface Specialisation extends Phased, Pick<Schedule, 'shortLoops'> {
  readonly facts: Uint8Array;
  readonly variants: Map<string, Variant>;
}

export interface Variant {
  readonly schedule: Schedule;
  /** Whether it still has a bounds check, or a report that is an error. */
  readonly mayFail: boolean;
}

/** Past this many sets of facts, a launch makes do with one that it implies. */
const MAX_SPECIALISATIONS = 8;

function fails(line: Instruction): boolean {
  return line.kind === 'report' ? line.severity !== 'print' : 'access' in line && line.access.checked;
}

export class Program {
  readonly kernel: Kernel;
  readonly target: Target;
  readonly body: Body;
  readonly size: Size;
  readonly atomicUses: readonly AtomicUse[];
  /** The size of a record in the log, or 0 if the kernel prints nothing. */
  readonly logRecordBytes: number;
  readonly sites: Site[] = [];
  readonly #specialisations: Specialisation[] = [];
  #finder: FactFinder | undefined;

  constructor(kernel: Kernel, target: Target) {
    if (kernel.parameters.length > MAX_PARAMETERS) {
      throw new UnsupportedFeatureError(
        `On a CPU a kernel takes ${MAX_PARAMETERS} captured numbers and lengths, got ${kernel.parameters.length}. Pass them in an array.`,
      );
    }
    this.kernel = kernel;
    this.target = target;
    this.body = prepareBody(kernel, target.widths[0]!);
    this.size = classify(this.body);
    this.atomicUses = findAtomicUses(this.body);
    let logRecordBytes = 0;
    walk(this.body, (line) => {
      if (line.kind !== 'report' || effectOf(line) === 'exits') return;
      logRecordBytes = Math.max(logRecordBytes, 8 + 8 * line.args.length);
    });
    this.logRecordBytes = logRecordBytes;
  }

  get finder(): FactFinder {
    return (this.#finder ??= findFacts(this.body, this.kernel.tile));
  }

  /** With no facts, it suits any launch. Unrolling costs compile time, which a border does not repay. */
  specialise(facts: Uint8Array, unroll: boolean): Specialisation {
    const count = (bits: Uint8Array): number => bits.reduce((all, bit) => all + Math.sign(bit), 0);
    const usable = this.#specialisations.filter((other) => implies(facts, other.facts));
    const [best] = usable.sort((a, b) => count(b.facts) - count(a.facts));
    const full = this.#specialisations.length >= MAX_SPECIALISATIONS;
    if (best && (full || count(best.facts) === count(facts))) return best;
    if (full) facts = new Uint8Array();
    const assumed = assumeFacts(this.body, facts.length > 0 ? this.finder.subjects : [], facts);
    const { shortLoops, unwrappedLoops: unwrapped } = assumed;
    const { rank, tile } = this.kernel;
    const body = unroll && !tile ? tuneLoops(assumed.body, rank - 1, unwrapped, this.target.tuning) : assumed.body;
    const made = {
      facts,
      shortLoops,
      variants: new Map(),
      ...schedulePhases(this.target, body, tile, this.size === 'huge'),
    };
    this.#specialisations.push(made);
    return made;
  }

  variant(specialisation: Specialisation, shapes: readonly GangShape[], contended: readonly GlobalBuffer[]): Variant {
    const { body, shortLoops, phases, isWrittenOut, variants } = specialisation;
    const key = JSON.stringify([shapes, contended]);
    if (!variants.has(key))
      variants.set(key, {
        schedule: { body, shortLoops, phases, isWrittenOut, shapes, contended: new Set(contended) },
        mayFail: contains(body, fails),
      });
    return variants.get(key)!;
  }

  generate<T>(
    variants: readonly Variant[],
    tableOffset: (table: ConstantBuffer) => number,
    finish: Finish<T>,
  ): Generated<T> {
    const { kernel, target, logRecordBytes, sites } = this;
    const environment: Environment = {
      kernel,
      target,
      logRecordBytes,
      tableOffset,
      siteNumber: (site) => sites.push(site) - 1,
    };
    return generate(
      environment,
      variants.map(({ schedule }) => schedule),
      finish,
    );
  }
}

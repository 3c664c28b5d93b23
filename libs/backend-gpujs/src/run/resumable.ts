// Runs any launch, a batch of tiles at a time. Between passes the host applies the work-items' logs, and lets a tile
// past a barrier once all of it has arrived.
import { type Buffer, deliverReport, type LocalBuffer } from '@tessamp/ir';
import { rangeOf } from '@tessamp/ir/internal';
import { UnsupportedFeatureError } from '@tessamp/lang';
import { elementSize } from '@tessamp/lang/internal';
import type { Cells } from '../device.js';
import { MAX_CELLS_OF_VALUE } from '../lower/cells.js';
import type { FloatCode, Inputs, Source } from '../lower/lower.js';
import type { Pass } from '../lower/print.js';
import { EXACT_LIMIT } from '../lower/wholes.js';
import { Memory, type Plane } from '../memory.js';
import { fuelFor } from '../plan/loops.js';
import { FAILED, FINISHED, type Machine } from '../plan/machine.js';
import { reportOf } from '../plan/prepare.js';
import type { ResumablePlan, ResumableVariant } from '../plan/resumable.js';
import { argumentsOf, type Job, product, type Sizes, type Steps } from './job.js';
import { decode, Log } from './log.js';

const MAX_LANES = 2 ** 17;
/** For a pass's result, and for a batch's tile and private memory. */
const MAX_CELLS = 2 ** 22;
/** Up to this many threads, a pass costs mostly for being a pass, and a longer log is nearly free. */
const CHEAP_CELLS = 2 ** 14;
const MAX_SLACK = 512;
/**
 * Where work-items retry an exchange on one element, one succeeds in each pass, so the work grows with the square of
 * the batch. Such a launch starts with this many lanes, and widens while its batches end quickly.
 */
const CONTENDED_LANES = 128;

const powerAbove = (count: number): number => 2 ** Math.ceil(Math.log2(count));

/** The elements of a local buffer that one tile has. */
function lengthInTile({ tile }: ResumablePlan, local: LocalBuffer): number {
  return local.length * (local.space === 'tile' ? 1 : product(tile));
}

/** The most tiles in a batch, and the launch's parameters up to the batch's first tile. */
function measure(
  plan: ResumablePlan,
  { domain, parameters }: Sizes,
): { tileCount: number; capacity: number; parameters: number[] } {
  const tiles = domain.map((length, d) => length / plan.tile[d]!);
  const tileCount = product(tiles);
  const localCells = plan.locals.reduce((sum, local) => sum + lengthInTile(plan, local), 0);
  const room = Math.floor(Math.min(MAX_LANES / product(plan.tile), MAX_CELLS / localCells));
  return {
    tileCount,
    capacity: Math.max(1, Math.min(tileCount, room)),
    parameters: [...parameters, ...domain, ...tiles, tileCount - 1],
  };
}

export function resumableVariant(plan: ResumablePlan, sizes: Sizes, elements: Inputs['elements']): ResumableVariant {
  const { tileCount, capacity, parameters } = measure(plan, sizes);
  return plan.variants.get({
    parameters: [...parameters.map((value) => rangeOf(value)), rangeOf(0, tileCount - 1)],
    threads: [rangeOf(0, capacity * product(plan.tile) - 1)],
    elements,
  });
}

export function* runResumable(plan: ResumablePlan, job: Job): Steps {
  const tileSize = product(plan.tile);
  const { tileCount, capacity, parameters } = measure(plan, job);
  const locals = new Map<Buffer, Memory>(
    plan.locals.map((local) => [local, new Memory(capacity * lengthInTile(plan, local) * elementSize(local.element))]),
  );
  const memoryOf = (buffer: Buffer): Memory => locals.get(buffer) ?? job.memoryOf(buffer);
  const planeOf = ({ buffer, element }: Pick<Source, 'buffer' | 'element'>): Plane =>
    memoryOf(buffer).plane(job.device, element, plan.written.has(buffer));
  let log: Log | undefined;
  try {
    const variant = resumableVariant(plan, job, (buffer, element) => planeOf({ buffer, element }).range);
    const { code, iterations } = variant;
    const hasFuel = fuelFor(iterations, 4 * capacity * tileSize, job.background, job.dialect) !== undefined;
    const machine = variant.machine(hasFuel);
    const rows = 2 * machine.stateRows + machine.logRows;
    const most = Math.max(1, Math.min(capacity, Math.floor(powerAbove(MAX_CELLS / rows / 2) / tileSize)));
    log = new Log(plan, code.encodings, memoryOf);
    const run: Run = {
      plan,
      job,
      code,
      machine,
      log,
      tileSize,
      parameters,
      cellsOf: (source) => planeOf(code.sources[source]!).cells,
    };
    let batchTiles = plan.retries ? Math.min(most, Math.ceil(CONTENDED_LANES / tileSize)) : most;
    for (let first = 0; first < tileCount;) {
      const lanes = Math.min(batchTiles, tileCount - first) * tileSize;
      const passes = yield* new Batch(run, first, lanes, powerAbove(Math.max(4, batchTiles * tileSize))).run();
      first += batchTiles;
      if (passes < lanes / 4) batchTiles = Math.min(most, 16 * batchTiles);
    }
    if (log.error) throw log.error;
  } finally {
    log?.endLaunch();
    locals.forEach((memory) => memory.changed());
  }
}

/** What a launch's batches have in common. */
interface Run {
  readonly plan: ResumablePlan;
  readonly job: Job;
  readonly code: FloatCode;
  readonly machine: Machine & { readonly pass: Pass };
  readonly log: Log;
  readonly tileSize: number;
  /** Up to the batch's first tile. */
  readonly parameters: readonly number[];
  readonly cellsOf: (source: number) => Cells;
}

class Batch {
  readonly #run: Run;
  readonly #firstTile: number;
  readonly #lanes: number;
  readonly #width: number;
  /** The machine's rows. Row 0 is negative for a lane that sits the next pass out. */
  readonly #state: Float32Array;
  /** Where each lane stopped last. */
  readonly #stops: Int32Array;
  /** The rows that the log has to spare. On a CPU each runs the work-item again, so there it follows the need. */
  #slack = 0;

  constructor(run: Run, firstTile: number, lanes: number, width: number) {
    this.#run = run;
    this.#firstTile = firstTile;
    this.#lanes = lanes;
    this.#width = width;
    this.#state = new Float32Array(run.machine.stateRows * width).fill(FINISHED, lanes, width);
    this.#stops = new Int32Array(lanes);
    this.#setSlack(Infinity);
  }

  /** Gives the number of passes that it took. */
  *run(): Steps<number> {
    const { machine, log } = this.#run;
    const [state, width] = [this.#state, this.#width];
    for (let passes = 1; ; passes++) {
      const cells = this.#pass(machine.stateRows);
      const failure = this.#findFailure(cells);
      let logged = 0;
      for (let lane = 0; lane < this.#lanes; lane++) {
        if (state[lane]! < 0) continue;
        logged = Math.max(logged, log.apply(cells, state.length, width, lane));
        this.#stops[lane] = cells[lane]!;
        for (let at = lane + width; at < state.length; at += width) state[at] = cells[at]!;
      }
      log.endPass();
      if (failure) {
        const error = failure();
        throw log.error ?? error;
      }
      if (!this.#schedule()) return passes;
      this.#setSlack(logged);
      yield;
    }
  }

  /** `logged` is the most rows that a lane wrote in the last pass. A log that filled up doubles. */
  #setSlack(logged: number): void {
    const { machine, job, code } = this.#run;
    if (!machine.logsInLoops) return;
    const most = Math.max(machine.stateRows, Math.min(MAX_SLACK, Math.floor(CHEAP_CELLS / this.#width)));
    const wanted =
      logged > this.#slack ? Math.max(machine.stateRows, 2 * this.#slack) : Math.max(2 * logged, this.#slack >> 1);
    if (job.dialect.isGl) this.#slack = most;
    // Interpreting is so slow that more passes cost less than more rows.
    else if (code.isInterpreter) this.#slack = machine.stateRows >> 2;
    // `webasm` compiles the pass again for each length.
    else this.#slack = Math.min(powerAbove(wanted), most);
  }

  #pass(logStart: number): Float32Array {
    const { job, code, machine, parameters, cellsOf } = this.#run;
    const width = this.#width;
    const slack = this.#slack;
    const threads = (logStart + machine.logRows + slack) * width;
    if (threads > EXACT_LIMIT) {
      throw new UnsupportedFeatureError(
        `A pass over one tile needs ${threads} gpu.js threads, and the limit is ${EXACT_LIMIT}. Use a smaller tile.`,
      );
    }
    const fuel = fuelFor(Infinity, width * (machine.stateRows + machine.logRows), job.background, job.dialect) ?? 0;
    const values = [...parameters, this.#firstTile, width, 1 / width, logStart, slack, fuel];
    const args = argumentsOf(
      machine.pass,
      job,
      (source) => (source === code.sources.length ? this.#state : cellsOf(source)),
      values,
    );
    return job.device.compute(machine.pass, args, [threads]);
  }

  /** Must come before the pass's writes, since it runs the pass again with room for the failure's values. */
  #findFailure(cells: Float32Array): (() => unknown) | undefined {
    const { plan, code } = this.#run;
    let lane = 0;
    while (lane < this.#lanes && cells[lane]! > FAILED) lane++;
    if (lane === this.#lanes) return undefined;
    const number = FAILED - cells[lane]!;
    const [site, encodings] = [plan.sites[number]!, code.encodings.get(number)!];
    const values: number[] = [];
    decode(encodings, this.#pass(1 + MAX_CELLS_OF_VALUE * encodings.length), lane + this.#width, this.#width, values);
    return () =>
      site.kind === 'failure' && deliverReport(reportOf(site, values), values.slice(0, site.report.args.length));
  }

  /** Chooses the lanes of the next pass, and says whether there are any. */
  #schedule(): boolean {
    const { machine, tileSize } = this.#run;
    const stops = this.#stops;
    let hasWork = false;
    for (let first = 0; first < this.#lanes; first += tileSize) {
      let hasArrived = true;
      for (let lane = first; lane < first + tileSize; lane++) {
        hasArrived &&= stops[lane] === FINISHED || machine.barriers.has(stops[lane]!);
      }
      for (let lane = first; lane < first + tileSize; lane++) {
        this.#state[lane] = !hasArrived && machine.barriers.has(stops[lane]!) ? FINISHED : stops[lane]!;
        hasWork ||= stops[lane] !== FINISHED;
      }
    }
    return hasWork;
  }
}

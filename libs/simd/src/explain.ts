// Says in plain words how a launch would run, and gives the variant that runs its interior.
import { type Access, type Body, type Instruction, locate, walk } from '@tessamp/ir';
import { analyseDivergence, type LaunchValues } from '@tessamp/ir/internal';
import type { GangShape } from './gang/gang.js';
import type { Schedule } from './gang/module.js';
import { sizeOf } from './plan/boxes.js';
import { type Pattern, patternOf } from './plan/costs.js';
import { isTiny, type Plan, planLaunch, type Threads } from './plan/plan.js';
import type { Program, Variant } from './plan/program.js';
import { chooseShape } from './plan/shapes.js';
import type { Target } from './target.js';

const PATTERNS: Readonly<Record<Pattern, string>> = {
  uniform: 'is the same for all lanes',
  consecutive: 'is consecutive: one instruction for all lanes',
  strided: 'is strided: neighbouring work-items are apart in memory',
  scattered: 'has a computed index: each lane has its own address',
};

/** No buffer is at hand, so those that are updated atomically are taken to be the size of a histogram. */
const ASSUMED_BYTES = 1024;

export function explainPlan(
  program: Program,
  launch: LaunchValues,
  threads: Threads,
): { remarks: string[]; variant: Variant } {
  const plan = planLaunch(program, launch, () => ASSUMED_BYTES, threads);
  const [{ variant, box }, ...borders] = plan.regions as [Plan['regions'][number], ...Plan['regions']];
  const { schedule } = variant;
  const { tile } = program.kernel;
  const remarks = isTiny(program, launch.domain)
    ? ['Not vectorised: the launch is too small to gain from it.']
    : program.size === 'huge'
      ? ['Not vectorised: the kernel is so large that vectors would take too long to compile.']
      : tile
        ? describePhases(program.target, schedule, tile)
        : describeGang(program.target, schedule.body, schedule.shapes[0]!, launch.domain);
  if (borders.length > 0) {
    const share = sizeOf(box) / plan.regions.reduce((all, region) => all + sizeOf(region.box), 0);
    remarks.push(
      `That is the interior, from (${box.from.join(', ')}) up to (${box.to.join(', ')})${tile ? ' in tiles' : ''}: ` +
        `${(100 * share).toFixed(1)}% of the domain. The border keeps its guards, clamps and checks.`,
    );
  }
  remarks.push(describeChecks(program.body, schedule.body), ...describeThreads(program, plan, threads));
  return { remarks: [...new Set(remarks)], variant };
}

function describePhases(target: Target, { body, phases }: Schedule, tile: readonly number[]): string[] {
  const remarks = [`One thread runs each tile, as ${phases.size} loop(s) over its work-items, split at the barriers.`];
  let count = 0;
  walk(body, (block) => {
    const phase = block.kind === 'block' && phases.get(block.label);
    if (!phase) return;
    const own = describeGang(target, block.body, phase.shapes[0]!, tile);
    if (phase.bounds.length > 0) own.push('A guard on the local index became its bounds.');
    count++;
    remarks.push(...own.map((remark) => `Loop ${count}: ${remark}`));
  });
  return remarks;
}

function describeGang(
  target: Target,
  body: Body,
  { lanes: width, vectors, along, rows }: GangShape,
  lengths: readonly number[],
): string[] {
  if (width === 1)
    return [`Not vectorised: ${chooseShape(target, body, lengths).reason ?? 'its interior is too narrow'}.`];
  const lanes = analyseDivergence(body, { along });
  const remarks = [`Vectorised along dimension ${along}: ${rows} row(s) of ${width * vectors} work-items at a time.`];
  walk(body, (instruction) => {
    if (instruction.kind === 'atomic') remarks.push(`${nameOf(instruction.access)} is atomic: one lane after another.`);
    else if ('access' in instruction && instruction.access.position.source.text) {
      remarks.push(`${nameOf(instruction.access)} ${PATTERNS[patternOf(instruction.access, lanes)]}.`);
    } else if (instruction.kind === 'call')
      remarks.push(
        `${instruction.callee.id} is not vectorised: it is large, and is called for each lane that needs it.`,
      );
    else if (instruction.kind === 'loop' && lanes.splits(instruction.label))
      remarks.push('A loop runs until its slowest lane has left it.');
  });
  if (lanes.diverges) remarks.push('Branches that differ between lanes run under masks.');
  return remarks;
}

function nameOf({ name, position }: Access): string {
  return `\`${name}\` at line ${locate(position).line}`;
}

function describeChecks(original: Body, specialised: Body): string {
  const checked = (body: Body): Access[] => {
    const found: Access[] = [];
    walk(
      body,
      (instruction: Instruction) =>
        'access' in instruction && instruction.access.checked && found.push(instruction.access),
    );
    return found;
  };
  const [all, left] = [checked(original), checked(specialised)];
  const proved = `${Math.max(all.length - left.length, 0)} of ${all.length} bounds checks are made once, before the launch`;
  return left.length === 0
    ? `${proved}.`
    : `${proved}. Still checked at each access: ${[...new Set(left.map(nameOf))].join(', ')}.`;
}

function describeThreads(
  { kernel, atomicUses }: Program,
  { sharing, brief, regions }: Plan,
  threads: Threads,
): string[] {
  if (brief || threads.count === 1) return [`It runs on one thread${brief ? ', since it is too short to share' : ''}.`];
  if (sharing.alone) return ['It runs on one thread, since threads would mostly contend for its atomic operations.'];
  const remarks = [`Up to ${threads.count} threads claim its ${regions.at(-1)!.chunksToEnd} chunks as they come free.`];
  for (const use of atomicUses) {
    const name = `\`${kernel.views.find(({ buffer }) => buffer === use.buffer)?.name}\``;
    remarks.push(
      sharing.copied.includes(use)
        ? `If ${name} is small, each thread updates a copy of it without locks, and the copies are merged.`
        : `Atomic operations on ${name} are locked instructions.`,
    );
  }
  return remarks;
}

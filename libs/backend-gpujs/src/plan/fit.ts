// Lowers a kernel to float code that gpu.js can compile. Its time and its engine's memory grow with the square of a
// kernel's length, so a long one becomes bytecode, whose interpreter is of about the same length for any kernel.
import { type Body, constant, effectOf, type Report, rewrite, type Rule, variablesOf, walk } from '@tessamp/ir';
import { asStored, cloneBody, countInstructions, namer, toBytecode } from '@tessamp/ir/internal';
import { type ElementType, UnsupportedFeatureError } from '@tessamp/lang';
import type { Dialect } from '../dialect.js';
import { type FloatCode, type Inputs, lower } from '../lower/lower.js';
import { isIntrinsic, marker } from '../lower/primitives.js';
import { legalizeFor, LONGEST, type Site } from './prepare.js';

/** In instructions of float code. `webasm` mode takes about three seconds for these. */
const SHORT = 10_000;
/** From this many work-items, interpreting even once takes longer than compiling. */
const MANY_ITEMS = 1024;
/** The interpreter has no arrays, so each register adds to its code. */
const MAX_REGISTERS = 400;

/** The state machine adds code for each place where it may log, and more for a stop: 400 of those took nearly 1 GB. */
function lengthOf(code: Body): number {
  let length = 0;
  walk(code, (line) => (length += effectOf(line) === 'synchronizes' ? 40 : isIntrinsic(line, 'record') ? 10 : 1));
  return length;
}

export interface FitOptions {
  /** It gains those of the bytecode, if its markers are to reach the host. */
  readonly sites?: Site[];
  /** By a marker's number, the element type that its one value must lie within. */
  readonly outputs?: ReadonlyMap<number, ElementType>;
}

export function fitter(body: Body, dialect: Dialect, { sites, outputs }: FitOptions): (inputs: Inputs) => FloatCode {
  // Nothing is known of the range of a register, and a narrow element must take only one cell.
  const narrow: Rule = (line, b) => {
    const element = isIntrinsic(line, 'record') && outputs?.get(line.immediate);
    return element ? marker('record', line.immediate, [asStored(b, element, line.args[0]!)]) : undefined;
  };
  const interpreter = (): Body => rewrite(toBytecode(shareSites(body, sites), { fastArrays: false }), narrow);
  // The range analysis knows an instruction by its identity, and a pass may put one in several places.
  const short = countInstructions(body) <= LONGEST ? cloneBody(body) : undefined;
  let bytecode: Body | undefined;
  return (inputs) => {
    const plain = short && lower(short, inputs, dialect);
    const length = plain ? lengthOf(plain.body) : Infinity;
    const items = inputs.threads.reduce((all, { max }) => all * (max + 1), 1);
    // A resumable pass runs a work-item once for each of the interpreter's registers.
    if (length <= (items >= MANY_ITEMS || sites ? LONGEST : SHORT)) return plain!;
    bytecode ??= cloneBody(legalizeFor(interpreter(), dialect, { isRouted: true }));
    const registers = variablesOf(bytecode).length;
    const interpreted = registers <= MAX_REGISTERS ? lower(bytecode, inputs, dialect) : undefined;
    // Software binary64 alone can make a short kernel's code long, and its interpreter would be no shorter.
    if (interpreted && (length > LONGEST || 2 * lengthOf(interpreted.body) < length))
      return { ...interpreted, isInterpreter: true };
    if (length <= LONGEST) return plain!;
    throw new UnsupportedFeatureError(
      `The kernel is too long for gpu.js to compile, and keeps about ${registers} values at once, where its interpreter ` +
        `has room for ${MAX_REGISTERS}. Keep them in an array, split the kernel, or use the \`wasm\` accelerator.`,
    );
  };
}

/** Gives markers that differ only in their place in the source one site, and so one opcode. */
function shareSites(body: Body, sites: Site[] | undefined): Body {
  const name = namer('');
  const shared = new Map<string, { number: number; reports: Report[] }>();
  return rewrite(body, (line) => {
    if (!isIntrinsic(line, 'record', 'fail')) return undefined;
    if (!sites) return line.name === 'fail' ? marker('fail', 0, []) : undefined;
    const site = sites[line.immediate]!;
    const types = line.args.map(({ type }) => type).join();
    const write = site.kind === 'write' && site.instruction;
    const action = write && (write.kind === 'store' ? write.kind : `${write.op} ${!write.result}`);
    const key = `${types} ${write ? `${name(write.access.buffer)} ${write.access.element} ${action}` : site.kind}`;
    if (!shared.has(key)) {
      const reports: Report[] = [];
      const number = site.kind === 'write' ? line.immediate : sites.push({ ...site, reports }) - 1;
      shared.set(key, { number, reports });
    }
    const { number, reports } = shared.get(key)!;
    if (site.kind === 'write') return marker(line.name, number, line.args);
    return marker(line.name, number, [...line.args, constant('i32', reports.push(site.report) - 1)]);
  });
}

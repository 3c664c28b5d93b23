// ISPC as a contender. It builds the kernels in ispc/ at the processor's full width, and calls them in this process, so
// that each figure is taken by the same clock and within a second of tessamp's.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { TypedArray } from 'tessamp';
import type { Contender, Entry } from '../contenders.js';
import type { Session } from '../suite.js';

export const ISPC = 'ispc';

/** Sets a kernel up on copies of the data. The result is of the type and length of `output`. */
export type Ispc = (kernel: string, inputs: readonly TypedArray[], output: TypedArray) => Entry;

const CACHE_LINE = 64;

function run(program: string, args: readonly string[]): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
}

/** The C compiler is asked, since an old ISPC takes a new processor for a lesser one. */
function chooseTarget(cc: string): string {
  if (process.arch !== 'x64') return 'neon-i32x8';
  const macros = run(cc, ['-march=native', '-dM', '-E', '-x', 'c', '/dev/null']);
  if (macros.includes('__AVX512VL__')) return 'avx512skx-i32x16';
  // Two vectors to a gang are faster than one.
  return macros.includes('__AVX2__') ? 'avx2-i32x16' : 'sse4-i32x8';
}

async function build(session: Session): Promise<Ispc> {
  const { default: koffi } = await import('koffi');
  const sources = join(dirname(createRequire(import.meta.url).resolve('@tessamp/bench/package.json')), 'ispc');
  const { ISPC: ispc = 'ispc', CC: cc = 'cc' } = process.env;
  const scratch = mkdtempSync(join(tmpdir(), 'tessamp-ispc-'));
  try {
    const [object, shared] = [join(scratch, 'workloads.o'), join(scratch, 'workloads.so')];
    const target = chooseTarget(cc);
    run(ispc, ['-O3', '--woff', '--pic', `--target=${target}`, join(sources, 'workloads.ispc'), '-o', object]);
    // OpenMP's threads would crash if the library were unloaded under them.
    const flags = ['-O2', '-fopenmp', '-fPIC', '-shared', ...(process.platform === 'linux' ? ['-Wl,-z,nodelete'] : [])];
    run(cc, [...flags, join(sources, 'threads.c'), object, '-o', shared, '-lm']);
    const library = koffi.load(shared);
    session.note(`ispc runs as: ${target}, ${/\d+\.\d+\.\d+/.exec(run(ispc, ['--version']))?.[0]}`);
    const runSlices = library.func('void run_slices(void *, void *, void *)');

    // As a C program would allocate it. A typed array starts 16 bytes into a cache line.
    const aligned = (data: TypedArray): TypedArray => {
      const room = new Uint8Array(data.byteLength + CACHE_LINE);
      const offset = Number(-koffi.address(room) & BigInt(CACHE_LINE - 1));
      const copy = new (data.constructor as Float32ArrayConstructor)(room.buffer, offset, data.length);
      copy.set(data);
      return copy;
    };
    return (kernel, inputs, output) => {
      const data = { inputs: inputs.map(aligned), output: aligned(output) };
      const pointers = BigUint64Array.from([...data.inputs, data.output], (array) => koffi.address(array));
      const isHistogram = kernel.startsWith('histogram');
      const symbol = library.symbol(isHistogram ? 'histogram' : kernel, 'void *');
      return {
        run: () => runSlices(symbol, pointers, isHistogram ? data.output.fill(0) : data.output),
        result: () => data.output,
      };
    };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

let loaded: Promise<Ispc | undefined> | undefined;

/** Gives nothing, and says why, if the kernels cannot be built. */
export async function loadIspc(session: Session): Promise<Ispc | undefined> {
  if (!session.wants(ISPC)) return undefined;
  return (loaded ??= build(session).catch((error: Error) => {
    session.note(`ISPC is absent. Put ispc on the PATH, or name it in ISPC. The cause: ${error.message.trim()}`);
    return undefined;
  }));
}

export async function ispcContenders(session: Session): Promise<Contender[]> {
  const ispc = await loadIspc(session);
  const enter: Contender['enter'] = ({ inputs, output }, { name }) =>
    ispc!(
      name,
      inputs.map((input) => input.data()),
      output.data(),
    );
  return ispc ? [{ name: ISPC, enter }] : [];
}

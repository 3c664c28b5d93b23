// Asks the engine for a memory and for modules, and says what to do about each way in which it can refuse.
import { AmpError, OutOfMemoryError, UnsupportedFeatureError } from '@tessamp/lang';
import { MAX_PAGES } from '../wasm/encode.js';

/** 16 MiB. */
const MIN_PAGES = 256;
const EMPTY_MODULE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** A type section with one function of a `v128`. */
const VECTOR_TYPE = [1, 5, 1, 0x60, 1, 0x7b, 0];
const USE_THE_INTERPRETER = "call `Accelerator.setDefault('reference')`, which is slow and needs no WebAssembly";

/** Half of what `ulimit -v` leaves once Node has started. V8 would take all of that, and then abort for want of more. */
function affordablePages(): number {
  try {
    // Deno would stop to ask for permission.
    const files = 'Deno' in globalThis ? undefined : globalThis.process?.getBuiltinModule?.('node:fs');
    const limit = /Max address space +(\d+)/.exec(files?.readFileSync('/proc/self/limits', 'utf8') ?? '')?.[1];
    return limit ? Math.max((Number(limit) - 2 ** 30) / 2 ** 17, MIN_PAGES) : Infinity;
  } catch {
    return Infinity;
  }
}

/** Shared memory cannot move, so all that it may grow to is reserved at once. This takes the most that there is room for. */
export function reserveMemory(initial: number, shared: boolean): { memory: WebAssembly.Memory; maximum: number } {
  if (typeof WebAssembly === 'undefined') {
    throw new AmpError(
      "The wasm accelerator needs WebAssembly, which this engine lacks, as under `--jitless` or Safari's Lockdown Mode. " +
        `Run without that, or ${USE_THE_INTERPRETER}.`,
      'accelerator-unavailable',
    );
  }
  let cause: unknown;
  const most = Math.floor(Math.min(MAX_PAGES, affordablePages()));
  for (let maximum = most; maximum >= MIN_PAGES; maximum >>= 1) {
    try {
      const memory = new WebAssembly.Memory({ initial, maximum, shared });
      // Short of room, V8 gives a memory that cannot grow at all.
      memory.grow(1);
      return { memory, maximum };
    } catch (error) {
      cause = error;
    }
  }
  throw new OutOfMemoryError(
    'The wasm accelerator could not reserve even 16 MiB of memory. Raise the limit on address space (`ulimit -v`), or ' +
      'run Node with `--disable-wasm-trap-handler`, without which it takes 10 GiB of addresses for any memory.',
    { cause },
  );
}

function compiles(bytes: readonly number[]): boolean {
  try {
    return !!new WebAssembly.Module(Uint8Array.from(bytes));
  } catch {
    return false;
  }
}

function remedyForRefusal(): string {
  if (compiles([...EMPTY_MODULE, ...VECTOR_TYPE])) return 'The kernel may be too large for it. Split the kernel.';
  if (compiles(EMPTY_MODULE)) return `It has no SIMD. Use a newer one, or ${USE_THE_INTERPRETER}.`;
  return 'location' in globalThis
    ? "Add 'wasm-unsafe-eval' to `script-src` in the page's content security policy."
    : `It compiles none at run time, as in Cloudflare Workers. To run kernels here, ${USE_THE_INTERPRETER}.`;
}

export function compileModule(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    const problem = `This engine refused the kernel's WebAssembly (${(cause as Error).message}).`;
    throw new UnsupportedFeatureError(`${problem} ${remedyForRefusal()}`, { cause });
  }
}

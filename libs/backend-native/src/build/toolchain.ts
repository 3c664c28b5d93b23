// A compiler on this processor: its version, the instruction set that it targets, its flags, and the keys of what it
// builds. What the compiler reports is cached, so a warm start runs no program.
import { UnsupportedFeatureError } from '@tessamp/lang';
import type { InstructionSet } from '../c/index.js';
import { Cache, keyOf } from './cache.js';
import { type Compiler, compilerFailure, findCompiler, installAdvice, runCompiler } from './compiler.js';
import { kernelFlags, LIBRARY_FLAGS, processorFlags, sizeFlags } from './flags.js';
import { fs, os, path } from './node.js';
import { makeWorkspace, removeWorkspace } from './workspace.js';

/** The oldest releases that have every built-in that the generated code uses. */
const OLDEST = { GCC: 9, Clang: 10 } as const;

type Macros = Readonly<Record<string, string | undefined>>;

const MACROS_OF_INTEREST = /^#define (__(?:GNUC|clang|AVX|ARM_NEON|aarch64|SIZEOF_POINTER|BYTE_ORDER)\w*) (.*)/gm;

/** Source files in a folder of their own, and the arguments that build one library of them. */
export interface Job {
  readonly folder: string;
  readonly args: readonly string[];
  readonly output: string;
}

export class Toolchain {
  readonly cache: Cache = new Cache();
  readonly compiler: Compiler;
  /** Such as "GCC 12". */
  readonly name: string;
  /** The widest that both the processor and the compiler have. */
  readonly set: InstructionSet;
  readonly #kernelFlags: readonly string[];
  readonly #extraFlags: readonly string[];
  readonly #identity: string;

  constructor(command: string | undefined, extraFlags: readonly string[]) {
    if (process.platform === 'win32') {
      throw new UnsupportedFeatureError(
        "The native accelerator needs POSIX threads, which Windows lacks. Run it under WSL, or use the 'wasm' accelerator.",
      );
    }
    this.compiler = findCompiler(command);
    this.#extraFlags = extraFlags;
    this.#identity = keyOf(this.compiler.identity, describeProcessor(), LIBRARY_FLAGS, extraFlags);
    const macros = this.#macros();
    const { family, version } = this.#checkedRelease(macros);
    this.name = `${family} ${version}`;
    this.#kernelFlags = kernelFlags(family, version);
    this.set = instructionSet(macros);
  }

  flagsForKernel(sources: readonly string[]): string[] {
    return [...this.#kernelFlags, ...sizeFlags(sources)];
  }

  keyOf(sources: readonly string[], flags: readonly string[]): string {
    return keyOf(this.#identity, flags, ...sources);
  }

  /** The caller removes the job's folder. */
  prepare(sources: readonly string[], flags: readonly string[]): Job {
    const inputIn = (folder: string, k: number): string => path.join(folder, `source${k}.c`);
    const folder = makeWorkspace((folder) => sources.forEach((text, k) => fs.writeFileSync(inputIn(folder, k), text)));
    const [inputs, output] = [sources.map((_, k) => inputIn(folder, k)), path.join(folder, 'output')];
    return {
      folder,
      output,
      args: [...LIBRARY_FLAGS, ...flags, ...this.#extraFlags, '-x', 'c', ...inputs, '-o', output],
    };
  }

  /** Reads what a job made, once its compiler has ended well. */
  outputOf({ output }: Job, task: string): Buffer {
    if (fs.statSync(output, { throwIfNoEntry: false })?.size) return fs.readFileSync(output);
    const exit = { status: 0, signal: null, error: 'it wrote no output', diagnostics: '' };
    throw compilerFailure(this.compiler.command, task, exit);
  }

  /** Blocks, unless the result is in the cache. */
  build(source: string, flags: readonly string[], task: string): Buffer {
    const key = this.keyOf([source], flags);
    const cached = this.cache.read(key);
    if (cached) return cached;
    const job = this.prepare([source], flags);
    try {
      runCompiler(this.compiler, job.args, job.folder, task);
      const output = this.outputOf(job, task);
      this.cache.write(key, output);
      return output;
    } finally {
      removeWorkspace(job.folder);
    }
  }

  #macros(): Macros {
    const text = this.build('', [...processorFlags(), '-dM', '-E'], 'describe this processor').toString('latin1');
    return Object.fromEntries(Array.from(text.matchAll(MACROS_OF_INTEREST), ([, name, value]) => [name, value]));
  }

  #checkedRelease(macros: Macros): { family: keyof typeof OLDEST; version: number } {
    const family = macros.__clang_major__ ? 'Clang' : 'GCC';
    const version = Number(macros.__clang_major__ ?? macros.__GNUC__);
    const refuse = (needs: string, found: string): Error =>
      new UnsupportedFeatureError(
        `The native accelerator needs ${needs}, and \`${this.compiler.command.join(' ')}\` is ${found}. ${installAdvice()}`,
      );
    if (!(version >= OLDEST[family]))
      throw refuse(`GCC ${OLDEST.GCC}, Clang ${OLDEST.Clang} or later`, version ? `${family} ${version}` : 'neither');
    if (macros.__SIZEOF_POINTER__ !== '8' || macros.__BYTE_ORDER__ !== '__ORDER_LITTLE_ENDIAN__')
      throw refuse('a compiler for a 64-bit little-endian processor', 'for another kind');
    return { family, version };
  }
}

function instructionSet(macros: Macros): InstructionSet {
  if (['F', 'VL', 'DQ', 'BW'].every((part) => macros[`__AVX512${part}__`])) return 'avx512';
  if (macros.__AVX2__) return 'avx2';
  return macros.__aarch64__ && macros.__ARM_NEON ? 'neon' : 'portable';
}

const PROCESSOR_LINES =
  /^(vendor_id|cpu family|model|model name|flags|Features|CPU implementer|CPU part|isa|cpu)\s*:.*/gm;

/** Machines may share a home folder, and a virtual machine may hide some of its model's features. */
function describeProcessor(): unknown {
  const system = [process.platform, process.arch];
  if (!fs.existsSync('/proc/cpuinfo')) return [...system, os.cpus()[0]?.model];
  // The first core's part is enough, and the whole takes milliseconds on a large machine.
  const [file, start] = [fs.openSync('/proc/cpuinfo', 'r'), Buffer.alloc(8192)];
  try {
    const [first] = start.toString('latin1', 0, fs.readSync(file, start)).split('\n\n');
    return [...system, first!.match(PROCESSOR_LINES)];
  } finally {
    fs.closeSync(file);
  }
}

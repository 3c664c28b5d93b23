// The library of C that runs beside the kernels: builds it, loads it once for each thread of Node, and types its functions.
import { RUNTIME_FLAGS } from '../build/flags.js';
import type { Toolchain } from '../build/toolchain.js';
import { koffi } from '../build/node.js';
import { loadLibrary } from '../build/workspace.js';
import { poolSource } from './pool-source.js';
import { SYSTEM_SOURCE } from './system-source.js';

/** A number holds any address of a process exactly. */
export type Address = number;

/** The sources say what each function does. */
export interface Runtime {
  spawn(args: readonly (string | null)[], environment: readonly (string | null)[], log: string): number;
  reap(pid: number, milliseconds: number): number;
  kill(pid: number): void;
  clear(start: Address, bytes: number): void;
  preferHugePages(start: Address, bytes: number): void;
  dropPages(start: Address, bytes: number): void;
  create(control: Address): Address;
  runBriefly(pool: Address, job: Address): void;
  run(pool: Address, job: Address, threads: number, estimate: number): number;
  copy(pool: Address, threads: number, to: Address | Uint8Array, from: Address | Uint8Array, bytes: number): void;
  start(pool: Address, job: Address, threads: number): number;
  wait(pool: Address, milliseconds: number): number;
  doorbell(pool: Address): number;
  destroy(pool: Address): void;
}

const PROTOTYPES: Readonly<Record<keyof Runtime, string>> = {
  spawn: 'int tessamp_spawn(const char **, const char **, const char *)',
  reap: 'int tessamp_reap(int, double)',
  kill: 'void tessamp_kill(int)',
  clear: 'void tessamp_clear(uintptr_t, size_t)',
  preferHugePages: 'void tessamp_prefer_huge_pages(uintptr_t, size_t)',
  dropPages: 'void tessamp_drop_pages(uintptr_t, size_t)',
  create: 'uintptr_t tessamp_create(uintptr_t)',
  runBriefly: 'void tessamp_run_briefly(uintptr_t, uintptr_t)',
  run: 'double tessamp_run(uintptr_t, uintptr_t, unsigned int, double)',
  copy: 'void tessamp_copy(uintptr_t, unsigned int, void *, void *, size_t)',
  start: 'int tessamp_start(uintptr_t, uintptr_t, unsigned int)',
  wait: 'double tessamp_wait(uintptr_t, double)',
  doorbell: 'int tessamp_doorbell(uintptr_t)',
  destroy: 'void tessamp_destroy(uintptr_t)',
};

const loaded = new Map<string, Runtime>();

export function runtimeSource(): string {
  return SYSTEM_SOURCE + poolSource();
}

export function loadRuntime(toolchain: Toolchain): Runtime {
  const key = toolchain.keyOf([], RUNTIME_FLAGS);
  let runtime = loaded.get(key);
  if (!runtime) {
    const library = loadLibrary(toolchain.build(runtimeSource(), RUNTIME_FLAGS, 'build the thread pool'), (file) => {
      process.dlopen({ exports: {} }, file);
      return koffi.load(file);
    });
    const functions = Object.entries(PROTOTYPES).map(([name, prototype]) => [name, library.func(prototype)]);
    loaded.set(key, (runtime = Object.fromEntries(functions) as Runtime));
  }
  return runtime;
}

export function addressOf(view: ArrayBufferView): Address {
  return Number(koffi.address(view));
}

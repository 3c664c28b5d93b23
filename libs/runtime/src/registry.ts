// Which accelerators there are, and which is the default. It deals in objects that it does not construct.
import { AmpError } from '@tessamp/lang';
import { describeValue, environmentVariable } from '@tessamp/lang/internal';
import type { Accelerator } from './accelerator.js';

type Factories = Readonly<Record<string, () => Accelerator>>;

/** Accelerators that are made when they are first wanted. The first is the default. */
let offers: Factories = {};
const opened = /*#__PURE__*/ new Map<string, Accelerator>();
const registered = /*#__PURE__*/ new Set<Accelerator>();
let fixedDefault: Accelerator | undefined;

export function offer(factories: Factories): void {
  offers = { ...offers, ...factories };
}

export function register(accelerator: Accelerator): void {
  registered.add(accelerator);
}

export function unregister(accelerator: Accelerator): void {
  registered.delete(accelerator);
  for (const [path, candidate] of opened) if (candidate === accelerator) opened.delete(path);
  if (fixedDefault === accelerator) fixedDefault = undefined;
}

export function clearRegistry(): void {
  opened.clear();
  registered.clear();
  fixedDefault = undefined;
}

function open(path: string): Accelerator {
  let accelerator = opened.get(path);
  if (!accelerator) opened.set(path, (accelerator = offers[path]!()));
  return accelerator;
}

export function allAccelerators(): Accelerator[] {
  return [...new Set([...Object.keys(offers).map(open), ...registered])];
}

/** `origin` says where the path came from, for the error. */
export function findAccelerator(path: string, origin: string = 'The accelerator'): Accelerator {
  const found = Object.hasOwn(offers, path) ? open(path) : [...registered].find((one) => one.devicePath === path);
  if (found) return found;
  const known = new Set([...Object.keys(offers), ...[...registered].map((one) => one.devicePath), 'cpu']);
  throw new AmpError(
    `${origin} ${describeValue(path)} is not available. There are: ${[...known].join(', ')}. ` +
      'Open others first, with `await openAccelerator(name)` or `Accelerator.register(accelerator)`.',
    'accelerator-unavailable',
  );
}

/** The default as things stand, without fixing it. There is none while only `cpu` exists. */
export function peekDefault(): Accelerator | undefined {
  if (fixedDefault) return fixedDefault;
  const named = environmentVariable('TESSAMP_ACCELERATOR');
  if (named && named !== 'default') return findAccelerator(named, "TESSAMP_ACCELERATOR's accelerator");
  const [first] = Object.keys(offers);
  return first === undefined ? [...registered][0] : open(first);
}

/** As `peekDefault`, for work on the host, which goes on although the environment names an accelerator that is not open. */
export function findDefault(): Accelerator | undefined {
  try {
    return peekDefault();
  } catch {
    return undefined;
  }
}

export function requireDefault(): Accelerator {
  const accelerator = peekDefault();
  if (accelerator) return accelerator;
  throw new AmpError(
    'There is no accelerator to run on. Run `npm install tessamp` and import from it, or run ' +
      '`npm install @tessamp/backend-wasm` and call `Accelerator.register(wasmAccelerator())`.',
    'accelerator-unavailable',
  );
}

/** Says whether the default was still open. */
export function fixDefault(accelerator: Accelerator): boolean {
  if (fixedDefault) return false;
  fixedDefault = accelerator;
  return true;
}

/** The default, for work that relies on it, which fixes it. */
export function useDefault(): Accelerator {
  return (fixedDefault ??= requireDefault());
}

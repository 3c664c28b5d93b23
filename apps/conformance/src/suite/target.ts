// What the suite runs on: something that can open an accelerator, as often as it is asked to.
import { type Accelerator, AmpError, openAccelerator } from 'tessamp';

/** An accelerator to test. */
export interface Target {
  /** Heads its column in reports, and pairs it with its counterpart in `compareReports`. */
  readonly name: string;
  /** The command-line options that choose it again. The default is `--accelerator NAME`. */
  readonly options?: readonly string[];
  /** Called before the first case, and again after each case that calls `ampUninitialize`. */
  readonly open: (seed: number) => Accelerator | Promise<Accelerator>;
}

/** The option that a bare value after the colon sets. */
const MAIN_OPTION: Readonly<Record<string, string>> = {
  wasm: 'threads',
  native: 'threads',
  gpujs: 'mode',
  reference: 'seed',
};

/**
 * The target for an accelerator's name, with options after a colon: `wasm`, `wasm:1` (threads), `gpujs:webasm`
 * (mode), `reference:7` (seed), or any of its factory's options as `name:key=value,key=value`.
 */
export function namedTarget(spec: string): Target {
  const [name = '', ...settings] = spec.split(/[:,]/);
  const options = Object.fromEntries(
    settings.map((setting) => {
      const [key, value] = setting.includes('=') ? setting.split('=') : [MAIN_OPTION[name], setting];
      if (!key || !value) throw new AmpError(`"${spec}" has the option "${setting}". Write it as key=value.`);
      return [key, /^(-?\d+|true|false)$/.test(value) ? (JSON.parse(value) as unknown) : value];
    }),
  );
  // `openAccelerator` checks the name and the options.
  const open = openAccelerator as (name: string, options: object) => Promise<Accelerator>;
  return { name: spec, open: (seed) => open(name, name === 'reference' ? { seed, ...options } : options) };
}

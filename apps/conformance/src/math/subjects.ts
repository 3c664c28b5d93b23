// Turns the words of a command line into the functions to measure.
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Format, Measurable } from '@tessamp/ulp';
import { oracles } from '@tessamp/ulp';
import { AmpError } from 'tessamp';
import { isLibrary, LIBRARIES, parseName, type Subject } from './libraries.js';

export interface Choice {
  readonly as?: string | undefined;
  readonly format?: Format | undefined;
  /** The libraries to take if the words name none. */
  readonly byDefault: readonly (keyof typeof LIBRARIES)[];
}

function knownName(name: string, remedy: string = ''): NonNullable<ReturnType<typeof parseName>> {
  const found = parseName(name);
  if (found) return found;
  const known = Object.keys(oracles).join(' ');
  throw new AmpError(`There is no math function "${name}". ${remedy}The names, which may end in f, are: ${known}.`);
}

function withNames(subjects: readonly Subject[], names: readonly string[], where: string): Subject[] {
  return names.flatMap((name) => {
    const { oracle, format } = knownName(name, 'A module is written as ./file.js#export. ');
    const found = subjects.filter((one) => one.name === oracle.name && one.format === (format ?? one.format));
    if (found.length === 0) throw new AmpError(`There is no ${name} in ${where}.`);
    return found;
  });
}

async function load(path: string): Promise<Record<string, unknown>> {
  try {
    if (!existsSync(path)) throw new Error('There is no such file.');
    return (await import(pathToFileURL(path).href)) as Record<string, unknown>;
  } catch (error) {
    throw new AmpError(`Cannot load ${path}. ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** One export; or, with none named, the default export for `--as`, and otherwise every export with a C name. */
async function fromModule(path: string, named: string | undefined, { as, format }: Choice): Promise<Subject[]> {
  const module = await load(path);
  // Node finds only some of a CommonJS module's exports by name, and all of them under `default`.
  const exports: Record<string, unknown> = { ...(module['default'] as object), ...module };
  const functions = Object.keys(exports).filter((key) => typeof exports[key] === 'function');
  const wanted = named ?? (as && 'default');
  const keys = functions.filter((key) => (wanted ? key === wanted : parseName(key)));
  if (keys.length === 0) {
    const what = wanted ? `"${wanted}"` : 'with a C name';
    throw new AmpError(`${path} exports no function ${what}. Its functions are: ${functions.join(', ') || 'none'}.`);
  }
  return keys.map((key) => {
    const { oracle, format: implied } = knownName(as ?? key, as ? '' : 'Say what it computes with --as NAME. ');
    const f = exports[key] as Measurable;
    return { source: `${path}#${key}`, name: oracle.name, format: implied ?? format ?? 'f64', oracle, f };
  });
}

/** A word is a library, `library#function`, a module, `module#export`, or a function of every source named whole. */
export async function chooseSubjects(words: readonly string[], choice: Choice): Promise<Subject[]> {
  const names = words.filter((word) => /^\w+$/.test(word) && !isLibrary(word));
  const given = words.filter((word) => !names.includes(word));
  const sources = given.length > 0 ? given : choice.byDefault;
  const [whole, single]: [Subject[], Subject[]] = [[], []];
  for (const word of sources) {
    const [, source = word, name] = /^(.*)#([^#/\\]+)$/.exec(word) ?? [];
    if (!isLibrary(source)) (name ? single : whole).push(...(await fromModule(source, name, choice)));
    else if (choice.as)
      throw new AmpError(`--as is for a function of your own, such as ./my.js#erf, not for ${source}.`);
    else if (name) single.push(...withNames(LIBRARIES[source](), [name], source));
    else whole.push(...LIBRARIES[source]());
  }
  const chosen = new Set([...(names.length > 0 ? withNames(whole, names, sources.join(' or ')) : whole), ...single]);
  const subjects = [...chosen].filter(({ format }) => format === (choice.format ?? format));
  if (subjects.length === 0) throw new AmpError(`${words.join(' ')} has no function in ${choice.format}.`);
  return subjects.sort((a, b) => `${a.name} ${a.format}`.localeCompare(`${b.name} ${b.format}`, 'en'));
}

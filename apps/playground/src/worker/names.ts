// Explains a name that does not exist. Unlike the compiler, the playground sees the whole program and its packages.
import { nearestName } from '@tessamp/lang/internal';
import type { Mend, Problem } from '../messages.js';

/** The exports of each package that a program may import. */
export type Packages = Readonly<Record<string, object>>;

/** As V8 and SpiderMonkey word it, as JavaScriptCore does, and as the compiler does. */
const UNDEFINED = /^(\S+) is not defined$|^Can't find variable: (\S+)$/;
const UNLISTED = /^`([^`]+)` is not in the capture list/;
const GLOBALS = ['Math', 'Number', 'Array', 'Object', 'console', 'Float32Array', 'Float64Array', 'Int32Array', 'Uint32Array', 'Uint8Array']; // prettier-ignore

function homeOf(name: string, packages: Packages): string | undefined {
  return Object.keys(packages).find((from) => Object.hasOwn(packages[from]!, name));
}

/** The remedy for importing a name from a package that lacks it. */
export function remedyForImport(name: string, from: string, packages: Packages): string {
  const home = homeOf(name, packages);
  if (home) return `Import it from '${home}'.`;
  const meant = nearestName(name, Object.keys(packages[from]!));
  if (meant) return `Did you mean \`${meant}\`?`;
  return name === 'default' ? `Name what you need, as in \`import { … } from '${from}'\`.` : 'Check the spelling.';
}

/** Rewords a problem that comes of a missing import or a misspelling, and gives any other as it is. */
export function explainName(
  problem: Problem,
  source: string,
  declared: ReadonlySet<string>,
  packages: Packages,
): Problem {
  const unlisted = UNLISTED.exec(problem.message)?.[1];
  const name = unlisted ?? UNDEFINED.exec(problem.message)?.slice(1).join('');
  if (!name || (unlisted && (declared.has(name) || name in globalThis || name === 'this'))) return problem;

  const home = homeOf(name, packages);
  const lines = problem.message.split('\n');
  // The compiler's last line has its guess, which knows the kernel's scope, and the corrected list.
  const [, guess, listing] =
    (unlisted && /^(?:Did you mean `(.*?)`\? .*?, w|W)(rite the .*?`[.,])/.exec(lines.at(-1)!)) || [];
  const exported = Object.values(packages).flatMap(Object.keys);
  const meant =
    guess ?? (Object.hasOwn(Math, name) ? `Math.${name}` : nearestName(name, [...declared, ...exported, ...GLOBALS]));
  let remedy = 'Declare it where this line can see it, or check the spelling.';
  if (home) remedy = `Import it from '${home}'${listing ? `, and w${listing.slice(0, -1)}` : ''}.`;
  else if (meant) remedy = `Did you mean \`${meant}\`?`;

  const [headline, excerpt] = [`\`${name}\` is not defined.`, lines.slice(1, -1)];
  const marks = problem.marks.map((mark) => {
    const words = (source.split('\n')[mark.line - 1] ?? '').matchAll(/(?<![\w$]|[^.]\.)[\w$]+/g);
    const at = [...words].find(([word]) => word === name)?.index;
    const columns = mark.columns ?? (at === undefined ? undefined : ([at, at + name.length] as const));
    return { ...mark, ...(columns && { columns }), message: `${headline} ${remedy}` };
  });
  const message = [headline, ...excerpt, remedy].join('\n');
  return { ...problem, message, marks, ...(home && { mend: importing(name, home, source) }) };
}

function importing(name: string, from: string, source: string): Mend {
  const label = `Import ${name}`;
  const clause = RegExp(`^import\\s*\\{(?=[^}]*\\}\\s*from\\s*['"]${from}['"])`, 'm').exec(source);
  if (clause) return { label, at: clause.index + clause[0].length, insert: ` ${name},` };
  return { label, at: 0, insert: `import { ${name} } from '${from}';\n` };
}

import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';

/** Throws unless `options` is a plain object with no other keys than these, since a misspelt one would be ignored. */
export function checkOptions(caller: string, options: unknown, keys: readonly string[]): void {
  const list = keys.map((key) => `\`${key}\``).join(', ');
  if (Object.prototype.toString.call(options) !== '[object Object]')
    throw new AmpError(`\`${caller}\` expected an object of options (${list}), got ${describeValue(options)}.`);
  const unknown = Object.keys(options as object).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw new AmpError(`\`${caller}\` has no option \`${unknown}\`. Its options are ${list}.`);
}

/** A few words on a value that was not what a function expected, for the "got …" of an error. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (!Array.isArray(value)) {
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    return tag === 'Object' ? 'an object' : `an object of type ${tag}`;
  }
  const short = value.length <= 8 && value.every((item) => typeof item === 'number');
  return short ? `(${value.join(', ')})` : `a list of ${value.length}`;
}

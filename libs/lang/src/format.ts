// C's printf, for the conversions that numbers have.
import { describeValue } from './describe.js';
import { AmpError } from './errors.js';

const DIRECTIVE = /%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?(?:hh?|ll?)?([^]?)/g;
const CONVERSION = /^[diuxXocfFeEgG]$/;

/** Throws unless `format` is well formed and takes exactly `count` values. */
export function checkFormat(format: string, count: number): void {
  if (typeof format !== 'string') throw new AmpError(`Expected a format string, got ${describeValue(format)}.`);
  let wanted = 0;
  for (const [text, , , , conversion] of format.matchAll(DIRECTIVE)) {
    if (text === '%%') continue;
    if (!CONVERSION.test(conversion!)) {
      throw new AmpError(`The format has "${text}". Use %d, %i, %u, %x, %o, %c, %f, %e, %g, or %% for a percent sign.`);
    }
    wanted++;
  }
  if (wanted !== count) throw new AmpError(`The format takes ${wanted} value(s), got ${count}.`);
}

export function formatMessage(format: string, values: ArrayLike<number | boolean>): string {
  checkFormat(format, values.length);
  let next = 0;
  return format.replace(DIRECTIVE, (text, flags: string, width: string, digits: string | undefined, kind: string) => {
    if (text === '%%') return '%';
    const value = Number(values[next++]);
    const precision = digits === undefined ? undefined : Number(digits);
    const signed = 'difFeEgG'.includes(kind);
    const negative = signed && ('di'.includes(kind) ? value <= -1 : value < 0 || Object.is(value, -0));
    let prefix = negative ? '-' : signed ? (flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '') : '';
    let body = magnitude(signed ? Math.abs(value) : value >>> 0, kind.toLowerCase(), precision, flags.includes('#'));
    if (flags.includes('#')) {
      if ('xX'.includes(kind) && value !== 0) prefix += `0${kind}`;
      else if (kind === 'o') body = body.replace(/^0?/, '0');
      else if ('fFeEgG'.includes(kind)) body = body.replace(/^\d+(?=e|$)/, '$&.');
    }
    if (kind < 'a') body = body.toUpperCase();
    if (flags.includes('-')) return (prefix + body).padEnd(Number(width));
    const zeros = flags.includes('0') && Number.isFinite(value) && (precision === undefined || 'fFeEgG'.includes(kind));
    return (prefix + body.padStart(zeros ? Number(width) - prefix.length : 0, '0')).padStart(Number(width));
  });
}

function magnitude(value: number, kind: string, precision: number | undefined, keepZeros: boolean): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : 'inf';
  if (kind === 'c') return String.fromCharCode(value);
  if (kind === 'f') return fixed(value, precision ?? 6);
  if (kind === 'e') return exponential(value, precision ?? 6);
  if (kind === 'g') {
    const digits = (precision ?? 6) || 1;
    const scientific = exponential(value, digits - 1);
    const exponent = Number(scientific.split('e')[1]);
    const text = exponent < -4 || exponent >= digits ? scientific : fixed(value, digits - 1 - exponent);
    return keepZeros ? text : text.replace(/(\.\d*?)0*(?=e|$)/, '$1').replace(/\.(?=e|$)/, '');
  }
  if (precision === 0 && value < 1) return '';
  const radix = kind === 'x' ? 16 : kind === 'o' ? 8 : 10;
  return BigInt(Math.trunc(value))
    .toString(radix)
    .padStart(precision ?? 1, '0');
}

/** `value * 10^places`, rounded to a whole number. C takes exact ties to even, where `toFixed` takes them up. */
function scaled(value: number, places: number): bigint {
  let denominator = 10n ** BigInt(Math.max(-places, 0));
  for (; !Number.isInteger(value); value *= 2) denominator *= 2n;
  const numerator = BigInt(value) * 10n ** BigInt(Math.max(places, 0));
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function withPoint(digits: bigint, places: number): string {
  const text = digits.toString().padStart(places + 1, '0');
  return places === 0 ? text : `${text.slice(0, -places)}.${text.slice(-places)}`;
}

function fixed(value: number, places: number): string {
  return withPoint(scaled(value, places), places);
}

function exponential(value: number, places: number): string {
  let exponent = Number(value.toExponential(100).split('e')[1]);
  if (scaled(value, places - exponent) >= 10n ** BigInt(places + 1)) exponent++;
  const sign = exponent < 0 ? '-' : '+';
  return `${withPoint(scaled(value, places - exponent), places)}e${sign}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

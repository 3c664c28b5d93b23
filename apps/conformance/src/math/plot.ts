// One function's errors against its first argument, as inline SVG. Sources mostly agree, so their dots would hide
// each other in one frame. Each has a strip of its own.
import type { Sample } from '@tessamp/ulp';
import { type Markup, markup } from '../report/markup.js';

export interface Series {
  readonly name: string;
  /** The CSS class that colours it. */
  readonly style: string;
  readonly samples: readonly Sample[];
}

const [WIDTH, LEFT, RIGHT] = [560, 46, 538];
/** One strip's height and the limits of its dots, and the height of the axis below the last. */
const [STRIP, TOP, BOTTOM, AXIS] = [124, 32, 116, 32];
const ERROR_TICKS = [0, 0.5, 1, 2, 4, 8, 16, 100, 1000, 1e4, 1e6];
const INPUT_TICKS = 7;

function shortText(x: number): string {
  const size = Math.abs(x);
  const text = x === 0 || (size >= 0.01 && size < 1e4) ? String(Number(x.toPrecision(3))) : x.toExponential(0);
  return text.replace('e+', 'e').replace('Infinity', '∞');
}

/**
 * The inputs span hundreds of decades and crowd around the hard places, so they are set out by rank, at equal
 * steps. The error axis is linear near zero and logarithmic above.
 */
export function plot(title: string, series: readonly Series[]): Markup {
  const all = series.flatMap(({ samples }) => samples).filter(({ args }) => !Number.isNaN(args[0]));
  const inputs = [...new Set(all.map(({ args }) => args[0]!))].sort((a, b) => a - b);
  const ranks = new Map(inputs.map((x, rank) => [x, rank]));
  const largest = all.reduce((most, { error }) => (error < Infinity ? Math.max(most, error) : most), 1);
  const ceiling = ERROR_TICKS.find((tick) => tick >= largest) ?? ERROR_TICKS.at(-1)!;
  const across = (x: number): number => Math.round(LEFT + ((RIGHT - LEFT) * (ranks.get(x)! + 0.5)) / inputs.length);
  const up = (error: number): number =>
    Math.round(BOTTOM - ((BOTTOM - TOP) * Math.asinh(Math.min(error, ceiling))) / Math.asinh(ceiling));

  const lines: number[] = [];
  for (const tick of ERROR_TICKS.filter((tick) => tick <= ceiling)) {
    if (lines.length === 0 || up(lines.at(-1)!) - up(tick) >= 12) lines.push(tick);
  }
  const labelled = new Set(
    Array.from({ length: INPUT_TICKS }, (_, k) => inputs[Math.round((k * (inputs.length - 1)) / (INPUT_TICKS - 1))]),
  );
  const rules = lines.map(
    (tick) =>
      markup`<path class="rule" d="M${LEFT} ${up(tick)}H${RIGHT}"/><text x="${LEFT - 6}" y="${up(tick) + 4}" text-anchor="end">${shortText(tick)}</text>`,
  );
  const strips = series.map(({ name, style, samples }, k) => {
    const shapes = samples
      .filter(({ args }) => ranks.has(args[0]!))
      .map(({ args, error }) =>
        error < Infinity ? `M${across(args[0]!)} ${up(error)}h0` : `M${across(args[0]!) - 3} ${TOP - 11}l6 6m0-6l-6 6`,
      );
    return markup`<g transform="translate(0 ${k * STRIP})"><text x="${LEFT - 6}" y="15" text-anchor="end">ULP</text><text class="source ${style}" x="${LEFT}" y="15">${name}</text>${rules}<path class="marks ${style}" d="${[...new Set(shapes)].join('')}"/></g>`;
  });

  const [base, height] = [(series.length - 1) * STRIP + BOTTOM, series.length * STRIP + AXIS];
  return markup`<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}">
${[...labelled].map((x) => x !== undefined && markup`<path class="rule" d="M${across(x)} ${base}v5"/><text x="${across(x)}" y="${base + 17}" text-anchor="middle">${shortText(x)}</text>`)}
<text x="${(LEFT + RIGHT) / 2}" y="${height - 4}" text-anchor="middle">first argument, by rank</text>
${strips}</svg>`;
}

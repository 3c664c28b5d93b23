// A bar chart of each contender's speed against plain JavaScript, on a logarithmic scale, as SVG.
import { BASELINE } from '../suite.js';
import type { Comparison } from './results.js';
import { times } from './table.js';

const WIDTH = 820;
const LEFT = 150;
const RIGHT = 60;
const BAR = 12;
const GAP = 12;
const LEGEND_COLUMNS = 4;
/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#56b4e9', '#e69f00', '#009e73', '#cc79a7', '#d55e00', '#f0e442', '#000000'];

function text(x: number, y: number, content: string, attributes: string = ''): string {
  const escaped = content.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${escaped}</text>`;
}

function bar(x: number, y: number, width: number, series: number): string {
  const fill = COLOURS[series % COLOURS.length];
  return `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${BAR - 1}" fill="${fill}"/>`;
}

export function chart(comparison: Comparison, title: string): string {
  // The naive products are for the table: a chart has only as many series as colours can tell apart.
  const contenders = comparison.contenders.filter((name) => name !== BASELINE && !name.endsWith('-kernel'));
  const groups = [
    ...comparison.workloads.map((name) => ({ name, ratios: contenders.map((who) => comparison.speedUp(name, who)) })),
    { name: 'geometric mean', ratios: contenders.map((who) => comparison.summary(who)?.mean) },
  ];
  const exponents = groups.flatMap(({ ratios }) => ratios.map((ratio) => Math.log2(ratio ?? 1)));
  const [lowest, highest] = [Math.floor(Math.min(0, ...exponents)), Math.ceil(Math.max(1, ...exponents))];
  const across = (ratio: number): number =>
    LEFT + ((Math.log2(ratio) - lowest) / (highest - lowest)) * (WIDTH - LEFT - RIGHT);

  const legend = contenders.flatMap((name, series) => {
    const [x, y] = [16 + (series % LEGEND_COLUMNS) * 200, 42 + Math.floor(series / LEGEND_COLUMNS) * 18];
    return [bar(x, y, BAR, series), text(x + BAR + 6, y + 10, name)];
  });
  const top = 74 + Math.ceil(contenders.length / LEGEND_COLUMNS) * 18;
  let bottom = top;
  const bars = groups.flatMap(({ name, ratios }) => {
    const start = bottom;
    const shapes = ratios.flatMap((ratio, series) => {
      if (ratio === undefined) return [];
      const [from, to, y] = [across(Math.min(ratio, 1)), across(Math.max(ratio, 1)), (bottom += BAR) - BAR];
      return [bar(from, y, Math.max(to - from, 1), series), text(to + 4, y + 9, times(ratio), 'font-size="10"')];
    });
    const label = text(LEFT - 12, (start + bottom) / 2 + 4, name, 'text-anchor="end"');
    bottom += GAP;
    return [label, ...shapes];
  });
  const grid = Array.from({ length: highest - lowest + 1 }, (_, k) => 2 ** (lowest + k)).flatMap((ratio) => [
    `<path d="M${across(ratio).toFixed(1)} ${top - 6}V${bottom}" stroke="${ratio === 1 ? '#444' : '#e4e4e4'}"/>`,
    text(across(ratio), top - 12, ratio < 1 ? `1/${1 / ratio}` : `${ratio}×`, 'text-anchor="middle"'),
  ]);

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${WIDTH}" height="${bottom + GAP}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(16, 26, `${title}: speed against plain JavaScript`, 'font-size="15" font-weight="bold"'),
    ...legend,
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}

// Prices a European call option by simulation: npx tsx examples/monte-carlo.ts
import { random, sum, transformReduce } from '@tessamp/algorithms';
import { arrayView, extent, parallelForEach, preciseMath } from 'tessamp';

const [PATHS, SEED] = [4_000_000, 2024];
const option = { spot: 100, strike: 100, rate: 0.05, volatility: 0.2, years: 1 };
const spread = option.volatility * Math.sqrt(option.years);
const growth = option.rate * option.years - spread ** 2 / 2;
const discount = Math.exp(-option.rate * option.years);

const payoffs = arrayView(extent(PATHS), 'f32');
parallelForEach(payoffs.extent, () => [
  [payoffs, option, spread, growth, discount, SEED, random],
  ([path]) => {
    // Each path has a stream of its own, so the order of the work-items does not matter.
    const normal = random(SEED, path).normal();
    const price = option.spot * Math.exp(growth + spread * normal);
    payoffs.set(path, discount * Math.max(price - option.strike, 0));
  },
]);

const mean = (await sum(payoffs)) / PATHS;
const squares = await transformReduce(
  payoffs,
  () => [[mean], (payoff) => (payoff - mean) ** 2],
  (a, b) => a + b,
  0,
);
const error = Math.sqrt(squares) / PATHS;
console.log(`Monte Carlo:   ${mean.toFixed(4)} ± ${error.toFixed(4)}`);

const below = (x: number): number => preciseMath.erfc(-x / Math.SQRT2) / 2;
const d = (Math.log(option.spot / option.strike) + growth) / spread;
console.log(`Black-Scholes: ${(option.spot * below(d + spread) - option.strike * discount * below(d)).toFixed(4)}`);

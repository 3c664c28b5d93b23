// An HTTP server that goes on answering while a kernel runs: npx tsx examples/server.ts [port]
// With a port it serves until it is stopped. Without one, it sends itself some requests and ends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { arrayView, atomicFetchInc, extent, parallelForEachAsync } from 'tessamp';

const LIMIT = 100_000_000;

async function countPrimes(below: number, signal: AbortSignal): Promise<number> {
  await using count = arrayView(new Int32Array(1));
  await parallelForEachAsync(
    extent(below),
    () => [
      [count, atomicFetchInc],
      ([n]) => {
        for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return;
        if (n >= 2) atomicFetchInc(count.ref(0));
      },
    ],
    { signal },
  );
  return (await count.toArrayAsync())[0]!;
}

async function answer(path: string, signal: AbortSignal): Promise<[status: number, text: string]> {
  if (path === '/ping') return [200, 'pong'];
  if (!path.startsWith('/primes/')) return [404, 'Try /ping or /primes/1000000.'];
  const below = Number(path.slice('/primes/'.length));
  if (!Number.isInteger(below) || below < 1 || below > LIMIT) return [400, `Give a whole number from 1 to ${LIMIT}.`];
  return [200, `There are ${await countPrimes(below, signal)} primes below ${below}.`];
}

const server = createServer(async (request, response) => {
  // A client that hangs up stops its kernel.
  const hangUp = new AbortController();
  response.on('close', () => hangUp.abort());
  const [status, text] = await answer(request.url!, hangUp.signal).catch((error) => [500, String(error)] as const);
  response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
});

const port = process.argv[2];
try {
  await once(server.listen(Number(port ?? 0), '127.0.0.1'), 'listening');
} catch (error) {
  console.error(`Cannot listen on port ${port}: ${(error as Error).message}`);
  process.exit(1);
}
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
console.log(`Listening on ${origin}. Try /ping and /primes/1000000.`);

if (port === undefined) {
  const get = async (path: string): Promise<string> => (await (await fetch(origin + path)).text()).trim();
  const slow = get('/primes/2000000');
  let pings = 0;
  for (; !(await Promise.race([slow, sleep(10)])); pings++) await get('/ping');
  console.log(`${await slow} The server answered ${pings} pings meanwhile.`);
  server.close();
}

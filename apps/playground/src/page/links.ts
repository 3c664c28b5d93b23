// A program as part of an address. It goes after the `#`, which a browser sends to no server.
const PREFIX = 'code=';
/** A short link can unpack to a great deal. */
const MAX_BYTES = 2 ** 20;
const TOO_LONG = 'A link holds a program of up to 1 MiB, and this one is longer.';

export function isLink(fragment: string): boolean {
  return fragment.startsWith(PREFIX);
}

/** The text in UTF-8, in zlib's format, whose checksum shows a link that was cut short, and then in base64url. */
export async function fragmentFor(text: string): Promise<string> {
  const blob = new Blob([text]);
  if (blob.size > MAX_BYTES) throw new Error(TOO_LONG);
  const packed = await new Response(blob.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(''));
  return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

export async function programIn(fragment: string): Promise<string> {
  let size = 0;
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll('-', '+').replaceAll('_', '/');
    const packed = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, next) => ((size += chunk.length) > MAX_BYTES ? next.error() : next.enqueue(chunk)),
    });
    return await new Response(
      packed.stream().pipeThrough(new DecompressionStream('deflate')).pipeThrough(limit),
    ).text();
  } catch (cause) {
    const damaged = 'The link is damaged, or was cut short. Ask for it again.';
    throw new Error(size > MAX_BYTES ? TOO_LONG : damaged, { cause });
  }
}

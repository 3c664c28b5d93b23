// Reads a program's default export back, and turns it into pixels.
import { AmpError, type Readable, type Texture, type TypedArray, unorm4 } from 'tessamp';

const MAX_SIDE = 4096;
/** From dark blue through teal to yellow, rising in lightness. */
const RAMP = [0x0b1026, 0x23408e, 0x0f9b8e, 0x9bd770, 0xfff3b0];
const NOT_FINITE = 0xff00ff;

/** Gives the picture's elements. Painting them is apart, so that it can stay out of a program's time. */
export async function readPicture(exported: unknown): Promise<() => ImageData> {
  const view = exported as Readable | null;
  const lengths = typeof view?.toArrayAsync === 'function' ? [...view.extent] : [];
  const isImage = (view?.elementType as unknown) === unorm4 && (exported as Texture).bitsPerScalarElement === 8;
  if (isImage) lengths.push(4);
  else if (view && lengths.length > 0 && typeof view.elementType !== 'string')
    throw new AmpError('A picture holds plain numbers, or is a texture of 8-bit `unorm4`.');
  const [height = 0, width = 0, channels] = lengths;
  if (!view || !(lengths.length === 2 || (lengths.length === 3 && (channels === 3 || channels === 4)))) {
    throw new AmpError(
      'The default export must be an array or a view of extent (height, width), or (height, width, 3 or 4). ' +
        `It is ${lengths.length > 0 ? `one of extent (${lengths.join(', ')})` : 'neither'}.`,
    );
  }
  if (Math.min(height, width) < 1 || Math.max(height, width) > MAX_SIDE) {
    throw new AmpError(`A picture's sides are from 1 to ${MAX_SIDE}, and this one is ${width} × ${height}.`);
  }
  const values = await view.toArrayAsync();
  return () => {
    const image = new ImageData(width, height);
    const channel = channels
      ? (pixel: number, c: number) => (c < channels ? values[pixel * channels + c]! : 255)
      : view.elementType === 'u32'
        ? (pixel: number, c: number) => channelOf(values[pixel]!, c)
        : ramped(values);
    for (let k = 0; k < image.data.length; k++) image.data[k] = channel(k >> 2, k & 3);
    return image;
  };
}

/** Red, green, blue or alpha of a colour written 0xRRGGBB. */
function channelOf(colour: number, c: number): number {
  return c === 3 ? 255 : (colour >>> (16 - 8 * c)) & 255;
}

function ramped(values: TypedArray): (pixel: number, c: number) => number {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return (pixel, c) => {
    if (!Number.isFinite(values[pixel])) return channelOf(NOT_FINITE, c);
    const position = ((values[pixel]! - low) / (high - low || 1)) * (RAMP.length - 1);
    const stop = Math.min(Math.floor(position), RAMP.length - 2);
    const [from, to] = [channelOf(RAMP[stop]!, c), channelOf(RAMP[stop + 1]!, c)];
    return from + (to - from) * (position - stop);
  };
}

// A block of device memory that knows, byte by byte, whether it holds anything worth reading.
import { type ElementType, f64FromBits, f64HighBits, f64LowBits } from '@tessamp/lang';

export const UNDEFINED = 0;
export const WRITTEN = 1;

export class Memory {
  readonly bytes: Uint8Array;
  /** `UNDEFINED` or `WRITTEN` for each byte. Zeroed pages cost nothing until they are touched. */
  readonly states: Uint8Array;
  private readonly view: DataView;

  constructor(size: number) {
    this.bytes = new Uint8Array(size);
    this.states = new Uint8Array(size);
    this.view = new DataView(this.bytes.buffer);
  }

  isWritten(offset: number, size: number): boolean {
    for (let at = offset; at < offset + size; at++) if (this.states[at] !== WRITTEN) return false;
    return true;
  }

  markWritten(offset: number, size: number): void {
    for (let at = offset; at < offset + size; at++) this.states[at] = WRITTEN;
  }

  load(element: ElementType, offset: number): number {
    const { view } = this;
    switch (element) {
      case 'f32': {
        const value = view.getFloat32(offset, true);
        return value === value ? value : widenNaN(view.getInt32(offset, true));
      }
      case 'i32':
        return view.getInt32(offset, true);
      case 'u32':
        return view.getUint32(offset, true);
      case 'f64':
        return view.getFloat64(offset, true);
      case 'i8':
        return view.getInt8(offset);
      case 'u8':
      case 'u8c':
        return view.getUint8(offset);
      case 'i16':
        return view.getInt16(offset, true);
      case 'u16':
        return view.getUint16(offset, true);
    }
  }

  store(element: ElementType, offset: number, value: number): void {
    const { view } = this;
    switch (element) {
      case 'f32':
        return value === value ? view.setFloat32(offset, value, true) : view.setInt32(offset, narrowNaN(value), true);
      case 'i32':
      case 'u32':
        return view.setInt32(offset, value, true);
      case 'f64':
        return view.setFloat64(offset, value, true);
      case 'i16':
      case 'u16':
        return view.setInt16(offset, value, true);
      default:
        return view.setInt8(offset, value);
    }
  }
}

// The processor's conversions between the two widths make a signalling NaN quiet. These move its bits as they are.
function widenNaN(bits: number): number {
  return f64FromBits((bits & 0x8000_0000) | 0x7ff0_0000 | ((bits & 0x7f_ffff) >>> 3), bits << 29);
}

function narrowNaN(value: number): number {
  const high = f64HighBits(value);
  const payload = ((high & 0xf_ffff) << 3) | (f64LowBits(value) >>> 29);
  return (high & 0x8000_0000) | 0x7f80_0000 | (payload || 0x40_0000);
}

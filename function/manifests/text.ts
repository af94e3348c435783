import { ManifestError } from './errors.ts';
import { MAX_FILE_BYTES, tooLarge } from './limits.ts';

/** The text of a file however an editor or a shell saved it: line ends become \n, and byte order marks go. */
export function decodeText(file: string, content: string | Uint8Array): string {
  if (content.length > MAX_FILE_BYTES) throw tooLarge(file);
  const text = typeof content === 'string' ? content : decodeBytes(content);
  if (text.includes('\0')) {
    throw new ManifestError([{ file, message: 'is not a text file: give YAML or JSON, in UTF-8 or UTF-16' }]);
  }
  // Files joined with cat keep their marks, each at the start of a line.
  return text.replace(/\r\n?/g, '\n').replace(/^\uFEFF+/gm, '');
}

/** As YAML prescribes: by the mark or, since the first character is ASCII, by where its zero bytes are. */
function decodeBytes(bytes: Uint8Array): string {
  const [a, b, c, d] = bytes;
  const littleEndian = (a === 0xff && b === 0xfe) || (a !== 0 && b === 0);
  if (a === 0 && b === 0) return decodeUtf32(bytes, false);
  if (littleEndian && c === 0 && d === 0) return decodeUtf32(bytes, true);
  if (littleEndian) return new TextDecoder('utf-16le').decode(bytes);
  if ((a === 0xfe && b === 0xff) || a === 0) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
}

function decodeUtf32(bytes: Uint8Array, littleEndian: boolean): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, index) => {
    const codePoint = view.getUint32(index * 4, littleEndian);
    return String.fromCodePoint(codePoint > 0x10ffff ? 0 : codePoint);
  }).join('');
}

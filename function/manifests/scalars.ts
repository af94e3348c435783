const WORDS = new Map<string, boolean | null>([
  ...'y Y yes Yes YES true True TRUE on On ON'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO false False FALSE off Off OFF'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
]);

/**
 * What an unquoted scalar means to kubectl, which follows YAML 1.1 but leaves dates and times as text.
 * A preview must read `dlq: yes` and `name: no` as the cluster will.
 */
export function resolvePlain(source: string): string | number | boolean | null {
  const word = WORDS.get(source);
  if (word !== undefined) return word;
  if (!/^([-+\d]|\.\d)/.test(source)) return source;

  const digits = source.replace(/^[-+]|_/g, '');
  const sign = source.startsWith('-') ? -1 : 1;
  if (/^0[0-7]+$/.test(digits)) return sign * Number.parseInt(digits, 8);
  const numeric = /^(0x[\da-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i.test(digits);
  return numeric && Number.isFinite(Number(digits)) ? sign * Number(digits) : source;
}

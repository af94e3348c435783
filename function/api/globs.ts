/** Whether any glob matches the whole text. `*` stands for any run of characters, and `?` for one. */
export function matchesGlob(globs: readonly string[], text: string): boolean {
  return globs.some((glob) => matches(glob, text));
}

/** Only the last `*` is ever retried, so no text can make this slow, as it could a regular expression. */
function matches(glob: string, text: string): boolean {
  let inGlob = 0;
  let inText = 0;
  let lastStar = -1;
  let retryFrom = 0;
  while (inText < text.length) {
    if (glob[inGlob] === '*') {
      lastStar = inGlob++;
      retryFrom = inText;
    } else if (glob[inGlob] === '?' || glob[inGlob] === text[inText]) {
      inGlob++;
      inText++;
    } else if (lastStar >= 0) {
      inGlob = lastStar + 1;
      inText = ++retryFrom;
    } else {
      return false;
    }
  }
  while (glob[inGlob] === '*') inGlob++;
  return inGlob === glob.length;
}

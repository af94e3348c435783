import { Composer, type CST, type Document, Lexer, Parser } from 'yaml';
import { MAX_DEPTH, MAX_DOCUMENT_TOKENS, MAX_FILE_TOKENS } from './limits.ts';

/** Text that cannot be read further. */
export class Unreadable extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep, which no manifest needs: flatten it`;

/** The documents of a YAML or JSON stream, one at a time, with every scalar still text. */
export function* syntaxTrees(text: string, onNewLine: (offset: number) => void): Generator<Document.Parsed> {
  // The library's own check of keys takes quadratic time.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  // It would also collect an Error for each mistake, and there can be one a byte. It has no option to stop at the first.
  let first: Unreadable | undefined;
  Object.assign(composer, {
    onError(source: number | number[] | { offset: number }, code: string, message: string, warning?: boolean) {
      if (warning) return;
      const offset = typeof source === 'number' ? source : Array.isArray(source) ? (source[0] ?? 0) : source.offset;
      first ??= syntaxError(text, offset, code, message);
      throw first;
    },
  });
  for (const token of tokens(text, onNewLine)) {
    if (token.type === 'error') throw syntaxError(text, token.offset, 'UNEXPECTED_TOKEN', token.message);
    yield* composer.next(token);
  }
  yield* composer.end();
}

/** Feeds the parser by hand, so that the limits apply before anything large is built. */
function* tokens(text: string, onNewLine: (offset: number) => void): Generator<CST.Token> {
  const parser = new Parser(onNewLine);
  let inFile = 0;
  let documentStart = 0;
  for (const lexeme of new Lexer().lex(text)) {
    // JSON objects may follow one another with no separator, as jq prints them.
    if (lexeme === '{' && isAfterWholeObject(parser.stack)) yield* parser.end();
    yield* parser.next(lexeme);
    if (parser.stack.length <= 1 && (lexeme === '---' || parser.stack.length === 0)) documentStart = inFile;
    if (++inFile - documentStart > MAX_DOCUMENT_TOKENS) {
      const message = 'this document is too large: split it into several, with --- between them';
      throw new Unreadable(parser.offset, message);
    }
    if (inFile > MAX_FILE_TOKENS) throw new Unreadable(parser.offset, 'this file is too large: split it into several');
    if (parser.stack.length > MAX_DEPTH + 2) throw new Unreadable(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function isAfterWholeObject(stack: readonly CST.Token[]): boolean {
  const top = stack[1];
  return stack.length === 2 && top?.type === 'flow-collection' && top.end.length > 0;
}

const REMEDIES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: 'indent with spaces',
  BAD_INDENT: 'check the indentation, and that each bracket is closed',
  BLOCK_AS_IMPLICIT_KEY: 'line this up with its siblings, and quote a value that contains ": "',
  MULTILINE_IMPLICIT_KEY: 'check the indentation, and that each field name is followed by ": "',
  MISSING_CHAR: 'check the indentation, the quotes, and that each field name is followed by ": "',
  BAD_SCALAR_START: 'put the value in quotes',
  BAD_ALIAS: 'put a value that starts with * or & in quotes',
  BAD_DQ_ESCAPE: 'double the backslash, or use single quotes',
};

function syntaxError(text: string, offset: number, code: string, message: string): Unreadable {
  const lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  const nearby = text
    .slice(lineStart, lineStart + 500)
    .split('\n', 2)
    .join('\n');
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) return new Unreadable(conflict, 'has a merge conflict: resolve it');
  if (/^ *\u00a0/m.test(nearby)) return new Unreadable(offset, NO_BREAK_SPACE);
  const remedy = nearby.includes('{{') ? TEMPLATE_REMEDY : (REMEDIES[code] ?? 'check this line and the one before it');
  return new Unreadable(offset, `invalid YAML (${message.slice(0, 120)}): ${remedy}`);
}

export const NO_BREAK_SPACE = 'is indented with no-break spaces, as text copied from a page can be: use plain spaces';
export const TEMPLATE_REMEDY = 'if this is a template, render it first, as with helm template';

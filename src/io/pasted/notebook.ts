const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"\s?:?|[\n\]}]/g;

/**
 * What a notebook's cells printed and raised, each text on the line where the file has it. A carriage return parts the
 * lines that share one. `JSON.parse` would lose those places.
 */
export function outputsOf(notebook: string): string {
  const parts: string[] = [];
  let key = '';
  for (const [token] of notebook.matchAll(TOKEN)) {
    if (token === '\n') parts.push(token);
    else if (!token.startsWith('"')) key = '';
    else if (token.endsWith(':')) key = token;
    else if (/^"(?:text|traceback)"/.test(key)) {
      const text: string = JSON.parse(token);
      parts.push(`${text.replace(/\n$/, '').replace(/\r?\n/g, '\r')}\r`);
    }
    if (token.length > 1 && token.endsWith('\n')) parts.push('\n');
  }
  return parts.join('');
}

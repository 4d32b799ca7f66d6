/** The parts of a command's help that follow its options. They are the reference: the manual does not repeat them. */
import { Help } from "commander";

const WIDTH = 80;

export function paragraphs(...texts: string[]): () => string {
  return () => texts.map((text) => `\n${new Help().boxWrap(text, WIDTH)}`).join("\n");
}

/** Laid out like the list of options. */
export function table(title: string, rows: Record<string, string>): () => string {
  return () => {
    const help = new Help();
    const width = Math.max(...Object.keys(rows).map(({ length }) => length));
    const lines = Object.entries(rows).map(([term, text]) => help.formatItem(term, width, text, help));
    return ["", title, ...lines].join("\n");
  };
}

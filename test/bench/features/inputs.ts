/** Inputs of any size, made from a seed. The product was not written against them. */
import { range, SECRET, seeded } from "../../support/samples.ts";

const SYLLABLES = "ba ce di fo gu ha ke li mo nu pa re si to vu".split(" ");

function wordsFrom(seed: string) {
  const random = seeded(seed);
  const pick = (count: number) => Math.floor(random() * count);
  return range(500).map(() => range(2 + pick(3)).reduce((word) => word + SYLLABLES[pick(SYLLABLES.length)], ""));
}

const WORDS = wordsFrom("features");

/** The same word for the same number. Steps of a large prime keep a long list from repeating itself soon. */
export const word = (index: number) => WORDS[((index * 7919) % 100_003) % WORDS.length];

const part = (name: string, value: unknown) =>
  `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;

/** An order in each format: its type, its start, one of its lines, its end, and the path of the lines' `sku`. */
export const FORMATS = {
  JSON: {
    type: "application/json",
    start: '{"id":"ord_1","lines":[',
    line: (line) => `${JSON.stringify(line)},`,
    end: "{}]}",
    path: "lines.*.sku",
  },
  "JSON lines": { type: "application/x-ndjson", line: (line) => `${JSON.stringify(line)}\n`, path: "*.sku" },
  form: {
    type: "application/x-www-form-urlencoded",
    line: ({ sku, cents }, index) => `lines%5B${index}%5D%5Bsku%5D=${sku}&lines%5B${index}%5D%5Bcents%5D=${cents}&`,
    path: "lines.*.sku",
  },
  multipart: {
    type: "multipart/form-data; boundary=b",
    line: ({ sku, cents }) => part("sku", sku) + part("cents", cents),
    end: "--b--",
    path: "sku.*",
  },
  XML: {
    type: "text/xml",
    start: "<order>",
    line: ({ sku, cents }) => `<line><sku>${sku}</sku><cents>${cents}</cents></line>`,
    end: "</order>",
    path: "order.line.*.sku",
  },
};

export const orderLine = (index: number) => ({ sku: `${word(index)}-${index}`, cents: (index * 7919) % 100_003 });

/** A webhook of just under `bytes`. Only its last line has the `sku` "last". */
export function order(bytes: number, { type, start = "", line, end = "" } = FORMATS.JSON) {
  let [body, count] = [start, 0];
  while (body.length < bytes - 400) body += line(orderLine(count), count++);
  return { body: body + line({ sku: "last", cents: 1 }, count) + end, headers: { "content-type": type } };
}

export const TRANSFORM = `function transform(request) {
  return { body: { order: request.body.id, cents: request.body.lines.reduce((sum, line) => sum + (line.cents ?? 0), 0) } };
}`;

/** A configuration document: a quarter of the records are sources, a quarter destinations, and the rest connections. */
export function documentOf(records: number, receiverUrl: string) {
  const ends = Math.ceil(records / 4);
  const key = (index: number) => `${word(index)}-${index}`;
  const section = (count: number, entry: (index: number) => object) =>
    Object.fromEntries(range(count).map((index) => [key(index), entry(index)]));
  return {
    sources: section(ends, (index) => ({ name: word(index), provider: "github", verification_secret: SECRET })),
    destinations: section(ends, (index) => ({ name: word(index), url: `${receiverUrl}/${word(index)}` })),
    connections: section(records - 2 * ends, (index) => ({
      source: key(index % ends),
      destination: key((index + Math.floor(index / ends)) % ends),
      routing_rule: { body: { action: word(index) } },
      transformation: index % 10 === 0 ? TRANSFORM : null,
    })),
  };
}

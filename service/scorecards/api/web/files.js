// What the chosen files hold. The server reads the tables, each of them once.

import { post } from "./api.js";

const LARGEST_STORED = 50e6;
const readings = new WeakMap();

/** The `rows` and `columns` of the file for `part`. A refusal points at that part. */
export function contents(part, file) {
  if (!readings.has(file)) readings.set(file, read(part, file));
  return readings.get(file).catch((problem) => {
    readings.delete(file);
    problem.errors = [{ field: part }, ...(problem.errors ?? [])];
    throw problem;
  });
}

async function read(part, file) {
  const saved = part === "reference" && (await asSaved(file));
  return saved || (await post({ route: "/v1/columns", files: [["table", file]] })).json();
}

/** A reference may be a saved profile or summary instead of a table. */
async function asSaved(file) {
  try {
    const packed = (await file.slice(0, 1).text()) === "\x1f";
    const bytes = packed ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file;
    const [json] = file.size < LARGEST_STORED ? [await new Response(bytes).json()].flat() : [];
    const { format, terms, columns, labels, windows } = json.profile ?? json.summary ?? json;
    if (!Number.isInteger(format)) return null;
    // Of a summary's columns only the truth's is of use: the new rows may lack it.
    const truth = {
      name: terms && (columns?.actual ?? "actual"),
      values: labels?.length ? labels : undefined,
    };
    const listed = terms ? [truth] : columns.map(({ column, kind }) => ({ name: column, kind }));
    return {
      saved: true,
      windowed: windows?.length > 0,
      columns: listed.filter(({ name }) => name),
    };
  } catch {
    return null; // It is not JSON, or not ours: the server says what it is.
  }
}

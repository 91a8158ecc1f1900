// The fields → what is sent. The page's own options are folded into those of the API.

import { Problem } from "./api.js";

const inUse = (fields) => [...fields.values()].filter(({ used }) => used);
const areLevels = ({ of }) => of.endsWith("quantiles");

/** The `options`, and `files` as a list of [part, file]. */
export function toRequest(fields) {
  const [options, files] = [{}, []];
  for (const field of inUse(fields)) {
    const { name, used, of, columns } = field;
    if (field.file) files.push(...used.map((file) => [name, file]));
    else if (!field.with) options[name] = typed(field);
    else if (field.with === "include") (options.include ??= []).push(name);
    else if (name === "crossed") options.by = [...options.by, options.by.join("*")];
    else if (of && areLevels(field))
      options[of] = used.map((level, at) => `${level}=${columns[at]}`);
    // One list of labels serves both models, so the second takes the order of the first.
    else if (of)
      options[of] = (options.labels ??= used).map((label) => columns[used.indexOf(label)]);
  }
  return { options, files };
}

function typed({ used, schema, many }) {
  if (many) return schema.type !== "array" && used.length === 1 ? used[0] : used;
  const types = [schema, ...(schema.anyOf ?? [])].flatMap(({ type }) => type);
  const numeric = types.includes("number") || types.includes("integer");
  // Text that a number would change, such as the label 007, is left for the service to read.
  return numeric && Number.isFinite(+used) && String(+used) === used ? +used : used;
}

/** What keeps the form from being sent, if anything. */
export function obstacle({ fields, needed }) {
  const at = (field, detail) => new Problem({ detail, errors: [{ field }] });
  if (needed) {
    return at(needed.names[0], `{${needed.names.join("} or {")}} is needed. ${needed.why ?? ""}`);
  }
  const words = inUse(fields).filter(({ of }) => of);
  for (const field of words) {
    const [own, first] = [field, words[0]].map(({ used }) => new Set(used.filter(Boolean)));
    if (own.size < field.used.length) return at(field.name, "Each column needs one of its own.");
    if (new Set([...own, ...first]).size > Math.min(own.size, first.size)) {
      return at(field.name, `These must be the same as under {${words[0].name}}.`);
    }
  }
  for (const { name, used, shape, fewest } of inUse(fields)) {
    const odd = shape && used.find((each) => !shape.pattern.test(each));
    if (odd) return at(name, `'${odd}' is not ${shape.is}.`);
    if (used.length < fewest) return at(name, `Give ${fewest} or more.`);
  }
  return null;
}

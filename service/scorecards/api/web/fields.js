// A job and what was entered → its fields: what each offers, and what each would send.

import { Facts } from "./facts.js";
import { JOBS } from "./jobs.js";
import { NOTES } from "./notes.js";
import { OPTIONS } from "./options.js";
import { IDLE, NEEDED } from "./rules.js";

/** The job's options in the API, and the page's own, each with its label and hint. */
export function optionsOf(job, { options }) {
  const inApi = (name) => options.some((each) => each.name === name);
  const own = Object.keys(OPTIONS).filter((name) => inApi(OPTIONS[name].with));
  const all = [
    ...options.filter(({ name }) => name !== "include"),
    ...own.map((name) => ({ name })),
  ];
  return all.map(({ name, description = "", schema = {}, file }) => ({
    name,
    schema,
    file,
    label: name[0].toUpperCase() + name.slice(1).replaceAll("_", " "),
    hint: description.replaceAll("`", ""),
    many: schema.type === "array",
    choices: schema.enum,
    blank: "Default",
    ...OPTIONS[name],
    ...JOBS[job].options?.[name],
  }));
}

/**
 * Each option with the choices `offered`, the value that is `used`, the rule by which it is `idle`, and
 * a `note`; and what is still `needed` before the job can run.
 */
export function resolve({ job, options, values, contents, catalogue }) {
  const used = {};
  const form = new Facts(job, used, contents, catalogue);
  const fields = new Map(options.map((each) => [each.name, { ...each, value: values[each.name] }]));
  const use = (name, value) =>
    value?.length || value === true ? (used[name] = value) : delete used[name];
  const narrow = () => fields.forEach((field) => use(field.name, amongChoices(field, form)));

  fields.forEach((field) => use(field.name, field.value));
  narrow();
  for (const rule of IDLE) {
    const affected = rule.names
      .map((name) => fields.get(name))
      .filter((each) => each && !each.idle);
    if (affected.length && rule.when(form)) {
      for (const field of affected) {
        Object.assign(field, { idle: rule, setAside: form.has(field.name) });
        delete used[field.name];
      }
    }
  }
  narrow();
  for (const field of fields.values()) {
    field.used = used[field.name];
    field.hidden = isHidden(field);
    field.note = noteOn(field, form);
  }
  return { fields, needed: firstNeed(fields, form) };
}

/** What was typed loses its outer spaces, and in a list its blank lines. */
function tidied(value, { many, verbatim }) {
  if (typeof value !== "string" || verbatim) return value;
  return many ? (value.match(/\S(.*\S)?/g) ?? []) : value.trim();
}

/** Lists the field's choices as [value, label], and gives as much of its value as they allow. */
function amongChoices(field, form) {
  if (field.of) return wordsFor(field, form);
  const given = typeof field.choices === "function" ? field.choices(form, field) : field.choices;
  const value = form.used[field.name];
  field.offered = Array.isArray(given)
    ? given.map((each) => [each, each])
    : given && Object.entries(given);
  if (!field.offered) return tidied(value, field);
  const allowed = new Set(field.offered.map(([each]) => each));
  const chosen = [value ?? []].flat();
  field.lost = [...(field.lost ?? []), ...chosen.filter((each) => !allowed.has(each))];
  return field.many
    ? [...allowed].filter((each) => chosen.includes(each))
    : allowed.has(value) && value;
}

function wordsFor(field, form) {
  field.columns = field.fewest <= form.columnsIn(field.of).length ? form.columnsIn(field.of) : [];
  const read = field.read(field.columns, form);
  return field.columns.map((column, at) => field.value?.get(column)?.trim() ?? read[at]);
}

function isHidden({ of, used, idle, setAside }) {
  if (of) return !used;
  return Boolean(idle) && !idle.shown && !(setAside && idle.why);
}

function noteOn(field, form) {
  if (field.idle) return `${field.setAside ? "Not used. " : ""}${field.idle.why ?? ""}`;
  return NOTES[field.name]?.(form, field.name) || "";
}

function firstNeed(fields, form) {
  const offered = (name) => fields.has(name) && !fields.get(name).idle;
  return NEEDED.map((need) => ({ ...need, names: need.names.filter(offered) })).find(
    ({ names, when }) => names.length && !form.has(...names) && when(form),
  );
}

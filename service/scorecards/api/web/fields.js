// An option's description → its control in the form, and the form → options.

import { element } from "./dom.js";
import { HINTS, MANY_COLUMNS, MODELS, ONE_COLUMN } from "./jobs.js";

/** A labelled control for `option`, showing `values[option.name]`. */
export function field(option, columns, values) {
  const { name, description = "" } = option;
  const title = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const control = controlFor(option, columns, values);
  control.id = `option-${name}`;
  control.setAttribute("aria-describedby", `hint-${name}`);
  // A comparison takes several of what a scorecard takes one of, and describes them itself.
  const ofModels = option.schema.type === "array" && MODELS.includes(name);
  const help = (ofModels ? null : HINTS[name]) ?? description.replaceAll("`", "");
  const hint = element("p", { className: "hint", id: `hint-${name}` }, help);
  const properties = { className: "field" };
  if (!control.matches(".choices")) {
    return element(
      "div",
      properties,
      element("label", { htmlFor: control.id }, title),
      control,
      hint,
    );
  }
  const further = name === "by" ? [crossing()] : [];
  return element("fieldset", properties, element("legend", {}, title), control, ...further, hint);
}

function crossing() {
  const placeholder = "or cross two: sex*age";
  return element("input", { type: "text", name: "by", placeholder, ariaLabel: "Crossed columns" });
}

function controlFor({ name, schema, file }, columns, values) {
  const names = columns.map((column) => column.name);
  const many = schema.type === "array";
  const chosen = [values[name] ?? []].flat().map(String);
  const required = name !== "actual_table";
  if (file) return element("input", { type: "file", name, multiple: many, required });
  if (name in ONE_COLUMN && !many) return select(name, names, chosen, "None");
  if (name in ONE_COLUMN || MANY_COLUMNS.includes(name)) return checkboxes(name, names, chosen);
  if (schema.items?.enum) return checkboxes(name, schema.items.enum, chosen);
  if (schema.enum) return select(name, schema.enum, chosen, "Default");
  if (schema.type === "boolean") return select(name, ["true", "false"], chosen, "Default");
  if (name === "positive_label") {
    const truth = columns.find((column) => column.name === (values.actual ?? values.target));
    if (truth?.values) return select(name, truth.values.map(String), chosen, "Default");
  }
  const typed = { name, value: chosen.join("\n"), spellcheck: false, autocapitalize: "off" };
  return element(many ? "textarea" : "input", {
    ...typed,
    ...(many ? { rows: 2 } : { type: "text" }),
  });
}

function select(name, choices, chosen, blank) {
  const options = choices.map((each) => new Option(each, each, false, chosen.includes(each)));
  return element("select", { name }, new Option(blank, ""), ...options);
}

function checkboxes(name, choices, chosen) {
  const boxes = choices.map((value) => {
    const box = element("input", {
      type: "checkbox",
      name,
      value,
      checked: chosen.includes(value),
    });
    return element("label", {}, box, value);
  });
  return element("div", { className: "choices" }, ...boxes);
}

/** What the form says: the `options` that were given, and `files` as a list of [part, file]. */
export function read(form, described) {
  const entries = new FormData(form);
  const request = { options: {}, files: [] };
  for (const { name, schema, file } of described) {
    let given = entries.getAll(name);
    if (form.elements[name]?.type === "textarea") given = given[0].split(/\s*\n\s*/);
    given = given.filter((value) => (file ? value.name : value));
    if (file) request.files.push(...given.map((each) => [name, each]));
    else if (given.length) request.options[name] = typed(given, schema);
  }
  return request;
}

function typed(given, schema) {
  if (schema.type === "array") return given;
  if (schema.type === "boolean") return given[0] === "true";
  const types = [schema, ...(schema.anyOf ?? [])].flatMap(({ type }) => type);
  const numeric = types.includes("number") || types.includes("integer");
  const [text] = given;
  // Text that a number would change, such as the label 007, is left for the service to read.
  return numeric && Number.isFinite(+text) && String(+text) === text ? +text : text;
}

/** The columns whose names give their role away. */
export function guesses(columns) {
  const found = Object.entries(ONE_COLUMN).map(([option, usual]) => {
    const named = (name) => columns.find((column) => column.name.trim().toLowerCase() === name);
    return [option, usual.map(named).find(Boolean)?.name];
  });
  return Object.fromEntries(found);
}

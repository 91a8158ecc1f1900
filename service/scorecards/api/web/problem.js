// A refusal, shown at the field that it is about.

import { byId, element } from "./dom.js";
import { reveal } from "./form.js";
import { sentence } from "./wording.js";

const box = byId("problem");

/** `focus` is false if nobody asked for the run, and may be busy elsewhere in the form. */
export function showProblem({ message, errors = [] }, fields, { focus }) {
  // A part of an option is named after a dot, as in `probabilities.cat`.
  const named = errors.map(({ field }) => field?.split(".")[0]);
  const name = named.find((each) => byId(`field-${each}`)?.hidden === false);
  const place = byId(`field-${name ?? "table"}`);
  const title = name ? (place.dataset.label ?? fields.get(name).label) : "That did not work";
  const rows = errors.filter(({ row, line }) => row || line).map(whereAndWhat);
  place.append(box);
  box.hidden = false;
  box.replaceChildren(
    element("strong", {}, title),
    element("p", {}, ...sentence(message, fields, reveal, name)),
    ...(rows.length > 1 ? [element("ul", {}, ...rows.slice(0, 5))] : []),
  );
  if (name) place.querySelector("[id^=option-], input").ariaInvalid = true;
  reveal(name ?? "table", { focus: focus && Boolean(name) });
  box.scrollIntoView({ block: "nearest" });
}

function whereAndWhat({ row, line, value }) {
  const where = line ? `Line ${line}` : `Row ${row}`;
  return element("li", {}, value ? `${where}: ${value}` : where);
}

export function clearProblem() {
  box.hidden = true;
  byId("field-table").append(box);
  for (const control of document.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

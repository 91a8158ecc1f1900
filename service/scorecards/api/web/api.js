// The public API, as the page uses it.

/** A refusal, by the service or by the page, or a failure to reach the service. */
export class Problem extends Error {
  constructor({ detail, status, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

export const session = { key: "" };

/** Relative to the page, so that it also works under a proxy's prefix. */
export const address = (route) => new URL(`.${route}`, document.baseURI).href;

export async function ask(route, init = {}) {
  const headers = session.key ? { Authorization: `Bearer ${session.key}` } : {};
  const response = await fetch(address(route), { headers, ...init }).catch((error) => {
    if (error.name === "AbortError") throw error;
    const detail =
      "The request did not get through. Check that the server is up, and choose the file again " +
      "if it has changed.";
    throw new Problem({ detail });
  });
  if (response.ok) return response;
  const fromService = response.headers.get("content-type")?.includes("problem+json");
  const detail = `The server answered ${response.status} ${response.statusText}.`;
  throw new Problem(fromService ? await response.json() : { detail, status: response.status });
}

/** Send `files`, a list of [part, file], and `options` to a job's route. */
export function post({ route, files, options = {} }, signal) {
  const body = new FormData();
  // Without the type that the browser guessed from its name, a file's own bytes say what it is.
  for (const [part, file] of files) body.append(part, file.slice(), part);
  body.append("options", JSON.stringify(options));
  return ask(route, { method: "POST", body, signal });
}

/** By job: its route, its formats, whether it reads a table, and its other options. */
export async function operations() {
  const { paths } = await (await ask("/openapi.json")).json();
  const posts = Object.entries(paths).filter(([, path]) => path.post);
  return Object.fromEntries(
    posts.map(([route, { post }]) => [post.operationId, operation(route, post)]),
  );
}

function operation(route, { parameters, requestBody }) {
  const { table, ...files } = requestBody.content["multipart/form-data"].schema.properties;
  const parts = Object.entries(files).map(([name, schema]) => ({ name, schema, file: true }));
  return {
    route,
    readsTable: Boolean(table),
    formats: parameters.find(({ name }) => name === "format").schema.enum,
    options: [...parts, ...parameters.filter(({ name }) => name !== "format")],
  };
}

export const catalogue = async () => (await (await ask("/v1/catalogue")).json()).metrics;

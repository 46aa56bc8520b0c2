// Requests to the server, and what this browser stores for the person who is signed in.

import { pick, t } from "./language.js";

const TIMEOUT_MS = 30_000;

const GENERAL = { 400: "error_address", 401: "signed_out", 403: "error_role", 404: "error_absent" };

/** The server's reason in the person's language. One that has no Bangla gets a general one. */
export const reasonOf = ({ status, detail, detail_bn: bangla }) =>
  pick([typeof detail === "string" ? detail : null, bangla]) ?? t(GENERAL[status] ?? "error_other");

export class Refusal extends Error {
  constructor(status, reply) {
    super(reasonOf({ ...reply, status }));
    Object.assign(this, { status, reply });
  }
}

/** What to tell the person about any error of `api`. */
export const explain = (error) => (error instanceof Refusal ? error.message : t("offline"));

/** The reply's JSON. Throws a Refusal if the server gave a reason, and other errors if not. */
export async function api(path, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Bnqa": "1", "X-Bnqa-Author": me.author },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, {
    ...post,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.ok) return response.json();
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  if (response.status >= 500) throw new Error(response.statusText);
  // A proxy's error page is not JSON, so it throws here and counts as a lost connection.
  throw new Refusal(response.status, await response.json());
}

export const me = {};

const full = (name) => `bnqa:${me.author}:${name}`;

export const stored = {
  get: (name) => JSON.parse(localStorage.getItem(full(name))),
  set: (name, value) => localStorage.setItem(full(name), JSON.stringify(value)),
  remove: (name) => localStorage.removeItem(full(name)),
  names: (prefix) =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(full(prefix)))
      .map((key) => key.slice(full("").length))
      .sort(),
};

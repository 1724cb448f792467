// Requests to Studio, with the token.

import { acceptToken, refuseToken, token } from "./token.js";

export class ApiError extends Error {
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.faults = problem.faults ?? [];
  }
}

async function request(method, path, body) {
  const used = token();
  if (!used) {
    refuseToken(used); // The browser's storage was cleared while the page was open.
    throw new ApiError(401, { detail: "This tab is signed out." });
  }
  const headers = { Authorization: `Bearer ${used}` };
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`/api${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, { detail: "Studio does not answer. Is it still running in your terminal?" });
  });
  if (response.status === 401) refuseToken(used);
  if (response.ok) {
    acceptToken(used);
    return response.json();
  }
  throw new ApiError(response.status, await response.json().catch(() => ({ detail: response.statusText })));
}

export const get = (path) => request("GET", path);
export const post = (path, body) => request("POST", path, body);

/** Calls `step` after every pause until it returns false or `signal` ends it. Rests while the tab is hidden. */
export async function poll(signal, milliseconds, step) {
  const banner = document.getElementById("offline");
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (signal.aborted) return;
    if (document.hidden) continue;
    try {
      const more = await step();
      banner.hidden = true;
      if (more === false) return;
    } catch (error) {
      banner.textContent = `${error.message} What you see may be out of date.`;
      banner.hidden = signal.aborted;
    }
  }
}

// Command forms: what would come of one as it is filled in, and what did once it is sent.

import { call, explain, parse, Refused, remark } from "./net.js";
import { give } from "./seat.js";

const { base = "", seat } = document.body.dataset;

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [button]
 */
async function filled(form, button) {
  const chosen = /** @type {HTMLInputElement | null} */ (form.querySelector("[type=file]"))?.files?.[0];
  const fields = [...new FormData(form, button)];
  return {
    verb: form.dataset.verb,
    system: form.dataset.system,
    fields,
    file: chosen && [chosen.name, await read(chosen)],
  };
}

/** @param {File} file */
async function read(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as "CSV UTF-8".`);
  }
}

/** Shows the odds of each form in sight, or why the rules would refuse it. */
export async function preview() {
  for (const place of document.querySelectorAll(".preview")) {
    const form = place.closest("form");
    if (!form || form.closest("details:not([open]), [inert]")) continue;
    place.ariaBusy = "true";
    try {
      const html = form.matches(":valid") ? await (await call(`${base}/preview`, await filled(form))).text() : "";
      place.replaceChildren(...parse(html).childNodes);
    } catch (error) {
      // A form that is not filled in yet, or has just been sent, is no mistake.
      const early = error instanceof Refused && error.reason === "MISUSE" && !form.dataset.touched;
      place.replaceChildren(...(early || form.dataset.sent ? [] : [explain(error)]));
    }
    place.ariaBusy = null;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
export async function send(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  // A sheet's forms change with the sheet, so it keeps their outcomes apart.
  const result = document.getElementById("outcome") ?? form.querySelector(".result");
  const notices = document.getElementById("notices");
  try {
    await give(base, Number(seat), await filled(form, button), ({ html, checked, warning }) => {
      const entry = parse(html).childNodes;
      if (warning) notices?.append(remark(warning, "fault"), ...entry);
      else result?.replaceChildren(...entry, checked ? remark(checked, "checked") : "");
      if (warning) notices?.scrollIntoView();
    });
    if (!form.closest("details")) form.dataset.sent = "yes";
    for (const prose of form.querySelectorAll("textarea:not([readonly])")) Object.assign(prose, { value: "" });
  } catch (error) {
    form.querySelector(".preview .fault")?.remove();
    result?.replaceChildren(explain(error));
  } finally {
    form.ariaBusy = null;
    result?.scrollIntoView({ block: "nearest" });
  }
}

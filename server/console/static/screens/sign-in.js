import { Problem, token } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { form } from "../parts/dialog.js";
import { brand } from "../parts/shell.js";
import { field, input, notice } from "../parts/widgets.js";

const UNKNOWN = "The server doesn't know this token. Check that all of it was pasted.";

/**
 * @param {() => Promise<void>} enter tries the stored token
 * @param {string} [reason] why the operator is back here
 */
export function signIn(enter, reason) {
  document.title = "Sign in · saveslot";
  const box = input({ type: "password", required: true, autocomplete: "current-password" });
  const submit = async () => {
    const typed = box.value.trim();
    // fetch() throws if a header holds anything but ASCII.
    if (!/^[ -~]+$/.test(typed)) throw new Error(UNKNOWN);
    token.set(typed);
    await enter().catch((error) => {
      token.forget();
      throw error instanceof Problem && error.status === 401 ? new Error(UNKNOWN) : error;
    });
  };
  return h("main", "sign-in", brand(),
    h("div", "card", h("h1", {}, "Sign in"), reason && notice("warn", reason),
      form(field("Admin token or server key", box, "The server printed an admin token at its first start. This tab keeps it until it closes."),
        [h("button", "primary", "Sign in")], submit)));
}

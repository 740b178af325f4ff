// The forms post by themselves, so that no script handles a token.

import { params } from "./address.js";
import { $ } from "./dom.js";

const failures = new Map(
  Object.entries({
    token: "That is not a token that may read links here.",
    invitation:
      "That link has been used, or is over 10 minutes old. Use the token, or restart the server for a new link.",
    provider: "Signing in through your provider did not work. Try again; the server's log says why.",
    unverified: "Your provider did not give a verified email address.",
    person: "Your email address has no access here. Ask whoever runs this server to add it.",
  }),
);
const ended = "Your session has ended. Sign in again, and you will find what you typed as you left it.";

export function showSignIn({ oidc }, wasSignedIn) {
  const written = params();
  const invitation = written.get("invitation");
  written.delete("invitation");
  document.title = "Sign in · Turnout";
  $("sign-in").dataset.ended = wasSignedIn;
  $("sign-in-problem").textContent = failures.get(written.get("failed")) ?? (wasSignedIn ? ended : "");
  $("invited").hidden = !invitation;
  $("invited").elements.invitation.value = invitation ?? "";
  $("by-token").hidden = Boolean(invitation);
  $("by-token").elements.view.value = written;
  $("oidc").hidden = !oidc || Boolean(invitation);
  $("oidc").href = "oidc?" + new URLSearchParams({ view: written });
}

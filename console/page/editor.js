// The editor: the form or its YAML, and the way from a draft to a saved link.

import { go, nameOf, redraw } from "./address.js";
import { ask, call, callOn, tell } from "./api.js";
import { syncCampaign } from "./campaign.js";
import { $, alert, button, card, copyButton, el, fill, row, toast, whileBusy } from "./dom.js";
import { Draft } from "./draft.js";
import { keep, kept } from "./kept.js";
import { clearProblems, placeProblems, plainly } from "./problems.js";
import { review } from "./review.js";
import { drawSections } from "./sections.js";
import { startTrying, tryAgain, variables } from "./try.js";

const typingMilliseconds = 200;

// showEditor takes null for a new link.
export async function showEditor(stored, mayChange) {
  const draft = new Draft(stored);
  const form = { draft, stored, mayChange, open: {}, variables: await variables() };
  form.redraw = (focus) => {
    draw(form);
    $(focus)?.focus();
  };
  if (!stored && kept("first-url")) draft.set(["to"], kept("first-url"));
  keep("first-url", undefined);
  let pause;
  draft.onChange = () => {
    drawProgress(form);
    clearTimeout(pause);
    pause = setTimeout(tryAgain, typingMilliseconds);
  };
  draw(form);
  $("editor").onsubmit = whileBusy(() => attempt(form, () => save(form)));
  const onKeep = (test) => {
    draft.set(["tests"], [...(draft.spec.tests ?? []), test]);
    form.open.tests = true;
    draw(form);
    toast("It is among the link's tests now. Save the link to keep it.");
  };
  const isBlank = () => !Object.keys(draft.spec).length;
  await startTrying({
    draft,
    isBlank,
    onKeep: mayChange ? (test) => attempt(form, () => readYAML(form).then(() => onKeep(test))) : undefined,
  });
}

function draw(form) {
  const { draft, stored, mayChange } = form;
  const discard = () => {
    draft.forget();
    redraw();
  };
  const switchView = whileBusy(() =>
    attempt(form, async () => {
      if (draft.yaml === undefined) {
        draft.yaml = (await tell("to-yaml", draft)).text;
        form.firstYAML = { text: draft.yaml, spec: draft.spec };
      } else {
        await readYAML(form);
      }
      draft.changed();
      draw(form);
    }),
  );
  fill(
    $("editor"),
    draft.yaml === undefined ? el("fieldset", { disabled: !mayChange }, ...drawSections(form)) : drawYAML(form),
    mayChange
      ? el(
          "div",
          { id: "save-bar", className: "card stack" },
          Object.assign(alert(), { id: "form-problem" }),
          row(
            el("button", { id: "review", className: "primary" }, draft.isNew ? "Review and create" : "Review and save"),
            button({ id: "discard", onclick: discard }, "Discard"),
            el("small", { id: "unsaved", className: "grow" }),
            button({ id: "switch-view", onclick: switchView }, draft.yaml === undefined ? "YAML" : "Form"),
          ),
        )
      : card(
          el("h2", {}, "As YAML", copyButton("Copy", stored.yaml)),
          el("pre", { className: "scroll", tabIndex: 0 }, stored.yaml),
        ),
  );
  drawProgress(form);
}

function drawProgress({ draft, mayChange }) {
  syncCampaign(draft);
  if (!mayChange || !$("unsaved")) return;
  $("unsaved").textContent = draft.isChanged ? "Not saved yet" : "";
  $("discard").hidden = !draft.isChanged;
}

function drawYAML({ draft }) {
  const area = el("textarea", { id: "yaml", value: draft.yaml, spellcheck: false });
  let pause;
  area.oninput = () => {
    draft.yaml = area.value;
    draft.changed();
    // The visitor beside it is tried on the last text that could be read.
    clearTimeout(pause);
    pause = setTimeout(async () => {
      const typed = draft.yaml;
      const read = await tell("from-yaml", { text: typed }).catch(() => null);
      if (!read || draft.yaml !== typed) return;
      draft.spec = read.spec;
      draft.changed();
    }, typingMilliseconds);
  };
  return card(el("label", {}, "The link, as a link file has it", area));
}

// readYAML goes back to the form, if the YAML is shown and can be read.
async function readYAML(form) {
  const { draft } = form;
  if (draft.yaml === undefined) return;
  // A draft that is not complete yet could not be read back.
  const isUntouched = draft.yaml === form.firstYAML?.text;
  const read = isUntouched
    ? { ...draft.toJSON(), spec: form.firstYAML.spec }
    : await tell("from-yaml", { text: draft.yaml });
  if (!draft.isNew && nameOf(read) !== nameOf(draft)) {
    throw new Error("a link keeps its domain and short name; give it another name under aliases");
  }
  Object.assign(draft, read, { yaml: undefined });
  draft.changed();
  draw(form);
}

// attempt shows a job's failure at the fields that it names, or else beside the buttons.
async function attempt(form, job) {
  clearProblems($("editor"));
  $("form-problem").textContent = "";
  try {
    await job();
  } catch (error) {
    showFailure(error);
  }
}

function showFailure({ message, problems = [] }) {
  if (!$("form-problem")) return;
  const unplaced = placeProblems($("editor"), problems).map((p) =>
    plainly([p.field, p.message].filter(Boolean).join(": ")),
  );
  $("form-problem").textContent = problems.length
    ? unplaced.join("\n") || "Nothing was saved. See what is marked in red."
    : plainly(message);
}

function write({ draft }, query) {
  const { domain, slug, spec } = draft.toJSON();
  if (!draft.isNew)
    return callOn(draft, "PUT", "", query, { body: spec, headers: { "If-Match": `"${draft.digest}"` } });
  return call("POST", "links", query, { body: { ...spec, domain, slug }, headers: { "Idempotency-Key": draft.key } });
}

// unfinished returns the problems that the server cannot see, since what was typed has not reached the draft.
function unfinished(draft) {
  const halfTyped = [...$("editor").querySelectorAll("input:invalid")].map((input) => ({
    field: input.closest("[data-field]").dataset.field,
    message: "fill in all of this, or none",
  }));
  const isBlank = draft.isNew && !["to", "split", "rules", "body"].some((key) => key in draft.spec);
  return [
    isBlank && { field: "to", message: "paste the address that the link should lead to" },
    draft.awaitsPassword && { field: "password_hash", message: "type the password again, or remove it" },
    ...halfTyped,
  ].filter(Boolean);
}

async function save(form, remark) {
  const { draft } = form;
  document.activeElement.onchange?.({ target: document.activeElement }); // Enter comes before a field is left
  if (draft.awaitsPassword) await form.hashPassword?.();
  await readYAML(form);
  const problems = unfinished(draft);
  if (problems.length) throw Object.assign(new Error(), { problems });
  if (!draft.isNew && !draft.isChanged) throw new Error("nothing has changed yet");
  const tried = await write(form, { dry_run: true, clicks: true }).catch((error) => overtaken(form, error));
  if (!tried) return;
  review({
    title: draft.isNew ? "Create this link?" : "Save this change?",
    confirm: draft.isNew ? "Create" : "Save",
    tried,
    remark,
    tests: draft.spec.tests?.length,
    isNew: draft.isNew,
    note: draft.name,
    async carryOut(message) {
      const saved = await write(form, { message }).catch((error) => overtaken(form, error));
      if (!saved) return undefined;
      draft.forget();
      if (draft.isNew) localStorage.setItem("domain", saved.domain ?? "");
      go({ view: "edit", link: nameOf(saved) }, { replace: true });
      return { text: draft.isNew ? "Created." : "Saved.", revision: saved.revision };
    },
  });
}

// overtaken handles somebody else's change since the draft began: it goes under this one, which is reviewed again.
async function overtaken(form, error) {
  if (error.status !== 412) throw error;
  const { draft } = form;
  const theirs = await ask("link", { link: form.stored.name }).catch((failure) => {
    if (failure.status !== 404) throw failure;
    throw new Error(
      "somebody has deleted this link meanwhile. Undo that in its History, and your changes will be here",
    );
  });
  const clashes = draft.rebase(theirs);
  draw(form);
  if (!draft.isChanged) {
    toast("This change is saved already.");
    return redraw();
  }
  const both = clashes.map((key) => (key === "to" ? "destination" : key)).join(", ");
  const result = both
    ? `Yours replaces their ${both}; to keep theirs, cancel and discard.`
    : "Saving keeps both changes.";
  return save(form, "Somebody else has changed this link meanwhile. " + result);
}

// The editor's form, a section at a time.

import { tell, user } from "./api.js";
import { drawCampaign, hasCampaign } from "./campaign.js";
import { $, card, count, el, menu, row, sentence } from "./dom.js";
import { action, choice, idOf, labelled, number, pair, part, text, tick, url, values } from "./fields.js";
import { drawDestination, drawRules } from "./rules.js";
import { domainChoices } from "./short.js";

const shown = [
  "to",
  "split",
  "title",
  "tags",
  "rules",
  "starts",
  "expires",
  "timezone",
  "pending_to",
  "expired_to",
  "password_hash",
  "max_visits",
  "card",
  "app",
  "open",
  "aliases",
  "status",
  "disabled",
  "tests",
  "pattern",
];

export function drawSections(form) {
  const { spec } = form.draft;
  const has = (...keys) => keys.some((key) => key in spec);
  const section = (name, title, inUse, children) => {
    const details = el(
      "details",
      { id: "section-" + name, className: "card", open: form.open[name] ?? Boolean(inUse) },
      el("summary", {}, title, inUse && el("small", {}, inUse === true ? "in use" : inUse)),
      part([name], "stack", ...children),
    );
    details.ontoggle = () => (form.open[name] = details.open);
    return details;
  };
  const others = Object.keys(spec).filter((key) => !shown.includes(key));
  return [
    card(
      el("h2", { className: "unseen" }, "The link"),
      drawDestination(form, []),
      form.draft.isNew && drawName(form),
      pair(
        text(form, ["title"], "Title, for your team"),
        values(form, ["tags"], "Tags", { placeholder: "Type one, then Enter" }),
      ),
    ),
    section("rules", "Rules", has("rules") && count(spec.rules.length, "rule"), drawRules(form)),
    section("campaign", "Campaign parameters", hasCampaign(form.draft), drawCampaign(form)),
    section("time", "Start and end", has("starts", "expires"), drawTimes(form)),
    section("limits", "Password and limit", has("password_hash", "max_visits"), drawLimits(form)),
    section("card", "Preview card", has("card"), [
      el("small", {}, "Chats and social networks show this in place of the link."),
      text(form, ["card", "title"], "Heading"),
      text(form, ["card", "description"], "Description"),
      url(form, ["card", "image"], "Address of a picture"),
    ]),
    section("app", "App", has("app", "open"), [
      el("small", {}, "Phones go to your app in their store, and everyone else to the destination."),
      pair(
        text(form, ["app", "store_id"], "App Store number", { placeholder: "123456789" }),
        text(form, ["app", "package"], "Google Play package", { placeholder: "com.example.shop" }),
      ),
      text(form, ["open"], "First try to open the app at", { placeholder: "shop://sale" }),
    ]),
    section("more", "More", has("aliases", "disabled"), [
      values(form, ["aliases"], "Other short names for this link", { placeholder: "Type one, then Enter" }),
      spec.body === undefined && choice(form, ["status"], "Kind of redirect", redirects),
      tick(form, ["disabled"], "Switch the link off, so that it is not found"),
    ]),
    section("tests", "Tests", has("tests") && count(spec.tests.length, "test"), drawTests(form)),
    others.length > 0 &&
      el(
        "p",
        { className: "card soft" },
        `It also has ${others.join(", ")}. The YAML view shows that, and saving keeps it.`,
      ),
  ];
}

const redirects = [
  ["", "The usual, which is temporary"],
  [302, "302 Temporary"],
  [301, "301 Permanent: browsers remember it"],
  [303, "303 See other"],
  [307, "307 Temporary, keeps a form's data"],
  [308, "308 Permanent, keeps a form's data"],
];

function drawName({ draft }) {
  const bind = (control, key) =>
    Object.assign(control, {
      value: draft[key],
      oninput() {
        draft[key] = control.value;
        draft.changed();
      },
    });
  const domain = bind(
    user().isLimited ? menu({}, domainChoices()) : el("input", { placeholder: "any domain" }),
    "domain",
  );
  domain.setAttribute("list", "domains");
  return pair(
    labelled(["domain"], "Domain", domain),
    labelled(
      ["slug"],
      "Short name",
      bind(el("input", { placeholder: "random, if you give none", spellcheck: false }), "slug"),
    ),
    el("datalist", { id: "domains" }, ...domainChoices().map(([name]) => name && new Option("", name))),
  );
}

function drawTimes(form) {
  const { draft } = form;
  const moment = (key, label, hint) => {
    const written = draft.get([key]) ?? "";
    const [, day = "", clock = ""] = written.match(/^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?$/) ?? [];
    // Any other spelling, such as one with an offset, says something that the pickers cannot.
    if (written && !day) return text(form, [key], label);
    const date = el("input", { type: "date", value: day, required: Boolean(clock) });
    const time = el("input", { type: "time", value: clock });
    const set = () => {
      date.required = time.value !== "";
      if (!["timezone", "rules", "tests", "starts", "expires"].some((other) => other in draft.spec)) {
        $(idOf(["timezone"])).value = Intl.DateTimeFormat().resolvedOptions().timeZone;
        draft.set(["timezone"], $(idOf(["timezone"])).value);
      }
      draft.set([key], date.value && `${date.value} ${time.value}`.trim());
    };
    date.oninput = set;
    time.oninput = set;
    return pair(labelled([key], label, date), labelled([key + "_time"], "At", time, { hint }));
  };
  const zone = text(form, ["timezone"], "Time zone", {
    placeholder: "UTC",
    hint: "It holds for the times in rules too.",
  });
  zone.querySelector("input").setAttribute("list", "zones");
  return [
    moment("starts", "Starts on", "Without a time, as that day begins."),
    moment("expires", "Ends on", "Without a time, as that day ends."),
    zone,
    el("datalist", { id: "zones" }, ...Intl.supportedValuesOf("timeZone").map((name) => new Option("", name))),
    url(form, ["pending_to"], "Destination before the start", {
      hint: "Without one, the link is not found until then.",
    }),
    url(form, ["expired_to"], "Destination after the end, or the last visit", {
      hint: "Without one, visitors are told that it is gone.",
    }),
  ];
}

function drawLimits(form) {
  const { draft } = form;
  const path = ["password_hash"];
  const password = el("input", { type: "password", autocomplete: "new-password" });
  const before = draft.get(path);
  // Only the hash is kept. Until it has come, the draft says that it lacks it, and cannot be saved.
  const settle = (hash) => {
    draft.awaitsPassword = false;
    draft.set(path, hash);
    drop.hidden = !hash;
  };
  const hash = async () => {
    const typed = password.value;
    const made = await tell("password", typed);
    if (password.value === typed) settle(made);
  };
  password.oninput = () => {
    draft.awaitsPassword = true;
    form.hashPassword = password.value ? hash : undefined;
    if (password.value) draft.changed();
    else settle(before);
  };
  password.onchange = () => form.hashPassword?.().catch(() => {}); // saving tries again, and says why it fails
  const remove = () => {
    form.hashPassword = undefined;
    settle(undefined);
    return idOf(path);
  };
  const drop = action(form, "drop-password", "Remove the password", remove, {
    hidden: !before && !draft.awaitsPassword,
  });
  return [
    labelled(path, before ? "It has a password. A new one" : "Password", password, {
      hint: "Visitors must give it first.",
    }),
    row(drop),
    number(form, ["max_visits"], "Most visits", {
      placeholder: "no limit",
      hint: "After that, the link is as one that has ended.",
    }),
  ];
}

function describeTest({ name, given = {}, request = {}, expect }) {
  const who = [request.path, ...Object.entries({ ...given, ...request.headers }).map((fact) => fact.join(" "))];
  const gets = expect.to ?? expect.status ?? (expect.rule && "the rule " + expect.rule) ?? "a page";
  return `${sentence(name ?? (who.filter(Boolean).join(", ") || "any visitor"))} must get ${gets}`;
}

function drawTests(form) {
  const tests = form.draft.get(["tests"]) ?? [];
  const remove = (i) => () => {
    form.draft.set(["tests"], tests.toSpliced(i, 1));
    return "review";
  };
  return [
    el(
      "small",
      {},
      "A change is saved only if these still hold. To add one, try a visitor and choose “Keep as a test”.",
    ),
    ...tests.map((test, i) =>
      part(
        ["tests", i],
        "box",
        row(
          el("span", { className: "grow" }, describeTest(test)),
          action(form, "drop-test-" + i, "Remove", remove(i), { ariaLabel: `Remove test ${i + 1}` }),
        ),
      ),
    ),
  ];
}

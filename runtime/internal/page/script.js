// If this page answered a POST, make Back and reload ask for it afresh.
history.replaceState(null, "", location.href);

// A second click would post the form again, and count twice.
let postedAt = -Infinity;
addEventListener("pageshow", () => (postedAt = -Infinity));
addEventListener("submit", (event) => {
  if (event.timeStamp - postedAt < 8000) event.preventDefault();
  else postedAt = event.timeStamp;
});

const app = document.getElementById("app");
if (app) {
  const web = document.getElementById("web");
  // A redirect keeps the fragment, and leaves nothing for Back to return to.
  if (!web.href.includes("#")) web.href += location.hash;
  const goOn = () => location.replace(web.href);
  web.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goOn();
  };
  // An app that opens hides this page, which then waits until the visitor is back.
  let timer;
  const wait = () => {
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(goOn, 2000);
  };
  document.addEventListener("visibilitychange", wait);
  // The browser may ask before it opens the app. Leaving would close its question.
  addEventListener("blur", () => clearTimeout(timer));
  addEventListener("focus", wait);
  wait();
  location.href = app.href;
}

// Small comforts on every page. Everything also works without them.

function toast(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
  document.getElementById("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), 8000);
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isPlain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(isPlain ? xhr.responseText : document.body.dataset.failed);
});
document.addEventListener("htmx:sendError", () => toast(document.body.dataset.failed));

// A session that has ended answers with the sign-in page, which must not land inside a card.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === document.body.dataset.signIn) {
    detail.shouldSwap = false;
    location.reload();
  }
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    menu.open = menu.contains(target);
  }
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector("details.menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A <details data-folds> is open for those without scripts, and starts folded on a phone.
if (matchMedia("(max-width: 60rem)").matches) {
  for (const panel of document.querySelectorAll("details[data-folds]")) panel.open = false;
}

// On a phone, the open tab may lie beyond the edge.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.getBoundingClientRect().right - tab.parentElement.getBoundingClientRect().right;
}

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticksAll) return;
  for (const box of document.getElementsByName(target.dataset.ticksAll)) box.checked = target.checked;
});

// What was previewed with other choices must not be taken for the result of these.
document.addEventListener("change", ({ target: { form } }) => {
  if (!form?.dataset.outdates) return;
  document.getElementById(form.dataset.outdates)?.remove();
  form.querySelector("button").classList.add("primary");
});

// Not every browser lets the keyboard reach wide code or a wide table to scroll it.
function offerScrolling() {
  for (const box of document.querySelectorAll(".prose :is(pre, table), .table")) {
    if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  }
}
offerScrolling();
addEventListener("resize", offerScrolling);
document.addEventListener("htmx:afterSettle", offerScrolling);

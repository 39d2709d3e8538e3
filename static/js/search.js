// Suggestions under the search box, as an ARIA combobox. Enter searches for what was typed unless one is picked.
{
  const form = document.querySelector("form[data-suggest]");
  const box = form.elements.q;
  const list = document.getElementById("suggestions");
  let picked = null;
  let timer, request;

  Object.assign(box, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false" });
  box.setAttribute("aria-controls", list.id);

  const pick = (option) => {
    picked = option ?? null;
    for (const each of list.children) each.ariaSelected = String(each === picked);
    if (picked) box.setAttribute("aria-activedescendant", picked.id);
    else box.removeAttribute("aria-activedescendant");
  };

  const show = (isOpen) => {
    list.hidden = !isOpen;
    box.ariaExpanded = String(isOpen);
    pick(null);
  };

  const cancel = () => {
    clearTimeout(timer);
    request?.abort();
  };

  const close = () => {
    cancel();
    show(false);
  };

  const suggest = async () => {
    request = new AbortController();
    try {
      const query = new URLSearchParams({ q: box.value });
      const response = await fetch(`${form.dataset.suggest}?${query}`, { signal: request.signal });
      list.innerHTML = response.ok ? await response.text() : "";
      show(list.children.length > 0);
    } catch {
      // Cancelled or offline. The box still searches.
    }
  };

  box.addEventListener("input", () => {
    cancel();
    pick(null);
    if (box.value.trim()) timer = setTimeout(suggest, 100);
    else show(false);
  });

  box.addEventListener("keydown", (event) => {
    // While an input method is composing, the arrows and Enter are its own.
    if (event.isComposing || event.keyCode === 229) return;
    if (list.hidden) {
      if (event.key === "ArrowDown" && box.value.trim()) suggest();
      return;
    }
    if (event.key === "ArrowDown") pick(picked ? picked.nextElementSibling : list.firstElementChild);
    else if (event.key === "ArrowUp") pick(picked ? picked.previousElementSibling : list.lastElementChild);
    else if (event.key === "Enter" && picked) picked.click();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });

  box.addEventListener("blur", close);
  form.addEventListener("submit", close);
  // Keeps the focus in the box, so that the list is still there when the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

// Says which result was opened, so that it rises for others who search the same.
for (const type of ["click", "auxclick"]) {
  document.querySelector("[data-chosen]")?.addEventListener(type, ({ target, currentTarget: { dataset } }) => {
    const resource = target.closest("a")?.pathname.match(/^\/resources\/(\d+)\/$/)?.[1];
    if (!resource) return;
    const fields = { q: dataset.query, resource, csrfmiddlewaretoken: dataset.token };
    navigator.sendBeacon(dataset.chosen, new URLSearchParams(fields));
  });
}

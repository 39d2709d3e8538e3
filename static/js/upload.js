// Sends files one at a time and in order, so that each has its own progress and retry, and sections keep their order.
(() => {
  const [form, queue, note, overall, onward] = ["upload", "queue", "note", "overall", "onward"].map((id) => document.getElementById(id));
  const words = form.dataset;
  const drop = form.querySelector(".drop");
  const rows = (...statuses) => [...queue.children].filter((row) => statuses.includes(row.dataset.status));
  let isSending = false;

  for (const part of form.querySelectorAll("[data-scripted]")) part.hidden = false;
  drop.classList.add("scripted");

  function say(text) {
    Object.assign(note, { textContent: text, hidden: !text });
    if (text) note.scrollIntoView({ block: "nearest" });
  }

  function newRow(path) {
    const row = document.getElementById("row").content.firstElementChild.cloneNode(true);
    row.querySelector("[data-path]").textContent = path;
    return row;
  }

  function show(row, status, message = "", resource = null) {
    const [title, link] = row.querySelectorAll("input, a");
    row.dataset.status = status;
    row.querySelector("[data-message]").textContent = message || (status === "added" ? words.added : "");
    row.querySelector("progress").hidden = status !== "sending";
    row.querySelector("[value=retry]").hidden = !row.file || status !== "failed";
    row.querySelector("[value=anyway]").hidden = !row.file || status !== "duplicate";
    row.querySelector("[value=remove]").hidden = status === "added" || status === "queued";
    title.hidden = Boolean(resource) || !row.file || row.isArchive;
    link.hidden = !resource;
    if (resource) Object.assign(link, { href: resource.page, textContent: resource.title });
  }

  function tally() {
    const count = (status) => (status === "waiting" ? rows("ready", "waiting", "sending", "queued") : rows(status)).length;
    for (const badge of form.querySelectorAll("[data-counts]")) {
      badge.hidden = !(badge.lastElementChild.textContent = count(badge.dataset.counts));
    }
    onward.hidden = isSending || !count("added");
    Object.assign(overall, { hidden: !isSending, max: queue.children.length || 1, value: queue.children.length - count("waiting") });
    queue.hidden = !queue.children.length;
  }

  async function add(found) {
    const response = await fetch(words.propose, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": form.csrfmiddlewaretoken.value },
      body: JSON.stringify({ paths: found.map(([path]) => path) }),
    }).catch(() => null);
    if (!response?.ok) return say(words.lost);
    for (const { path, title, folder, is_archive } of await response.json()) {
      const [[, file]] = found.splice(found.findIndex((each) => each[0] === path), 1);
      const row = Object.assign(newRow(path), { file, folder, isArchive: is_archive });
      row.querySelector("input").value = title;
      queue.append(row);
      show(row, "ready");
    }
    say(found.length ? words.skipped : "");
    tally();
  }

  async function filesUnder(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
    const [reader, found] = [entry.createReader(), []];
    for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      for (const child of some) found.push(...(await filesUnder(child)));
    }
    return found;
  }

  function send(row) {
    const body = new FormData(form);
    body.delete("files");
    body.set("title", row.querySelector("input").value);
    body.set("folder", row.folder);
    if (row.anyway) body.set("add_duplicates", "on");
    body.set("file", row.file);
    const request = (row.request = new XMLHttpRequest());
    request.upload.onprogress = ({ loaded, total }) => Object.assign(row.querySelector("progress"), { max: total, value: loaded });
    request.open("POST", location.pathname);
    request.setRequestHeader("HX-Request", "true"); // Asks for refusals as plain text.
    request.send(body);
    return new Promise((resolve) => (request.onloadend = () => resolve(request)));
  }

  function settle(row, request) {
    const type = request.getResponseHeader("Content-Type") ?? "";
    const answer = type.startsWith("application/json") ? JSON.parse(request.responseText) : {};
    if (!Array.isArray(answer)) {
      return show(row, "failed", answer.detail ?? (type.startsWith("text/plain") ? request.responseText : words.lost));
    }
    const targets = row.isArchive && !form.keep_zips.checked ? answer.map(({ path }) => newRow(path)) : [row];
    answer.forEach(({ status, message, resource }, n) => show(targets[n], status, message, resource));
    if (targets[0] !== row) row.replaceWith(...targets);
  }

  async function sendAll(chosen) {
    for (const row of chosen) show(row, "waiting");
    if (isSending) return;
    isSending = true;
    for (let row; (row = rows("waiting")[0]); ) {
      show(row, "sending");
      tally();
      queue.scrollTop = row.offsetTop - queue.clientHeight / 2;
      row.file.size > words.largest ? show(row, "failed", words.tooLarge) : settle(row, await send(row));
    }
    isSending = false;
    tally();
    const [problem] = rows("failed", "duplicate");
    if (problem) queue.scrollTop = problem.offsetTop - queue.clientHeight / 4;
  }

  form.addEventListener("change", ({ target }) => {
    if (target.name === "place") {
      const course = form.querySelector(`[name=courses][value="${parseInt(target.value)}"]`);
      if (course) course.checked = true;
    }
    if (target.type !== "file") return;
    add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const chosen = rows("ready", "failed").filter((row) => row.file);
    say(chosen.length ? "" : words.none);
    if (form.place.value) onward.href = `${onward.dataset.courses}${parseInt(form.place.value)}/`;
    sendAll(chosen);
  });
  queue.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  queue.addEventListener("click", ({ target }) => {
    const [button, row] = [target.closest("button"), target.closest("li")];
    if (!button) return;
    row.anyway ||= button.value === "anyway";
    if (button.value !== "remove") return sendAll([row]);
    row.request?.abort();
    row.remove();
    tally();
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    drop.classList.remove("over");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    const found = await Promise.all(entries.map(filesUnder)).catch(() => []);
    found.length ? add(found.flat()) : say(words.unreadable);
  });
  addEventListener("beforeunload", (event) => isSending && event.preventDefault());
})();

// Conveniences only: every page works without them.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren("Copy"), 1500);
    } catch {
      getSelection().selectAllChildren(code);
    }
  });
}

for (const toggle of document.querySelectorAll("[data-select-all]")) {
  const boxes = [...toggle.form.querySelectorAll("[name=ids]:enabled")];
  toggle.hidden = false;
  // Ticks are kept by id, so that after Back each is on the submission that it was given to.
  for (const box of boxes) box.checked ||= history.state?.ticked.includes(box.value);
  toggle.form.addEventListener("change", ({ target }) => {
    if (target === toggle) for (const box of boxes) box.checked = toggle.checked;
    history.replaceState({ ticked: boxes.filter((box) => box.checked).map((box) => box.value) }, "");
  });
}

// Sending one form loads a new page, which would drop what is typed in another.
document.addEventListener("input", ({ target }) => target.form?.toggleAttribute("data-unsaved", true));
document.addEventListener("submit", (event) => {
  const unsaved = [...document.querySelectorAll("form[method=post][data-unsaved]")];
  const question = "Another form on this page has changes that are not saved. Go on without them?";
  if (event.target.method === "post" && unsaved.some((form) => form !== event.target) && !confirm(question))
    event.preventDefault();
});

// A form that only asks is answered in place, so the caret stays. Back finds its fields in the tab's history, and asks again.
for (const form of document.querySelectorAll("[data-answers-in]")) {
  const { answersIn } = form.dataset;
  let asked = 0;
  async function ask() {
    const turn = ++asked;
    const body = new URLSearchParams(new FormData(form));
    history.replaceState({ fields: Object.fromEntries(body) }, "");
    form.removeAttribute("data-unsaved");
    const html = await fetch(form.action, { method: "POST", body }).then((reply) => reply.text(), String);
    if (turn !== asked) return;
    const answer = new DOMParser().parseFromString(html, "text/html").getElementById(answersIn);
    if (answer) document.getElementById(answersIn).replaceChildren(...answer.childNodes);
    else form.submit();
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask();
  });
  const fields = history.state?.fields;
  if (!fields) continue;
  for (const field of form.querySelectorAll("[name]:not([type=hidden])")) {
    if (field.type === "checkbox") field.checked = field.name in fields;
    else field.value = fields[field.name] ?? "";
    if (field.value) field.closest("details")?.toggleAttribute("open", true);
  }
  ask();
}

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey } = event;
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("[data-submits]")) target.form.requestSubmit();

  const search = document.querySelector("[type=search]");
  if (key === "/" && search && !ctrlKey && !metaKey && !target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});

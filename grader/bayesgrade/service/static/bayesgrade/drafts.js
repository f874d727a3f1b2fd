// Text in a box outlasts a reload, a link, or another form on the page, for as long as the tab does.
(() => {
  const user = document.currentScript.dataset.user;
  for (const box of document.querySelectorAll("form textarea")) {
    const upload = box.form.elements.attempt?.value;
    const key = `draft ${user} ${location.pathname} ${upload} ${box.id}`;
    const draft = JSON.parse(sessionStorage.getItem(key));
    // If the stored text has changed since, the draft must not hide it.
    if (draft?.over === box.defaultValue) {
      box.value = draft.text;
      box.closest("details")?.setAttribute("open", "");
    }
    box.addEventListener("input", () => {
      sessionStorage.setItem(key, JSON.stringify({ over: box.defaultValue, text: box.value }));
    });
    box.form.addEventListener("submit", () => sessionStorage.removeItem(key));
  }
})();

// The search and filters of a saved page. An element's data-facts lists alternatives, parted by |, and it
// matches if one of them holds the value of every menu. The state is kept in the address, so Back restores it.
const form = document.getElementById("filters");
const controls = [...form.querySelectorAll("select, input")];
const fold = (text) => text.normalize("NFKC").toLowerCase();
const factsOf = (node) => node.dataset.facts.split("|").map((facts) => facts.split(" "));
const articles = [...document.querySelectorAll("#articles > article")].map((node) => ({
  node,
  facts: factsOf(node),
  words: fold([...node.querySelectorAll("h3 bdi, h3 small"), node.querySelector(".ct-text")].map((part) => part.textContent).join(" ")),
}));

function filter() {
  const wanted = controls.filter(({ tagName, value }) => tagName === "SELECT" && value).map(({ value }) => value);
  const words = fold(form.elements.search.value).split(/\s+/);
  const matches = (alternatives) => alternatives.some((facts) => wanted.every((fact) => facts.includes(fact)));
  let count = 0;
  for (const article of articles) {
    article.node.hidden = !(matches(article.facts) && words.every((word) => article.words.includes(word)));
    if (article.node.hidden) continue;
    count += 1;
    for (const part of article.node.querySelectorAll("[data-facts]")) {
      if (part.tagName === "MARK") part.classList.toggle("ct-dim", !matches(factsOf(part)));
      else part.hidden = !matches(factsOf(part));
    }
  }
  form.elements.shown.value = `${count} of ${articles.length} articles`;
}

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) control.value = saved.get(control.id) ?? control.value;
  filter();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams(controls.map(({ id, value }) => [id, value]))}`);
  filter();
  const first = document.getElementById("articles").getBoundingClientRect().top - form.offsetHeight;
  if (first < 0) scrollBy(0, first);
});
addEventListener("pageshow", restore);
addEventListener("hashchange", restore);

// A finger cannot hover.
addEventListener("click", ({ target }) => {
  const detail = document.getElementById("detail");
  detail.textContent = target.closest(".ct-votes")?.title ?? "";
  detail.hidden = !detail.textContent;
});

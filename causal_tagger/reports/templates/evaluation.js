// `facts` has an entry for each article: its labels, those on which the two systems differ, and its words.
const [kind, label, search, shown] = ["kind", "label", "search", "shown"].map((id) => document.getElementById(id));
const fold = (text) => text.normalize("NFKC").toLowerCase();
const articles = [...document.querySelectorAll("#articles > article")].map((element, i) => ({
  ...facts[i],
  element,
  words: fold(facts[i].words),
  errors: [...element.querySelectorAll("li")],
}));

function filter() {
  const wanted = (index) => label.value === "" || Number(label.value) === Number(index);
  const anyKind = ["", "any", "differ"].includes(kind.value);
  const query = fold(search.value.trim());
  let count = 0;
  for (const article of articles) {
    for (const error of article.errors) {
      error.hidden = !(wanted(error.dataset.label) && (anyKind || error.dataset.kind === kind.value));
    }
    let matches = article.errors.some((error) => !error.hidden);
    if (kind.value === "") matches = label.value === "" || article.labels.some(wanted);
    if (kind.value === "differ") matches = article.differ.some(wanted);
    article.element.hidden = !(matches && article.words.includes(query));
    if (!article.element.hidden) count += 1;
  }
  shown.value = `${count} of ${articles.length} articles`;
}

document.getElementById("filters").addEventListener("input", filter);
addEventListener("pageshow", filter);
